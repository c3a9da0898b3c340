//! The smallest army: the backward search with a rising cap on the starting pegs that a play may use.
//!
//! An army of `n` weighs no more than the `n` heaviest starting cells, and must pay for the goal and for all that its
//! moves lose. That leaves so little to lose that most bags of moves are cut off at once.

use super::Outcome;
use super::backward::{Caps, MAX_MOVES, Search};
use super::graph::{Graph, Role};
use crate::engine::proof::board::{Board, Extent};
use crate::engine::proof::cell::{Cell, CellSet};
use crate::engine::proof::check::Claim;
use crate::engine::proof::find::{Found, Method};
use crate::engine::proof::formula::Formula;
use crate::engine::proof::tile::{Cases, Obstacle};

const MAX_ARMY: usize = 2_000;
/// Far more than the rounding of a few thousand float operations, so that rounding never cuts off a play.
const ROUNDING_MARGIN: f64 = 1e-9;
/// How many cells near the goal have their prices raised for each peg of the army, and how often.
const RAISED_CELLS_PER_PEG: usize = 12;
const RAISING_ROUNDS: usize = 12;
/// When proving an army the smallest has used its half of the budget, each larger army gets this share of it.
const UNPROVED_SHARE: u64 = 32;

/// A valid geometric potential, in floats.
struct Guide<'a> {
    board: &'a Board,
    exponent: Formula,
    support: Formula,
    base: f64,
    /// The weights of all the starting cells whose exponent is below `reach`, the heaviest first.
    heaviest: Vec<f64>,
    reach: i64,
}

impl<'a> Guide<'a> {
    fn new(board: &'a Board, found: &Found) -> Option<Guide<'a>> {
        let Method::Geometric { exponent, base, .. } = &found.method else { return None };
        let (exponent, support, base) = (exponent.formula(), exponent.support(), base.to_f64());
        let guide = Guide { board, exponent, support, base, heaviest: Vec::new(), reach: 0 };
        (found.potential.claim == Claim::NeverRises).then_some(guide)
    }

    fn weight(&self, cell: &Cell) -> Result<f64, Obstacle> {
        Ok(if self.support.holds_at(cell)? { self.base.powf(self.exponent.value_at(cell)? as f64) } else { 0.0 })
    }

    /// The weight of the heaviest army of this size, and that of its lightest peg.
    fn best_army(&mut self, size: usize, cases: &Cases) -> Result<Option<(f64, f64)>, Obstacle> {
        while self.heaviest.len() < size {
            self.reach += 1 + self.reach / 4;
            let is_near = self.exponent.clone().at_least(self.reach).equals_zero();
            let region = Formula::all(vec![self.board.start.clone(), self.support.clone(), is_near]);
            let extent = self.board.extent(&region, 100 * MAX_ARMY, &mut Cases::new(cases.limits, cases.allowed));
            let (Ok(Extent::Listed(cells)), true) = (extent, self.base.powf(self.reach as f64) > 1e-100) else {
                return Ok(None);
            };
            self.heaviest = cells.iter().map(|cell| self.weight(cell)).collect::<Result<_, _>>()?;
            self.heaviest.sort_by(|a, b| b.total_cmp(a));
        }
        let army = &self.heaviest[..size];
        Ok(army.last().map(|lightest| (army.iter().sum(), *lightest)))
    }
}

/// A potential that is sharper than the guide for armies of one size, and what it lets their moves lose.
pub(super) struct Prices<'a> {
    guide: &'a Guide<'a>,
    /// No cell is priced below this.
    floor: f64,
    cells: Vec<f64>,
    losses: Vec<f64>,
    slack: f64,
}

impl<'a> Prices<'a> {
    fn new(search: &mut Search, guide: &'a Guide, size: usize, army: (f64, f64)) -> Result<Prices<'a>, Obstacle> {
        // Pricing every cell at no less than the best army's lightest peg makes no army of this size dearer than that
        // one. The prices stay valid if each move turns one peg or more into one at the most.
        let merges = guide.board.rewrites.iter().all(|it| it.given.len() <= it.taken.len().min(1));
        let floor = if merges { army.1 } else { 0.0 };
        let mut prices = Prices { guide, floor, cells: Vec::new(), losses: Vec::new(), slack: 0.0 };
        prices.raise(&mut search.graph, size * RAISED_CELLS_PER_PEG)?;
        let goal = search.in_play.iter().filter(|&&node| search.graph.nodes[node].allowed.0 == 1);
        prices.slack = army.0 * (1.0 + ROUNDING_MARGIN) - goal.map(|&node| prices.cells[node]).sum::<f64>();
        Ok(prices)
    }

    fn price_new_cells(&mut self, graph: &Graph) -> Result<(), Obstacle> {
        for node in &graph.nodes[self.cells.len()..] {
            self.cells.push(self.guide.weight(&node.cell)?.max(self.floor));
        }
        Ok(())
    }

    fn loss(&self, graph: &Graph, edge: usize) -> f64 {
        graph.edges[edge].changes.iter().map(|&(node, change)| -f64::from(change) * self.cells[node]).sum()
    }

    /// A cell that starts empty is worth the cheapest way to fill it. Raising it that far keeps every move valid.
    fn raise(&mut self, graph: &mut Graph, count: usize) -> Result<(), Obstacle> {
        let mut raised = Vec::new();
        for node in 0..count {
            if node < graph.nodes.len() && !graph.nodes[node].starts {
                raised.push((node, graph.edges_at(node, Role::Gives)?));
            }
        }
        self.price_new_cells(graph)?;
        for (node, edges) in (0..RAISING_ROUNDS).flat_map(|_| raised.iter().rev()) {
            let least = edges.iter().map(|&edge| self.loss(graph, edge)).reduce(f64::min);
            self.cells[*node] += least.unwrap_or(0.0).max(0.0);
        }
        Ok(())
    }

    /// What has been lost after one more move, and whether the army can bear that.
    #[inline]
    pub fn after(&mut self, graph: &Graph, edge: usize, lost: f64) -> Result<(f64, bool), Obstacle> {
        while self.losses.len() <= edge {
            self.price_new_cells(graph)?;
            self.losses.push(self.loss(graph, self.losses.len()));
        }
        Ok((lost + self.losses[edge], lost + self.losses[edge] <= self.slack))
    }
}

/// A play with as few starting pegs as can be found, and the fewest that any play could have. `standing` are the pegs
/// that start where the goal wants them.
pub(super) fn smallest(
    search: &mut Search,
    standing: &CellSet,
    nearest: Option<&Found>,
    budget: u64,
    cases: &Cases,
) -> Result<(Outcome, usize), Obstacle> {
    search.involve(standing)?;
    let board = search.graph.board;
    let mut guide = nearest.and_then(|found| Guide::new(board, found));
    let filled = search.in_play.iter().filter(|&&node| search.graph.nodes[node].allowed.0 == 1).count();
    // If every move removes pegs, the size of the army bounds the length of a play. If not, a play is found first, and
    // smaller armies are given some more moves than it took.
    let reduction = board.rewrites.iter().map(|rewrite| rewrite.reduction()).min().unwrap_or(1);
    let mut known = None;
    if reduction <= 0 {
        match search.any_line(budget / 2)? {
            Outcome::Line(line) => known = Some(line),
            other => return Ok((other, 0)),
        }
    }
    let mut at_least = search.army().max(if reduction < 0 { 0 } else { filled });
    let budget = if known.is_some() { search.spent + budget / UNPROVED_SHARE } else { budget };
    for size in at_least..=MAX_ARMY.max(at_least) {
        search.limits.progress(|| (format!("trying armies of {size}"), None));
        let moves = match &known {
            Some(line) => (2 * line.len() + 8).min(MAX_MOVES),
            None => size.saturating_sub(filled) / reduction as usize,
        };
        let army = guide.as_mut().map_or(Ok(None), |guide| guide.best_army(size, cases))?;
        let prices =
            guide.as_ref().zip(army).map(|(guide, army)| Prices::new(search, guide, size, army)).transpose()?;
        let share = match at_least == size {
            true => budget.saturating_sub(search.spent) / 2,
            false => budget.saturating_sub(search.spent).min(budget / UNPROVED_SHARE),
        };
        match search.run(&mut Caps { moves, army: size, prices }, share)? {
            Outcome::None if !search.cuts.moves && !search.cuts.army => return Ok((Outcome::None, 0)),
            Outcome::None if at_least == size && (known.is_none() || !search.cuts.moves) => at_least += 1,
            Outcome::None | Outcome::Undecided if search.spent < budget => {}
            Outcome::None | Outcome::Undecided => break,
            line => return Ok((line, at_least)),
        }
    }
    Ok((known.map_or(Outcome::Undecided, Outcome::Line), at_least))
}
