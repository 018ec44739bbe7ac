//! Adding and removing in batches. Random play checks that good ones act as single calls do.

use std::ops::Range;

use nearcast::world::{EntityOptions, Focus, ObserverId, World};
use nearcast::{EntityId, ErrorKind, MAX_BATCH_ROWS, Result};

use crate::allocations;

const VIEWER: ObserverId = ObserverId(1);

type Row = (EntityId, [f64; 3], EntityOptions);

/// Every other one has an owner of its own.
fn row(id: u32) -> Row {
    let mut options = EntityOptions::default();
    options.owner = ObserverId((id % 2 * id).into());
    (EntityId(id.into()), [1.0; 3], options)
}

fn ids(numbers: impl IntoIterator<Item = u32>) -> Vec<EntityId> {
    numbers.into_iter().map(|id| EntityId(id.into())).collect()
}

/// The viewer holds entities 1 to `count`.
fn watching(count: u32) -> World {
    let mut world = World::new(&Default::default()).unwrap();
    world.add_observer(VIEWER, &Default::default()).unwrap();
    world.set_foci(VIEWER, &[Focus::at([0.0; 3])]).unwrap();
    world.add_entities((1..count + 1).map(row)).unwrap();
    assert_eq!(world.tick().unwrap().of(VIEWER).enters, ids(1..=count));
    world
}

fn assert_refused(world: &mut World, outcome: Result<()>, kind: ErrorKind, row: usize) {
    let error = outcome.unwrap_err();
    assert_eq!((error.kind(), error.row()), (kind, Some(row)), "{error}");
    assert_eq!(world.tick().unwrap().iter().len(), 0);
    assert_eq!(world.stats().entities, 3);
}

#[test]
fn a_bad_row_adds_nothing_and_the_first_is_named() {
    let nowhere = (EntityId(7), [f64::NAN; 3], EntityOptions::default());
    let mut negative = row(7);
    negative.2.radius = -1.0;
    for (bad, kind) in [
        (row(0), ErrorKind::Invalid),
        (nowhere, ErrorKind::Invalid),
        (negative, ErrorKind::Invalid),
        (row(3), ErrorKind::Exists),
        (row(9), ErrorKind::Exists),
    ] {
        let mut world = watching(3);
        let outcome = world.add_entities([row(9), row(8), bad, row(8), row(0)]);
        assert_refused(&mut world, outcome, kind, 2);
    }
}

#[test]
fn an_unknown_or_repeated_id_removes_nothing_and_the_first_is_named() {
    for bad in [0, 9, 3] {
        let mut world = watching(3);
        let outcome = world.remove_entities(&ids([3, 1, bad, 1, 0]));
        assert_refused(&mut world, outcome, ErrorKind::UnknownId, 2);
    }
}

#[test]
fn an_empty_batch_is_fine_and_an_impossible_one_is_not_read() {
    let mut world = watching(3);
    assert_eq!([world.add_entities([]), world.remove_entities(&[])], [Ok(()); 2]);
    let unread = (0..MAX_BATCH_ROWS + 1).map(|_| -> Row { panic!("a row was read") });
    assert_eq!(world.add_entities(unread).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_carrier_and_its_riders_are_removed_in_any_order() {
    for order in [[1, 2, 3], [3, 2, 1], [2, 3, 1]] {
        let mut world = watching(4);
        (1..4).for_each(|id| world.set_carrier(EntityId(id + 1), EntityId(id)).unwrap());
        world.tick().unwrap();
        world.remove_entities(&ids(order)).unwrap();
        assert_eq!(world.tick().unwrap().of(VIEWER).leaves, ids([3, 2, 1]));
        assert_eq!(world.entity(EntityId(4)).unwrap().root, EntityId(4));
    }
}

/// Fails each allocation of a batch in its turn. The batch takes the count from 400 to `after`.
fn check_is_whole_or_nothing(after: usize, batch: impl Fn(&mut World) -> Result<()>) {
    for refused in 0.. {
        let mut world = watching(1);
        for id in 2..=400 {
            world.add_entities([row(id)]).unwrap();
            world.set_carrier(EntityId(id.into()), EntityId((id / 3).into())).unwrap();
            world.tick().unwrap();
        }
        let (outcome, was_refused) =
            allocations::refusing(refused..usize::MAX, || batch(&mut world));
        let expected = was_refused.then_some(ErrorKind::OutOfMemory);
        assert_eq!(outcome.err().map(|error| error.kind()), expected);
        let changes = world.tick().unwrap();
        let entries = changes.enter_count() + changes.leave_count();
        let expected = if was_refused { (0, 400) } else { (after.abs_diff(400), after) };
        assert_eq!((entries, world.stats().entities), expected, "at allocation {refused}");
        if !was_refused {
            return assert!(refused > 0);
        }
    }
}

#[test]
fn a_batch_that_finds_no_memory_changes_nothing() {
    check_is_whole_or_nothing(3400, |world| world.add_entities((1000..4000).map(row)));
    let carriers = ids(1..=100);
    check_is_whole_or_nothing(300, |world| world.remove_entities(&carriers));
}

#[test]
fn steady_batches_allocate_nothing() {
    const ROWS: u32 = 200;
    let (mut world, all) = (watching(ROWS), ids(1..=60 * ROWS));
    let mut replace = |turns: Range<u32>| {
        for first in turns.map(|turn| turn * ROWS) {
            world.remove_entities(&all[first as usize..][..ROWS as usize]).unwrap();
            world.add_entities((first + ROWS + 1..first + 2 * ROWS + 1).map(row)).unwrap();
            assert_eq!(world.tick().unwrap().enter_count(), ROWS as usize);
        }
    };
    replace(0..40);
    assert_eq!(allocations::on_this_thread(|| replace(40..60)), 0);
}

#[test]
fn the_memory_of_a_large_batch_comes_back() {
    let (mut world, visitors) = (watching(3), ids(10..100_000));
    let before = allocations::bytes_held();
    world.add_entities((10..100_000).map(row)).unwrap();
    world.tick().unwrap();
    world.remove_entities(&visitors).unwrap();
    assert_eq!((0..1100).map(|_| world.tick().unwrap().leave_count()).sum::<usize>(), 99_990);
    assert!(allocations::bytes_held() - before < 1 << 20);
}
