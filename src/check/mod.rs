//! From syntax to typed IR: names, types, clauses and settings, with every independent error.
//!
//! A function or model is checked once for each list of argument types, when a call first needs it. Some types depend
//! on themselves or on later lines: a `var`'s, a state variable's and a recursive function's. Each of those is a cell
//! that starts narrow and only widens, and the whole input is checked again until no cell changes, which usually takes
//! two passes. Only the last pass counts, and of that only what the top level reaches.
//!
//! The type `Never` stands both for "not known yet" and for "an error was reported here". An operation on it gives
//! `Never` and no error, so one mistake gives one message.

mod access;
mod arguments;
mod assertions;
mod assignment;
mod body;
mod builtins;
mod calls;
mod clauses;
mod declarations;
mod expressions;
mod graph;
mod hints;
mod instances;
mod members;
mod models;
mod moves;
mod names;
mod operators;
mod redefinition;
mod script;
mod statements;
mod trees;
mod turns;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use clauses::clause_names;
pub use declarations::{Declaration, Declared};

use crate::diagnostic::{Diagnostic, Fault, Span};
use crate::ir::{Function, FunctionId, Program};
use crate::library::Catalogue;
use crate::limits::Limits;
use crate::syntax::ast;
use crate::value::{ModelId, Type, Value};
use body::Body;
use declarations::{GlobalType, Module, ModuleId};
use graph::{Facts, Node};
use instances::{Instance, Key};
use models::{ModelInstance, ModelKey};
use names::Predefined;

/// How often an input is checked before its types are taken to grow for ever.
const MAX_PASSES: usize = 64;
/// How many errors one input reports.
const MAX_ERRORS: usize = 100;
/// The steps that checking may take. Real programs need a few for each byte; the rest allows for generic code.
const FREE_STEPS: usize = 2_000_000;
const STEPS_PER_BYTE: usize = 100;

/// What has been declared and checked so far. A failed input leaves it in disorder, so check with a copy.
#[derive(Clone)]
pub struct Checker {
    catalogue: &'static Catalogue,
    predefined: Arc<FxHashMap<&'static str, Predefined>>,
    pub program: Program,
    modules: Vec<Module>,
    /// By the place of the global's name.
    globals: FxHashMap<Span, GlobalType>,
    function_ids: FxHashMap<Key, FunctionId>,
    functions: FxHashMap<FunctionId, Instance>,
    model_ids: FxHashMap<ModelKey, ModelId>,
    models: FxHashMap<ModelId, ModelInstance>,
    facts: FxHashMap<Node, Facts>,
    /// The types that only widen, by owner and by the place of the variable's name.
    cells: FxHashMap<(Node, Span), Type>,
    /// Counts the passes of all inputs.
    pass: usize,
    run: Run,
}

/// What lasts for one input.
#[derive(Clone, Default)]
struct Run {
    limits: Limits,
    /// What was checked before this pass belongs to an earlier input, and is final.
    first_pass: usize,
    /// The variable or function whose type widened in this pass, which calls for another.
    widened: Option<Span>,
    steps_left: usize,
    /// Why checking was given up.
    abort: Option<Fault>,
    /// Set while looking at declarations without calling them, when only errors in names count.
    names_only: bool,
    /// Errors that hold whatever the types are, by their place.
    name_errors: BTreeMap<Span, Fault>,
    /// The names that draw a warning if they are not used, the declarations that are, and the fields that are read.
    should_be_used: BTreeMap<Span, Arc<str>>,
    used: FxHashSet<Span>,
    used_fields: FxHashSet<Arc<str>>,
    /// The defaults that are being checked, one inside another.
    open_defaults: Vec<Span>,
    last_result: Option<(Type, Option<Value>)>,
}

/// One input with the files that it imports.
pub struct Input {
    /// Each file comes after those that it imports, and the input itself is last.
    pub units: Vec<Unit>,
    /// New values for top-level `let`s.
    pub replacements: Vec<(String, ast::Expr)>,
    pub source_bytes: usize,
}

pub struct Unit {
    pub file: ast::File,
    /// Places in `Input::units`.
    pub imports: Vec<usize>,
    /// Whether an import failed, so that any name might have come from there.
    pub has_gaps: bool,
    pub takes_replacements: bool,
}

pub struct Checked {
    /// The top levels of the imported files, to be run first and silently.
    pub imports: Vec<Arc<Function>>,
    /// Takes the values of `variables_before`, and gives a tuple of those of `variables_after`.
    pub script: Arc<Function>,
    /// Top-level `var`s, by the place of their names.
    pub variables_before: Vec<Span>,
    pub variables_after: Vec<Span>,
    pub warnings: Vec<Fault>,
    /// The type of the last expression that the top level shows, and its value as far as that is known.
    pub last_result: Option<(Type, Option<Value>)>,
}

impl Checker {
    pub fn new(catalogue: &'static Catalogue) -> Checker {
        Checker {
            catalogue,
            predefined: Arc::new(names::predefined(catalogue)),
            program: Program::default(),
            modules: vec![Module::default()],
            globals: FxHashMap::default(),
            function_ids: FxHashMap::default(),
            functions: FxHashMap::default(),
            model_ids: FxHashMap::default(),
            models: FxHashMap::default(),
            facts: FxHashMap::default(),
            cells: FxHashMap::default(),
            pass: 0,
            run: Run::default(),
        }
    }

    /// Checks an input. Its errors, and the warnings among them, come in the order of the source.
    pub fn check(&mut self, input: &Input, limits: &Limits) -> Result<Checked, Vec<Fault>> {
        let steps_left = FREE_STEPS.saturating_add(input.source_bytes.saturating_mul(STEPS_PER_BYTE));
        self.run = Run { limits: limits.clone(), first_pass: self.pass + 1, steps_left, ..Run::default() };
        let variables_before = self.variables();
        let earlier: Vec<(Span, Type)> =
            variables_before.iter().map(|span| (*span, self.globals[span].ty.clone())).collect();
        let (modules, redefined) = self.declare_all(input);
        let dependents = self.retire(&redefined);

        let mut scripts = Vec::new();
        let mut roots = Facts::default();
        for _ in 0..MAX_PASSES {
            self.pass += 1;
            self.run.widened = None;
            let mut root = Body::root(self);
            scripts = root.scripts(input, &modules, &earlier);
            root.check_again(&dependents);
            roots = root.facts;
            if self.run.widened.is_none() || self.run.abort.is_some() {
                break;
            }
        }
        let unsettled = self.run.widened.map(growing_type);
        let (reached, mut errors) = self.reach(roots);
        self.check_names(input, &modules);

        errors.extend(std::mem::take(&mut self.run.name_errors).into_values());
        errors.extend(self.run.abort.take().or(unsettled.filter(|_| errors.is_empty())));
        if let Some(stop) = errors.iter().find(|error| error.is_stop()) {
            return Err(vec![stop.clone()]);
        }
        if !errors.is_empty() {
            errors.sort_by_key(|error| error.span);
            errors.dedup_by_key(|error| error.span);
            errors.truncate(MAX_ERRORS);
            return Err(errors);
        }
        let mut imports: Vec<Arc<Function>> = scripts.iter().filter_map(|&id| self.forget(id)).collect();
        let script = imports.pop().expect("an input has a top level");
        self.keep_only(&reached);
        let (variables_after, warnings) = (self.variables(), self.unused_names(input));
        let last_result = std::mem::take(&mut self.run).last_result;
        Ok(Checked { imports, script, variables_before, variables_after, warnings, last_result })
    }

    /// Looks at every declaration without calling it, which is all the checking that an uncalled one gets.
    fn check_names(&mut self, input: &Input, modules: &[ModuleId]) {
        self.run.names_only = true;
        let mut root = Body::root(self);
        for (unit, &module) in input.units.iter().zip(modules) {
            root.home.module = module;
            for statement in &unit.file.statements {
                match &statement.kind {
                    ast::StatementKind::Function(function) => root.look_at_function(function),
                    ast::StatementKind::Model(model) => _ = root.look_at_model(model, module),
                    _ => {}
                }
            }
        }
    }

    /// Warnings for the input's own names that nothing reads.
    fn unused_names(&self, input: &Input) -> Vec<Fault> {
        let statements = input.units.last().map_or(&[][..], |unit| &unit.file.statements);
        let Some(whole) = statements.first().zip(statements.last()).map(|(first, last)| first.span.to(last.span))
        else {
            return Vec::new();
        };
        let own = self.run.should_be_used.range(Span::new(whole.start, 0)..Span::new(whole.end, 0));
        own.filter(|(span, name)| {
            !self.run.used.contains(span) && !name.starts_with('_') && !self.run.used_fields.contains(*name)
        })
        .map(|(span, name)| {
            Diagnostic::warning(format!("`{name}` is never used"))
                .at(*span)
                .help(format!("remove it, or call it `_{name}`"))
        })
        .collect()
    }
}

fn growing_type(span: Span) -> Fault {
    Diagnostic::program("the type of this keeps growing")
        .at(span)
        .help("a value cannot hold others of its own type; keep them in one list, and refer to them by index")
}
