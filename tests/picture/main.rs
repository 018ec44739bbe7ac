//! Pictures stay small, and refuse what they cannot draw.

use nearcast::index::InterestIndex;
use nearcast::picture::{self, MAX_BYTES, PictureOptions};
use nearcast::publish::RegionPublisher;
use nearcast::region::{InterestGrid, RegionKey};
use nearcast::world::{Focus, ObserverId, World};
use nearcast::{EntityId, ErrorKind, Result};

#[test]
fn a_crowd_stays_small_and_an_outlier_does_not_shrink_it() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut anywhere = || [random.f64() * 9e3, 0.0, random.f64() * 9e3];
    let mut world = World::new(&Default::default())?;
    for id in 1..100_000 {
        world.add_entity(EntityId(id), anywhere(), &Default::default())?;
        world.add_observer(ObserverId(id), &Default::default())?;
        world.set_foci(ObserverId(id), &[Focus::at(anywhere())])?;
    }
    world.add_entity(EntityId(100_000), [1e7, 0.0, 0.0], &Default::default())?;
    let svg = picture::of_world(&world, &Default::default())?;
    assert!(svg.contains("100,000 entities") && svg.contains("1 entity outside"));
    assert!(svg.len() < MAX_BYTES / 4);
    Ok(())
}

#[test]
fn a_chequerboard_of_subscriptions_fits_and_is_drawn_the_same_each_time() -> Result<()> {
    let mut options = PictureOptions::default();
    options.gateway = Some(1);
    let draw = |edge| {
        let mut publisher = RegionPublisher::new();
        for cell in (0..49 * 49).step_by(2) {
            let region = RegionKey::pack([cell % 49, 0, cell / 49]);
            (0..2).try_for_each(|gateway| publisher.subscribe(gateway, region))?;
        }
        let grid = InterestGrid::new(edge, true);
        picture::of_index(&InterestIndex::<u64>::new(), &publisher, &grid, &options)
    };
    for edge in [1e-300, 64.0, 1e18] {
        let svg = draw(edge)?;
        assert!(svg.len() < MAX_BYTES && svg.contains("Gateway 1 wants 1,201 regions"));
        assert_eq!(svg, draw(edge)?);
    }
    assert_eq!(draw(1e300).unwrap_err().kind(), ErrorKind::Invalid);
    Ok(())
}

#[test]
fn a_bad_span_is_refused() -> Result<()> {
    let (world, mut options) = (World::new(&Default::default())?, PictureOptions::default());
    for span in [f64::NAN, -1.0, f64::INFINITY] {
        options.span = span;
        assert_eq!(picture::of_world(&world, &options).unwrap_err().kind(), ErrorKind::Invalid);
    }
    Ok(())
}
