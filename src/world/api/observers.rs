//! Calls that change observers.

use super::World;
use crate::storage::Slot;
use crate::world::options::{
    Anchor, Focus, MAX_FOCI, MAX_GROUPS, MAX_VIEWS, ObserverId, ObserverOptions, Override, View,
};
use crate::world::scene::Scene;
use crate::world::store::{Cap, Observer, Settings, Store, StoredView};
use crate::world::tick::Tick;
use crate::world::units::{Range, Scale};
use crate::{EntityId, Error, ErrorKind, Result, memory};

/// An observer as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObserverInfo {
    /// Its fields.
    pub options: ObserverOptions,
    /// How many roots its cap allows, or 0 if it has none.
    pub cap: u32,
    /// The layers that count against the cap.
    pub cap_layers: u32,
    /// How many foci or views it has, active or not.
    pub view_count: usize,
    /// How many groups it is in.
    pub group_count: usize,
    /// How many observers it shares.
    pub source_count: usize,
    /// How many entities it holds, as of the last tick.
    pub held_count: usize,
}

impl World {
    /// Adds an observer that holds nothing and has no foci.
    pub fn add_observer(&mut self, id: ObserverId, options: &ObserverOptions) -> Result<()> {
        let (Tick { scene, updates, .. }, _) = self.edit()?;
        if id == ObserverId::NONE {
            return Err(Error::invalid("observer", "must not be 0"));
        }
        if scene.store.observers.get(id).is_some() {
            return Err(
                Error::new(ErrorKind::Exists, "observer", "is in this world already").with_id(id.0)
            );
        }
        scene.reserve_observer()?;
        updates.iter_mut().try_for_each(|updates| {
            updates.grow_links_to(scene.store.observers.number_count() + 1)
        })?;
        scene.store.observers.add(id, options).map(drop)
    }

    /// Removes an observer, with its overrides and shares. It gets no leave list, and entities keep
    /// their owner.
    pub fn remove_observer(&mut self, id: ObserverId) -> Result<()> {
        let (Tick { scene, updates, .. }, number) = self.drop_holdings(id)?;
        updates.iter_mut().for_each(|updates| updates.reset_link(number));
        scene.store.shares.remove_observer(number);
        scene.store.observers.remove(number);
        Ok(())
    }

    /// For a client that reconnects: drops what it holds, with no leave list, and the updates that
    /// it has not answered. It keeps the rest.
    pub fn resync(&mut self, id: ObserverId) -> Result<()> {
        self.drop_holdings(id).map(drop)
    }

    /// Sets [`ObserverOptions::scope`].
    pub fn set_observer_scope(&mut self, id: ObserverId, scope: u64) -> Result<()> {
        self.edit_observer(
            id,
            |observer| observer.scope != scope,
            |observer| {
                (observer.scope, observer.edits.views, observer.edits.everything) =
                    (scope, true, true);
            },
        )
    }

    /// Sets [`ObserverOptions::layers`].
    pub fn set_observer_layers(&mut self, id: ObserverId, layers: u32) -> Result<()> {
        self.edit_observer(
            id,
            |observer| observer.layers != layers,
            |observer| {
                observer.edits.layers ^= std::mem::replace(&mut observer.layers, layers) ^ layers;
            },
        )
    }

    /// Sets [`ObserverOptions::budget`].
    pub fn set_observer_budget(&mut self, id: ObserverId, budget: u32) -> Result<()> {
        self.edit_observer(
            id,
            |observer| observer.budget != budget,
            |observer| observer.budget = budget,
        )
    }

    /// Has an observer hold only the nearest `count` of the roots that have one of `layers`. Claims
    /// and reach do not count. A newcomer must be nearer by more than the margin to take a place.
    /// A count of 0, the default, means no cap. Pass `u32::MAX` as `layers` to count every root.
    pub fn set_observer_cap(&mut self, id: ObserverId, count: u32, layers: u32) -> Result<()> {
        let cap = Cap { count, layers };
        self.edit_observer(
            id,
            |observer| observer.cap != cap,
            |observer| {
                observer.edits.everything |=
                    (observer.cap.count == 0, observer.cap.layers) != (count == 0, layers);
                observer.cap = cap;
            },
        )
    }

    /// Replaces the groups that an observer is in, with up to [`MAX_GROUPS`]. Repeats count once.
    /// Everyone is in group 0, so that is refused.
    pub fn set_observer_groups(&mut self, id: ObserverId, groups: &[u64]) -> Result<()> {
        let (state, scratch) = self.edit()?;
        if groups.len() > MAX_GROUPS {
            return Err(Error::new(ErrorKind::Limit, "groups", "must be at most 65,536"));
        }
        if let Some(row) = groups.iter().position(|&group| group == 0) {
            return Err(
                Error::invalid("groups", "must not have 0, which is everybody's").in_row(row)
            );
        }
        let (observers, sorted) = (&mut state.scene.store.observers, &mut scratch.groups);
        let number = observers.find("observer", id)?;
        sorted.clear();
        memory::extend(sorted, groups.iter().copied())?;
        sorted.sort_unstable();
        sorted.dedup();
        if observers[number].groups != *sorted {
            let observer = observers.edit(number);
            replace(&mut observer.groups, sorted)?;
            observer.edits.groups = true;
        }
        Ok(())
    }

    /// Replaces the places that an observer looks from, with up to [`MAX_FOCI`].
    pub fn set_foci(&mut self, id: ObserverId, foci: &[Focus]) -> Result<()> {
        self.state()?;
        if foci.len() > MAX_FOCI {
            return Err(Error::invalid("foci", "must be at most 16"));
        }
        self.set_views(id, foci.iter().map(|&focus| View::new(focus)))
    }

    /// Replaces the same list as [`Self::set_foci`], with up to [`MAX_VIEWS`] views.
    pub fn set_views<I>(&mut self, id: ObserverId, views: I) -> Result<()>
    where
        I: IntoIterator<Item = View, IntoIter: ExactSizeIterator>,
    {
        let ((state, scratch), views) = (self.edit()?, views.into_iter());
        if views.len() > MAX_VIEWS {
            return Err(Error::invalid("views", "must be at most 65,536"));
        }
        let (Store { settings, observers, .. }, checked) =
            (&mut state.scene.store, &mut scratch.views);
        checked.clear();
        for (row, view) in views.take(MAX_VIEWS).enumerate() {
            memory::push(checked, check_view(settings, &view).map_err(|error| error.in_row(row))?)?;
        }
        let number = observers.find("observer", id)?;
        if observers[number].views != *checked {
            let observer = observers.edit(number);
            replace(&mut observer.views, checked)?;
            observer.edits.views = true;
        }
        Ok(())
    }

    /// Has an observer hold the roots that `source` holds, as far as its own `never` overrides,
    /// groups and layers allow. The source is any other observer, such as a team's or a spectator's
    /// target. A loop is refused, and sharing twice changes nothing.
    pub fn share(&mut self, id: ObserverId, source: ObserverId) -> Result<()> {
        let Store { observers, shares, .. } = self.store_mut()?;
        let (number, source) = (observers.find("observer", id)?, observers.find("source", source)?);
        if shares.add(number, source, observers.number_count())? {
            observers.edit(number).edits.everything = true;
        }
        Ok(())
    }

    /// Ends a share, if there is one.
    pub fn unshare(&mut self, id: ObserverId, source: ObserverId) -> Result<()> {
        let Store { observers, shares, .. } = self.store_mut()?;
        let (number, source) = (observers.find("observer", id)?, observers.find("source", source)?);
        if shares.remove(number, source) {
            observers.edit(number).edits.everything = true;
        }
        Ok(())
    }

    /// Sets or clears an exception for one pair. It ends when either of them is removed.
    pub fn set_override(
        &mut self,
        observer: ObserverId,
        entity: EntityId,
        rule: Option<Override>,
    ) -> Result<()> {
        let store = self.store_mut()?;
        let (number, slot) = find_pair(store, observer, entity)?;
        store.exceptions.reserve(1, store.entities.slot_count())?;
        store.exceptions.reserve_for(number, 1)?;
        store.exceptions.set_override(number, slot, rule);
        Ok(())
    }

    /// [`Self::set_override`] for each row, in order.
    ///
    /// If a row names an unknown observer or entity, nothing changes. The error names the first such
    /// row.
    pub fn set_overrides<I>(&mut self, rows: I) -> Result<()>
    where
        I: IntoIterator<Item = (ObserverId, EntityId, Option<Override>)>,
        I::IntoIter: ExactSizeIterator + Clone,
    {
        let mut rows = rows.into_iter();
        self.batch(|state, scratch| {
            let (store, numbers) = (&mut state.scene.store, &mut scratch.slots);
            memory::check_rows("rows", rows.len())?;
            numbers.clear();
            memory::reserve(numbers, rows.len())?;
            for (row, (observer, entity, _)) in rows.clone().enumerate() {
                memory::push(
                    numbers,
                    find_pair(store, observer, entity).map_err(|error| error.in_row(row))?.0,
                )?;
            }
            numbers.sort_unstable();
            store.exceptions.reserve(numbers.len(), store.entities.slot_count())?;
            numbers
                .chunk_by(u32::eq)
                .try_for_each(|same| store.exceptions.reserve_for(same[0], same.len()))?;
            rows.try_for_each(|(observer, entity, rule)| {
                find_pair(store, observer, entity)
                    .map(|(number, slot)| store.exceptions.set_override(number, slot, rule))
            })
        })
    }

    /// Reads an observer back.
    pub fn observer(&self, id: ObserverId) -> Result<ObserverInfo> {
        let scene = self.scene()?;
        let number = scene.store.observers.find("observer", id)?;
        let Observer { scope, layers, budget, cap, ref groups, ref views, .. } =
            scene.store.observers[number];
        Ok(ObserverInfo {
            options: ObserverOptions { scope, layers, budget },
            cap: cap.count,
            cap_layers: cap.layers,
            view_count: views.len(),
            group_count: groups.len(),
            source_count: scene.store.shares.source_count(number),
            held_count: scene.pairs.read(number).table.len(),
        })
    }

    /// Every observer, in no promised order.
    pub fn observers(&self) -> impl Iterator<Item = ObserverId> {
        let Scene { store, order, .. } = &self.ticker.state().scene;
        // Neighbours together, which makes questions about each of them faster.
        let newer = order.numbers().count() as u32 + 1..store.observers.number_count() as u32;
        let all = order.numbers().chain(newer).map(|number| &store.observers[number]);
        all.filter(|observer| observer.exists()).map(|observer| observer.id)
    }

    /// Setting the value that a field has already costs the next tick nothing.
    fn edit_observer(
        &mut self,
        id: ObserverId,
        differs: impl FnOnce(&Observer) -> bool,
        change: impl FnOnce(&mut Observer),
    ) -> Result<()> {
        let observers = &mut self.store_mut()?.observers;
        let number = observers.find("observer", id)?;
        if differs(&observers[number]) {
            change(observers.edit(number));
        }
        Ok(())
    }

    fn drop_holdings(&mut self, id: ObserverId) -> Result<(&mut Tick, u32)> {
        let number = self.scene()?.store.observers.find("observer", id)?;
        self.queries_mut().forget_holders();
        let (state, _) = self.edit()?;
        state.scene.pairs.clear(number);
        state.updates.iter_mut().for_each(|updates| updates.link_mut(number).forget_lists());
        let Store { observers, shares, .. } = &mut state.scene.store;
        shares
            .receivers(number)
            .chain([number])
            .for_each(|number| observers.edit(number).edits.everything = true);
        Ok((state, number))
    }
}

pub(super) fn find_pair(
    store: &Store,
    observer: ObserverId,
    entity: EntityId,
) -> Result<(u32, Slot)> {
    Ok((store.observers.find("observer", observer)?, store.entities.find("entity", entity)?))
}

/// Leaves `items` as they were if it fails.
fn replace<T: Copy>(items: &mut Vec<T>, new: &[T]) -> Result<()> {
    memory::reserve_exact(items, new.len().saturating_sub(items.len()))?;
    items.clear();
    items.extend_from_slice(new);
    Ok(())
}

fn check_view(settings: &Settings, view: &View) -> Result<StoredView> {
    let scale = &settings.scale;
    let (follows, at) = match view.focus.anchor {
        Anchor::Point(position) => (EntityId::NONE, scale.point("position", position)?),
        Anchor::Entity(EntityId::NONE) => {
            return Err(Error::invalid("entity", "must not be 0, unless the focus is fixed"));
        }
        Anchor::Entity(id) => (id, [0; 3]),
    };
    let or = |steps: u32, none: u32| if steps == 0 { none } else { steps };
    let range = Range {
        radius: or(scale.own_radius("radius", view.focus.radius)?, settings.radius),
        scale: Scale::factor(view.scale)?,
        limit: or(scale.own_radius("limit", view.limit)?, Range::UNLIMITED),
    };
    Ok(StoredView { follows, at, range, layers: view.layers, scope: view.scope })
}
