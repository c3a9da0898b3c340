//! Comprehensions, and `sum` and its kin.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::control::Target;
use super::variables::Slot;
use super::{Form, List, Lowered, Lowerer, Ssa, Val};
use crate::compile::encoding::SmallSet;
use crate::compile::specialise::{Facts, Interval, Node};
use crate::language::ir::{BinaryOp, Reducer};
use crate::language::library::whole_number;
use crate::language::value::Type;

/// A list that cannot be longer than this gets all its room at once.
const MAX_RESERVED_ITEMS: i128 = 1 << 12;

/// What a fold has made of its elements so far.
#[derive(Clone)]
pub enum Collector {
    /// A sum, a product or a count. If it is of Ints, the analysis may have shown that it never overflows.
    Total {
        op: BinaryOp,
        total: Slot,
        ty: Type,
        is_safe: bool,
    },
    /// `any` is settled by true, and `all` by false.
    Search {
        settled_by: bool,
        settled: Target,
    },
    Extreme {
        op: BinaryOp,
        best: Slot,
        is_empty: Slot,
        ty: Type,
    },
    /// A list, with the room for all its items and one more if that is known.
    Items {
        items: Slot,
        room: Option<List>,
    },
    Bits {
        bits: Slot,
        small: SmallSet,
    },
}

impl Lowerer<'_, '_> {
    pub fn collect(&mut self, reducer: Reducer, node: &Node) -> Lowered {
        let collector = self.collector(reducer, node)?;
        let (collector, outcome) = self.feed(collector, &node.operands[0]);
        outcome.and_then(|()| self.result_of(collector, &node.ty))
    }

    /// Runs the body of a fold, and gives back its collector.
    fn feed(&mut self, collector: Collector, body: &Node) -> (Collector, Lowered<()>) {
        self.collectors.push(collector);
        let outcome = self.run(body);
        (self.collectors.pop().expect("it was pushed above"), outcome)
    }

    /// Runs the body of `any` or `all`, which jumps to `target` as soon as an element settles it.
    pub fn search_until(&mut self, settled_by: bool, target: &mut Target, body: &Node) -> Lowered<()> {
        let (collector, outcome) = self.feed(Collector::Search { settled_by, settled: *target }, body);
        if let Collector::Search { settled, .. } = collector {
            *target = settled;
        }
        outcome
    }

    fn result_of(&mut self, collector: Collector, ty: &Type) -> Lowered {
        match collector {
            Collector::Search { .. } => unreachable!("`any` and `all` are branches"),
            // NaN stays NaN, so one check at the end finds it.
            Collector::Total { total, ty: Type::Float, .. } => {
                let total = self.read_slot(&total).word();
                self.check_float(total).map(Val::Word)
            }
            Collector::Total { total: slot, .. } | Collector::Bits { bits: slot, .. } => Ok(self.read_slot(&slot)),
            Collector::Extreme { best, is_empty, .. } => {
                let is_empty = self.read_slot(&is_empty).word();
                self.give_up_against(IntCC::NotEqual, is_empty, 0)?;
                Ok(self.read_slot(&best))
            }
            Collector::Items { items, .. } => {
                let items = self.read_slot(&items).list().clone();
                Ok(Val::List(self.arranged(items, ty)))
            }
        }
    }

    fn collector(&mut self, reducer: Reducer, node: &Node) -> Lowered<Collector> {
        let (ty, form) = (node.ty.clone(), self.sets.form(&node.ty));
        let zero = self.zero(&form);
        Ok(match reducer {
            Reducer::Sum | Reducer::Count | Reducer::Product => {
                let (op, start) =
                    if reducer == Reducer::Product { (BinaryOp::Multiply, 1) } else { (BinaryOp::Add, 0) };
                let start = self.constant(&whole_number(start, &ty), &ty)?;
                let range = node.facts.range();
                let is_safe = reducer == Reducer::Count || !range.has(i64::MIN) && !range.has(i64::MAX);
                Collector::Total { op, total: self.slot_with(start, form, false)?, ty, is_safe }
            }
            Reducer::Min | Reducer::Max => {
                let op = if reducer == Reducer::Min { BinaryOp::Less } else { BinaryOp::Greater };
                let yes = Val::Word(self.int(1));
                let is_empty = self.slot_with(yes, Form::WORD, false)?;
                Collector::Extreme { op, best: self.slot_with(zero, form, false)?, is_empty, ty }
            }
            _ if let Some(small) = self.sets.small(&ty) => {
                Collector::Bits { bits: self.slot_with(zero, form, false)?, small }
            }
            _ if node.facts.length().high <= MAX_RESERVED_ITEMS => {
                let most = self.int(node.facts.length().high + 1);
                let room = self.allocate(most, &self.sets.item_form(&ty))?;
                let empty = Val::List(List { length: self.int(0), ..room.clone() });
                Collector::Items { items: self.slot_with(empty, form, false)?, room: Some(room) }
            }
            _ => Collector::Items { items: self.slot_with(zero, form, true)?, room: None },
        })
    }

    /// Whether the innermost fold can take an element under a condition without branching.
    pub fn takes_conditions(&self) -> bool {
        matches!(
            self.collectors.last(),
            Some(Collector::Total { ty: Type::Int, .. } | Collector::Items { room: Some(_), .. })
        )
    }

    /// Gives the innermost fold an element, which with a `condition` counts only if that holds.
    pub fn contribute(&mut self, element: &Node, condition: Option<Ssa>) -> Lowered<()> {
        let collector = self.collectors.last().expect("an element belongs to a fold").clone();
        if let Collector::Search { settled_by, mut settled } = collector {
            let mut open = self.target();
            let (yes, no) = if settled_by { (&mut settled, &mut open) } else { (&mut open, &mut settled) };
            self.branch(element, yes, no);
            self.collectors.pop();
            self.collectors.push(Collector::Search { settled_by, settled });
            return self.enter(open);
        }
        let value = self.lower(element)?;
        match collector {
            Collector::Total { op, total, ty, is_safe } => {
                let so_far = self.read_slot(&total);
                let sum = match ty {
                    Type::Int => {
                        let neutral = self.int(op == BinaryOp::Multiply);
                        let term =
                            condition.map_or(value.word(), |condition| self.select(condition, value.word(), neutral));
                        Val::Word(match op {
                            _ if !is_safe => self.on_ints(op, (so_far.word(), Interval::INT), (term, Interval::INT))?,
                            BinaryOp::Add => self.add(so_far.word(), term),
                            _ => self.multiply(so_far.word(), term),
                        })
                    }
                    Type::Float => Val::Word(self.on_floats(op, so_far.word(), value.word())?),
                    _ => self.binary(op, (so_far, &ty, &Facts::Unknown), (value, &ty, &Facts::Unknown), &ty)?,
                };
                self.write_slot(&total, sum)
            }
            Collector::Extreme { op, best, is_empty, ty } => {
                let (so_far, was_empty) = (self.read_slot(&best), self.read_slot(&is_empty).word());
                let is_better = self.compare(op, &value, &so_far, &ty)?;
                let is_taken = self.builder.ins().bor(is_better, was_empty);
                let (better, no) = (self.pick(is_taken, value, so_far, &ty)?, Val::Word(self.int(0)));
                self.write_slot(&best, better)?;
                self.write_slot(&is_empty, no)
            }
            Collector::Items { items, room: Some(room) } => {
                let length = self.read_slot(&items).list().length;
                if value.has_lists() {
                    self.note_address_in(&items);
                }
                self.set_item(&room, length, value)?;
                let step = condition.unwrap_or_else(|| self.int(1));
                let length = self.add(length, step);
                self.set_length(&items, length);
                Ok(())
            }
            Collector::Items { items, room: None } => {
                let one = self.int(1);
                let end = self.extend(&items, one)?;
                self.fill(&end, vec![value])
            }
            Collector::Bits { bits, small } => {
                let (so_far, bit) = (self.read_slot(&bits).word(), self.bit(&value, &element.facts, small, true)?);
                let more = Val::Word(self.builder.ins().bor(so_far, bit));
                self.write_slot(&bits, more)
            }
            Collector::Search { .. } => Ok(()),
        }
    }
}
