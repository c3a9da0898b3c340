//! Puzzles and their potentials on the engine's walk. The interpreter confirms each line that the walk finds.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::{Diagnostic, Fallible, Fault, grouped};
use crate::command::potential::short_title;
use crate::command::walk::ModelWalk;
use crate::compile::kernel::{Compiler, Kernel, Runner};
use crate::engine::Ending;
use crate::engine::puzzles::{Census, Evaluator};
use crate::language::ir::{Builder, Expr, RuleName};
use crate::language::value::{ModelValue, Type, Value};
use crate::number::Exact;

/// How many states a walk may see, unless it is told otherwise.
pub const DEFAULT_STATES: u64 = 20_000_000;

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
            return Err(Diagnostic::internal("the line that was found does not hold when it is replayed"));
        }
        self.compiler.limits.reserve(path.len(), size_of::<Value>() + size_of::<usize>())?;
        let mut state = first.clone();
        let mut names = Vec::new();
        let mut choices = Vec::new();
        let mut known = HashMap::<String, Value>::new();
        for &next in &path[1..] {
            let next = self.model.state(next);
            let (choice, name) = self.model.move_between(&state, &next)?;
            choices.push(choice);
            // A long line repeats a few names.
            names.push(known.entry(name).or_insert_with_key(|name| Value::string(name.as_str())).clone());
            state = next;
        }
        let has_show = self.compiler.program.model(first.ty.id).clause(RuleName::Show).is_some();
        let mut show =
            |it: &ModelValue| if has_show { self.model.interpreter.display(it) } else { Ok(it.state_text()) };
        Ok(Line { names: Arc::new(names), choices, shown: [show(&first)?, show(&state)?] })
    }

    pub fn interpret(&mut self, clause: RuleName, number: usize) -> Fallible<Value> {
        let state = self.model.state(number);
        let rule = self.compiler.program.model(state.ty.id).clause(clause).expect("the walk used this clause");
        self.model.interpreter.call(rule.function, Vec::new(), Some(&state))
    }
}

/// Some moves of a puzzle.
#[derive(Debug)]
pub struct Line {
    /// Strings.
    pub names: Arc<Vec<Value>>,
    /// The place of each among the legal moves of its state. Names need not tell moves apart.
    pub choices: Vec<usize>,
    /// The first state and the last, as they are displayed.
    pub shown: [String; 2],
}

fn too_many_states(model: &ModelValue, limit: u64, command: &str) -> Fault {
    Diagnostic::limit(format!("`{}` has more than {} states, which is the limit", short_title(model), grouped(limit)))
        .note("nothing was decided")
        .help(format!("check that the states are finitely many, or look further with `{command}(puzzle, limit: n)`"))
}

#[derive(Debug)]
pub struct PuzzleSolution {
    pub start: Arc<ModelValue>,
    /// A shortest one, if there is any.
    pub line: Option<Line>,
    pub states: usize,
}

impl PuzzleSolution {
    pub fn new(compiler: &Compiler, start: &Arc<ModelValue>, limit: u64) -> Fallible<PuzzleSolution> {
        let mut puzzle = Puzzle::new(compiler, std::slice::from_ref(start), limit)?;
        let line = match puzzle.model.explaining(|walk| walk.solve(&mut puzzle.clauses))? {
            Ending::Found(goal) => {
                let is_goal = puzzle.interpret(RuleName::Goal, goal)?.as_bool();
                Some(puzzle.line(&puzzle.model.walk.trail.path_to(goal), is_goal)?)
            }
            Ending::Finished => None,
            _ => return Err(too_many_states(start, limit, "solve")),
        };
        Ok(PuzzleSolution { start: start.clone(), line, states: puzzle.model.walk.seen() })
    }
}

#[derive(Debug)]
pub struct PuzzleCensus {
    pub states: usize,
    pub counts: Census,
}

impl PuzzleCensus {
    pub fn new(compiler: &Compiler, start: &ModelValue, limit: u64) -> Fallible<PuzzleCensus> {
        let mut puzzle = Puzzle::new(compiler, std::slice::from_ref(start), limit)?;
        let counts = puzzle.model.explaining(|walk| walk.census(&mut puzzle.clauses))?;
        let counts = counts.ok_or_else(|| too_many_states(start, limit, "census"))?;
        Ok(PuzzleCensus { counts, states: puzzle.model.walk.seen() })
    }
}
