//! A program's models behind the engines' traits.

pub mod positions;
pub mod problem;
