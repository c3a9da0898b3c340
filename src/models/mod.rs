//! A program's models behind the engines' traits.

pub mod efg;
pub mod game;
pub mod pegs;
pub mod positions;
pub mod potential;
pub mod problem;
pub mod puzzle;
pub mod reachable;
