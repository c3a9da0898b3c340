//! The `key:` of a rule set: which positions share one, and how many of those are solved all the same, as a test.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Solver;
use super::lower::KEY_ENTRY;
use super::parts::{PartGraph, Tag};
use crate::base::{Fallible, Fault};
use crate::engine::StateSet;
use crate::engine::positions::{Class, Graph, Node};
use crate::language::value::ModelId;

/// A question that meets no more new positions than this is answered without trusting any key.
const FULLY_TESTED_POSITIONS: usize = 100_000;
/// How many positions of one rule set are solved in that way only as a test, so that a long loop of small questions
/// comes to gain from its key.
const MAX_FULL_TESTS: usize = 4 * FULLY_TESTED_POSITIONS;
/// Beyond that, a class is tested at most once. The first few thousand all are, and then one in so many.
const CLASSES_PER_SAMPLE: usize = 32;
const FIRST_SAMPLES: usize = FULLY_TESTED_POSITIONS / CLASSES_PER_SAMPLE;

#[derive(Default)]
pub struct Keys {
    /// Each key after its rule set's tag, numbered by its class.
    classes: StateSet,
    tallies: FxHashMap<ModelId, Tally>,
    /// Values may have been worked out on a key that has since been found false.
    pub has_misled: bool,
}

#[derive(Default)]
struct Tally {
    classes: usize,
    full_tests: usize,
    sampled: FxHashSet<Class>,
    is_false: bool,
}

impl PartGraph<'_> {
    pub fn look_up_key(&mut self, id: ModelId, node: Node) -> Fallible<Class> {
        let (rules, mut key) = (self.rules(id)?.clone(), std::mem::take(&mut self.emitted));
        key.clear();
        key.push(Tag::Rules(id).word());
        self.call(&rules, KEY_ENTRY, node, &mut key)
            .map_err(|fault| fault.note(format!("in the key of {}", self.describe(node))))?;
        let (class, is_new) = self.parts.keys.classes.insert(&key, &self.compiler.limits)?;
        if is_new {
            self.parts.keys.tallies.entry(id).or_default().classes += 1;
        }
        self.emitted = key;
        Ok(class as Class)
    }

    /// Whether a position may have the value of a solved one with its key. If not, it counts as a test.
    pub fn may_trust_key(&mut self, node: Node, class: Class) -> bool {
        let Tag::Rules(id) = self.tag(node) else { return false };
        let is_small = self.parts.nodes.len() - self.earlier_nodes <= FULLY_TESTED_POSITIONS;
        let tally = self.parts.keys.tallies.entry(id).or_default();
        if tally.is_false || is_small && tally.full_tests < MAX_FULL_TESTS {
            tally.full_tests += 1;
            return false;
        }
        let is_due = tally.sampled.len() < FIRST_SAMPLES + tally.classes / CLASSES_PER_SAMPLE;
        !(is_due && tally.sampled.insert(class))
    }

    /// Never trusts this position's key again, and points the error at it.
    pub fn refute_key(&mut self, node: Node, fault: Fault) -> Fault {
        let Tag::Rules(id) = self.tag(node) else { return fault };
        self.parts.keys.has_misled = true;
        self.parts.keys.tallies.entry(id).or_default().is_false = true;
        fault.at(self.rules(id).ok().and_then(|rules| rules.key).unwrap_or_default())
    }
}

impl Solver<'_> {
    /// The promises that this command's answers rest on, and that were not tested in full.
    pub fn assumes(&self) -> Vec<&'static str> {
        Vec::from_iter(self.assumes_key.then_some("key"))
    }

    /// A fast engine has no use for a key, but a false one is an error there too. This tests it on the first `count`
    /// heaps, whose values the engine has.
    pub fn test_key_of_heaps(&mut self, family: usize, count: usize) -> Fallible<()> {
        for heap in self.graph.families[family].key_tested_below..count.min(FULLY_TESTED_POSITIONS) {
            let node = self.graph.heap_of(family, heap as i64)?;
            self.values.grundy.of(&mut self.graph, node, &self.limits)?;
            self.graph.families[family].key_tested_below = heap + 1;
        }
        Ok(())
    }
}
