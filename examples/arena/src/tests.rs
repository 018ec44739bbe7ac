//! Breaks one thing at a time in a small arena, and expects just the check that guards it to fail.

use fastrand::Rng;

use crate::arena::{Arena, Settings};
use crate::checks::{self, Check, Verdict};
use crate::protocol::{Event, Message};
use crate::server::Server;
use crate::state::{FIELDS, update_options};
use crate::transport::UNRELIABLE;

fn small() -> Settings {
    Settings { clients: 12, ticks: 60, ..Settings::default() }
}

fn run(settings: Settings) -> Verdict {
    Arena::new(settings).unwrap().run().unwrap().0
}

#[track_caller]
fn expect_failure(verdict: &Verdict, check: Check, cause: &str) {
    assert!(verdict.failures.keys().eq([&check]), "{verdict}");
    assert!(verdict.failures[&check].iter().any(|failure| failure.contains(cause)), "{verdict}");
}

#[test]
fn a_sound_arena_meets_every_hazard_and_passes_the_same_way_twice() {
    let [(verdict, figures), (_, again)] =
        [(); 2].map(|()| Arena::new(small()).unwrap().run().unwrap());
    assert!(verdict.failures.is_empty(), "{verdict}");
    assert!(figures.reused_ids > 0 && figures.old_fields > 0 && figures.early_updates > 0);
    assert_eq!(figures, again);
}

#[test]
fn a_cost_that_is_understated_passes_the_limit() {
    let mut settings = small();
    settings.updates.header_bytes -= 1;
    expect_failure(&run(settings), Check::Limit, "bytes on tick");
}

#[test]
fn gold_leaks_in_updates_unless_it_is_an_owner_field() {
    let mut settings = small();
    settings.updates.owner_fields = 0;
    let verdict = run(settings);
    assert!(verdict.failures[&Check::OwnerFields][0].contains("was sent the gold"));
}

#[test]
fn gold_in_the_enter_of_anothers_player_is_noticed() {
    let server = Server::new(2, &update_options(), Rng::with_seed(1)).unwrap();
    let enter = Event::Enter(server.patch(crate::game::entity(1), FIELDS.iter().sum()));
    let message = Message::Events { tick: 1, events: vec![enter] };
    assert!(checks::owner_fields(&server, 1, &message).is_ok());
    assert!(checks::owner_fields(&server, 2, &message).is_err());
}

#[test]
fn copies_stay_wrong_if_lost_lists_are_not_sent_again() {
    expect_failure(&run(Settings { ack_ticks: 0, ..small() }), Check::Copies, "has entity");
}

#[test]
fn copies_stay_wrong_if_fields_are_not_dated() {
    let settings = Settings {
        tamper: |client, _| client.replicas.values_mut().for_each(|replica| replica.dates.fill(0)),
        ..small()
    };
    expect_failure(&run(settings), Check::Copies, "has entity");
}

#[test]
fn copies_stay_wrong_if_updates_do_not_wait_for_their_enters() {
    let tamper = |_: &mut _, message: &mut _| {
        if let Message::Updates { after, .. } = message {
            *after = 0;
        }
    };
    // Few of the updates that come early hold a lasting change, so this takes the full arena.
    expect_failure(&run(Settings { tamper, ..Settings::default() }), Check::Copies, "has entity");
}

#[test]
fn riders_must_get_off_before_the_leaves() {
    let tamper =
        |_: &mut _, message: &mut _| put_first(message, |it| matches!(it, Event::Leave(_)));
    expect_failure(&run(Settings { tamper, ..small() }), Check::Protocol, "with a rider aboard");
}

#[test]
fn leaves_must_come_before_the_enters() {
    let tamper =
        |_: &mut _, message: &mut _| put_first(message, |it| matches!(it, Event::Enter(_)));
    expect_failure(&run(Settings { tamper, ..small() }), Check::Protocol, "enters twice");
}

#[test]
fn riders_must_board_after_the_enters() {
    let tamper =
        |_: &mut _, message: &mut _| put_first(message, |it| matches!(it, Event::Board { .. }));
    expect_failure(&run(Settings { tamper, ..small() }), Check::Protocol, "has not entered");
}

fn put_first(message: &mut Message, is_first: fn(&Event) -> bool) {
    if let Message::Events { events, .. } = message {
        events.sort_by_key(|event| !is_first(event));
    }
}

#[test]
fn a_client_that_sends_nonsense_is_dropped_and_the_others_play_on() {
    let input = |acks| Message::Input { heading: [0; 2], acks }.to_bytes();
    let messages = [
        (vec![b'?'], "no kind of message"),
        (vec![b'I', 0], "malformed"),
        (input(vec![1; 9]), "too many acks"),
        (input(vec![u32::MAX]), "a tick that has been"),
        (Message::Events { tick: 1, events: Vec::new() }.to_bytes(), "no input"),
    ];
    let mut arena = Arena::new(Settings { loss_percent: 0, ..small() }).unwrap();
    let mut connections = arena.bots.values_mut().map(|(_, bot)| &mut bot.connection);
    for (bytes, _) in &messages {
        connections.next().unwrap().renet.send_message(UNRELIABLE, bytes.clone());
    }
    connections.next().unwrap().network.push(vec![0xff; 40]);
    // Slice 9 of a message that has 1. It is ignored, so its sender stays.
    connections
        .next()
        .unwrap()
        .network
        .push(vec![3, 0, UNRELIABLE, 0, 9, 1, 0x44, 0xb0].into_iter().chain([0; 1200]).collect());

    let (verdict, _) = arena.run().unwrap();
    for cause in messages.iter().map(|&(_, cause)| cause).chain(["the transport gave up"]) {
        expect_failure(&verdict, Check::Protocol, cause);
    }
    assert_eq!(verdict.failures[&Check::Protocol].len(), messages.len() + 1);
}
