//! Branches, joins, loops and the ways to stop.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, MemFlagsData};

use super::instructions::field;
use super::{Form, Gone, Lowered, Lowerer, Ssa, Status, Val};
use crate::base::with_stack;
use crate::compile::specialise::{Facts, Label, Node, Op};
use crate::language::ir::{Reducer, UnaryOp};
use crate::language::value::Type;

/// Loops poll the stop flag once about this many rounds could pass without it.
const MAX_UNPOLLED_WORK: i128 = 1 << 16;
/// What a built-in operation on a collection of unknown length counts as.
const UNKNOWN_WORK: i64 = 1 << 12;
/// Loops inside built-in operations are written out up to this many rounds, and this many copies where they nest.
const MAX_UNROLLED_ROUNDS: i64 = 10;
const MAX_COPIES: i64 = 128;

/// Where several ways meet, each with a value. The first to arrive decides its form.
pub struct Join {
    block: Block,
    ty: Type,
    facts: Facts,
    form: Option<Form>,
}

/// A block that a condition may jump to.
#[derive(Clone, Copy)]
pub struct Target {
    block: Block,
    is_reached: bool,
}

impl Lowerer<'_, '_> {
    fn stop_block(&mut self, status: Status) -> Block {
        self.stops.iter().find(|stop| stop.0 == status).map(|stop| stop.1).unwrap_or_else(|| {
            let block = self.builder.create_block();
            self.builder.set_cold_block(block);
            self.stops.push((status, block));
            block
        })
    }

    pub fn stop(&mut self, status: Status) -> Gone {
        let block = self.stop_block(status);
        self.builder.ins().jump(block, []);
        Gone
    }

    pub fn give_up(&mut self) -> Gone {
        self.stop(Status::GaveUp)
    }

    pub fn stop_if(&mut self, condition: Ssa, status: Status) -> Lowered<()> {
        match self.known(condition) {
            Some(0) => return Ok(()),
            Some(_) => return Err(self.stop(status)),
            None => {}
        }
        let (stop, next) = (self.stop_block(status), self.builder.create_block());
        self.builder.ins().brif(condition, stop, [], next, []);
        self.enter_block(next);
        Ok(())
    }

    pub fn give_up_if(&mut self, how: IntCC, left: Ssa, right: Ssa) -> Lowered<()> {
        let is_wrong = self.test(how, left, right);
        self.stop_if(is_wrong, Status::GaveUp)
    }

    pub fn give_up_against(&mut self, how: IntCC, word: Ssa, number: i64) -> Lowered<()> {
        let number = self.int(number);
        self.give_up_if(how, word, number)
    }

    pub fn poll(&mut self) -> Lowered<()> {
        let flag = self.get(field!(stop_flag));
        let is_stopped = self.builder.ins().atomic_load(I8, MemFlagsData::trusted(), flag);
        self.stop_if(is_stopped, Status::GaveUp)
    }

    /// Goes on in a block that all the jumps to have been written.
    fn enter_block(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    pub fn target(&mut self) -> Target {
        Target { block: self.builder.create_block(), is_reached: false }
    }

    pub fn enter(&mut self, target: Target) -> Lowered<()> {
        target.is_reached.then(|| self.enter_block(target.block)).ok_or(Gone)
    }

    fn go_to(&mut self, target: &mut Target) {
        target.is_reached = true;
        self.builder.ins().jump(target.block, []);
    }

    fn fork(&mut self, condition: Ssa, then: &mut Target, otherwise: &mut Target) {
        match self.known(condition) {
            Some(truth) => self.go_to(if truth == 0 { otherwise } else { then }),
            None => {
                (then.is_reached, otherwise.is_reached) = (true, true);
                self.builder.ins().brif(condition, then.block, [], otherwise.block, []);
            }
        }
    }

    /// Ends the current block with a jump to one of two, without making a Bool where that can be avoided.
    pub fn branch(&mut self, condition: &Node, then: &mut Target, otherwise: &mut Target) {
        with_stack(|| match (&condition.op, condition.operands.split_last()) {
            _ if let Some(truth) = self.by_mask(condition) => self.fork(truth.word(), then, otherwise),
            (Op::Collect(reducer @ (Reducer::Any | Reducer::All)), Some((body, _))) => {
                let (settled, open) = if *reducer == Reducer::Any { (then, otherwise) } else { (otherwise, then) };
                if self.search_until(*reducer == Reducer::Any, settled, body).is_ok() {
                    self.go_to(open);
                }
            }
            (Op::Unary(UnaryOp::Not), Some((operand, _))) => self.branch(operand, otherwise, then),
            (Op::And | Op::Or, Some((last, earlier))) if !self.is_better_unbranched(condition) => {
                for operand in earlier {
                    let mut next = self.target();
                    match condition.op {
                        Op::And => self.branch(operand, &mut next, otherwise),
                        _ => self.branch(operand, then, &mut next),
                    }
                    let Ok(()) = self.enter(next) else { return };
                }
                self.branch(last, then, otherwise);
            }
            (Op::Block, Some((last, earlier))) => {
                if earlier.iter().all(|step| self.run(step).is_ok()) {
                    self.branch(last, then, otherwise);
                }
            }
            _ => {
                if let Ok(truth) = self.lower(condition) {
                    self.fork(truth.word(), then, otherwise);
                }
            }
        });
    }

    /// Runs `body` if the condition holds.
    pub fn when(&mut self, condition: Ssa, body: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        if let Some(truth) = self.known(condition) {
            return if truth == 0 { Ok(()) } else { body(self) };
        }
        let (mut then, mut after) = (self.target(), self.target());
        self.fork(condition, &mut then, &mut after);
        if self.enter(then).and_then(|()| body(self)).is_ok() {
            self.go_to(&mut after);
        }
        self.enter(after)
    }

    pub fn join(&mut self, ty: &Type, facts: &Facts) -> Join {
        Join { block: self.builder.create_block(), ty: ty.clone(), facts: facts.clone(), form: None }
    }

    pub fn join_of(&mut self, ty: &Type) -> Join {
        self.join(ty, &Facts::of_type(ty))
    }

    /// Ends the current block with a jump to the join.
    pub fn arrive(&mut self, join: &mut Join, value: Val) -> Gone {
        let form = join.form.clone().unwrap_or_else(|| self.form_like(&value, &join.ty, &join.facts));
        let Ok(words) = self.flatten(value, &form) else { return Gone };
        if join.form.replace(form).is_none() {
            for word in &words {
                self.builder.append_block_param(join.block, self.builder.func.dfg.value_type(*word));
            }
        }
        self.builder.ins().jump(join.block, &words.into_iter().map(BlockArg::Value).collect::<Vec<_>>());
        Gone
    }

    pub fn arrive_if(&mut self, condition: Ssa, join: &mut Join, value: Val) -> Lowered<()> {
        self.when(condition, |this| Err(this.arrive(join, value)))
    }

    /// Goes on from the join, after the last way to it, which brings `last` if it is still open.
    pub fn meet(&mut self, mut join: Join, last: Lowered) -> Lowered {
        match last {
            Ok(value) if join.form.is_none() => return Ok(if join.ty == Type::Unit { Val::UNIT } else { value }),
            Ok(value) => _ = self.arrive(&mut join, value),
            Err(Gone) => {}
        }
        let form = join.form.ok_or(Gone)?;
        self.enter_block(join.block);
        Ok(self.assemble(&mut self.builder.block_params(join.block).to_vec().into_iter(), &form))
    }

    /// The value of `then` or of `otherwise`, by a condition that has jumped to one of the targets.
    pub fn either(
        &mut self,
        mut join: Join,
        condition: impl FnOnce(&mut Self, &mut Target, &mut Target),
        then: impl FnOnce(&mut Self) -> Lowered,
        otherwise: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let (mut yes, mut no) = (self.target(), self.target());
        condition(self, &mut yes, &mut no);
        let first = self.enter(yes).and_then(|()| then(self));
        if !no.is_reached {
            return self.meet(join, first);
        }
        if let Ok(value) = first {
            self.arrive(&mut join, value);
        }
        let second = self.enter(no).and_then(|()| otherwise(self));
        self.meet(join, second)
    }

    pub fn choose(
        &mut self,
        condition: Ssa,
        ty: &Type,
        then: impl FnOnce(&mut Self) -> Lowered,
        otherwise: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let join = self.join_of(ty);
        self.either(join, |this, yes, no| this.fork(condition, yes, no), then, otherwise)
    }

    /// The value of `body`, or of a jump to `label` from inside it.
    pub fn scope(&mut self, label: Label, join: Join, body: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        self.scopes.push((label, join));
        let last = body(self);
        let (_, join) = self.scopes.pop().expect("it was pushed above");
        self.meet(join, last)
    }

    pub fn leave(&mut self, label: Label, value: Val) -> Gone {
        let Some(place) = self.scopes.iter().rposition(|scope| scope.0 == label) else { return self.give_up() };
        let (label, mut join) = self.scopes.remove(place);
        self.arrive(&mut join, value);
        self.scopes.insert(place, (label, join));
        Gone
    }

    /// Runs `body` at least once, and again while the Bool that it gives is true.
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self) -> Lowered<Ssa>) -> Lowered<()> {
        let (mut head, mut after) = (self.target(), self.target());
        self.go_to(&mut head);
        self.builder.switch_to_block(head.block);
        if let Ok(goes_on) = body(self) {
            self.fork(goes_on, &mut head, &mut after);
        }
        self.builder.seal_block(head.block);
        self.enter(after)
    }

    /// Counts the rounds of a built-in operation, which does not poll the stop flag itself.
    pub fn note_work(&mut self, length: Option<Ssa>) {
        let rounds = length.and_then(|length| self.known(length)).unwrap_or(UNKNOWN_WORK);
        self.counts.unpolled_work += i128::from(rounds);
    }

    /// Runs `body` for each index below `length`, as part of a built-in operation.
    pub fn count(&mut self, length: Ssa, body: &mut dyn FnMut(&mut Self, Ssa) -> Lowered<()>) -> Lowered<()> {
        self.note_work(Some(length));
        match self.known(length) {
            Some(rounds @ ..=MAX_UNROLLED_ROUNDS) if rounds * self.copies <= MAX_COPIES => self.unroll(rounds, body),
            _ => self.count_in_loop(length, true, body),
        }
    }

    pub fn unroll(&mut self, rounds: i64, body: &mut dyn FnMut(&mut Self, Ssa) -> Lowered<()>) -> Lowered<()> {
        let copies = self.copies;
        self.copies *= rounds;
        let outcome = (0..rounds).try_for_each(|index| {
            let index = self.int(index);
            body(self, index)
        });
        self.copies = copies;
        outcome
    }

    pub fn count_in_loop(
        &mut self,
        length: Ssa,
        may_be_zero: bool,
        body: &mut dyn FnMut(&mut Self, Ssa) -> Lowered<()>,
    ) -> Lowered<()> {
        let zero = self.int(0);
        let counter = self.register(zero);
        let has_items = if may_be_zero { self.test(IntCC::NotEqual, length, zero) } else { self.int(1) };
        self.when(has_items, |this| {
            this.repeat(|this| {
                let index = this.builder.use_var(counter);
                body(this, index)?;
                let next = this.plus(index, 1);
                this.builder.def_var(counter, next);
                Ok(this.test(IntCC::NotEqual, next, length))
            })
        })
    }

    /// One round of a loop that the rules wrote, and that has at most `rounds` of them. It frees what the round made
    /// in the arena, unless an older variable may now point there, and polls the stop flag if the loop could be long.
    pub fn round(&mut self, rounds: i128, body: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        let (before, top) = (self.counts, self.get(field!(top)));
        (self.counts.oldest_with_address, self.counts.unpolled_work) = (usize::MAX, 1);
        self.open_loops += 1;
        let outcome = body(self);
        self.open_loops -= 1;
        let keeps_nothing = self.counts.oldest_with_address >= before.slots;
        let work = self.counts.unpolled_work.saturating_mul(rounds);
        self.counts.oldest_with_address = self.counts.oldest_with_address.min(before.oldest_with_address);
        self.counts.unpolled_work = before.unpolled_work + work.min(MAX_UNPOLLED_WORK);
        self.free_down_to(top, outcome.is_ok() && keeps_nothing && self.counts.allocations > before.allocations);
        if work > MAX_UNPOLLED_WORK { outcome.and_then(|()| self.poll()) } else { outcome }
    }

    /// Puts back the top of the arena as it was loaded. If that is not wanted, the load goes, which Cranelift would keep.
    pub fn free_down_to(&mut self, top: Ssa, is_wanted: bool) {
        if is_wanted {
            self.put(field!(top), top);
        } else if let Some(load) = self.builder.func.dfg.value_def(top).inst() {
            self.builder.func.layout.remove_inst(load);
        }
    }
}
