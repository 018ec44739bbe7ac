//! Many lists in one pool of eight-row chunks.
//!
//! A vector per list would allocate whenever a list passed its own record, and keep the memory of
//! every crowd that ever went through it. A chunk goes back to the pool when its last row is vacated,
//! for any list to use. Rows never move, so a removal touches no other member.

use std::hint::select_unpredictable;
use std::iter;

use super::{NONE, Recyclable, Slab};
use crate::bits::bits;
use crate::simd::prefetch;
use crate::{Result, memory};

const LANES: u32 = 8;
const FULL: u8 = u8::MAX;

/// For each mask of lanes: those lanes in order, padded with the first, and then how many they are.
static PACKED_LANES: [([u8; LANES as usize], u8); 256] = {
    let mut table = [([0; _], 0); _];
    let mut mask = 1_usize;
    while mask < table.len() {
        let (mut lanes, mut left) = ([mask.trailing_zeros() as u8; _], mask);
        while left != 0 {
            lanes[(mask ^ left).count_ones() as usize] = left.trailing_zeros() as u8;
            left &= left - 1;
        }
        table[mask] = (lanes, mask.count_ones() as u8);
        mask += 1;
    }
    table
};

/// Where a list keeps one member: a chunk and a lane in it.
pub(crate) type Row = u32;

/// A ring of chunks, named by its last. None of them is empty.
///
/// A list is either changed by [`Lists::push`] and [`Lists::remove`], and keeps its order, or by
/// [`Lists::put`] and [`Lists::take`], and keeps the chunks that have a vacancy at its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct List(u32);

impl List {
    pub(crate) const EMPTY: Self = Self(NONE);
}

/// Kept apart from the rows, so that the links of all chunks fit in a cache that their rows do not.
#[derive(Clone, Copy, Debug)]
struct Links {
    previous: u32,
    next: u32,
    /// A bit for each lane.
    used: u8,
    marked: u8,
}

impl Links {
    #[inline(always)]
    fn occupy(&mut self, lane: u32, is_marked: bool) {
        self.used |= 1 << lane;
        if is_marked {
            self.marked |= 1 << lane;
        }
    }
}

impl Recyclable for Links {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.next
    }
}

/// Up to eight members of a list, and at least one.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a, P> {
    links: Links,
    rows: &'a [P; LANES as usize],
}

impl<'a, P: Copy> Chunk<'a, P> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        PACKED_LANES[usize::from(self.links.used)].1.into()
    }

    /// The members, each with whether it is marked.
    #[inline]
    pub(crate) fn iter(self) -> impl Iterator<Item = (&'a P, bool)> + Clone {
        let Self { links: Links { used, marked, .. }, rows } = self;
        bits(used.into()).map(move |lane| (&rows[lane % rows.len()], marked >> lane & 1 != 0))
    }

    #[inline]
    pub(crate) fn marked(self) -> impl Iterator<Item = &'a P> + Clone {
        bits(self.links.marked.into()).map(move |lane| &self.rows[lane])
    }

    /// The members, followed by padding. Copying all eight and dropping the padding is faster than
    /// a loop whose length cannot be predicted.
    #[inline(always)]
    pub(crate) fn padded(self) -> [&'a P; LANES as usize] {
        let (lanes, _) = &PACKED_LANES[usize::from(self.links.used)];
        std::array::from_fn(|at| &self.rows[usize::from(lanes[at]) % self.rows.len()])
    }

    /// Appends a part of each member to a vector that has room for them.
    #[inline(always)]
    pub(crate) fn append_to<Part>(self, into: &mut Vec<Part>, part: impl Fn(&P) -> Part) {
        let len = into.len() + self.len();
        if into.capacity() - into.len() >= self.rows.len() {
            into.extend(self.padded().map(part));
            into.truncate(len);
        } else {
            into.extend(self.iter().map(|(member, _)| part(member)));
        }
    }
}

/// The pool. Each row holds a `P`, and a mark whose meaning is the owner's.
#[derive(Clone, Debug)]
pub(crate) struct Lists<P> {
    links: Slab<Links>,
    rows: Vec<[P; LANES as usize]>,
    /// How many more chunks are sure to fit in both.
    spare: usize,
}

impl<P> Default for Lists<P> {
    fn default() -> Self {
        Self { links: Slab::default(), rows: Vec::new(), spare: 0 }
    }
}

impl<P: Copy> Lists<P> {
    /// Makes room for `members` more, on at most `lists` different lists.
    #[inline]
    pub(crate) fn reserve(&mut self, members: usize, lists: usize) -> Result<()> {
        let chunks = members.min(members / LANES as usize + lists);
        if chunks <= self.spare { Ok(()) } else { self.grow(chunks) }
    }

    pub(crate) fn clear(&mut self) {
        self.spare += self.links.len();
        self.links.clear();
        self.rows.clear();
    }

    /// Adds a member after all others.
    #[inline(always)]
    pub(crate) fn push(&mut self, list: &mut List, member: P, is_marked: bool) -> Row {
        let Some(last) = self.links.get_mut(list.0).filter(|last| last.used.leading_zeros() > 0)
        else {
            return self.start_chunk(list, member, is_marked);
        };
        let lane = LANES - last.used.leading_zeros();
        last.occupy(lane, is_marked);
        self.store(list.0, lane, member)
    }

    /// Takes out a member, and leaves the others in their order.
    #[inline(always)]
    pub(crate) fn remove(&mut self, list: &mut List, row: Row) -> P {
        let (chunk, others) = (row / LANES, !(1 << (row % LANES)));
        let links = &mut self.links[chunk];
        links.used &= others;
        links.marked &= others;
        if links.used == 0 {
            self.drop_chunk(list, chunk);
        }
        *self.get(row)
    }

    /// Adds a member wherever the list has a vacancy.
    #[inline(always)]
    pub(crate) fn put(&mut self, list: &mut List, member: P, is_marked: bool) -> Row {
        let Some(last) = self.links.get_mut(list.0).filter(|last| last.used != FULL) else {
            return self.start_chunk(list, member, is_marked);
        };
        let (chunk, lane) = (list.0, last.used.trailing_ones());
        last.occupy(lane, is_marked);
        // A turn of the ring takes a chunk that is now full to the front.
        list.0 = select_unpredictable(last.used == FULL, last.previous, chunk);
        self.store(chunk, lane, member)
    }

    /// Takes out a member, and leaves its row to the next that is [put](Self::put) in.
    #[inline(always)]
    pub(crate) fn take(&mut self, list: &mut List, row: Row) -> P {
        let chunk = row / LANES;
        let Links { used, previous, .. } = self.links[chunk];
        let last = list.0;
        // The first chunk becomes the last by a turn of the ring, with no link changed. The product
        // makes one test of three, which could not be predicted apart.
        if u64::from(chunk ^ last)
            * u64::from(select_unpredictable(used == FULL, previous ^ last, 0))
            != 0
        {
            self.unlink(chunk);
            self.link_after(last, chunk);
        }
        list.0 = select_unpredictable(used == FULL, chunk, last);
        self.remove(list, row)
    }

    #[inline]
    pub(crate) fn get(&self, row: Row) -> &P {
        &self.rows[(row / LANES) as usize][(row % LANES) as usize]
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, row: Row) -> &mut P {
        &mut self.rows[(row / LANES) as usize][(row % LANES) as usize]
    }

    #[inline]
    pub(crate) fn is_marked(&self, row: Row) -> bool {
        self.links[row / LANES].marked >> (row % LANES) & 1 != 0
    }

    #[inline]
    pub(crate) fn set_mark(&mut self, row: Row, is_marked: bool) {
        let (marked, lane) = (&mut self.links[row / LANES].marked, row % LANES);
        *marked = *marked & !(1 << lane) | u8::from(is_marked) << lane;
    }

    #[inline]
    pub(crate) fn first_row(&self, list: List) -> Option<Row> {
        (list != List::EMPTY).then(|| self.first_row_of(self.links[list.0].next))
    }

    #[inline]
    pub(crate) fn last_row(&self, list: List) -> Option<Row> {
        (list != List::EMPTY).then(|| list.0 * LANES + self.links[list.0].used.ilog2())
    }

    #[inline]
    pub(crate) fn row_after(&self, list: List, row: Row) -> Option<Row> {
        let Links { used, next, .. } = self.links[row / LANES];
        match used >> (row % LANES) >> 1 {
            0 => (row / LANES != list.0).then(|| self.first_row_of(next)),
            later => Some(row + 1 + later.trailing_zeros()),
        }
    }

    #[inline]
    pub(crate) fn chunks(&self, list: List) -> impl Iterator<Item = Chunk<'_, P>> + Clone {
        let mut next = (list != List::EMPTY).then(|| self.links[list.0].next);
        iter::from_fn(move || {
            let (at, chunk) = next.map(|at| (at, self.chunk(at)))?;
            next = (at != list.0).then_some(chunk.links.next);
            Some(chunk)
        })
    }

    pub(crate) fn chunks_backwards(&self, list: List) -> impl Iterator<Item = Chunk<'_, P>> {
        let before = move |&at: &u32| Some(self.links[at].previous).filter(|&at| at != list.0);
        iter::successors((list != List::EMPTY).then_some(list.0), before).map(|at| self.chunk(at))
    }

    /// A list's members, each with whether it is marked.
    #[inline]
    pub(crate) fn iter(&self, list: List) -> impl Iterator<Item = (&P, bool)> + Clone {
        self.chunks(list).flat_map(Chunk::iter)
    }

    /// Starts loading what the removal of a row touches.
    #[inline(always)]
    pub(crate) fn prefetch_row(&self, row: Row) {
        prefetch(&self.links[row / LANES]);
        prefetch(self.get(row));
    }

    /// Starts loading a list's last chunk, which is where a member is added.
    #[inline(always)]
    pub(crate) fn prefetch_last(&self, list: List) {
        self.prefetch_chunk(list.0);
    }

    /// Starts loading the links of a list's last chunk, and none of its rows.
    #[inline(always)]
    pub(crate) fn prefetch_links(&self, list: List) {
        self.links.get(list.0).into_iter().for_each(prefetch);
    }

    /// Once those links are loaded, starts loading the one row that [`Self::put`] would fill.
    #[inline(always)]
    pub(crate) fn prefetch_vacancy(&self, list: List) {
        if let (Some(last), Some(rows)) = (self.links.get(list.0), self.rows.get(list.0 as usize)) {
            prefetch(&rows[last.used.trailing_ones() as usize % rows.len()]);
        }
    }

    /// Once those links are loaded, starts loading the first chunk and what is used of the last.
    #[inline(always)]
    pub(crate) fn prefetch_ends(&self, list: List) {
        if let Some(last) = self.links.get(list.0) {
            self.prefetch_chunk(last.next);
            let (rows, highest) = (&self.rows[list.0 as usize], (last.used | 1).ilog2() as usize);
            [0, highest / 2, highest].into_iter().for_each(|lane| prefetch(&rows[lane]));
        }
    }

    /// Once those links are loaded, starts loading the chunks on either side: the rest of a short list.
    #[inline(always)]
    pub(crate) fn prefetch_neighbours(&self, list: List) {
        if let Some(last) = self.links.get(list.0) {
            self.prefetch_chunk(last.next);
            self.prefetch_chunk(last.previous);
        }
    }

    #[inline(always)]
    fn prefetch_chunk(&self, chunk: u32) {
        if let Some([first, _, _, _, middle, _, _, last]) = self.rows.get(chunk as usize) {
            prefetch(&self.links[chunk]);
            [first, middle, last].into_iter().for_each(prefetch);
        }
    }

    #[inline(always)]
    fn chunk(&self, at: u32) -> Chunk<'_, P> {
        Chunk { links: self.links[at], rows: &self.rows[at as usize] }
    }

    #[inline]
    fn first_row_of(&self, chunk: u32) -> Row {
        chunk * LANES + self.links[chunk].used.trailing_zeros()
    }

    #[inline(always)]
    fn store(&mut self, chunk: u32, lane: u32, member: P) -> Row {
        self.rows[chunk as usize][lane as usize] = member;
        chunk * LANES + lane
    }

    #[inline(never)]
    fn start_chunk(&mut self, list: &mut List, member: P, is_marked: bool) -> Row {
        self.spare -= 1;
        let chunk = self.links.insert(Links {
            previous: NONE,
            next: NONE,
            used: 1,
            marked: is_marked.into(),
        });
        if chunk as usize == self.rows.len() {
            self.rows.push([member; _]);
        }
        if *list == List::EMPTY {
            (self.links[chunk].previous, self.links[chunk].next) = (chunk, chunk);
        } else {
            self.link_after(list.0, chunk);
        }
        list.0 = chunk;
        if let Some(next) = self.links.next_reused() {
            self.prefetch_row(next * LANES);
        }
        self.store(chunk, 0, member)
    }

    #[inline(never)]
    fn drop_chunk(&mut self, list: &mut List, chunk: u32) {
        if chunk == list.0 {
            let previous = self.links[chunk].previous;
            *list = if previous == chunk { List::EMPTY } else { List(previous) };
        }
        self.unlink(chunk);
        self.links.remove(chunk);
        self.spare += 1;
    }

    fn link_after(&mut self, previous: u32, chunk: u32) {
        let next = std::mem::replace(&mut self.links[previous].next, chunk);
        self.links[next].previous = chunk;
        (self.links[chunk].previous, self.links[chunk].next) = (previous, next);
    }

    fn unlink(&mut self, chunk: u32) {
        let Links { previous, next, .. } = self.links[chunk];
        self.links[previous].next = next;
        self.links[next].previous = previous;
    }

    #[cold]
    fn grow(&mut self, chunks: usize) -> Result<()> {
        self.links.reserve(chunks)?;
        memory::reserve_total(&mut self.rows, self.links.len() + chunks)?;
        self.spare = self.links.capacity().min(self.rows.capacity()) - self.links.len();
        Ok(())
    }
}
