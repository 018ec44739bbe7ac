/* A server's whole frame. A wolf runs past a player and is hurt, and the packet that says so is lost. */
#include <inttypes.h>

#include "example.h"

enum { POSITION = 1 << 0, HEALTH = 1 << 1 };

typedef struct actor {
    uint64_t id;
    float position[3];
    float health;
    uint32_t changed_fields;
} actor;

enum { PLAYER = 1, HERO = 10, WOLF = 11 };

static int spawns, despawns, health_updates;

/* What the client has answered since the last frame. */
static nearcast_ack acks[16];
static size_t ack_count;

static void spawn(uint64_t player, uint64_t entity) {
    printf("player %" PRIu64 " spawns %" PRIu64 "\n", player, entity);
    spawns++;
}

static void despawn(uint64_t player, uint64_t entity) {
    printf("player %" PRIu64 " despawns %" PRIu64 "\n", player, entity);
    despawns++;
}

/* Stands for a network that loses the first packet with health in it. */
static void send_packet(uint64_t player, uint64_t tick, const nearcast_update *updates, uint64_t count) {
    uint32_t is_lost = 0;
    for (uint64_t n = 0; n < count; n++) {
        printf("player %" PRIu64 " is sent fields %" PRIu32 " of %" PRIu64 "\n", player, updates[n].fields,
               updates[n].entity);
        if (updates[n].fields & HEALTH) is_lost = ++health_updates == 1;
    }
    if (!is_lost) acks[ack_count++] = (nearcast_ack){.observer = player, .tick = tick};
}

/* A bad row, such as a position that is no number, is skipped. The other rows take effect. */
static void log_skipped(const nearcast_batch_report *report) {
    if (report->skipped == 0) return;
    char message[NEARCAST_MESSAGE_CAPACITY];
    nearcast_last_error(message, sizeof message);
    fprintf(stderr, "%s\n", message);
}

static void enable_updates(nearcast_world world) {
    nearcast_update_options options;
    MUST(nearcast_update_options_init(&options, sizeof options));
    options.moved_fields = POSITION;
    options.header_bytes = 4;
    options.field_bytes[0] = 12; /* POSITION */
    options.field_bytes[1] = 2;  /* HEALTH */
    MUST(nearcast_world_enable_updates(world, &options));
    MUST(nearcast_world_set_observer_link(world, PLAYER, 1200, 6));
}

static void frame(nearcast_world world, const actor *actors, size_t count) {
    nearcast_world_change changes[16];
    uint64_t ids[256];
    nearcast_world_list lists[16];
    nearcast_update updates[256];
    size_t change_count, id_count, list_count, update_count;
    nearcast_batch_report report;
    nearcast_world_stats stats;

    MUST(nearcast_world_acknowledge(world, acks, ack_count, &report));
    log_skipped(&report);
    ack_count = 0;
    MUST(nearcast_world_touch(world, &actors->id, sizeof *actors, &actors->changed_fields,
                              sizeof *actors, count, &report));
    log_skipped(&report);
    MUST(nearcast_world_set_positions_f32(world, &actors->id, sizeof *actors, actors->position,
                                          sizeof *actors, count, &report));
    log_skipped(&report);
    MUST(nearcast_world_tick(world, NULL));

    MUST(nearcast_world_read_changes(world, changes, 16, &change_count, ids, 256, &id_count));
    for (size_t i = 0; i < change_count; i++) {
        const uint64_t *id = ids + changes[i].first;
        for (uint32_t n = 0; n < changes[i].leave_count; n++) despawn(changes[i].observer, *id++);
        for (uint32_t n = 0; n < changes[i].enter_count; n++) spawn(changes[i].observer, *id++);
    }
    MUST(nearcast_world_get_stats(world, &stats, sizeof stats));
    MUST(nearcast_world_read_updates(world, lists, 16, &list_count, updates, 256, &update_count));
    for (size_t i = 0; i < list_count; i++) {
        send_packet(lists[i].id, stats.ticks, updates + lists[i].first, lists[i].count);
    }
}

int main(void) {
    nearcast_world world;
    MUST(nearcast_world_create(NULL, &world));
    MUST(nearcast_world_add_entity(world, HERO, 0, 0, 0, NULL));
    MUST(nearcast_world_add_entity(world, WOLF, 200, 0, 0, NULL));
    MUST(nearcast_world_add_observer(world, PLAYER, NULL));
    MUST(nearcast_world_set_foci(world, PLAYER, &(nearcast_focus){.entity = HERO}, 1));
    enable_updates(world);

    actor actors[] = {{HERO, {0, 0, 0}, 100, 0}, {WOLF, {200, 0, 0}, 40, 0}};
    for (actor *wolf = &actors[1]; wolf->position[0] >= -200; wolf->position[0] -= 10) {
        if (wolf->position[0] == 0) {
            wolf->health -= 15;
            wolf->changed_fields |= HEALTH;
        }
        frame(world, actors, 2);
        wolf->changed_fields = 0;
    }
    /* Health changed once, and was sent again when its packet had gone unanswered for 6 ticks. */
    EXPECT(spawns == 2 && despawns == 1 && health_updates == 2);

    MUST(nearcast_world_destroy(world));
    return 0;
}
