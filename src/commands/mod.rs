//! The impure built-ins: those that start a search, touch a file or talk to the user.
//!
//! Each is declared once, in its field's module, with its signature, documentation and body. Several may share a name,
//! as `solve` does; the checker picks the one that accepts the first argument.

mod advice;
mod context;
pub mod draw;
mod files;
mod games;
mod play;
mod positions;
mod problems;
mod proof;
mod reachable;
mod table;

use std::sync::LazyLock;

pub use context::{Caches, Context};

use crate::diagnostic::{Fallible, Span};
use crate::library::{Catalogue, Signature};
use crate::value::{SearchKind, Type, Value};

pub struct Command {
    pub signature: Signature,
    pub run: fn(&mut Context, &Invocation) -> Fallible<Value>,
}

/// One call of a command. An error without a place is given that of the call.
pub struct Invocation<'a> {
    /// By parameter, as the signature's typing left them, with `None` for one that was left out.
    pub arguments: &'a [Option<Value>],
    /// The type that the signature's typing gave.
    pub result: &'a Type,
    pub span: Span,
}

impl Invocation<'_> {
    /// An argument that cannot be left out.
    pub fn required(&self, place: usize) -> &Value {
        self.optional(place).expect("the checker demands every required argument")
    }

    pub fn optional(&self, place: usize) -> Option<&Value> {
        self.arguments[place].as_ref()
    }
}

const COMMAND_TABLES: &[&[Command]] = &[
    // One line for each field.
    draw::COMMANDS,
    files::COMMANDS,
    games::COMMANDS,
    reachable::COMMANDS,
    play::COMMANDS,
    positions::COMMANDS,
    proof::COMMANDS,
    problems::COMMANDS,
];

const SEARCH_TABLES: &[&[&SearchKind]] = &[
    // One line for each field.
    problems::SEARCHES,
    games::SEARCHES,
];

static COMMANDS: LazyLock<Vec<&Command>> = LazyLock::new(|| COMMAND_TABLES.iter().copied().flatten().collect());

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| Catalogue {
    commands: COMMANDS.iter().map(|command| &command.signature).collect(),
    searches: SEARCH_TABLES.iter().copied().flatten().copied().collect(),
});
