//! How a program should end: with status 0, unless its first line says otherwise.
//!
//! ```text
//! # expect: exit 1|3, line 4, says "one text", says "another"
//! ```

use std::process::ExitStatus;

pub struct Expectation {
    statuses: Vec<i32>,
    line: Option<usize>,
    texts: Vec<String>,
}

impl Expectation {
    pub fn of(source: &str) -> Expectation {
        let Some(header) = source.lines().next().and_then(|line| line.strip_prefix("# expect: exit ")) else {
            return Expectation { statuses: vec![0], line: None, texts: vec![] };
        };
        let mut parts = header.split(',').map(str::trim);
        let statuses = parts.next().unwrap().split('|').map(|status| status.parse().unwrap()).collect();
        let line = parts.next().and_then(|part| part.strip_prefix("line ")).map(|line| line.parse().unwrap());
        let texts = header.split("says \"").skip(1).filter_map(|rest| rest.split('"').next());
        Expectation { statuses, line, texts: texts.map(str::to_lowercase).collect() }
    }

    pub fn is_failure(&self) -> bool {
        self.statuses != [0]
    }

    /// How the run differs from what is expected, if it does.
    pub fn fault(&self, status: ExitStatus, diagnostics: &str, file_name: &str) -> Option<String> {
        if !status.code().is_some_and(|code| self.statuses.contains(&code)) {
            return Some(format!("expected a status in {:?}, but got {status}", self.statuses));
        }
        if let Some(line) = self.line.filter(|line| !diagnostics.contains(&format!("{file_name}:{line}:"))) {
            return Some(format!("the diagnostic does not point at line {line}"));
        }
        // Quoted source lines and the file's own name would match almost any text.
        let prose = diagnostics.lines().filter(|line| !quotes_source(line)).flat_map(str::split_whitespace);
        let prose =
            prose.filter(|word| *word != "│").collect::<Vec<_>>().join(" ").replace(file_name, "").to_lowercase();
        let missing = self.texts.iter().find(|text| !prose.contains(*text))?;
        Some(format!("the diagnostic does not say {missing:?}"))
    }
}

fn quotes_source(line: &str) -> bool {
    line.split_once(['│', '|']).is_some_and(|(margin, _)| margin.trim().parse::<usize>().is_ok())
}
