//! Line editing: prompts, history, colour and the Tab key.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;

use etcetera::BaseStrategy;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Config, Editor};

use super::complete::{Completion, complete};
use super::{Repl, is_ready};
use crate::cli::escape::is_dangerous;
use crate::cli::style::{FAINT, Look, STRONG};

const PROMPT: &str = ">>> ";
const CONTINUATION_PROMPT: &str = "... ";
const HISTORY_ENTRIES: usize = 2000;
/// Names the file that keeps the history; when it is empty, none is kept.
const HISTORY_VARIABLE: &str = "NIMPLY_HISTORY";
/// Three empty lines in a row end an unfinished input, so that a missing bracket gets its error.
const GIVING_UP: &str = "\n\n\n";
/// The text is coloured afresh at every key, which would make a huge paste sluggish.
const LONGEST_COLOURED: usize = 20_000;

pub struct Keyboard {
    editor: Editor<Assistant, FileHistory>,
    history: Option<PathBuf>,
}

impl Keyboard {
    pub fn new(repl: Rc<RefCell<Repl>>) -> rustyline::Result<Keyboard> {
        let look = Look::of(&std::io::stdout());
        let config = Config::builder()
            .max_history_size(HISTORY_ENTRIES)?
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true)
            .color_mode(if look == Look::Coloured { ColorMode::Enabled } else { ColorMode::Disabled })
            .tab_stop(4);
        let mut editor = Editor::with_config(config.build())?;
        editor.set_helper(Some(Assistant { repl, look, earlier: String::new(), marks_brackets: Cell::new(true) }));
        let history = history_file();
        if let Some(file) = &history {
            // There is none before the first session.
            let _ = editor.load_history(file);
        }
        Ok(Keyboard { editor, history })
    }

    /// The next whole input, or `None` once the person leaves.
    pub fn read(&mut self) -> rustyline::Result<Option<String>> {
        let mut input = String::new();
        loop {
            if let Some(assistant) = self.editor.helper_mut() {
                assistant.earlier.clone_from(&input);
            }
            match self.editor.readline(if input.is_empty() { PROMPT } else { CONTINUATION_PROMPT }) {
                Ok(line) if input.is_empty() && line.trim().is_empty() => continue,
                Ok(line) => input += &line,
                Err(ReadlineError::Interrupted) => {
                    self.remember(&std::mem::take(&mut input));
                    continue;
                }
                Err(ReadlineError::Eof) if input.is_empty() => return Ok(None),
                Err(ReadlineError::Eof) => break,
                Err(error) => return Err(error),
            }
            if is_ready(&input) || input.ends_with(GIVING_UP) {
                break;
            }
            input.push('\n');
        }
        self.remember(&input);
        Ok(Some(input))
    }

    /// Saves at once, so that an input that ends the process is not lost. A prompt without a history is still useful.
    fn remember(&mut self, input: &str) {
        if let (Ok(true), Some(file)) = (self.editor.add_history_entry(input.trim_end()), &self.history) {
            let _ = file.parent().map(std::fs::create_dir_all);
            let _ = self.editor.append_history(file);
        }
    }
}

pub fn history_file() -> Option<PathBuf> {
    if let Some(chosen) = std::env::var_os(HISTORY_VARIABLE) {
        return (!chosen.is_empty()).then(|| chosen.into());
    }
    let folders = etcetera::base_strategy::choose_native_strategy().ok()?;
    Some(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("nimply").join("history"))
}

struct Assistant {
    repl: Rc<RefCell<Repl>>,
    look: Look,
    /// The lines of this input that have been entered already.
    earlier: String,
    marks_brackets: Cell<bool>,
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &rustyline::Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let pair = |word: String| Pair { display: word.clone(), replacement: word };
        let before = format!("{}{}", self.earlier, &line[..cursor]);
        let Completion { length, words, paths } = complete(&mut self.repl.borrow_mut().session.workspace, &before);
        let mut candidates: Vec<Pair> = words.into_iter().map(pair).collect();
        if paths {
            let (start, files) = FilenameCompleter::new().complete_path(line, cursor)?;
            if start + length != cursor {
                candidates.clear();
            }
            candidates.extend(files.into_iter().filter(|file| !file.replacement.contains(is_dangerous)));
            return Ok((start, candidates));
        }
        Ok((cursor.saturating_sub(length), candidates))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, cursor: usize) -> Cow<'l, str> {
        if line.starts_with(':') || line.len() > LONGEST_COLOURED {
            return line.into();
        }
        self.look.code(line, self.marks_brackets.get().then_some(cursor)).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        self.look.paint(if prompt == PROMPT { STRONG } else { FAINT }, prompt).into()
    }

    fn highlight_char(&self, line: &str, _: usize, kind: CmdKind) -> bool {
        // The last drawing of a line stays on the screen, where a marked bracket would mislead.
        self.marks_brackets.set(kind != CmdKind::ForcedRefresh);
        self.look == Look::Coloured && line.len() <= LONGEST_COLOURED
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}

impl rustyline::validate::Validator for Assistant {}

impl rustyline::Helper for Assistant {}
