//! What a walk keeps in order to test the promise that nodes with equal keys are the same game.
//!
//! Such nodes form a *class*, and stay apart in the graph. The walk solves a later member like any other node and
//! compares it with the first, unless the graph lets it take the first one's value on trust.

use rustc_hash::FxHashSet;

use super::graph::{Class, Graph, Node, Options, Side, Sums, slot};
use crate::base::{Diagnostic, Fallible, Fault, Limits};

/// How many terms may be looked at in all, to find two members of a class on one line of play. No value depends on it.
const MAX_SEARCHED_TERMS: usize = 1 << 20;
/// The height of a node whose value did not come from its options.
const UNKNOWN_HEIGHT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
struct Members {
    first_solved: Option<Node>,
    last_entered: Option<Node>,
    least_height: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Basis {
    /// The longest line of play from the node. It is 0 where no line reaches a key.
    height: u32,
    is_assumed: bool,
}

#[derive(Debug, Default)]
pub struct KeyClasses {
    classes: Vec<Members>,
    /// By node.
    bases: Vec<Basis>,
    searched_terms: usize,
    /// Two members of a class may differ, though nothing has shown that they do.
    pub is_in_doubt: bool,
}

impl KeyClasses {
    /// Whether the node's value rests on a key that was taken on trust.
    pub fn is_assumed(&self, node: Node) -> bool {
        self.basis(node).is_assumed
    }

    pub fn assume(&mut self, node: Node) {
        *slot(&mut self.bases, node) = Basis { height: 0, is_assumed: true };
    }

    pub fn first_solved(&mut self, class: Class) -> Option<Node> {
        slot(&mut self.classes, class).first_solved
    }

    /// The member that was last put on the line of play, which it may since have left.
    pub fn last_entered(&mut self, class: Class) -> &mut Option<Node> {
        &mut slot(&mut self.classes, class).last_entered
    }

    /// Notes that the value of a node with a key did not come from its options.
    pub fn note_known(&mut self, node: Node) {
        *slot(&mut self.bases, node) = Basis { height: UNKNOWN_HEIGHT, is_assumed: self.is_assumed(node) };
    }

    /// Notes that the node's value came from these options.
    #[inline]
    pub fn note_options(&mut self, node: Node, options: Sums) {
        if self.classes.is_empty() && self.bases.is_empty() {
            return;
        }
        let mut height = 0;
        for (_, option) in options.nodes() {
            let basis = self.basis(option);
            if basis.is_assumed {
                return self.assume(node);
            }
            height = height.max(basis.height.saturating_add(1));
        }
        *slot(&mut self.bases, node) = Basis { height, is_assumed: false };
    }

    /// Adds a solved node to its class. It is an error if play can reach another member from it.
    pub fn admit(&mut self, graph: &mut impl Graph, node: Node, class: Class, limits: &Limits) -> Fallible<()> {
        let basis = self.basis(node);
        let members = slot(&mut self.classes, class);
        if members.first_solved.is_none() {
            *members = Members { first_solved: Some(node), least_height: basis.height, ..*members };
            return Ok(());
        }
        let least_height = members.least_height;
        if basis.is_assumed {
            return Ok(());
        }
        // Height falls with every move, so mirror images and their like need no search.
        if (basis.height > least_height || basis.height == UNKNOWN_HEIGHT)
            && let Some(later) = self.member_below(graph, node, class, limits)?
        {
            return Err(key_on_one_line(graph, node, later));
        }
        slot(&mut self.classes, class).least_height = least_height.min(basis.height);
        Ok(())
    }

    fn member_below(
        &mut self,
        graph: &mut impl Graph,
        top: Node,
        class: Class,
        limits: &Limits,
    ) -> Fallible<Option<Node>> {
        let (mut pending, mut seen) = (vec![top], FxHashSet::default());
        while let Some(node) = pending.pop().filter(|_| self.searched_terms < MAX_SEARCHED_TERMS) {
            limits.check()?;
            let mut options = Options::default();
            for &side in &Side::BOTH[..if graph.is_impartial(node) { 1 } else { 2 }] {
                graph.options(node, side, &mut options)?;
            }
            self.searched_terms += 1 + options.terms.len();
            for (_, option) in Sums(&options.terms).nodes().filter(|(_, option)| seen.insert(*option)) {
                match graph.class(option)? {
                    Some(found) if found == class => return Ok(Some(option)),
                    None if self.basis(option).height == 0 => {}
                    _ => pending.push(option),
                }
            }
        }
        Ok(None)
    }

    #[inline]
    fn basis(&self, node: Node) -> Basis {
        self.bases.get(node as usize).copied().unwrap_or_default()
    }

    /// The error for two members of a class that are not the same game.
    pub fn false_key(&self, graph: &mut impl Graph, first: Node, second: Node, difference: &str) -> Fault {
        let names = [first, second].map(|node| graph.describe(node)).join(" and ");
        let mut fault = Diagnostic::runtime(format!("the `key` is false: {names} have equal keys, but {difference}"));
        if self.is_assumed(first) || self.is_assumed(second) {
            fault = fault.note("the key was trusted later in their play, so it may be there that it is false");
        }
        graph
            .blame_key(second, fault.help("give equal keys only to positions that are the same game, or remove `key:`"))
    }
}

/// The error for two members of a class on one line of play.
pub fn key_on_one_line(graph: &mut impl Graph, earlier: Node, later: Node) -> Fault {
    let (from, to) = (graph.describe(earlier), graph.describe(later));
    let fault =
        Diagnostic::runtime(format!("the `key` makes {from} and {to} equal, but play leads from one to the other"));
    graph.blame_key(
        later,
        fault.help("a key must tell apart the positions of one line of play; change it, or remove it"),
    )
}
