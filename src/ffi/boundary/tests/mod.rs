//! A panic at every point of every call. The points exist only in this test program.

mod rig;
mod script;

use std::fs;
use std::ptr::{null, null_mut};

use crate::fault;
use rig::*;
use script::{Step, descriptions, play, rig_after};

fn scripts() -> [Vec<Step>; 8] {
    use script::*;
    [index(), gateways(), spawning(), owners(), world(), views(), updates(), with_headroom()]
}

fn is_disabled(description: &Description) -> bool {
    description.iter().all(|(status, _)| *status == NEARCAST_ERROR_PANICKED)
}

#[test]
fn a_panic_in_any_call_disables_at_most_the_objects_of_that_call() {
    for steps in scripts() {
        let (expected, bystander) = (descriptions(&steps), rig_after(&steps));
        for (number, step) in steps.iter().enumerate() {
            let mut disabled = 0;
            for point in 0.. {
                let rig = rig_after(&steps[..number]);
                let (status, has_struck) = fault::at_point(point, || step.run(&rig));
                if !has_struck {
                    break;
                }
                assert_eq!(status, NEARCAST_ERROR_PANICKED, "{}", step.text);
                assert!(last_error().ends_with(fault::MESSAGE));
                for (kind, found) in rig.describe().iter().enumerate() {
                    let object = OBJECTS[kind];
                    if *found != expected[number][kind] {
                        let is_used = step.text.contains(object) || step.text.contains("deliver");
                        assert!(is_used && is_disabled(found), "{} hurt the {object}", step.text);
                        disabled += 1;
                    }
                }
            }
            assert!(disabled > 0, "no panic was planted inside {}", step.text);
        }
        assert!(bystander.describe() == expected[steps.len()]);
    }
}

#[test]
fn the_scripts_make_every_call_that_takes_an_object() {
    let header = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/include/nearcast.h"));
    let (header, steps) = (header.unwrap(), scripts().concat());
    let mut exports = 0;
    for line in header.lines().filter_map(|line| line.strip_prefix("nearcast_status ")) {
        let Some((name, first)) = line.split_once("(struct nearcast_") else { continue };
        let is_object =
            OBJECTS.iter().any(|object| first.starts_with(&format!("{object} {object}")));
        if is_object && !name.ends_with("_destroy") {
            let call = format!("{name}(");
            assert!(steps.iter().any(|step| step.text.contains(&call)), "no script calls {name}");
            exports += 1;
        }
    }
    assert!(exports > 100);
}

#[test]
fn a_panic_in_a_call_that_holds_no_object_is_only_an_error() {
    let (rig, mut world) = (Rig::new(1), nearcast_world::default());
    let expected = rig.describe();
    // SAFETY: each pointer is to a local or into the rig, or null where that is allowed.
    let calls: [&mut dyn FnMut() -> _; 3] = unsafe {
        [
            &mut || nearcast_grid_region_of(&rig.grid, 0.0, 0.0, 0.0, rig.out(0)),
            &mut || nearcast_world_create(null(), &mut world),
            &mut || nearcast_world_destroy(rig.world),
        ]
    };
    for call in calls {
        assert_eq!(fault::at_point(0, call), (NEARCAST_ERROR_PANICKED, true));
    }
    assert!(world.bits == 0 && rig.describe() == expected);
}

#[test]
fn a_panic_on_a_worker_thread_disables_only_the_object_that_owns_it() {
    const COUNT: usize = 6000;
    let (roads, lamps): (Vec<_>, Vec<_>) = (0..COUNT).map(road).unzip();
    let mut results = vec![nearcast_owner_result::default(); COUNT];
    let results = results.as_mut_ptr();
    // SAFETY: the arrays have `COUNT` rows.
    let find = |r: &Rig| unsafe {
        let (roads, lamps) = (roads.as_ptr(), lamps.as_ptr());
        nearcast_resolver_find(r.resolver, roads, COUNT, lamps, COUNT, results, COUNT, null_mut())
    };
    let tick = |r: &Rig| {
        for id in 1..=COUNT as u64 {
            ok!(nearcast_world_add_entity(r.world, id, id as f64 * 50.0, 0.0, 0.0, null()));
            ok!(nearcast_world_add_observer(r.world, id, null()));
            ok!(nearcast_world_set_foci(r.world, id, &following(id, 0.0), 1));
        }
        // A world may judge by its last tick whether the next is worth its threads.
        // SAFETY: `summary` may be null.
        let tick = || unsafe { nearcast_world_tick(r.world, null_mut()) };
        match tick() {
            NEARCAST_OK => {
                (1..=COUNT as u64).for_each(|id| ok!(nearcast_world_resync(r.world, id)))
            }
            failure => return failure,
        }
        tick()
    };

    for (victim, call) in [("resolver", &find as &dyn Fn(&Rig) -> _), ("world", &tick)] {
        let (rig, bystander) = (Rig::new(3), Rig::new(3));
        assert_eq!(fault::on_a_worker(|| call(&rig)), NEARCAST_ERROR_PANICKED, "{victim}");
        assert!(last_error().ends_with(fault::MESSAGE));
        for (object, found) in OBJECTS.iter().zip(rig.describe()) {
            assert_eq!(is_disabled(&found), *object == victim);
        }
        play(&rig, &script::gateways());
        assert_eq!(call(&bystander), NEARCAST_OK);
    }
}
