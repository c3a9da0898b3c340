//! The reports on Positions and periods.

mod period;
mod position;

pub use position::explained;

/// The end of a line that states something which rests on these promises.
pub fn assuming(promises: &[&str]) -> String {
    promises.iter().map(|promise| format!(", assuming that `{promise}` holds (it was tested only in part)")).collect()
}
