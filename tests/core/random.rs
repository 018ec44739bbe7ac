//! Seeded arguments, from small ranges so that calls often meet.

use fastrand::Rng;
use nearcast::EntityId;
use nearcast::index::Placement;
use nearcast::publish::{Change, EntityMask, GatewayMask};
use nearcast::region::RegionKey;

const GATEWAYS: [i32; 4] = [0, 1, 2, 63];

pub(crate) struct Dice {
    pub(crate) rng: Rng,
    pub(crate) last_id: u64,
    regions: u64,
    /// Ids up to this one are used as carriers. A few make crowds; many make chains.
    last_carrier: u64,
    with_entity_masks: bool,
}

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let last_id = [6, 24, 120][seed as usize % 3];
        let (regions, last_carrier) = ([2, 5, 90][rng.usize(..3)], [2, last_id][rng.usize(..2)]);
        Self { last_id, regions, last_carrier, with_entity_masks: rng.bool(), rng }
    }

    pub(crate) fn id(&mut self) -> EntityId {
        EntityId(self.rng.u64(1..=self.last_id))
    }

    pub(crate) fn carrier(&mut self) -> EntityId {
        if self.rng.u8(..3) == 0 {
            EntityId::NONE
        } else {
            EntityId(self.rng.u64(1..=self.last_carrier))
        }
    }

    /// Includes 0 and all ones, which must not serve as markers.
    pub(crate) fn region(&mut self) -> RegionKey {
        RegionKey(self.rng.u64(..self.regions).wrapping_sub(1))
    }

    pub(crate) fn placement(&mut self) -> Placement {
        match self.rng.u8(..8) {
            0 => Placement::Wide,
            1 => Placement::Global,
            _ => Placement::Region(self.region()),
        }
    }

    pub(crate) fn gateway(&mut self) -> i32 {
        GATEWAYS[self.rng.usize(..GATEWAYS.len())]
    }

    /// The length of a batch: mostly short, and at times longer than one staged group.
    pub(crate) fn rows(&mut self) -> usize {
        if self.rng.u8(..4) == 0 { self.rng.usize(..100) } else { self.rng.usize(..5) }
    }

    pub(crate) fn column<T>(
        &mut self,
        rows: usize,
        mut draw: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..rows).map(|_| draw(self)).collect()
    }

    pub(crate) fn change(&mut self) -> Change<u64> {
        let (id, gateway, region) = (self.id(), self.gateway(), self.region());
        match self.rng.u8(..100) {
            0..25 => Change::Add { id, placement: self.placement(), value: self.rng.u64(..) },
            25..50 => Change::SetCarrier { id, carrier: self.carrier() },
            50..58 => Change::Remove { id },
            58..70 => Change::Subscribe { gateway, region },
            70..78 => Change::Unsubscribe { gateway, region },
            78..81 => Change::AddGateway { gateway },
            81 => Change::RemoveGateway { gateway },
            82..90 if self.with_entity_masks => {
                let which =
                    [EntityMask::Sticky, EntityMask::Wide, EntityMask::Reach][self.rng.usize(..3)];
                Change::SetEntityMask { id, which, mask: GatewayMask(self.rng.u64(..8)) }
            }
            _ => Change::Move { id, region },
        }
    }
}
