//! Keeping or undoing an input that has been checked. Either costs as much as the input, however many came before it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::ModuleId;
use super::graph::Node;
use super::{Checker, Declaration, Run};
use crate::language::ir::FunctionId;
use crate::language::value::{ModelId, Value};

impl Checker {
    pub(super) fn begin(&mut self) {
        self.run = Run {
            first_pass: self.pass + 1,
            first_function: self.program.functions.len(),
            first_model: self.program.models.len(),
            first_module: self.modules.len(),
            ..Run::default()
        };
    }

    /// Keeps the input. `variables` are the values that its script gave.
    pub fn commit(&mut self, variables: &[Value]) {
        for (variable, value) in std::mem::take(&mut self.run.variables).into_iter().zip(variables) {
            let entry = self.globals.entry(variable.span).or_default();
            (entry.ty, entry.value) = (variable.ty, value.clone());
            entry.is_assigned |= variable.is_assigned;
        }
        for old in std::mem::take(&mut self.modules[ModuleId::MAIN.0].replaced).into_values() {
            match old.declaration {
                Declaration::Variable => _ = self.globals.remove(&old.span),
                Declaration::Function(function) if function.memo => {
                    let instances = self.function_ids.iter().filter(|(key, _)| key.definition == function.name.span);
                    self.program.forget_memos(instances.map(|(_, id)| *id));
                }
                _ => {}
            }
        }
        self.program.forget_memos(self.run.retired.iter().copied().filter_map(function_of));
        self.index_users();
        let run = std::mem::take(&mut self.run);
        self.history.extend(run.former_meanings, run.references);
        self.close_journals(true);
    }

    /// Undoes an input that has run. Its code stays in the program, because engines may have cached it by number.
    pub fn roll_back(&mut self) {
        self.program.forget_memos(self.new_nodes().filter_map(function_of));
        self.modules.truncate(std::mem::take(&mut self.run).first_module);
        self.cells = FxHashMap::default();
        self.modules[ModuleId::MAIN.0].replaced = FxHashMap::default();
        self.close_journals(false);
    }

    fn close_journals(&mut self, is_kept: bool) {
        let main = &mut self.modules[ModuleId::MAIN.0];
        main.own.close(is_kept);
        main.imported.close(is_kept);
        self.globals.close(is_kept);
        self.function_ids.close(is_kept);
        self.functions.close(is_kept);
        self.model_ids.close(is_kept);
        self.models.close(is_kept);
        self.facts.close(is_kept);
    }

    /// Undoes an input that has not run.
    pub fn discard(&mut self) {
        self.keep_only(&FxHashSet::default());
        self.roll_back();
    }

    /// The bodies that this input has numbered.
    pub(super) fn new_nodes(&self) -> impl Iterator<Item = Node> + use<> {
        let functions = self.run.first_function as u32..self.program.functions.len() as u32;
        let models = self.run.first_model as u32..self.program.models.len() as u32;
        functions.map(|id| Node::Function(FunctionId(id))).chain(models.map(|id| Node::Model(ModelId(id))))
    }

    pub(super) fn is_from_earlier_input(&self, node: Node) -> bool {
        match node {
            Node::Function(id) => (id.0 as usize) < self.run.first_function,
            Node::Model(id) => (id.0 as usize) < self.run.first_model,
            Node::Root => false,
        }
    }
}

fn function_of(node: Node) -> Option<FunctionId> {
    if let Node::Function(id) = node { Some(id) } else { None }
}
