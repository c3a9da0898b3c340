//! A potential's puzzle on the engine's walk. The interpreter confirms each line that the walk finds.

use std::sync::Arc;

pub use super::replay::Line;
use super::replay::{Replay, not_borne_out};
use crate::base::Fallible;
use crate::command::walk::ModelWalk;
use crate::compile::kernel::{Compiler, Kernel, Runner};
use crate::engine::puzzles::Evaluator;
use crate::language::ir::{Builder, Expr, RuleName};
use crate::language::value::{ModelValue, Type, Value};
use crate::number::Exact;

const IS_GOAL: usize = 1;
const VALUE: usize = 2;

/// A puzzle's compiled `goal` and `value`.
pub struct Clauses {
    kernel: Arc<Kernel>,
    runner: Runner,
    /// Whether `value` is an Int, which is returned and not emitted.
    is_whole: bool,
    pub modulus: Option<i64>,
    emitted: Vec<u64>,
}

impl Evaluator for Clauses {
    #[inline]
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
}

pub struct Puzzle<'a> {
    compiler: &'a Compiler,
    starts: &'a [ModelValue],
    pub model: ModelWalk<'a>,
    pub clauses: Clauses,
}

impl<'a> Puzzle<'a> {
    pub fn new(compiler: &'a Compiler, starts: &'a [ModelValue], limit: u64) -> Fallible<Puzzle<'a>> {
        let Compiler { program, limits, .. } = compiler;
        let rules = program.model(starts[0].ty.id);
        let entry = |name: RuleName, otherwise: Expr| {
            let entry = Builder::new(program, []);
            let body = entry.clause(rules, name, Vec::new()).unwrap_or(otherwise);
            let body = if body.ty == Type::Exact { Expr::emit(vec![body]) } else { body };
            entry.finish(name.as_str(), body)
        };
        let entries = || vec![entry(RuleName::Goal, Expr::bool(false)), entry(RuleName::Value, Expr::int(0))];
        let model = ModelWalk::new(compiler, "puzzle", starts, limit, entries)?;
        let is_whole =
            rules.clause(RuleName::Value).is_none_or(|rule| program.function(rule.function).result != Type::Exact);
        let kernel = model.kernel.clone();
        let clauses = Clauses { runner: kernel.runner(limits), kernel, is_whole, modulus: None, emitted: Vec::new() };
        Ok(Puzzle { compiler, starts, model, clauses })
    }

    /// Plays a path again from a start, which names its moves. `is_borne_out` says if its end is what the walk found.
    pub fn line(&mut self, path: &[usize], is_borne_out: bool) -> Fallible<Line> {
        let first = self.model.state(path[0]);
        if !is_borne_out || self.starts.iter().all(|start| start.state != first.state) {
            return Err(not_borne_out());
        }
        let choice = |pair: &[usize]| {
            let (from, to) = (self.model.state(pair[0]), self.model.state(pair[1]));
            self.model.move_between(&from, &to).map(|(choice, _)| choice)
        };
        Replay::new(self.compiler, &first).line(path.windows(2).map(choice).collect::<Fallible<_>>()?)
    }

    pub fn interpret(&mut self, clause: RuleName, number: usize) -> Fallible<Value> {
        let state = self.model.state(number);
        let rule = self.compiler.program.model(state.ty.id).clause(clause).expect("the walk used this clause");
        self.model.interpreter.call(rule.function, Vec::new(), Some(&state))
    }
}
