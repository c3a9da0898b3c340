//! Counters beside the board: the Ints, and short lists of them, that a move only adds to.
//!
//! The move is run with them at 0, so what they end as is a sum over cells, like any other:
//!
//! ```text
//! for p in around(to) { if board[p] == you { board[p] = me; taken[me] += 1 } }
//!                                                                    →   taken[0] += popcount(yours & AROUND[move])
//! ```

use std::rc::Rc;

use super::evaluator::{Evaluated, Evaluator, stop};
use super::operations::Operator;
use super::sums::Sum;
use super::symbol::Symbol;
use super::variables::for_each_reached;
use crate::compile::specialise::{Rules, StateFacts};
use crate::language::ir::{BinaryOp, Expr, ExprKind, MoveLine, Root};
use crate::language::value::{Type, Value};

pub const NOT_A_COUNT: &str = "it adds more to a counter than a count of cells";
const MAX_LENGTH: i64 = 8;
/// No sum is as large, so a counter with this much room on both sides cannot overflow during a move.
const ROOM: i64 = 1 << 57;

#[derive(Clone, Copy)]
pub struct Counter {
    /// Its place in the state.
    pub place: usize,
    /// If it is a list.
    length: Option<usize>,
}

impl Counter {
    /// The index of each of its Ints, if they have one.
    pub fn items(self) -> impl Iterator<Item = Option<i64>> {
        (0..self.length.unwrap_or(1) as i64).map(move |item| self.length.map(|_| item))
    }
}

/// What an assignment adds to a variable or takes from it, and how often it reads the variable to do so.
fn as_addition(assignment: &Expr, place: usize) -> Option<(&Expr, usize)> {
    let ExprKind::Assign(target, op, value) = &assignment.kind else { return None };
    match (op, &value.kind) {
        (Some(BinaryOp::Add | BinaryOp::Subtract), _) => Some((value, 0)),
        (None, ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, old, more))
            if target.path.is_empty() && matches!(old.kind, ExprKind::State(read) if read == place) =>
        {
            Some((more, 1))
        }
        _ => None,
    }
}

/// The counters of a line. An Int that only goes up or down by a constant is left out, since it needs no help.
pub fn counters(rules: Rules, line: &MoveLine, facts: &[StateFacts]) -> Vec<Counter> {
    let count = rules.model.state.len();
    let (mut other_uses, mut varies) = (vec![0_isize; count], vec![false; count]);
    for_each_reached(rules, vec![line.apply], |expr| match &expr.kind {
        ExprKind::State(place) => other_uses[*place] += 1,
        ExprKind::Assign(target, ..) if let Root::State(place) = target.root => match as_addition(expr, place) {
            Some((more, reads)) => {
                other_uses[place] -= reads as isize;
                varies[place] |= more.as_constant().is_none() || !target.path.is_empty();
            }
            None => other_uses[place] += 1,
        },
        ExprKind::For(_, _, body) | ExprKind::While(_, body) => {
            body.contains(&mut |inner| {
                if let ExprKind::Assign(target, ..) = &inner.kind
                    && let Root::State(place) = target.root
                {
                    varies[place] = true;
                }
                false
            });
        }
        _ => {}
    });
    let counter = |place: usize| {
        let length = match &rules.model.state[place].ty {
            Type::Int => None,
            Type::List(item) if **item == Type::Int => {
                Some(facts[place].facts.length().only().filter(|length| *length <= MAX_LENGTH)? as usize)
            }
            _ => return None,
        };
        Some(Counter { place, length })
    };
    (0..count).filter(|place| varies[*place] && other_uses[*place] == 0).filter_map(counter).collect()
}

impl Evaluator<'_> {
    /// Makes the code give up unless the counters are far from overflow.
    pub fn require_room(&mut self) -> Evaluated<()> {
        let model = self.rules.model;
        for counter in self.remembered.counters.clone() {
            for item in counter.items() {
                let (mut old, types) = (self.read_state(counter.place), [&model.state[counter.place].ty, &Type::Int]);
                if let Some(item) = item {
                    old = self.operate(Operator::Index, vec![old, Symbol::int(item)], &types, &Type::Int)?;
                }
                for op in [BinaryOp::Add, BinaryOp::Subtract] {
                    let operands = vec![old.clone(), Symbol::int(ROOM)];
                    self.operate(Operator::Binary(op), operands, &[&Type::Int, &Type::Int], &Type::Int)?;
                }
            }
        }
        Ok(())
    }

    pub fn clear_counters(&mut self) {
        for &Counter { place, length } in &self.remembered.counters {
            let zero = length.map_or(Value::Int(0), |length| Value::list(vec![Value::Int(0); length]));
            Rc::make_mut(&mut self.store.state)[place] = Symbol::Known(zero);
        }
    }

    pub fn is_counter(&self, place: usize) -> bool {
        self.remembered.counters.iter().any(|counter| counter.place == place)
    }

    /// What has been added to each Int of each counter. It stops if one might be near overflow.
    pub fn gains(&mut self) -> Evaluated<Vec<Rc<Sum>>> {
        let mut gains = Vec::new();
        for Counter { place, length } in self.remembered.counters.clone() {
            let value = self.store.state[place].clone();
            gains.extend(self.flattened(&value, length.as_slice())?.iter().map(Sum::of));
        }
        gains.into_iter().collect::<Option<_>>().map_or_else(|| stop(NOT_A_COUNT), Ok)
    }
}
