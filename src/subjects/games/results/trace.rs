//! A search step by step, as a table that a student can check an exercise against.

use super::super::rules::Rules;
use super::listed;
use crate::base::Align::{Left, Right};
use crate::base::columns;
use crate::engine::games::{Cut, Event, Payoff, Record, RecordedNode, Relation, Source, Step, Turn};

/// Deeper nodes are indented no further.
const MAX_INDENT: usize = 40;

/// `root` is the root's name. The windows are left out for a search that has none.
pub fn trace(record: &Record, rules: &Rules, root: &str, has_windows: bool) -> String {
    let mut rows = vec![["node", "α", "β", "value", ""].map(str::to_owned)];
    let mut level = 0;
    let mut steps = record.steps.iter().peekable();
    while let Some(mut step) = steps.next() {
        let node = &record.nodes[step.node];
        let is_judged_at_once = step.event == Event::Enter && node.source != Source::Children && step.node != 0;
        // A cut is shown in the row of the value that caused it, and a leaf in one row.
        while let Some(next) = steps.next_if(|next| {
            next.node == step.node
                && (is_judged_at_once && step.event != Event::Leave || matches!(next.event, Event::Cut(_)))
        }) {
            step = next;
        }
        level += usize::from(step.event == Event::Enter || is_judged_at_once);
        let name = if step.node == 0 { root } else { &node.name };
        let end = |end: &Option<Payoff>, infinity: &str| end.as_ref().map_or(infinity.to_owned(), Payoff::to_string);
        let shows_window = step.event != Event::Leave;
        let odds = node.probability.as_ref().map(|odds| format!(" (probability {odds})"));
        let reward = node.reward.as_ref().map(|reward| format!(" (the move adds {reward})"));
        let of_move = odds.into_iter().chain(reward).filter(|_| step.event == Event::Enter || is_judged_at_once);
        rows.push([
            format!("{}{name}", "  ".repeat((level - 1).min(MAX_INDENT))),
            if shows_window { end(&step.window.alpha, "-∞") } else { String::new() },
            if shows_window { end(&step.window.beta, "+∞") } else { String::new() },
            end(&step.value, ""),
            remark(record, node, step, rules) + &of_move.collect::<String>(),
        ]);
        level -= usize::from(step.event == Event::Leave);
    }
    let mut lines = if has_windows {
        columns(&rows, &[Left, Right, Right, Right, Left], 2)
    } else {
        let rows: Vec<_> = rows.into_iter().map(|[name, _, _, value, remark]| [name, value, remark]).collect();
        columns(&rows, &[Left, Right, Left], 2)
    };
    if record.truncated {
        lines.push("The search was too large to show whole: the steps below some nodes are left out.".to_owned());
    }
    lines.join("\n")
}

fn remark(record: &Record, node: &RecordedNode, step: &Step, rules: &Rules) -> String {
    match (step.event, node.source, node.turn) {
        (Event::Enter, _, Some(Turn::Player(mover))) => format!("{} to move", rules.player_name(mover)),
        (Event::Enter, _, Some(Turn::Chance)) => "chance".to_owned(),
        (Event::Enter, ..) => String::new(),
        (Event::Improve, ..) => "best so far".to_owned(),
        (Event::Cut(cut), ..) => {
            let skipped: Vec<_> =
                record.nodes[node.children.clone()].iter().filter(|child| child.source == Source::Skipped).collect();
            let kind = if cut == Cut::Beta { "beta cut (value ≥ β)" } else { "alpha cut (value ≤ α)" };
            match skipped.len() {
                0 => kind.to_owned(),
                _ => format!("{kind}: skips {}", listed(skipped.iter().map(|child| child.name.clone()))),
            }
        }
        (Event::Leave, Source::Utility, _) => "leaf".to_owned(),
        (Event::Leave, Source::Estimate, _) => "estimate".to_owned(),
        (Event::Leave, source, turn) => {
            let origin = match (source, turn) {
                (Source::Table, _) => "the table knows",
                (_, Some(Turn::Chance)) if node.relation == Relation::Equal => return "returns the average".to_owned(),
                _ => "returns",
            };
            match node.relation {
                Relation::Equal => format!("{origin} its value"),
                Relation::AtLeast => format!("{origin} a lower bound"),
                Relation::AtMost => format!("{origin} an upper bound"),
            }
        }
    }
}
