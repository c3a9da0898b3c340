//! From bytes to a syntax tree, and back.
pub mod ast;
