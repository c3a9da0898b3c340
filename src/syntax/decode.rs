//! From the bytes of a file to its text, however it was saved.

use crate::base::{Diagnostic, Fallible, Fault, MAX_SOURCE_BYTES};

/// Reads UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, and ends every line with `\n`.
pub fn decode(bytes: &[u8]) -> Fallible<String> {
    let text = unicode(bytes)?;
    // DOS ended a text file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Whether the first line of a file ends with CR LF.
pub fn uses_crlf(bytes: &[u8]) -> bool {
    unicode(bytes).is_ok_and(|text| text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')))
}

fn unicode(bytes: &[u8]) -> Fallible<String> {
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(too_large());
    }
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] => utf32(bytes, u32::from_le_bytes)?,
        [0, 0, 0xfe, 0xff, ..] => utf32(bytes, u32::from_be_bytes)?,
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => utf8(bytes)?,
    };
    if text.contains('\0') { Err(not_text()) } else { Ok(text) }
}

pub(super) fn too_large() -> Fault {
    Diagnostic::program(format!("the file is too large: the limit is {} MB", MAX_SOURCE_BYTES >> 20))
}

fn not_text() -> Fault {
    Diagnostic::program("this is not a plain text file").help("save it as plain text, with the encoding UTF-8")
}

fn utf8(bytes: &[u8]) -> Fallible<String> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        if bytes.contains(&0) {
            return not_text();
        }
        let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
        Diagnostic::program(format!("line {line} is not UTF-8 text"))
            .note("the file seems to be in an older encoding, whose letters cannot be told for sure")
            .help("save it again with the encoding UTF-8")
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Fallible<String> {
    let (pairs, rest) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.ok().filter(|_| rest.is_empty()).ok_or_else(not_text)
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Fallible<String> {
    let (quads, rest) = bytes.as_chunks();
    let text: Option<String> = quads.iter().copied().map(unit).map(char::from_u32).collect();
    text.filter(|_| rest.is_empty()).ok_or_else(not_text)
}
