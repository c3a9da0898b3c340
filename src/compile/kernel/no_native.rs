//! Takes the place of `native` in a build without it. Neither type has a value.

use std::sync::Arc;

use crate::base::{Limits, Moment};
use crate::compile::encoding::{Codec, StateLayout};
use crate::compile::specialise::Units;

pub enum Code {}

impl Code {
    pub fn new(_: Units, _: &StateLayout, _: &Codec) -> Result<Arc<Code>, &'static str> {
        Err("this build has no native code")
    }

    pub fn unsupported(&self) -> Option<&'static str> {
        match *self {}
    }
}

pub enum Processor {}

impl Processor {
    pub fn new(code: &Arc<Code>, _: &Limits) -> Processor {
        match **code {}
    }

    pub fn last_load(&self) -> Moment {
        match *self {}
    }

    pub fn call(&mut self, _: usize, _: &[u64], _: &[u64], _: &mut Vec<u64>) -> Option<u64> {
        match *self {}
    }
}
