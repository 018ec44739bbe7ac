/* A player, a wolf that comes near, and the lists that say when to spawn and despawn it. */
#include <inttypes.h>

#include "example.h"

typedef struct actor {
    uint64_t id;
    float position[3];
    float health;
} actor;

enum { PLAYER = 1, HERO = 10, WOLF = 11 };

static int spawns, despawns;

static void spawn(uint64_t player, uint64_t entity) {
    printf("player %" PRIu64 " spawns %" PRIu64 "\n", player, entity);
    spawns++;
}

static void despawn(uint64_t player, uint64_t entity) {
    printf("player %" PRIu64 " despawns %" PRIu64 "\n", player, entity);
    despawns++;
}

/* A position that is out of range, or no number, is skipped: that actor stays where it was. */
static void log_last_error(void) {
    char message[NEARCAST_MESSAGE_CAPACITY];
    nearcast_last_error(message, sizeof message);
    fprintf(stderr, "%s\n", message);
}

static void tick(nearcast_world world, const actor *actors, size_t count) {
    nearcast_world_change changes[16];
    uint64_t ids[256];
    size_t change_count, id_count;

    nearcast_batch_report report;
    MUST(nearcast_world_set_positions_f32(world, &actors->id, sizeof *actors, actors->position,
                                          sizeof *actors, count, &report));
    if (report.skipped > 0) log_last_error();
    MUST(nearcast_world_tick(world, NULL));
    MUST(nearcast_world_read_changes(world, changes, 16, &change_count, ids, 256, &id_count));
    for (size_t i = 0; i < change_count; i++) {
        const uint64_t *id = ids + changes[i].first;
        for (uint32_t n = 0; n < changes[i].leave_count; n++) despawn(changes[i].observer, *id++);
        for (uint32_t n = 0; n < changes[i].enter_count; n++) spawn(changes[i].observer, *id++);
    }
}

int main(void) {
    nearcast_world world;
    MUST(nearcast_world_create(NULL, &world));
    MUST(nearcast_world_add_entity(world, HERO, 0, 0, 0, NULL));
    MUST(nearcast_world_add_entity(world, WOLF, 200, 0, 0, NULL));
    MUST(nearcast_world_add_observer(world, PLAYER, NULL));
    MUST(nearcast_world_set_foci(world, PLAYER, &(nearcast_focus){.entity = HERO}, 1));

    actor actors[] = {{HERO, {0, 0, 0}, 100}, {WOLF, {200, 0, 0}, 40}};
    for (; actors[1].position[0] >= -200; actors[1].position[0] -= 10) tick(world, actors, 2);
    EXPECT(spawns == 2 && despawns == 1);

    MUST(nearcast_world_destroy(world));
    return 0;
}
