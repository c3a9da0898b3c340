//! Results as text and JSON. A report answers first, then says how sure it is, then gives the detail.

pub mod games;
mod json;
mod period;
pub mod position;
pub mod problems;
pub mod proof;

pub use json::json;
