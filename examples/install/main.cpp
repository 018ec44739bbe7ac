// main.c, with the C++ wrapper.
#include <cstdio>
#include <nearcast.hpp>

enum : uint64_t { PLAYER = 1, HERO = 10, WOLF = 11 };

static int fail() {
    std::fprintf(stderr, "%s\n", nearcast::last_error().c_str());
    return 1;
}

int main() {
    auto world = nearcast::World::create();
    if (!world || !world->add_entity(HERO, {0, 0, 0}) || !world->add_entity(WOLF, {90, 0, 0}) ||
        !world->add_entity(WOLF + 1, {500, 0, 0}) || !world->add_observer(PLAYER) ||
        !world->set_foci(PLAYER, {nearcast::following(HERO)})) {
        return fail();
    }

    auto summary = world->tick();
    if (!summary) return fail();
    std::printf("The player sees %u of 3 entities.\n", static_cast<unsigned>(summary->enter_count));
}
