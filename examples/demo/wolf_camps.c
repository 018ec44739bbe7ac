/* Hunters thin out 100,000 camps for a minute, and a respawn queue restocks them. */
#include <stdio.h>
#include <stdlib.h>

#include "demo.h"

enum { CAMPS = 100000, PACK = 4, FRAME_MS = 20, HUNT_MS = 60000, LONGEST_DELAY_MS = 60000 };
enum { SHOTS_PER_FRAME = 30, BUDGET = 100 };

/* Returns how many wolves died, and writes the camp of each. */
static size_t hunt(uint32_t *wolves, uint64_t *random, uint64_t *deaths) {
    size_t count = 0;
    for (int shot = 0; shot < SHOTS_PER_FRAME; shot++) {
        uint64_t camp = random_below(random, CAMPS);
        if (wolves[camp] == 0) continue;
        wolves[camp]--;
        deaths[count++] = camp;
    }
    return count;
}

void wolf_camps(void) {
    printf("\nRespawns: %d camps of %d wolves, each back 30 to 60 s after its death\n\n", CAMPS, PACK);
    nearcast_queue queue;
    uint32_t *wolves = allocate(CAMPS, sizeof *wolves);
    must(nearcast_queue_create(1, 0, &queue));
    for (uint64_t id = 0; id < CAMPS; id++) {
        nearcast_spawner camp = {id, PACK, PACK, LONGEST_DELAY_MS / 2, LONGEST_DELAY_MS, 0, 0};
        must(nearcast_queue_add(queue, &camp, 1));
        wolves[id] = PACK;
    }

    uint64_t random = 1, deaths[SHOTS_PER_FRAME];
    size_t killed = 0, respawned = 0, frames = 0;
    double start = milliseconds();
    for (int64_t now = 0; now <= HUNT_MS + LONGEST_DELAY_MS; now += FRAME_MS, frames++) {
        nearcast_respawn due[BUDGET];
        size_t count = 0;
        must(nearcast_queue_tick(queue, now, BUDGET, due, BUDGET, &count, NULL));
        for (size_t i = 0; i < count; i++) {
            wolves[due[i].id] += due[i].count;
            respawned += due[i].count;
        }

        nearcast_batch_report report;
        count = now < HUNT_MS ? hunt(wolves, &random, deaths) : 0;
        must(nearcast_queue_despawned(queue, deaths, NULL, count, &report));
        must(report.first_status);
        killed += count;
    }
    double spent = milliseconds() - start;

    for (size_t camp = 0; camp < CAMPS; camp++) require(wolves[camp] == PACK, "every camp is full again");
    printf("  Hunters killed %zu in a minute. A minute later %zu were back, and every camp was full.\n",
           killed, respawned);
    printf("  %.1f microseconds per frame, deaths included.\n", 1000 * spent / (double)frames);

    must(nearcast_queue_destroy(queue));
    free(wolves);
}
