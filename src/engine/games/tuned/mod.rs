//! The fast search. It closes in on the value with null-window questions (MTD), which a team of threads answers
//! through one table.
//!
//! Under a depth limit it deepens one move at a time. Without one, two searches take turns: the solver, which goes
//! to the end of the game, and a scout, which deepens. The scout gives the answer when time runs out, and sees a quick
//! forced win that the solver might take long to come upon.

mod history;
mod line;
mod quiescence;
mod table;
mod team;
mod worker;

use std::time::Instant;

use super::deepening::{MAX_DEEPENING, Reach, excuse, headline};
use super::game::Game;
use super::halt::{Walked, false_promise, replay};
use super::outcome::{Method, Outcome, Stop};
use super::score::{Number, Payoff, Score};
use super::walk::{UNLIMITED, Walker, depth_left};
use crate::base::Limits;
use line::Forcing;
use team::{Lens, Team};

/// The nodes of the first turn. Each later turn is twice as long.
const FIRST_TURN_NODES: u64 = if cfg!(test) { 64 } else { 1 << 13 };
/// How much shorter the scout's turns are than the solver's when there is no clock.
const SCOUT_SHARE: u64 = 32;
/// How much shorter the solver's turns are when the game has an estimate and there is a clock.
const SOLVER_SHARE: u64 = 4;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub quiescence: bool,
    pub table_bytes: usize,
    pub threads: usize,
    /// As in `Switches`. They apply only where the search falls back on alpha-beta.
    pub record: Option<usize>,
    pub list_leaves: bool,
}

/// What is known so far of the root's value at one depth, as ranks.
#[derive(Clone, Copy, Debug)]
struct Bracket {
    low: i64,
    high: i64,
    guess: i64,
    /// How far past the latest bound to ask next. It grows while the answers go the same way.
    stride: i64,
    /// The depth limit has played no part.
    settled: bool,
}

impl Bracket {
    fn new((low, high): (i64, i64), guess: i64) -> Bracket {
        Bracket { low, high, guess, stride: 0, settled: true }
    }

    fn pivot(&self) -> i64 {
        self.guess.clamp(self.low + 1, self.high)
    }

    fn narrow(&mut self, pivot: i64, rank: i64) {
        let stride = self.stride;
        self.stride = stride.saturating_mul(2).max(rank.saturating_sub(pivot).saturating_abs()).max(1);
        if rank >= pivot {
            self.low = rank;
            self.guess = rank.saturating_add(stride).min(rank.midpoint(self.high)).saturating_add(1);
        } else {
            self.high = rank;
            self.guess = rank.saturating_sub(stride).max(rank.midpoint(self.low).saturating_add(1));
        }
    }
}

/// Iterative deepening that can be paused and resumed.
struct Scout {
    depth: i32,
    bracket: Bracket,
    /// The last finished depth.
    outcome: Option<Outcome>,
    /// A deeper search is bound to give the same value.
    is_final: bool,
}

impl Scout {
    fn new(depth: i32, range: (i64, i64)) -> Scout {
        Scout { depth, bracket: Bracket::new(range, 0), outcome: None, is_final: false }
    }
}

struct Search<'a, V> {
    team: Team<V>,
    root: &'a [u64],
    /// The least and greatest true value, which include the 0 of endless play.
    range: (i64, i64),
    /// The same for values that rest on estimates.
    estimated_range: (i64, i64),
}

pub fn solve<V: Score>(
    game: &dyn Game<V>,
    root: &[u64],
    tuning: Tuning,
    reach: Reach,
    limits: &Limits,
) -> Walked<Outcome> {
    let mut search = Search::new(game, root, tuning, limits);
    let limit = depth_left(reach.depth);
    let mut scout = Scout::new(limit.min(1), search.estimated_range);
    search.team.walk().start_clock(reach.deadline(), tuning.quiescence);
    let finished = match limit {
        UNLIMITED => search.take_turns(&mut scout),
        _ => search.deepen_to(&mut scout, limit),
    };
    search.conclude(finished, scout, limit)
}

/// Deepens for about `nodes` nodes or until the value is exact, and gives the last finished depth. If the true `value`
/// is known, forcing it is enough.
pub fn look_ahead<V: Score>(
    game: &dyn Game<V>,
    root: &[u64],
    tuning: Tuning,
    nodes: u64,
    value: Option<&Number>,
    deadline: Option<Instant>,
    limits: &Limits,
) -> Walked<Option<Outcome>> {
    let mut search = Search::new(game, root, tuning, limits);
    search.team.walk().deadline = deadline;
    match value.map(rank::<V>) {
        Some(win @ 1..) => search.range.1 = win,
        Some(loss @ ..0) => search.range.0 = loss,
        Some(0) | None => {}
    }
    let mut scout = Scout::new(1, search.estimated_range);
    let looked = search.within(nodes, |search| search.deepen_until_exact(&mut scout));
    let finished = looked.map(|_| scout.outcome.clone()).transpose();
    finished.map(|finished| search.conclude(finished, scout, UNLIMITED)).transpose()
}

fn rank<V: Score>(number: &Number) -> i64 {
    V::from_payoff(&Payoff::One(number.clone())).rank()
}

impl<'a, V: Score> Search<'a, V> {
    fn new(game: &dyn Game<V>, root: &'a [u64], tuning: Tuning, limits: &Limits) -> Search<'a, V> {
        let everything = (i64::MIN, i64::MAX);
        let range = game
            .traits()
            .utility_range
            .as_ref()
            .map_or(everything, |(low, high)| (rank::<V>(low).min(0), rank::<V>(high).max(0)));
        let estimated_range = if game.traits().has_estimate { everything } else { range };
        Search { team: Team::new(game, tuning, limits), root, range, estimated_range }
    }

    /// The outcome with its counts. A search that was stopped falls back on the scout's last depth.
    fn conclude(&mut self, finished: Walked<Outcome>, scout: Scout, limit: i32) -> Walked<Outcome> {
        let mut outcome = match (finished, scout.outcome) {
            (Ok(outcome), _) => outcome,
            (Err(halt), Some(outcome)) => Outcome { stop: Some(excuse(halt)?), exact: false, ..outcome },
            (Err(halt), None) => return Err(halt),
        };
        outcome.counts = self.team.counts();
        outcome.table_bytes = self.team.table_bytes();
        if outcome.depth_limited && !(limit == UNLIMITED && outcome.exact) {
            outcome.estimate_beats_win = self.team.leaves().estimate_beating_win(self.team.game().traits());
        }
        Ok(outcome)
    }

    fn deepen_to(&mut self, scout: &mut Scout, limit: i32) -> Walked<Outcome> {
        loop {
            let outcome = self.deepen(scout)?;
            if scout.is_final || scout.depth > limit {
                return Ok(Outcome { depth: limit as usize, ..outcome });
            }
        }
    }

    fn take_turns(&mut self, scout: &mut Scout) -> Walked<Outcome> {
        let deadline = self.team.walk().deadline;
        let (scout_share, solver_share) = match deadline {
            Some(_) if self.team.game().traits().has_estimate => (1, SOLVER_SHARE),
            Some(_) => (SOLVER_SHARE, 1),
            None => (SCOUT_SHARE, 1),
        };
        if deadline.is_some() {
            self.deepen(scout)?;
            self.within(FIRST_TURN_NODES, |search| search.deepen_until_exact(scout))?;
        }
        let (preview, _) = self.team.preview(self.root, Lens::Full)?;
        let mut solver = Some(Bracket::new(self.range, 1.clamp(preview.low.min(preview.high), preview.high)));
        let mut turn = FIRST_TURN_NODES;
        loop {
            if let Some(bracket) = &mut solver {
                match self.within(turn / solver_share, |search| search.solve_fully(bracket)) {
                    Ok(Some(outcome)) => return Ok(outcome),
                    Ok(None) => {}
                    Err(halt) if halt.is_endless() && deadline.is_some() => solver = None,
                    Err(halt) => return Err(halt),
                }
            }
            if let Some(outcome) = self.within(turn / scout_share, |search| search.deepen_until_exact(scout))?.flatten()
            {
                return Ok(outcome);
            }
            if solver.is_none() && scout.depth > MAX_DEEPENING {
                return Ok(Outcome {
                    stop: Some(Stop::Time),
                    ..scout.outcome.take().expect("it has finished many depths")
                });
            }
            turn = turn.max(self.team.shortest_run()).saturating_mul(2);
        }
    }

    /// Does `work` for about `nodes` nodes, and gives nothing if that was not enough.
    fn within<T>(&mut self, nodes: u64, work: impl FnOnce(&mut Self) -> Walked<T>) -> Walked<Option<T>> {
        self.team.node_limit = self.team.counts().nodes.saturating_add(nodes);
        match work(self) {
            Err(halt) if halt.is_paused() && !self.team.is_out_of_time() => Ok(None),
            result => result.map(Some),
        }
    }

    fn solve_fully(&mut self, bracket: &mut Bracket) -> Walked<Outcome> {
        let value = self.close(bracket, UNLIMITED, Lens::Full)?;
        let (line, cyclic) = line::best_line(&mut self.team, self.root, UNLIMITED, value, Forcing::default())?;
        let traits = self.team.game().traits();
        Ok(Outcome {
            exact: true,
            depth: line.len(),
            cyclic,
            assumes_key: traits.key.is_some(),
            assumes_bounds: traits.bounds.is_some(),
            ..Outcome::new(Method::Tuned, V::from_rank(value).to_payoff(), line)
        })
    }

    fn deepen_until_exact(&mut self, scout: &mut Scout) -> Walked<Option<Outcome>> {
        while scout.depth <= MAX_DEEPENING && !scout.outcome.as_ref().is_some_and(|outcome| outcome.exact) {
            self.deepen(scout)?;
        }
        Ok(scout.outcome.clone().filter(|outcome| outcome.exact))
    }

    /// Finishes the scout's depth, and sets it to the next.
    fn deepen(&mut self, scout: &mut Scout) -> Walked<Outcome> {
        let depth = scout.depth;
        let value = self.close(&mut scout.bracket, depth, Lens::Estimates)?;
        let settled = scout.bracket.settled;
        let sure = [self.can_force(0, value, depth, settled)?, self.can_force(1, value, depth, settled)?];
        let (least, greatest) = self.range;
        // The winner is the one who can force a result that is not the worst there is for them.
        let winner = match sure {
            [true, _] if value > 0 || (value == greatest && value > least) => Some(0),
            [_, true] if value < 0 || (value == least && value < greatest) => Some(1),
            _ => None,
        };
        // No move can be worse than the worst result, so there is nothing to make sure of.
        let forcing = Forcing { sure: [sure[0] && value != least, sure[1] && value != greatest], winner };
        let (line, _) = line::best_line(&mut self.team, self.root, depth, value, forcing)?;
        let end = replay(self.team.game(), self.root, &line)?.swap_remove(line.len());
        let is_whole = self.team.game().ending(&end)?.is_some();
        let exact = (sure[0] || value == least) && (sure[1] || value == greatest) && (sure[0] || sure[1]);
        let outcome = Outcome {
            exact,
            depth: depth as usize,
            depth_limited: true,
            ..Outcome::new(Method::Tuned, V::from_rank(value).to_payoff(), line)
        };
        self.team.walk().ticker.headline = headline(self.team.game(), self.root, &outcome);
        self.team.walk().spared_nodes = 0;
        *scout = Scout {
            depth: depth + 1,
            bracket: Bracket::new(self.estimated_range, value),
            outcome: Some(outcome.clone()),
            is_final: is_whole && (sure == [true, true] || (exact && self.estimated_range == self.range)),
        };
        Ok(outcome)
    }

    /// Whether `player` can force `value` or better within `depth` with no help from an estimate. Asking outright makes
    /// `exact` the same whichever moves a search happened to try first.
    fn can_force(&mut self, player: usize, value: i64, depth: i32, settled: bool) -> Walked<bool> {
        let is_range_end = value == self.estimated_range.0 || value == self.estimated_range.1;
        if settled && !is_range_end {
            return Ok(true);
        }
        if self.team.leaves().endings.is_empty() {
            return Ok(false);
        }
        Ok(line::forces(&mut self.team, self.root, depth, player, value)?.is_some())
    }

    /// Asks questions until the bracket holds one value.
    fn close(&mut self, bracket: &mut Bracket, depth: i32, lens: Lens) -> Walked<i64> {
        let (preview, _) = self.team.preview(self.root, lens)?;
        if preview.is_over {
            self.team.walk().enter()?;
            return Ok(self.team.walk().ending(V::from_rank(preview.low)).value.rank());
        }
        while bracket.low < bracket.high {
            let pivot = bracket.pivot();
            let answer = self.team.ask(self.root, depth, lens, pivot)?;
            bracket.settled &= answer.settled;
            bracket.narrow(pivot, worker::confine(self.team.game(), self.root, &preview, answer.rank, pivot)?);
        }
        if bracket.low > bracket.high {
            return Err(false_promise(self.team.game().traits()).into());
        }
        Ok(bracket.low)
    }
}
