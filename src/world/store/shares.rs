//! Which observers hold what others hold: a graph with no loops.

use crate::bits::Marks;
use crate::storage::{LinkedLists, NONE, Rehash, SlotTable};
use crate::world::options::MAX_SOURCES;
use crate::{Error, ErrorKind, Result, memory};

#[derive(Debug)]
struct Edges {
    /// Each source, with this observer's node among its receivers.
    sources: SlotTable<u32>,
    receivers: u32,
}

/// By observer's number.
#[derive(Debug, Default)]
pub(crate) struct Shares {
    edges: Vec<Edges>,
    receivers: LinkedLists<u32>,
    /// Whether the graph has changed since the last tick.
    pub(crate) has_changed: bool,
    searches: [Marks; 2],
    scratch: Rehash<u32>,
}

impl Shares {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.receivers.len() == 0
    }

    #[inline(always)]
    pub(crate) fn source_count(&self, observer: u32) -> usize {
        self.edges.get(observer as usize).map_or(0, |edges| edges.sources.len())
    }

    #[inline(always)]
    pub(crate) fn is_source(&self, observer: u32) -> bool {
        self.edges.get(observer as usize).is_some_and(|edges| edges.receivers != NONE)
    }

    #[inline]
    pub(crate) fn sources(&self, observer: u32) -> impl Iterator<Item = u32> {
        self.edges.get(observer as usize).into_iter().flat_map(|edges| edges.sources.slots())
    }

    #[inline]
    pub(crate) fn receivers(&self, source: u32) -> impl Iterator<Item = u32> {
        let head = self.edges.get(source as usize).map_or(NONE, |edges| edges.receivers);
        self.receivers.iter(head).copied()
    }

    /// Returns whether the share is new. `end` is above every observer's number.
    pub(crate) fn add(&mut self, observer: u32, source: u32, end: usize) -> Result<bool> {
        let blank = || Edges { sources: SlotTable::default(), receivers: NONE };
        memory::grow_with(&mut self.edges, end, blank)?;
        if self.edges[observer as usize].sources.contains(source) {
            return Ok(false);
        }
        if self.is_upstream(observer, source)? {
            let cause = "is the observer itself, or shares what the observer holds";
            return Err(Error::new(ErrorKind::Cycle, "source", cause));
        }
        if self.source_count(observer) == MAX_SOURCES {
            return Err(Error::new(ErrorKind::Limit, "observer", "has 65,536 sources already"));
        }
        self.receivers.reserve(1)?;
        self.edges[observer as usize].sources.reserve(1, &mut self.scratch)?;
        let node = self.receivers.push(&mut self.edges[source as usize].receivers, observer);
        self.edges[observer as usize].sources.insert(source, node);
        self.has_changed = true;
        Ok(true)
    }

    /// Returns whether there was such a share.
    pub(crate) fn remove(&mut self, observer: u32, source: u32) -> bool {
        let Some(Edges { sources, .. }) = self.edges.get_mut(observer as usize) else {
            return false;
        };
        let Some(node) = sources.find(source).map(|place| sources.value(place)) else {
            return false;
        };
        sources.remove(source);
        self.receivers.remove(&mut self.edges[source as usize].receivers, node);
        self.has_changed = true;
        true
    }

    /// Ends all the shares that an observer is at either end of.
    pub(crate) fn remove_observer(&mut self, observer: u32) {
        let Some(edges) = self.edges.get_mut(observer as usize) else { return };
        let mut sources = std::mem::take(&mut edges.sources);
        for (place, source) in sources.iter() {
            self.receivers.remove(&mut self.edges[source as usize].receivers, sources.value(place));
            self.has_changed = true;
        }
        sources.clear();
        self.edges[observer as usize].sources = sources;
        while let Some(receiver) = { self.receivers(observer).next() } {
            self.remove(receiver, observer);
        }
    }

    /// Whether `upper` is `lower` or one of its sources, at any remove. It searches from both ends
    /// in turn until either runs out, so a chain is cheap to build from either.
    fn is_upstream(&mut self, upper: u32, lower: u32) -> Result<bool> {
        let [mut below, mut above] = std::mem::take(&mut self.searches);
        let found =
            below.grow_to(self.edges.len()).and(above.grow_to(self.edges.len())).map(|()| {
                below.insert(upper);
                above.insert(lower);
                let mut next = 0;
                while !(below.contains(lower) || above.contains(upper)) {
                    let (Some(&high), Some(&low)) =
                        (below.list().get(next), above.list().get(next))
                    else {
                        return false;
                    };
                    // One side is asked first, since it often ends at once beside a vast other.
                    self.sources(low).for_each(|source| _ = above.insert(source));
                    if above.list().len() > next + 1 {
                        self.receivers(high).for_each(|receiver| _ = below.insert(receiver));
                    }
                    next += 1;
                }
                true
            });
        below.clear();
        above.clear();
        self.searches = [below, above];
        found
    }
}
