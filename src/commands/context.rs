//! What a command may use, and the bridge over which the interpreter reaches commands.

use std::any::{Any, TypeId};
use std::cmp::Ordering;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::{COMMANDS, Invocation, advice};
use crate::diagnostic::{Diagnostic, Fallible, Fault, Sources, Span};
use crate::host::{Host, Message, OutputKind};
use crate::interpreter::{Effects, Interpreter};
use crate::ir::Program;
use crate::kernel::{Compiler, KernelCache};
use crate::limits::{Advice, Limits, core_count, most_threads};
use crate::options::Options;
use crate::report;
use crate::value::{Position, Search, Type, Value};

/// What commands keep between calls and between inputs, such as compiled rules and tables: one value of each type.
#[derive(Default)]
pub struct Caches(HashMap<TypeId, Box<dyn Any + Send>>);

impl Caches {
    pub fn get<T: Any + Default + Send>(&mut self) -> &mut T {
        let kept = self.0.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        kept.downcast_mut().expect("a cache is filed under its own type")
    }
}

pub struct Context<'a> {
    pub program: &'a Arc<Program>,
    pub limits: &'a Limits,
    pub options: &'a Options,
    pub host: &'a dyn Host,
    pub sources: &'a Sources,
    /// The path of each source that is a file, by the source's base offset.
    pub paths: &'a HashMap<u32, PathBuf>,
    /// They are emptied after an input that ran out of memory or was stopped.
    pub caches: &'a mut Caches,
    /// The warnings and lines of statistics already given, which a loop would otherwise repeat.
    pub said: std::collections::HashSet<String>,
    /// The value last shown, with its type.
    pub last_shown: Option<(Value, Type)>,
    /// Whether top-level values are only kept in `last_shown`.
    pub is_quiet: bool,
}

impl<'a> Context<'a> {
    /// An interpreter for pure code: rules, `show:` and move names.
    pub fn interpreter(&self) -> Interpreter<'a> {
        Interpreter::new(self.program, self.limits)
    }

    /// What makes a model's rules ready for an engine.
    pub fn compiler(&mut self) -> Compiler {
        let cache = self.caches.get::<KernelCache>().clone();
        Compiler { program: self.program.clone(), limits: self.limits.clone(), backend: self.options.backend, cache }
    }

    /// The threads that a search may use.
    pub fn threads(&self, search: Option<&Search>) -> usize {
        let setting = search.and_then(|search| search.get("threads")).map(|threads| threads.as_int() as usize);
        setting.or(self.options.threads).unwrap_or_else(core_count).clamp(1, most_threads())
    }

    pub fn seed(&self, search: Option<&Search>) -> i64 {
        search.and_then(|search| search.get("seed")).map_or(self.options.seed, Value::as_int)
    }

    /// Writes text that is not a result, such as a trace.
    pub fn print(&self, text: &str) {
        self.host.output(OutputKind::Printed, text);
    }

    /// Gives a warning, once for each input.
    pub fn warn(&mut self, warning: Fault) {
        if self.said.insert(format!("{:?} {}", warning.span, warning.message)) {
            self.host.warn(&Message::new(warning, self.sources));
        }
    }

    /// Gives a line for `--stats`, once for each input, such as which back end ran a model and why.
    pub fn stats(&mut self, line: impl FnOnce() -> String) {
        if self.options.stats {
            let line = line();
            if self.said.insert(line.clone()) {
                self.host.output(OutputKind::Stats, &line);
            }
        }
    }

    /// Shows a value as a top-level expression does. A command that is stopped shows what it has before it fails.
    pub fn show(&mut self, value: &Value, ty: &Type) -> Fallible<()> {
        let text = match value {
            Value::Answer(_) if self.options.json && self.limits.check().is_err() => {
                report::json(value, ty, &Limits::default())?.to_string()
            }
            _ if self.options.json => report::json(value, ty, self.limits)?.to_string(),
            Value::Model(model) => self.interpreter().display(model)?,
            Value::Position(position) if !position.is_canonical => {
                let explain = |this: &mut Self| this.with_positions(|solver| solver.explain(position));
                report::position::explained(&self.advising(advice::POSITIONS, false, explain)?)
            }
            other => crate::library::text(other, self.limits)?,
        };
        self.host.output(OutputKind::Result, &text);
        Ok(())
    }

    /// Does `work`, in which reaching a limit gives `advice`, unless one call of the rules is to blame, or a loop of
    /// the script by which brief work `is_repeated`.
    fn advising<T>(
        &mut self,
        advice: Advice,
        is_repeated: bool,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let limits = self.limits;
        let (began, outer) = (limits.now(), limits.advise(advice));
        let outcome = work(self).map_err(|fault| {
            if limits.is_rule_to_blame() {
                limits.advise(Advice::RULE);
            } else if is_repeated && !limits.has_run_long(began) {
                limits.advise(Advice { time: advice::REPEATED, ..advice });
            }
            limits.with_present_advice(fault)
        });
        limits.advise(outer);
        outcome
    }

    /// Reads a file that the program names at `span`.
    pub fn read_file(&self, path: &str, span: Span) -> Fallible<Vec<u8>> {
        let from: Option<&Path> =
            self.sources.find(span).and_then(|source| Some(self.paths.get(&source.base)?.as_path()));
        let (_, bytes) = self
            .host
            .read_file(path, from)
            .map_err(|why| Diagnostic::runtime(format!("cannot read `{path}`: {why}")))?;
        Ok(bytes)
    }
}

impl Effects for Context<'_> {
    fn command(&mut self, command: usize, arguments: &[Option<Value>], result: &Type, span: Span) -> Fallible<Value> {
        let command = COMMANDS[command];
        let began = self.options.stats.then(Instant::now);
        let advice = advice::for_command(command.signature.name, arguments.first().and_then(Option::as_ref));
        let is_repeated = !self.caches.get::<CalledPlaces>().0.insert(span);
        let outcome =
            self.advising(advice, is_repeated, |this| (command.run)(this, &Invocation { arguments, result, span }));
        self.limits.end_progress(|| self.host.progress(None));
        if let Some(began) = began {
            self.caches.get::<Timings>().record(command.signature.name, span, began.elapsed());
        }
        outcome
    }

    fn compare(&mut self, left: &Position, right: &Position) -> Fallible<Option<Ordering>> {
        self.advising(advice::POSITIONS, false, |this| this.with_positions(|solver| solver.compare(left, right)))
    }

    fn print(&mut self, text: &str) {
        Context::print(self, text);
    }

    fn show(&mut self, value: Value, ty: &Type) -> Fallible<()> {
        if !self.is_quiet {
            Context::show(self, &value, ty)?;
            if self.options.figures {
                super::draw::illustrate(self, &value, ty)?;
            }
        }
        self.last_shown = Some((value, ty.clone()));
        Ok(())
    }
}

/// The places from which a command has been called.
#[derive(Default)]
struct CalledPlaces(rustc_hash::FxHashSet<Span>);

/// For `--stats`: the calls and the time of each command, by the place where it is written.
#[derive(Default)]
struct Timings(std::collections::BTreeMap<(Span, &'static str), (u64, std::time::Duration)>);

impl Timings {
    fn record(&mut self, name: &'static str, span: Span, time: std::time::Duration) {
        let (calls, total) = self.0.entry((span, name)).or_default();
        *calls += 1;
        *total += time;
    }
}

impl Context<'_> {
    /// Gives the statistics of the commands that have run.
    pub fn report_timings(&mut self) {
        for line in self.caches.get::<KernelCache>().take_stats() {
            self.stats(|| line);
        }
        for ((span, name), (calls, time)) in std::mem::take(self.caches.get::<Timings>()).0 {
            let Some(source) = self.sources.find(span) else { continue };
            let calls = if calls == 1 { String::new() } else { format!(" in {} calls", crate::value::grouped(calls)) };
            let place = format!("{}:{}", source.name, source.line_and_column(span).0);
            self.host
                .output(OutputKind::Stats, &format!("{name} at {place}: {:.1} ms{calls}", time.as_secs_f64() * 1e3));
        }
    }
}
