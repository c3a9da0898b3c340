//! A generated program, and what counts as a difference in it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use nimply::{Backend, Host, Options, OutputKind, Severity, Workspace};

/// Only a guard against a hang: no test measures speed.
const PATIENCE: Duration = Duration::from_secs(120);
/// A few random games have vast canonical forms. A case is left out if even its plain way takes this long.
const PLAIN_PATIENCE: Duration = Duration::from_secs(10);

pub struct Case {
    /// Declarations.
    pub rules: String,
    /// Works the answers out the plain way, into `let`s. It fails if it meets a rule that does.
    pub plain: String,
    pub checks: Vec<Check>,
}

pub struct Check {
    /// An expression, whose value is named `found`.
    pub shortcut: String,
    pub meets: Meets,
    /// Statements about `found` and the plain answers.
    pub assertions: String,
    /// An expression that must give the same report, or the same error.
    pub twin: Option<String>,
}

/// Which of the rules' failures a shortcut meets, beside those that the plain way meets.
#[derive(Clone, Copy, PartialEq)]
pub enum Meets {
    /// It fails exactly when the plain way does.
    Same,
    /// It may pass a failure by.
    Fewer,
    /// It also runs rules that the plain way does not.
    Others,
}

impl Meets {
    /// For a shortcut that runs rules where the plain way does not, but where only reckless ones could fail.
    pub fn further(is_reckless: bool) -> Meets {
        if is_reckless { Meets::Others } else { Meets::Fewer }
    }
}

impl Check {
    pub fn new(shortcut: impl Into<String>, meets: Meets, assertions: impl Into<String>) -> Check {
        Check { shortcut: shortcut.into(), meets, assertions: assertions.into(), twin: None }
    }
}

pub struct Agreement {
    /// Whether the plain way met no failure, so that values were compared.
    pub is_sound: bool,
    /// The reports and statistics of native code.
    pub said: String,
}

pub struct Difference {
    pub fault: Fault,
    pub detail: String,
    /// The place of the check that found it.
    pub check: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The generator's own fault.
    DoesNotCheck,
    Panic,
    InternalError,
    BackEndsDiffer,
    TwinsDiffer,
    OnlyShortcutFails,
    OnlyPlainWayFails,
    WrongAnswer,
}

impl Difference {
    /// What two differences share if they may well have one cause.
    pub fn kind(&self) -> (Fault, String) {
        let words = self.detail.chars().filter(|c| self.fault == Fault::Panic && !c.is_ascii_digit());
        (self.fault, words.take(60).collect())
    }
}

fn differ<T>(fault: Fault, detail: String) -> Result<T, Difference> {
    Err(Difference { fault, detail, check: None })
}

fn asking(expression: &str) -> String {
    format!("let found = {expression}\nfound")
}

impl Case {
    pub fn with_only(mut self, check: Option<usize>) -> Case {
        self.checks = check.map(|place| self.checks.swap_remove(place)).into_iter().collect();
        self
    }

    /// The case as one program. With several checks, it is for the prompt, where `found` may be declared again.
    pub fn program(&self) -> String {
        let checks = self.checks.iter().flat_map(|check| {
            [asking(&check.shortcut), check.twin.clone().unwrap_or_default(), check.assertions.clone()]
        });
        let whole = [self.rules.clone(), self.plain.clone()].into_iter().chain(checks).collect::<Vec<_>>().join("\n");
        whole.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }

    pub fn run(&self) -> Result<Agreement, Difference> {
        let mut native = Session::new(Backend::Native);
        let mut interpreted = Session::new(Backend::Interpreter);
        if native.run("rules", &self.rules)?.is_err() {
            return Ok(Agreement { is_sound: false, said: String::new() });
        }
        _ = interpreted.run("rules", &self.rules)?;
        native.workspace.options_mut().time_limit = Some(PLAIN_PATIENCE);
        let plain = native.run("plain", &self.plain)?;
        native.workspace.options_mut().time_limit = Some(PATIENCE);
        if plain.as_ref().is_err_and(|error| error.contains("the time limit")) {
            return Ok(Agreement { is_sound: false, said: String::new() });
        }
        for (place, check) in self.checks.iter().enumerate() {
            check
                .run(&mut native, &mut interpreted, &plain)
                .map_err(|difference| Difference { check: Some(place), ..difference })?;
        }
        let said = native.output.0.lock().unwrap().iter().map(|(_, text)| format!("{text}\n")).collect();
        Ok(Agreement { is_sound: plain.is_ok(), said })
    }
}

impl Check {
    fn run(&self, native: &mut Session, interpreted: &mut Session, plain: &Reply) -> Result<(), Difference> {
        let question = asking(&self.shortcut);
        let twin = self.twin.as_ref().map(|twin| native.run("shortcut", &asking(twin))).transpose()?;
        let found = native.run("shortcut", &question)?;
        let reference = interpreted.run("shortcut", &question)?;
        for (other, fault) in [(Some(reference), Fault::BackEndsDiffer), (twin, Fault::TwinsDiffer)] {
            if let Some(other) = other.filter(|other| *other != found) {
                return differ(fault, format!("{found:?}\nagainst\n{other:?}"));
            }
        }
        match (found, plain) {
            (Ok(report), Ok(_)) => match native.run("assertions", &self.assertions)? {
                Ok(_) => Ok(()),
                Err(error) => differ(Fault::WrongAnswer, format!("{error}\n{report}")),
            },
            (Err(error), Ok(_)) if self.meets != Meets::Others => differ(Fault::OnlyShortcutFails, error),
            (Ok(_), Err(error)) if self.meets == Meets::Same => differ(Fault::OnlyPlainWayFails, error.clone()),
            _ => Ok(()),
        }
    }
}

/// What an input showed, or its error.
type Reply = Result<String, String>;

#[derive(Default)]
struct Output(Mutex<Vec<(OutputKind, String)>>);

impl Host for Output {
    fn output(&self, kind: OutputKind, text: &str) {
        self.0.lock().unwrap().push((kind, text.to_owned()));
    }
}

struct Session {
    workspace: Workspace,
    output: Arc<Output>,
}

impl Session {
    fn new(backend: Backend) -> Session {
        let mut options = Options::default();
        options.backend = backend;
        options.stats = true;
        options.time_limit = Some(PATIENCE);
        // With more, the counts in a report could differ from run to run.
        options.threads = Some(1);
        let output = Arc::new(Output::default());
        Session { workspace: Workspace::new(options, output.clone()), output }
    }

    fn run(&mut self, name: &str, source: &str) -> Result<Reply, Difference> {
        let before = self.output.0.lock().unwrap().len();
        match catch_unwind(AssertUnwindSafe(|| self.workspace.run(name, source))) {
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                differ(Fault::Panic, text.unwrap_or_default().to_owned())
            }
            Ok(Err(error))
                if ["internal error", "fault in nimply"].iter().any(|sign| error.to_string().contains(sign)) =>
            {
                differ(Fault::InternalError, error.to_string())
            }
            Ok(Err(error)) if error.severity() == Severity::Program => differ(Fault::DoesNotCheck, error.to_string()),
            Ok(Err(error)) => Ok(Err(error.to_string())),
            Ok(Ok(())) => {
                let output = self.output.0.lock().unwrap();
                let shown = output[before..].iter().filter(|(kind, _)| *kind != OutputKind::Stats);
                Ok(Ok(shown.map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n")))
            }
        }
    }
}
