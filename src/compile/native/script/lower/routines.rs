//! Whole functions: a function of the script, the interpreter's way into one, and the rest of a running loop.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;

use super::folds::Total;
use super::{Gone, Home, Lowerer, Part, Ssa};
use crate::base::MAX_CALL_DEPTH;
use crate::compile::native::script::assembly::Callee;
use crate::compile::native::script::machine::{self, FINISHED, PlainCall, RETURNED};
use crate::compile::native::script::memo::{self, MemoCall};
use crate::compile::native::script::region::Region;
use crate::compile::native::script::shape::{Leaf, MOVE, Shape, address_of, leaves};
use crate::language::ir::{Expr, ExprKind, Local};
use crate::language::value::Type;

impl Lowerer<'_> {
    /// Homes for a value that comes as `words`, whose boxed leaves are the caller's.
    fn receive(&mut self, ty: &Type, words: &mut impl Iterator<Item = Ssa>, is_owned: bool) -> Vec<Home> {
        let home = |(leaf, word)| match leaf {
            Leaf::Boxed if is_owned => Home::At(word),
            Leaf::Boxed => Home::Fixed(Part::Borrowed(word, None)),
            _ => Home::Variable(self.variable(word), leaf),
        };
        leaves(ty).into_iter().zip(words).map(home).collect()
    }

    fn result_words(&mut self) -> Vec<Ssa> {
        let variables =
            self.result.iter().filter_map(|home| if let Home::Variable(it, _) = home { Some(*it) } else { None });
        variables.map(|variable| self.builder.use_var(variable)).collect()
    }

    pub fn function(&mut self, callee: &Callee, body: &Expr, parameters: &[Ssa]) {
        let function = self.program.function(callee.function);
        self.locals = function.running().locals.clone();
        self.inlining.push(callee.function);
        let mut words = parameters.iter().copied();
        for (place, is_owned) in callee.is_owned.iter().enumerate() {
            let homes = self.receive(&function.locals[place], &mut words, *is_owned);
            self.homes.insert(Local(place as u32), homes);
        }
        for leaf in leaves(&function.result) {
            self.result.push(match leaf {
                Leaf::Boxed => Home::At(words.next().expect("the signature has an address for it")),
                _ => Home::Variable(self.builder.declare_var(leaf.register()), leaf),
            });
        }
        let call = || PlainCall {
            function: callee.function,
            parameters: function.locals[..function.parameters].iter().map(Shape::of).collect(),
            result: Shape::of(&function.result),
        };
        self.check_room(call());
        let memo = function.memo.is_some().then(|| address_of(self.assembly.keep(MemoCall::new(call(), function))));
        match memo {
            Some(memo) => self.look_up(memo, function.parameters),
            None => self.depth = self.plus(self.depth, 1),
        }
        self.open_frame();
        self.return_with(body);
        self.enter(self.returned.block);
        if let Some(memo) = memo {
            let words: Vec<Ssa> = self.result.clone().into_iter().map(|home| self.word_of_home(home, false)).collect();
            let arguments = [self.int(memo), self.pass_words(&words)];
            self.call_machine(memo::finish as _, &arguments);
        }
        let results = self.result_words();
        self.leave(RETURNED, &results);
    }

    /// The words of the arguments and the result as the runtime takes them, and where the result's start.
    fn pass_call(&mut self, parameters: usize, may_move: bool) -> (Ssa, usize) {
        let arguments: Vec<Home> = (0..parameters as u32).flat_map(|place| self.homes(Local(place))).collect();
        let mut words: Vec<Ssa> = arguments.iter().map(|home| self.word_of_home(*home, may_move)).collect();
        for home in self.result.clone() {
            words.push(if let Home::At(address) = home { self.movable(address) } else { self.int(0) });
        }
        (self.pass_words(&words), arguments.len())
    }

    /// Returns what the runtime has given, before the frame is opened.
    fn pass_result_on(&mut self, status: Ssa, (words, start): (Ssa, usize)) -> Gone {
        (start..).zip(self.result.clone()).for_each(|(place, home)| self.reload(home, words, place));
        let results = self.result_words();
        self.builder.ins().return_(&[&[status], &results[..]].concat());
        Gone
    }

    /// Leaves the call to the interpreter if it is too deep, the stack is nearly used up, or the limits say to stop.
    fn check_room(&mut self, call: PlainCall) {
        let plain = self.block();
        let is_too_deep = self.test_against(IntCC::UnsignedGreaterThanOrEqual, self.depth, MAX_CALL_DEPTH as i64);
        self.jump_if(is_too_deep, plain);
        let floor = self.int(address_of(self.assembly.machine.stack_floor.as_ptr()));
        let (floor, stack) = (self.load(floor, 0), self.builder.ins().get_stack_pointer(I64));
        let is_too_low = self.test(IntCC::UnsignedLessThan, stack, floor);
        self.jump_if(is_too_low, plain);
        let (is_stopped, next) = (self.is_stopped(), self.block());
        self.fork(is_stopped, plain, next);
        self.in_cold_block(plain, |this| {
            let passed = this.pass_call(call.parameters.len(), true);
            let arguments = [this.keep(call), passed.0, this.depth];
            let status = this.call_machine(machine::call_plainly as _, &arguments);
            this.pass_result_on(status, passed)
        });
        self.enter(next);
    }

    /// Returns the result of a `memo fn` if it is known.
    fn look_up(&mut self, memo: i64, parameters: usize) {
        let passed = self.pass_call(parameters, false);
        let arguments = [self.int(memo), passed.0];
        let status = self.call_machine(memo::begin as _, &arguments);
        let (is_new, [body, known]) = (self.test_against(IntCC::Equal, status, FINISHED), [self.block(), self.block()]);
        self.fork(is_new, body, known);
        self.enter(known);
        self.pass_result_on(status, passed);
        self.enter(body);
        // Only plain calls in a row count towards their limit.
        self.depth = self.int(1);
    }

    /// The words that the interpreter has written for values of these types, with plain addresses.
    fn entry_words<'t>(&mut self, words: Ssa, types: impl Iterator<Item = &'t Type>) -> Vec<(Leaf, Ssa)> {
        let leaves: Vec<Leaf> = types.flat_map(leaves).collect();
        let parts = self.read_words(words, &leaves, None);
        let word =
            |part| if let Part::Borrowed(address, _) = part { self.plus(address, -MOVE) } else { self.word(part) };
        leaves.into_iter().zip(parts.into_iter().map(word)).collect()
    }

    /// The entry point of a function.
    pub fn entrance(&mut self, callee: &Callee, words: Ssa) {
        let function = self.program.function(callee.function);
        let arguments = self.entry_words(words, function.locals[..function.parameters].iter());
        let all = self.entry_words(words, function.locals[..function.parameters].iter().chain([&function.result]));
        let result = all.iter().enumerate().skip(arguments.len());
        let (boxed, others): (Vec<_>, Vec<_>) = result.partition(|(_, (leaf, _))| *leaf == Leaf::Boxed);
        let passed = arguments.iter().chain(boxed.into_iter().map(|(_, leaf)| leaf)).map(|(_, word)| *word);
        let given = self.call_compiled(callee.id, &[self.depth].into_iter().chain(passed).collect::<Vec<_>>());
        for ((place, _), word) in others.into_iter().zip(&given[1..]) {
            self.store_word(*word, words, 8 * place as i32);
        }
        self.builder.ins().return_(&given[..1]);
    }

    pub fn region(&mut self, region: &Region, words: Ssa) {
        self.locals = region.locals.clone();
        let types = || region.inputs.iter().map(|(local, _)| &region.locals[local.0 as usize]);
        let mut given = self.entry_words(words, types().chain([&region.result])).into_iter().map(|(_, word)| word);
        let mut outputs = Vec::new();
        for ((local, is_changed), ty) in region.inputs.iter().zip(types()) {
            let homes = self.receive(ty, &mut given, true);
            outputs.extend(homes.iter().map(|home| is_changed.then_some(*home)));
            self.homes.insert(*local, homes);
        }
        self.result = self.receive(&region.result, &mut given, true);
        self.open_frame();
        self.skipped = region.skipped.and_then(|local| self.lower_word(&self.local(local)).ok());

        let is_finished = match &region.code {
            Expr { kind: ExprKind::Fold(fold), span, .. } => {
                self.feed_total(fold, Total { value: region.total, has_element: region.has_element, span: *span });
                true
            }
            code => self.run(code).is_ok(),
        };
        if is_finished {
            self.write_back(outputs.iter().copied(), words, 0);
            self.leave(FINISHED, &[]);
        }
        self.enter(self.returned.block);
        self.write_back(self.result.clone().into_iter().map(Some), words, outputs.len());
        self.leave(RETURNED, &[]);
    }

    fn write_back(&mut self, homes: impl Iterator<Item = Option<Home>>, words: Ssa, start: usize) {
        for (place, home) in (start..).zip(homes) {
            if let Some(Home::Variable(variable, _)) = home {
                let word = self.builder.use_var(variable);
                self.store_word(word, words, 8 * place as i32);
            }
        }
    }
}
