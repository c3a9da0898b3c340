//! Where paths part and meet again, and running an operation once for each value that an operand can have.

use std::rc::Rc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, ToPrimitive};

use super::symbol::{Either, Fraction, Shape};
use super::{Flow, Halt, Jump, Obstacle, Path, Symbol, Translator, Variables, not_linear};
use crate::base::{Span, with_stack};
use crate::engine::puzzles::linear::Formula;
use crate::language::value::Value;

/// The most values that an operand may have, for an operation to be run on each.
const MAX_CASES: usize = 128;
/// How deeply choices between values that are not terms may nest.
const MAX_CHOICE_DEPTH: usize = 256;
/// What making a choice costs, in the steps of a budget.
const STEPS_PER_CHOICE: usize = 24;

/// Just one of the conditions holds.
pub type Cases<T = Symbol> = Vec<(Formula, T)>;

/// How a path ended, unless it failed or jumped.
type End = Option<(Path, Symbol)>;

impl Translator<'_, '_> {
    /// Runs `arm` for each answer that the condition may have.
    pub(super) fn branch(&mut self, condition: Formula, mut arm: impl FnMut(&mut Self, bool) -> Flow) -> Flow {
        if matches!(condition, Formula::TRUE | Formula::FALSE) {
            return with_stack(|| arm(self, condition == Formula::TRUE));
        }
        let (entry, jumps) = (self.path.clone(), self.jumps.len());
        let [then, otherwise] = [(condition, true), (!condition, false)]
            .map(|(condition, holds)| (self.arithmetic.and(entry.live, condition), holds));
        let mut run = |(live, holds)| {
            self.path = Path { live, ..entry.clone() };
            with_stack(|| self.ending(|this| arm(this, holds)))
        };
        let ends = [run(then)?, run(otherwise)?];
        let end = self.meet(condition, ends)?;
        self.resume(end, entry.live, jumps)
    }

    pub(super) fn when(&mut self, condition: Formula, mut work: impl FnMut(&mut Self) -> Flow<()>) -> Flow<()> {
        self.branch(condition, |this, holds| if holds { work(this) } else { Ok(()) }.map(|()| Symbol::UNIT)).map(drop)
    }

    /// Runs `work`, at whose end this kind of jump lands.
    pub(super) fn landing(&mut self, jump: Jump, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (live, jumps) = (self.path.live, self.jumps.len());
        let mut end = self.ending(work)?;
        let landed: Vec<_> = self.jumps.extract_if(jumps.., |(kind, ..)| *kind == jump).collect();
        for (_, path, value) in landed.into_iter().rev() {
            end = self.meet(path.live, [Some((path, value)), end])?;
        }
        self.resume(end, live, jumps)
    }

    fn ending(&mut self, work: impl FnOnce(&mut Self) -> Flow) -> Flow<End> {
        match work(self) {
            Ok(value) => Ok(Some((self.path.clone(), value))),
            Err(Halt::Left) => Ok(None),
            Err(obstacle) => Err(obstacle),
        }
    }

    /// The condition holds on the first path, and not on the second.
    fn meet(&mut self, condition: Formula, ends: [End; 2]) -> Flow<End> {
        let [Some((first, then)), Some((second, otherwise))] = &ends else {
            return Ok(ends.into_iter().flatten().next());
        };
        let path = Path {
            live: self.arithmetic.or(first.live, second.live),
            locals: self.merge_all(condition, &first.locals, &second.locals)?,
            state: self.merge_all(condition, &first.state, &second.state)?,
        };
        Ok(Some((path, self.merge(condition, then, otherwise)?)))
    }

    /// Goes on from where paths have met. If none has jumped away since they parted, the condition is what it was then.
    fn resume(&mut self, end: End, live: Formula, jumps: usize) -> Flow {
        let (path, value) = end.ok_or(Halt::Left)?;
        self.path = if self.jumps.len() == jumps { Path { live, ..path } } else { path };
        Ok(value)
    }

    fn merge_all(&mut self, condition: Formula, then: &Variables, otherwise: &Variables) -> Flow<Variables> {
        if Rc::ptr_eq(then, otherwise) {
            return Ok(then.clone());
        }
        let pairs = then.iter().zip(otherwise.iter());
        pairs.map(|(then, otherwise)| self.merge(condition, then, otherwise)).collect::<Flow<_>>().map(Rc::new)
    }

    pub(super) fn merge(&mut self, condition: Formula, then: &Symbol, otherwise: &Symbol) -> Flow {
        self.budget.spend(1)?;
        match (then, otherwise) {
            _ if condition == Formula::TRUE => return Ok(then.clone()),
            _ if condition == Formula::FALSE => return Ok(otherwise.clone()),
            // A local that one path has not bound is read only on the other.
            (Symbol::Known(Value::Unit), bound) | (bound, Symbol::Known(Value::Unit)) => return Ok(bound.clone()),
            (Symbol::Known(first), Symbol::Known(second)) if first == second => return Ok(then.clone()),
            (Symbol::Int(first), Symbol::Int(second)) if first == second => return Ok(then.clone()),
            (Symbol::Range(first), Symbol::Range(second)) if Rc::ptr_eq(first, second) => return Ok(then.clone()),
            (Symbol::Selection(first), Symbol::Selection(second)) if Rc::ptr_eq(first, second) => {
                return Ok(then.clone());
            }
            (Symbol::Either(first), Symbol::Either(second)) if Rc::ptr_eq(first, second) => return Ok(then.clone()),
            _ => self.budget.spend(STEPS_PER_CHOICE)?,
        }
        if let Some((first, second)) = then.as_formula().zip(otherwise.as_formula()) {
            return Ok(Symbol::bool(self.arithmetic.either(condition, first, second)));
        }
        if let Some((first, second)) = then.as_fraction().zip(otherwise.as_fraction()) {
            let ([first, second], denominator) = first.beside(&second);
            self.budget.spend(first.size() + second.size())?;
            let chosen = self.arithmetic.choose(condition, &first, &second);
            return Ok(match then {
                Symbol::Enum(ty, _) | Symbol::Known(Value::Enum(ty, _)) => Symbol::variant(ty, chosen),
                _ => Symbol::number(Fraction(chosen, denominator), then.is_exact()),
            });
        }
        if let Some(((shape, first), (other_shape, second))) = then.as_members().zip(otherwise.as_members())
            && (shape.keys(), first.len()) == (other_shape.keys(), second.len())
        {
            return Ok(Symbol::parts(shape, Rc::unwrap_or_clone(self.merge_all(condition, &first, &second)?)));
        }
        let depth_of = |symbol: &Symbol| if let Symbol::Either(either) = symbol { either.depth } else { 0 };
        let depth = 1 + depth_of(then).max(depth_of(otherwise));
        if depth > MAX_CHOICE_DEPTH {
            return Err(Obstacle::TooLarge.into());
        }
        Ok(Symbol::Either(Rc::new(Either { condition, values: [then.clone(), otherwise.clone()], depth })))
    }

    /// Runs `work` on each case, and merges the results. The last case is taken wherever no other is.
    pub(super) fn select<T>(&mut self, cases: &[(Formula, T)], work: &mut dyn FnMut(&mut Self, &T) -> Flow) -> Flow {
        match cases {
            [] => self.fail(),
            [(_, last)] => work(self, last),
            [(condition, case), rest @ ..] => {
                self.branch(*condition, |this, holds| if holds { work(this, case) } else { this.select(rest, work) })
            }
        }
    }

    /// For an operation that cannot take its operands as they are: tries it again on each case of the one with fewest.
    pub(super) fn by_cases(
        &mut self,
        operands: Vec<Symbol>,
        span: Span,
        mut operation: impl FnMut(&mut Self, Vec<Symbol>) -> Flow,
    ) -> Flow {
        self.budget.spend(STEPS_PER_CHOICE)?;
        let split = operands.iter().enumerate().filter_map(|(place, operand)| Some((place, self.split(operand)?)));
        let (place, cases) = split.min_by_key(|(_, cases)| cases.len()).ok_or_else(|| not_linear(span))?;
        self.budget.spend(cases.len() * STEPS_PER_CHOICE)?;
        self.select(&cases, &mut |this, case| {
            let mut operands = operands.clone();
            operands[place] = case.clone();
            operation(this, operands)
        })
    }

    /// Simpler symbols, one of which this is.
    fn split(&mut self, symbol: &Symbol) -> Option<Cases> {
        match symbol {
            Symbol::Known(_) => None,
            Symbol::Either(either) => {
                Some([either.condition, !either.condition].into_iter().zip(either.values.clone()).collect())
            }
            Symbol::Selection(items) => {
                let mut doubtful = items.iter().enumerate().filter(|(_, item)| item.0 != Formula::TRUE);
                let (place, &(condition, _)) = doubtful.next()?;
                let decided = |truth: bool| {
                    let mut items = (**items).clone();
                    items[place].0 = truth.into();
                    Symbol::selection(items)
                };
                (doubtful.count() < MAX_CASES.ilog2() as usize)
                    .then(|| vec![(condition, decided(true)), (!condition, decided(false))])
            }
            Symbol::Range(_) => Some(vec![(Formula::TRUE, Symbol::selection(self.items(symbol)?))]),
            _ => Some(
                self.values(symbol)?.into_iter().map(|(condition, value)| (condition, Symbol::Known(value))).collect(),
            ),
        }
    }

    /// All the values that it can have, if they are few.
    fn values(&mut self, symbol: &Symbol) -> Option<Cases<Value>> {
        let mut cases = match symbol {
            Symbol::Known(value) => vec![(Formula::TRUE, value.clone())],
            Symbol::Bool(formula) => vec![(*formula, Value::Bool(true)), (!*formula, Value::Bool(false))],
            Symbol::Enum(ty, term) => (0..)
                .zip(ty.values())
                .map(|(place, value)| (self.arithmetic.equal(term, &place.into()), value))
                .collect(),
            Symbol::Int(term) => {
                let [least, greatest] = self.arithmetic.bounds(term)?;
                let step = term
                    .terms()
                    .iter()
                    .fold(BigInt::ZERO, |step, (_, coefficient)| step.gcd(coefficient))
                    .max(BigInt::one());
                let steps = ((greatest - &least) / &step).to_usize().filter(|steps| *steps < MAX_CASES)?;
                let case = |count: usize| {
                    let number = (&least + &step * count).to_i64()?;
                    Some((self.arithmetic.equal(term, &number.into()), Value::Int(number)))
                };
                (0..=steps).map(case).collect::<Option<_>>()?
            }
            Symbol::Parts(shape, parts) => self.combinations(shape, parts)?,
            _ => return None,
        };
        cases.retain(|(condition, _)| *condition != Formula::FALSE);
        Some(cases)
    }

    fn combinations(&mut self, shape: &Shape, parts: &[Symbol]) -> Option<Cases<Value>> {
        let mut cases = vec![(Formula::TRUE, Vec::new())];
        for part in parts {
            let values = self.values(part).filter(|values| values.len() * cases.len() <= MAX_CASES)?;
            let pairs = cases.iter().flat_map(|case| values.iter().map(move |value| (case, value)));
            let joined = pairs.map(|((so_far, items), (condition, item))| {
                (self.arithmetic.and(*so_far, *condition), items.iter().chain([item]).cloned().collect())
            });
            cases = joined.collect();
        }
        Some(cases.into_iter().map(|(condition, items)| (condition, shape.filled(items))).collect())
    }
}
