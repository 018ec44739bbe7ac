//! Adds, moves and describes entities.

use super::*;
use crate::arguments::{Points, point, unsigned};

#[godot_api(secondary)]
impl NearcastWorld {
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
}
