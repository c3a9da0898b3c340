//! What each piece of a text is, for colouring it. The text need not parse.

use std::ops::Range;

use super::layout::settled_tokens;
use super::token::Token;
use crate::base::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Keyword,
    Name,
    Literal,
    String,
    Comment,
    Opener,
    Closer,
    Sign,
    /// Something that is no part of the language.
    Stray,
}

/// Every token of `text` but its line breaks, in order, with its place in bytes.
pub fn highlight(text: &str) -> Vec<(Range<usize>, Class)> {
    let source = Source { name: String::new(), text: text.to_owned(), path: None, base: 1 };
    let tokens = settled_tokens(&source).into_iter().filter(|lexeme| lexeme.token != Token::Newline);
    tokens.map(|lexeme| (source.range(lexeme.span), class(lexeme.token))).collect()
}

fn class(token: Token) -> Class {
    match token {
        Token::Int | Token::Float | Token::True | Token::False => Class::Literal,
        Token::String | Token::UnclosedString | Token::FormatStart | Token::FormatText | Token::FormatEnd => {
            Class::String
        }
        Token::Name | Token::Underscore => Class::Name,
        Token::Comment => Class::Comment,
        Token::Stray => Class::Stray,
        _ if token.is_reserved() || token.is_contextual() => Class::Keyword,
        _ if token.is_opener() => Class::Opener,
        _ if token.is_closer() => Class::Closer,
        _ => Class::Sign,
    }
}
