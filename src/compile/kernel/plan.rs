//! Runs the passes over a kernel's rules. Both back ends follow the plan, so that they lay states out alike.

use super::{Subject, states};
use crate::analysis::Summaries;
use crate::base::{Fallible, Pass, Span};
use crate::compile::planes::{self, Planes, Rewritten, States};
use crate::compile::shared::share;
use crate::compile::specialise::{Deferred, Facts, Rules, StateFacts, Unit, Units, analyse, specialise};
use crate::language::ir::Function;
use crate::language::value::ModelValue;

pub struct Plan {
    pub units: Units,
    pub planes: Planes,
}

/// `state` grows to cover all that the entry points and the model's moves can reach. Planes have room for all of
/// `starts`, which include the subject's.
pub fn plan(
    rules: Rules,
    entries: &[Function],
    subject: Subject,
    starts: &[ModelValue],
    state: &mut [StateFacts],
) -> Fallible<Plan> {
    let is_game = matches!(subject, Subject::Game(_));
    let may_have_boards = !subject.starts().is_empty() && planes::may_have_boards(rules);
    let mut reached = state.to_vec();
    if is_game || may_have_boards {
        analysed_together(rules, &[], subject, &mut reached)?;
    }
    if may_have_boards {
        let states = States { starts, facts: &reached, ends_at_terminal: is_game };
        let planned = on_planes(rules, states, entries);
        // What was found under a limit is not what a later input would find.
        rules.limits.check()?;
        if let Some(plan) = planned {
            state.clone_from_slice(&reached);
            return Ok(plan);
        }
    }
    let planes = Planes::default();
    let units = if is_game {
        state.clone_from_slice(&reached);
        Units::Deferred(deferred(rules, entries.to_vec(), &reached, &planes))
    } else {
        Units::Analysed(analysed_together(rules, entries, subject, state)?)
    };
    Ok(Plan { units, planes })
}

/// The plan, if boards are better as planes.
fn on_planes(rules: Rules, states: States, entries: &[Function]) -> Option<Plan> {
    let (passes, notes) = (rules.passes, rules.passes.mark());
    let rewritten = planes::rewrite(rules, states, entries);
    if passes.are_too_costly() {
        passes.forget_since(notes);
        passes.stopped(Pass::Planes, Span::NOWHERE, "the search is too small to repay the work");
        return None;
    }
    let Rewritten { program, model, entries, planes } = rewritten?;
    // The new rules reach the states that the written ones do.
    let deferred = deferred(Rules { program: &program, model: &model, ..rules }, entries, states.facts, &planes);
    if deferred.is_too_large(rules.limits) {
        passes.forget_findings_since(notes);
        passes.stopped(Pass::Planes, model.span, "the code would be too large");
        return None;
    }
    Some(Plan { units: Units::Deferred(deferred), planes })
}

/// The entry points must emit no state but those that `reached` covers.
fn deferred(rules: Rules, entries: Vec<Function>, reached: &[StateFacts], planes: &Planes) -> Box<Deferred> {
    let (program, model) = share(rules, &entries).unwrap_or_else(|| (rules.program.clone(), rules.model.clone()));
    let state = model.state.iter().zip(reached).enumerate().map(|(place, (variable, state))| {
        let known = if planes.board(place).is_some() { Facts::of_type(&variable.ty) } else { state.facts.clone() };
        StateFacts { facts: known.clone(), bounds: known }
    });
    Box::new(Deferred { state: state.collect(), program, model, instance: rules.instance.cloned(), entries })
}

/// The analysed code of each entry point. `state` grows to cover all that they and the model's moves can reach.
fn analysed_together(
    rules: Rules,
    entries: &[Function],
    subject: Subject,
    state: &mut [StateFacts],
) -> Fallible<Vec<Unit>> {
    let every_move = (!subject.starts().is_empty()).then(|| states::every_move(rules));
    let shared = share(rules, entries);
    let shared = shared.as_ref().map_or(rules, |(program, model)| Rules { program, model, ..rules });
    let mut units: Vec<Unit> = entries.iter().map(|entry| specialise(shared, entry)).collect();
    units.extend(every_move.iter().map(|entry| specialise(rules, entry)));
    // Nothing is known of what the interpreter does where native code cannot follow.
    let mut summaries = Summaries::new(rules.program, rules.model, &[]);
    let is_unknown =
        |(entry, unit): (&Function, &Unit)| unit.unsupported.is_some() && summaries.emits_state(&entry.body);
    if entries.iter().chain(&every_move).zip(&units).any(is_unknown) {
        state.iter_mut().for_each(|state| state.facts = state.bounds.clone());
    }
    analyse(&mut units, state, rules.limits)?;
    units.truncate(entries.len());
    Ok(units)
}
