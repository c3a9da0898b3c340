//! `:save`: the definitions so far, as a program that stands alone.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::cli::file_rules::replace;
use crate::cli::input::reason;
use crate::cli::session::{Outcome, Session};
use crate::diagnostic::{Diagnostic, Severity};
use crate::limits::with_stack;
use crate::syntax::{Class, highlight};
use crate::value::Value;
use crate::workspace::{Definition, Workspace};

/// The first line of a saved file. No file that lacks it is replaced.
const HEADER: &str = "# Saved from the nimply prompt.";

pub fn save(session: &mut Session, mut file: PathBuf) -> Outcome {
    if file.extension().is_none() {
        file.set_extension("game");
    }
    let (terminal, name) = (session.terminal.clone(), file.display().to_string());
    if file.exists() && !std::fs::read(&file).is_ok_and(|bytes| bytes.starts_with(HEADER.as_bytes())) {
        let fault = Diagnostic::runtime(format!("`{name}` exists, and was not made by `:save`"));
        return Err(terminal.refuse(fault.help("choose another name, or delete that file first")));
    }
    let mut definitions = session.workspace.definitions();
    for definition in definitions.iter_mut().filter(|definition| rests_on_history(definition)) {
        if let Some(value) = as_source(&mut session.workspace, &definition.name) {
            definition.source = format!("{} {} = {value}", definition.kind, definition.name);
        }
    }
    let text = program(&definitions);
    if let Err(error) = std::path::absolute(&file).and_then(|file| replace(&file, text.as_bytes())) {
        return Err(terminal.refuse(Diagnostic::runtime(format!("cannot write `{name}`: {}", reason(&error)))));
    }
    // Not every value can be written down: a search's result, for one, cannot.
    let mut messages = Workspace::new(Default::default(), terminal.clone()).check_file(&name, text.as_bytes(), None);
    messages.retain(|message| message.severity() != Severity::Warning);
    let caveat = if messages.is_empty() { "." } else { ", but it needs mending before it will run:" };
    terminal.remark(&format!("Saved {name}{caveat}"));
    messages.iter().for_each(|message| terminal.report(message));
    Ok(())
}

/// True when running its statement again might not give its present value.
fn rests_on_history(definition: &Definition) -> bool {
    let Definition { name, kind, source, .. } = definition;
    let mentions = |word: &str| names_in(source).filter(|mentioned| *mentioned == word).count();
    *kind == "var" || *kind == "let" && (mentions("ans") > 0 || mentions(name) > 1)
}

/// Text that gives the value of `name`, with the same type, if its usual text does.
fn as_source(workspace: &mut Workspace, name: &str) -> Option<String> {
    // Inside a list, a string is shown with its quotes.
    let (Value::String(list), _) = workspace.evaluate(&format!("text([{name}])")).ok()? else { return None };
    let text = list.to_string().strip_prefix('[')?.strip_suffix(']')?.to_owned();
    let ty = workspace.type_of(name).ok()?;
    [text.clone(), format!("exact({text})")].into_iter().find(|text| {
        workspace.type_of(text).is_ok_and(|found| found == ty)
            && matches!(workspace.evaluate(&format!("{name} == ({text})")), Ok((Value::Bool(true), _)))
    })
}

fn names_in(source: &str) -> impl Iterator<Item = &str> {
    highlight(source).into_iter().filter(|(_, class)| *class == Class::Name).map(|(range, _)| &source[range])
}

/// Imported definitions are copied in, since an import's path would not hold in another folder.
fn program(definitions: &[Definition]) -> String {
    let kept = || definitions.iter().filter(|definition| definition.kind != "import");
    let by_name = kept().map(|definition| (definition.name.as_str(), definition.source.as_str())).collect();
    let mut writer = Writer { by_name, visited: HashSet::new(), text: format!("{HEADER}\n") };
    kept().for_each(|definition| writer.write(&definition.source));
    writer.text
}

struct Writer<'a> {
    /// The statement that declares each name.
    by_name: HashMap<&'a str, &'a str>,
    visited: HashSet<&'a str>,
    text: String,
}

impl<'a> Writer<'a> {
    /// Writes a statement after those that it mentions, because a `let` that was redefined is no longer ahead of them.
    fn write(&mut self, statement: &'a str) {
        if !self.visited.insert(statement) {
            return;
        }
        for name in names_in(statement) {
            if let Some(&needed) = self.by_name.get(name) {
                with_stack(|| self.write(needed));
            }
        }
        self.text.extend(["\n", statement, "\n"]);
    }
}
