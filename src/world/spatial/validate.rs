//! Checks what ties proxies, cells and probes together. Panics at the first fault.

use super::cells::Place;

use super::{Class, Spatial};
use crate::storage::Slot;
use crate::world::store::Positions;
use crate::world::units::Zone;

impl Spatial {
    /// For right after a scan.
    pub(crate) fn validate(&self, positions: &Positions) {
        let (mut proxies, mut cells) = (0, 0);
        for (&scope, &space) in self.scopes.iter() {
            assert_eq!(self.spaces[space].scope, scope);
            for class in self.classes_of(space) {
                assert_eq!(self.classes[class].space, space);
                proxies += self.classes[class].proxies as usize;
                for column in 0..self.classes[class].grids.len() {
                    cells += self.validate_grid(class, column, positions);
                }
            }
            for &probe in &self.lists[self.spaces[space].probes] {
                self.validate_probe(probe, space, positions);
            }
        }
        let slots = 0..self.proxies.len() as Slot;
        assert_eq!(proxies, slots.filter(|&slot| self.shape(slot).is_some()).count());
        assert_eq!((cells, self.spaces.len()), (self.cells.len(), self.scopes.len()));
    }

    fn validate_grid(&self, class: u32, column: usize, positions: &Positions) -> usize {
        let Class { grids, proxies, radius, size, .. } = self.classes[class];
        let (grid, mut lanes) = (self.lists[grids][column], 0);
        for (index, &number) in (0..).zip(&self.lists[self.grids[grid].cells]) {
            let cell = &self.cells[number];
            assert_eq!(
                (cell.index, cell.movers, self.cells.find(cell.key)),
                (index, 0, Some(number))
            );
            assert!(
                !(cell.lanes.is_empty() && cell.subscribers.is_empty()),
                "an empty cell is kept"
            );
            let is_watched = !cell.lanes.is_empty() && !cell.subscribers.is_empty();
            assert_eq!(self.cells.watched.contains(number), is_watched);
            for (lane, &slot) in (0..).zip(self.cells.lanes(cell)) {
                assert_eq!(self.places[column][slot as usize], Place { cell: number, lane });
                assert_eq!(self.key(grid, positions.get(slot)), cell.key, "a proxy is astray");
                assert_eq!(self.proxies[slot as usize].class, class);
                assert_eq!(self.shifts[slot as usize], self.finest_shift(class));
                assert!(size == Class::UNWATCHED || self.proxies[slot as usize].radius <= radius);
            }
            for (column, &probe) in (0..).zip(self.cells.subscribers(cell)) {
                let subscription =
                    self.subscriptions.all()[self.subscription(probe, cell.key).expect("a window")];
                assert_eq!((subscription.cell, subscription.column), (number, column));
            }
            lanes += cell.lanes.len();
        }
        assert_eq!(lanes, proxies as usize);
        self.grids[grid].cells.len()
    }

    fn validate_probe(&self, number: u32, space: u32, positions: &Positions) {
        let (probe, coverage) = (&self.probes[number], &self.coverage[number as usize]);
        assert_eq!(
            (coverage.space, coverage.windows.len()),
            (space, self.spaces[space].classes.len())
        );
        assert!(self.is_steady(number));
        let mut near = Vec::new();
        self.list_near(number, &mut near).expect("memory");
        near.sort_unstable();
        for (window, &class) in
            self.windows[coverage.windows].iter().zip(&self.lists[self.spaces[space].classes])
        {
            assert_eq!(self.grids[window.grid].class, class);
            for &cell in &self.lists[self.grids[window.grid].cells] {
                let cell = &self.cells[cell];
                for &slot in self.cells.lanes(cell) {
                    let zone = probe.zone(positions.get(slot), self.proxies[slot as usize].radius);
                    assert!(
                        !self.is_wrong(number, slot, near.binary_search(&slot).is_ok(), positions),
                        "a bit is wrong"
                    );
                    assert!(zone > Zone::Margin || self.subscription(number, cell.key).is_some());
                }
            }
        }
    }
}
