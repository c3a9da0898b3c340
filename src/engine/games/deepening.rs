//! Runs a depth-first search once, or to one depth after another, and turns its last finished pass into an [`Outcome`].

use std::cmp::Ordering;

use super::game::{Game, Moves, Turn};
use super::halt::{Halt, Walked, line_names, replay};
use super::outcome::{Outcome, is_true_value};
use super::plan::{Method, Task};
use super::score::{Judged, Number, Payoff, Score};
use super::tie_break::{best_defence, ending_move, standing_among};
use super::walk::{UNLIMITED, Walk, Walker, below, depth_left};
use crate::engine::Ending;

/// Deepening with no depth limit stops here.
pub const MAX_DEEPENING: i32 = 1000;
const PROGRESS_MOVES: usize = 8;

/// The result of searching the root to one depth.
pub struct Pass<V> {
    pub judged: Judged<V>,
    /// It starts with a best move if a player is to move, but may end early.
    pub line: Vec<usize>,
}

pub trait DepthFirst<V: Score>: Walker<V> {
    fn pass(&mut self, root: &[u64], depth: i32) -> Walked<Pass<V>>;

    /// Keeps what the pass that has just finished saw.
    fn keep(&mut self, _outcome: &mut Outcome) {}

    /// Whether a search to depth 1 can go on past the root's children.
    fn first_pass_may_be_vast(&mut self) -> bool {
        self.walk().game.traits().has_chance
    }

    /// Stops recording, for searches that are no part of the answer.
    fn stop_recording(&mut self) {}
}

/// The last finished depth, its value and its line, for showing progress.
pub fn headline<V: Score>(game: &mut dyn Game<V>, root: &[u64], outcome: &Outcome) -> String {
    let shown = &outcome.line[..outcome.line.len().min(PROGRESS_MOVES)];
    let names = line_names(game, root, shown).unwrap_or_default();
    format!("depth {}: {}  {}", outcome.depth, outcome.value, names.join(" "))
}

/// A deadline implies `deepening`, so that there is an answer when it passes.
pub fn run<V: Score>(
    search: &mut impl DepthFirst<V>,
    &Task { root, depth, deadline, .. }: &Task<V>,
    method: Method,
    deepening: bool,
) -> Walked<Outcome> {
    let deepening = deepening || deadline.is_set();
    let limit = depth_left(depth);
    search.walk().forbids_cycles = limit == UNLIMITED && !deadline.is_set();
    let mut depth = if deepening { limit.min(1) } else { limit };
    let may_be_vast = search.first_pass_may_be_vast();
    search.walk().start_clock(deadline, may_be_vast);
    let (mut outcome, mut settled) = match run_pass(search, root, method, depth) {
        Ok(first) => first,
        Err(halt) => return part_of_pass(search.walk(), method, depth, halt),
    };
    search.walk().spared_nodes = 0;
    while depth < limit && !settled && !(limit == UNLIMITED && outcome.exact) {
        if limit == UNLIMITED && depth == MAX_DEEPENING && deadline.is_set() {
            outcome.ending = Ending::Time;
            break;
        } else if limit == UNLIMITED && depth == MAX_DEEPENING {
            // Deepening will not end by itself, and a search without a limit can say why.
            depth = UNLIMITED;
        } else {
            depth += 1;
        }
        let walk = search.walk();
        walk.progress.headline = headline(&mut *walk.game, root, &outcome);
        match run_pass(search, root, method, depth) {
            Ok(deeper) => (outcome, settled) = deeper,
            Err(halt) => {
                outcome.ending = halt.into_ending()?;
                outcome.exact = false;
                break;
            }
        }
    }
    let walk = search.walk();
    outcome.counts = walk.counts;
    outcome.has_close_call = walk.rounding.may_have_decided(!walk.leaves.estimates.is_empty());
    outcome.estimate_beats_win = walk.leaves.estimate_beating_win(walk.game.traits());
    if outcome.is_finished() {
        walk.forbids_cycles = false;
        search.stop_recording();
        let mut completed = complete_line(search, root, depth, limit, &mut outcome.line);
        if method == Method::Tuned && completed.is_ok() {
            completed = break_ties(search, root, depth, limit, &outcome.value, &mut outcome.line);
        }
        match completed {
            Err(halt) if !halt.is_paused() => return Err(halt),
            _ => {}
        }
    }
    Ok(outcome)
}

/// The best of the root's moves that were finished when the user or a limit stopped the first pass, if any was.
fn part_of_pass<V: Score>(walk: &mut Walk<V>, method: Method, depth: i32, halt: Halt) -> Walked<Outcome> {
    let finished = std::mem::take(&mut walk.finished);
    let best = finished.iter().reduce(|best, next| if next.value.beats(&best.value, next.mover) { next } else { best });
    let Some(best) = best.filter(|_| !halt.is_paused()).cloned() else { return Err(halt) };
    let depth_limited = depth != UNLIMITED;
    Ok(Outcome {
        ending: halt.into_ending()?,
        depth: if depth_limited { depth as usize } else { walk.deepest },
        depth_limited,
        counts: walk.counts,
        finished,
        ..Outcome::new(method, best.value, vec![best.ordinal])
    })
}

/// One pass, and whether a deeper one is bound to give the same value.
fn run_pass<V: Score>(
    search: &mut impl DepthFirst<V>,
    root: &[u64],
    method: Method,
    depth: i32,
) -> Walked<(Outcome, bool)> {
    let Pass { judged, line } = search.pass(root, depth)?;
    let walk = search.walk();
    let mut outcome = Outcome::new(method, judged.value.to_payoff(), line);
    outcome.rounded = walk.averaged && !matches!(outcome.value.first(), Number::Exact(_));
    outcome.exact = is_true_value(&judged, walk.game.traits()) && !outcome.rounded;
    outcome.depth_limited = depth != UNLIMITED;
    outcome.depth = if outcome.depth_limited { depth as usize } else { walk.deepest };
    search.keep(&mut outcome);
    Ok((outcome, judged.is_certain()))
}

/// Carries on a line that a table or a short cut ended early, by searching from its end. If deepening stopped at a
/// `depth` short of its `limit`, it did so because the value was certain, and the rest of the line must be too.
fn complete_line<V: Score>(
    search: &mut impl DepthFirst<V>,
    root: &[u64],
    mut depth: i32,
    mut limit: i32,
    line: &mut Vec<usize>,
) -> Walked<()> {
    let mut state = root.to_vec();
    let mut more = std::mem::take(line);
    while !more.is_empty() {
        state = replay(&mut *search.walk().game, &state, &more)?.swap_remove(more.len());
        (depth, limit) = more.iter().fold((depth, limit), |(depth, limit), _| (below(depth), below(limit)));
        line.append(&mut more);
        if limit <= 0 || !matches!(search.walk().game.expand(&state, &mut Moves::default())?, Turn::Player(_)) {
            break;
        }
        depth = depth.max(1);
        loop {
            let pass = search.pass(&state, depth).map_err(|halt| halt.through_line(line))?;
            let is_true = limit == UNLIMITED && is_true_value(&pass.judged, search.walk().game.traits());
            if depth >= limit || is_true || pass.judged.is_certain() {
                more = pass.line;
                break;
            }
            depth += 1;
        }
    }
    Ok(())
}

/// Changes a whole line that is worth `value`, so that the winner takes any win in one and the loser blocks any that
/// can be blocked. Deepening has done the second already, since it keeps the move that was best at the depth before.
fn break_ties<V: Score>(
    search: &mut impl DepthFirst<V>,
    root: &[u64],
    mut depth: i32,
    mut limit: i32,
    value: &Payoff,
    line: &mut Vec<usize>,
) -> Walked<()> {
    let mut score = V::from_payoff(value);
    let mut state = root.to_vec();
    let mut moves = Moves::default();
    let mut played = 0;
    while let Some(&chosen) = line.get(played)
        && let Turn::Player(mover) = search.walk().game.expand(&state, &mut moves)?
    {
        let seen = search.walk().leaves.endings.numbers();
        let game = &mut *search.walk().game;
        let best = match (standing_among(&score.to_payoff(), mover, game.traits(), seen), depth) {
            (Ordering::Greater, _) | (Ordering::Equal, UNLIMITED) => {
                ending_move(game, &moves, |result| *result == score).map(|ending| ending.unwrap_or(chosen))
            }
            (Ordering::Less, UNLIMITED) => {
                best_defence(search, &moves, mover, &score, chosen, |search, child, rest| {
                    Ok(search.pass(child, UNLIMITED)?.judged.value == rest)
                })
            }
            (Ordering::Less | Ordering::Equal, _) => Ok(chosen),
        };
        let best = best.map_err(|halt| halt.through_line(&line[..played]))?;
        if best != chosen {
            let mut rest = vec![best];
            complete_line(search, &state, depth, limit, &mut rest)
                .map_err(|halt| halt.through_line(&line[..played]))?;
            line.splice(played.., rest);
        }
        state = moves.child(best).to_vec();
        score = moves.without_reward(best, score)?;
        depth = below(depth);
        limit = below(limit);
        played += 1;
    }
    Ok(())
}
