//! The moves of a heap that reach a given Grundy number, found in its table of values and then replayed by the rules.

use super::checks::not_winning;
use super::heaps::{Engine, Family};
use super::moves::{Step, rules_at};
use super::parts::PartGraph;
use super::play::WinningMoves;
use crate::base::{Fallible, Limits};
use crate::engine::positions::heap::Sequence;
use crate::engine::positions::{Graph, Side};
use crate::language::value::{HeapStep, PartKind, Value};

/// Up to this size, every split of a heap is tried. In a larger one with a period, later splits repeat earlier ones.
const LARGEST_LISTED_HEAP: i64 = 1 << 20;

impl PartGraph<'_> {
    /// The first `most` moves to a sum that is worth `wanted`, if the part is a heap with a fast engine.
    pub fn moves_to(&mut self, kind: &PartKind, wanted: u64, most: usize) -> Fallible<Option<WinningMoves<Step>>> {
        let node = self.node(kind)?;
        let Some((family, size)) = self.as_heap(node) else { return Ok(None) };
        if self.heap_value(family, size)?.is_none() {
            return Ok(None);
        }
        let (lister, mut steps) = (self.lister(), Vec::new());
        let mut search = MoveSearch::new(&self.families[family], size, wanted);
        if let PartKind::Rules(rules, arguments) = kind {
            let position = rules_at(&lister.program, rules, arguments, Side::Left);
            for Candidate { line, parameters, .. } in search.declared(most, &lister.limits)? {
                let step = lister.replay(&position, line, parameters)?;
                steps.push(step.ok_or_else(|| not_winning(&format!("a move in {}", self.describe(node))))?);
            }
        } else {
            steps.extend(search.built_in(most).into_iter().map(|step| Step::in_heap(kind, step)));
        }
        let is_abridged = search.is_abridged;
        steps.iter().try_for_each(|step| self.check_move(family, step, wanted))?;
        Ok(Some(WinningMoves { moves: steps, is_abridged }))
    }
}

/// A move of declared rules. These sort into written order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    line: usize,
    order: Vec<i64>,
    parameters: Vec<Value>,
}

struct MoveSearch<'a> {
    family: &'a Family,
    /// Nothing when the game is nim.
    sequence: Option<&'a Sequence>,
    size: i64,
    wanted: u64,
    /// How many of each move's splits are tried, from either end.
    reach: i64,
    is_abridged: bool,
}

impl<'a> MoveSearch<'a> {
    fn new(family: &'a Family, size: i64, wanted: u64) -> MoveSearch<'a> {
        let sequence = if let Engine::Table(sequence) = &family.engine { Some(&**sequence) } else { None };
        let period = sequence.and_then(Sequence::period).filter(|_| size > LARGEST_LISTED_HEAP);
        let reach = period.map_or(size, |period| (period.start + period.length) as i64);
        MoveSearch { family, sequence, size, wanted, reach, is_abridged: false }
    }

    fn is_wanted(&self, parts: impl Iterator<Item = i64>) -> bool {
        let value = |heap| self.family.engine.value(heap).expect("smaller heaps are known too");
        parts.fold(0, |sum, heap| sum ^ value(heap)) == self.wanted
    }

    fn built_in(&mut self, most: usize) -> Vec<HeapStep> {
        if self.sequence.is_none() {
            return Vec::from_iter(
                (self.wanted < self.size as u64).then(|| HeapStep::Take(self.size - self.wanted as i64)),
            );
        }
        let moves = self.family.rule_set.moves(self.size, self.reach);
        let steps: Vec<HeapStep> = moves.filter(|step| self.is_wanted(step.parts(self.size))).take(most).collect();
        self.is_abridged =
            self.reach < self.size / 2 && steps.iter().any(|step| matches!(step, HeapStep::Split { .. }));
        steps
    }

    fn declared(&mut self, most: usize, limits: &Limits) -> Fallible<Vec<Candidate>> {
        let mut found = Vec::new();
        for template in &self.family.templates {
            let (low, high) = template.range_at(self.size).into_inner();
            let is_clipped = self.sequence.is_some() && (high - low) / 2 > self.reach;
            let ranges = match self.sequence {
                None => vec![low.max(self.wanted as i64)..=high.min(self.wanted as i64)],
                Some(_) if is_clipped => vec![low..=low + self.reach, high - self.reach..=high],
                Some(_) => vec![low..=high],
            };
            for variable in ranges.into_iter().flatten() {
                limits.check()?;
                if self.is_wanted(template.parts.iter().map(|part| part.at(self.size, variable) as i64)) {
                    let (order, parameters) = template.parameters_at(self.size, variable).unzip();
                    found.push(Candidate { line: template.line, order, parameters });
                    self.is_abridged |= is_clipped;
                }
            }
        }
        found.sort_unstable();
        found.truncate(most);
        Ok(found)
    }
}
