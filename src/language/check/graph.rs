//! Which checked bodies use which. The graph decides whose errors count, shows the calls that led to one, and finds
//! what a rule does indirectly.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::base::{Diagnostic, Fault, Span};
use crate::language::ir::FunctionId;
use crate::language::value::{ModelId, Type};

/// How many of the calls that led to an error are shown.
const SHOWN_CALLS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Root,
    Function(FunctionId),
    Model(ModelId),
}

/// What checking one body found.
#[derive(Clone, Default)]
pub(super) struct Facts {
    pub errors: Vec<Fault>,
    pub has_name_errors: bool,
    /// With the place of each call that the user wrote.
    pub uses: Vec<(Node, Span)>,
    /// The places in `uses` of what `m.x` and `m.f()` use, which sees the state of `m` and not this body's.
    pub elsewhere: FxHashSet<usize>,
    /// The names that it looked for at the top level.
    pub names: FxHashSet<Arc<str>>,
    /// What it does that a rule may not.
    pub impurities: Vec<(Span, String)>,
    /// What it does that a `memo fn` may not.
    pub actions: Vec<(Span, String)>,
    pub is_memo: bool,
    pub reads_state: bool,
    /// Of the root: what is checked only because something that it uses was redefined.
    pub dependents: Vec<Node>,
}

/// A node, and whether it was reached through a model.
type Visit = (Node, bool);

impl Checker {
    /// Everything that the input uses, and the errors there.
    pub(super) fn reach(&mut self, roots: Facts) -> (FxHashSet<Node>, Vec<Fault>) {
        self.facts.insert(Node::Root, roots);
        let mut came_from: FxHashMap<Visit, (Visit, Span)> = FxHashMap::default();
        let mut reached = FxHashSet::default();
        let mut errors = Vec::new();
        let mut waiting = VecDeque::from([(Node::Root, false)]);
        while let Some(visit @ (node, is_rule)) = waiting.pop_front() {
            let Some(facts) = self.facts.get(&node) else { continue };
            if reached.insert(node) {
                errors.extend(facts.errors.iter().map(|error| self.with_calls(error.clone(), visit, &came_from, true)));
            }
            for (span, action) in facts.impurities.iter().filter(|_| is_rule) {
                let error = Diagnostic::program(format!("a model's rules may not {action}")).at(*span);
                let help = "rules run many times and in any order, so they only compute; do this at the top level, and pass in what it gives";
                errors.push(self.with_calls(error.help(help), visit, &came_from, false));
            }
            for &(used, call) in &facts.uses {
                let next = (used, is_rule || matches!(node, Node::Model(_)));
                // Earlier inputs left no errors, so all that can be new there is that a rule reaches it.
                if !next.1 && self.is_from_earlier_input(used) {
                    continue;
                }
                came_from.entry(next).or_insert_with(|| {
                    waiting.push_back(next);
                    (visit, call)
                });
            }
        }
        self.facts.remove(&Node::Root);
        errors.extend(self.actions_of_memos(&reached));
        (reached, errors)
    }

    /// An error for each thing that the input's `memo fn`s do, however indirectly, and that a second call would not.
    fn actions_of_memos(&self, reached: &FxHashSet<Node>) -> Vec<Fault> {
        let is_memo = |node: &Node| reached.contains(node) && self.facts[node].is_memo;
        // Each with the `memo fn` that reaches it, and the call there through which it does.
        let mut waiting: VecDeque<_> = self.new_nodes().filter(is_memo).map(|memo| (memo, memo, None)).collect();
        let mut seen: FxHashSet<Node> = waiting.iter().map(|(memo, ..)| *memo).collect();
        let mut errors = Vec::new();
        while let Some((node, memo, through)) = waiting.pop_front() {
            let Some(facts) = self.facts.get(&node) else { continue };
            for (span, action) in &facts.actions {
                let name = self.describe(memo).0;
                let error = Diagnostic::program(format!("`{name}` is a `memo fn`, so it may not {action}")).at(*span);
                let help = "it runs only once for each list of arguments; do this in its caller, or drop `memo`";
                errors
                    .push(error.label(through.unwrap_or(Span::NOWHERE), "it is reached through this call").help(help));
            }
            let callees = facts.uses.iter().filter(|(used, _)| matches!(used, Node::Function(_)) && seen.insert(*used));
            waiting.extend(callees.map(|&(used, call)| (used, memo, through.or(Some(call)))));
        }
        errors
    }

    /// Adds the calls that led to an error: with their argument types if those matter, or else as far as the rule.
    fn with_calls(
        &self,
        mut error: Fault,
        visit: Visit,
        came_from: &FxHashMap<Visit, (Visit, Span)>,
        for_types: bool,
    ) -> Fault {
        let path = std::iter::successors(Some(visit), |visit| Some(came_from.get(visit)?.0));
        let mut shown = 0;
        for visit @ (node, is_rule) in path.take(super::MAX_ERRORS) {
            let Some(&((caller, _), call)) = came_from.get(&visit) else { break };
            let (name, arguments) = self.describe(node);
            if caller == Node::Root && self.facts[&Node::Root].dependents.contains(&node) {
                error = error.note(format!("the redefinition is refused, because `{name}` would no longer check"));
            }
            let label = match arguments.iter().map(Type::described).collect::<Vec<_>>() {
                _ if call == Span::NOWHERE || shown == SHOWN_CALLS => continue,
                _ if !for_types && is_rule => format!("a rule reaches it through this call of `{name}`"),
                types if for_types && !types.is_empty() => {
                    format!("`{name}` is called here with {}", types.join(" and "))
                }
                _ => continue,
            };
            shown += 1;
            error = error.label(call, label);
        }
        error
    }

    fn describe(&self, node: Node) -> (&str, &[Type]) {
        match node {
            Node::Function(id) => (&self.program.function(id).name, &self.functions[&id].key.arguments),
            Node::Model(id) => (&self.models[&id].ty.name, &self.models[&id].key.arguments),
            Node::Root => ("", &[]),
        }
    }

    /// Whether `test` holds for this body, or for any of a model's functions that it uses, however indirectly.
    pub(super) fn any_member(&self, start: Node, test: impl Fn(&Facts) -> bool) -> bool {
        let mut seen = FxHashSet::from_iter([start]);
        let mut waiting = vec![start];
        while let Some(node) = waiting.pop() {
            let Some(facts) = self.facts.get(&node) else { continue };
            if test(facts) {
                return true;
            }
            waiting.extend(
                facts.uses.iter().map(|(used, _)| *used).filter(|used| self.is_member(*used) && seen.insert(*used)),
            );
        }
        false
    }

    pub(super) fn reads_state(&self, function: FunctionId) -> bool {
        self.state_readers(&[function]).contains(&Node::Function(function))
    }

    /// Those of a model's functions that read its state, found in one walk however long their chains are.
    pub(super) fn state_readers(&self, functions: &[FunctionId]) -> FxHashSet<Node> {
        let mut users: FxHashMap<Node, Vec<Node>> =
            functions.iter().map(|id| (Node::Function(*id), Vec::new())).collect();
        let mut waiting: Vec<Node> = users.keys().copied().collect();
        let mut direct = Vec::new();
        while let Some(node) = waiting.pop() {
            let Some(facts) = self.facts.get(&node) else { continue };
            direct.extend(facts.reads_state.then_some(node));
            let own = facts.uses.iter().enumerate().filter(|(place, _)| !facts.elsewhere.contains(place));
            for (_, &(used, _)) in own.filter(|(_, (used, _))| self.is_member(*used)) {
                if !users.contains_key(&used) {
                    waiting.push(used);
                }
                users.entry(used).or_default().push(node);
            }
        }
        let mut readers = FxHashSet::default();
        while let Some(reader) = direct.pop() {
            readers.insert(reader);
            direct.extend(users.remove(&reader).unwrap_or_default());
        }
        readers
    }

    fn is_member(&self, node: Node) -> bool {
        matches!(node, Node::Function(id) if self.functions.get(&id).is_some_and(|used| used.key.model.is_some()))
    }

    /// Drops what this input checked along the way and does not use.
    pub(super) fn keep_only(&mut self, reached: &FxHashSet<Node>) {
        for node in self.new_nodes().filter(|node| !reached.contains(node)) {
            match node {
                Node::Function(id) => _ = self.forget(id),
                Node::Model(id) => {
                    self.models.remove(&id).and_then(|model| self.model_ids.remove(&model.key));
                    self.facts.remove(&node);
                    self.program.models[id.0 as usize] = None;
                }
                Node::Root => {}
            }
        }
        self.cells = FxHashMap::default();
    }
}
