//! Puzzles and their potentials on the engine's walk. The interpreter confirms each line that the walk finds.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::analysis::parameters_read;
use crate::base::{Diagnostic, Fallible, Fault, grouped};
use crate::command::potential::{Terms, base_of, short_title};
use crate::command::walk::ModelWalk;
use crate::compile::kernel::{Compiler, Kernel, Runner};
use crate::engine::Ending;
use crate::engine::puzzles::{Breach, Census, Evaluator};
use crate::language::ir::{Builder, Expr, Program, RuleName};
use crate::language::value::{Arguments, ModelValue, Type, Value};
use crate::number::Exact;

/// How many states a walk may see, unless it is told otherwise.
pub const DEFAULT_STATES: u64 = 20_000_000;

const IS_GOAL: usize = 1;
const VALUE: usize = 2;

/// A puzzle's compiled `goal` and `value`.
struct Clauses {
    kernel: Arc<Kernel>,
    runner: Runner,
    /// Whether `value` is an Int, which is returned and not emitted.
    is_whole: bool,
    modulus: Option<i64>,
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

struct Puzzle<'a> {
    compiler: &'a Compiler,
    starts: &'a [ModelValue],
    model: ModelWalk<'a>,
    clauses: Clauses,
}

impl<'a> Puzzle<'a> {
    fn new(compiler: &'a Compiler, starts: &'a [ModelValue], limit: u64) -> Fallible<Puzzle<'a>> {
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
    fn line(&mut self, path: &[usize], is_borne_out: bool) -> Fallible<Line> {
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

    fn interpret(&mut self, clause: RuleName, number: usize) -> Fallible<Value> {
        let state = self.model.state(number);
        let rule = self.compiler.program.model(state.ty.id).clause(clause).expect("the walk used this clause");
        self.model.interpreter.call(rule.function, Vec::new(), Some(&state))
    }

    fn counterexample(&mut self, path: &[usize], breach: Breach, terms: Terms) -> Fallible<Counterexample> {
        let [before, after] = breach.states.map(|number| {
            self.interpret(RuleName::Value, number).map(|value| match terms.modulus {
                Some(modulus) => value.as_int().rem_euclid(modulus).into(),
                None => value.to_exact(),
            })
        });
        let values = [before?, after?];
        let is_broken = values == breach.values && !terms.claim.allows(values[1].cmp(&values[0]));
        Ok(Counterexample { line: self.line(path, is_broken)?, values, terms })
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

/// A line whose last move breaks the claim of its start.
#[derive(Debug)]
pub struct Counterexample {
    pub line: Line,
    /// Before and after that move.
    pub values: [Exact; 2],
    pub terms: Terms,
}

/// The result of `prove` for a potential on a puzzle.
#[derive(Debug)]
pub struct PuzzleProof {
    /// Each start has its own, and these are the different ones, in order.
    pub terms: Vec<Terms>,
    pub is_whole: bool,
    /// The puzzle's name, with its arguments if all the starts share them.
    pub title: String,
    pub starts: usize,
    /// The value at the first start, and the least and greatest that were seen.
    pub start: Exact,
    pub range: [Exact; 2],
    pub states: u64,
    /// `None` if the puzzle has no goal.
    pub goals: Option<u64>,
    /// How many moves lowered the value, kept it and raised it.
    pub moves: [u64; 3],
    /// The shortest that was found.
    pub counterexample: Option<Counterexample>,
    /// Whether the walk from some start met the limit, which may have hidden a shorter one.
    pub is_cut_short: bool,
    pub limit: u64,
}

impl PuzzleProof {
    /// `starts` are states of the puzzle that the potential is on, and there is at least one.
    pub fn new(compiler: &Compiler, potential: &ModelValue, starts: &[Value], limit: u64) -> Fallible<PuzzleProof> {
        let Compiler { program, limits, .. } = compiler;
        let rules = program.model(potential.ty.id);
        let measure = rules.clause(RuleName::Value).expect("the checker demands a value");
        let mut proof = PuzzleProof {
            terms: Vec::new(),
            is_whole: program.function(measure.function).result == Type::Int,
            title: shared_title(program, starts),
            starts: starts.len(),
            start: Exact::ZERO,
            range: Default::default(),
            states: 0,
            goals: rules.clause(RuleName::Goal).map(|_| 0),
            moves: [0; 3],
            counterexample: None,
            is_cut_short: false,
            limit,
        };
        let mut known_terms = HashSet::new();
        for starts in group_by_rules(program, potential, starts) {
            let terms = Terms::read(program, limits, &starts[0], measure, false)?;
            proof.terms.extend(known_terms.insert(terms).then_some(terms));
            let mut puzzle = Puzzle::new(compiler, &starts, limit.saturating_sub(proof.states))?;
            puzzle.clauses.modulus = terms.modulus;
            let (ending, survey) = puzzle.model.explaining(|walk| walk.check(&mut puzzle.clauses, terms.claim))?;
            if proof.states == 0 {
                proof.start = survey.values[0].clone();
                proof.range = [proof.start.clone(), proof.start.clone()];
            }
            let seen = || survey.values.iter().chain(&proof.range);
            proof.range = [seen().min(), seen().max()].map(|end| end.cloned().unwrap_or_default());
            proof.states += puzzle.model.walk.seen() as u64;
            proof.goals = proof.goals.map(|goals| goals + survey.goals);
            proof.moves.iter_mut().zip(survey.moves).for_each(|(total, more)| *total += more);
            proof.is_cut_short |= ending == Ending::Budget;
            if let Ending::Found(breach) = ending {
                let path = [puzzle.model.walk.trail.path_to(breach.states[0]), vec![breach.states[1]]].concat();
                if proof.counterexample.as_ref().is_none_or(|known| known.line.names.len() >= path.len()) {
                    proof.counterexample = Some(puzzle.counterexample(&path, breach, terms)?);
                }
            }
        }
        Ok(proof)
    }
}

fn shared_title(program: &Program, starts: &[Value]) -> String {
    let first = base_of(program, starts[0].as_model());
    let is_shared = starts.iter().all(|start| start.as_model().arguments.values.starts_with(&first.arguments.values));
    if is_shared { short_title(&first) } else { first.ty.name.clone() }
}

/// The starts as states of the potential, with those that follow the same rules together. Each keeps its own arguments,
/// but one that only sets the first state makes no difference to the rules.
fn group_by_rules(program: &Program, potential: &ModelValue, starts: &[Value]) -> Vec<Vec<ModelValue>> {
    let model = program.model(potential.ty.id);
    let is_read = parameters_read(program, model);
    let (mut groups, mut places) = (Vec::<Vec<ModelValue>>::new(), BTreeMap::new());
    for start in starts.iter().map(Value::as_model) {
        let mut values = potential.arguments.values.clone();
        for (place, value) in start.arguments.values.iter().enumerate().filter(|(place, _)| is_read[*place]) {
            values[place] = value.clone();
        }
        let place = *places.entry(values.clone()).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        let shared = groups[place].first().map(|first| first.arguments.clone());
        let arguments = shared.unwrap_or_else(|| Arguments::new(values, model.derived.len()));
        groups[place].push(ModelValue { ty: potential.ty.clone(), arguments, state: start.state.clone() });
    }
    groups
}
