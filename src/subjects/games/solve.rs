//! `solve` and `options`.

use std::time::{Duration, Instant};

use super::searches::plan;
use crate::base::{Diagnostic, Fallible, Interrupter, Limits, OutputKind};
use crate::command::{Context, Invocation, json};
use crate::engine::games::{Method, Moves, Outcome, Plan, Record, Stop, blame};
use crate::language::ir::RuleName;
use crate::language::value::{Search, Value};
use crate::subjects::games::results::{SearchResult, trace};
use crate::subjects::games::rules::Rules;

/// How long the rules may run to name the moves of a search that was stopped.
const GRACE: Duration = Duration::from_secs(2);

pub fn solve(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let (subject, search) = (call.required(0), call.optional(1).map(Value::as_search));
    let (plan, reach) = plan(context, subject, search, None)?;
    let rules = context.rules(subject)?;
    let mut outcome = rules.solve(plan, reach, context.limits)?;
    context.limits.end_progress(|| context.host.progress(None));
    warn_of_estimates(context, subject, &outcome);
    if let Some(record) = outcome.record.take() {
        let root = if let Value::Tree(tree) = subject { tree.name(0) } else { "start".to_owned() };
        context.print(&trace(&record, &rules, &root, outcome.method != Method::Minimax && !rules.traits().has_payoffs));
    }
    let Some(Stop::Outside(fault)) = outcome.stop.clone() else {
        return result(subject, rules, search, outcome, context.limits).map(Value::answer);
    };
    let grace = Limits::new(&Interrupter::default(), Some(GRACE), None);
    let partial = grace.watch(&|_| {}, || -> Fallible<String> {
        let partial = Value::answer(result(subject, rules, search, outcome, &grace)?);
        Ok(if context.options.json { json(&partial, call.result, &grace)?.to_string() } else { partial.text() })
    });
    if let Ok(text) = partial {
        context.host.output(OutputKind::Result, &text);
    }
    Err(fault)
}

fn result(
    subject: &Value,
    rules: Rules,
    search: Option<&Search>,
    outcome: Outcome,
    limits: &Limits,
) -> Fallible<SearchResult> {
    let game = &mut *rules.game(limits);
    let turn = game.expand(&rules.root, &mut Moves::default())?;
    let line = rules.replay(&outcome, limits)?;
    let sampled =
        (0..outcome.samples.len()).map(|ordinal| game.move_name(&rules.root, ordinal)).collect::<Fallible<_>>()?;
    Ok(SearchResult { subject: subject.clone(), rules, search: search.cloned(), outcome, turn, line, sampled })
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
    let (plan, mut reach) = plan(context, subject, search, None)?;
    let rules = context.rules(subject)?;
    let (game, mut moves) = (&mut *rules.game(context.limits), Moves::default());
    game.expand(&rules.root, &mut moves).map_err(|fault| blame(game, &rules.root, &[], fault))?;
    let deadline = reach.deadline();
    let mut options = Vec::new();
    for ordinal in 0..moves.len() {
        let time_left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        reach.time = time_left.map(|time| time / (moves.len() - ordinal) as u32).or(reach.time);
        let outcome = rules.solve_after((&moves, ordinal), plan, reach, context.limits)?;
        if let Some(Stop::Outside(fault)) = outcome.stop {
            return Err(fault);
        }
        warn_of_estimates(context, subject, &outcome);
        options.push(Value::record([
            ("name", Value::string(game.move_name(&rules.root, ordinal)?)),
            ("to", rules.decode(moves.child(ordinal))),
            ("value", rules.value_of(outcome.value.first())?),
            ("exact", Value::Bool(outcome.exact)),
            ("assumes", Value::list(outcome.assumes().into_iter().map(Value::string))),
        ]));
    }
    Ok(Value::list(options))
}

impl Context<'_> {
    /// The rules of a game or a tree.
    pub fn rules(&mut self, subject: &Value) -> Fallible<Rules> {
        Ok(Rules::new(subject, &self.compiler())?.remembering(self.caches.get()))
    }

    /// Runs `search` on a game or a tree, and gives the nodes that it saw down to `depth`, with its steps among them.
    /// Only `minimax` and `alphabeta` walk a tree that can be shown, so other searches give nothing for a game.
    pub fn record_search(
        &mut self,
        subject: &Value,
        search: Option<&Search>,
        depth: usize,
    ) -> Fallible<Option<Record>> {
        let (plan, reach) = plan(self, subject, search, Some(depth))?;
        if !matches!((plan, subject), (Plan::Minimax(_) | Plan::AlphaBeta(_), _) | (Plan::Tuned(_), Value::Tree(_))) {
            return Ok(None);
        }
        Ok(self.rules(subject)?.solve(plan, reach, self.limits)?.record)
    }
}
