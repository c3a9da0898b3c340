//! Line editing: prompts, history, colour and the Tab key.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Config, Editor};

use super::complete::{Completion, complete};
use super::pending::Pending;
use super::{Repl, history};
use crate::cli::escape::is_dangerous;
use crate::cli::style::{FAINT, Look, STRONG};
use crate::cli::terminal::Terminal;

const PROMPT: &str = ">>> ";
const CONTINUATION_PROMPT: &str = "... ";
const HISTORY_ENTRIES: usize = 2000;
/// Three empty lines in a row end an unfinished input, so that a missing bracket gets its error.
const GIVING_UP: &str = "\n\n\n";
/// The text is coloured afresh at every key, which would make a huge paste sluggish.
const LONGEST_COLOURED: usize = 20_000;

pub struct Keyboard {
    editor: Editor<EditorHelper, FileHistory>,
    terminal: Arc<Terminal>,
    /// The lines of this input that have been entered already.
    input: Rc<RefCell<Pending>>,
    history: Option<PathBuf>,
    has_warned_of_history: bool,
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
        let terminal = repl.borrow().session.terminal.clone();
        let input = Rc::<RefCell<Pending>>::default();
        editor.set_helper(Some(EditorHelper { repl, look, earlier: input.clone(), marks_brackets: Cell::new(true) }));
        let history = history::history_file();
        history.iter().for_each(|file| history::load(editor.history_mut(), file));
        Ok(Keyboard { editor, terminal, input, history, has_warned_of_history: false })
    }

    /// The next whole input, or `None` once the person leaves.
    pub fn read(&mut self) -> rustyline::Result<Option<String>> {
        loop {
            let is_first = self.input.borrow().text.is_empty();
            match self.editor.readline(if is_first { PROMPT } else { CONTINUATION_PROMPT }) {
                Ok(line) if is_first && line.trim().is_empty() => {}
                Ok(line) => {
                    let mut input = self.input.borrow_mut();
                    input.push(&line);
                    if input.is_ready() || input.text.ends_with(GIVING_UP) {
                        break;
                    }
                }
                Err(ReadlineError::Interrupted) => _ = self.take_input(),
                Err(ReadlineError::Eof) if is_first => return Ok(None),
                Err(ReadlineError::Eof) => break,
                Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                    self.take_input();
                    self.terminal.remark("That input is dropped, because the terminal sent a byte that is not UTF-8.");
                }
                Err(error) => return Err(error),
            }
        }
        Ok(Some(self.take_input()))
    }

    /// Saves the input at once, so that it is not lost if it ends the process.
    fn take_input(&mut self) -> String {
        let input = self.input.take().text;
        if let (Ok(true), Some(file)) = (self.editor.add_history_entry(input.trim_end()), &self.history)
            && let Err(why) = history::append(self.editor.history_mut(), file)
            && !std::mem::replace(&mut self.has_warned_of_history, true)
        {
            self.terminal.remark(&format!("The history cannot be saved in {}: {why}.", file.display()));
        }
        input
    }
}

struct EditorHelper {
    repl: Rc<RefCell<Repl>>,
    look: Look,
    earlier: Rc<RefCell<Pending>>,
    marks_brackets: Cell<bool>,
}

impl Completer for EditorHelper {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &rustyline::Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let pair = |word: String| Pair { display: word.clone(), replacement: word };
        let before = match &*self.earlier.borrow().text {
            "" => line[..cursor].to_owned(),
            earlier => format!("{earlier}\n{}", &line[..cursor]),
        };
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

impl Highlighter for EditorHelper {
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

impl rustyline::hint::Hinter for EditorHelper {
    type Hint = String;
}

impl rustyline::validate::Validator for EditorHelper {}

impl rustyline::Helper for EditorHelper {}
