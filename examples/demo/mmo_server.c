/* One server with 100,000 entities and 2,000 players, ticked 100 times. */
#include "world_workload.h"

#include "demo.h"

void mmo_server(void) {
    nearcast_world_options options;
    must(nearcast_world_options_init(&options, sizeof options));
    workload game;
    workload_start(&game, workload_named("mmo"), options);
    printf("\nOne server: %u entities on the move, and %u players who each see 120 m.\n",
           (unsigned)game.shape.entities, (unsigned)game.shape.observers);

    double spent = 0, entries = 0, ticks = 0;
    while (game.tick < WORKLOAD_TICKS) {
        workload_plan(&game);
        double start = milliseconds();
        workload_play(&game);
        double took = milliseconds() - start;
        workload_tally(&game);
        if (game.tick == 1) printf("  Everyone joins at once: %zu spawns in %.0f ms.\n", game.id_count, took);
        if (game.tick >= WORKLOAD_FIRST_TIMED_TICK) {
            spent += took;
            entries += (double)game.id_count;
            ticks++;
        }
    }
    workload_check(&game, game.shape.expected);
    printf("  Later, a tick takes every position and returns %.0f spawns and despawns in %.1f ms.\n",
           entries / ticks, spent / ticks);
    printf("  All %d ticks match their checksums.\n", WORKLOAD_TICKS);

    char text[NEARCAST_EXPLANATION_CAPACITY];
    size_t length;
    must(nearcast_world_explain_text(game.world, 1, game.actors[0].id, text, sizeof text, &length));
    printf("  %s\n", text);
    workload_finish(&game);
}
