//! `tablebase` and `lookup`.

use super::commands::game_types;
use super::hidden::require_nothing_hidden;
use super::results::{LookupResult, TablebaseResult};
use super::rules::{Rules, Table};
use crate::base::{Deadline, Diagnostic, Fallible, counted};
use crate::command::{Context, Invocation, Report};
use crate::language::library::Call;
use crate::language::value::{ModelValue, Type, Value};

pub fn type_tablebase(call: &mut Call) -> Fallible<Type> {
    require_nothing_hidden(call)?;
    call.expect(1, &Type::list(call.ty(0)))?;
    Ok(TablebaseResult::ty(&game_types(call)))
}

pub fn tablebase(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let (start, table) = match call.optional(1) {
        None => {
            let rules = Rules::of(context, call.required(0))?;
            (call.required(0).clone(), Table::from_root(context, &rules, Deadline::default())?)
        }
        Some(from) => {
            let starts: Vec<ModelValue> = from.items().map(|start| (**start.as_model()).clone()).collect();
            let Some(first) = starts.first() else {
                return Err(Diagnostic::runtime("`from` needs at least one state")
                    .help("list some, such as `[at(g, x: 0), at(g, x: 1)]`, or leave it out"));
            };
            starts.iter().try_for_each(|start| require_same_game(call.required(0).as_model(), start))?;
            (first.clone().into(), Table::from_states(context, &starts)?)
        }
    };
    let (tally, longest) = (table.solved.tally(), table.solved.longest());
    Ok(Value::answer(TablebaseResult { start, table, tally, longest }))
}

fn require_same_game(game: &ModelValue, state: &ModelValue) -> Fallible<()> {
    if std::sync::Arc::ptr_eq(&game.arguments, &state.arguments) || game.arguments.values == state.arguments.values {
        return Ok(());
    }
    Err(Diagnostic::runtime(format!("a state of {} is not in a tablebase of {}", state.title(), game.title()))
        .help("other arguments make another game; `at` and `after` give other states of the same one"))
}

pub fn type_lookup(call: &mut Call) -> Fallible<Type> {
    let Type::Answer(table) = call.ty(0) else { return Err(call.mismatch(0, "a tablebase")) };
    let field = |name| table.fields.iter().find(|(field, _)| *field == name).map_or(Type::Never, |(_, ty)| ty.clone());
    call.expect(1, &field("start"))?;
    Ok(LookupResult::ty(&field("value")))
}

pub fn lookup(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let TablebaseResult { start, table, .. } = call.required(0).answer_of();
    let state = call.required(1).as_model();
    require_same_game(start.as_model(), state)?;
    let Some(number) = table.find(state, context.limits)? else {
        let held = counted(table.solved.states.len(), "state");
        return Err(Diagnostic::runtime(format!("{} is not in the tablebase", call.required(1).brief()))
            .note(format!("it holds the {held} that play can reach from its starts"))
            .help("name this state among them, as in `tablebase(g, from: [g, state])`"));
    };
    let outcome = table.outcome(number);
    Ok(Value::answer(LookupResult { table: table.clone(), number, outcome, limits: context.limits.clone() }))
}
