//! The page on which a report is written. It answers first, then says how sure it is, then gives the detail.

use crate::base::grouped;

/// A space at which a line is not broken.
pub const GLUE: char = '\u{a0}';
/// Prose is wrapped to this many columns.
const WIDTH: usize = 100;
/// How many moves of a line a report names.
const MOVES_SHOWN: usize = 200;

/// A report's lines: a headline, and indented detail.
#[derive(Default)]
pub struct Page(pub Vec<String>);

impl Page {
    pub fn new(headline: String) -> Page {
        Page(vec![headline])
    }

    pub fn gap(&mut self) {
        self.0.push(String::new());
    }

    pub fn say(&mut self, prose: impl AsRef<str>) {
        self.flow(prose.as_ref().split(' '), "  ");
    }

    /// Fills lines with pieces that must not be broken. A no-break space within one is written as a plain one.
    pub fn flow(&mut self, pieces: impl Iterator<Item = impl AsRef<str>>, indent: &str) {
        let mut line = indent.to_owned();
        for piece in pieces {
            let piece = piece.as_ref().replace(GLUE, " ");
            if line.len() > indent.len() && line.chars().count() + 1 + piece.chars().count() > WIDTH {
                self.0.push(std::mem::replace(&mut line, indent.to_owned()));
            }
            line += if line.len() > indent.len() { " " } else { "" };
            line += &piece;
        }
        self.0.push(line);
    }

    /// Lines that are set off as they are.
    pub fn display(&mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        let indented = |line: &str| format!("    {}", line.replace(GLUE, " ")).trim_end().to_owned();
        self.0.extend(lines.into_iter().map(|line| indented(line.as_ref())));
    }

    pub fn table(&mut self, rows: &[Vec<String>]) {
        let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|it| it.chars().count()).max();
        let padded = |(column, text): (usize, &String)| format!("{text:0$}", width(column).unwrap_or(0));
        self.display(rows.iter().map(|row| row.iter().enumerate().map(padded).collect::<Vec<_>>().join("   ")));
    }

    /// The names of a line of moves, or its two ends if it is long.
    pub fn moves<'a>(&mut self, names: impl ExactSizeIterator<Item = &'a str>) {
        let (count, half) = (names.len(), MOVES_SHOWN / 2);
        let pieces = names.enumerate().filter_map(|(place, name)| match place {
            _ if place + 1 == count => Some(name.to_owned()),
            _ if place < half || place + half >= count => Some(format!("{name},")),
            _ => (place == half).then(|| format!("… {} more …", grouped(count - MOVES_SHOWN))),
        });
        self.flow(pieces, "    ");
    }

    /// A state's text after a label: beside it, or below it if there are several lines.
    pub fn state(&mut self, label: &str, text: &str) {
        if text.contains('\n') {
            self.0.push(format!("  {label}"));
            self.0.extend(text.lines().map(|line| format!("    {line}")));
        } else {
            self.0.push(format!("  {label} {text}"));
        }
    }

    pub fn finish(self) -> String {
        self.0.join("\n")
    }
}
