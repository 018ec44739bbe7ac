//! Typed, generational handles.
//!
//! A handle is a kind (8 bits), a generation (32) and an index (24). Entries never move and are
//! never freed, so a lookup is some arithmetic and the object's own lock. No lock is shared between
//! objects, except while one is created or destroyed.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{MutexGuard, OnceLock};

use super::lock::FairLock;
use super::{Failure, Outcome};
use crate::ffi::library::{NEARCAST_ERROR_HANDLE, NEARCAST_ERROR_PANICKED};
use crate::{Error, ErrorKind, Result, memory};

/// The types of object. **A call that takes several locks them in this order.**
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    // Far from 0, so that a small integer passed by mistake is no handle.
    Transition = 0xC1,
    Publisher,
    Index,
    Handover,
    Receiver,
    Scheduler,
    Queue,
    Owners,
    World,
    Sender,
    // Those of the mesh's library, which compiles this folder too.
    #[allow(dead_code)]
    MeshWorker = 0xE1,
    #[allow(dead_code)]
    MeshGateway,
}

const INDEX_BITS: u32 = 24;
const KIND_SHIFT: u32 = 56;
const NO_ENTRY: u32 = u32::MAX;

/// These entries are static, so that a host with few objects leaks nothing when it unloads us.
const FIRST_SEGMENT_BITS: u32 = 8;
/// Each later segment is as large as all before it.
const LATER_SEGMENTS: usize = (INDEX_BITS - FIRST_SEGMENT_BITS) as usize;

static LIVE_HANDLES: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn live_handles() -> usize {
    LIVE_HANDLES.load(Relaxed)
}

/// A cache line of its own keeps unrelated objects from slowing each other.
#[repr(align(64))]
struct Entry<T> {
    object: FairLock<Option<Box<T>>>,
    /// Written under the lock, but readable without it, so that a stale handle need not wait for the
    /// entry's next object.
    generation: AtomicU32,
    /// Read and written under the table's `vacancies` lock.
    next_vacant: AtomicU32,
}

type Guard<'a, T> = MutexGuard<'a, Option<Box<T>>>;

impl<T> Entry<T> {
    const fn new() -> Self {
        Self {
            object: FairLock::new(None),
            generation: AtomicU32::new(0),
            next_vacant: AtomicU32::new(0),
        }
    }
}

struct Vacancies {
    first: u32,
    never_used: u32,
}

/// All objects of one kind.
pub(crate) struct Table<T> {
    kind: Kind,
    first_segment: [Entry<T>; 1 << FIRST_SEGMENT_BITS],
    later_segments: [OnceLock<Vec<Entry<T>>>; LATER_SEGMENTS],
    vacancies: FairLock<Vacancies>,
}

impl<T> Table<T> {
    pub(crate) const fn new(kind: Kind) -> Self {
        Self {
            kind,
            first_segment: [const { Entry::new() }; _],
            later_segments: [const { OnceLock::new() }; _],
            vacancies: FairLock::new(Vacancies { first: NO_ENTRY, never_used: 0 }),
        }
    }

    /// Makes an object, and returns the bits of its handle.
    pub(crate) fn create(&self, make: impl FnOnce() -> Result<T>) -> Outcome<u64> {
        memory::check_headroom(memory::FIXED_PARTS_BYTES)?;
        // The box comes first, since `make` may go on to reserve all that is left.
        let object = Box::write(Box::new_uninit(), make()?);
        let (index, entry) = self.claim_entry()?;
        let mut place = entry.object.lock();
        entry.object.forgive();
        *place = Some(object);
        LIVE_HANDLES.fetch_add(1, Relaxed);
        let generation = u64::from(entry.generation.load(Relaxed));
        Ok((self.kind as u64) << KIND_SHIFT | generation << INDEX_BITS | u64::from(index))
    }

    /// Waits for a call in progress on the object, then drops it.
    pub(crate) fn destroy(&self, argument: &'static str, bits: u64) -> Outcome {
        let (entry, mut place) = self.find(argument, bits)?;
        let object = place.take();
        let next_generation = entry.generation.load(Relaxed).checked_add(1);
        entry.generation.store(next_generation.unwrap_or(u32::MAX), Relaxed);
        drop(place);

        // An entry that has used up its generations is retired, so that no handle ever repeats.
        if next_generation.is_some() {
            let mut vacancies = self.vacancies.lock();
            entry.next_vacant.store(vacancies.first, Relaxed);
            vacancies.first = index_of(bits);
        }
        LIVE_HANDLES.fetch_sub(1, Relaxed);
        // Dropped with no lock held, since it may join threads.
        drop(object);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn lock(&self, argument: &'static str, bits: u64) -> Outcome<Locked<'_, T>> {
        let (entry, object) = self.find(argument, bits)?;
        if entry.object.has_panicked() {
            let cause = "hit a fault in an earlier call, and can only be destroyed";
            return Err(Failure::new(NEARCAST_ERROR_PANICKED, argument, cause));
        }
        Ok(Locked { object })
    }

    /// Like [`Self::lock`], for an argument where the zero handle means "none".
    #[inline(always)]
    pub(crate) fn lock_optional(
        &self,
        argument: &'static str,
        bits: u64,
    ) -> Outcome<Option<Locked<'_, T>>> {
        if bits == 0 { Ok(None) } else { self.lock(argument, bits).map(Some) }
    }

    #[inline(always)]
    fn find(&self, argument: &'static str, bits: u64) -> Outcome<(&Entry<T>, Guard<'_, T>)> {
        let is_current =
            |entry: &Entry<T>| entry.generation.load(Relaxed) == (bits >> INDEX_BITS) as u32;
        if bits >> KIND_SHIFT == self.kind as u64
            && let Some(entry) = self.entry(index_of(bits))
            && is_current(entry)
        {
            let object = entry.object.lock();
            if is_current(entry) && object.is_some() {
                return Ok((entry, object));
            }
        }
        Err(self.bad_handle(argument, bits))
    }

    #[cold]
    fn bad_handle(&self, argument: &'static str, bits: u64) -> Failure {
        let cause = if bits == 0 {
            "is the zero handle: create the object first"
        } else if bits >> KIND_SHIFT == self.kind as u64 {
            "has been destroyed, or was never created"
        } else {
            "is not a handle of this type"
        };
        Failure::new(NEARCAST_ERROR_HANDLE, argument, cause)
    }

    #[inline(always)]
    fn entry(&self, index: u32) -> Option<&Entry<T>> {
        self.first_segment.get(index as usize).or_else(|| {
            let segment = self.later_segment(index).get()?;
            segment.get(index as usize - segment.len())
        })
    }

    fn later_segment(&self, index: u32) -> &OnceLock<Vec<Entry<T>>> {
        &self.later_segments[(index.ilog2() - FIRST_SEGMENT_BITS) as usize]
    }

    fn claim_entry(&self) -> Outcome<(u32, &Entry<T>)> {
        let mut vacancies = self.vacancies.lock();
        let recycled = vacancies.first != NO_ENTRY;
        let index = if recycled { vacancies.first } else { vacancies.never_used };
        if index >> INDEX_BITS != 0 {
            let cause = "2^24 objects of this type are alive: destroy those no longer needed";
            return Err(Error::new(ErrorKind::Limit, "", cause).into());
        }
        if self.entry(index).is_none() {
            let mut segment = Vec::new();
            segment.try_reserve_exact(index as usize).map_err(Error::from)?;
            segment.resize_with(index as usize, Entry::new);
            self.later_segment(index).get_or_init(|| segment);
        }
        let entry = self.entry(index).expect("its segment has just been made");
        if recycled {
            vacancies.first = entry.next_vacant.load(Relaxed);
        } else {
            vacancies.never_used += 1;
        }
        Ok((index, entry))
    }
}

#[inline(always)]
fn index_of(bits: u64) -> u32 {
    bits as u32 & ((1 << INDEX_BITS) - 1)
}

/// Sole use of an object. If a panic unwinds through this, the object is marked unusable.
pub(crate) struct Locked<'a, T> {
    object: Guard<'a, T>,
}

impl<T> Deref for Locked<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        #[cfg(test)]
        crate::fault::point();
        self.object.as_deref().expect("checked when locked")
    }
}

impl<T> DerefMut for Locked<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        #[cfg(test)]
        crate::fault::point();
        self.object.as_deref_mut().expect("checked when locked")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ffi::boundary::{call, with_message};
    use crate::ffi::library::{NEARCAST_ERROR_LIMIT, NEARCAST_OK};

    static TABLE: Table<u32> = Table::new(Kind::Index);

    #[test]
    fn a_panic_disables_its_own_object_and_no_other() {
        let (victim, bystander) =
            (TABLE.create(|| Ok(1)).unwrap(), TABLE.create(|| Ok(2)).unwrap());
        let status = call(|| {
            let _locked = TABLE.lock("index", victim)?;
            panic!("planted");
        });
        assert_eq!(status, NEARCAST_ERROR_PANICKED);
        assert!(with_message(|message| message.ends_with(b"planted")));

        assert_eq!(call(|| TABLE.lock("index", victim).map(drop)), NEARCAST_ERROR_PANICKED);
        assert_eq!(*TABLE.lock("index", bystander).unwrap(), 2);
        assert_eq!(call(|| TABLE.destroy("index", victim)), NEARCAST_OK);
        assert_eq!(*TABLE.lock("index", TABLE.create(|| Ok(3)).unwrap()).unwrap(), 3);
    }

    #[test]
    fn a_call_does_not_wait_for_another_object() {
        let _busy = TABLE.lock("index", TABLE.create(|| Ok(1)).unwrap()).unwrap();
        let other = TABLE.create(|| Ok(2)).unwrap();
        assert_eq!(*TABLE.lock("index", other).unwrap(), 2);
        TABLE.destroy("index", other).unwrap();
    }

    #[test]
    fn a_stale_handle_does_not_wait_for_the_object_that_took_its_place() {
        static TABLE: Table<u32> = Table::new(Kind::Index);
        let stale = TABLE.create(|| Ok(1)).unwrap();
        TABLE.destroy("index", stale).unwrap();
        let successor = TABLE.create(|| Ok(2)).unwrap();
        assert_eq!(index_of(successor), index_of(stale));
        let _busy = TABLE.lock("index", successor).unwrap();
        assert_eq!(call(|| TABLE.lock("index", stale).map(drop)), NEARCAST_ERROR_HANDLE);
    }

    #[test]
    fn a_host_that_calls_while_it_unwinds_disables_nothing() {
        struct CallsOnDrop(u64);
        impl Drop for CallsOnDrop {
            fn drop(&mut self) {
                *TABLE.lock("index", self.0).unwrap() += 1;
            }
        }
        let bits = TABLE.create(|| Ok(1)).unwrap();
        let unwound = std::panic::catch_unwind(|| {
            let _guard = CallsOnDrop(bits);
            panic!("the host's own");
        });
        assert!(unwound.is_err());
        assert_eq!(*TABLE.lock("index", bits).unwrap(), 2);
    }

    #[test]
    fn a_full_table_refuses_an_object_until_one_is_destroyed() {
        static TABLE: Table<u32> = Table::new(Kind::Index);
        let first = TABLE.create(|| Ok(1)).unwrap();
        TABLE.vacancies.lock().never_used = 1 << INDEX_BITS;
        assert_eq!(call(|| TABLE.create(|| Ok(2)).map(drop)), NEARCAST_ERROR_LIMIT);
        TABLE.destroy("index", first).unwrap();
        assert!(TABLE.create(|| Ok(2)).is_ok());
    }

    #[test]
    fn an_entry_that_has_used_up_its_generations_is_retired() {
        static TABLE: Table<u32> = Table::new(Kind::Index);
        TABLE.first_segment[0].generation.store(u32::MAX, Relaxed);
        let last = TABLE.create(|| Ok(1)).unwrap();
        TABLE.destroy("index", last).unwrap();
        assert_eq!(index_of(TABLE.create(|| Ok(2)).unwrap()), 1);
        assert!(TABLE.lock("index", last).is_err());
    }
}
