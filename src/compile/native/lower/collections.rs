//! Lists and strings: making, indexing and rearranging them.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::sequences::Items;
use super::{Form, List, Lowered, Lowerer, Val};
use crate::base::Limits;
use crate::compile::encoding::SmallSet;
use crate::compile::native::runtime;
use crate::compile::specialise::{Facts, Interval, Node, Op};
use crate::language::ir::BinaryOp;
use crate::language::ir::Intrinsic::{self, *};
use crate::language::library;
use crate::language::value::{Type, Value};

/// The largest board whose symmetries are read through a table.
const MAX_TABULATED_CELLS: i64 = 1 << 12;

impl Lowerer<'_, '_> {
    pub fn list_of(&mut self, items: Vec<Val>, form: &Form) -> Lowered<List> {
        let length = self.int(items.len());
        let list = self.allocate(length, form)?;
        self.fill(&list, items)?;
        Ok(list)
    }

    pub fn fill(&mut self, list: &List, items: Vec<Val>) -> Lowered<()> {
        items.into_iter().enumerate().try_for_each(|(index, item)| {
            let index = self.int(index);
            self.set_item(list, index, item)
        })
    }

    /// The form for the items of all collections with these facts, which is that of `example`'s where possible.
    pub fn item_form_like(&self, example: &Val, ty: &Type, facts: &Facts) -> Form {
        match self.form_like(example, ty, facts) {
            Form::Slice(item) => (*item).clone(),
            _ => self.sets.item_form(ty),
        }
    }

    pub fn check_index(&mut self, index: &Val, indices: &Facts, list: &List, lists: &Facts) -> Lowered<()> {
        if indices.range().is_within(Interval::new(0, lists.length().low - 1)) {
            return Ok(());
        }
        self.give_up_if(IntCC::UnsignedGreaterThanOrEqual, index.word(), list.length)
    }

    pub fn index(&mut self, node: &Node) -> Lowered {
        let (target, index) = (&node.operands[0], &node.operands[1]);
        if let Op::Range { .. } | Op::Constant(Value::Range(_)) = target.op {
            let (range, place) = (self.sequence(target, &[])?, self.lower(index)?.word());
            self.give_up_if(IntCC::UnsignedGreaterThanOrEqual, place, range.length)?;
            return Ok(self.nth(&range, place));
        }
        let (list, place) = (self.peek(target, &node.operands[1..])?, self.lower(index)?);
        let list = list.list();
        if let Type::Map(key, _) = &target.ty {
            return if **key == Type::Never { Err(self.give_up()) } else { self.look_up(list, &place, key) };
        }
        self.check_index(&place, &index.facts, list, &target.facts)?;
        Ok(if target.ty == Type::String { self.character(list, place.word()) } else { self.item(list, place.word()) })
    }

    /// A slice at a range is a view of the same items.
    pub fn slice(&mut self, node: &Node) -> Lowered {
        let list = self.peek(&node.operands[0], &node.operands[1..])?.list().clone();
        let places = self.sequence(&node.operands[1], &[])?;
        if let Items::Counted(first) = places.items {
            let has_items = self.test_against(IntCC::NotEqual, places.length, 0);
            self.when(has_items, |this| {
                this.give_up_if(IntCC::UnsignedGreaterThanOrEqual, first, list.length)?;
                let available = this.subtract(list.length, first);
                this.give_up_if(IntCC::UnsignedGreaterThan, places.length, available)
            })?;
            return Ok(Val::List(List { start: self.address_of(&list, first), length: places.length, ..list }));
        }
        let picked = self.tabulate(places.length, &list.item, |this, index| {
            let Val::Word(place) = this.nth(&places, index) else { return Err(this.give_up()) };
            this.give_up_if(IntCC::UnsignedGreaterThanOrEqual, place, list.length)?;
            Ok(this.item(&list, place))
        })?;
        Ok(Val::List(picked))
    }

    /// `facts` cover the items of both.
    pub fn concatenate(&mut self, left: &Val, right: &Val, ty: &Type, facts: &Facts) -> Lowered {
        let (item, length) = (self.item_form_like(left, ty, facts), self.add(left.list().length, right.list().length));
        let both = self.allocate(length, &item)?;
        let middle = self.address_of(&both, left.list().length);
        self.copy_items(both.start, left.list(), &item)?;
        self.copy_items(middle, right.list(), &item)?;
        Ok(Val::List(both))
    }

    /// The built-in functions that are not of numbers.
    pub fn of_collections(&mut self, intrinsic: Intrinsic, node: &Node) -> Lowered {
        let (first, rest) = (&node.operands[0], &node.operands[1..]);
        match intrinsic {
            Len => self.length(first),
            Repeat | Reversed | Enumerate | Zip => self.listed(node),
            Ones => self.lower(first).and_then(|mask| self.list_bits(mask.word(), SmallSet::Numbers, &node.ty)),
            Regions if matches!(first.ty, Type::Set(_)) => self.regions(first, &node.ty),
            Sorted | Swap | Replace => self.rearranged(intrinsic, node),
            Tally if first.ty != Type::list(Type::Never) => self.tally_of(first, &node.ty),
            Mex => {
                let items = self.peek(first, &[])?.list().clone();
                let items = self.in_form(items, &Form::WORD)?;
                Ok(Val::Word(self.call(runtime::collections::mex as _, &[items.start, items.length])))
            }
            IndexOf => {
                let (list, wanted) = (self.peek(first, rest)?, self.peek(&rest[0], &[])?);
                let place = self.position(list.list(), &wanted, &rest[0].facts, &rest[0].ty)?;
                self.give_up_against(IntCC::SignedLessThan, place, 0).map(|()| Val::Word(place))
            }
            Symmetries if let Some(images) = symmetries_of(first, &rest[0]) => self.symmetries(first, &images),
            Join if first.ty == Type::list(Type::String)
                && rest[0].as_constant().is_some_and(|glue| glue.as_str().is_empty()) =>
            {
                self.joined(first)
            }
            _ => self.node_by_library(node),
        }
    }

    fn length(&mut self, collection: &Node) -> Lowered {
        Ok(Val::Word(if let Some(parts) = collection.ty.tuple_items() {
            self.run(collection).map(|()| self.int(parts.len()))?
        } else if self.sets.small(&collection.ty).is_some() {
            self.lower(collection).map(|bits| self.builder.ins().popcnt(bits.word()))?
        } else if let Op::Read(_) | Op::Index | Op::Item(_) = collection.op {
            self.peek(collection, &[])?.list().length
        } else {
            self.sequence(collection, &[])?.length
        }))
    }

    fn rearranged(&mut self, how: Intrinsic, node: &Node) -> Lowered {
        let (first, rest) = (&node.operands[0], &node.operands[1..]);
        let (original, arguments) = (self.borrow(first, rest)?, self.lower_all(rest)?);
        for (index, operand) in arguments.iter().zip(rest).take(if how == Swap { 2 } else { 1 }) {
            self.check_index(index, &operand.facts, original.list(), &first.facts)?;
        }
        let copy = self.duplicate(original.list(), &self.item_form_like(&original, &node.ty, &node.facts))?;
        match &arguments[..] {
            [] => _ = self.sort(&copy, copy.item.clone(), false),
            [index, item] if how == Replace => self.set_item(&copy, index.word(), item.clone())?,
            _ => {
                for (from, to) in [(0, 1), (1, 0)] {
                    let item = self.item(original.list(), arguments[from].word());
                    self.set_item(&copy, arguments[to].word(), item)?;
                }
            }
        }
        Ok(Val::List(copy))
    }

    /// Sorts the items, and counts each run of equal ones.
    fn tally_of(&mut self, items: &Node, ty: &Type) -> Lowered {
        let (list, key) = (self.borrow(items, &[])?, items.ty.element().unwrap_or(Type::Never));
        let sorted = self.duplicate(list.list(), &self.sets.form(&key))?;
        self.sort(&sorted, sorted.item.clone(), false);
        let (counts, zero) = (self.allocate(sorted.length, &self.sets.item_form(ty))?, self.int(0));
        let (runs, run_start) = (self.register(zero), self.register(zero));
        self.note_work(None);
        self.count_in_loop(sorted.length, true, &mut |this, index| {
            let (first, done) = (this.builder.use_var(run_start), this.builder.use_var(runs));
            let (item, leader) = (this.item(&sorted, index), this.item(&sorted, first));
            let is_new = this.compare(BinaryOp::NotEqual, &item, &leader, &key)?;
            let (first, done) = (this.select(is_new, index, first), this.add(done, is_new));
            this.builder.def_var(run_start, first);
            this.builder.def_var(runs, done);
            let others = this.subtract(index, first);
            let count = Val::Word(this.plus(others, 1));
            this.set_item(&counts, done, Val::Tuple(vec![item, count]))
        })?;
        let (done, has_last) = (self.builder.use_var(runs), self.test(IntCC::NotEqual, sorted.length, zero));
        Ok(Val::List(List { length: self.add(done, has_last), ..counts }))
    }

    /// `images` says from which cell each cell of each image comes.
    fn symmetries(&mut self, board: &Node, images: &Value) -> Lowered {
        let board = self.borrow(board, &[])?.list().clone();
        let sources = Value::list(images.items().flat_map(|image| image.items().collect::<Vec<_>>()));
        let sources = self.table(&sources, &Type::list(Type::Int))?;
        let cells = self.tabulate(sources.length, &board.item, |this, index| {
            let source = this.item(&sources, index).word();
            Ok(this.item(&board, source))
        })?;
        let (count, size) = (images.items().count(), images.items().next().map_or(0, |image| image.items().count()));
        Ok(Val::List(List { length: self.int(count), item: Form::Array(size, board.item.into()), ..cells }))
    }

    fn joined(&mut self, strings: &Node) -> Lowered {
        let (strings, form) = (self.sequence(strings, &[])?, self.sets.form(&Type::String));
        let empty = self.zero(&form);
        let text = self.slot_with(empty, form, true)?;
        self.count(strings.length, &mut |this, index| {
            let more = this.nth(&strings, index);
            let end = this.extend(&text, more.list().length)?;
            this.copy_items(end.start, more.list(), &end.item)
        })?;
        Ok(self.read_slot(&text))
    }
}

/// The symmetries of the indices of a board, if its size and its width are constant.
fn symmetries_of(board: &Node, width: &Node) -> Option<Value> {
    let size = board.facts.length().only().filter(|size| (1..=MAX_TABULATED_CELLS).contains(size))?;
    let arguments = vec![Value::range(0, size - 1), width.as_constant()?.clone()];
    library::apply(Symmetries, arguments, &Type::list(Type::list(Type::Int)), &Limits::default()).ok()
}
