//! Adding and removing entities in batches.

use nearcast::ffi::world::batches::*;
use nearcast::ffi::world::entities::nearcast_entity_options;
use nearcast::world::EntityOptions;

use super::Trial;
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
}
