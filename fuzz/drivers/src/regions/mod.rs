//! Grids and keys. They have no handle, so they are asked about beside the index.

mod model;

use nearcast::ffi::grid::*;
use nearcast::ffi::keys::*;
use nearcast::region::{ContainerRef, Salt};

use crate::host::*;
pub(crate) use model::{Grid, Triple, splitmix};
use model::{clamp, pack, triple, unpack};

pub(crate) const PLAIN: Grid = Grid { edge: [64.0; 3], offset: [0.0; 3], planar: 1 };

/// Usually [`PLAIN`], or nearly so.
pub(crate) fn grid(host: &mut Host, rarity: usize) -> Grid {
    let mut grid = PLAIN;
    if host.one_in(rarity) {
        let (solid, y_up, z_up) = ((0, 64.0), (1, 64.0), (1, f64::INFINITY));
        (grid.planar, grid.edge[2]) =
            host.pick(&[solid, y_up, solid, z_up, solid, z_up, (2, 64.0)]);
        for _ in 0..host.below(4) {
            let extreme = host.extreme_f64();
            let value = host.pick(&[64.0005, 0.1, 0.0, 1e-30, 1e17, 1e303, -32.0, extreme]);
            let values = if host.one_in(2) { &mut grid.offset } else { &mut grid.edge };
            values[host.below(3)] = value;
        }
    }
    grid
}

/// Near a border of a cell, and perhaps of all the near or far cells.
pub(crate) fn position(host: &mut Host, grid: &Grid) -> Triple {
    [0, 1, 2].map(|axis| {
        let start = host.rarely(6, 0, &[1 << 20, -1 << 20, 1 << 25, -1 << 25, 1 << 53]);
        let border = grid.offset[axis] + (start + host.within(3)) as f64 * grid.edge[axis];
        let value = host.pick(&[border, border.next_down(), border + grid.edge[axis] / 2.0]);
        if host.one_in(24) { host.extreme_f64() } else { value }
    })
}

pub(crate) fn radius(host: &mut Host) -> f64 {
    let extreme = host.extreme_f64();
    host.pick(&[32.0, 0.0, 64.0, 100.0, 300.0, 1e6, extreme])
}

/// Compares numbers that may be NaN.
#[track_caller]
pub(crate) fn assert_same(found: &[f64], expected: &[f64]) {
    let is_same = |(a, b): (&f64, &f64)| a == b || a.is_nan() && b.is_nan();
    assert!(found.iter().zip(expected).all(is_same), "{found:?} is not {expected:?}");
}

pub(crate) fn ask_something(host: &mut Host) -> Step {
    let grid = grid(host, 2);
    match host.below(8) {
        0 => keys(host),
        1 => make(host),
        2 => compare(host, grid),
        3 => locate(host, grid),
        4 => locate_many(host, grid),
        5 => measure(host, grid),
        _ => collect(host, grid),
    }
}

fn keys(host: &mut Host) -> Step {
    let [key, instance, frame] = [(); 3].map(|()| host.up_to(u64::MAX) >> host.pick(&[0, 60]));
    let [x, y, z] = [key, instance, frame].map(|bits| bits as i32);
    assert_eq!(compute!(host, nearcast_keys_pack(x, y, z)), pack([x, y, z]));
    assert_eq!(compute!(host, nearcast_keys_is_far(key)), (key >> 63) as u32);
    let salt = compute!(host, nearcast_keys_salt_of(instance, frame));
    // The traces hold the mixers' values. Here they only have to cross the boundary intact.
    assert_eq!(salt, Salt::of_frame(instance, frame).0);
    assert_eq!(compute!(host, nearcast_keys_salt(key, instance, frame)), key ^ salt);
    assert_eq!(compute!(host, nearcast_keys_unsalt(key ^ salt, instance, frame)), key);
    let (container, reference) = host.pick(&[
        (NEARCAST_CONTAINER_NONE, ContainerRef::None),
        (NEARCAST_CONTAINER_DYNAMIC, ContainerRef::Dynamic(key)),
        (NEARCAST_CONTAINER_RUNTIME, ContainerRef::Runtime(key)),
        (7, ContainerRef::Static(7)),
    ]);
    assert_eq!(compute!(host, nearcast_keys_frame_key_of(container, key)), reference.frame_key());
    let coord = ask!(host, Refusal::NONE, nearcast_keys_unpack(key))?;
    assert_eq!(nearcast_coord::from(unpack(key)), coord);
    Ok(())
}

fn make(host: &mut Host) -> Step {
    let [wanted, x, y, z] = [(); 4].map(|()| {
        let extreme = host.extreme_f64();
        host.pick(&[64.0, 0.0, 100.0, 160.0, 1e-40, extreme])
    });
    let [planar, is_centred] = [(); 2].map(|()| host.pick(&[1, 0, 1, 0, 1, 0, 2]));
    let mut made: nearcast_grid = blank();
    match host.below(3) {
        0 => {
            call!(host, invalid(planar > 1), nearcast_grid_init(&mut made, wanted, planar))?;
            assert_same(&triple(made.edge), &[wanted; 3]);
            assert_eq!((triple(made.offset), made.planar), ([0.0; 3], planar));
        }
        1 => {
            let is_good = wanted > 0.0 && wanted.is_finite() && x.is_finite();
            let edge = ask!(host, invalid(!is_good), nearcast_grid_snap_edge(wanted, x))?;
            check_edge(edge, wanted, x);
        }
        _ => {
            let size = wanted as f32;
            let wanted = if size > 0.0 { size.into() } else { 64.0 };
            let is_good = [wanted, x, y, z].iter().all(|value| value.is_finite());
            let refusal = invalid(!is_good || planar > 1 || is_centred > 1);
            call!(
                host,
                refusal,
                nearcast_grid_resolve(&mut made, size, planar, x, y, z, is_centred)
            )?;
            let made = Grid::from(made);
            for (axis, cell) in [x, y, z].into_iter().enumerate() {
                check_edge(made.edge[axis], wanted, cell);
                assert_eq!(made.offset[axis], -cell.max(0.0) / 2.0 * f64::from(is_centred));
            }
            assert!(made.is_valid() && made.planar == planar);
        }
    }
    Ok(())
}

fn check_edge(edge: f64, wanted: f64, cell: f64) {
    let parts = (cell / wanted).round().max(1.0);
    assert_eq!(edge, if cell > 0.0 && parts.is_finite() { cell / parts } else { wanted });
    assert!(edge > 0.0);
}

fn compare(host: &mut Host, ours: Grid) -> Step {
    let (other, extreme) = (grid(host, 2), host.extreme_f64());
    let tolerance = host.pick(&[NEARCAST_GRID_TOLERANCE, 0.0, extreme]);
    let (raw, theirs) = (&ours.raw(), &other.raw());
    let is_valid = ask!(host, invalid(ours.planar > 1), nearcast_grid_is_valid(raw))?;
    let refusal = invalid(other.planar > 1);
    let matches = ask!(host, refusal, nearcast_grid_matches(raw, theirs, tolerance))?;
    let is_equal = ask!(host, refusal, nearcast_grid_equals(raw, theirs))?;
    let expected = [ours.is_valid(), ours.matches(&other, tolerance), ours == other];
    assert_eq!(expected.map(u32::from), [is_valid, matches, is_equal]);
    // Like `planar`, an up axis is legal up to 1.
    set_up_axis(host, ours, other.planar)
}

fn set_up_axis(host: &mut Host, mut grid: Grid, up_axis: u32) -> Step {
    let mut raw = grid.raw();
    let refusal = invalid(grid.planar > 1 || up_axis > 1);
    call!(host, refusal, nearcast_grid_set_up_axis(&mut raw, up_axis))?;
    match (grid.axes(), up_axis) {
        ([0, 2], 1) => grid.edge[2] = f64::INFINITY,
        ([0, 1], 0) => grid.edge[2] = grid.edge[1],
        _ => {}
    }
    assert_same(&triple(raw.edge), &grid.edge);
    assert_same(&triple(raw.offset), &grid.offset);
    assert_eq!(raw.planar, grid.planar);
    Ok(())
}

fn locate(host: &mut Host, grid: Grid) -> Step {
    let at @ [x, y, z] = position(host, &grid);
    let refusal = invalid(!grid.is_valid() || !grid.is_position(at));
    if host.one_in(2) {
        let coord = ask!(host, refusal, nearcast_grid_coord_of(&grid.raw(), x, y, z))?;
        assert_eq!(nearcast_coord::from(grid.cells(at).map(clamp)), coord);
    } else {
        let region = ask!(host, refusal, nearcast_grid_region_of(&grid.raw(), x, y, z))?;
        assert_eq!(grid.region_of(at), region);
    }
    Ok(())
}

fn locate_many(host: &mut Host, grid: Grid) -> Step {
    let (count, salt) = (host.batch_length(40), host.pick(&[0, u64::MAX]));
    let mut positions = host.rows(count, |host| position(host, &grid));
    let (mut regions, mut report) = (vec![blank::<u64>(); positions.len()], host.optional());
    macro_rules! send {
        ($function:ident, $positions:expr) => {{
            let rows = Strided::new(host, $positions);
            call!(
                host,
                invalid(!grid.is_valid()) | rows.refusal,
                $function(
                    &grid.raw(),
                    salt,
                    rows.first(),
                    rows.stride,
                    Rows(positions.len()),
                    &mut regions[..],
                    report.as_mut()
                )
            )?
        }};
    }
    if host.one_in(2) {
        send!(nearcast_grid_region_of_batch_f32, &narrow(&mut positions));
    } else {
        send!(nearcast_grid_region_of_batch_f64, &positions);
    }
    let region =
        |&at: &Triple| if grid.is_position(at) { grid.region_of(at) ^ salt } else { blank() };
    assert_eq!(regions, positions.iter().map(region).collect::<Vec<_>>());
    let earned: Vec<_> = positions.iter().map(|&at| invalid(!grid.is_position(at))).collect();
    check_report(report, &earned);
    Ok(())
}

fn measure(host: &mut Host, grid: Grid) -> Step {
    let (nearby, at @ [x, y, z]) = (position(host, &grid), position(host, &grid));
    let key = if host.one_in(4) { host.up_to(u64::MAX) } else { grid.region_of(nearby) };
    let (raw, refusal) = (&grid.raw(), invalid(!grid.is_valid()));
    match host.below(3) {
        0 => {
            let bounds: nearcast_bounds = ask!(host, refusal, nearcast_grid_bounds_of(raw, key))?;
            assert_same(&triple(bounds.min), &grid.bounds(key).0);
            assert_same(&triple(bounds.max), &grid.bounds(key).1);
        }
        1 => {
            let center = ask!(host, refusal, nearcast_grid_center_of(raw, key))?;
            assert_same(&triple(center), &grid.center(key));
        }
        _ => {
            let refusal = refusal | invalid(!grid.is_position(at));
            let found =
                ask!(host, refusal, nearcast_grid_sqr_distance_to_region(raw, key, x, y, z))?;
            assert_eq!(grid.sqr_distance(key, at), found);
        }
    }
    Ok(())
}

fn collect(host: &mut Host, grid: Grid) -> Step {
    let (at @ [x, y, z], radius) = (position(host, &grid), radius(host));
    let is_disc = host.one_in(2);
    let moved = |by: f64| at.map(|value| if by.is_infinite() { by } else { value + by });
    let corners = match is_disc {
        true => [moved(-radius), moved(radius)],
        false if host.one_in(4) => [at, position(host, &grid)],
        false => [at, moved(radius)],
    };
    let is_bad =
        grid.planar > 1 || !corners.iter().chain([&at]).all(|&corner| grid.is_position(corner));
    let is_empty = is_bad || !grid.is_valid() || is_disc && radius < 0.0;
    let collected = if is_empty { Ok(Vec::new()) } else { grid.collect(corners, 5000) };
    let (mut keys, refusal) = match collected {
        Ok(keys) => (keys, invalid(is_bad)),
        Err(count) if count > NEARCAST_MAX_COLLECTED_REGIONS.into() => {
            (Vec::new(), Refusal::of(NEARCAST_ERROR_LIMIT))
        }
        // Legal, and too slow to check.
        Err(_) => return Ok(()),
    };
    host.spend(keys.len());
    let found = if is_disc {
        keys.retain(|&key| grid.sqr_distance(key, at) <= radius * radius);
        list!(host, refusal, keys.len(), nearcast_grid_collect_disc(&grid.raw(), x, y, z, radius))?
    } else {
        let [a, b, c] = corners[1];
        list!(host, refusal, keys.len(), nearcast_grid_collect_box(&grid.raw(), x, y, z, a, b, c))?
    };
    assert_eq!(keys, found);
    host.reach_if(keys.len() > 1 && (keys[0] ^ keys[keys.len() - 1]) >> 63 == 1, "near and far");
    Ok(())
}
