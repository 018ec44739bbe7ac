//! An entity as bytes, which the wire and the store share.

use bytes::Bytes;
use nearcast::EntityId;
use nearcast::world::{EntityOptions, ObserverId, Reach};
use serde::{Deserialize, Serialize};

use super::{Malformed, as_bytes, require, try_items};
use crate::layout::Layout;
use crate::{Entity, MAX_STATE_BYTES};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record<'a> {
    pub(crate) id: u64,
    /// Rises each time that it changes channel, so a gateway can tell which of two copies is newer.
    pub(crate) hops: u64,
    pub(crate) carrier: u64,
    pub(crate) position: [f64; 3],
    pub(crate) rules: Rules,
    #[serde(serialize_with = "as_bytes")]
    pub(crate) state: &'a [u8],
}

impl<'a> Record<'a> {
    pub(crate) fn new(entity: &Entity<'a>) -> Self {
        let Entity { id, position, carrier, options, state } = *entity;
        Self { id: id.0, hops: 0, carrier: carrier.0, position, rules: options.into(), state }
    }

    pub(crate) fn entity(&self) -> Entity<'a> {
        let Self { id, carrier, position, rules, state, .. } = *self;
        Entity {
            id: EntityId(id),
            position,
            carrier: EntityId(carrier),
            options: rules.into(),
            state,
        }
    }

    pub(super) fn check(&self, layout: &Layout) -> Result<(), Malformed> {
        require(self.id != 0 && self.state.len() <= MAX_STATE_BYTES)?;
        require(layout.check_position(self.position).is_ok())?;
        require(layout.check_rules(&self.rules).is_ok())
    }
}

pub(super) fn check_records(list: &[u8], layout: &Layout) -> Result<(), Malformed> {
    try_items::<Record>(list).try_for_each(|record| record?.check(layout))
}

/// Entities on their way from one zone to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Handover {
    pub(crate) from: u32,
    pub(crate) to: u32,
    /// Counts the handovers from that zone to that zone, from 1.
    pub(crate) number: u64,
    pub(crate) records: Bytes,
}

impl Handover {
    pub(super) fn check(&self, layout: &Layout) -> Result<(), Malformed> {
        require(self.from != self.to && self.from.max(self.to) < layout.zone_count())?;
        check_records(&self.records, layout)
    }
}

/// [`EntityOptions`], with a layout that the core cannot change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub(crate) scope: u64,
    pub(crate) radius: f64,
    #[serde(with = "reach")]
    pub(crate) reach: Reach,
    pub(crate) owner: u64,
    pub(crate) layers: u32,
    pub(crate) required_layers: u32,
    pub(crate) group: u64,
}

impl From<EntityOptions> for Rules {
    fn from(options: EntityOptions) -> Self {
        let EntityOptions { scope, radius, reach, owner, layers, required_layers, group, .. } =
            options;
        Self { scope, radius, reach, owner: owner.0, layers, required_layers, group }
    }
}

impl From<Rules> for EntityOptions {
    fn from(rules: Rules) -> Self {
        let mut options = Self::default();
        options.scope = rules.scope;
        options.radius = rules.radius;
        options.reach = rules.reach;
        options.owner = ObserverId(rules.owner);
        options.layers = rules.layers;
        options.required_layers = rules.required_layers;
        options.group = rules.group;
        options
    }
}

mod reach {
    use nearcast::world::Reach;
    use serde::{Deserialize, Deserializer, Serializer, de};

    const BY_CODE: [Reach; 3] = [Reach::Near, Reach::Scope, Reach::World];

    pub(super) fn serialize<S: Serializer>(
        reach: &Reach,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(BY_CODE.iter().position(|known| known == reach).unwrap_or(0) as u8)
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Reach, D::Error> {
        let code = usize::from(u8::deserialize(deserializer)?);
        BY_CODE.get(code).copied().ok_or_else(|| de::Error::custom("unknown reach"))
    }
}
