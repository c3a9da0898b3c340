//! A pattern database over a run of cells. What an operator asks of the other cells is taken to hold.

use std::collections::BTreeMap;
use std::ops::Range;

use super::matcher::Matcher;
use crate::base::{Fallible, Limits};
use crate::engine::puzzles::bounds::{DEAD_END, OperatorTable, members};

/// The dearest operator counts as no more than this, so that entries stay small.
const MAX_STEP: u64 = 100;
const UNREACHED: u16 = u16::MAX;
/// An entry, and its share of the queue.
pub const BYTES_PER_ENTRY: usize = 4;

pub struct Projection {
    pub cells: Range<usize>,
    /// What a step in each cell's value adds to the place of an entry.
    strides: Vec<usize>,
    pub entries: Vec<u16>,
    /// What an entry counts as 1.
    grain: u64,
}

impl Projection {
    /// It has fewer than `2 ** 32` entries.
    pub fn new(table: &OperatorTable, cells: Range<usize>, limits: &Limits) -> Fallible<Projection> {
        let sizes = &table.sizes[cells.clone()];
        let strides = sizes.iter().scan(1, |next, size| Some(std::mem::replace(next, *next * size))).collect();
        let count = sizes.iter().product();
        limits.reserve(count, BYTES_PER_ENTRY)?;
        let grain = table.operators.iter().map(|operator| operator.cost.div_ceil(MAX_STEP)).max().unwrap_or(0).max(1);
        let mut projection = Projection { cells, strides, entries: vec![UNREACHED; count], grain };
        projection.fill(table, limits).map(|()| projection)
    }

    #[inline]
    pub fn bound(&self, cells: &[u8]) -> u64 {
        let place: usize =
            cells[self.cells.clone()].iter().zip(&self.strides).map(|(&it, stride)| it as usize * stride).sum();
        if self.entries[place] == UNREACHED { DEAD_END } else { u64::from(self.entries[place]) * self.grain }
    }

    /// Each operator backwards: what holds after it, how far its source is from its target, and its cost.
    fn reversed(&self, table: &OperatorTable) -> Vec<(Vec<u64>, isize, u16)> {
        let mut reversed = Vec::new();
        for operator in &table.operators {
            let (mut after, mut offset) = (operator.condition[self.cells.clone()].to_vec(), 0);
            for &(cell, value) in operator.changes.iter().filter(|(cell, _)| self.cells.contains(cell)) {
                let before = std::mem::replace(&mut after[cell - self.cells.start], 1 << value).ilog2();
                offset += (before as isize - value as isize) * self.strides[cell - self.cells.start] as isize;
            }
            reversed.extend((offset != 0).then_some((after, offset, (operator.cost / self.grain) as u16)));
        }
        reversed.sort();
        reversed.dedup();
        reversed
    }

    /// Dijkstra's algorithm, from the goals.
    fn fill(&mut self, table: &OperatorTable, limits: &Limits) -> Fallible<()> {
        let sizes = &table.sizes[self.cells.clone()];
        let reversed = self.reversed(table);
        let matcher = Matcher::new(sizes, &reversed.iter().map(|(after, ..)| &after[..]).collect::<Vec<_>>());
        let mut goals = Vec::new();
        for goal in &table.goals {
            limits.check()?;
            let places =
                goal[self.cells.clone()].iter().zip(&self.strides).fold(vec![0], |places, (&allowed, stride)| {
                    members(allowed)
                        .flat_map(|value| places.iter().map(move |place| place + (value * stride) as u32))
                        .collect()
                });
            goals.extend(places.into_iter().filter(|&place| std::mem::take(&mut self.entries[place as usize]) != 0));
        }
        let mut queue = BTreeMap::from([(0, goals)]);
        let (mut cells, mut met) = (vec![0; sizes.len()], Vec::new());
        while let Some((depth, places)) = queue.pop_first() {
            if depth >= UNREACHED - MAX_STEP as u16 {
                // The entries are full. Whatever is left costs at least this much.
                self.entries.iter_mut().for_each(|entry| *entry = depth.min(*entry));
                break;
            }
            for place in places {
                limits.check()?;
                if self.entries[place as usize] < depth {
                    continue;
                }
                let mut rest = place;
                for (cell, &size) in cells.iter_mut().zip(sizes) {
                    (*cell, rest) = ((rest % size as u32) as u8, rest / size as u32);
                }
                matcher.find(&cells, &mut met);
                for (_, offset, cost) in met.iter().map(|&number| &reversed[number]) {
                    let source = (place as usize).wrapping_add_signed(*offset);
                    if depth + cost < self.entries[source] {
                        self.entries[source] = depth + cost;
                        queue.entry(depth + cost).or_default().push(source as u32);
                    }
                }
            }
        }
        Ok(())
    }
}
