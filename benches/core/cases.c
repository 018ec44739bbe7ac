/* Times the index and publishing. Each round builds fresh state, and the best round counts. */
#include "workload.h"

#include <math.h>

/* The cases take turns, so that a busy moment on the machine spoils none of them for good. */
enum { PASSES = 6, MIN_ROUNDS = 2, CHAIN_MOVES = 50, MOST_REGIONS = 64, MOST_ENTRIES = 4096 };
static const double min_ns = 0.25e9;

typedef struct {
    nearcast_index index;
    nearcast_publisher publisher;
    nearcast_transition transition;
} objects;

/* What publishing sent, summed so that order plays no part. It ties batches to single calls. */
static uint64_t messages;

static uint64_t message(uint64_t id, uint64_t spawn, uint64_t forget) {
    return id * (spawn + (forget << GATEWAYS));
}

/* ---- The timed work. Each returns its part of the checksum. */

static uint64_t add(objects o, const rows *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        MUST(nearcast_index_add(o.index, batch->ids[i], batch->targets[i], values[i], NULL));
    }
    return 0;
}

static uint64_t add_batch(objects o, const rows *batch) {
    MUST(nearcast_index_add_batch(o.index, batch->ids, batch->targets, values, batch->count, NULL));
    return 0;
}

static uint64_t move(objects o, const rows *batch) {
    uint64_t sum = 0;
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t moved;
        MUST(nearcast_index_move(o.index, batch->ids[i], batch->targets[i], &moved));
        sum += moved;
    }
    return sum;
}

static uint64_t move_batch(objects o, const rows *batch) {
    nearcast_batch_report report;
    MUST(nearcast_index_move_batch(o.index, batch->ids, batch->targets, batch->count, &report));
    return batch->count - report.skipped;
}

static uint64_t set_carrier(objects o, const rows *batch) {
    uint64_t sum = 0;
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t link;
        MUST(nearcast_index_set_carrier(o.index, batch->ids[i], batch->targets[i], &link));
        sum += link;
    }
    return sum;
}

static uint64_t set_carrier_batch(objects o, const rows *batch) {
    static uint32_t links[ENTITIES];
    MUST(nearcast_index_set_carrier_batch(o.index, batch->ids, batch->targets, batch->count, links));
    uint64_t sum = 0;
    for (size_t i = 0; i < batch->count; i++) sum += links[i];
    return sum;
}

static uint64_t board_and_land(objects o, const rows *batch) {
    uint64_t sum = set_carrier(o, batch);
    return sum + set_carrier(o, &landings);
}

static uint64_t board_and_land_batch(objects o, const rows *batch) {
    uint64_t sum = set_carrier_batch(o, batch);
    return sum + set_carrier_batch(o, &landings);
}

static uint64_t move_chain(objects o, const rows *batch) {
    for (int i = 1; i <= CHAIN_MOVES; i++) MUST(nearcast_index_move(o.index, batch->ids[0], batch->targets[i], NULL));
    uint32_t depth;
    MUST(nearcast_index_depth_of(o.index, batch->ids[CHAIN], &depth));
    return depth;
}

static uint64_t transition(objects o, const rows *batch) {
    nearcast_handover none = {0};
    uint64_t sum = 0, sent = 0;
    for (size_t i = 0; i < batch->count; i++) {
        nearcast_slot slots[PASSENGERS + 1];
        size_t count;
        MUST(nearcast_transition_capture(o.transition, o.index, batch->ids[i], o.publisher, NULL));
        MUST(nearcast_index_move(o.index, batch->ids[i], batch->targets[i], NULL));
        MUST(nearcast_transition_resolve(o.transition, o.index, o.publisher, none, slots, PASSENGERS + 1, &count));
        for (const nearcast_slot *slot = slots; slot < slots + count; slot++) {
            sum = sum * 31 + slot->id * (slot->after & ~slot->before);
            sent += message(slot->id, slot->after & ~slot->before, slot->before & ~slot->after);
        }
        while (count-- > 0) sum = sum * 31 + slots[count].id * (slots[count].before & ~slots[count].after);
    }
    messages = sent;
    return sum;
}

static uint64_t move_and_publish(objects o, const rows *batch) {
    static nearcast_notice notices[ENTITIES];
    size_t count;
    uint64_t sent = 0;
    MUST(nearcast_publisher_move_and_publish(o.publisher, o.index, batch->ids, batch->targets, batch->count, NULL));
    MUST(nearcast_publisher_spawns(o.publisher, notices, ENTITIES, &count));
    for (size_t i = 0; i < count; i++) sent += message(notices[i].id, notices[i].gateways, 0);
    MUST(nearcast_publisher_forgets(o.publisher, notices, ENTITIES, &count));
    for (size_t i = 0; i < count; i++) sent += message(notices[i].id, 0, notices[i].gateways);
    return sent;
}

static uint64_t sum_entries(const nearcast_entry *entries, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += entries[i].id ^ entries[i].value;
    return sum;
}

static uint64_t scan_regions(nearcast_index index, int at_once) {
    static nearcast_entry entries[MOST_ENTRIES];
    nearcast_grid grid;
    MUST(nearcast_grid_init(&grid, 64, 1));
    uint64_t sum = 0, regions[MOST_REGIONS];
    for (int i = 0; i < OBSERVERS; i++) {
        double x = (double)(random_of(6, i) % (SIDE * 64)), z = (double)(random_of(7, i) % (SIDE * 64));
        size_t region_count, count;
        MUST(nearcast_grid_collect_disc(&grid, x, 0, z, 168, regions, MOST_REGIONS, &region_count));
        if (at_once) {
            MUST(nearcast_index_read_regions(index, regions, region_count, NULL, entries, MOST_ENTRIES, &count));
            sum += sum_entries(entries, count);
            continue;
        }
        for (size_t r = 0; r < region_count; r++) {
            MUST(nearcast_index_read_bucket(index, NEARCAST_PLACEMENT_REGION, regions[r], entries, MOST_ENTRIES, &count));
            sum += sum_entries(entries, count);
        }
    }
    return sum;
}

static uint64_t scan(objects o, const rows *batch) { return (void)batch, scan_regions(o.index, 0); }
static uint64_t scan_batch(objects o, const rows *batch) { return (void)batch, scan_regions(o.index, 1); }

/* ---- The cases */

typedef uint64_t (*work)(objects, const rows *);

typedef struct {
    const char *name;
    work singly, batched;
    const rows *input;
    /* The links that exist before the timing starts. */
    const rows *links;
    size_t operations;
    /* Nebula's, on the same calls. */
    uint64_t checksum;
} bench_case;

static const bench_case cases[] = {
    {"add", add, add_batch, &homes, NULL, ENTITIES, 0x44281a2259231135},
    {"move-flat", move, move_batch, &entity_steps, NULL, ENTITIES, 0x9e10b319e3468b02},
    {"move-ship", move, move_batch, &ship_steps, &boardings, SHIPS, 0x046b013d36e80a19},
    {"set-carrier", board_and_land, board_and_land_batch, &boardings, NULL, 2 * RIDERS, 0xe63f634739add26a},
    {"crowd-board", set_carrier, NULL, &crowd_boardings, NULL, CROWD, 0xf1d69a5e17a738f6},
    {"crowd-unboard", set_carrier, NULL, &crowd_landings, &crowd_boardings, CROWD, 0xc4775d56d6b3839d},
    {"chain-build", set_carrier, NULL, &chain_links, NULL, CHAIN, 0x5c667a1334d1174c},
    {"chain-move", move_chain, NULL, &homes, &chain_links, CHAIN_MOVES, 0x96ed6f4f3bba02ad},
    {"transition-flat", transition, move_and_publish, &entity_steps, NULL, ENTITIES, 0xe810f9b57ba1bd0e},
    {"transition-ship", transition, move_and_publish, &ship_steps, &boardings, SHIPS, 0xf8e87ced8aa73af5},
    {"region-scan", scan, scan_batch, NULL, NULL, OBSERVERS, 0xceed1a3683c64449},
};

typedef struct {
    double ns;
    uint64_t result, fingerprint;
} outcome;

static outcome run_round(const bench_case *c, work timed) {
    objects o;
    MUST(nearcast_index_create(&o.index));
    MUST(nearcast_publisher_create(&o.publisher));
    MUST(nearcast_transition_create(&o.transition));
    if (c->singly != add) add(o, &homes);
    if (c->links) set_carrier(o, c->links);
    if (c->singly == transition) subscribe_gateways(o.publisher);

    outcome round;
    double start = now_ns();
    round.result = timed(o, c->input);
    round.ns = (now_ns() - start) / (double)c->operations;
    round.fingerprint = fingerprint(o.index);

    MUST(nearcast_transition_destroy(o.transition));
    MUST(nearcast_publisher_destroy(o.publisher));
    MUST(nearcast_index_destroy(o.index));
    return round;
}

/* The best time of one pass. */
static double measure(const bench_case *c, const char *name, work timed, outcome expected) {
    double best = HUGE_VAL, end = now_ns() + min_ns;
    for (int n = 0; n < MIN_ROUNDS || now_ns() < end; n++) {
        outcome round = run_round(c, timed);
        require_result(name, round.result, expected.result);
        require_result(name, round.fingerprint, expected.fingerprint);
        best = fmin(best, round.ns);
    }
    return best;
}

typedef struct {
    const bench_case *of;
    char name[32];
    work timed;
    outcome expected;
    double best;
} subject;

static void prepare(subject *s) {
    s->expected = run_round(s->of, s->of->singly);
    require_result(s->of->name, s->expected.result + s->expected.fingerprint, s->of->checksum);
    /* Nebula's sum depends on an order that a batch does not have, so its messages are compared. */
    if (s->timed == move_and_publish) s->expected.result = messages;
}

int main(int argc, char **argv) {
    enum { CASES = sizeof cases / sizeof *cases };
    subject subjects[2 * CASES], *end = subjects;
    make_workload();
    for (int i = 0; i < 2 * CASES; i++) {
        const bench_case *c = &cases[i / 2];
        *end = (subject){.of = c, .timed = i % 2 ? c->batched : c->singly, .best = HUGE_VAL};
        snprintf(end->name, sizeof end->name, "%s%s", c->name, i % 2 ? "-batch" : "");
        if (end->timed && is_chosen(end->name, argc, argv)) prepare(end++);
    }
    for (int pass = 1; pass <= PASSES && end > subjects; pass++) {
        fprintf(stderr, "  pass %d of %d\n", pass, PASSES);
        for (subject *s = subjects; s < end; s++) s->best = fmin(s->best, measure(s->of, s->name, s->timed, s->expected));
    }
    for (subject *s = subjects; s < end; s++) print_result(s->name, "nearcast", 1, s->best, "");
    return 0;
}
