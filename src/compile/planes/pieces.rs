//! Replaces a piece of the rules by shifts, if it can be evaluated on unknown cells and is then quicker.

use super::evaluator::Halt;
use super::rewrite::Rewriter;
use super::scalars::Outcomes;
use super::symbol::Symbol;
use crate::analysis::is_self_contained;
use crate::base::{Pass, Span, counted};
use crate::language::ir::{Expr, ExprKind};
use crate::language::value::Type;

/// The most instructions that one expression may become, and the most work on finding them.
const MAX_INSTRUCTIONS: usize = 4000;
const MAX_SHIFTS_WORK: usize = 2_000_000;
/// What is allowed once that much has gone on expressions that then stayed as they were.
const REDUCED_SHIFTS_WORK: usize = MAX_SHIFTS_WORK / 16;
/// An expression that takes this many steps as written is a loop worth telling of.
const STEPS_OF_LOOP: usize = 200;

fn is_plain(ty: &Type) -> bool {
    let is_scalar = matches!(ty, Type::Bool | Type::Int | Type::Enum(_) | Type::Float | Type::Exact | Type::String);
    is_scalar || ty.tuple_items().is_some_and(|parts| parts.iter().all(is_plain))
}

impl<'a> Rewriter<'a> {
    pub fn allow_shifts(&mut self) {
        self.shifts.allow(if self.wasted_work < MAX_SHIFTS_WORK { MAX_SHIFTS_WORK } else { REDUCED_SHIFTS_WORK });
    }

    pub fn by_shifts(&mut self, expr: &Expr) -> Option<Expr> {
        let passes = self.evaluator.rules.passes;
        (passes.is_on(Pass::Shifts) && is_plain(&expr.ty) && self.summaries.written_by(expr).is_empty())
            .then_some(())?;
        // A line's moves are better asked for alone, and only if the lines before it have none.
        if self.asks_for_moves(expr) {
            return self.certain_move(expr);
        }
        let is_rule = || {
            matches!(expr.kind, ExprKind::Call(..) | ExprKind::Derived(_) | ExprKind::Fold(_))
                && is_self_contained(expr)
        };
        let outcomes = match self.evaluator.explore(&mut |this| this.piece(expr)) {
            Ok(outcomes) => outcomes,
            Err(Halt::Stop(span, reason)) if span != Span::NOWHERE && is_rule() => {
                passes.stopped(Pass::Shifts, span, reason);
                return None;
            }
            Err(_) => return None,
        };
        self.on_words(expr, &outcomes, self.evaluator.steps)
    }

    /// The code for what an expression comes to, if that is quicker than the steps that it takes as written.
    pub fn on_words(&mut self, expr: &Expr, outcomes: &Outcomes<Symbol>, steps: usize) -> Option<Expr> {
        let (passes, before, work) = (self.evaluator.rules.passes, self.instructions, self.shifts.work);
        let code = self.outcomes(outcomes, &expr.ty, &mut |this, symbol, steps| {
            this.value(symbol, &expr.ty, steps).filter(|_| this.shifts.has_kept_within())
        });
        let instructions = self.instructions - before;
        let is_quick = instructions <= MAX_INSTRUCTIONS.min(steps / 2 + 12);
        let code = code.filter(|_| is_quick);
        self.wasted_work += if code.is_none() { self.shifts.work - work } else { 0 };
        let name = self.name_of(expr).filter(|_| steps >= STEPS_OF_LOOP && instructions > 0);
        match (&code, name) {
            (Some(_), Some(name)) if !self.named.contains(&name) => {
                self.named.push(name);
                let each = counted(instructions.div_ceil(outcomes.all().len()) as u64, "operation");
                passes.found(Pass::Shifts, format!("`{name}` is {each} on words"));
            }
            (None, _) if steps >= STEPS_OF_LOOP && expr.span != Span::NOWHERE => {
                passes.stopped(Pass::Shifts, expr.span, "its terms are too unlike one another");
            }
            _ => {}
        }
        self.has_replaced_loop |= code.is_some() && steps >= STEPS_OF_LOOP;
        self.saved_steps += if code.is_some() { steps } else { 0 };
        code
    }

    /// The name of the clause or the helper that an expression calls.
    fn name_of(&self, expr: &Expr) -> Option<&'a str> {
        let rules = self.evaluator.rules;
        match &expr.kind {
            ExprKind::Call(function, _) => Some(&rules.program.function(*function).name),
            ExprKind::Derived(place) => Some(&rules.program.function(rules.model.derived[*place].function).name),
            _ => None,
        }
    }
}
