//! Retrograde analysis: the value of every state, from the endings backwards. Endless play is worth 0.
//!
//! The graph is solved one strongly connected component at a time. A state on no cycle is backed up as in minimax. A
//! cycle without chance is solved exactly by `attractor`. A cycle through chance is bounded by `stopping`, or by
//! `intervals` where that declines, and so is whatever leads to one.
//! Where those bounds leave the best move in doubt, `near_ties` works it out in fractions.

mod attractor;
mod elimination;
mod improvement;
mod intervals;
mod near_ties;
mod stopping;
mod table;
mod value;

use std::cmp::Ordering;
use std::collections::VecDeque;

use super::game::{Game, Moves, Traits, Turn};
use super::graph::Graph;
use super::halt::{Halt, Halted, Reason, Walked};
use super::outcome::{Counts, Leaves, Outcome};
use super::plan::{Method, Task};
use super::score::{Judged, Number, Payoff, Score};
use super::tie_break::{Defeat, defeat, draw_value, standing, standing_among, verdict};
use crate::base::{Deadline, Diagnostic, Fallible, Limits};
use attractor::Component;
use intervals::Interval;
use stopping::Sweeper;
pub use table::tabulate;
pub use value::StateValue;
use value::Values;

const UNREACHED: u32 = u32::MAX;

struct Analysis<'a, V> {
    graph: &'a Graph,
    limits: &'a Limits,
    sweeper: Sweeper,
    places: Vec<u32>,
    values: Values<V>,
    /// Bounds on every value. They are kept only in a game with chance.
    intervals: Vec<Interval>,
    /// Whether each value rests on an average that was rounded. This too is kept only in a game with chance.
    is_rounded: Vec<bool>,
    is_cyclic: bool,
}

pub fn solve<V: Score>(task: &mut Task<V>, most_states: usize) -> Walked<Outcome> {
    let mut graph = Graph::explore(task.at(task.root), most_states)?.with_reward_nodes(task.limits)?;
    let endings = read_endings(&graph, task)?;
    // Only ties between payoffs, and the error for a cycle with a reward, look at a state again.
    if !task.game.traits().has_payoffs && !graph.has_rewards() {
        graph.forget_states(task.limits)?;
    }
    let mut analysis = analyse(&graph, endings, task)?;
    let mut line = analysis.line(task.game)?;
    let value = analysis.values[0].clone();
    if !task.game.traits().has_payoffs {
        analysis.forget_rounded_values();
    }
    if analysis.has_near_tie(&line)
        && analysis.settle_near_ties(&analysis.reached_by_best_play(vec![0]), task.deadline)?
    {
        line = analysis.line(task.game)?;
    }
    analysis.values[0] = value;
    Ok(Outcome { distance: analysis.root_distance(&line, task.game.traits())?, ..analysis.outcome(line) })
}

/// The value of every state of `graph`, which has its reward nodes.
pub fn values<V: Score>(graph: &Graph, task: &mut Task<V>) -> Walked<Vec<StateValue<V>>> {
    let Analysis { values, intervals, is_rounded, .. } = analyse(graph, read_endings(graph, task)?, task)?;
    let known = |node: usize| {
        let is_exact = |value: &V| intervals.is_empty() || !(is_rounded[node] || first_number(value).is_rounded());
        values[node].clone().filter(is_exact).map_or_else(|| StateValue::Within(intervals[node]), StateValue::Exact)
    };
    Ok((0..graph.states()).map(known).collect())
}

fn read_endings<V: Score>(graph: &Graph, task: &mut Task<V>) -> Walked<Values<V>> {
    task.limits.reserve(graph.len(), size_of::<u32>())?;
    let mut poll = poller(task.deadline, task.limits);
    let mut values = Values::new(graph.len());
    for node in graph.endings() {
        poll()?;
        values[node] = Some(graph.utility(node, task.game)?);
    }
    Ok(values)
}

fn poller(mut deadline: Deadline, limits: &Limits) -> impl FnMut() -> Walked<()> {
    move || {
        limits.check()?;
        if deadline.poll() { Err(Halted::new(Reason::Paused)) } else { Ok(()) }
    }
}

fn analyse<'a, 't: 'a, V: Score>(
    graph: &'a Graph,
    endings: Values<V>,
    task: &mut Task<'t, V>,
) -> Walked<Analysis<'a, V>> {
    let limits = task.limits;
    let poll = &mut poller(task.deadline, limits);
    let has_chance = graph.turns.has_chance();
    limits.reserve(graph.len(), size_of::<Interval>() + size_of::<u32>())?;
    let mut analysis = Analysis {
        graph,
        limits,
        sweeper: Sweeper::default(),
        places: vec![0; graph.len()],
        values: endings,
        intervals: vec![Interval::default(); if has_chance { graph.len() } else { 0 }],
        is_rounded: vec![false; if has_chance { graph.len() } else { 0 }],
        is_cyclic: false,
    };
    let mut solved = 0;
    graph.for_each_component(limits, |members| {
        limits.progress(|| {
            (format!("{solved} of {} states solved", graph.len()), Some(solved as f64 / graph.len() as f64))
        });
        solved += members.len();
        poll()?;
        analysis.settle(members, task.game, poll)
    })?;
    if task.game.traits().has_payoffs {
        analysis.settle_close_payoffs(task.deadline)?;
    }
    Ok(analysis)
}

/// The value of a state from those of its children, which must be known.
fn backed_up<V: Score>(graph: &Graph, node: usize, values: &Values<V>) -> Fallible<V> {
    let mut known = graph.children.of(node).filter_map(|child| values[child].clone());
    if let Some(reward) = graph.reward(node) {
        return known.next().expect("a reward node has a child").plus(reward);
    }
    let mut result = None;
    if let Turn::Player(mover) = graph.turns[node] {
        known.for_each(|value| _ = Judged::offer(&mut result, Judged::certain(value), mover));
    } else {
        for (value, probability) in known.zip(graph.probabilities(node)) {
            result = Some(Judged::certain(value).add_share(probability, result)?);
        }
    }
    Ok(result.expect("a state that is not over has a child").value)
}

fn first_number<V: Score>(value: &V) -> Number {
    value.to_payoff().first().clone()
}

impl<V: Score> Analysis<'_, V> {
    fn settle(&mut self, members: &[u32], game: &mut dyn Game<V>, poll: &mut dyn FnMut() -> Walked<()>) -> Walked<()> {
        let (graph, first) = (self.graph, members[0] as usize);
        let at_first = |fault, game: &mut dyn Game<V>| graph.halt_at(first, Halt::from(fault), game);
        graph.refuse_rewarded_cycle(members, game)?;
        if let Some(utility) = self.values[first].clone() {
            self.set(first, utility);
        } else if !graph.is_cyclic(members) {
            self.back_up(first).map_err(|fault| at_first(fault, game))?;
        } else if game.traits().has_payoffs {
            let fault = Diagnostic::runtime(
                "play can come back to this state, and each player has a payoff, so it has no value",
            )
            .help("only a two-player zero-sum game may repeat a state; or search to a `depth`");
            return Err(at_first(fault, game));
        } else {
            self.is_cyclic = true;
            self.settle_cycles(members, poll).map_err(|halt| graph.halt_at(first, halt, game))?;
        }
        Ok(())
    }

    fn set(&mut self, node: usize, value: V) {
        if let Some(interval) = self.intervals.get_mut(node) {
            *interval = Interval::around(value.result_for(0));
        }
        self.values[node] = Some(value);
    }

    fn back_up(&mut self, node: usize) -> Fallible<()> {
        let graph = self.graph;
        if graph.children.of(node).any(|child| self.values[child].is_none()) {
            self.check_finite(graph.children.of(node))?;
        } else {
            let value = backed_up(graph, node, &self.values)?;
            // Rounding adds up from one average to the next.
            let has_rounded_child = || graph.children.of(node).any(|child| self.is_rounded[child]);
            if self.intervals.is_empty() || !(first_number(&value).is_rounded() || has_rounded_child()) {
                self.set(node, value);
                return Ok(());
            }
            self.values[node] = Some(value);
            self.is_rounded[node] = true;
        }
        let probabilities = intervals::float_probabilities(graph, node);
        let bounds = intervals::back_up(graph, node, &probabilities, &self.intervals);
        self.intervals[node] = graph.reward(node).map_or(bounds, |reward| bounds.plus(reward.result_for(0)));
        Ok(())
    }

    fn check_finite(&self, mut nodes: impl Iterator<Item = usize>) -> Fallible<()> {
        if nodes.all(|node| self.intervals[node].width().is_finite()) {
            return Ok(());
        }
        Err(Diagnostic::runtime("a game with cycles through chance needs finite utilities"))
    }

    fn settle_cycles(&mut self, members: &[u32], poll: &mut dyn FnMut() -> Walked<()>) -> Walked<()> {
        members.iter().zip(0..).for_each(|(&member, place)| self.places[member as usize] = place);
        let graph = self.graph;
        if graph.turns.has_chance() && self.sweeper.solve(graph, members, &self.places, &mut self.intervals, poll)? {
            return Ok(());
        }
        let component = Component { graph, parents: graph.parents(self.limits)?, members, places: &self.places };
        if component.nodes().any(|node| graph.turns[node] == Turn::Chance)
            || component.exits().any(|exit| self.values[exit].is_none())
        {
            self.check_finite(component.exits())?;
            return intervals::iterate(&component, &mut self.intervals, poll);
        }
        let has_rounded_exit = component.exits().any(|exit| self.is_rounded.get(exit) == Some(&true));
        let zero = V::from_payoff(&Payoff::One(Number::from(0)));
        let value = |exit: usize| self.values[exit].clone().expect("every exit has a value");
        let (wins, losses) = (component.forced(0, &zero, value), component.forced(1, &zero, value));
        for (&member, (win, loss)) in members.iter().zip(wins.into_iter().zip(losses)) {
            self.set(member as usize, win.or(loss).unwrap_or_else(|| zero.clone()));
            if has_rounded_exit {
                self.is_rounded[member as usize] = true;
            }
        }
        Ok(())
    }

    /// How the first player's result compares with 0.
    fn sign(&self, node: usize) -> Ordering {
        let worth =
            self.values[node].as_ref().map_or_else(|| Number::Float(self.intervals[node].middle()), first_number);
        worth.partial_cmp(&Number::from(0)).unwrap_or(Ordering::Equal)
    }

    /// Whether the move from `node` to `child` is a best one, as far as rounding can tell.
    fn keeps_value(&self, node: usize, child: usize) -> bool {
        match (&self.values[node], &self.values[child]) {
            _ if self.graph.reward(node).is_some() => true,
            (Some(value), Some(other)) => value == other,
            _ => self.intervals[node].overlaps(self.intervals[child]),
        }
    }

    /// Who would rather the game ended than went on for ever. If no ending is below 0, then 0 is the second player's
    /// win, and the other way round. Where it cannot go on for ever, the best result is a win whatever its sign.
    fn winner(&self, traits: &Traits) -> usize {
        if let Some(value) = self.values[0].as_ref().filter(|_| !self.is_cyclic) {
            let mut seen = Leaves::new().endings;
            self.values.known().for_each(|value| seen.include(value));
            let standing = standing_among(&value.to_payoff(), 0, traits, seen.numbers());
            if standing.is_ne() {
                return usize::from(standing.is_lt());
            }
        }
        if self.sign(0).is_eq() { self.winner_at_zero(traits) } else { usize::from(self.sign(0).is_lt()) }
    }

    /// Who would rather end the game with 0 than play on for ever.
    fn winner_at_zero(&self, traits: &Traits) -> usize {
        let zero = Number::from(0);
        let is_zero_best =
            traits.utility_range.as_ref().is_some_and(|(least, greatest)| *least < zero && *greatest == zero);
        let is_loss = |node: usize| self.graph.turns[node] == Turn::Over && self.sign(node).is_lt();
        usize::from(!is_zero_best && !(0..self.graph.len()).any(is_loss))
    }

    /// Whether the moves until the end can be counted.
    fn has_distances(&self, traits: &Traits) -> bool {
        self.intervals.is_empty() && !traits.has_payoffs && !self.has_rewards_beyond_cycles()
    }

    /// The moves until the end, unless the root is a draw. `line` is its best line.
    fn root_distance(&self, line: &[usize], traits: &Traits) -> Fallible<Option<u32>> {
        let Some(value) = self.values[0].as_ref().filter(|_| self.has_distances(traits)) else { return Ok(None) };
        let winner = match verdict(&value.to_payoff(), &draw_value(traits, self.is_cyclic)) {
            Ordering::Greater => 0,
            Ordering::Less => 1,
            Ordering::Equal => return Ok(None),
        };
        Ok(Some(if winner == self.winner(traits) { line.len() as u32 } else { self.distances(winner, |_| true)?[0] }))
    }

    /// Whether endless play could cost a player rewards. Whoever has more to come must then make for the next reward
    /// or the end, whoever is ahead in all.
    fn has_rewards_beyond_cycles(&self) -> bool {
        self.is_cyclic && self.graph.has_rewards()
    }

    /// Who hurries at `node`.
    fn hurrier(&self, node: usize, winner: usize) -> usize {
        match self.has_rewards_beyond_cycles().then(|| self.sign(node)) {
            Some(Ordering::Greater) => 0,
            Some(Ordering::Less) => 1,
            Some(Ordering::Equal) | None => winner,
        }
    }

    /// How many moves the winner needs from each state when both keep to best moves and the loser holds out. Nature
    /// is taken to help, which is enough to keep the winner from going round in circles. Only endings that `is_won` count.
    fn distances(&self, winner: usize, is_won: impl Fn(usize) -> bool) -> Fallible<Vec<u32>> {
        let graph = self.graph;
        let parents = graph.parents(self.limits)?;
        self.limits.reserve(graph.len(), 2 * size_of::<u32>())?;
        let mut waiting: Vec<u32> = (0..graph.len())
            .map(|node| match graph.turns[node] {
                Turn::Player(mover) if mover != self.hurrier(node, winner) => {
                    graph.children.of(node).filter(|&child| self.keeps_value(node, child)).count() as u32
                }
                _ => 1,
            })
            .collect();
        let is_goal = |&node: &usize| match graph.turns[node] {
            Turn::Over => graph.has_rewards() || is_won(node),
            _ => self.has_rewards_beyond_cycles() && graph.reward(node).is_some(),
        };
        let mut queue: VecDeque<usize> = (0..graph.len()).filter(is_goal).collect();
        let mut distances = vec![UNREACHED; graph.len()];
        queue.iter().for_each(|&node| (distances[node], waiting[node]) = (0, 0));
        while let Some(node) = queue.pop_front() {
            for parent in parents.of(node) {
                if waiting[parent] > 0 && (graph.turns[parent] == Turn::Chance || self.keeps_value(parent, node)) {
                    waiting[parent] -= 1;
                    if graph.reward(parent).is_some() {
                        distances[parent] = distances[node];
                        queue.push_front(parent);
                    } else if waiting[parent] == 0 {
                        distances[parent] = distances[node] + 1;
                        queue.push_back(parent);
                    }
                }
            }
        }
        Ok(distances)
    }

    /// The best moves from the root, until the game ends, nature moves or a state comes again.
    fn line(&self, game: &mut dyn Game<V>) -> Walked<Vec<usize>> {
        let graph = self.graph;
        let winner = self.winner(game.traits());
        let is_level = self.sign(0).is_eq();
        let is_won = |node: usize| {
            let gain = if winner == 0 { self.sign(node) } else { self.sign(node).reverse() };
            gain.is_gt() || (is_level && gain.is_eq()) || self.values[node] == self.values[0]
        };
        let mut distances = None;
        let mut is_seen = vec![false; graph.len()];
        let (mut node, mut line) = (0, Vec::new());
        while !std::mem::replace(&mut is_seen[node], true) {
            let best_moves = graph.children.of(node).filter(|&child| self.keeps_value(node, child));
            let is_tied = graph.turns[node] != Turn::Chance && best_moves.count() > 1;
            if is_tied && distances.is_none() && !game.traits().has_payoffs {
                distances = Some(self.distances(winner, is_won)?);
            }
            let Some((ordinal, child)) = self.best_move(node, winner, distances.as_deref(), game)? else { break };
            line.push(ordinal);
            node = graph.past_reward(child);
        }
        Ok(line)
    }

    /// The ordinal of a player's best move, and where it leads. `distances` break ties, except in a game with payoffs.
    fn best_move(
        &self,
        node: usize,
        winner: usize,
        distances: Option<&[u32]>,
        game: &mut dyn Game<V>,
    ) -> Walked<Option<(usize, usize)>> {
        let Turn::Player(mover) = self.graph.turns[node] else { return Ok(None) };
        let mut best = Vec::new();
        for (ordinal, child) in
            self.graph.children.of(node).enumerate().filter(|&(_, child)| self.keeps_value(node, child))
        {
            let dislike = match distances {
                Some(distances) if mover == self.hurrier(node, winner) => distances[child],
                Some(distances) => UNREACHED - distances[child],
                None if game.traits().has_payoffs => self.dislike_with_payoffs(game, mover, child)?,
                None => 0,
            };
            best.push((dislike, ordinal, child));
        }
        Ok(best.into_iter().min().map(|(_, ordinal, child)| (ordinal, child)))
    }

    /// Ranks a best move to `child`, lowest first, so that a winner takes a win in one and a loser blocks one.
    fn dislike_with_payoffs(&self, game: &mut dyn Game<V>, mover: usize, child: usize) -> Walked<u32> {
        let value = self.values[child].as_ref().expect("a game with payoffs has no cycles");
        let (next, reward) = (self.graph.past_reward(child), self.graph.reward(child));
        Ok(match standing(&value.to_payoff(), mover, game.traits()) {
            Ordering::Greater => u32::from(self.graph.turns[next] != Turn::Over),
            Ordering::Equal => 0,
            Ordering::Less => {
                let found =
                    defeat(game, self.graph.state(next), reward, mover, &mut Moves::default(), |end, _| end == value)?;
                Defeat::NotYet as u32 - found as u32
            }
        })
    }

    fn outcome(&self, line: Vec<usize>) -> Outcome {
        let graph = self.graph;
        let (value, error_bound) = match &self.values[0] {
            Some(value) => (value.to_payoff(), None),
            None => {
                let (value, error_bound) = self.intervals[0].rounded();
                (Payoff::One(Number::Float(value)), Some(error_bound))
            }
        };
        let is_float = |value: &V| !matches!(first_number(value), Number::Exact(_));
        let rounded = error_bound.is_some() || (!self.intervals.is_empty() && self.values.known().any(is_float));
        let leaves = graph.endings().count() as u64;
        Outcome {
            exact: !rounded,
            rounded,
            error_bound,
            depth: line.len(),
            counts: Counts { nodes: graph.states() as u64, leaves, ..Counts::default() },
            cyclic: self.is_cyclic,
            ..Outcome::new(Method::Retrograde, value, line)
        }
    }
}
