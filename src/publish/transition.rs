//! Who heard each entity of a ship before a change, and who hears it after.

use super::{GatewayMask, HandoverScope, RegionPublisher};
use crate::index::{InterestIndex, ItemCell, LinkStamp, NodeId, Placement};
use crate::region::RegionKey;
use crate::storage::{Pace, ShrinkPolicy};
use crate::{EntityId, Result, memory};

/// A mask that only the host knows. See [`CarriedTransition::supply_masks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MaskNeed {
    /// The entity sits in the wide list, and the host knows its whole audience.
    Wide = 1,
    /// The entity sits in a region, and the host may know gateways that see it from afar.
    Reach,
}

/// One entity of a [`CarriedTransition`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TransitionSlot {
    /// The entity.
    pub id: EntityId,
    /// Where it sat at the capture.
    pub from: Placement,
    /// Where it sits now, or `from` if it is gone. Until the resolve, it is region 0.
    pub to: Placement,
    /// Its mask at the capture.
    pub before: GatewayMask,
    /// Its mask now, or `before` if it is gone or follows a handover. Until the resolve, it is none.
    pub after: GatewayMask,
    /// What the host may add to the mask that the last capture or resolve worked out.
    pub need: Option<MaskNeed>,
}

/// Publishes one change at a time. One object is reused for every change.
///
/// [Capture](Self::capture) the item, change the index, and [resolve](Self::resolve). Then send
/// spawns from the first slot to the last, and forgets from the last to the first, each by
/// [`Rebucket::between`](super::Rebucket::between).
#[derive(Clone, Debug, Default)]
pub struct CarriedTransition {
    ids: Vec<EntityId>,
    /// One for each id, or just one for all while they differ in nothing but their id.
    states: Vec<TransitionSlot>,
    is_resolved: bool,
    /// While the index has this stamp, all ids sit wherever this one item does.
    unit: Option<(LinkStamp, ItemCell)>,
    queue: Vec<NodeId>,
    shrink_policy: ShrinkPolicy,
}

/// The mask of a place, as far as the publisher knows it, and what the host may add.
#[inline(always)]
fn audience(
    publisher: Option<&RegionPublisher>,
    placement: Placement,
) -> (GatewayMask, Option<MaskNeed>) {
    let Some(publisher) = publisher else { return (GatewayMask::NONE, None) };
    let need = match placement {
        Placement::Region(_) => Some(MaskNeed::Reach),
        Placement::Wide => Some(MaskNeed::Wide),
        Placement::Global => None,
    };
    (publisher.audience.of_place(placement), need)
}

impl TransitionSlot {
    #[inline]
    fn captured(id: EntityId, from: Placement, publisher: Option<&RegionPublisher>) -> Self {
        let (before, need) = audience(publisher, from);
        Self {
            id,
            from,
            to: Placement::Region(RegionKey(0)),
            before,
            after: GatewayMask::NONE,
            need,
        }
    }

    /// Resolves the slot so that nothing is published about it.
    #[inline]
    fn silence(&mut self) {
        (self.after, self.need) = (self.before, None);
    }
}

impl CarriedTransition {
    /// A transition with no slots.
    pub fn new() -> Self {
        Self::default()
    }

    /// The slots, each carrier before its contents.
    #[inline]
    pub fn slots(&self) -> impl ExactSizeIterator<Item = TransitionSlot> + DoubleEndedIterator {
        let state = |position: usize| self.states[position.min(self.states.len() - 1)];
        self.ids
            .iter()
            .enumerate()
            .map(move |(position, &id)| TransitionSlot { id, ..state(position) })
    }

    /// The slots, as runs of ids that share all else.
    #[inline]
    pub(crate) fn runs(&self) -> impl Iterator<Item = (&TransitionSlot, &[EntityId])> {
        let run_length = if self.states.len() == 1 { self.ids.len() } else { 1 };
        self.states
            .iter()
            .enumerate()
            .map(move |(run, state)| (state, &self.ids[run..run + run_length]))
    }

    /// Drops the slots.
    pub fn clear(&mut self) {
        self.ids.clear();
        self.states.clear();
        (self.is_resolved, self.unit) = (false, None);
    }

    /// Replaces the slots with `root`, if it is present, and all that it carries or that waits for it.
    ///
    /// The order is that of [`InterestIndex::collect_carried`]. With no publisher, every mask is none.
    #[inline]
    pub fn capture<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        root: EntityId,
        publisher: Option<&RegionPublisher>,
    ) -> Result<()> {
        let Some(cell) = index.cell_of(root) else {
            return self.capture_waiting(index, root, publisher);
        };
        // The host is about to change this item, so its entry is loaded along with its riders.
        index.prefetch_at(cell);
        let node = index.node_at(cell);
        if let (Some(_), Some(publisher), Placement::Region(region)) =
            (node, publisher, index.placement_at(cell))
        {
            publisher.audience.prefetch(region);
        }
        node.inspect(|&node| (1..3).for_each(|step| index.prefetch_riders(node, step)));
        let captured = TransitionSlot::captured(root, index.placement_at(cell), publisher);
        self.restart(1 + index.count_aboard(cell))?;
        self.unit = Some((index.stamp(), cell));
        self.ids.push(root);
        self.states.push(captured);
        if let Some(node) = node {
            self.queue.push(node);
            index.breadth_first(&mut self.queue, |riders| {
                riders.append_to(&mut self.ids, |rider| rider.id)
            });
        }
        Ok(())
    }

    /// Fills in each slot from the index and publisher as they are now. It may be called again.
    #[inline]
    pub fn resolve<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        publisher: Option<&RegionPublisher>,
        handover: Option<&HandoverScope>,
    ) {
        self.is_resolved = true;
        let at = |placement| (placement, audience(publisher, placement));
        // An add can give the item another cell, and leave the stamp as it was.
        if let Some((stamp, item)) = self.unit
            && stamp == index.stamp()
            && index.id_at(item) == self.ids[0]
        {
            let now = at(index.placement_at(item));
            self.states.iter_mut().for_each(|slot| (slot.to, (slot.after, slot.need)) = now);
        } else {
            for slot in self.separate_states() {
                if let Some(placement) = index.placement(slot.id) {
                    (slot.to, (slot.after, slot.need)) = at(placement);
                } else {
                    // The host sends the despawn of an entity that is gone.
                    slot.to = slot.from;
                    slot.silence();
                }
            }
        }
        if let Some(handover) = handover.filter(|handover| handover.follower_count() > 0) {
            self.separate_states()
                .iter_mut()
                .filter(|slot| handover.follows(slot.id))
                .for_each(TransitionSlot::silence);
        }
    }

    /// Adds the host's masks to those of the last capture or resolve.
    ///
    /// `mask_of` is called once for each slot that has a [need](TransitionSlot::need), in order.
    pub fn supply_masks(&mut self, mut mask_of: impl FnMut(EntityId, MaskNeed) -> GatewayMask) {
        self.supply_by_position(|_, id, need| mask_of(id, need));
    }

    pub(crate) fn supply_by_position(
        &mut self,
        mut mask_of: impl FnMut(usize, EntityId, MaskNeed) -> GatewayMask,
    ) {
        let is_resolved = self.is_resolved;
        for (position, slot) in self.separate_states().iter_mut().enumerate() {
            if let Some(need) = slot.need.take() {
                let mask = if is_resolved { &mut slot.after } else { &mut slot.before };
                *mask |= mask_of(position, slot.id, need);
            }
        }
    }

    fn capture_waiting<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        carrier: EntityId,
        publisher: Option<&RegionPublisher>,
    ) -> Result<()> {
        self.restart(index.count_carried(carrier))?;
        let mut capture = |id| {
            let placement = index.placement_at(index.cell_of_listed(id));
            self.ids.push(id);
            self.states.push(TransitionSlot::captured(id, placement, publisher));
        };
        index.walk_carried(carrier, &mut self.queue, &mut capture);
        Ok(())
    }

    /// Gives each id a state of its own, in the room that the capture reserved.
    fn separate_states(&mut self) -> &mut [TransitionSlot] {
        if let [shared] = self.states[..] {
            self.states.extend(self.ids[1..].iter().map(|&id| TransitionSlot { id, ..shared }));
        }
        &mut self.states
    }

    /// Drops the slots, once there is room for `count` new ones.
    #[inline(always)]
    fn restart(&mut self, count: usize) -> Result<()> {
        if self.shrink_policy.is_due(count, Pace::Change) {
            self.shrink_to(count);
            self.shrink_policy.release_pages();
        }
        if count > self.ids.capacity().min(self.states.capacity()).min(self.queue.capacity()) {
            self.reserve(count)?;
        }
        self.clear();
        self.queue.clear();
        Ok(())
    }

    #[cold]
    fn reserve(&mut self, count: usize) -> Result<()> {
        memory::reserve_total(&mut self.ids, count)?;
        memory::reserve_total(&mut self.states, count)?;
        memory::reserve_total(&mut self.queue, count)
    }

    /// Drops the slots along with their memory, unless there is none for `count` new ones.
    #[cold]
    fn shrink_to(&mut self, count: usize) {
        let mut smaller = Self { shrink_policy: self.shrink_policy.clone(), ..Self::default() };
        if smaller.reserve(count).is_ok() {
            *self = smaller;
        }
    }
}
