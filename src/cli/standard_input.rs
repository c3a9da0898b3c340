//! Standard input by lines, which a program and a piped prompt share.
//!
//! A thread does the reading, one block whenever it is asked, so that Ctrl-C and the limits can end a wait for input.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use super::input::reason;
use super::standard_output;
use crate::base::{MAX_SOURCE_BYTES, locked};

const BLOCK_BYTES: usize = 64 << 10;
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

static READER: LazyLock<Mutex<Reader>> = LazyLock::new(|| Mutex::new(Reader::new()));

/// The next line for the prompt or a dialogue, which explain any bytes that are wrong in it.
pub fn typed_line() -> Option<String> {
    locked(&READER).next_line(&|| false).ok()?.map(|line| String::from_utf8_lossy(line).into_owned())
}

/// The next line for a program, as [`Host::read_line`](crate::Host::read_line) gives it.
pub fn data_line(must_stop: &dyn Fn() -> bool) -> Result<Option<String>, String> {
    let mut reader = locked(&READER);
    let number = reader.lines + 1;
    let line = match reader.next_line(must_stop).map_err(reason)? {
        None => Ok(None),
        Some(line) if line.len() > MAX_SOURCE_BYTES => {
            Err(format!("line {number} is longer than {} MB", MAX_SOURCE_BYTES >> 20))
        }
        Some(line) => {
            String::from_utf8(line.to_vec()).map(Some).map_err(|_| format!("line {number} is not UTF-8 text"))
        }
    };
    reader.release_long_line();
    line
}

struct Reader {
    requests: Sender<()>,
    blocks: Receiver<io::Result<Vec<u8>>>,
    /// Whether a block has been asked for and has not come yet.
    is_waiting: bool,
    /// What has been read, of which all before `start` has been given out as so many `lines`.
    buffer: Vec<u8>,
    start: usize,
    lines: usize,
}

impl Reader {
    fn new() -> Reader {
        let (requests, requested) = mpsc::channel();
        let (filled, blocks) = mpsc::channel();
        // If it does not start, the channels close, which `fill` reports.
        let _ = std::thread::Builder::new().spawn(move || {
            let mut block = vec![0; BLOCK_BYTES];
            for () in requested {
                _ = filled.send(io::stdin().read(&mut block).map(|length| block[..length].to_vec()));
            }
        });
        Reader { requests, blocks, is_waiting: false, buffer: Vec::new(), start: 0, lines: 0 }
    }

    /// A line without its end. One that is too long is given in pieces, each just beyond the limit.
    fn next_line(&mut self, must_stop: &dyn Fn() -> bool) -> io::Result<Option<&[u8]>> {
        let mut length = 0;
        loop {
            let unseen = &self.buffer[self.start + length..];
            if let Some(end) = unseen.iter().position(|byte| *byte == b'\n') {
                length += end + 1;
                break;
            }
            length += unseen.len();
            if length > MAX_SOURCE_BYTES {
                break;
            }
            match self.fill(must_stop)? {
                true => {}
                false if length == 0 || must_stop() => return Ok(None),
                false => break,
            }
        }
        let mut line = &self.buffer[self.start..self.start + length];
        if self.lines == 0 {
            line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        }
        while let [rest @ .., b'\n' | b'\r'] = line {
            line = rest;
        }
        self.start += length;
        self.lines += 1;
        Ok(Some(line))
    }

    /// Frees the room that a long line took, which the program may need for its words.
    fn release_long_line(&mut self) {
        if self.start > 2 * BLOCK_BYTES {
            self.buffer = self.buffer.split_off(std::mem::take(&mut self.start));
        }
    }

    /// Adds a block to the buffer, and gives whether there was one.
    fn fill(&mut self, must_stop: &dyn Fn() -> bool) -> io::Result<bool> {
        // Whoever writes the input may be waiting for an answer.
        standard_output::flush();
        self.buffer.drain(..std::mem::take(&mut self.start));
        while !must_stop() {
            if !std::mem::replace(&mut self.is_waiting, true) {
                _ = self.requests.send(());
            }
            let block = match self.blocks.recv_timeout(POLL_INTERVAL) {
                Ok(block) => block,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => Err(io::Error::other("the system would not start a thread")),
            };
            self.is_waiting = false;
            match block {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                block => return block.inspect(|block| self.buffer.extend(block)).map(|block| !block.is_empty()),
            }
        }
        Ok(false)
    }
}
