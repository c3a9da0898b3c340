//! Finds the facts of every node, variable and state variable.
//!
//! A variable's facts cover every value that is ever stored in it, and the state's cover every state that is emitted.
//! The code is walked until none of them grows. Bounds that keep growing jump ahead, so this takes few rounds.

use rustc_hash::FxHashMap;

use super::transfer::{item_of, of_binary, of_fold, of_operation};
use super::{Facts, Interval, Label, Node, Op, PathStep, Unit, Var, Variable};
use crate::base::{Fallible, Limits, with_stack};
use crate::language::ir::BinaryOp;
use crate::language::value::Type;

/// The rounds after which growth jumps ahead.
const EXACT_ROUNDS: usize = 3;

/// What holds for a state variable.
#[derive(Clone, Debug)]
pub struct StateFacts {
    pub facts: Facts,
    /// What its domain allows. No state outside it is ever written.
    pub bounds: Facts,
}

struct Analysis<'a> {
    state: &'a mut [StateFacts],
    variables: &'a mut [Variable],
    parameters: Vec<Vec<Var>>,
    results: &'a mut [Facts],
    exits: FxHashMap<Label, Facts>,
    /// The facts of constant collections, since a large table may stand in many nodes.
    tables: &'a mut FxHashMap<usize, Facts>,
    is_widening: bool,
    has_grown: bool,
}

pub fn analyse(units: &mut [Unit], state: &mut [StateFacts], limits: &Limits) -> Fallible<()> {
    let mut results: Vec<Vec<Facts>> = units.iter().map(|unit| vec![Facts::Nothing; unit.routines.len()]).collect();
    let mut tables = FxHashMap::default();
    for round in 0.. {
        let mut has_grown = false;
        for (Unit { routines, variables, .. }, results) in units.iter_mut().zip(&mut results) {
            limits.check()?;
            let mut analysis = Analysis {
                state,
                variables,
                parameters: routines.iter().map(|routine| routine.parameters.clone()).collect(),
                results,
                exits: FxHashMap::default(),
                tables: &mut tables,
                is_widening: round >= EXACT_ROUNDS,
                has_grown,
            };
            for (place, parameter) in routines[0].parameters.iter().enumerate() {
                let variable = &mut analysis.variables[parameter.0];
                let given = analysis.state.get(place).map(|state| state.facts.clone());
                variable.facts = variable.facts.join(&given.unwrap_or_else(|| Facts::of_type(&variable.ty)));
            }
            // Arguments travel down a chain of routines in one round, and results travel up it in the next.
            let is_upwards = round >= EXACT_ROUNDS && round % 2 == 1;
            for step in 0..routines.len() {
                let place = if is_upwards { routines.len() - 1 - step } else { step };
                let routine = &mut routines[place];
                analysis.visit(&mut routine.body);
                analysis.has_grown |= grow(&mut analysis.results[place], &routine.body.facts, analysis.is_widening);
            }
            has_grown = analysis.has_grown;
        }
        if !has_grown {
            break;
        }
    }
    Ok(())
}

/// Makes `facts` cover `more`, and gives whether that changed them.
fn grow(facts: &mut Facts, more: &Facts, is_widening: bool) -> bool {
    let has_grown = !facts.covers(more);
    if has_grown {
        *facts = if is_widening { facts.widen(more) } else { facts.join(more) };
    }
    has_grown
}

impl Analysis<'_> {
    /// A variable that has one definition follows it exactly. Every cycle passes through another kind.
    fn store(&mut self, variable: Var, facts: &Facts, is_only_definition: bool) {
        self.has_grown |= grow(&mut self.variables[variable.0].facts, facts, self.is_widening && !is_only_definition);
    }

    fn visit(&mut self, node: &mut Node) {
        if let (Op::For(variable), [source, body]) = (&node.op, &mut node.operands[..]) {
            self.visit(source);
            self.store(*variable, &item_of(source), true);
            self.visit(body);
        } else if !node.operands.is_empty() {
            with_stack(|| node.operands.iter_mut().for_each(|operand| self.visit(operand)));
        }
        if !matches!(node.op, Op::Constant(_)) || node.facts == Facts::Nothing {
            node.facts = self.facts_of(node);
        }
    }

    fn facts_of(&mut self, node: &Node) -> Facts {
        let operands = &node.operands;
        match &node.op {
            Op::Constant(value) => return Facts::of_shared(value, self.tables),
            Op::Read(variable) => return self.variables[variable.0].facts.clone(),
            Op::Fail | Op::Unsupported | Op::Loop => return Facts::Nothing,
            Op::And | Op::Or => return Facts::Integer(Interval::BOOL),
            Op::If if node.ty == Type::Unit => {}
            Op::If => return operands[1].facts.join(&operands[2].facts),
            Op::Block => return operands.last().map_or(Facts::Unknown, |last| last.facts.clone()),
            Op::Bind(variable) => operands.iter().for_each(|value| self.store(*variable, &value.facts, true)),
            Op::Assign(variable, path, op) => {
                let Variable { ty, facts, .. } = &self.variables[variable.0];
                let facts = assigned(facts, ty, path, *op, operands);
                self.store(*variable, &facts, false);
            }
            Op::Leave(label) => {
                let exit = self.exits.entry(*label).or_insert(Facts::Nothing);
                *exit = exit.join(&operands[0].facts);
                return Facts::Nothing;
            }
            Op::Scope(label) => return self.exits.remove(label).unwrap_or(Facts::Nothing).join(&operands[0].facts),
            Op::Collect(reducer) => return of_fold(*reducer, &operands[0], &node.ty),
            Op::Call { routine, .. } => {
                for (place, argument) in operands.iter().enumerate() {
                    self.store(self.parameters[*routine][place], &argument.facts, false);
                }
                return self.results[*routine].clone();
            }
            Op::EmitState => {
                for (state, operand) in self.state.iter_mut().zip(operands) {
                    if grow(&mut state.facts, &operand.facts.bounded(&state.bounds), self.is_widening) {
                        state.facts = state.facts.bounded(&state.bounds);
                        self.has_grown = true;
                    }
                }
            }
            Op::For(_) | Op::Yield | Op::Emit => {}
            Op::Unary(_)
            | Op::Binary(_)
            | Op::Intrinsic(_)
            | Op::Widen
            | Op::Tuple
            | Op::Literal
            | Op::Range { .. }
            | Op::Item(_)
            | Op::Index
            | Op::Slice
            | Op::Memo(_) => {
                let is_unreached = operands.iter().any(|operand| operand.facts == Facts::Nothing);
                return if is_unreached { Facts::Nothing } else { of_operation(node) };
            }
        }
        Facts::Unknown
    }
}

/// The facts of a value after an assignment to a part of it. `operands` are the indices and then the new part.
fn assigned(old: &Facts, ty: &Type, path: &[PathStep], op: Option<BinaryOp>, operands: &[Node]) -> Facts {
    let [step, rest @ ..] = path else {
        return op.map_or_else(|| operands[0].facts.clone(), |op| of_binary(op, old, &operands[0].facts, ty));
    };
    match (step, ty) {
        _ if *old == Facts::Nothing => Facts::Nothing,
        (PathStep::Item(changed), Type::Tuple(types) | Type::Record(_, types)) => {
            let part = |(place, ty)| match old.part(place) {
                part if place == *changed => assigned(part, ty, rest, op, operands),
                part => part.clone(),
            };
            Facts::Tuple(types.iter().enumerate().map(part).collect())
        }
        (PathStep::Index, Type::List(item)) => {
            Facts::items(old.length(), old.item().join(&assigned(old.item(), item, rest, op, &operands[1..])))
        }
        (PathStep::Index, Type::Map(_, value)) => {
            let value = assigned(old.item().part(1), value, rest, op, &operands[1..]);
            let item = old.item().join(&Facts::Tuple([operands[0].facts.clone(), value].into()));
            Facts::items(Interval::new(old.length().low, Interval::NATURAL.high), item)
        }
        _ => Facts::of_type(ty),
    }
}
