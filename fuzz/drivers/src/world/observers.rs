//! Observers, their foci and their overrides.

use nearcast::ffi::world::observers::*;
use nearcast::world::Override;

use super::Trial;
use super::model::{Anchor, Observer, View};
use crate::host::*;

/// In the order of their constants.
pub(super) const OVERRIDES: [Option<Override>; 4] =
    [None, Some(Override::Always), Some(Override::Allow), Some(Override::Never)];

impl Trial {
    fn observer_options(&self, host: &mut Host, rarity: usize) -> nearcast_observer_options {
        nearcast_observer_options {
            size: 0,
            layers: host.rarely(rarity, 3, &[0, 1, 2, 7, u32::MAX]),
            scope: self.scope(host, rarity),
            budget: host.rarely(rarity.min(6), 0, &[1, 2, 3, 20, u32::MAX]),
            reserved: host.rarely(64, 0, &[1]),
        }
    }

    pub(super) fn add_observer(&mut self, host: &mut Host) -> Step {
        let id = if host.one_in(8) {
            self.game.ids.nth(host.below(self.observer_ids + 1))
        } else {
            self.observer_ids += 1;
            self.game.ids.nth(self.observer_ids)
        };
        let mut options = match host.below(8) {
            0 => None,
            1 => Some(defaults!(host, nearcast_observer_options_init)?),
            _ => Some(self.observer_options(host, self.game.rarity)),
        };
        let is_bad = id == 0 || options.is_some_and(|options| options.reserved != 0);
        let exists = when(self.model.observers.contains_key(&id), NEARCAST_ERROR_EXISTS);
        call!(
            host,
            self.busy() | invalid(is_bad).or_else(exists),
            nearcast_world_add_observer(self.world, id, Options(options.as_mut()))
        )?;
        let mut observer = Observer::default();
        if let Some(nearcast_observer_options { layers, scope, budget, .. }) = options {
            let fields = &mut observer.fields;
            (fields.layers, fields.scope, fields.budget) = (layers, scope, budget);
        }
        self.model.observers.insert(id, observer);
        if self.model.update_options.is_some() && host.one_in(2) {
            let _ = self.set_link(host, id);
        }
        self.set_foci_of(host, id)
    }

    pub(super) fn remove_observer(&mut self, host: &mut Host, id: u64) -> Step {
        let refusal = self.busy() | self.no_observer(id);
        call!(host, refusal, nearcast_world_remove_observer(self.world, id))?;
        self.model.remove_observer(id);
        Ok(())
    }

    pub(super) fn change_observer(&mut self, host: &mut Host) -> Step {
        let (world, id, new) = (self.world, self.observer(host), self.observer_options(host, 2));
        let refusal = self.busy() | self.no_observer(id);
        match host.below(6) {
            0 => self.remove_observer(host, id)?,
            1 => {
                call!(host, refusal, nearcast_world_resync(world, id))?;
                self.model.resync(id);
            }
            2 => {
                call!(host, refusal, nearcast_world_set_observer_scope(world, id, new.scope))?;
                self.model.observer(id).fields.scope = new.scope;
            }
            3 => {
                call!(host, refusal, nearcast_world_set_observer_layers(world, id, new.layers))?;
                self.model.observer(id).fields.layers = new.layers;
            }
            _ => {
                call!(host, refusal, nearcast_world_set_observer_budget(world, id, new.budget))?;
                self.model.observer(id).fields.budget = new.budget;
            }
        }
        Ok(())
    }

    pub(super) fn set_foci(&mut self, host: &mut Host) -> Step {
        let id = self.observer(host);
        let Some(observer) = self.model.observers.get(&id).filter(|_| host.one_in(2)) else {
            return self.set_foci_of(host, id);
        };
        // The same foci again, with those that are fixed a little further on, as a camera's are.
        let follow = |&View { anchor, radius, .. }: &View| {
            let focus = nearcast_focus { radius: self.scale.units(radius), ..Default::default() };
            match anchor {
                Anchor::Follows(entity) => nearcast_focus { entity, ..focus },
                Anchor::At(at) => {
                    let to = self.onward(host, at, self.game.radius / 8 + 1);
                    nearcast_focus { position: self.scale.position(to), is_fixed: 1, ..focus }
                }
            }
        };
        let foci: Vec<_> = observer.views.iter().map(follow).collect();
        self.send_foci(host, id, &foci)
    }

    fn set_foci_of(&mut self, host: &mut Host, id: u64) -> Step {
        let count = host.rarely(self.game.rarity.min(8), 1, &[2, 2, 3, 0, 5, 16, 17]);
        let foci = host.rows(count, |host| {
            let at = self.anywhere(host);
            nearcast_focus {
                entity: self.entity(host),
                radius: self.own_radius(host),
                position: self.position(host, at),
                is_fixed: if host.one_in(250) { 2 } else { host.pick(&[0, 1]) },
                reserved: host.rarely(250, 0, &[1]),
            }
        });
        self.send_foci(host, id, &foci)
    }

    fn send_foci(&mut self, host: &mut Host, id: u64, foci: &[nearcast_focus]) -> Step {
        let in_steps = |focus: &nearcast_focus| {
            let anchor = match (focus.is_fixed, focus.entity, focus.reserved) {
                (0, 1.., 0) => Anchor::Follows(focus.entity),
                (1, _, 0) => Anchor::At(self.scale.point(focus.position)?),
                _ => return None,
            };
            Some(View::focus(anchor, self.scale.own_radius(focus.radius)?))
        };
        let checked: Option<Vec<_>> = foci.iter().map(in_steps).collect();
        let is_bad = checked.is_none() || foci.len() > NEARCAST_MAX_FOCI as usize;
        call!(
            host,
            self.busy() | invalid(is_bad).or_else(self.no_observer(id)),
            nearcast_world_set_foci(self.world, id, foci, foci.len())
        )?;
        host.reach_if(foci.len() == NEARCAST_MAX_FOCI as usize, "the most foci");
        self.model.observer(id).views = checked.unwrap();
        Ok(())
    }

    pub(super) fn get_observer(&self, host: &mut Host, id: u64) -> Step {
        let refusal = self.busy() | self.no_observer(id);
        let (mut info, size) = (blank(), size_of::<nearcast_observer_info>());
        call!(host, refusal, nearcast_world_get_observer(self.world, id, &mut info, Size(size)))?;
        let observer = &self.model.observers[&id];
        let expected = nearcast_observer_info {
            size: size as u32,
            layers: observer.fields.layers,
            scope: observer.fields.scope,
            budget: observer.fields.budget,
            cap: observer.cap,
            cap_layers: observer.cap_layers,
            view_count: observer.views.len() as u32,
            group_count: observer.groups.len() as u32,
            source_count: observer.sources.len() as u32,
            held_count: self.model.held(id).len() as u64,
        };
        assert_eq!(expected, info, "observer {id}");
        Ok(())
    }

    pub(super) fn set_override(&mut self, host: &mut Host) -> Step {
        let (observer, entity) = (self.observer(host), self.entity(host));
        let constant = if host.one_in(32) { 4 } else { host.below(4) };
        let (rule, missing) =
            (OVERRIDES.get(constant), self.no_observer(observer) | self.no_entity(entity));
        call!(
            host,
            self.busy() | invalid(rule.is_none()).or_else(missing),
            nearcast_world_set_override(self.world, observer, entity, constant as u32)
        )?;
        self.model.set_override(observer, entity, *rule.unwrap());
        Ok(())
    }
}
