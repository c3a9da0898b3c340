//! Makes kernels, and keeps them, because scripts call `solve` in loops.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

use super::{Kernel, Subject, native, states};
use crate::analysis::Summaries;
use crate::base::{Backend, Diagnostic, Fallible, Limits, Pass, Sources, locked};
use crate::compile::encoding::{Codec, StateLayout};
use crate::compile::passes::{Note, Passes};
use crate::compile::planes::{self, Planes, Rewritten, States};
use crate::compile::shared::share;
use crate::compile::specialise::{Facts, Rules, StateFacts, TOO_LARGE, Unit, analyse, specialise};
use crate::language::ir::{Function, Program};
use crate::language::value::ModelValue;

/// How many kernels are kept. The one that has gone unused for longest makes room.
const KEPT_KERNELS: usize = 64;

/// The kernels of one workspace. Clones share them.
#[derive(Clone, Default)]
pub struct KernelCache {
    shelf: Arc<Mutex<Shelf>>,
    codec: Codec,
}

#[derive(Default)]
struct Shelf {
    /// The most recently used comes last.
    kept: Vec<Kept>,
    /// Those of the kernels that were used and then had to make room.
    stats: Vec<Stats>,
}

/// What `--stats` says of one kernel.
#[derive(PartialEq)]
struct Stats {
    heading: String,
    notes: Vec<Note>,
}

impl Stats {
    fn describe(self, sources: &Sources) -> String {
        self.notes.iter().fold(self.heading, |text, note| format!("{text}\n  {}", note.describe(sources)))
    }
}

struct Kept {
    purpose: String,
    is_of_genes: bool,
    /// What holds for each variable of every state that the kernel takes.
    state: Vec<StateFacts>,
    planes: Planes,
    kernel: Arc<Kernel>,
    /// Whether it was asked for since the statistics were last taken.
    was_used: bool,
}

impl Kept {
    fn take_stats(&mut self) -> Option<Stats> {
        std::mem::take(&mut self.was_used).then(|| Stats {
            heading: self.kernel.describe(self.kernel.repeated_calls.swap(0, Relaxed)),
            notes: self.kernel.notes.iter().cloned().chain(locked(&self.kernel.uses).drain(..)).collect(),
        })
    }

    fn takes(&self, start: &ModelValue) -> bool {
        self.state.iter().zip(&start.state).all(|(state, value)| state.facts.covers(&Facts::of_value(value)))
            && self.planes.takes(start)
    }
}

impl KernelCache {
    /// What `--stats` says of each kernel asked for since the last call: which back end ran it and why, and under
    /// that what the passes found.
    pub fn take_stats(&self, sources: &Sources) -> Vec<String> {
        let Shelf { kept, stats } = &mut *self.shelf();
        let all = stats.drain(..).chain(kept.iter_mut().filter_map(Kept::take_stats));
        all.map(|stats| stats.describe(sources)).collect()
    }

    fn put(&self, kept: Kept) -> Arc<Kernel> {
        let (mut shelf, kernel) = (self.shelf(), kept.kernel.clone());
        if shelf.kept.len() >= KEPT_KERNELS
            && let Some(stats) = shelf.kept.remove(0).take_stats().filter(|stats| !shelf.stats.contains(stats))
        {
            shelf.stats.push(stats);
        }
        shelf.kept.push(Kept { was_used: true, ..kept });
        kernel
    }

    fn take(&self, is_wanted: impl Fn(&Kept) -> bool) -> Option<Kept> {
        let kept = &mut self.shelf().kept;
        kept.iter().rposition(is_wanted).map(|place| kept.remove(place))
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        locked(&self.shelf)
    }
}

/// All that building a kernel takes. An adapter may keep a clone, to build more in the middle of a search.
#[derive(Clone)]
pub struct Compiler {
    pub program: Arc<Program>,
    pub limits: Limits,
    pub backend: Backend,
    /// The passes that are switched off.
    pub without: Vec<Pass>,
    pub cache: KernelCache,
}

impl Compiler {
    /// Reads and writes values as this compiler's kernels do.
    pub fn codec(&self) -> &Codec {
        &self.cache.codec
    }

    /// The kernel for these entry points, which are numbered from 0 in the order given. `entries` runs only if no
    /// kernel has been kept for this subject and `purpose`, so `purpose` must tell apart all that it could give.
    pub fn build(
        &self,
        purpose: &str,
        subject: Subject,
        entries: impl FnOnce() -> Vec<Function>,
    ) -> Fallible<Arc<Kernel>> {
        self.build_with_functions(purpose, subject, |_| entries())
    }

    /// The same, where `entries` may add functions to the kernel's own copy of the program.
    pub fn build_with_functions(
        &self,
        purpose: &str,
        subject: Subject,
        entries: impl FnOnce(&mut Program) -> Vec<Function>,
    ) -> Fallible<Arc<Kernel>> {
        let (id, instance) = match subject {
            Subject::States([model, ..]) | Subject::Game([model, ..]) | Subject::Genes(model) => {
                (model.ty.id, Some(model))
            }
            Subject::States([]) | Subject::Game([]) => {
                return Err(Diagnostic::runtime("there is no state to start from"));
            }
            Subject::RuleSet(id) => (id, None),
        };
        let (model, is_of_genes) = (self.program.model(id), matches!(subject, Subject::Genes(_)));
        let starts = subject.starts();
        let earlier = self.cache.take(|kept| {
            let Kernel { model: kept_model, arguments, backend, .. } = &*kept.kernel;
            (kept.purpose.as_str(), kept.is_of_genes, *backend) == (purpose, is_of_genes, self.backend)
                && Arc::ptr_eq(kept_model, model)
                && arguments.as_ref().zip(instance).is_none_or(|(ours, theirs)| {
                    Arc::ptr_eq(ours, &theirs.arguments) || ours.values == theirs.arguments.values
                })
        });
        let earlier = match earlier {
            Some(kept) if starts.iter().all(|start| kept.takes(start)) => return Ok(self.cache.put(kept)),
            other => other,
        };

        let passes = Passes::without(&self.without);
        let mut program = Program::clone(&self.program);
        let entries = entries(&mut program);
        let program = Arc::new(program);
        let rules = Rules { program: &program, model, instance, limits: &self.limits, passes: &passes };
        let mut state = states::initial_facts(rules, subject)?;
        // Leaving room for more starts keeps a loop over many from compiling for each.
        for (state, earlier) in state.iter_mut().zip(earlier.iter().flat_map(|kept| &kept.state)) {
            state.facts = earlier.facts.widen(&state.facts).bounded(&state.bounds);
        }
        let all_starts = [earlier.as_ref().map_or(&[][..], |kept| kept.planes.starts()), starts].concat();
        let (units, layout, planes) = match on_planes(rules, &entries, subject, &all_starts, &mut state)? {
            Some(on_planes) => on_planes,
            None => {
                let (units, planes) = (analysed_units(rules, &entries, subject, &mut state)?, Planes::default());
                (units, states::layout(rules, subject, &state, &planes)?, planes)
            }
        };
        let unsupported = units.iter().find_map(|unit| unit.unsupported);
        let code = match self.backend {
            Backend::Native => native::Code::new(units, &layout, self.codec()),
            Backend::Interpreter => Err("it was asked for"),
        };
        let kernel = Arc::new(Kernel {
            program: program.clone(),
            model: model.clone(),
            arguments: instance.map(|model| model.arguments.clone()),
            entries,
            layout,
            codec: self.codec().clone(),
            backend: self.backend,
            code,
            unsupported,
            notes: passes.into_notes(),
            uses: Mutex::default(),
            repeated_calls: 0.into(),
        });
        Ok(self.cache.put(Kept { purpose: purpose.to_owned(), is_of_genes, state, planes, kernel, was_used: true }))
    }
}

/// The analysed code of each entry point and the layout, if boards are better as planes. `state` then grows to cover
/// all that the model's moves can reach. The planes have room for all of `starts`, which include the subject's.
fn on_planes(
    rules: Rules,
    entries: &[Function],
    subject: Subject,
    starts: &[ModelValue],
    state: &mut [StateFacts],
) -> Fallible<Option<(Vec<Unit>, StateLayout, Planes)>> {
    if subject.starts().is_empty() || !planes::may_have_boards(rules) {
        return Ok(None);
    }
    let mut facts = state.to_vec();
    analysed_units(rules, &[], subject, &mut facts)?;
    let states = States { starts, facts: &facts, ends_at_terminal: matches!(subject, Subject::Game(_)) };
    let notes = rules.passes.mark();
    let Some(Rewritten { program, model, entries, planes }) = planes::rewrite(rules, states, entries) else {
        return Ok(None);
    };
    let rewritten = Rules { program: &program, model: &model, ..rules };
    let mut units = specialised(rewritten, &entries);
    if units.iter().any(|unit| unit.unsupported == Some(TOO_LARGE)) {
        rules.passes.forget_findings_since(notes);
        rules.passes.stopped(Pass::Planes, model.span, "the code would be too large");
        return Ok(None);
    }
    state.clone_from_slice(&facts);
    // The new rules reach the states that the written ones do, so each entry point can be analysed alone.
    for (place, (variable, state)) in model.state.iter().zip(&mut facts).enumerate() {
        let known = if planes.board(place).is_some() { Facts::of_type(&variable.ty) } else { state.facts.clone() };
        *state = StateFacts { facts: known.clone(), bounds: known };
    }
    units.chunks_mut(1).try_for_each(|unit| analyse(unit, &mut facts.clone(), rules.limits))?;
    Ok(Some((units, states::layout(rules, subject, state, &planes)?, planes)))
}

fn specialised(rules: Rules, entries: &[Function]) -> Vec<Unit> {
    let shared = share(rules, entries);
    let rules = shared.as_ref().map_or(rules, |(program, model)| Rules { program, model, ..rules });
    entries.iter().map(|entry| specialise(rules, entry)).collect()
}

/// The analysed code of each entry point. `state` grows to cover all that they and the model's moves can reach.
fn analysed_units(
    rules: Rules,
    entries: &[Function],
    subject: Subject,
    state: &mut [StateFacts],
) -> Fallible<Vec<Unit>> {
    let every_move = (!subject.starts().is_empty()).then(|| states::every_move(rules));
    let mut units = specialised(rules, entries);
    units.extend(every_move.iter().map(|entry| specialise(rules, entry)));
    // Nothing is known of what the interpreter does where native code cannot follow.
    let mut summaries = Summaries::new(rules.program, rules.model, &[]);
    let is_unknown =
        |(entry, unit): (&Function, &Unit)| unit.unsupported.is_some() && summaries.emits_state(&entry.body);
    if entries.iter().chain(&every_move).zip(&units).any(is_unknown) {
        state.iter_mut().for_each(|state| state.facts = state.bounds.clone());
    }
    analyse(&mut units, state, rules.limits)?;
    units.truncate(entries.len());
    Ok(units)
}
