//! Games in which FishMMO's order would never reach some members.

use nearcast::spawn::{Scheduler, SpawnerId};

use crate::scheduler_model::DirectSweep;

const FRAMES: u64 = 3000;

/// Takes every visit from the residents, which are the ids below `residents`.
#[derive(Clone, Copy, PartialEq)]
enum Rivals {
    /// A slice's worth joins each frame, and each finishes on its first visit.
    Newcomers,
    /// Two leave and rejoin on every visit.
    Rejoiners,
}

/// The scheduler and its model, which must agree on every visit.
#[derive(Default)]
struct Both {
    scheduler: Scheduler,
    model: DirectSweep,
}

impl Both {
    fn refresh(&mut self, id: u64, has_work: bool) {
        self.scheduler.refresh([(SpawnerId(id), has_work)]).unwrap();
        self.model.refresh(SpawnerId(id), has_work);
    }

    /// `visit` returns whether the spawner still has work.
    fn tick(&mut self, mut visit: impl FnMut(&mut Self, u64) -> bool) {
        self.scheduler.tick(64).unwrap();
        self.model.begin_tick();
        while let Some(id) = self.model.begin_visit() {
            assert_eq!(self.scheduler.plan().first(), Some(&id));
            let has_work = visit(self, id.0);
            self.model.end_visit(id, has_work);
            self.scheduler.resume(1, has_work, 64).unwrap();
        }
        assert_eq!(self.scheduler.plan(), []);
    }
}

/// For each resident, the frames of its visits. It finishes on visit number `last_visit`.
fn visits_to_residents(residents: u64, rivals: Rivals, last_visit: usize) -> Vec<Vec<u64>> {
    let mut both = Both::default();
    let first_members = residents + if rivals == Rivals::Rejoiners { 2 } else { 0 };
    (0..first_members).for_each(|id| both.refresh(id, true));
    let (mut visits, mut newcomers) = (vec![Vec::new(); residents as usize], residents..);
    for frame in 1..=FRAMES {
        if rivals == Rivals::Newcomers {
            let slice = (residents as usize).div_ceil(59);
            newcomers.by_ref().take(slice).for_each(|id| both.refresh(id, true));
        }
        both.tick(|both, id| {
            if let Some(frames) = visits.get_mut(id as usize) {
                frames.push(frame);
                return frames.len() < last_visit;
            }
            if rivals == Rivals::Rejoiners {
                both.refresh(id, false);
                both.refresh(id, true);
            }
            rivals == Rivals::Rejoiners
        });
    }
    visits
}

#[test]
fn a_starved_member_is_visited_after_600_ticks_and_within_1200() {
    for rivals in [Rivals::Newcomers, Rivals::Rejoiners] {
        for residents in [10, 241, 1000] {
            for frames in visits_to_residents(residents, rivals, usize::MAX) {
                let frames = [&[0], &frames[..], &[FRAMES]].concat();
                let longest_wait = frames.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap();
                assert!((601..=1200).contains(&longest_wait), "{longest_wait} of {residents}");
            }
        }
    }
}

#[test]
fn a_starved_member_that_finishes_leaves_the_list() {
    for rivals in [Rivals::Newcomers, Rivals::Rejoiners] {
        assert!(visits_to_residents(500, rivals, 2).iter().all(|frames| frames.len() == 2));
    }
}

#[test]
fn a_sweep_that_starves_nobody_makes_no_extra_visit() {
    let mut scheduler = Scheduler::new();
    scheduler.refresh((0..600).map(|id| (SpawnerId(id), true))).unwrap();
    for frame in 0..FRAMES {
        scheduler.tick(64).unwrap();
        let first = frame % 60 * 10;
        assert!(scheduler.plan().iter().map(|id| id.0).eq(first..first + 10));
        if frame % 120 < 60 {
            scheduler.refresh([(SpawnerId(600), true), (SpawnerId(600), false)]).unwrap();
        }
        scheduler.resume(10, true, 64).unwrap();
        assert_eq!(scheduler.plan(), []);
    }
}
