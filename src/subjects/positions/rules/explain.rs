//! What there is to say about a Position: its value, where that comes from, who wins and how.

use std::collections::BTreeSet;

use super::Solver;
use super::heaps::Engine;
use super::play::{Convention, Move};
use crate::base::Fallible;
use crate::engine::positions::heap::Period;
use crate::engine::positions::{Outcome, Side, Thermograph};
use crate::language::value::{PartKind, Position, RuleSet};

/// How many winning moves are shown for each player.
const MOVES_SHOWN: usize = 3;
const PARTS_SHOWN: usize = 12;
/// A part with more options than this is not small, so its mex is not spelt out.
const MOST_OPTIONS_SHOWN: usize = 64;
/// Finding the winning moves of a partizan sum takes a value for every move, which is too many in a larger heap.
const LARGEST_SEARCHED_HEAP: usize = 1000;

#[derive(Debug)]
pub struct Explanation {
    pub position: Position,
    pub value: Position,
    pub outcome: Outcome,
    /// For each player who wins by starting, or just once if the Position is impartial.
    pub plans: Vec<Plan>,
    /// The first parts.
    pub parts: Vec<PartValue>,
    /// Only for a game that is hot.
    pub thermograph: Option<Thermograph>,
    /// The promises that it rests on, and that were not tested in full.
    pub assumes: Vec<&'static str>,
}

#[derive(Debug)]
pub struct Plan {
    pub side: Side,
    pub moves: Vec<Move>,
    pub has_more: bool,
}

#[derive(Debug)]
pub struct PartValue {
    pub part: Position,
    pub value: Position,
    /// For an impartial part.
    pub grundy: Option<u64>,
    pub basis: Option<Basis>,
}

/// Where a Grundy number comes from.
#[derive(Debug)]
pub enum Basis {
    /// The numbers of the options.
    Mex(BTreeSet<u64>),
    Period(Period),
}

impl Solver<'_> {
    pub fn explain(&mut self, position: &Position) -> Fallible<Explanation> {
        let (value, outcome) = (self.value(position)?, self.outcome(position, Convention::Normal)?);
        let is_huge = |kind: &PartKind| kind.long_moves() > LARGEST_SEARCHED_HEAP;
        let sides = if position.is_impartial() {
            1
        } else {
            2 * usize::from(!position.parts.iter().any(|part| is_huge(&part.kind)))
        };
        let mut plans = Vec::new();
        for &side in &Side::BOTH[..sides] {
            let mut moves = self.winning_moves(position, side, Convention::Normal, MOVES_SHOWN + 1)?.moves;
            let has_more = moves.len() > MOVES_SHOWN;
            moves.dedup_by(|a, b| a.name == b.name && a.to == b.to);
            moves.truncate(MOVES_SHOWN);
            plans.extend((!moves.is_empty()).then_some(Plan { side, moves, has_more }));
        }
        let parts = position
            .runs()
            .take(PARTS_SHOWN)
            .map(|run| self.part_value(Position::sum_of(run.to_vec())))
            .collect::<Fallible<_>>()?;
        let thermograph = Some(self.thermograph(position)?).filter(Thermograph::is_hot);
        Ok(Explanation {
            position: position.clone(),
            value,
            outcome,
            plans,
            parts,
            thermograph,
            assumes: self.assumes(),
        })
    }

    fn part_value(&mut self, part: Position) -> Fallible<PartValue> {
        let grundy = if part.is_impartial() { Some(self.grundy(&part)?) } else { None };
        let basis = if grundy.is_some() { self.basis(&part.parts[0].kind)? } else { None };
        Ok(PartValue { value: self.value(&part)?, part, grundy, basis })
    }

    fn basis(&mut self, kind: &PartKind) -> Fallible<Option<Basis>> {
        if matches!(kind, PartKind::Nimber(_)) || matches!(kind, PartKind::Heap(rules, _) if **rules == RuleSet::Nim) {
            return Ok(None);
        }
        let node = self.network.node(kind)?;
        if let Some((family, size)) = self.network.as_heap(node).filter(|(_, size)| *size > MOST_OPTIONS_SHOWN as i64) {
            match &mut self.network.parts.families[family].engine {
                Engine::Table(sequence) => {
                    let period = sequence.proved_within(size as usize);
                    return Ok(period.map(Basis::Period));
                }
                Engine::Nim => return Ok(None),
                Engine::Unread | Engine::General => {}
            }
        }
        let mut options = Vec::new();
        let is_small = self.network.lister().for_each(kind, Side::Left, &mut |step| {
            options.push(step.result);
            Ok(options.len() <= MOST_OPTIONS_SHOWN)
        })?;
        if !is_small {
            return Ok(None);
        }
        Ok(Some(Basis::Mex(options.iter().map(|option| self.grundy(option)).collect::<Fallible<_>>()?)))
    }
}
