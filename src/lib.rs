//! nimply: a small language for games and search.

mod diagnostic;
mod engine;
mod limits;
mod number;
mod syntax;
