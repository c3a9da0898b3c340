//! Retrograde analysis of a two-player game without chance or rewards, which runs the rules once for each state.
//!
//! Each result is walked back from its endings, a winner's best result first, one move at a time. The winner's state
//! is solved by its first child that is, and the loser's by its last. So the step at which a state is solved is its
//! distance, and what is never solved is a draw.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::super::game::{Game, Moves, Turn};
use super::super::halt::{Halt, Halted, Reason, Walked};
use super::super::plan::Task;
use super::super::score::{Number, Payoff};
use super::super::tie_break::{draw_value, verdict};
use super::numbering::Numbering;
use super::parents::Parents;
use super::{NONE, Tablebase, Worth};
use crate::base::{Deadline, Fallible, Fault, Limits, counted};

/// A count of moves shares a word with the mover, who is its lowest bit.
const ONE_MOVE: u32 = 2;
/// It is added to a distance, to tell it from such a count.
const SOLVED: u32 = 1 << 31;
/// How many states have their parents found together.
const BATCH: usize = 64;

/// A utility as the key of a map.
#[derive(PartialEq)]
struct Utility(Number);

impl Eq for Utility {}

impl Ord for Utility {
    fn cmp(&self, other: &Utility) -> Ordering {
        self.0.partial_cmp(&other.0).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Utility {
    fn partial_cmp(&self, other: &Utility) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

struct Solver<'a> {
    states: Numbering,
    parents: Parents,
    /// For each state, its mover and how many of its moves are open. Once it is solved, its distance.
    cells: Vec<u32>,
    /// The states where the game is over, by their utility.
    endings: BTreeMap<Utility, Vec<u32>>,
    /// Those of the children or the parents in hand.
    numbers: Vec<u32>,
    deadline: Deadline,
    limits: &'a Limits,
}

pub fn solve(starts: &[&[u64]], task: &mut Task<Payoff>) -> Walked<Tablebase> {
    let mut solver = Solver {
        states: Numbering::default(),
        parents: Parents::new(task.root.len()),
        cells: Vec::new(),
        endings: BTreeMap::new(),
        numbers: Vec::new(),
        deadline: task.deadline,
        limits: task.limits,
    };
    let solved = solver.explore(starts, task.game).and_then(|()| solver.walk_back(task.game));
    solved.map_err(|halt| halt.after_finding(solver.states.len()))
}

impl Solver<'_> {
    fn poll(&mut self) -> Walked<()> {
        self.limits.check()?;
        if self.deadline.poll() { Err(Halted::new(Reason::Paused)) } else { Ok(()) }
    }

    fn explore(&mut self, starts: &[&[u64]], game: &mut dyn Game<Payoff>) -> Walked<()> {
        starts.iter().try_for_each(|start| self.states.insert(start, self.limits).map(drop))?;
        let starts = self.states.len();
        let (mut moves, mut state) = (Moves::default(), Vec::new());
        while self.cells.len() < self.states.len() {
            self.poll()?;
            self.limits.progress(|| (format!("{} found", counted(self.states.len(), "state")), None));
            let number = self.cells.len();
            state.clear();
            state.extend(self.states.get(number).iter().copied());
            let cell = self
                .expand(number, &state, &mut moves, game)
                .map_err(|fault| self.blame(number, starts, fault, game))?;
            self.cells.push(cell);
        }
        Ok(())
    }

    /// Adds a state's moves, and gives its cell.
    fn expand(
        &mut self,
        number: usize,
        state: &[u64],
        moves: &mut Moves,
        game: &mut dyn Game<Payoff>,
    ) -> Fallible<u32> {
        let Turn::Player(mover) = game.expand(state, moves)? else {
            let utility = Utility(game.utility(state)?.first().clone());
            self.endings.entry(utility).or_default().push(number as u32);
            return Ok(0);
        };
        let counted = match *state {
            // With their length known, the loops over the states' words are compiled away.
            [word] if moves.words.len() == moves.len() && moves.list.iter().all(|entry| entry.end > entry.start) => {
                self.add_moves(number, [word], moves.words.iter().map(|&child| [child]))?
            }
            _ => self.add_moves(number, state, (0..moves.len()).map(|ordinal| moves.child(ordinal)))?,
        };
        Ok(mover as u32 + ONE_MOVE * counted)
    }

    /// Gives how many of the moves to `children` will be walked back.
    #[inline(never)]
    fn add_moves<S: AsRef<[u64]>>(
        &mut self,
        parent: usize,
        from: S,
        children: impl ExactSizeIterator<Item = S> + Clone,
    ) -> Fallible<u32> {
        self.states.insert_all(children.clone(), &mut self.numbers, self.limits)?;
        self.parents.add((parent, from), self.numbers.iter().copied().zip(children), self.states.len())
    }

    /// Gives `fault` a shortest line to the state `number` from one of the first `starts` states, unless it is
    /// a limit that the table as a whole has met.
    #[cold]
    fn blame(&mut self, number: usize, starts: usize, fault: Fault, game: &mut dyn Game<Payoff>) -> Halt {
        if fault.is_stop() && !self.limits.is_rule_to_blame() {
            return fault.into();
        }
        let mut path = vec![number];
        while let Some(&child) = path.last().filter(|&&child| child >= starts) {
            self.parents.of(&[child as u32], &self.states, &mut self.numbers);
            path.push(self.numbers.iter().map(|&parent| parent as usize).fold(child, usize::min));
        }
        let state = |number: usize| self.states.get(number);
        let halt = path
            .windows(2)
            .fold(Halt::from(fault), |halt, step| halt.through_child(game, state(step[1]), state(step[0])));
        let start = path[path.len() - 1];
        halt.starting_at(start, state(start))
    }

    /// Whether some states are left after taking away, again and again, those that have no move to one that is left.
    fn is_cyclic(&mut self) -> Walked<bool> {
        let mut open = self.cells.clone();
        let mut gone: Vec<u32> = self.endings.values().flatten().copied().collect();
        let mut left = open.len();
        while !gone.is_empty() {
            self.poll()?;
            let rest = gone.len().saturating_sub(BATCH);
            left -= gone.len() - rest;
            self.parents.of(&gone[rest..], &self.states, &mut self.numbers);
            gone.truncate(rest);
            for &parent in &self.numbers {
                open[parent as usize] -= ONE_MOVE;
                gone.extend((open[parent as usize] < ONE_MOVE).then_some(parent));
            }
        }
        Ok(left > 0)
    }

    fn walk_back(&mut self, game: &dyn Game<Payoff>) -> Walked<Tablebase> {
        self.limits.reserve(self.states.len(), size_of::<u32>())?;
        let is_cyclic = self.is_cyclic()?;
        let draw = draw_value(game.traits(), is_cyclic);
        let worth = |value: Number| {
            let value = Payoff::One(value);
            Worth { verdict: verdict(&value, &draw), value, is_rounded: false, error_bound: None }
        };
        let endings = self.endings.values().map(Vec::len).sum();
        let results = std::mem::take(&mut self.endings).into_iter().map(|(utility, states)| (worth(utility.0), states));
        let (wins, others): (Vec<_>, Vec<_>) = results.partition(|(worth, _)| worth.verdict.is_gt());
        let losses = others.into_iter().filter(|(worth, _)| worth.verdict.is_lt());

        let mut worths = vec![worth(draw.clone())];
        let mut worth_of = vec![0; self.states.len()];
        for (worth, states) in wins.into_iter().rev().chain(losses) {
            self.spread(states, u32::from(worth.verdict.is_lt()), worths.len() as u32, &mut worth_of)?;
            worths.push(worth);
        }
        let mut distances = std::mem::take(&mut self.cells);
        distances.iter_mut().for_each(|cell| *cell = cell.checked_sub(SOLVED).unwrap_or(NONE));
        let states = std::mem::take(&mut self.states);
        Ok(Tablebase { states, worths, worth_of, distances, best_moves: Vec::new(), endings, is_cyclic })
    }

    /// Gives `worth` to the `solved` endings, and to all states from which `winner` can force that or a result before
    /// it. The others keep the worth 0, which is the place of the draw.
    fn spread(&mut self, mut solved: Vec<u32>, winner: u32, worth: u32, worth_of: &mut [u32]) -> Walked<()> {
        for &ending in &solved {
            (worth_of[ending as usize], self.cells[ending as usize]) = (worth, SOLVED);
        }
        let mut distance = 0;
        while !solved.is_empty() {
            distance += 1;
            self.limits.progress(|| (format!("states at a distance of {distance}"), None));
            // In order, they read memory in order.
            solved.sort_unstable();
            for children in std::mem::take(&mut solved).chunks(BATCH) {
                self.poll()?;
                self.parents.of(children, &self.states, &mut self.numbers);
                // Those that are solved now move to the front, with no branch on what is read.
                let mut found = 0;
                for place in 0..self.numbers.len() {
                    let parent = self.numbers[place];
                    let cell = &mut self.cells[parent as usize];
                    let is_open = *cell < SOLVED;
                    let less = *cell - ONE_MOVE * u32::from(is_open);
                    let is_solved = is_open & ((less % ONE_MOVE == winner) | (less < ONE_MOVE));
                    *cell = std::hint::select_unpredictable(is_solved, SOLVED + distance, less);
                    self.numbers[found] = parent;
                    found += usize::from(is_solved);
                }
                for &parent in &self.numbers[..found] {
                    worth_of[parent as usize] = worth;
                    self.states.retire(parent as usize);
                }
                solved.extend_from_slice(&self.numbers[..found]);
            }
        }
        Ok(())
    }
}
