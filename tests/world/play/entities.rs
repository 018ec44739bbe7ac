//! Calls that change entities.

use nearcast::{EntityId, ErrorKind};

use super::{Play, real};

impl Play {
    pub(super) fn add_entity(&mut self, id: u64) {
        let (at, fields) = (self.place(), self.entity_fields());
        self.all(|world| world.add_entity(EntityId(id), real(at), &fields));
        self.model.add(id, at, fields);
        if self.game.weight != 1 {
            self.set_weight(id);
        }
    }

    /// Removes those of a few ids that exist, and adds most of the ids again.
    pub(super) fn replace_in_batches(&mut self) {
        let numbers = (1..=self.random.u64(1..=self.game.entity_ids)).rev().take(4);
        let mut ids = Vec::from_iter(numbers.map(|number| EntityId(self.nth_entity(number))));
        self.random.shuffle(&mut ids);
        let present = ids.iter().copied().filter(|id| self.model.entities.contains_key(&id.0));
        let present: Vec<_> = present.collect();
        self.all(|world| world.remove_entities(&present));
        present.iter().for_each(|id| self.model.remove(id.0));

        let rows =
            Vec::from_iter(ids[1..].iter().map(|&id| (id, self.place(), self.entity_fields())));
        self.all(|world| world.add_entities(rows.iter().map(|&(id, at, it)| (id, real(at), it))));
        rows.into_iter().for_each(|(id, at, fields)| self.model.add(id.0, at, fields));
    }

    pub(super) fn move_some(&mut self, count: u64) {
        let (mut rows, mut unknown) = (Vec::new(), 0);
        let usual = self.game.least_radius() / 5 + 1;
        for id in self.entity_ids(count) {
            let from = self.model.entities.get(&id).map(|entity| entity.at);
            let stride = self.rarely(&[usual, 0, 1, self.game.extent]);
            let to = self.near(from.unwrap_or_default(), stride);
            rows.push((EntityId(id), real(to)));
            if from.is_some() { self.model.set_position(id, to) } else { unknown += 1 }
        }
        for subject in &mut self.subjects {
            let report = subject.world.set_positions(rows.iter().copied()).unwrap();
            assert_eq!(report.skipped(), unknown);
        }
    }

    pub(super) fn edit_entity(&mut self, number: u64) {
        let (id, new, mut fields) =
            (EntityId(number), self.entity_fields(), self.model.entities[&number].fields);
        match self.random.u32(0..15) {
            0 => fields.radius = new.radius,
            1 => fields.reach = new.reach,
            2 => fields.owner = new.owner,
            3 => fields.owner.0 = self.observer_id(),
            4 => (fields.layers, fields.required_layers) = (new.layers, new.required_layers),
            5 => fields.group = new.group,
            6 => {
                let refusal = self.model.entities[&number].carrier.map(|_| ErrorKind::Carried);
                if self.expect(refusal, |world| world.set_entity_scope(id, new.scope)) {
                    fields.scope = new.scope;
                }
            }
            choice @ 7..13 => {
                let carrier = if choice < 10 { self.entity_id() } else { 0 };
                return self.set_carrier(number, carrier);
            }
            choice => {
                self.all(|world| world.remove_entity(id));
                self.model.remove(number);
                return if choice == 13 {
                    self.add_entity(number)
                };
            }
        }
        self.model.set_fields(number, fields);
        self.all(|world| {
            world.set_entity_radius(id, fields.radius)?;
            world.set_entity_reach(id, fields.reach)?;
            world.set_entity_owner(id, fields.owner)?;
            world.set_entity_group(id, fields.group)?;
            world.set_entity_layers(id, fields.layers)?;
            world.set_entity_required_layers(id, fields.required_layers)
        });
    }

    fn set_carrier(&mut self, id: u64, carrier: u64) {
        let refusal = self.model.check_carriers(&[(id, carrier)]).map(|(kind, _)| kind);
        if self.expect(refusal, |world| world.set_carrier(EntityId(id), EntityId(carrier))) {
            self.model.set_carrier(id, carrier);
        }
    }

    /// The rows are about a few entities, so that they bear on each other.
    pub(super) fn set_carriers(&mut self) {
        let (mut ids, count) = (self.entity_ids(5), self.random.u32(0..5));
        ids.push(0);
        let rows = Vec::from_iter((0..count).map(|_| (self.pick(&ids[..5]), self.pick(&ids))));
        let given = || rows.iter().map(|&(id, carrier)| (EntityId(id), EntityId(carrier)));
        let refusal = self.model.check_carriers(&rows);
        if self.expect_row(refusal, |world| world.set_carriers(given())) {
            rows.iter().for_each(|&(id, carrier)| self.model.set_carrier(id, carrier));
        }
    }
}
