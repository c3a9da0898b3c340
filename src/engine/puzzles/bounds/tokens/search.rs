//! One iteration of IDA*, on the coordinates of the databases.

use std::hint::select_unpredictable;

use super::TokenSolver;
use super::database::Coordinate;
use super::databases::Sum;
use super::sequences::Transition;
use crate::base::{Fault, grouped};
use crate::engine::puzzles::bounds::{Allowance, DEAD_END, MAX_CELLS, TokenState};

/// The most moves of a line. A puzzle that needs more is left to a search that remembers states.
const MAX_DEPTH: usize = 2000;
const STATES_BETWEEN_POLLS: u64 = 1 << 16;
/// How finely the costs beyond the threshold are counted.
const BUCKETS: usize = 64;
/// A bound of this much comes from a dead end, in whatever parts it was counted.
const LEAST_DEAD_END: u64 = DEAD_END >> 4;

/// Why an iteration ended early.
pub enum Exit {
    /// The line that it has is known to be a cheapest.
    Solved,
    /// It has generated as many states as it was to.
    Paused,
    GaveUp,
    Stopped(Fault),
}

#[derive(Clone, Copy)]
struct Ply {
    tokens: [u8; MAX_CELLS],
    control: usize,
    cost: u64,
    gaps: usize,
    /// Where they begin in the iteration's.
    coordinates: usize,
}

#[derive(Clone, Copy, Default)]
struct Child {
    transition: Transition,
    cost: u64,
    bound: u64,
    gaps: usize,
    coordinates: usize,
}

/// The bounds of the lines that were cut off.
struct Beyond {
    least: u64,
    /// How many were in each bucket past the threshold. The last has all the others.
    counts: [u64; BUCKETS],
    bucket_bits: u32,
}

impl Beyond {
    /// Gives the children that are within the threshold, in their order. Whether one is cannot be predicted, so nothing
    /// branches on it.
    #[inline]
    fn cut_off<'c>(&mut self, children: &'c mut [Child], threshold: u64) -> &'c mut [Child] {
        let mut kept = 0;
        for place in 0..children.len() {
            let child = children[place];
            let excess = (child.cost + child.bound).wrapping_sub(threshold + 1);
            let is_kept = child.cost + child.bound <= threshold;
            self.least = self.least.min(select_unpredictable(is_kept, u64::MAX, child.cost + child.bound));
            self.counts[((excess >> self.bucket_bits) as usize).min(BUCKETS - 1)] += 1;
            children[kept] = child;
            kept += usize::from(is_kept);
        }
        &mut children[..kept]
    }
}

/// One of the bounds, of which the greatest counts.
#[derive(Clone, Copy)]
struct Lookup<'a> {
    sum: &'a Sum,
    /// By control, the number of each move's image, if it is the state's image that is looked up.
    images: Option<&'a [Vec<u32>]>,
}

pub struct Iteration<'a, 'b> {
    solver: &'a TokenSolver,
    lookups: Vec<Lookup<'a>>,
    allowance: &'a mut Allowance<'b>,
    path: Vec<Ply>,
    /// Room for the most moves, for each ply.
    children: Vec<Child>,
    /// `width` for the start, and for each child.
    coordinates: Vec<Coordinate>,
    width: usize,
    /// No line costs less.
    pub floor: u64,
    /// Dearer lines are cut off.
    threshold: u64,
    pub generated: u64,
    pub expanded: u64,
    pause_at: u64,
    poll_at: u64,
    /// The cheapest line so far, and its cost.
    pub best: Option<(Vec<TokenState>, u64)>,
    beyond: Beyond,
}

impl<'a, 'b> Iteration<'a, 'b> {
    /// `None` if the databases do not cover the start.
    pub fn new(solver: &'a TokenSolver, start: &TokenState, allowance: &'a mut Allowance<'b>) -> Option<Self> {
        let mut lookups: Vec<Lookup> = solver.sums.iter().map(|sum| Lookup { sum, images: None }).collect();
        let mirrored = solver.mirror.iter().zip(solver.sums.last());
        lookups.extend(mirrored.map(|(mirror, sum)| Lookup { sum, images: Some(&mirror.moves) }));
        let gaps = solver.gaps.as_ref().map_or(0, |gaps| gaps.count(&start.tokens));
        let mut floor = solver.gaps.as_ref().map_or(0, |it| it.costs[gaps]);
        let image = solver.mirror.as_ref().map(|mirror| mirror.image(start));
        let mut coordinates = Vec::new();
        for Lookup { sum, images } in &lookups {
            let state = images.and(image.as_ref()).unwrap_or(start);
            let located = sum.databases.iter().map(|it| it.locate(&solver.board, state)).collect::<Option<Vec<_>>>()?;
            floor = floor.max(sum.bound(located.iter().map(|(_, entry)| entry).sum()));
            coordinates.extend(located.iter().map(|(coordinate, _)| coordinate));
        }
        let mut tokens = [0; MAX_CELLS];
        tokens[..start.tokens.len()].copy_from_slice(&start.tokens);
        Some(Iteration {
            solver,
            lookups,
            allowance,
            path: vec![Ply { tokens, control: start.control, cost: 0, gaps, coordinates: 0 }],
            children: Vec::new(),
            width: coordinates.len(),
            coordinates,
            floor,
            threshold: 0,
            generated: 0,
            expanded: 0,
            pause_at: 0,
            poll_at: 0,
            best: None,
            beyond: Beyond {
                least: 0,
                counts: [0; BUCKETS],
                bucket_bits: (2 * solver.board.dearest_move / BUCKETS as u64 + 1).next_power_of_two().ilog2(),
            },
        })
    }

    /// Deepens until `best` is a cheapest line or there is none, or until `pause_at` states have been generated in all.
    pub fn run(&mut self, pause_at: u64) -> Result<(), Exit> {
        self.pause_at = pause_at;
        self.threshold = self.floor;
        if self.solver.board.table.is_goal(self.path[0].control, &self.path[0].tokens) {
            return self.found(0);
        }
        while self.best.is_none() && self.floor < LEAST_DEAD_END {
            (self.beyond.least, self.beyond.counts) = (u64::MAX, [0; BUCKETS]);
            let before = self.expanded;
            self.poll()?;
            self.descend(0, self.path[0].control as u32)?;
            self.floor = self.beyond.least;
            // Where costs vary, the least bound beyond admits too few new states. This one about doubles them.
            let mut admitted = 0;
            let is_enough = |count: &u64| {
                admitted += count;
                2 * admitted >= self.expanded - before
            };
            let bucket = self.beyond.counts[..BUCKETS - 1].iter().position(is_enough).unwrap_or(0) as u64;
            self.threshold = self.floor.max(self.threshold + ((bucket + 1) << self.beyond.bucket_bits));
        }
        Ok(())
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Exit> {
        self.poll_at = self.pause_at.min(self.generated + STATES_BETWEEN_POLLS);
        let limits = self.allowance.limits;
        limits.check().map_err(Exit::Stopped)?;
        limits.progress(|| (format!("IDA*: {} states", grouped(self.generated)), None));
        if self.generated >= self.pause_at {
            return Err(Exit::Paused);
        }
        if (self.allowance.gives_up)(self.generated, self.floor).map_err(Exit::Stopped)? {
            Err(Exit::GaveUp)
        } else {
            Ok(())
        }
    }

    /// Tries the moves that the automaton allows from the state at `depth`.
    fn descend(&mut self, depth: usize, sequence: u32) -> Result<(), Exit> {
        if self.generated >= self.poll_at {
            self.poll()?;
        }
        if self.path.len() == depth + 1 {
            self.lengthen()?;
        }
        self.expanded += 1;
        let solver = self.solver;
        let first = depth * solver.board.stride;
        let count = self.generate(depth, sequence);
        for place in first..first + count {
            let Child { transition, cost, bound, gaps, coordinates } = self.children[place];
            let [parent, child] = &mut self.path[depth..depth + 2] else {
                unreachable!("the path has been lengthened")
            };
            // A line that was found meanwhile has lowered the threshold.
            if cost + bound > self.threshold {
                continue;
            }
            let control = solver.board.table.moves[parent.control][transition.number as usize].to;
            *child = Ply { tokens: parent.tokens, control, cost, gaps, coordinates };
            for &[to, from] in &solver.changes[parent.control][transition.number as usize] {
                child.tokens[to as usize % MAX_CELLS] = parent.tokens[from as usize % MAX_CELLS];
            }
            if bound == 0 && solver.board.table.is_goal(control, &child.tokens) {
                self.found(depth + 1)?;
            } else if cost > parent.cost || !self.closes_free_cycle(depth + 1) {
                self.descend(depth + 1, transition.to)?;
            }
        }
        Ok(())
    }

    /// Lists the children that are not cut off, and gives how many there are. Each sum is looked up for all of them
    /// before any is judged, so that the waits for memory overlap.
    #[inline]
    fn generate(&mut self, depth: usize, sequence: u32) -> usize {
        let Iteration { solver, lookups, coordinates, width, threshold, beyond, .. } = self;
        let parent = &self.path[depth];
        let (moves, transitions) = (&solver.board.table.moves[parent.control], solver.sequences.after(sequence));
        let first = depth * solver.board.stride;
        let mut children = &mut self.children[first..first + transitions.len()];
        self.generated += transitions.len() as u64;
        for (place, (child, &transition)) in children.iter_mut().zip(transitions).enumerate() {
            let cost = parent.cost + moves[transition.number as usize].cost_from(&parent.tokens);
            *child = Child { transition, cost, bound: 0, gaps: 0, coordinates: (1 + first + place) * *width };
        }
        if let Some(gaps) = &solver.gaps {
            for child in children.iter_mut() {
                child.gaps = gaps.after(parent.gaps, parent.control, child.transition.number as usize, &parent.tokens);
                child.bound = gaps.costs[child.gaps];
            }
        }
        if solver.gaps.is_some() || lookups.is_empty() {
            children = beyond.cut_off(children, *threshold);
        }
        let mut offset = 0;
        for Lookup { sum, images } in lookups.iter() {
            for child in children.iter_mut() {
                let number = child.transition.number;
                let number = images.map_or(number, |images| images[parent.control][number as usize]) as usize;
                let mut total = 0;
                for (place, database) in (offset..).zip(&sum.databases) {
                    let (after, entry) = database.after(coordinates[parent.coordinates + place], number);
                    coordinates[child.coordinates + place] = after;
                    total += entry;
                }
                child.bound = child.bound.max(sum.bound(total));
            }
            offset += sum.databases.len();
            children = beyond.cut_off(children, *threshold);
        }
        children.len()
    }

    #[cold]
    fn lengthen(&mut self) -> Result<(), Exit> {
        self.path.push(self.path[0]);
        self.children.resize(self.path.len() * self.solver.board.stride, Child::default());
        self.coordinates.resize((1 + self.children.len()) * self.width, Coordinate::default());
        if self.path.len() > MAX_DEPTH { Err(Exit::GaveUp) } else { Ok(()) }
    }

    fn closes_free_cycle(&self, depth: usize) -> bool {
        let last = &self.path[depth];
        let mut since_paying = self.path[..depth].iter().rev().take_while(|ply| ply.cost == last.cost);
        since_paying.any(|ply| ply.control == last.control && ply.tokens == last.tokens)
    }

    /// The iteration goes on for a cheaper line, unless there can be none.
    #[cold]
    fn found(&mut self, depth: usize) -> Result<(), Exit> {
        let cells = self.solver.board.cell_count();
        let state = |ply: &Ply| TokenState { control: ply.control, tokens: ply.tokens[..cells].to_vec() };
        let cost = self.path[depth].cost;
        self.best = Some((self.path[..=depth].iter().map(state).collect(), cost));
        if cost <= self.floor {
            return Err(Exit::Solved);
        }
        self.threshold = cost - 1;
        Ok(())
    }
}
