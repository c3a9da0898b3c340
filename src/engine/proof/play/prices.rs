//! Potentials in floats, which bound what the moves of a small army can lose.
//!
//! No move raises the total price of the pegs. An army must therefore pay for the goal and for all that its moves lose,
//! and an army of a given size can be worth only so much. Two price lists are used: the geometric potential that
//! `find` came up with, which is quick, and the best one there is, from a linear program.

use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Role};
use crate::engine::proof::board::{Board, Extent};
use crate::engine::proof::cell::Cell;
use crate::engine::proof::check::Claim;
use crate::engine::proof::find::{Found, Method};
use crate::engine::proof::formula::Formula;
use crate::engine::proof::linear::optimum;
use crate::engine::proof::tile::{Cases, Obstacle};
use crate::limits::Limits;

/// Far more than the rounding of a few thousand float operations, so that rounding never cuts off a play.
const ROUNDING_MARGIN: f64 = 1e-9;
/// Lighter cells than this are never needed in an army.
const NEGLIGIBLE_WEIGHT: f64 = 1e-100;
const MAX_WEIGHED_CELLS: usize = 20_000;
/// How many cells near the goal have their prices raised for each peg of the army, and how often.
pub const RAISED_CELLS_PER_PEG: usize = 12;
const RAISING_ROUNDS: usize = 12;
const MAX_PROGRAM_CELLS: usize = 600;
/// Amounts below this in a linear program's answer are taken for 0.
const TRACE: f64 = 1e-6;

/// Whether each move turns one peg or more into one at the most. Then prices stay valid when raised to a floor.
fn only_merges(board: &Board) -> bool {
    board.rewrites.iter().all(|rewrite| rewrite.given.len() <= rewrite.taken.len().min(1))
}

/// A valid geometric potential.
pub struct Guide {
    exponent: Formula,
    support: Formula,
    base: f64,
    /// The weights of all the starting cells whose exponent is below `reach`, the heaviest first.
    heaviest: Vec<f64>,
    reach: i64,
    /// Whether no more cells can be listed.
    is_spent: bool,
}

impl Guide {
    pub fn new(found: &Found) -> Option<Guide> {
        let Method::Geometric { exponent, base, .. } = &found.method else { return None };
        let (exponent, support, base) = (exponent.formula(), exponent.support(), base.to_f64());
        let guide = Guide { exponent, support, base, heaviest: Vec::new(), reach: 0, is_spent: false };
        (found.potential.claim == Claim::NeverRises).then_some(guide)
    }

    fn weight(&self, cell: &Cell) -> Result<f64, Obstacle> {
        Ok(if self.support.holds_at(cell)? { self.base.powf(self.exponent.value_at(cell)? as f64) } else { 0.0 })
    }

    /// The prices for armies of this size, unless the start has too few cells of any weight.
    pub fn prices(&mut self, graph: &mut Graph, size: usize, cases: &Cases) -> Result<Option<Prices<'_>>, Obstacle> {
        let board = graph.board;
        while self.heaviest.len() < size {
            if self.is_spent {
                return Ok(None);
            }
            self.reach = self.reach.saturating_add(1 + self.reach / 4);
            let is_near = self.exponent.clone().at_least(self.reach).equals_zero();
            let region = Formula::all(vec![board.start.clone(), self.support.clone(), is_near]);
            let extent = board.extent(
                &region,
                MAX_WEIGHED_CELLS,
                &mut Cases::new(cases.limits, cases.allowed.min(MAX_WEIGHED_CELLS as u64)),
            );
            let (Ok(Extent::Listed(cells)), true) = (extent, self.base.powf(self.reach as f64) > NEGLIGIBLE_WEIGHT)
            else {
                self.is_spent = true;
                continue;
            };
            self.heaviest = cells.iter().map(|cell| self.weight(cell)).collect::<Result<_, _>>()?;
            self.heaviest.sort_by(|a, b| b.total_cmp(a));
        }
        // With the best army's lightest peg as the floor, no army of this size is dearer than that one.
        let army = &self.heaviest[..size];
        let floor = army.last().copied().filter(|_| only_merges(board)).unwrap_or(0.0);
        let prices = Prices { guide: Some(self), floor, ..Prices::default() };
        prices.sharpened(graph, size, army.iter().sum()).map(Some)
    }
}

/// The best fractional play: the least army if moves and pegs could be split, and the prices that prove it least.
pub struct Relaxation {
    prices: FxHashMap<usize, f64>,
    /// How many times it makes each move.
    plan: FxHashMap<usize, f64>,
}

impl Relaxation {
    /// Begins with the cells of the goal, and lets a peg on any other cell be had for 1. The cells where that offer is
    /// abused are added until there are none.
    pub fn new(graph: &mut Graph, limits: &Limits) -> Result<Option<Relaxation>, Obstacle> {
        let mut cells: Vec<usize> = graph.filled().collect();
        while only_merges(graph.board) && cells.len() <= MAX_PROGRAM_CELLS {
            let mut rows: FxHashMap<usize, Vec<(Variable, f64)>> =
                cells.iter().map(|&cell| (cell, Vec::new())).collect();
            let mut problem = Problem::new(OptimizationDirection::Minimize);
            let mut moves = Vec::new();
            for &cell in &cells {
                for &edge in graph.edges_at(cell, Role::Gives)?.iter() {
                    let changes = graph.edges[edge].changes.iter().filter(|(_, change)| *change != 0);
                    let bought = changes.clone().filter(|(node, _)| !rows.contains_key(node)).count();
                    let times = problem.add_var(bought as f64, (0.0, f64::INFINITY));
                    for (node, change) in changes {
                        rows.get_mut(node).into_iter().for_each(|row| row.push((times, (*change).into())));
                    }
                    moves.push((edge, times));
                }
            }
            let mut constraints = Vec::new();
            for &cell in &cells {
                let (mut row, node) = (rows[&cell].clone(), &graph.nodes[cell]);
                row.push((problem.add_var(1.0, (0.0, f64::from(u8::from(node.starts)))), 1.0));
                constraints.push(problem.add_constraint(row, ComparisonOp::Ge, node.allowed.0.into()));
            }
            let Some(solution) = optimum(problem, limits)? else { break };
            let plan: Vec<(usize, f64)> = moves.iter().map(|&(edge, times)| (edge, solution[times])).collect();
            let mut bought: FxHashMap<usize, f64> = FxHashMap::default();
            for &(edge, times) in plan.iter().filter(|(_, times)| *times > TRACE) {
                let outside =
                    graph.edges[edge].changes.iter().filter(|(node, change)| *change < 0 && !rows.contains_key(node));
                outside.for_each(|(node, _)| *bought.entry(*node).or_default() += times);
            }
            let is_abused = |(node, pegs): (&usize, &f64)| !graph.nodes[*node].starts || *pegs > 1.0 + TRACE;
            if bought.iter().any(is_abused) {
                cells.extend(bought.keys());
                continue;
            }
            let duals = constraints.iter().map(|&constraint| solution.dual(constraint).unwrap_or(0.0).max(1.0));
            let mut relaxation =
                Relaxation { prices: cells.iter().copied().zip(duals).collect(), plan: plan.into_iter().collect() };
            return Ok(relaxation.repair(graph)?.then_some(relaxation));
        }
        Ok(None)
    }

    /// The solver's word is not taken for it: prices are lowered until no move gains. Gives whether that came about.
    fn repair(&mut self, graph: &mut Graph) -> Result<bool, Obstacle> {
        let cells: Vec<usize> = self.prices.keys().copied().collect();
        for _ in 0..MAX_PROGRAM_CELLS {
            let mut is_valid = true;
            for &cell in &cells {
                for &edge in graph.edges_at(cell, Role::Gives)?.iter() {
                    let taken = graph.edges[edge].changes.iter().filter(|(_, change)| *change < 0);
                    let paid: f64 = taken.map(|(node, _)| self.prices.get(node).unwrap_or(&1.0)).sum();
                    if paid < self.prices[&cell] {
                        self.prices.insert(cell, paid);
                        is_valid = false;
                    }
                }
            }
            if is_valid {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn prices(&self, graph: &mut Graph, size: usize) -> Result<Prices<'_>, Obstacle> {
        let starting = self.prices.iter().filter(|(node, _)| graph.nodes[**node].starts);
        let worth = size as f64 + starting.map(|(_, price)| price - 1.0).sum::<f64>();
        let cells = (0..graph.nodes.len()).map(|node| self.prices.get(&node).copied().unwrap_or(1.0)).collect();
        Prices { plan: Some(&self.plan), floor: 1.0, cells, ..Prices::default() }.sharpened(graph, size, worth)
    }
}

/// The prices for armies of one size.
#[derive(Default)]
pub struct Prices<'a> {
    /// A cell that is not yet in `cells` has this weight or the floor, whichever is more.
    guide: Option<&'a Guide>,
    floor: f64,
    plan: Option<&'a FxHashMap<usize, f64>>,
    cells: Vec<f64>,
    losses: Vec<f64>,
    /// What the moves may lose in all.
    slack: f64,
}

impl Prices<'_> {
    /// A cell that starts empty is worth the cheapest way to fill it. Raising it that far keeps every move valid, and
    /// the army worth no more than `worth`.
    fn sharpened(mut self, graph: &mut Graph, size: usize, worth: f64) -> Result<Self, Obstacle> {
        let mut near: Vec<usize> = graph.filled().collect();
        let mut seen: FxHashSet<usize> = near.iter().copied().collect();
        let mut raised = Vec::new();
        for place in 0..size * RAISED_CELLS_PER_PEG {
            let Some(&node) = near.get(place) else { break };
            let edges = graph.edges_at(node, Role::Gives)?;
            let around = edges.iter().flat_map(|&edge| graph.edges[edge].changes.iter().map(|(node, _)| *node));
            near.extend(around.filter(|node| seen.insert(*node)));
            raised.extend((!graph.nodes[node].starts).then_some((node, edges)));
        }
        self.price_new_cells(graph)?;
        for (node, edges) in (0..RAISING_ROUNDS).flat_map(|_| raised.iter().rev()) {
            let least = edges.iter().map(|&edge| self.loss(graph, edge)).reduce(f64::min);
            self.cells[*node] += least.unwrap_or(0.0).max(0.0);
        }
        self.slack = worth * (1.0 + ROUNDING_MARGIN) - graph.filled().map(|node| self.cells[node]).sum::<f64>();
        Ok(self)
    }

    fn price_new_cells(&mut self, graph: &Graph) -> Result<(), Obstacle> {
        for node in &graph.nodes[self.cells.len()..] {
            self.cells.push(self.guide.map_or(Ok(0.0), |guide| guide.weight(&node.cell))?.max(self.floor));
        }
        Ok(())
    }

    fn loss(&self, graph: &Graph, edge: usize) -> f64 {
        graph.edges[edge].changes.iter().map(|&(node, change)| -f64::from(change) * self.cells[node]).sum()
    }

    /// What has been lost after one more move, if the army can bear that.
    #[inline]
    pub fn after(&mut self, graph: &Graph, edge: usize, lost: f64) -> Result<Option<f64>, Obstacle> {
        while self.losses.len() <= edge {
            self.price_new_cells(graph)?;
            self.losses.push(self.loss(graph, self.losses.len()));
        }
        Ok(Some(lost + self.losses[edge]).filter(|lost| *lost <= self.slack))
    }

    /// How many times the best fractional play makes a move.
    pub fn planned(&self, edge: usize) -> f64 {
        self.plan.and_then(|plan| plan.get(&edge)).copied().unwrap_or(0.0)
    }
}
