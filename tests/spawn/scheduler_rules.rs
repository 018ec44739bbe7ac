//! The rules of the scheduler that no trace holds.

use nearcast::ErrorKind;
use nearcast::spawn::{MAX_SPAWNERS, Scheduler, SpawnerId};

fn scheduler_of(count: u64) -> Scheduler {
    let mut scheduler = Scheduler::new();
    scheduler.refresh((0..count).map(|id| (SpawnerId(id), true))).unwrap();
    scheduler
}

#[test]
fn misuse_leaves_the_open_tick_unharmed() {
    let mut scheduler = scheduler_of(180);
    assert_eq!(scheduler.resume(1, true, 2).unwrap_err().kind(), ErrorKind::OutOfOrder);
    assert_eq!(scheduler.tick(0).unwrap_err().kind(), ErrorKind::Invalid);

    scheduler.tick(2).unwrap();
    assert_eq!(scheduler.tick(2).unwrap_err().kind(), ErrorKind::Busy);
    for made in [0, 3, usize::MAX] {
        assert_eq!(scheduler.resume(made, false, 2).unwrap_err().kind(), ErrorKind::Invalid);
    }
    assert_eq!(scheduler.plan(), [0, 1].map(SpawnerId));
    scheduler.resume(2, true, 2).unwrap();
    assert_eq!(scheduler.plan(), [SpawnerId(2)]);
}

#[test]
fn a_list_that_empties_in_a_tick_keeps_its_cursor() {
    let mut scheduler = scheduler_of(180);
    scheduler.tick(1).unwrap();
    scheduler.resume(1, true, 1).unwrap();
    scheduler.unregister((0..180).map(SpawnerId));
    scheduler.resume(1, true, 1).unwrap();
    assert_eq!(scheduler.plan(), []);

    scheduler.refresh([7, 8, 9].map(|id| (SpawnerId(id), true))).unwrap();
    scheduler.tick(1).unwrap();
    assert_eq!(scheduler.plan(), [SpawnerId(8)]);
}

#[test]
fn a_tick_closed_early_skips_nobody() {
    let mut scheduler = scheduler_of(180);
    scheduler.tick(64).unwrap();
    scheduler.resume(1, true, 0).unwrap();
    assert_eq!(scheduler.plan(), []);
    scheduler.tick(64).unwrap();
    assert_eq!(scheduler.plan(), [1, 2, 3].map(SpawnerId));
}

#[test]
fn the_order_survives_when_most_leave_inside_a_visit() {
    let mut scheduler = scheduler_of(10_000);
    scheduler.tick(64).unwrap();
    scheduler.unregister((4..10_000).rev().map(SpawnerId));
    scheduler.resume(1, true, 64).unwrap();
    assert_eq!(scheduler.plan(), [1, 2, 3].map(SpawnerId));
}

#[test]
fn a_batch_past_the_limit_changes_nothing() {
    let mut scheduler = scheduler_of(1);
    let rows = (1..=MAX_SPAWNERS as u64).map(|id| (SpawnerId(id), true));
    assert_eq!(scheduler.refresh(rows).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(scheduler.active_count(), 1);
}
