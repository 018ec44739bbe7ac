//! GDScript's values as the library's. An id or a scope is the same 64 bits, whatever its sign.

use godot::prelude::*;

use crate::errors::{Refusal, Result};

/// A 2D point lies on the ground, so that it is measured alike with and without height.
pub fn from_2d(point: Vector2) -> [f32; 3] {
    [point.x, 0.0, point.y]
}

pub fn point(value: &Variant) -> Result<[f64; 3]> {
    let point =
        value.try_to().map(from_2d).or_else(|_| value.try_to().map(|p: Vector3| p.to_array()));
    let point = point.map_err(|_| Refusal::invalid("a position must be a Vector2 or a Vector3"))?;
    Ok(point.map(f64::from))
}

pub enum Points {
    Flat(PackedVector2Array),
    Solid(PackedVector3Array),
}

impl Points {
    pub fn new(value: &Variant, rows: usize) -> Result<Self> {
        let wrong = "`positions` must be a PackedVector2Array or a PackedVector3Array";
        let (points, length) = match value.get_type() {
            VariantType::PACKED_VECTOR2_ARRAY => {
                let points: PackedVector2Array = value.to();
                (Self::Flat(points.clone()), points.len())
            }
            VariantType::PACKED_VECTOR3_ARRAY => {
                let points: PackedVector3Array = value.to();
                (Self::Solid(points.clone()), points.len())
            }
            _ => return Err(Refusal::invalid(wrong)),
        };
        same_length("positions", length, rows)?;
        Ok(points)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = [f32; 3]> + Clone {
        let (flat, solid) = match self {
            Self::Flat(points) => (points.as_slice(), &[][..]),
            Self::Solid(points) => (&[][..], points.as_slice()),
        };
        (0..flat.len() + solid.len())
            .map(|row| flat.get(row).map_or_else(|| solid[row].to_array(), |&point| from_2d(point)))
    }
}

pub fn same_length(name: &str, length: usize, rows: usize) -> Result<()> {
    if length != rows {
        return Err(Refusal::invalid(format!("`{name}` has {length} rows, and must have {rows}")));
    }
    Ok(())
}

/// A count, or a mask of 32 bits.
pub fn unsigned(name: &str, value: i64) -> Result<u32> {
    u32::try_from(value)
        .map_err(|_| Refusal::invalid(format!("`{name}` must be from 0 to 4,294,967,295")))
}

/// A count, or -1 for no limit.
pub fn limit(name: &str, value: i64) -> Result<u32> {
    if value == -1 { Ok(u32::MAX) } else { unsigned(name, value) }
}

pub fn packed<T: Into<u64>>(ids: impl IntoIterator<Item = T>) -> PackedInt64Array {
    ids.into_iter().map(|id| id.into() as i64).collect()
}

/// A dictionary of settings, in which a misspelt key is an error and not a silent default.
pub struct Options<'a>(&'a VarDictionary);

impl<'a> Options<'a> {
    pub fn new(options: &'a VarDictionary, keys: &[&str]) -> Result<Self> {
        match options.keys_shared().find(|key| !keys.contains(&key.to_string().as_str())) {
            Some(key) => {
                Err(Refusal::invalid(format!("`{key}` is not an option: {}", keys.join(", "))))
            }
            None => Ok(Self(options)),
        }
    }

    pub fn get<T: FromGodot>(&self, key: &str, default: T) -> Result<T> {
        let Some(value) = self.0.get(key) else { return Ok(default) };
        // Relaxed, because 100 is a fine radius, and every number is a float once it has been JSON.
        let converted = value.try_to_relaxed();
        converted.map_err(|_| Refusal::invalid(format!("the option `{key}` has the wrong type")))
    }

    pub fn unsigned(&self, key: &str, default: u32) -> Result<u32> {
        unsigned(key, self.get(key, default.into())?)
    }
}
