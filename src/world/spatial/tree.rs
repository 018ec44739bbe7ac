//! A k-d tree over a slice that is built anew whenever its points change.

use std::ops::ControlFlow;

use crate::world::units::{Bounds, Point, Range, squared_distance};
use crate::{Result, memory};

const LEAF: usize = 8;

/// Up to this many items are searched one by one.
const FEW: usize = 16;

pub(crate) trait Located {
    fn scope(&self) -> u64;
    fn at(&self) -> Point;

    /// How far it sees, if it does.
    fn range(&self) -> Range {
        Range::default()
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    bounds: Bounds,
    scopes: [u64; 2],
    range: Range,
}

/// Node `n` has the children `2n + 1` and `2n + 2`, which split its items in half.
#[derive(Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    order: Vec<(Point, u32)>,
}

/// A node, and its share of the order.
type Span = (usize, usize, usize);

fn children((node, start, end): Span) -> [Span; 2] {
    let middle = start.midpoint(end);
    [(2 * node + 1, start, middle), (2 * node + 2, middle, end)]
}

impl Tree {
    /// Has searches go through the items one by one.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
    }

    #[inline]
    pub(crate) fn build(&mut self, items: &[impl Located]) -> Result<()> {
        self.clear();
        if items.len() <= FEW { Ok(()) } else { self.build_nodes(items) }
    }

    fn build_nodes(&mut self, items: &[impl Located]) -> Result<()> {
        self.order.clear();
        memory::extend(&mut self.order, (0..).zip(items).map(|(index, item)| (item.at(), index)))?;
        let count = 2 * items.len().div_ceil(LEAF).next_power_of_two();
        memory::grow_to(&mut self.nodes, count, Node::default())?;

        let (mut stack, mut depth) = ([(0, 0, items.len()); 64], 1);
        while depth > 0 {
            depth -= 1;
            let span @ (node, start, end) = stack[depth];
            let order = &mut self.order[start..end];
            let empty =
                Node { bounds: Bounds::NOTHING, scopes: [u64::MAX, 0], range: Range::default() };
            let summary = order.iter().fold(empty, |node, &(at, index)| {
                let item = &items[index as usize];
                Node {
                    bounds: node.bounds.including(at),
                    scopes: [node.scopes[0].min(item.scope()), node.scopes[1].max(item.scope())],
                    range: node.range.union(item.range()),
                }
            });
            self.nodes[node] = summary;
            if order.len() <= LEAF {
                continue;
            }
            let halves = children(span);
            let middle = halves[1].1 - start;
            if summary.scopes[0] == summary.scopes[1] {
                let Bounds { min, max } = summary.bounds;
                let widest = (0..3).max_by_key(|&axis| max[axis].abs_diff(min[axis])).unwrap_or(0);
                order.select_nth_unstable_by_key(middle, |(at, _)| at[widest]);
            } else {
                order.select_nth_unstable_by_key(middle, |&(_, index)| {
                    items[index as usize].scope()
                });
            }
            stack[depth..depth + 2].copy_from_slice(&halves);
            depth += 2;
        }
        Ok(())
    }

    /// Visits the items of a scope, roughly nearest first, each with its squared distance. It skips
    /// what is not `wanted`, which is given a squared distance and a range that bound some items'.
    #[inline(always)]
    pub(crate) fn search<T: Located, B>(
        &self,
        items: &[T],
        (scope, at): (u64, Point),
        wanted: impl Fn(u64, Range) -> bool,
        mut visit: impl FnMut(&T, u64) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut offer = |item: &T| {
            let squared = squared_distance(item.at(), at);
            let is_wanted = item.scope() == scope && wanted(squared, item.range());
            if is_wanted { visit(item, squared) } else { ControlFlow::Continue(()) }
        };
        if self.nodes.is_empty() {
            return items.iter().try_for_each(offer);
        }
        let distance =
            |(node, ..): Span| squared_distance(self.nodes[node].bounds.nearest_to(at), at);
        let (mut stack, mut depth) = ([((0, 0, items.len()), 0); 32], 1);
        while depth > 0 {
            depth -= 1;
            let (span @ (node, start, end), squared) = stack[depth];
            let Node { scopes, range, .. } = self.nodes[node];
            if !((scopes[0]..=scopes[1]).contains(&scope) && wanted(squared, range)) {
                continue;
            }
            if end - start <= LEAF {
                self.order[start..end]
                    .iter()
                    .try_for_each(|&(_, index)| offer(&items[index as usize]))?;
                continue;
            }
            let [low, high] = children(span).map(|half| (half, distance(half)));
            [stack[depth], stack[depth + 1]] =
                if low.1 < high.1 { [high, low] } else { [low, high] };
            depth += 2;
        }
        ControlFlow::Continue(())
    }
}
