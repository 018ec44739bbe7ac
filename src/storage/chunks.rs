//! Many lists in one pool of eight-row chunks.
//!
//! A vector per list would allocate whenever a list passed its own record, and keep the memory of
//! every crowd that ever went through it. Chunks go back to the pool, for any list to use.

use std::iter;

use super::{NONE, Recyclable, Slab, Slot};
use crate::Result;
use crate::simd::prefetch;

const LANES: u32 = 8;

/// Where a list keeps one member: a chunk and a lane in it.
pub(crate) type Row = u32;

/// A slot in a list, with a flag that spares a walk from visiting leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Member(u32);

impl Member {
    /// With this bit set, the others are a note that the list's owner has left in a vacant row.
    const VACANT: u32 = 1 << 31;
    const CARRIES: u32 = 1 << 30;

    #[inline]
    pub(crate) fn new(slot: Slot, carries: bool) -> Self {
        Self(slot | if carries { Self::CARRIES } else { 0 })
    }

    #[inline]
    pub(crate) fn slot(self) -> Slot {
        self.0 & !Self::CARRIES
    }

    /// Whether anything rides in this member.
    #[inline]
    pub(crate) fn carries(self) -> bool {
        self.0 & Self::CARRIES != 0
    }
}

/// The ends of one list. Every chunk but the last is full.
#[derive(Clone, Copy, Debug)]
pub(crate) struct List {
    first: u32,
    last: u32,
    len: u32,
}

impl List {
    pub(crate) const EMPTY: Self = Self { first: NONE, last: NONE, len: 0 };

    /// The number of rows, vacant ones included.
    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.len
    }

    #[inline]
    pub(crate) fn first_row(&self) -> Option<Row> {
        (self.len > 0).then(|| self.first * LANES)
    }

    #[inline]
    pub(crate) fn last_row(&self) -> Option<Row> {
        (self.len > 0).then(|| self.last * LANES + (self.len - 1) % LANES)
    }
}

/// Links come first, so that following a list touches the line that its members are in.
#[derive(Clone, Debug)]
#[repr(C)]
struct Chunk<P> {
    previous: u32,
    next: u32,
    members: [Member; LANES as usize],
    payloads: [P; LANES as usize],
}

impl<P> Chunk<P> {
    #[inline]
    fn prefetch(&self) {
        prefetch(self);
        [1, 4, 7].iter().for_each(|&lane| prefetch(&self.payloads[lane]));
    }

    /// Goes by a mask with a byte for each lane, since a branch on each would often be mispredicted.
    #[inline]
    fn occupied(&self) -> impl Iterator<Item = (Member, &P)> + Clone {
        let mut left = u64::from_le_bytes(self.members.map(|member| !(member.0 >> 24) as u8));
        left &= 0x8080_8080_8080_8080;
        iter::from_fn(move || {
            let lane = (left != 0).then(|| left.trailing_zeros() as usize / 8)?;
            left &= left - 1;
            Some((self.members[lane], &self.payloads[lane]))
        })
    }
}

impl<P> Recyclable for Chunk<P> {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.next
    }
}

/// The pool. Each row holds a [`Member`] and a payload of type `P`.
#[derive(Clone, Debug)]
pub(crate) struct Chunks<P> {
    chunks: Slab<Chunk<P>>,
}

impl<P> Default for Chunks<P> {
    fn default() -> Self {
        Self { chunks: Slab::default() }
    }
}

impl<P: Copy> Chunks<P> {
    /// Makes room for `pushes` rows, each on a list of its own.
    #[inline]
    pub(crate) fn reserve(&mut self, pushes: usize) -> Result<()> {
        self.chunks.reserve(pushes)
    }

    /// Makes room for `pushes` rows on at most `lists` different lists.
    #[inline]
    pub(crate) fn reserve_spread(&mut self, pushes: usize, lists: usize) -> Result<()> {
        self.reserve(pushes.min(pushes / LANES as usize + lists))
    }

    pub(crate) fn clear(&mut self) {
        self.chunks.clear();
    }

    #[inline]
    pub(crate) fn push(&mut self, list: &mut List, member: Member, payload: P) -> Row {
        let lane = list.len % LANES;
        if lane == 0 {
            let fresh = self.chunks.insert(Chunk {
                previous: list.last,
                next: NONE,
                members: [Member(Member::VACANT); LANES as usize],
                payloads: [payload; LANES as usize],
            });
            match list.last {
                NONE => list.first = fresh,
                last => self.chunks[last].next = fresh,
            }
            list.last = fresh;
            self.chunks.next_reused().inspect(|chunk| chunk.prefetch());
        }
        list.len += 1;
        let row = list.last * LANES + lane;
        self.set(row, member, payload);
        row
    }

    /// Drops the last row of a list that is not empty.
    #[inline]
    fn pop(&mut self, list: &mut List) {
        list.len -= 1;
        let (emptied, lane) = (list.last, list.len % LANES);
        self.vacate(emptied * LANES + lane);
        if lane == 0 {
            list.last = self.chunks[emptied].previous;
            match list.last {
                NONE => list.first = NONE,
                last => self.chunks[last].next = NONE,
            }
            self.chunks.remove(emptied);
        }
    }

    /// The member in a row, or `None` if the row is vacant.
    #[inline]
    pub(crate) fn member(&self, row: Row) -> Option<Member> {
        let member = self.chunks[row / LANES].members[(row % LANES) as usize];
        (member.0 & Member::VACANT == 0).then_some(member)
    }

    #[inline]
    pub(crate) fn payload(&self, row: Row) -> &P {
        &self.chunks[row / LANES].payloads[(row % LANES) as usize]
    }

    #[inline]
    pub(crate) fn payload_mut(&mut self, row: Row) -> &mut P {
        &mut self.chunks[row / LANES].payloads[(row % LANES) as usize]
    }

    #[inline]
    pub(crate) fn set_member(&mut self, row: Row, member: Member) {
        self.chunks[row / LANES].members[(row % LANES) as usize] = member;
    }

    #[inline]
    pub(crate) fn set(&mut self, row: Row, member: Member, payload: P) {
        self.set_member(row, member);
        *self.payload_mut(row) = payload;
    }

    #[inline]
    pub(crate) fn vacate(&mut self, row: Row) {
        self.vacate_with_note(row, 0);
    }

    /// Vacates a row, and stores the number of another in it.
    #[inline]
    pub(crate) fn vacate_with_note(&mut self, row: Row, note: Row) {
        self.set_member(row, Member(Member::VACANT | note));
    }

    #[inline]
    pub(crate) fn note(&self, row: Row) -> Row {
        self.chunks[row / LANES].members[(row % LANES) as usize].0 & !Member::VACANT
    }

    /// Overwrites `row` with the last of a list that has no vacant rows, which `moved` is told.
    pub(crate) fn swap_remove(
        &mut self,
        list: &mut List,
        row: Row,
        mut moved: impl FnMut(Slot, Row),
    ) {
        if let Some(last) = list.last_row() {
            self.shift(last, row, &mut moved);
            self.pop(list);
        }
    }

    /// Drops a list's vacant rows and keeps the order of the others. `moved` is told their new rows.
    #[cold]
    pub(crate) fn close_gaps(&mut self, list: &mut List, mut moved: impl FnMut(Slot, Row)) {
        let (mut read, mut write) = (list.first_row(), list.first_row());
        while let (Some(from), Some(to)) = (read, write) {
            if self.member(from).is_some() {
                self.shift(from, to, &mut moved);
                write = self.row_after(to);
            }
            read = self.row_after(from);
        }
        self.trim(list);
    }

    /// Drops the vacant rows at a list's end.
    #[inline]
    pub(crate) fn trim(&mut self, list: &mut List) {
        while list.last_row().is_some_and(|last| self.member(last).is_none()) {
            self.pop(list);
        }
    }

    #[inline]
    fn shift(&mut self, from: Row, to: Row, moved: &mut impl FnMut(Slot, Row)) {
        if let Some(member) = self.member(from).filter(|_| from != to) {
            self.set(to, member, *self.payload(from));
            self.vacate(from);
            moved(member.slot(), to);
        }
    }

    /// The next row of the same list. The unused lanes of its last chunk count, as vacant rows.
    #[inline]
    pub(crate) fn row_after(&self, row: Row) -> Option<Row> {
        if row % LANES < LANES - 1 {
            return Some(row + 1);
        }
        let next = self.chunks[row / LANES].next;
        (next != NONE).then(|| next * LANES)
    }

    /// A list's members in order, with their payloads.
    #[inline]
    pub(crate) fn iter(&self, list: List) -> impl Iterator<Item = (Member, &P)> + Clone {
        let chunk_at = |at| (at != NONE).then(|| &self.chunks[at]);
        iter::successors(chunk_at(list.first), move |chunk| chunk_at(chunk.next))
            .flat_map(Chunk::occupied)
    }

    /// The row at `position` in a list, found from the nearer end.
    pub(crate) fn row_at(&self, list: List, position: u32) -> Row {
        let (before, after) = (position / LANES, (list.len - 1) / LANES - position / LANES);
        let chunk = match before <= after {
            true => (0..before).fold(list.first, |at, _| self.chunks[at].next),
            false => (0..after).fold(list.last, |at, _| self.chunks[at].previous),
        };
        chunk * LANES + position % LANES
    }

    /// The payloads of a list that has no vacant rows, a chunk at a time.
    #[inline]
    pub(crate) fn runs(&self, list: List) -> impl Iterator<Item = &[P]> {
        let (mut at, mut left) = (list.first, list.len);
        iter::from_fn(move || {
            let used = left.min(LANES);
            (used > 0).then(|| {
                let chunk = &self.chunks[at];
                (at, left) = (chunk.next, left - used);
                &chunk.payloads[..used as usize]
            })
        })
    }

    #[inline]
    pub(crate) fn prefetch_row(&self, row: Row) {
        let (chunk, lane) = (&self.chunks[row / LANES], (row % LANES) as usize);
        prefetch(&chunk.members[lane]);
        prefetch(&chunk.payloads[lane]);
    }

    /// Starts loading the row that a push would fill.
    #[inline]
    pub(crate) fn prefetch_end(&self, list: List) {
        if list.len > 0 {
            // The links count too: a full chunk is linked to a new one.
            let last = &self.chunks[list.last];
            prefetch(last);
            prefetch(&last.members[(list.len % LANES) as usize]);
            prefetch(&last.payloads[(list.len % LANES) as usize]);
        }
    }

    /// Starts loading the first and last chunk of a list, which is all of a short one.
    #[inline]
    pub(crate) fn prefetch_list(&self, list: List) {
        if list.len > 0 {
            let (first, last) = (&self.chunks[list.first], &self.chunks[list.last]);
            let last_lane = ((list.len - 1) % LANES) as usize;
            first.prefetch();
            prefetch(last);
            prefetch(&last.payloads[last_lane / 2]);
            prefetch(&last.payloads[last_lane]);
        }
    }
}
