//! The values that state variables can come to, found from the text of the moves.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::evaluator::Evaluator;
use super::symbol::Symbol;
use crate::base::with_stack;
use crate::compile::specialise::{Facts, Interval, Rules, StateFacts};
use crate::language::ir::{BinaryOp, Clause, Expr, ExprKind, FunctionId, Intrinsic, Root};
use crate::language::value::{ModelValue, Type, Value};

/// The rules are evaluated for each value of a variable that has at most this many.
const MAX_FEW_VALUES: usize = 4;
/// The most parts of constants that are searched for strings.
const MAX_SEARCHED_PARTS: usize = 1 << 16;

/// Every value that these facts allow, unless they are more than `most`.
pub fn values_within(facts: &Facts, ty: &Type, most: usize) -> Option<Vec<Value>> {
    let Interval { low, high } = facts.range().clamped(Facts::of_type(ty).range());
    let value_of = |number: i128| match ty {
        Type::Bool => Some(Value::Bool(number != 0)),
        Type::Int => Some(Value::Int(number as i64)),
        Type::Enum(variants) => variants.values().nth(number as usize),
        _ => None,
    };
    (high - low < most as i128).then(|| (low..=high).map(value_of).collect())?
}

/// For each state variable, every value that it can have, if they are few.
pub fn few_values(evaluator: &mut Evaluator, facts: &[StateFacts], starts: &[ModelValue]) -> Vec<Option<Vec<Value>>> {
    let model = evaluator.rules.model;
    let (mut assignments, mut loops) = (vec![Vec::new(); model.state.len()], Vec::new());
    for_each_reached(evaluator.rules, model.moves.iter().map(|line| line.apply).collect(), |expr| {
        if let ExprKind::Assign(place, ..) = &expr.kind
            && let Root::State(root) = place.root
        {
            assignments[root].push(expr.clone());
        } else if let ExprKind::For(..) | ExprKind::While(..) = expr.kind {
            loops.push(expr.clone());
        }
    });
    let values_of = |(place, assignments): (usize, Vec<Expr>)| {
        let ty = Some(&model.state[place].ty)
            .filter(|ty| matches!(ty, Type::Bool | Type::Int | Type::Enum(_) | Type::String))?;
        let first = starts.iter().map(|start| start.state[place].clone());
        // The facts hold between moves, and a variable that is assigned twice may be something else during one.
        let mut assigns = |expr: &Expr| matches!(&expr.kind, ExprKind::Assign(to, ..) if to.root == Root::State(place));
        let is_assigned_twice = assignments.len() > 1 || loops.iter().any(|one| one.contains(&mut assigns));
        let facts = if is_assigned_twice { &Facts::Unknown } else { &facts[place].facts };
        closure(evaluator, place, first.collect(), &assignments).or_else(|| values_within(facts, ty, MAX_FEW_VALUES))
    };
    assignments.into_iter().enumerate().map(values_of).collect()
}

/// All that some assignments can make of a variable's first values, such as -1 of 1 for `side = -side`.
fn closure(
    evaluator: &mut Evaluator,
    place: usize,
    mut pending: Vec<Value>,
    assignments: &[Expr],
) -> Option<Vec<Value>> {
    let mut values = Vec::new();
    while let Some(value) = pending.pop() {
        if values.len() > MAX_FEW_VALUES || matches!(value, Value::Unit) {
            return None;
        } else if values.contains(&value) {
            continue;
        }
        for assignment in assignments {
            let outcomes = evaluator.explore(&mut |this| {
                Rc::make_mut(&mut this.store.state)[place] = Symbol::Known(value.clone());
                this.evaluate(assignment).map(|_| this.read_state(place).as_known().cloned())
            });
            for outcome in outcomes.ok()?.all() {
                pending.extend(outcome.result.clone().map_or(Some(None), |result| result.map(Some))?);
            }
        }
        values.push(value);
    }
    values.sort();
    Some(values).filter(|values| values.len() <= MAX_FEW_VALUES)
}

/// Visits every expression in some functions, and in those that they call and the `let`s that they read.
pub fn for_each_reached(rules: Rules, mut functions: Vec<FunctionId>, mut visit: impl FnMut(&Expr)) {
    let mut seen = BTreeSet::new();
    while let Some(function) = functions.pop() {
        let mut pending = Vec::from_iter(seen.insert(function).then(|| &rules.program.function(function).body));
        while let Some(expr) = pending.pop() {
            visit(expr);
            match expr.kind {
                // Nothing comes of a message, and a member of another model names that one's `let`s.
                ExprKind::Fail(..) => continue,
                ExprKind::Within(ref model, _) => {
                    pending.push(model);
                    continue;
                }
                ExprKind::Call(callee, _) => functions.push(callee),
                ExprKind::Derived(place) if rules.model.derived[place].reads_state => {
                    functions.push(rules.model.derived[place].function);
                }
                _ => {}
            }
            pending.extend(expr.operands());
        }
    }
}

fn has_strings(ty: &Type) -> bool {
    ty.contains(&mut |part| *part == Type::String)
}

/// Every string that a state can hold, if moves only pass on those of the rules and the starts, or their characters.
pub fn strings(rules: Rules, starts: &[ModelValue]) -> Option<BTreeSet<Value>> {
    let functions =
        rules.model.moves.iter().flat_map(|line| line.ranges.iter().chain([&line.apply])).copied().collect();
    let mut evaluator = Evaluator::new(rules, MAX_SEARCHED_PARTS);
    let (mut sources, mut is_closed, mut takes_apart) = (Vec::new(), true, false);
    for_each_reached(rules, functions, |expr| {
        use ExprKind::*;
        let is_string = |source: &Expr| source.ty == Type::String;
        takes_apart |= match &expr.kind {
            Index(source, _) | For(_, source, _) => is_string(source),
            Fold(fold) => {
                fold.clauses.iter().any(|clause| matches!(clause, Clause::For(_, source) if is_string(source)))
            }
            _ => false,
        };
        match &expr.kind {
            _ if !has_strings(&expr.ty) => {}
            Derived(place) if rules.model.derived[*place].reads_state => {}
            Constant(_) | Global(_) | Parameter(_) | Derived(_) => {
                let value = evaluator.evaluate(expr).ok().and_then(|it| it.as_known().cloned());
                is_closed &= value.is_some();
                sources.extend(value);
            }
            Local(_) | State(_) | Call(..) | If(..) | Block(_) | Widen(_) | Item(..) | Index(..) => {}
            Tuple(_) | List(_) | Set(_) | Map(_) | Fold(_) => {}
            Binary(BinaryOp::Concat, ..)
            | Slice(..)
            | Intrinsic(self::Intrinsic::Repeat | self::Intrinsic::Replace, _) => {
                is_closed &= matches!(expr.ty, Type::List(_));
            }
            _ => is_closed = false,
        }
        is_closed &= !matches!(&expr.kind, Assign(_, Some(_), value) if is_string(value));
    });
    let variables = rules.model.state.iter().enumerate().filter(|(_, variable)| has_strings(&variable.ty));
    variables.for_each(|(place, _)| sources.extend(starts.iter().map(|start| start.state[place].clone())));
    let (mut found, mut budget) = (BTreeSet::new(), MAX_SEARCHED_PARTS);
    sources.iter().try_for_each(|source| add_strings(source, takes_apart, &mut found, &mut budget))?;
    is_closed.then_some(found)
}

fn add_strings(value: &Value, with_characters: bool, found: &mut BTreeSet<Value>, budget: &mut usize) -> Option<()> {
    *budget = budget.checked_sub(1)?;
    let mut add = |part: &Value| with_stack(|| add_strings(part, with_characters, found, budget));
    match value {
        Value::String(_) => {
            found.insert(value.clone());
            found.extend(value.items().filter(|_| with_characters));
            Some(())
        }
        Value::Tuple(_) | Value::Record(_) => value.as_tuple().iter().try_for_each(add),
        Value::List(_) | Value::Set(_) | Value::Map(_) => value.items().try_for_each(|item| add(&item)),
        _ => Some(()),
    }
}
