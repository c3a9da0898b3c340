//! Colour: whether to use it, and how code looks in it.

use std::io::IsTerminal;
use std::ops::Range;

use clap::builder::styling::{AnsiColor, Style};

use crate::syntax::{Class, highlight};

pub const FAINT: Style = Style::new().dimmed();
pub const STRONG: Style = Style::new().bold();
pub const ADVICE: Style = AnsiColor::Cyan.on_default();
const MATCHING_BRACKET: Style = Style::new().bold().underline();

/// Whether what is written to a stream has colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Plain,
    Coloured,
}

impl Look {
    pub fn of(stream: &impl IsTerminal) -> Look {
        let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        if stream.is_terminal() && !refused && !is_dumb { Look::Coloured } else { Look::Plain }
    }

    pub fn paint(self, style: Style, text: &str) -> String {
        match self {
            Look::Plain => text.to_owned(),
            Look::Coloured => format!("{style}{text}{style:#}"),
        }
    }

    /// `code` in colour. A bracket at or just before the `cursor` is marked, with its partner.
    pub fn code(self, code: &str, cursor: Option<usize>) -> String {
        let tokens = highlight(code);
        let pair = cursor.and_then(|cursor| bracket_pair(&tokens, cursor));
        let mut painted = String::new();
        let mut done = 0;
        for (range, class) in tokens {
            let style = match class {
                _ if pair.is_some_and(|pair| pair.contains(&range.start)) => MATCHING_BRACKET,
                Class::Keyword => AnsiColor::Magenta.on_default(),
                Class::Literal => AnsiColor::Cyan.on_default(),
                Class::String => AnsiColor::Green.on_default(),
                Class::Comment => FAINT,
                Class::Stray => AnsiColor::Red.on_default(),
                Class::Name | Class::Opener | Class::Closer | Class::Sign => continue,
            };
            painted += &code[done..range.start];
            done = range.end;
            painted += &self.paint(style, &code[range]);
        }
        painted + &code[done..]
    }
}

/// Where the bracket at the cursor and its partner start.
fn bracket_pair(tokens: &[(Range<usize>, Class)], cursor: usize) -> Option<[usize; 2]> {
    let mut open = vec![];
    let mut pairs = vec![];
    for (range, class) in tokens {
        match class {
            Class::Opener => open.push(range.start),
            Class::Closer => pairs.extend(open.pop().map(|opener| [opener, range.start])),
            _ => {}
        }
    }
    let holding = |place: usize| pairs.iter().copied().find(|pair| pair.contains(&place));
    holding(cursor).or_else(|| holding(cursor.checked_sub(1)?))
}
