//! The `key:` of a rule set: which positions share one, and how many of those are solved all the same, as a test.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Solver;
use super::lower::KEY_ENTRY;
use super::parts::{PartGraph, Tag};
use crate::base::{Diagnostic, Fallible, Fault};
use crate::engine::StateSet;
use crate::engine::positions::{Class, Graph, Node};
use crate::language::ir::RuleName;
use crate::language::value::ModelId;

/// So many new positions, the first that a question meets, are solved without trusting any key.
const FULLY_TESTED_POSITIONS: usize = 100_000;
/// Beyond that, a class is tested at most once. The first few thousand all are, and then one in so many.
const CLASSES_PER_SAMPLE: usize = 32;
const FIRST_SAMPLES: usize = FULLY_TESTED_POSITIONS / CLASSES_PER_SAMPLE;

#[derive(Default)]
pub struct Keys {
    /// Each key after its rule set's tag, numbered by its class.
    classes: StateSet,
    tallies: FxHashMap<ModelId, Tally>,
    /// The rule sets whose keys have been taken on trust.
    trusted: BTreeSet<ModelId>,
    /// Values may have been worked out on a key that has since been found false.
    pub has_misled: bool,
}

#[derive(Default)]
struct Tally {
    classes: usize,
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
        // Nodes are numbered as they are met, so the options of the Position that was asked about are early too.
        let is_early = (node as usize) < self.earlier_nodes + FULLY_TESTED_POSITIONS;
        let tally = self.parts.keys.tallies.entry(id).or_default();
        let is_due = tally.sampled.len() < FIRST_SAMPLES + tally.classes / CLASSES_PER_SAMPLE;
        if tally.is_false || is_early || is_due && tally.sampled.insert(class) {
            return false;
        }
        self.parts.keys.trusted.insert(id);
        true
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
    /// The promises that this command's answers rest on, and that were not tested in full. The caller is to
    /// report them, so no warning does.
    pub fn assumes(&mut self) -> Vec<&'static str> {
        self.has_reported_keys = true;
        Vec::from_iter((!self.assumed_keys.is_empty()).then_some("key"))
    }

    /// Notes that an answer rests on a trusted key: this node's own, or else any that its play may have led to.
    pub(super) fn assume_key(&mut self, node: Node) {
        let trusted = &self.graph.parts.keys.trusted;
        match self.graph.tag(node) {
            Tag::Rules(id) if trusted.contains(&id) => self.assumed_keys.extend([id]),
            _ => self.assumed_keys.extend(trusted),
        }
    }

    /// A bare value has no `assumes`, so these say what it rests on.
    pub(super) fn key_warnings(&self) -> Vec<Fault> {
        let warning = |id: &ModelId| {
            let model = self.graph.compiler.program.model(*id);
            Diagnostic::warning(format!("an answer assumes that the `key` of `{}` holds", model.ty.name))
                .at(model.clause(RuleName::Key).map(|key| key.span).unwrap_or_default())
                .note("there are too many positions to test it on them all")
                .help("remove `key:` to solve every position")
        };
        self.assumed_keys.iter().filter(|_| !self.has_reported_keys).map(warning).collect()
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
