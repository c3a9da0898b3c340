//! The results for puzzles, peg boards and potentials. A proof is written out so that a student could hand it in.

mod drawing;
mod notation;
mod pegs;
mod puzzle;
mod source;
mod written;

use std::fmt::Display;

pub use drawing::{Window, peg_text};
pub use notation::Notation;

use super::counted;
use crate::diagnostic::{Diagnostic, Fallible};
use crate::engine::proof::Claim;
use crate::value::{Type, VERDICT, Value, grouped};

/// Prose is wrapped to this many columns.
const WIDTH: usize = 100;
/// How many moves of a line a report names.
const MOVES_SHOWN: usize = 200;

/// The type of what `prove` gives, for a potential of this type.
pub fn proof_type(potential: Type) -> Type {
    let line = Type::list(Type::String);
    let fields = [("verdict", VERDICT.ty()), ("start", potential), ("counterexample", line), ("method", Type::String)];
    Type::answer("proof", fields)
}

fn absent(field: &str, why: impl Display) -> Fallible<Value> {
    Err(Diagnostic::runtime(format!("this result has no `{field}`, because {why}")))
}

/// The claim as a sentence about moves, without its full stop.
fn claim_text(claim: Claim, modulus: Option<i64>, measure: &str) -> String {
    let modulus = modulus.map_or(String::new(), |modulus| format!(" mod {modulus}"));
    match claim {
        Claim::Constant => format!("no move changes the {measure}{modulus}"),
        Claim::NeverRises => format!("no move raises the {measure}"),
        Claim::NeverFalls => format!("no move lowers the {measure}"),
        Claim::Falls => format!("every move lowers the {measure}"),
        Claim::Rises => format!("every move raises the {measure}"),
    }
}

/// A report's lines: a headline, and indented detail.
struct Page(Vec<String>);

impl Page {
    fn new(headline: String) -> Page {
        Page(vec![headline])
    }

    fn gap(&mut self) {
        self.0.push(String::new());
    }

    fn say(&mut self, prose: impl AsRef<str>) {
        self.flow(prose.as_ref().split(' '), "  ");
    }

    /// Fills lines with pieces that must not be broken. A no-break space within one is written as a plain one.
    fn flow(&mut self, pieces: impl Iterator<Item = impl AsRef<str>>, indent: &str) {
        let mut line = indent.to_owned();
        for piece in pieces {
            let piece = piece.as_ref().replace(notation::GLUE, " ");
            if line.len() > indent.len() && line.chars().count() + 1 + piece.chars().count() > WIDTH {
                self.0.push(std::mem::replace(&mut line, indent.to_owned()));
            }
            line += if line.len() > indent.len() { " " } else { "" };
            line += &piece;
        }
        self.0.push(line);
    }

    /// Lines that are set off as they are.
    fn display(&mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        let indented = |line: &str| format!("    {}", line.replace(notation::GLUE, " ")).trim_end().to_owned();
        self.0.extend(lines.into_iter().map(|line| indented(line.as_ref())));
    }

    fn table(&mut self, rows: &[Vec<String>]) {
        let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|it| it.chars().count()).max();
        let padded = |(column, text): (usize, &String)| format!("{text:0$}", width(column).unwrap_or(0));
        self.display(rows.iter().map(|row| row.iter().enumerate().map(padded).collect::<Vec<_>>().join("   ")));
    }

    /// The names of a line of moves, or its two ends if it is long.
    fn moves<'a>(&mut self, names: impl ExactSizeIterator<Item = &'a str>) {
        let (count, half) = (names.len(), MOVES_SHOWN / 2);
        let pieces = names.enumerate().filter_map(|(place, name)| match place {
            _ if place + 1 == count => Some(name.to_owned()),
            _ if place < half || place + half >= count => Some(format!("{name},")),
            _ => (place == half).then(|| format!("… {} more …", grouped(count - MOVES_SHOWN))),
        });
        self.flow(pieces, "    ");
    }

    /// A state's text after a label: beside it, or below it if there are several lines.
    fn state(&mut self, label: &str, text: &str) {
        if text.contains('\n') {
            self.0.push(format!("  {label}"));
            self.0.extend(text.lines().map(|line| format!("    {line}")));
        } else {
            self.0.push(format!("  {label} {text}"));
        }
    }

    fn finish(self) -> String {
        self.0.join("\n")
    }
}
