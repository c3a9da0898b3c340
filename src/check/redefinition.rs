//! What a redefinition reaches. Old code stays in the program, for the values that were made with it.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::declarations::{GlobalType, ModuleId};
use super::graph::Node;
use super::{Checker, Declaration, Declared};
use crate::diagnostic::Span;
use crate::ir::Global;
use crate::value::{Type, Value};

/// A declaration that must still check for these argument types.
pub(super) type Dependent = (Declaration, Vec<Type>);

impl Checker {
    /// Makes `name` a `let` with this value, as the prompt does for `ans`, unless the user has declared that name.
    pub fn remember(&mut self, name: &str, value: Value, ty: Type) {
        let span = Span::NOWHERE;
        if self.declared().any(|(other, declared, _)| **other == *name && declared.span != span) {
            return;
        }
        let global = Arc::new(Global { name: name.to_owned(), span, value: OnceLock::from(value) });
        let (declaration, module) = (Declaration::Global(global, "let"), ModuleId::MAIN);
        self.globals.insert(span, GlobalType { ty, ..GlobalType::default() });
        self.modules[module.0]
            .own
            .insert(name.into(), Declared { declaration, module, span, statement: span, runs_in_order: false });
        self.retire(&FxHashSet::from_iter([name.into()]));
    }

    /// Sees to it that whatever depends on these names is checked anew when next called, and gives the declarations
    /// among them that still stand.
    pub(super) fn retire(&mut self, changed: &FxHashSet<Arc<str>>) -> Vec<Dependent> {
        let mut waiting: Vec<Node> =
            self.facts.iter().filter(|(_, facts)| !facts.names.is_disjoint(changed)).map(|(node, _)| *node).collect();
        if waiting.is_empty() {
            return Vec::new();
        }
        let mut users: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
        for (user, facts) in &self.facts {
            facts.uses.iter().for_each(|(used, _)| users.entry(*used).or_default().push(*user));
        }
        let standing: FxHashMap<Span, Declaration> =
            self.declared().map(|(_, own, _)| (own.span, own.declaration.clone())).collect();
        let mut dependents = Vec::new();
        while let Some(node) = waiting.pop() {
            waiting.extend(users.remove(&node).unwrap_or_default());
            let (definition, arguments) = match (node, self.facts.remove(&node)) {
                (Node::Function(id), Some(_)) => {
                    let key = &self.functions[&id].key;
                    self.function_ids.remove(key);
                    if key.model.is_some() {
                        continue;
                    }
                    (key.definition, key.arguments.clone())
                }
                (Node::Model(id), Some(_)) => {
                    let key = &self.models[&id].key;
                    self.model_ids.remove(key);
                    (key.definition, key.arguments.clone())
                }
                _ => continue,
            };
            dependents
                .extend(standing.get(&definition).map(|declaration| (definition, (declaration.clone(), arguments))));
        }
        dependents.sort_by_key(|(definition, _)| *definition);
        dependents.into_iter().map(|(_, dependent)| dependent).collect()
    }
}

impl Body<'_> {
    pub fn check_again(&mut self, dependents: &[Dependent]) {
        self.home = super::body::Home::new(ModuleId::MAIN, None);
        for (declaration, types) in dependents {
            let before = self.facts.uses.len();
            let mut arguments = Vec::new();
            for ty in types {
                let local = self.new_local(ty.clone());
                arguments.push(Some(self.read(local, Span::NOWHERE)));
            }
            match declaration {
                Declaration::Function(function) => {
                    _ = self.apply_function(function, self.home, arguments, Span::NOWHERE)
                }
                Declaration::Model(model) => _ = self.apply_model(model, ModuleId::MAIN, arguments, &[], Span::NOWHERE),
                _ => {}
            }
            self.facts.dependents.extend(self.facts.uses[before..].iter().map(|(node, _)| *node));
        }
    }
}
