/* A game's module, which unload.c loads and unloads. It is linked with either library. */
#include <pthread.h>

#include "../c/check.h"

static void *contend_and_fail(void *index) {
    for (uint64_t id = 1; id <= 200; id++) {
        nearcast_index_add(*(nearcast_index *)index, id, id, 0, NULL);
    }
    nearcast_index_create(NULL); /* leaves this thread a message */
    return NULL;
}

static nearcast_world world_with(uint32_t threads) {
    nearcast_world_options options;
    nearcast_world world = {0};
    CHECK_OK(nearcast_world_options_init(&options, sizeof options));
    options.threads = threads;
    CHECK_OK(nearcast_world_create(&options, &world));
    CHECK_OK(nearcast_world_add_entity(world, 1, 0, 0, 0, NULL));
    CHECK_OK(nearcast_world_add_observer(world, 1, NULL));
    CHECK_OK(nearcast_world_set_foci(world, 1, &(nearcast_focus){.entity = 1}, 1));
    CHECK_OK(nearcast_world_tick(world, NULL));
    return world;
}

/* Returns the number of failures. */
int use(int objects, uint32_t threads) {
    nearcast_index indexes[1000];
    nearcast_queue queue;
    nearcast_resolver resolver;
    pthread_t rival;
    for (int i = 0; i < objects; i++) CHECK_OK(nearcast_index_create(&indexes[i]));
    CHECK_EQUAL(pthread_create(&rival, NULL, contend_and_fail, indexes), 0);
    contend_and_fail(indexes);
    CHECK_EQUAL(pthread_join(rival, NULL), 0);
    for (int i = 0; i < objects; i++) CHECK_OK(nearcast_index_destroy(indexes[i]));

    CHECK_OK(nearcast_world_destroy(world_with(threads)));
    CHECK_OK(nearcast_queue_create(1, 0, &queue));
    CHECK_OK(nearcast_queue_add(queue, &(nearcast_spawner){.id = 1, .cap = 5}, 1));
    CHECK_OK(nearcast_queue_destroy(queue));
    CHECK_OK(nearcast_resolver_create(NULL, &resolver));
    CHECK_OK(nearcast_resolver_destroy(resolver));
    CHECK_EQUAL(nearcast_live_handle_count(), 0);
    return checks_failed;
}

/* Makes a world with workers if there is none, and otherwise destroys it. */
int swap_world(nearcast_world *world) {
    if (world->bits == 0) {
        *world = world_with(3);
    } else {
        CHECK_OK(nearcast_world_tick(*world, NULL));
        CHECK_OK(nearcast_world_destroy(*world));
    }
    return checks_failed;
}
