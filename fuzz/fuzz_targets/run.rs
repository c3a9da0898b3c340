//! Runs whatever the checker accepts, briefly. A panic here usually means that a type was wrong.

#![no_main]

use std::sync::Arc;
use std::time::Duration;

use nimply::{Host, Options, OutputKind, Workspace};

struct Silent;

impl Host for Silent {
    fn output(&self, _kind: OutputKind, _text: &str) {}
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = Options::default();
    options.time_limit = Some(Duration::from_millis(30));
    options.memory_limit = Some(1 << 30);
    options.threads = Some(1);
    let _ = Workspace::new(options, Arc::new(Silent)).run_file("fuzz.game", bytes, None);
});
