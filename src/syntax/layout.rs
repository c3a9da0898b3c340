//! Cuts tokens into top-level statements, and settles what depends on lines and on context.
//!
//! It keeps a stack of open brackets, and decides from the innermost alone whether a newline ends a statement. It gives
//! tokens of their own to a set's `{`, to a Position's `|`, and to words such as `game` at the head of a declaration.
//! Indentation has no meaning, but it is good evidence: it shows which bracket was left open, and when a line that
//! starts with a sign was meant to go on from the last.

use super::ast::ModelKind;
use super::lexer::lex;
use super::token::{Lexeme, Token};
use crate::base::{Diagnostic, Fault, MAX_NESTING, Source, Span, is_invisible};

const TAB_WIDTH: usize = 4;

/// One top-level statement, ready for the grammar.
pub struct Laid {
    pub lexemes: Vec<Lexeme>,
    /// Lines that would parse, but not as they were meant.
    pub slips: Vec<Fault>,
    /// What is wrong with its brackets. If so, the statement ends where its indentation suggests.
    pub imbalance: Option<Fault>,
    /// Set when the text ends before the statement does.
    pub unfinished: Option<Unfinished>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unfinished {
    Block,
    Expression,
}

/// The top-level statements of a source.
pub struct Layout<'a> {
    source: &'a Source,
    raw: &'a [Lexeme],
    next: usize,
    previous_statement: Option<Lexeme>,
}

/// An open bracket.
#[derive(Clone, Copy)]
struct Frame {
    opener: Lexeme,
    /// The indentation of its line or, for a block, of its statement.
    indent: usize,
    /// The first line inside it that is not indented deeper.
    outdented: Option<Span>,
    /// True where newlines end statements.
    has_lines: bool,
    /// True where a `|` parts Left's options from Right's.
    takes_bar: bool,
    /// The first token of its latest statement, and that line's indentation.
    statement: Option<(Lexeme, usize)>,
}

/// The work on one top-level statement.
struct Cutter<'a> {
    source: &'a Source,
    laid: Laid,
    frames: Vec<Frame>,
    first_indent: usize,
    line_indent: usize,
    /// A bracket that seems to have taken the closer of one further out.
    suspect: Option<Frame>,
}

impl<'a> Layout<'a> {
    pub fn new(source: &'a Source, raw: &'a [Lexeme]) -> Layout<'a> {
        Layout { source, raw, next: 0, previous_statement: None }
    }

    /// Passes over the lines that are indented under the last statement. After an error, they are part of it.
    pub fn skip_indented(&mut self) {
        if let Some(first) = self.previous_statement
            && self.raw[self.next - 1].token == Token::Newline
        {
            self.next = self.line_at_or_left_of(indentation(self.source, first.span), self.next - 1);
        }
    }

    /// The first line after `from` that could start a statement and is indented no deeper than `indent`.
    fn line_at_or_left_of(&self, indent: usize, from: usize) -> usize {
        let starts_statement = |at: &usize| {
            let Lexeme { token, span } = self.raw[*at];
            self.raw[at - 1].token == Token::Newline
                && !(is_trivia(token) || token.is_closer() || token.continues_last_line())
                && indentation(self.source, span) <= indent
        };
        (from + 1..self.raw.len()).find(starts_statement).unwrap_or(self.raw.len())
    }

    fn next_code(&self, from: usize) -> usize {
        (from..self.raw.len()).find(|at| !is_trivia(self.raw[*at].token)).unwrap_or(self.raw.len())
    }

    /// Feeds `cutter` up to the end of its statement.
    fn cut(&mut self, cutter: &mut Cutter) -> Result<(), Fault> {
        while let Some(&lexeme) = self.raw.get(self.next) {
            self.next += 1;
            let ends_statement = match lexeme.token {
                Token::Comment => false,
                Token::End => true,
                Token::Newline => {
                    self.next = self.next_code(self.next);
                    cutter.line_break(self.raw.get(self.next).copied())
                }
                _ => {
                    cutter.take(lexeme, self.raw.get(self.next).map(|following| following.token))?;
                    false
                }
            };
            if ends_statement && cutter.frames.is_empty() {
                return Ok(());
            } else if ends_statement {
                cutter.end_statement(lexeme.span);
            }
        }
        cutter.end_of_text()
    }
}

impl Iterator for Layout<'_> {
    type Item = Laid;

    fn next(&mut self) -> Option<Laid> {
        self.next += self.raw[self.next..].iter().position(|raw| !is_trivia(raw.token) && raw.token != Token::End)?;
        let first = self.raw[self.next];
        let mut slips = vec![];
        if self.next == 0 || self.raw[self.next - 1].token != Token::End {
            slips.extend(self.previous_statement.and_then(|previous| hanging_sign(self.source, previous, first)));
            self.previous_statement = Some(first);
        }
        let indent = indentation(self.source, first.span);
        let laid = Laid { lexemes: vec![], slips, imbalance: None, unfinished: None };
        let mut cutter = Cutter {
            source: self.source,
            laid,
            frames: vec![],
            first_indent: indent,
            line_indent: indent,
            suspect: None,
        };
        if let Err(fault) = self.cut(&mut cutter) {
            let place = fault.span.unwrap_or(first.span);
            self.next = self.line_at_or_left_of(indent, self.raw.partition_point(|raw| raw.span.start < place.start));
            if let Some(resumed) = self.raw.get(self.next) {
                cutter.laid.lexemes.retain(|lexeme| lexeme.span.start < resumed.span.start);
            }
            cutter.laid.imbalance = Some(fault);
        }
        Some(cutter.laid)
    }
}

impl Cutter<'_> {
    fn last(&self) -> Option<Token> {
        self.laid.lexemes.last().map(|lexeme| lexeme.token)
    }

    fn at_statement_start(&self) -> bool {
        self.frames.last().is_none_or(|frame| frame.has_lines)
            && matches!(self.last(), None | Some(Token::End | Token::OpenBlock))
    }

    /// Notes the start of a line, and says whether the break before it ends a statement.
    fn line_break(&mut self, first: Option<Lexeme>) -> bool {
        let in_lines = self.frames.last().is_none_or(|frame| frame.has_lines);
        let awaited = self.last().is_some_and(Token::awaits_next_line);
        let Some(first) = first else { return in_lines && !awaited };
        let indent = indentation(self.source, first.span);
        let last_indent = std::mem::replace(&mut self.line_indent, indent);
        if let Some(frame) = self.frames.last_mut() {
            if !first.token.is_closer() && indent <= frame.indent {
                frame.outdented.get_or_insert(first.span);
            } else if first.token.is_closer() && indent < frame.indent {
                frame.outdented.get_or_insert(first.span);
                self.suspect.get_or_insert(*frame);
            }
        }
        let ends_anyway = indent <= last_indent && self.ends_with_increment();
        in_lines && (!awaited || ends_anyway) && !first.token.continues_last_line()
    }

    /// True after `i++` or `i--`, which would otherwise swallow the next line.
    fn ends_with_increment(&self) -> bool {
        let touch = |left: &Lexeme, right: &Lexeme| left.span.end == right.span.start;
        match &self.laid.lexemes[..] {
            [.., target, sign] if sign.token == Token::Join => touch(target, sign),
            [.., sign, again] => sign.token == Token::Minus && again.token == Token::Minus && touch(sign, again),
            _ => false,
        }
    }

    fn end_statement(&mut self, span: Span) {
        if !self.at_statement_start() {
            self.laid.lexemes.push(Lexeme { token: Token::End, span });
        }
    }

    fn take(&mut self, mut lexeme: Lexeme, following: Option<Token>) -> Result<(), Fault> {
        let starts_statement = self.at_statement_start();
        lexeme.token = match lexeme.token {
            Token::Name if starts_statement => self.head_word(lexeme.text(self.source), following),
            Token::Name if lexeme.text(self.source) == "on" && self.awaits_on() => Token::On,
            Token::OpenBlock if !self.awaits_block() => Token::OpenSet,
            Token::Pipe if self.frames.last().is_some_and(|frame| frame.takes_bar) => Token::Bar,
            token => token,
        };
        let after_semicolon = self.laid.lexemes.last().is_some_and(|last| last.text(self.source) == ";");
        if let Some(frame) = self.frames.last_mut() {
            frame.takes_bar &= lexeme.token != Token::For;
            if starts_statement && !after_semicolon {
                let previous = frame.statement.replace((lexeme, self.line_indent));
                self.laid.slips.extend(previous.and_then(|(previous, _)| hanging_sign(self.source, previous, lexeme)));
            }
        }
        if lexeme.token.is_opener() {
            self.open(lexeme)?;
        } else if lexeme.token.is_closer() {
            self.close(lexeme)?;
        }
        self.laid.lexemes.push(lexeme);
        Ok(())
    }

    fn head_word(&self, word: &str, following: Option<Token>) -> Token {
        let keyword = match word {
            "memo" if following == Some(Token::Fn) => return Token::Memo,
            "state" => Token::State,
            "move" => Token::Move,
            "chance" => Token::Chance,
            "tree" => Token::Tree,
            "search" => Token::Search,
            _ if word.parse::<ModelKind>().is_ok() => Token::Model,
            _ => return Token::Name,
        };
        let in_model = self.frames.len() == 1 && self.laid.lexemes[0].token == Token::Model;
        let declares = match following {
            Some(Token::Name) => true,
            Some(Token::Colon) | None => false,
            Some(_) if in_model => matches!(keyword, Token::State | Token::Move | Token::Chance),
            Some(next) => next.is_reserved() && !next.is_binary() && next != Token::Not,
        };
        if declares { keyword } else { Token::Name }
    }

    fn awaits_on(&self) -> bool {
        self.frames.is_empty()
            && self.laid.lexemes[0].token == Token::Model
            && matches!(self.last(), Some(Token::Name | Token::CloseRound))
    }

    fn awaits_block(&self) -> bool {
        let statement = self.frames.last().and_then(|frame| frame.statement);
        match self.last() {
            // A move's attributes may end with a comma.
            Some(Token::Comma) => statement.is_some_and(|(head, _)| matches!(head.token, Token::Move | Token::Chance)),
            Some(last) => last.ends_value() || last == Token::Else,
            None => false,
        }
    }

    fn open(&mut self, opener: Lexeme) -> Result<(), Fault> {
        if self.frames.len() == MAX_NESTING {
            return Err(too_deep(opener.span));
        }
        let is_enum = self.laid.lexemes.iter().nth_back(1).is_some_and(|keyword| keyword.token == Token::Enum);
        let indent = match self.frames.last() {
            _ if opener.token != Token::OpenBlock => self.line_indent,
            Some(frame) => frame.statement.map_or(self.line_indent, |(_, indent)| indent),
            None => self.first_indent,
        };
        self.frames.push(Frame {
            opener,
            indent,
            outdented: None,
            has_lines: opener.token == Token::OpenBlock && !is_enum,
            takes_bar: opener.token == Token::OpenSet,
            statement: None,
        });
        Ok(())
    }

    fn close(&mut self, closer: Lexeme) -> Result<(), Fault> {
        match self.frames.pop() {
            Some(frame) if closer.token.closes(frame.opener.token) => Ok(()),
            Some(frame) if !frame.has_lines || self.frames.iter().any(|out| closer.token.closes(out.opener.token)) => {
                Err(self.unclosed(frame, Some(closer)))
            }
            _ => {
                let text = closer.text(self.source);
                Err(Diagnostic::program(format!("this `{text}` has nothing to close"))
                    .at(closer.span)
                    .help("remove it, or add the opening bracket that is missing"))
            }
        }
    }

    fn end_of_text(&mut self) -> Result<(), Fault> {
        if self.frames.iter().any(|frame| frame.has_lines) {
            self.laid.unfinished = Some(Unfinished::Block);
        } else if !self.frames.is_empty() || self.last().is_some_and(Token::awaits_next_line) {
            self.laid.unfinished = Some(Unfinished::Expression);
        }
        self.frames.last().map_or(Ok(()), |frame| Err(self.unclosed(*frame, None)))
    }

    fn unclosed(&self, innermost: Frame, wrong_closer: Option<Lexeme>) -> Fault {
        let same_kind = |suspect: &Frame| suspect.opener.token == innermost.opener.token;
        let frame = self.suspect.filter(same_kind).unwrap_or(innermost);
        let (opener, closer) = match frame.opener.token {
            Token::OpenRound => ('(', ')'),
            Token::OpenSquare => ('[', ']'),
            _ => ('{', '}'),
        };
        let fault = Diagnostic::program(format!("this `{opener}` is never closed"));
        let fault = fault.at(frame.opener.span).label(frame.opener.span, "it opens here");
        match (frame.outdented, wrong_closer) {
            (Some(line), _) => fault.label(line, format!("a `{closer}` seems to be missing before this line")),
            (None, Some(wrong)) => fault.label(wrong.span, format!("a `{closer}` was expected before this")),
            (None, None) => fault,
        }
        .help(format!("add the matching `{closer}`"))
    }
}

/// Every token of `source`, newlines and comments included, each of the kind that its context gives it.
pub fn settled_tokens(source: &Source) -> Vec<Lexeme> {
    let raw = lex(source);
    let laid = Layout::new(source, &raw).flat_map(|laid| laid.lexemes);
    let mut laid = laid.filter(|lexeme| lexeme.token != Token::End).peekable();
    raw.iter().map(|lexeme| laid.next_if(|settled| settled.span == lexeme.span).unwrap_or(*lexeme)).collect()
}

pub fn too_deep(span: Span) -> Fault {
    Diagnostic::program(format!("this is nested too deeply: the limit is {MAX_NESTING} levels"))
        .at(span)
        .help("give the inner parts names of their own")
}

/// The slip of a line that starts with a sign and hangs under the statement before it.
fn hanging_sign(source: &Source, previous: Lexeme, first: Lexeme) -> Option<Fault> {
    let is_sign = matches!(first.token, Token::Plus | Token::Minus | Token::Star);
    (is_sign && column(source, first.span) > column(source, previous.span)).then(|| leading_operator(source, first))
}

pub fn leading_operator(source: &Source, operator: Lexeme) -> Fault {
    let text = operator.text(source);
    Diagnostic::program(format!("a line that starts with `{text}` does not continue the line above"))
        .at(operator.span)
        .help(format!("move the `{text}` to the end of the line above, or put the whole expression in parentheses"))
}

fn is_trivia(token: Token) -> bool {
    matches!(token, Token::Newline | Token::Comment)
}

fn column(source: &Source, span: Span) -> usize {
    let before = &source.text[..source.range(span).start];
    width(before.rsplit(['\n', '\r']).next().unwrap_or(before))
}

/// The width of the space before the first token of a line.
pub fn indentation(source: &Source, span: Span) -> usize {
    let before = &source.text[..source.range(span).start];
    let is_space = |c: char| !matches!(c, '\n' | '\r') && (c.is_whitespace() || is_invisible(c));
    width(&before[before.trim_end_matches(is_space).len()..])
}

fn width(text: &str) -> usize {
    let visible = text.chars().filter(|c| !is_invisible(*c));
    visible.fold(0, |width, c| if c == '\t' { (width + 1).next_multiple_of(TAB_WIDTH) } else { width + 1 })
}
