//! The rules as a plain scan in input order.

use nearcast::owners::{OwnerCandidate, OwnerDefinition, OwnerMatch};
use nearcast::{EntityId, UpAxis};

pub(crate) type Answer = (EntityId, OwnerMatch);

fn gap(a: &[f32], b: &[f32], (y_scale, up_axis): (f32, UpAxis)) -> f32 {
    let (x, y, z) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    let (height, depth) = if up_axis == UpAxis::Z { (z * y_scale, y) } else { (y * y_scale, z) };
    (x * x + height * height) + depth * depth
}

pub(crate) fn resolve(
    owners: &[OwnerCandidate],
    wanted: &OwnerDefinition,
    height: (f32, UpAxis),
) -> Answer {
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
        let start = gap(&owner.position, &wanted.position, height);
        (start + gap(&owner.rotation, &wanted.rotation, height), owner.entity)
    });
    // `min_by` keeps the first of equals.
    match (wanted.current_owner, distances.min_by(|a, b| a.0.total_cmp(&b.0))) {
        (EntityId::NONE, Some((_, entity))) => (entity, OwnerMatch::Nearest),
        (current, _) => (current, OwnerMatch::None),
    }
}
