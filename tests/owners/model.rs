//! The rules as a plain scan in input order.

use nearcast::EntityId;
use nearcast::owners::{OwnerCandidate, OwnerDefinition, OwnerMatch};

pub(crate) type Answer = (EntityId, OwnerMatch);

fn gap(a: &[f32], b: &[f32], y_scale: f32) -> f32 {
    let (x, y, z) = (a[0] - b[0], (a[1] - b[1]) * y_scale, a[2] - b[2]);
    (x * x + y * y) + z * z
}

pub(crate) fn resolve(owners: &[OwnerCandidate], wanted: &OwnerDefinition, y_scale: f32) -> Answer {
    let candidates = |kind: u32| {
        owners.iter().filter(move |o| o.prefab == wanted.prefab && o.flags == wanted.flags | kind)
    };
    let same = |owner: &OwnerCandidate, numbers: usize| {
        owner.position == wanted.position && owner.rotation[..numbers] == wanted.rotation[..numbers]
    };
    if let Some(owner) = candidates(0).find(|owner| same(owner, 4)) {
        return (owner.entity, OwnerMatch::Transform);
    }
    if let Some(owner) = candidates(OwnerCandidate::CURVE).find(|owner| same(owner, 3)) {
        return (owner.entity, OwnerMatch::Curve);
    }
    let distances = candidates(OwnerCandidate::CURVE).map(|owner| {
        let start = gap(&owner.position, &wanted.position, y_scale);
        (start + gap(&owner.rotation, &wanted.rotation, y_scale), owner.entity)
    });
    // `min_by` keeps the first of equals.
    match (wanted.current_owner, distances.min_by(|a, b| a.0.total_cmp(&b.0))) {
        (EntityId::NONE, Some((_, entity))) => (entity, OwnerMatch::Nearest),
        (current, _) => (current, OwnerMatch::None),
    }
}
