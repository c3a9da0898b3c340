//! The lab's guards, against a server that each test starts. The labs themselves are driven from `tests/browser`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::Folder;

const DRAWING: &str = r#"{"task": "run", "name": "a", "source": "draw([1, 2], \"made.svg\")\n6 * 7"}"#;

struct Lab {
    server: Child,
    folder: Folder,
    port: u16,
    token: String,
}

impl Lab {
    fn start(flags: &[&str]) -> Lab {
        let folder = Folder::new();
        let mut command = Command::new(env!("CARGO_BIN_EXE_nimply"));
        command.arg("lab").args(flags).current_dir(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut lab = Lab { server: command.spawn().unwrap(), folder, port: 0, token: String::new() };
        let line = BufReader::new(lab.server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (port, token) = line.split_once("http://127.0.0.1:").unwrap().1.split_once("/?token=").unwrap();
        (lab.port, lab.token) = (port.parse().unwrap(), token.to_owned());
        lab
    }

    fn own_headers(&self) -> String {
        format!("Host: 127.0.0.1:{}\r\nX-Nimply-Token: {}\r\n", self.port, self.token)
    }

    /// The status and the whole reply.
    fn send(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let length = body.len();
        let request =
            format!("{line} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        (reply[9..12].parse().unwrap(), reply)
    }

    #[track_caller]
    fn assert_refuses(&self, headers: &str) {
        assert_eq!(self.send("POST /task", headers, DRAWING).0, 403, "{headers}");
        assert!(!self.folder.path().join("made.svg").exists());
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

#[test]
fn a_request_without_the_token_is_refused() {
    let (lab, other) = (Lab::start(&[]), Lab::start(&[]));
    assert!(lab.token.len() >= 32 && lab.token != other.token);
    let host = format!("Host: 127.0.0.1:{}\r\n", lab.port);
    lab.assert_refuses(&host);
    for wrong in ["", &lab.token[..31], &other.token] {
        lab.assert_refuses(&format!("{host}X-Nimply-Token: {wrong}\r\n"));
        assert_eq!(lab.send(&format!("GET /?token={wrong}"), &host, "").0, 403);
    }
    for line in ["GET /", "POST /documents", "POST /check", "POST /stop"] {
        assert_eq!(lab.send(line, &host, "{}").0, 403);
    }

    assert!(lab.send(&format!("GET /?token={}", lab.token), &host, "").1.contains("<title>nimply lab"));
    assert!(lab.send("POST /task", &lab.own_headers(), DRAWING).1.contains(r#""text":"42""#));
    assert!(lab.folder.path().join("made.svg").exists());
}

#[test]
fn another_host_or_origin_is_refused_even_with_the_token() {
    let lab = Lab::start(&[]);
    let (port, token) = (lab.port, format!("X-Nimply-Token: {}\r\n", lab.token));
    lab.assert_refuses(&token);
    for host in [format!("site.invalid:{port}"), format!("127.0.0.1.invalid:{port}"), "127.0.0.1".to_owned()] {
        lab.assert_refuses(&format!("Host: {host}\r\n{token}"));
    }
    for origin in ["http://site.invalid", "null", "http://127.0.0.1", &format!("https://127.0.0.1:{port}")] {
        lab.assert_refuses(&format!("{}Origin: {origin}\r\n", lab.own_headers()));
    }
    let own = format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n{token}");
    assert_eq!(lab.send("POST /documents", &own, "{}").0, 200);
}

#[test]
fn a_bad_request_gets_a_reason_and_the_lab_goes_on() {
    let lab = Lab::start(&["--time-limit", "0.2"]);
    let post = |body: &str| lab.send("POST /task", &lab.own_headers(), body);
    assert_eq!(post("{").0, 400);
    assert_eq!(post(&" ".repeat(9 << 20)).0, 413);
    assert_eq!(lab.send("POST /elsewhere", &lab.own_headers(), "{}").0, 404);
    assert!(post("[]").1.contains("`task` must be text"));
    assert!(post(r#"{"task": "bits", "subject": "3"}"#).1.contains("needs a problem"));
    assert!(post(r#"{"task": "run", "source": "while true {}"}"#).1.contains("time limit"));
}
