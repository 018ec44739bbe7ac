//! A preview of a house lies exactly on the real one, and each keeps its own door.

use nearcast::EntityId;
use nearcast::owners::{OwnerCandidate, OwnerDefinition, OwnerResult, Resolver};

const HOUSE: u64 = 1;

fn main() -> nearcast::Result<()> {
    let (position, rotation) = ([10.0, 0.0, 5.0], [0.0, 0.0, 0.0, 1.0]);
    let house = |id| OwnerCandidate::from_transform(EntityId(id), HOUSE, position, rotation);
    let door = OwnerDefinition::for_transform(HOUSE, position, rotation);

    let mut results = [OwnerResult::default(); 2];
    Resolver::default().find(&[house(1).temp(), house(2)], &[door, door.temp()], &mut results)?;
    assert_eq!(results.map(|result| result.owner), [EntityId(2), EntityId(1)]);

    println!("door: {}, preview door: {}", results[0].owner, results[1].owner);
    Ok(())
}
