//! World, for scripts: the class and its tick. Each other topic has a file of methods, which
//! imports all of this one, because the binding's macro looks for names that it generates here.

mod entities;
mod observers;
pub mod options;
mod queries;
mod updates;

use godot::global::Error as Code;
use godot::prelude::*;
use nearcast::world::{ObserverId, World};
use nearcast::{BatchReport, EntityId};

use crate::arguments::packed;
use crate::errors::{Log, Refusal, Result};

/// Takes positions, and says what each client must spawn, forget and be told.
///
/// This is for a game that sends its own messages. To drive Godot's synchronizers and spawners, use
/// [NearcastVisibility]. Add entities and observers, whose ids are any numbers but 0, and call
/// [method tick]. An observer *holds* an entity from its enter to its leave.
///
/// A position is a [Vector3] or a [Vector2], and a batch of them is a packed array of either.
/// A refused call changes nothing, and logs its cause once. Use a world from one thread at a time.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct NearcastWorld {
    base: Base<RefCounted>,
    #[init(val = World::new(&Default::default()).expect("the defaults are valid"))]
    world: World,
    is_announcing: bool,
    log: Log,
}

#[godot_api]
impl NearcastWorld {
    /// The entity is seen from within its radius.
    #[constant]
    const REACH_NEAR: i64 = 0;
    /// The entity is seen from anywhere in its scope.
    #[constant]
    const REACH_SCOPE: i64 = 1;
    /// The entity is seen from every scope.
    #[constant]
    const REACH_WORLD: i64 = 2;
    /// The usual rules apply.
    #[constant]
    const OVERRIDE_NONE: i64 = 0;
    /// The observer holds the entity at any distance, as if it owned it.
    #[constant]
    const OVERRIDE_ALWAYS: i64 = 1;
    /// The entity passes the observer's layers and groups.
    #[constant]
    const OVERRIDE_ALLOW: i64 = 2;
    /// The observer never holds the entity, or anything that it carries.
    #[constant]
    const OVERRIDE_NEVER: i64 = 3;

    /// Emitted by [method tick] with what an observer must forget, riders before their carrier.
    #[signal]
    fn entities_left(observer: i64, entities: PackedInt64Array);

    /// Emitted after [signal entities_left] with what an observer must spawn, carriers first.
    #[signal]
    fn entities_entered(observer: i64, entities: PackedInt64Array);

    /// Emitted after all leaves and enters, with the fields of each entity to send now. See
    /// [method enable_updates].
    #[signal]
    fn entities_updated(observer: i64, entities: PackedInt64Array, fields: PackedInt64Array);

    /// A world with other options than those of `new()`, or `null` if one is refused.
    ///
    /// - `radius`: how far an observer sees. The default is 120.
    /// - `margin`: how much farther a held entity is kept. The default is 16.
    /// - `use_height`: whether y counts in 3D distances. The default is `false`.
    /// - `linger`: for how many ticks an entity is kept beyond the margin. The default is 0.
    /// - `precision`: lengths are cut to steps of 2^-precision. The default is 6.
    /// - `threads`: how many threads share a large tick. The default is 1.
    #[func]
    fn create(options: VarDictionary) -> Option<Gd<Self>> {
        let world = options::world(&options).and_then(|options| Ok(World::new(&options)?));
        let world = Log::default().answer("create", world.map(Some))?;
        let mut object = Self::new_gd();
        object.bind_mut().world = world;
        Some(object)
    }

    /// Works out every observer's leaves, enters and updates, and emits the signals for them.
    /// A handler may change the world, but may not tick it.
    #[func(gd_self)]
    fn tick(mut this: Gd<Self>) -> Code {
        let code = this.bind_mut().begin_tick();
        if code == Code::OK {
            announce(&mut this);
            this.bind_mut().is_announcing = false;
        }
        code
    }

    /// Why the last refused call was refused. The log shows each kind of mistake only once.
    #[func]
    fn get_last_error(&self) -> GString {
        self.log.last().into()
    }
}

impl NearcastWorld {
    fn call(&mut self, name: &str, call: impl FnOnce(&mut World) -> Result<()>) -> Code {
        self.log.code(name, call(&mut self.world))
    }

    fn batch(
        &mut self,
        name: &str,
        rows: usize,
        call: impl FnOnce(&mut World) -> Result<BatchReport>,
    ) -> i64 {
        self.log.skipped(name, rows, call(&mut self.world))
    }

    fn list<T: Into<u64>>(
        &mut self,
        name: &str,
        call: impl FnOnce(&World, &mut Vec<T>) -> Result<()>,
    ) -> PackedInt64Array {
        let mut found = Vec::new();
        let outcome = call(&self.world, &mut found);
        self.log.answer(name, outcome.map(|()| packed(found)))
    }

    fn text<T: ToString>(
        &mut self,
        name: &str,
        call: impl FnOnce(&World) -> nearcast::Result<T>,
    ) -> GString {
        let text = call(&self.world).map(|answer| GString::from(&answer.to_string()));
        self.log.answer(name, text.map_err(Refusal::from))
    }

    fn begin_tick(&mut self) -> Code {
        if self.is_announcing {
            let cause =
                "a handler of a tick's signals may not tick, or the other lists would be lost";
            return self.log.report("tick", Refusal::new(Code::ERR_BUSY, cause));
        }
        let code = self.call("tick", |world| Ok(world.tick().map(drop)?));
        self.is_announcing = code == Code::OK;
        code
    }
}

/// Emits a tick's signals. The world is borrowed only between them, so that a handler may call it.
fn announce(this: &mut Gd<NearcastWorld>) {
    type Getter = fn(&NearcastWorld, i64) -> PackedInt64Array;
    let signals: [(&str, &[Getter]); 3] = [
        ("entities_left", &[NearcastWorld::get_leaves]),
        ("entities_entered", &[NearcastWorld::get_enters]),
        (
            "entities_updated",
            &[NearcastWorld::get_updated_entities, NearcastWorld::get_updated_fields],
        ),
    ];
    for (signal, getters) in signals {
        if !this.has_connections(signal) {
            continue;
        }
        let mut observers: Vec<ObserverId> = this.bind().world.observers().collect();
        observers.sort_unstable();
        for observer in observers.into_iter().map(|observer| observer.0 as i64) {
            let lists: Vec<_> = getters.iter().map(|get| get(&this.bind(), observer)).collect();
            // An earlier handler may have removed it.
            if !lists[0].is_empty() && this.bind().has_observer(observer) {
                let mut arguments = vec![observer.to_variant()];
                arguments.extend(lists.iter().map(ToGodot::to_variant));
                this.emit_signal(signal, &arguments);
            }
        }
    }
}

fn as_entity(id: i64) -> EntityId {
    EntityId(id as u64)
}

fn as_observer(id: i64) -> ObserverId {
    ObserverId(id as u64)
}

fn as_entities(ids: &PackedInt64Array) -> impl ExactSizeIterator<Item = EntityId> + Clone {
    ids.as_slice().iter().copied().map(as_entity)
}
