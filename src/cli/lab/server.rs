//! Requests and replies. `GET /` is the whole page; everything else is a `POST` of JSON.

use std::io::{Cursor, Read};

use serde_json::{Value as Json, json};
use tiny_http::{Header, Method, Request, Response};

use super::Lab;
use super::guard::secret;
use crate::picture;

/// The largest request, which bounds the text in the editor.
const MAX_BODY_BYTES: usize = 8 << 20;
/// tiny_http allocates all that a request declares in order to discard it, so beyond this it must not try.
const MAX_DISCARDED_BYTES: usize = 256 << 20;

const SCRIPTS: [&str; 7] = [
    picture::PLAYER_SCRIPT,
    include_str!("page/server.js"),
    include_str!("page/drafts.js"),
    include_str!("page/conflict.js"),
    include_str!("page/editor.js"),
    include_str!("page/labs.js"),
    include_str!("page/main.js"),
];

type Reply = Response<Cursor<Vec<u8>>>;

pub fn answer(lab: &Lab, mut request: Request) {
    if request.body_length().is_some_and(|length| length > MAX_DISCARDED_BYTES) {
        return std::mem::forget(request);
    }
    let path = request.url().split('?').next().unwrap_or_default().to_owned();
    let reply = match (lab.guard.check(&request), request.method(), path.as_str()) {
        (Err(reason), ..) => refusal(403, reason),
        (_, Method::Get, "/") => page(),
        (_, Method::Post, "/task") => match body(&mut request) {
            Ok(body) => return lab.run(&body, request.into_writer()),
            Err(reply) => reply,
        },
        (_, Method::Post, "/check") => data(&mut request, |body| Some(lab.check(body))),
        (_, Method::Post, "/documents") => data(&mut request, |_| Some(lab.documents.list())),
        (_, Method::Post, "/drafts") => data(&mut request, |body| lab.documents.update_drafts(body)),
        (_, Method::Post, "/drafts/adopt") => data(&mut request, |body| lab.documents.adopt_draft(body)),
        (_, Method::Post, "/stop") => data(&mut request, |_| {
            drop(lab.claim());
            Some(json!({}))
        }),
        _ => refusal(404, "there is no such page"),
    };
    // A browser that has gone away needs no answer.
    let _ = request.respond(reply);
}

fn body(request: &mut Request) -> Result<Json, Reply> {
    let mut bytes = Vec::new();
    let read = request.as_reader().take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut bytes);
    if bytes.len() > MAX_BODY_BYTES {
        return Err(refusal(413, &format!("the lab takes at most {} MB of text", MAX_BODY_BYTES >> 20)));
    }
    read.ok().and_then(|_| serde_json::from_slice(&bytes).ok()).ok_or_else(|| refusal(400, "the request is not JSON"))
}

/// Only the script with this reply's nonce can run, and it can reach only this server.
fn page() -> Reply {
    let nonce = secret();
    let text = include_str!("page/index.html")
        .replace("/*NONCE*/", &nonce)
        .replace("/*STYLE*/", &(picture::player_style() + include_str!("page/lab.css")))
        .replace("/*SCRIPT*/", &SCRIPTS.join("\n"));
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; img-src data:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    reply(200, "text/html; charset=utf-8", text).with_header(header("Content-Security-Policy", &policy))
}

/// `answer` gives nothing if it does not understand the request.
fn data(request: &mut Request, answer: impl FnOnce(&Json) -> Option<Json>) -> Reply {
    match body(request).map(|body| answer(&body)) {
        Ok(Some(json)) => reply(200, "application/json", json.to_string()),
        Ok(None) => refusal(400, "the request does not name a document of this lab, or a draft"),
        Err(reply) => reply,
    }
}

fn refusal(status: u16, reason: &str) -> Reply {
    reply(status, "text/plain; charset=utf-8", reason.to_owned())
}

fn reply(status: u16, content_type: &str, text: String) -> Reply {
    Response::from_data(text)
        .with_status_code(status)
        .with_header(header("Content-Type", content_type))
        .with_header(header("X-Content-Type-Options", "nosniff"))
        .with_header(header("Cache-Control", "no-store"))
        .with_header(header("Referrer-Policy", "same-origin"))
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("the lab's own headers are ASCII")
}
