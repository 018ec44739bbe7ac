//! Which changes to send each client.

use nearcast::world::{Ack, Tier};

use super::*;
use crate::arguments::{limit, same_length, unsigned};

#[godot_api(secondary)]
impl NearcastWorld {
    /// Paces updates by distance: what is within `radii[n]` is sent every `periods[n]` ticks.
    /// There may be up to 8 tiers, by rising radius.
    #[func]
    fn set_tiers(&mut self, radii: PackedFloat64Array, periods: PackedInt64Array) -> Code {
        self.call("set_tiers", |world| {
            same_length("periods", periods.len(), radii.len())?;
            let tier = |(&radius, &period)| Ok(Tier::new(radius, unsigned("periods", period)?));
            let tiers = radii.as_slice().iter().zip(periods.as_slice()).map(tier);
            Ok(world.set_tiers(&tiers.collect::<Result<Vec<_>>>()?)?)
        })
    }

    /// The held entities whose tier's turn it is, for state that is sent whole each time.
    #[func]
    fn get_due(&mut self, observer: i64) -> PackedInt64Array {
        self.list("get_due", |world, found| Ok(world.due(as_observer(observer), found)?))
    }

    /// Has each tick also say which changes to send each client, within the bytes that it has.
    /// An entity has 32 fields, a bit each, and you choose what they mean.
    ///
    /// - `moved_fields`: the fields that a move touches. The default is 1.
    /// - `owner_fields`: the fields that only the owner is told of. The default is 0.
    /// - `header_bytes`: the cost of any update. The default is 1.
    /// - `field_bytes`: an array with the added cost of each field, by the number of its bit.
    #[func]
    fn enable_updates(&mut self, options: VarDictionary) -> Code {
        self.call("enable_updates", |world| Ok(world.enable_updates(&options::updates(&options)?)?))
    }

    /// Sets the most that one tick's updates may cost, where -1 is no limit and 0 pauses them.
    ///
    /// On an unreliable channel, set `ack_ticks` above the round trip. A list that is not
    /// acknowledged within so many ticks counts as lost, and its fields are listed again.
    #[func]
    fn set_observer_link(
        &mut self,
        observer: i64,
        bytes_per_tick: i64,
        #[opt(default = 0)] ack_ticks: i64,
    ) -> Code {
        self.call("set_observer_link", |world| {
            let bytes = limit("bytes_per_tick", bytes_per_tick)?;
            Ok(world.set_observer_link(
                as_observer(observer),
                bytes,
                unsigned("ack_ticks", ack_ticks)?,
            )?)
        })
    }

    /// Makes an entity's updates matter more, from 1, the default, to 255.
    #[func]
    fn set_entity_weight(&mut self, entity: i64, weight: i64) -> Code {
        self.call("set_entity_weight", |world| {
            Ok(world.set_entity_weight(as_entity(entity), unsigned("weight", weight)?)?)
        })
    }

    /// Says that `fields` of these entities have changed, and returns how many rows were skipped.
    #[func]
    fn touch(&mut self, entities: PackedInt64Array, fields: i64) -> i64 {
        self.batch("touch", entities.len(), |world| {
            let fields = unsigned("fields", fields)?;
            Ok(world.touch(as_entities(&entities).map(|entity| (entity, fields)))?)
        })
    }

    /// Passes on a client's answer to the updates of these ticks, and returns how many rows were
    /// skipped. Take `observer` from the connection and never from the packet, so that a client
    /// that lies harms only itself.
    #[func]
    fn acknowledge(
        &mut self,
        observer: i64,
        ticks: PackedInt64Array,
        #[opt(default = false)] is_lost: bool,
    ) -> i64 {
        let answer = if is_lost { Ack::lost } else { Ack::delivered };
        let acks = ticks.as_slice().iter().map(|&tick| answer(as_observer(observer), tick as u64));
        self.batch("acknowledge", ticks.len(), |world| Ok(world.acknowledge(acks)?))
    }

    /// The entities that the last tick listed updates of, for this observer.
    #[func]
    pub(super) fn get_updated_entities(&self, observer: i64) -> PackedInt64Array {
        let updates = self.world.changes().updates_of(as_observer(observer));
        packed(updates.iter().map(|update| update.entity))
    }

    /// The fields to send of each of [method get_updated_entities], with the values they have now.
    #[func]
    pub(super) fn get_updated_fields(&self, observer: i64) -> PackedInt64Array {
        let updates = self.world.changes().updates_of(as_observer(observer));
        packed(updates.iter().map(|update| update.fields))
    }

    /// A sentence that says what is pending for one pair, and why it waits.
    #[func]
    fn explain_update(&mut self, observer: i64, entity: i64) -> GString {
        self.text("explain_update", |w| w.explain_update(as_observer(observer), as_entity(entity)))
    }

    /// How an observer's link is doing: `bytes_used`, `updates`, `pairs_waiting`, `oldest_wait`,
    /// `lists_unanswered`, `lists_lost` and `lists_timed_out`.
    #[func]
    fn get_link_stats(&mut self, observer: i64) -> VarDictionary {
        let stats = self.world.link_stats(as_observer(observer)).map(|stats| {
            vdict! {
                "bytes_used": stats.bytes_used as i64,
                "updates": stats.updates as i64,
                "pairs_waiting": stats.pairs_waiting as i64,
                "oldest_wait": stats.oldest_wait,
                "lists_unanswered": stats.lists_unanswered as i64,
                "lists_lost": stats.lists_lost as i64,
                "lists_timed_out": stats.lists_timed_out as i64,
            }
        });
        self.log.answer("get_link_stats", stats.map_err(Refusal::from))
    }
}
