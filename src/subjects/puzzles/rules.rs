//! Puzzles and their potentials behind the proof engine's traits, and the results of `solve`, `census` and `prove`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::base::{Diagnostic, Fallible, Fault, grouped};
use crate::command::potential::{Terms, base_of, short_title};
use crate::compile::kernel::{Compiler, Kernel, Runner, Subject};
use crate::engine::puzzles::{Breach, Census, Ended, Puzzle, Valued, Walk};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{BinaryOp, Builder, Expr, ExprKind, Function, Model, Program, Root, RuleName};
use crate::language::value::{Arguments, ModelValue, Type, Value};
use crate::number::Exact;

/// How many states a walk may see, unless it is told otherwise.
pub const DEFAULT_STATES: u64 = 20_000_000;
/// How many of the moves that led to an error it names.
const NAMED_MOVES: usize = 40;

const CHILDREN: usize = 0;
const IS_GOAL: usize = 1;
const VALUE: usize = 2;

/// A puzzle's compiled rules.
struct Rules<'a> {
    compiler: &'a Compiler,
    starts: &'a [ModelValue],
    kernel: Arc<Kernel>,
    runner: Runner,
    /// Whether `value` is an Int, which is returned and not emitted.
    is_whole: bool,
    modulus: Option<i64>,
    emitted: Vec<u64>,
}

fn entries(program: &Program, model: &Model) -> Vec<Function> {
    let mut children = Builder::new(program, []);
    let count = children.local(Type::Int);
    let emit =
        Expr::block(vec![Expr::emit_state(), Expr::assign(Root::Local(count), Some(BinaryOp::Add), Expr::int(1))]);
    let moves = children.for_each_move(
        model,
        |_| true,
        |entry, site| Expr::tentative(Expr::when(entry.call(site.line.apply, site.arguments()), emit.clone())),
    );
    let body = Expr::block(vec![Expr::bind(count, Expr::int(0)), moves, children.read(count)]);
    let clause = |name: RuleName, otherwise: Expr| {
        let entry = Builder::new(program, []);
        let body = entry.clause(model, name, Vec::new()).unwrap_or(otherwise);
        let body = if body.ty == Type::Exact { Expr::emit(vec![body]) } else { body };
        entry.finish(name.as_str(), body)
    };
    vec![
        children.finish("children", body),
        clause(RuleName::Goal, Expr::bool(false)),
        clause(RuleName::Value, Expr::int(0)),
    ]
}

impl Puzzle for Rules<'_> {
    #[inline]
    fn state_words(&self) -> Option<usize> {
        self.kernel.state_words()
    }

    #[inline]
    fn children(&mut self, state: &[u64], out: &mut Vec<u64>) -> Fallible<u64> {
        self.runner.call(CHILDREN, state, &[], out)
    }

    #[inline]
    fn is_goal(&mut self, state: &[u64]) -> Fallible<bool> {
        Ok(self.runner.call(IS_GOAL, state, &[], &mut self.emitted)? != 0)
    }
}

impl Valued for Rules<'_> {
    fn value(&mut self, state: &[u64]) -> Fallible<Exact> {
        self.emitted.clear();
        let word = self.runner.call(VALUE, state, &[], &mut self.emitted)? as i64;
        Ok(match self.is_whole {
            true => self.modulus.map_or(word, |modulus| word.rem_euclid(modulus)).into(),
            false => self.kernel.codec().decode(&mut &self.emitted[..], &Type::Exact).to_exact(),
        })
    }
}

impl<'a> Rules<'a> {
    /// The starts are states of one model with one list of arguments.
    fn new(compiler: &'a Compiler, starts: &'a [ModelValue], limit: u64) -> Fallible<(Rules<'a>, Walk<'a>)> {
        let Compiler { program, limits, .. } = compiler;
        let model = program.model(starts[0].ty.id);
        let kernel = compiler.build("puzzle", Subject::States(starts), || entries(program, model))?;
        let is_whole =
            model.clause(RuleName::Value).is_none_or(|rule| program.function(rule.function).result != Type::Exact);
        let encoded = starts.iter().map(|start| kernel.encode_state(start, limits)).collect::<Fallible<Vec<_>>>()?;
        let rules = Rules {
            compiler,
            starts,
            runner: kernel.runner(limits),
            kernel,
            is_whole,
            modulus: None,
            emitted: Vec::new(),
        };
        let walk = Walk::new(&rules, &encoded, limit, limits)?;
        Ok((rules, walk))
    }

    fn interpreter(&self) -> Interpreter<'a> {
        Interpreter::new(&self.compiler.program, &self.compiler.limits)
    }

    /// Plays a path again in the interpreter, which names its moves.
    fn line(&self, walk: &Walk, path: &[u32]) -> Fallible<Line> {
        let mut interpreter = self.interpreter();
        let start = self.kernel.decode_state(walk.state(path[0]));
        self.compiler.limits.reserve(path.len(), size_of::<Value>() + size_of::<usize>())?;
        let mut state = start.clone();
        let mut names = Vec::new();
        let mut choices = Vec::new();
        let mut known = HashMap::<String, Value>::new();
        for &next in &path[1..] {
            let next = self.kernel.decode_state(walk.state(next));
            let mut legal = interpreter.legal_moves(&state)?;
            let choice = legal.iter().position(|legal| legal.result.as_model().state == next.state);
            let choice = choice.ok_or_else(|| Diagnostic::internal("a move could not be replayed"))?;
            let name = legal.swap_remove(choice).name;
            choices.push(choice);
            // A long line repeats a few names.
            names.push(known.entry(name).or_insert_with_key(|name| Value::string(name.as_str())).clone());
            state = next;
        }
        let has_show = self.compiler.program.model(start.ty.id).clause(RuleName::Show).is_some();
        let mut show = |state: &ModelValue| if has_show { interpreter.display(state) } else { Ok(state.state_text()) };
        let shown = [show(&start)?, show(&state)?];
        Ok(Line { names: Arc::new(names), choices, shown })
    }

    /// A path that the plain rules follow from a start, and at whose end `is_borne_out` agrees with the walk.
    fn confirmed_line(&self, walk: &Walk, path: &[u32], is_borne_out: bool) -> Fallible<Line> {
        let first = self.kernel.decode_state(walk.state(path[0]));
        if !is_borne_out || self.starts.iter().all(|start| start.state != first.state) {
            return Err(Diagnostic::internal("the line that was found does not hold when it is replayed"));
        }
        self.line(walk, path)
    }

    /// What the interpreter makes of a clause in a state.
    fn plain(&self, clause: RuleName, walk: &Walk, number: u32) -> Fallible<Value> {
        let state = self.kernel.decode_state(walk.state(number));
        let rule = self.compiler.program.model(state.ty.id).clause(clause).expect("the walk used this clause");
        self.interpreter().call(rule.function, Vec::new(), Some(&state))
    }

    fn solution(&self, walk: &Walk, goal: u32) -> Fallible<Line> {
        self.confirmed_line(walk, &walk.path_to(goal), self.plain(RuleName::Goal, walk, goal)?.as_bool())
    }

    fn counterexample(&self, walk: &Walk, path: &[u32], breach: Breach, terms: Terms) -> Fallible<Counterexample> {
        let [before, after] = breach.states.map(|number| {
            self.plain(RuleName::Value, walk, number).map(|value| match terms.modulus {
                Some(modulus) => value.as_int().rem_euclid(modulus).into(),
                None => value.to_exact(),
            })
        });
        let values = [before?, after?];
        let is_broken = values == breach.values && !terms.claim.allows(values[1].cmp(&values[0]));
        Ok(Counterexample { line: self.confirmed_line(walk, path, is_broken)?, values, terms })
    }

    /// Adds to an error the state in which it arose and the moves that led there.
    fn explain(&self, walk: &Walk, mut error: Fault) -> Fault {
        if error.is_stop() {
            return error;
        }
        let state = self.kernel.decode_state(walk.state(walk.at));
        // The interpreter also names the move that fails, if one does.
        if let Err(named) = self.interpreter().legal_moves(&state)
            && named.span == error.span
        {
            error = named;
        }
        let error = error.note(format!("in the state {state}"));
        let path = walk.path_to(walk.at);
        let skipped = path.len().saturating_sub(NAMED_MOVES + 1);
        match self.line(walk, &path[skipped..]) {
            Ok(line) if !line.names.is_empty() => {
                let names: Vec<&str> = line.names.iter().map(Value::as_str).collect();
                let first = if skipped == 0 { String::new() } else { format!("{} moves and then ", grouped(skipped)) };
                error.note(format!("reached by {first}{}", names.join(", ")))
            }
            _ => error,
        }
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
    pub states: u32,
}

impl PuzzleSolution {
    pub fn new(compiler: &Compiler, start: &Arc<ModelValue>, limit: u64) -> Fallible<PuzzleSolution> {
        let (mut rules, mut walk) = Rules::new(compiler, std::slice::from_ref(start), limit)?;
        let line = match walk.solve(&mut rules).map_err(|error| rules.explain(&walk, error))? {
            Ended::At(goal) => Some(rules.solution(&walk, goal)?),
            Ended::Everywhere => None,
            Ended::OverLimit => return Err(too_many_states(start, limit, "solve")),
        };
        Ok(PuzzleSolution { start: start.clone(), line, states: walk.seen() })
    }
}

#[derive(Debug)]
pub struct PuzzleCensus {
    pub states: u32,
    pub counts: Census,
}

impl PuzzleCensus {
    pub fn new(compiler: &Compiler, start: &ModelValue, limit: u64) -> Fallible<PuzzleCensus> {
        let (mut rules, mut walk) = Rules::new(compiler, std::slice::from_ref(start), limit)?;
        let counts = walk.census(&mut rules).map_err(|error| rules.explain(&walk, error))?;
        Ok(PuzzleCensus { counts: counts.ok_or_else(|| too_many_states(start, limit, "census"))?, states: walk.seen() })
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
    /// At the shortest counterexample that was found.
    pub ended: Ended<Counterexample>,
    /// Whether the walk from some start met the limit, which may have hidden a shorter one.
    pub is_cut_short: bool,
    pub limit: u64,
}

impl PuzzleProof {
    /// `starts` are states of the puzzle that the potential is on, and there is at least one.
    pub fn new(compiler: &Compiler, potential: &ModelValue, starts: &[Value], limit: u64) -> Fallible<PuzzleProof> {
        let Compiler { program, limits, .. } = compiler;
        let measure = program.model(potential.ty.id).clause(RuleName::Value).expect("the checker demands a value");
        let mut proof = PuzzleProof {
            terms: Vec::new(),
            is_whole: program.function(measure.function).result == Type::Int,
            title: shared_title(program, starts),
            starts: starts.len(),
            start: Exact::ZERO,
            range: Default::default(),
            states: 0,
            goals: program.model(potential.ty.id).clause(RuleName::Goal).map(|_| 0),
            moves: [0; 3],
            ended: Ended::Everywhere,
            is_cut_short: false,
            limit,
        };
        let mut known_terms = HashSet::new();
        for starts in group_by_rules(program, potential, starts) {
            let terms = Terms::read(program, limits, &starts[0], measure, false)?;
            proof.terms.extend(known_terms.insert(terms).then_some(terms));
            let (mut rules, mut walk) = Rules::new(compiler, &starts, limit.saturating_sub(proof.states))?;
            rules.modulus = terms.modulus;
            let (ended, survey) = walk.check(&mut rules, terms.claim).map_err(|error| rules.explain(&walk, error))?;
            if proof.states == 0 {
                proof.start = survey.values[0].clone();
                proof.range = [proof.start.clone(), proof.start.clone()];
            }
            let seen = || survey.values.iter().chain(&proof.range);
            proof.range = [seen().min(), seen().max()].map(|end| end.cloned().unwrap_or_default());
            proof.states += u64::from(walk.seen());
            proof.goals = proof.goals.map(|goals| goals + survey.goals);
            proof.moves.iter_mut().zip(survey.moves).for_each(|(total, more)| *total += more);
            proof.is_cut_short |= ended == Ended::OverLimit;
            match (ended, &proof.ended) {
                (Ended::At(breach), known) => {
                    let path = [walk.path_to(breach.states[0]), vec![breach.states[1]]].concat();
                    if !matches!(known, Ended::At(known) if known.line.names.len() < path.len()) {
                        proof.ended = Ended::At(rules.counterexample(&walk, &path, breach, terms)?);
                    }
                }
                (Ended::OverLimit, Ended::Everywhere) => proof.ended = Ended::OverLimit,
                _ => {}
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

/// For each parameter, whether anything but a state variable's start may read it.
fn parameters_read(program: &Program, model: &Model) -> Vec<bool> {
    let mut waiting: Vec<_> = model.clauses.iter().map(|rule| rule.function).collect();
    waiting.extend(model.state.iter().filter_map(|variable| variable.domain));
    waiting.extend(model.derived.iter().map(|derived| derived.function));
    for line in &model.moves {
        waiting.extend(line.ranges.iter().chain(&line.guard).chain([&line.apply]));
        waiting.extend(line.attributes.iter().map(|rule| rule.function));
    }
    let (mut is_read, mut seen) = (vec![false; model.parameters.len()], HashSet::new());
    while let Some(function) = waiting.pop() {
        program.function(function).body.contains(&mut |expr| {
            use ExprKind::*;
            match expr.kind {
                // One inside `m.x` belongs to another model. Counting it anyway only keeps more starts apart.
                Parameter(place) => is_read.get_mut(place).into_iter().for_each(|is_read| *is_read = true),
                Call(called, _) => waiting.extend(seen.insert(called).then_some(called)),
                // Every `let` is visited anyway, and a model that is made or changed runs with its own arguments.
                Derived(_) | NewPosition(..) | NewRuleSet(..) | NewModel(..) | Within(..) | At(..) => {}
                Constant(_) | Local(_) | Global(_) | State(_) | Field(..) | NewTree(..) | Configure(..) => {}
                Unary(..) | Binary(..) | And(_) | Or(_) | Widen(_) | Intrinsic(..) | Fold(_) | Fail(..) => {}
                Tuple(_) | List(_) | Set(_) | Map(_) | Range { .. } | Item(..) | Index(..) | Slice(..) => {}
                If(..) | Block(_) | Bind(..) | Assign(..) | For(..) | While(..) | Break | Continue | Return(_) => {}
                // No rule has these.
                Command(..) | CompareGames(..) | Print(_) | Show(_) | Define(..) => is_read.fill(true),
                Emit(_) | EmitState | Tentative(_) => is_read.fill(true),
            }
            false
        });
    }
    is_read
}
