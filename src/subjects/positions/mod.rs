//! The commands on impartial and partizan games.

pub mod pictures;
pub mod play;
pub mod results;
pub mod rules;

use std::sync::Arc;

use crate::base::{Advice, Diagnostic, Fallible};
use crate::command::{Command, Context, Handler, Invocation, Subject};
use crate::engine::positions::Side;
use crate::language::library::{Call, Signature};
use crate::language::value::{OUTCOME, Position, RuleSet, Type, Value};
use crate::number::Exact;
use crate::subjects::positions::rules::{Convention, Move, Periodicity, Solver, Store};

impl Context<'_> {
    /// Lends the solver for Positions, which remembers what earlier commands worked out.
    pub fn with_positions<T>(&mut self, work: impl FnOnce(&mut Solver) -> Fallible<T>) -> Fallible<T> {
        let (compiler, threads) = (self.compiler(), self.threads(None));
        let kernels = compiler.cache.clone();
        let mut solver = Solver::new(self.caches.get::<Store>(), compiler, threads);
        let result = work(&mut solver);
        for line in kernels.take_stats().into_iter().chain(solver.into_stats()) {
            self.stats(|| line);
        }
        self.limits.end_progress(|| self.host.progress(None));
        result
    }
}

const fn on_position(
    name: &'static str,
    parameters: &'static [&'static str],
    typing: fn(&mut Call) -> Fallible<Type>,
    doc: &'static str,
    example: &'static str,
) -> Signature {
    let accepts = |ty: &Type| ty.widens_to(&Type::Position);
    Signature { name, parameters, subject: "a Position", accepts, typing, doc, example }
}

pub static SUBJECT: Subject = Subject {
    commands: COMMANDS,
    searches: Vec::new,
    results: &[],
    draw: &[
        Handler {
            accepts: |ty| *ty == Type::Position,
            run: |context, value, options| pictures::position(context, value.as_position(), options),
        },
        Handler {
            accepts: |ty| matches!(ty, Type::RuleSet(1 | 2)),
            run: |context, rules, _| pictures::rule_set(context, rules.as_rule_set()),
        },
        Handler {
            accepts: |ty| ty.is_answer("period result"),
            run: |context, result, _| pictures::period(context, result.answer_of()),
        },
        Handler {
            accepts: |ty| *ty == Type::list(Type::Int),
            run: |context, list, _| {
                crate::command::numbers::plotted_count(list)?;
                pictures::period(context, &Periodicity::observed(list.items().map(|item| item.as_int()).collect()))
            },
        },
        Handler {
            accepts: |ty| *ty == Type::list(Type::list(Type::Int)),
            run: |_, rows, _| pictures::table(rows, ["row index", "column index"]),
        },
    ],
    play: &[Handler { accepts: |ty| *ty == Type::Position, run: play::play }],
    reachable: &[],
};

const HEAPS: Advice = Advice::for_both("ask for fewer heaps, or give `period` a smaller `limit`");
const POSITIONS: Advice =
    Advice::for_both("this follows every line of play: try a smaller Position, or write it as a sum of its parts");

/// The order of two Positions' values, for the operators.
pub fn compare(context: &mut Context, left: &Position, right: &Position) -> Fallible<Option<std::cmp::Ordering>> {
    context.advising(POSITIONS, false, |context| context.with_positions(|solver| solver.compare(left, right)))
}

/// Shows a Position that stands at the top level: its value, who wins, and how.
pub fn explain(context: &mut Context, position: &Position) -> Fallible<()> {
    let found =
        context.advising(POSITIONS, false, |context| context.with_positions(|solver| solver.explain(position)))?;
    context.host.output(crate::base::OutputKind::Result, &results::position::explained(&found));
    Ok(())
}

const COMMANDS: &[Command] = &[
    Command {
        signature: on_position(
            "grundy",
            &["position"],
            |call| call.expect(0, &Type::Position).map(|()| Type::Int),
            "The Grundy number: the size of the nim heap that the Position equals. A proved period answers any heap.",
            "grundy(nim(3) + nim(4) + nim(5))",
        ),
        advice: POSITIONS,
        run: |context, call| context.with_positions(|solver| solver.grundy(position(call))).map(Value::count),
    },
    Command {
        signature: on_position(
            "outcome",
            &["position", "misere?"],
            |call| call.expect(0, &Type::Position).and(call.expect(1, &Type::Bool)).map(|()| OUTCOME.ty()),
            "Who wins: `First`, `Second`, `Left` or `Right`. With `misere: true`, whoever cannot move wins.",
            "outcome(nim(1) + nim(1), misere: true)",
        ),
        advice: POSITIONS,
        run: |context, call| {
            let outcome = context.with_positions(|solver| solver.outcome(position(call), convention(call, 1)))?;
            Ok(OUTCOME.value(outcome.name()))
        },
    },
    Command {
        signature: on_position(
            "options",
            &["position", "player?"],
            moves_type,
            "Every move, as its `name` and the whole sum that it leads `to`. A partizan game needs `Left` or `Right`.",
            "options({0, star | 1}, Left)",
        ),
        advice: POSITIONS,
        run: |context, call| {
            let side = side(call, "options")?;
            context.with_positions(|solver| solver.moves(position(call), side)).map(records)
        },
    },
    Command {
        signature: on_position(
            "winning_moves",
            &["position", "player?", "misere?"],
            |call| call.expect(2, &Type::Bool).and_then(|()| moves_type(call)),
            "The moves that win, each with its `name` and `to`. A partizan game needs `Left` or `Right`.",
            "winning_moves(nim(3) + nim(4) + nim(5))",
        ),
        advice: POSITIONS,
        run: winning_moves,
    },
    Command {
        signature: on_position(
            "value",
            &["position"],
            |call| call.expect(0, &Type::Position).map(|()| Type::Position),
            "The canonical form: the simplest Position with the same value under normal play. Its text reads back.",
            "value({0 | 1} + nim(2) + nim(1))",
        ),
        advice: POSITIONS,
        run: |context, call| context.with_positions(|solver| solver.value(position(call))).map(Value::from),
    },
    Command {
        signature: on_position(
            "fuzzy",
            &["position", "other"],
            |call| call.expect_all(0, &Type::Position).map(|()| Type::Bool),
            "Whether two Positions are confused with each other: neither equal, nor one less than the other.",
            "fuzzy(up, star)",
        ),
        advice: POSITIONS,
        run: |context, call| {
            let order =
                context.with_positions(|solver| solver.compare(position(call), call.required(1).as_position()))?;
            Ok(Value::Bool(order.is_none()))
        },
    },
    Command {
        signature: on_position(
            "temperature",
            &["position"],
            |call| call.expect(0, &Type::Position).map(|()| Type::Exact),
            "How much a move is worth: the tax on moves at which the game becomes a number. For a number with \
             denominator `d` it is `-1/d`.",
            "temperature({2 | -1/2})",
        ),
        advice: POSITIONS,
        run: |context, call| {
            Ok(Exact::from(context.with_positions(|solver| solver.thermograph(position(call)))?.temperature).into())
        },
    },
    Command {
        signature: on_position(
            "mean",
            &["position"],
            |call| call.expect(0, &Type::Position).map(|()| Type::Exact),
            "The mean value: what each of many copies of the Position is worth.",
            "mean({2 | -1/2})",
        ),
        advice: POSITIONS,
        run: |context, call| {
            Ok(Exact::from(context.with_positions(|solver| solver.thermograph(position(call)))?.mean).into())
        },
    },
    Command {
        signature: Signature {
            name: "grundy_sequence",
            parameters: &["heap", "n"],
            subject: "a heap game",
            accepts: |ty| *ty == Type::RuleSet(1),
            typing: |call| call.expect(1, &Type::Int).map(|()| Type::list(Type::Int)),
            doc: "The Grundy numbers of the heaps 0 to `n`.",
            example: "grundy_sequence(octal(\"0.77\"), 12)",
        },
        advice: HEAPS,
        run: |context, call| {
            let count = heaps_up_to(call.required(1), "n")?;
            let values = context.with_positions(|solver| solver.sequence(rule_set(call), count, Value::Int))?;
            Ok(Value::List(Arc::new(values)))
        },
    },
    Command {
        signature: Signature {
            name: "grundy_table",
            parameters: &["rules", "rows", "columns"],
            subject: "a rule set of two Ints",
            accepts: |ty| *ty == Type::RuleSet(2),
            typing: |call| {
                (1..=2).try_for_each(|place| call.expect_list_of(place, &Type::Int))?;
                Ok(Type::list(Type::list(Type::Int)))
            },
            doc: "The Grundy numbers of a rule set of two Ints, with a list for each value of the first.",
            example: "impartial rook(a, b) {\n  move up(k in 1..a) => rook(a - k, b)\n  move left(k in 1..b) => rook(a, b - k)\n}\n\
                      grundy_table(rook, 0..3, 0..3)",
        },
        advice: HEAPS,
        run: |context, call| {
            let (rows, columns) = (call.required(1).stored(context.limits)?, call.required(2).stored(context.limits)?);
            let table = context.with_positions(|solver| solver.table(rule_set(call), &rows, &columns))?;
            Ok(Value::list(table.into_iter().map(Value::list)))
        },
    },
    Command {
        signature: Signature {
            name: "period",
            parameters: &["heap", "limit?"],
            subject: "a heap game",
            accepts: |ty| *ty == Type::RuleSet(1),
            typing: |call| call.expect(1, &Type::Int).map(|()| Periodicity::ty()),
            doc: "Looks for the period of a heap game's Grundy numbers, in the heaps up to `limit`, and proves it if a \
                  theorem covers the rules. The result has `found`, `period`, `start`, `saltus`, `proved` and `checked`.",
            example: "period(octal(\"0.77\"))",
        },
        advice: HEAPS,
        run: |context, call| {
            let count = call.optional(1).map(|limit| heaps_up_to(limit, "limit")).transpose()?;
            context.with_positions(|solver| solver.period(rule_set(call), count)).map(Value::answer)
        },
    },
    Command {
        signature: Signature {
            name: "period",
            parameters: &["values"],
            subject: "a list",
            accepts: |ty| matches!(ty, Type::List(_)),
            typing: |call| match call.ty(0).element() {
                Some(item) if item != Type::Position && item.contains(&mut |ty| *ty == Type::Position) => {
                    Err(call.mismatch(0, "a list of Positions, or one without any"))
                }
                _ => Ok(Periodicity::ty()),
            },
            doc: "The least period that covers half of a list and repeats three times. It is never `proved`. Ints may \
                  have a `saltus`, and Positions count by their values.",
            example: "period([5, 0, 1, 2, 0, 1, 2, 0, 1, 2])",
        },
        advice: Advice::ANY,
        run: period_of_list,
    },
];

fn period_of_list(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let items = call.required(0).stored(context.limits)?;
    Ok(Value::answer(match items.first() {
        Some(Value::Int(_)) => Periodicity::observed(items.iter().map(Value::as_int).collect()),
        Some(Value::Position(_)) => context.with_positions(|solver| solver.period_of_values(&items))?,
        _ => Periodicity::of_items(items.iter().cloned()),
    }))
}

fn winning_moves(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let side = side(call, "winning_moves")?;
    let found =
        context.with_positions(|solver| solver.winning_moves(position(call), side, convention(call, 2), usize::MAX))?;
    if found.is_abridged {
        let warning = Diagnostic::warning("this heap has too many winning splits to list them all").at(call.span);
        context.warn(warning.note("those that are left out differ from a listed one by whole periods"));
    }
    Ok(records(found.moves))
}

fn moves_type(call: &mut Call) -> Fallible<Type> {
    call.expect(0, &Type::Position)?;
    if call.is_given(1) && call.ty(1) != OUTCOME.ty() {
        return Err(call.mismatch(1, "`Left` or `Right`"));
    }
    Ok(Type::list(Type::record([("name", Type::String), ("to", Type::Position)])))
}

fn records(moves: Vec<Move>) -> Value {
    Value::list(
        moves.into_iter().map(|made| Value::record([("name", Value::string(made.name)), ("to", made.to.into())])),
    )
}

fn position<'a>(call: &'a Invocation) -> &'a Position {
    call.required(0).as_position()
}

fn rule_set<'a>(call: &'a Invocation) -> &'a Arc<RuleSet> {
    call.required(0).as_rule_set()
}

fn convention(call: &Invocation, place: usize) -> Convention {
    if call.optional(place).is_some_and(Value::as_bool) { Convention::Misere } else { Convention::Normal }
}

/// The player in the second argument. An impartial Position needs none.
fn side(call: &Invocation, command: &str) -> Fallible<Side> {
    let Some(player) = call.optional(1) else {
        return position(call).is_impartial().then_some(Side::Left).ok_or_else(|| {
            Diagnostic::runtime(format!("Left and Right have different moves in {}", position(call).brief()))
                .help(format!("say whose: `{command}(position, Left)` or `{command}(position, Right)`"))
        });
    };
    let side = Side::BOTH.into_iter().find(|side| side.name() == player.variant_name());
    side.ok_or_else(|| Diagnostic::runtime(format!("the player must be `Left` or `Right`, but this is `{player}`")))
}

/// How many heaps there are from 0 to `last`.
fn heaps_up_to(last: &Value, name: &str) -> Fallible<usize> {
    let count = usize::try_from(last.as_int()).map(|last| last.saturating_add(1));
    count.map_err(|_| Diagnostic::runtime(format!("`{name}` is the size of a heap, so it cannot be {last}")))
}
