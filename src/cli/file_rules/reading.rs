//! What may be read, which depends on the source that names the file.
//!
//! | Source | Besides `--allow-read` |
//! |---|---|
//! | a program's file, and the files that it imports | the program's folder |
//! | a pipe or a bundled example | the working directory, as if the program lay there |
//! | what the user types | the working directory, and the folders of the programs that the user has named |

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::{has_extension, is_hidden, resolve};
use crate::cli::input::{read_limited, reason};

const PROGRAM_EXTENSION: &str = "game";

/// A folder in which files may be read.
#[derive(Clone, PartialEq)]
struct Folder {
    path: PathBuf,
    with_subfolders: bool,
}

impl Folder {
    fn whole(path: &Path) -> Folder {
        Folder { path: path.to_owned(), with_subfolders: true }
    }

    /// The way from here to `file`, if this folder holds it.
    fn route<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        file.strip_prefix(&self.path).ok().filter(|route| self.with_subfolders || route.iter().count() <= 1)
    }
}

enum Refusal {
    /// It may not be read, whether or not it exists.
    Closed(&'static str),
    Unreadable(io::Error),
}

/// All paths here are true ones.
pub struct Permissions {
    allowed: Vec<Folder>,
    working_directory: Option<PathBuf>,
    home: Option<PathBuf>,
    /// The folders of the programs that the user has named.
    named: Vec<Folder>,
    /// For each imported file, the folder of the program that it is part of.
    imported: HashMap<PathBuf, Folder>,
    /// The pictures drawn in this run, which may be read back.
    pictures: HashSet<PathBuf>,
    /// Whether a program came through a pipe, so that text without a path may be a stranger's.
    is_piped: bool,
}

impl Permissions {
    pub fn new(allowed: &[PathBuf]) -> Permissions {
        Permissions {
            allowed: allowed.iter().map(|path| Folder::whole(path)).collect(),
            working_directory: fs::canonicalize(".").ok(),
            home: std::env::home_dir().and_then(|home| resolve(&home).ok()),
            named: Vec::new(),
            imported: HashMap::new(),
            pictures: HashSet::new(),
            is_piped: false,
        }
    }

    pub fn admit(&mut self, program: Option<&Path>) {
        self.is_piped |= program.is_none();
        if let Some(program) = program {
            self.imported.remove(program);
            self.named.extend(self.folder_of(program).filter(|folder| !self.named.contains(folder)));
        }
    }

    pub fn admit_picture(&mut self, picture: PathBuf) {
        self.pictures.insert(picture);
    }

    /// An import is looked for beside the file that names it. Data is looked for there, then in the working directory.
    pub fn read(&mut self, path: &Path, from: Option<&Path>) -> Result<(PathBuf, Vec<u8>), String> {
        let open = self.open_to(from);
        let is_program = has_extension(path, PROGRAM_EXTENSION);
        let beside = from.filter(|from| from.is_absolute()).and_then(Path::parent);
        let found = match self.read_at(&beside.unwrap_or(Path::new("")).join(path), &open) {
            Err(first) if beside.is_some() && !is_program && first.finds_nothing() => {
                self.read_at(path, &open).map_err(|second| first.or(second))
            }
            found => found,
        };
        let (file, bytes) = found.map_err(Refusal::reason)?;
        if is_program {
            if !has_extension(&file, PROGRAM_EXTENSION) {
                return Err("it is a link to a file that is not a `.game` file".to_owned());
            }
            match from.and_then(|from| self.folder_of(from)) {
                Some(folder) => self.imported.insert(file.clone(), folder),
                None => self.imported.remove(&file),
            };
        }
        Ok((file, bytes))
    }

    fn open_to(&self, from: Option<&Path>) -> Vec<Folder> {
        let here = self.working_directory.as_deref();
        let mut open = self.allowed.clone();
        if let Some(folder) = from.and_then(|from| self.folder_of(from)) {
            open.push(folder);
        } else if from.is_some() || self.is_piped {
            open.extend(here.map(|here| self.program_folder(here)));
        } else {
            open.extend(here.map(Folder::whole).into_iter().chain(self.named.iter().cloned()));
        }
        open
    }

    /// The folder of the program that `file` is part of. A bundled example has none.
    fn folder_of(&self, file: &Path) -> Option<Folder> {
        let own = || file.parent().filter(|folder| folder.is_absolute()).map(|folder| self.program_folder(folder));
        self.imported.get(file).cloned().or_else(own)
    }

    /// The home folder and those above it hold all that the user has, so their subfolders are no part of a program.
    fn program_folder(&self, path: &Path) -> Folder {
        let holds_home = self.home.as_ref().map_or(path.parent().is_none(), |home| home.starts_with(path));
        Folder { path: path.to_owned(), with_subfolders: !holds_home }
    }

    fn read_at(&self, path: &Path, open: &[Folder]) -> Result<(PathBuf, Vec<u8>), Refusal> {
        let path = resolve(path).map_err(Refusal::Unreadable)?;
        if !self.pictures.contains(&path) {
            check(&path, open).map_err(Refusal::Closed)?;
        }
        let bytes = read_regular(&path).map_err(Refusal::Unreadable)?;
        Ok((path, bytes))
    }
}

fn check(file: &Path, open: &[Folder]) -> Result<(), &'static str> {
    let routes: Vec<&Path> = open.iter().filter_map(|folder| folder.route(file)).collect();
    if !routes.is_empty() {
        if routes.into_iter().all(is_hidden) { Err("programs may not read hidden files") } else { Ok(()) }
    } else if open.iter().any(|folder| file.starts_with(&folder.path)) {
        Err("it lies outside the program's folder, which has no subfolders if it is the home folder or above; \
             `--allow-read DIR` opens another folder")
    } else {
        Err("it lies outside the program's folder; `--allow-read DIR` opens another folder")
    }
}

fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    // Asked before opening, because opening a named pipe would wait for ever.
    match fs::symlink_metadata(path)? {
        found if found.is_file() => read_limited(File::open(path)?),
        found if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        _ => Err(io::Error::other("it is not a regular file")),
    }
}

impl Refusal {
    fn finds_nothing(&self) -> bool {
        match self {
            Refusal::Closed(_) => true,
            Refusal::Unreadable(error) => error.kind() == io::ErrorKind::NotFound,
        }
    }

    /// The one to report, of this refusal beside the program and that in the working directory.
    fn or(self, in_working_directory: Refusal) -> Refusal {
        match (self, in_working_directory) {
            (Refusal::Unreadable(_), Refusal::Closed(_)) => Refusal::Closed(
                "there is no such file beside the program, and the working directory lies outside the program's \
                 folder; `--allow-read .` opens it",
            ),
            (_, second) if !second.finds_nothing() => second,
            (first, _) => first,
        }
    }

    fn reason(self) -> String {
        match self {
            Refusal::Closed(why) => why.to_owned(),
            Refusal::Unreadable(error) => reason(error),
        }
    }
}
