//! Nearcast as a Godot 4 add-on. The comments on its classes are their pages in the editor's help.

mod arguments;
mod errors;
mod queue;
mod visibility;
mod world;

use godot::prelude::*;

struct Nearcast;

// SAFETY: the add-on has no other entry point, and each class says which threads may use it.
#[gdextension(entry_symbol = nearcast_godot_init)]
unsafe impl ExtensionLibrary for Nearcast {}
