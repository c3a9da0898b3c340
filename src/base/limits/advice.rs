//! What to try when time or memory runs out, which depends on what was running.

/// The start of a help line for each limit. "or raise" and the limit's flag follow it.
#[derive(Clone, Copy, Debug)]
pub struct Advice {
    pub time: &'static str,
    pub memory: &'static str,
}

impl Advice {
    pub const CHECKING: Advice = Advice::for_both("the source was still being read and checked: make it smaller");

    pub const ANY: Advice = Advice::for_both("try a smaller case");

    pub const SCRIPT: Advice = Advice {
        time: "look for a loop or a recursion that never ends, or try a smaller case",
        memory: "look for a value that keeps growing, or try a smaller case",
    };

    /// For a single call of a model's rules, whatever command made it.
    pub const RULE: Advice = Advice {
        time: "one call of the rules never returned: look there for a loop or a recursion that never ends",
        memory: "one call of the rules made too large a value or state: make it smaller",
    };

    pub const fn for_both(text: &'static str) -> Advice {
        Advice { time: text, memory: text }
    }
}

/// Every input starts by being checked.
impl Default for Advice {
    fn default() -> Advice {
        Advice::CHECKING
    }
}
