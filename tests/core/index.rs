use nearcast::index::{InterestIndex, Placement};
use nearcast::region::RegionKey;
use nearcast::{EntityId, ErrorKind};

use crate::model::Model;
use crate::random::Dice;

#[test]
fn single_calls_agree_with_the_model() {
    for seed in 0..60 {
        let (mut dice, mut model, mut index) =
            (Dice::new(seed), Model::default(), InterestIndex::new());
        for step in 0..1500 {
            let (id, value) = (dice.id(), dice.rng.u64(..));
            match dice.rng.u16(..1000) {
                0 => {
                    index.clear();
                    model = Model::default();
                }
                1..300 => {
                    let placement = dice.placement();
                    assert_eq!(
                        index.add(id, placement, value),
                        Ok(model.add(id, placement, value))
                    );
                }
                300..500 => {
                    let region = dice.region();
                    assert_eq!(index.move_to(id, region), Ok(model.move_to(id, region)));
                }
                500..550 => {
                    let old = index.own_placement(id).and_then(|own| model.add(id, own, value));
                    assert_eq!(index.set_value(id, value), old);
                }
                550..630 => assert_eq!(index.remove(id), Ok(model.remove(id))),
                _ => {
                    let carrier = dice.carrier();
                    assert_eq!(index.set_carrier(id, carrier), Ok(model.set_carrier(id, carrier)));
                }
            }
            if step % dice.last_id < 2 {
                model.assert_matches(&index, dice.last_id);
            }
        }
    }
}

#[test]
fn a_batch_does_what_its_rows_would_do_in_order() {
    for seed in 0..60 {
        let (mut dice, mut model, mut index) =
            (Dice::new(seed), Model::default(), InterestIndex::new());
        for _ in 0..60 {
            let rows = dice.rows();
            let (ids, regions) = (dice.column(rows, Dice::id), dice.column(rows, Dice::region));
            let mut old_values = vec![None; rows];
            let keep = |row: usize, old| old_values[row] = Some(old);
            let each_row = 0..rows;
            match dice.rng.u8(..7) {
                0 | 1 => {
                    let values = dice.column(rows, |dice| dice.rng.u64(..));
                    index.add_batch(&ids, &regions, &values, keep).unwrap();
                    let add = |row: usize| {
                        model.add(ids[row], Placement::Region(regions[row]), values[row])
                    };
                    assert_eq!(old_values, each_row.map(add).collect::<Vec<_>>());
                }
                2 | 3 => {
                    let report = index.move_batch(&ids, &regions).unwrap();
                    let skipped: Vec<_> =
                        each_row.filter(|&row| !model.move_to(ids[row], regions[row])).collect();
                    assert_eq!(report.skipped(), skipped.len());
                    assert_eq!(
                        report.first_error().and_then(|error| error.row()),
                        skipped.first().copied()
                    );
                }
                4 | 5 => {
                    let (carriers, mut links) = (dice.column(rows, Dice::carrier), Vec::new());
                    index
                        .set_carrier_batch(&ids, &carriers, |row, link| links.push((row, link)))
                        .unwrap();
                    let link = |row: usize| (row, model.set_carrier(ids[row], carriers[row]));
                    assert_eq!(links, each_row.map(link).collect::<Vec<_>>());
                }
                _ => {
                    index.remove_batch(&ids, keep).unwrap();
                    assert_eq!(
                        old_values,
                        each_row.map(|row| model.remove(ids[row])).collect::<Vec<_>>()
                    );
                }
            }
            model.assert_matches(&index, dice.last_id);
        }
    }
}

#[test]
fn one_bad_row_refuses_a_whole_batch_of_adds() {
    let mut index = InterestIndex::new();
    let (ids, regions) = ([1, 2, 0].map(EntityId), [RegionKey(7); 3]);
    let error = index.add_batch(&ids, &regions, &[(); 3], |_, ()| {}).unwrap_err();
    assert_eq!((error.kind(), error.row()), (ErrorKind::Invalid, Some(2)));

    let error = index.add_batch(&ids[..2], &regions, &[(); 2], |_, ()| {}).unwrap_err();
    assert_eq!(error.to_string(), "`regions` must be as long as the batch's other arrays");
    assert!(index.is_empty());
}

#[test]
fn the_same_calls_give_the_same_order_whatever_the_hash_seed() {
    let play = || {
        let (mut dice, mut index) = (Dice::new(2), InterestIndex::new());
        let mut publisher = nearcast::publish::RegionPublisher::new();
        let mut seen = String::new();
        for _ in 0..50 {
            let changes = dice.column(40, Dice::change);
            seen += &format!(
                "{:?}",
                publisher.publish(&mut index, changes.iter().copied(), None, |_, _| {})
            );
            seen += &format!("{:?}", index.regions().collect::<Vec<_>>());
            seen += &format!("{:?}", publisher.build_groups(&index));
        }
        seen
    };
    assert_eq!(play(), play());
}
