//! What a benchmark is: one run of nimply, the rivals that it is compared with, and its targets.
//!
//! ```text
//! Case::new("Connect Four, minimax", Contender::eval("solve(connect4, minimax(depth: 9)).nodes", "connect4.game"))
//!     .against("hand-written Rust", Contender::rust(|| minimax(9).to_string()))
//!     .at_most(2.5)
//!     .memory_under(50)
//! ```

use crate::contender::Contender;

pub struct Case {
    pub name: String,
    pub subject: Contender,
    pub rivals: Vec<Rival>,
    pub expected: Option<String>,
    pub megabytes_target: Option<u64>,
    /// The subject's `--time-limit`, in seconds.
    pub patience: Option<u64>,
    /// It would be compared with an earlier release, but none is named.
    pub lacks_release: bool,
}

pub struct Rival {
    pub name: String,
    pub contender: Contender,
    /// The most that the subject's wall time may be, as a multiple of this rival's.
    pub ratio_target: Option<f64>,
    pub same_answer: bool,
    /// Whether the subject's peak memory may be at most this rival's.
    pub bounds_memory: bool,
    /// How many more states the subject holds than this rival, and the most memory that each may add.
    pub bytes_target: Option<(u64, u64)>,
}

impl Case {
    pub fn new(name: impl Into<String>, subject: Contender) -> Case {
        Case {
            name: name.into(),
            subject,
            rivals: vec![],
            expected: None,
            megabytes_target: None,
            patience: None,
            lacks_release: false,
        }
    }

    /// Adds a rival, whose last line of output must be the same as the subject's.
    pub fn against(mut self, name: impl Into<String>, contender: Contender) -> Case {
        self.rivals.push(Rival {
            name: name.into(),
            contender,
            ratio_target: None,
            same_answer: true,
            bounds_memory: false,
            bytes_target: None,
        });
        self
    }

    /// Adds the earlier release as a rival with this target, if one is named.
    pub fn against_release(self, contender: Contender, ratio: f64) -> Case {
        match contender.released() {
            Some(release) => self.against("the release", release).at_most(ratio),
            None => Case { lacks_release: true, ..self },
        }
    }

    /// The target for the rival added last: the subject takes at most `ratio` times as long.
    pub fn at_most(mut self, ratio: f64) -> Case {
        self.last_rival().ratio_target = Some(ratio);
        self
    }

    /// Another target for the rival added last: the subject takes no more memory.
    pub fn in_no_more_memory(mut self) -> Case {
        self.last_rival().bounds_memory = true;
        self
    }

    /// Another target for the rival added last, which holds this many fewer `states`: each takes at most `bytes`.
    pub fn bytes_a_state(mut self, states: u64, bytes: u64) -> Case {
        self.last_rival().bytes_target = Some((states, bytes));
        self
    }

    /// The rival added last is random or does a job of another size, so both answers are shown instead of compared.
    pub fn answers_may_differ(mut self) -> Case {
        self.last_rival().same_answer = false;
        self
    }

    /// The known answer, which must be the subject's last line of output.
    pub fn expect(self, answer: impl Into<String>) -> Case {
        Case { expected: Some(answer.into()), ..self }
    }

    pub fn memory_under(self, megabytes: u64) -> Case {
        Case { megabytes_target: Some(megabytes), ..self }
    }

    /// For a subject that may be very slow. If it is stopped, its time and its ratios are shown as lower bounds.
    pub fn stop_after(self, seconds: u64) -> Case {
        Case { patience: Some(seconds), ..self }
    }

    /// The subject, then its rivals.
    pub fn contenders(&self) -> impl Iterator<Item = &Contender> {
        std::iter::once(&self.subject).chain(self.rivals.iter().map(|rival| &rival.contender))
    }

    fn last_rival(&mut self) -> &mut Rival {
        self.rivals.last_mut().expect("`against` comes first")
    }
}
