//! Runs a script's hot loops and functions as native code.
//!
//! The interpreter tells of each round and each call, and once one has come often enough it is compiled and entered, in
//! the middle of a loop if need be. Numbers and small tuples live in registers. Everything else is the interpreter's own
//! `Value`, so the two pass control back and forth without converting anything: a node that has no instructions, or
//! whose guard misses, is evaluated by the interpreter in its place. Effects therefore happen once and in order, and
//! every diagnostic is the interpreter's own.
//!
//! `region`, `survey` and `parameters` prepare the IR, `lower` writes the code, `assembly` loads it, and `machine`, `runtime` and `memo`
//! hold what it calls.

mod assembly;
mod lower;
mod machine;
mod memo;
mod parameters;
mod region;
mod runtime;
mod shape;
mod survey;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use assembly::{Assembly, MAX_NODES, size_if_compilable};
use machine::{EntryPoint, Machine};
use region::Region;
use rustc_hash::FxHashMap;
use shape::{MOVE, Shape, Words, address_of};

use crate::analysis::{Effect, jumps};
use crate::base::{Backend, Fallible, Limits, Options, Pass, Sources, Span, grouped};
use crate::language::interpreter::{Accelerator, Interpreter, LoopSite, Rest};
use crate::language::ir::{Expr, ExprKind, Function, FunctionId, Local, Program};
use crate::language::value::{Type, Value};

/// Compiling a node takes about as long as interpreting it this many times.
const HOT_AFTER: usize = 1000;
/// Without warming up, code is compiled after so few rounds that it is still entered in the middle of a loop.
const HOT_AT_ONCE: usize = 1;
/// Building this many items of a list counts as a round of the loops around it.
const ITEMS_PER_ROUND: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Site {
    Function(FunctionId),
    /// By the address of its node, its clause and whether it counts.
    Loop(usize, usize, bool),
}

enum Heat {
    /// The rounds or calls so far, and the built items when it was first met.
    Warming(usize, usize),
    Compiled(Rc<Entry>),
    Refused,
}

/// A way into compiled code.
struct Entry {
    code: EntryPoint,
    /// The locals that the first inputs come from and go back to.
    locals: Vec<Local>,
    inputs: Vec<Shape>,
    result: Shape,
    word_count: usize,
}

enum Ending {
    Returned(Value),
    /// With the inputs as the code left them.
    Finished(Vec<Value>),
}

/// The native code of one script.
pub struct ScriptCode<'a> {
    program: &'a Program,
    script: &'a Function,
    hot_after: usize,
    machine: Rc<Machine>,
    sites: RefCell<FxHashMap<Site, Heat>>,
    /// It is made when something is first hot, and `can_compile` is false once it has failed.
    assembly: OnceCell<Option<RefCell<Assembly>>>,
    can_compile: Cell<bool>,
    /// How many items the interpreter has put in lists such as `reversed(0..<n)`, only for native code to loop over them.
    /// Compiled, the loop around that one would not build them.
    built_items: Cell<usize>,
    /// What became of each hot loop and function.
    outcomes: RefCell<Vec<(Span, String)>>,
}

impl<'a> ScriptCode<'a> {
    /// There is none if the options ask for the interpreter.
    pub fn new(
        program: &'a Program,
        script: &'a Function,
        limits: &Limits,
        options: &Options,
    ) -> Option<ScriptCode<'a>> {
        (options.backend == Backend::Native).then(|| ScriptCode {
            program,
            script,
            hot_after: if options.without.contains(&Pass::WarmUp) { HOT_AT_ONCE } else { HOT_AFTER },
            machine: Rc::new(Machine::new(limits)),
            sites: RefCell::default(),
            assembly: OnceCell::new(),
            can_compile: true.into(),
            built_items: Cell::new(0),
            outcomes: RefCell::default(),
        })
    }

    /// For `--stats`: what became of each hot loop and function, with its place.
    pub fn stats(&self, sources: &Sources) -> Vec<String> {
        let mut lines = self.outcomes.take();
        if let Some(Some(assembly)) = self.assembly.get().filter(|_| self.can_compile.get()) {
            let functions: Vec<_> = assembly.borrow().functions().map(|id| self.program.function(id)).collect();
            lines.extend(
                functions.iter().map(|function| (function.span, format!("`{}` ran as native code", function.name))),
            );
        }
        lines.sort();
        lines.dedup();
        let placed = |(span, line): (Span, String)| {
            sources.find(span).map(|source| format!("{}:{}: {line}", source.name, source.line_and_column(span).0))
        };
        lines.into_iter().filter_map(placed).collect()
    }

    /// Counts a round or a call, and gives whether there is code for it.
    fn is_hot(&self, site: Site, compile: impl FnOnce() -> Option<Entry>) -> bool {
        let mut sites = self.sites.borrow_mut();
        let heat = sites.entry(site).or_insert(Heat::Warming(0, self.built_items.get()));
        match heat {
            Heat::Warming(count, items)
                if *count + (self.built_items.get() - *items) / ITEMS_PER_ROUND < self.hot_after =>
            {
                *count += 1
            }
            Heat::Warming(..) => *heat = compile().map_or(Heat::Refused, |entry| Heat::Compiled(Rc::new(entry))),
            Heat::Compiled(_) | Heat::Refused => {}
        }
        matches!(heat, Heat::Compiled(_))
    }

    fn compile(
        &self,
        (name, span): (&str, Span),
        code: &Expr,
        compile: impl FnOnce(&mut Assembly) -> Option<EntryPoint>,
    ) -> Option<EntryPoint> {
        let refuse = |reason: &str| {
            self.outcomes.borrow_mut().push((span, format!("{name} ran in the interpreter, because {reason}")));
            None
        };
        if survey::size(code, MAX_NODES).is_none() {
            return refuse(&format!("it has more than {} operations", grouped(MAX_NODES)));
        }
        if size_if_compilable(code).is_none() || leaves_outer_loop(code) {
            return refuse("of where it has a `break`, a `continue` or a `return`");
        }
        let assembly = self.assembly.get_or_init(|| Assembly::new(&self.machine).map(RefCell::new));
        let entry = assembly.as_ref().filter(|_| self.can_compile.get()).and_then(|it| compile(&mut it.borrow_mut()));
        self.can_compile.set(entry.is_some());
        entry.or_else(|| refuse("no native code could be made"))
    }

    fn entry(&self, site: Site) -> Rc<Entry> {
        match self.sites.borrow().get(&site) {
            Some(Heat::Compiled(entry)) => entry.clone(),
            _ => unreachable!("only what is hot is entered"),
        }
    }
}

/// Whether the clauses of a comprehension hold a `break` or a `continue`, which is that of a loop around it.
fn leaves_outer_loop(code: &Expr) -> bool {
    matches!(code.kind, ExprKind::Fold(_))
        && jumps(code)
        && code.contains(&mut |part| matches!(Effect::of(part), Effect::LeavesLoop))
}

fn site_of(site: LoopSite) -> Site {
    Site::Loop(std::ptr::from_ref(site.expr).addr(), site.clause, site.is_counted)
}

impl Entry {
    fn new<'t>(code: EntryPoint, locals: Vec<Local>, inputs: impl Iterator<Item = &'t Type>, result: &Type) -> Entry {
        let (inputs, result): (Vec<Shape>, Shape) = (inputs.map(Shape::of).collect(), Shape::of(result));
        let word_count = inputs.iter().chain([&result]).map(|shape| shape.leaves().len()).sum();
        Entry { code, locals, inputs, result, word_count }
    }

    fn run(&self, machine: &Machine, interpreter: &mut Interpreter, inputs: Vec<Value>) -> Fallible<Ending> {
        let mut boxes = vec![Value::Unit; self.word_count];
        let first_box = boxes.as_mut_ptr();
        let mut words: Vec<i64> =
            (0..self.word_count).map(|place| address_of(first_box.wrapping_add(place)) + MOVE).collect();
        let mut start = Words(words.as_mut_ptr());
        let mut end = start;
        // SAFETY: there is a word and a box for each leaf, and the code was compiled for these shapes and this machine.
        unsafe {
            self.inputs.iter().zip(inputs).for_each(|(shape, value)| shape.scatter(value, &mut end));
            Ok(match machine.enter(interpreter, self.code, start)? {
                true => Ending::Returned(self.result.gather(&mut end)),
                false => Ending::Finished(self.inputs.iter().map(|shape| shape.gather(&mut start)).collect()),
            })
        }
    }
}

impl Accelerator for ScriptCode<'_> {
    fn takes_call(&self, id: FunctionId) -> bool {
        self.is_hot(Site::Function(id), || {
            let function = self.program.function(id).running();
            let name = (&*format!("`{}`", function.name), function.span);
            let code = self.compile(name, &function.body, |assembly| assembly.compile_function(self.program, id))?;
            Some(Entry::new(code, Vec::new(), function.locals[..function.parameters].iter(), &function.result))
        })
    }

    fn call(&self, interpreter: &mut Interpreter, function: FunctionId, arguments: Vec<Value>) -> Fallible<Value> {
        match self.entry(Site::Function(function)).run(&self.machine, interpreter, arguments)? {
            Ending::Returned(result) => Ok(result),
            Ending::Finished(_) => unreachable!("a function has a result"),
        }
    }

    fn takes_loop(&self, site: LoopSite) -> bool {
        self.is_hot(site_of(site), || {
            let function = site.function.map_or(self.script, |id| self.program.function(id)).running();
            let mut region = Region::new(site, &function.locals, &function.result);
            let name = ("the loop", site.expr.span);
            let code = self
                .compile(name, &region.code.clone(), |assembly| assembly.compile_region(self.program, &mut region))?;
            self.outcomes.borrow_mut().push((site.expr.span, "the loop ran as native code".to_owned()));
            let mut locals: Vec<Local> = region.inputs.iter().map(|(local, _)| *local).collect();
            locals.truncate(locals.len() - Region::ADDED_INPUTS);
            let types = region.inputs.iter().map(|(local, _)| &region.locals[local.0 as usize]);
            Some(Entry::new(code, locals, types, &region.result))
        })
    }

    fn finish_loop(
        &self,
        interpreter: &mut Interpreter,
        site: LoopSite,
        rest: Rest,
        total: &mut Value,
    ) -> Fallible<Option<Value>> {
        let entry = self.entry(site_of(site));
        if let (Rest::Items(Value::List(list), _), ExprKind::Intrinsic(..)) =
            (&rest, &site.expr.operands()[site.clause].kind)
        {
            self.built_items.set(self.built_items.get() + list.len());
        }
        let shared = entry.locals.iter().map(|local| std::mem::take(interpreter.local_mut(*local)));
        let inputs = shared.chain(Region::progress(rest, std::mem::take(total))).collect();
        let mut outputs = match entry.run(&self.machine, interpreter, inputs)? {
            Ending::Returned(returned) => return Ok(Some(returned)),
            Ending::Finished(outputs) => outputs,
        };
        *total = Region::total(&mut outputs);
        entry.locals.iter().zip(outputs).for_each(|(local, value)| *interpreter.local_mut(*local) = value);
        Ok(None)
    }
}
