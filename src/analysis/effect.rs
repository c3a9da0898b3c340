//! What each kind of expression does by itself, apart from what its operands do.

use crate::base::with_stack;
use crate::language::ir::{Clause, Expr, ExprKind, FunctionId, Local, Pattern, Root};

#[derive(Clone, Copy)]
pub enum Effect<'e> {
    /// It evaluates each operand once, in order, and makes its value from theirs.
    Computes,
    /// It only decides which of its operands run, or fails.
    Steers,
    ReadsLocal(Local),
    ReadsParameter(usize),
    ReadsState(usize),
    ReadsLet(usize),
    Calls(FunctionId),
    Binds(&'e Pattern),
    Assigns(Root),
    /// A `for`, or a `while`, whose pattern binds nothing.
    Loops(&'e Pattern, &'e Expr, &'e Expr),
    Folds(&'e [Clause]),
    LeavesLoop,
    LeavesFunction,
    /// Its other operand sees the parameters, state and `let`s of this model.
    Enters(&'e Expr),
    /// It belongs to the top level or to an entry point, so no rule has it.
    Impure(Impurity),
}

#[derive(Clone, Copy)]
pub enum Impurity {
    Acts,
    EmitsState,
    /// What its operand writes is put back.
    Undoes,
}

impl Effect<'_> {
    pub fn of(expr: &Expr) -> Effect<'_> {
        use ExprKind::*;
        match &expr.kind {
            Constant(_) | Global(_) | Unary(..) | Binary(..) | Widen(_) | Intrinsic(..) | Field(..) => Effect::Computes,
            Tuple(_) | List(_) | Set(_) | Map(_) | Range { .. } | Item(..) | Index(..) | Slice(..) => Effect::Computes,
            NewPosition(..) | NewRuleSet(..) | NewModel(..) | NewTree(..) | At(..) | Configure(..) => Effect::Computes,
            And(_) | Or(_) | If(..) | Block(_) | Fail(..) => Effect::Steers,
            Local(local) => Effect::ReadsLocal(*local),
            Parameter(place) => Effect::ReadsParameter(*place),
            State(place) => Effect::ReadsState(*place),
            Derived(place) => Effect::ReadsLet(*place),
            Call(function, _) => Effect::Calls(*function),
            Bind(pattern, _) => Effect::Binds(pattern),
            Assign(place, ..) => Effect::Assigns(place.root),
            For(pattern, source, body) => Effect::Loops(pattern, source, body),
            While(condition, body) => Effect::Loops(&Pattern::Ignore, condition, body),
            Fold(fold) => Effect::Folds(&fold.clauses),
            Break | Continue => Effect::LeavesLoop,
            Return(_) => Effect::LeavesFunction,
            Within(model, _) => Effect::Enters(model),
            Command(..) | CompareGames(..) | Print(_) | Show(_) | Define(..) | Emit(_) | Take(_) => {
                Effect::Impure(Impurity::Acts)
            }
            EmitState => Effect::Impure(Impurity::EmitsState),
            Tentative(_) => Effect::Impure(Impurity::Undoes),
        }
    }
}

/// Whether it evaluates each operand once, in order, and then needs nothing but their values and the current model.
pub fn is_operation(expr: &Expr) -> bool {
    use Effect::*;
    matches!(Effect::of(expr), Computes | ReadsParameter(_) | ReadsState(_) | ReadsLet(_))
}

/// Whether evaluating this might do more than give a value or fail. A call has locals and loops of its own.
pub fn has_effects(expr: &Expr) -> bool {
    use Effect::*;
    expr.contains(&mut |inner| matches!(Effect::of(inner), Assigns(_) | LeavesLoop | LeavesFunction | Impure(_)))
}

/// Whether a `return`, `break` or `continue` may leave this expression.
pub fn jumps(expr: &Expr) -> bool {
    let mut returns = |inner: &Expr| matches!(Effect::of(inner), Effect::LeavesFunction);
    with_stack(|| match Effect::of(expr) {
        Effect::LeavesFunction | Effect::LeavesLoop => true,
        Effect::Loops(_, head, body) => jumps(head) || body.contains(&mut returns),
        _ => expr.operands().into_iter().any(jumps),
    })
}
