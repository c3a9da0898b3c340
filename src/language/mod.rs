//! The language: its values, the typed form of a program, the pure built-ins, the checker, and the interpreter.

pub mod check;
pub mod interpreter;
pub mod ir;
pub mod library;
pub mod value;
