//! Writing a file in the place of another without losing anything.
//!
//! A file that nimply makes has a mark near its start, and after the mark a checksum of everything else:
//!
//! ```text
//! <!-- Drawn by nimply (checksum 5c1f0e9a7b3d2468) -->
//! ```

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use twox_hash::XxHash3_128;

use super::resolve;
use crate::cli::input::reason;

const CHECKSUM_OPENING: &str = " (checksum ";
const EDITED: &str = "it has been changed since nimply wrote it; choose another name, or delete it";
const FOREIGN: &str = "a file that nimply did not make has that name already; choose another, or delete it";

/// Writes `bytes` with a checksum after the `mark` that they hold, unless that would destroy somebody's work. An old
/// file that has the mark but no checksum is kept beside the new one, and the sentence that says so is returned.
pub fn write_own(path: &Path, bytes: &[u8], mark: &str) -> Result<Option<String>, String> {
    let mark_start = bytes.windows(mark.len()).position(|window| window == mark.as_bytes());
    let (head, body) = bytes.split_at(mark_start.ok_or("it has no mark to say that nimply wrote it")? + mark.len());
    let path = resolve(path).map_err(reason)?;
    let old_body = match author(&path, head, body).map_err(reason)? {
        Author::Nimply => None,
        Author::Unknown(old_body) => Some(old_body),
        Author::Editor => return Err(EDITED.to_owned()),
        Author::Other => return Err(FOREIGN.to_owned()),
    };
    let new = temporary(&path, &[head, checksum(head, body).as_bytes(), body].concat()).map_err(reason)?;
    let kept = old_body.map(|body| keep_beside(&path, &[head, &body].concat())).transpose().map_err(reason)?;
    new.persist(&path).map_err(|failure| reason(failure.error))?;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(kept.map(|kept| {
        format!("The old `{}` may have been changed by hand, so it is kept as `{}`.", name(&path), name(&kept))
    }))
}

/// Writes a file whole or not at all, through any links. One that exists keeps its permissions, and is left alone if it
/// is read-only.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = resolve(path)?;
    temporary(&path, bytes)?.persist(&path)?;
    Ok(())
}

/// Whose work would be lost with a file.
enum Author {
    /// There is no file, or it is exactly as nimply wrote it.
    Nimply,
    /// It has the mark but no checksum. This is what follows the mark.
    Unknown(Vec<u8>),
    /// Its checksum is wrong.
    Editor,
    Other,
}

/// `head` is the new file as far as the end of its mark, which is the same in all files of its kind.
fn author(path: &Path, head: &[u8], new_body: &[u8]) -> io::Result<Author> {
    let mut file = match fs::symlink_metadata(path) {
        Ok(found) if found.is_file() => File::open(path)?,
        Ok(_) => return Ok(Author::Other),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Author::Nimply),
        Err(error) => return Err(error),
    };
    let mut start = vec![];
    (&file).take(head.len() as u64).read_to_end(&mut start)?;
    if start != head {
        return Ok(Author::Other);
    }
    let mut rest = vec![];
    file.read_to_end(&mut rest)?;
    if !rest.starts_with(CHECKSUM_OPENING.as_bytes()) {
        return Ok(if rest == new_body { Author::Nimply } else { Author::Unknown(rest) });
    }
    let parts = rest.split_at_checked(checksum(&[], &[]).len());
    let is_intact = parts.is_some_and(|(found, body)| found == checksum(head, body).as_bytes());
    Ok(if is_intact { Author::Nimply } else { Author::Editor })
}

fn checksum(head: &[u8], body: &[u8]) -> String {
    format!("{CHECKSUM_OPENING}{:016x})", XxHash3_128::oneshot(&[head, body].concat()) as u64)
}

/// Writes the old contents of `a.svg` under the first free name of `a.old.svg`, `a.old2.svg` and so on.
fn keep_beside(path: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    let mut copy = temporary(path, bytes)?;
    let mut count = 1;
    loop {
        let mut kept = path.with_extension(if count == 1 { "old".to_owned() } else { format!("old{count}") });
        kept.add_extension(path.extension().unwrap_or_default());
        match copy.persist_noclobber(&kept) {
            Ok(_) => return Ok(kept),
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => copy = failure.file,
            Err(failure) => return Err(failure.error),
        }
        count += 1;
    }
}

/// A temporary file that is ready to take the place of the one at the true path `path`.
fn temporary(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    // Made like any other file, since a temporary one would be readable only by its owner.
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
    if let Some(existing) = &existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    if existing.is_some() {
        // A full disk may only be reported now, and the old text must outlast that.
        file.as_file().sync_all()?;
    }
    Ok(file)
}
