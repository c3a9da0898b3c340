//! What a function or an expression may read and write, following its calls.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Expr, ExprKind, FunctionId, Local, Model, Program, Root};
use crate::limits::with_stack;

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

#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub parameters: Places,
    pub reads: Places,
    pub writes: Places,
    /// The expressions in it and in all that it calls.
    pub size: usize,
    pub is_recursive: bool,
}

pub struct Summaries<'a> {
    program: &'a Program,
    model: &'a Model,
    known: FxHashMap<FunctionId, Summary>,
}

impl<'a> Summaries<'a> {
    pub fn new(program: &'a Program, model: &'a Model) -> Summaries<'a> {
        Summaries { program, model, known: FxHashMap::default() }
    }

    pub fn of(&mut self, function: FunctionId) -> Summary {
        if let Some(known) = self.known.get(&function) {
            return *known;
        }
        let mut summary = Summary::default();
        let (mut pending, mut seen) = (vec![function], FxHashSet::default());
        while let Some(next) = pending.pop() {
            if !seen.insert(next) {
                summary.is_recursive |= next == function;
                continue;
            }
            self.gather(&self.program.function(next).body, &mut summary, &mut pending);
        }
        self.known.insert(function, summary);
        summary
    }

    fn gather(&self, expr: &Expr, summary: &mut Summary, callees: &mut Vec<FunctionId>) {
        summary.size += 1;
        match &expr.kind {
            ExprKind::Parameter(place) => summary.parameters.0 |= Places::only(*place).0,
            ExprKind::State(place) => summary.reads.0 |= Places::only(*place).0,
            ExprKind::EmitState => (summary.parameters, summary.reads) = (Places(u64::MAX), Places(u64::MAX)),
            ExprKind::Assign(place, ..) if let Root::State(place) = place.root => {
                summary.writes.0 |= Places::only(place).0;
            }
            ExprKind::Derived(place) => callees.push(self.model.derived[*place].function),
            ExprKind::Call(callee, _) => callees.push(*callee),
            // What is inside belongs to another model.
            ExprKind::Within(model, _) => return self.gather(model, summary, callees),
            _ => {}
        }
        with_stack(|| expr.for_each_operand(|operand| self.gather(operand, summary, callees)));
    }

    /// The state variables that may differ after `expr` has run.
    pub fn written_by(&mut self, expr: &Expr) -> Places {
        let mut written = match &expr.kind {
            ExprKind::Tentative(_) | ExprKind::Within(..) => return Places::default(),
            ExprKind::Assign(place, ..) if let Root::State(place) = place.root => Places::only(place),
            ExprKind::Call(callee, _) => self.of(*callee).writes,
            _ => Places::default(),
        };
        with_stack(|| expr.for_each_operand(|operand| written.0 |= self.written_by(operand).0));
        written
    }
}

/// The locals that `expr` assigns to.
pub fn assigned_locals(expr: &Expr) -> FxHashSet<Local> {
    let mut assigned = FxHashSet::default();
    expr.contains(&mut |expr| {
        if let ExprKind::Assign(place, ..) = &expr.kind
            && let Root::Local(local) = place.root
        {
            assigned.insert(local);
        }
        false
    });
    assigned
}
