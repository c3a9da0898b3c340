//! nimply is a small language for games and search. Its manual is in the `docs` folder; this is how to embed it.
//!
//! A [`Workspace`] runs source text, and keeps its declarations for the inputs that follow. It does nothing to the world
//! but through its [`Host`], which by default refuses every file.
//!
//! ```
//! use std::sync::{Arc, Mutex};
//!
//! use nimply::{Host, Options, OutputKind, Workspace};
//!
//! #[derive(Default)]
//! struct Results(Mutex<Vec<String>>);
//!
//! impl Host for Results {
//!     fn output(&self, kind: OutputKind, text: &str) {
//!         if kind == OutputKind::Result {
//!             self.0.lock().unwrap().push(text.to_owned());
//!         }
//!     }
//! }
//!
//! let results = Arc::new(Results::default());
//! let mut options = Options::default();
//! options.json = true;
//! let mut workspace = Workspace::new(options, results.clone());
//!
//! workspace.run("rules", "tree lesson = [[3, 5], [2, 9]]")?;
//! workspace.run("question", "solve(lesson, alphabeta).pruned")?;
//! assert_eq!(*results.0.lock().unwrap(), [r#"["2.2"]"#]);
//!
//! let error = workspace.run("slip", "solve(leson)").unwrap_err();
//! assert_eq!(error.messages()[0].help(), Some("did you mean `lesson`?"));
//! # Ok::<(), nimply::Error>(())
//! ```

mod check;
mod cli;
mod commands;
mod diagnostic;
// Only native code reads some of what this and `specialise` provide.
#[cfg_attr(not(feature = "native"), allow(dead_code, unused_imports))]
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
#[cfg_attr(not(feature = "native"), allow(dead_code, unused_imports))]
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
