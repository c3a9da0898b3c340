//! Random small games, against brute force over all pure strategies.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::base::Diagnostic;
use crate::engine::games::{self, Game, Move, Moves, Number, Payoff, Plan, Recording, Task, Traits, Turn};
use crate::number::Exact;

/// A player, and all that they have seen and done, in words.
type Past = (usize, String);

struct Node {
    turn: Turn,
    sights: Vec<u64>,
    past: Past,
    /// Each move's name, probability and child.
    moves: Vec<(String, Exact, usize)>,
    results: Vec<Exact>,
}

#[derive(Clone, Copy)]
struct Recipe {
    players: usize,
    is_constant_sum: bool,
    is_seen: bool,
    /// Some results are this many times as large as the others.
    spread: i64,
}

const DUEL: Recipe = Recipe { players: 2, is_constant_sum: true, is_seen: false, spread: 1 };

#[derive(Clone)]
struct Sample {
    nodes: Arc<Vec<Node>>,
    traits: Traits,
    is_seen: bool,
}

struct Grower {
    recipe: Recipe,
    random: Random,
    nodes: Vec<Node>,
    widths: BTreeMap<Past, usize>,
}

impl Grower {
    /// `pasts` holds each player's words, and their latest sight.
    fn grow(&mut self, levels: usize, mut pasts: Vec<(String, Option<u64>)>) -> usize {
        let (Recipe { players, is_constant_sum, is_seen, spread }, random) = (self.recipe, &mut self.random);
        let place = self.nodes.len();
        for (past, last) in &mut pasts {
            let sight = if is_seen { place as u64 } else { last.unwrap_or(0) ^ u64::from(random.random_bool(0.15)) };
            if last.replace(sight) != Some(sight) {
                *past += &format!("<{sight}>");
            }
        }
        let turn = match random.random_range(0..10) {
            _ if levels == 0 => Turn::Over,
            0 if place > 0 => Turn::Over,
            1 | 2 => Turn::Chance,
            3 => Turn::Player(random.random_range(0..players)),
            _ => Turn::Player(levels % players),
        };
        let mut result = || Exact::from(random.random_range(-4..=4) * if random.random_bool(0.3) { spread } else { 1 });
        let mut results: Vec<Exact> = (0..players).map(|_| result()).collect();
        if is_constant_sum {
            results[1] = Exact::from(3).sub(&results[0]).unwrap();
        }
        let past = if let Turn::Player(player) = turn { (player, pasts[player].0.clone()) } else { Past::default() };
        let width = match turn {
            Turn::Over => 0,
            Turn::Chance => 2,
            Turn::Player(_) => *self.widths.entry(past.clone()).or_insert([1, 2, 2, 2, 3][random.random_range(0..5)]),
        };
        let mut names: Vec<String> = (0..width).map(|name| format!("m{name}")).collect();
        names.shuffle(random);
        let sevenths = random.random_range(0..7);
        let sights = pasts.iter().flat_map(|past| past.1).collect();
        self.nodes.push(Node { turn, sights, past, moves: Vec::new(), results });
        for (name, sevenths) in names.into_iter().zip([sevenths, 7 - sevenths, 0]) {
            let mut after = pasts.clone();
            if let Turn::Player(player) = turn {
                after[player].0 += &name;
            }
            let child = self.grow(levels - 1, after);
            self.nodes[place].moves.push((name, Exact::from(sevenths).div(&7.into()).unwrap(), child));
        }
        place
    }
}

impl Game<Payoff> for Sample {
    fn traits(&self) -> &Traits {
        &self.traits
    }

    fn fork(&self) -> Box<dyn Game<Payoff>> {
        Box::new(self.clone())
    }

    fn expand(&mut self, state: &[u64], moves: &mut Moves) -> Fallible<Turn> {
        let node = &self.nodes[state[0] as usize];
        moves.clear();
        for (_, share, child) in &node.moves {
            moves.push(Move::default(), &[*child as u64]);
            moves.probabilities.extend((node.turn == Turn::Chance).then(|| Number::Exact(share.clone())));
        }
        Ok(node.turn)
    }

    fn utility(&mut self, state: &[u64]) -> Fallible<Payoff> {
        Ok(Payoff::Each(self.nodes[state[0] as usize].results.iter().cloned().map(Number::Exact).collect()))
    }

    fn estimate(&mut self, state: &[u64]) -> Fallible<Payoff> {
        self.utility(state)
    }

    fn move_name(&mut self, state: &[u64], ordinal: usize) -> Fallible<String> {
        Ok(self.nodes[state[0] as usize].moves[ordinal].0.clone())
    }

    fn show(&mut self, _: &[u64]) -> Fallible<String> {
        Ok(String::new())
    }
}

impl Observer for Sample {
    fn sees_every_move(&self) -> bool {
        false
    }

    fn observe(&mut self, state: &[u64], see: &mut dyn FnMut(usize, &[u64]) -> Fallible<()>) -> Fallible<()> {
        self.nodes[state[0] as usize].sights.iter().enumerate().try_for_each(|(player, &sight)| see(player, &[sight]))
    }

    fn menu_key(&mut self, state: &[u64], key: &mut Vec<u64>) -> Fallible<()> {
        key.push(state[0]);
        Ok(())
    }

    fn move_names(&mut self, state: &[u64]) -> Fallible<Vec<String>> {
        Ok(self.nodes[state[0] as usize].moves.iter().map(|(name, ..)| name.clone()).collect())
    }

    fn confusion(&self, _: usize, _: &[u64]) -> Fault {
        Diagnostic::runtime("confused")
    }
}

/// The odds of each move's name after each past.
type Behaviour = BTreeMap<Past, BTreeMap<String, Exact>>;

impl Sample {
    fn new(seed: u64, recipe: Recipe) -> (Sample, Unfolded) {
        let random = Random::seed_from_u64(seed);
        let mut grower = Grower { recipe, random, nodes: Vec::new(), widths: BTreeMap::new() };
        grower.grow(3 + seed as usize % 2, vec![(String::new(), None); recipe.players]);
        let traits = Traits { players: recipe.players, has_payoffs: true, has_chance: true, ..Traits::default() };
        let mut sample = Sample { nodes: Arc::new(grower.nodes), traits, is_seen: recipe.is_seen };
        let tree = unfold(&mut sample.clone(), &mut sample, &[0], &Limits::default()).unwrap();
        assert!(tree.hides_nothing() || !sample.is_seen);
        (sample, tree)
    }

    fn behaviour(tree: &Unfolded, odds: &Odds) -> Behaviour {
        let mut behaviour = Behaviour::new();
        for (player, set) in (0..).zip(&tree.seats).flat_map(|(it, seat)| seat.sets.iter().map(move |set| (it, set))) {
            let words = tree.recall.backwards(set.memory).fold(String::new(), |later, event| match event {
                Recollection::Saw(sight) => format!("<{}>{later}", sight[0]),
                Recollection::Move(name) => format!("{name}{later}"),
            });
            let shares = tree.recall.names(set.menu).map(str::to_owned).zip(odds.0[player][set.moves()].to_vec());
            assert!(behaviour.insert((player, words), shares.collect()).is_none());
        }
        behaviour
    }

    fn value(&self, node: usize, player: usize, behaviour: &Behaviour) -> Exact {
        let node = &self.nodes[node];
        let start = if node.turn == Turn::Over { node.results[player].clone() } else { Exact::ZERO };
        node.moves.iter().fold(start, |sum, (name, chance, child)| {
            let share = if node.turn == Turn::Chance { chance } else { &behaviour[&node.past][name] };
            if share.is_zero() {
                sum
            } else {
                sum.add(&share.mul(&self.value(*child, player, behaviour)).unwrap()).unwrap()
            }
        })
    }

    /// The most that any pure strategy gets, which makes every choice at the `open` pasts.
    fn best_reply(&self, player: usize, open: &[Past], behaviour: &mut Behaviour) -> Exact {
        let Some((past, rest)) = open.split_first() else { return self.value(0, player, behaviour) };
        let names: Vec<String> = behaviour[past].keys().cloned().collect();
        let best = names.iter().map(|chosen| {
            behaviour
                .insert(past.clone(), names.iter().map(|it| (it.clone(), i64::from(it == chosen).into())).collect());
            self.best_reply(player, rest, behaviour)
        });
        best.max().unwrap()
    }

    /// Each player's value, and the mean gain.
    fn brute_force(&self, tree: &Unfolded, odds: &Odds) -> (Vec<Exact>, Exact) {
        let (behaviour, players) = (Sample::behaviour(tree, odds), self.traits.players);
        let values: Vec<Exact> = (0..players).map(|player| self.value(0, player, &behaviour)).collect();
        let gain = |player: usize| {
            let open: Vec<Past> = behaviour.keys().filter(|past| past.0 == player).cloned().collect();
            self.best_reply(player, &open, &mut behaviour.clone()).sub(&values[player]).unwrap()
        };
        let total = (0..players).map(gain).fold(Exact::ZERO, |sum, gain| sum.add(&gain).unwrap());
        (values, total.div(&(players as i64).into()).unwrap())
    }
}

/// Those of some seeds whose pure strategies are few enough to list.
fn samples(seeds: u64, recipe: Recipe) -> impl Iterator<Item = (u64, Sample, Unfolded)> {
    let is_small = |tree: &Unfolded| tree.seats.iter().all(|seat| seat.sets.len() <= 7);
    (0..seeds)
        .map(move |seed| (seed, Sample::new(seed, recipe)))
        .filter(move |it| is_small(&it.1.1))
        .map(|(seed, it)| (seed, it.0, it.1))
}

/// If no pure strategy does better against it, for either player, the value is that of the normal form.
#[test]
fn no_pure_strategy_gains_on_an_exact_equilibrium() {
    // With the wider spread, Floats cannot tell the small results apart.
    for spread in [1, 10_i64.pow(17)] {
        let mut mixed = 0;
        for (seed, sample, tree) in samples(400, Recipe { spread, ..DUEL }) {
            let found = equilibrium(&tree, Goal::default(), &Limits::default()).unwrap();
            assert!(found.is_exact, "seed {seed}, spread {spread}");
            assert_eq!(sample.brute_force(&tree, &found.odds), (found.assessment.values, Exact::ZERO), "seed {seed}");
            mixed += usize::from(found.odds.0.iter().flatten().any(|share| !share.is_integer()));
        }
        assert!(mixed > 40, "{mixed}");
    }
}

#[test]
fn exploitability_is_what_the_best_pure_replies_gain() {
    for players in 1..=3 {
        for (seed, sample, tree) in samples(120, Recipe { players, is_constant_sum: false, ..DUEL }) {
            let random = &mut Random::seed_from_u64(seed);
            let mut weights = |count| (0..count).map(|_| random.random_range(0..4).into()).collect::<Vec<Exact>>();
            let odds = tree.seats.iter().map(|seat| replies::in_proportion(seat, &weights(seat.sequences())).unwrap());
            let odds = Odds(odds.collect());
            let found = assess(&tree, &odds, &Limits::default()).unwrap();
            assert_eq!((found.values, found.exploitability), sample.brute_force(&tree, &odds), "seed {seed}");
        }
    }
}

#[test]
fn regret_minimisation_reports_what_its_strategies_are_worth() {
    let goal = Goal { target: Some(1e-3), iterations: Some(2000), ..Goal::default() };
    for recipe in [DUEL, Recipe { players: 3, is_constant_sum: false, ..DUEL }] {
        for (seed, sample, tree) in samples(50, recipe) {
            let Equilibrium { odds, assessment, .. } = by_regret(&tree, goal, None, &Limits::default()).unwrap();
            let (values, gain) = sample.brute_force(&tree, &odds);
            let pairs = values.iter().zip(&assessment.values).chain([(&gain, &assessment.exploitability)]);
            assert!(pairs.into_iter().all(|(a, b)| (a.to_f64() - b.to_f64()).abs() < 1e-12), "seed {seed}");
            assert!(gain.to_f64() <= 1e-3 || !recipe.is_constant_sum, "seed {seed}");
        }
    }
}

#[test]
fn with_everything_seen_the_equilibrium_is_that_of_minimax() {
    for (seed, players) in (0..200).zip([2, 3, 1].into_iter().cycle()) {
        let recipe = Recipe { players, is_constant_sum: players == 2, is_seen: true, spread: 1 };
        let ((mut sample, tree), limits) = (Sample::new(seed, recipe), &Limits::default());
        let found = equilibrium(&tree, Goal::default(), limits).unwrap();
        let minimax = games::solve(&mut Task::new(&mut sample, &[0], limits), Plan::Minimax(Recording::default()));
        assert!(found.is_exact, "seed {seed}");
        let values = Payoff::Each(found.assessment.values.into_iter().map(Number::Exact).collect());
        assert_eq!(values, minimax.unwrap().value, "seed {seed}");
        if players == 2 {
            let odds = linear::solve(&tree, limits).unwrap().unwrap();
            assert_eq!(Number::Exact(assess(&tree, &odds, limits).unwrap().values[0].clone()), *values.first());
        }
    }
}
