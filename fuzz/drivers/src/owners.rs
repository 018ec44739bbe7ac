//! A resolver, with batches of every size that changes the path taken.

#[path = "../../../tests/owners/model.rs"]
mod model;

use std::array;

use nearcast::ffi::library::{NEARCAST_UP_AXIS_Y, NEARCAST_UP_AXIS_Z};
use nearcast::ffi::resolver::*;
use nearcast::owners::{OwnerCandidate, OwnerDefinition, OwnerMatch};
use nearcast::{EntityId, UpAxis};

use crate::host::*;

const LARGEST: f32 = (1u64 << 60) as f32;
const CURVE: u32 = NEARCAST_OWNER_CURVE;
const TEMP: u32 = NEARCAST_OWNER_TEMP;

/// Ways to draw a number: full of ties, spread out, extreme, and decided by rounding.
const NUMBERS: [fn(&mut Host) -> f32; 5] = [
    |host| host.within(2) as f32,
    |host| host.within(30_000) as f32 / 30.0,
    |host| host.pick(&[0.0, -0.0, 1e-45, -1e-30, 1.0, 1.000_000_1, LARGEST, -LARGEST]),
    |host| f32::from_bits(4096f32.to_bits() + host.below(6) as u32) * host.pick(&[1.0, -1.0]),
    |host| host.within(3) as f32 * 2f32.powi(host.within(58) as i32),
];

/// The model scans every owner for a definition, so of a large batch it checks this many pairs.
const PAIRS_CHECKED: usize = 40_000;

pub(crate) struct Trial {
    resolver: nearcast_resolver,
    options: nearcast_resolver_options,
    number: fn(&mut Host) -> f32,
    prefabs: Pool,
}

fn options(host: &mut Host) -> Step<(nearcast_resolver_options, Refusal)> {
    let mut options: nearcast_resolver_options = defaults!(host, nearcast_resolver_options_init)?;
    let extreme = host.extreme_f64() as f32;
    let y_scales = [options.y_scale, 0.0, 0.3, 1.0, 1e-40, extreme];
    let choice = host.below(2 * y_scales.len());
    let (y_scale, up) = (y_scales[choice % y_scales.len()], (choice / y_scales.len()) as u32);
    let not_valid = if up == NEARCAST_UP_AXIS_Y { (0, up) } else { (1, up + 1) };
    let rare = [(2, up), (3, up), (5, up), not_valid, (NEARCAST_MAX_THREADS + 1, up)];
    (options.y_scale, (options.threads, options.up_axis)) =
        (y_scale, host.rarely(6, (1, up), &rare));
    let refusal = invalid(options.up_axis > NEARCAST_UP_AXIS_Z)
        | invalid(!(0.0..=1.0).contains(&options.y_scale) || options.threads == 0)
        | when(options.threads > NEARCAST_MAX_THREADS, NEARCAST_ERROR_LIMIT);
    Ok((options, refusal))
}

/// Gives a row a value that may be out of range.
fn spoil(host: &mut Host, row: &mut nearcast_owner_candidate) {
    let extreme = host.extreme_f64() as f32;
    let number = host.pick(&[extreme, LARGEST.next_up(), -LARGEST.next_up(), -f32::NAN]);
    match host.below(9) {
        axis @ 0..3 => row.position[axis] = number,
        axis @ 3..7 => row.rotation[axis - 3] = number,
        7 => row.flags |= 1 << host.below(32),
        _ => row.entity = 0,
    }
}

fn are_in_range(position: &[f32], rotation: &[f32]) -> bool {
    position.iter().chain(rotation).all(|number| number.abs() <= LARGEST)
}

impl Trial {
    /// Often a near copy of an earlier row, so that every rule and every tie comes up.
    fn row(
        &self,
        host: &mut Host,
        earlier: &[nearcast_owner_candidate],
    ) -> nearcast_owner_candidate {
        let fresh = nearcast_owner_candidate {
            entity: earlier.len() as u64 + 1,
            prefab: self.prefabs.any(host),
            position: array::from_fn(|_| (self.number)(host)),
            rotation: array::from_fn(|_| (self.number)(host)),
            flags: host.rarely(3, CURVE, &[0, 0, TEMP, TEMP | CURVE]),
        };
        let Some(&original) = host.among(earlier.iter()).filter(|_| host.one_in(2)) else {
            return fresh;
        };
        let mut row = nearcast_owner_candidate { entity: fresh.entity, ..original };
        match host.below(8) {
            0 => row.prefab = fresh.prefab,
            1 => row.flags = fresh.flags,
            2 => row.position[1] = fresh.position[1],
            3 => row.rotation[3] = fresh.rotation[3],
            4 => row.rotation = fresh.rotation,
            5 => row.position = row.position.map(|x| if x == 0.0 { -x } else { x }),
            _ => {}
        }
        row
    }

    fn find(&self, host: &mut Host, (owner_count, definition_count): (usize, usize)) -> Step {
        host.spend(2 * (owner_count + definition_count));
        let mut owners = Vec::new();
        host.rows(owner_count, |host| owners.push(self.row(host, &owners)));
        let mut wanted = host.rows(definition_count, |host| {
            let row = self.row(host, &owners);
            let entity = host.rarely(5, 0, &[u64::MAX]);
            nearcast_owner_candidate { entity, flags: row.flags & TEMP, ..row }
        });
        for rows in [&mut owners, &mut wanted] {
            if let Some(row) = host.among(rows.iter_mut()).filter(|_| host.one_in(10)) {
                spoil(host, row);
            }
        }
        let define = |row: &nearcast_owner_candidate| {
            let &nearcast_owner_candidate { entity, prefab, position, rotation, flags } = row;
            nearcast_owner_definition { current_owner: entity, prefab, position, rotation, flags }
        };
        let definitions: Vec<_> = wanted.iter().map(define).collect();

        let is_good = owners.iter().all(|row| {
            let rotation = &row.rotation[..if row.flags & CURVE == 0 { 4 } else { 3 }];
            row.entity != 0 && row.flags <= TEMP | CURVE && are_in_range(&row.position, rotation)
        }) && wanted
            .iter()
            .all(|row| row.flags <= TEMP && are_in_range(&row.position, &row.rotation));
        let mut results = Buffer::new(host, definitions.len());
        let outcome = call!(
            host,
            invalid(!is_good) | results.refusal(),
            nearcast_resolver_find(
                self.resolver,
                &owners[..],
                Rows(owners.len()),
                &definitions[..],
                Rows(definitions.len()),
                &mut results.items[..],
                results.capacity,
                Some(&mut results.count)
            )
        );
        self.check(host, &owners, &wanted, &results.take(outcome)?);
        Ok(())
    }

    fn check(
        &self,
        host: &mut Host,
        owners: &[nearcast_owner_candidate],
        wanted: &[nearcast_owner_candidate],
        results: &[nearcast_owner_result],
    ) {
        let convert = |&nearcast_owner_candidate { entity, prefab, position, rotation, flags }| {
            OwnerCandidate { entity: EntityId(entity), prefab, position, rotation, flags }
        };
        let owners: Vec<_> = owners.iter().map(convert).collect();
        let up_axis = [UpAxis::Y, UpAxis::Z][self.options.up_axis as usize];
        let every = 1 + owners.len() * wanted.len() / PAIRS_CHECKED;
        for row in (host.below(every)..wanted.len()).step_by(every) {
            host.spend(owners.len() / 8);
            let OwnerCandidate { entity, prefab, position, rotation, flags } =
                convert(&wanted[row]);
            let definition =
                OwnerDefinition { current_owner: entity, prefab, position, rotation, flags };
            let (owner, rule) =
                model::resolve(&owners, &definition, (self.options.y_scale, up_axis));
            let (matched, name) = match rule {
                OwnerMatch::Transform => (NEARCAST_OWNER_MATCH_TRANSFORM, "an equal transform"),
                OwnerMatch::Curve => (NEARCAST_OWNER_MATCH_CURVE, "an equal curve"),
                OwnerMatch::Nearest => (NEARCAST_OWNER_MATCH_NEAREST, "a nearest curve"),
                _ => (NEARCAST_OWNER_MATCH_NONE, "no owner"),
            };
            let expected = nearcast_owner_result { owner: owner.0, matched, reserved: 0 };
            assert_eq!(results[row], expected, "row {row}");
            host.reach(name);
        }
    }
}

impl Driver for Trial {
    fn create(host: &mut Host) -> Step<Self> {
        let (mut options, refusal) = options(host)?;
        let resolver = ask!(host, refusal, nearcast_resolver_create(Options(Some(&mut options))))?;
        let prefabs = Pool::new(host, 1);
        Ok(Self { resolver, options, number: NUMBERS[0], prefabs })
    }

    fn step(&mut self, host: &mut Host) -> Step {
        if host.one_in(8) {
            let (mut options, refusal) = options(host)?;
            let given = Options(Some(&mut options));
            call!(host, refusal, nearcast_resolver_configure(self.resolver, given))?;
            self.options = options;
            return Ok(());
        }
        (self.number, self.prefabs.count) = (host.pick(&NUMBERS), host.pick(&[1, 1, 3, 40]));
        let larger = [(700, 66), (90, 200), (20, 1500), (600, 400), (3000, 100)];
        let (owners, definitions) = host.rarely(3, (20, 6), &larger);
        let counts = (host.below(owners), host.below(definitions));
        self.find(host, counts)
    }

    /// A batch that is large enough for threads, and then so many small ones that its memory goes.
    fn spike(&mut self, host: &mut Host) -> Step {
        self.find(host, (5000, 4200))?;
        host.repeat(300, |host| _ = self.find(host, (4, 4)));
        Ok(())
    }

    fn audit(&mut self, host: &mut Host) -> Step {
        self.find(host, (3, 3))
    }

    fn destroy(self, host: &mut Host) {
        destroy!(host, nearcast_resolver_destroy(self.resolver));
    }
}
