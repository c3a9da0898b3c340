//! Why a search stopped.

use crate::base::Fault;

/// `T` is what the search was looking for, where it can find that before it has seen everything.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending<T = std::convert::Infallible> {
    /// It had nothing left to do.
    Finished,
    Found(T),
    /// It used up the evaluations or the states that it was allowed.
    Budget,
    /// Its own `time` ran out.
    Time,
    /// The user or a limit stopped the whole program, which must end with this once the answer is shown.
    Stopped(Fault),
}

impl<T> Ending<T> {
    pub fn stop(&self) -> Option<&Fault> {
        if let Ending::Stopped(fault) = self { Some(fault) } else { None }
    }
}
