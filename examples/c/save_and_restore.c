/* Saves a respawn queue, restarts and restores it. A 12-hour timer that had run for one hour is due
 * in 11. The file is in this machine's byte order; a real server would use its own save format. */
#include "example.h"

enum { SECOND = 1, HOUR = 3600 * SECOND, DRAGON = 1, WOLVES = 2 };

static nearcast_timer timers[NEARCAST_QUEUE_MAX_CAP];
static const uint64_t lair = DRAGON, slain_dragon = 41;

static void save(nearcast_queue queue, uint64_t id, FILE *file) {
    nearcast_spawner spawner;
    size_t count = 0;
    MUST(nearcast_queue_get_spawner(queue, id, &spawner, NULL, NULL, 0, NULL));
    MUST(nearcast_queue_get_timers(queue, id, timers, NEARCAST_QUEUE_MAX_CAP, &count));
    EXPECT(fwrite(&spawner, sizeof spawner, 1, file) == 1);
    EXPECT(fwrite(timers, sizeof *timers, count, file) == count);
}

static void restore(nearcast_queue queue, nearcast_spawner saved, FILE *file) {
    /* Add it full. More than its cap are alive if that was lowered, so configure it afterwards. */
    nearcast_spawner full = saved;
    full.cap = full.live = saved.cap > saved.live ? saved.cap : saved.live;
    MUST(nearcast_queue_add(queue, &full, 1));
    MUST(nearcast_queue_configure(queue, &saved, 1));

    /* Each empty place had a timer: report its death again, with the time that was left. */
    for (uint32_t place = saved.live; place < saved.cap; place++) {
        nearcast_timer timer;
        nearcast_batch_report report;
        EXPECT(fread(&timer, sizeof timer, 1, file) == 1);
        if (timer.has_object)
            MUST(nearcast_queue_despawned_objects(queue, &saved.id, &timer.object, &timer.time_left, 1, &report));
        else
            MUST(nearcast_queue_despawned(queue, &saved.id, &timer.time_left, 1, &report));
        MUST(report.first_status);
    }
}

/* Ticks, and returns how many spawners are due. */
static size_t tick(nearcast_queue queue, int64_t now, nearcast_respawn *first) {
    size_t count = 0;
    MUST(nearcast_queue_tick(queue, now, NEARCAST_QUEUE_NO_BUDGET, first, 1, &count, NULL));
    return count;
}

static void run_for_an_hour_and_save(FILE *file) {
    const int64_t start = 500 * HOUR;
    nearcast_spawner spawners[] = {
        {.id = DRAGON, .cap = 1, .live = 1, .delay_min = 12 * HOUR, .delay_max = 12 * HOUR},
        {.id = WOLVES, .cap = 5, .live = 5, .delay_min = 30 * SECOND, .delay_max = 60 * SECOND},
    };
    nearcast_queue queue;
    nearcast_respawn due;
    MUST(nearcast_queue_create(1, start, &queue));
    MUST(nearcast_queue_add(queue, spawners, 2));
    MUST(nearcast_queue_despawned_objects(queue, &lair, &slain_dragon, NULL, 1, NULL));
    spawners[1].cap = 3;
    MUST(nearcast_queue_configure(queue, &spawners[1], 1));
    EXPECT(tick(queue, start + HOUR, &due) == 0);

    uint64_t ids[2];
    size_t count = 0;
    MUST(nearcast_queue_ids(queue, ids, 2, &count));
    for (size_t i = 0; i < count; i++) save(queue, ids[i], file);
    MUST(nearcast_queue_destroy(queue));
}

int main(void) {
    FILE *file = tmpfile();
    EXPECT(file != NULL);
    run_for_an_hour_and_save(file);
    rewind(file);

    /* The new process has a new seed, and a clock that starts again from 0. */
    nearcast_queue queue;
    nearcast_spawner spawner;
    MUST(nearcast_queue_create(2, 0, &queue));
    while (fread(&spawner, sizeof spawner, 1, file) == 1) restore(queue, spawner, file);
    fclose(file);

    /* The restored timer still knows whose death started it. */
    nearcast_batch_report report;
    MUST(nearcast_queue_despawned_objects(queue, &lair, &slain_dragon, NULL, 1, &report));
    EXPECT(report.first_status == NEARCAST_ERROR_EXISTS);

    nearcast_respawn due;
    EXPECT(tick(queue, 11 * HOUR - SECOND, &due) == 0);
    EXPECT(tick(queue, 11 * HOUR, &due) == 1 && due.id == DRAGON && due.count == 1);
    MUST(nearcast_queue_get_spawner(queue, WOLVES, &spawner, NULL, NULL, 0, NULL));
    EXPECT(spawner.cap == 3 && spawner.live == 5);
    puts("The dragon is back, 11 hours after the restart.");
    MUST(nearcast_queue_destroy(queue));
    return 0;
}
