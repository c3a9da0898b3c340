//! The file that keeps what was typed.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use rustyline::error::ReadlineError;
use rustyline::history::{FileHistory, History};

use crate::cli::file_rules::replace;
use crate::cli::input::reason;

/// Names the file that keeps the history; when it is empty, none is kept.
const HISTORY_VARIABLE: &str = "NIMPLY_HISTORY";

pub fn history_file() -> Option<PathBuf> {
    if let Some(chosen) = std::env::var_os(HISTORY_VARIABLE) {
        return (!chosen.is_empty()).then(|| chosen.into());
    }
    let folders = etcetera::base_strategy::choose_native_strategy().ok()?;
    Some(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("nimply").join("history"))
}

pub fn load(history: &mut FileHistory, file: &Path) {
    // There is none before the first session, and any other fault is reported when saving meets it.
    let _ = mend(file).and_then(|()| history.load(file));
}

/// Adds the new entries to the file, or gives the reason why not.
pub fn append(history: &mut FileHistory, file: &Path) -> Result<(), String> {
    let _ = file.parent().map(fs::create_dir_all);
    let outcome = match history.append(file) {
        Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
            mend(file).and_then(|()| history.append(file))
        }
        other => other,
    };
    outcome.map_err(|error| if let ReadlineError::Io(error) = error { reason(error) } else { error.to_string() })
}

/// The line editor reads nothing past a byte that is not UTF-8, and would join the next entry to an unfinished line.
fn mend(file: &Path) -> rustyline::Result<()> {
    let bytes = fs::read(file)?;
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    if text.as_bytes() != bytes {
        replace(file, text.as_bytes())?;
    }
    Ok(())
}
