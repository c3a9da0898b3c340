//! `prove` for a potential on a puzzle.

mod report;

use std::collections::{BTreeMap, HashSet};

use super::commands::states;
use super::rules::{Line, Puzzle};
use crate::analysis::parameters_read;
use crate::base::{Diagnostic, Fallible};
use crate::command::potential::{MODEL, PROVING, Terms, base_of, model, potential_type, short_title};
use crate::command::{Command, Context, Invocation, Report};
use crate::compile::kernel::Compiler;
use crate::engine::Ending;
use crate::engine::puzzles::Breach;
use crate::language::ir::{Program, RuleName};
use crate::language::library::{Call, Signature};
use crate::language::value::{Arguments, ModelKind, ModelValue, Type, Value};
use crate::number::Exact;

const FROM: usize = 2;

pub const PROVE: Command = Command {
    signature: Signature {
        name: "prove",
        parameters: &["potential", "limit?", "from?"],
        subject: "a potential on a puzzle",
        accepts: |ty| ty.is_model(&[ModelKind::PuzzlePotential]),
        typing: proof_type,
        doc: "Checks a potential's claim for every move from every state that the puzzle can reach, from its start \
              or from the list of states `from`. `limit` is the most states. It gives `verdict`, `start`, \
              `counterexample` and `method`.",
        example: "puzzle halving {\n  state n = 100\n  move halve when n > 0 => n //= 2\n  goal: n == 0\n}\n\
                  potential size on halving {\n  value: n\n  claim: Falls\n}\nassert prove(size).verdict == Holds",
    },
    advice: PROVING,
    run: prove,
};

fn proof_type(call: &mut Call) -> Fallible<Type> {
    let base =
        call.model(MODEL).and_then(|model| model.base).map(|base| Type::Model(call.program.model(base).ty.clone()));
    let is_state = |state: Type| state == Type::Never || state == call.ty(MODEL) || Some(&state) == base.as_ref();
    if call.is_given(FROM) && !call.ty(FROM).element().is_some_and(is_state) {
        let puzzle = base.map_or("its puzzle".to_owned(), |base| format!("the {base}"));
        return Err(call.mismatch(FROM, &format!("a list of states of {puzzle}")));
    }
    potential_type(call, RuleName::Value).map(|ty| PuzzleProof::ty(&ty))
}

fn prove(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let starts = match call.optional(FROM) {
        Some(from) => from.stored(context.limits)?,
        None => vec![call.required(MODEL).clone()],
    };
    if starts.is_empty() {
        return Err(Diagnostic::runtime("`from` is empty, so there is nothing to prove"));
    }
    PuzzleProof::new(&context.compiler(), model(call), &starts, states(call)?).map(Value::answer)
}

impl Puzzle<'_> {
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
