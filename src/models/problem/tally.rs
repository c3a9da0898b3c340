//! Keeps a problem's sums up to date as a search edits a state, by evaluating only the terms that read an edited gene.
//!
//! The answers are always those of evaluating in full. Whatever could make them differ, such as a term that fails or
//! one so large that the order of adding matters, hands the work back to the caller. A Float total is kept running,
//! with a bound on its drift, and is added up again in the written order whenever its last digits could matter.

use super::entries::Reply;
use super::sums::{COMBINE, OVERHEAD, Sums, TERMS};
use crate::engine::optimize::{Edit, Gene};
use crate::kernel::Runner;
use crate::limits::Limits;

/// Float totals are added up again once they have taken this many changes for each term.
const CHANGES_PER_TERM: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    /// The terms are not those of the state last kept.
    Stale,
    Ready,
    /// `fresh` and `tried` are those of the edits last tried.
    Tried,
    /// The terms cannot be trusted, for the rest of the search.
    Off,
}

pub struct Tally<'a> {
    sums: &'a Sums,
    runner: Runner,
    status: Status,
    /// Each term and each total in the state last kept, as a word.
    terms: Vec<u64>,
    totals: Vec<u64>,
    /// The terms of each edited gene in turn, and the totals with them.
    fresh: Vec<u64>,
    tried: Vec<u64>,
    /// For each term, the last trial that counted it, so that one that reads two edited genes counts once.
    counted_in: Vec<u64>,
    trials: u64,
    /// No Int term may be larger than this, so that no order of adding them overflows.
    largest_safe: u64,
    /// The largest Float term so far, and how many changes the Float totals have taken since they were added up.
    largest: f64,
    changes: usize,
    emitted: Vec<u64>,
}

impl<'a> Tally<'a> {
    pub fn new(sums: &'a Sums, limits: &Limits) -> Tally<'a> {
        Tally {
            sums,
            runner: sums.kernel.runner(limits),
            status: Status::Stale,
            terms: Vec::new(),
            totals: vec![0; sums.sums.len()],
            fresh: Vec::new(),
            tried: vec![0; sums.sums.len()],
            counted_in: Vec::new(),
            trials: 0,
            largest_safe: i64::MAX as u64 / sums.terms as u64,
            largest: 0.0,
            changes: 0,
            emitted: Vec::new(),
        }
    }

    pub fn forget(&mut self) {
        if self.status != Status::Off {
            self.status = Status::Stale;
        }
    }

    /// Works out the totals after `edits`, and gives whether it did. If not, the state must be evaluated in full.
    #[inline]
    pub fn try_edits(&mut self, genes: &[Gene], edits: &[Edit]) -> bool {
        if self.status == Status::Off || self.affected(edits) * OVERHEAD > self.sums.terms {
            if self.status == Status::Tried {
                self.status = Status::Ready;
            }
            return false;
        }
        let is_sound = (self.status != Status::Stale || self.start(genes, edits)) && self.revise(genes, edits);
        self.status = if is_sound { Status::Tried } else { Status::Off };
        is_sound
    }

    /// Makes the state after `edits` the one that later edits start from.
    #[inline]
    pub fn keep(&mut self, genes: &[Gene], edits: &[Edit], is_latest: bool) {
        match self.status {
            Status::Stale | Status::Off => return,
            Status::Tried if is_latest => {}
            _ if self.affected(edits) > self.sums.terms => return self.forget(),
            _ => {
                if !self.revise(genes, edits) {
                    self.status = Status::Off;
                    return;
                }
            }
        }
        let mut fresh = &self.fresh[..];
        for edit in edits {
            let terms = self.sums.all_terms_of(edit.place);
            terms.iter().zip(fresh).for_each(|(&term, &value)| self.terms[term as usize] = value);
            fresh = &fresh[terms.len()..];
        }
        std::mem::swap(&mut self.totals, &mut self.tried);
        self.status = Status::Ready;
        self.changes += self.fresh.len();
        if self.largest > 0.0 && self.changes > CHANGES_PER_TERM * self.sums.terms {
            add_up_floats(self.sums, &self.terms, &mut self.totals);
            self.changes = 0;
        }
    }

    /// The most by which the objective of the edits last tried may be off. It may be infinite.
    #[inline]
    pub fn drift(&self) -> f64 {
        if self.largest == 0.0 {
            return 0.0;
        }
        let (terms, roundings) = (self.sums.terms as f64, 2 * (self.changes + self.fresh.len() + self.sums.terms));
        let in_totals = roundings as f64 * f64::EPSILON * terms * self.largest;
        self.sums.sensitivity.map_or(f64::INFINITY, |sensitivity| (sensitivity * in_totals).max(f64::MIN_POSITIVE))
    }

    /// Adds up the Float totals of the edits last tried in the written order, which leaves them no drift.
    pub fn settle(&mut self, edits: &[Edit]) {
        let places: Vec<_> = edits.iter().flat_map(|edit| self.sums.all_terms_of(edit.place)).zip(0..).collect();
        let mut exchange = |terms: &mut [u64], &(&term, row): &(&u32, usize)| {
            std::mem::swap(&mut terms[term as usize], &mut self.fresh[row]);
        };
        places.iter().for_each(|place| exchange(&mut self.terms, place));
        add_up_floats(self.sums, &self.terms, &mut self.tried);
        places.iter().rev().for_each(|place| exchange(&mut self.terms, place));
    }

    /// The clauses' reply for the edits last tried, unless they fail.
    #[inline]
    pub fn reply(&mut self, genes: &[Gene]) -> Option<Reply<'_>> {
        if self.sums.is_objective {
            return Some(Reply { word: self.tried[0], emitted: &[] });
        }
        self.emitted.clear();
        let word = self.runner.call(COMBINE, genes, &self.tried, &mut self.emitted).ok()?;
        Some(Reply { word, emitted: &self.emitted })
    }

    #[inline]
    fn affected(&self, edits: &[Edit]) -> usize {
        edits.iter().map(|edit| self.sums.all_terms_of(edit.place).len()).sum()
    }

    /// Evaluates every term in the state before `edits`, and gives whether they can be trusted.
    #[cold]
    fn start(&mut self, genes: &[Gene], edits: &[Edit]) -> bool {
        let mut before = genes.to_vec();
        edits.iter().rev().for_each(|edit| before[edit.place] = edit.before);
        self.terms.clear();
        if self.runner.call(TERMS, &before, &[genes.len() as u64], &mut self.terms).is_err() {
            return false;
        }
        self.counted_in.resize(self.terms.len(), 0);
        (self.largest, self.changes) = (0.0, 0);
        for (sum, total) in self.sums.sums.iter().zip(&mut self.totals) {
            let terms = self.terms[sum.terms.clone()].iter();
            if sum.is_float {
                self.largest = terms.map(|&term| f64::from_bits(term).abs()).fold(self.largest, f64::max);
            } else if terms.clone().all(|&term| (term as i64).unsigned_abs() <= self.largest_safe) {
                *total = terms.fold(0, |total, &term| total.wrapping_add(term));
            } else {
                return false;
            }
        }
        add_up_floats(self.sums, &self.terms, &mut self.totals);
        true
    }

    /// Evaluates the terms that `edits` affect, and gives whether they can be trusted.
    #[inline]
    fn revise(&mut self, genes: &[Gene], edits: &[Edit]) -> bool {
        self.fresh.clear();
        for edit in edits {
            if self.runner.call(TERMS, genes, &[edit.place as u64], &mut self.fresh).is_err() {
                return false;
            }
        }
        let largest_int = match edits {
            [only] => self.add_changes::<false>(only.place, 0),
            _ => {
                self.trials += 1;
                self.tried.copy_from_slice(&self.totals);
                let (mut largest, mut row) = (0, 0);
                for edit in edits {
                    largest = largest.max(self.add_changes::<true>(edit.place, row));
                    row += self.sums.all_terms_of(edit.place).len();
                }
                largest
            }
        };
        largest_int <= self.largest_safe && (self.largest * 2.0 * self.sums.terms as f64).is_finite()
    }

    /// Puts into `tried` the changes in one gene's terms, which start at `row` of `fresh`. Gives the largest Int term.
    #[inline]
    fn add_changes<const IS_ONE_OF_MANY: bool>(&mut self, gene: usize, row: usize) -> u64 {
        let (mut fresh, mut largest_int) = (&self.fresh[row..], 0);
        for (place, sum) in self.sums.sums.iter().enumerate() {
            let terms = self.sums.terms_of(gene, place);
            let is_new = |&(&term, _): &(&u32, &u64)| {
                !IS_ONE_OF_MANY || std::mem::replace(&mut self.counted_in[term as usize], self.trials) != self.trials
            };
            let changes = terms.iter().zip(fresh).filter(is_new).map(|(&term, &new)| (self.terms[term as usize], new));
            let total = if IS_ONE_OF_MANY { self.tried[place] } else { self.totals[place] };
            self.tried[place] = if sum.is_float {
                let changes = changes.map(|(old, new)| (f64::from_bits(old), f64::from_bits(new)));
                let change = changes.fold(0.0, |change, (old, new)| {
                    self.largest = self.largest.max(new.abs());
                    change + (new - old)
                });
                (f64::from_bits(total) + change).to_bits()
            } else {
                changes.fold(total, |total, (old, new)| {
                    largest_int = largest_int.max((new as i64).unsigned_abs());
                    total.wrapping_add(new.wrapping_sub(old))
                })
            };
            fresh = &fresh[terms.len()..];
        }
        largest_int
    }
}

fn add_up_floats(sums: &Sums, terms: &[u64], totals: &mut [u64]) {
    for (sum, total) in sums.sums.iter().zip(totals).filter(|(sum, _)| sum.is_float) {
        *total = terms[sum.terms.clone()].iter().fold(0.0, |total, &term| total + f64::from_bits(term)).to_bits();
    }
}
