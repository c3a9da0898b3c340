//! Trees as outlines, and plots as sparklines.

use unicode_width::UnicodeWidthStr;

use crate::picture::plot::{Plot, Series, Style, Ticks};
use crate::picture::tree::{Kind, Node, Tree};
use crate::picture::{Picture, text};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const PLOT_COLUMNS: usize = 60;

fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let finite = values.filter(|value| value.is_finite());
    finite.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
}

/// A value that is not finite is a gap.
fn bars(values: &[f64], (low, high): (f64, f64)) -> String {
    // Halving first keeps the differences finite.
    let share = |value: f64| if high > low { (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0) } else { 0.0 };
    let bar = |&value: &f64| if value.is_finite() { BARS[(share(value) * 7.0).round() as usize] } else { ' ' };
    values.iter().map(bar).collect()
}

/// Every series on one scale, if each has a single value for each x.
pub fn plot(picture: &Picture, plot: &Plot) -> Option<String> {
    if matches!(plot.x.ticks, Ticks::At(_)) {
        return None;
    }
    let points = || plot.series.iter().flat_map(|series| &series.points);
    let (first, last) = extremes(points().map(|point| point.0));
    let range = extremes(points().map(|point| point.1));
    let columns = match plot.series.iter().all(|series| series.style != Style::Stairs) {
        true => plot.series.iter().map(|series| series.points.len()).max().unwrap_or(0).min(PLOT_COLUMNS),
        false => PLOT_COLUMNS,
    };
    let x_of = |column: usize| {
        let share = column as f64 / (columns - 1).max(1) as f64;
        if matches!(plot.x.ticks, Ticks::PowersOfTen) {
            first * (last / first).powf(share)
        } else {
            first + share * (last - first)
        }
    };
    let row = |series: &Series| {
        let reached = |column: usize| series.points.partition_point(|point| point.0 <= x_of(column) * (1.0 + 1e-12));
        let value = |column: usize| series.points[..reached(column)].last().map_or(f64::NAN, |point| point.1);
        format!("  {}  {}", bars(&(0..columns).map(value).collect::<Vec<_>>(), range), text::label(&series.name))
    };
    let mut lines = vec![text::clean(&picture.title)];
    if points().next().is_some() {
        lines.extend(plot.series.iter().map(|series| row(series).trim_end().to_owned()));
        let round = |value: f64| format!("{value:.3e}").parse().unwrap_or(value);
        let (x, y) = (&plot.x.label, &plot.y.label);
        lines.push(text::clean(&format!(
            "  {x} from {first} to {last}; {y} from {} to {}",
            round(range.0),
            round(range.1)
        )));
    }
    Some(lines.join("\n"))
}

pub fn tree(picture: &Picture, tree: &Tree) -> String {
    let mut rows = Vec::new();
    // Each node still to be written, with what stands before it and before its descendants.
    let mut pending = vec![(0, String::new(), String::new())];
    while let Some((index, branch, indent)) = pending.pop() {
        let node = &tree.nodes[index];
        rows.push((format!("{branch}{}", summary(node)), remarks(node, index == 0)));
        for (from_end, &child) in node.children.iter().rev().enumerate() {
            let (fork, stem) = if from_end == 0 { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            pending.push((child, format!("{indent}{fork}"), format!("{indent}{stem}")));
        }
    }
    let width = rows.iter().map(|(left, _)| left.width()).max().unwrap_or(0);
    let row = |(left, right): &(String, String)| {
        format!("{left}{}  {right}", " ".repeat(width - left.width())).trim_end().to_owned()
    };
    let mut lines: Vec<String> = [text::clean(&picture.title)].into_iter().chain(rows.iter().map(row)).collect();
    lines.extend(tree.folding_note());
    lines.join("\n")
}

fn summary(node: &Node) -> String {
    let kind = match &node.kind {
        Kind::Max => "MAX".to_owned(),
        Kind::Min => "MIN".to_owned(),
        Kind::Chance => "chance".to_owned(),
        Kind::Player(player) => text::label(player),
        Kind::Leaf => String::new(),
        Kind::More(count) => format!("… {count} more"),
    };
    let before = |part: &str, mark: &str| if part.is_empty() { String::new() } else { text::label(part) + mark };
    let dots = if node.folded { "…" } else { "" };
    let parts = [before(&node.edge, " →"), before(&node.name, ":"), kind, text::label(&node.value), dots.to_owned()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn remarks(node: &Node, is_root: bool) -> String {
    let mut remarks = Node::window_lines(&node.window);
    remarks.extend(node.cut.map(|cut| cut.name().to_owned()));
    remarks.extend(node.pruned.then(|| "pruned".to_owned()));
    remarks.extend((node.chosen && !is_root).then(|| "best".to_owned()));
    remarks.join(", ")
}
