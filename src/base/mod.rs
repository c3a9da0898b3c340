//! What every other folder uses: errors, limits, the clock, the way to the world outside, and text for reports.

mod clock;
mod diagnostic;
mod host;
mod limits;
mod memory;
mod options;
mod sync;
mod text;

pub use clock::*;
pub use diagnostic::*;
pub use host::*;
pub use limits::*;
pub use memory::*;
pub use options::*;
pub use sync::locked;
pub use text::*;
