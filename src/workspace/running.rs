//! Running a checked input, and keeping its declarations only if it succeeds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Prepared, Workspace};
use crate::commands::{Caches, Context};
use crate::diagnostic::Fallible;
use crate::host::{Host, Message, OutputKind};
use crate::interpreter::Interpreter;
use crate::ir::Program;
use crate::limits::{Limits, Progress};
use crate::value::{Type, Value};

impl Workspace {
    /// Runs an input, and gives its last result, which is not shown if it `is_quiet`.
    pub(super) fn execute(
        &mut self,
        prepared: Prepared,
        is_quiet: bool,
        limits: &Limits,
    ) -> Fallible<Option<(Value, Type)>> {
        let Prepared { checker, checked, imports } = prepared;
        // Even after a failure, no later input may reuse the numbers under which these rules have been cached.
        self.checker.program = checker.program.clone();
        let program = Arc::new(checker.program.clone());
        let host = self.host.clone();
        for script in &checked.imports {
            self.in_context(&program, &Importing(&*host), limits, |context| {
                Interpreter::new(&program, limits).run_script(script, Vec::new(), context)
            })?;
        }
        let arguments = checked.variables_before.iter().map(|variable| self.variables[variable].clone()).collect();
        let (variables, last) = self.in_context(&program, &*host, limits, |context| {
            context.is_quiet = is_quiet;
            let variables = Interpreter::new(&program, limits).run_script(&checked.script, arguments, context)?;
            Ok((variables, context.last_shown.take()))
        })?;
        self.variables = checked.variables_after.into_iter().zip(variables.as_tuple().iter().cloned()).collect();
        self.checker = checker;
        self.imports.extend(imports);
        Ok(last)
    }

    /// Lends `work` what a command has, under the usual limits.
    #[cfg(feature = "lab")]
    pub(crate) fn with_context<T>(
        &mut self,
        work: impl FnOnce(&mut Context) -> Fallible<T>,
    ) -> Result<T, crate::host::Error> {
        let (program, host) = (Arc::new(self.checker.program.clone()), self.host.clone());
        self.limited(|this, limits| this.in_context(&program, &*host, limits, work))
            .map_err(|fault| self.error(vec![fault]))
    }

    fn in_context<T>(
        &mut self,
        program: &Arc<Program>,
        host: &dyn Host,
        limits: &Limits,
        work: impl FnOnce(&mut Context) -> Fallible<T>,
    ) -> Fallible<T> {
        let Workspace { options, sources, paths, caches, .. } = self;
        let (said, last_shown) = Default::default();
        let mut context =
            Context { program, limits, options, host, sources, paths, caches, said, last_shown, is_quiet: false };
        let result = work(&mut context);
        context.report_timings();
        if result.as_ref().is_err_and(|fault| fault.is_stop()) {
            self.caches = Caches::default();
        }
        result
    }
}

/// The host of an imported file, which may read but neither shows nor writes anything.
struct Importing<'a>(&'a dyn Host);

impl Host for Importing<'_> {
    fn output(&self, kind: OutputKind, text: &str) {
        if kind == OutputKind::Stats {
            self.0.output(kind, text);
        }
    }

    fn warn(&self, warning: &Message) {
        self.0.warn(warning);
    }

    fn progress(&self, progress: Option<&Progress>) {
        self.0.progress(progress);
    }

    fn read_file(&self, path: &str, from: Option<&Path>) -> Result<(PathBuf, Vec<u8>), String> {
        self.0.read_file(path, from)
    }

    fn write_picture(&self, _path: &str, _bytes: &[u8]) -> Result<(), String> {
        Ok(())
    }
}
