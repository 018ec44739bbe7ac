//! Entities, their fields and their carriers.

use nearcast::ErrorKind;
use nearcast::ffi::world::entities::*;
use nearcast::ffi::world::entity_options::nearcast_entity_options;
use nearcast::world::{EntityOptions, ObserverId, Reach};

use super::Trial;
use super::model::{EDGE, Point};
use crate::host::*;

/// In the order of their constants.
const REACHES: [Reach; 3] = [Reach::Near, Reach::Scope, Reach::World];

impl Trial {
    pub(super) fn in_steps(&self, options: nearcast_entity_options) -> Option<EntityOptions> {
        let mut fields = EntityOptions::default();
        fields.radius = self.scale.own_radius(options.radius)? as f64;
        fields.reach = *REACHES.get(options.reach as usize)?;
        (fields.scope, fields.owner) = (options.scope, ObserverId(options.owner));
        (fields.layers, fields.required_layers) = (options.layers, options.required_layers);
        fields.group = options.group;
        Some(fields)
    }

    pub(super) fn add_entity(&mut self, host: &mut Host, at: Option<Point>) -> Step {
        let id = if host.one_in(8) {
            self.game.ids.nth(host.below(self.entity_ids + 1))
        } else {
            self.entity_ids += 1;
            self.game.ids.nth(self.entity_ids)
        };
        let at = at.unwrap_or_else(|| self.anywhere(host));
        self.add_entity_as(host, id, at)
    }

    fn add_entity_as(&mut self, host: &mut Host, id: u64, at: Point) -> Step {
        let [x, y, z] = self.position(host, at);
        let mut options = match host.below(8) {
            0 => None,
            1 => Some(defaults!(host, nearcast_entity_options_init)?),
            _ => Some(self.entity_options(host, self.game.rarity)),
        };
        let fields = options.map_or(Some(EntityOptions::default()), |given| self.in_steps(given));
        let checked = self.scale.point([x, y, z]).zip(fields).filter(|_| id != 0);
        let exists = when(self.model.entities.contains_key(&id), NEARCAST_ERROR_EXISTS);
        call!(
            host,
            self.busy() | invalid(checked.is_none()).or_else(exists),
            nearcast_world_add_entity(self.world, id, x, y, z, Options(options.as_mut()))
        )?;
        let (at, fields) = checked.unwrap();
        self.model.add(id, at, fields);
        Ok(())
    }

    /// Adds entities all over, or in a heap that overfills a cell.
    pub(super) fn add_crowd(&mut self, host: &mut Host, count: usize) {
        let centre = self.anywhere(host);
        let heap = host.pick(&[None, None, Some(0), Some(self.game.radius / 8)]);
        host.reach_if(heap.is_some() && count > 64, "a heap of entities");
        host.repeat(count, |host| {
            let at = heap.map(|spread| self.onward(host, centre, spread));
            let _ = self.add_entity(host, at);
        });
    }

    /// Adds roots in cells of their own, which take the most memory, and returns their ids.
    pub(super) fn add_strangers(&mut self, host: &mut Host, count: usize) -> Vec<u64> {
        let mut added = Vec::new();
        host.repeat(count, |host| {
            let id = self.game.ids.nth(20_000 + added.len());
            let at = [(); 3].map(|()| host.within(EDGE));
            added.extend(self.add_entity_as(host, id, at).map(|()| id));
        });
        added
    }

    pub(super) fn remove_entity(&mut self, host: &mut Host) -> Step {
        let id = self.entity(host);
        self.remove(host, id)
    }

    pub(super) fn remove(&mut self, host: &mut Host, id: u64) -> Step {
        host.spend(self.model.entities.len() / 8);
        call!(
            host,
            self.busy() | self.no_entity(id),
            nearcast_world_remove_entity(self.world, id)
        )?;
        self.model.remove(id);
        Ok(())
    }

    pub(super) fn replace_entity(&mut self, host: &mut Host) -> Step {
        let id = self.entity(host);
        let at = self.onward(host, self.place_of(id), 1);
        self.remove(host, id)?;
        self.add_entity_as(host, id, at)
    }

    pub(super) fn set_carrier(&mut self, host: &mut Host) -> Step {
        let id = self.entity(host);
        if !host.one_in(3) {
            let carrier = self.entity(host);
            return self.board(host, id, carrier);
        }
        let riders = self.model.entities.iter().filter(|(_, entity)| entity.carrier.is_some());
        let riders: Vec<u64> = riders.map(|(&rider, _)| rider).collect();
        let rider = host.among(riders.into_iter()).unwrap_or(id);
        self.board(host, rider, 0)
    }

    /// What some rows of entity and carrier earn.
    pub(super) fn bad_carriers(&self, rows: &[(u64, u64)]) -> Refusal {
        match self.model.check_carriers(rows) {
            Some((ErrorKind::Cycle, _)) => Refusal::of(NEARCAST_ERROR_CYCLE),
            bad => unknown(bad.is_some()),
        }
    }

    fn board(&mut self, host: &mut Host, id: u64, carrier: u64) -> Step {
        let refusal = self.busy() | self.bad_carriers(&[(id, carrier)]);
        call!(host, refusal, nearcast_world_set_carrier(self.world, id, carrier))?;
        self.model.set_carrier(id, carrier);
        host.reach_if(self.model.chain(id).count() > 6, "a deep passenger");
        Ok(())
    }

    /// Many calls of one kind between two ticks.
    pub(super) fn change_many(&mut self, host: &mut Host) {
        let count = host.pick(&[4, 10, 40, 100]);
        let mut carrier = self.entity(host);
        match host.below(8) {
            0 | 1 => self.add_crowd(host, count),
            2 => host.repeat(count, |host| _ = self.remove_entity(host)),
            3 => host.repeat(count / 2, |host| _ = self.add_observer(host)),
            4 => host.repeat(count, |host| _ = self.set_foci(host)),
            5 => host.repeat(count, |host| _ = self.edit(host)),
            shape => host.repeat(count.min(if shape == 6 { 12 } else { 40 }), |host| {
                let rider = self.entity(host);
                if self.board(host, rider, carrier).is_ok() && shape == 6 {
                    carrier = rider;
                }
            }),
        }
    }

    pub(super) fn set_entity_field(&mut self, host: &mut Host) -> Step {
        let (world, id, new) = (self.world, self.entity(host), self.entity_options(host, 2));
        let entity = self.model.entities.get(&id);
        let mut fields = entity.map(|entity| entity.fields).unwrap_or_default();
        let earned = |is_bad| self.busy() | invalid(is_bad).or_else(self.no_entity(id));
        match host.below(7) {
            0 => {
                let rides = entity.is_some_and(|entity| entity.carrier.is_some());
                let refusal = earned(false) | when(rides, NEARCAST_ERROR_CARRIED);
                call!(host, refusal, nearcast_world_set_entity_scope(world, id, new.scope))?;
                fields.scope = new.scope;
            }
            1 => {
                let steps = self.scale.own_radius(new.radius);
                let refusal = earned(steps.is_none());
                call!(host, refusal, nearcast_world_set_entity_radius(world, id, new.radius))?;
                fields.radius = steps.unwrap() as f64;
            }
            2 => {
                let reach = REACHES.get(new.reach as usize);
                let refusal = earned(reach.is_none());
                call!(host, refusal, nearcast_world_set_entity_reach(world, id, new.reach))?;
                fields.reach = *reach.unwrap();
            }
            3 => {
                call!(host, earned(false), nearcast_world_set_entity_owner(world, id, new.owner))?;
                fields.owner = ObserverId(new.owner);
            }
            4 => {
                call!(host, earned(false), nearcast_world_set_entity_group(world, id, new.group))?;
                fields.group = new.group;
            }
            5 => {
                fields.layers = new.layers;
                call!(
                    host,
                    earned(false),
                    nearcast_world_set_entity_layers(world, id, new.layers)
                )?;
            }
            _ => {
                fields.required_layers = new.required_layers;
                call!(
                    host,
                    earned(false),
                    nearcast_world_set_entity_required_layers(world, id, new.required_layers)
                )?;
            }
        }
        self.model.set_fields(id, fields);
        Ok(())
    }

    pub(super) fn get_entity(&self, host: &mut Host, id: u64) -> Step {
        let refusal = self.busy() | self.no_entity(id);
        let (mut info, size) = (blank(), size_of::<nearcast_entity_info>());
        call!(host, refusal, nearcast_world_get_entity(self.world, id, &mut info, Size(size)))?;
        let (entity, root) = (&self.model.entities[&id], self.model.root(id));
        let expected = nearcast_entity_info {
            size: size as u32,
            position: self.scale.position(self.scale.flattened(self.place_of(id))),
            carrier: entity.carrier.unwrap_or(0),
            root,
            scope: self.model.entities[&root].fields.scope,
            owner: entity.fields.owner.0,
            radius: self.scale.units(entity.fields.radius as i64),
            layers: entity.fields.layers,
            required_layers: entity.fields.required_layers,
            reach: REACHES.iter().position(|&reach| reach == entity.fields.reach).unwrap() as u32,
            group: entity.fields.group,
            weight: entity.weight,
            reserved: 0,
        };
        assert_eq!(expected, info, "entity {id}");
        Ok(())
    }
}
