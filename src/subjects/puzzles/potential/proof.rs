//! The plan of a proof: a short walk, which settles a small puzzle; then the table of a puzzle of tokens, or linear
//! arithmetic; then the whole walk.

use std::collections::{BTreeMap, HashSet};

use num_bigint::BigInt;

use super::counterexample::Counterexample;
use super::induction::{Corollaries, Induction};
use super::visit::{Breadth, Visit};
use super::{Claimed, group_by_rules, shared_title};
use crate::base::{Fallible, Sources};
use crate::command::potential::Terms;
use crate::compile::kernel::Compiler;
use crate::engine::Ending;
use crate::language::ir::RuleName;
use crate::language::value::{ModelValue, Type, Value};
use crate::number::Exact;
use crate::subjects::puzzles::invariants::holds_on_tokens;
use crate::subjects::puzzles::linear::{Gap, Outline, quoted};
use crate::subjects::puzzles::width::WIDEST_STATE;

/// The states of the short walk, and the values of the moves' parameters that it may try.
const SHORT_WALK: u64 = 100_000;
const SHORT_WALK_BREADTH: u64 = 2_000_000;
/// Its states for the other starts, once one has needed linear arithmetic.
const SHORTER_WALK: u64 = 1_000;

/// Why linear arithmetic did not prove a claim.
#[derive(Debug)]
pub enum Doubt {
    /// Its values are this many times too great.
    Gap(Gap, BigInt),
    /// With the reason.
    Undecided(String),
}

/// What ended a walk before it had seen every state.
#[derive(Clone, Copy, Debug)]
pub enum Cut {
    Limit,
    WideState,
    Overflow,
}

/// The result of `prove` for a potential on a puzzle.
#[derive(Debug)]
pub struct PuzzleProof {
    /// Each start has its own, and these are the different ones, in order.
    pub terms: Vec<Terms>,
    /// The source of `assume:`.
    pub assumption: Option<String>,
    pub is_whole: bool,
    /// The puzzle's name, with its arguments if all the starts share them.
    pub title: String,
    pub starts: usize,
    /// The value at the first start, which may have none if it is outside the assumption.
    pub start: Fallible<Exact>,
    /// The least and greatest values that were seen.
    pub range: Option<[Exact; 2]>,
    pub states: u64,
    /// `None` if the puzzle has no goal.
    pub goals: Option<u64>,
    /// How many moves lowered the value, kept it and raised it.
    pub moves: [u64; 3],
    /// How many starts linear arithmetic has settled, and what else it showed for them all.
    pub inducted: Option<(usize, Corollaries)>,
    /// How many starts were settled for every arrangement of their tokens.
    pub rearranged: usize,
    /// The shortest that was found, and whether that was by linear arithmetic.
    pub counterexample: Option<(Counterexample, bool)>,
    /// For the first start that was left open, which may have hidden a shorter counterexample.
    pub open: Option<(Cut, Doubt)>,
    pub limit: u64,
}

impl PuzzleProof {
    /// `starts` are states of the puzzle that the potential is on, and there is at least one.
    pub fn new(
        compiler: &Compiler,
        sources: &Sources,
        potential: &ModelValue,
        starts: &[Value],
        limit: u64,
    ) -> Fallible<PuzzleProof> {
        let Compiler { program, limits, .. } = compiler;
        let rules = program.model(potential.ty.id);
        let measure = rules.clause(RuleName::Value).expect("the checker demands a value");
        let mut proof = PuzzleProof {
            terms: Vec::new(),
            assumption: rules
                .clause(RuleName::Assume)
                .map(|rule| quoted(sources, program.function(rule.function).body.span)),
            is_whole: program.function(measure.function).result == Type::Int,
            title: shared_title(program, starts),
            starts: starts.len(),
            start: Ok(Exact::ZERO),
            range: None,
            states: 0,
            goals: rules.clause(RuleName::Goal).map(|_| 0),
            moves: [0; 3],
            inducted: None,
            rearranged: 0,
            counterexample: None,
            open: None,
            limit,
        };
        let mut known_terms = HashSet::new();
        for starts in group_by_rules(program, potential, starts) {
            let claimed =
                Claimed { compiler, starts: &starts, terms: Terms::read(program, limits, &starts[0], measure, false)? };
            if proof.terms.is_empty() {
                proof.start = claimed.value_at(&starts[0]);
            }
            proof.terms.extend(known_terms.insert(claimed.terms).then_some(claimed.terms));
            proof.settle(&claimed, sources)?;
        }
        Ok(proof)
    }

    fn settle(&mut self, claimed: &Claimed, sources: &Sources) -> Fallible<()> {
        for start in claimed.starts {
            if !claimed.is_assumed(start)? {
                let found = claimed.replay(start.clone(), 0, |_, _| unreachable!("the line has no moves"))?;
                self.refute(found, false);
                return Ok(());
            }
        }
        let limit = self.limit.saturating_sub(self.states);
        let short = if self.inducted.is_some() { SHORTER_WALK } else { SHORT_WALK };
        match claimed.visit(limit.min(short), Breadth::InAll(SHORT_WALK_BREADTH)) {
            Ok(visit) if !matches!(visit.ending, Ending::Budget) => {
                self.add(visit);
                return Ok(());
            }
            Err(fault) if !fault.is_overflow => return Err(fault),
            _ => {}
        }
        let mut alike = BTreeMap::<_, Vec<usize>>::new();
        for (place, start) in claimed.starts.iter().enumerate() {
            alike.entry(Outline::of(start)).or_default().push(place);
        }
        let starts_at = |places: &[usize]| places.iter().map(|it| claimed.starts[*it].clone()).collect::<Vec<_>>();
        let (mut left, mut first_doubt, mut is_wide) = (Vec::new(), None, false);
        for places in alike.into_values() {
            if let Some((doubt, may_be_wide)) =
                self.reason(&Claimed { starts: &starts_at(&places), ..*claimed }, sources)?
            {
                first_doubt.get_or_insert(doubt);
                is_wide |= may_be_wide;
                left.extend(places);
            }
        }
        let Some(doubt) = first_doubt else { return Ok(()) };
        left.sort_unstable();
        let claimed = Claimed { starts: &starts_at(&left), ..*claimed };
        let breadth = if is_wide { Breadth::InOneState(limit.max(WIDEST_STATE)) } else { Breadth::Any };
        let cut = match claimed.visit(limit, breadth) {
            Ok(visit) => self.add(visit),
            // Linear rules are read as rules on all the integers, where this is no error.
            Err(fault) if fault.is_overflow && matches!(doubt, Doubt::Gap(..)) => Some(Cut::Overflow),
            Err(fault) => return Err(fault),
        };
        self.open = self.open.take().or(cut.map(|cut| (cut, doubt)));
        Ok(())
    }

    /// Settles starts of one outline without a walk. Or else gives why not, and whether a state may be too wide for one.
    fn reason(&mut self, claimed: &Claimed, sources: &Sources) -> Fallible<Option<(Doubt, bool)>> {
        if holds_on_tokens(claimed.compiler, claimed.starts, claimed.terms)? {
            self.rearranged += claimed.starts.len();
            return Ok(None);
        }
        match claimed.induct() {
            Ok(Induction::Proved(shown)) => {
                let (starts, known) = self.inducted.unwrap_or((0, shown));
                let both =
                    Corollaries { bars_goals: known.bars_goals && shown.bars_goals, ends: known.ends && shown.ends };
                self.inducted = Some((starts + claimed.starts.len(), both));
            }
            Ok(Induction::Refuted(found)) => self.refute(found, true),
            Ok(Induction::Open { gap, scale, is_wide }) => return Ok(Some((Doubt::Gap(gap, scale), is_wide))),
            Err(obstacle) => return Ok(Some((Doubt::Undecided(obstacle.reason(sources)?), false))),
        }
        Ok(None)
    }

    fn add(&mut self, Visit { states, survey, ending }: Visit) -> Option<Cut> {
        let seen = || survey.values.iter().chain(self.range.iter().flatten());
        self.range = Some([seen().min(), seen().max()].map(|end| end.cloned().unwrap_or_default()));
        self.states += states;
        self.goals = self.goals.map(|goals| goals + survey.goals);
        self.moves.iter_mut().zip(survey.moves).for_each(|(total, more)| *total += more);
        match ending {
            Ending::Found(found) => self.refute(found, false),
            Ending::Finished => {}
            _ => return Some(if survey.met_wide_state { Cut::WideState } else { Cut::Limit }),
        }
        None
    }

    fn refute(&mut self, found: Counterexample, is_solved_for: bool) {
        if self.counterexample.as_ref().is_none_or(|(known, _)| known.names.len() > found.names.len()) {
            self.counterexample = Some((found, is_solved_for));
        }
    }
}
