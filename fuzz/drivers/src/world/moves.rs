//! Position batches, and the origin.

use nearcast::ffi::world::entities::*;

use super::Trial;
use super::scale::Scale;
use crate::host::*;

type Row = (u64, [f64; 3]);

impl Trial {
    fn stride(&self, host: &mut Host) -> i64 {
        let radius = self.game.radius;
        host.pick(&[radius / 5 + 1, radius / 5 + 1, radius / 50 + 1, 1, radius])
    }

    fn row(&self, host: &mut Host, id: u64, stride: i64) -> Row {
        let to = self.onward(host, self.place_of(id), stride);
        (id, self.position(host, to))
    }

    pub(super) fn move_few(&mut self, host: &mut Host) -> Step {
        let (count, stride) = (host.pick(&[1, 1, 2, 3, 6, 0]), self.stride(host));
        let rows = host.rows(count, |host| {
            let id = self.entity(host);
            self.row(host, id, stride)
        });
        self.set_positions(host, &rows)
    }

    /// Sends every entity, mostly in the same order as last time. Perhaps only a few have moved.
    pub(super) fn move_many(&mut self, host: &mut Host) -> Step {
        let (stride, movers) = (self.stride(host), host.pick(&[1, 1, 4, 30]));
        let strays = host.rarely(4, NEVER, &[3, 20]);
        let mut ids = self.model.entities.keys().copied();
        let mut rows = host.rows(ids.len(), |host| {
            let usual = ids.next().unwrap();
            let id = if host.one_in(strays) { self.entity(host) } else { usual };
            match host.one_in(movers) {
                true => self.row(host, id, stride),
                false => (id, self.scale.position(self.place_of(id))),
            }
        });
        let cut = host.below(rows.len() + 1);
        match host.below(12) {
            0..8 => {}
            8 => rows.reverse(),
            9 => rows.rotate_left(cut),
            10 => rows.extend_from_within(cut..),
            _ => self.set_positions(host, &rows.split_off(cut))?,
        }
        self.set_positions(host, &rows)
    }

    fn set_positions(&mut self, host: &mut Host, rows: &[Row]) -> Step {
        let (ids, mut positions): (Vec<u64>, Vec<[f64; 3]>) = rows.iter().copied().unzip();
        let id_rows = Strided::new(host, &ids);
        let mut report = host.optional();
        macro_rules! send {
            ($function:ident, $positions:expr) => {{
                let positions = Strided::new(host, $positions);
                call!(
                    host,
                    self.busy() | id_rows.refusal | positions.refusal,
                    $function(
                        self.world,
                        id_rows.first(),
                        id_rows.stride,
                        positions.first(),
                        positions.stride,
                        Rows(rows.len()),
                        report.as_mut()
                    )
                )?
            }};
        }
        if host.one_in(3) {
            send!(nearcast_world_set_positions_f32, &narrow(&mut positions));
        } else {
            send!(nearcast_world_set_positions_f64, &positions);
        }

        let apply = |(id, position)| match self.scale.point(position) {
            Some(at) => {
                if self.model.entities.contains_key(&id) {
                    self.model.set_position(id, at);
                }
                self.no_entity(id)
            }
            None => invalid(true),
        };
        let refusals: Vec<_> = ids.into_iter().zip(positions).map(apply).collect();
        self.rows_skipped += refusals.iter().filter(|&&it| it != Refusal::NONE).count() as u64;
        check_report(report, &refusals);
        Ok(())
    }

    pub(super) fn set_origin(&mut self, host: &mut Host) -> Step {
        let absolute = Scale { origin: [0; 3], ..self.scale };
        let mut origin = absolute.position(self.anywhere(host));
        if host.one_in(4) {
            origin[host.below(3)] = host.extreme_f64();
        }
        let ([x, y, z], steps) = (origin, absolute.point(origin));
        let refusal = self.busy() | invalid(steps.is_none());
        call!(host, refusal, nearcast_world_set_origin(self.world, x, y, z))?;
        self.scale.origin = absolute.flattened(steps.unwrap());
        Ok(())
    }
}
