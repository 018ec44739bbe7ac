//! The rules of the queue that no trace holds.

use nearcast::ErrorKind;
use nearcast::spawn::{
    Death, Interval, MAX_CAP, ObjectId, Respawn, RespawnQueue, Spawner, SpawnerId, TIME_LIMIT,
};

const CAMP: SpawnerId = SpawnerId(7);

fn camp(cap: u32, live: u32) -> Spawner {
    Spawner { id: CAMP, cap, live, delay: Interval::exactly(100), check: Interval::exactly(30) }
}

fn queue_with(spawner: Spawner) -> RespawnQueue {
    let mut queue = RespawnQueue::new(1, 0).unwrap();
    queue.add([spawner]).unwrap();
    queue
}

fn die_after(queue: &mut RespawnQueue, delays: impl IntoIterator<Item = i64>) {
    let deaths = delays.into_iter().map(|delay| Death { id: CAMP, delay: Some(delay) });
    assert_eq!(queue.despawned(deaths).skipped(), 0);
}

fn times_left(queue: &RespawnQueue) -> Vec<i64> {
    queue.spawner(CAMP).unwrap().times_left()
}

#[test]
fn what_a_tick_does_not_yield_stays_due() {
    let mut queue = queue_with(camp(1, 0));
    assert!(queue.tick(100, u32::MAX).unwrap().has_more());
    assert_eq!(queue.tick(100, u32::MAX).unwrap().count(), 1);
    assert!(!queue.tick(100, u32::MAX).unwrap().has_more());
}

#[test]
fn one_bad_clock_reading_fires_no_timer() {
    let (start, twelve_hours) = (1_800_000_000_000, 12 * 3_600_000);
    let mut queue = RespawnQueue::new(1, start).unwrap();
    queue.add([Spawner { delay: Interval::exactly(twelve_hours), ..camp(1, 0) }]).unwrap();
    for now in [0, start + 16] {
        assert_eq!(queue.tick(now, u32::MAX).unwrap().count(), 0);
    }
    assert_eq!(times_left(&queue), [twelve_hours - 16]);
}

#[test]
fn two_clocks_that_disagree_do_not_speed_timers_up() {
    let mut queue = RespawnQueue::new(1, 1000).unwrap();
    queue.add([Spawner { delay: Interval::exactly(60_000), ..camp(1, 0) }]).unwrap();
    let reading = |frame: i64| 1000 + 20 * frame - frame % 2 * 50;
    let due = (1..).find(|&frame| queue.tick(reading(frame), u32::MAX).unwrap().count() > 0);
    assert_eq!(due, Some(60_000 / 20));
}

#[test]
fn a_death_told_twice_respawns_once() {
    let mut queue = queue_with(camp(3, 3));
    let report = queue.despawned_objects([(CAMP, ObjectId(0)); 2]);
    let error = report.first_error().unwrap();
    assert_eq!((report.skipped(), error.kind()), (1, ErrorKind::Exists));
    assert_eq!(error.to_string(), "row 1: `object` (0) has died already, and its timer is running");
    assert!(queue.tick(100, u32::MAX).unwrap().eq([Respawn { id: CAMP, count: 1 }]));
    assert_eq!(queue.despawned_objects([(CAMP, ObjectId(0))]).skipped(), 0);
}

#[test]
fn a_restored_queue_still_skips_a_repeated_death() {
    let mut queue = queue_with(camp(3, 2));
    queue.tick(40, 0).unwrap();
    queue.despawned_objects([(CAMP, ObjectId(41))]);
    let saved = queue.spawner(CAMP).unwrap().timers();

    let mut restored = queue_with(camp(3, 3));
    for timer in &saved {
        let death = Death { id: CAMP, delay: Some(timer.time_left) };
        match timer.object {
            Some(object) => restored.despawned_objects([(death, object)]),
            None => restored.despawned([death]),
        };
    }
    assert_eq!(restored.despawned_objects([(CAMP, ObjectId(41))]).skipped(), 1);
    assert_eq!(restored.spawner(CAMP).unwrap().timers(), saved);
    assert_eq!(times_left(&restored), [60, 100]);
}

#[test]
fn rescaling_shortens_the_time_left_and_leaves_later_draws_alone() {
    let spawner = Spawner { delay: Interval::new(1000, 1 << 40), ..camp(2, 2) };
    let [rescaled, untouched] = [4, 1].map(|speed| {
        let mut queue = queue_with(spawner);
        die_after(&mut queue, [300]);
        queue.tick(100, u32::MAX).unwrap();
        queue.rescale([CAMP], 1, speed).unwrap();
        queue.despawned([CAMP]);
        times_left(&queue)
    });
    assert_eq!((rescaled[0], untouched[0]), (50, 200));
    assert_eq!(rescaled[1], untouched[1]);
}

#[test]
fn a_timer_cannot_be_rescaled_past_the_limit() {
    let mut queue = queue_with(camp(2, 2));
    die_after(&mut queue, [5, TIME_LIMIT / 2]);
    assert_eq!(queue.rescale([CAMP], 2, 1).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(times_left(&queue), [5, TIME_LIMIT / 2]);
}

#[test]
fn the_latest_possible_deadline_is_still_a_timer() {
    let mut queue = queue_with(camp(1, 1));
    assert_eq!(queue.tick(TIME_LIMIT - 1, u32::MAX).unwrap().count(), 0);
    die_after(&mut queue, [TIME_LIMIT - 1]);
    assert_eq!(times_left(&queue), [TIME_LIMIT - 1]);
}

#[test]
fn the_largest_spawner_can_be_trimmed_and_drained_one_timer_at_a_time() {
    let mut delays: Vec<_> = (0..i64::from(MAX_CAP)).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut delays);
    let mut queue = queue_with(camp(MAX_CAP, MAX_CAP));
    die_after(&mut queue, delays);
    for cap in (30_000..MAX_CAP).rev() {
        queue.configure([camp(cap, 0)]).unwrap();
    }
    for now in 0..30_000 {
        assert_eq!(queue.tick(now, 2).unwrap().next(), Some(Respawn { id: CAMP, count: 1 }));
    }
    assert_eq!(times_left(&queue), []);
}

#[test]
fn a_batch_that_would_start_gigabytes_of_timers_is_refused() {
    let spawners = |cap| (0..2000).map(move |id| Spawner { id: SpawnerId(id), ..camp(cap, 0) });
    let mut queue = RespawnQueue::new(1, 0).unwrap();
    assert_eq!(queue.add(spawners(MAX_CAP)).unwrap_err().kind(), ErrorKind::Limit);
    queue.add(spawners(1)).unwrap();
    assert_eq!(queue.configure(spawners(MAX_CAP)).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(times_left(&queue), [100]);
}

#[test]
fn an_error_names_the_row_the_argument_and_the_cause() {
    let mut queue = queue_with(camp(1, 1));
    let inverted = Spawner { check: Interval::new(2, 1), ..camp(1, 1) };
    let errors = [
        queue.add([camp(1, 1)]),
        queue.configure([inverted]),
        queue.remove([CAMP, CAMP]),
        queue.remove([CAMP, SpawnerId(8)]),
    ];
    assert_eq!(
        errors.map(|outcome| outcome.unwrap_err().to_string()),
        [
            "row 0: `id` (7) is in the queue already, or in the batch twice",
            "row 0: `check_min` must not be above the maximum of its range",
            "row 1: `id` (7) is in the batch twice",
            "row 1: `id` (8) is not a spawner of this queue",
        ]
    );
}

#[test]
fn a_large_tie_drains_by_rising_id_under_any_budget() {
    for budget in [1, 50, u32::MAX] {
        let mut queue = RespawnQueue::new(1, 0).unwrap();
        let scattered = (0..3000).map(|row| SpawnerId(row * 1009 % 3000));
        queue.add(scattered.map(|id| Spawner { id, ..camp(1, 0) })).unwrap();
        let mut drained = Vec::new();
        while queue.tick(100, 0).unwrap().has_more() {
            drained.extend(queue.tick(100, budget).unwrap().map(|respawn| respawn.id.0));
        }
        assert!(drained.into_iter().eq(0..3000));
    }
}

#[test]
fn a_queue_whose_clock_has_run_out_says_what_to_do_and_can_still_be_saved() {
    let mut queue = queue_with(camp(2, 2));
    queue.tick(TIME_LIMIT - 1, 0).unwrap();
    queue.tick(0, 0).unwrap();
    let error = queue.tick(1, 0).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().ends_with("move the spawners to a new queue"));
    die_after(&mut queue, [5]);
    assert_eq!(times_left(&queue), [5]);
}
