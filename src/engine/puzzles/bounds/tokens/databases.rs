//! The databases of one size of pattern, and how they combine.

use std::sync::Arc;

use super::board::Board;
use super::database::Database;
use super::layouts::{Layouts, Share};
use super::patterns::Affinities;
use crate::base::{Fallible, Limits};
use crate::engine::puzzles::bounds::{TokenState, orders};

/// The most databases of which the greatest is taken.
const MAX_WHOLE_PATTERNS: usize = 4;
/// What exploring one step of a layout takes, in the unit of [`Database::work`].
const WORK_PER_STEP: usize = 100;

/// For each sum, its patterns and what they pay.
pub type Plan = Vec<Vec<(u64, Share)>>;

/// Databases that count no cost twice.
pub struct Sum {
    pub databases: Vec<Database>,
    grain: u64,
    parts: u64,
}

impl Sum {
    /// The bound that a total of entries gives.
    #[inline]
    pub fn bound(&self, total: u64) -> u64 {
        let parts = total.saturating_mul(self.grain).min(1 << 60);
        if self.parts == 1 { parts } else { parts.div_ceil(self.parts) }
    }

    pub fn is_split(&self) -> bool {
        self.databases[0].layouts.share != Share::Whole
    }

    pub fn mean(&self) -> f64 {
        self.databases.iter().map(Database::mean).sum::<f64>() * self.grain as f64 / self.parts as f64
    }
}

/// Which ways of combining databases are in use.
#[derive(Clone, Copy)]
pub struct Ways {
    /// How many partitions share out the costs.
    pub partitions: usize,
    pub takes_greatest: bool,
}

/// Patterns of at most `size` cells.
pub fn plan(board: &Board, size: usize, ways: Ways) -> Plan {
    let mut affinities = Affinities::new(board, size);
    let first = affinities.partition();
    let all = board.free_tokens();
    // The last kind of token stands wherever the others do not.
    if let Some(&pattern) = first.first().filter(|&&pattern| (all & !pattern).count_ones() <= 1 && ways.takes_greatest)
    {
        return vec![vec![(pattern, Share::Whole)]];
    }
    let mut plan = Plan::new();
    if ways.takes_greatest {
        plan.extend(first.iter().take(MAX_WHOLE_PATTERNS).map(|&it| vec![(affinities.filled(it, all), Share::Whole)]));
    }
    let has_idle_moves = board.motions.iter().flatten().any(|motion| motion.carried == 0);
    let partitions = std::iter::once(first).chain(std::iter::repeat_with(|| affinities.partition()));
    for patterns in partitions.take(ways.partitions) {
        let share = |place: usize| Share::Split { pays_idle: has_idle_moves && place + 1 == patterns.len() };
        plan.push(patterns.iter().enumerate().map(|(place, &pattern)| (pattern, share(place))).collect());
    }
    plan.retain(|sum| !sum.is_empty());
    plan.dedup();
    plan
}

/// The states of a plan's smaller puzzles, at most. The work of building it is about in proportion.
pub fn extent(board: &Board, plan: &Plan) -> f64 {
    let free = board.size_of(board.free_tokens());
    let placings = |pattern: u64| {
        let others = std::iter::repeat_n(1, free - board.size_of(pattern));
        orders(std::iter::repeat_n(0, board.size_of(pattern)).chain(others))
            * (orders(board.row_of(pattern)) + WORK_PER_STEP as f64)
    };
    board.table.moves.len() as f64 * plan.iter().flatten().map(|(pattern, _)| placings(*pattern)).sum::<f64>()
}

/// Builds a plan for all that these states lead to, unless it needs more than `room` bytes. Gives the work too.
pub fn build(
    board: &Board,
    plan: &Plan,
    starts: &[TokenState],
    mut room: usize,
    limits: &Limits,
) -> Fallible<Option<(Vec<Sum>, usize)>> {
    let kind = |&(pattern, share): &(u64, Share)| (board.size_of(pattern), share);
    let mut explored = Vec::<((usize, Share), Arc<Layouts>)>::new();
    let (mut sums, mut work) = (Vec::new(), 0);
    for terms in plan {
        let mut databases = Vec::new();
        for term @ &(pattern, share) in terms {
            limits.progress(|| (format!("building a pattern database of {} tokens", kind(term).0), None));
            let layouts = match explored.iter().find(|(known, _)| *known == kind(term)) {
                Some((_, layouts)) => layouts.clone(),
                None => {
                    let alike = plan.iter().flatten().filter(|other| kind(other) == kind(term));
                    let places = |other: &(u64, Share)| {
                        starts.iter().map(|it| (it.control, board.occupied(other.0, it))).collect::<Vec<_>>()
                    };
                    let seeds: Vec<_> = alike.flat_map(places).collect();
                    let Some(layouts) = Layouts::explore(board, share, &seeds, room, limits)? else { return Ok(None) };
                    room = room.saturating_sub(layouts.bytes());
                    work += layouts.steps.len() * WORK_PER_STEP;
                    let layouts = Arc::new(layouts);
                    explored.push((kind(term), layouts.clone()));
                    layouts
                }
            };
            let Some(database) = Database::new(board, pattern, layouts, room, limits)? else { return Ok(None) };
            room -= database.bytes();
            work += database.work();
            databases.push(database);
        }
        sums.push(Sum { databases, grain: board.grain(terms[0].1), parts: board.parts(terms[0].1) });
    }
    Ok(Some((sums, work)))
}
