/* A first program, which the projects beside it build against each kind of package. */
#include <nearcast.h>
#include <stdio.h>

enum { PLAYER = 1, HERO = 10, WOLF = 11 };

static int fail(void) {
    char message[NEARCAST_MESSAGE_CAPACITY];
    nearcast_last_error(message, sizeof message);
    fprintf(stderr, "%s\n", message);
    return 1;
}

int main(void) {
    nearcast_world world;
    nearcast_focus focus = {.entity = HERO};
    if (nearcast_world_create(NULL, &world) ||
        nearcast_world_add_entity(world, HERO, 0, 0, 0, NULL) ||
        nearcast_world_add_entity(world, WOLF, 90, 0, 0, NULL) ||
        nearcast_world_add_entity(world, WOLF + 1, 500, 0, 0, NULL) ||
        nearcast_world_add_observer(world, PLAYER, NULL) ||
        nearcast_world_set_foci(world, PLAYER, &focus, 1)) {
        return fail();
    }

    nearcast_tick_summary summary;
    if (nearcast_world_tick(world, &summary)) return fail();
    printf("The player sees %u of 3 entities.\n", (unsigned)summary.enter_count);
    return nearcast_world_destroy(world) ? fail() : 0;
}
