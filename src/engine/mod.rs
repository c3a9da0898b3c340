//! The searches and solvers. Each is generic over a small trait and returns plain data, so none knows the language.

pub mod adversarial;
pub mod combinatorial;
pub mod optimize;
pub mod proof;
