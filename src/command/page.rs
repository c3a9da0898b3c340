//! The page on which a report's detail is written.

use crate::base::{Align, columns, grouped, wrapped};

/// A space at which a line is not broken.
const GLUE: &str = "\u{a0}";
/// Prose is wrapped to this many columns.
const WIDTH: usize = 100;
/// How many moves of a line a report names.
const MOVES_SHOWN: usize = 200;

/// Text that a page keeps on one line.
pub fn glued(text: &str) -> String {
    text.replace(' ', GLUE)
}

/// Indented lines, as [`Report::detail`](super::Report::detail) gives them.
#[derive(Default)]
pub struct Page(pub Vec<String>);

impl Page {
    pub fn gap(&mut self) {
        self.0.push(String::new());
    }

    pub fn say(&mut self, prose: impl AsRef<str>) {
        self.wrap(prose.as_ref(), "  ");
    }

    fn wrap(&mut self, text: &str, indent: &str) {
        self.0.push(wrapped(indent, text, WIDTH).replace(GLUE, " "));
    }

    /// Lines that are set off as they are.
    pub fn display(&mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        let indented = |line: &str| format!("    {}", line.replace(GLUE, " ")).trim_end().to_owned();
        self.0.extend(lines.into_iter().map(|line| indented(line.as_ref())));
    }

    pub fn table(&mut self, rows: &[Vec<String>]) {
        self.display(columns(rows, &[Align::Left], 3));
    }

    /// The names of a line of moves, or its two ends if it is long.
    pub fn moves(&mut self, names: impl ExactSizeIterator<Item = impl AsRef<str>>) {
        let (count, half) = (names.len(), MOVES_SHOWN / 2);
        let pieces = names.enumerate().filter_map(|(place, name)| match place {
            _ if place + 1 == count => Some(glued(name.as_ref())),
            _ if place < half || place + half >= count => Some(glued(name.as_ref()) + ","),
            _ => (place == half).then(|| glued(&format!("… {} more …", grouped(count - MOVES_SHOWN)))),
        });
        self.wrap(&pieces.collect::<Vec<_>>().join(" "), "    ");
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
}
