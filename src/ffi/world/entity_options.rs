//! An entity's options, in C and in Rust. The mesh's library compiles this file too.

use super::{choose, constant_of};
use crate::Result;
use crate::ffi::boundary::Options;
use crate::world::{EntityOptions, ObserverId, Reach};

/// In the order of their constants.
pub(super) const REACHES: [Reach; 3] = [Reach::Near, Reach::Scope, Reach::World];

/// The fields of a new entity. Fill it with `nearcast_entity_options_init` first.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct nearcast_entity_options {
    /// The size of this struct in bytes.
    pub size: u32,
    /// A `NEARCAST_REACH_*`, by default NEAR.
    pub reach: u32,
    /// The scene, match or instance that it is in. The default is 0.
    pub scope: u64,
    /// An observer that holds it at any distance, and need not exist yet. The default, 0, is none.
    pub owner: u64,
    /// Its own enter radius, which beats the focus's and the world's. The default, 0, is none.
    pub radius: f64,
    /// An observer must have one of these bits. The default is 1, and 0 makes it owner-only.
    pub layers: u32,
    /// An observer must have all of these bits. The default is 0.
    pub required_layers: u32,
    /// An observer must be in this group. The default, 0, is everybody's.
    pub group: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_entity_options {
    const FIRST_SIZE: usize = 40;

    fn defaults() -> Self {
        EntityOptions::default().into()
    }
}

impl From<EntityOptions> for nearcast_entity_options {
    fn from(options: EntityOptions) -> Self {
        let EntityOptions { scope, radius, layers, required_layers, group, .. } = options;
        let (reach, owner) = (constant_of(&REACHES, options.reach), options.owner.0);
        Self { size: 0, reach, scope, owner, radius, layers, required_layers, group }
    }
}

impl nearcast_entity_options {
    pub(super) fn checked(self) -> Result<EntityOptions> {
        let mut options = EntityOptions::default();
        (options.scope, options.owner) = (self.scope, ObserverId(self.owner));
        (options.radius, options.group) = (self.radius, self.group);
        (options.layers, options.required_layers) = (self.layers, self.required_layers);
        options.reach = choose("reach", &REACHES, self.reach)?;
        Ok(options)
    }
}
