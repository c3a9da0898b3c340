//! Helpers that run source through the real binary, in a temporary folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use assert_cmd::Command;

/// Only a guard against a hang: no test measures speed.
const PATIENCE: Duration = Duration::from_secs(300);

/// How a run ended.
#[derive(Debug, PartialEq)]
pub struct Run {
    /// `None` when a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// The standard output of a run that must have succeeded.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// The diagnostics of a run that must have ended with `status` and said `text`, however its lines were wrapped.
    #[track_caller]
    pub fn fails(self, status: i32, text: &str) -> String {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        let words: Vec<_> = self.stderr.split_whitespace().filter(|word| *word != "│").collect();
        assert!(words.join(" ").contains(text), "expected {text:?} in:\n{}", self.stderr);
        self.stderr
    }
}

/// A working directory that is removed afterwards. Its parent is temporary too, so `../x` is safe to write.
pub struct Folder {
    _parent: tempfile::TempDir,
    path: PathBuf,
}

impl Folder {
    pub fn new() -> Folder {
        let parent = tempfile::tempdir().unwrap();
        let path = parent.path().join("work");
        std::fs::create_dir(&path).unwrap();
        Folder { _parent: parent, path }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Folder {
        let file = self.path.join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, contents).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path.join(name)).unwrap()
    }

    /// Runs `nimply ARGUMENTS` here.
    pub fn nimply(&self, arguments: &[&str]) -> Run {
        self.nimply_with_input(arguments, "")
    }

    pub fn nimply_with_input(&self, arguments: &[&str], input: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nimply"));
        command.args(arguments).current_dir(&self.path).env("NO_COLOR", "1").write_stdin(input).timeout(PATIENCE);
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Saves `source` as `main.game`, and runs it with `flags`.
    pub fn run(&self, source: &str, flags: &[&str]) -> Run {
        self.write("main.game", source).nimply(&[&["run", "main.game"], flags].concat())
    }
}

/// Runs `source` as `main.game`.
pub fn run(source: &str) -> Run {
    Folder::new().run(source, &[])
}

/// Runs `source` on both back ends, which must agree in everything that they print.
#[track_caller]
pub fn run_on_both(source: &str) -> Run {
    let by_default = run(source);
    assert_eq!(by_default, Folder::new().run(source, &["--backend", "interpreter"]), "the back ends differ");
    by_default
}
