//! Finds the entities and the observers around a point, as they are now.
//!
//! The grids are as the last tick left them. So the roots that have changed or left their cell
//! since are searched apart, in a list that the first question after a change makes.

use std::ops::ControlFlow;

use super::sorted_cells::SortedCells;
use super::{Queries, appending};
use crate::storage::Slot;
use crate::world::options::{ObserverId, Search};
use crate::world::scene::{ActiveFocus, Scene};
use crate::world::spatial::{Located, Tree};
use crate::world::store::Role;
use crate::world::units::{Point, is_within};
use crate::{EntityId, Result, memory};

/// A list gets its tree once it has been searched this often.
const SEARCHES_FOR_TREE: usize = 24;

#[derive(Clone, Copy, Debug)]
struct Item {
    scope: u64,
    at: Point,
    /// A root's slot, or an observer's number.
    number: u32,
}

impl Located for Item {
    fn scope(&self) -> u64 {
        self.scope
    }

    fn at(&self) -> Point {
        self.at
    }
}

#[derive(Debug, Default)]
struct Items {
    items: Vec<Item>,
    tree: Tree,
    /// Since it was made. 0 if it is out of date.
    searches: usize,
}

impl Items {
    /// Appends what is within the radius, each after its squared distance.
    fn search(
        &mut self,
        (place, radius): ((u64, Point), u32),
        make: impl FnOnce(&mut Vec<Item>) -> Result<()>,
        found: &mut Vec<(u64, u32)>,
    ) -> Result<()> {
        if self.searches == 0 {
            self.items.clear();
            self.tree.clear();
            make(&mut self.items)?;
        } else if self.searches == SEARCHES_FOR_TREE {
            self.tree.build(&self.items)?;
        }
        self.searches += 1;
        let failure = self.tree.search(
            &self.items,
            place,
            |squared, _| is_within(squared, radius),
            |item, squared| {
                memory::push(found, (squared, item.number))
                    .map_or_else(ControlFlow::Break, ControlFlow::Continue)
            },
        );
        failure.break_value().map_or(Ok(()), Err)
    }
}

#[derive(Debug, Default)]
pub(super) struct Finder {
    cells: SortedCells,
    displaced: Items,
    foci: Items,
    resolved: Vec<ActiveFocus>,
    near: Vec<(u64, u32)>,
    found: Vec<(u64, EntityId)>,
}

impl Finder {
    #[inline]
    pub(super) fn forget(&mut self) {
        (self.displaced.searches, self.foci.searches) = (0, 0);
        self.cells.forget();
    }

    fn find_roots(&mut self, scene: &Scene, (scope, at): (u64, Point), radius: u32) -> Result<()> {
        let (entities, near) = (&scene.store.entities, &mut self.near);
        let (positions, changed) = (&entities.positions, entities.changed());
        near.clear();
        scene.spatial.visit_cells(scope, at, radius, |cell| {
            self.cells.search(cell, positions, (at, radius), near)
        })?;
        if changed.is_empty() && positions.strays.is_empty() {
            return Ok(());
        }
        near.retain(|&(_, slot)| !changed.contains(slot) && !positions.strays.contains(slot));
        let make = |items: &mut Vec<Item>| {
            let strays = positions.strays.list().iter().filter(|&&slot| !changed.contains(slot));
            let roots = changed
                .list()
                .iter()
                .chain(strays)
                .filter(|&&slot| entities[slot].role == Role::Root);
            memory::extend(
                items,
                roots.map(|&slot| Item {
                    scope: entities[slot].scope,
                    at: positions.get(slot),
                    number: slot,
                }),
            )
        };
        self.displaced.search(((scope, at), radius), make, near)
    }

    fn find_entities(
        &mut self,
        scene: &Scene,
        place: (u64, Point),
        radius: u32,
        &Search { layers, group, .. }: &Search,
    ) -> Result<()> {
        let entities = &scene.store.entities;
        self.find_roots(scene, place, radius)?;
        self.found.clear();
        let is_wanted = |&slot: &Slot| {
            (layers == 0 || entities[slot].layers.any & layers != 0)
                && (group == 0 || [0, group].contains(&entities[slot].group))
        };
        let id = |slot| entities.positions.id(slot);
        let roots = self.near.iter().filter(|(_, root)| is_wanted(root));
        memory::reserve(&mut self.found, self.near.len())?;
        self.found.extend(roots.map(|&(squared, root)| (squared, id(root))));
        for &(squared, root) in self.near.iter().filter(|near| entities.carries(near.1)) {
            let riders = entities.descendants(root).filter(is_wanted);
            memory::extend(&mut self.found, riders.map(|slot| (squared, id(slot))))?;
        }
        Ok(())
    }
}

fn checked(scene: &Scene, search: &Search) -> Result<((u64, Point), u32)> {
    let scale = &scene.store.settings.scale;
    Ok((
        (search.scope, scale.point("position", search.position)?),
        scale.length("radius", search.radius)?,
    ))
}

impl Queries {
    pub(crate) fn find_entities(
        &mut self,
        scene: &Scene,
        search: &Search,
        out: &mut Vec<EntityId>,
    ) -> Result<()> {
        let ((place, radius), most, finder) =
            (checked(scene, search)?, search.most as usize, &mut self.finder);
        // The nearest few are most likely close by.
        let near = scene
            .spatial
            .cell_width(search.scope)
            .filter(|_| most != 0)
            .map(|width| width.div_ceil(8));
        let mut tried = near.unwrap_or(radius).min(radius);
        finder.find_entities(scene, place, tried, search)?;
        while tried < radius && finder.found.len() < most {
            tried = (2 * tried).min(radius);
            finder.find_entities(scene, place, tried, search)?;
        }
        let found = &mut finder.found;
        if most != 0 {
            if found.len() > most {
                found.select_nth_unstable(most);
                found.truncate(most);
            }
            found.sort_unstable();
        }
        memory::reserve(out, found.len())?;
        out.extend(found.iter().map(|found| found.1));
        Ok(())
    }

    pub(crate) fn find_observers(
        &mut self,
        scene: &Scene,
        search: &Search,
        out: &mut Vec<ObserverId>,
    ) -> Result<()> {
        let (store, Finder { foci, resolved, near, .. }) = (&scene.store, &mut self.finder);
        let make = |items: &mut Vec<Item>| {
            store.observers.iter().try_for_each(|(number, observer)| {
                resolved.clear();
                ActiveFocus::resolve(&store.entities, observer, resolved)?;
                memory::extend(
                    items,
                    resolved.iter().map(|focus| Item { scope: focus.scope, at: focus.at, number }),
                )
            })
        };
        near.clear();
        foci.search(checked(scene, search)?, make, near)?;
        near.sort_unstable_by_key(|focus| focus.1);
        near.dedup_by_key(|focus| focus.1);
        appending(out, near.len(), |out| {
            out.extend(near.iter().map(|focus| store.observers[focus.1].id));
            Ok(())
        })
    }
}
