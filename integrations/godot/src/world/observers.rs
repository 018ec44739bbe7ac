//! Adds observers, and says where and what they see.

use nearcast::world::Focus;

use super::*;
use crate::arguments::{point, unsigned};

#[godot_api(secondary)]
impl NearcastWorld {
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
    pub(super) fn has_observer(&self, observer: i64) -> bool {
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
