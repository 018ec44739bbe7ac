/* The harness of the C tests. Each source file here is a program, and also runs under Valgrind. */
#ifndef NEARCAST_CHECK_H
#define NEARCAST_CHECK_H

#include <stdio.h>
#include <string.h>

#include "nearcast.h"

static int tests_passed, tests_failed, checks_failed;

static inline void check_that(int holds, const char *text, const char *file, int line) {
    if (holds) return;
    checks_failed++;
    printf("%s:%d: %s does not hold\n", file, line, text);
}

static inline void check_equal(uint64_t found, uint64_t expected, const char *text,
                               const char *file, int line) {
    if (found == expected) return;
    checks_failed++;
    printf("%s:%d: %s is %llu, not %llu\n", file, line, text, (unsigned long long)found,
           (unsigned long long)expected);
}

static inline void check_status(nearcast_status found, nearcast_status expected, const char *words,
                                const char *text, const char *file, int line) {
    char message[NEARCAST_MESSAGE_CAPACITY];
    nearcast_last_error(message, sizeof message);
    if (found == expected && strstr(message, words)) return;
    checks_failed++;
    printf("%s:%d: %s\n  gave %d \"%s\", not %d \"%s\"\n", file, line, text, (int)found, message,
           (int)expected, words);
}

#define CHECK(condition) check_that(!!(condition), #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(found, expected) \
    check_equal((uint64_t)(found), (uint64_t)(expected), #found, __FILE__, __LINE__)
#define CHECK_OK(call) check_status((call), NEARCAST_OK, "", #call, __FILE__, __LINE__)
/* The call must give this status, and a message that contains these words. */
#define CHECK_REFUSED(call, status, words) \
    check_status((call), (status), (words), #call, __FILE__, __LINE__)

/* A test that leaves an object alive fails. */
static inline void run_test(void (*test)(void), const char *name) {
    size_t handles_before = nearcast_live_handle_count();
    checks_failed = 0;
    test();
    CHECK_EQUAL(nearcast_live_handle_count(), handles_before);
    if (checks_failed) printf("FAILED %s\n", name);
    *(checks_failed ? &tests_failed : &tests_passed) += 1;
}

#define RUN(test) run_test(test, #test)

/* Prints the count, and returns the program's exit code. */
static inline int finish_tests(void) {
    printf("%d passed, %d failed\n", tests_passed, tests_failed);
    return tests_failed > 0 || tests_passed == 0;
}

#endif
