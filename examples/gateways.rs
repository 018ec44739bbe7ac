//! A ship with a crate aboard crosses from one gateway's region into another's.

use nearcast::EntityId;
use nearcast::index::{InterestIndex, Placement};
use nearcast::publish::RegionPublisher;
use nearcast::region::InterestGrid;

fn main() -> nearcast::Result<()> {
    let grid = InterestGrid::new(64.0, true);
    let (west, east) = (grid.region_of([10.0, 0.0, 0.0])?, grid.region_of([70.0, 0.0, 0.0])?);
    let mut publisher = RegionPublisher::new();
    publisher.subscribe(0, west)?;
    publisher.subscribe(1, east)?;

    let (ship, cargo) = (EntityId(1), EntityId(2));
    let mut index = InterestIndex::new();
    index.add(ship, Placement::Region(west), ())?;
    index.add(cargo, Placement::Global, ())?;
    index.set_carrier(cargo, ship)?;

    let sent = publisher.move_and_publish(&mut index, &[ship], &[east])?;
    assert!(sent.spawns().map(|notice| notice.id).eq([ship, cargo]));
    assert!(sent.forgets().map(|notice| notice.id).eq([cargo, ship]));

    println!("{sent:#?}");
    Ok(())
}
