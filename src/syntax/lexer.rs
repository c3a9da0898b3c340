//! From text to tokens. It never fails: what it cannot read becomes a token that the grammar refuses.
//!
//! logos finds the plain tokens and the starts of the others. Names in other scripts, comments and strings are
//! finished here. A format string is taken apart, so that its holes are parsed like any other code:
//!
//! ```text
//! f"drop({c + 1})"   →   FormatStart FormatText HoleOpen Name Plus Int HoleClose FormatText FormatEnd
//! f"{x:>{w}}"        →   FormatStart HoleOpen Name Colon FormatText HoleOpen Name HoleClose HoleClose FormatEnd
//! ```

use logos::Logos;

use super::token::{Lexeme, Token};
use crate::base::{Limits, Source, Span, is_invisible};

pub const TRIPLE_QUOTE: &str = "\"\"\"";
const CURLY_QUOTES: [char; 3] = ['“', '”', '„'];

/// Every token of `source`, with its newlines and comments.
pub fn lex(source: &Source) -> Vec<Lexeme> {
    lex_within(source, &Limits::default())
}

/// The tokens that are found before the work must stop.
pub fn lex_within(source: &Source, limits: &Limits) -> Vec<Lexeme> {
    let mut lexer = Lexer { tokens: Token::lexer(&source.text), base: source.base, found: vec![], formats: vec![] };
    while let Some(token) = lexer.tokens.next().filter(|_| limits.check().is_ok()) {
        lexer.finish(token.unwrap_or(Token::Stray));
    }
    lexer.abandon_formats(source.text.len());
    lexer.found
}

pub fn continues_name(c: char) -> bool {
    // Unicode lets a middle dot stand inside a name, but here it multiplies.
    unicode_ident::is_xid_continue(c) && c != '·' && !is_invisible(c)
}

/// What ends a string.
#[derive(Clone, Copy, PartialEq)]
enum Quote {
    /// Curly quotes are text inside straight ones.
    Straight,
    Any,
    Triple,
}

/// Why a run of string text ended.
enum TextEnd {
    /// At a closing quote of this many bytes.
    Quote(usize),
    Hole,
    /// At the `}` after a hole's format.
    Brace,
    Unclosed,
}

/// What braces mean in a run of text.
#[derive(Clone, Copy, PartialEq)]
enum Braces {
    Text,
    /// `{` opens a hole, and `{{` is a brace.
    Holes,
    /// After a hole's `:`, `{` opens another hole and `}` closes this one.
    Nested,
}

/// A format string, or the format after a hole's `:`, in one of whose holes the lexer stands.
struct Format {
    quote: Quote,
    braces: Braces,
    first_lexeme: usize,
    open_braces: usize,
    /// How many round and square brackets are open in the hole.
    open_brackets: usize,
}

struct Lexer<'a> {
    tokens: logos::Lexer<'a, Token>,
    base: u32,
    found: Vec<Lexeme>,
    formats: Vec<Format>,
}

impl Lexer<'_> {
    fn finish(&mut self, token: Token) {
        let start = self.tokens.span().start;
        match token {
            Token::Comment => {
                let rest = self.tokens.remainder();
                self.tokens.bump(rest.find(['\n', '\r']).unwrap_or(rest.len()));
                self.push(token, start);
            }
            Token::Newline => {
                if self.formats.last().is_some_and(|format| format.quote != Quote::Triple) {
                    self.abandon_formats(start);
                }
                self.push(token, start);
            }
            Token::String => self.string(start),
            Token::FormatStart => {
                let quote = self.opening_quote();
                self.start_format(token, start, quote, Braces::Holes);
            }
            Token::Colon | Token::Stray
                if self.tokens.slice().starts_with(':')
                    && let Some(&Format { quote, open_braces: 0, open_brackets: 0, .. }) = self.formats.last() =>
            {
                // The first character of the format may have been taken with the colon, as in `:=`.
                self.tokens = Token::lexer(self.tokens.source());
                self.tokens.bump(start + 1);
                self.start_format(Token::Colon, start, quote, Braces::Nested);
            }
            Token::OpenRound | Token::OpenSquare | Token::CloseRound | Token::CloseSquare => {
                if let Some(Format { open_brackets, .. }) = self.formats.last_mut() {
                    *open_brackets = open_brackets.saturating_add_signed(if token.is_opener() { 1 } else { -1 });
                }
                self.push(token, start);
            }
            Token::OpenBlock | Token::CloseBrace => self.brace(token, start),
            Token::Stray => self.stray(start),
            Token::Name if self.tokens.slice() == "∞" => self.push(token, start),
            _ if matches!(token, Token::Name | Token::Underscore) || token.is_reserved() => {
                let longer = self.rest_of_name();
                self.push(if longer { Token::Name } else { token }, start);
            }
            _ => self.push(token, start),
        }
    }

    fn position(&self) -> usize {
        self.tokens.span().end
    }

    fn push(&mut self, token: Token, start: usize) {
        let span = Span::new(self.base + start as u32, self.base + self.position() as u32);
        self.found.push(Lexeme { token, span });
    }

    fn take(&mut self, token: Token, bytes: usize) {
        let start = self.position();
        self.tokens.bump(bytes);
        self.push(token, start);
    }

    fn stray(&mut self, start: usize) {
        let first = self.tokens.slice().chars().next().unwrap_or_default();
        if unicode_ident::is_xid_start(first) {
            self.rest_of_name();
            self.push(Token::Name, start);
        } else if matches!(first, '\u{85}' | '\u{2028}' | '\u{2029}') {
            self.finish(Token::Newline);
        } else if !first.is_whitespace() && !is_invisible(first) {
            self.push(Token::Stray, start);
        }
    }

    /// Takes the letters that logos does not know, and says whether there were any.
    fn rest_of_name(&mut self) -> bool {
        let letters = self.tokens.remainder().char_indices().filter(|(_, c)| !is_invisible(*c));
        let last = letters.take_while(|(_, c)| continues_name(*c)).last();
        last.inspect(|(at, c)| self.tokens.bump(at + c.len_utf8())).is_some()
    }

    fn opening_quote(&mut self) -> Quote {
        let rest = self.tokens.remainder();
        if !self.tokens.slice().ends_with('"') {
            Quote::Any
        } else if rest.starts_with(&TRIPLE_QUOTE[1..]) {
            self.tokens.bump(TRIPLE_QUOTE.len() - 1);
            Quote::Triple
        } else if rest.chars().find(|c| matches!(c, '"' | '\n' | '\r')) == Some('"') {
            Quote::Straight
        } else {
            Quote::Any
        }
    }

    fn string(&mut self, start: usize) {
        let quote = self.opening_quote();
        match scan_text(self.tokens.remainder(), quote, Braces::Text) {
            (length, TextEnd::Quote(closer)) => {
                self.tokens.bump(length + closer);
                self.push(Token::String, start);
            }
            (length, _) => {
                self.tokens.bump(length);
                self.push(Token::UnclosedString, start);
            }
        }
    }

    fn start_format(&mut self, token: Token, start: usize, quote: Quote, braces: Braces) {
        self.formats.push(Format { quote, braces, first_lexeme: self.found.len(), open_braces: 0, open_brackets: 0 });
        self.push(token, start);
        self.format_text();
    }

    /// Takes text as far as the next hole, or the end of the innermost format string.
    fn format_text(&mut self) {
        while let Some(&Format { quote, braces, .. }) = self.formats.last() {
            let (length, stop) = scan_text(self.tokens.remainder(), quote, braces);
            if length > 0 {
                self.take(Token::FormatText, length);
            }
            match stop {
                TextEnd::Hole => return self.take(Token::HoleOpen, 1),
                TextEnd::Brace => {
                    self.take(Token::HoleClose, 1);
                    self.formats.pop();
                }
                TextEnd::Quote(closer) if braces == Braces::Holes => {
                    self.formats.pop();
                    return self.take(Token::FormatEnd, closer);
                }
                TextEnd::Quote(closer) => {
                    self.tokens.bump(closer);
                    self.abandon_formats(self.position());
                }
                TextEnd::Unclosed => self.abandon_formats(self.position()),
            }
        }
    }

    fn brace(&mut self, token: Token, start: usize) {
        match self.formats.last_mut() {
            Some(format) if token == Token::OpenBlock => format.open_braces += 1,
            Some(format) if format.open_braces > 0 => format.open_braces -= 1,
            Some(_) => {
                self.push(Token::HoleClose, start);
                return self.format_text();
            }
            None => {}
        }
        self.push(token, start);
    }

    /// Makes one token of the format strings that are still open at `end`.
    fn abandon_formats(&mut self, end: usize) {
        if let Some(outermost) = self.formats.drain(..).next() {
            let span = Span::new(self.found[outermost.first_lexeme].span.start, self.base + end as u32);
            self.found.truncate(outermost.first_lexeme);
            self.found.push(Lexeme { token: Token::UnclosedString, span });
        }
    }
}

/// The length of the string text with which `rest` starts, and what follows it.
fn scan_text(rest: &str, quote: Quote, braces: Braces) -> (usize, TextEnd) {
    let mut chars = rest.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' if braces == Braces::Holes && rest[at..].starts_with("\\u{") => drop(chars.nth(1)),
            '\\' => drop(chars.next_if(|(_, escaped)| !matches!(escaped, '\n' | '\r'))),
            '{' if braces == Braces::Holes && chars.next_if(|(_, next)| *next == '{').is_some() => {}
            '{' if braces != Braces::Text => return (at, TextEnd::Hole),
            '}' if braces == Braces::Nested => return (at, TextEnd::Brace),
            '"' if quote == Quote::Triple && rest[at..].starts_with(TRIPLE_QUOTE) => {
                return (at, TextEnd::Quote(TRIPLE_QUOTE.len()));
            }
            _ if quote == Quote::Triple => {}
            '\n' | '\r' => return (at, TextEnd::Unclosed),
            _ if c == '"' || quote == Quote::Any && CURLY_QUOTES.contains(&c) => {
                return (at, TextEnd::Quote(c.len_utf8()));
            }
            _ => {}
        }
    }
    (rest.len(), TextEnd::Unclosed)
}
