//! One object of each type behind the C ABI, and a way to read all that they hold.

use std::cell::Cell;
use std::ptr::{null, null_mut};

pub(crate) use crate::ffi::world::{
    batches::*, entities::*, entity_options::*, observers::*, queries::*, tick::*, *,
};
pub(crate) use crate::ffi::world::{find::*, updates::*, views::*};
pub(crate) use crate::ffi::{grid::*, handover::*, index::*, index_batch::*, index_read::*};
pub(crate) use crate::ffi::{library::*, picture::*, publisher::*, publisher_batch::*};
pub(crate) use crate::ffi::{queue::*, receiver::*, resolver::*, scheduler::*};
pub(crate) use crate::ffi::{sender::*, transition::*};

/// Items that fit in [`Rig::list`], whatever their type.
pub(crate) const ROOM: usize = 1024;
const LIST_WORDS: usize = 8 * ROOM;
const OUT_WORDS: usize = 32;

/// The ids that [`Rig::describe`] asks about.
pub(crate) const LAST_ID: u64 = 80;
const LAST_OBSERVER: u64 = 6;

pub(crate) const OBJECTS: [&str; 10] = [
    "index",
    "publisher",
    "receiver",
    "sender",
    "handover",
    "transition",
    "scheduler",
    "queue",
    "resolver",
    "world",
];

/// Calls an export whose pointers are to locals or into a [`Rig`], and expects success.
macro_rules! ok {
    ($call:expr) => {{
        #[allow(unused_unsafe)]
        // SAFETY: each pointer is to a local or into a rig, with the room that the call is told of.
        let status = unsafe { $call };
        assert_eq!(status, NEARCAST_OK, "{}: {}", stringify!($call), last_error());
    }};
}
#[allow(unused_imports, reason = "two test programs share this file")]
pub(crate) use ok;

pub(crate) fn last_error() -> String {
    let mut text = [0_u8; NEARCAST_MESSAGE_CAPACITY as usize];
    // SAFETY: the buffer has the stated size.
    let length = unsafe { nearcast_last_error(text.as_mut_ptr().cast(), text.len()) };
    String::from_utf8_lossy(&text[..length]).into_owned()
}

#[derive(Default)]
pub(crate) struct Rig {
    pub(crate) index: nearcast_index,
    pub(crate) publisher: nearcast_publisher,
    pub(crate) receiver: nearcast_receiver,
    pub(crate) sender: nearcast_sender,
    pub(crate) handover: nearcast_handover,
    pub(crate) transition: nearcast_transition,
    pub(crate) scheduler: nearcast_scheduler,
    pub(crate) queue: nearcast_queue,
    pub(crate) resolver: nearcast_resolver,
    pub(crate) world: nearcast_world,
    pub(crate) grid: nearcast_grid,
    /// Its report is also where other batches leave theirs.
    pub(crate) publication: Cell<nearcast_publication>,
    words: Vec<Cell<u64>>,
}

/// Every answer and status that an object gave.
pub(crate) type Description = Vec<(nearcast_status, Vec<u64>)>;

impl Rig {
    pub(crate) fn new(threads: u32) -> Self {
        let mut rig = Self::default();
        rig.words = vec![Cell::new(0); 2 * LIST_WORDS + 3 * OUT_WORDS];
        ok!(nearcast_grid_init(&mut rig.grid, 64.0, 1));
        ok!(nearcast_index_create(&mut rig.index));
        ok!(nearcast_publisher_create(&mut rig.publisher));
        ok!(nearcast_receiver_create(&mut rig.receiver));
        ok!(nearcast_sender_create(&rig.grid, 0, &mut rig.sender));
        ok!(nearcast_handover_create(&mut rig.handover));
        ok!(nearcast_transition_create(&mut rig.transition));
        ok!(nearcast_scheduler_create(&mut rig.scheduler));
        ok!(nearcast_queue_create(1, 0, &mut rig.queue));
        ok!(nearcast_resolver_create(&resolver_options(threads), &mut rig.resolver));
        ok!(nearcast_world_create(&world_options(threads), &mut rig.world));
        rig
    }

    /// One of two output arrays.
    pub(crate) fn list<T>(&self, number: usize) -> *mut T {
        self.words[number * LIST_WORDS..][..LIST_WORDS].as_ptr().cast_mut().cast()
    }

    /// One of three outputs.
    pub(crate) fn out<T>(&self, number: usize) -> *mut T {
        const { assert!(size_of::<T>() <= 8 * OUT_WORDS) };
        self.words[2 * LIST_WORDS + number * OUT_WORDS..][..OUT_WORDS].as_ptr().cast_mut().cast()
    }

    pub(crate) fn report(&self) -> *mut nearcast_batch_report {
        // SAFETY: it only takes the address of a field.
        unsafe { &raw mut (*self.publication.as_ptr()).report }
    }

    /// A description of each of [`OBJECTS`].
    pub(crate) fn describe(&self) -> [Description; 10] {
        self.words.iter().for_each(|word| word.set(0));
        let (r, count) = (self, self.out::<usize>(0));
        macro_rules! read {
            ($($call:expr),* $(,)?) => {
                // SAFETY: each pointer is into the rig, with the room that the call is told of.
                vec![$(r.answer(|| unsafe { $call })),*]
            };
        }
        let each_id = |read: &dyn Fn(u64) -> Description| (1..=LAST_ID).flat_map(read).collect();
        let bucket = |placement, region| {
            read![nearcast_index_read_bucket(r.index, placement, region, r.list(0), ROOM, count)]
        };
        let index = [
            read![
                nearcast_index_get_totals(r.index, r.out(1)),
                nearcast_index_regions(r.index, r.list(0), ROOM, count),
            ],
            bucket(NEARCAST_PLACEMENT_WIDE, 0),
            bucket(NEARCAST_PLACEMENT_GLOBAL, 0),
            each_id(&|id| bucket(NEARCAST_PLACEMENT_REGION, id)),
            each_id(&|id| read![nearcast_index_carrier_of(r.index, id, r.out(1))]),
        ];
        let publisher = [
            read![nearcast_publisher_get_totals(r.publisher, r.out(1))],
            read![
                nearcast_publisher_spawns(r.publisher, r.list(0), ROOM, count),
                nearcast_publisher_forgets(r.publisher, r.list(0), ROOM, count),
                nearcast_publisher_groups(r.publisher, r.list(0), ROOM, count),
            ],
            each_id(&|id| {
                read![
                    nearcast_publisher_mask_of(r.publisher, id, r.out(1)),
                    nearcast_publisher_get_entity_mask(r.publisher, id, 0, r.out(1)),
                ]
            }),
        ];
        let receiver = read![
            nearcast_receiver_get_state(r.receiver, r.out(1)),
            nearcast_receiver_regions(r.receiver, r.list(0), ROOM, count),
            nearcast_receiver_added(r.receiver, r.list(0), ROOM, count),
            nearcast_receiver_removed(r.receiver, r.list(0), ROOM, count),
            nearcast_receiver_foci_regions(r.receiver, r.list(0), ROOM, count),
            nearcast_receiver_entities(r.receiver, r.list(0), ROOM, count),
        ];
        // The message has addresses in it, so it goes where no answer is read from.
        let sender =
            read![nearcast_sender_read_message(r.sender, 0, r.out(2), r.list(0), ROOM, count)];
        let queue = each_id(&|id| {
            let (spawner, times) = (r.out(1), r.list(0));
            read![nearcast_queue_get_spawner(r.queue, id, spawner, null_mut(), times, ROOM, count)]
        });
        let observer = |id| {
            let sizes = [size_of::<nearcast_observer_info>(), size_of::<nearcast_link_stats>()];
            read![
                nearcast_world_get_observer(r.world, id, r.out(1), sizes[0]),
                nearcast_world_get_link_stats(r.world, id, r.out(1), sizes[1]),
            ]
        };
        let world = [
            read![nearcast_world_read_changes(
                r.world,
                r.list(1),
                ROOM,
                r.out(1),
                r.list(0),
                ROOM,
                count
            )],
            each_id(&|id| {
                read![
                    nearcast_world_get_entity(
                        r.world,
                        id,
                        r.out(1),
                        size_of::<nearcast_entity_info>()
                    ),
                    nearcast_world_held(r.world, id, r.list(0), ROOM, count),
                    nearcast_world_explain(
                        r.world,
                        id % 4 + 1,
                        id,
                        r.out(1),
                        size_of::<nearcast_explanation>()
                    ),
                ]
            }),
            read![
                nearcast_world_read_reasons(r.world, r.list(0), ROOM, count),
                nearcast_world_read_updates(
                    r.world,
                    r.list(1),
                    ROOM,
                    r.out(1),
                    r.list(0),
                    ROOM,
                    count
                ),
            ],
            (1..=LAST_OBSERVER).flat_map(observer).collect(),
            each_id(&|id| {
                let (observer, size) = (id % 4 + 1, size_of::<nearcast_update_explanation>());
                read![nearcast_world_explain_update(r.world, observer, id, r.out(1), size)]
            }),
        ];
        [
            index.concat(),
            publisher.concat(),
            receiver,
            sender,
            read![nearcast_handover_get_totals(r.handover, r.out(1))],
            read![nearcast_transition_read_slots(r.transition, r.list(0), ROOM, count)],
            each_id(&|id| read![nearcast_scheduler_contains(r.scheduler, id, r.out(1))]),
            queue,
            read![nearcast_resolver_find(r.resolver, null(), 0, null(), 0, null_mut(), 0, count)],
            world.concat(),
        ]
    }

    /// What `call` writes to `out(1)`, and to `list(0)` with its length in `out(0)`.
    fn answer(&self, call: impl FnOnce() -> nearcast_status) -> (nearcast_status, Vec<u64>) {
        let outs = &self.words[2 * LIST_WORDS..][..2 * OUT_WORDS];
        let listed = || &self.words[..8 * (outs[0].get() as usize).min(ROOM)];
        let status = call();
        // The size of an item is not known here, so all words are left at 0 for the next answer.
        (status, listed().iter().chain(outs).map(Cell::take).collect())
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        let statuses = [
            nearcast_index_destroy(self.index),
            nearcast_publisher_destroy(self.publisher),
            nearcast_receiver_destroy(self.receiver),
            nearcast_sender_destroy(self.sender),
            nearcast_handover_destroy(self.handover),
            nearcast_transition_destroy(self.transition),
            nearcast_scheduler_destroy(self.scheduler),
            nearcast_queue_destroy(self.queue),
            nearcast_resolver_destroy(self.resolver),
            nearcast_world_destroy(self.world),
        ];
        assert!(statuses == [NEARCAST_OK; 10] || std::thread::panicking());
    }
}

/// A struct of options, as its `_init` export fills it.
pub(crate) fn defaults<T>(init: unsafe extern "C" fn(*mut T, usize) -> nearcast_status) -> T {
    let mut options = std::mem::MaybeUninit::uninit();
    ok!(init(options.as_mut_ptr(), size_of::<T>()));
    // SAFETY: the call has filled it.
    unsafe { options.assume_init() }
}

pub(crate) fn world_options(threads: u32) -> nearcast_world_options {
    nearcast_world_options { threads, linger: 2, ..defaults(nearcast_world_options_init) }
}

pub(crate) fn resolver_options(threads: u32) -> nearcast_resolver_options {
    nearcast_resolver_options { threads, ..defaults(nearcast_resolver_options_init) }
}

pub(crate) fn following(entity: u64, radius: f64) -> nearcast_focus {
    nearcast_focus { entity, radius, position: [0.0; 3], is_fixed: 0, reserved: 0 }
}

pub(crate) fn view(entity: u64, radius: f64) -> nearcast_view {
    nearcast_view { entity, radius, ..Default::default() }
}

pub(crate) fn search(x: f64, radius: f64, most: u32) -> nearcast_search {
    nearcast_search { position: [x, 0.0, 0.0], radius, most, ..Default::default() }
}

pub(crate) fn ack(observer: u64, tick: u64, is_lost: bool) -> nearcast_ack {
    nearcast_ack { observer, tick, is_lost: is_lost.into(), reserved: 0 }
}

pub(crate) fn change(kind: u32, id: u64, target: u64) -> nearcast_change {
    nearcast_change { kind, id, target, gateway: 1, value: id }
}

/// One whose objects are all dead, and respawn within 9 units of time.
pub(crate) fn spawner(id: u64, cap: u32) -> nearcast_spawner {
    nearcast_spawner { id, cap, live: 0, delay_min: 1, delay_max: 9, check_min: 1, check_max: 3 }
}

/// A road, and a lamp that is near it but matches nothing exactly.
pub(crate) fn road(number: usize) -> (nearcast_owner_candidate, nearcast_owner_definition) {
    let (entity, prefab, x) = (number as u64 + 1, 1, number as f32);
    let (position, rotation, flags) = ([x, 0.0, 0.0], [x, 0.0, 9.0, 0.0], NEARCAST_OWNER_CURVE);
    let near = [x, 0.0, 1.0];
    (
        nearcast_owner_candidate { entity, prefab, position, rotation, flags },
        nearcast_owner_definition { current_owner: 0, prefab, position: near, rotation, flags: 0 },
    )
}
