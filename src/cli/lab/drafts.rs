//! The editor's drafts, in a folder beside the prompt's history.
//!
//! ```text
//! history.drafts/rules.game-HASH/BASE-RANDOM.game    the drafts of one file; HASH is of its true path
//!               /rules.game-HASH/discarded/          the last few that were given up
//!               /unplaced/rules.game-HASH/           texts from a browser, which knew only the file's name
//! ```
//!
//! A draft is plain text that is written once, under an id that begins with the fingerprint of the text that it was
//! edited from. An edit writes a new draft and then removes the one before, so two tabs or two labs need no lock and
//! never overwrite each other: a conflict is simply more than one draft.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use twox_hash::XxHash3_128;

use crate::cli::file_rules::replace;

const KEPT_DISCARDED: usize = 20;
const LONGEST_ID: usize = 100;
/// How much of a file's name is repeated in its folder's, for a person who looks there.
const SHOWN_NAME_CHARACTERS: usize = 40;

/// Safe as the name of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DraftId(String);

impl DraftId {
    pub fn new(text: &str) -> Option<DraftId> {
        let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        (is_plain && (1..=LONGEST_ID).contains(&text.len())).then(|| DraftId(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn file_in(&self, folder: &Path) -> PathBuf {
        folder.join(&self.0).with_extension("game")
    }
}

pub struct Draft {
    pub id: DraftId,
    pub text: String,
    pub written: SystemTime,
    /// Whether it may belong to another file of the same name.
    pub is_unplaced: bool,
}

pub fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    format!("{:032x}", XxHash3_128::oneshot(bytes.as_ref()))
}

pub fn milliseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

/// Tells a document from every other, however it was named. One that came from a pipe is known by its text.
pub fn key(path: Option<&Path>, source: &str) -> String {
    let Some(path) = path else { return folder_name("piped", source.as_bytes()) };
    folder_name(&path.file_name().unwrap_or_default().to_string_lossy(), path.as_os_str().as_encoded_bytes())
}

fn folder_name(shown: &str, identity: &[u8]) -> String {
    let plain = shown.chars().filter(|c| c.is_ascii_alphanumeric() || "._-".contains(*c));
    format!("{}-{}", plain.take(SHOWN_NAME_CHARACTERS).collect::<String>(), fingerprint(identity))
}

/// Takes over a text that a browser kept for the document of this name, in whatever folder that was.
pub fn adopt(folder: &Path, name: &str, text: &str) -> io::Result<()> {
    write(&unplaced(folder, name), &DraftId(format!("browser-{}", fingerprint(text))), text)
}

/// Only the last part of a name is the same from every folder, and for an example in every menu.
fn unplaced(folder: &Path, name: &str) -> PathBuf {
    let file = name.rsplit(['/', '\\']).next().and_then(|last| last.rsplit(": ").next()).unwrap_or_default();
    folder.join("unplaced").join(folder_name(file, file.as_bytes()))
}

/// The drafts that one document is offered.
pub struct Drafts {
    own: PathBuf,
    unplaced: PathBuf,
}

impl Drafts {
    pub fn new(folder: &Path, key: &str, name: &str) -> Drafts {
        Drafts { own: folder.join(key), unplaced: unplaced(folder, name) }
    }

    /// The newest comes first.
    pub fn list(&self) -> io::Result<Vec<Draft>> {
        let mut drafts = Vec::new();
        for (folder, is_unplaced) in [(&self.own, false), (&self.unplaced, true)] {
            for id in ids_in(folder)? {
                let file = id.file_in(folder);
                let read = fs::metadata(&file).and_then(|about| Ok((about.modified()?, fs::read(&file)?)));
                if let Some((written, bytes)) = if_present(read)? {
                    drafts.push(Draft { id, text: String::from_utf8_lossy(&bytes).into_owned(), written, is_unplaced });
                }
            }
        }
        drafts.sort_by_key(|draft| std::cmp::Reverse(draft.written));
        Ok(drafts)
    }

    pub fn keep(&self, id: &DraftId, text: &str) -> io::Result<()> {
        write(&self.own, id, text)
    }

    /// For a draft whose text lives on, in a later draft or in the file.
    pub fn remove(&self, id: &DraftId) -> io::Result<()> {
        if_present(fs::remove_file(id.file_in(&self.own))).map(drop)
    }

    /// For a draft that may be the only copy of its text.
    pub fn discard(&self, id: &DraftId) -> io::Result<()> {
        let discarded = self.own.join("discarded");
        fs::create_dir_all(&discarded)?;
        let dated = DraftId(format!("{:015}-{}", milliseconds(SystemTime::now()), fingerprint(id.as_str())));
        for folder in [&self.own, &self.unplaced] {
            if_present(fs::rename(id.file_in(folder), dated.file_in(&discarded)))?;
        }
        let mut oldest_first = ids_in(&discarded)?;
        oldest_first.sort();
        let mut surplus = oldest_first.iter().rev().skip(KEPT_DISCARDED);
        surplus.try_for_each(|id| if_present(fs::remove_file(id.file_in(&discarded))).map(drop))
    }
}

fn write(folder: &Path, id: &DraftId, text: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    replace(&id.file_in(folder), text.as_bytes())
}

fn ids_in(folder: &Path) -> io::Result<Vec<DraftId>> {
    let entries = if_present(fs::read_dir(folder))?.into_iter().flatten().collect::<io::Result<Vec<_>>>()?;
    Ok(entries.iter().filter_map(|entry| DraftId::new(entry.file_name().to_str()?.strip_suffix(".game")?)).collect())
}

/// Another tab or lab may remove a draft at any moment.
fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
