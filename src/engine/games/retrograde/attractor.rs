//! What a player can force in a part of the graph where play can go round for ever, which is worth 0.
//!
//! It is the classic backward walk from the wins, run for every result at once, best first. The player's own state
//! is as good as its best child that has been reached, and the opponent's state is reached when all its children are.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::super::game::Turn;
use super::super::graph::{Adjacency, Graph};
use super::super::score::Score;

/// One strongly connected component.
pub struct Component<'a> {
    pub graph: &'a Graph,
    pub parents: &'a Adjacency,
    pub members: &'a [u32],
    /// For a member, its place in `members`. Other nodes have leftovers.
    pub places: &'a [u32],
}

impl Component<'_> {
    #[inline]
    pub fn place(&self, node: usize) -> Option<usize> {
        let place = self.places[node] as usize;
        (self.members.get(place) == Some(&(node as u32))).then_some(place)
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.members.iter().map(|&member| member as usize)
    }

    /// The states outside it that its members lead to, once for each move.
    pub fn exits(&self) -> impl Iterator<Item = usize> {
        self.nodes().flat_map(|node| self.graph.children.of(node)).filter(|&child| self.place(child).is_none())
    }

    /// How many moves its members have.
    pub fn edges(&self) -> usize {
        self.nodes().map(|node| self.graph.children.of(node).len()).sum()
    }

    /// For each member, the best result above `zero` that `player` can force by leaving the component, if there is
    /// one. `value` gives the worth of a state outside it. A chance node is reached with any one child, and is worth no
    /// more than its own `value`; so with chance the result is a bound that the true value cannot beat.
    pub fn forced<V: Score>(&self, player: usize, zero: &V, value: impl Fn(usize) -> V) -> Vec<Option<V>> {
        let graph = self.graph;
        let needed = |node: usize| match graph.turns[node] {
            Turn::Player(mover) if mover != player => graph.children.of(node).len(),
            _ => 1,
        };
        let mut waiting: Vec<usize> = self.nodes().map(needed).collect();
        let mut forced = vec![None; self.members.len()];
        let mut offers = BinaryHeap::new();
        let offer = |offers: &mut BinaryHeap<_>, node: usize, place: usize, mut worth: V| {
            if graph.turns[node] == Turn::Chance && worth.beats(&value(node), player) {
                worth = value(node);
            }
            if worth.beats(zero, player) {
                offers.push(Offer { worth, place, player });
            }
        };
        for (place, node) in self.nodes().enumerate() {
            for exit in graph.children.of(node).filter(|&child| self.place(child).is_none()) {
                offer(&mut offers, node, place, value(exit));
            }
        }
        while let Some(Offer { worth, place, .. }) = offers.pop() {
            if waiting[place] != 1 {
                waiting[place] = waiting[place].saturating_sub(1);
                continue;
            }
            waiting[place] = 0;
            for parent in self.parents.of(self.members[place] as usize) {
                if let Some(above) = self.place(parent).filter(|&above| waiting[above] > 0) {
                    offer(&mut offers, parent, above, worth.clone());
                }
            }
            forced[place] = Some(worth);
        }
        forced
    }
}

/// News for the member at `place` that one of its children is worth this much. The best for `player` is the greatest.
struct Offer<V> {
    worth: V,
    place: usize,
    player: usize,
}

impl<V: Score> Ord for Offer<V> {
    fn cmp(&self, other: &Offer<V>) -> Ordering {
        self.worth.beats(&other.worth, self.player).cmp(&other.worth.beats(&self.worth, self.player))
    }
}

impl<V: Score> PartialOrd for Offer<V> {
    fn partial_cmp(&self, other: &Offer<V>) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<V: Score> PartialEq for Offer<V> {
    fn eq(&self, other: &Offer<V>) -> bool {
        self.worth == other.worth
    }
}

impl<V: Score> Eq for Offer<V> {}
