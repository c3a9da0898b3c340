//! The language itself: large sources, and rules written naturally.

use crate::case::Case;

pub fn cases() -> Vec<Case> {
    vec![]
}
