//! The roots of each region, of the wide list and of the global list.

use super::{Entry, Placement};
use crate::Result;
use crate::memory::HashMap;
use crate::region::RegionKey;
use crate::simd::prefetch;
use crate::storage::{Chunks, List, Member, NONE, Recyclable, Row, Slab, Slot};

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

#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    region: RegionKey,
    pub(super) roots: List,
    /// The roots and all that they carry.
    pub(super) population: u32,
}

impl Header {
    pub(super) const EMPTY: Self = Self { region: RegionKey(0), roots: List::EMPTY, population: 0 };
}

impl Recyclable for Header {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.population
    }
}

pub(super) struct Buckets<T> {
    of_region: HashMap<RegionKey, BucketId>,
    headers: Slab<Header>,
    pub(super) rows: Chunks<Entry<T>>,
    root_count: usize,
}

impl<T: Copy> Buckets<T> {
    pub(super) fn new() -> Self {
        let mut buckets = Self {
            of_region: HashMap::default(),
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
    #[inline]
    pub(super) fn reserve(&mut self, roots: usize, buckets: usize) -> Result<()> {
        self.rows.reserve_spread(roots, buckets)?;
        self.headers.reserve(buckets)?;
        Ok(self.of_region.try_reserve(buckets)?)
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
        headers.filter(|header| header.roots.len() > 0).map(|header| (header.region, header))
    }

    #[inline]
    pub(super) fn find(&self, placement: Placement) -> Option<BucketId> {
        match placement {
            Placement::Region(region) => self.of_region.get(&region).copied(),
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
        self.rows.member(seat.row).expect("a bucket has no vacant rows")
    }

    /// Lists a root whose tree has `size` items.
    #[inline]
    pub(super) fn seat(
        &mut self,
        placement: Placement,
        member: Member,
        entry: Entry<T>,
        size: u32,
    ) -> Seat {
        let bucket = self.find(placement).unwrap_or_else(|| self.open(placement));
        let header = &mut self.headers[bucket.0];
        header.population += size;
        self.root_count += 1;
        Seat { bucket, row: self.rows.push(&mut header.roots, member, entry) }
    }

    /// Takes a root out. The bucket's last root fills the gap, which `moved` is told.
    #[inline]
    pub(super) fn unseat(
        &mut self,
        seat: Seat,
        size: u32,
        moved: impl FnOnce(Slot, Row),
    ) -> Entry<T> {
        let entry = *self.rows.payload(seat.row);
        let last = self.header(seat.bucket).roots.last_row().expect("the root is in this bucket");
        let filler = self.member(Seat { row: last, ..seat });
        self.rows.set(seat.row, filler, *self.rows.payload(last));
        moved(filler.slot(), seat.row);

        let header = &mut self.headers[seat.bucket.0];
        self.rows.pop(&mut header.roots);
        header.population -= size;
        self.root_count -= 1;
        if header.population == 0 && seat.bucket.0 as usize >= BucketId::FIRST_REGION {
            self.of_region.remove(&header.region);
            self.headers.remove(seat.bucket.0);
        }
        entry
    }

    #[inline]
    pub(super) fn prefetch_header(&self, bucket: BucketId) {
        prefetch(self.header(bucket));
    }

    /// Starts loading the end of a bucket, where roots join and gaps are filled from.
    #[inline]
    pub(super) fn prefetch_end(&self, bucket: BucketId) {
        if let Some(last) = self.header(bucket).roots.last_row() {
            self.rows.prefetch_row(last);
        }
    }

    fn open(&mut self, placement: Placement) -> BucketId {
        let region = placement.region().expect("the two lists always exist");
        let bucket = BucketId(self.headers.insert(Header { region, ..Header::EMPTY }));
        self.of_region.insert(region, bucket);
        bucket
    }
}
