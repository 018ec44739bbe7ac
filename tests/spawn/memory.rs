//! When the scheduler and the queue allocate, and what they do when they cannot.

use nearcast::ErrorKind;
use nearcast::spawn::{
    Interval, MAX_CAP, ObjectId, Respawn, RespawnQueue, Scheduler, Spawner, SpawnerId,
};

use crate::allocations;

fn camp(id: u64, cap: u32, live: u32) -> Spawner {
    let (delay, check) = (Interval::new(10, 500), Interval::new(5, 50));
    Spawner { id: SpawnerId(id), cap, live, delay, check }
}

fn snapshot(queue: &RespawnQueue) -> Vec<(Spawner, i64, Vec<i64>)> {
    let states = queue.ids().map(|id| queue.spawner(id).unwrap());
    states.map(|state| (state.settings(), state.hold_left(), state.times_left())).collect()
}

#[test]
fn ticks_deaths_refusals_and_rescaling_never_allocate_not_even_the_first() {
    let spawners: Vec<_> = (0..2000).map(|id| [1, 2, 9, 64][id % 4]).zip(0..).collect();
    let mut queue = RespawnQueue::new(1, 0).unwrap();
    queue.add(spawners.iter().map(|&(cap, id)| camp(id, cap, cap))).unwrap();
    let (mut due, mut respawns) = (Vec::with_capacity(spawners.len()), 0);
    let deaths = |Respawn { id, count }| (0..count).map(move |_| id);

    let allocated = allocations::on_this_thread(|| {
        let everyone = spawners.iter().map(|&(count, id)| Respawn { id: SpawnerId(id), count });
        assert_eq!(queue.despawned(everyone.flat_map(deaths)).skipped(), 0);
        for frame in 0..300 {
            // Now and then the clock jumps, and everything is due at once.
            let now = frame * 16 + frame / 100 * 10_000;
            due.clear();
            due.extend(queue.tick(now, [u32::MAX, 50][frame as usize % 2]).unwrap());
            let (refused, spawned) = due.split_at(due.len() / 4);
            queue.refuse(refused.iter().copied()).unwrap();
            assert_eq!(queue.despawned(spawned.iter().copied().flat_map(deaths)).skipped(), 0);
            queue.rescale(spawned.iter().map(|respawn| respawn.id), 3, 4).unwrap();
            respawns += spawned.len();
        }
    });
    assert!(respawns > 10_000);
    assert_eq!(allocated, 0);
}

#[test]
fn named_deaths_allocate_nothing_in_a_steady_state() {
    let mut queue = RespawnQueue::new(1, 0).unwrap();
    queue.add((0..900).map(|id| camp(id, 1, 1))).unwrap();
    let mut names = (0..).map(ObjectId);
    queue.despawned_objects((0..900).map(SpawnerId).zip(&mut names));
    let mut due = Vec::with_capacity(900);
    let allocated = allocations::on_this_thread(|| {
        for frame in 0..1000 {
            due.extend(queue.tick(frame * 16, u32::MAX).unwrap().map(|respawn| respawn.id));
            assert_eq!(queue.despawned_objects(due.drain(..).zip(&mut names)).skipped(), 0);
        }
    });
    assert!(names.next() > Some(ObjectId(20_000)));
    assert_eq!(allocated, 0);
}

#[test]
fn a_steady_sweep_does_not_allocate() {
    let mut scheduler = Scheduler::new();
    let mut newcomers = (0..).map(|id| [(SpawnerId(id), true)]);
    let mut run_frames = |frames| {
        for _ in 0..frames {
            while scheduler.active_count() < 3000 {
                scheduler.refresh(newcomers.next().unwrap()).unwrap();
            }
            scheduler.tick(16).unwrap();
            while !scheduler.plan().is_empty() {
                scheduler.resume(scheduler.plan().len().div_ceil(2), false, 16).unwrap();
            }
        }
    };
    run_frames(1);
    assert_eq!(allocations::on_this_thread(|| run_frames(5000)), 0);
}

#[test]
fn memory_follows_timers_and_not_caps() {
    let before = allocations::bytes_held();
    let mut queue = RespawnQueue::new(1, 0).unwrap();
    queue.add((0..1000).map(|id| camp(id, MAX_CAP, MAX_CAP))).unwrap();
    assert!(allocations::bytes_held() - before < 1000 * 1536);
}

#[test]
fn memory_comes_back_after_a_spike() {
    let (mut queue, mut scheduler) = (RespawnQueue::new(1, 0).unwrap(), Scheduler::new());
    let before = allocations::bytes_held();
    queue.add((0..50_000).map(|id| camp(id, 2, 1))).unwrap();
    queue.despawned_objects((0..50_000).map(|id| (SpawnerId(id), ObjectId(id))));
    scheduler.refresh((0..50_000).map(|id| (SpawnerId(id), true))).unwrap();
    let peak = allocations::bytes_held() - before;
    queue.remove((100..50_000).map(SpawnerId)).unwrap();
    scheduler.unregister((100..50_000).map(SpawnerId));
    assert!(allocations::bytes_held() - before < peak / 100);
}

#[test]
fn a_batch_that_runs_out_of_memory_at_any_point_changes_nothing() {
    let batches: [fn(&mut RespawnQueue) -> nearcast::Result<()>; 3] = [
        |queue| queue.add((10..300).map(|id| camp(id, 9, 0))),
        |queue| queue.configure((0..10).map(|id| camp(id, 900, 0))),
        |queue| queue.refuse((0..10).map(|id| Respawn { id: SpawnerId(id), count: 400 })),
    ];
    for batch in batches {
        let fresh_queue = || {
            let mut queue = RespawnQueue::new(1, 0).unwrap();
            queue.add((0..10).map(|id| camp(id, 500, 497))).unwrap();
            queue
        };
        let mut untroubled = fresh_queue();
        batch(&mut untroubled).unwrap();
        let refusals = (0..).step_by(512).map_while(|spare| {
            let mut queue = fresh_queue();
            let error = allocations::with_spare_memory(spare, || batch(&mut queue)).err()?;
            assert_eq!(error.kind(), ErrorKind::OutOfMemory);
            assert_eq!(snapshot(&queue), snapshot(&fresh_queue()));
            batch(&mut queue).unwrap();
            assert_eq!(snapshot(&queue), snapshot(&untroubled));
            Some(())
        });
        assert!(refusals.count() > 10);
    }
}

#[test]
fn a_death_with_no_memory_for_its_timer_is_reported_and_can_be_sent_again() {
    let mut queue = RespawnQueue::new(1, 0).unwrap();
    queue.add([camp(7, 100, 100)]).unwrap();
    let report = allocations::with_spare_memory(0, || queue.despawned([SpawnerId(7); 100]));
    assert_eq!(report.first_error().unwrap().kind(), ErrorKind::OutOfMemory);
    assert_eq!(queue.despawned(vec![SpawnerId(7); report.skipped()]).skipped(), 0);
    assert_eq!(queue.spawner(SpawnerId(7)).unwrap().timer_count(), 100);
}

#[test]
fn a_scheduler_with_no_memory_refuses_newcomers_and_still_lets_members_go() {
    let mut scheduler = Scheduler::new();
    scheduler.refresh((0..10_000).map(|id| (SpawnerId(id), true))).unwrap();
    allocations::with_spare_memory(0, || {
        let error = scheduler.refresh((0..100_000).map(|id| (SpawnerId(id), true))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory);
        scheduler.unregister((10..10_000).map(SpawnerId));
    });
    assert_eq!(scheduler.active_count(), 10);
}
