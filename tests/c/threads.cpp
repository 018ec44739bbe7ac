// Calls from several threads at once. The `thread-sanitizer` step watches these for races.
#include <atomic>
#include <thread>

#include "wrapper.hpp"

using namespace nearcast;

// The harness serves one thread, so the others count here what they did not expect.
static std::atomic<int> surprises;

static bool expect(Result<> outcome, std::initializer_list<nearcast_status> also = {}) {
    if (!outcome && std::find(also.begin(), also.end(), outcome.status()) == also.end()) {
        printf("status %d: %s\n", static_cast<int>(outcome.status()), outcome.message().c_str());
        surprises++;
    }
    return outcome.ok();
}

// Runs `work(0)` to `work(count - 1)`, each on its own thread, once all have started.
template <class Work>
static void together(unsigned count, Work work) {
    std::atomic<unsigned> started{0};
    std::vector<std::thread> threads;
    for (unsigned number = 0; number < count; number++) {
        threads.emplace_back([&, number] {
            for (started++; started < count;) std::this_thread::yield();
            work(number);
        });
    }
    for (std::thread &thread : threads) thread.join();
    CHECK_EQUAL(surprises.exchange(0), 0);
}

// Entities on a line, each seen by a few of the observers.
static World street(uint64_t entities, uint64_t observers, uint32_t threads = 1) {
    WorldOptions options;
    options.threads = threads;
    World world = OK(World::create(options));
    for (uint64_t id = 1; id <= entities; id++) OK(world.add_entity(id, {id * 40.0, 0, 0}));
    for (uint64_t id = 1; id <= observers; id++) {
        OK(world.add_observer(id));
        OK(world.set_foci(id, {following(id * entities / observers)}));
    }
    return world;
}

// Moves every `step`-th entity to a place that depends on `turn`.
static void shuffle(World &world, uint64_t entities, uint64_t turn, uint64_t step = 1) {
    struct Unit {
        uint64_t id;
        double at[3];
    };
    std::vector<Unit> units;
    for (uint64_t id = 1; id <= entities; id += step) {
        units.push_back({id, {id * (turn * 6 + 7) % entities * 40.0, 0, 0}});
    }
    expect(world.set_positions(units, &Unit::id, &Unit::at), {NEARCAST_ERROR_BUSY});
}

static std::vector<uint64_t> news(const World &world) {
    WorldChanges changes;
    OK(world.read_changes(changes));
    std::vector<uint64_t> words;
    for (const WorldChange change : changes) {
        words.insert(words.end(), {change.observer, change.leaves.size()});
        words.insert(words.end(), change.leaves.begin(), change.enters.end());
    }
    CHECK(!words.empty());
    return words;
}

static void calls_on_shared_objects_lose_nothing() {
    const Grid grid = OK(Grid::create(64, true));
    Index index = OK(Index::create());
    Publisher publisher = OK(Publisher::create());
    Receiver receiver = OK(Receiver::create());
    Sender sender = OK(Sender::create(grid));
    Handover handover = OK(Handover::create());
    Transition transition = OK(Transition::create());
    Scheduler scheduler = OK(Scheduler::create());
    Queue queue = OK(Queue::create(1));
    World world = street(8, 2);
    OK(publisher.add_gateway(0, receiver));

    together(4, [&](unsigned thread) {
        List<uint64_t> ids, lists;
        nearcast_respawn respawns[4];
        for (uint64_t id = 100 + thread; id < 200; id += 4) {
            expect(publisher.publish(index, handover, {{NEARCAST_CHANGE_ADD, 0, id, id % 7, 0}}));
            expect(transition.capture(index, id, publisher));
            expect(handover.collect(index, id));
            expect(publisher.move_and_publish(index, {id}, {id % 5}));
            expect(transition.resolve(index, publisher, handover));
            expect(publisher.build_groups(index));

            // The publisher reads what its receiver wants without that object's lock.
            expect(sender.request_snapshot());
            expect(sender.update({id % 5}, {id % 5}, {id}));
            const auto message = sender.read_message(0, lists);
            if (expect(message, {NEARCAST_ERROR_INVALID})) expect(receiver.apply(message.value()));
            expect(publisher.explicit_mask(id));
            expect(publisher.wide_mask(grid, 0, {0, 0, 0}, 100));
            expect(publisher.apply_changes_and_publish(index, 0, receiver));

            expect(scheduler.refresh({id}, {1u}));
            expect(queue.add({{id, 1, 0, 1, 5, 1, 1}}));
            expect(queue.tick(static_cast<int64_t>(id), respawns));
            expect(world.add_entity(id, {0, 0, 0}));
            expect(world.tick());
            expect(world.held(1, ids));
        }
    });
    CHECK_EQUAL(OK(index.get_totals()).items, 100);
    CHECK_EQUAL(OK(scheduler.active_count()), 100);
    CHECK_EQUAL(OK(queue.spawner_count()), 100);
    CHECK_EQUAL(OK(world.get_stats()).entities, 108);
}

static void objects_come_and_go_while_the_handle_table_grows() {
    together(4, [](unsigned thread) {
        std::vector<Handover> scopes;
        for (uint64_t id = 0; id < 300; id++) {
            scopes.push_back(Handover::create().value());
            expect(scopes.back().add(thread));
            if (id % 3 == 0) scopes.erase(scopes.begin());
        }
        for (const Handover &scope : scopes) surprises += scope.get_totals()->followers != 1;
    });
}

// Two threads `use` the object until they are refused, while two more destroy it.
template <class Handle, class Use>
static void destroy_during(Handle handle, nearcast_status (*destroy)(Handle), Use use) {
    std::atomic<unsigned> calls{0}, destroyed{0};
    together(4, [&](unsigned thread) {
        if (thread < 2) {
            while (expect(use(handle, ++calls), {NEARCAST_ERROR_HANDLE})) std::this_thread::yield();
            return;
        }
        while (calls < 6 && surprises == 0) std::this_thread::yield();
        destroyed += expect(destroy(handle), {NEARCAST_ERROR_HANDLE});
    });
    CHECK_EQUAL(destroyed, 1);
}

static void destroy_during_use_only_turns_later_calls_into_errors() {
    for (int round = 0; round < 5; round++) {
        Publisher publisher = OK(Publisher::create());
        destroy_during(OK(Index::create()).release(), nearcast_index_destroy,
                       [&](nearcast_index index, uint64_t id) -> Result<> {
                           return publisher.publish(index, {}, {{NEARCAST_CHANGE_ADD, 0, id, 0, 0}});
                       });
        destroy_during(OK(Receiver::create()).release(), nearcast_receiver_destroy,
                       [&](nearcast_receiver receiver, uint64_t id) {
                           expect(publisher.explicit_mask(id));
                           return publisher.add_gateway(0, receiver);
                       });
        destroy_during(street(20, 4, 3).release(), nearcast_world_destroy,
                       [](nearcast_world world, unsigned) {
                           return nearcast_world_tick(world, nullptr);
                       });
    }
}

static void parts_that_are_repeated_reversed_or_left_out_give_the_same_lists() {
    World whole = street(60, 12), split = street(60, 12);
    for (uint64_t turn = 0; turn < 6; turn++) {
        shuffle(whole, 60, turn, 2);
        shuffle(split, 60, turn, 2);
        OK(whole.tick());
        OK(split.begin_tick(8));
        together(3, [&](unsigned thread) {
            for (uint32_t part = 0; part < 7; part++) {
                expect(split.run_part(thread == 0 ? part : 6 - part));
            }
        });
        OK(split.end_tick());
        CHECK(news(split) == news(whole));
    }
}

static void a_tick_is_ended_once_whoever_begins_runs_and_ends_it() {
    World world = street(60, 12);
    std::atomic<uint64_t> begun{0}, ended{0};
    together(4, [&](unsigned thread) {
        for (uint32_t turn = 0; turn < 20; turn++) {
            shuffle(world, 60, turn + thread, 5);
            begun += expect(world.begin_tick(4), {NEARCAST_ERROR_BUSY});
            std::this_thread::yield();
            expect(world.run_part((turn + thread) % 4), {NEARCAST_ERROR_OUT_OF_ORDER});
            ended += expect(world.end_tick(), {NEARCAST_ERROR_OUT_OF_ORDER});
        }
    });
    CHECK(begun > 0 && begun == ended);
    CHECK_EQUAL(OK(world.get_stats()).ticks, ended);
}

static void a_split_tick_can_be_abandoned_while_its_parts_run() {
    for (int round = 0; round < 5; round++) {
        World world = street(60, 12);
        OK(world.begin_tick(16));
        destroy_during(world.release(), nearcast_world_destroy,
                       [](nearcast_world doomed, unsigned call) {
                           // A part that has found the world may still find its tick gone.
                           const nearcast_status status = nearcast_world_run_part(doomed, call % 16);
                           return status == NEARCAST_ERROR_OUT_OF_ORDER ? NEARCAST_OK : status;
                       });
    }
}

static void a_worlds_workers_give_the_same_lists() {
    World alone = street(3000, 2500), helped = street(3000, 2500, 3);
    for (uint64_t turn = 0; turn < 2; turn++) {
        for (World *world : {&alone, &helped}) {
            shuffle(*world, 3000, turn);
            OK(world->tick());
        }
        CHECK(news(helped) == news(alone));
    }
    CHECK(OK(helped.get_stats()).parts > 1);
}

static void a_resolvers_workers_give_the_same_answers() {
    constexpr uint64_t COUNT = 6000;
    std::vector<nearcast_owner_candidate> roads;
    std::vector<nearcast_owner_definition> lamps;
    for (uint64_t id = 1; id <= COUNT; id++) {
        const float x = static_cast<float>(id);
        roads.push_back({id, 1, {x, 0, 0}, {x, 0, 9, 0}, NEARCAST_OWNER_CURVE});
        lamps.push_back({0, 1, {x, 0, 1}, {x, 0, 9, 0}, 0});
    }
    ResolverOptions options;
    options.threads = 3;
    Resolver resolver = OK(Resolver::create(options));
    together(2, [&](unsigned thread) {
        std::vector<nearcast_owner_result> results(COUNT);
        if (thread == 1) {
            options.threads = 2;
            expect(resolver.configure(options));
            return;
        }
        expect(resolver.find(roads, lamps, results));
        for (uint64_t id = 1; id <= COUNT; id++) surprises += results[id - 1].owner != id;
    });
}

int main() {
    RUN(calls_on_shared_objects_lose_nothing);
    RUN(objects_come_and_go_while_the_handle_table_grows);
    RUN(destroy_during_use_only_turns_later_calls_into_errors);
    RUN(parts_that_are_repeated_reversed_or_left_out_give_the_same_lists);
    RUN(a_tick_is_ended_once_whoever_begins_runs_and_ends_it);
    RUN(a_split_tick_can_be_abandoned_while_its_parts_run);
    RUN(a_worlds_workers_give_the_same_lists);
    RUN(a_resolvers_workers_give_the_same_answers);
    return finish_tests();
}
