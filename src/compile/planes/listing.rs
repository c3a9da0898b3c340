//! The moves that a line could ever have, listed on unknown cells.
//!
//! Where parameters multiply into too many, only the first few are listed. The guard is then run until it needs a later
//! one, which gives what it asks of the first:
//!
//! ```text
//! move shoot(from in cells, to in reach(from), arrow in reach(to)) when board[from] == turn and arrow != to
//!
//! from = 0: board[0] == turn,   from = 1: board[1] == turn,   ...
//! ```

use std::iter::once;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::evaluator::{Evaluated, Evaluator, Halt, stop};
use super::formula::{Bit, Formulas};
use super::queue::Queue;
use super::symbol::Symbol;
use super::trial::Move;
use super::unknowns::Unknown;
use crate::base::with_stack;
use crate::language::ir::MoveLine;
use crate::language::value::{Type, Value};

pub const TOO_MANY_MOVES: &str = "it has too many moves to look at each";
/// The most moves whose guards can hold.
pub const MAX_MOVES: usize = 1 << 13;
/// This many times as many may be looked at, or be foretold by the first value of the first parameter.
const SLACK: usize = 4;
/// A loop whose first rounds foretell this much work in all is given up at once, which leaves the budget to others.
const MAX_FORETOLD_WORK: usize = 6_000_000;

pub struct Forecast {
    rounds: usize,
    done: usize,
    /// The first round also does what all of them share, so it is left out.
    work_after_first: usize,
}

impl Forecast {
    pub fn of(rounds: usize) -> Forecast {
        Forecast { rounds, done: 0, work_after_first: 0 }
    }

    /// Called after each round, with the work so far.
    pub fn is_hopeless(&mut self, work: usize) -> bool {
        self.done += 1;
        if self.done == 1 {
            self.work_after_first = work;
        }
        let sample = self.rounds.div_ceil(8);
        self.done == 1 + sample && (work - self.work_after_first) / sample * self.rounds > MAX_FORETOLD_WORK
    }
}

#[derive(Clone, Copy)]
pub struct Listing<'l> {
    pub line: &'l MoveLine,
    /// How many of the parameters are listed.
    pub parameters: usize,
    /// Whether no range can fail, so that the later ones may go unevaluated where the guard is sure to be false.
    pub may_skip: bool,
    pub most_moves: usize,
}

fn known(arguments: &[Value]) -> Vec<Symbol> {
    arguments.iter().cloned().map(Symbol::Known).collect()
}

pub fn later_argument(ty: &Type) -> Symbol {
    match ty.tuple_items() {
        Some(parts) => Symbol::Tuple(parts.iter().map(later_argument).collect()),
        None => Queue::Later.symbol(),
    }
}

impl<'l> Listing<'l> {
    pub fn whole(line: &'l MoveLine) -> Listing<'l> {
        Listing { line, parameters: line.ranges.len(), may_skip: false, most_moves: MAX_MOVES }
    }

    /// In written order, without effects.
    pub fn moves(self, this: &mut Evaluator) -> Evaluated<Vec<Move>> {
        let mut moves = Vec::new();
        self.add(this, &mut Vec::new(), &mut moves, &mut 0).map(|()| moves)
    }

    /// Adds the moves that begin with these arguments. `live` counts those whose guards can hold.
    fn add(
        self,
        this: &mut Evaluator,
        arguments: &mut Vec<Value>,
        moves: &mut Vec<Move>,
        live: &mut usize,
    ) -> Evaluated<()> {
        if arguments.len() == self.parameters {
            let (guard, reach) = (self.guard(this, arguments)?, this.reach(0, 0));
            let guard = this.formulas.and(reach, guard);
            *live += usize::from(guard != Bit::FALSE);
            moves.push(Move { arguments: arguments.clone(), guard, effect: None });
            let fits = *live <= self.most_moves && moves.len() <= SLACK * self.most_moves;
            return if fits { Ok(()) } else { stop(TOO_MANY_MOVES) };
        }
        let range = this.call(self.line.ranges[arguments.len()], known(arguments))?;
        let items = this.items(&range)?;
        let (count, mut forecast) = (items.len(), Forecast::of(items.len()));
        for (place, item) in items.into_iter().enumerate() {
            for (value, condition) in this.distinct(vec![item])? {
                arguments.push(value);
                this.under(condition, |this| with_stack(|| self.add(this, arguments, moves, live)))?;
                arguments.pop();
            }
            let are_many = place == 0 && moves.len() * count > SLACK * self.most_moves;
            if arguments.is_empty() && (are_many || forecast.is_hopeless(this.formulas.work)) {
                return stop(TOO_MANY_MOVES);
            }
        }
        Ok(())
    }

    /// The guard, or for only the first arguments, a condition without which it is false and does not fail.
    fn guard(self, this: &mut Evaluator, arguments: &[Value]) -> Evaluated<Bit> {
        let Some(guard) = self.line.guard else { return Ok(Bit::TRUE) };
        if arguments.len() == self.line.ranges.len() {
            return this.call(guard, known(arguments)).and_then(|truth| this.decide(&truth));
        } else if !self.may_skip {
            return Ok(Bit::TRUE);
        }
        let later = &this.rules.program.function(guard).locals[arguments.len()..self.line.ranges.len()];
        let arguments = known(arguments).into_iter().chain(later.iter().map(later_argument)).collect();
        let failures = std::mem::take(&mut this.failures);
        let base = std::mem::replace(&mut this.base, (this.conditions.len(), this.scopes.len()));
        let holds = this.call_once(guard, arguments).and_then(|truth| this.decide(&truth));
        this.base = base;
        let is_open = this.formulas.any(std::mem::replace(&mut this.failures, failures));
        match holds {
            Ok(holds) => Ok(this.formulas.or(holds, is_open)),
            Err(Halt::Gone | Halt::Stop(..)) => Ok(Bit::TRUE),
            Err(split) => Err(split),
        }
    }

    /// Whether the line has a move. A queen that can go far can also go one step, so only that step is looked at.
    pub fn has_move(self, this: &mut Evaluator) -> Evaluated<Bit> {
        let is_shared = self.may_skip && self.line.ranges.len() > 2;
        let unknowns = if is_shared { this.unknown_arguments(self.line)? } else { Vec::new() };
        let ways = self.ways(this, &mut Vec::new(), &[], &unknowns)?;
        Ok(this.formulas.any(ways))
    }

    /// Formulas of which one holds just when a move begins with these arguments, if all of `given` hold.
    fn ways(
        self,
        this: &mut Evaluator,
        arguments: &mut Vec<Value>,
        given: &[Bit],
        unknowns: &[Rc<Unknown>],
    ) -> Evaluated<Vec<Bit>> {
        let guard = self.guard(this, arguments)?;
        let mut parts = this.formulas.conjuncts(guard);
        parts.retain(|part| !given.contains(part));
        let (given, needed) = ([given, &parts].concat(), this.formulas.all(parts));
        let Some(&range) = self.line.ranges.get(arguments.len()).filter(|_| needed != Bit::FALSE) else {
            return Ok(vec![needed]);
        };
        let (mut found, mut settled, mut ways) = (Absorber::default(), Absorber::default(), Vec::new());
        this.under(needed, |this| {
            let shared = this.shared_items(range, arguments, unknowns)?;
            let (items, lanes) = match shared {
                Some(shared) => shared,
                None => (this.call(range, known(arguments)).and_then(|range| this.items(&range))?, Vec::new()),
            };
            for (general, item) in items {
                // The rules as written have then stopped at an earlier move.
                if settled.absorbs(&mut this.formulas, general) || found.absorbs(&mut this.formulas, Bit::TRUE) {
                    continue;
                }
                let condition = this.instance(general, &lanes);
                let is_certain = item.as_known().is_some();
                for (value, condition) in this.distinct(vec![(condition, item)])? {
                    arguments.push(value);
                    let inner =
                        this.under(condition, |this| with_stack(|| self.ways(this, arguments, &given, unknowns)))?;
                    arguments.pop();
                    for way in inner.into_iter().flatten() {
                        if is_certain && way == Bit::TRUE {
                            settled.add(&mut this.formulas, general);
                        }
                        let way = this.formulas.and(condition, way);
                        ways.extend(found.add(&mut this.formulas, way).then_some(way));
                    }
                }
            }
            Ok(())
        })?;
        // A longer way may have come before the one that absorbs it.
        ways.sort_by_key(|way| this.formulas.size(*way));
        let mut shortest = Absorber::default();
        ways.retain(|way| shortest.add(&mut this.formulas, *way));
        Ok(ways.into_iter().map(|way| this.formulas.and(needed, way)).collect())
    }
}

/// Conjunctions, which absorb any other that has all the parts of one of them.
#[derive(Default)]
struct Absorber {
    /// The parts of each, by the last of them. `TRUE` has none.
    by_last_part: FxHashMap<Option<Bit>, Vec<Vec<Bit>>>,
}

impl Absorber {
    fn absorbs(&self, formulas: &mut Formulas, bit: Bit) -> bool {
        let parts = formulas.conjuncts(bit);
        let lasts = once(None).chain(parts.iter().copied().map(Some));
        let mut candidates = lasts.filter_map(|last| self.by_last_part.get(&last)).flatten();
        bit == Bit::FALSE
            || candidates.any(|own| {
                formulas.work += 1;
                own.iter().all(|part| parts.contains(part))
            })
    }

    /// Gives false, and adds nothing, if it is absorbed.
    fn add(&mut self, formulas: &mut Formulas, bit: Bit) -> bool {
        let is_new = !self.absorbs(formulas, bit);
        if is_new {
            let parts = formulas.conjuncts(bit);
            self.by_last_part.entry(parts.last().copied()).or_default().push(parts);
        }
        is_new
    }
}
