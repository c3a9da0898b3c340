//! Finds the boards in a model's state, and rewrites its rules for bit planes.
//!
//! The rules are run on unknown cells, so how they are spelt makes no difference: loops or comprehensions, helpers,
//! tables of lines, lists or sets all come to the same formulas. Formulas that are alike up to an offset then become
//! shifts and masks.
//!
//! | Pass | Modules | Job |
//! |---|---|---|
//! | | `evaluator` with `control`, `calls`, `recursion`, `folds`, `scores` and `operations` | runs IR on the values of `symbol`, `sums`, `texts`, `maps`, `stacks`, `scalars` and `formula` |
//! | `planes` | `boards`, `placed`, `variables`, `rewrite`, `accesses`, `cells`, `sets` | a list or a set becomes a word or a few for each value |
//! | `shifts` | `pieces`, `shifts`, `rays`, `words`, `emit`, `move_folds` | a loop over cells becomes straight-line code |
//! | `kept-sums` | `kept`, `tables` | a sum over many windows is updated where cells change |
//! | `move-masks` | `listing`, `unknowns`, `moves`, `loops` | a line's guard gives all its moves at once |
//! | `move-effects` | `trial`, `changes`, `counters`, `effects`, `loops` | a move changes the planes without loops |
//! | `fills` | `fills`, `worklists`, `queue`, `flooding` | a flood fill takes all its cells at once |
//!
//! Only native code runs the new rules. Where the written ones could fail, the new ones give up, and the interpreter
//! then runs the written ones on the decoded state. So errors are the interpreter's own.

mod accesses;
mod boards;
mod calls;
mod cells;
mod changes;
mod control;
mod counters;
mod effects;
mod emit;
mod evaluator;
mod fills;
mod flooding;
mod folds;
mod formula;
mod kept;
mod listing;
mod loops;
mod maps;
mod move_folds;
mod moves;
mod operations;
mod pieces;
mod placed;
mod queue;
mod rays;
mod recursion;
mod rewrite;
mod scalars;
mod scores;
mod sets;
mod shifts;
mod stacks;
mod sums;
mod symbol;
mod tables;
mod texts;
mod trial;
mod unknowns;
mod variables;
mod words;
mod worklists;

use std::rc::Rc;
use std::sync::Arc;

use boards::{Candidate, MIN_CELLS};
use changes::Outsider;
use counters::NOT_A_COUNT;
use evaluator::{Evaluated, Evaluator, Halt, TOO_MUCH_WORK};
use fills::IS_A_FILL;
use listing::TOO_MANY_MOVES;
use placed::Placed;
use rewrite::Rewriter;
use scalars::Outcomes;
use trial::{Making, Trial, Tried};

use crate::base::{Pass, Span, counted};
use crate::compile::encoding::Board;
use crate::compile::specialise::{Rules, StateFacts};
use crate::language::ir::{Function, Model, MoveLine, Program};
use crate::language::value::{ModelKind, ModelValue, Type, Value};

/// The work that all attempts on one kernel may take, in the evaluator's units.
const MAX_WORK: usize = 9_000_000;
const MAX_ATTEMPTS: usize = 60;
/// Planes are not worth having for fewer steps of the rules than this.
const MIN_SAVED_STEPS: usize = 60;

/// The states that the passes look at, and what is known of them.
#[derive(Clone, Copy)]
pub struct States<'a> {
    pub starts: &'a [ModelValue],
    pub facts: &'a [StateFacts],
    /// Whether no move is made once `terminal` holds.
    pub ends_at_terminal: bool,
}

/// Rules for a state whose boards are tuples of Ints.
pub struct Rewritten {
    pub program: Program,
    pub model: Model,
    pub entries: Vec<Function>,
    pub planes: Planes,
}

/// What rewritten rules take for granted of a state.
#[derive(Default)]
pub struct Planes {
    /// By their places in the state.
    boards: Vec<(usize, Arc<Board>)>,
    few_values: Vec<Option<Vec<Value>>>,
    starts: Vec<ModelValue>,
}

impl Planes {
    /// The starts that the rules were rewritten for.
    pub fn starts(&self) -> &[ModelValue] {
        &self.starts
    }

    pub fn board(&self, place: usize) -> Option<&Arc<Board>> {
        self.boards.iter().find(|board| board.0 == place).map(|board| &board.1)
    }

    /// Whether the rules are right for this start and all that it leads to.
    pub fn takes(&self, start: &ModelValue) -> bool {
        let is_among = |(values, value): (&Option<Vec<Value>>, _)| values.as_ref().is_none_or(|it| it.contains(value));
        let fits = |(place, board): &(usize, Arc<Board>)| {
            !matches!(start.state[*place], Value::Unit) && board.encode(&start.state[*place]).is_some()
        };
        self.boards.iter().all(fits) && self.few_values.iter().zip(&start.state).all(is_among)
    }
}

/// Whether it is worth finding the facts that `rewrite` needs.
pub fn may_have_boards(rules: Rules) -> bool {
    rules.passes.is_on(Pass::Planes)
        && matches!(rules.model.kind(), ModelKind::Game | ModelKind::Puzzle)
        && rules
            .model
            .state
            .iter()
            .any(|variable| matches!(variable.ty, Type::List(_) | Type::Set(_) | Type::Map(..) | Type::String))
}

/// The entry points and the rules on planes, if the state has boards that gain by them.
pub fn rewrite(rules: Rules, states: States, entries: &[Function]) -> Option<Rewritten> {
    let candidates = boards::candidates(rules, states.facts, states.starts);
    (!candidates.is_empty()).then_some(())?;
    let mut evaluator = Evaluator::new(rules, MAX_WORK);
    let few_values = variables::few_values(&mut evaluator, states.facts, states.starts);
    let mut search = Search { rules, states, candidates, few_values, work: evaluator.formulas.work };
    for _ in 0..MAX_ATTEMPTS {
        boards::align(&mut search.candidates);
        let notes = rules.passes.mark();
        match search.attempt(entries) {
            Ok(rewritten) => return Some(rewritten),
            Err(dropped) => {
                rules.passes.forget_findings_since(notes);
                search.candidates.retain(|candidate| !dropped.iter().any(|it| it.0 == candidate.place));
                for (place, span, reason) in dropped {
                    let name = &rules.model.state[place].name;
                    rules.passes.stopped(Pass::Planes, span, format!("`{name}` stays as written, since {reason}"));
                }
            }
        }
        (!search.candidates.is_empty()).then_some(())?;
    }
    None
}

/// Boards that cannot be planes: the place of each in the state, where that was seen, and why.
type Dropped = Vec<(usize, Span, &'static str)>;

struct Search<'a> {
    rules: Rules<'a>,
    states: States<'a>,
    candidates: Vec<Candidate>,
    few_values: Vec<Option<Vec<Value>>>,
    work: usize,
}

impl Search<'_> {
    /// Rewrites the rules, unless some boards must first grow or be dropped.
    fn attempt(&mut self, entries: &[Function]) -> Result<Rewritten, Dropped> {
        let Search { rules, states, .. } = *self;
        self.drop_if(|_| self.work > MAX_WORK, "the rules are too large")?;
        self.drop_if(Candidate::is_too_large, "it has too many cells or values")?;
        let mut evaluator = Evaluator::new(rules, MAX_WORK - self.work);
        evaluator.few_values.clone_from(&self.few_values);
        let boards: Rc<[Placed]> =
            self.candidates.iter().map(|candidate| Placed::new(candidate, &mut evaluator)).collect();
        let mut rewriter = Rewriter::new(evaluator, boards.clone());

        let mut trial = Trial { boards: &boards, ends_at_terminal: states.ends_at_terminal, outsiders: Vec::new() };
        let mut unproved = Vec::new();
        let lines = rules.model.moves.iter().map(|line| self.try_line(&mut rewriter, &mut trial, line, &mut unproved));
        let lines: Vec<_> = lines.collect();
        for (number, board) in boards.iter().enumerate().filter(|(_, board)| board.candidate.has_single_cells()) {
            let written = rewriter.evaluator.written.iter().filter(|it| it.0 == board.candidate.place);
            let mut passing: Vec<&Value> =
                written.map(|it| &it.1).filter(|value| !board.items.contains(value)).collect();
            passing.sort();
            trial.outsiders.extend(passing.into_iter().map(|value| (number, Outsider::Item(value.clone()))));
        }
        let trial_work = rewriter.evaluator.formulas.work;
        self.work += trial_work;
        if !trial.outsiders.is_empty() || !unproved.is_empty() {
            trial.outsiders.iter().for_each(|(board, outsider)| self.candidates[*board].make_room(outsider));
            return Err(self.bound(unproved));
        }
        self.drop_if(|it| it.board.cells() < MIN_CELLS || it.board.planes() == 0, "it is too small")?;

        rules.model.moves.iter().zip(lines).for_each(|(line, tried)| rewriter.add_line(line, tried));
        rewriter.keep_estimate_first();
        let entries = entries.iter().map(|entry| rewriter.function(entry.clone())).collect();
        self.work += rewriter.evaluator.formulas.work - trial_work + rewriter.shifts.work;
        if let Some(&(place, span)) = rewriter.obstacles.first() {
            return Err(vec![(place, span, "this needs all of it")]);
        }
        let is_gain =
            rewriter.saved_steps >= MIN_SAVED_STEPS && (rewriter.has_replaced_loop || !rewriter.has_single_cells);
        self.drop_if(|_| !is_gain, "no loop over it would be quicker")?;

        for Candidate { place, board, .. } in &self.candidates {
            let (planes, words) =
                (counted(board.planes() as u64, "plane"), counted(board.words_per_plane() as u64, "word"));
            rules.passes.found(Pass::Planes, format!("`{}` is {planes} of {words}", rules.model.state[*place].name));
        }
        let boards =
            self.candidates.iter().map(|candidate| (candidate.place, Arc::new(candidate.board.clone()))).collect();
        rewriter.finish_kept_sums();
        let planes = Planes { boards, few_values: self.few_values.clone(), starts: states.starts.to_vec() };
        Ok(Rewritten { program: rewriter.program, model: rewriter.model, entries, planes })
    }

    /// Makes a line's moves, or else only lists them. `unproved` gains the boards on which they may put anything.
    fn try_line(
        &self,
        rewriter: &mut Rewriter,
        trial: &mut Trial,
        line: &MoveLine,
        unproved: &mut Vec<(usize, Span)>,
    ) -> Evaluated<Outcomes<Tried>> {
        let evaluator = &mut rewriter.evaluator;
        let mut make = |evaluator: &mut Evaluator| match evaluator
            .explore(&mut |this| trial.line(this, line, Making::OneByOne))
        {
            Err(Halt::Stop(_, IS_A_FILL)) => evaluator.explore(&mut |this| trial.line(this, line, Making::Together)),
            tried => tried,
        };
        evaluator.remembered.counters = counters::counters(self.rules, line, self.states.facts);
        let mut tried = make(evaluator);
        evaluator.remembered.counters.clear();
        if let Err(Halt::Stop(_, NOT_A_COUNT)) = tried {
            tried = make(evaluator);
        }
        let Err(Halt::Stop(span, reason)) = tried else { return tried };
        let span = if span == Span::NOWHERE { line.span } else { span };
        let writes = rewriter.summaries.of(line.apply).writes;
        let in_doubt = || self.candidates.iter().filter(|it| !it.is_bounded && writes.has(it.place));
        // To see what the moves put on the boards, it is enough to follow them roughly.
        evaluator.forgets_lists = true;
        let is_proved = match reason {
            _ if in_doubt().next().is_none() => true,
            // The analysis bounds the values of cells more quickly.
            TOO_MUCH_WORK | TOO_MANY_MOVES => {
                in_doubt().any(|it| !it.has_single_cells()) && trial.survey(evaluator, line)
            }
            _ => evaluator.explore(&mut |this| trial.line(this, line, Making::OneByOne)).is_ok(),
        };
        evaluator.forgets_lists = false;
        unproved.extend(in_doubt().filter(|_| !is_proved).map(|it| (it.place, span)));
        match reason {
            TOO_MANY_MOVES => tried,
            _ => evaluator.explore(&mut |this| trial.line(this, line, Making::Not(span, reason))),
        }
    }

    fn drop_if(&self, test: impl Fn(&Candidate) -> bool, reason: &'static str) -> Result<(), Dropped> {
        let places = self.candidates.iter().filter(|candidate| test(candidate)).map(|candidate| candidate.place);
        let dropped: Dropped = places.map(|place| (place, self.rules.model.state[place].span, reason)).collect();
        if dropped.is_empty() { Ok(()) } else { Err(dropped) }
    }

    /// Gives these boards room for all that the analysis allows, and gives those for which that is too much.
    fn bound(&mut self, unproved: Vec<(usize, Span)>) -> Dropped {
        let mut dropped = Vec::new();
        for candidate in &mut self.candidates {
            if let Some(&(place, span)) = unproved.iter().find(|it| it.0 == candidate.place)
                && !candidate.include_all(&self.states.facts[place].facts, self.rules, self.states.starts)
            {
                dropped.push((place, span, "it is not known what a move may put in it"));
            }
        }
        dropped
    }
}
