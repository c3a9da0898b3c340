//! `nimply fmt`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::file_rules::{is_hidden, replace};
use super::input::{Input, reason};
use super::session::Outcome;
use super::terminal::Terminal;
use crate::base::{Message, Severity, Sources};
use crate::syntax;

/// Formats every file that it can, and fails as the worst of them did.
pub fn run(terminal: &Terminal, paths: &[PathBuf], only_check: bool) -> Outcome {
    let files = paths.iter().flat_map(|path| if path.is_dir() { games_under(path) } else { vec![path.clone()] });
    let failures = files.filter_map(|file| format_file(terminal, &file, only_check).err());
    failures.max_by_key(|severity| super::exit_status(*severity)).map_or(Ok(()), Err)
}

/// The `.game` files under `folder`. Hidden files and links are left alone.
fn games_under(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let visible = entries.filter_entry(|entry| !is_hidden(Path::new(entry.file_name()))).flatten();
    let files = visible.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path);
    files.filter(|file| file.extension().is_some_and(|extension| extension == "game")).collect()
}

fn format_file(terminal: &Terminal, file: &Path, only_check: bool) -> Outcome {
    let input = Input::file(file).map_err(|fault| terminal.refuse(fault))?;
    let mut sources = Sources::default();
    let source = syntax::decode(&input.bytes).and_then(|text| sources.add(&input.name, text, None));
    let source = source.map_err(|fault| terminal.refuse(fault.note(format!("in `{}`", input.name))))?;
    let formatted = syntax::format(&source).map_err(|faults| {
        faults.into_iter().for_each(|fault| terminal.report(&Message::new(fault, &sources)));
        Severity::Program
    })?;
    // An editor that ends lines with CR LF would only put them back.
    let formatted = if syntax::uses_crlf(&input.bytes) { formatted.replace('\n', "\r\n") } else { formatted };
    let is_unchanged = formatted.as_bytes() == input.bytes;
    match &input.path {
        _ if only_check && !is_unchanged => {
            terminal.say(&format!("{} is not formatted", input.name));
            return Err(Severity::Runtime);
        }
        _ if only_check => {}
        None if io::stdout().is_terminal() => terminal.say_code(formatted.replace('\r', "").trim_end()),
        None => terminal.write(&formatted),
        Some(_) if is_unchanged => {}
        Some(path) => {
            replace(path, formatted.as_bytes()).map_err(|error| terminal.cannot_write(&input.name, reason(error)))?
        }
    }
    Ok(())
}
