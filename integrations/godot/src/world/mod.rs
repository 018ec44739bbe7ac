//! World, for scripts. The binding keeps help pages only for a class's first block of methods, so
//! they are all here.

pub mod options;

use godot::global::Error as Code;
use godot::prelude::*;
use nearcast::world::{Ack, Focus, ObserverId, Search, Tier, World};
use nearcast::{BatchReport, EntityId};

use crate::arguments::{Points, limit, packed, point, same_length, unsigned};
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

    /// Adds an entity. Nobody is told of it before the next tick, so there is time to set its fields.
    #[func]
    fn add_entity(&mut self, entity: i64, position: Variant) -> Code {
        self.call("add_entity", |world| {
            Ok(world.add_entity(as_entity(entity), point(&position)?, &Default::default())?)
        })
    }

    /// Adds all of these entities, or none if a row is bad.
    #[func]
    fn add_entities(&mut self, entities: PackedInt64Array, positions: Variant) -> Code {
        self.call("add_entities", |world| {
            let points = Points::new(&positions, entities.len())?;
            let rows = as_entities(&entities).zip(points.iter());
            Ok(world
                .add_entities(rows.map(|(id, at)| (id, at.map(f64::from), Default::default())))?)
        })
    }

    /// Removes an entity. It leaves all its holders at the next tick.
    #[func]
    fn remove_entity(&mut self, entity: i64) -> Code {
        self.call("remove_entity", |world| Ok(world.remove_entity(as_entity(entity))?))
    }

    /// Removes all of these entities, or none if a row is bad.
    #[func]
    fn remove_entities(&mut self, entities: PackedInt64Array) -> Code {
        let entities: Vec<_> = as_entities(&entities).collect();
        self.call("remove_entities", |world| Ok(world.remove_entities(&entities)?))
    }

    /// Whether the entity is in the world.
    #[func]
    fn has_entity(&self, entity: i64) -> bool {
        self.world.entity(as_entity(entity)).is_ok()
    }

    /// Moves entities, and returns how many rows were skipped. A bad row, such as a NaN, leaves its
    /// entity where it was. It is fastest to keep the rows in one order from tick to tick.
    #[func]
    fn set_positions(&mut self, entities: PackedInt64Array, positions: Variant) -> i64 {
        self.batch("set_positions", entities.len(), |world| {
            let points = Points::new(&positions, entities.len())?;
            Ok(world.set_positions(as_entities(&entities).zip(points.iter()))?)
        })
    }

    /// Adds `origin` to every later position, for a game that shifts its origin.
    #[func]
    fn set_origin(&mut self, origin: Variant) -> Code {
        self.call("set_origin", |world| Ok(world.set_origin(point(&origin)?)?))
    }

    /// Puts an entity aboard another, so that it is seen with it. A `carrier` of 0 takes it off.
    #[func]
    fn set_carrier(&mut self, entity: i64, carrier: i64) -> Code {
        self.call("set_carrier", |w| Ok(w.set_carrier(as_entity(entity), as_entity(carrier))?))
    }

    /// Sets the observer that holds this entity at any distance. 0 is none.
    #[func]
    fn set_entity_owner(&mut self, entity: i64, observer: i64) -> Code {
        self.call("set_entity_owner", |world| {
            Ok(world.set_entity_owner(as_entity(entity), as_observer(observer))?)
        })
    }

    /// Sets from how far this entity is seen. 0 leaves that to the observer and the world.
    #[func]
    fn set_entity_radius(&mut self, entity: i64, radius: f64) -> Code {
        self.call("set_entity_radius", |w| Ok(w.set_entity_radius(as_entity(entity), radius)?))
    }

    /// Sets one of the `REACH_` constants.
    #[func]
    fn set_entity_reach(&mut self, entity: i64, reach: i64) -> Code {
        self.call("set_entity_reach", |world| {
            Ok(world.set_entity_reach(as_entity(entity), options::reach(reach)?)?)
        })
    }

    /// Moves the entity to another level, match or instance. The default is 0.
    #[func]
    fn set_entity_scope(&mut self, entity: i64, scope: i64) -> Code {
        self.call("set_entity_scope", |w| Ok(w.set_entity_scope(as_entity(entity), scope as u64)?))
    }

    /// An observer must have one of these 32 bits. The default is 1, and 0 makes it owner-only.
    #[func]
    fn set_entity_layers(&mut self, entity: i64, layers: i64) -> Code {
        self.call("set_entity_layers", |world| {
            Ok(world.set_entity_layers(as_entity(entity), unsigned("layers", layers)?)?)
        })
    }

    /// An observer must have all of these 32 bits. The default is 0.
    #[func]
    fn set_entity_required_layers(&mut self, entity: i64, layers: i64) -> Code {
        self.call("set_entity_required_layers", |world| {
            Ok(world.set_entity_required_layers(as_entity(entity), unsigned("layers", layers)?)?)
        })
    }

    /// An observer must be in this group, such as a guild or a phase. The default, 0, is everybody's.
    #[func]
    fn set_entity_group(&mut self, entity: i64, group: i64) -> Code {
        self.call("set_entity_group", |w| Ok(w.set_entity_group(as_entity(entity), group as u64)?))
    }

    /// Adds an observer, such as a peer's id. Give it somewhere to look from with [method set_foci].
    #[func]
    fn add_observer(&mut self, observer: i64) -> Code {
        self.call("add_observer", |w| {
            Ok(w.add_observer(as_observer(observer), &Default::default())?)
        })
    }

    /// Removes an observer. It gets no list of leaves.
    #[func]
    fn remove_observer(&mut self, observer: i64) -> Code {
        self.call("remove_observer", |world| Ok(world.remove_observer(as_observer(observer))?))
    }

    /// Whether the observer is in the world.
    #[func]
    fn has_observer(&self, observer: i64) -> bool {
        self.world.observer(as_observer(observer)).is_ok()
    }

    /// Forgets what an observer holds, so that all of it enters again, as a reconnecting client needs.
    #[func]
    fn resync(&mut self, observer: i64) -> Code {
        self.call("resync", |world| Ok(world.resync(as_observer(observer))?))
    }

    /// Sets up to 16 places that the observer looks from. Each is an entity's id, which it then
    /// follows, or a fixed position. A `radius` of 0 is the world's.
    #[func]
    fn set_foci(
        &mut self,
        observer: i64,
        foci: Variant,
        #[opt(default = 0.0)] radius: f64,
    ) -> Code {
        self.call("set_foci", |world| {
            let foci = as_foci(&foci, radius)?;
            Ok(world.set_foci(as_observer(observer), &foci)?)
        })
    }

    /// Sets the level, match or instance that the observer looks into. The default is 0.
    #[func]
    fn set_observer_scope(&mut self, observer: i64, scope: i64) -> Code {
        self.call("set_observer_scope", |world| {
            Ok(world.set_observer_scope(as_observer(observer), scope as u64)?)
        })
    }

    /// Sets which of the 32 layers the observer can see. The default is 1.
    #[func]
    fn set_observer_layers(&mut self, observer: i64, layers: i64) -> Code {
        self.call("set_observer_layers", |world| {
            Ok(world.set_observer_layers(as_observer(observer), unsigned("layers", layers)?)?)
        })
    }

    /// Replaces the groups that the observer is in.
    #[func]
    fn set_observer_groups(&mut self, observer: i64, groups: PackedInt64Array) -> Code {
        let groups: Vec<_> = groups.as_slice().iter().map(|&group| group as u64).collect();
        self.call("set_observer_groups", |world| {
            Ok(world.set_observer_groups(as_observer(observer), &groups)?)
        })
    }

    /// Spreads a join or a teleport: a tick admits about this many entities, nearest first. 0 is all.
    #[func]
    fn set_observer_budget(&mut self, observer: i64, budget: i64) -> Code {
        self.call("set_observer_budget", |world| {
            Ok(world.set_observer_budget(as_observer(observer), unsigned("budget", budget)?)?)
        })
    }

    /// Has the observer hold only the nearest `count` of the entities on `layers`. 0 is no cap.
    #[func]
    fn set_observer_cap(&mut self, observer: i64, count: i64, layers: i64) -> Code {
        self.call("set_observer_cap", |world| {
            let (count, layers) = (unsigned("count", count)?, unsigned("layers", layers)?);
            Ok(world.set_observer_cap(as_observer(observer), count, layers)?)
        })
    }

    /// Sets one of the `OVERRIDE_` constants for one pair.
    #[func]
    fn set_override(&mut self, observer: i64, entity: i64, rule: i64) -> Code {
        self.call("set_override", |world| {
            Ok(world.set_override(
                as_observer(observer),
                as_entity(entity),
                options::rule(rule)?,
            )?)
        })
    }

    /// Has an observer hold what the observer `source` holds, as team-mates and spectators do.
    #[func]
    fn share(&mut self, observer: i64, source: i64) -> Code {
        self.call("share", |world| Ok(world.share(as_observer(observer), as_observer(source))?))
    }

    /// Ends a [method share].
    #[func]
    fn unshare(&mut self, observer: i64, source: i64) -> Code {
        self.call("unshare", |world| Ok(world.unshare(as_observer(observer), as_observer(source))?))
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

    /// The number of the last tick, counted from 1. Send it with updates, for [method acknowledge].
    #[func]
    fn get_tick(&self) -> i64 {
        self.world.changes().tick() as i64
    }

    /// What the last tick told the observer to forget. Apply it before the enters.
    #[func]
    fn get_leaves(&self, observer: i64) -> PackedInt64Array {
        packed(self.world.changes().of(as_observer(observer)).leaves.iter().copied())
    }

    /// Why each of [method get_leaves] left: "removed", "far", "scope", "layers", "group", "never",
    /// "capped" or "carrier".
    #[func]
    fn get_leave_reasons(&self, observer: i64) -> PackedStringArray {
        let reasons = self.world.changes().of(as_observer(observer)).leave_reasons.iter();
        reasons.map(|reason| GString::from(&format!("{reason:?}").to_lowercase())).collect()
    }

    /// What the last tick told the observer to spawn.
    #[func]
    fn get_enters(&self, observer: i64) -> PackedInt64Array {
        packed(self.world.changes().of(as_observer(observer)).enters.iter().copied())
    }

    /// What the observer holds as of the last tick.
    #[func]
    fn get_held(&mut self, observer: i64) -> PackedInt64Array {
        self.list("get_held", |world, found| Ok(world.held(as_observer(observer), found)?))
    }

    /// The observers that hold the entity as of the last tick. Send its one-off events to these.
    #[func]
    fn get_holders(&mut self, entity: i64) -> PackedInt64Array {
        self.list("get_holders", |world, found| Ok(world.holders(as_entity(entity), found)?))
    }

    /// A sentence that says why the observer would or would not hold the entity.
    #[func]
    fn explain(&mut self, observer: i64, entity: i64) -> GString {
        self.text("explain", |w| w.explain(as_observer(observer), as_entity(entity)))
    }

    /// The entities within `radius` of a position. With `layers`, only those that have one of them.
    /// With `most`, only the nearest so many, nearest first.
    #[func]
    fn find_entities(
        &mut self,
        position: Variant,
        radius: f64,
        #[opt(default = 0)] scope: i64,
        #[opt(default = 0)] layers: i64,
        #[opt(default = 0)] most: i64,
    ) -> PackedInt64Array {
        self.list("find_entities", |world, found| {
            let search = Search::around(point(&position)?, radius).in_scope(scope as u64);
            let search = search.with_layers(unsigned("layers", layers)?);
            Ok(world.find_entities(&search.nearest(unsigned("most", most)?), found)?)
        })
    }

    /// The observers that look from within `radius` of a position, as a sound or a chat line needs.
    #[func]
    fn find_observers(
        &mut self,
        position: Variant,
        radius: f64,
        #[opt(default = 0)] scope: i64,
    ) -> PackedInt64Array {
        self.list("find_observers", |world, found| {
            let search = Search::around(point(&position)?, radius).in_scope(scope as u64);
            Ok(world.find_observers(&search, found)?)
        })
    }

    /// Paces updates by distance: what is within `radii[n]` is sent every `periods[n]` ticks.
    /// There may be up to 8 tiers, by rising radius.
    #[func]
    fn set_tiers(&mut self, radii: PackedFloat64Array, periods: PackedInt64Array) -> Code {
        self.call("set_tiers", |world| {
            same_length("periods", periods.len(), radii.len())?;
            let tier = |(&radius, &period)| Ok(Tier::new(radius, unsigned("periods", period)?));
            let tiers = radii.as_slice().iter().zip(periods.as_slice()).map(tier);
            Ok(world.set_tiers(&tiers.collect::<Result<Vec<_>>>()?)?)
        })
    }

    /// The held entities whose tier's turn it is, for state that is sent whole each time.
    #[func]
    fn get_due(&mut self, observer: i64) -> PackedInt64Array {
        self.list("get_due", |world, found| Ok(world.due(as_observer(observer), found)?))
    }

    /// Has each tick also say which changes to send each client, within the bytes that it has.
    /// An entity has 32 fields, a bit each, and you choose what they mean.
    ///
    /// - `moved_fields`: the fields that a move touches. The default is 1.
    /// - `owner_fields`: the fields that only the owner is told of. The default is 0.
    /// - `header_bytes`: the cost of any update. The default is 1.
    /// - `field_bytes`: an array with the added cost of each field, by the number of its bit.
    #[func]
    fn enable_updates(&mut self, options: VarDictionary) -> Code {
        self.call("enable_updates", |world| Ok(world.enable_updates(&options::updates(&options)?)?))
    }

    /// Sets the most that one tick's updates may cost, where -1 is no limit and 0 pauses them.
    ///
    /// On an unreliable channel, set `ack_ticks` above the round trip. A list that is not
    /// acknowledged within so many ticks counts as lost, and its fields are listed again.
    #[func]
    fn set_observer_link(
        &mut self,
        observer: i64,
        bytes_per_tick: i64,
        #[opt(default = 0)] ack_ticks: i64,
    ) -> Code {
        self.call("set_observer_link", |world| {
            let bytes = limit("bytes_per_tick", bytes_per_tick)?;
            Ok(world.set_observer_link(
                as_observer(observer),
                bytes,
                unsigned("ack_ticks", ack_ticks)?,
            )?)
        })
    }

    /// Makes an entity's updates matter more, from 1, the default, to 255.
    #[func]
    fn set_entity_weight(&mut self, entity: i64, weight: i64) -> Code {
        self.call("set_entity_weight", |world| {
            Ok(world.set_entity_weight(as_entity(entity), unsigned("weight", weight)?)?)
        })
    }

    /// Says that `fields` of these entities have changed, and returns how many rows were skipped.
    #[func]
    fn touch(&mut self, entities: PackedInt64Array, fields: i64) -> i64 {
        self.batch("touch", entities.len(), |world| {
            let fields = unsigned("fields", fields)?;
            Ok(world.touch(as_entities(&entities).map(|entity| (entity, fields)))?)
        })
    }

    /// Passes on a client's answer to the updates of these ticks, and returns how many rows were
    /// skipped. Take `observer` from the connection and never from the packet, so that a client
    /// that lies harms only itself.
    #[func]
    fn acknowledge(
        &mut self,
        observer: i64,
        ticks: PackedInt64Array,
        #[opt(default = false)] is_lost: bool,
    ) -> i64 {
        let answer = if is_lost { Ack::lost } else { Ack::delivered };
        let acks = ticks.as_slice().iter().map(|&tick| answer(as_observer(observer), tick as u64));
        self.batch("acknowledge", ticks.len(), |world| Ok(world.acknowledge(acks)?))
    }

    /// The entities that the last tick listed updates of, for this observer.
    #[func]
    fn get_updated_entities(&self, observer: i64) -> PackedInt64Array {
        let updates = self.world.changes().updates_of(as_observer(observer));
        packed(updates.iter().map(|update| update.entity))
    }

    /// The fields to send of each of [method get_updated_entities], with the values they have now.
    #[func]
    fn get_updated_fields(&self, observer: i64) -> PackedInt64Array {
        let updates = self.world.changes().updates_of(as_observer(observer));
        packed(updates.iter().map(|update| update.fields))
    }

    /// A sentence that says what is pending for one pair, and why it waits.
    #[func]
    fn explain_update(&mut self, observer: i64, entity: i64) -> GString {
        self.text("explain_update", |w| w.explain_update(as_observer(observer), as_entity(entity)))
    }

    /// How an observer's link is doing: `bytes_used`, `updates`, `pairs_waiting`, `oldest_wait`,
    /// `lists_unanswered`, `lists_lost` and `lists_timed_out`.
    #[func]
    fn get_link_stats(&mut self, observer: i64) -> VarDictionary {
        let stats = self.world.link_stats(as_observer(observer)).map(|stats| {
            vdict! {
                "bytes_used": stats.bytes_used as i64,
                "updates": stats.updates as i64,
                "pairs_waiting": stats.pairs_waiting as i64,
                "oldest_wait": stats.oldest_wait,
                "lists_unanswered": stats.lists_unanswered as i64,
                "lists_lost": stats.lists_lost as i64,
                "lists_timed_out": stats.lists_timed_out as i64,
            }
        });
        self.log.answer("get_link_stats", stats.map_err(Refusal::from))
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

fn as_foci(foci: &Variant, radius: f64) -> Result<Vec<Focus>> {
    // By name, because the binding converts no typed or packed array to an untyped one.
    let is_array = foci.get_type().ord() >= VariantType::ARRAY.ord();
    if !is_array {
        return Err(Refusal::invalid("`foci` must be an array of ids and positions"));
    }
    let focus = |row: i64| {
        let place = foci.call("get", vslice![row]);
        let focus = match place.try_to() {
            Ok(entity) => Focus::following(as_entity(entity)),
            Err(_) => Focus::at(point(&place)?),
        };
        Ok(focus.with_radius(radius))
    };
    (0..foci.call("size", &[]).to()).map(focus).collect()
}
