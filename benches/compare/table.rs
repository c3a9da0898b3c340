//! Measurements as Markdown: a row for nimply, then one for each rival with the ratio of nimply's time to its time.

use crate::case::Case;
use crate::contender::RELEASE_VARIABLE;
use crate::measure::Measurement;

pub const HEADER: &str = "\
| Case | Program | Wall (s) | CPU (s) | Peak (MB) | Wall ratio | CPU ratio | Target | Answer |
|---|---|--:|--:|--:|--:|--:|---|---|
";

const LONGEST_ANSWER: usize = 32;

pub fn rows(case: &Case, measured: &[Measurement]) -> String {
    let ours = &measured[0];
    let (is_finished, over) = (ours.answer.is_some(), if ours.answer.is_some() { "" } else { "> " });
    let memory = case.megabytes_target.map(|most| verdict(format!("< {most} MB"), megabytes(ours) < most as f64));
    let target = memory.unwrap_or_default();
    let mut rows = format!("| {} | nimply | {over}{} | | | {target} | {} |\n", case.name, costs(ours), answer(ours));
    for (rival, theirs) in case.rivals.iter().zip(&measured[1..]) {
        let (wall, cpu) = (ours.wall.div_duration_f64(theirs.wall), ours.cpu.div_duration_f64(theirs.cpu));
        let target = rival
            .ratio_target
            .map(|most| verdict(format!("≤ {}", (most * 1e3).round() / 1e3), is_finished && wall <= most))
            .unwrap_or_default();
        let memory =
            rival.bounds_memory.then(|| verdict("; no more memory".to_owned(), ours.peak_bytes <= theirs.peak_bytes));
        let bytes = rival.bytes_target.map(|(states, most)| {
            let each = ours.peak_bytes.saturating_sub(theirs.peak_bytes) as f64 / states as f64;
            verdict(format!("{each:.1} bytes a state, ≤ {most}"), each <= most as f64)
        });
        let target = target + &memory.unwrap_or_default() + &bytes.unwrap_or_default();
        let answer = if rival.same_answer && is_finished { "the same".to_owned() } else { answer(theirs) };
        rows += &format!(
            "| | {} | {} | {over}{wall:.3} | {over}{cpu:.3} | {target} | {answer} |\n",
            rival.name,
            costs(theirs)
        );
    }
    if case.lacks_release {
        rows += &format!("| | the release | | | | | | skipped: `{RELEASE_VARIABLE}` is not set | |\n");
    }
    rows
}

fn costs(measured: &Measurement) -> String {
    format!("{:.3} | {:.3} | {:.0}", measured.wall.as_secs_f64(), measured.cpu.as_secs_f64(), megabytes(measured))
}

fn megabytes(measured: &Measurement) -> f64 {
    measured.peak_bytes as f64 / f64::from(1 << 20)
}

fn verdict(target: String, met: bool) -> String {
    format!("{target}: {}", if met { "met" } else { "**missed**" })
}

fn answer(measured: &Measurement) -> String {
    let answer = measured.answer.as_deref().unwrap_or("none: stopped");
    let shown: String = answer.chars().take(LONGEST_ANSWER).collect();
    shown.replace('|', "\\|") + if shown.len() < answer.len() { "…" } else { "" }
}
