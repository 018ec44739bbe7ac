/* What the C and C++ benchmarks share. Include it before any system header. */
#ifndef NEARCAST_BENCH_H
#define NEARCAST_BENCH_H

#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE) && !defined(__cplusplus)
#define _POSIX_C_SOURCE 200809L
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "nearcast.h"

/* Wall time in nanoseconds, from some fixed moment. */
static inline double now_ns(void) {
    struct timespec time;
#ifdef _WIN32
    timespec_get(&time, TIME_UTC);
    time.tv_sec %= 1 << 20; /* keeps nanoseconds within a double's precision */
#else
    clock_gettime(CLOCK_MONOTONIC, &time);
#endif
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The process's memory now ("VmRSS:") or at its peak ("VmHWM:"), or 0 where the system does not say. */
static inline double process_bytes(const char *field) {
    char line[256];
    double kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, field, strlen(field)) == 0) kibibytes = atof(line + strlen(field));
    }
    if (status) fclose(status);
    return kibibytes * 1024;
}

static inline void stop_on_failure(nearcast_status status, const char *call) {
    if (status != NEARCAST_OK) {
        char message[NEARCAST_MESSAGE_CAPACITY];
        nearcast_last_error(message, sizeof message);
        fprintf(stderr, "%s: %s\n", call, message);
        exit(1);
    }
}

/* Ends the program with the library's message if the call fails. */
#define MUST(call) stop_on_failure((call), #call)

/* SplitMix64's output function. */
static inline uint64_t mix64(uint64_t value) {
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9u;
    value = (value ^ value >> 27) * 0x94D049BB133111EBu;
    return value ^ value >> 31;
}

static inline uint64_t splitmix_next(uint64_t *state) {
    return mix64(*state += 0x9E3779B97F4A7C15u);
}

/* With no arguments every case runs. Otherwise those do whose name contains one. */
static inline int is_chosen(const char *name, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strstr(name, argv[i])) return 1;
    }
    return argc < 2;
}

/* The same, but a case with "tiny" in its name, which only tests, needs an argument with that word. */
static inline int is_chosen_at_its_size(const char *name, int argc, char **argv) {
    if (!strstr(name, "tiny")) return is_chosen(name, argc, argv);
    for (int i = 1; i < argc; i++) {
        if (strstr(argv[i], "tiny") && strstr(name, argv[i])) return 1;
    }
    return 0;
}

/* A run with a wrong result has no time. */
static inline void require_result(const char *name, uint64_t found, uint64_t expected) {
    if (found != expected) {
        fprintf(stderr, "%s: the result is %#llx, but should be %#llx\n", name,
                (unsigned long long)found, (unsigned long long)expected);
        exit(1);
    }
}

static inline void print_result(const char *name, const char *subject, unsigned threads, double ns,
                                const char *note) {
    printf("%s,%s,%u,%.2f,%s\n", name, subject, threads, ns, note);
    fflush(stdout);
}

#endif
