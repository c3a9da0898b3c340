//! Feeds any bytes through the decoder, the lexer, the parser and the checker. None may panic or hang.

#![no_main]

use std::sync::Arc;

use nimply::{Host, Options, OutputKind, Workspace};

struct Silent;

impl Host for Silent {
    fn output(&self, _kind: OutputKind, _text: &str) {}
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for message in Workspace::new(Options::default(), Arc::new(Silent)).check_file("fuzz.game", bytes, None) {
        assert!(!message.to_string().is_empty());
    }
});
