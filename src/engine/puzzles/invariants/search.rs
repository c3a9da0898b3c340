//! What the families share: a sample of play, the facts proved so far, and the questions that they ask.

use std::collections::BTreeSet;

use num_traits::Zero;
use rustc_hash::FxHashSet;

use super::{Fact, Point, System, Transition};
use crate::base::{Fallible, Limits};
use crate::engine::puzzles::linear::{Arithmetic, Budget, Formula, Linear, Solution, Stop};

/// The sample of play tries about this many moves, from between so few and so many states.
const SAMPLED_MOVES: usize = 2000;
const SAMPLED_STATES: [usize; 2] = [6, 200];
/// A sampled state is not played on once it has a number of more bits.
const MOST_SAMPLED_BITS: u64 = 100;
/// How many facts a family may add in one turn, one goal at a time.
const MOST_GOALS: usize = 24;

/// A state that meets what was assumed, and the states after its moves, of which one breaks what was guessed.
pub struct Escape {
    pub from: Point,
    pub to: Vec<Point>,
}

pub fn difference(to: &Point, from: &Point) -> Point {
    to.iter().zip(from).map(|(to, from)| to - from).collect()
}

pub struct Search<'a> {
    pub arithmetic: &'a mut Arithmetic,
    pub system: &'a System,
    pub limits: &'a Limits,
    /// Reachable states, and the changes that moves between them made.
    pub samples: Vec<Point>,
    pub changes: BTreeSet<Point>,
    pub has_met_goal: bool,
    /// The terms that the rules compare with 0.
    pub comparisons: Vec<Linear>,
    pub known: Vec<Fact>,
    steps: u64,
    budget: Budget<'a>,
    /// The move that last broke a guess. The next search starts there, since the earlier ones did not.
    suspect: usize,
}

impl<'a> Search<'a> {
    pub fn new(arithmetic: &'a mut Arithmetic, system: &'a System, steps: u64, limits: &'a Limits) -> Fallible<Self> {
        let mut search = Search {
            comparisons: arithmetic.comparisons().cloned().collect(),
            arithmetic,
            system,
            limits,
            samples: vec![system.start.clone()],
            changes: BTreeSet::new(),
            has_met_goal: false,
            known: Vec::new(),
            steps,
            budget: Budget::new(steps, limits),
            suspect: 0,
        };
        search.sample()?;
        Ok(search)
    }

    pub fn dimension(&self) -> usize {
        self.system.before.len()
    }

    /// Plays on from the oldest state and from one of the newest in turn, so as to go both wide and deep.
    fn sample(&mut self) -> Fallible<()> {
        let System { before, start, moves, goal, .. } = self.system;
        let mut seen = FxHashSet::from_iter([start.clone()]);
        let mut waiting = vec![start.clone()];
        for turn in 0..(SAMPLED_MOVES / moves.len().max(1)).clamp(SAMPLED_STATES[0], SAMPLED_STATES[1]) {
            self.limits.check()?;
            let Some(newest) = waiting.len().checked_sub(1) else { break };
            let place = if turn % 2 == 0 { 0 } else { newest.saturating_sub(turn * turn / 8 % moves.len().max(1)) };
            let state = waiting.remove(place);
            let variables = before.iter().map(|coordinate| coordinate.terms()[0].0);
            let solution = self.arithmetic.evaluate(variables.zip(state.iter().cloned()));
            self.has_met_goal |= solution.holds(*goal);
            for next in self.escape_at(&solution).to {
                self.changes.insert(difference(&next, &state));
                if seen.insert(next.clone()) {
                    waiting.extend(next.iter().all(|number| number.bits() <= MOST_SAMPLED_BITS).then(|| next.clone()));
                    self.samples.push(next);
                }
            }
        }
        self.changes.retain(|change| !change.iter().all(Zero::is_zero));
        Ok(())
    }

    fn escape_at(&self, solution: &Solution) -> Escape {
        let point = |state: &[Linear]| state.iter().map(|term| solution.value(term)).collect();
        let made = self.system.moves.iter().filter(|it| solution.holds(it.allowed));
        Escape { from: point(&self.system.before), to: made.map(|it| point(&it.after)).collect() }
    }

    /// Does some work with a budget of its own, and gives nothing if that runs out.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Stop>) -> Fallible<Option<T>> {
        self.budget = Budget::new(self.steps, self.limits);
        match work(self) {
            Ok(result) => Ok(Some(result)),
            Err(Stop::Spent) => Ok(None),
            Err(Stop::Fault(fault)) => Err(fault),
        }
    }

    /// Counts work that is done outside the decision procedure.
    pub fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.budget.spend(steps)
    }

    fn satisfy(&mut self, parts: impl IntoIterator<Item = Formula>) -> Result<Option<Solution>, Stop> {
        let formula = self.arithmetic.all(parts);
        if formula == Formula::FALSE { Ok(None) } else { self.arithmetic.satisfy(formula, &mut self.budget) }
    }

    /// That the state is possible, and meets the known facts and these.
    fn assuming(&mut self, more: &[Fact]) -> Formula {
        let facts = Fact::all(self.arithmetic, self.known.iter().chain(more), &self.system.before);
        self.arithmetic.and(facts, self.system.possible)
    }

    /// A goal that meets the known facts.
    pub fn goal_left(&mut self) -> Result<Option<Point>, Stop> {
        self.goal_meeting(&[])
    }

    pub fn goal_meeting(&mut self, more: &[Fact]) -> Result<Option<Point>, Stop> {
        let assumed = self.assuming(more);
        Ok(self.satisfy([assumed, self.system.goal])?.map(|solution| self.escape_at(&solution).from))
    }

    /// Gives `refute` one goal after another, while it finds facts that rule them out.
    pub fn against_goals(
        &mut self,
        mut refute: impl FnMut(&mut Self, &Point) -> Result<Vec<Fact>, Stop>,
    ) -> Result<(), Stop> {
        for _ in 0..MOST_GOALS {
            let Some(goal) = self.goal_left()? else { break };
            let facts = refute(self, &goal)?;
            if facts.is_empty() {
                break;
            }
            self.learn(facts);
        }
        Ok(())
    }

    pub fn learn(&mut self, facts: Vec<Fact>) {
        for fact in facts {
            if !self.known.contains(&fact) {
                self.known.push(fact);
            }
        }
    }

    /// A move that breaks one of the guesses, from a state that meets the known facts and those that are `assumed`.
    pub fn escape(&mut self, assumed: &[Fact], guesses: &[Fact]) -> Result<Option<Escape>, Stop> {
        let System { before, moves, .. } = self.system;
        let assumed = self.assuming(assumed);
        let work = guesses.iter().flat_map(Fact::forms).map(|form| form.0.len()).sum();
        for place in (self.suspect..moves.len()).chain(0..self.suspect) {
            self.spend(work)?;
            let Transition { allowed, after } = &moves[place];
            for guess in guesses {
                let is_broken = guess.is_broken_by(self.arithmetic, before, after);
                // Most guesses are kept whatever is assumed, and that is the much smaller question.
                let is_kept = |search: &mut Self| Ok::<_, Stop>(search.satisfy([*allowed, is_broken])?.is_none());
                if is_broken == Formula::FALSE || matches!(guess, Fact::Conserved { .. }) && is_kept(self)? {
                    continue;
                }
                if let Some(solution) = self.satisfy([assumed, *allowed, is_broken])? {
                    self.suspect = place;
                    return Ok(Some(self.escape_at(&solution)));
                }
            }
        }
        Ok(None)
    }

    /// The known facts, which rule out every goal, less as many as can be spared.
    pub fn needed_facts(&mut self) -> Fallible<Vec<Fact>> {
        let mut needed = std::mem::take(&mut self.known);
        self.attempt(|search| {
            // Whole runs of facts go at once if they can, and then ever shorter ones.
            let mut run = needed.len();
            while run > 0 {
                let mut end = needed.len();
                while end > 0 {
                    let first = end.saturating_sub(run);
                    let rest = [&needed[..first], &needed[end..]].concat();
                    if search.goal_meeting(&rest)?.is_none() && search.escape(&rest, &rest)?.is_none() {
                        needed = rest;
                    }
                    end = first;
                }
                run = if run == 1 { 0 } else { run.div_ceil(2) };
            }
            Ok(())
        })?;
        Ok(needed)
    }
}
