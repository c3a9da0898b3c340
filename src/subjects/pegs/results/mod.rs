//! The results for peg boards and their potentials. A proof is written out so that a student could hand it in.

mod drawing;
mod notation;
mod pegs;
mod source;
mod written;

pub use drawing::{Window, is_in, peg_text, span};
pub use notation::Notation;
