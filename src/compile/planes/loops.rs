//! The loops over a line's moves, and the making of a move, as IR.

use std::rc::Rc;

use super::effects::{Effects, Planner, Update};
use super::emit::{Steps, first_that_holds, give_up, intrinsic, look_up, select, with_int};
use super::formula::Bit;
use super::moves::Masks;
use super::rewrite::Rewriter;
use super::scalars::Outcomes;
use super::trial::{Making, Tried};
use crate::base::{Pass, counted};
use crate::compile::encoding::Contents;
use crate::language::ir::{BinaryOp, Expr, ExprKind, FunctionId, Intrinsic, Local, MoveLine, Pattern, Root};
use crate::language::value::{Type, Value};

/// The most instructions for a line's masks, and for its effects.
const MAX_INSTRUCTIONS: usize = 3000;
/// Effects are worth this many instructions for each expression of a move, since most are shared by all moves.
const INSTRUCTIONS_PER_STEP: usize = 4;

pub struct Plan {
    masks: Masks,
    /// For each parameter, its value by the move's number. `None` if there is never a move.
    arguments: Option<Vec<Vec<Value>>>,
    effects: Option<Effects>,
}

/// The body of a loop that is being replaced.
pub struct Site {
    apply: FunctionId,
    parameters: Vec<Local>,
    number: Expr,
    plan: Rc<Plan>,
}

fn is_call_of(expr: &Expr, function: FunctionId, parameters: &[Local]) -> bool {
    let is_read =
        |(argument, parameter): (&Expr, &Local)| matches!(argument.kind, ExprKind::Local(read) if read == *parameter);
    matches!(&expr.kind, ExprKind::Call(called, arguments) if *called == function && arguments.iter().zip(parameters).all(is_read))
}

/// The parameters and the body of a loop that `Builder::for_each_move` wrote for this line.
fn as_loop_over<'e>(mut expr: &'e Expr, line: &MoveLine) -> Option<(Vec<Local>, &'e Expr)> {
    let mut parameters = Vec::new();
    for range in &line.ranges {
        let ExprKind::For(Pattern::Local(parameter), source, body) = &expr.kind else { return None };
        is_call_of(source, *range, &parameters).then_some(())?;
        parameters.push(*parameter);
        expr = body;
    }
    if let Some(guard) = line.guard {
        let ExprKind::If(arms, otherwise) = &expr.kind else { return None };
        let [(test, body)] = &arms[..] else { return None };
        (is_call_of(test, guard, &parameters) && otherwise.as_constant().is_some()).then_some(())?;
        expr = body;
    }
    let breaks = expr.contains(&mut |inner| matches!(inner.kind, ExprKind::Break));
    (!parameters.is_empty() && !breaks).then_some((parameters, expr))
}

fn for_each_one(bit: Local, word: Expr, body: Expr) -> Expr {
    Expr::for_loop(Pattern::Local(bit), intrinsic(Intrinsic::Ones, word, Type::list(Type::Int)), body)
}

impl Rewriter<'_> {
    /// The masks and the effects of a line, unless they would be no quicker than the rules as written.
    pub fn plan(&mut self, line: &MoveLine, tried: Outcomes<Tried>) -> Option<Outcomes<Rc<Plan>>> {
        let passes = self.evaluator.rules.passes;
        let stride_of = |board: &super::boards::Placed| match &board.candidate.board.contents {
            Contents::Values(_) => board.candidate.board.lengths.last().map(|length| *length as i64),
            Contents::Members(universe) => universe.sides.last().map(|side| side.1 as i64),
        };
        let strides: Vec<i64> = self.boards.iter().filter_map(stride_of).collect();
        let plans = tried.map(&mut |tried| {
            self.allow_shifts();
            let masks = Masks::of(&tried.moves, &strides, &self.evaluator.formulas, &mut self.shifts)?;
            let is_quick = masks.cost <= MAX_INSTRUCTIONS.min(tried.steps + 20) || line.ranges.is_empty();
            (self.shifts.has_kept_within() && is_quick).then_some(())?;
            let example = masks.places.iter().position(Option::is_some).map(|one| &tried.moves[one].arguments);
            let table_of = |(place, filler): (usize, &Value)| {
                masks.table(filler.clone(), |one| Some(tried.moves[one].arguments[place].clone()))
            };
            let arguments: Option<Vec<_>> = example.map(|example| example.iter().enumerate().map(table_of).collect());
            let effects = (passes.is_on(Pass::MoveEffects) && arguments.is_some())
                .then(|| self.plan_effects(line, &tried, &masks));
            self.saved_steps += tried.steps;
            if !line.ranges.is_empty() && arguments.is_some() {
                let count = counted(masks.columns.len() as u64, "mask");
                passes.found(Pass::MoveMasks, format!("the moves of `{}` come from {count}", line.name));
            }
            Some(Rc::new(Plan { masks, arguments, effects: effects.flatten() }))
        });
        if plans.is_none() {
            passes.stopped(Pass::MoveMasks, line.span, "its guards are too unlike one another");
        }
        plans
    }

    fn plan_effects(&mut self, line: &MoveLine, tried: &Tried, masks: &Masks) -> Option<Effects> {
        let passes = self.evaluator.rules.passes;
        if let Making::Not(span, reason) = tried.making {
            passes.stopped(Pass::MoveEffects, span, reason);
            return None;
        }
        self.allow_shifts();
        let effects =
            Planner { tried, masks, formulas: &mut self.evaluator.formulas, shifts: &mut self.shifts }.effects();
        let effects = effects.filter(|_| self.shifts.has_kept_within());
        let steps = tried.effects().map(|(_, effect)| effect.steps).max().unwrap_or(0);
        let before = self.instructions;
        let effects = effects.filter(|effects| self.make(effects, Expr::int(0), &mut Steps::default()).is_some());
        let is_quick = self.instructions - before <= MAX_INSTRUCTIONS.min(INSTRUCTIONS_PER_STEP * steps + 40);
        let effects = effects.filter(|_| is_quick);
        match effects {
            Some(_) => passes.found(Pass::MoveEffects, format!("`{}` changes all its cells at once", line.name)),
            None => passes.stopped(Pass::MoveEffects, line.span, "its moves are too unlike one another"),
        }
        self.saved_steps += if effects.is_some() { steps } else { 0 };
        effects
    }

    /// A loop over masks, if this is a loop over the moves of a line that has them.
    pub fn loop_over_moves(&mut self, expr: &Expr) -> Option<Expr> {
        let mut lines = self.evaluator.rules.model.moves.iter().zip(&self.plans);
        let (line, plans, (parameters, body)) =
            lines.find_map(|(line, plans)| Some((line, plans.clone()?, as_loop_over(expr, line)?)))?;
        self.summaries.written_by(body).is_empty().then_some(())?;
        self.outcomes(&plans, &Type::Unit, &mut |this, plan, steps| {
            let Some(tables) = &plan.arguments else { return Some(Expr::unit()) };
            let (local, number) = this.local(&Type::Int);
            let mut body = body.clone();
            this.sites.push(Site {
                apply: line.apply,
                parameters: parameters.clone(),
                number: number.clone(),
                plan: plan.clone(),
            });
            this.rewrite(&mut body);
            this.sites.pop();
            let mut round = Vec::new();
            for (parameter, table) in parameters.iter().zip(tables) {
                if body.contains(&mut |inner| matches!(inner.kind, ExprKind::Local(read) if read == *parameter)) {
                    round.push(Expr::bind(
                        *parameter,
                        look_up(table.clone(), number.clone(), &this.locals[parameter.0 as usize]),
                    ));
                }
            }
            round.extend([body, Expr::unit()]);
            // The masks may read a fill, whose words are only found now.
            this.allow_shifts();
            Some(this.for_each_number(&plan.masks, local, round, steps)).filter(|_| this.shifts.has_kept_within())
        })
    }

    /// Runs `round` with the number of each move of the masks.
    fn for_each_number(&mut self, masks: &Masks, number: Local, mut round: Vec<Expr>, steps: &mut Steps) -> Expr {
        use BinaryOp::*;
        let [(word, word_read), (bit, bit_read), (column, column_read)] = [(); 3].map(|()| self.local(&Type::Int));
        let mut of_word = Steps::default();
        let mut columns = Vec::new();
        for words in &masks.columns {
            let words = words.iter().map(|word| self.held_word(*word, steps)).collect();
            columns.push(self.hold(select(words, &word_read), &mut of_word));
        }
        let lane = Expr::binary(Add, with_int(Multiply, word_read, 64), bit_read.clone());
        let of_lane = if columns.len() == 1 {
            round.insert(0, Expr::bind(number, lane));
            Expr::block(round)
        } else {
            round.insert(
                0,
                Expr::bind(number, Expr::binary(Add, with_int(Multiply, lane, columns.len() as i64), column_read)),
            );
            let placed = columns.iter().zip(0..).map(|(mask, place)| {
                with_int(
                    ShiftLeft,
                    with_int(BitAnd, Expr::binary(ShiftRight, mask.clone(), bit_read.clone()), 1),
                    place,
                )
            });
            for_each_one(
                column,
                placed.fold(Expr::int(0), |all, one| Expr::binary(BitOr, all, one)),
                Expr::block(round),
            )
        };
        let lanes = columns.into_iter().fold(Expr::int(0), |all, mask| Expr::binary(BitOr, all, mask));
        let of_word = of_word.ending_in(for_each_one(bit, lanes, of_lane));
        if masks.words() == 1 {
            return Expr::block(vec![Expr::bind(word, Expr::int(0)), of_word]);
        }
        let words = Expr::constant(Value::range(0, masks.words() as i64 - 1), Type::list(Type::Int));
        Expr::for_loop(Pattern::Local(word), words, of_word)
    }

    /// The effects of a move, if this makes one whose effects are known. Its guard has held in the present state.
    pub fn made_move(&mut self, expr: &Expr) -> Option<Expr> {
        if let Some(site) = self.sites.iter().find(|site| is_call_of(expr, site.apply, &site.parameters)) {
            let (plan, number, mut steps) = (site.plan.clone(), site.number.clone(), Steps::default());
            let is_legal = self.make(plan.effects.as_ref()?, number, &mut steps)?;
            return Some(steps.ending_in(is_legal));
        }
        let mut lines = self.evaluator.rules.model.moves.iter().zip(&self.plans);
        let plans = lines.find(|(line, _)| line.ranges.is_empty() && is_call_of(expr, line.apply, &[]))?.1.clone()?;
        self.outcomes(&plans, &Type::Bool, &mut |this, plan, steps| match plan.masks.places.iter().flatten().next() {
            Some(place) => this.make(plan.effects.as_ref()?, Expr::int(place.0), steps),
            None => Some(give_up()),
        })
    }

    /// Adds the steps of a move, and gives whether it was legal.
    fn make(&mut self, effects: &Effects, number: Expr, steps: &mut Steps) -> Option<Expr> {
        self.allow_shifts();
        steps.number = Some(number.clone());
        if effects.failure != Bit::FALSE {
            let fails = self.truth(effects.failure, steps);
            steps.all.push(Expr::when(fails, give_up()));
        }
        let (boards, model, mut writes) = (self.boards.clone(), self.evaluator.rules.model, Vec::new());
        for board in boards.iter().filter(|board| board.grids().any(|grid| effects.grids[grid].is_some())) {
            let mut words = Vec::new();
            for grid in board.grids() {
                match &effects.grids[grid] {
                    Some(new) => words.extend(new.iter().map(|word| self.held_word(*word, steps))),
                    None => words.extend(self.evaluator.formulas.grids[grid].words.iter().cloned()),
                }
            }
            writes.push(board.write(words));
        }
        let mut is_legal = None;
        for (place, update) in effects.scalars.iter().enumerate().filter_map(|(place, it)| Some((place, it.as_ref()?)))
        {
            let ty = model.state.get(place).map_or(&Type::Bool, |variable| &variable.ty);
            let value = match update {
                Update::Same(symbol) => self.value(symbol, ty, steps)?,
                Update::Table(table) => look_up(table.clone(), number.clone(), ty),
                Update::Choice(choices) => {
                    let mut arms = Vec::new();
                    for (word, symbol) in choices {
                        let unchanged = Some(Expr::made(ExprKind::State(place), ty.clone()));
                        let value = symbol.as_ref().map_or(unchanged, |symbol| self.value(symbol, ty, steps))?;
                        arms.push((self.test(*word, steps), value));
                    }
                    let last = arms.pop()?.1;
                    first_that_holds(arms, last, ty)
                }
            };
            let value = self.hold(value, steps);
            match place < model.state.len() {
                true => writes.push(Expr::assign(Root::State(place), None, value)),
                false => is_legal = Some(value),
            }
        }
        steps.all.extend(writes);
        is_legal.filter(|_| self.shifts.has_kept_within())
    }
}
