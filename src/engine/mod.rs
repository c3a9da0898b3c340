//! The searches and solvers. Each is generic over a small trait and returns plain data, so none knows the language.
//!
//! Each subject has a folder, and the files beside them are what they share.

pub mod games;
pub mod pegs;
pub mod positions;
pub mod problems;
pub mod puzzles;

mod claim;
pub mod confidence;
mod ending;
mod equations;
mod lots;
mod simplex;
mod sparse;
mod states;
pub mod trail;

pub use claim::Claim;
pub use ending::Ending;
pub use lots::share_at;
pub use states::StateSet;
pub use trail::Trail;
