//! Takes the place of a script's native code in a build without any. The type has no value.

use crate::base::{Fallible, Limits, Options, Sources};
use crate::language::interpreter::{Accelerator, Interpreter, LoopSite, Rest};
use crate::language::ir::{Function, FunctionId, Program};
use crate::language::value::Value;

pub enum ScriptCode {}

impl ScriptCode {
    pub fn new(_: &Program, _: &Function, _: &Limits, _: &Options) -> Option<ScriptCode> {
        None
    }

    pub fn stats(&self, _: &Sources) -> Vec<String> {
        match *self {}
    }
}

impl Accelerator for ScriptCode {
    fn takes_call(&self, _: FunctionId) -> bool {
        match *self {}
    }

    fn call(&self, _: &mut Interpreter, _: FunctionId, _: Vec<Value>) -> Fallible<Value> {
        match *self {}
    }

    fn takes_loop(&self, _: LoopSite) -> bool {
        match *self {}
    }

    fn finish_loop(&self, _: &mut Interpreter, _: LoopSite, _: Rest, _: &mut Value) -> Fallible<Option<Value>> {
        match *self {}
    }
}
