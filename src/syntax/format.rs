//! The formatter.
//!
//! The author decides where lines break; the formatter decides all other spacing. It works on tokens, so comments and
//! parentheses need no special care, and it changes only the space between them.

use unicode_width::UnicodeWidthStr;

use super::layout::{Layout, settled_tokens};
use super::lexer::lex;
use super::parser::parse;
use super::token::{Lexeme, Token};
use crate::base::{Diagnostic, Fault, Source};

const INDENT: usize = 2;
/// The least space before a comment at the end of a line.
const COMMENT_GAP: usize = 2;

/// `source` in the standard style, or its syntax errors.
pub fn format(source: &Source) -> Result<String, Vec<Fault>> {
    let (_, faults) = parse(source);
    if !faults.is_empty() {
        return Err(faults);
    }
    let tokens = whole_format_strings(settled_tokens(source));
    let mut formatter = Formatter { source, outer: vec![], level: Level::new(None, 0), last: None, lines: vec![] };
    tokens.split(|lexeme| lexeme.token == Token::Newline).for_each(|line| formatter.line(line));
    let formatted =
        Source { name: source.name.clone(), text: assemble(&formatter.lines), path: None, base: source.base };
    // The result replaces someone's file, so it is checked rather than trusted.
    if essence(&formatted) != essence(source) || !parse(&formatted).1.is_empty() {
        return Err(vec![Diagnostic::program(format!(
            "`{}` cannot be formatted without changing its meaning",
            source.name
        ))]);
    }
    Ok(formatted.text)
}

/// All that the grammar sees of a source.
fn essence(source: &Source) -> Vec<(Token, &str)> {
    let raw = lex(source);
    let mut essence = vec![];
    for laid in Layout::new(source, &raw) {
        for lexeme in laid.lexemes {
            essence.pop_if(|(last, _)| *last == Token::End && lexeme.token == Token::CloseBrace);
            essence.push((lexeme.token, if lexeme.token == Token::End { "" } else { lexeme.text(source) }));
        }
        essence.push((Token::End, ""));
    }
    essence
}

/// Makes each format string one token again, so that it stays as it was written.
fn whole_format_strings(mut tokens: Vec<Lexeme>) -> Vec<Lexeme> {
    let mut open = 0;
    let mut start = 0;
    tokens.retain_mut(|lexeme| {
        match lexeme.token {
            Token::FormatStart if open == 0 => (open, start) = (1, lexeme.span.start),
            Token::FormatStart => open += 1,
            Token::FormatEnd => {
                open -= 1;
                (lexeme.token, lexeme.span.start) = (Token::String, start);
            }
            _ => {}
        }
        open == 0
    });
    tokens
}

#[derive(Default)]
struct Line<'a> {
    indent: usize,
    code: String,
    comment: Option<&'a str>,
}

/// The file, or the inside of a bracket.
struct Level {
    opener: Option<Token>,
    /// The indentation of its closer.
    outside: usize,
    /// The first token of its current statement, and the indentation of that token's line.
    statement: Option<(Token, usize)>,
    /// The indentation of the line with the `if` or `else` whose block has yet to open.
    branch: Option<usize>,
    in_tree: bool,
}

impl Level {
    fn new(opener: Option<Token>, outside: usize) -> Level {
        Level { opener, outside, statement: None, branch: None, in_tree: false }
    }

    fn inside(&self) -> usize {
        self.opener.map_or(0, |_| self.outside + INDENT)
    }

    fn has_lines(&self) -> bool {
        matches!(self.opener, None | Some(Token::OpenBlock))
    }
}

/// The latest token of code.
#[derive(Clone, Copy)]
struct Last {
    token: Token,
    is_prefix: bool,
}

struct Formatter<'a> {
    source: &'a Source,
    outer: Vec<Level>,
    level: Level,
    last: Option<Last>,
    lines: Vec<Line<'a>>,
}

impl Formatter<'_> {
    fn line(&mut self, mut tokens: &[Lexeme]) {
        let mut line = Line::default();
        if let [code @ .., comment] = tokens
            && comment.token == Token::Comment
        {
            line.comment = Some(comment.text(self.source).trim_end());
            tokens = code;
        }
        let mut tokens = tokens.to_vec();
        tokens.dedup_by(|a, b| a.token == Token::End && b.token == Token::End);
        let ends_statement = tokens.pop_if(|last| last.token == Token::End).is_some();
        let tokens = &tokens[usize::from(tokens.first().is_some_and(|first| first.token == Token::End))..];

        line.indent = self.start_line(tokens.first().map(|first| first.token));
        for (at, lexeme) in tokens.iter().enumerate() {
            if at > 0 && self.is_spaced(tokens, at) {
                line.code.push(' ');
            }
            line.code.push_str(lexeme.text(self.source));
            self.take(lexeme.token, line.indent);
        }
        if ends_statement {
            self.take(Token::End, line.indent);
        }
        self.lines.push(line);
    }

    /// The indentation of a line that starts with `first`.
    fn start_line(&mut self, first: Option<Token>) -> usize {
        let level = &mut self.level;
        let head = level.statement.map(|(head, _)| head);
        let awaited = self.last.is_some_and(|last| last.token.awaits_next_line());
        let continues = awaited || first.is_some_and(Token::continues_last_line);
        let in_enum = self.outer.last().is_some_and(|outer| matches!(outer.statement, Some((Token::Enum, _))));
        if first.is_some_and(Token::is_closer) {
            level.outside
        } else if !level.has_lines() || in_enum || first == Some(Token::Else) && head == Some(Token::If) {
            level.inside()
        } else if continues {
            level.inside() + INDENT
        } else {
            if first.is_some() {
                (level.statement, self.last) = (None, None);
            }
            level.inside()
        }
    }

    fn take(&mut self, token: Token, indent: usize) {
        let level = &mut self.level;
        let (head, statement_indent) = *level.statement.get_or_insert((token, indent));
        match token {
            Token::End => level.statement = None,
            Token::If | Token::Else => level.branch = Some(indent),
            _ if token.is_opener() => {
                let outside = match token {
                    Token::OpenBlock if level.has_lines() => level.branch.take().unwrap_or(statement_indent),
                    Token::OpenBlock => level.branch.take().unwrap_or(indent),
                    _ => indent,
                };
                let in_tree = token == Token::OpenSquare && (level.in_tree || head == Token::Tree);
                self.outer.push(std::mem::replace(level, Level { in_tree, ..Level::new(Some(token), outside) }));
            }
            _ if token.is_closer() => self.level = self.outer.pop().unwrap_or(Level::new(None, 0)),
            _ => {}
        }
        let is_sign = matches!(token, Token::Plus | Token::Minus | Token::Star | Token::Tilde | Token::Root);
        self.last = Some(Last { token, is_prefix: is_sign && !self.last.is_some_and(|last| last.token.ends_value()) });
    }

    /// Whether a space goes before `tokens[at]`.
    fn is_spaced(&self, tokens: &[Lexeme], at: usize) -> bool {
        use Token::*;
        let kind = |at: usize| tokens.get(at).map(|lexeme| lexeme.token);
        let is_fraction = |slash: usize| {
            let is_int = |at: usize| kind(at) == Some(Int);
            let in_power = kind(slash.wrapping_sub(2)) == Some(Power) || kind(slash + 2) == Some(Power);
            kind(slash) == Some(Slash) && is_int(slash.wrapping_sub(1)) && is_int(slash + 1) && !in_power
        };
        let (before, token) = (tokens[at - 1].token, tokens[at].token);
        if self.last.is_some_and(|last| last.is_prefix) {
            // Two equal signs in a row would be another operator, or look like one.
            return token == before;
        }
        match (before, token) {
            // Between Positions `+-` is an error, which a space would hide.
            (Plus, Minus) => tokens[at - 1].span.end != tokens[at].span.start,
            (_, Comma | Colon | End | Dot | CloseRound | CloseSquare | Through | Until) => false,
            (OpenRound | OpenSquare | OpenSet | Dot | Through | Until, _) | (OpenBlock, CloseBrace) => false,
            (_, CloseBrace) => self.level.opener == Some(OpenBlock),
            (Name, OpenSquare) if self.level.in_tree || matches!(self.level.statement, Some((Tree, _))) => true,
            (_, OpenRound | OpenSquare) => !before.ends_value(),
            _ => !is_fraction(at) && !is_fraction(at - 1),
        }
    }
}

/// Joins the lines, with one blank line at most in a row, and with neighbouring comments in one column.
fn assemble(lines: &[Line]) -> String {
    let is_blank = |line: &Line| line.code.is_empty() && line.comment.is_none();
    let is_annotated = |line: &Line| !line.code.is_empty() && line.comment.is_some();
    let width = |line: &Line| line.indent + line.code.width();
    let mut text = String::new();
    let mut previous: Option<&Line> = None;
    for paragraph in lines.split(is_blank).filter(|paragraph| !paragraph.is_empty()) {
        let after_opener = previous.is_none_or(|line| line.code.ends_with(['(', '[', '{']));
        if !after_opener && !paragraph[0].code.starts_with([')', ']', '}']) {
            text.push('\n');
        }
        for run in paragraph.chunk_by(|a, b| is_annotated(a) && is_annotated(b)) {
            let column = run.iter().map(width).max().unwrap_or(0) + COMMENT_GAP;
            for line in run {
                let gap = if is_annotated(line) { column - width(line) } else { 0 };
                text.extend([&" ".repeat(line.indent), &line.code, &" ".repeat(gap), line.comment.unwrap_or(""), "\n"]);
            }
        }
        previous = paragraph.last();
    }
    text
}
