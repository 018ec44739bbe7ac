/*
 * Times `due_all`, and `holders_batch` for every entity, for each held pair. Each comes right after
 * a tick, so whatever it must build first is timed. The best tick counts.
 */
#include "world_workload.h"

#include <math.h>

enum { TIMED_TICKS = 12 };

typedef struct expected_sums {
    uint64_t held, due;
} expected_sums;

static uint64_t pair_sum(uint64_t observer, uint64_t entity) { return mix64(mix64(observer) + entity); }

static uint64_t sum_lists(const workload *w, const nearcast_world_list *lists, size_t count, int are_of_observers) {
    uint64_t sum = 0;
    for (const nearcast_world_list *list = lists; list < lists + count; list++) {
        for (uint64_t n = list->first; n < list->first + list->count; n++) {
            sum += are_of_observers ? pair_sum(list->id, w->ids[n]) : pair_sum(w->ids[n], list->id);
        }
    }
    return sum;
}

/* Works both answers out from `held`. What a player claims is where it looks from, in the first tier. */
static expected_sums work_out(workload *w) {
    uint32_t *actor_of = workload_allocate(workload_id_limit(&w->shape), sizeof *actor_of);
    for (uint32_t i = 0; i < w->shape.entities; i++) actor_of[w->actors[i].id] = i;
    expected_sums sums = {0, 0};
    for (uint32_t player = 0; player < w->shape.observers; player++) {
        size_t count;
        MUST(nearcast_world_held(w->world, player + 1, w->ids, w->id_capacity, &count));
        for (size_t n = 0; n < count; n++) {
            uint32_t i = actor_of[w->ids[n]], ship = workload_carrier(w, i);
            const workload_actor *root = &w->actors[ship ? ship : i];
            uint32_t period = workload_period(workload_ground_d2(root->at, workload_root_position(w, player)));
            sums.held += pair_sum(player + 1, w->ids[n]);
            if ((w->tick + (mix64(root->id) >> 32)) % period == 0) sums.due += pair_sum(player + 1, w->ids[n]);
        }
    }
    free(actor_of);
    return sums;
}

static void run(const char *name, const char *workload_name) {
    workload w;
    workload_start(&w, workload_named(workload_name), workload_threads(1));
    workload_set_tiers(&w);
    nearcast_world_list *lists = workload_allocate(w.shape.entities, sizeof *lists);
    double due_ns = HUGE_VAL, holders_ns = HUGE_VAL;
    while (w.tick < WORKLOAD_TICKS) {
        workload_plan(&w);
        workload_play(&w);
        workload_tally(&w);
        if (w.tick <= WORKLOAD_TICKS - TIMED_TICKS) continue;
        size_t list_count, id_count;
        double held = (double)(w.sums.enters - w.sums.leaves), start = now_ns();
        MUST(nearcast_world_due_all(w.world, lists, w.shape.observers, &list_count, w.ids, w.id_capacity, &id_count));
        due_ns = fmin(due_ns, (now_ns() - start) / held);
        uint64_t due_sum = sum_lists(&w, lists, list_count, 1);

        /* Everything moves, so the batch of positions names every entity. */
        start = now_ns();
        MUST(nearcast_world_holders_batch(w.world, w.row_ids, w.row_count, lists, w.ids, w.id_capacity, &id_count));
        holders_ns = fmin(holders_ns, (now_ns() - start) / held);
        uint64_t holders_sum = sum_lists(&w, lists, w.row_count, 0);

        expected_sums expected = work_out(&w);
        require_result("due_all", due_sum, expected.due);
        require_result("holders_batch", holders_sum, expected.held);
    }
    workload_check(&w, w.shape.expected);
    print_result(name, "due_all", 1, due_ns, "");
    print_result(name, "holders_batch", 1, holders_ns, "");
    free(lists);
    workload_finish(&w);
}

int main(int argc, char **argv) {
    if (is_chosen_at_its_size("queries/tiny", argc, argv)) run("queries/tiny", "tiny");
    if (is_chosen_at_its_size("queries/mmo", argc, argv)) run("queries/mmo", "mmo");
    return 0;
}
