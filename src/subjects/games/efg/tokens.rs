//! The words of an `.efg` file: quoted texts, braces, and whatever else stands between spaces or commas.

use crate::base::{Diagnostic, Fallible, Fault};
use crate::language::value::Value;
use crate::number::Exact;

pub struct Tokens<'a> {
    path: &'a str,
    text: &'a str,
    /// It starts at the next token.
    rest: &'a str,
    /// Where the last token that was taken starts.
    last: usize,
}

fn is_gap(character: char) -> bool {
    character.is_whitespace() || character == ','
}

impl<'a> Tokens<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Tokens<'a> {
        Tokens { path, text, rest: text.trim_start_matches(is_gap), last: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn is_at_text(&self) -> bool {
        self.rest.starts_with('"')
    }

    /// An error at the last token that was taken.
    pub fn fault(&self, message: impl std::fmt::Display) -> Fault {
        let line = self.text[..self.last].matches('\n').count() + 1;
        Diagnostic::runtime(format!("`{}`, line {line}: {message}", self.path))
    }

    pub fn unexpected(&self, wanted: &str, found: &str) -> Fault {
        let found = if found.is_empty() { "the end of the file".to_owned() } else { Value::string(found).brief() };
        self.fault(format!("expected {wanted}, but found {found}"))
    }

    fn take(&mut self, length: usize) -> &'a str {
        self.last = self.text.len() - self.rest.len();
        let (token, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start_matches(is_gap);
        token
    }

    /// Takes `brace` if it is next.
    pub fn brace(&mut self, brace: char) -> bool {
        self.rest.starts_with(brace) && !self.take(1).is_empty()
    }

    /// It is empty only at the end of the file.
    pub fn word(&mut self) -> &'a str {
        let length = self.rest.find(|character| is_gap(character) || "{}\"".contains(character));
        self.take(length.map_or(self.rest.len(), |length| length.max(1)))
    }

    pub fn text(&mut self, wanted: &str) -> Fallible<String> {
        if !self.is_at_text() {
            let found = self.word();
            return Err(self.unexpected(&format!("{wanted} in quotes"), found));
        }
        let mut text = String::new();
        let mut characters = self.rest.char_indices().skip(1).peekable();
        while let Some((place, character)) = characters.next() {
            match character {
                '"' => {
                    self.take(place + 1);
                    return Ok(text);
                }
                '\\' => {
                    text.push(characters.next_if(|(_, next)| matches!(next, '"' | '\\')).map_or('\\', |(_, next)| next))
                }
                _ => text.push(character),
            }
        }
        self.take(0);
        Err(self.fault("this text has no closing quote"))
    }

    pub fn count(&mut self, wanted: &str) -> Fallible<usize> {
        let word = self.word();
        word.parse().map_err(|_| self.unexpected(wanted, word))
    }

    pub fn number(&mut self, wanted: &str) -> Fallible<Exact> {
        let word = self.word();
        // Gambit also writes `.5` and `5.`.
        let whole = match word.split_once('.') {
            Some((before, after)) if before.contains(char::is_numeric) && after.is_empty() => before.to_owned(),
            Some((before @ ("" | "-" | "+"), after)) if !after.is_empty() => format!("{before}0.{after}"),
            _ => word.to_owned(),
        };
        Exact::parse(&whole).map_err(|_| self.unexpected(wanted, word))
    }
}
