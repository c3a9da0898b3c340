//! The results for peg boards and their potentials. A proof is written out so that a student could hand it in.

mod drawing;
pub mod notation;
mod pegs;
mod source;
mod written;

pub use drawing::{Window, peg_text};
pub use notation::Notation;
