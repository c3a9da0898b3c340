//! The moves from a state of unknowns.

use num_integer::Integer;

use super::translate::{Progression, Symbol};
use super::{LinearPuzzle, Obstacle, Partial};
use crate::base::Fallible;
use crate::engine::puzzles::linear::{Formula, Linear};
use crate::language::ir::{BinaryOp, Builder, Expr, ExprKind};
use crate::language::library;
use crate::language::value::{ModelValue, Type, Value};

/// A parameter gives a move for each value if it has at most this many, or no more than the state has slots, as an
/// index does. Any other is an unknown.
const MAX_LISTED: usize = 64;
const MAX_MOVES: usize = 10_000;

#[derive(Clone)]
pub struct LinearMove {
    /// Its word and its parameters, with `_` for one that is not known.
    pub name: String,
    /// Its place in `Model::moves`.
    pub line: usize,
    /// Its parameters are in range, its guard holds, its result is legal, and nothing fails.
    pub allowed: Formula,
    /// When trying it raises an error.
    pub fails: Formula,
    pub after: Vec<Linear>,
    /// Whether a parameter is an unknown, so that it stands for any number of moves.
    pub is_wide: bool,
    pub(super) parameters: Vec<Symbol>,
}

impl LinearPuzzle<'_> {
    pub(super) fn moves_from(&mut self, state: &[Linear]) -> Result<Vec<LinearMove>, Obstacle> {
        let mut found = Vec::new();
        for (line, written) in self.model().moves.iter().enumerate() {
            let (name, after) = (written.name.clone(), state.to_vec());
            let start = LinearMove {
                name,
                line,
                allowed: Formula::TRUE,
                fails: Formula::FALSE,
                after,
                is_wide: false,
                parameters: Vec::new(),
            };
            self.collect(start, &mut found)?;
        }
        Ok(found)
    }

    /// Adds the moves that begin like this one, which has only its first parameters and has not been made.
    fn collect(&mut self, mut begun: LinearMove, found: &mut Vec<LinearMove>) -> Result<(), Obstacle> {
        if found.len() > MAX_MOVES {
            return Err(Obstacle::TooLarge);
        }
        let Some(&rule) = self.model().moves[begun.line].ranges.get(begun.parameters.len()) else {
            self.make(&mut begun)?;
            found.extend((begun.allowed != Formula::FALSE || begun.fails != Formula::FALSE).then_some(begun));
            return Ok(());
        };
        let range =
            self.run(rule, &begun.parameters, &begun.after, |it| Some(it.clone()), Symbol::Known(Value::list([])))?;
        let fails = self.arithmetic.and(begun.allowed, range.fails);
        found.extend((fails != Formula::FALSE).then(|| LinearMove { allowed: Formula::FALSE, fails, ..begun.clone() }));

        let unknown = range.value.as_progression().and_then(|range| self.unknown_in(range));
        begun.is_wide |= unknown.is_some();
        let items = match unknown {
            Some(item) => Some(vec![item]),
            None => self.translator(&begun.after)?.items(&range.value),
        };
        let span = self.rules.program.function(rule).body.span;
        for (is_present, item) in items.ok_or(Obstacle::Unsupported(span, "may have too many items to loop over"))? {
            let mut next =
                LinearMove { allowed: self.arithmetic.all([begun.allowed, !range.fails, is_present]), ..begun.clone() };
            next.parameters.push(item);
            self.collect(next, found)?;
        }
        Ok(())
    }

    /// Any item of a range that may be long, after the condition that it is one.
    fn unknown_in(&mut self, Progression { low, high, step }: Progression) -> Option<(Formula, Symbol)> {
        let place: Linear = match self.arithmetic.bounds(&(&high - &low)).map(|[_, widest]| widest.div_floor(&step)) {
            Some(last) if last < MAX_LISTED.max(self.slots.len()).into() => return None,
            Some(last) => self.arithmetic.bounded(0.into(), last),
            None => self.arithmetic.variable(),
        }
        .into();
        let item = &low + &place.scaled(&step);
        Some((self.arithmetic.between(&low, &item, &high), Symbol::int(item)))
    }

    /// Tests the guard, and runs the body.
    fn make(&mut self, made: &mut LinearMove) -> Result<(), Obstacle> {
        let line = &self.model().moves[made.line];
        if !made.parameters.is_empty() {
            let texts: Vec<_> =
                made.parameters.iter().map(|it| it.as_known().map_or("_".to_owned(), Value::text)).collect();
            made.name = format!("{}({})", line.name, texts.join(", "));
        }
        for rule in line.guard.into_iter().chain([line.apply]) {
            if made.allowed == Formula::FALSE {
                break;
            }
            let mut translator = self.translator(&made.after)?;
            let Partial { value, fails } = translator.apart(|it| it.call(rule, made.parameters.clone(), line.span))?;
            let goes_on = value.and_then(|value| value.as_formula()).unwrap_or(Formula::FALSE);
            if rule == line.apply && goes_on != Formula::FALSE {
                let state = translator.state().to_vec();
                made.after = self.terms_of(&state)?;
            }
            let fails_here = self.arithmetic.and(made.allowed, fails);
            made.fails = self.arithmetic.or(made.fails, fails_here);
            made.allowed = self.arithmetic.all([made.allowed, !fails, goes_on]);
        }
        Ok(())
    }

    /// Makes one move by the rules as they are written, without listing the others. Gives its name and the next state,
    /// or `None` if it is not legal.
    pub fn play(
        &mut self,
        state: &ModelValue,
        line: usize,
        parameters: &[Value],
    ) -> Fallible<Option<(String, ModelValue)>> {
        let (model, program, limits) = (self.model(), self.rules.program, self.rules.limits);
        let (line, interpreter) = (&model.moves[line], &mut self.rules.interpreter);
        for (place, rule) in line.ranges.iter().enumerate() {
            let range = interpreter.call(*rule, parameters[..place].to_vec(), Some(state))?;
            let Some(parameter) = parameters.get(place) else { return Ok(None) };
            let is_in_range = match range {
                Value::Map(_) => range.items().any(|item| item == *parameter),
                _ => library::binary(BinaryOp::In, parameter.clone(), &range, limits)?.as_bool(),
            };
            if !is_in_range {
                return Ok(None);
            }
        }
        if let Some(guard) = line.guard
            && !interpreter.call(guard, parameters.to_vec(), Some(state))?.as_bool()
        {
            return Ok(None);
        }
        let arguments = parameters.iter().zip(&program.function(line.apply).locals);
        let arguments = arguments.map(|(value, ty)| Expr::constant(value.clone(), ty.clone())).collect();
        let mut results = vec![Builder::new(program, []).call(line.apply, arguments)];
        results.extend(
            model.state.iter().enumerate().map(|(place, it)| Expr::made(ExprKind::State(place), it.ty.clone())),
        );
        let ty = Type::tuple(results.iter().map(|result| result.ty.clone()));
        let results = interpreter.evaluate(&Expr::made(ExprKind::Tuple(results), ty), &mut Vec::new(), Some(state))?;
        let (is_legal, after) = results.as_tuple().split_at(1);
        let name = interpreter.move_name(state, line, parameters)?;
        Ok(is_legal[0].as_bool().then(|| (name, state.with_state(after.to_vec()))))
    }
}
