//! `nimply lab`: a page with an editor and five labs, served to this machine alone.
//!
//! The page only sends forms and shows replies. Each *task* runs here, in one workspace, on the editor's text, and
//! streams its [`events`] back. A new task stops the one before it, so dragging a slider never builds up a queue.

mod bits;
mod documents;
mod drafts;
mod events;
mod guard;
mod models;
mod searches;
mod server;
mod session;
mod trees;

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::input::{Input, reason};
use super::terminal::Terminal;
use crate::base::{Diagnostic, Fallible, Interrupter, Options};
use crate::workspace::Workspace;
use documents::Documents;
use events::Events;
use guard::Guard;
use session::{Failure, Form, Outcome, Session, Text, refuse};

const RETRY_INTERVAL: Duration = Duration::from_millis(5);

struct Lab {
    guard: Guard,
    documents: Documents,
    options: Options,
    terminal: Arc<Terminal>,
    session: Mutex<Session>,
    interrupter: Interrupter,
    /// How many times the session has been asked for. Only the latest to ask gets it.
    claims: AtomicU64,
}

/// Serves the lab until the process is ended. Port 0 is any that is free.
pub fn serve(file: Option<Input>, port: u16, options: Options, terminal: &Arc<Terminal>) -> Fallible<()> {
    let documents = Documents::new(file)?;
    let cannot_listen = |why: String| Diagnostic::runtime(format!("cannot listen on port {port}: {why}"));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| cannot_listen(reason(error)).help("choose another with `--port`, or leave that out"))?;
    let guard = Guard::new(listener.local_addr().map_err(|error| cannot_listen(reason(error)))?.port());
    let server = tiny_http::Server::from_listener(listener, None).map_err(|error| cannot_listen(error.to_string()))?;

    let options = Options { json: false, ..options };
    let events = Arc::new(Events::new(terminal.clone()));
    let workspace = Workspace::new(options.clone(), events.clone());
    let interrupter = workspace.interrupter();
    let session = Mutex::new(Session::new(workspace, events));
    let lab = Lab { guard, documents, options, terminal: terminal.clone(), session, interrupter, claims: 0.into() };

    terminal.say(&format!("The lab is at {}", lab.guard.url()));
    terminal.remark("Open that address in a browser. Ctrl-C ends the lab.");
    std::thread::scope(|scope| {
        for request in server.incoming_requests() {
            scope.spawn(|| server::answer(&lab, request));
        }
    });
    Ok(())
}

impl Lab {
    fn text<'a>(&'a self, request: &'a Json) -> Text<'a> {
        let [name, source] = ["name", "source"].map(|field| request[field].as_str().unwrap_or_default());
        Text { name, source, path: self.documents.named(name).and_then(|document| document.path.as_deref()) }
    }

    /// Checks the text in a workspace of its own, so that a running task goes on.
    fn check(&self, request: &Json) -> Json {
        let Text { name, source, path } = self.text(request);
        let mut workspace = Workspace::new(self.options.clone(), Arc::new(Events::new(self.terminal.clone())));
        let messages = workspace.check_file(name, source.as_bytes(), path);
        messages.iter().map(|message| events::message(message, name)).collect()
    }

    /// Stops whatever is running and takes the session, unless a later request wants it first.
    fn claim(&self) -> Option<MutexGuard<'_, Session>> {
        let own = self.claims.fetch_add(1, SeqCst) + 1;
        while self.claims.load(SeqCst) == own {
            match self.session.try_lock() {
                Ok(session) => return Some(session),
                Err(TryLockError::Poisoned(poisoned)) => return Some(poisoned.into_inner()),
                // Each input of a task forgets an earlier interruption, so it is repeated until the task ends.
                Err(TryLockError::WouldBlock) => self.interrupter.interrupt(),
            }
            std::thread::sleep(RETRY_INTERVAL);
        }
        None
    }

    fn run(&self, request: &Json, writer: Box<dyn Write + Send>) {
        let text = self.text(request);
        let Some(mut session) = self.claim() else {
            return Events::new(self.terminal.clone()).stream(writer, Interrupter::default(), text.name, || {});
        };
        let events = session.events.clone();
        events.stream(writer, self.interrupter.clone(), text.name, || {
            // The page must hear the end of its task even if nimply itself has a fault.
            let outcome = catch_unwind(AssertUnwindSafe(|| perform(&mut session, Form(request), text)));
            match outcome.unwrap_or_else(|_| session.recover()) {
                Ok(()) => {}
                Err(Failure::Request(why)) => {
                    events.send(json!({ "kind": "message", "severity": "error", "text": why }))
                }
                Err(Failure::Program(error)) => {
                    error.messages().iter().for_each(|message| events.send(events::message(message, text.name)));
                }
            }
        });
    }
}

fn perform(session: &mut Session, form: Form, text: Text) -> Outcome {
    let task = form.text("task")?;
    if task == "run" {
        return session.run(text);
    }
    session.load(text)?;
    match task {
        "models" => models::offer(session, form, text.source),
        "genetic" => searches::genetic(session, form),
        "race" => searches::race(session, form),
        "bits" => bits::show(session, form),
        "tree" => trees::edit(session, form),
        "alphabeta" => trees::alphabeta(session, form),
        _ => refuse(format!("there is no task `{task}`")),
    }
}
