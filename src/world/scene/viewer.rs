//! Gathers the facts about one observer's pairs, and puts them to the rules.

use super::{ActiveFocus, FocusSet, Scene};
use crate::storage::Slot;
use crate::world::pairs::{FEW_SOURCES, Holdings};
use crate::world::rules::{self, Pair, Reason, Root};
use crate::world::store::{Entity, Observer, Store};
use crate::world::units::{Point, Zone, squared_distance};

/// What is known of any pair, with the claim as the last tick left it.
#[inline(always)]
pub(crate) fn facts(
    store: &Store,
    (number, observer): (u32, &Observer),
    slot: Slot,
    entity: &Entity,
) -> Pair {
    let exception = store.exceptions.get(number, slot);
    let rule = exception.and_then(|exception| exception.rule);
    Pair {
        rule,
        is_claimed: exception.map_or(entity.owner == observer.id, |exception| exception.is_claimed),
        is_in_group: entity.group == 0 || observer.groups.binary_search(&entity.group).is_ok(),
        passes_layers: entity.layers.pass(observer.layers, rule),
    }
}

/// A pair's past.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct History {
    pub(crate) is_held: bool,
    /// For how many ticks in a row, just before this one.
    pub(crate) lingered: u32,
}

/// The foci that an observer's distances are measured from: its own or, with none, its sources'.
#[derive(Clone, Copy)]
pub(crate) enum Vantage<'a> {
    One(&'a FocusSet),
    Many(&'a [FocusSet], &'a [u32]),
}

impl<'a> Vantage<'a> {
    #[inline(always)]
    pub(crate) fn only(self) -> Option<&'a ActiveFocus> {
        if let Self::One(set) = self { set.only() } else { None }
    }

    #[inline(always)]
    pub(crate) fn nearest(self, place: (u64, Point)) -> Option<u64> {
        match self {
            Self::One(set) => set.nearest(place),
            Self::Many(sets, numbers) => {
                numbers.iter().filter_map(|&number| sets[number as usize].nearest(place)).min()
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Viewer<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) number: u32,
    pub(crate) observer: &'a Observer,
    pub(crate) foci: &'a FocusSet,
    pub(crate) vantage: Vantage<'a>,
    pub(crate) has_sources: bool,
    /// Whether its holdings count what its sources hold.
    pub(crate) has_counts: bool,
    /// Its only vantage, if every root is known to be in that one's scope. An entity's record is a
    /// cache miss, and need not be read then.
    pub(crate) only_vantage: Option<Point>,
}

impl Scene {
    /// With the foci of the last tick, or of the one under way.
    #[inline(always)]
    pub(crate) fn viewer(&self, number: u32) -> Viewer<'_> {
        let (sets, sources) = (&self.foci.active, self.store.shares.source_count(number));
        let (has_sources, has_counts) = (sources != 0, sources > FEW_SOURCES);
        let foci = &sets[number as usize];
        let vantage = match if has_sources { self.levels.borrowed(number) } else { &[] } {
            [] => Vantage::One(foci),
            &[source] => Vantage::One(&sets[source as usize]),
            sources => Vantage::Many(sets, sources),
        };
        let only_vantage =
            vantage.only().filter(|_| self.spatial.has_one_space()).map(|focus| focus.at);
        let observer = &self.store.observers[number];
        Viewer {
            scene: self,
            number,
            observer,
            foci,
            vantage,
            has_sources,
            has_counts,
            only_vantage,
        }
    }
}

impl Viewer<'_> {
    #[inline(always)]
    pub(crate) fn pair(&self, slot: Slot, entity: &Entity) -> Pair {
        facts(&self.scene.store, (self.number, self.observer), slot, entity)
    }

    /// A root's scope and position.
    #[inline(always)]
    pub(crate) fn place(&self, root: Slot) -> (u64, Point) {
        let entities = &self.scene.store.entities;
        (entities[root].scope, entities.positions.get(root))
    }

    /// The square of a root's distance, as tiers, the budget and the cap measure it.
    #[inline(always)]
    pub(crate) fn nearest(&self, root: Slot) -> Option<u64> {
        match self.only_vantage {
            Some(at) => Some(squared_distance(at, self.scene.store.entities.positions.get(root))),
            None => self.vantage.nearest(self.place(root)),
        }
    }

    /// Whether what distances are measured from may have changed on the tick under way.
    pub(crate) fn has_moved(&self) -> bool {
        self.has_sources && self.foci.is_empty() || self.foci.changed_at == self.scene.ticks as u32
    }

    /// Also returns the zone that the root is in.
    #[inline(always)]
    pub(crate) fn decide_root(
        &self,
        slot: Slot,
        entity: &Entity,
        pair: &Pair,
        history: History,
        holdings: &Holdings,
    ) -> (Reason, Zone) {
        let (store, observer) = (&self.scene.store, self.observer);
        let at = store.entities.positions.get(slot);
        let (looks_into, is_seen, zone) = match self.foci.only() {
            Some(focus) if focus.layers == 0 && focus.scope == entity.scope => {
                let (squared, enter) =
                    (squared_distance(focus.at, at), focus.range.enter(entity.radius));
                (true, pair.passes_layers, Zone::of(squared, enter, store.settings.margin))
            }
            _ => self.sight(entity, pair, at),
        };
        let root = Root {
            reach: entity.reach,
            is_in_scope: looks_into || entity.scope == observer.scope,
            is_shared: self.has_sources && self.is_shared(slot, holdings),
            is_seen,
            zone,
            is_held: history.is_held,
            may_linger: history.lingered < store.settings.linger,
        };
        (rules::decide_root(pair, &root), zone)
    }

    /// Whether a focus looks into a root's scope, whether one sees it, and its zone for those.
    #[inline(never)]
    fn sight(&self, entity: &Entity, pair: &Pair, at: Point) -> (bool, bool, Zone) {
        let (place, margin) = ((entity.scope, at), self.scene.store.settings.margin);
        if self.foci.is_empty() {
            // Between a death and a respawn, what is held lingers around the last foci.
            let zone =
                self.scene.foci.latest(self.number).zone(place, entity.radius, margin, |_| true);
            return (false, false, zone.max(Zone::Linger));
        }
        let passes = |layers| {
            if layers == 0 { pair.passes_layers } else { entity.layers.pass(layers, pair.rule) }
        };
        let only =
            self.foci.only().filter(|focus| focus.scope == entity.scope).map(|focus| focus.layers);
        let layers = || only.into_iter().chain(self.foci.layers_in(entity.scope));
        let is_seen = layers().any(passes);
        let zone = if is_seen {
            self.foci.zone(place, entity.radius, margin, passes)
        } else {
            Zone::Outside
        };
        (is_seen || layers().next().is_some(), is_seen, zone)
    }

    fn is_shared(&self, root: Slot, holdings: &Holdings) -> bool {
        let Scene { store, pairs, .. } = self.scene;
        if self.has_counts {
            return holdings.shared.contains(root);
        }
        store.shares.sources(self.number).any(|source| pairs.read(source).table.contains(root))
    }
}
