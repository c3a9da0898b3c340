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
/// The longest stored list whose items are looked at.
const MAX_ITEMS: usize = 1 << 12;

type Interval = (Number, Number);

pub fn utility_range(program: &Program, model: &Model, arguments: &[Value]) -> Option<Interval> {
    RangeReader { program, model, arguments, steps_left: MAX_STEPS }.function(model.clause(RuleName::Utility)?.function)
}

/// The one value of `expr`, if it has one whichever model it is read in.
pub fn constant(program: &Program, model: &Model, expr: &Expr) -> Option<Number> {
    let mut needs_model =
        |part: &Expr| matches!(part.kind, ExprKind::Parameter(_) | ExprKind::Derived(_) | ExprKind::Call(..));
    if expr.contains(&mut needs_model) {
        return None;
    }
    let (low, high) = RangeReader { program, model, arguments: &[], steps_left: MAX_STEPS }.read(expr)?;
    (low == high).then_some(low)
}

/// The items of a list of numbers that is known before the search.
pub fn stored_items(list: &Expr, arguments: &[Value]) -> Option<Vec<Value>> {
    let items = |list: &Value| match list {
        Value::List(items) if items.len() <= MAX_ITEMS && items.iter().all(|item| is_number(&item)) => {
            Some(items.iter().collect())
        }
        _ => None,
    };
    match &list.kind {
        ExprKind::Constant(value) => items(value),
        ExprKind::Global(global) => items(global.value.get()?),
        ExprKind::Parameter(place) => items(arguments.get(*place)?),
        _ => None,
    }
}

struct RangeReader<'a> {
    program: &'a Program,
    model: &'a Model,
    arguments: &'a [Value],
    steps_left: usize,
}

fn hull(numbers: impl IntoIterator<Item = Number>) -> Option<Interval> {
    numbers.into_iter().fold(None, |interval, number| match interval {
        None => Some((number.clone(), number)),
        Some((low, high)) if number < low => Some((number, high)),
        Some((low, high)) if number > high => Some((low, number)),
        interval => interval,
    })
}

fn is_number(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::Exact(_) | Value::Float(_))
}

fn point(value: &Value) -> Option<Interval> {
    is_number(value).then(|| (number_of(value), number_of(value)))
}

/// Sums, products and quotients are greatest and least at the ends of their operands' intervals.
fn corners(
    left: &Interval,
    right: &Interval,
    combine: impl Fn(&Number, &Number) -> Option<Number>,
) -> Option<Interval> {
    let pairs = [(&left.0, &right.0), (&left.0, &right.1), (&left.1, &right.0), (&left.1, &right.1)];
    hull(pairs.into_iter().map(|(left, right)| combine(left, right)).collect::<Option<Vec<_>>>()?)
}

fn negated((low, high): Interval) -> Option<Interval> {
    Some((high.times(&Number::from(-1)).ok()?, low.times(&Number::from(-1)).ok()?))
}

impl RangeReader<'_> {
    fn function(&mut self, id: FunctionId) -> Option<Interval> {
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

    /// The interval of a value that is one of `choices`. Those that never finish give none.
    fn any_of<'e>(&mut self, choices: impl IntoIterator<Item = &'e Expr>) -> Option<Interval> {
        let intervals = choices.into_iter().filter(|choice| choice.ty != Type::Never).map(|choice| self.read(choice));
        hull(intervals.collect::<Option<Vec<_>>>()?.into_iter().flat_map(|(low, high)| [low, high]))
    }

    fn read(&mut self, expr: &Expr) -> Option<Interval> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let interval = match &expr.kind {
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
            ExprKind::Binary(BinaryOp::Divide, left, right) => {
                let zero = Number::from(0);
                let divisor = self.read(right).filter(|(low, high)| *low > zero || *high < zero)?;
                corners(&self.read(left)?, &divisor, |left, right| left.over(right).ok())
            }
            ExprKind::Index(list, _) => match &list.kind {
                ExprKind::List(items) => self.any_of(items),
                _ => hull(stored_items(list, self.arguments)?.iter().map(number_of)),
            },
            ExprKind::Intrinsic(which @ (Intrinsic::Min | Intrinsic::Max), operands) => {
                let intervals = operands.iter().map(|operand| self.read(operand)).collect::<Option<Vec<_>>>()?;
                let (lows, highs): (Vec<_>, Vec<_>) = intervals.into_iter().unzip();
                let (lows, highs) = (hull(lows)?, hull(highs)?);
                Some(if matches!(which, Intrinsic::Min) { (lows.0, highs.0) } else { (lows.1, highs.1) })
            }
            ExprKind::Intrinsic(Intrinsic::Sign, _) => Some((Number::from(-1), Number::from(1))),
            ExprKind::Intrinsic(Intrinsic::ToInt, operands) if operands[0].ty == Type::Bool => {
                Some((Number::from(0), Number::from(1)))
            }
            _ => None,
        }?;
        match (&expr.ty, &interval) {
            (Type::Float, (low, high)) => Some((Number::Float(low.to_f64()), Number::Float(high.to_f64()))),
            (Type::Int, (Number::Exact(low), Number::Exact(high))) => {
                low.to_i64().and(high.to_i64()).map(|_| interval.clone())
            }
            (Type::Exact, _) => Some(interval),
            _ => None,
        }
    }
}
