//! What a function or an expression may read and write, following its calls.

use rustc_hash::{FxHashMap, FxHashSet};

use super::effect::{Effect, Impurity};
use crate::base::with_stack;
use crate::language::ir::{Expr, FunctionId, Model, Program, Root};

/// A set of places among the parameters or the state variables. Those from 63 on share a bit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Places(u64);

impl Places {
    pub fn only(place: usize) -> Places {
        Places(1 << place.min(63))
    }

    pub fn has(self, place: usize) -> bool {
        self.meets(Places::only(place))
    }

    pub fn meets(self, other: Places) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// What holds for a function together with all that it calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub parameters: Places,
    /// It includes what a `Tentative` writes and puts back, which `writes` does not.
    pub reads: Places,
    pub writes: Places,
    pub is_recursive: bool,
    emits_state: bool,
    /// The most `let`s that vary and that are computed one inside another, itself included.
    pub nested_lets: usize,
    /// The most functions on one chain of calls, and the most expressions.
    height: usize,
    chain_size: usize,
}

impl Summary {
    /// What holds once its writes are undone.
    fn undone(self) -> Summary {
        Summary { reads: Places(self.reads.0 | self.writes.0), writes: Places::default(), ..self }
    }

    fn include(&mut self, other: &Summary) {
        self.parameters.0 |= other.parameters.0;
        self.reads.0 |= other.reads.0;
        self.writes.0 |= other.writes.0;
        self.emits_state |= other.emits_state;
        self.nested_lets = self.nested_lets.max(other.nested_lets);
        self.height = self.height.max(other.height);
        self.chain_size = self.chain_size.max(other.chain_size);
    }
}

/// What a function's own text does.
#[derive(Default)]
struct Body {
    summary: Summary,
    size: usize,
    callees: Vec<FunctionId>,
    /// Those whose writes are not undone.
    lasting_callees: FxHashSet<FunctionId>,
}

/// Each function is read once, however long the chains of calls are: Tarjan's algorithm finds those that call one
/// another, which share a summary.
pub struct Summaries<'a> {
    program: &'a Program,
    model: &'a Model,
    varying_lets: FxHashSet<FunctionId>,
    bodies: FxHashMap<FunctionId, Body>,
    known: FxHashMap<FunctionId, Summary>,
    sizes: FxHashMap<FunctionId, usize>,
    /// The functions whose summary is not known yet, and the place of each among them.
    open: Vec<FunctionId>,
    open_places: FxHashMap<FunctionId, usize>,
}

impl<'a> Summaries<'a> {
    pub fn new(program: &'a Program, model: &'a Model, varying_lets: &[usize]) -> Summaries<'a> {
        let varying_lets = varying_lets.iter().map(|place| model.derived[*place].function).collect();
        let (bodies, known, sizes, open, open_places) = Default::default();
        Summaries { program, model, varying_lets, bodies, known, sizes, open, open_places }
    }

    pub fn of(&mut self, function: FunctionId) -> Summary {
        if !self.known.contains_key(&function) {
            self.explore(function);
        }
        self.known[&function]
    }

    /// Gives the earliest place among the open functions that this one calls its way back to.
    fn explore(&mut self, function: FunctionId) -> usize {
        let place = self.open.len();
        self.open.push(function);
        self.open_places.insert(function, place);
        let mut body = Body::default();
        self.read(&self.program.function(function).body, &mut body);
        let mut earliest = usize::MAX;
        for &callee in &body.callees {
            earliest = earliest.min(match self.open_places.get(&callee) {
                Some(place) => *place,
                None if self.known.contains_key(&callee) => continue,
                None => with_stack(|| self.explore(callee)),
            });
        }
        self.bodies.insert(function, body);
        if earliest < place {
            return earliest;
        }
        self.close(place, earliest == place);
        usize::MAX
    }

    /// Sums up the open functions from `place` on, which call no open function but one another.
    fn close(&mut self, place: usize, is_recursive: bool) {
        let group = self.open.split_off(place);
        let mut summary = Summary { is_recursive, ..Summary::default() };
        for body in group.iter().map(|function| &self.bodies[function]) {
            summary.include(&body.summary);
            for (callee, known) in body.callees.iter().filter_map(|callee| self.known.get_key_value(callee)) {
                summary.include(&if body.lasting_callees.contains(callee) { *known } else { known.undone() });
            }
        }
        for function in &group {
            summary.nested_lets += usize::from(self.varying_lets.contains(function));
            summary.height += 1;
            summary.chain_size += self.bodies[function].size;
        }
        for function in group {
            self.open_places.remove(&function);
            self.known.insert(function, summary);
        }
    }

    /// The expressions in a function and in all that it calls. Past either limit, they are not all counted.
    pub fn size_of(&mut self, function: FunctionId, max_height: usize, max_size: usize) -> usize {
        let summary = self.of(function);
        if summary.height > max_height {
            return summary.chain_size;
        }
        *self.sizes.entry(function).or_insert_with(|| {
            let (mut size, mut pending, mut seen) = (0, vec![function], FxHashSet::from_iter([function]));
            while let Some(next) = pending.pop().filter(|_| size <= max_size) {
                let body = &self.bodies[&next];
                size += body.size;
                pending.extend(body.callees.iter().filter(|callee| seen.insert(**callee)));
            }
            size
        })
    }

    /// The expressions in `expr` and along the longest chain of each of its calls.
    pub fn size_with_calls(&mut self, expr: &Expr) -> usize {
        let mut body = Body::default();
        self.read(expr, &mut body);
        body.callees.into_iter().fold(body.size, |size, callee| size.saturating_add(self.of(callee).chain_size))
    }

    fn read(&self, expr: &Expr, body: &mut Body) {
        let summary = &mut body.summary;
        body.size += 1;
        match Effect::of(expr) {
            Effect::ReadsParameter(place) => summary.parameters.0 |= Places::only(place).0,
            Effect::ReadsState(place) => summary.reads.0 |= Places::only(place).0,
            Effect::Impure(Impurity::EmitsState) => {
                (summary.parameters.0, summary.reads.0, summary.emits_state) = (u64::MAX, u64::MAX, true)
            }
            Effect::Assigns(Root::State(place)) => summary.writes.0 |= Places::only(place).0,
            Effect::ReadsLet(place) => body.callees.push(self.model.derived[place].function),
            Effect::Calls(callee) => {
                body.callees.push(callee);
                body.lasting_callees.insert(callee);
            }
            Effect::Impure(Impurity::Undoes) => {
                let mut inner = Body::default();
                with_stack(|| expr.for_each_operand(|operand| self.read(operand, &mut inner)));
                summary.include(&inner.summary.undone());
                body.size += inner.size;
                return body.callees.extend(inner.callees);
            }
            Effect::Enters(model) => return with_stack(|| self.read(model, body)),
            _ => {}
        }
        with_stack(|| expr.for_each_operand(|operand| self.read(operand, body)));
    }

    pub fn emits_state(&mut self, expr: &Expr) -> bool {
        let mut body = Body::default();
        self.read(expr, &mut body);
        body.summary.emits_state || body.callees.into_iter().any(|callee| self.of(callee).emits_state)
    }

    /// The state variables that may differ after `expr` has run.
    pub fn written_by(&mut self, expr: &Expr) -> Places {
        let mut written = match Effect::of(expr) {
            Effect::Impure(Impurity::Undoes) => return Places::default(),
            Effect::Enters(model) => return with_stack(|| self.written_by(model)),
            Effect::Assigns(Root::State(place)) => Places::only(place),
            Effect::Calls(callee) => self.of(callee).writes,
            _ => Places::default(),
        };
        with_stack(|| expr.for_each_operand(|operand| written.0 |= self.written_by(operand).0));
        written
    }
}
