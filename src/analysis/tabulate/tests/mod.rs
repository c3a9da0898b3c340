//! Tables against the interpreter: in each state, the same children at the same least costs, and the same verdict.

mod piles;
mod random;
mod spellings;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{OperatorRules, TokenRules};
use crate::Workspace;
use crate::base::{Fallible, Host, Limits, Options, OutputKind};
use crate::engine::puzzles::bounds::is_allowed;
use crate::language::interpreter::Interpreter;
use crate::language::ir::{Program, RuleName};
use crate::language::value::{ModelValue, Value};
use crate::number::Exact;

const BUDGET: u64 = 5_000_000;
const COMPARED_STATES: usize = 150;

struct Silent;

impl Host for Silent {
    fn output(&self, _: OutputKind, _: &str) {}
}

/// Whether a state is a goal, and the least cost of going to each other state.
type Behaviour = (bool, BTreeMap<Vec<Value>, Exact>);

fn behaviour(state: &ModelValue, is_goal: bool, children: impl IntoIterator<Item = (Vec<Value>, Exact)>) -> Behaviour {
    let mut children: Vec<_> = children.into_iter().filter(|(child, _)| *child != state.state).collect();
    children.sort_by(|first, second| second.1.cmp(&first.1));
    (is_goal, children.into_iter().collect())
}

fn interpreted(program: &Program, limits: &Limits, state: &ModelValue) -> Fallible<Behaviour> {
    let (model, mut interpreter) = (program.model(state.ty.id), Interpreter::new(program, limits));
    let is_goal = interpreter.call(model.clause(RuleName::Goal).unwrap().function, Vec::new(), Some(state))?.as_bool();
    let mut children = Vec::new();
    for made in interpreter.legal_moves(state)? {
        let cost = match model.moves[made.line].attribute(RuleName::Cost) {
            Some(rule) => interpreter.call(rule.function, made.parameters, Some(state))?,
            None => Value::Int(1),
        };
        children.push((made.result.as_model().state.clone(), cost.to_exact()));
    }
    Ok(behaviour(state, is_goal, children))
}

fn by_tokens(rules: &TokenRules, state: &ModelValue) -> Behaviour {
    let at = rules.state_of(state).expect("the table covers every state that the start leads to");
    let children = rules.table.moves[at.control].iter().map(|step| {
        (
            rules.variables_of(&step.after(&at.tokens)),
            rules.unit.mul(&(step.cost_from(&at.tokens) as i64).into()).unwrap(),
        )
    });
    behaviour(state, rules.table.is_goal(at.control, &at.tokens), children)
}

/// `None` where the rules fail.
fn by_operators(rules: &OperatorRules, state: &ModelValue) -> Option<Behaviour> {
    let cells = rules.state_of(state).expect("the table covers every state that the start leads to");
    let meets_any = |conditions: &[Vec<u64>]| conditions.iter().any(|condition| is_allowed(condition, &cells));
    let children = rules.table.operators.iter().filter(|it| is_allowed(&it.condition, &cells)).map(|operator| {
        let mut after = cells.clone();
        operator.changes.iter().for_each(|&(cell, value)| after[cell] = value);
        (rules.variables_of(&after), rules.unit.mul(&(operator.cost as i64).into()).unwrap())
    });
    (!meets_any(&rules.table.failures)).then(|| behaviour(state, meets_any(&rules.table.goals), children))
}

/// Which tables were found.
#[derive(Debug, PartialEq)]
struct Tables {
    /// How many controls and goals the table of tokens has.
    tokens: Option<(usize, usize)>,
    has_operators: bool,
    has_piled_tokens: bool,
}

/// Compares the tables of the puzzle `subject` with its rules, on states that are reached depth first. Operators are
/// sought only if there are no tokens, or if `wants_both`.
fn compare(source: &str, wants_both: bool) -> Tables {
    let mut workspace = Workspace::new(Options::default(), Arc::new(Silent));
    let subject = workspace.run("test.game", source).and_then(|()| workspace.evaluate("subject"));
    let (subject, _) = subject.unwrap_or_else(|error| panic!("{error}\n{source}"));
    let start = subject.as_model();
    let tables = workspace.with_context(|context| {
        let (program, limits) = (context.program, context.limits);
        let tokens = TokenRules::derive(program, limits, start, BUDGET)?;
        let budget = if tokens.is_none() || wants_both { BUDGET } else { 0 };
        let operators = OperatorRules::derive(program, limits, start, budget)?;
        let budget = if tokens.is_none() && (operators.is_none() || wants_both) { BUDGET } else { 0 };
        let piled = TokenRules::derive_piled(program, limits, start, budget)?;
        let (mut waiting, mut seen) = (vec![start.state.clone()], BTreeSet::from([start.state.clone()]));
        for _ in 0..COMPARED_STATES {
            let Some(state) = waiting.pop().map(|state| start.with_state(state)) else { break };
            let expected = interpreted(program, limits, &state).ok();
            for rules in tokens.iter().chain(&piled) {
                assert_eq!(Some(by_tokens(rules, &state)), expected, "tokens, in {state} of\n{source}");
            }
            if let Some(rules) = &operators {
                assert_eq!(by_operators(rules, &state), expected, "operators, in {state} of\n{source}");
            }
            waiting.extend(expected.into_iter().flat_map(|it| it.1.into_keys()).filter(|it| seen.insert(it.clone())));
        }
        let tokens = tokens.map(|rules| (rules.controls.len(), rules.table.goals.len()));
        Ok(Tables { tokens, has_operators: operators.is_some(), has_piled_tokens: piled.is_some() })
    });
    tables.unwrap()
}
