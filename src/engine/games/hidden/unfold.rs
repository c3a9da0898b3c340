//! Writes out a game's tree, and finds its information sets on the way.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::recall::{Memory, Observer};
use super::size;
use super::unfolded::{InformationSet, Node, Seat, Unfolded};
use crate::base::{Diagnostic, Fallible, Fault, Limits};
use crate::engine::games::halt::{Walked, line_names};
use crate::engine::games::walk::{UNLIMITED, Walk, Walker};
use crate::engine::games::{Game, Moves, Number, Payoff, Score, Turn};
use crate::engine::trail::spell;
use crate::number::Exact;

/// A smaller tree is written out with no look at its size.
const NODES_BEFORE_FORESEEING: usize = 50_000;

pub fn unfold(
    game: &mut dyn Game<Payoff>,
    observer: &mut dyn Observer,
    root: &[u64],
    limits: &Limits,
) -> Fallible<Unfolded> {
    write_out(game, observer, root, true, limits)
}

/// It reads no result, so one may be infinite.
pub fn count_information_sets(
    game: &mut dyn Game<Payoff>,
    observer: &mut dyn Observer,
    root: &[u64],
    limits: &Limits,
) -> Fallible<usize> {
    Ok(write_out(game, observer, root, false, limits)?.information_sets())
}

fn write_out(
    game: &mut dyn Game<Payoff>,
    observer: &mut dyn Observer,
    root: &[u64],
    wants_results: bool,
    limits: &Limits,
) -> Fallible<Unfolded> {
    let players = game.traits().players;
    let mut unfolder = Unfolder {
        walk: Walk::new(game, limits),
        observer,
        root,
        wants_results,
        tree: Unfolded { seats: vec![Seat::default(); players], ..Unfolded::default() },
        sets: vec![FxHashMap::default(); players],
        numbers: FxHashMap::default(),
        most_nodes: size::most_nodes(limits),
        refusal: None,
    };
    unfolder.walk.progress.headline = "writing out the tree".to_owned();
    let start = Past {
        memories: smallvec![Memory::default(); players],
        sequences: smallvec![0; players],
        last_move: None,
        chance: Exact::ONE,
        earned: None,
    };
    match unfolder.visit(root, (0, 0), start) {
        Ok(()) => Ok(unfolder.tree),
        Err(_) if let Some(refusal) = unfolder.refusal => Err(refusal),
        Err(halt) if halt.is_endless() => Err(halt
            .explain(game, root, limits)
            .help("information sets need a game that ends: count the rounds in the state, and stop in `terminal`")),
        Err(halt) => Err(halt.explain(game, root, limits)),
    }
}

struct Unfolder<'a> {
    walk: Walk<Payoff>,
    observer: &'a mut dyn Observer,
    root: &'a [u64],
    wants_results: bool,
    tree: Unfolded,
    /// By player, the place of each memory's information set.
    sets: Vec<FxHashMap<Memory, u32>>,
    numbers: FxHashMap<Exact, u32>,
    most_nodes: usize,
    /// An error for which the state in hand is not to blame.
    refusal: Option<Fault>,
}

/// The way to a node.
#[derive(Clone)]
struct Past {
    /// By player.
    memories: SmallVec<[Memory; 4]>,
    sequences: SmallVec<[u32; 4]>,
    /// Who made it, and the number of its name. It is put in the memories only if the game goes on.
    last_move: Option<(Turn, u32)>,
    chance: Exact,
    earned: Option<Payoff>,
}

impl Walker<Payoff> for Unfolder<'_> {
    fn walk(&mut self) -> &mut Walk<Payoff> {
        &mut self.walk
    }
}

impl Unfolder<'_> {
    fn visit(&mut self, state: &[u64], (ordinal, choice): (u32, u32), mut past: Past) -> Walked<()> {
        self.walk.enter()?;
        let node = self.tree.nodes.len();
        self.make_room(node).inspect_err(|refusal| self.refusal = Some(refusal.clone()))?;
        self.tree.nodes.push(Node { end: u32::MAX, ordinal, choice, mover: Node::OVER, place: 0 });
        self.descend(state, UNLIMITED, |this, turn, level| {
            if turn == Turn::Over {
                if this.wants_results {
                    this.add_leaf(node, state, &past)?;
                }
                return Ok(());
            }
            this.remember(state, &mut past)?;
            this.branch(node, state, turn, &level.moves, &past)
        })?;
        self.tree.nodes[node].end = self.tree.nodes.len() as u32;
        Ok(())
    }

    fn make_room(&mut self, nodes: usize) -> Fallible<()> {
        match nodes {
            _ if nodes >= self.most_nodes => Err(size::too_large(self.most_nodes)),
            NODES_BEFORE_FORESEEING => {
                size::foresee(&mut *self.walk.game, self.root, self.most_nodes, &self.walk.limits)
            }
            _ => Ok(()),
        }
    }

    fn remember(&mut self, state: &[u64], past: &mut Past) -> Fallible<()> {
        let (recall, limits) = (&mut self.tree.recall, &self.walk.limits);
        if let Some((mover, name)) = past.last_move.take() {
            for (player, memory) in past.memories.iter_mut().enumerate() {
                if mover == Turn::Player(player) || self.observer.sees_every_move() {
                    recall.note_move(memory, name, limits)?;
                }
            }
        }
        recall.look(self.observer, state, &mut past.memories, limits)
    }

    fn branch(&mut self, node: usize, state: &[u64], turn: Turn, moves: &Moves, past: &Past) -> Walked<()> {
        let is_named = turn != Turn::Chance || self.observer.sees_every_move();
        let menu = is_named.then(|| self.tree.recall.menu_of(self.observer, state, &self.walk.limits)).transpose()?;
        self.tree.nodes[node].mover = Node::CHANCE;
        let choices = match (turn, menu) {
            (Turn::Player(player), Some(menu)) => self.join_set(node, player, menu, past)?,
            _ => None,
        };
        self.tree.is_rounded |= moves.has_rounded_weights;
        for ordinal in moves.possible() {
            let choice = choices.as_ref().map_or(ordinal as u32, |choices| choices[ordinal]);
            let last_move = menu.map(|menu| (turn, self.tree.recall.menu(menu)[ordinal]));
            let mut after = Past { last_move, ..past.clone() };
            match turn {
                Turn::Player(player) => after.sequences[player] = self.tree.set(node).moves.start + choice,
                _ => after.chance = self.share_of(&past.chance, &moves.probabilities[ordinal])?,
            }
            if let Some(reward) = moves.reward(ordinal) {
                self.note_rounding(reward);
                after.earned = Some(with_earned(reward.clone(), past)?);
            }
            self.visit(moves.child(ordinal), (ordinal as u32, choice), after).map_err(|halt| halt.through(ordinal))?;
        }
        Ok(())
    }

    /// Puts a node in its information set. Gives each move's place there, unless that is its ordinal.
    fn join_set(&mut self, node: usize, player: usize, menu: u32, past: &Past) -> Fallible<Option<Vec<u32>>> {
        let Unfolded { seats, recall, nodes, .. } = &mut self.tree;
        let (seat, memory) = (&mut seats[player], past.memories[player]);
        let place = *self.sets[player].entry(memory).or_insert_with(|| {
            let first = seat.sequences() as u32;
            let moves = first..first + recall.menu(menu).len() as u32;
            seat.sets.push(InformationSet {
                memory,
                menu,
                first_node: node as u32,
                parent: past.sequences[player],
                moves,
            });
            seat.sets.len() as u32 - 1
        });
        (nodes[node].mover, nodes[node].place) = (player as u32, place);
        let known = seat.sets[place as usize].menu;
        if known == menu {
            return Ok(None);
        }
        let mut places: FxHashMap<u32, u32> = recall.menu(known).iter().copied().zip(0..).collect();
        let choices: Option<Vec<u32>> = recall.menu(menu).iter().map(|name| places.remove(name)).collect();
        if choices.is_some() && places.is_empty() {
            return Ok(choices);
        }
        let confusion = self.confusion(player, [(self.tree.set(node).first_node as usize, known), (node, menu)])?;
        Err(self.refusal.insert(confusion).clone())
    }

    /// The error for two nodes of one information set, each with its menu.
    fn confusion(&mut self, player: usize, nodes: [(usize, u32); 2]) -> Fallible<Fault> {
        let Unfolder { tree, walk, .. } = self;
        let mut fault = self.observer.confusion(player, tree.recall.sight(tree.set(nodes[0].0).memory));
        for (node, menu) in nodes {
            let line = line_names(&mut *walk.game, self.root, &tree.line_to(node))?;
            let offered: Vec<&str> = tree.recall.names(menu).collect();
            let offered = spell(offered.len(), |place| offered[place].to_owned());
            fault = fault
                .note(format!("after {}, the moves are {offered}", spell(line.len(), |place| line[place].clone())));
        }
        Ok(fault)
    }

    fn add_leaf(&mut self, node: usize, state: &[u64], past: &Past) -> Fallible<()> {
        let players = past.sequences.len();
        let mut stake: SmallVec<[u32; 5]> = smallvec![self.place_of(past.chance.clone())];
        let utility = self.walk.game.utility(state)?;
        self.note_rounding(&utility);
        for number in with_earned(utility, past)?.numbers() {
            let result = self.fraction(number)?;
            stake.push(self.place_of(result));
        }
        // One number stands for both of two players.
        if stake.len() <= players {
            stake.push(self.place_of(self.tree.numbers[stake[1] as usize].neg()));
        }
        let Unfolded { leaves, nodes, stakes, .. } = &mut self.tree;
        nodes[node].place = (leaves.len() / (1 + players)) as u32;
        leaves.push(stakes.insert(&stake, &self.walk.limits)?.0 as u32);
        leaves.extend_from_slice(&past.sequences);
        Ok(())
    }

    /// Each part of a result is looked at alone, since their exact sum does not show that one was rounded.
    fn note_rounding(&mut self, part: &Payoff) {
        self.tree.is_rounded = self.tree.is_rounded || part.numbers().iter().any(Number::needs_every_digit);
    }

    fn share_of(&mut self, chance: &Exact, probability: &Number) -> Fallible<Exact> {
        let share = chance.mul(&self.fraction(probability)?)?;
        // Digits that mean nothing would pile up.
        if self.tree.is_rounded && share.to_f64().is_normal() { Exact::from_f64(share.to_f64()) } else { Ok(share) }
    }

    /// The number itself, or for a root the decimal that is nearest.
    fn fraction(&mut self, number: &Number) -> Fallible<Exact> {
        let Some(exact) = number.to_exact() else {
            return Err(Diagnostic::runtime(format!(
                "strategies are weighed by averages, but this result is {number}"
            ))
            .help("use large finite results"));
        };
        let is_root = exact.degree() > 1;
        self.tree.is_rounded |= is_root || number.is_rounded() && Number::on_paper(number.to_f64()).is_rounded();
        if is_root { Exact::from_f64(exact.to_f64()) } else { Ok(exact) }
    }

    fn place_of(&mut self, number: Exact) -> u32 {
        match self.numbers.entry(number) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                self.tree.numbers.push(new.key().clone());
                *new.insert(self.tree.numbers.len() as u32 - 1)
            }
        }
    }
}

fn with_earned(rest: Payoff, past: &Past) -> Fallible<Payoff> {
    match &past.earned {
        Some(earned) => rest.plus(earned),
        None => Ok(rest),
    }
}
