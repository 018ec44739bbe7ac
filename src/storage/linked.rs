//! Lists from which any item can be removed in constant time.

use std::hash::Hash;
use std::iter;
use std::ops::{Index, IndexMut};

use super::{MAX_SLOTS, NONE, SpareCapacity, TOO_MANY_SLOTS};
use crate::Result;
use crate::memory::{self, HashMap};

#[derive(Debug)]
struct Node<T> {
    item: T,
    previous: u32,
    next: u32,
}

/// Nodes are kept in pages of this many, so that growing never copies more than one.
const PAGE: usize = 4096;

/// Many doubly linked lists in one pool. The caller keeps each list's head, which starts as `NONE`.
#[derive(Debug)]
pub(crate) struct LinkedLists<T> {
    pages: Vec<Vec<Node<T>>>,
    /// How many nodes have been handed out, and how many can be with no allocation.
    used: usize,
    capacity: usize,
    first_free: u32,
    len: usize,
}

impl<T> Default for LinkedLists<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), used: 0, capacity: 0, first_free: NONE, len: 0 }
    }
}

impl<T> LinkedLists<T> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn reserve(&mut self, count: usize) -> Result<()> {
        if count > MAX_SLOTS - self.len {
            return Err(TOO_MANY_SLOTS);
        }
        while self.capacity < self.len + count {
            let (page, end) = (self.capacity / PAGE, (2 * self.capacity).clamp(4, PAGE));
            memory::grow_with(&mut self.pages, page + 1, Vec::new)?;
            let more = end - self.pages[page].len();
            memory::reserve_exact(&mut self.pages[page], more)?;
            self.capacity = page * PAGE + end;
        }
        Ok(())
    }

    /// Returns the item's node. Needs [`Self::reserve`] first.
    pub(crate) fn push(&mut self, head: &mut u32, item: T) -> u32 {
        let (new, mut node) = (Node { item, previous: NONE, next: *head }, self.first_free);
        if let Some(free) = self.node_mut(node) {
            self.first_free = std::mem::replace(free, new).next;
        } else {
            self.pages[self.used / PAGE].push(new);
            (node, self.used) = (self.used as u32, self.used + 1);
        }
        if let Some(next) = self.node_mut(std::mem::replace(head, node)) {
            next.previous = node;
        }
        self.len += 1;
        node
    }

    pub(crate) fn remove(&mut self, head: &mut u32, node: u32) {
        let first_free = std::mem::replace(&mut self.first_free, node);
        let removed = self.node_mut(node).expect("it is in a list");
        let (previous, next) = (removed.previous, std::mem::replace(&mut removed.next, first_free));
        *self.node_mut(previous).map_or(head, |previous| &mut previous.next) = next;
        if let Some(next) = self.node_mut(next) {
            next.previous = previous;
        }
        self.len -= 1;
    }

    #[inline]
    pub(crate) fn iter(&self, head: u32) -> impl Iterator<Item = &T> + Clone {
        iter::successors(self.node(head), |node| self.node(node.next)).map(|node| &node.item)
    }

    /// Nothing for `NONE`.
    #[inline]
    fn node(&self, node: u32) -> Option<&Node<T>> {
        self.pages.get(node as usize / PAGE).map(|page| &page[node as usize % PAGE])
    }

    #[inline]
    fn node_mut(&mut self, node: u32) -> Option<&mut Node<T>> {
        self.pages.get_mut(node as usize / PAGE).map(|page| &mut page[node as usize % PAGE])
    }
}

impl<T> Index<u32> for LinkedLists<T> {
    type Output = T;

    #[inline]
    fn index(&self, node: u32) -> &T {
        &self.node(node).expect("it is in a list").item
    }
}

impl<T> IndexMut<u32> for LinkedLists<T> {
    #[inline]
    fn index_mut(&mut self, node: u32) -> &mut T {
        &mut self.node_mut(node).expect("it is in a list").item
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
