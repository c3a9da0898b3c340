//! Results as text and JSON. A report answers first, then says how sure it is, then gives the detail.

mod json;

pub use json::json;
