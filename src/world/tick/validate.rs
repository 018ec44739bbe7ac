//! Checks every invariant that ties the layers together, by brute force. Panics at the first fault.

use std::iter;

use super::Tick;
use super::decisions::entry;
use super::follow::probes;
use super::prepare::shape;
use crate::bits::Marks;
use crate::storage::{SLOT_BITS, Slot};
use crate::world::pairs::{Holdings, LINGERING};
use crate::world::query::claims::UnitClaims;
use crate::world::rules::{self, Reason};
use crate::world::scene::{ActiveFocus, FocusSet, History, Scene, Viewer};
use crate::world::spatial::Shape;
use crate::world::store::Role;
use crate::world::units::Zone;

impl Tick {
    /// For right after a tick.
    pub(crate) fn validate(&self) {
        let scene = &self.scene;
        assert!(!scene.store.has_edits());
        scene.spatial.validate(&scene.store.entities.positions);
        validate_entities(scene);
        let (mut pairs, mut waiting) = (0, 0);
        for (number, _) in scene.store.observers.iter() {
            let (viewer, holdings) = (scene.viewer(number), scene.pairs.read(number));
            validate_foci(&viewer);
            validate_shared(&viewer, &holdings);
            validate_pairs(&viewer, &holdings);
            let has_updates = self
                .updates
                .as_ref()
                .is_some_and(|updates| updates.validate(number, &holdings.table));
            let has_work = has_updates || holdings.has_waiting() || !holdings.lingerers.is_empty();
            assert!(!has_work || self.awake.contains(&number), "an observer with work sleeps");
            pairs += holdings.table.len();
            waiting += usize::from(holdings.has_waiting());
        }
        assert_eq!((pairs, waiting), (scene.pairs.count, self.waiting_observers));
    }
}

fn validate_entities(scene: &Scene) {
    let (store, entities, mut count) = (&scene.store, &scene.store.entities, 0);
    for (slot, entity) in entities.iter() {
        let carrier = entities.forest().carrier(slot);
        let depth = carrier.map_or(0, |carrier| entities[carrier].depth + 1);
        assert_eq!((entities.get(entity.id), entities.positions.id(slot)), (Some(slot), entity.id));
        assert_eq!(
            (entity.depth, entity.last_depth, entity.role == Role::Root),
            (depth, depth, depth == 0)
        );
        assert_eq!(entities.roots()[slot as usize], entities.root(slot));
        assert_eq!(
            [entity.carries, entities.carries(slot)],
            [entities.forest().has_riders(slot); 2]
        );
        assert!(entities.forest().tree_size(slot) as usize <= scene.largest_unit);
        assert_eq!(
            scene.spatial.shape(slot),
            shape(store, slot).map(|wanted| {
                // An override that ends with its observer leaves the proxy watched, which does no harm.
                let is_watched = wanted.is_watched
                    || scene.spatial.shape(slot).is_some_and(|found| found.is_watched);
                Shape { is_watched, ..wanted }
            })
        );
        for exception in store.exceptions.of_entity(slot) {
            assert!(store.observers[exception.observer].exists());
            assert_eq!(store.exceptions.get(exception.observer, slot), Some(exception));
            assert!(
                exception.rule.is_some()
                    || exception.claimed_riders != 0
                    || exception.counted_by.is_some()
            );
            count += 1;
        }
    }
    assert_eq!((count, entities.iter().count()), (store.exceptions.len(), entities.len()));
}

fn validate_foci(viewer: &Viewer<'_>) {
    let (scene, entities) = (viewer.scene, &viewer.scene.store.entities);
    let (mut foci, mut followed) = (Vec::new(), Vec::new());
    ActiveFocus::resolve(entities, viewer.observer, &mut foci).expect("memory");
    FocusSet::sort(&mut foci);
    assert_eq!(foci.len(), viewer.foci.all().len());
    for (wanted, focus) in foci.iter().zip(viewer.foci.all()) {
        assert_eq!(*focus, ActiveFocus { probes: focus.probes, ..*wanted });
        for probe in probes(focus).map(|probe| scene.spatial.probe(probe)) {
            assert_eq!((probe.at, probe.range, probe.user), (focus.at, focus.range, viewer.number));
        }
    }
    ActiveFocus::list_followed(entities, viewer.observer, &mut Marks::default(), &mut followed)
        .expect("memory");
    assert_eq!(followed, scene.foci.followed[viewer.number as usize]);
}

fn validate_shared(viewer: &Viewer<'_>, holdings: &Holdings) {
    let (scene, shared) = (viewer.scene, &holdings.shared);
    let sources = scene.store.shares.sources(viewer.number).filter(|_| viewer.has_counts);
    let held =
        sources.flat_map(|source| scene.pairs.read(source).table.slots().collect::<Vec<_>>());
    let counted =
        shared.iter().flat_map(|(place, slot)| iter::repeat_n(slot, shared.value(place) as usize));
    assert_eq!(sorted(held), sorted(counted));
}

/// Every pair is what the rules say, and the next tick will hear when that changes.
fn validate_pairs(viewer: &Viewer<'_>, holdings: &Holdings) {
    let (scene, entities, table) = (viewer.scene, &viewer.scene.store.entities, &holdings.table);
    assert!(
        table.slots().chain(holdings.waiting()).all(|slot| entities[slot].role != Role::Removed)
    );
    let flagged = table
        .iter()
        .filter(|(_, entry)| entry & LINGERING != 0)
        .map(|(_, entry)| entry & SLOT_BITS);
    assert_eq!(sorted(flagged), sorted(holdings.lingerers.iter().map(|lingerer| lingerer.slot)));
    let (waiting, mut near, mut claims) =
        (sorted(holdings.waiting()), Vec::new(), UnitClaims::default());
    viewer
        .foci
        .all()
        .iter()
        .for_each(|focus| scene.spatial.list_near(focus.probes[0], &mut near).expect("memory"));
    near.sort_unstable();

    for (root, entity) in entities.iter().filter(|(_, entity)| entity.role == Role::Root) {
        claims.gather(viewer, root).expect("memory");
        let (held, is_waiting) = (table.get(root), waiting.binary_search(&root).is_ok());
        let history = History { is_held: held.is_some(), lingered: 0 };
        let (reason, zone) =
            viewer.decide_root(root, entity, &viewer.pair(root, entity), history, holdings);
        assert!(
            held.is_some() == reason.is_in() || is_waiting,
            "{reason:?} is wrong for {:?}",
            entity.id
        );
        assert!(held.is_none_or(
            |held| !is_waiting && (held & LINGERING != 0) == (reason == Reason::Linger)
        ));
        if zone == Zone::Margin
            && matches!(reason, Reason::Margin | Reason::Far)
            && !is_waiting
            && viewer.foci.only().is_some()
            && viewer.pair(root, entity).passes_layers
        {
            assert_eq!(near.binary_search(&root).is_ok(), held.is_some(), "a margin bit is wrong");
        }
        if (held.is_some() || is_waiting) && reason != Reason::Linger && !viewer.has_sources {
            let mut watchers = Vec::new();
            scene.tell_watchers(&[root], 0, &mut watchers).expect("memory");
            assert!(
                watchers.iter().any(|watcher| watcher.user == viewer.number),
                "a holder is not a watcher"
            );
        }

        for slot in [root].into_iter().chain(entities.descendants(root)) {
            let (entity, held) = (&entities[slot], table.get(slot));
            let pair = viewer.pair(slot, entity);
            assert_eq!(pair.is_claimed, claims.contains(slot), "a claim is wrong");
            let carrier = entities.forest().carrier(slot);
            let reason = carrier
                .map_or(reason, |carrier| rules::decide_passenger(&pair, table.contains(carrier)));
            assert!(slot == root || held.is_some() == reason.is_in(), "a passenger is wrong");
            assert!(
                held.is_none_or(|held| held & !LINGERING == entry(viewer, slot, entity, reason))
            );
        }
    }
}

fn sorted(slots: impl Iterator<Item = Slot>) -> Vec<Slot> {
    let mut slots: Vec<_> = slots.collect();
    slots.sort_unstable();
    slots
}
