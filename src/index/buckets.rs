//! The roots of each region, of the wide list and of the global list.

use super::{Entry, Placement};
use crate::Result;
use crate::region::RegionKey;
use crate::simd::prefetch;
use crate::storage::{Chunks, FlatMap, Hashed, List, Member, NONE, Recyclable, Row, Slab, Slot};

/// Filling a gap with a bucket's last root costs two more cache misses. So a bucket of up to this
/// many rows leaves the gap for the next arrival. A longer one fills it, and never has gaps.
const MOST_ROWS_WITH_GAPS: u32 = 32;

/// A short bucket closes its gaps when they outnumber its roots by this many: two chunks' worth.
const SPARE_GAPS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct BucketId(u32);

impl BucketId {
    const WIDE: Self = Self(0);
    const GLOBAL: Self = Self(1);
    /// Buckets from here on are regions', and exist only while they hold something.
    const FIRST_REGION: usize = 2;

    /// An id that records only the kind of a placement.
    #[inline]
    pub(super) fn of_kind(placement: Placement) -> Self {
        match placement {
            Placement::Wide => Self::WIDE,
            Placement::Global => Self::GLOBAL,
            Placement::Region(_) => Self(NONE),
        }
    }

    #[inline]
    pub(super) fn placement(self, region: RegionKey) -> Placement {
        match self {
            Self::WIDE => Placement::Wide,
            Self::GLOBAL => Placement::Global,
            _ => Placement::Region(region),
        }
    }
}

/// Where a root's entry is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    pub(super) bucket: BucketId,
    pub(super) row: Row,
}

/// A placement and, for a region, the bucket that it had when it was looked up. That may have closed since.
#[derive(Clone, Copy, Debug)]
pub(super) struct Destination {
    pub(super) placement: Placement,
    pub(super) last_seen: Option<BucketId>,
}

impl From<Placement> for Destination {
    #[inline]
    fn from(placement: Placement) -> Self {
        Self { placement, last_seen: None }
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(super) struct Header {
    region: RegionKey,
    pub(super) rows: List,
    pub(super) roots: u32,
    /// The roots and all that they carry.
    pub(super) population: u32,
    /// The newest gap, if there is one. Each gap names the one before.
    gap: Row,
}

impl Header {
    pub(super) const EMPTY: Self =
        Self { region: RegionKey(0), rows: List::EMPTY, roots: 0, population: 0, gap: 0 };

    #[inline]
    pub(super) fn gaps(&self) -> u32 {
        self.rows.len() - self.roots
    }
}

impl Recyclable for Header {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.gap
    }
}

pub(super) struct Buckets<T> {
    of_region: FlatMap<u32>,
    headers: Slab<Header>,
    pub(super) rows: Chunks<Entry<T>>,
    root_count: usize,
}

impl<T: Copy> Buckets<T> {
    pub(super) fn new() -> Self {
        let mut buckets = Self {
            of_region: FlatMap::default(),
            headers: Slab::default(),
            rows: Chunks::default(),
            root_count: 0,
        };
        buckets.clear();
        buckets
    }

    pub(super) fn clear(&mut self) {
        self.of_region.clear();
        self.headers.clear();
        self.rows.clear();
        self.root_count = 0;
        for _ in 0..BucketId::FIRST_REGION {
            self.headers.insert(Header::EMPTY);
        }
    }

    /// Makes room to seat `roots` roots in at most `buckets` different buckets.
    #[inline(always)]
    pub(super) fn reserve(&mut self, roots: usize, buckets: usize) -> Result<()> {
        self.rows.reserve_spread(roots, buckets)?;
        self.headers.reserve(buckets)?;
        self.of_region.reserve(buckets)
    }

    #[inline]
    pub(super) fn root_count(&self) -> usize {
        self.root_count
    }

    #[inline]
    pub(super) fn region_count(&self) -> usize {
        self.of_region.len()
    }

    /// Each region that holds something, in an order that depends only on the calls made.
    pub(super) fn regions(&self) -> impl Iterator<Item = (RegionKey, &Header)> + Clone {
        let headers = self.headers.all()[BucketId::FIRST_REGION..].iter();
        headers.filter(|header| header.roots > 0).map(|header| (header.region, header))
    }

    #[inline]
    pub(super) fn find(&self, placement: Placement) -> Option<BucketId> {
        match placement {
            Placement::Region(region) => self.of_region.get(region.0).map(BucketId),
            Placement::Wide | Placement::Global => Some(BucketId::of_kind(placement)),
        }
    }

    #[inline]
    pub(super) fn header(&self, bucket: BucketId) -> &Header {
        &self.headers[bucket.0]
    }

    #[inline]
    pub(super) fn population_mut(&mut self, bucket: BucketId) -> &mut u32 {
        &mut self.headers[bucket.0].population
    }

    #[inline]
    pub(super) fn member(&self, seat: Seat) -> Member {
        self.rows.member(seat.row).expect("a seat is no gap")
    }

    /// Lists a root whose tree has `size` items.
    #[inline(always)]
    pub(super) fn seat(
        &mut self,
        to: Destination,
        member: Member,
        entry: Entry<T>,
        size: u32,
    ) -> Seat {
        let is_still_open = |&bucket: &BucketId| {
            let header = self.header(bucket);
            header.roots > 0 && Some(header.region) == to.placement.region()
        };
        let bucket = to.last_seen.filter(is_still_open).unwrap_or_else(|| self.open(to.placement));
        let header = &mut self.headers[bucket.0];
        let mut row = header.gap;
        if header.gaps() > 0 {
            header.gap = self.rows.note(row);
            self.rows.set(row, member, entry);
        } else {
            row = self.rows.push(&mut header.rows, member, entry);
        }
        header.roots += 1;
        header.population += size;
        self.root_count += 1;
        Seat { bucket, row }
    }

    /// Takes a root out. Others may get new rows, which `moved` is told.
    #[inline(always)]
    pub(super) fn unseat(
        &mut self,
        seat: Seat,
        size: u32,
        moved: impl FnMut(Slot, Row),
    ) -> Entry<T> {
        let entry = *self.rows.payload(seat.row);
        let header = &mut self.headers[seat.bucket.0];
        header.roots -= 1;
        header.population -= size;
        self.root_count -= 1;
        if header.rows.len() > MOST_ROWS_WITH_GAPS {
            self.rows.swap_remove(&mut header.rows, seat.row, moved);
            return entry;
        }

        self.rows.vacate_with_note(seat.row, header.gap);
        header.gap = seat.row;
        if header.roots == 0 || header.gaps() >= header.roots + SPARE_GAPS {
            self.rows.close_gaps(&mut header.rows, moved);
        }
        if header.roots == 0 && seat.bucket.0 as usize >= BucketId::FIRST_REGION {
            self.of_region.remove(header.region.0);
            self.headers.remove(seat.bucket.0);
        }
        entry
    }

    /// The first of three steps that load a destination, each of which waits for the one before.
    #[inline(always)]
    pub(super) fn prefetch_region(&self, region: RegionKey) -> Hashed {
        self.of_region.prefetch(region.0)
    }

    /// The second step.
    #[inline(always)]
    pub(super) fn load_header(&self, region: Hashed) -> Option<BucketId> {
        self.of_region
            .get_hashed(region)
            .map(BucketId)
            .inspect(|&bucket| prefetch(self.header(bucket)))
    }

    /// The first two steps at once.
    #[inline(always)]
    pub(super) fn look_up(&self, placement: Placement) -> Destination {
        let last_seen =
            placement.region().and_then(|region| self.load_header(self.of_region.hash(region.0)));
        Destination { placement, last_seen }
    }

    /// The third step: the row that the next arrival will get.
    #[inline]
    pub(super) fn prefetch_free_row(&self, bucket: Option<BucketId>) {
        let Some(header) = bucket.map(|bucket| self.header(bucket)) else { return };
        if header.gaps() > 0 {
            self.rows.prefetch_row(header.gap);
        } else {
            self.rows.prefetch_end(header.rows);
        }
    }

    #[inline]
    pub(super) fn prefetch_seat(&self, seat: Seat) {
        self.rows.prefetch_row(seat.row);
        prefetch(self.header(seat.bucket));
    }

    /// The placement's bucket, which is made if there is none.
    fn open(&mut self, placement: Placement) -> BucketId {
        self.find(placement).unwrap_or_else(|| {
            let region = placement.region().expect("the two lists always exist");
            let bucket = self.headers.insert(Header { region, ..Header::EMPTY });
            self.of_region.set(region.0, bucket);
            BucketId(bucket)
        })
    }
}
