//! Batches that take effect whole or not at all.

use nearcast::ffi::world::batches::*;
use nearcast::ffi::world::entities::nearcast_world_set_carriers;
use nearcast::ffi::world::entity_options::nearcast_entity_options;
use nearcast::ffi::world::observers::{nearcast_override, nearcast_world_set_overrides};
use nearcast::world::EntityOptions;

use super::Trial;
use super::observers::OVERRIDES;
use crate::host::*;

impl Trial {
    pub(super) fn add_batch(&mut self, host: &mut Host) -> Step {
        let count = host.pick(&[2, 1, 0, 5, 20]);
        let ids = host.rows(count, |host| {
            self.entity_ids += 1;
            let number =
                if host.one_in(24) { host.below(self.entity_ids) } else { self.entity_ids };
            self.game.ids.nth(number)
        });
        let mut positions = host.rows(ids.len(), |host| {
            let at = self.anywhere(host);
            self.position(host, at)
        });
        let size = size_of::<nearcast_entity_options>();
        // None, one for all, or one for each row.
        let (option_count, stride) = host.pick(&[(ids.len(), size), (1, 0), (0, 0), (0, size)]);
        let options = host.rows(option_count, |host| nearcast_entity_options {
            size: size as u32,
            ..self.entity_options(host, self.game.rarity)
        });
        let floats = host.one_in(3).then(|| narrow(&mut positions));

        let fields_of = |row: usize| match options.get(if stride == 0 { 0 } else { row }) {
            Some(&given) => self.in_steps(given),
            None => Some(EntityOptions::default()),
        };
        let check = |row: usize| self.scale.point(positions[row]).zip(fields_of(row));
        let rows: Vec<_> = (0..ids.len()).map(check).collect();
        let row_refusal = |(row, id): (usize, &u64)| {
            let exists = self.model.entities.contains_key(id) || ids[..row].contains(id);
            invalid(rows[row].is_none() || *id == 0).or_else(when(exists, NEARCAST_ERROR_EXISTS))
        };
        let first_bad =
            ids.iter().enumerate().map(row_refusal).fold(Refusal::NONE, Refusal::or_else);
        // A constant out of range is found before any row goes to the world.
        let refusal = invalid(options.iter().any(|given| given.reach > 2)) | first_bad;

        let id_rows = Strided::new(host, &ids);
        macro_rules! send {
            ($function:ident, $positions:expr) => {{
                let positions = Strided::new(host, $positions);
                call!(
                    host,
                    self.busy() | id_rows.refusal | positions.refusal | refusal,
                    $function(
                        self.world,
                        id_rows.first(),
                        id_rows.stride,
                        positions.first(),
                        positions.stride,
                        Some(&options[..]),
                        stride,
                        Rows(ids.len())
                    )
                )?
            }};
        }
        match floats {
            Some(floats) => send!(nearcast_world_add_entities_f32, &floats),
            None => send!(nearcast_world_add_entities_f64, &positions),
        }
        for (id, (at, fields)) in ids.into_iter().zip(rows.into_iter().flatten()) {
            self.model.add(id, at, fields);
        }
        Ok(())
    }

    pub(super) fn remove_batch(&mut self, host: &mut Host) -> Step {
        let count = host.pick(&[2, 1, 0, 3, 6]);
        let ids = host.rows(count, |host| self.entity(host));
        host.spend(ids.len() * self.model.entities.len() / 8);
        let is_bad = |(row, id): (usize, &u64)| {
            !self.model.entities.contains_key(id) || ids[..row].contains(id)
        };
        call!(
            host,
            self.busy() | unknown(ids.iter().enumerate().any(is_bad)),
            nearcast_world_remove_entities(self.world, &ids[..], Rows(ids.len()))
        )?;
        ids.into_iter().for_each(|id| self.model.remove(id));
        Ok(())
    }

    /// The rows are about a few entities, so that they bear on each other.
    pub(super) fn set_carriers(&mut self, host: &mut Host) -> Step {
        let (mut few, count) =
            (host.rows(5, |host| self.entity(host)), host.pick(&[2, 1, 0, 3, 6]));
        few.push(0);
        let rows = host.rows(count, |host| (host.pick(&few[..5]), host.pick(&few)));
        let (ids, carriers): (Vec<u64>, Vec<u64>) = rows.iter().copied().unzip();
        call!(
            host,
            self.busy() | self.bad_carriers(&rows),
            nearcast_world_set_carriers(self.world, &ids[..], &carriers[..], Rows(count))
        )?;
        rows.into_iter().for_each(|(id, carrier)| self.model.set_carrier(id, carrier));
        Ok(())
    }

    pub(super) fn set_overrides(&mut self, host: &mut Host) -> Step {
        let count = host.pick(&[2, 1, 0, 3, 6]);
        let rows = host.rows(count, |host| nearcast_override {
            observer: self.observer(host),
            entity: self.entity(host),
            rule: if host.one_in(64) { 4 } else { host.below(4) as u32 },
            reserved: host.rarely(100, 0, &[1]),
        });
        let is_bad = rows.iter().any(|row| row.rule > 3 || row.reserved != 0);
        let missing = rows.iter().fold(Refusal::NONE, |missing, row| {
            missing | self.no_observer(row.observer) | self.no_entity(row.entity)
        });
        call!(
            host,
            self.busy() | invalid(is_bad).or_else(missing),
            nearcast_world_set_overrides(self.world, &rows[..], Rows(count))
        )?;
        for row in rows {
            self.model.set_override(row.observer, row.entity, OVERRIDES[row.rule as usize]);
        }
        Ok(())
    }
}
