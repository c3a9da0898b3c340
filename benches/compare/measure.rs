//! Times a case. Contenders take turns, so that a busy spell slows them alike, and each keeps its best run.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::Failable;
use crate::case::Case;
use crate::contender::input_file;

/// No further round starts once a case has taken this long.
const ENOUGH_TIME: Duration = Duration::from_secs(60);
/// The same for a case that may be very slow.
const ENOUGH_TIME_IF_SLOW: Duration = Duration::from_secs(6);
/// nimply's exit status when a limit stops it.
const STOPPED: i32 = 3;

pub struct Measurement {
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_bytes: u64,
    /// There is none if the time limit stopped it.
    pub answer: Option<String>,
}

/// The measurements of the subject and then of each rival.
pub fn measure(case: &Case, runs: usize) -> Failable<Vec<Measurement>> {
    let scratch = tempfile::tempdir()?;
    let prepared =
        case.contenders().enumerate().map(|(index, contender)| contender.prepare(&case.name, index, scratch.path()));
    let mut commands = prepared.collect::<Failable<Vec<_>>>()?;
    commands[0].args(case.patience.map(|seconds| format!("--time-limit={seconds}")));
    let enough = if case.patience.is_some() { ENOUGH_TIME_IF_SLOW } else { ENOUGH_TIME };
    let mut round = || -> Failable<Vec<Measurement>> {
        let turns = commands.iter_mut().zip(case.contenders()).enumerate();
        let measured = turns.map(|(index, (command, contender))| {
            command.stdin(File::open(input_file(scratch.path(), index)).map_or_else(|_| Stdio::null(), Stdio::from));
            run_once(command, scratch.path(), |output| contender.answer(output))
        });
        let measured = measured.collect::<Failable<Vec<_>>>()?;
        check_answers(case, &measured)?;
        Ok(measured)
    };
    let began = Instant::now();
    let mut best = round()?;
    for _ in (1..runs).take_while(|_| began.elapsed() < enough) {
        for (best, next) in best.iter_mut().zip(round()?) {
            best.wall = best.wall.min(next.wall);
            best.cpu = best.cpu.min(next.cpu);
            best.peak_bytes = best.peak_bytes.max(next.peak_bytes);
        }
    }
    Ok(best)
}

fn run_once(command: &mut Command, scratch: &Path, answer: impl Fn(&str) -> String) -> Failable<Measurement> {
    let (output, errors) = (scratch.join("output"), scratch.join("errors"));
    command.stdout(File::create(&output)?).stderr(File::create(&errors)?);
    let began = Instant::now();
    let used = command.spawn().map_err(|error| format!("{command:?}: {error}"))?.wait4()?;
    let wall = began.elapsed();
    let errors = fs::read_to_string(errors)?;
    let answer = match used.status.code() {
        Some(0) => Some(answer(&fs::read_to_string(output)?)),
        Some(STOPPED) if errors.contains("the time limit") => None,
        _ => return Err(format!("{command:?}: {}\n{errors}", used.status).into()),
    };
    Ok(Measurement { wall, cpu: used.rusage.utime + used.rusage.stime, peak_bytes: used.rusage.maxrss, answer })
}

fn check_answers(case: &Case, measured: &[Measurement]) -> Failable<()> {
    let Some(answer) = &measured[0].answer else { return Ok(()) };
    if let Some(expected) = case.expected.as_ref().filter(|expected| *expected != answer) {
        return Err(format!("the answer is `{expected}`, but nimply gave `{answer}`").into());
    }
    for (rival, theirs) in case.rivals.iter().zip(&measured[1..]) {
        let theirs = theirs.answer.as_deref().unwrap_or_default();
        if rival.same_answer && (answer.is_empty() || theirs != answer) {
            return Err(format!("nimply gave `{answer}`, but {} gave `{theirs}`", rival.name).into());
        }
    }
    Ok(())
}
