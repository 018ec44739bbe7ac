//! Views, shares, groups and caps.

use std::collections::BTreeSet;

use nearcast::ffi::world::views::*;

use super::Trial;
use super::model::{Anchor, View};
use crate::host::*;

impl Trial {
    pub(super) fn set_views(&mut self, host: &mut Host) -> Step {
        let (id, count) = (self.observer(host), host.pick(&[1, 1, 2, 3, 0, 17, 40]));
        // One bad view refuses them all, so most long lists are of good ones only.
        let keeps_bad = count < 4 || host.one_in(8);
        let mut views = host.rows(count, |host| self.view(host));
        views.retain(|view| keeps_bad || self.view_in_steps(view).is_some());
        let checked: Option<Vec<_>> = views.iter().map(|view| self.view_in_steps(view)).collect();
        call!(
            host,
            self.busy() | invalid(checked.is_none()).or_else(self.no_observer(id)),
            nearcast_world_set_views(self.world, id, &views[..], views.len())
        )?;
        host.reach_if(views.len() > 16, "many views");
        self.model.observer(id).views = checked.unwrap();
        Ok(())
    }

    fn view(&self, host: &mut Host) -> nearcast_view {
        let (at, rarity, extreme) =
            (self.anywhere(host), self.game.rarity.min(4), host.extreme_f64());
        let scale = host.rarely(rarity, 0.0, &[1.0, 0.5, 1.004, 2.7, 1.0 / 256.0, 256.0]);
        let is_fixed = if host.one_in(250) { 2 } else { host.pick(&[0, 1]) };
        let has_own_scope = if host.one_in(250) { 2 } else { host.one_in(rarity).into() };
        nearcast_view {
            entity: self.entity(host),
            radius: self.own_radius(host),
            position: self.position(host, at),
            scope: if is_fixed == 1 && has_own_scope == 1 || host.one_in(100) {
                self.scope(host, 2)
            } else {
                0
            },
            scale: host.rarely(40, scale, &[extreme, 0.0039, 256.001]),
            limit: self.own_radius(host),
            layers: host.rarely(rarity, 0, &[1, 2, 6, 1 << 31]),
            is_fixed,
            has_own_scope,
            reserved: host.rarely(250, 0, &[1]),
        }
    }

    fn view_in_steps(&self, view: &nearcast_view) -> Option<View> {
        let anchor = match (view.is_fixed, view.entity, view.has_own_scope, view.reserved) {
            (0, 1.., 0 | 1, 0) => Anchor::Follows(view.entity),
            (1, _, 0 | 1, 0) => Anchor::At(self.scale.point(view.position)?),
            _ => return None,
        };
        if view.scope != 0 && view.is_fixed + view.has_own_scope != 2 {
            return None;
        }
        let scale = if view.scale.to_bits() == 0 { 256.0 } else { view.scale * 256.0 };
        Some(View {
            anchor,
            radius: self.scale.own_radius(view.radius)?,
            scope: (view.has_own_scope == 1).then_some(view.scope),
            layers: view.layers,
            scale: (1.0..=65_536.0).contains(&scale).then_some(scale as i64)?,
            limit: self.scale.own_radius(view.limit)?,
        })
    }

    pub(super) fn share(&mut self, host: &mut Host) -> Step {
        let (id, source) = (self.observer(host), self.observer(host));
        let missing = self.no_observer(id) | self.no_observer(source);
        let loops = missing == Refusal::NONE && self.model.upstream(source).contains(&id);
        let refusal = self.busy() | missing | when(loops, NEARCAST_ERROR_CYCLE);
        call!(host, refusal, nearcast_world_share(self.world, id, source))?;
        host.reach_if(self.model.upstream(source).len() > 2, "a source with sources");
        self.model.observer(id).sources.insert(source);
        Ok(())
    }

    pub(super) fn unshare(&mut self, host: &mut Host) -> Step {
        let (id, other) = (self.observer(host), self.observer(host));
        let sources = self.model.observers.get(&id).map(|observer| observer.sources.iter());
        let source = sources.and_then(|sources| host.among(sources)).map_or(other, |&it| it);
        let refusal = self.busy() | self.no_observer(id) | self.no_observer(source);
        call!(host, refusal, nearcast_world_unshare(self.world, id, source))?;
        self.model.observer(id).sources.remove(&source);
        Ok(())
    }

    pub(super) fn set_groups(&mut self, host: &mut Host) -> Step {
        let (id, count) = (self.observer(host), host.below(4));
        let groups = host.rows(count, |host| host.pick(&[1, 1, 2, 2, u64::MAX, u64::MAX, 9, 0]));
        call!(
            host,
            self.busy() | invalid(groups.contains(&0)).or_else(self.no_observer(id)),
            nearcast_world_set_observer_groups(self.world, id, &groups[..], Rows(groups.len()))
        )?;
        self.model.observer(id).groups = BTreeSet::from_iter(groups);
        Ok(())
    }

    pub(super) fn set_cap(&mut self, host: &mut Host) -> Step {
        let (id, count) = (self.observer(host), host.pick(&[2, 1, 0, 5, 20, u32::MAX]));
        let layers = host.rarely(4, u32::MAX, &[0, 1, 2]);
        let refusal = self.busy() | self.no_observer(id);
        call!(host, refusal, nearcast_world_set_observer_cap(self.world, id, count, layers))?;
        let observer = self.model.observer(id);
        (observer.cap, observer.cap_layers) = (count, layers);
        Ok(())
    }
}
