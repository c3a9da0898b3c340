//! The command itself: how soon it starts.

use crate::case::Case;
use crate::contender::Contender;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("start-up, eval '1 + 1'", Contender::eval_alone("1 + 1"))
            .expect("2")
            .against("python3 -c pass", Contender::python("pass"))
            .answers_may_differ()
            .at_most(1.0),
    ]
}
