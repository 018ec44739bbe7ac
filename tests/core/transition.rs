use nearcast::EntityId;
use nearcast::index::{InterestIndex, Placement};
use nearcast::publish::{CarriedTransition, GatewayMask, HandoverScope, MaskNeed, RegionPublisher};
use nearcast::region::RegionKey;

use crate::model::Model;
use crate::random::Dice;

fn mask(model: &Model, id: EntityId) -> GatewayMask {
    if model.contains(id) { model.asked_for(id) } else { GatewayMask::NONE }
}

#[test]
fn slots_agree_with_the_model_across_any_change() {
    for seed in 0..40 {
        let (mut dice, mut model, mut index) =
            (Dice::new(seed), Model::default(), InterestIndex::new());
        let (mut publisher, mut transition) = (RegionPublisher::new(), CarriedTransition::new());
        for _ in 0..300 {
            let (before, root) = (model.clone(), dice.id());
            transition.capture(&index, root, Some(&publisher)).unwrap();

            let mut changes = dice.column(2, Dice::change);
            changes.retain(|change| {
                !matches!(change, nearcast::publish::Change::SetEntityMask { .. })
            });
            model.publish(&changes);
            publisher.publish(&mut index, changes, None, |_, _| {}).unwrap();
            let mut handover = HandoverScope::new();
            handover.add(dice.id()).unwrap();
            let handover = dice.rng.bool().then_some(&handover);
            transition.resolve(&index, Some(&publisher), handover);

            let ids = before.contains(root).then_some(root).into_iter().chain(before.carried(root));
            assert_eq!(
                transition.slots().map(|slot| slot.id).collect::<Vec<_>>(),
                ids.collect::<Vec<_>>()
            );
            for slot in transition.slots() {
                let is_silent = !model.contains(slot.id)
                    || handover.is_some_and(|scope| scope.follows(slot.id));
                assert_eq!(
                    (Some(slot.from), slot.before),
                    (before.placement(slot.id), mask(&before, slot.id))
                );
                assert_eq!(slot.to, model.placement(slot.id).unwrap_or(slot.from));
                assert_eq!(slot.after, if is_silent { slot.before } else { mask(&model, slot.id) });
            }
        }
    }
}

fn ship_with_crew(placement: Placement) -> InterestIndex<()> {
    let mut index = InterestIndex::new();
    for id in (1..=3).map(EntityId) {
        index.add(id, placement, ()).unwrap();
        index.set_carrier(id, EntityId(id.0 - 1)).unwrap();
    }
    index
}

fn needs(transition: &mut CarriedTransition) -> Vec<(u64, MaskNeed)> {
    let mut asked = Vec::new();
    transition.supply_masks(|id, need| {
        asked.push((id.0, need));
        GatewayMask(id.0)
    });
    asked
}

#[test]
fn the_host_is_asked_once_for_each_slot_that_needs_a_mask_and_for_no_other() {
    let (mut index, publisher) = (ship_with_crew(Placement::Wide), RegionPublisher::new());
    let (mut transition, mut handover) = (CarriedTransition::new(), HandoverScope::new());
    transition.capture(&index, EntityId(1), Some(&publisher)).unwrap();
    assert_eq!(needs(&mut transition), [1, 2, 3].map(|id| (id, MaskNeed::Wide)));
    assert_eq!(needs(&mut transition), []);

    index.add(EntityId(1), Placement::Region(RegionKey(4)), ()).unwrap();
    index.remove(EntityId(3)).unwrap();
    handover.add(EntityId(2)).unwrap();
    transition.resolve(&index, Some(&publisher), Some(&handover));
    assert_eq!(needs(&mut transition), [(1, MaskNeed::Reach)]);

    transition.capture(&index, EntityId(1), None).unwrap();
    assert_eq!(needs(&mut transition), []);
}

#[test]
fn resolving_against_another_index_reads_that_index() {
    let mut transition = CarriedTransition::new();
    transition.capture(&ship_with_crew(Placement::Wide), EntityId(1), None).unwrap();

    // As many link changes as the first index has had, but other links.
    let mut other = InterestIndex::new();
    for (id, placement) in [(1, Placement::Global), (2, Placement::Wide)] {
        other.add(EntityId(id), placement, ()).unwrap();
    }
    other.set_carrier(EntityId(2), EntityId(1)).unwrap();
    other.set_carrier(EntityId(2), EntityId::NONE).unwrap();
    transition.resolve(&other, None, None);
    let places: Vec<_> = transition.slots().map(|slot| slot.to).collect();
    assert_eq!(places, [Placement::Global, Placement::Wide, Placement::Wide]);
}
