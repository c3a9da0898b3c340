//! A search from a finite start: breadth first, keeping only the most promising states of each depth.
//!
//! States are sets of bits over the cells that moves can reach. A run that never had to drop a state or a cell has seen
//! everything, so a wide enough one is also the proof that there is no play.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Outcome;
use crate::base::Limits;
use crate::engine::pegs::{Board, Cell, CellSet, Obstacle, Placement};
use crate::engine::{StateSet, Trail};

const FEWEST_CELLS: usize = 64;
const MOST_CELLS: usize = 1 << 12;
/// The depth that the budget is spread over when plays have no natural length.
const USUAL_DEPTH: u64 = 16;
/// Where pegs can multiply or roam for ever, each state that is kept has about this many times as many children.
const ENDLESS_STATE_COST: u64 = 16;
/// The cost of a state looks at no more than this many of the goal's cells.
const MAX_TARGETS: usize = 256;

/// What a move does in one word of a state: the bits that it looks at, those that must be set, and those that it flips.
#[derive(Clone, Copy, Default)]
struct Mask {
    word: usize,
    seen: u64,
    set: u64,
    flips: u64,
}

/// A placement, by the numbers of its cells.
struct Move {
    placement: Placement,
    masks: SmallVec<[Mask; 1]>,
    cost: f64,
    /// Whether it needs a cell that the window left out.
    leaves_window: bool,
}

impl Move {
    /// Makes the move, or takes it back.
    #[inline]
    fn flip(&self, state: &mut [u64]) {
        self.masks.iter().for_each(|mask| state[mask.word] ^= mask.flips);
    }
}

/// The cells that pegs can reach, or as many of the nearest as were wanted, and the moves among them.
#[derive(Default)]
struct Window {
    cells: Vec<Cell>,
    numbers: FxHashMap<Cell, usize>,
    placements: Vec<Placement>,
}

impl Window {
    fn new(board: &Board, start: &CellSet, most: usize, limits: &Limits) -> Result<Window, Obstacle> {
        let mut window = Window::default();
        let mut seen = FxHashSet::default();
        let mut waiting: VecDeque<Cell> = start.iter().cloned().collect();
        while let Some(cell) = waiting.pop_front() {
            limits.check()?;
            if window.numbers.contains_key(&cell) || window.cells.len() >= most {
                continue;
            }
            window.numbers.insert(cell.clone(), window.cells.len());
            for placement in board.placements_through(&cell, |rewrite| rewrite.cells())? {
                let placed = board.placed(&placement)?;
                let can_play = placed.taken.iter().chain(&placed.kept).all(|cell| window.numbers.contains_key(cell));
                if can_play && seen.insert(placement.clone()) {
                    waiting.extend(placed.given);
                    window.placements.push(placement);
                }
            }
            window.cells.push(cell);
        }
        Ok(window)
    }

    fn bits(&self, mut is_set: impl FnMut(&Cell) -> Result<bool, Obstacle>) -> Result<Vec<u64>, Obstacle> {
        let mut words = vec![0; self.cells.len().div_ceil(64)];
        for (number, cell) in self.cells.iter().enumerate() {
            words[number / 64] |= u64::from(is_set(cell)?) << (number % 64);
        }
        Ok(words)
    }

    /// What a peg on each cell counts against a state. Pegs that must go should keep together near the goal's cells,
    /// and the others should come as near to those as they can.
    fn costs(&self, board: &Board, unmet: &CellSet) -> Result<Vec<f64>, Obstacle> {
        let mut targets = Vec::new();
        for cell in unmet.iter().chain(&self.cells) {
            if targets.len() < MAX_TARGETS && board.fill.holds_at(cell)? {
                targets.push(cell);
            }
        }
        let cost = |cell: &Cell| {
            let squared = |target: &&Cell| cell.iter().zip(*target).map(|(a, b)| (a.abs_diff(*b) as f64).powi(2)).sum();
            let nearest = targets.iter().map(squared).reduce(f64::min);
            Ok(match board.clear.holds_at(cell)? {
                true => 1.0 + nearest.unwrap_or(0.0),
                false => nearest.map_or(0.0, |squared| -1.0 / (1.0 + squared)),
            })
        };
        self.cells.iter().map(cost).collect()
    }

    fn moves(&self, board: &Board, costs: &[f64]) -> Result<Vec<Move>, Obstacle> {
        let number = |placement: &Placement| {
            let placed = board.placed(placement)?;
            let mut made =
                Move { placement: placement.clone(), masks: SmallVec::new(), cost: 0.0, leaves_window: false };
            for (cell, change) in placed.changes() {
                let Some(&number) = self.numbers.get(cell) else {
                    made.leaves_window = true;
                    continue;
                };
                let (word, bit) = (number / 64, 1 << (number % 64));
                let place = made.masks.iter().position(|mask| mask.word == word).unwrap_or(made.masks.len());
                made.masks.resize(made.masks.len().max(place + 1), Mask { word, ..Mask::default() });
                let mask = &mut made.masks[place];
                mask.seen |= bit;
                mask.set |= bit * u64::from(change != 1);
                mask.flips |= bit * u64::from(change != 0);
                made.cost += f64::from(change) * costs[number];
            }
            Ok(made)
        };
        self.placements.iter().map(number).collect()
    }
}

/// Finds the moves that can be made in a state without trying them all.
struct MoveIndex {
    /// For each cell, the moves that need it full and no earlier cell; then those that need none.
    by_cell: Vec<Vec<u32>>,
}

impl MoveIndex {
    fn new(moves: &[Move], words: usize) -> MoveIndex {
        let mut by_cell = vec![Vec::new(); 64 * words + 1];
        for (number, listed) in (0..).zip(moves) {
            let needed = listed.masks.iter().filter(|mask| mask.set != 0);
            let first = needed.map(|mask| 64 * mask.word + mask.set.trailing_zeros() as usize).min();
            by_cell[first.unwrap_or(64 * words)].push(number);
        }
        MoveIndex { by_cell }
    }

    fn playable(&self, moves: &[Move], state: &[u64], playable: &mut Vec<u32>) {
        let is_playable =
            |number: &&u32| moves[**number as usize].masks.iter().all(|it| state[it.word] & it.seen == it.set);
        playable.clear();
        playable.extend(self.by_cell[64 * state.len()].iter().filter(is_playable));
        for (word, mut bits) in state.iter().copied().enumerate() {
            while bits != 0 {
                playable.extend(self.by_cell[64 * word + bits.trailing_zeros() as usize].iter().filter(is_playable));
                bits &= bits - 1;
            }
        }
    }

    /// The first move that leads from one state to the other.
    fn between(&self, moves: &[Move], from: &[u64], to: &[u64]) -> Placement {
        let mut playable = Vec::new();
        self.playable(moves, from, &mut playable);
        let made = playable.iter().map(|&number| &moves[number as usize]).find(|made| {
            let mut state = from.to_vec();
            made.flip(&mut state);
            !made.leaves_window && state == to
        });
        made.expect("the search made such a move").placement.clone()
    }
}

/// Keeps about `budget` words of states at the most, and says how many states it kept.
pub(super) fn search(
    board: &Board,
    start: &CellSet,
    unmet: &CellSet,
    budget: u64,
    limits: &Limits,
) -> Result<(Outcome, u64), Obstacle> {
    let from_nothing =
        board.rewrites.iter().any(|it| it.taken.is_empty() && it.kept.is_empty() && !it.given.is_empty());
    let window = match &board.listed {
        Some(cells) if cells.len() <= MOST_CELLS && from_nothing => Window::new(board, cells, cells.len(), limits)?,
        _ if from_nothing || start.len() > MOST_CELLS => return Ok((Outcome::Budget, 0)),
        Some(_) => Window::new(board, start, MOST_CELLS, limits)?,
        None => {
            let room = (budget.isqrt() as usize / 4).clamp(FEWEST_CELLS, MOST_CELLS);
            Window::new(board, start, (start.len() + room).next_multiple_of(64), limits)?
        }
    };
    let moves = window.moves(board, &window.costs(board, unmet)?)?;
    let goal_is_inside = unmet.iter().all(|cell| window.numbers.contains_key(cell));
    let fill = window.bits(|cell| board.fill.holds_at(cell))?;
    let clear = window.bits(|cell| board.clear.holds_at(cell))?;
    let is_goal = |state: &[u64]| {
        goal_is_inside && state.iter().zip(&fill).zip(&clear).all(|((it, fill), clear)| it & (fill | clear) == *fill)
    };
    let reduces = board.least_reduction() > 0;
    let depth = if reduces { start.len() as u64 / 3 + 1 } else { USUAL_DEPTH };
    let is_endless = board.listed.is_none() && !reduces;
    let budget = budget / fill.len().max(1) as u64 / if is_endless { ENDLESS_STATE_COST } else { 1 };
    let width = (budget / depth).max(1) as usize;
    let (index, mut playable) = (MoveIndex::new(&moves, fill.len()), Vec::new());

    let mut kept = Trail::default();
    let mut state = window.bits(|cell| Ok(start.has(cell)))?;
    kept.reach(&state, None, limits)?;
    if is_goal(&state) {
        return Ok((Outcome::Found(Vec::new()), 1));
    }
    let mut layer = vec![(0.0, 0)];
    let mut is_complete = true;
    while !layer.is_empty() && kept.states.len() as u64 <= budget.saturating_mul(if reduces { 3 } else { 1 }) {
        let mut children = StateSet::default();
        let mut candidates: Vec<(f64, u32, u32)> = Vec::new();
        for &(cost, parent) in &layer {
            limits.check()?;
            state.copy_from_slice(kept.states.get(parent));
            index.playable(&moves, &state, &mut playable);
            for &number in &playable {
                let next = &moves[number as usize];
                if next.leaves_window {
                    is_complete = false;
                    continue;
                }
                next.flip(&mut state);
                if is_goal(&state) {
                    let path: Vec<&[u64]> = kept.path_to(parent).into_iter().map(|it| kept.states.get(it)).collect();
                    let line = path.windows(2).map(|step| index.between(&moves, step[0], step[1]));
                    let line = line.chain([next.placement.clone()]).collect();
                    return Ok((Outcome::Found(line), kept.states.len() as u64));
                }
                // Where every move removes pegs, a state seldom comes back at another depth.
                if (reduces || kept.states.find(&state).is_none())
                    && let (child, true) = children.insert(&state, limits)?
                {
                    candidates.push((cost + next.cost, child as u32, parent as u32));
                }
                next.flip(&mut state);
            }
        }
        if candidates.len() > width {
            is_complete = false;
            candidates.select_nth_unstable_by(width, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            candidates.truncate(width);
        }
        layer.clear();
        for (cost, child, parent) in candidates {
            if let (number, true) = kept.reach(children.get(child as usize), Some(parent as usize), limits)? {
                layer.push((cost, number));
            }
        }
        limits.progress(|| (format!("{} positions, up to {width} at each depth", kept.states.len()), None));
    }
    Ok((if is_complete && layer.is_empty() { Outcome::Finished } else { Outcome::Budget }, kept.states.len() as u64))
}
