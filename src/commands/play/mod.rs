//! `play`: a person against the engine.
//!
//! Each kind of model says, through [`Playable`], what can be done in a state and what the engine would do there.
//! `dialogue` does the rest: numbered moves, hints, undoing, dice, and the mistakes of a weakened engine.

mod clock;
mod dialogue;
mod games;
mod pegs;
mod positions;
mod puzzles;

use std::ops::RangeInclusive;

use super::{Command, Context, Invocation};
use crate::diagnostic::{Diagnostic, Fallible};
use crate::library::{Call, Signature};
use crate::value::{Family, ModelKind, Setting, Type, Value};

/// At the top the engine always plays its best move, and at the bottom always a random one.
const STRENGTHS: RangeInclusive<i64> = 0..=10;
/// How long the engine thinks about a move, unless it is told otherwise.
const THINKING_SECONDS: f64 = 2.0;

/// A model that can be played.
pub trait Playable {
    type State: Clone;

    /// The players' names, in their listed order. A puzzle or a peg board has one player.
    fn sides(&self) -> Vec<String>;

    /// The board, as a person should see it.
    fn show(&mut self, context: &mut Context, state: &Self::State) -> Fallible<String>;

    fn turn(&mut self, context: &mut Context, state: &Self::State) -> Fallible<Turn<Self::State>>;

    /// What the engine would do in a state where a player chooses.
    fn advise(&mut self, context: &mut Context, state: &Self::State) -> Fallible<Advice>;
}

/// What happens next. No list of moves is empty.
pub enum Turn<State> {
    /// Play has ended, in the way that the text says, such as "X wins" or "solved".
    Over(String),
    /// A lone player has no move, and has not reached the goal.
    Stuck,
    /// A player, by its place in [`Playable::sides`], picks one of these named moves.
    Choice { side: usize, moves: Vec<(String, State)> },
    /// Nature picks one of these named moves, in proportion to their weights.
    Chance(Vec<(String, State, f64)>),
}

pub struct Advice {
    /// The place of the best move among those that [`Playable::turn`] lists, unless there is none to recommend.
    pub choice: Option<usize>,
    /// What the move leads to and how sure that is, such as "it wins, proved" or "no solution is left".
    pub reason: String,
}

impl Advice {
    fn none(reason: impl Into<String>) -> Advice {
        Advice { choice: None, reason: reason.into() }
    }

    fn unsolvable() -> Advice {
        Advice::none("it is proved that there is no solution from here")
    }

    fn undecided(seconds: f64) -> Advice {
        Advice::none(format!("no solution was found in {seconds} s, though there may be one"))
    }
}

/// The arguments of `play` after the first.
pub struct Settings {
    /// The person's side, by name or by number from 1, or "all".
    side: Option<String>,
    strength: i64,
    /// How long one piece of advice may take.
    pub seconds: f64,
    /// For a game or a tree: the search that the engine uses instead of its own choice.
    pub search: Option<Value>,
    /// For a Position: whoever cannot move wins.
    pub misere: bool,
    /// For a Position: the name of the side that starts.
    pub first: Option<String>,
}

/// A kind of value that can be played. `play` makes its [`Playable`] and calls [`dialogue::converse`].
struct Subject {
    accepts: fn(&Type) -> bool,
    play: fn(&mut Context, &Value, &Settings) -> Fallible<()>,
}

const SUBJECTS: &[Subject] = &[
    Subject { accepts: super::games::is_game_or_tree, play: games::play },
    Subject { accepts: |ty| *ty == Type::Position, play: positions::play },
    Subject { accepts: |ty| ty.is_model(&[ModelKind::Puzzle]), play: puzzles::play },
    Subject { accepts: |ty| ty.is_model(&[ModelKind::Pegs]), play: pegs::play },
];

const MODEL: usize = 0;
const SEARCH: usize = 1;
const SIDE: usize = 2;
const STRENGTH: usize = 3;
const TIME: usize = 4;
const MISERE: usize = 5;
const FIRST: usize = 6;

pub const COMMANDS: &[Command] = &[Command {
    signature: Signature {
        name: "play",
        parameters: &["model", "search?", "side?", "strength?", "time?", "misere?", "first?"],
        subject: "a game, a tree, a Position, a puzzle or a peg board",
        accepts: |ty| SUBJECTS.iter().any(|subject| (subject.accepts)(ty)),
        typing,
        doc: "Lets you play against the engine. `side` is the player that you are (the first by default), or \"all\". \
              `strength` runs from 0, which moves at random, to 10, the default. `time` is the engine's seconds for a \
              move. A game or a tree takes the `search` to play with; a Position takes `misere`, and who is `first`.",
        example: "play(nim(3) + nim(4) + nim(5), side: Second, strength: 7)",
    },
    run,
}];

fn typing(call: &mut Call) -> Fallible<Type> {
    let is_position = call.ty(MODEL) == Type::Position;
    let is_searched = matches!(call.ty(MODEL), Type::Tree(_)) || call.ty(MODEL).is_model(&[ModelKind::Game]);
    let limited = [
        (SEARCH, is_searched, "a game or a tree"),
        (MISERE, is_position, "a Position"),
        (FIRST, is_position, "a Position"),
    ];
    if let Some((place, _, owner)) = limited.into_iter().find(|(place, applies, _)| call.is_given(*place) && !applies) {
        let name = Signature::parameter_name(call.signature.parameters[place]);
        return Err(Diagnostic::program(format!("`play` takes `{name}` only for {owner}")).at(call.span(place)));
    }
    for place in [SIDE, FIRST] {
        if !matches!(call.ty(place), Type::Unit | Type::Enum(_) | Type::String | Type::Int) {
            return Err(call.mismatch(place, "a player"));
        }
    }
    call.expect_search(SEARCH, Family::Games)?;
    call.expect(STRENGTH, &Type::Int)?;
    call.expect(TIME, &Type::Float)?;
    call.expect(MISERE, &Type::Bool)?;
    Ok(Type::Unit)
}

fn run(context: &mut Context, invocation: &Invocation) -> Fallible<Value> {
    let name = |place| invocation.optional(place).map(|side| crate::library::text(side, context.limits)).transpose();
    let settings = Settings {
        side: name(SIDE)?,
        strength: invocation.optional(STRENGTH).map_or(*STRENGTHS.end(), Value::as_int),
        seconds: invocation.optional(TIME).map_or(THINKING_SECONDS, Value::to_float),
        search: invocation.optional(SEARCH).cloned(),
        misere: matches!(invocation.optional(MISERE), Some(Value::Bool(true))),
        first: name(FIRST)?,
    };
    if !STRENGTHS.contains(&settings.strength) {
        let (least, most) = STRENGTHS.into_inner();
        return Err(Diagnostic::runtime(format!(
            "`strength` runs from {least} to {most}, but it is {}",
            settings.strength
        )));
    }
    Setting::TIME.admit(&Value::Float(settings.seconds))?;
    let model = invocation.required(MODEL);
    let ty = match model {
        Value::Model(model) => Type::Model(model.ty.clone()),
        Value::Tree(_) => Type::Tree(Type::Exact.into()),
        _ => Type::Position,
    };
    let subject = SUBJECTS.iter().find(|subject| (subject.accepts)(&ty)).expect("the checker accepted this model");
    (subject.play)(context, model, &settings)?;
    Ok(Value::Unit)
}
