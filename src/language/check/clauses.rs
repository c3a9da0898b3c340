//! Which clauses each kind of model has, and what each must give.

use super::access::no_field;
use super::assertions::as_text;
use super::body::{BindingKind, Body, is_never, preceded};
use super::expressions::tuple;
use super::instances::Callee;
use super::models::ModelInstance;
use crate::base::{Diagnostic, Span};
use crate::language::ir::{Expr, Local, Rule};
use crate::language::library;
use crate::language::value::{CLAIM, ModelId, ModelKind, Type};
use crate::syntax::ast::{self, Item};

/// What a clause or an attribute takes and gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Bool,
    Int,
    Number,
    Text,
    Key,
    Bounds,
    Claim,
    Players,
    Player,
    /// A number, of a player or of no parameter.
    Payoff,
    /// A list of cells, or a condition on coordinates.
    Region,
    /// A number, of coordinates.
    Weight,
}

fn table(kind: ModelKind) -> &'static [(&'static str, Shape)] {
    use Shape::*;
    match kind {
        ModelKind::Game => &[
            ("players", Players),
            ("first", Player),
            ("turn", Player),
            ("terminal", Bool),
            ("utility", Payoff),
            ("evaluate", Payoff),
            ("forced", Bool),
            ("key", Key),
            ("bounds", Bounds),
            ("legal", Bool),
            ("show", Text),
        ],
        ModelKind::Impartial | ModelKind::Partizan => &[("key", Key), ("show", Text)],
        ModelKind::Problem => &[
            ("maximize", Number),
            ("minimize", Number),
            ("require", Bool),
            ("goal", Bool),
            ("legal", Bool),
            ("show", Text),
        ],
        ModelKind::Puzzle => &[("goal", Bool), ("legal", Bool), ("show", Text)],
        ModelKind::Pegs => &[("cells", Region), ("start", Region), ("fill", Region), ("clear", Region)],
        ModelKind::PegPotential => &[("weight", Weight), ("claim", Claim), ("modulus", Int)],
        ModelKind::PuzzlePotential => &[("value", Number), ("claim", Claim), ("modulus", Int)],
    }
}

/// The clauses of which a model needs at least one, each group with an example.
fn required(kind: ModelKind) -> &'static [(&'static [&'static str], &'static str)] {
    match kind {
        ModelKind::Game => {
            &[(&["utility"], "say what the first player gets at the end, as in `utility: if won { 1 } else { -1 }`")]
        }
        ModelKind::Problem => &[(&["maximize", "minimize"], "say what makes a state good, as in `maximize: sum(x)`")],
        ModelKind::Pegs => &[
            (&["start"], "say where the pegs stand, as in `start(x, y): y <= 0`"),
            (&["fill", "clear"], "say what the goal is, as in `fill: [(0, 5)]`"),
        ],
        ModelKind::PegPotential => &[(&["weight"], "give each cell a weight, as in `weight(x, y): (1/2) ** (x + y)`")],
        ModelKind::PuzzlePotential => &[
            (&["value"], "give each state a number, as in `value: sum(xs) % 2`"),
            (
                &["claim", "modulus"],
                "say what every move does to the value: `Constant`, `NeverRises`, `NeverFalls`, `Falls` or `Rises`",
            ),
        ],
        _ => &[],
    }
}

/// The name of every clause of any kind of model.
pub fn clause_names() -> impl Iterator<Item = &'static str> {
    use ModelKind::*;
    [Game, Impartial, Problem, Puzzle, Pegs, PegPotential, PuzzlePotential]
        .into_iter()
        .flat_map(table)
        .map(|(name, _)| *name)
}

impl Body<'_> {
    /// The model's own clauses. A game always has `players` and `turn`.
    pub fn clauses(&mut self, model: &ModelInstance) -> Vec<Rule> {
        let (id, kind) = (model.ty.id, model.ty.kind);
        let written = || {
            model
                .declaration
                .items
                .iter()
                .filter_map(|item| if let Item::Clause { name, .. } = item { Some(name) } else { None })
        };
        self.require_distinct(written(), "in this model");
        if model.has_unknown_base {
            return Vec::new();
        }
        let mut all_known = true;
        for name in written().filter(|name| table(kind).iter().all(|(known, _)| **known != *name.text)) {
            all_known = false;
            let owner = format!("{} {}", if kind == ModelKind::Impartial { "an" } else { "a" }, kind.noun());
            self.name_error(name.span, no_field(&owner, "clause", name, table(kind).iter().map(|(known, _)| *known)));
        }
        // A misspelt clause is most likely the missing one.
        for (group, help) in required(kind)
            .iter()
            .filter(|(group, _)| all_known && group.iter().all(|name| model.clause(name).is_none()))
        {
            let message =
                format!("the {} `{}` needs a `{}:` clause", kind.noun(), model.ty.name, group.join(":` or a `"));
            self.error(model.declaration.name.span, Diagnostic::program(message).help(*help));
        }
        for (one, other, help) in
            [("maximize", "minimize", "keep one of them"), ("turn", "first", "`turn:` also says who moves first")]
        {
            if let (Some((one, ..)), Some((other, ..))) = (model.clause(one), model.clause(other)) {
                let error =
                    Diagnostic::program(format!("a model cannot have both `{}:` and `{}:`", one.text, other.text));
                self.name_error(other.span, error.label(one.span, "the other one").help(help));
            }
        }
        let mut rules = Vec::new();
        for &(name, _) in table(kind) {
            let span = model.clause(name).map_or(Span::NOWHERE, |(name, _, value)| name.span.to(value.span));
            rules.extend(self.clause(id, name).map(|callee| Rule {
                name: name.parse().expect("a clause"),
                span,
                function: callee.id,
            }));
        }
        for rule in rules.iter().filter(|rule| matches!(rule.name.as_str(), "players" | "claim" | "modulus")) {
            if self.checker.reads_state(rule.function) {
                self.error(rule.span, Diagnostic::program(format!("`{}:` cannot depend on the state", rule.name)));
            }
        }
        if kind == ModelKind::Game {
            self.check_payoffs(model);
        }
        rules
    }

    /// The function of a clause, if the model has it.
    pub fn clause(&mut self, owner: ModelId, wanted: &str) -> Option<Callee> {
        let model = &self.checker.models[&owner];
        let &(name, shape) = table(model.ty.kind).iter().find(|(name, _)| *name == wanted)?;
        let declaration = model.declaration.clone();
        let written = declaration.items.iter().find_map(|item| match item {
            Item::Clause { name, parameters, value, .. } if *name.text == *wanted => {
                Some((name.span, parameters, value))
            }
            _ => None,
        });
        let Some((span, parameters, value)) = written else { return self.default_clause(owner, name) };
        let (allowed, usage) = match shape {
            Shape::Payoff => (0..=1, format!("write `{name}: ...`, or `{name}(p): ...` for each player's")),
            Shape::Region => (0..=usize::MAX, String::new()),
            Shape::Weight => (1..=usize::MAX, format!("name the coordinates, as in `{name}(x, y): ...`")),
            _ => (0..=0, format!("write `{name}: ...`; it sees the state by name")),
        };
        if !allowed.contains(&parameters.len()) {
            self.name_error(
                span,
                Diagnostic::program(format!("`{name}` has the wrong number of parameters")).help(usage),
            );
        }
        self.require_distinct(parameters, "as a parameter");
        let parameter = match shape {
            Shape::Payoff if !parameters.is_empty() => self.player_type(owner),
            Shape::Region | Shape::Weight => Type::Int,
            _ => Type::Never,
        };
        Some(self.rule(owner, name, span, 0, vec![parameter; parameters.len()], |body| {
            parameters
                .iter()
                .zip(0..)
                .for_each(|(parameter, place)| body.name_local(parameter, Local(place), BindingKind::Counter));
            let shape = if shape == Shape::Region && !parameters.is_empty() { Shape::Bool } else { shape };
            body.shaped(owner, value, shape, &format!("`{name}:`"))
        }))
    }

    /// The value of a clause or an attribute, which `subject` names.
    pub fn shaped(&mut self, owner: ModelId, value: &ast::Expr, shape: Shape, subject: &str) -> Expr {
        let value = self.value(value);
        match shape {
            _ if is_never(&value) => value,
            Shape::Bool => self.expect(value, &Type::Bool, subject),
            Shape::Int => self.expect(value, &Type::Int, subject),
            Shape::Payoff if value.ty.tuple_items().is_some() => self.mismatch(
                &value,
                "a number",
                subject,
                Some("to give each player a payoff, write `utility(p): ...`"),
            ),
            Shape::Number | Shape::Payoff | Shape::Weight => self.number(value, subject),
            Shape::Text => as_text(value),
            Shape::Key => match library::require_ordered(&value.ty, "a key") {
                Ok(()) => value,
                Err(error) => self.error(value.span, error),
            },
            Shape::Claim if value.ty == CLAIM.ty() => value,
            Shape::Claim => self.mismatch(&value, &format!("one of `{}`", CLAIM.variants.join("`, `")), subject, None),
            Shape::Players => self.players(value),
            Shape::Player => self.player(owner, value, subject),
            Shape::Region => self.cells(value, subject),
            Shape::Bounds
                if value.ty.tuple_items().is_some_and(|ends| {
                    ends.len() == 2 && ends.iter().all(|end| end.is_number() || *end == Type::Never)
                }) =>
            {
                let mut steps = Vec::new();
                let mut ends = self.items(value, &mut steps);
                self.unify(&mut ends, "the two bounds");
                preceded(steps, tuple(ends))
            }
            Shape::Bounds => self.mismatch(&value, "two numbers, `(low, high)`", subject, None),
        }
    }
}
