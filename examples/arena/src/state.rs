//! The fields of an entity that clients are told of, and their bytes.

use anyhow::{Result, ensure};
use bytes::{Buf, BufMut};
use nearcast::world::UpdateOptions;

/// An entity or a client. 0 is none, and client `n` plays entity `n`.
pub type Id = u16;

pub const POSITION: u32 = 1 << 0;
pub const HEALTH: u32 = 1 << 1;
pub const OWNER: u32 = 1 << 2;
/// Only the owner may know it.
pub const GOLD: u32 = 1 << 3;
pub const FIELDS: [u32; 4] = [POSITION, HEALTH, OWNER, GOLD];
const ALL: u32 = POSITION | HEALTH | OWNER | GOLD;

/// Tells the world what [`Patch::write`] writes. A limit holds only if the two agree.
pub fn update_options() -> UpdateOptions {
    let mut options = UpdateOptions::default();
    options.moved_fields = POSITION;
    options.owner_fields = GOLD;
    options.header_bytes = 3;
    options.field_bytes[..4].copy_from_slice(&[8, 2, 2, 4]);
    options
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct State {
    pub position: [f32; 2],
    pub health: u16,
    pub owner: Id,
    pub gold: u32,
}

impl State {
    /// The fields of an enter. The world filters updates, but the server writes enters itself.
    pub fn fields_for(&self, client: Id) -> u32 {
        if self.owner == client { ALL } else { ALL & !GOLD }
    }

    pub fn copy_field(&mut self, field: u32, from: &Self) {
        match field {
            POSITION => self.position = from.position,
            HEALTH => self.health = from.health,
            OWNER => self.owner = from.owner,
            GOLD => self.gold = from.gold,
            _ => unreachable!("{field:#x} is not one field"),
        }
    }
}

/// Some fields of one entity. The rest of `state` is not sent.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub id: Id,
    pub fields: u32,
    pub state: State,
}

impl Patch {
    pub fn write(&self, bytes: &mut Vec<u8>) {
        bytes.put_u16(self.id);
        bytes.put_u8(self.fields as u8);
        if self.fields & POSITION != 0 {
            self.state.position.into_iter().for_each(|value| bytes.put_f32(value));
        }
        if self.fields & HEALTH != 0 {
            bytes.put_u16(self.state.health);
        }
        if self.fields & OWNER != 0 {
            bytes.put_u16(self.state.owner);
        }
        if self.fields & GOLD != 0 {
            bytes.put_u32(self.state.gold);
        }
    }

    pub fn read(bytes: &mut &[u8]) -> Result<Self> {
        let (id, fields) = (bytes.try_get_u16()?, u32::from(bytes.try_get_u8()?));
        ensure!(fields & !ALL == 0, "entity {id} has unknown fields: {fields:#x}");
        let mut state = State::default();
        if fields & POSITION != 0 {
            state.position = [bytes.try_get_f32()?, bytes.try_get_f32()?];
        }
        if fields & HEALTH != 0 {
            state.health = bytes.try_get_u16()?;
        }
        if fields & OWNER != 0 {
            state.owner = bytes.try_get_u16()?;
        }
        if fields & GOLD != 0 {
            state.gold = bytes.try_get_u32()?;
        }
        Ok(Self { id, fields, state })
    }
}
