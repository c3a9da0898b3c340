//! A search from both ends, which goes on beside the one with lower bounds.
//!
//! Where each move changes much of the state, databases say little, and two searches half as deep can cost far less.
//!
//! | Module | Job |
//! |---|---|
//! | `reversible` | the two forms of rules, run forwards and backwards |
//! | `search` | the two halves, and where they meet |

mod reversible;
mod search;

pub use reversible::{Reversible, ReversibleOperators, ReversibleTokens};
pub(super) use search::BothEnds;

use super::{Allowance, Bounded};

/// It makes one move for this many states of the other search.
const PACE: u64 = 2;

/// The search that gave an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner {
    Bounds,
    BothEnds,
}

/// The answer of the `bounded` search, unless one from both ends comes first. `None` if it gave up.
pub fn race<Rules: Reversible>(
    rules: Rules,
    Allowance { limits, states, gives_up }: Allowance,
    bounded: impl FnOnce(&mut Allowance) -> Option<Bounded<Rules::State>>,
) -> Option<(Bounded<Rules::State>, Winner)> {
    let mut rival = rules.has_wide_moves().then(|| BothEnds::new(rules, states, limits)).flatten();
    let mut answer = None;
    let mut keep_pace = |generated, floor| {
        answer = rival.as_mut().map_or(Ok(None), |rival| rival.run(generated / PACE, floor, limits))?;
        rival.take_if(|rival| !rival.has_room());
        Ok(answer.is_some() || gives_up(generated, floor)?)
    };
    let found = bounded(&mut Allowance { limits, states, gives_up: &mut keep_pace });
    answer.map(|answer| (answer, Winner::BothEnds)).or(found.map(|found| (found, Winner::Bounds)))
}
