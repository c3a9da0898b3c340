//! Keeps a problem's sums up to date as a search edits a state, by evaluating only the terms that read an edited gene.
//!
//! The answers are always those of evaluating in full. Whatever could make them differ, such as a term that fails or
//! one so large that the order of adding matters, hands the work back to the caller. A Float total is kept running,
//! with a bound on its drift, and is added up again in the written order whenever its last digits could matter.

use super::entries::Reply;
use super::sums::{COMBINE, OVERHEAD, Sums, TERMS};
use crate::base::Limits;
use crate::compile::kernel::Runner;
use crate::engine::problems::{Edit, Gene, before_edits};

/// Float totals are added up again once they have taken this many changes for each term.
const CHANGES_PER_TERM: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    /// `terms` and `totals` are those of the state last kept.
    Ready,
    /// They still are, and `tried` holds the totals after one edit, whose terms are in `spare`.
    Noted,
    /// They still are, and `tried` holds the totals after one flip, which were remembered.
    Recalled,
    /// `terms` and `tried` are those after the edits of the genes in `written`, and `spare` holds the terms replaced.
    Written,
    /// The terms belong to some other state.
    Stale,
    /// The terms cannot be trusted, for the rest of the search.
    Off,
}

pub struct Tally<'a> {
    pub sums: &'a Sums,
    runner: Runner,
    status: Status,
    /// Each as a word.
    terms: Vec<u64>,
    totals: Vec<u64>,
    tried: Vec<u64>,
    spare: Vec<u64>,
    written: Vec<usize>,
    /// Where the sums have `links`: what flipping each bit did to each total, and whether it would still do that.
    flips: Vec<u64>,
    is_remembered: Vec<bool>,
    /// Edits that affect more terms than this are left to a full evaluation.
    most_rows: usize,
    /// A power of two. While Int terms lie between it and its negative, no order of adding them overflows.
    safe: u64,
    /// The largest Float term so far, and how many changes the Float totals have taken since they were added up.
    largest: f64,
    changes: usize,
    /// What the last reply gave for [`super::drift::Drift::in_objective`].
    sizes: f64,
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
            tried: vec![0; sums.sums.len()],
            spare: Vec::new(),
            written: Vec::new(),
            flips: Vec::new(),
            is_remembered: Vec::new(),
            most_rows: sums.terms / OVERHEAD,
            safe: 1 << (i64::MAX as u64 / sums.terms.max(2) as u64).ilog2(),
            largest: 0.0,
            changes: 0,
            sizes: 0.0,
            emitted: Vec::new(),
        }
    }

    pub fn forget(&mut self) {
        if self.status != Status::Off {
            self.status = Status::Stale;
        }
    }

    /// Works out the totals after `edits`, and gives whether it did. If not, the state must be evaluated in full.
    #[inline(always)]
    pub fn try_edits(&mut self, genes: &[Gene], edits: &[Edit]) -> bool {
        if let ([only], Status::Ready | Status::Noted | Status::Recalled, false) =
            (edits, self.status, self.sums.has_floats)
        {
            return self.recall(only.place) || self.note(genes, only.place);
        }
        self.try_any_edits(genes, edits)
    }

    #[inline(never)]
    fn try_any_edits(&mut self, genes: &[Gene], edits: &[Edit]) -> bool {
        self.take_back();
        if self.status == Status::Off || self.affected(edits) > self.most_rows {
            return false;
        }
        if self.status == Status::Stale {
            self.start(genes, edits);
        }
        match edits {
            _ if self.status == Status::Off => false,
            [only] if !self.sums.has_floats => self.note(genes, only.place),
            _ => self.write(genes, edits),
        }
    }

    /// Makes the state after `edits` the one that later edits start from.
    #[inline(always)]
    pub fn keep(&mut self, genes: &[Gene], edits: &[Edit], is_latest: bool) {
        if is_latest && self.status == Status::Recalled {
            self.note(genes, edits[0].place);
        }
        if !(is_latest && self.status == Status::Noted) {
            return self.keep_any(genes, edits, is_latest);
        }
        let rows = self.sums.rows_of(edits[0].place);
        rows.iter().zip(&self.spare).for_each(|(row, &new)| self.terms[row.term as usize] = new);
        self.adopt(edits);
    }

    /// Takes the totals that were tried as those of the state kept.
    #[inline(always)]
    fn adopt(&mut self, edits: &[Edit]) {
        for linked in edits.iter().filter_map(|edit| self.sums.links.get(edit.place)) {
            linked.iter().for_each(|&gene| self.is_remembered[gene as usize] = false);
        }
        std::mem::swap(&mut self.totals, &mut self.tried);
        self.status = Status::Ready;
    }

    #[inline(never)]
    fn keep_any(&mut self, genes: &[Gene], edits: &[Edit], is_latest: bool) {
        if !(is_latest && self.status == Status::Written) {
            self.take_back();
            if self.status != Status::Ready || self.affected(edits) > self.sums.terms || !self.write(genes, edits) {
                return self.forget();
            }
        }
        self.adopt(edits);
        self.changes += self.spare.len();
        if self.sums.has_floats && self.changes > CHANGES_PER_TERM * self.sums.terms {
            add_up_floats(self.sums, &self.terms, &mut self.totals);
            self.changes = 0;
        }
    }

    /// The most by which Float totals may have put off the objective of the last reply. It may be infinite.
    pub fn drift(&self) -> f64 {
        let (terms, roundings) = (self.sums.terms as f64, 2 * (self.changes + self.spare.len() + self.sums.terms));
        let in_totals = roundings as f64 * f64::EPSILON * terms * self.largest;
        self.sums.drift.as_ref().map_or(f64::INFINITY, |drift| drift.in_objective(in_totals, self.sizes))
    }

    /// Adds up the Float totals of the edits last tried in the written order, which leaves them no drift.
    pub fn settle(&mut self) {
        add_up_floats(self.sums, &self.terms, &mut self.tried);
    }

    /// The clauses' reply for the edits last tried, unless they fail.
    #[inline(always)]
    pub fn reply(&mut self, genes: &[Gene]) -> Option<Reply<'_>> {
        if self.sums.is_objective {
            return Some(Reply { word: self.tried[0], emitted: &[] });
        }
        self.emitted.clear();
        let word = self.runner.call(COMBINE, genes, &self.tried, &mut self.emitted).ok()?;
        if self.sums.drift.is_some() {
            self.sizes = f64::from_bits(self.emitted.pop()?);
        }
        Some(Reply { word, emitted: &self.emitted })
    }

    fn affected(&self, edits: &[Edit]) -> usize {
        edits.iter().map(|edit| self.sums.rows_of(edit.place).len()).sum()
    }

    /// Evaluates every term in the state before `edits`.
    #[cold]
    fn start(&mut self, genes: &[Gene], edits: &[Edit]) {
        let before = before_edits(genes, edits);
        self.terms.clear();
        self.is_remembered = vec![false; self.sums.links.len()];
        self.flips.resize(self.sums.links.len() * self.totals.len(), 0);
        self.status = Status::Off;
        if self.runner.call(TERMS, &before, &[genes.len() as u64], &mut self.terms).is_err() {
            return;
        }
        let mut reach = 0;
        (self.largest, self.changes) = (0.0, 0);
        for (sum, total) in self.sums.sums.iter().zip(&mut self.totals) {
            let terms = self.terms[sum.terms.clone()].iter();
            if sum.is_float {
                self.largest = terms.map(|&term| f64::from_bits(term).abs()).fold(self.largest, f64::max);
            } else {
                reach = terms.clone().fold(reach, |reach, term| reach | term.wrapping_add(self.safe));
                *total = terms.fold(0, |total, &term| total.wrapping_add(term));
            }
        }
        add_up_floats(self.sums, &self.terms, &mut self.totals);
        self.trust(reach, Status::Ready);
    }

    /// Tries a flip from memory, if nothing that its terms read has changed since it was last tried.
    #[inline(always)]
    fn recall(&mut self, gene: usize) -> bool {
        if self.is_remembered.get(gene) != Some(&true) {
            return false;
        }
        let flips = &self.flips[gene * self.totals.len()..];
        match (&self.totals[..], &mut self.tried[..]) {
            ([total], [tried]) => *tried = total.wrapping_add(flips[0]),
            (totals, tried) => (0..totals.len()).for_each(|sum| tried[sum] = totals[sum].wrapping_add(flips[sum])),
        }
        self.status = Status::Recalled;
        true
    }

    /// Tries the edit of one gene among Int sums, without writing its terms, since most trials are not kept.
    #[inline(always)]
    fn note(&mut self, genes: &[Gene], gene: usize) -> bool {
        let rows = self.sums.rows_of(gene);
        if rows.len() > self.most_rows {
            self.status = Status::Ready;
            return false;
        }
        self.spare.clear();
        if self.runner.call(TERMS, genes, &[gene as u64], &mut self.spare).is_err() {
            self.status = Status::Off;
            return false;
        }
        let (terms, safe, mut reach) = (&self.terms[..], self.safe, 0);
        let changes = rows.iter().zip(&self.spare).map(|(row, new)| {
            reach |= new.wrapping_add(safe);
            (row.sum as usize, new.wrapping_sub(terms[row.term as usize]))
        });
        if let ([total], [tried]) = (&self.totals[..], &mut self.tried[..]) {
            *tried = changes.fold(*total, |total, (_, change)| total.wrapping_add(change));
        } else {
            self.tried.copy_from_slice(&self.totals);
            changes.for_each(|(sum, change)| self.tried[sum] = self.tried[sum].wrapping_add(change));
        }
        if let Some(is_remembered) = self.is_remembered.get_mut(gene) {
            *is_remembered = true;
            let flips = &mut self.flips[gene * self.totals.len()..];
            match (&self.totals[..], &self.tried[..]) {
                ([total], [tried]) => flips[0] = tried.wrapping_sub(*total),
                (totals, tried) => (0..totals.len()).for_each(|sum| flips[sum] = tried[sum].wrapping_sub(totals[sum])),
            }
        }
        self.status = if reach / 2 < safe { Status::Noted } else { Status::Off };
        reach / 2 < safe
    }

    /// Tries any edits. A term that reads two edited genes changes by nothing the second time.
    fn write(&mut self, genes: &[Gene], edits: &[Edit]) -> bool {
        self.spare.clear();
        self.written.clear();
        self.tried.copy_from_slice(&self.totals);
        let mut reach = 0;
        for &Edit { place: gene, .. } in edits {
            let first = self.spare.len();
            if self.runner.call(TERMS, genes, &[gene as u64], &mut self.spare).is_err() {
                self.status = Status::Off;
                return false;
            }
            self.written.push(gene);
            for (row, spare) in self.sums.rows_of(gene).iter().zip(&mut self.spare[first..]) {
                let (new, total) = (*spare, &mut self.tried[row.sum as usize]);
                *spare = std::mem::replace(&mut self.terms[row.term as usize], new);
                if self.sums.has_floats && self.sums.sums[row.sum as usize].is_float {
                    self.largest = self.largest.max(f64::from_bits(new).abs());
                    *total = (f64::from_bits(*total) + (f64::from_bits(new) - f64::from_bits(*spare))).to_bits();
                } else {
                    reach |= new.wrapping_add(self.safe);
                    *total = total.wrapping_add(new.wrapping_sub(*spare));
                }
            }
        }
        self.trust(reach, Status::Written)
    }

    /// Takes on `status`, unless some term is too large. `reach` has the bits of every Int term plus `safe`.
    fn trust(&mut self, reach: u64, status: Status) -> bool {
        let is_sound = reach / 2 < self.safe && (self.largest * 2.0 * self.sums.terms as f64).is_finite();
        self.status = if is_sound { status } else { Status::Off };
        is_sound
    }

    /// Forgets the edits last tried.
    fn take_back(&mut self) {
        if self.status == Status::Written {
            let mut replaced = &self.spare[..];
            for &gene in self.written.iter().rev() {
                let rows = self.sums.rows_of(gene);
                let (earlier, own) = replaced.split_at(replaced.len() - rows.len());
                rows.iter().zip(own).for_each(|(row, &old)| self.terms[row.term as usize] = old);
                replaced = earlier;
            }
        }
        if matches!(self.status, Status::Written | Status::Noted | Status::Recalled) {
            self.status = Status::Ready;
        }
    }
}

fn add_up_floats(sums: &Sums, terms: &[u64], totals: &mut [u64]) {
    for (sum, total) in sums.sums.iter().zip(totals).filter(|(sum, _)| sum.is_float) {
        *total = terms[sum.terms.clone()].iter().fold(0.0, |total, &term| total + f64::from_bits(term)).to_bits();
    }
}
