//! The kinds of token. A token holds no text: its span leads back to the source.

use logos::Logos;

use crate::base::{Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
}

impl Lexeme {
    pub fn text(self, source: &Source) -> &str {
        &source.text[source.range(self.span)]
    }
}

/// The variants without a pattern are made by `lexer` and `layout` out of those with one.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0b\x0c]+")]
#[rustfmt::skip]
pub enum Token {
    #[regex(r"\r\n|\n|\r")] Newline,
    #[token("#")] Comment,
    #[regex("[A-Za-z][A-Za-z0-9_]*|_[A-Za-z0-9_]+")] #[token("∞")] Name,
    #[token("_")] Underscore,
    #[regex("[0-9][0-9_]*|0[xX][0-9a-fA-F][0-9a-fA-F_]*|0[bB][01][01_]*")] Int,
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*([eE](\+|-|−)?[0-9]+)?|[eE](\+|-|−)?[0-9]+)")] Float,
    #[regex("[\"“”„]")] String,
    #[regex("f[\"“”„]")] FormatStart,
    FormatText,
    HoleOpen,
    HoleClose,
    FormatEnd,
    UnclosedString,

    #[token("let")] Let,
    #[token("var")] Var,
    #[token("fn")] Fn,
    #[token("enum")] Enum,
    #[token("import")] Import,
    #[token("assert")] Assert,
    #[token("if")] If,
    #[token("else")] Else,
    #[token("for")] For,
    #[token("in")] In,
    #[token("while")] While,
    #[token("break")] Break,
    #[token("continue")] Continue,
    #[token("return")] Return,
    #[token("and")] And,
    #[token("or")] Or,
    #[token("not")] Not,
    #[token("xor")] Xor,
    #[token("true")] True,
    #[token("false")] False,
    #[token("when")] When,
    #[token("with")] With,

    /// `game`, `puzzle` and their like, at the head of a declaration.
    Model,
    Tree,
    Search,
    State,
    Move,
    Chance,
    On,
    /// `memo`, before `fn`.
    Memo,

    #[token("(")] OpenRound,
    #[token(")")] CloseRound,
    #[token("[")] OpenSquare,
    #[token("]")] CloseSquare,
    #[token("{")] OpenBlock,
    /// The `{` of a set or a Position.
    OpenSet,
    #[token("}")] CloseBrace,
    /// `;`, or a newline that ends a statement.
    #[token(";")] End,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(".")] Dot,
    #[token("=>")] Arrow,
    #[token("=")] Assign,
    /// `+=` and its like.
    #[regex(r"(\+|\+\+|-|−|\*|×|·|\*\*|/|//|%|\||&|xor|<<|>>)=")] Update,

    #[token("==")] Equal,
    #[regex("!=|≠")] NotEqual,
    #[token("<")] Less,
    #[regex("<=|≤")] LessOrEqual,
    #[token(">")] Greater,
    #[regex(">=|≥")] GreaterOrEqual,
    #[token("..")] Through,
    #[token("..<")] Until,
    #[token("|")] Pipe,
    /// The `|` between Left's options and Right's.
    Bar,
    #[token("&")] Ampersand,
    #[token("<<")] ShiftLeft,
    #[token(">>")] ShiftRight,
    #[token("+")] Plus,
    #[regex("[-−–‐‑]")] Minus,
    #[token("++")] Join,
    #[regex("[*×·⋅∗]")] Star,
    #[token("/")] Slash,
    #[token("//")] DoubleSlash,
    #[token("%")] Percent,
    #[token("**")] Power,
    #[token("~")] Tilde,
    #[token("√")] Root,

    /// Something that is no part of the language, such as another language's operator.
    #[regex(r"&&|\|\||\^=?|===|!==|<>|=<|:=|::|->|\.\.=|\.\.\.|/\*")]
    #[regex(r"[^\x00-\x7f]", priority = 0)]
    Stray,
}

use Token::*;

impl Token {
    pub fn is_reserved(self) -> bool {
        matches!(self, Let | Var | Fn | Enum | Import | Assert | If | Else | For | In | While | Break | Continue)
            || matches!(self, Return | And | Or | Not | Xor | True | False | When | With)
    }

    /// True for the words that are keywords only at the head of a declaration.
    pub fn is_contextual(self) -> bool {
        matches!(self, Model | Tree | Search | State | Move | Chance | On | Memo)
    }

    pub fn is_binary(self) -> bool {
        matches!(self, And | Or | In | Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
            || matches!(self, Through | Until | Pipe | Xor | Ampersand | ShiftLeft | ShiftRight)
            || matches!(self, Plus | Minus | Join | Star | Slash | DoubleSlash | Percent | Power)
    }

    pub fn is_opener(self) -> bool {
        matches!(self, OpenRound | OpenSquare | OpenBlock | OpenSet | HoleOpen)
    }

    pub fn is_closer(self) -> bool {
        matches!(self, CloseRound | CloseSquare | CloseBrace | HoleClose)
    }

    pub fn closes(self, opener: Token) -> bool {
        matches!(
            (opener, self),
            (OpenRound, CloseRound)
                | (OpenSquare, CloseSquare)
                | (OpenBlock | OpenSet, CloseBrace)
                | (HoleOpen, HoleClose)
        )
    }

    pub fn ends_value(self) -> bool {
        matches!(self, Name | Underscore | Int | Float | String | FormatEnd | True | False)
            || matches!(self, CloseRound | CloseSquare | CloseBrace)
    }

    /// True when a line that ends with this goes on in the next.
    pub fn awaits_next_line(self) -> bool {
        self.is_binary() || matches!(self, Assign | Update | Comma | Colon | Arrow | When | With | Else)
    }

    /// True when a line that starts with this goes on from the last.
    pub fn continues_last_line(self) -> bool {
        matches!(self, When | With | Arrow | Else | And | Or)
    }
}
