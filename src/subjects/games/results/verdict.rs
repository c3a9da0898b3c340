//! Who wins, for a solved game whose results are only a win, a draw and a loss.
//!
//! That is read from the text of `utility`: all that it can give must be some `k`, `-k` and perhaps 0. A game that is
//! played for points, or with dice, has a value and no verdict.

use super::super::rules::Rules;
use crate::engine::games::{Outcome, Payoff};
use crate::language::ir::{BinaryOp, Expr, ExprKind, FunctionId, Intrinsic, Model, Program, RuleName, UnaryOp};
use crate::language::value::{NodeKind, Type, Value};

/// How many expressions are looked at before giving up, which also ends a recursion.
const MAX_STEPS: usize = 256;
/// The most values that a part of the utility may have.
const MAX_VALUES: usize = 16;

/// "MAX wins", "MIN wins" or "a draw".
pub fn verdict(program: &Program, subject: &Value, rules: &Rules, outcome: &Outcome) -> Option<String> {
    let traits = rules.traits();
    if !outcome.exact || traits.players != 2 || traits.has_chance || traits.has_rewards {
        return None;
    }
    let value = match &outcome.value {
        Payoff::Each(both) if both[0].to_f64() != -both[1].to_f64() => return None,
        value => value.first().to_f64(),
    };
    let results = match subject {
        Value::Tree(tree) => {
            let leaves = tree
                .nodes
                .iter()
                .filter_map(|node| if let NodeKind::Leaf(leaf) = &node.kind { Some(leaf) } else { None });
            // Other numbers in a tree are points, even if they happen to be opposite.
            distinct(leaves.map(|leaf| number(leaf).filter(|leaf| leaf.abs() <= 1.0)))?
        }
        _ => {
            let (model, arguments) = (program.model(subject.as_model().ty.id), &subject.as_model().arguments.values);
            ResultReader { program, model, arguments, steps_left: MAX_STEPS }
                .function(model.clause(RuleName::Utility)?.function)?
        }
    };
    let win = results.iter().fold(0.0, |most: f64, result| most.max(*result));
    let is_known = |result: &f64| *result == 0.0 || result.abs() == win;
    (win > 0.0 && results.contains(&-win) && results.iter().chain([&value]).all(is_known)).then(|| match value {
        0.0 => "a draw".to_owned(),
        _ => format!("{} wins", rules.player_name(usize::from(value < 0.0))),
    })
}

fn number(value: &Value) -> Option<f64> {
    matches!(value, Value::Int(_) | Value::Exact(_) | Value::Float(_)).then(|| value.to_float())
}

/// The numbers without repeats, if all are known and they are few.
fn distinct(numbers: impl IntoIterator<Item = Option<f64>>) -> Option<Vec<f64>> {
    numbers.into_iter().try_fold(Vec::new(), |mut seen, number| {
        seen.extend(Some(number?).filter(|number| !seen.contains(number)));
        (seen.len() <= MAX_VALUES).then_some(seen)
    })
}

/// Finds all the values that an expression could have.
struct ResultReader<'a> {
    program: &'a Program,
    model: &'a Model,
    arguments: &'a [Value],
    steps_left: usize,
}

impl ResultReader<'_> {
    fn function(&mut self, id: FunctionId) -> Option<Vec<f64>> {
        let body = &self.program.function(id).body;
        let (mut results, mut pending) = (vec![body], vec![body]);
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Return(result) => results.push(result),
                // Its parameters and `let`s would be another model's.
                ExprKind::Within(..) => return None,
                _ => {}
            }
            expr.for_each_operand(|operand| pending.push(operand));
        }
        self.any_of(results)
    }

    fn any_of<'e>(&mut self, choices: impl IntoIterator<Item = &'e Expr>) -> Option<Vec<f64>> {
        let each = choices.into_iter().map(|choice| self.read(choice)).collect::<Option<Vec<_>>>()?;
        distinct(each.into_iter().flatten().map(Some))
    }

    fn read(&mut self, expr: &Expr) -> Option<Vec<f64>> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        match &expr.kind {
            ExprKind::Return(_) | ExprKind::Fail(..) => Some(Vec::new()),
            ExprKind::Constant(value) => distinct([number(value)]),
            ExprKind::Global(global) => distinct([number(global.value.get()?)]),
            ExprKind::Parameter(place) => distinct([number(&self.arguments[*place])]),
            ExprKind::Derived(place) => self.function(self.model.derived[*place].function),
            ExprKind::Call(function, _) => self.function(*function),
            ExprKind::Widen(inner) => self.read(inner),
            ExprKind::Block(steps) => self.read(steps.last()?),
            ExprKind::If(arms, otherwise) => self.any_of(arms.iter().map(|(_, value)| value).chain([&**otherwise])),
            ExprKind::Index(list, _) => match &list.kind {
                ExprKind::List(items) => self.any_of(items),
                ExprKind::Constant(items @ Value::List(_)) => distinct(items.items().map(|item| number(&item))),
                _ => None,
            },
            ExprKind::Unary(UnaryOp::Negate, inner) => Some(self.read(inner)?.into_iter().map(|it| -it).collect()),
            ExprKind::Binary(op, left, right) => {
                let combine: fn(f64, f64) -> f64 = match op {
                    BinaryOp::Add => |left, right| left + right,
                    BinaryOp::Subtract => |left, right| left - right,
                    BinaryOp::Multiply => |left, right| left * right,
                    _ => return None,
                };
                let (left, right) = (self.read(left)?, self.read(right)?);
                distinct(left.iter().flat_map(|&left| right.iter().map(move |&right| Some(combine(left, right)))))
            }
            ExprKind::Intrinsic(Intrinsic::Sign, _) => Some(vec![-1.0, 0.0, 1.0]),
            ExprKind::Intrinsic(Intrinsic::ToInt, operands) if operands[0].ty == Type::Bool => Some(vec![0.0, 1.0]),
            _ => None,
        }
    }
}
