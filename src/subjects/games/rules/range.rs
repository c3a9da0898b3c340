//! The least and greatest utility, read from the text of the rules.
//!
//! Most utilities are a choice among constants. Knowing the best of them spares a search the proof that nothing is
//! better than a win, which is as much work as finding the win.

use super::number_of;
use crate::engine::games::Number;
use crate::language::ir::{BinaryOp, Expr, ExprKind, FunctionId, Intrinsic, Model, Program, RuleName, UnaryOp};
use crate::language::value::{Type, Value};

/// How many expressions are looked at before giving up, which also ends a recursion.
const MAX_STEPS: usize = 256;

type Span = (Number, Number);

pub fn utility_range(program: &Program, model: &Model, arguments: &[Value]) -> Option<Span> {
    Reader { program, model, arguments, steps_left: MAX_STEPS }.function(model.clause(RuleName::Utility)?.function)
}

struct Reader<'a> {
    program: &'a Program,
    model: &'a Model,
    arguments: &'a [Value],
    steps_left: usize,
}

fn hull(numbers: impl IntoIterator<Item = Number>) -> Option<Span> {
    numbers.into_iter().fold(None, |span, number| match span {
        None => Some((number.clone(), number)),
        Some((low, high)) if number < low => Some((number, high)),
        Some((low, high)) if number > high => Some((low, number)),
        span => span,
    })
}

fn point(value: &Value) -> Option<Span> {
    matches!(value, Value::Int(_) | Value::Exact(_) | Value::Float(_)).then(|| (number_of(value), number_of(value)))
}

/// Sums and products are greatest and least at the ends of their operands' spans.
fn corners(left: &Span, right: &Span, combine: impl Fn(&Number, &Number) -> Option<Number>) -> Option<Span> {
    let pairs = [(&left.0, &right.0), (&left.0, &right.1), (&left.1, &right.0), (&left.1, &right.1)];
    hull(pairs.into_iter().map(|(left, right)| combine(left, right)).collect::<Option<Vec<_>>>()?)
}

fn negated((low, high): Span) -> Option<Span> {
    Some((high.times(&Number::from(-1)).ok()?, low.times(&Number::from(-1)).ok()?))
}

impl Reader<'_> {
    fn function(&mut self, id: FunctionId) -> Option<Span> {
        let body = &self.program.function(id).body;
        let mut results = vec![body];
        let mut pending = vec![body];
        let is_return = |expr: &Expr| matches!(expr.kind, ExprKind::Return(_));
        while let Some(expr) = pending.pop() {
            if let ExprKind::Return(result) = &expr.kind {
                results.push(result);
            }
            // Its parameters and `let`s would be another model's.
            if matches!(&expr.kind, ExprKind::Within(_, inner) if inner.contains(&mut { is_return })) {
                return None;
            }
            expr.for_each_operand(|operand| pending.push(operand));
        }
        self.any_of(results)
    }

    /// The span of a value that is one of `choices`. Those that never finish give none.
    fn any_of<'e>(&mut self, choices: impl IntoIterator<Item = &'e Expr>) -> Option<Span> {
        let spans = choices.into_iter().filter(|choice| choice.ty != Type::Never).map(|choice| self.read(choice));
        hull(spans.collect::<Option<Vec<_>>>()?.into_iter().flat_map(|(low, high)| [low, high]))
    }

    fn read(&mut self, expr: &Expr) -> Option<Span> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let span = match &expr.kind {
            ExprKind::Constant(value) => point(value),
            ExprKind::Global(global) => point(global.value.get()?),
            ExprKind::Parameter(place) => point(&self.arguments[*place]),
            ExprKind::Derived(place) => self.function(self.model.derived[*place].function),
            ExprKind::Call(function, _) => self.function(*function),
            ExprKind::Widen(inner) => self.read(inner),
            ExprKind::Block(steps) => self.read(steps.last()?),
            ExprKind::If(arms, otherwise) => self.any_of(arms.iter().map(|(_, value)| value).chain([&**otherwise])),
            ExprKind::Unary(UnaryOp::Negate, inner) => negated(self.read(inner)?),
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply), left, right) => {
                let (left, right) = (self.read(left)?, self.read(right)?);
                match op {
                    BinaryOp::Add => corners(&left, &right, |left, right| left.plus(right).ok()),
                    BinaryOp::Subtract => corners(&left, &negated(right)?, |left, right| left.plus(right).ok()),
                    _ => corners(&left, &right, |left, right| left.times(right).ok()),
                }
            }
            ExprKind::Intrinsic(Intrinsic::Sign, _) => Some((Number::from(-1), Number::from(1))),
            ExprKind::Intrinsic(Intrinsic::ToInt, operands) if operands[0].ty == Type::Bool => {
                Some((Number::from(0), Number::from(1)))
            }
            ExprKind::Local(_)
            | ExprKind::State(_)
            | ExprKind::Unary(UnaryOp::Not | UnaryOp::BitNot, _)
            | ExprKind::Binary(..)
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::Tuple(_)
            | ExprKind::List(_)
            | ExprKind::Set(_)
            | ExprKind::Map(_)
            | ExprKind::Range { .. }
            | ExprKind::Item(..)
            | ExprKind::Index(..)
            | ExprKind::Slice(..)
            | ExprKind::Fold(_)
            | ExprKind::Bind(..)
            | ExprKind::Assign(..)
            | ExprKind::For(..)
            | ExprKind::While(..)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Return(_)
            | ExprKind::Fail(..)
            | ExprKind::Intrinsic(..)
            | ExprKind::NewPosition(..)
            | ExprKind::NewRuleSet(..)
            | ExprKind::NewModel(..)
            | ExprKind::NewTree(..)
            | ExprKind::Within(..)
            | ExprKind::At(..)
            | ExprKind::Configure(..)
            | ExprKind::Field(..)
            | ExprKind::Command(..)
            | ExprKind::CompareGames(..)
            | ExprKind::Print(_)
            | ExprKind::Show(_)
            | ExprKind::Define(..)
            | ExprKind::Emit(_)
            | ExprKind::EmitState
            | ExprKind::Tentative(_) => None,
        }?;
        match (&expr.ty, &span) {
            (Type::Float, (low, high)) => Some((Number::Float(low.to_f64()), Number::Float(high.to_f64()))),
            (Type::Int, (Number::Exact(low), Number::Exact(high))) => {
                low.to_i64().and(high.to_i64()).map(|_| span.clone())
            }
            (Type::Exact, _) => Some(span),
            _ => None,
        }
    }
}
