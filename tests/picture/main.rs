//! Pictures stay small, and refuse what they cannot draw.

use nearcast::index::InterestIndex;
use nearcast::picture::{self, MAX_BYTES, PictureOptions};
use nearcast::publish::RegionPublisher;
use nearcast::region::{InterestGrid, RegionKey};
use nearcast::world::{EntityOptions, Focus, MAX_VIEWS, ObserverId, View, World, WorldOptions};
use nearcast::{EntityId, ErrorKind, Result, UpAxis};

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

/// The radii of the overview's circles, in a picture with one unit to the pixel.
fn radii_in(world: &World, scope: u64) -> Result<Vec<u32>> {
    let mut options = PictureOptions::default();
    (options.scope, options.span) = (scope, 560.0);
    let svg = picture::of_world(world, &options)?;
    let (panel, _key) = svg.split_once("</g>").unwrap();
    let radius = |rest: &str| rest.split_once('\'').unwrap().0.parse().unwrap();
    Ok(panel.split(" r='").skip(1).map(radius).collect())
}

#[test]
fn a_view_is_drawn_in_the_scope_that_it_looks_into_with_its_scale_and_limit() -> Result<()> {
    let mut settings = WorldOptions::default();
    (settings.radius, settings.margin) = (40.0, 5.0);
    let mut world = World::new(&settings)?;
    let mut elsewhere = EntityOptions::default();
    elsewhere.scope = 8;
    world.add_entity(EntityId(1), [0.0; 3], &elsewhere)?;
    world.add_observer(ObserverId(1), &Default::default())?;
    let views = [
        View::new(Focus::at([0.0; 3])).with_scale(2.0),
        View::new(Focus::following(EntityId(1))),
        View::fixed_in(7, [0.0; 3]).with_scale(4.0).with_limit(100.0),
        View::following_anywhere(EntityId(1)).with_radius(20.0),
    ];
    world.set_views(ObserverId(1), views)?;
    assert_eq!(radii_in(&world, 0)?, [80, 85]);
    assert_eq!(radii_in(&world, 7)?, [100, 105]);
    assert_eq!(radii_in(&world, 8)?, [20, 25]);
    assert_eq!(radii_in(&world, 9)?, []);
    Ok(())
}

#[test]
fn a_spectator_is_shown_what_it_shares() -> Result<()> {
    let (player, spectator) = (ObserverId(1), ObserverId(2));
    let mut world = World::new(&Default::default())?;
    world.add_entity(EntityId(1), [5000.0, 0.0, 0.0], &Default::default())?;
    world.add_entity(EntityId(2), [0.0; 3], &Default::default())?;
    world.add_observer(player, &Default::default())?;
    world.add_observer(spectator, &Default::default())?;
    world.set_foci(player, &[Focus::following(EntityId(1))])?;
    world.share(spectator, player)?;
    world.tick()?;
    let mut options = PictureOptions::default();
    options.observer = spectator;
    let svg = picture::of_world(&world, &options)?;
    let (_, close_up) = svg.split_once("Observer 2 holds 1 entity").unwrap();
    assert!(close_up.contains("centre x 5000, z 0"));
    Ok(())
}

#[test]
fn an_observer_with_the_most_views_stays_small() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut anywhere = || Focus::at([random.f64() * 9e3, 0.0, random.f64() * 9e3]);
    let (mut world, mut options) = (World::new(&Default::default())?, PictureOptions::default());
    options.observer = ObserverId(1);
    world.add_observer(ObserverId(1), &Default::default())?;
    world.add_observer(ObserverId(2), &Default::default())?;
    world.set_views(ObserverId(2), (0..MAX_VIEWS).map(|_| View::new(anywhere())))?;
    for count in [200, 201, MAX_VIEWS] {
        world.set_views(ObserverId(1), (0..count).map(|_| View::new(anywhere())))?;
        let svg = picture::of_world(&world, &options)?;
        assert_eq!(svg.contains("too many views for radii"), count > 200);
        assert!(svg.len() < MAX_BYTES / 3, "{count} views take {} bytes", svg.len());
    }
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

#[test]
fn a_grid_with_z_up_is_drawn_from_above() -> Result<()> {
    let mut options = PictureOptions::default();
    options.gateway = Some(1);
    let draw = |up_axis, cell| {
        let mut publisher = RegionPublisher::new();
        publisher.subscribe(1, RegionKey::pack(cell))?;
        let grid = InterestGrid::new(64.0, true).with_up_axis(up_axis);
        picture::of_index(&InterestIndex::<u64>::new(), &publisher, &grid, &options)
    };
    let (y_up, z_up) = (draw(UpAxis::Y, [3, 0, 7])?, draw(UpAxis::Z, [3, 7, 0])?);
    assert!(z_up.contains("Gateway 1 wants 1 region"));
    assert_eq!(z_up, y_up.replace(", z ", ", y "));
    Ok(())
}
