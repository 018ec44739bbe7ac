// The calls that publish, through the C++ wrapper.
#include <string>

#include "wrapper.hpp"

using namespace nearcast;

enum : uint64_t { SHIP = 1, CREW, PORT = 10, SEA, REEF };

// A ship with its crew lies in the port, which gateway 0 wants.
struct Harbour {
    Index index = OK(Index::create());
    Publisher publisher = OK(Publisher::create());

    Harbour() {
        OK(index.add(SHIP, PORT));
        OK(index.add(CREW, PORT));
        OK(index.set_carrier(CREW, SHIP));
        OK(publisher.subscribe(0, PORT));
    }

    // Each spawn as `id:gateways`.
    std::string publish(const std::vector<nearcast_change> &changes) {
        List<nearcast_notice> spawns;
        OK(publisher.publish(index, {}, changes));
        OK(publisher.spawns(spawns));
        std::string text;
        for (auto spawn : spawns) text += std::to_string(spawn.id) + ":" + std::to_string(spawn.gateways) + " ";
        return text;
    }
};

static void a_stored_mask_counts_for_the_whole_ship() {
    Harbour harbour;
    CHECK(harbour.publish({{NEARCAST_CHANGE_SET_STICKY_MASK, 0, CREW, 4, 0}}) == "1:4 2:4 ");
    OK(harbour.publisher.set_entity_mask(SHIP, NEARCAST_MASK_WIDE, 8));
    CHECK(harbour.publish({{NEARCAST_CHANGE_ADD_WIDE, 0, SHIP, 0, 0}}) == "1:8 2:8 ");
}

static void an_id_that_comes_back_in_one_batch_is_spawned_again() {
    CHECK(Harbour().publish({{NEARCAST_CHANGE_REMOVE, 0, SHIP, 0, 0}, {NEARCAST_CHANGE_ADD, 0, SHIP, PORT, 0}}) == "1:1 ");
}

static void gateway_64_is_refused_by_the_calls_that_publish() {
    auto [index, publisher] = Harbour();
    const auto published = publisher.publish(index, {}, {{NEARCAST_CHANGE_SUBSCRIBE, 64, 0, PORT, 0}});
    CHECK(published.status() == NEARCAST_ERROR_INVALID && strstr(last_error().c_str(), "`gateway` (64)"));
    CHECK(publisher.add_gateway_and_publish(index, 64, {}).status() == NEARCAST_ERROR_INVALID);
}

static void one_apply_catches_up_with_several_commits_or_a_reset() {
    for (const bool is_reset : {false, true}) {
        auto [index, publisher] = Harbour();
        Sender sender = OK(Sender::create(OK(Grid::create(64, true)), 0));
        Receiver receiver = OK(Receiver::create());
        List<uint64_t> lists;
        const auto commit = [&](Ids regions) {
            OK(sender.request_snapshot());
            CHECK_EQUAL(OK(sender.update(regions)), 1);
            OK(receiver.apply(OK(sender.read_message(0, lists))));
        };
        commit({PORT});
        OK(publisher.apply_changes_and_publish(index, 1, receiver));
        commit({SEA});
        if (is_reset) OK(receiver.reset());
        commit({SEA, REEF});
        CHECK_EQUAL(OK(publisher.apply_changes_and_publish(index, 1, receiver)).forget_count, 2);
        CHECK(OK(publisher.mask_of(PORT)) == 1 && OK(publisher.mask_of(SEA)) == 2 && OK(publisher.mask_of(REEF)) == 2);
    }
}

int main() {
    RUN(a_stored_mask_counts_for_the_whole_ship);
    RUN(an_id_that_comes_back_in_one_batch_is_spawned_again);
    RUN(gateway_64_is_refused_by_the_calls_that_publish);
    RUN(one_apply_catches_up_with_several_commits_or_a_reset);
    return finish_tests();
}
