//! Moves observers' foci, and their probes, to where their views now are.

use crate::bits::Marks;
use crate::storage::{NONE, Slot};
use crate::world::scene::{ActiveFocus, FocusSet, Scene};
use crate::world::spatial::{Hit, Probe, Spatial};
use crate::{EntityId, Result, memory};

#[derive(Debug, Default)]
pub(super) struct Follower {
    foci: Vec<ActiveFocus>,
    scopes: Vec<u64>,
    followed: Vec<Slot>,
    seen: Marks,
}

/// Lists the `claims` that may have changed. Returns whether some observer has gained its first
/// active focus, or lost its last.
pub(super) fn update_foci(
    scene: &mut Scene,
    follower: &mut Follower,
    claims: &mut Vec<(u32, Slot)>,
    hits: &mut Vec<Hit>,
) -> Result<bool> {
    let mut followers = std::mem::take(&mut scene.foci.followers);
    let mut has_vantage_changed = false;
    let mut renew = |scene: &mut Scene, number: u32| -> Result<()> {
        let was_empty = scene.foci.active[number as usize].is_empty();
        follower.resolve(scene, number, hits)?;
        has_vantage_changed |= scene.foci.active[number as usize].is_empty() != was_empty;
        follower.list_followed(scene, number, claims)
    };
    for index in 0..scene.store.observers.changed().list().len() {
        let number = scene.store.observers.changed().list()[index];
        let observer = &scene.store.observers[number];
        if observer.edits.views {
            followers.set(number, observer.views.iter().any(|view| view.follows != EntityId::NONE));
            renew(scene, number)?;
        }
    }

    let has_changes = !scene.store.entities.changed().is_empty();
    let is_still = !has_changes && scene.store.entities.positions.moved.is_empty();
    for number in (!is_still).then(|| followers.iter()).into_iter().flatten() {
        let (entities, observers) = (&scene.store.entities, &scene.store.observers);
        if observers.changed().contains(number) && observers[number].edits.views {
            continue;
        }
        let set = &mut scene.foci.active[number as usize];
        let is_stale = |focus: &ActiveFocus| {
            let (changed, relinked) = (entities.changed(), entities.relinked());
            changed.contains(focus.followed)
                || changed.contains(focus.root)
                || relinked.contains(focus.followed)
        };
        if has_changes
            && (scene.foci.has_inactive[number as usize] || set.all().iter().any(is_stale))
        {
            renew(scene, number)?;
            continue;
        }
        let mut has_moved = false;
        for focus in set.all_mut().iter_mut().filter(|focus| focus.root != 0) {
            let at = entities.positions.get(focus.root);
            if at != focus.at {
                (focus.at, has_moved) = (at, true);
                probes(focus).for_each(|probe| scene.spatial.move_probe(probe, at));
            }
        }
        if has_moved {
            set.changed_at = scene.ticks as u32;
            set.index()?;
        }
    }
    scene.foci.followers = followers;
    Ok(has_vantage_changed)
}

#[inline(always)]
pub(super) fn probes(focus: &ActiveFocus) -> impl Iterator<Item = u32> + use<> {
    focus.probes.into_iter().filter(|&probe| probe != NONE)
}

fn remove_probes(spatial: &mut Spatial, focus: &ActiveFocus, hits: &mut Vec<Hit>) -> Result<()> {
    probes(focus).try_for_each(|probe| spatial.remove_probe(probe, hits))
}

impl Follower {
    /// A focus that is like one of the last tick's takes over its probes, and so its bits.
    fn resolve(&mut self, scene: &mut Scene, number: u32, hits: &mut Vec<Hit>) -> Result<()> {
        let Scene { store, spatial, foci, audience, .. } = scene;
        let (observer, index) = (&store.observers[number], number as usize);
        self.foci.clear();
        foci.has_inactive[index] = ActiveFocus::resolve(&store.entities, observer, &mut self.foci)?;
        FocusSet::sort(&mut self.foci);

        // An only focus is the same one, whatever it now follows.
        let is_only = self.foci.len() == 1 && foci.active[index].only().is_some();
        let key = |focus: &ActiveFocus| {
            if is_only { (focus.scope, focus.layers, 0) } else { focus.key() }
        };
        let mut olds = foci.active[index].all().iter().peekable();
        for focus in &mut self.foci {
            while let Some(old) = olds.next_if(|old| key(old) < key(focus)) {
                remove_probes(spatial, old, hits)?;
            }
            if let Some(old) = olds.next_if(|old| key(old) == key(focus)) {
                focus.probes = old.probes;
                probes(old)
                    .filter(|_| old.at != focus.at)
                    .for_each(|probe| spatial.move_probe(probe, focus.at));
                probes(old)
                    .filter(|_| old.range != focus.range)
                    .for_each(|probe| spatial.set_range(probe, focus.range));
                continue;
            }
            let probe = Probe {
                at: focus.at,
                range: focus.range,
                margin: store.settings.margin,
                user: number,
            };
            focus.probes[0] = spatial.add_probe(focus.scope, probe)?;
            if focus.layers != 0 && probe.margin != 0 {
                focus.probes[1] = spatial.add_probe(focus.scope, Probe { margin: 0, ..probe })?;
            }
        }
        olds.try_for_each(|old| remove_probes(spatial, old, hits))?;

        let (active, last) = (&mut foci.active[index], &mut foci.last[index]);
        if !observer.exists() {
            last.assign(&[])?;
        } else if self.foci.is_empty() && !active.is_empty() {
            last.assign(active.all())?;
            last.index()?;
        }
        if active.all() != self.foci {
            active.assign(&self.foci)?;
            active.index()?;
            active.changed_at = scene.ticks as u32;
        }

        self.scopes.clear();
        let own = observer.exists().then_some(observer.scope);
        memory::extend(&mut self.scopes, self.foci.iter().map(|focus| focus.scope).chain(own))?;
        self.scopes.sort_unstable();
        self.scopes.dedup();
        if audience.set_scopes(number, &self.scopes)? {
            store.observers.edit(number).edits.everything = true;
        }
        Ok(())
    }

    fn list_followed(
        &mut self,
        scene: &mut Scene,
        number: u32,
        claims: &mut Vec<(u32, Slot)>,
    ) -> Result<()> {
        let (store, followed) = (&scene.store, &mut scene.foci.followed[number as usize]);
        ActiveFocus::list_followed(
            &store.entities,
            &store.observers[number],
            &mut self.seen,
            &mut self.followed,
        )?;
        if *followed != self.followed {
            let carriers =
                followed.iter().chain(&self.followed).filter(|&&slot| store.entities.carries(slot));
            memory::extend(claims, carriers.map(|&slot| (number, slot)))?;
            followed.clear();
            memory::extend(followed, self.followed.iter().copied())?;
        }
        Ok(())
    }
}
