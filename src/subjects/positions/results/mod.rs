//! The reports on Positions and periods.

mod period;
pub mod position;
