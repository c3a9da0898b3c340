//! A puzzle's compiled rules, as the engine's searches want them.

use std::sync::Arc;

use crate::analysis::symmetry::{ImageTables, Images};
use crate::base::{Fallible, Limits};
use crate::command::walk::children;
use crate::compile::kernel::{Compiler, Kernel, Runner, Subject};
use crate::engine::puzzles::{Cost, Moves, Promises, StateSpace, Steps};
use crate::language::ir::{Builder, Expr, Function, Model, MoveLine, Program, RuleName};
use crate::language::value::{ModelValue, Type, Value};

/// The kernel's entry points.
const MOVES: usize = 0;
const IS_GOAL: usize = 1;
const ESTIMATE: usize = 2;
const KEY: usize = 3;

/// The type of a line's cost: the widest of its moves'.
pub fn cost_type(program: &Program, model: &Model) -> Type {
    let costs = model.moves.iter().filter_map(|line| line.attribute(RuleName::Cost));
    costs.fold(Type::Int, |widest, cost| widest.join(&program.function(cost.function).result).unwrap_or(widest))
}

/// A number as a cost of that type, to which it widens.
pub fn cost_of(number: &Value, ty: &Type) -> Cost {
    match number {
        Value::Int(whole) if *ty != Type::Float => Cost::Whole(*whole),
        Value::Exact(_) if *ty != Type::Float => number.to_exact().into(),
        _ => Cost::Float(number.to_float()),
    }
}

/// What every move costs, if that is one exact constant above 0.
fn shared_cost(program: &Program, model: &Model) -> Option<Cost> {
    let constant = |line: &MoveLine| match line.attribute(RuleName::Cost) {
        Some(cost) => program.function(cost.function).body.as_constant().map(|cost| cost_of(cost, &Type::Exact)),
        None => Some(Cost::ONE),
    };
    let first = model.moves.first().map_or(Some(Cost::ONE), constant)?;
    let is_shared = model.moves.iter().all(|line| constant(line).as_ref() == Some(&first));
    (is_shared && first > Cost::ZERO && cost_type(program, model) != Type::Float).then_some(first)
}

/// Emits the state after each move, and then its cost.
fn priced_children(program: &Program, model: &Model, ty: &Type) -> Function {
    let mut entry = Builder::new(program, []);
    let body = entry.for_each_move(
        model,
        |_| true,
        |entry, site| {
            let made = Expr::block(vec![Expr::emit_state(), Expr::bool(true)]);
            let is_made = Expr::choose(entry.call(site.line.apply, site.arguments()), made, Expr::bool(false));
            let cost = site.line.attribute(RuleName::Cost).map(|cost| entry.call(cost.function, site.arguments()));
            Expr::when(Expr::tentative(is_made), Expr::emit(vec![cost.unwrap_or(Expr::int(1)).widened(ty)]))
        },
    );
    entry.finish("priced children", body)
}

/// Which rules a space runs.
#[derive(Clone, Debug)]
pub struct Traits {
    /// What every move costs, if they are not priced one by one.
    pub shared_cost: Option<Cost>,
    pub cost_type: Type,
    heuristic_type: Type,
    pub promises: Promises,
}

impl Traits {
    /// Only the moves and the goal.
    pub const PLAIN: Traits = Traits {
        shared_cost: Some(Cost::ONE),
        cost_type: Type::Int,
        heuristic_type: Type::Int,
        promises: Promises { heuristic: false, key: false },
    };

    pub fn of(program: &Program, model: &Model) -> Traits {
        let heuristic = model.clause(RuleName::Heuristic).map(|rule| program.function(rule.function).result.clone());
        Traits {
            shared_cost: shared_cost(program, model),
            cost_type: cost_type(program, model),
            promises: Promises { heuristic: heuristic.is_some(), key: model.clause(RuleName::Key).is_some() },
            heuristic_type: heuristic.unwrap_or(Type::Int),
        }
    }

    /// Whether a breadth-first walk finds a cheapest line, and leaves nothing unused.
    pub fn is_plain(&self) -> bool {
        self.shared_cost.is_some() && self.promises == Promises::default()
    }
}

pub struct Space {
    pub kernel: Arc<Kernel>,
    pub traits: Traits,
    pub start: Vec<u64>,
    runner: Runner,
    /// With these, a state and its mirror images count as one.
    images: Option<Images>,
    emitted: Vec<u64>,
}

impl Space {
    pub fn new(compiler: &Compiler, start: &ModelValue, traits: Traits) -> Fallible<Space> {
        let Compiler { program, limits, .. } = compiler;
        let model = program.model(start.ty.id);
        let entries = || {
            let entry = |name: RuleName, wrap: fn(Option<Expr>) -> Expr| {
                let entry = Builder::new(program, []);
                let body = wrap(entry.clause(model, name, Vec::new()));
                entry.finish(name.as_str(), body)
            };
            let moves = match traits.shared_cost {
                Some(_) => children(program, model),
                None => priced_children(program, model, &traits.cost_type),
            };
            let mut entries = vec![moves, entry(RuleName::Goal, |goal| goal.unwrap_or(Expr::bool(false)))];
            if !traits.is_plain() {
                let emit = |value: Option<Expr>| value.map_or(Expr::unit(), |value| Expr::emit(vec![value]));
                entries.extend([RuleName::Heuristic, RuleName::Key].map(|name| entry(name, emit)));
            }
            entries
        };
        let purpose = if traits.is_plain() { "puzzle's moves" } else { "puzzle's costs" };
        let kernel = compiler.build(purpose, Subject::States(std::slice::from_ref(start)), entries)?;
        let (start, runner) = (kernel.encode_state(start, limits)?, kernel.runner(limits));
        Ok(Space { kernel, traits, start, runner, images: None, emitted: Vec::new() })
    }

    /// Another way into the same rules, which knows a state and its images by these tables as one.
    pub fn fork(&self, tables: Option<&Arc<ImageTables>>, limits: &Limits) -> Space {
        Space {
            kernel: self.kernel.clone(),
            traits: self.traits.clone(),
            start: self.start.clone(),
            runner: self.kernel.runner(limits),
            images: tables.cloned().map(Images::new),
            emitted: Vec::new(),
        }
    }

    /// The one of a state and its images that stands for them all.
    pub fn folded<'s>(&'s mut self, state: &'s [u64]) -> &'s [u64] {
        self.images.as_mut().map_or(state, |images| images.least(state))
    }

    /// The state at the end of a line from the start.
    pub fn after(&mut self, choices: &[usize]) -> Fallible<Vec<u64>> {
        let (mut state, mut steps) = (self.start.clone(), Steps::default());
        for &choice in choices {
            self.steps(&state, &mut steps)?;
            steps.child(choice).clone_into(&mut state);
        }
        Ok(state)
    }

    /// The first moves from the start that lead through these states, or through images of them.
    pub fn choices_through<'s>(&mut self, path: impl Iterator<Item = &'s [u64]>) -> Fallible<Vec<usize>> {
        let (mut state, mut steps, mut choices) = (self.start.clone(), Steps::default(), Vec::new());
        for target in path {
            self.steps(&state, &mut steps)?;
            let found = steps.iter().find(|(_, child, _)| self.folded(child) == target);
            let (choice, child, _) = found.ok_or_else(super::replay::not_borne_out)?;
            child.clone_into(&mut state);
            choices.push(choice);
        }
        Ok(choices)
    }

    #[inline]
    fn take_number(&self, words: &mut &[u64], ty: &Type) -> Cost {
        if *ty == Type::Int
            && let Some(&word) = words.split_off_first()
        {
            return Cost::Whole(word as i64);
        }
        cost_of(&self.kernel.codec().decode(words, ty), ty)
    }
}

/// Only where moves share a cost.
impl Moves for Space {
    #[inline]
    fn children(&mut self, state: &[u64], out: &mut Vec<u64>) -> Fallible<u64> {
        let first = out.len();
        let count = self.runner.call(MOVES, state, &[], out)?;
        if let Some(images) = &mut self.images {
            let is_counted = usize::from(self.kernel.state_words().is_none());
            for child in out[first..].chunks_exact_mut(is_counted + state.len()) {
                let least = images.least(&child[is_counted..]);
                child[is_counted..].copy_from_slice(least);
            }
        }
        Ok(count)
    }
}

impl StateSpace for Space {
    fn steps(&mut self, state: &[u64], steps: &mut Steps) -> Fallible<()> {
        steps.words.clear();
        steps.moves.clear();
        let count = self.runner.call(MOVES, state, &[], &mut steps.words)? as usize;
        let (mut rest, shared) = (&steps.words[..], &self.traits.shared_cost);
        // A state may take no words, but a cost takes some.
        while if shared.is_some() { steps.moves.len() < count } else { !rest.is_empty() } {
            let length = self.kernel.take_state(&mut rest).len();
            let end = steps.words.len() - rest.len();
            let cost = shared.clone().unwrap_or_else(|| self.take_number(&mut rest, &self.traits.cost_type));
            steps.moves.push((end - length..end, cost));
        }
        Ok(())
    }

    #[inline]
    fn is_goal(&mut self, state: &[u64]) -> Fallible<bool> {
        Ok(self.runner.call(IS_GOAL, state, &[], &mut self.emitted)? != 0)
    }

    fn estimate(&mut self, state: &[u64]) -> Fallible<Cost> {
        if !self.traits.promises.heuristic {
            return Ok(Cost::ZERO);
        }
        self.emitted.clear();
        self.runner.call(ESTIMATE, state, &[], &mut self.emitted)?;
        Ok(self.take_number(&mut &self.emitted[..], &self.traits.heuristic_type).max(Cost::ZERO))
    }

    fn has_key(&self) -> bool {
        self.traits.promises.key || self.images.is_some()
    }

    fn key(&mut self, state: &[u64], out: &mut Vec<u64>) -> Fallible<()> {
        match &mut self.images {
            Some(images) => out.extend_from_slice(images.least(state)),
            None => _ = self.runner.call(KEY, state, &[], out)?,
        }
        Ok(())
    }
}
