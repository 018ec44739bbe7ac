//! Lists from which any item can be removed in constant time.

use std::hash::Hash;
use std::iter;
use std::ops::{Index, IndexMut};

use super::{NONE, Recyclable, Slab, SpareCapacity};
use crate::Result;
use crate::memory::HashMap;

#[derive(Debug)]
struct Node<T> {
    item: T,
    previous: u32,
    next: u32,
}

impl<T> Recyclable for Node<T> {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.next
    }
}

/// Many doubly linked lists in one slab. The caller keeps each list's head, which starts as `NONE`.
#[derive(Debug)]
pub(crate) struct LinkedLists<T> {
    nodes: Slab<Node<T>>,
}

impl<T> Default for LinkedLists<T> {
    fn default() -> Self {
        Self { nodes: Slab::default() }
    }
}

impl<T> LinkedLists<T> {
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn reserve(&mut self, count: usize) -> Result<()> {
        self.nodes.reserve(count)
    }

    /// Returns the item's node. Needs [`Self::reserve`] first.
    pub(crate) fn push(&mut self, head: &mut u32, item: T) -> u32 {
        let node = self.nodes.insert(Node { item, previous: NONE, next: *head });
        if let Some(next) = self.nodes.get_mut(std::mem::replace(head, node)) {
            next.previous = node;
        }
        node
    }

    pub(crate) fn remove(&mut self, head: &mut u32, node: u32) {
        let Node { previous, next, .. } = self.nodes[node];
        *self.nodes.get_mut(previous).map_or(head, |previous| &mut previous.next) = next;
        if let Some(next) = self.nodes.get_mut(next) {
            next.previous = previous;
        }
        self.nodes.remove(node);
    }

    #[inline]
    pub(crate) fn iter(&self, head: u32) -> impl Iterator<Item = &T> + Clone {
        iter::successors(self.nodes.get(head), |node| self.nodes.get(node.next))
            .map(|node| &node.item)
    }
}

impl<T> Index<u32> for LinkedLists<T> {
    type Output = T;

    #[inline]
    fn index(&self, node: u32) -> &T {
        &self.nodes[node].item
    }
}

impl<T> IndexMut<u32> for LinkedLists<T> {
    #[inline]
    fn index_mut(&mut self, node: u32) -> &mut T {
        &mut self.nodes[node].item
    }
}

/// A list of numbers for each key.
#[derive(Debug)]
pub(crate) struct Multimap<K> {
    heads: SpareCapacity<HashMap<K, u32>>,
    lists: LinkedLists<(K, u32)>,
}

impl<K> Default for Multimap<K> {
    fn default() -> Self {
        Self { heads: SpareCapacity::default(), lists: LinkedLists::default() }
    }
}

impl<K: Copy + Hash + Eq> Multimap<K> {
    pub(crate) fn reserve(&mut self, count: usize) -> Result<()> {
        self.heads.reserve(count)?;
        self.lists.reserve(count)
    }

    /// Returns the node by which to remove it. Needs [`Self::reserve`] first.
    pub(crate) fn insert(&mut self, key: K, number: u32) -> u32 {
        self.lists.push(self.heads.entry(key).or_insert(NONE), (key, number))
    }

    /// Takes the node from its holder, and does nothing if that has `NONE`.
    pub(crate) fn remove(&mut self, node: &mut u32) {
        let Some(key) = self.key(*node) else { return };
        let head = self.heads.get_mut(&key).expect("a node's key has a list");
        self.lists.remove(head, std::mem::replace(node, NONE));
        if *head == NONE {
            self.heads.remove(&key);
        }
    }

    #[inline]
    pub(crate) fn key(&self, node: u32) -> Option<K> {
        (node != NONE).then(|| self.lists[node].0)
    }

    #[inline]
    pub(crate) fn get(&self, key: K) -> impl Iterator<Item = u32> {
        self.lists.iter(self.heads.get(&key).copied().unwrap_or(NONE)).map(|item| item.1)
    }
}
