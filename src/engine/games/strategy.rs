//! A player's strategy tree: the first best move at their own nodes, and every reply elsewhere.

use std::collections::VecDeque;

use super::alphabeta::{AlphaBeta, Switches};
use super::census::TreeSize;
use super::deepening::DepthFirst;
use super::game::{Game, Moves, Turn};
use super::halt::Walked;
use super::plan::Task;
use super::promises::RewardedCycles;
use super::record::{Record, Source};
use super::score::{Payoff, Score};
use super::walk::{UNLIMITED, Walk, Walker};
use crate::base::{Fallible, Limits};
use crate::engine::StateSet;

#[derive(Clone, Debug)]
pub struct Strategy {
    pub value: Payoff,
    pub size: TreeSize,
    /// The tree, breadth first as far as there is room. The player's other moves are in it as `Source::Skipped`.
    pub record: Record,
}

/// What the strategy does in one state.
struct Decision<V> {
    value: V,
    best: Option<usize>,
    size: TreeSize,
}

struct Planner<V> {
    walk: Walk<V>,
    solver: AlphaBeta<V>,
    player: usize,
    /// A state that the tree reaches by several ways is planned once.
    planned: StateSet,
    decisions: Vec<Decision<V>>,
}

impl<V: Score> Walker<V> for Planner<V> {
    fn walk(&mut self) -> &mut Walk<V> {
        &mut self.walk
    }
}

pub fn strategy<V: Score>(game: &mut dyn Game<V>, root: &[u64], player: usize, limits: &Limits) -> Fallible<Strategy> {
    RewardedCycles::default().refuse(&mut Task::new(game, root, limits))?;
    let mut planner = Planner {
        walk: Walk::new(game, limits),
        solver: AlphaBeta::new(Walk::new(game, limits), Switches::reference()),
        player,
        planned: StateSet::default(),
        decisions: Vec::new(),
    };
    let top = planner.plan(root).map_err(|halt| halt.explain(game, root, limits))?;
    let Decision { value, size, .. } = &planner.decisions[top];
    Ok(Strategy { value: value.to_payoff(), size: *size, record: planner.unfold(game, root)? })
}

impl<V: Score> Planner<V> {
    /// Plans the tree below `state`, and gives its place in `decisions`.
    fn plan(&mut self, state: &[u64]) -> Walked<usize> {
        self.walk.enter()?;
        if let Some(place) = self.planned.find(state) {
            return Ok(place);
        }
        let pass = self.solver.pass(state, UNLIMITED)?;
        let best = pass.line.first().copied();
        let size = self.descend(state, UNLIMITED, |planner, turn, level| {
            let mut sizes = Vec::new();
            for ordinal in followed(planner.player, turn, best, &level.moves) {
                let child = planner.plan(level.moves.child(ordinal)).map_err(|halt| halt.through(ordinal))?;
                sizes.push(planner.decisions[child].size);
            }
            Ok(TreeSize::above(turn, sizes.into_iter()))
        })?;
        self.decisions.push(Decision { value: pass.judged.value, best, size });
        Ok(self.planned.insert(state, &self.walk.limits)?.0)
    }

    fn unfold(&self, game: &mut dyn Game<V>, root: &[u64]) -> Fallible<Record> {
        let mut record = Record::new(root);
        let mut queue = VecDeque::from([0]);
        let mut moves = Moves::default();
        while let Some(node) = queue.pop_front() {
            let state = &record.nodes[node].state;
            let decision = &self.decisions[self.planned.find(state).expect("every state of the tree was planned")];
            let turn = game.expand(state, &mut moves)?;
            record.nodes[node].value = Some(decision.value.to_payoff());
            record.nodes[node].source = if turn == Turn::Over { Source::Utility } else { Source::Children };
            if let Some(first) = record.expand(node, turn, &moves) {
                record.nodes[node].best = decision.best.map(|ordinal| first + ordinal);
                queue.extend(followed(self.player, turn, decision.best, &moves).map(|ordinal| first + ordinal));
            }
        }
        record.name_moves(game)?;
        Ok(record)
    }
}

/// The ordinals of the moves that the strategy of `player` has to meet.
fn followed(player: usize, turn: Turn, best: Option<usize>, moves: &Moves) -> impl Iterator<Item = usize> {
    let is_own = turn == Turn::Player(player);
    (0..moves.len()).filter(move |&ordinal| if is_own { Some(ordinal) == best } else { moves.can_happen(ordinal) })
}
