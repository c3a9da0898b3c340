//! Standard output. A screen gets each piece at once, and a pipe or a file gets blocks.
//!
//! What is gathered goes out when the block is full, before a wait for input, before anything goes to standard error,
//! and on every way out of the process. Failing those, a thread lets it out after a moment, so nobody who reads along
//! has to wait for a search or a long loop to end.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use super::input::reason;
use super::render::render;
use super::style::Look;
use crate::base::{Diagnostic, Message, Severity, Sources, locked};

const BLOCK_BYTES: usize = 64 << 10;
/// The longest that output is held back.
const MOMENT: Duration = Duration::from_millis(20);
/// How long a forced exit waits for a reader that is not reading.
const LAST_WAIT: Duration = Duration::from_secs(1);

/// It has its full size from its first use, so that no allocation can fail while it is locked.
static BLOCK: Mutex<Vec<u8>> = Mutex::new(Vec::new());
/// What stands on a screen after the last line end.
static UNFINISHED_LINE: Mutex<String> = Mutex::new(String::new());
static IS_SCREEN: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
/// Set once the process is on its way out, after which nothing waits for standard output.
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

pub fn write(pieces: &[&str]) {
    let Some(flusher) = flusher() else {
        let text = pieces.concat();
        if *IS_SCREEN {
            note_on_screen(&text);
        }
        return send(text.as_bytes());
    };
    let mut block = locked(&BLOCK);
    if block.is_empty() {
        flusher.unpark();
    }
    for piece in pieces.iter().map(|piece| piece.as_bytes()) {
        if block.len() + piece.len() > BLOCK_BYTES {
            send(&block);
            block.clear();
            flusher.unpark();
        }
        if piece.len() > BLOCK_BYTES { send(piece) } else { block.extend_from_slice(piece) }
    }
}

pub fn flush() {
    if !IS_CLOSED.load(Relaxed) {
        send_block();
    }
}

fn send_block() {
    let mut block = locked(&BLOCK);
    if !block.is_empty() {
        send(&block);
        block.clear();
    }
}

/// Flushes for the last time, from any thread, without hanging on a pipe that is full.
pub fn flush_before_exit() {
    const POLL_INTERVAL: Duration = Duration::from_millis(5);
    // The thread does it, so that this one neither blocks nor allocates.
    for _ in 0..LAST_WAIT.as_millis() / POLL_INTERVAL.as_millis() {
        if IS_CLOSED.load(Relaxed) || BLOCK.try_lock().is_ok_and(|block| block.is_empty()) {
            break;
        }
        thread::sleep(POLL_INTERVAL);
    }
    IS_CLOSED.store(true, Relaxed);
}

/// Flushes when its function returns or unwinds.
pub struct FlushOnDrop;

impl Drop for FlushOnDrop {
    fn drop(&mut self) {
        // If another thread has failed to write, this waits for it to end the process with that error.
        send_block();
    }
}

pub fn take_unfinished_line() -> String {
    std::mem::take(&mut locked(&UNFINISHED_LINE))
}

pub fn end_line_on_screen() {
    if !take_unfinished_line().is_empty() {
        send(b"\n");
    }
}

fn note_on_screen(text: &str) {
    let mut line = locked(&UNFINISHED_LINE);
    match text.rsplit_once('\n') {
        Some((_, rest)) => rest.clone_into(&mut line),
        None => line.push_str(text),
    }
}

/// The thread that flushes a moment after it is woken. Without one, nothing is held back.
fn flusher() -> Option<&'static Thread> {
    static FLUSHER: OnceLock<Option<Thread>> = OnceLock::new();
    let start = || {
        let block = Vec::with_capacity(BLOCK_BYTES);
        *locked(&BLOCK) = block;
        let keep_flushing = || loop {
            thread::park();
            thread::sleep(MOMENT);
            flush();
        };
        thread::Builder::new().spawn::<_, ()>(keep_flushing).ok().map(|handle| handle.thread().clone())
    };
    FLUSHER.get_or_init(|| if *IS_SCREEN { None } else { start() }).as_ref()
}

/// A reader that has seen enough ends the process quietly.
fn send(bytes: &[u8]) {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Ok(()) => {}
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        Err(error) => {
            IS_CLOSED.store(true, Relaxed);
            let fault = Diagnostic::runtime(format!("cannot write the output: {}", reason(error)));
            let text = render(&Message::new(fault, &Sources::default()), Look::of(&io::stderr()));
            let _ = writeln!(io::stderr(), "{text}");
            super::exit(Severity::Runtime);
        }
    }
}
