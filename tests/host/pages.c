/* What stays resident after a spike. Needs glibc. */
#include <malloc.h>

#include "scenes.h"

enum { SPIKE = 200000, TICKS_TO_WAIT = 1100, LEAST_PEAK_KILOBYTES = 4096 };

static long resident_kilobytes(void) {
    char line[256];
    long kilobytes = -1;
    FILE *status = fopen("/proc/self/smaps_rollup", "r");
    while (status && fgets(line, sizeof line, status)) sscanf(line, "Anonymous: %ld", &kilobytes);
    CHECK(status && fclose(status) == 0 && kilobytes > 0);
    return kilobytes;
}

static long before, peak;

static void begin_spike(void) {
    malloc_trim(0);
    before = resident_kilobytes();
}

static void reach_peak(void) {
    peak = resident_kilobytes();
    CHECK(peak - before > LEAST_PEAK_KILOBYTES);
}

static void check_pages_came_back(void) {
    const long kept = resident_kilobytes() - before;
    CHECK_EQUAL(kept < (peak - before) / 4 ? 0 : kept, 0);
}

static void a_world_hands_pages_back_after_a_spike(void) {
    nearcast_world world;
    CHECK_OK(nearcast_world_create(NULL, &world));
    begin_spike();
    for (int id = 1; id <= SPIKE; id++) {
        CHECK_OK(nearcast_world_add_entity(world, id, id % 1000 * 9, 0, id / 1000 * 9, NULL));
    }
    CHECK_OK(nearcast_world_tick(world, NULL));
    reach_peak();
    for (int id = 100; id <= SPIKE; id++) CHECK_OK(nearcast_world_remove_entity(world, id));
    for (int tick = 0; tick < TICKS_TO_WAIT; tick++) CHECK_OK(nearcast_world_tick(world, NULL));
    check_pages_came_back();
    CHECK_OK(nearcast_world_destroy(world));
}

static void an_index_hands_pages_back_after_a_spike(void) {
    nearcast_index index;
    CHECK_OK(nearcast_index_create(&index));
    begin_spike();
    for (int id = 1; id <= SPIKE; id++) CHECK_OK(nearcast_index_add(index, id, id / 8, 0, NULL));
    reach_peak();
    for (int id = 2; id <= SPIKE; id++) CHECK_OK(nearcast_index_remove(index, id, NULL, NULL));
    for (int call = 0; call < SPIKE; call++) CHECK_OK(nearcast_index_add(index, 1, call % 2, 0, NULL));
    check_pages_came_back();
    CHECK_OK(nearcast_index_destroy(index));
}

static void a_queue_hands_pages_back_after_a_spike(void) {
    nearcast_queue queue;
    CHECK_OK(nearcast_queue_create(1, 0, &queue));
    begin_spike();
    for (uint64_t id = 1; id <= SPIKE; id++) {
        CHECK_OK(nearcast_queue_add(queue, &(nearcast_spawner){.id = id, .cap = 1}, 1));
    }
    reach_peak();
    for (uint64_t id = 2; id <= SPIKE; id++) CHECK_OK(nearcast_queue_remove(queue, &id, 1));
    check_pages_came_back();
    CHECK_OK(nearcast_queue_destroy(queue));
}

int main(void) {
    /* As in a process that has run for a while: large blocks come from the heap, and the host's own
     * blocks keep its top from being given back. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    RUN(a_world_hands_pages_back_after_a_spike);
    RUN(an_index_hands_pages_back_after_a_spike);
    RUN(a_queue_hands_pages_back_after_a_spike);
    return finish_tests();
}
