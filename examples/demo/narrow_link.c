/* The whole frame for one client, who sees more change than its link can carry. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "demo.h"

enum { PLAYER = 1, DEER = 240, TICKS = 120, LINK_BYTES = 800, ACK_TICKS = 4, MOST_STILL_TICKS = 100 };
enum { POSITION = 1 << 0, HEALTH = 1 << 1, HEADER_BYTES = 4, POSITION_BYTES = 12, HEALTH_BYTES = 2 };

typedef struct deer {
    uint64_t id;
    float position[3];
    uint32_t health, changed_fields;
} deer;

typedef struct herd {
    nearcast_world world;
    uint64_t random;
    deer real[DEER], copies[DEER];
    unsigned times_sent[DEER], bytes, packets_lost;
    nearcast_ack ack;
    size_t ack_count;
} herd;

static void start(herd *h) {
    nearcast_update_options options;
    must(nearcast_update_options_init(&options, sizeof options));
    options.header_bytes = HEADER_BYTES;
    options.field_bytes[0] = POSITION_BYTES;
    options.field_bytes[1] = HEALTH_BYTES;
    const nearcast_tier tiers[] = {{30, 1, 0}, {60, 2, 0}, {120, 4, 0}};
    must(nearcast_world_create(NULL, &h->world));
    must(nearcast_world_enable_updates(h->world, &options));
    must(nearcast_world_set_tiers(h->world, tiers, 3));
    must(nearcast_world_add_observer(h->world, PLAYER, NULL));
    must(nearcast_world_set_foci(h->world, PLAYER, &(nearcast_focus){.is_fixed = 1}, 1));
    must(nearcast_world_set_observer_link(h->world, PLAYER, LINK_BYTES, ACK_TICKS));
    for (int i = 0; i < DEER; i++) {
        h->real[i] = (deer){.id = (uint64_t)i + 1, .position = {0.49f * (float)i, 0, 0}, .health = 1000};
        must(nearcast_world_add_entity(h->world, h->real[i].id, h->real[i].position[0], 0, 0, NULL));
    }
}

static void play(herd *h) {
    for (deer *one = h->real; one < h->real + DEER; one++) {
        one->position[2] += 0.0625f;
        if (random_below(&h->random, 100) > 0) continue;
        one->health--;
        one->changed_fields |= HEALTH;
    }
}

static void send_updates(herd *h, uint64_t tick, const nearcast_update *updates, size_t count) {
    int is_lost = random_below(&h->random, 10) == 0;
    unsigned bytes = 0;
    for (size_t n = 0; n < count; n++) {
        uint64_t i = updates[n].entity - 1;
        int has_position = updates[n].fields & POSITION, has_health = updates[n].fields & HEALTH;
        bytes += HEADER_BYTES + (has_position ? POSITION_BYTES : 0) + (has_health ? HEALTH_BYTES : 0);
        h->times_sent[i]++;
        if (is_lost) continue;
        if (has_position) memcpy(h->copies[i].position, h->real[i].position, sizeof h->real[i].position);
        if (has_health) h->copies[i].health = h->real[i].health;
    }
    require(bytes <= LINK_BYTES, "a list fits its link");
    h->bytes += bytes;
    h->packets_lost += (unsigned)is_lost;
    h->ack = (nearcast_ack){.observer = PLAYER, .tick = tick};
    h->ack_count = !is_lost;
}

static void frame(herd *h) {
    const deer *rows = h->real;
    must(nearcast_world_acknowledge(h->world, &h->ack, h->ack_count, NULL));
    h->ack_count = 0;
    must(nearcast_world_touch(h->world, &rows->id, sizeof *rows, &rows->changed_fields, sizeof *rows, DEER, NULL));
    for (int i = 0; i < DEER; i++) h->real[i].changed_fields = 0;
    must(nearcast_world_set_positions_f32(h->world, &rows->id, sizeof *rows, rows->position, sizeof *rows, DEER, NULL));
    must(nearcast_world_tick(h->world, NULL));

    nearcast_world_change change;
    uint64_t ids[DEER];
    size_t list_count, count;
    must(nearcast_world_read_changes(h->world, &change, 1, &list_count, ids, DEER, &count));
    require(list_count == 0 || change.leave_count == 0, "no deer goes out of sight");
    for (size_t n = 0; n < count; n++) h->copies[ids[n] - 1] = rows[ids[n] - 1];

    nearcast_world_stats stats;
    nearcast_world_list list;
    nearcast_update updates[DEER];
    must(nearcast_world_get_stats(h->world, &stats, sizeof stats));
    must(nearcast_world_read_updates(h->world, &list, 1, &list_count, updates, DEER, &count));
    require(stats.rows_skipped == 0, "every position is good");
    if (count > 0) send_updates(h, stats.ticks, updates, count);
}

void narrow_link(void) {
    herd *h = allocate(1, sizeof *h);
    start(h);
    printf("\nOne client: %d deer move in its sight, and its link takes %d bytes a tick and loses packets.\n", DEER,
           LINK_BYTES);
    for (int tick = 0; tick < TICKS; tick++) {
        play(h);
        frame(h);
    }
    printf("  Every field of every deer would be %d bytes a tick. The updates took %u.\n",
           DEER * (HEADER_BYTES + POSITION_BYTES + HEALTH_BYTES), h->bytes / TICKS);
    printf("  In %d ticks the nearest deer was sent %u times and the farthest %u, and %u packets were lost.\n", TICKS,
           h->times_sent[0], h->times_sent[DEER - 1], h->packets_lost);

    int still_ticks = 0;
    for (; memcmp(h->copies, h->real, sizeof h->real) != 0; still_ticks++) {
        require(still_ticks < MOST_STILL_TICKS, "the client's copies catch up");
        frame(h);
    }
    printf("  The deer stop. After %d ticks the client's copy of each is exact.\n", still_ticks);
    must(nearcast_world_destroy(h->world));
    free(h);
}
