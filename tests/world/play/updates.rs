//! Calls about updates. Until those are enabled, each must be refused.

use nearcast::world::{Ack, ObserverId, UpdateOptions, World};
use nearcast::{EntityId, ErrorKind, Result};

use super::Play;

impl Play {
    pub(super) fn enable_updates(&mut self) {
        let mut options = UpdateOptions::default();
        options.moved_fields = self.pick(&[1, 1, 1, 0, 0b110]);
        options.owner_fields = self.pick(&[0, 4, 4 | 1 << 31, 1]);
        options.header_bytes = self.pick(&[1, 1, 4, 0, 65_535]);
        if self.random.bool() {
            options.field_bytes = [(); 32].map(|()| self.pick(&[0, 1, 2, 12]));
        }
        self.all(|world| world.enable_updates(&options));
        self.model.enable_updates(options);
        self.observer_ids().into_iter().for_each(|id| self.set_link(id));
        Vec::from_iter(self.model.entities.keys().copied())
            .into_iter()
            .for_each(|id| self.set_weight(id));
    }

    /// Returns whether it took effect.
    #[track_caller]
    fn once_enabled(&mut self, call: impl Fn(&mut World) -> Result<()>) -> bool {
        self.expect(self.model.update_options.is_none().then_some(ErrorKind::Invalid), call)
    }

    pub(super) fn set_weight(&mut self, id: u64) {
        let weight = self.rarely(&[self.game.weight, 1, 2, 3, 254, 255]);
        if self.once_enabled(|world| world.set_entity_weight(EntityId(id), weight)) {
            self.model.entity(id).weight = weight;
        }
    }

    pub(super) fn set_link(&mut self, id: u64) {
        let options = self.model.update_options.unwrap_or_default();
        let usual = match self.game.link {
            0 => u32::MAX,
            count => count * (options.header_bytes + options.field_bytes[0]).max(1),
        };
        let bytes = self.pick(&[usual, usual, usual, 0, 0, 1, usual / 2, u32::MAX]);
        let ack_ticks = self.pick(&[0, 0, 1, 2, 5, 1024]);
        if self.once_enabled(|world| world.set_observer_link(ObserverId(id), bytes, ack_ticks)) {
            let link = &mut self.model.observer(id).link;
            (link.bytes_per_tick, link.ack_ticks) = (bytes, ack_ticks);
        }
    }

    pub(super) fn touch_some(&mut self, count: u64) {
        let ids = self.entity_ids(count);
        let fields = [2, 2, 4, 1, 0, 1 << 31, u32::MAX];
        let rows = Vec::from_iter(ids.iter().map(|&id| (EntityId(id), self.pick(&fields))));
        let unknown = ids.iter().filter(|id| !self.model.entities.contains_key(id)).count();
        let call = |world: &mut World| {
            world.touch(rows.iter().copied()).map(|report| assert_eq!(report.skipped(), unknown))
        };
        if self.once_enabled(call) {
            for (id, fields) in rows {
                self.model.entities.entry(id.0).and_modify(|entity| entity.touched |= fields);
            }
        }
    }

    /// Mostly about recent ticks. Some are repeated, ancient, or about what has not been.
    pub(super) fn answer_lists(&mut self) {
        let (now, observers) = (self.model.ticks, self.game.observer_ids);
        let answer = |_| {
            let tick = (now + 1).saturating_sub(self.pick(&[1, 1, 1, 2, 2, 3, 5, 20, 0]));
            let answer = if self.random.u32(0..3) == 0 { Ack::lost } else { Ack::delivered };
            answer(ObserverId(self.observer_id()), tick)
        };
        let acks = Vec::from_iter((0..observers).map(answer));
        let is_good = |ack: &&Ack| {
            (1..=now).contains(&ack.tick) && self.model.observers.contains_key(&ack.observer.0)
        };
        let good = Vec::from_iter(acks.iter().filter(is_good));
        let call = |world: &mut World| {
            let report = world.acknowledge(acks.iter().copied());
            report.map(|report| assert_eq!(report.skipped(), acks.len() - good.len()))
        };
        if self.once_enabled(call) {
            for ack in good {
                self.model.observer(ack.observer.0).link.acknowledge(ack.tick, ack.is_lost);
            }
        }
    }
}
