//! A search from the goal that chooses which moves to make before it asks in what order.
//!
//! Adding up a bag of moves leaves some number of pegs on each cell. If that is too few or too many for the goal, any
//! play that contains the bag has one more move that mends that cell, so the search branches on those moves alone, at
//! the cell with the fewest. The many orders of the same moves are thus never told apart. Once every cell is right, the
//! bag is put in order; if it cannot be, a play that contains it has one more move that shares a cell with it.

use rustc_hash::FxHashSet;

use super::Outcome;
use super::graph::{Graph, Role};
use super::prices::Prices;
use crate::base::{Limits, with_stack};
use crate::engine::pegs::{Board, CellSet, Obstacle};

/// The longest play that is looked for.
pub const MAX_MOVES: usize = 100_000;
/// A state with this many cells in play costs twice as much of the budget as a small one.
const CELLS_PER_STATE: usize = 64;

/// What a play may use.
pub(super) struct Caps<'a> {
    pub moves: usize,
    pub army: usize,
    pub prices: Option<Prices<'a>>,
}

/// Why a search that found nothing may have missed something.
#[derive(Clone, Copy, Default)]
pub(super) struct Cuts {
    pub moves: bool,
    pub army: bool,
    pub budget: bool,
}

/// A move, and the potential that the bag loses with it.
#[derive(Clone, Copy)]
struct Choice {
    edge: usize,
    lost: f64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    /// What the bag adds to the cell.
    change: i32,
    /// How many of the bag's moves touch it, and one more if the goal does.
    uses: u32,
}

pub(super) struct BackwardSearch<'a> {
    pub graph: Graph<'a>,
    pub limits: &'a Limits,
    pub spent: u64,
    pub cuts: Cuts,
    spent_at_most: u64,
    bag: Vec<usize>,
    tallies: Vec<Tally>,
    /// The cells that have uses, and how many of them start full.
    in_play: Vec<usize>,
    pub army: usize,
    /// Moves that may not be added, because an earlier branch has tried every bag with one more of them.
    is_barred: Vec<bool>,
    /// The most cells that one move changes.
    widest_move: usize,
}

impl<'a> BackwardSearch<'a> {
    pub fn new(board: &'a Board, unmet: &CellSet, limits: &'a Limits) -> Result<BackwardSearch<'a>, Obstacle> {
        let widest_move = board.rewrites.iter().map(|it| it.taken.len() + it.given.len()).max().unwrap_or(0).max(1);
        let mut search = BackwardSearch {
            graph: Graph::new(board),
            limits,
            spent: 0,
            cuts: Cuts::default(),
            spent_at_most: 0,
            bag: Vec::new(),
            tallies: Vec::new(),
            in_play: Vec::new(),
            army: 0,
            is_barred: Vec::new(),
            widest_move,
        };
        search.involve(unmet)?;
        Ok(search)
    }

    /// Puts cells of the goal in play for good.
    pub fn involve(&mut self, cells: &CellSet) -> Result<(), Obstacle> {
        for cell in cells.iter() {
            let node = self.graph.node(cell)?;
            self.make_room();
            self.touch(node);
        }
        Ok(())
    }

    /// Any play, a short one if the rules allow long ones.
    pub fn any_line(&mut self, budget: u64) -> Result<Outcome, Obstacle> {
        let board = self.graph.board;
        let always = |sign: i64| board.rewrites.iter().all(|rewrite| rewrite.reduction().signum() == sign);
        let longest = board.listed.as_ref().filter(|_| always(1) || always(-1)).map(|cells| cells.len());
        let mut caps = Caps { moves: longest.unwrap_or(1).min(MAX_MOVES), army: usize::MAX, prices: None };
        let spent_at_most = self.spent.saturating_add(budget);
        loop {
            let outcome = self.run(&mut caps, spent_at_most.saturating_sub(self.spent))?;
            match outcome {
                Outcome::Finished if self.cuts.moves && longest != Some(caps.moves) => {}
                _ => return Ok(outcome),
            }
            if caps.moves == MAX_MOVES {
                return Ok(Outcome::Budget);
            }
            caps.moves = (caps.moves + 1 + caps.moves / 16).min(MAX_MOVES);
        }
    }

    /// A play within the caps. `Outcome::Finished` means none within them, and `cuts` says whether they mattered.
    pub fn run(&mut self, caps: &mut Caps, budget: u64) -> Result<Outcome, Obstacle> {
        (self.cuts, self.spent_at_most) = (Cuts::default(), self.spent.saturating_add(budget));
        Ok(match self.extend(caps, 0.0)? {
            Some(line) => Outcome::Found(line.iter().map(|&edge| self.graph.edges[edge].placement.clone()).collect()),
            None if self.cuts.budget => Outcome::Budget,
            None => Outcome::Finished,
        })
    }

    fn spend(&mut self) -> Result<bool, Obstacle> {
        self.limits.check()?;
        self.spent += 1 + (self.in_play.len() / CELLS_PER_STATE) as u64;
        self.cuts.budget |= self.spent > self.spent_at_most;
        Ok(!self.cuts.budget)
    }

    fn make_room(&mut self) {
        self.tallies.resize(self.graph.nodes.len(), Tally::default());
        self.is_barred.resize(self.graph.edges.len(), false);
    }

    fn touch(&mut self, node: usize) {
        self.tallies[node].uses += 1;
        if self.tallies[node].uses == 1 {
            self.in_play.push(node);
            self.army += usize::from(self.graph.nodes[node].starts);
        }
    }

    fn push(&mut self, edge: usize) {
        self.bag.push(edge);
        for &(node, change) in self.graph.edges[edge].changes.clone().iter() {
            self.tallies[node].change += change;
            self.touch(node);
        }
    }

    fn pop(&mut self, edge: usize) {
        self.bag.pop();
        for &(node, change) in self.graph.edges[edge].changes.iter() {
            self.tallies[node].change -= change;
            self.tallies[node].uses -= 1;
            if self.tallies[node].uses == 0 {
                self.in_play.pop();
                self.army -= usize::from(self.graph.nodes[node].starts);
            }
        }
    }

    /// How many pegs the cell has too many, or, if negative, too few.
    fn excess(&self, node: usize) -> i32 {
        let (fewest, most) = self.graph.nodes[node].allowed;
        let pegs = i32::from(self.graph.nodes[node].starts) + self.tallies[node].change;
        pegs - pegs.min(most).max(fewest)
    }

    /// Appends the moves with this role at the node that the caps allow.
    fn choices(
        &mut self,
        (node, role): (usize, Role),
        caps: &mut Caps,
        lost: f64,
        choices: &mut Vec<Choice>,
    ) -> Result<(), Obstacle> {
        let edges = self.graph.edges_at(node, role)?;
        self.make_room();
        for &edge in edges.iter().filter(|&&edge| !self.is_barred[edge]) {
            let is_recruit =
                |(node, _): &&(usize, i32)| self.graph.nodes[*node].starts && self.tallies[*node].uses == 0;
            let recruits = || self.graph.edges[edge].changes.iter().filter(is_recruit).count();
            let lost = caps.prices.as_mut().map_or(Ok(Some(0.0)), |prices| prices.after(&self.graph, edge, lost))?;
            match lost.filter(|_| self.army + recruits() <= caps.army) {
                Some(lost) => choices.push(Choice { edge, lost }),
                None => self.cuts.army = true,
            }
        }
        Ok(())
    }

    fn extend(&mut self, caps: &mut Caps, lost: f64) -> Result<Option<Vec<usize>>, Obstacle> {
        if !self.spend()? {
            return Ok(None);
        }
        let wrong: usize = self.in_play.iter().map(|&node| self.excess(node).unsigned_abs() as usize).sum();
        if wrong == 0
            && let Some(line) = self.order()?
        {
            return Ok(Some(line));
        }
        if self.bag.len() + wrong.div_ceil(self.widest_move).max(1) > caps.moves {
            self.cuts.moves = true;
            return Ok(None);
        }
        let (mut fewest, mut choices) = (None::<Vec<Choice>>, Vec::new());
        for place in 0..self.in_play.len() {
            let node = self.in_play[place];
            match self.excess(node) {
                0 if wrong == 0 => self.choices((node, Role::Touches), caps, lost, fewest.get_or_insert_default())?,
                0 => {}
                excess => {
                    choices.clear();
                    self.choices((node, if excess > 0 { Role::Takes } else { Role::Gives }), caps, lost, &mut choices)?;
                    if fewest.as_ref().is_none_or(|fewest| choices.len() < fewest.len()) {
                        std::mem::swap(fewest.get_or_insert_default(), &mut choices);
                    }
                    if fewest.as_ref().is_some_and(|fewest| fewest.is_empty()) {
                        return Ok(None);
                    }
                }
            }
        }
        let mut choices = fewest.unwrap_or_default();
        choices.sort_by(|a, b| a.lost.total_cmp(&b.lost).then(a.edge.cmp(&b.edge)));
        choices.dedup_by_key(|choice| choice.edge);
        let mut found = None;
        for &Choice { edge, lost } in &choices {
            self.push(edge);
            found = with_stack(|| self.extend(caps, lost))?;
            self.pop(edge);
            self.is_barred[edge] = true;
            if found.is_some() || self.cuts.budget {
                break;
            }
        }
        choices.iter().for_each(|choice| self.is_barred[choice.edge] = false);
        Ok(found)
    }

    /// The bag's moves in an order that can be played. Those chosen last tend to be played first.
    fn order(&mut self) -> Result<Option<Vec<usize>>, Obstacle> {
        let mut is_full: Vec<bool> = self.graph.nodes.iter().map(|node| node.starts).collect();
        let mut line = Vec::new();
        let found = self.play_on(&mut self.bag.clone(), &mut is_full, &mut line, &mut FxHashSet::default())?;
        Ok(found.then_some(line))
    }

    fn play_on(
        &mut self,
        left: &mut Vec<usize>,
        is_full: &mut [bool],
        line: &mut Vec<usize>,
        failed: &mut FxHashSet<Vec<usize>>,
    ) -> Result<bool, Obstacle> {
        if left.is_empty() {
            return Ok(true);
        }
        if !self.spend()? || failed.contains(left) {
            return Ok(false);
        }
        for place in (0..left.len()).rev() {
            let changes = self.graph.edges[left[place]].changes.clone();
            if !changes.iter().all(|&(node, change)| is_full[node] == (change != 1)) {
                continue;
            }
            let flip = |is_full: &mut [bool]| changes.iter().for_each(|&(node, change)| is_full[node] ^= change != 0);
            let edge = left.remove(place);
            flip(is_full);
            line.push(edge);
            if with_stack(|| self.play_on(left, is_full, line, failed))? {
                return Ok(true);
            }
            line.pop();
            flip(is_full);
            left.insert(place, edge);
        }
        failed.insert(left.clone());
        Ok(false)
    }
}
