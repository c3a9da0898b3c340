//! The prompt. Each input is a transaction: if it fails or is interrupted, nothing has changed.

mod commands;
mod complete;
mod editor;
mod help;
mod history;
mod pending;
mod save;

use std::cell::RefCell;
use std::io::IsTerminal;
use std::rc::Rc;

use super::session::{Outcome, Session};
use super::standard_input::typed_line;
use crate::base::Diagnostic;
use crate::syntax::is_complete;
use editor::Keyboard;
#[cfg(feature = "lab")]
pub use history::history_file;
use pending::Pending;

/// The state of the prompt, beyond the workspace's own.
struct Repl {
    session: Session,
    /// How many inputs have been run, which gives each a name for messages.
    inputs: usize,
    finished: bool,
}

impl Repl {
    fn new(mut session: Session) -> Repl {
        session.stay_at_prompt();
        Repl { session, inputs: 0, finished: false }
    }

    fn enter(&mut self, input: &str) -> Outcome {
        match commands::recognise(self, input.trim()) {
            Some(command) => commands::run(self, command),
            None => self.evaluate(input),
        }
    }

    /// Fails as the first failing input did.
    fn enter_lines(&mut self, mut lines: impl Iterator<Item = String>) -> Outcome {
        let mut outcome = Ok(());
        while !self.finished
            && let Some(first) = lines.next()
        {
            let mut input = Pending::default();
            input.push(&first);
            while !input.is_ready()
                && let Some(line) = lines.next()
            {
                input.push(&line);
            }
            outcome = outcome.and(self.enter(&input.text));
        }
        outcome
    }

    fn evaluate(&mut self, text: &str) -> Outcome {
        self.inputs += 1;
        let name = format!("<input {}>", self.inputs);
        self.session.perform(|workspace| workspace.enter(&name, text))
    }
}

/// Reads and runs inputs until there are no more. What failed `before` counts only where no person has seen it.
pub fn run(session: Session, before: Outcome) -> Outcome {
    if std::io::stdin().is_terminal() {
        converse(Repl::new(session))
    } else {
        before.and(replay(session, std::iter::from_fn(typed_line)))
    }
}

/// Whether a line of `text` is one of the prompt's commands, rather than part of a string or of an expression.
pub fn has_commands(text: &str) -> bool {
    text.starts_with(':') || text.split_once("\n:").is_some_and(|(before, _)| is_complete(before))
}

fn converse(repl: Repl) -> Outcome {
    let terminal = repl.session.terminal.clone();
    let repl = Rc::new(RefCell::new(repl));
    let unusable = |error| terminal.refuse(Diagnostic::runtime(format!("the terminal cannot be used: {error}")));
    let mut keyboard = Keyboard::new(repl.clone()).map_err(unusable)?;
    terminal.remark(concat!(
        "nimply ",
        env!("CARGO_PKG_VERSION"),
        ". Type :help for help, and :quit or Ctrl-D to leave."
    ));
    while !repl.borrow().finished
        && let Some(input) = keyboard.read().map_err(unusable)?
    {
        // The person has seen the error, and it does not make the session a failure.
        let _ = match has_commands(&input) {
            true => repl.borrow_mut().enter_lines(input.lines().map(str::to_owned)),
            false => repl.borrow_mut().enter(&input),
        };
        terminal.end_output();
    }
    Ok(())
}

/// Takes piped lines as if they were typed.
pub fn replay(session: Session, lines: impl Iterator<Item = String>) -> Outcome {
    Repl::new(session).enter_lines(lines)
}
