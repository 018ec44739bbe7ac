use std::collections::{BTreeSet, VecDeque};

use nearcast::publish::{
    Applied, RegionPublisher, RegionSubscriptionReceiver, RegionSubscriptionSender,
    SubscribeMessage,
};
use nearcast::region::{InterestGrid, RegionKey, Salt};
use nearcast::{EntityId, ErrorKind};

const GRID: InterestGrid = InterestGrid::new(64.0, true);

fn only_message(sender: &mut RegionSubscriptionSender, regions: &[u64]) -> (u32, bool, usize) {
    let regions: Vec<_> = regions.iter().copied().map(RegionKey).collect();
    assert_eq!(sender.update(&regions, &[], &[]), Ok(1));
    let message = sender.messages().next().unwrap();
    (message.seq, message.full, message.add.len() + message.remove.len())
}

#[test]
fn only_changes_are_sent_after_the_first_snapshot() {
    let mut sender = RegionSubscriptionSender::new(GRID, 0).unwrap();
    assert_eq!(only_message(&mut sender, &[1, 2, 3, 1]), (1, true, 3));
    assert_eq!(only_message(&mut sender, &[2, 3, 4]), (2, false, 2));
    assert_eq!(sender.update(&[4, 3, 2, 2].map(RegionKey), &[], &[]), Ok(0));
    assert_eq!(sender.messages().len(), 0);
    sender.request_heartbeat();
    assert_eq!(only_message(&mut sender, &[2, 3, 4]), (3, false, 0));
}

#[test]
fn one_loss_costs_one_snapshot() {
    let mut sender = RegionSubscriptionSender::new(GRID, 0).unwrap();
    (1..=3).for_each(|region| _ = only_message(&mut sender, &[region]));
    sender.handle_rejection(2);
    sender.request_heartbeat();
    assert_eq!(only_message(&mut sender, &[3]), (4, true, 1));
    sender.handle_rejection(3);
    sender.handle_rejection(99);
    assert_eq!(only_message(&mut sender, &[3, 4]), (5, false, 1));
    sender.handle_rejection(4);
    assert_eq!(only_message(&mut sender, &[3, 4]), (6, true, 2));
}

#[test]
fn a_grid_that_the_wire_cannot_carry_is_refused() {
    for edge in [0.0, f64::NAN, 1e300, 1e-300] {
        let refusal = RegionSubscriptionSender::new(InterestGrid::new(edge, true), 0).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::Invalid);
    }
}

#[test]
fn a_receiver_commits_only_what_was_wanted_and_catches_up_after_losses() {
    const LOSSY_TICKS: usize = 60;
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let limit = rng.usize(0..6);
        let mut sender = RegionSubscriptionSender::new(GRID, limit).unwrap();
        let mut receiver = RegionSubscriptionReceiver::new();
        let mut rejections = VecDeque::from(vec![None; rng.usize(0..4)]);
        let (mut regions, mut foci, mut entities) = (Vec::new(), Vec::new(), Vec::new());

        for tick in 0..LOSSY_TICKS + 12 {
            let is_lossy = tick < LOSSY_TICKS;
            match rng.u8(0..5) {
                _ if !is_lossy => sender.request_heartbeat(),
                0 => foci = vec![RegionKey(rng.u64(0..3)); rng.usize(0..3)],
                1 => entities = vec![EntityId(rng.u64(1..3)); rng.usize(0..3)],
                2 if rng.u8(0..8) == 0 => receiver.reset(),
                _ => regions = (0..rng.usize(0..20)).map(|_| RegionKey(rng.u64(0..24))).collect(),
            }
            sender.update(&regions, &foci, &entities).unwrap();

            let (mut rejected, mut is_committed) = (None, false);
            for message in sender.messages() {
                assert!(limit == 0 || message.add.len() + message.remove.len() <= limit);
                for _ in 0..if is_lossy { rng.choice([0, 1, 1, 1, 1, 2]).unwrap() } else { 1 } {
                    match receiver.apply(&message).unwrap() {
                        Applied::Accepted => {}
                        Applied::Committed => is_committed = true,
                        Applied::Rejected(_) => rejected = Some(message.seq),
                    }
                }
            }
            if is_committed || tick == LOSSY_TICKS + 11 {
                let wanted: BTreeSet<_> = regions.iter().copied().collect();
                assert_eq!(receiver.regions().collect::<BTreeSet<_>>(), wanted, "seed {seed}");
                assert_eq!((receiver.foci_regions(), receiver.entities()), (&*foci, &*entities));
            }
            rejections.push_back(rejected.filter(|_| !is_lossy || rng.bool()));
            if let Some(seq) = rejections.pop_front().unwrap() {
                sender.handle_rejection(seq);
            }
        }
    }
}

#[test]
fn a_warm_sender_allocates_nothing() {
    let mut sender = RegionSubscriptionSender::new(GRID, 50).unwrap();
    let regions: Vec<_> = (0..1000).map(RegionKey).collect();
    let mut slide = |ticks: std::ops::Range<usize>| {
        for tick in ticks {
            sender.update(&regions[tick..][..500], &regions[tick..][..9], &[]).unwrap();
            if tick % 7 == 0 {
                sender.request_snapshot();
            }
        }
    };
    slide(0..3);
    assert_eq!(crate::allocations::on_this_thread(|| slide(3..100)), 0);
}

#[test]
fn each_delta_builds_on_the_update_before_it() {
    let mut sender = RegionSubscriptionSender::new(GRID, 0).unwrap();
    let mut receiver = RegionSubscriptionReceiver::new();
    for turn in 1..5 {
        sender.update(&[RegionKey(turn)], &[], &[]).unwrap();
        let message = sender.messages().next().unwrap();
        assert_eq!((message.seq, message.base_seq), (turn as u32, turn as u32 - 1));
        assert_eq!(receiver.apply(&message), Ok(Applied::Committed));
        assert!(receiver.contains(RegionKey(turn)) && !receiver.contains(RegionKey(turn - 1)));
    }
}

#[test]
fn a_change_of_foci_or_of_named_entities_alone_is_sent() {
    let mut sender = RegionSubscriptionSender::new(GRID, 0).unwrap();
    let (here, named) = ([RegionKey(1)], [EntityId(7)]);
    assert_eq!(sender.update(&here, &[], &[]), Ok(1));
    assert_eq!(sender.update(&here, &here, &[]), Ok(1));
    assert_eq!(sender.update(&here, &here, &named), Ok(1));
    assert_eq!(sender.update(&here, &here, &named), Ok(0));
}

#[test]
fn a_wide_mask_agrees_with_measuring_every_focus() {
    let mut answers = [0; 2];
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut grid = InterestGrid::new(rng.choice([0.1, 64.0, 1e302]).unwrap(), rng.bool());
        grid.offset = [(); 3].map(|()| rng.f64() * 100.0);
        // The largest spread reaches far keys.
        let spread = rng.choice([4.0, 100.0, 1e4, 6e6]).unwrap();
        let middle = rng.choice([0.0, 0.5, 20.0]).unwrap();
        let salts = [Salt::NONE, Salt(rng.u64(..)), Salt(rng.u64(..64))];
        let point = |rng: &mut fastrand::Rng| {
            grid.edge.map(|edge| (rng.f64() - 0.5 + middle) * spread * edge)
        };
        let foci: Vec<_> = (0..rng.usize(1..400))
            .map(|_| grid.region_of(point(&mut rng)).unwrap().salted(salts[rng.usize(..3)]))
            .collect();

        let (mut publisher, mut receiver) =
            (RegionPublisher::new(), RegionSubscriptionReceiver::new());
        let message =
            SubscribeMessage { commit: true, foci_regions: &foci, ..SubscribeMessage::default() };
        assert_eq!(receiver.apply(&message), Ok(Applied::Committed));
        publisher.add_gateway(0, Some(&receiver)).unwrap();
        for _ in 0..40 {
            let (position, salt) = (point(&mut rng), salts[rng.usize(..3)]);
            let measure = |focus: &RegionKey| {
                grid.sqr_distance_to_region(focus.unsalted(salt), position).unwrap()
            };
            let least = foci.iter().map(measure).fold(f64::INFINITY, f64::min);
            // Radii at which only the nearest focus decides.
            for radius in [least.sqrt().next_down().max(0.0), least.sqrt(), least.sqrt().next_up()]
            {
                let mask = publisher.wide_mask(&grid, salt, position, radius).unwrap();
                assert_eq!(mask.contains(0), least <= radius * radius, "seed {seed}");
                answers[usize::from(mask.contains(0))] += 1;
            }
        }
    }
    assert!(answers.iter().all(|&count| count > 5000), "{answers:?}");
}
