//! Turns a world or an index into a chart.

use super::chart::{Chart, Lattice, Mark, Ring};
use super::frame::MAX_COORDINATE;
use super::svg::counted;
use super::{MAX_BYTES, PictureOptions, page};
use crate::index::{InterestIndex, Placement};
use crate::publish::{GatewayMask, RegionPublisher};
use crate::region::{InterestGrid, RegionKey};
use crate::system::with_default_floats;
use crate::world::{ObserverId, World};
use crate::{Error, Result, UpAxis, memory};

/// Ample for the text and the shapes that go into it, in strings that double as they grow.
const DRAWING_BYTES: usize = 4 * MAX_BYTES;

/// Draws one scope of a world: its load, carriers and observers, and what one observer holds as of
/// the last tick.
pub fn of_world(world: &World, options: &PictureOptions) -> Result<String> {
    with_default_floats(|| draw_world(world, options))
}

fn draw_world(world: &World, options: &PictureOptions) -> Result<String> {
    let survey = world.survey(options.observer, options.scope)?;
    let chosen = Some(options.observer).filter(|&observer| observer != ObserverId::NONE);
    let mut held = Vec::new();
    chosen.map(|observer| world.held(observer, &mut held)).transpose()?;
    held.sort_unstable();

    let (mut marks, mut rings) = (Vec::new(), Vec::new());
    memory::reserve(&mut marks, survey.roots.len())?;
    marks.extend(survey.roots.iter().map(|root| Mark {
        at: root.at,
        load: 1 + root.passengers,
        riders: root.passengers,
        gateways: GatewayMask::NONE,
        is_chosen: held.binary_search(&root.id).is_ok(),
    }));
    memory::reserve(&mut rings, survey.foci.len())?;
    rings.extend(survey.foci.iter().map(|focus| Ring {
        at: focus.at,
        enter: focus.enter_radius,
        leave: focus.leave_radius,
        is_chosen: chosen == Some(focus.observer),
    }));

    memory::check_headroom(DRAWING_BYTES)?;
    let scope =
        if survey.scope == 0 { String::new() } else { format!(" in scope {}", survey.scope) };
    let observers = counted(survey.observer_count, "observer", "observers");
    let holds = counted(held.len(), "entity", "entities");
    let chart = Chart {
        title: format!("{} and {observers}{scope}", entities(&marks)),
        close_up_title: chosen.map(|observer| format!("Observer {observer} holds {holds}")),
        upward_axis: if survey.is_xy { 'y' } else { 'z' },
        regions: None,
        marks,
        rings,
    };
    page::draw(&chart, options)
}

/// Draws an index's regions with their load and riders, and which of them gateways subscribe to.
///
/// A key does not say which scope it is in. On a planar grid, other scopes' keys are told apart by
/// their height and left out. On any other they show as noise: set the options' `span` to avoid it.
pub fn of_index<T: Copy>(
    index: &InterestIndex<T>,
    publisher: &RegionPublisher,
    grid: &InterestGrid,
    options: &PictureOptions,
) -> Result<String> {
    with_default_floats(|| draw_index(index, publisher, grid, options))
}

fn draw_index<T: Copy>(
    index: &InterestIndex<T>,
    publisher: &RegionPublisher,
    grid: &InterestGrid,
    options: &PictureOptions,
) -> Result<String> {
    grid.check()?;
    if options.gateway.is_some_and(|gateway| GatewayMask::of(gateway).is_empty()) {
        return Err(Error::invalid("gateway", "must be from 0 to 63, or none"));
    }
    let (height, depth, upward_axis) = match grid.up_axis() {
        UpAxis::Y => (1, 2, 'z'),
        UpAxis::Z => (2, 1, 'y'),
    };
    let on_ground = |point: [f64; 3]| [point[0], point[depth]];
    let (edge, offset) = (on_ground(grid.edge), on_ground(grid.offset));
    if edge.iter().chain(&offset).any(|number| number.abs() > MAX_COORDINATE) {
        return Err(Error::invalid(
            "grid",
            "is too large to draw: its numbers must be within 1e18",
        ));
    }

    let mut marks = Vec::new();
    let mut add = |key: RegionKey, load: usize, riders: usize| {
        let region = key.unsalted(options.salt);
        if grid.planar && region.unpack()[height] != 0 {
            return Ok(());
        }
        let (at, gateways) = (on_ground(grid.center_of(region)?), publisher.mask_of(key));
        let is_chosen = options.gateway.is_some_and(|gateway| gateways.contains(gateway));
        let (load, riders) = (load as u32, riders as u32);
        memory::push(&mut marks, Mark { at, load, riders, gateways, is_chosen })
    };
    for (key, bucket) in index.regions() {
        add(key, bucket.len(), bucket.len() - bucket.roots().count())?;
    }
    let is_empty = |key: &RegionKey| index.bucket(Placement::Region(*key)).is_empty();
    publisher.wanted_regions().filter(is_empty).try_for_each(|key| add(key, 0, 0))?;

    memory::check_headroom(DRAWING_BYTES)?;
    let occupied = counted(marks.iter().filter(|mark| mark.load > 0).count(), "region", "regions");
    let mut title = format!("{} in {occupied}", entities(&marks));
    for (placement, name) in [(Placement::Wide, "wide"), (Placement::Global, "global")] {
        if !index.bucket(placement).is_empty() {
            title += &format!(", {}", counted(index.bucket(placement).len(), name, name));
        }
    }
    let wanted = || marks.iter().filter(|mark| mark.is_chosen);
    let close_up_title = options.gateway.map(|gateway| {
        let regions = counted(wanted().count(), "region", "regions");
        format!("Gateway {gateway} wants {regions}, with {}", entities(wanted()))
    });
    let regions = Some(Lattice { edge, offset });
    let chart = Chart { title, close_up_title, upward_axis, regions, marks, rings: Vec::new() };
    page::draw(&chart, options)
}

fn entities<'a>(marks: impl IntoIterator<Item = &'a Mark>) -> String {
    counted(marks.into_iter().map(|mark| mark.load as usize).sum(), "entity", "entities")
}
