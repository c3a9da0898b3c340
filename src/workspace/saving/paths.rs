//! The paths of data files. Each starts from the folder of the file that names it, so moved code needs new ones.

use std::path::{Component, Path};

use super::draft::Fragment;
use super::literal::quoted;
use super::meanings::Meanings;
use crate::base::{Source, Span};
use crate::language::check::Referent;
use crate::syntax::{self, Class, ast, highlight};
use crate::workspace::CATALOGUE;

/// True paths.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    pub file: &'a Path,
    /// Where the paths that were typed start from.
    pub working_directory: &'a Path,
}

/// The places where a declaration names a command that reads a file.
fn reads(meanings: &Meanings, referent: &Referent) -> Vec<Span> {
    let is_reader = |name: &str| CATALOGUE.commands.iter().any(|it| it.name == name && it.parameters == ["path"]);
    let names = meanings.checker.references(referent.declared.statement).iter();
    let readers =
        names.filter(|(_, name)| is_reader(name) && meanings.checker.referent(name, referent.viewpoint).is_none());
    readers.map(|(span, _)| *span).collect()
}

/// The folder from which a declaration's paths start, if it reads any file.
pub fn origin<'a>(meanings: &Meanings<'a>, referent: &Referent) -> Option<&'a Path> {
    let source = meanings.workspace.sources.find(*reads(meanings, referent).first()?)?;
    Some(source.path.as_deref().and_then(Path::parent).unwrap_or(meanings.destination.working_directory))
}

/// What must take the place of parts of a declaration, for it to read the same files from the saved one.
pub fn rebased(meanings: &Meanings, referent: &Referent) -> Vec<(Span, Fragment)> {
    let (sources, statement) = (&meanings.workspace.sources, referent.declared.statement);
    let Some(new) = meanings.destination.file.parent() else { return Vec::new() };
    let Some(old) = origin(meanings, referent).filter(|old| *old != new) else { return Vec::new() };
    let from = sources.find(statement).and_then(|source| source.path.as_deref());
    let place = |offset: usize| statement.start + offset as u32;
    let tokens: Vec<(Span, Class)> = (highlight(sources.text(statement)).into_iter())
        .map(|(range, class)| (Span::new(place(range.start), place(range.end)), class))
        .filter(|(span, class)| *class != Class::Comment && !matches!(sources.text(*span), "path" | ":" | ","))
        .collect();
    let rebase = |reader: Span| {
        let after = &tokens[tokens.partition_point(|(span, _)| span.start < reader.end)..];
        let [(_, Class::Opener), (literal, Class::String), (_, Class::Closer), ..] = *after else { return None };
        let written = string_value(sources.text(literal))?;
        // Only the host knows where it looks for a file that is not beside its program.
        let file = meanings.workspace.host.read_file(&written, from).map_or(old.join(&written), |(file, _)| file);
        let path = if Path::new(&written).is_absolute() { &written } else { route(new, &file)? };
        Some((literal, Fragment::Text(quoted(path))))
    };
    let readers = reads(meanings, referent).into_iter();
    readers.map(|reader| rebase(reader).unwrap_or((Span::new(reader.end, reader.end), Fragment::LostPath))).collect()
}

/// The way down from `folder` to `file`. A program may read nothing that lies elsewhere.
fn route<'a>(folder: &Path, file: &'a Path) -> Option<&'a str> {
    let route = file.strip_prefix(folder).ok()?;
    route.to_str().filter(|_| route.components().all(|part| part != Component::ParentDir))
}

fn string_value(literal: &str) -> Option<String> {
    let source = Source { name: String::new(), text: literal.to_owned(), path: None, base: 1 };
    if let ast::ExprKind::String(text) = &syntax::parse_expression(&source).ok()?.kind {
        Some(text.to_string())
    } else {
        None
    }
}
