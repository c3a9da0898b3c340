//! Checks a claim by visiting the states that play reaches.

use std::sync::Arc;

use super::Claimed;
use super::counterexample::Counterexample;
use crate::base::{Fallible, Limits};
use crate::command::walk::ModelWalk;
use crate::compile::kernel::{Kernel, Runner};
use crate::engine::Ending;
use crate::engine::puzzles::{Evaluator, Survey};
use crate::language::ir::{Builder, Expr, RuleName};
use crate::language::value::Type;
use crate::number::Exact;
use crate::subjects::puzzles::replay::not_borne_out;
use crate::subjects::puzzles::width::{counted_ranges, width};

const IS_GOAL: usize = 1;
const VALUE: usize = 2;
const IS_ASSUMED: usize = 3;
const WIDTH: usize = 4;

/// How many values of the moves' parameters a walk may try. A range can be far too long to list.
#[derive(Clone, Copy)]
pub enum Breadth {
    Any,
    InAll(u64),
    InOneState(u64),
}

pub struct Visit {
    pub states: u64,
    pub survey: Survey,
    pub ending: Ending<Counterexample>,
}

/// A potential's compiled clauses.
struct Clauses<'a> {
    limits: &'a Limits,
    kernel: Arc<Kernel>,
    runner: Runner,
    /// Whether `value` is an Int, which is returned and not emitted.
    is_whole: bool,
    modulus: Option<i64>,
    has_assumption: bool,
    breadth: Breadth,
    emitted: Vec<u64>,
}

impl Evaluator for Clauses<'_> {
    fn is_goal(&mut self, state: &[u64]) -> Fallible<bool> {
        Ok(self.runner.call(IS_GOAL, state, &[], &mut self.emitted)? != 0)
    }

    fn value(&mut self, state: &[u64]) -> Fallible<Exact> {
        self.emitted.clear();
        let word = self.runner.call(VALUE, state, &[], &mut self.emitted)? as i64;
        Ok(match self.is_whole {
            true => self.modulus.map_or(word, |modulus| word.rem_euclid(modulus)).into(),
            false => self.kernel.codec().decode(&mut &self.emitted[..], &Type::Exact).to_exact(),
        })
    }

    fn is_assumed(&mut self, state: &[u64]) -> Fallible<bool> {
        Ok(!self.has_assumption || self.runner.call(IS_ASSUMED, state, &[], &mut self.emitted)? != 0)
    }

    fn is_too_wide(&mut self, state: &[u64]) -> Fallible<bool> {
        let (Breadth::InAll(most) | Breadth::InOneState(most)) = self.breadth else { return Ok(false) };
        let width = match self.runner.call(WIDTH, state, &[most], &mut self.emitted) {
            Err(fault) if super::is_too_large(&fault, self.limits) => return Ok(true),
            // The walk reports any other error, if it gets as far as these moves.
            Err(fault) if !fault.is_stop() => 0,
            width => width?,
        };
        if let Breadth::InAll(left) = &mut self.breadth {
            *left = left.saturating_sub(width);
        }
        Ok(width > most)
    }
}

impl Claimed<'_> {
    /// Sees at most about `limit` states.
    pub(super) fn visit(&self, limit: u64, breadth: Breadth) -> Fallible<Visit> {
        let (program, rules) = (&self.compiler.program, self.rules());
        let entry = |name: RuleName, otherwise: Expr| {
            let entry = Builder::new(program, []);
            let body = entry.clause(rules, name, Vec::new()).unwrap_or(otherwise);
            let body = if body.ty == Type::Exact { Expr::emit(vec![body]) } else { body };
            entry.finish(name.as_str(), body)
        };
        let entries = || {
            let goal = entry(RuleName::Goal, Expr::bool(false));
            vec![
                goal,
                entry(RuleName::Value, Expr::int(0)),
                entry(RuleName::Assume, Expr::bool(true)),
                width(program, rules),
            ]
        };
        let mut model = ModelWalk::new(self.compiler, "potential", self.starts, limit, entries)?;
        let mut clauses = Clauses {
            limits: &self.compiler.limits,
            kernel: model.kernel.clone(),
            runner: model.kernel.runner(&self.compiler.limits),
            is_whole: program.function(self.measure().function).result != Type::Exact,
            modulus: self.terms.modulus,
            has_assumption: rules.clause(RuleName::Assume).is_some(),
            breadth: if counted_ranges(program, rules).next().is_some() { breadth } else { Breadth::Any },
            emitted: Vec::new(),
        };
        let (ending, survey) = model.explaining(|walk| walk.check(&mut clauses, self.terms.claim))?;
        let ending = match ending {
            Ending::Found(breach) => {
                let path = [model.walk.trail.path_to(breach.states[0]), vec![breach.states[1]]].concat();
                let found = self.replay(model.state(path[0]), path.len() - 1, |state, place| {
                    let next = model.state(path[place + 1]);
                    model.move_between(state, &next).map(|(_, name)| (name, next))
                })?;
                if found.values != breach.values {
                    return Err(not_borne_out());
                }
                Ending::Found(found)
            }
            Ending::Finished => Ending::Finished,
            _ => Ending::Budget,
        };
        Ok(Visit { states: model.walk.seen() as u64, survey, ending })
    }
}
