//! Which files a program may read and write, so that one from a stranger is safe to run.
//!
//! Every rule is tested on a path's true form, after links and `..` are resolved. A file outside the allowed folders is
//! refused in the same words whether or not it exists.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use super::examples;
use super::input::{read_limited, reason};
use crate::picture::SIGNATURE;

const PICTURE_EXTENSIONS: [&str; 5] = ["svg", "html", "dot", "tex", "efg"];
/// How far into a picture its signature may stand.
const SIGNATURE_BYTES: u64 = 512;

pub struct FileRules {
    /// The true paths of the folders under which files may be read.
    readable: RwLock<Vec<PathBuf>>,
    out: PathBuf,
}

impl FileRules {
    pub fn new(allowed: &[PathBuf], out: Option<&Path>) -> FileRules {
        let readable = allowed.iter().cloned().chain(fs::canonicalize(".")).collect();
        FileRules { readable: RwLock::new(readable), out: out.unwrap_or(Path::new(".")).to_owned() }
    }

    /// Adds the folder of a program that the user has named.
    pub fn allow_reading(&self, folder: &Path) {
        self.readable.write().unwrap_or_else(PoisonError::into_inner).push(folder.to_owned());
    }

    /// An import is looked for beside the file that names it. Data is looked for there, then in the working directory.
    pub fn read(&self, path: &str, from: Option<&Path>) -> Result<(PathBuf, Vec<u8>), String> {
        if let Some(example) = from.and_then(|from| examples::beside(from, path)) {
            return Ok((example.path(), example.bytes.to_vec()));
        }
        let beside = from.and_then(Path::parent).filter(|folder| folder.is_absolute()).map(|folder| folder.join(path));
        match beside.map(|beside| self.read_at(&beside)) {
            Some(Err(why)) if !path.ends_with(".game") => self.read_at(Path::new(path)).map_err(|_| why),
            Some(outcome) => outcome,
            None => self.read_at(Path::new(path)),
        }
    }

    fn read_at(&self, path: &Path) -> Result<(PathBuf, Vec<u8>), String> {
        let path = resolve(path).map_err(|error| reason(&error))?;
        let readable = self.readable.read().unwrap_or_else(PoisonError::into_inner);
        let routes: Vec<&Path> = readable.iter().filter_map(|folder| path.strip_prefix(folder).ok()).collect();
        if routes.is_empty() {
            return Err("it lies outside the program's folder and the working directory; \
                        `--allow-read DIR` opens another folder"
                .to_owned());
        } else if routes.into_iter().all(is_hidden) {
            return Err("programs may not read hidden files".to_owned());
        }
        // Asked before opening, because opening a named pipe would wait for ever.
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_file() => {}
            Ok(found) if found.is_dir() => return Err("it is a folder".to_owned()),
            Ok(_) => return Err("it is not a regular file".to_owned()),
            Err(error) => return Err(reason(&error)),
        }
        let bytes = File::open(&path).and_then(read_limited).map_err(|error| reason(&error))?;
        Ok((path, bytes))
    }

    pub fn write_picture(&self, path: &str, bytes: &[u8]) -> Result<(), String> {
        let explain = |error| reason(&error);
        let target = resolve(&self.out.join(path)).map_err(explain)?;
        let Ok(route) = target.strip_prefix(resolve(&self.out).map_err(explain)?) else {
            return Err(
                "it lies outside the folder for pictures, which is the working directory or `--out DIR`".to_owned()
            );
        };
        let extension = route.extension().unwrap_or_default();
        if is_hidden(route) {
            return Err("programs may not write hidden files".to_owned());
        } else if !PICTURE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            return Err(format!("a picture's name ends in .{}", PICTURE_EXTENSIONS.join(", .")));
        } else if fs::symlink_metadata(&target).is_ok_and(|found| !found.is_file() || !is_signed(&target)) {
            return Err("a file that `draw` did not make has that name already".to_owned());
        }
        target.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| replace(&target, bytes)).map_err(explain)
    }
}

/// The true form of `path`, whose last parts need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            if let (Component::Normal(_) | Component::RootDir, Ok(real)) = (part, resolved.canonicalize()) {
                resolved = real;
            }
        }
    }
    Ok(resolved)
}

fn is_hidden(route: &Path) -> bool {
    route.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
}

fn is_signed(path: &Path) -> bool {
    let mut start = vec![];
    File::open(path).and_then(|file| file.take(SIGNATURE_BYTES).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(SIGNATURE)
}

/// Writes a file whole or not at all. One that exists keeps its permissions, and is left alone if it is read-only.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // Made like any other file, since a temporary one would be readable only by its owner.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(existing) = fs::metadata(path) {
        if existing.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(bytes)?;
    if path.exists() {
        // A full disk may only be reported now, and the old text must outlast that.
        draft.as_file().sync_all()?;
    }
    draft.persist(path)?;
    Ok(())
}
