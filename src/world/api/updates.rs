//! Calls about updates.

use super::observers::find_pair;
use super::positions::{CHUNK, look_up};
use super::{Scratch, World};
use crate::world::options::{Ack, MAX_ACK_TICKS, ObserverId, UpdateOptions};
use crate::world::query::{self, LinkStats, UpdateExplanation};
use crate::world::scene::Scene;
use crate::world::store::unknown_entity;
use crate::world::updates::{Updates, sent_at};
use crate::{BatchReport, EntityId, Error, Result, memory};

const NOT_ENABLED: Error = Error::invalid("world", "has no updates: call `enable_updates` first");

impl World {
    /// Has every tick also list, for each observer, which changed fields to send it: see
    /// [`Changes::updates`](crate::world::Changes::updates). Call it once, at any time. Until then
    /// the other calls about updates are refused, and they cost nothing.
    ///
    /// ```
    /// use nearcast::EntityId;
    /// use nearcast::world::{Focus, ObserverId, World};
    ///
    /// const POSITION: u32 = 1;
    /// const HEALTH: u32 = 2;
    /// let (player, wolf) = (ObserverId(1), EntityId(10));
    /// let mut world = World::new(&Default::default())?;
    /// world.enable_updates(&Default::default())?;
    /// world.add_entity(wolf, [5.0, 0.0, 0.0], &Default::default())?;
    /// world.add_observer(player, &Default::default())?;
    /// world.set_foci(player, &[Focus::at([0.0; 3])])?;
    /// assert_eq!(world.tick()?.of(player).enters, [wolf]);
    ///
    /// world.set_positions([(wolf, [6.0, 0.0, 0.0])])?;
    /// world.touch([(wolf, HEALTH)])?;
    /// let updates = world.tick()?.updates_of(player);
    /// assert_eq!((updates[0].entity, updates[0].fields), (wolf, POSITION | HEALTH));
    /// # Ok::<(), nearcast::Error>(())
    /// ```
    pub fn enable_updates(&mut self, options: &UpdateOptions) -> Result<()> {
        let (state, _) = self.edit()?;
        if state.updates.is_some() {
            return Err(Error::invalid("world", "has updates enabled already"));
        }
        let updates = Updates::new(options, &state.scene)?;
        state.scene.pairs.add_states(sent_at(state.scene.ticks as u32))?;
        state.updates = Some(updates);
        Ok(())
    }

    /// Sets how much an entity's updates matter where bytes are short, from 1, the default, to 255.
    pub fn set_entity_weight(&mut self, id: EntityId, weight: u32) -> Result<()> {
        let (scene, updates, _) = self.updates_mut()?;
        let weight = u8::try_from(weight).ok().filter(|&weight| weight != 0);
        let weight = weight.ok_or(Error::invalid("weight", "must be from 1 to 255"))?;
        scene.store.entities.find("entity", id).map(|slot| updates.touches.set_weight(slot, weight))
    }

    /// Sets what an observer's link can carry. It may change on any tick.
    ///
    /// `bytes_per_tick` is `u32::MAX` by default, which means no limit. 0 pauses the link: nothing is
    /// listed, and changes wait. That also suits an observer that is no client.
    ///
    /// `ack_ticks` is 0 by default, for a reliable channel. Otherwise it is how long a list may go
    /// [unanswered](Self::acknowledge) before it counts as lost, up to [`MAX_ACK_TICKS`]. It must be
    /// above the round trip, or every list is sent again.
    pub fn set_observer_link(
        &mut self,
        id: ObserverId,
        bytes_per_tick: u32,
        ack_ticks: u32,
    ) -> Result<()> {
        let (scene, updates, _) = self.updates_mut()?;
        if ack_ticks > MAX_ACK_TICKS {
            return Err(Error::invalid("ack_ticks", "must be at most 1,024"));
        }
        let number = scene.store.observers.find("observer", id)?;
        updates.set_link(scene, number, bytes_per_tick, ack_ticks);
        Ok(())
    }

    /// Marks fields as changed, for all who hold the entity after the next tick. Each row is an
    /// entity and its fields, and stands alone: one with an unknown id is skipped and reported.
    pub fn touch<I>(&mut self, rows: I) -> Result<BatchReport>
    where
        I: IntoIterator<Item = (EntityId, u32), IntoIter: ExactSizeIterator>,
    {
        let ((scene, updates, scratch), mut rows) = (self.updates_mut()?, rows.into_iter());
        let (entities, count) = (&scene.store.entities, rows.len());
        scratch.touch_rows.reserve(count, entities)?;
        let (mut ids, mut fields, mut report) =
            ([EntityId::NONE; CHUNK], [0; CHUNK], BatchReport::default());
        for first in (0..count).step_by(CHUNK) {
            let len = (0..CHUNK)
                .zip(&mut rows)
                .map(|(index, row)| (ids[index], fields[index]) = row)
                .count();
            let slots = scratch.touch_rows.next(len);
            look_up(&ids[..len], 0, entities, slots);
            for (index, &slot) in slots[..len].iter().enumerate() {
                match slot {
                    0 => report.skip(first + index, unknown_entity("id", ids[index])),
                    slot => updates.touches.touch(slot, fields[index]),
                }
            }
        }
        Ok(report)
    }

    /// Passes on what the transport has learnt of earlier lists. The fields of a lost one are pending
    /// again at the next tick.
    ///
    /// Only the first answer for a list counts, and one for a tick with no remembered list does
    /// nothing. Each row stands alone: one with an unknown observer, or a tick that is 0 or yet to
    /// come, is skipped and reported. So a client's lies harm nobody else.
    pub fn acknowledge<I>(&mut self, acks: I) -> Result<BatchReport>
    where
        I: IntoIterator<Item = Ack, IntoIter: ExactSizeIterator>,
    {
        let ((scene, updates, _), acks) = (self.updates_mut()?, acks.into_iter());
        memory::check_rows("acks", acks.len())?;
        let mut report = BatchReport::default();
        for (row, Ack { observer, tick, is_lost }) in acks.enumerate() {
            let number = if (1..=scene.ticks).contains(&tick) {
                scene.store.observers.find("observer", observer)
            } else {
                Err(Error::invalid("tick", "must be the number of a tick that has been")
                    .with_id(tick))
            };
            match number {
                Ok(number) => updates.link_mut(number).answer(tick, is_lost),
                Err(error) => report.skip(row, error),
            }
        }
        Ok(report)
    }

    /// Says what is pending for one pair, when it was last sent, and why it waits.
    pub fn explain_update(
        &self,
        observer: ObserverId,
        entity: EntityId,
    ) -> Result<UpdateExplanation> {
        let (scene, updates) = self.updates()?;
        let (number, slot) = find_pair(&scene.store, observer, entity)?;
        Ok(query::explain_update(scene, updates, number, slot))
    }

    /// What is needed to tune an observer's link. It reads all that the observer holds.
    pub fn link_stats(&self, observer: ObserverId) -> Result<LinkStats> {
        let (scene, updates) = self.updates()?;
        Ok(query::link_stats(scene, updates, scene.store.observers.find("observer", observer)?))
    }

    pub(crate) fn check_updates(&self) -> Result<()> {
        self.updates().map(drop)
    }

    fn updates(&self) -> Result<(&Scene, &Updates)> {
        let state = self.state()?;
        Ok((&state.scene, state.updates.as_ref().ok_or(NOT_ENABLED)?))
    }

    fn updates_mut(&mut self) -> Result<(&mut Scene, &mut Updates, &mut Scratch)> {
        // These calls move nothing, so what searches have listed stays good.
        self.state()?;
        let state = self.ticker.state_mut();
        Ok((&mut state.scene, state.updates.as_mut().ok_or(NOT_ENABLED)?, &mut self.scratch))
    }
}
