//! `solve` and `options`.

use super::results::{SearchResult, trace};
use super::rules::Rules;
use super::searches::plan;
use crate::base::{Deadline, Diagnostic, Fallible, Limits};
use crate::command::{Context, Invocation};
use crate::engine::Ending;
use crate::engine::games::{Method, Moves, Outcome, blame};
use crate::language::ir::RuleName;
use crate::language::value::Value;

pub fn solve(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let (subject, search) = (call.required(0), call.optional(1).map(Value::as_search));
    let (plan, budget) = plan(context, subject, search, None)?;
    let rules = Rules::of(context, subject)?;
    let mut outcome = rules.solve(plan, budget, context.limits)?;
    context.limits.end_progress(|| context.host.progress(None));
    warn_of_estimates(context, subject, &outcome);
    if let Some(record) = outcome.record.take() {
        let root = if let Value::Tree(tree) = subject { tree.name(0) } else { "start".to_owned() };
        context.print(&trace(&record, &rules, &root, outcome.method != Method::Minimax && !rules.traits().has_payoffs));
    }
    let stop = outcome.ending.stop().cloned();
    let program = context.program;
    let describe =
        |limits: &Limits| SearchResult::new(program, subject, rules, search, outcome, limits).map(Value::answer);
    match stop {
        Some(stop) => Err(context.show_stopped(stop, call.result, describe)),
        None => describe(context.limits),
    }
}

fn warn_of_estimates(context: &mut Context, subject: &Value, outcome: &Outcome) {
    let (Value::Model(model), Some((estimate, win))) = (subject, &outcome.estimate_beats_win) else { return };
    let Some(evaluate) = context.program.model(model.ty.id).clause(RuleName::Evaluate) else { return };
    context.warn(
        Diagnostic::warning("an estimate beats a win, so the search may pass up winning")
            .at(evaluate.span)
            .note(format!("`evaluate` gave {estimate}, and a win is worth {win}"))
            .help("scale `utility` up, or `evaluate` down"),
    );
}

pub fn options(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let (subject, search) = (call.required(0), call.optional(1).map(Value::as_search));
    let (plan, mut budget) = plan(context, subject, search, None)?;
    let rules = Rules::of(context, subject)?;
    let (game, mut moves) = (&mut *rules.game(context.limits), Moves::default());
    game.expand(&rules.root, &mut moves).map_err(|fault| blame(game, &rules.root, &[], fault))?;
    let deadline = Deadline::after(budget.time);
    let mut options = Vec::new();
    for ordinal in 0..moves.len() {
        budget.time = deadline.time_left().map(|time| time / (moves.len() - ordinal) as u32);
        let outcome = rules.solve_after(Some((&moves, ordinal)), plan, budget, context.limits)?;
        if let Ending::Stopped(fault) = outcome.ending {
            return Err(fault);
        }
        warn_of_estimates(context, subject, &outcome);
        options.push(Value::record([
            ("name", Value::string(game.move_name(&rules.root, ordinal)?)),
            ("to", rules.decode(moves.child(ordinal))),
            ("value", rules.value_of(outcome.value.first())?),
            ("exact", Value::Bool(outcome.exact)),
            ("assumes", Value::list(outcome.assumes.names().into_iter().map(Value::string))),
        ]));
    }
    Ok(Value::list(options))
}
