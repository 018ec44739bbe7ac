/* A host that forks, as a daemon or a server with a process for each match does. */
#define _POSIX_C_SOURCE 200809L
#include <sys/wait.h>
#include <unistd.h>

#include "scenes.h"

static nearcast_world world;
static nearcast_resolver resolver;
static uint64_t first_enters;

static void check_in_a_child(void (*test)(void)) {
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        alarm(600); /* so that a hang ends as a failure */
        test();
        fflush(stdout);
        _exit(checks_failed != 0);
    }
    int status = -1;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}

static void check_first_tick(nearcast_world town, uint32_t threads) {
    nearcast_tick_summary summary;
    nearcast_world_stats stats;
    CHECK_OK(nearcast_world_tick(town, &summary));
    CHECK_OK(nearcast_world_get_stats(town, &stats, sizeof stats));
    CHECK_EQUAL(stats.threads, threads);
    CHECK_EQUAL(stats.parts > 1, threads > 1);
    if (first_enters == 0) first_enters = summary.enter_count;
    CHECK(summary.enter_count > PLAYERS && summary.enter_count == first_enters);
}

static void tick_and_destroy(void) {
    check_first_tick(world, 1);
    CHECK_OK(nearcast_world_destroy(world));
}

/* New threads take over the memory of the lost ones, so the old world must not touch that. */
static void use_a_new_world_beside_the_old(void) {
    const nearcast_world fresh = make_town(4);
    check_in_a_child(tick_and_destroy);
    tick_and_destroy();
    check_first_tick(fresh, 4);
    CHECK_OK(nearcast_world_destroy(fresh));
}

static void a_forked_child_ticks_and_destroys_a_world_that_had_threads(void) {
    world = make_town(1);
    tick_and_destroy();

    world = make_town(4);
    check_in_a_child(tick_and_destroy);
    check_in_a_child(use_a_new_world_beside_the_old);
    check_first_tick(world, 4);
    CHECK_OK(nearcast_world_destroy(world));
}

static void end_and_destroy(void) {
    nearcast_tick_summary summary;
    CHECK_OK(nearcast_world_end_tick(world, &summary));
    CHECK_EQUAL(summary.enter_count, first_enters);
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_forked_child_ends_a_split_tick(void) {
    world = make_town(4);
    CHECK_OK(nearcast_world_begin_tick(world, 8));
    CHECK_OK(nearcast_world_run_part(world, 0));
    check_in_a_child(end_and_destroy);
    end_and_destroy();
}

static void resolve_and_destroy(void) {
    check_parts_find_their_curves(resolver);
    CHECK_OK(nearcast_resolver_destroy(resolver));
}

static void a_forked_child_uses_and_destroys_a_resolver_that_had_threads(void) {
    resolver = make_resolver(4);
    check_parts_find_their_curves(resolver);
    check_in_a_child(resolve_and_destroy);
    resolve_and_destroy();
}

int main(void) {
    RUN(a_forked_child_ticks_and_destroys_a_world_that_had_threads);
    RUN(a_forked_child_ends_a_split_tick);
    RUN(a_forked_child_uses_and_destroys_a_resolver_that_had_threads);
    return finish_tests();
}
