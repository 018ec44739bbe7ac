/* Drives spawners that keep their own timers with a scheduler. */
#include "example.h"

enum { SPAWNERS = 1000 };

/* Stands for the game's own spawners: each is done after some visits. */
static int visits_needed[SPAWNERS];

static uint32_t has_work(uint64_t id) { return visits_needed[id] > 0; }

/* Returns whether it called refresh, unregister or clear. */
static int visit(uint64_t id) {
    visits_needed[id]--;
    return 0;
}

static void run_frame(nearcast_scheduler scheduler) {
    uint64_t plan[64];
    size_t length = 0;
    MUST(nearcast_scheduler_tick(scheduler, plan, 64, &length));
    while (length > 0) {
        size_t made = 0;
        uint64_t id;
        int changed_list;
        do {
            id = plan[made++];
            changed_list = visit(id);
        } while (made < length && !changed_list && has_work(id));
        MUST(nearcast_scheduler_resume(scheduler, made, has_work(id), plan, 64, &length));
    }
}

int main(void) {
    nearcast_scheduler scheduler;
    MUST(nearcast_scheduler_create(&scheduler));
    for (uint64_t id = 0; id < SPAWNERS; id++) {
        uint32_t yes = 1;
        visits_needed[id] = 1;
        MUST(nearcast_scheduler_refresh(scheduler, &id, &yes, 1));
    }

    int frames = 0;
    for (size_t active = SPAWNERS; active > 0; frames++) {
        run_frame(scheduler);
        MUST(nearcast_scheduler_active_count(scheduler, &active));
    }
    /* Far more than 60, because the slice shrinks with the list. */
    EXPECT(frames == 204);
    printf("All %d spawners were visited in %d frames.\n", SPAWNERS, frames);
    MUST(nearcast_scheduler_destroy(scheduler));
    return 0;
}
