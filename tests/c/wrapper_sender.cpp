// The C++ Sender.
#include "check.h"
#include "nearcast.hpp"

using namespace nearcast;

static uint32_t deliver(Sender &sender, Receiver &receiver) {
    List<uint64_t> lists;
    CHECK_EQUAL(sender.update({7, 8, 7}, {8}, {1}).value(), 1);
    const Result<nearcast_subscribe_message> message = sender.read_message(0, lists);
    CHECK(message.ok() && message->add == lists.data());
    CHECK(message.ok() && *message->foci_regions == 8 && *message->entities == 1);
    uint32_t rejection = 0;
    const uint32_t applied = receiver.apply(message.value(), &rejection).value();
    const bool is_rejected = applied == NEARCAST_APPLIED_REJECTED;
    CHECK_EQUAL(rejection, is_rejected ? NEARCAST_REJECTION_BASE : NEARCAST_REJECTION_NONE);
    return applied;
}

static void a_receiver_that_forgot_is_repaired() {
    Sender sender = Sender::create(Grid::create(64, true).value()).value();
    Receiver receiver = Receiver::create().value();
    CHECK_EQUAL(deliver(sender, receiver), NEARCAST_APPLIED_COMMITTED);
    CHECK(receiver.reset() && sender.request_heartbeat());
    CHECK_EQUAL(deliver(sender, receiver), NEARCAST_APPLIED_REJECTED);
    CHECK(sender.handle_rejection(2));
    CHECK_EQUAL(deliver(sender, receiver), NEARCAST_APPLIED_COMMITTED);
    CHECK(receiver.reset() && sender.request_snapshot());
    CHECK_EQUAL(deliver(sender, receiver), NEARCAST_APPLIED_COMMITTED);
    CHECK_EQUAL(receiver.get_state()->count, 2);
}

int main() {
    RUN(a_receiver_that_forgot_is_repaired);
    return finish_tests();
}
