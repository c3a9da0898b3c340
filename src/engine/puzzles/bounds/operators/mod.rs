//! A* on a table of operators, with databases over runs of its cells.
//!
//! The cells are cut into runs from the front, and again from the back. The databases of one cutting are added if every
//! operator changes the cells of just one of them.

mod projection;
mod search;

use std::ops::Range;
use std::sync::Arc;

use projection::{BYTES_PER_ENTRY, Projection};

use super::matcher::Matcher;
use super::{Allowance, Bounded, Heuristic, OperatorTable};
use crate::base::{Fallible, Limits};

const FIRST_ENTRIES: usize = 1 << 12;
/// Each size of database is this many times the last.
const GROWTH: usize = 4;
const MAX_ENTRIES: usize = 1 << 30;
/// About how many entries are filled in the time that A* takes to generate a state.
const ENTRIES_PER_STATE: u64 = 8;

/// It keeps its databases from one start to the next.
pub struct OperatorSolver {
    table: Arc<OperatorTable>,
    /// Of the operators, then the goals, then the failures.
    matcher: Matcher,
    sums: Vec<Vec<Projection>>,
    /// The most entries of the next databases, unless there will be none.
    next_entries: Option<usize>,
    /// The states that have been generated with these databases.
    generated: u64,
}

impl OperatorSolver {
    /// The table has at least one cell.
    pub fn new(table: Arc<OperatorTable>) -> OperatorSolver {
        let conditions =
            table.operators.iter().map(|operator| &operator.condition).chain(&table.goals).chain(&table.failures);
        let matcher = Matcher::new(&table.sizes, &conditions.map(Vec::as_slice).collect::<Vec<_>>());
        OperatorSolver { table, matcher, sums: Vec::new(), next_entries: Some(FIRST_ENTRIES), generated: 0 }
    }

    pub fn fits(&self, table: &OperatorTable) -> bool {
        *table == *self.table
    }

    pub fn heuristic(&self) -> Heuristic {
        let sums = self.sums.iter().map(|sum| sum.iter().map(|projection| projection.cells.len()).collect()).collect();
        let entries = self.sums.iter().flatten().map(|projection| projection.entries.len()).sum();
        Heuristic { sums, entries, ..Heuristic::default() }
    }

    /// `None` if it gave up, or met a state in which the rules fail.
    pub fn solve(&mut self, start: &[u8], allowance: &mut Allowance) -> Option<Bounded<Vec<u8>>> {
        search::AStar::new(self).run(start, allowance)
    }

    #[inline]
    pub(super) fn bound(&self, cells: &[u8]) -> u64 {
        self.sums.iter().map(|sum| sum.iter().map(|projection| projection.bound(cells)).sum()).max().unwrap_or(0)
    }

    /// Whether the search has done about as much work as the next databases take.
    fn has_outgrown(&self) -> bool {
        self.next_entries.is_some_and(|entries| self.generated >= entries as u64 / ENTRIES_PER_STATE)
    }

    /// Builds databases of at most `entries` each, if there is room for them.
    pub(super) fn enlarge(&mut self, entries: usize, limits: &Limits) -> Fallible<()> {
        let sizes = &self.table.sizes;
        let from_back =
            runs(sizes.iter().rev(), entries).into_iter().map(|run| sizes.len() - run.end..sizes.len() - run.start);
        let mut cuttings = vec![from_back.collect(), runs(sizes.iter(), entries)];
        cuttings.dedup_by(|first, second| first.iter().eq(second.iter().rev()));
        let count = |run: &Range<usize>| sizes[run.clone()].iter().product::<usize>();
        if cuttings.iter().flatten().map(count).sum::<usize>() * BYTES_PER_ENTRY > limits.memory_left() / 2 {
            self.next_entries = None;
            return Ok(());
        }
        let is_whole = cuttings[0].len() == 1;
        let mut sums = Vec::<Vec<Projection>>::new();
        for runs in cuttings {
            let run_of =
                |change: Option<&(usize, u8)>| runs.iter().position(|run| change.is_some_and(|it| run.contains(&it.0)));
            let is_additive =
                self.table.operators.iter().all(|it| run_of(it.changes.first()) == run_of(it.changes.last()));
            let mut projections = Vec::new();
            for run in runs {
                let known = sums.iter().flatten().chain(&projections);
                projections.push(Projection::new(&self.table, run, known, limits)?);
            }
            match is_additive {
                true => sums.push(projections),
                false => sums.extend(projections.into_iter().map(|projection| vec![projection])),
            }
        }
        (self.sums, self.generated) = (sums, 0);
        self.next_entries = Some(entries * GROWTH).filter(|entries| !is_whole && *entries <= MAX_ENTRIES);
        Ok(())
    }
}

/// Cuts cells into the longest runs that have at most `entries` states.
fn runs<'a>(sizes: impl Iterator<Item = &'a usize>, entries: usize) -> Vec<Range<usize>> {
    let (mut runs, mut states) = (Vec::<Range<usize>>::new(), 1);
    for (cell, &size) in sizes.enumerate() {
        states *= size;
        match runs.last_mut() {
            Some(run) if states <= entries => run.end += 1,
            _ => {
                runs.push(cell..cell + 1);
                states = size;
            }
        }
    }
    runs
}
