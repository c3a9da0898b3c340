//! What potentials on peg boards and on puzzles have in common.

use std::sync::Arc;

use super::{Fields, Invocation, Report};
use crate::base::{Advice, Diagnostic, Fallible, Limits};
use crate::engine::Claim;
use crate::language::interpreter::Interpreter;
use crate::language::ir::{Program, Rule, RuleName};
use crate::language::library::Call;
use crate::language::value::{Arguments, Choice, ModelValue, Type, Value, Verdict};

pub const PROVING: Advice =
    Advice::for_both("give it a smaller `limit` on the states that it visits, or try a smaller case");

/// The places of the first two arguments of every command on puzzles and peg boards.
pub const MODEL: usize = 0;
pub const LIMIT: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Terms {
    pub claim: Claim,
    pub modulus: Option<i64>,
}

impl Terms {
    /// `measure` is the `weight` or the `value`. A goal that `only_clears` turns the default claim around.
    pub fn read(
        program: &Program,
        limits: &Limits,
        model: &ModelValue,
        measure: &Rule,
        only_clears: bool,
    ) -> Fallible<Terms> {
        require_exact(program, measure)?;
        let rules = program.model(model.ty.id);
        let read = |name: RuleName| -> Fallible<Option<(Value, &Rule)>> {
            let Some(rule) = rules.clause(name) else { return Ok(None) };
            Ok(Some((Interpreter::new(program, limits).call(rule.function, Vec::new(), Some(model))?, rule)))
        };
        let claim = read(RuleName::Claim)?.map(|(claim, _)| Claim::of(&claim));
        let Some((modulus, rule)) = read(RuleName::Modulus)? else {
            let usual = if only_clears { Claim::NeverFalls } else { Claim::NeverRises };
            return Ok(Terms { claim: claim.unwrap_or(usual), modulus: None });
        };
        let error = match (modulus.as_int(), claim) {
            (wrong @ ..=0, _) => Diagnostic::runtime(format!("a `modulus` must be positive, but this is {wrong}")),
            _ if program.function(measure.function).result != Type::Int => {
                Diagnostic::program(format!("with a `modulus`, the `{}` must be an Int", measure.name))
            }
            (modulus, None | Some(Claim::Constant)) => {
                return Ok(Terms { claim: Claim::Constant, modulus: Some(modulus) });
            }
            _ => Diagnostic::runtime("with a `modulus`, the claim must be `Constant`")
                .help("remainders have no order, so they cannot be said to rise or fall"),
        };
        Err(error.at(rule.span))
    }
}

/// Rounding could turn a false claim into a true one, so a proof takes no Floats.
fn require_exact(program: &Program, measure: &Rule) -> Fallible<()> {
    let function = program.function(measure.function);
    if function.result != Type::Float {
        return Ok(());
    }
    Err(Diagnostic::program(format!("a proof takes exact numbers only, but this `{}` is a Float", measure.name))
        .at(function.body.span)
        .at(measure.span)
        .help("write `√5` or `surd(5)` for `sqrt(5)`, and a fraction such as `618/1000` or `exact(0.618)` for `0.618`"))
}

/// A model's name, with its arguments if they are short enough for a headline.
pub fn short_title(model: &ModelValue) -> String {
    const LONGEST: usize = 64;
    Some(model.title())
        .filter(|title| title.chars().count() <= LONGEST)
        .unwrap_or_else(|| format!("{}(…)", model.ty.name))
}

/// The model that a potential is on. Any other model is its own base.
pub fn base_of(program: &Program, model: &ModelValue) -> ModelValue {
    let Some(base) = program.model(model.ty.id).base.map(|id| program.model(id)) else { return model.clone() };
    let arguments =
        Arguments::new(model.arguments.values[..model.ty.inherited_parameters].to_vec(), base.derived.len());
    ModelValue { ty: base.ty.clone(), arguments, state: model.state.clone() }
}

/// What `prove` gives. Every kind has this name and these fields, so it is one type. `Types` is that of the potential.
pub trait Proof: Report<Types = Type> {
    const SHARED_NAME: &str = "proof";

    fn verdict(&self) -> Verdict;
    fn start(&self) -> Fallible<Value>;
    fn counterexample(&self) -> Fallible<Value>;
    fn method(&self) -> String;

    fn shared_fields(fields: &mut Fields<Self>) {
        fields.add("verdict", "What was shown.", |proof| Ok(proof.verdict()));
        fields.add_typed("start", "The potential at the start.", Type::clone, Self::start);
        let doc = "The names of some moves, the last of which breaks the claim.";
        fields.add_typed("counterexample", doc, |_| Type::list(Type::String), Self::counterexample);
        fields.add("method", "How it was shown.", |proof| Ok(proof.method()));
    }
}

/// The claim as a sentence about moves, without its full stop.
pub fn claim_text(claim: Claim, modulus: Option<i64>, measure: &str) -> String {
    let modulus = modulus.map_or(String::new(), |modulus| format!(" mod {modulus}"));
    match claim {
        Claim::Constant => format!("no move changes the {measure}{modulus}"),
        Claim::NeverRises => format!("no move raises the {measure}"),
        Claim::NeverFalls => format!("no move lowers the {measure}"),
        Claim::Falls => format!("every move lowers the {measure}"),
        Claim::Rises => format!("every move raises the {measure}"),
    }
}

pub fn model<'a>(call: &'a Invocation) -> &'a Arc<ModelValue> {
    call.required(MODEL).as_model()
}

pub fn limit(call: &Invocation) -> Fallible<Option<u64>> {
    match call.optional(LIMIT).map(Value::as_int) {
        Some(wrong @ ..=0) => Err(Diagnostic::runtime(format!("`limit` must be at least 1, but it is {wrong}"))),
        limit => Ok(limit.map(i64::unsigned_abs)),
    }
}

/// Checks `limit`, and gives the type of the model's `weight` or `value`, which must be exact.
pub fn potential_type(call: &mut Call, measure: RuleName) -> Fallible<Type> {
    call.expect(LIMIT, &Type::Int)?;
    let Some(rule) = call.model(MODEL).and_then(|model| model.clause(measure)) else { return Ok(Type::Exact) };
    require_exact(call.program, rule)?;
    Ok(if call.program.function(rule.function).result == Type::Int { Type::Int } else { Type::Exact })
}
