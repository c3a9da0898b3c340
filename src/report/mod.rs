//! Results as text and JSON. A report answers first, then says how sure it is, then gives the detail.

pub mod games;
mod json;
mod period;
pub mod position;
pub mod problems;
pub mod proof;

pub use json::json;

/// A count with its noun, as in "1 state", "1,024 states" and "2 optima".
fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = crate::value::grouped(count);
    match noun.strip_suffix("imum") {
        _ if count == "1" => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}ima"),
        None => format!("{count} {noun}s"),
    }
}
