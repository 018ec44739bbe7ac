//! The cases in which Nebula is weak, which no trace covers.

use nearcast::publish::{
    Applied, RegionPublisher, RegionSubscriptionReceiver, RegionSubscriptionSender, Rejection,
};
use nearcast::region::{InterestGrid, InterestSettings, RegionKey, Salt};
use nearcast::{ErrorKind, Result, UpAxis};

const NAN: f64 = f64::NAN;
const INFINITY: f64 = f64::INFINITY;
const SOLID: InterestGrid = InterestGrid::new(64.0, false);
const PLANAR: InterestGrid = InterestGrid::new(64.0, true);
const Z_UP: InterestGrid = PLANAR.with_up_axis(UpAxis::Z);

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

fn disc(grid: &InterestGrid, center: [f64; 3], radius: f64) -> Result<Vec<RegionKey>> {
    let mut regions = Vec::new();
    grid.collect_disc(center, radius, &mut regions).map(|()| regions)
}

#[test]
fn nan_is_an_error_only_on_an_axis_in_use() {
    let high = [1.0, NAN, 1.0];
    refused(SOLID.region_of(high), ErrorKind::Invalid, "NaN");
    refused(SOLID.coord_of(high), ErrorKind::Invalid, "NaN");
    refused(SOLID.sqr_distance_to_region(RegionKey(0), high), ErrorKind::Invalid, "NaN");
    refused(SOLID.collect_box(high, [0.0; 3], &mut Vec::new()), ErrorKind::Invalid, "NaN");
    refused(disc(&SOLID, high, 1.0), ErrorKind::Invalid, "`center`");
    refused(disc(&PLANAR, high, NAN), ErrorKind::Invalid, "`radius`");
    assert_eq!(PLANAR.region_of(high), Ok(RegionKey(0)));
    assert_eq!(PLANAR.sqr_distance_to_region(RegionKey(0), high), Ok(0.0));
    assert_eq!(disc(&PLANAR, high, 0.5), Ok(vec![RegionKey(0)]));
}

#[test]
fn huge_positions_clamp_on_the_side_of_their_sign() {
    for huge in [INFINITY, 1e300, 64.0 * 2f64.powi(63)] {
        let corner = [RegionKey::MAX_COORDINATE, 0, RegionKey::MIN_COORDINATE];
        assert_eq!(SOLID.coord_of([huge, 0.0, -huge]), Ok(corner));
        let region = SOLID.region_of([huge, 0.0, -huge]).unwrap();
        assert_eq!((region.is_far(), region.unpack()), (true, corner));
    }
}

#[test]
fn a_grid_that_is_not_valid_has_no_keys_and_collects_nothing() {
    let bad_offset = InterestGrid { offset: [0.0, 0.0, NAN], ..SOLID };
    for grid in [
        InterestGrid::default(),
        InterestGrid::new(INFINITY, true),
        InterestGrid::new(NAN, true),
        bad_offset,
    ] {
        assert!(!grid.is_valid());
        refused(grid.region_of([0.0; 3]), ErrorKind::Invalid, "`grid`");
        refused(grid.center_of(RegionKey(0)), ErrorKind::Invalid, "`grid`");
        refused(
            grid.region_of_batch::<f32>(&[], Salt::NONE, &mut []),
            ErrorKind::Invalid,
            "`grid`",
        );
        assert_eq!(disc(&grid, [0.0; 3], 100.0), Ok(vec![]));
    }
    assert!(!bad_offset.matches(&bad_offset, 1.0) && !SOLID.matches(&SOLID, NAN));
}

#[test]
fn a_huge_cover_is_refused_before_anything_is_listed() {
    for radius in [200_000.0, 1e12, 1e300, INFINITY] {
        refused(disc(&PLANAR, [0.0; 3], radius), ErrorKind::Limit, "`radius`");
    }
    refused(disc(&SOLID, [INFINITY, 0.0, 0.0], INFINITY), ErrorKind::Limit, "`radius`");
    let mut regions = Vec::new();
    PLANAR.collect_box([0.0; 3], [64.0 * 4095.0; 3], &mut regions).unwrap();
    assert_eq!(regions.len(), nearcast::region::MAX_COLLECTED_REGIONS);
}

#[test]
fn nan_is_refused_even_on_a_grid_that_collects_nothing() {
    let (grid, nan) = (InterestGrid::new(0.0, true), [NAN, 0.0, 0.0]);
    refused(disc(&grid, nan, 1.0), ErrorKind::Invalid, "NaN");
    for [corner, opposite] in [[nan, [0.0; 3]], [[0.0; 3], nan]] {
        refused(grid.collect_box(corner, opposite, &mut Vec::new()), ErrorKind::Invalid, "NaN");
    }
}

#[test]
fn a_cell_too_large_to_count_its_parts_leaves_the_edge_as_wanted() {
    assert_eq!(InterestGrid::snap_edge(1e-300, 1e300), Ok(1e-300));
    assert_eq!(InterestGrid::snap_edge(1e300, 1e-300), Ok(1e-300));
}

#[test]
fn snapping_refuses_what_has_no_answer() {
    for (wanted, cell) in
        [(0.0, 100.0), (-1.0, 0.0), (NAN, 1.0), (INFINITY, 1.0), (1.0, NAN), (1.0, -INFINITY)]
    {
        refused(InterestGrid::snap_edge(wanted, cell), ErrorKind::Invalid, "finite");
    }
    refused(
        InterestGrid::resolve(InterestSettings::default(), [1.0, NAN, 1.0], false),
        ErrorKind::Invalid,
        "`world_cell`",
    );
}

#[test]
fn a_wide_mask_needs_a_real_position_and_radius() {
    let wide_mask =
        |position, radius| RegionPublisher::new().wide_mask(&SOLID, Salt::NONE, position, radius);
    refused(wide_mask([NAN; 3], 1.0), ErrorKind::Invalid, "`position`");
    refused(wide_mask([0.0; 3], -1.0), ErrorKind::Invalid, "`radius`");
    refused(wide_mask([0.0; 3], NAN), ErrorKind::Invalid, "`radius`");
}

#[test]
fn a_batch_of_positions_skips_a_nan_and_keeps_its_old_region() {
    let (salt, old) = (Salt::of_scope(7), RegionKey(99));
    let mut regions = [old; 3];
    let positions = [[-1.0, 0.0, 64.0], [f32::NAN, 0.0, 0.0], [128.0, 0.0, 0.0]];
    let report = PLANAR.region_of_batch(&positions, salt, &mut regions).unwrap();
    let key = |x, z| RegionKey::pack([x, 0, z]).salted(salt);
    assert_eq!(regions, [key(-1, 1), old, key(2, 0)]);
    assert_eq!((report.skipped(), report.first_error().unwrap().row()), (1, Some(1)));
}

#[test]
fn a_grid_prints_as_nebula_prints_it() {
    assert_eq!(PLANAR.to_string(), "grid(64x64x64 @ 0,0,0, planar)");
    let grid = InterestGrid { edge: [1.5, 2.0, 3.0], offset: [-4.0, 5.0, 6.0], planar: false };
    assert_eq!(grid.to_string(), "grid(1.5x2x3 @ -4,5,6)");
}

fn swap<T>([x, y, z]: [T; 3]) -> [T; 3] {
    [x, z, y]
}

#[test]
fn a_grid_with_z_up_answers_as_one_with_y_up_does_for_swapped_positions() -> Result<()> {
    let y_up = InterestGrid { edge: [50.0, NAN, 70.0], offset: [-5.0, NAN, 9.0], planar: true };
    let z_up = InterestGrid { edge: swap(y_up.edge), offset: swap(y_up.offset), planar: true }
        .with_up_axis(UpAxis::Z);
    let cell = |key: RegionKey| (key.is_far(), key.unpack());
    let swapped_cell = |key: RegionKey| (key.is_far(), swap(key.unpack()));
    let mut random = fastrand::Rng::with_seed(1);
    for reach in [300.0, 1e9].repeat(100) {
        let [x, z, other] = [(); 3].map(|()| (random.f64() - 0.5) * reach);
        let at = [x, random.choice([NAN, INFINITY, other]).unwrap(), z];
        let (key, z_key) = (y_up.region_of(at)?, z_up.region_of(swap(at))?);
        assert_eq!(cell(key), swapped_cell(z_key));
        assert_eq!(y_up.center_of(key)?, swap(z_up.center_of(z_key)?));
        assert_eq!(y_up.bounds_of(key)?.min, swap(z_up.bounds_of(z_key)?.min));
        assert_eq!(
            y_up.sqr_distance_to_region(key, [z, NAN, other])?,
            z_up.sqr_distance_to_region(z_key, [z, other, NAN])?
        );
        let around: Vec<_> = disc(&y_up, at, 200.0)?.into_iter().map(cell).collect();
        assert!(disc(&z_up, swap(at), 200.0)?.into_iter().map(swapped_cell).eq(around));
    }
    refused(z_up.region_of([0.0, NAN, 0.0]), ErrorKind::Invalid, "NaN");
    Ok(())
}

#[test]
fn only_a_planar_grid_has_an_up_axis() {
    assert_eq!([PLANAR, Z_UP].map(|grid| grid.up_axis()), [UpAxis::Y, UpAxis::Z]);
    assert_eq!([UpAxis::Y, UpAxis::Z].map(|up| Z_UP.with_up_axis(up)), [PLANAR, Z_UP]);
    assert_eq!(SOLID.with_up_axis(UpAxis::Z), SOLID);
    assert!(!InterestGrid { planar: false, ..Z_UP }.is_valid());
}

#[test]
fn a_receiver_rejects_a_grid_with_another_up_axis() -> Result<()> {
    for (ours, theirs) in [(Z_UP, Z_UP), (Z_UP, PLANAR), (PLANAR, Z_UP)] {
        let mut sender = RegionSubscriptionSender::new(theirs, 0)?;
        sender.update(&[RegionKey(1)], &[], &[])?;
        let mut receiver = RegionSubscriptionReceiver::new();
        receiver.set_grid(ours);
        let applied = receiver.apply(&sender.messages().next().unwrap())?;
        assert_eq!(applied == Applied::Rejected(Rejection::Grid), ours != theirs);
    }
    Ok(())
}
