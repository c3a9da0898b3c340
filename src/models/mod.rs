//! A program's models behind the engines' traits.

pub mod efg;
pub mod game;
pub mod positions;
pub mod problem;
pub mod reachable;
