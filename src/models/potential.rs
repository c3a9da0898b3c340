//! What potentials on peg boards and on puzzles have in common.

use crate::diagnostic::{Diagnostic, Fallible};
use crate::engine::proof::Claim;
use crate::interpreter::Interpreter;
use crate::ir::{Program, Rule};
use crate::limits::Limits;
use crate::value::{Arguments, ModelValue, Type, Value};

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
        let read = |name: &str| -> Fallible<Option<(Value, &Rule)>> {
            let Some(rule) = rules.clause(name) else { return Ok(None) };
            Ok(Some((Interpreter::new(program, limits).call(rule.function, Vec::new(), Some(model))?, rule)))
        };
        let claim = read("claim")?.map(|(claim, _)| match claim.variant_name() {
            "Constant" => Claim::Constant,
            "NeverRises" => Claim::NeverRises,
            "NeverFalls" => Claim::NeverFalls,
            "Falls" => Claim::Falls,
            "Rises" => Claim::Rises,
            other => unreachable!("`{other}` is not a claim"),
        });
        let Some((modulus, rule)) = read("modulus")? else {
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
pub fn require_exact(program: &Program, measure: &Rule) -> Fallible<()> {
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
