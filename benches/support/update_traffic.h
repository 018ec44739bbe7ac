/*
 * What updates add to a World workload: fields, touches, and clients that answer or lose their lists.
 *
 * Call traffic_plan after workload_plan, time traffic_play, and then call traffic_answer.
 */
#ifndef NEARCAST_UPDATE_TRAFFIC_H
#define NEARCAST_UPDATE_TRAFFIC_H

#include "world_workload.h"

enum {
    LINK_BYTES = 1200,
    HEADER_BYTES = 4,
    FIELD_COUNT = 4,
    POSITION_FIELD = 1,
    /* The smallest field has two bytes. */
    MOST_UPDATES_IN_A_LIST = LINK_BYTES / (HEADER_BYTES + 2),
    ACK_TICKS = 6,
    ROUND_TRIP_TICKS = 2,
    LOST_PERCENT = 5,
    TOUCHED_PERCENT = 1
};

static const uint32_t traffic_field_bytes[FIELD_COUNT] = {12, 2, 8, 60};

typedef struct traffic_touch {
    uint64_t id;
    uint32_t fields, actor;
} traffic_touch;

typedef struct traffic {
    uint64_t random;
    traffic_touch *touches;
    size_t touch_count;
    /* The answers that are on their way, by the tick on which they arrive. */
    nearcast_ack *acks[ROUND_TRIP_TICKS];
    size_t ack_counts[ROUND_TRIP_TICKS];

    /* What traffic_play read. */
    nearcast_world_list *lists;
    nearcast_update *updates;
    size_t list_count, update_count, update_capacity;
} traffic;

static inline void traffic_start(traffic *t, const workload_shape *shape) {
    memset(t, 0, sizeof *t);
    t->random = 3;
    t->touch_count = (size_t)shape->entities * TOUCHED_PERCENT / 100;
    t->touches = (traffic_touch *)workload_allocate(t->touch_count, sizeof *t->touches);
    for (int n = 0; n < ROUND_TRIP_TICKS; n++) {
        t->acks[n] = (nearcast_ack *)workload_allocate(shape->observers, sizeof **t->acks);
    }
    t->lists = (nearcast_world_list *)workload_allocate(shape->observers, sizeof *t->lists);
    t->update_capacity = (size_t)shape->observers * MOST_UPDATES_IN_A_LIST;
    t->updates = (nearcast_update *)workload_allocate(t->update_capacity, sizeof *t->updates);
}

static inline void traffic_enable(const workload *w, uint32_t ack_ticks) {
    nearcast_update_options options;
    MUST(nearcast_update_options_init(&options, sizeof options));
    options.moved_fields = POSITION_FIELD;
    options.header_bytes = HEADER_BYTES;
    memcpy(options.field_bytes, traffic_field_bytes, sizeof traffic_field_bytes);
    MUST(nearcast_world_enable_updates(w->world, &options));
    workload_set_tiers(w);
    for (uint64_t observer = 1; observer <= w->shape.observers; observer++) {
        MUST(nearcast_world_set_observer_link(w->world, observer, LINK_BYTES, ack_ticks));
    }
}

/* Each touch is of one of the fields other than the position. */
static inline void traffic_plan(traffic *t, const workload *w) {
    for (size_t n = 0; n < t->touch_count; n++) {
        traffic_touch *touch = &t->touches[n];
        touch->actor = draw_below(&t->random, w->shape.entities);
        touch->id = w->actors[touch->actor].id;
        touch->fields = 2u << draw_below(&t->random, FIELD_COUNT - 1);
    }
}

/* A whole frame, until the host has all the lists in its own memory. */
static inline void traffic_play(traffic *t, workload *w) {
    uint32_t arriving = w->tick % ROUND_TRIP_TICKS;
    MUST(nearcast_world_acknowledge(w->world, t->acks[arriving], t->ack_counts[arriving], NULL));
    workload_send(w);
    MUST(nearcast_world_touch(w->world, &t->touches->id, sizeof *t->touches, &t->touches->fields, sizeof *t->touches,
                              t->touch_count, NULL));
    workload_tick(w);
    MUST(nearcast_world_read_updates(w->world, t->lists, w->shape.observers, &t->list_count, t->updates,
                                     t->update_capacity, &t->update_count));
}

/* The clients answer this tick's lists. A lost list gets no answer, and so times out. */
static inline void traffic_answer(traffic *t, const workload *w, const nearcast_world_list *lists, size_t count) {
    uint32_t arriving = w->tick % ROUND_TRIP_TICKS;
    t->ack_counts[arriving] = 0;
    for (size_t n = 0; n < count; n++) {
        if (mix64(mix64(w->tick) + lists[n].id) % 100 < LOST_PERCENT) continue;
        nearcast_ack ack = {lists[n].id, w->tick, 0, 0};
        t->acks[arriving][t->ack_counts[arriving]++] = ack;
    }
}

static inline void traffic_finish(traffic *t) {
    for (int n = 0; n < ROUND_TRIP_TICKS; n++) free(t->acks[n]);
    free(t->touches);
    free(t->lists);
    free(t->updates);
}

#endif
