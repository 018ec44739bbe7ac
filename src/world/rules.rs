//! Whether an observer should hold an entity, as pure functions from facts to a reason.
//! Everything else in a tick only finds pairs to ask about.

use crate::world::options::{Override, Reach};
use crate::world::units::Zone;

/// Why an entity is in or out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// Out: the override is [`Override::Never`].
    Never,
    /// Out: it is in a scope that the observer does not look into.
    Scope,
    /// Out: its carrier is out.
    Carrier,
    /// In: the observer owns it, has [`Override::Always`] on it, or claims something aboard.
    Claimed,
    /// Out: it does not pass the layers.
    Layers,
    /// In: its carrier is in.
    Riding,
    /// In: its reach is not [`Reach::Near`].
    Reach,
    /// In: it is within the enter radius.
    Near,
    /// In: it is held, and within the leave radius.
    Margin,
    /// In: it is held, and has been beyond the leave radius, but within twice that, for less than
    /// the linger.
    Linger,
    /// Out: it is too far away.
    Far,
    /// Out: the observer is not in its group.
    Group,
    /// In: one of the observer's sources holds it.
    Shared,
    /// Out: nearer ones fill the observer's cap. Only a leave has this reason.
    Capped,
    /// Out: it was removed from the world. Only a leave has this reason.
    Removed,
}

impl Reason {
    /// By number.
    pub(crate) const ALL: [Self; 15] = {
        use Reason::*;
        [
            Never, Scope, Carrier, Claimed, Layers, Riding, Reach, Near, Margin, Linger, Far,
            Group, Shared, Capped, Removed,
        ]
    };

    /// Whether the observer should hold the entity.
    #[inline]
    pub const fn is_in(self) -> bool {
        matches!(self, Self::Claimed | Self::Riding | Self::Reach) || self.is_cappable()
    }

    /// Whether a root that is in for this reason can count against a cap.
    #[inline]
    pub(crate) const fn is_cappable(self) -> bool {
        matches!(self, Self::Shared | Self::Near | Self::Margin | Self::Linger)
    }
}

/// What an entity asks of an observer's layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layers {
    pub(crate) any: u32,
    pub(crate) required: u32,
}

impl Layers {
    #[inline(always)]
    pub(crate) fn pass(self, seen: u32, rule: Option<Override>) -> bool {
        self.any & seen != 0 && self.required & !seen == 0 || rule == Some(Override::Allow)
    }

    /// The bits of an observer's layers that can change the answer.
    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.any | self.required
    }
}

/// What is known of any pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub(crate) rule: Option<Override>,
    pub(crate) is_claimed: bool,
    pub(crate) is_in_group: bool,
    /// With the observer's layers, not a view's.
    pub(crate) passes_layers: bool,
}

impl Pair {
    #[inline(always)]
    fn passes_group(&self) -> bool {
        self.is_in_group || self.rule == Some(Override::Allow)
    }
}

/// What is known besides, where the entity is a root.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Root {
    pub(crate) reach: Reach,
    /// Whether its scope is the observer's, or one that an active focus looks into.
    pub(crate) is_in_scope: bool,
    pub(crate) is_shared: bool,
    /// Whether an active focus in its scope has layers that it passes.
    pub(crate) is_seen: bool,
    /// For the best of those foci.
    pub(crate) zone: Zone,
    pub(crate) is_held: bool,
    /// Whether it has lingered for fewer ticks than the world allows.
    pub(crate) may_linger: bool,
}

#[inline(always)]
pub(crate) fn decide_root(pair: &Pair, root: &Root) -> Reason {
    if pair.rule == Some(Override::Never) {
        Reason::Never
    } else if !(root.is_in_scope || root.reach == Reach::World || root.is_shared) {
        Reason::Scope
    } else if pair.is_claimed {
        Reason::Claimed
    } else if !pair.passes_group() {
        Reason::Group
    } else if !pair.passes_layers && !root.is_seen {
        Reason::Layers
    } else if pair.passes_layers && root.reach != Reach::Near {
        Reason::Reach
    } else if pair.passes_layers && root.is_shared {
        Reason::Shared
    } else {
        match root.zone {
            Zone::Inside => Reason::Near,
            _ if !root.is_held || !pair.passes_layers => Reason::Far,
            Zone::Margin => Reason::Margin,
            Zone::Linger if root.may_linger => Reason::Linger,
            Zone::Linger | Zone::Outside => Reason::Far,
        }
    }
}

#[inline]
pub(crate) fn decide_passenger(pair: &Pair, is_carrier_in: bool) -> Reason {
    if pair.rule == Some(Override::Never) {
        Reason::Never
    } else if !is_carrier_in {
        Reason::Carrier
    } else if pair.is_claimed {
        Reason::Claimed
    } else if !pair.passes_group() {
        Reason::Group
    } else if !pair.passes_layers {
        Reason::Layers
    } else {
        Reason::Riding
    }
}

/// What decides whether an observer claims an entity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub(crate) is_owner: bool,
    pub(crate) has_claimed_rider: bool,
    /// Whether one of the observer's foci, active or not, follows it or something aboard.
    pub(crate) is_followed: bool,
}

/// Ignores `pair.is_claimed`. A claim does not pass to a hidden carrier, or a dart would give a
/// cloaked ship away.
pub(crate) fn is_claimed(pair: &Pair, claim: &Claim) -> bool {
    let is_visible = pair.passes_layers && pair.passes_group();
    match pair.rule {
        Some(Override::Never) => false,
        Some(Override::Always) => true,
        _ => claim.is_owner || claim.has_claimed_rider && (is_visible || claim.is_followed),
    }
}
