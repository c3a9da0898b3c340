//! Moving values between registers and memory, and between forms.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8X16, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value as Ssa};

use super::instructions::{CHECKED, field};
use super::{List, Lowered, Lowerer, Val};
use crate::native::form::Form;
use crate::native::machine::Status;
use crate::native::runtime;
use crate::specialise::Facts;
use crate::value::Type;

/// A copy of a known size up to this is written out.
const MAX_INLINE_COPY_BYTES: i64 = 256;
/// No arena is this large, and sizes below it cannot overflow.
const MAX_ALLOCATED_BYTES: usize = 1 << 40;

/// The registers that hold a value of this form.
pub fn register_types(form: &Form) -> Vec<ir::Type> {
    match form {
        Form::Integer { .. } | Form::Bits => vec![I64],
        Form::Float => vec![F64],
        Form::Fraction | Form::Array(..) | Form::Slice(_) => vec![I64, I64],
        Form::Tuple(parts) => parts.iter().flat_map(register_types).collect(),
    }
}

fn integer_type(bytes: usize) -> ir::Type {
    ir::Type::int_with_byte_size(bytes as u16).unwrap_or(I64)
}

impl Lowerer<'_, '_> {
    /// The form for all values with these facts. It is that of `example` where possible, which saves converting it.
    pub(super) fn form_like(&self, example: &Val, ty: &Type, facts: &Facts) -> Form {
        match (example, self.sets.form(ty), ty.tuple_items()) {
            (Val::List(list), Form::Slice(_), _) if list.item.holds(facts.item()) => {
                Form::Slice(list.item.clone().into())
            }
            (Val::Tuple(parts), _, Some(types)) => {
                let parts = parts.iter().zip(types).enumerate();
                Form::Tuple(parts.map(|(place, (part, ty))| self.form_like(part, ty, facts.part(place))).collect())
            }
            (_, general, _) => general,
        }
    }

    /// The registers of a value, in this form.
    pub(super) fn flatten(&mut self, value: Val, form: &Form) -> Lowered<Vec<Ssa>> {
        Ok(match (value, form) {
            (_, Form::Tuple(forms)) if forms.is_empty() => Vec::new(),
            (Val::Word(word), _) => vec![word],
            (Val::Tuple(parts), Form::Tuple(forms)) => {
                let parts = parts.into_iter().zip(forms.iter()).map(|(part, form)| self.flatten(part, form));
                parts.collect::<Lowered<Vec<_>>>()?.concat()
            }
            (Val::Tuple(halves), _) => halves.iter().map(Val::word).collect(),
            (Val::List(list), Form::Slice(item) | Form::Array(_, item)) => {
                let list = self.in_form(list, item)?;
                vec![list.start, list.length]
            }
            // Only the empty set, of no type, is a list where a small set is wanted.
            (Val::List(_), _) => vec![self.int(0)],
        })
    }

    /// The inverse of `flatten`.
    pub(super) fn assemble(&self, words: &mut impl Iterator<Item = Ssa>, form: &Form) -> Val {
        let mut next = || words.next().expect("there is a register for each part of a form");
        match form {
            Form::Integer { .. } | Form::Float | Form::Bits => Val::Word(next()),
            Form::Fraction => Val::Tuple(vec![Val::Word(next()), Val::Word(next())]),
            Form::Array(_, item) | Form::Slice(item) => {
                Val::List(List { start: next(), length: next(), item: (**item).clone(), is_frozen: false })
            }
            Form::Tuple(parts) => Val::Tuple(parts.iter().map(|part| self.assemble(words, part)).collect()),
        }
    }

    /// A value whose registers are all zero, which makes its collections empty.
    pub(super) fn zero(&mut self, form: &Form) -> Val {
        let zero = |ty| if ty == F64 { self.builder.ins().f64const(0.0) } else { self.int(0) };
        let zeros: Vec<Ssa> = register_types(form).into_iter().map(zero).collect();
        self.assemble(&mut zeros.into_iter(), form)
    }

    pub(super) fn load(&mut self, address: Ssa, form: &Form, is_frozen: bool) -> Val {
        let flags = if is_frozen { CHECKED.with_readonly() } else { CHECKED };
        match form {
            &Form::Integer { bytes: bytes @ ..8, signed } => {
                let narrow = self.builder.ins().load(integer_type(bytes), flags, address, 0);
                let extend = self.builder.ins();
                Val::Word(if signed { extend.sextend(I64, narrow) } else { extend.uextend(I64, narrow) })
            }
            Form::Tuple(parts) => {
                let mut next = address;
                let load = |part: &Form| {
                    let address = next;
                    next = self.plus(address, part.bytes());
                    self.load(address, part, is_frozen)
                };
                Val::Tuple(parts.iter().map(load).collect())
            }
            Form::Array(length, item) => {
                Val::List(List { start: address, length: self.int(*length), item: (**item).clone(), is_frozen })
            }
            _ => {
                let load = |(ty, offset): (_, i32)| self.builder.ins().load(ty, flags, address, offset);
                let words: Vec<Ssa> = register_types(form).into_iter().zip([0, 8]).map(load).collect();
                self.assemble(&mut words.into_iter(), form)
            }
        }
    }

    /// The analysis has shown that an integer fits its form.
    pub(super) fn store(&mut self, address: Ssa, value: Val, form: &Form) -> Lowered<()> {
        match (form, value) {
            (&Form::Integer { bytes: bytes @ ..8, .. }, value) => {
                let narrow = self.builder.ins().ireduce(integer_type(bytes), value.word());
                self.builder.ins().store(CHECKED, narrow, address, 0);
            }
            (Form::Tuple(forms), Val::Tuple(parts)) => {
                let mut next = address;
                for (part, form) in parts.into_iter().zip(forms.iter()) {
                    self.store(next, part, form)?;
                    next = self.plus(next, form.bytes());
                }
            }
            (Form::Array(length, item), value) => {
                let length = self.int(*length);
                self.give_up_if(IntCC::NotEqual, value.list().length, length)?;
                self.copy_items(address, &List { length, ..value.list().clone() }, item)?;
            }
            (_, value) => {
                for (word, offset) in self.flatten(value, form)?.into_iter().zip([0, 8]) {
                    self.builder.ins().store(CHECKED, word, address, offset);
                }
            }
        }
        Ok(())
    }

    pub(super) fn address_of(&mut self, list: &List, index: Ssa) -> Ssa {
        let offset = self.times(index, list.item.bytes());
        self.add(list.start, offset)
    }

    pub(super) fn item(&mut self, list: &List, index: Ssa) -> Val {
        let address = self.address_of(list, index);
        self.load(address, &list.item, list.is_frozen)
    }

    pub(super) fn set_item(&mut self, list: &List, index: Ssa, value: Val) -> Lowered<()> {
        let address = self.address_of(list, index);
        self.store(address, value, &list.item)
    }

    /// Room in the arena for a list, whose length must not be negative.
    pub(super) fn allocate(&mut self, length: Ssa, item: &Form) -> Lowered<List> {
        self.tally.allocations += 1;
        let most = self.int(MAX_ALLOCATED_BYTES / item.bytes().max(1));
        self.give_up_if(IntCC::UnsignedGreaterThan, length, most)?;
        let mut bytes = self.times(length, item.bytes());
        if !item.bytes().is_multiple_of(8) {
            bytes = self.plus(bytes, 7);
            bytes = self.builder.ins().band_imm_s(bytes, -8);
        }
        let (start, end) = (self.get(field!(top)), self.get(field!(arena_end)));
        let top = self.add(start, bytes);
        let is_full = self.test(IntCC::UnsignedGreaterThan, top, end);
        self.stop_if(is_full, Status::ArenaFull)?;
        self.put(field!(top), top);
        Ok(List { start, length, item: item.clone(), is_frozen: false })
    }

    /// A list with the same items that may be written to.
    pub(super) fn duplicate(&mut self, list: &List, item: &Form) -> Lowered<List> {
        let copy = self.allocate(list.length, item)?;
        self.copy_items(copy.start, list, item)?;
        Ok(copy)
    }

    pub(super) fn in_form(&mut self, list: List, item: &Form) -> Lowered<List> {
        if list.item == *item || list.item.bytes() == 0 && !list.item.has_arrays() {
            return Ok(List { item: item.clone(), ..list });
        }
        self.duplicate(&list, item)
    }

    /// Writes a list's items at `target`, in the form `item`.
    pub(super) fn copy_items(&mut self, target: Ssa, list: &List, item: &Form) -> Lowered<()> {
        if list.item == *item {
            let bytes = self.times(list.length, item.bytes());
            self.copy_bytes(target, list.start, bytes);
        } else if list.item.bytes() > 0 || list.item.has_arrays() {
            let copy = List { start: target, length: list.length, item: item.clone(), is_frozen: false };
            self.count(list.length, &mut |this, index| {
                let value = this.item(list, index);
                this.set_item(&copy, index, value)
            })?;
        }
        Ok(())
    }

    fn copy_bytes(&mut self, target: Ssa, source: Ssa, bytes: Ssa) {
        let Some(bytes @ ..=MAX_INLINE_COPY_BYTES) = self.known(bytes) else {
            self.call(runtime::collections::copy as _, &[target, source, bytes]);
            return;
        };
        let mut done = 0;
        for piece in [I8X16, I64, integer_type(4), integer_type(2), integer_type(1)] {
            while done + piece.bytes() as i32 <= bytes as i32 {
                let flags = CHECKED.with_endianness(ir::Endianness::Little);
                let part = self.builder.ins().load(piece, flags, source, done);
                self.builder.ins().store::<MemFlagsData, _>(flags, part, target, done);
                done += piece.bytes() as i32;
            }
        }
    }
}
