//! nimply: a small language for games and search.

mod check;
mod cli;
mod commands;
mod diagnostic;
mod encoding;
mod engine;
mod host;
mod interpreter;
mod ir;
mod kernel;
mod library;
mod limits;
mod models;
#[cfg(feature = "native")]
mod native;
mod number;
mod options;
mod picture;
mod report;
mod specialise;
mod syntax;
mod value;
mod workspace;

#[doc(hidden)]
pub use cli::run_command;
pub use diagnostic::Severity;
pub use host::{Error, Host, Location, Message, OutputKind};
pub use limits::{Interrupter, Progress};
pub use options::{Backend, Options};
pub use workspace::Workspace;
