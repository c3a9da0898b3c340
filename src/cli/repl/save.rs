//! `:save`: the definitions so far, as a program.

use std::path::{Path, PathBuf};

use crate::cli::file_rules::{resolve, write_own};
use crate::cli::input::reason;
use crate::cli::session::{Outcome, Session};
use crate::workspace::SAVED_MARK;

pub fn save(session: &mut Session, mut file: PathBuf) -> Outcome {
    if file.extension().is_none() {
        file.set_extension("game");
    }
    let (terminal, name) = (session.terminal.clone(), file.display().to_string());
    let write = |path: &Path, name: &str, text: &str| {
        let note = write_own(path, text.as_bytes(), SAVED_MARK).map_err(|why| terminal.cannot_write(name, why))?;
        note.iter().for_each(|note| terminal.remark(note));
        Ok(())
    };
    let true_path = |path: &Path| resolve(path).map_err(|error| terminal.cannot_write(&name, reason(error)));
    let path = true_path(&file)?;
    let working_directory = true_path(Path::new("."))?;
    let saved = session.perform(|workspace| workspace.as_program(&path, &working_directory))?;
    write(&path, &name, &saved.text)?;
    for (part, text) in &saved.parts {
        write(&path.with_file_name(part), part, text)?;
    }

    terminal.remark(&match (&saved.unchecked, saved.losses.is_empty()) {
        (None, true) => format!("Saved {name}."),
        (None, false) => format!("Wrote {name}, but could not keep everything:"),
        (Some(_), _) => format!("Wrote {name}, but could not check that it gives the present values:"),
    });
    saved.losses.iter().for_each(|loss| terminal.remark(&format!("  {loss}")));
    if !saved.new_names.is_empty() {
        let names = saved.new_names.join("`, `");
        terminal.remark(&format!("Hidden definitions that are still in use are called `{names}`."));
    }
    for (part, _) in &saved.parts {
        terminal.remark(&format!("Keep {part} beside it, which holds names that the prompt hides."));
    }
    session.perform(|_| saved.unchecked.map_or(Ok(()), Err))
}
