//! Who may use the lab: only a page that this server sent, in a browser that was given the token.
//!
//! The token keeps out other users of the machine. `Host` keeps out a site that points its own name at this address,
//! and `Origin` one that sends requests from the user's browser.

use tiny_http::{Method, Request};

pub struct Guard {
    port: u16,
    token: String,
}

/// 128 bits from the system's secure generator, in hexadecimal.
pub fn secret() -> String {
    format!("{:032x}", rand::random::<u128>())
}

impl Guard {
    pub fn new(port: u16) -> Guard {
        Guard { port, token: secret() }
    }

    /// The address of the page.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    /// Gives the reason if `request` must be refused.
    pub fn check(&self, request: &Request) -> Result<(), &'static str> {
        let header = |name: &'static str| {
            request.headers().iter().filter(move |header| header.field.equiv(name)).map(|header| header.value.as_str())
        };
        let hosts: Vec<&str> = header("Host").collect();
        let [host] = hosts[..] else { return Err("a request must name one host") };
        if !self.is_own(host) {
            return Err("the lab answers only to 127.0.0.1 and localhost");
        }
        if header("Origin").any(|origin| origin.strip_prefix("http://") != Some(host)) {
            return Err("the lab answers only to its own page");
        }
        let token = match request.method() {
            Method::Get => request.url().split_once("?token=").map(|(_, token)| token),
            _ => header("X-Nimply-Token").next(),
        };
        match token {
            Some(token) if same_in_constant_time(token, &self.token) => Ok(()),
            _ => Err("the token is missing or wrong; open the address that `nimply lab` printed"),
        }
    }

    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()
    }
}

fn same_in_constant_time(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().zip(b.bytes()).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}
