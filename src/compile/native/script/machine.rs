//! What a script's code shares while it runs, and the ways from it back into the interpreter.
//!
//! Only the functions here make diagnostics. Each gives zero if it has failed, and then the fault is in the machine.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::runtime::ascii_string;
use super::shape::{Shape, Words, value_at};
use crate::base::{Diagnostic, Fallible, Fault, Limits, Span};
use crate::language::interpreter::{Interpreter, called_from};
use crate::language::ir::{Expr, FunctionId, Local};
use crate::language::value::{Items, List, Packing, Value};

/// Native calls stop this far from the end of the stack, which is more than `with_stack` wants, so that the interpreter
/// does not take a new piece for each node that it is handed.
const STACK_MARGIN_BYTES: usize = 5 << 18;
const LEAST_STACK_BYTES: usize = 2 << 20;
const STACK_PIECE_BYTES: usize = 32 << 20;

const MAX_PIECE_BYTES: usize = 1 << 12;

/// What compiled code gives.
pub const FAILED: i64 = 0;
pub const FINISHED: i64 = 1;
pub const RETURNED: i64 = 2;
pub const DECLINED: i64 = 3;

/// Takes the depth of calls, and the words of its inputs, where it also leaves its outputs.
pub type EntryPoint = unsafe extern "C" fn(usize, Words) -> i64;

pub struct Machine {
    pub limits: Limits,
    pub stack_floor: Cell<usize>,
    /// What the last call from a cold path gave.
    pub answer: Cell<i64>,
    /// The interpreter that entered the code which is running.
    interpreter: Cell<*mut ()>,
    fault: Cell<Option<Fault>>,
    /// A panic cannot unwind through generated code, so it is carried past it.
    panic: Cell<Option<Box<dyn Any + Send>>>,
    /// Room for what is being printed.
    line: RefCell<String>,
    /// Spare rows of locals for the interpreter, all `Unit`.
    frames: RefCell<Vec<Vec<Value>>>,
    /// One for each running loop over something that is not a stored list, the innermost last.
    #[expect(clippy::vec_box, reason = "code holds addresses inside them")]
    cursors: RefCell<Vec<Box<Cursor>>>,
}

struct Cursor {
    /// It borrows from `_collection`, and so is dropped first.
    items: Items<'static>,
    _collection: Box<Value>,
    current: Value,
}

/// A node that the interpreter evaluates. Its words are those of its inputs, then those of its result.
pub struct Handover {
    pub expr: Expr,
    pub inputs: Vec<Input>,
    /// The locals that it binds for itself.
    pub own_locals: Vec<Local>,
    pub frame_length: usize,
    pub result: Shape,
}

pub struct Input {
    pub local: Local,
    pub shape: Shape,
    /// Whether it is written back.
    pub is_changed: bool,
}

/// A function as the interpreter calls it. Its words are those of its arguments, then those of its result.
pub struct PlainCall {
    pub function: FunctionId,
    pub parameters: Vec<Shape>,
    pub result: Shape,
}

impl Machine {
    pub fn new(limits: &Limits) -> Machine {
        Machine {
            limits: limits.clone(),
            stack_floor: Cell::new(usize::MAX),
            answer: Cell::new(0),
            interpreter: Cell::new(std::ptr::null_mut()),
            fault: Cell::new(None),
            panic: Cell::new(None),
            line: RefCell::default(),
            frames: RefCell::default(),
            cursors: RefCell::default(),
        }
    }

    /// Runs compiled code, and gives whether it left by `return`.
    ///
    /// # Safety
    /// The code must be loaded, have been compiled for this machine, and take these words.
    pub unsafe fn enter(&self, interpreter: &mut Interpreter, entry: EntryPoint, words: Words) -> Fallible<bool> {
        let depth = interpreter.depth();
        let open_cursors = self.cursors.borrow().len();
        let outer_interpreter = self.interpreter.replace(std::ptr::from_mut(interpreter).cast());
        let outer_floor = self.stack_floor.get();
        let status = stacker::maybe_grow(LEAST_STACK_BYTES, STACK_PIECE_BYTES, || {
            let room = stacker::remaining_stack().unwrap_or(0).saturating_sub(STACK_MARGIN_BYTES);
            self.stack_floor.set((&raw const room).addr().saturating_sub(room));
            // SAFETY: the caller promises it.
            unsafe { entry(depth, words) }
        });
        self.stack_floor.set(outer_floor);
        self.interpreter.set(outer_interpreter);
        self.cursors.borrow_mut().truncate(open_cursors);
        if status != FAILED {
            return Ok(status == RETURNED);
        }
        if let Some(panic) = self.panic.take() {
            resume_unwind(panic);
        }
        Err(self
            .fault
            .take()
            .unwrap_or_else(|| Diagnostic::internal("native code failed where the interpreter did not")))
    }

    pub fn fail(&self, fault: Fault) -> i64 {
        self.fault.set(Some(fault));
        FAILED
    }

    /// # Safety
    /// It may be called only from code that `enter` is running, and used only until that code goes on.
    #[inline]
    pub unsafe fn interpreter<'i>(&self) -> &'i mut Interpreter<'i> {
        // SAFETY: `enter` has the interpreter to itself, and does not touch it until the code ends.
        unsafe { &mut *self.interpreter.get().cast() }
    }

    /// # Safety
    /// As for [`Machine::interpreter`].
    unsafe fn with_interpreter(&self, work: impl FnOnce(&mut Interpreter) -> Fallible<()>) -> i64 {
        // SAFETY: the caller promises it.
        let interpreter = unsafe { self.interpreter() };
        match catch_unwind(AssertUnwindSafe(|| work(interpreter))) {
            Ok(Ok(())) => FINISHED,
            Ok(Err(fault)) => self.fail(fault),
            Err(panic) => {
                self.panic.set(Some(panic));
                FAILED
            }
        }
    }
}

pub unsafe extern "C" fn interpret(machine: &Machine, node: &Handover, mut words: Words, depth: usize) -> i64 {
    let work = |interpreter: &mut Interpreter| {
        let mut frame = machine.frames.borrow_mut().pop().unwrap_or_default();
        if frame.len() < node.frame_length {
            frame.resize(node.frame_length, Value::Unit);
        }
        let mut starts = smallvec::SmallVec::<[Words; 8]>::new();
        for input in &node.inputs {
            starts.push(words);
            // SAFETY: the code has written each input.
            frame[input.local.0 as usize] = unsafe { input.shape.gather(&mut words) };
        }
        let result = interpreter.evaluate_part(&node.expr, &mut frame, depth)?;
        for (input, start) in node.inputs.iter().zip(&mut starts) {
            let value = std::mem::take(&mut frame[input.local.0 as usize]);
            if input.is_changed {
                // SAFETY: these are the words from which it was gathered.
                unsafe { input.shape.scatter(value, start) };
            }
        }
        node.own_locals.iter().for_each(|local| frame[local.0 as usize] = Value::Unit);
        machine.frames.borrow_mut().push(frame);
        // SAFETY: the code has said where the result goes.
        unsafe { node.result.scatter(result, &mut words) };
        Ok(())
    };
    // SAFETY: only generated code calls this.
    unsafe { machine.with_interpreter(work) }
}

/// Makes a call for which native code has no depth, stack or time left. The interpreter says which, or finds more stack.
pub unsafe extern "C" fn call_plainly(machine: &Machine, call: &PlainCall, mut words: Words, depth: usize) -> i64 {
    // SAFETY: only generated code calls this, and it has written the arguments and said where the result goes.
    let status = unsafe {
        machine.with_interpreter(|interpreter| {
            let arguments = call.parameters.iter().map(|shape| shape.gather(&mut words)).collect();
            call.result.scatter(interpreter.call_plainly(call.function, arguments, depth)?, &mut words);
            Ok(())
        })
    };
    if status == FAILED { FAILED } else { RETURNED }
}

/// Adds a call to the trail of the fault.
pub unsafe extern "C" fn note_call(machine: &Machine, (function, span): &(FunctionId, Span)) -> i64 {
    let Some(fault) = machine.fault.take() else { return FAILED };
    // SAFETY: only generated code calls this.
    unsafe {
        machine
            .with_interpreter(|interpreter| Err(called_from(fault, interpreter.program().function(*function), *span)))
    }
}

/// Says why the flag of the limits is set.
pub extern "C" fn stop(machine: &Machine, span: &Span) -> i64 {
    machine.limits.check().map_or_else(|fault| machine.fail(fault.at(*span)), |()| FAILED)
}

/// Adds packed items to a comprehension's list. They are given as an address and a number of bytes.
pub unsafe extern "C" fn append(
    machine: &Machine,
    (packing, span): &(&'static Packing, Span),
    list: &mut Value,
    &[first, bytes]: &[usize; 2],
) -> i64 {
    let Value::List(list) = list else { list.mistyped("a comprehension") };
    // SAFETY: the code has written that many.
    let words = unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(first), bytes / 8) };
    let appended =
        List::unshared(list, &machine.limits).and_then(|list| list.append_words(packing, words, &machine.limits));
    appended.map_or_else(|fault| machine.fail(fault.at(*span)), |()| FINISHED)
}

/// Prints Ints and Strings one after another, unless a String is so long that its copy must be charged to the limits.
/// Then it gives `DECLINED`.
pub unsafe extern "C" fn print(machine: &Machine, pieces: &Vec<Shape>, mut words: Words) -> i64 {
    let mut line = machine.line.borrow_mut();
    line.clear();
    for piece in pieces {
        // SAFETY: the code has written a word for each piece, which is the address of one that is boxed.
        let word = unsafe { *words.advance() };
        // SAFETY: as above.
        match matches!(piece, Shape::Boxed).then(|| unsafe { (*value_at(word)).as_str() }) {
            Some(text) if text.len() > MAX_PIECE_BYTES => return DECLINED,
            Some(text) => line.push_str(text),
            None => write!(line, "{word}").expect("a String takes any text"),
        }
    }
    // SAFETY: only generated code calls this.
    unsafe { machine.with_interpreter(|interpreter| interpreter.print(&line)) }
}

/// Starts a loop over a collection, past its first items, and gives the number of its cursor, from 1.
pub extern "C" fn open_cursor(machine: &Machine, span: &Span, collection: &Value, skipped: usize) -> i64 {
    if let Err(fault) = collection.check_listable() {
        return machine.fail(fault.at(*span));
    }
    let collection = Box::new(collection.clone());
    // SAFETY: the cursor keeps the box for longer than the items, and never changes it.
    let mut items = unsafe { std::mem::transmute::<Items<'_>, Items<'static>>(items_of(&collection)) };
    items.by_ref().take(skipped).for_each(drop);
    let mut cursors = machine.cursors.borrow_mut();
    cursors.push(Box::new(Cursor { items, _collection: collection, current: Value::Unit }));
    cursors.len() as i64
}

/// A string's characters take no allocation if they are ASCII.
fn items_of(collection: &Value) -> Items<'_> {
    let Value::String(text) = collection else { return collection.items() };
    Items::Other(Box::new(
        text.chars().map(|it| ascii_string(it as usize).cloned().unwrap_or_else(|| Value::string(it))),
    ))
}

/// Lends the next item until the call after this one, and gives whether there was any.
pub unsafe extern "C" fn next_item(machine: &Machine, cursor: usize, shape: &Shape, mut words: Words) -> i64 {
    let cursor = &mut machine.cursors.borrow_mut()[cursor - 1];
    let Some(item) = cursor.items.next() else { return 0 };
    cursor.current = item;
    // SAFETY: the code has made room for an item.
    unsafe { shape.lend(&cursor.current, &mut words) };
    1
}

/// Closes a cursor and those that were opened after it.
pub extern "C" fn close_cursor(machine: &Machine, cursor: usize) -> i64 {
    machine.cursors.borrow_mut().truncate(cursor - 1);
    FINISHED
}
