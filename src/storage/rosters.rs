//! Lists that keep their order while any member leaves in amortised constant time.

use super::{Chunks, List, Member, NONE, Recyclable, Row, Slab, Slot};
use crate::Result;
use crate::simd::prefetch;

/// Compacting gives other members new rows, which is not worth it for a short list.
const SPARE_GAPS: u32 = 32;

/// Names one list of a [`Rosters`]. An empty one takes no memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Roster(u32);

impl Roster {
    pub(crate) const EMPTY: Self = Self(NONE);
}

#[derive(Clone, Copy, Debug)]
struct Header {
    list: List,
    members: u32,
}

impl Recyclable for Header {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.members
    }
}

/// A member that leaves vacates its row. A list is compacted once over three quarters are vacant.
#[derive(Clone, Debug)]
pub(crate) struct Rosters<P> {
    headers: Slab<Header>,
    pub(crate) rows: Chunks<P>,
}

impl<P> Default for Rosters<P> {
    fn default() -> Self {
        Self { headers: Slab::default(), rows: Chunks::default() }
    }
}

impl<P: Copy> Rosters<P> {
    /// Makes room for `pushes` members on at most `rosters` different rosters.
    #[inline]
    pub(crate) fn reserve(&mut self, pushes: usize, rosters: usize) -> Result<()> {
        self.headers.reserve(rosters)?;
        self.rows.reserve_spread(pushes, rosters)
    }

    pub(crate) fn clear(&mut self) {
        self.headers.clear();
        self.rows.clear();
    }

    /// The roster's rows. The last is never vacant.
    #[inline]
    pub(crate) fn list(&self, roster: Roster) -> List {
        if roster == Roster::EMPTY { List::EMPTY } else { self.headers[roster.0].list }
    }

    #[inline]
    pub(crate) fn len(&self, roster: Roster) -> usize {
        if roster == Roster::EMPTY { 0 } else { self.headers[roster.0].members as usize }
    }

    #[inline]
    pub(crate) fn iter(&self, roster: Roster) -> impl Iterator<Item = (Member, &P)> + Clone {
        self.rows.iter(self.list(roster))
    }

    #[inline]
    pub(crate) fn push(&mut self, roster: &mut Roster, member: Member, payload: P) -> Row {
        if *roster == Roster::EMPTY {
            *roster = Roster(self.headers.insert(Header { list: List::EMPTY, members: 0 }));
        }
        let header = &mut self.headers[roster.0];
        header.members += 1;
        self.rows.push(&mut header.list, member, payload)
    }

    /// Takes out the member in `row`. Others may get new rows, which `moved` is told.
    #[inline]
    pub(crate) fn remove(
        &mut self,
        roster: &mut Roster,
        row: Row,
        moved: impl FnMut(Slot, Row),
    ) -> P {
        let payload = *self.rows.payload(row);
        self.rows.vacate(row);
        let header = &mut self.headers[roster.0];
        header.members -= 1;
        if header.members * 4 + SPARE_GAPS <= header.list.len() {
            self.rows.close_gaps(&mut header.list, moved);
        }
        self.rows.trim(&mut header.list);
        if header.members == 0 {
            self.headers.remove(roster.0);
            *roster = Roster::EMPTY;
        }
        payload
    }

    #[inline]
    pub(crate) fn prefetch_header(&self, roster: Roster) {
        if roster != Roster::EMPTY {
            prefetch(&self.headers[roster.0]);
        }
    }
}
