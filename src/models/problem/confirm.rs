//! Checks what a search found against the problem's own clauses, run by the interpreter as they were written.
//!
//! Native code and incremental evaluation must give what these give. If they do not, there is no answer to report.

use super::{CompiledProblem, objective};
use crate::diagnostic::{Diagnostic, Fallible, Fault};
use crate::engine::optimize::{Amount, Ending, Gene, Outcome};
use crate::interpreter::Interpreter;
use crate::ir::FunctionId;
use crate::limits::Limits;
use crate::value::{ModelValue, Value};

pub fn value_of(amount: &Amount) -> Value {
    match amount {
        Amount::Int(number) => Value::Int(*number),
        Amount::Exact(number) => number.clone().into(),
        Amount::Float(number) => Value::Float(*number),
    }
}

impl CompiledProblem {
    /// The value of a state, which must be the one claimed. `None` says that it breaks the requirement.
    pub fn confirm(&self, genes: &[Gene], claimed: Option<&Amount>, limits: &Limits) -> Fallible<Option<Value>> {
        let state = self.decode(genes);
        let is_feasible = self.holds("require", &state, limits)?.unwrap_or(true);
        let value = is_feasible.then(|| self.run(objective(&self.rules), &state, limits)).transpose()?;
        let claimed = claimed.map(value_of);
        if value == claimed {
            return Ok(value);
        }
        let [claimed, value] = [claimed, value]
            .map(|value| value.map_or("breaks `require`".to_owned(), |value| format!("has the value {value}")));
        Err(disagreement(&state, &claimed, &value))
    }

    /// The value of the best state of a search, if it found any that keeps the requirement.
    pub fn confirm_outcome(&self, outcome: &Outcome, limits: &Limits) -> Fallible<Option<Value>> {
        let Some(best) = &outcome.best else {
            return outcome.nearest.as_ref().map_or(Ok(None), |nearest| self.confirm(nearest, None, limits));
        };
        let value = self.confirm(&best.genes, Some(&best.value), limits)?;
        let state = self.decode(&best.genes);
        let is_goal = self.holds("goal", &state, limits)?.unwrap_or(false);
        if is_goal == (outcome.ending == Ending::Goal) {
            return Ok(value);
        }
        let [claimed, truth] = [!is_goal, is_goal].map(|meets| if meets { "meets `goal`" } else { "misses `goal`" });
        Err(disagreement(&state, claimed, truth))
    }

    /// Whether a clause holds, if the problem has it.
    fn holds(&self, clause: &str, state: &ModelValue, limits: &Limits) -> Fallible<Option<bool>> {
        self.rules.clause(clause).map(|clause| Ok(self.run(clause.function, state, limits)?.as_bool())).transpose()
    }

    fn run(&self, clause: FunctionId, state: &ModelValue, limits: &Limits) -> Fallible<Value> {
        let result = Interpreter::new(&self.program, limits).call(clause, Vec::new(), Some(state));
        result.map_err(|fault| if fault.is_stop() { fault } else { fault.note(format!("in the state {state}")) })
    }
}

#[cold]
fn disagreement(state: &ModelValue, claimed: &str, truth: &str) -> Fault {
    Diagnostic::runtime(format!("internal error: the search found that a state {claimed}, but by the rules it {truth}"))
        .note(format!("in the state {state}"))
        .help("this is a fault in nimply; `incremental: false` or `--backend interpreter` may get round it")
}
