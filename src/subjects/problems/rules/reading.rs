//! What the passes that read a problem's rules have in common: the problem itself, and questions about expressions.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Limits, with_stack};
use crate::engine::problems::Space;
use crate::language::interpreter::Interpreter;
use crate::language::ir::{Expr, ExprKind, FunctionId, Intrinsic, Local, Model, Program, Root};
use crate::language::value::{ModelValue, Value};

/// The pattern of the expressions that make a value from their operands, and of which no pass needs to know more.
macro_rules! construction {
    () => {
        ExprKind::Set(_)
            | ExprKind::Map(_)
            | ExprKind::NewPosition(..)
            | ExprKind::NewRuleSet(..)
            | ExprKind::NewModel(..)
            | ExprKind::NewTree(..)
            | ExprKind::At(..)
            | ExprKind::Configure(..)
            | ExprKind::Field(..)
    };
}

/// The pattern of the expressions that belong to the top level or to an entry point. Every pass gives up on them.
macro_rules! effect {
    () => {
        ExprKind::Command(..)
            | ExprKind::CompareGames(..)
            | ExprKind::Print(_)
            | ExprKind::Show(_)
            | ExprKind::Define(..)
            | ExprKind::Emit(_)
            | ExprKind::EmitState
            | ExprKind::Tentative(_)
    };
}

pub(super) use {construction, effect};

/// The problem whose rules are being read.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub program: &'a Program,
    pub rules: &'a Model,
    /// It gives the parameters. Its state is not set.
    pub model: &'a ModelValue,
    pub space: &'a Space,
    pub limits: &'a Limits,
}

impl Setting<'_> {
    /// The value of an expression without state or locals, unless it fails.
    pub fn evaluate(&self, expr: &Expr) -> Option<Value> {
        Interpreter::new(self.program, self.limits).evaluate(expr, &mut Vec::new(), Some(self.model)).ok()
    }

    /// The function that an expression runs, if it is a call or a `let` that reads the state.
    fn callee(&self, expr: &Expr) -> Option<FunctionId> {
        match expr.kind {
            ExprKind::Call(function, _) => Some(function),
            ExprKind::Derived(place) if self.rules.derived[place].reads_state => {
                Some(self.rules.derived[place].function)
            }
            _ => None,
        }
    }
}

pub fn assigned_locals(expr: &Expr) -> FxHashSet<Local> {
    let mut assigned = FxHashSet::default();
    expr.contains(&mut |inner| {
        if let ExprKind::Assign(place, ..) = &inner.kind
            && let Root::Local(local) = place.root
        {
            assigned.insert(local);
        }
        false
    });
    assigned
}

/// Whether `expr`, or anything that it calls, may read the state.
pub fn reads_state(expr: &Expr, setting: Setting) -> bool {
    let is_read = |inner: &Expr| matches!(inner.kind, ExprKind::State(_) | ExprKind::Within(..) | effect!());
    reaches(expr, setting, &mut FxHashMap::default(), &is_read, false)
}

/// Whether `expr`, or anything that it calls, has a `while` or a recursion, or runs the rules of another model.
pub fn may_not_end(expr: &Expr, setting: Setting) -> bool {
    let is_risk = |inner: &Expr| {
        use ExprKind::{While, Within};
        matches!(inner.kind, While(..) | Within(..) | ExprKind::Intrinsic(Intrinsic::Moves | Intrinsic::After, _))
    };
    reaches(expr, setting, &mut FxHashMap::default(), &is_risk, true)
}

/// Whether `test` holds anywhere in `expr` or its calls. A recursive call counts as `if_recursive`. The test must
/// hold of `Within`, whose `let`s are another model's.
fn reaches(
    expr: &Expr,
    setting: Setting,
    known: &mut FxHashMap<FunctionId, bool>,
    test: &dyn Fn(&Expr) -> bool,
    if_recursive: bool,
) -> bool {
    expr.contains(&mut |inner| {
        test(inner)
            || setting.callee(inner).is_some_and(|id| {
                if let Some(&answer) = known.get(&id) {
                    return answer;
                }
                known.insert(id, if_recursive);
                let answer =
                    with_stack(|| reaches(&setting.program.function(id).body, setting, known, test, if_recursive));
                known.insert(id, answer);
                answer
            })
    })
}
