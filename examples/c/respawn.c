/* Keeps a camp stocked with a respawn queue. Times are in milliseconds. */
#include "example.h"

enum { CAMP = 7 };

static uint32_t wolves = 3;
static int is_player_in_camp;

/* Stands for the game's own code. Returns how many objects it made. */
static uint32_t try_to_spawn(uint64_t spawner, uint32_t count) {
    if (spawner != CAMP || is_player_in_camp) return 0;
    wolves += count;
    return count;
}

static void run_frame(nearcast_queue queue, int64_t now) {
    nearcast_respawn due[20];
    size_t count = 0;
    MUST(nearcast_queue_tick(queue, now, /* budget */ 20, due, 20, &count, NULL));
    for (size_t i = 0; i < count; i++) {
        due[i].count -= try_to_spawn(due[i].id, due[i].count);
        if (due[i].count > 0) MUST(nearcast_queue_refuse(queue, &due[i], 1));
    }
}

int main(void) {
    nearcast_queue queue;
    MUST(nearcast_queue_create(/* seed */ 1, /* now */ 0, &queue));

    nearcast_spawner camp = {.id = CAMP, .cap = 3, .live = 3,
                             .delay_min = 30000, .delay_max = 60000,
                             .check_min = 3000, .check_max = 6000};
    MUST(nearcast_queue_add(queue, &camp, 1));

    /* Two wolves die, and one of them is reported twice. */
    uint64_t camps[] = {CAMP, CAMP, CAMP}, dead[] = {41, 42, 42};
    nearcast_batch_report report;
    MUST(nearcast_queue_despawned_objects(queue, camps, dead, /* delays */ NULL, 3, &report));
    EXPECT(report.skipped == 1);
    wolves -= 2;

    is_player_in_camp = 1;
    run_frame(queue, 60000);
    EXPECT(wolves == 1);

    is_player_in_camp = 0;
    run_frame(queue, 66000);
    EXPECT(wolves == 3);

    MUST(nearcast_queue_despawned(queue, &camp.id, NULL, 1, NULL));
    wolves -= 1;
    /* An event begins: the wolves that are dead now come back four times as fast. */
    MUST(nearcast_queue_rescale(queue, &camp.id, 1, /* numerator */ 1, /* denominator */ 4));
    run_frame(queue, 66000 + 60000 / 4);
    EXPECT(wolves == 3);
    printf("The camp has %u wolves again.\n", (unsigned)wolves);
    MUST(nearcast_queue_destroy(queue));
    return 0;
}
