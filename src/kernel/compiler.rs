//! Makes kernels, and keeps them, because scripts call `solve` in loops.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Kernel, Subject};
use crate::diagnostic::{Diagnostic, Fallible};
use crate::encoding::{Codec, Shape, StateLayout};
use crate::interpreter::Interpreter;
use crate::ir::{Function, Model, Program};
use crate::limits::Limits;
use crate::options::Backend;
use crate::value::{Domain, ModelValue, Type, Value};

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
    stats: Vec<String>,
}

struct Kept {
    purpose: String,
    subject: std::mem::Discriminant<Subject<'static>>,
    kernel: Arc<Kernel>,
}

impl KernelCache {
    /// The lines for `--stats` about the kernels asked for since the last call: which back end ran each, and why.
    pub fn take_stats(&self) -> Vec<String> {
        std::mem::take(&mut self.shelf().stats)
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// All that building a kernel takes. An adapter may keep a clone, to build more in the middle of a search.
#[derive(Clone)]
pub struct Compiler {
    pub program: Arc<Program>,
    pub limits: Limits,
    pub backend: Backend,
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
        let (id, arguments) = match subject {
            Subject::States([model, ..]) | Subject::Genes(model) => (model.ty.id, Some(model.arguments.clone())),
            Subject::States([]) => return Err(Diagnostic::runtime("there is no state to start from")),
            Subject::RuleSet(id) => (id, None),
        };
        let model = self.program.model(id).clone();
        let kind = match subject {
            Subject::States(_) => std::mem::discriminant(&Subject::States(&[])),
            _ => std::mem::discriminant(&Subject::RuleSet(id)),
        };
        let values = arguments.as_ref().map(|arguments| &arguments.values);
        let found = self.cache.shelf().kept.iter().rev().find_map(|kept| {
            let is_same = kept.purpose == purpose
                && kept.subject == kind
                && Arc::ptr_eq(&kept.kernel.model, &model)
                && kept.kernel.arguments.as_ref().map(|arguments| &arguments.values) == values;
            is_same.then(|| kept.kernel.clone())
        });
        if let Some(kernel) = found {
            return Ok(kernel);
        }
        let layout = match subject {
            Subject::States(_) => StateLayout::new(model.state.iter().map(|variable| (variable.ty.clone(), None))),
            Subject::Genes(start) => self.genes(&model, start)?,
            Subject::RuleSet(_) => StateLayout::new(model.parameters.iter().map(|(_, ty)| (ty.clone(), None))),
        };
        let (program, codec) = (self.program.clone(), self.codec().clone());
        let kernel = Arc::new(Kernel { program, model, arguments, entries: entries(), layout, codec });
        let mut shelf = self.cache.shelf();
        if shelf.kept.len() == KEPT_KERNELS {
            shelf.kept.remove(0);
        }
        shelf.stats.push(format!("{}: interpreter", kernel.model.ty.name));
        shelf.kept.push(Kept { purpose: purpose.to_owned(), subject: kind, kernel: kernel.clone() });
        Ok(kernel)
    }

    fn genes(&self, model: &Model, start: &ModelValue) -> Fallible<StateLayout> {
        let mut variables = Vec::new();
        for variable in &model.state {
            let domain = variable.domain.expect("a problem's variables have domains");
            let shape = match Interpreter::new(&self.program, &self.limits).call(domain, Vec::new(), Some(start))? {
                Value::Domain(domain) if matches!(*domain, Domain::Reals { .. }) => {
                    Shape::Array(domain.length(), Arc::new(Shape::Float))
                }
                Value::Domain(domain) => Shape::Array(domain.length(), Arc::new(Shape::WORD)),
                _ if variable.ty == Type::Int => Shape::WORD,
                _ => return Err(Diagnostic::runtime("this is not a domain that can be searched").at(variable.span)),
            };
            variables.push((variable.ty.clone(), Some(shape)));
        }
        Ok(StateLayout::new(variables))
    }
}
