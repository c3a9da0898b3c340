//! What the lab asks about a value that it has had evaluated.

use super::{Evaluated, Workspace};
use crate::base::{Error, Fallible, Limits};
use crate::command::DrawOptions;
use crate::language::ir::Program;
use crate::picture::Picture;
use crate::subjects::draw;

impl Workspace {
    /// The value of an expression in which `it` stands for this one, and nothing else is declared.
    pub(crate) fn evaluate_on(&self, (value, ty): &Evaluated, text: &str) -> Result<Evaluated, Error> {
        let mut scratch = self.emptied();
        scratch.checker.remember("it", value.clone(), ty.clone());
        scratch.evaluate(text)
    }

    /// What `draw` would write of a value that it accepts.
    pub(crate) fn picture(&mut self, (value, ty): &Evaluated, blank: bool) -> Result<Picture, Error> {
        let options = DrawOptions { blank, ..DrawOptions::default() };
        self.with_context(|context| draw::picture(context, value, ty, &options))
    }

    /// Lends `work` the program, for running rules that no expression can name.
    pub(crate) fn with_rules<T>(&mut self, work: impl FnOnce(&Program, &Limits) -> Fallible<T>) -> Result<T, Error> {
        self.with_context(|context| work(context.program, context.limits))
    }
}
