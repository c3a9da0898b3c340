//! The calls that results came from. A result cannot be written as source, but the call that gave it can.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use crate::base::Span;
use crate::command::files::is_standard_input;
use crate::language::library::Signature;
use crate::language::value::{Answer, TIME, Type, Value};

#[derive(Default)]
pub(super) struct Origins {
    /// By the result's address, which its weak reference keeps from being used again.
    calls: FxHashMap<usize, Call>,
    /// How many results were alive when the others were last dropped.
    alive: usize,
    /// The places of the calls that depended on the clock, on chance or on a person.
    unrepeatable: BTreeSet<Span>,
}

#[derive(Clone)]
pub(super) struct Call {
    pub command: &'static Signature,
    pub arguments: Vec<Option<Value>>,
    pub ty: Type,
    /// The seed of its searches, where they have none of their own.
    pub seed: i64,
    pub answer: Weak<Box<dyn Answer>>,
}

impl Origins {
    pub fn note_result(&mut self, call: Call) {
        if self.calls.len() > 2 * self.alive {
            self.calls.retain(|_, call| call.answer.strong_count() > 0);
            self.alive = self.calls.len();
        }
        self.calls.insert(call.answer.as_ptr().addr(), call);
    }

    pub fn note_if_unrepeatable(&mut self, command: &Signature, arguments: &[Option<Value>], span: Span) {
        let reads_input = command.name == "lines" && arguments[0].as_ref().is_some_and(is_standard_input);
        let is_timed = arguments.iter().flatten().any(|value| holds_timed_search(value, SEARCH_LEVELS));
        if command.name == "play" || reads_input || is_timed {
            self.note_unrepeatable(span);
        }
    }

    pub fn note_unrepeatable(&mut self, call: Span) {
        self.unrepeatable.insert(call);
    }

    pub fn of(&self, answer: &Arc<Box<dyn Answer>>) -> Option<&Call> {
        self.calls.get(&Arc::as_ptr(answer).addr())
    }

    /// Some call that gives a result of this type.
    pub fn of_type(&self, ty: &Type) -> Option<&Call> {
        self.calls.values().find(|call| call.ty == *ty)
    }

    pub fn are_all_repeatable(&self) -> bool {
        self.unrepeatable.is_empty()
    }

    pub fn is_repeatable(&self, statement: Span) -> bool {
        self.unrepeatable.range(Span::new(statement.start, 0)..Span::new(statement.end, 0)).next().is_none()
    }
}

/// A search may be wrapped by another, in a pair, in a list of players.
const SEARCH_LEVELS: usize = 3;

/// Whether `value` is a search with a `time`, or holds one at most so many `levels` down.
fn holds_timed_search(value: &Value, levels: usize) -> bool {
    let holds = |part: &Value| levels > 0 && holds_timed_search(part, levels - 1);
    match value {
        Value::Search(search) => {
            search.get(TIME).is_some() || search.settings.iter().any(|(_, setting)| holds(setting))
        }
        Value::List(items) => items.unpacked().iter().any(holds),
        Value::Tuple(..) => value.as_tuple().iter().any(holds),
        _ => false,
    }
}
