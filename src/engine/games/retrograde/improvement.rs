//! Strategy iteration, for cycles through chance that sweeping solves too slowly or too roughly.
//!
//! With both players' moves fixed the game is a Markov chain, which `elimination` solves. The second player improves
//! until theirs is a best reply, then the first improves once, and so on until neither can. No single move shows the
//! gain in making play endless, so a player with no better move also looks for a trap: states that are worse for them
//! than 0, in which they can keep play for ever.
//!
//! It runs in fractions or in Floats. In Floats two moves may be too close to call, and it then says what is proved.

use std::cmp::Ordering;

use super::super::game::Turn;
use super::super::score::Number;
use super::attractor::Component;
use super::elimination::{Row, StepBudget, expected_results};

/// The most by which one step of elimination in Floats moves a result, as a share of the largest.
const ERROR_PER_STEP: f64 = 2.0 * f64::EPSILON;
/// More than underflow in the gains can add up to.
const UNDERFLOW: f64 = 1e-150;
/// In Floats a best reply may be missed, so the first player's changes need not end. They get this many more than
/// there are states.
const SPARE_ROUNDS: usize = 64;
/// A gain that is too small to see in one move may be plain once all such moves are made, so each player tries that
/// this many times.
const TRIALS: u8 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Fractions,
    Floats,
}

pub struct Solution {
    /// For each member, the result of the strategies that were found.
    pub results: Vec<Number>,
    /// How far rounding may have moved them.
    pub error: f64,
    /// For each player, whether it is proved that they cannot do better.
    pub is_best: [bool; 2],
}

/// Where the players' chosen moves take play before nature has a say.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    /// A member, by its place.
    Chance(usize),
    Exit(usize),
    Endless,
}

struct Iteration<'a> {
    component: &'a Component<'a>,
    exit_value: &'a dyn Fn(usize) -> Number,
    arithmetic: Arithmetic,
    /// For each member, the node that its player moves to.
    choices: Vec<usize>,
    destinations: Vec<Destination>,
    /// For each member where nature moves, its expected result.
    results: Vec<Number>,
    error: f64,
    trials_left: [u8; 2],
}

/// Solves a component whose exits, which are finite, are worth `exit_value`.
pub fn solve(
    component: &Component,
    exit_value: &dyn Fn(usize) -> Number,
    arithmetic: Arithmetic,
    budget: &mut StepBudget,
) -> Option<Solution> {
    let mut iteration = Iteration {
        component,
        exit_value,
        arithmetic,
        choices: component.nodes().flat_map(|node| component.graph.children.of(node).next()).collect(),
        destinations: Vec::new(),
        results: Vec::new(),
        error: 0.0,
        trials_left: [TRIALS; 2],
    };
    let mut rounds = 0;
    loop {
        iteration.evaluate(budget)?;
        let Some(second) = iteration.improve(1) else { continue };
        if let Some(first) = iteration.improve(0) {
            let results = component.nodes().map(|node| iteration.worth(iteration.destination(node)));
            return Some(Solution {
                results: results.collect::<Option<_>>()?,
                error: iteration.error,
                is_best: [first, second],
            });
        }
        rounds += 1;
        if arithmetic == Arithmetic::Floats && rounds > component.members.len() + SPARE_ROUNDS {
            return None;
        }
    }
}

impl Iteration<'_> {
    fn convert(&self, number: &Number) -> Option<Number> {
        match self.arithmetic {
            Arithmetic::Fractions => number.to_exact().map(Number::Exact),
            Arithmetic::Floats => Some(Number::Float(number.to_f64())),
        }
    }

    fn destination(&self, node: usize) -> Destination {
        self.component.place(node).map_or(Destination::Exit(node), |place| self.destinations[place])
    }

    fn worth(&self, destination: Destination) -> Option<Number> {
        match destination {
            Destination::Chance(place) => Some(self.results[place].clone()),
            Destination::Exit(node) => self.convert(&(self.exit_value)(node)),
            Destination::Endless => Some(Number::from(0)),
        }
    }

    fn find_destinations(&mut self) {
        let component = self.component;
        let mut found = vec![None; component.members.len()];
        let mut path = Vec::new();
        for mut node in component.nodes() {
            let destination = loop {
                let Some(place) = component.place(node) else { break Destination::Exit(node) };
                if let Some(known) = found[place] {
                    break known;
                }
                // This stands if the path comes back here.
                found[place] = Some(Destination::Endless);
                path.push(place);
                if component.graph.turns[node] == Turn::Chance {
                    break Destination::Chance(place);
                }
                node = self.choices[place];
            };
            path.drain(..).for_each(|place| found[place] = Some(destination));
        }
        self.destinations = found.into_iter().flatten().collect();
    }

    /// Finds the results of the present choices.
    fn evaluate(&mut self, budget: &mut StepBudget) -> Option<()> {
        let graph = self.component.graph;
        budget.spend(self.component.edges() as u64)?;
        self.find_destinations();
        let steps_before = budget.steps_left;
        let mut largest: f64 = 0.0;
        let mut rows = vec![Row::new(); self.choices.len()];
        for (place, node) in self.component.nodes().enumerate().filter(|&(_, node)| graph.turns[node] == Turn::Chance) {
            for (child, probability) in graph.children.of(node).zip(graph.probabilities(node)) {
                let weight = self.convert(probability)?;
                match self.destination(child) {
                    Destination::Chance(to) if to == place => {}
                    Destination::Chance(to) => rows[place].add_step(to, &weight, budget)?,
                    outside @ (Destination::Exit(_) | Destination::Endless) => {
                        let result = self.worth(outside)?;
                        largest = largest.max(result.to_f64().abs());
                        rows[place].add_exit(&result, &weight, budget)?;
                    }
                }
            }
        }
        self.results = expected_results(rows, budget)?;
        if self.arithmetic == Arithmetic::Floats {
            self.error = largest * ERROR_PER_STEP * (steps_before - budget.steps_left) as f64 + UNDERFLOW;
        }
        Some(())
    }

    /// How `player` likes one destination against another, unless that is too close to call.
    fn compare(&self, one: Destination, other: Destination, player: usize) -> Option<Ordering> {
        if one == other {
            return Some(Ordering::Equal);
        }
        let is_rounded = [one, other].iter().any(|destination| matches!(destination, Destination::Chance(_)));
        let (one, other) = (self.worth(one)?, self.worth(other)?);
        if self.arithmetic == Arithmetic::Floats
            && is_rounded
            && (one.to_f64() - other.to_f64()).abs() <= 2.0 * self.error
        {
            return None;
        }
        if player == 0 { one.partial_cmp(&other) } else { other.partial_cmp(&one) }
    }

    /// Changes the choices of `player` for the better. If it cannot, it gives whether none could be better.
    fn improve(&mut self, player: usize) -> Option<bool> {
        let graph = self.component.graph;
        let mut doubts = Vec::new();
        let mut has_changed = false;
        for (place, node) in self.component.nodes().enumerate() {
            if graph.turns[node] != Turn::Player(player) {
                continue;
            }
            for child in graph.children.of(node) {
                match self.compare(self.destination(child), self.destination(self.choices[place]), player) {
                    Some(Ordering::Greater) => {
                        self.choices[place] = child;
                        has_changed = true;
                    }
                    Some(Ordering::Less | Ordering::Equal) => {}
                    None => doubts.push((place, child)),
                }
            }
        }
        if has_changed || self.set_trap(player) {
            return None;
        }
        if doubts.is_empty() || self.trials_left[player] == 0 {
            return Some(doubts.is_empty());
        }
        self.trials_left[player] -= 1;
        doubts.into_iter().for_each(|(place, child)| self.choices[place] = child);
        None
    }

    /// Has `player` stay wherever play can be kept among states that are worse for them than endless play, unless the
    /// opponent gives something away. The second player replies to fixed moves. Says whether a choice has changed.
    fn set_trap(&mut self, player: usize) -> bool {
        let component = self.component;
        let graph = component.graph;
        let is_open = |place: usize, child: usize| match graph.turns[component.members[place] as usize] {
            Turn::Player(0) if player == 1 => child == self.choices[place],
            Turn::Player(_) => {
                self.compare(self.destination(child), self.destinations[place], player) == Some(Ordering::Equal)
            }
            Turn::Chance | Turn::Over => true,
        };
        // How many more of a member's open moves must be seen to leave the trap before it is outside too.
        let mut holds = Vec::with_capacity(self.choices.len());
        for (place, node) in component.nodes().enumerate() {
            let open = || graph.children.of(node).filter(|&child| is_open(place, child));
            let is_inside = |&child: &usize| component.place(child).is_some();
            holds.push(match graph.turns[node] {
                _ if self.compare(self.destinations[place], Destination::Endless, player) != Some(Ordering::Less) => 0,
                Turn::Player(mover) if mover == player => open().filter(is_inside).count(),
                _ => usize::from(open().all(|child| is_inside(&child))),
            });
        }
        let mut outside: Vec<usize> = (0..holds.len()).filter(|&place| holds[place] == 0).collect();
        while let Some(place) = outside.pop() {
            let node = component.members[place] as usize;
            for above in component.parents.of(node).filter_map(|parent| component.place(parent)) {
                if holds[above] > 0 && is_open(above, node) {
                    holds[above] -= 1;
                    outside.extend((holds[above] == 0).then_some(above));
                }
            }
        }
        let is_trapped = |node: usize| component.place(node).is_some_and(|place| holds[place] > 0);
        let changes: Vec<(usize, usize)> = (component.nodes().enumerate())
            .filter(|&(place, node)| {
                graph.turns[node] == Turn::Player(player) && is_trapped(node) && !is_trapped(self.choices[place])
            })
            .filter_map(|(place, node)| {
                Some((place, graph.children.of(node).find(|&child| is_trapped(child) && is_open(place, child))?))
            })
            .collect();
        changes.iter().for_each(|&(place, child)| self.choices[place] = child);
        !changes.is_empty()
    }
}
