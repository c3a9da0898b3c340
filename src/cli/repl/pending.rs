//! An input that is being gathered line by line, at a cost that grows only with its length.

use super::commands;
use crate::syntax::{Class, highlight, is_complete};

/// The parser ends an input at a mistake inside brackets, but reads it all again for each line. Past this many lines it
/// is asked only once the brackets are closed, so that a long pasted list with a slip in it is also one error.
const LINES_PARSED_EACH_TIME: usize = 20;
const TRIPLE_QUOTE: &str = "\"\"\"";

#[derive(Default)]
pub struct Pending {
    pub text: String,
    lines: usize,
    /// How much of the text the fields below cover. It stops short of a string that is still open.
    scanned: usize,
    open_brackets: usize,
    ends_with_operator: bool,
    is_in_string: bool,
}

impl Pending {
    pub fn push(&mut self, line: &str) {
        if self.lines > 0 {
            self.text.push('\n');
        }
        self.text.push_str(line);
        self.lines += 1;
        if !self.is_in_string || line.contains(TRIPLE_QUOTE) {
            self.scan();
        }
    }

    pub fn is_ready(&self) -> bool {
        let is_open = self.open_brackets > 0 || self.ends_with_operator || self.is_in_string;
        if is_open && self.lines > LINES_PARSED_EACH_TIME {
            return false;
        }
        match self.text.trim_start().strip_prefix(':') {
            Some(command) => commands::code_in(command).is_none_or(is_complete),
            None => is_complete(&self.text),
        }
    }

    fn scan(&mut self) {
        // Only an open string can swallow a further line.
        let rest = format!("{}\n0", &self.text[self.scanned..]);
        let mut tokens = highlight(&rest);
        let Some((last, class)) = tokens.pop() else { return };
        self.is_in_string = class == Class::String;
        self.scanned = if self.is_in_string { self.scanned + last.start } else { self.text.len() };
        for (range, class) in tokens.into_iter().filter(|(_, class)| *class != Class::Comment) {
            self.open_brackets += usize::from(class == Class::Opener);
            self.open_brackets = self.open_brackets.saturating_sub(usize::from(class == Class::Closer));
            self.ends_with_operator = matches!(class, Class::Sign | Class::Keyword) && &rest[range] != ";";
        }
    }
}
