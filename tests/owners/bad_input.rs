//! What is refused, on the scan's path and on the index's.

use nearcast::owners::{OwnerCandidate, OwnerDefinition, OwnerMatch, OwnerResult, Resolver};
use nearcast::{EntityId, ErrorKind, MAX_THREADS};

use crate::{find, options};

const LARGEST: f32 = (1u64 << 60) as f32;
const BAD_NUMBERS: [f32; 5] =
    [f32::NAN, -f32::NAN, f32::INFINITY, LARGEST.next_up(), -LARGEST.next_up()];
/// Counts of owners and of definitions: a scan, a scan in several passes, and an index.
const SIZES: [(usize, usize); 3] = [(300, 3), (3, 300), (300, 300)];

const ROAD: OwnerCandidate = OwnerCandidate::from_curve(EntityId(5), 1, [1.0; 3], [2.0; 3]);
const HOUSE: OwnerCandidate = OwnerCandidate::from_transform(EntityId(6), 1, [3.0; 3], [0.5; 4]);
const LAMP: OwnerDefinition = OwnerDefinition::for_curve(1, [1.0; 3], [2.0; 3]);

fn refusal(owners: &[OwnerCandidate], definitions: &[OwnerDefinition]) -> String {
    let mut results = vec![OwnerResult::default(); definitions.len()];
    let error = Resolver::default().find(owners, definitions, &mut results).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(results.iter().all(|&result| result == OwnerResult::default()), "a result was written");
    error.to_string()
}

fn assert_owner_refused(bad: OwnerCandidate, cause: &str) {
    for (good, definitions) in SIZES.into_iter().chain([(2, 0)]) {
        let owners = [vec![ROAD; good], vec![bad; 2]].concat();
        let message = refusal(&owners, &vec![LAMP; definitions]);
        assert!(message.starts_with(&format!("row {good}: `owners` ")), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

fn assert_definition_refused(bad: OwnerDefinition, cause: &str) {
    for (owners, good) in SIZES.into_iter().chain([(0, 2)]) {
        let message = refusal(&vec![ROAD; owners], &[vec![LAMP; good], vec![bad; 2]].concat());
        assert!(message.starts_with(&format!("row {good}: `definitions` ")), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn every_number_that_is_read_must_be_in_range() {
    for (bad, at) in BAD_NUMBERS.into_iter().flat_map(|bad| (0..7).map(move |at| (bad, at))) {
        let mut numbers = [0.0; 7];
        numbers[at] = bad;
        let [x, y, z, rotation @ ..] = numbers;
        let position = [x, y, z];
        assert_definition_refused(OwnerDefinition { position, rotation, ..LAMP }, "NaN");
        assert_owner_refused(OwnerCandidate { position, rotation, ..HOUSE }, "NaN");
        if at < 6 {
            assert_owner_refused(OwnerCandidate { position, rotation, ..ROAD }, "NaN");
        }
    }
}

#[test]
fn the_w_of_a_curve_is_never_read() {
    for (w, (owners, definitions)) in BAD_NUMBERS.into_iter().flat_map(|w| SIZES.map(|s| (w, s))) {
        let road = OwnerCandidate { rotation: [2.0, 2.0, 2.0, w], ..ROAD };
        let answers = find(&mut Resolver::default(), &vec![road; owners], &vec![LAMP; definitions]);
        assert_eq!(answers, vec![(ROAD.entity, OwnerMatch::Curve); definitions]);
    }
}

#[test]
fn an_owner_needs_an_id() {
    assert_owner_refused(OwnerCandidate { entity: EntityId::NONE, ..ROAD }, "id of 0");
}

#[test]
fn unknown_flags_are_refused() {
    for flags in [4, 7, 1 << 31] {
        assert_owner_refused(OwnerCandidate { flags, ..ROAD }, "unknown flag");
    }
    for flags in [OwnerCandidate::CURVE, 4, 1 << 31] {
        assert_definition_refused(OwnerDefinition { flags, ..LAMP }, "unknown flag");
    }
}

#[test]
fn results_may_be_longer_than_definitions_but_not_shorter() {
    let mut resolver = Resolver::default();
    let mut results = [OwnerResult::default(); 2];
    let error = resolver.find(&[ROAD], &[LAMP; 3], &mut results).unwrap_err();
    assert_eq!(error.to_string(), "`results` must be at least as long as `definitions`");
    assert_eq!(results, [OwnerResult::default(); 2]);

    resolver.find(&[ROAD], &[LAMP], &mut results).unwrap();
    assert_eq!(results.map(|result| result.owner), [ROAD.entity, EntityId::NONE]);
}

#[test]
fn refused_options_change_nothing() {
    let good = options(0.5, 2);
    let mut resolver = Resolver::new(&good).unwrap();
    let bad_scales = [-0.1, 1.1, f32::NAN].map(|y_scale| options(y_scale, 1));
    let bad_counts = [0, MAX_THREADS + 1].map(|threads| options(1.0, threads));
    for bad in bad_scales.into_iter().chain(bad_counts) {
        assert!(Resolver::new(&bad).is_err());
        assert!(resolver.configure(&bad).is_err());
        assert_eq!(resolver.options(), good);
    }
}
