//! A bad view, group, row or question is an error that names it, and changes nothing.

use nearcast::world::{
    Ack, Focus, MAX_ACK_TICKS, MAX_GROUPS, MAX_VIEWS, ObserverId, Override, Search, UpdateOptions,
    View, World,
};
use nearcast::{EntityId, ErrorKind, Result};

const VIEWER: ObserverId = ObserverId(1);
const STRANGER: ObserverId = ObserverId(9);
const CART: EntityId = EntityId(1);
const HORSE: EntityId = EntityId(2);
const GHOST: EntityId = EntityId(9);
const FAR_AWAY: View = View::new(Focus::at([9000.0; 3]));

/// The viewer holds the cart and the horse, which are in its group.
fn watching() -> World {
    let mut world = World::new(&Default::default()).unwrap();
    world.enable_updates(&Default::default()).unwrap();
    world.add_observer(VIEWER, &Default::default()).unwrap();
    world.set_foci(VIEWER, &[Focus::at([0.0; 3])]).unwrap();
    world.set_observer_groups(VIEWER, &[7]).unwrap();
    for id in [CART, HORSE] {
        world.add_entity(id, [0.0; 3], &Default::default()).unwrap();
        world.set_entity_group(id, 7).unwrap();
    }
    assert_eq!(world.tick().unwrap().enter_count(), 2);
    world
}

#[track_caller]
fn assert_refused(kind: ErrorKind, start: &str, call: impl FnOnce(&mut World) -> Result<()>) {
    let read = |world: &World| {
        let entities = [CART, HORSE].map(|id| world.entity(id));
        (world.observer(VIEWER), world.link_stats(VIEWER), entities)
    };
    let mut world = watching();
    let before = read(&world);
    let error = call(&mut world).unwrap_err();
    assert!(error.kind() == kind && error.to_string().starts_with(start), "{error:?}: {error}");
    let changes = world.tick().unwrap();
    assert_eq!((changes.iter().len(), changes.update_count()), (0, 0));
    assert_eq!(read(&world), before);
}

#[test]
fn a_bad_view_is_named_with_its_field() {
    for (bad, start) in [
        (View::fixed_in(1, [f64::NAN; 3]), "row 1: `position`"),
        (View::following_anywhere(EntityId::NONE), "row 1: `entity`"),
        (FAR_AWAY.with_radius(-1.0), "row 1: `radius`"),
        (FAR_AWAY.with_limit(0.001), "row 1: `limit`"),
        (FAR_AWAY.with_scale(0.0039), "row 1: `scale`"),
        (FAR_AWAY.with_scale(256.001), "row 1: `scale`"),
        (FAR_AWAY.with_scale(f64::NAN), "row 1: `scale`"),
    ] {
        assert_refused(ErrorKind::Invalid, start, |it| it.set_views(VIEWER, [FAR_AWAY, bad, bad]));
    }
}

#[test]
fn views_and_groups_stop_at_their_limits() {
    let (views, groups) = (vec![FAR_AWAY; MAX_VIEWS + 1], Vec::from_iter(7..MAX_GROUPS as u64 + 8));
    assert_refused(ErrorKind::Invalid, "`views`", |it| it.set_views(VIEWER, views.clone()));
    assert_refused(ErrorKind::Limit, "`groups`", |it| it.set_observer_groups(VIEWER, &groups));

    let mut world = watching();
    world.set_observer_groups(VIEWER, &groups[..MAX_GROUPS]).unwrap();
    let last_is_near = (0..MAX_VIEWS).rev().map(|step| Focus::at([step as f64 * 20.0; 3]).into());
    world.set_views(VIEWER, last_is_near).unwrap();
    assert_eq!(world.tick().unwrap().leave_count(), 0);
    let info = world.observer(VIEWER).unwrap();
    assert_eq!((info.view_count, info.group_count), (MAX_VIEWS, MAX_GROUPS));
}

#[test]
fn a_bad_group_source_or_search_is_named() {
    use ErrorKind::*;
    assert_refused(Invalid, "row 2: `groups`", |it| it.set_observer_groups(VIEWER, &[1, 2, 0, 0]));
    assert_refused(UnknownId, "`source` (9)", |it| it.share(VIEWER, STRANGER));
    assert_refused(UnknownId, "`observer` (9)", |it| it.unshare(STRANGER, VIEWER));
    assert_refused(Cycle, "`source`", |it| it.share(VIEWER, VIEWER));
    for (search, start) in [
        (Search::around([f64::INFINITY; 3], 1.0), "`position`"),
        (Search::around([0.0; 3], -1.0), "`radius`"),
    ] {
        assert_refused(Invalid, start, |it| it.find_entities(&search, &mut Vec::new()));
        assert_refused(Invalid, start, |it| it.find_observers(&search, &mut Vec::new()));
    }
}

#[test]
fn a_bad_row_of_overrides_or_carriers_is_named_and_undoes_those_before_it() {
    use ErrorKind::*;
    let never = |observer, entity| (observer, entity, Some(Override::Never));
    for (bad, start) in [
        (never(STRANGER, CART), "row 1: `observer` (9)"),
        (never(VIEWER, GHOST), "row 1: `entity` (9)"),
    ] {
        assert_refused(UnknownId, start, |it| it.set_overrides([never(VIEWER, CART), bad]));
    }
    for (rows, kind, start) in [
        ([(CART, HORSE), (HORSE, GHOST)], UnknownId, "row 1: `carrier` (9)"),
        ([(CART, HORSE), (HORSE, CART)], Cycle, "row 1: `carrier`"),
        ([(CART, CART), (GHOST, CART)], Cycle, "row 0: `carrier`"),
    ] {
        assert_refused(kind, start, |it| it.set_carriers(rows));
    }
}

#[test]
fn a_bad_setting_for_updates_is_named() {
    use ErrorKind::Invalid;
    assert_refused(Invalid, "`world`", |it| it.enable_updates(&Default::default()));
    assert_refused(Invalid, "`ack_ticks`", |it| it.set_observer_link(VIEWER, 0, MAX_ACK_TICKS + 1));
    for weight in [0, 256, 258] {
        assert_refused(Invalid, "`weight`", |it| it.set_entity_weight(CART, weight));
    }

    let mut world = World::new(&Default::default()).unwrap();
    let mut options = UpdateOptions::default();
    options.field_bytes[5] = 65_536;
    let error = world.enable_updates(&options).unwrap_err();
    assert_eq!(error.to_string(), "row 5: `field_bytes` must be at most 65,535");
    options.field_bytes[5] = 65_535;
    assert_eq!(world.enable_updates(&options), Ok(()));
}

#[test]
fn a_skipped_touch_or_answer_is_named_and_the_other_rows_count() {
    let mut world = watching();
    world.set_observer_link(VIEWER, u32::MAX, 10).unwrap();
    // The bad row is not among the first that a batch reads together.
    let rows = (0..200).map(|row| (if row % 100 == 70 { GHOST } else { CART }, 2));
    let report = world.touch(rows).unwrap();
    assert!(report.first_error().unwrap().to_string().starts_with("row 70: `id` (9)"));
    assert_eq!((report.skipped(), world.tick().unwrap().update_count()), (2, 1));

    for (bad, start) in [
        (Ack::lost(STRANGER, 2), "row 1: `observer` (9)"),
        (Ack::lost(VIEWER, 0), "row 1: `tick` (0)"),
        (Ack::lost(VIEWER, 3), "row 1: `tick` (3)"),
    ] {
        let report = world.acknowledge([Ack::lost(VIEWER, 1), bad, Ack::lost(VIEWER, 2)]).unwrap();
        assert!(report.first_error().unwrap().to_string().starts_with(start));
    }
    assert_eq!(world.tick().unwrap().update_count(), 1);
}
