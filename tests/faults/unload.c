/* A host that reloads a module. Its arguments are plugin.c linked with the shared library, and with
 * the static one. It does not link Nearcast itself. Needs glibc. */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

/* The harness asks for this. */
#define nearcast_live_handle_count no_handles
#include "../c/check.h"

size_t no_handles(void) { return 0; }

enum { WARM_UP = 20, LOADS = 1000 };

static const char *with_shared, *with_static;

static void *load(const char *path, const char *name, void *function) {
    void *module = dlopen(path, RTLD_NOW), *address = module ? dlsym(module, name) : NULL;
    if (!address) {
        puts(dlerror());
        exit(1);
    }
    memcpy(function, &address, sizeof address);
    return module;
}

static size_t heap_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* A process has about 1,024 of these, and the lowest free one is given out. */
static pthread_key_t next_thread_key(void) {
    pthread_key_t key = 0;
    CHECK_EQUAL(pthread_key_create(&key, NULL), 0);
    pthread_key_delete(key);
    return key;
}

typedef struct {
    int (*use)(int objects, uint32_t threads);
    int objects;
    uint32_t threads;
} Visit;

static void *pay(void *plan) {
    const Visit *visit = plan;
    CHECK_EQUAL(visit->use(visit->objects, visit->threads), 0);
    return NULL;
}

static void check_reloads_leave_nothing(const char *path, int objects, uint32_t threads) {
    size_t heap = 0;
    pthread_key_t key = 0;
    for (int turn = 0; turn < WARM_UP + LOADS && !checks_failed; turn++) {
        if (turn == WARM_UP) heap = heap_in_use(), key = next_thread_key();
        Visit visit = {NULL, objects, threads};
        void *module = load(path, "use", &visit.use);
        pthread_t thread;
        CHECK(!pthread_create(&thread, NULL, pay, &visit) && !pthread_join(thread, NULL));
        /* glibc keeps a library while a thread that started its workers lives, which hides leaks. */
        if (threads == 1) pay(&visit);
        CHECK_EQUAL(dlclose(module), 0);
        CHECK(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL);
    }
    /* The smallest block takes 32 bytes, so one lost on every other load would show. */
    const long growth = (long)heap_in_use() - (long)heap;
    CHECK_EQUAL(growth < 8 * LOADS ? 0 : growth, 0);
    CHECK_EQUAL(next_thread_key(), key);
}

static void reloading_the_shared_library_leaks_nothing(void) {
    check_reloads_leave_nothing(with_shared, 1000, 3);
}

static void reloading_a_module_with_the_static_library_leaks_nothing(void) {
    check_reloads_leave_nothing(with_static, 256, 1);
}

static void objects_outlive_an_unload_of_the_shared_library(void) {
    nearcast_world world = {0};
    for (int turn = 0; turn < 2; turn++) {
        int (*swap_world)(nearcast_world *);
        void *module = load(with_shared, "swap_world", &swap_world);
        CHECK_EQUAL(swap_world(&world), 0);
        CHECK_EQUAL(dlclose(module), 0);
    }
}

int main(int count, char **words) {
    if (count != 3) return 2;
    /* Or each new arena would count as memory in use. */
    mallopt(M_ARENA_MAX, 1);
    with_shared = words[1], with_static = words[2];
    RUN(reloading_a_module_with_the_static_library_leaks_nothing);
    RUN(reloading_the_shared_library_leaks_nothing);
    RUN(objects_outlive_an_unload_of_the_shared_library);
    return finish_tests();
}
