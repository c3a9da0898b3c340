//! From the bytes of a file to its text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::base::{Diagnostic, Fallible, Fault, MAX_SOURCE_BYTES};

/// Reads UTF-8, or UTF-16 with a byte-order mark, and ends every line with `\n`.
pub fn decode(bytes: &[u8]) -> Fallible<String> {
    Ok(unicode(bytes)?.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Whether the first line of a file ends with CR LF.
pub fn uses_crlf(bytes: &[u8]) -> bool {
    unicode(bytes).is_ok_and(|text| text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')))
}

fn unicode(bytes: &[u8]) -> Fallible<Cow<'_, str>> {
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(too_large());
    }
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    // UTF-32 and unmarked UTF-16 may decode without an error, but are then full of NULs.
    if text.contains('\0') || is_malformed && encoding != UTF_8 {
        Err(Diagnostic::program("this is not a plain text file").help("save it as plain text, with the encoding UTF-8"))
    } else if is_malformed {
        let line = bytes[..Encoding::utf8_valid_up_to(bytes)].split(|byte| *byte == b'\n').count();
        Err(Diagnostic::program(format!("line {line} is not UTF-8 text"))
            .note("the file seems to be in an older encoding, whose letters cannot be told for sure")
            .help("save it again with the encoding UTF-8"))
    } else {
        Ok(text)
    }
}

pub(super) fn too_large() -> Fault {
    Diagnostic::program(format!("the file is too large: the limit is {} MB", MAX_SOURCE_BYTES >> 20))
}
