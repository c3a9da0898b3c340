//! The analysed code of a kernel's entry points, which where possible is made only for those that are called.

use super::{Rules, StateFacts, TOO_LARGE, Unit, analyse, specialise};
use crate::analysis::Summaries;
use crate::base::{Fallible, Limits};
use crate::compile::passes::Passes;
use crate::language::ir::{Function, Model, Program};
use crate::language::value::ModelValue;

pub enum Units {
    /// They were analysed together, because what one emits may be a state for another.
    Analysed(Vec<Unit>),
    Deferred(Box<Deferred>),
}

/// Entry points that emit only states for which `state` holds, so that each can be analysed alone.
pub struct Deferred {
    pub program: Program,
    pub model: Model,
    pub instance: Option<ModelValue>,
    pub entries: Vec<Function>,
    pub state: Vec<StateFacts>,
}

#[cfg_attr(not(feature = "native"), expect(dead_code, reason = "only native code asks for a unit"))]
impl Units {
    pub fn count(&self) -> usize {
        match self {
            Units::Analysed(units) => units.len(),
            Units::Deferred(deferred) => deferred.entries.len(),
        }
    }

    /// Shows the code of one entry point to `take`. It fails only at a limit.
    pub fn with<T>(&self, entry: usize, limits: &Limits, take: impl FnOnce(&Unit) -> T) -> Fallible<T> {
        match self {
            Units::Analysed(units) => Ok(take(&units[entry])),
            Units::Deferred(deferred) => {
                let mut unit = [deferred.specialised(entry, limits)];
                analyse(&mut unit, &mut deferred.state.clone(), limits)?;
                Ok(take(&unit[0]))
            }
        }
    }
}

impl Deferred {
    fn specialised(&self, entry: usize, limits: &Limits) -> Unit {
        let Deferred { program, model, instance, entries, .. } = self;
        let passes = &Passes::without(&[]);
        specialise(Rules { program, model, instance: instance.as_ref(), limits, passes }, &entries[entry])
    }

    /// Whether the entry point with the most expressions is too large for native code.
    pub fn is_too_large(&self, limits: &Limits) -> bool {
        let mut summaries = Summaries::new(&self.program, &self.model, &[]);
        let largest = (0..self.entries.len()).max_by_key(|entry| summaries.size_with_calls(&self.entries[*entry].body));
        largest.is_some_and(|entry| self.specialised(entry, limits).unsupported == Some(TOO_LARGE))
    }
}
