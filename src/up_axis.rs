//! Which way is up in the caller's coordinates.

/// The axis that measures height. Positions are always given as the engine has them: x, y, z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UpAxis {
    /// As in Unity, Godot and Bevy.
    #[default]
    Y,
    /// As in Unreal and Source.
    Z,
}
