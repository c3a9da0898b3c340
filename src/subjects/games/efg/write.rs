//! Writes a tree as an `.efg` file, with an outcome for every leaf.

use std::collections::HashMap;

use crate::base::{Diagnostic, Fallible};
use crate::language::value::{NodeKind, Tree, Value};
use crate::number::Exact;

/// `title` is the first text of the file.
pub fn write(tree: &Tree, title: &str) -> Fallible<String> {
    let players: Vec<String> = match tree.payoffs {
        None => vec!["MAX".to_owned(), "MIN".to_owned()],
        Some(count) => (1..=count).map(|number| format!("Player {number}")).collect(),
    };
    let names: Vec<String> = players.iter().map(|name| quoted(name)).collect();
    let mut lines = vec![format!("EFG 2 R {} {{ {} }}\n\"\"\n", quoted(title), names.join(" "))];
    let (mut sets, mut chance_sets, mut outcomes) = (vec![HashMap::new(); players.len()], 0, 0);
    for (index, node) in tree.nodes.iter().enumerate() {
        let name = quoted(node.label.as_deref().filter(|_| index == 0).unwrap_or_default());
        let actions = tree.move_names(index).into_iter().map(|name| quoted(&name));
        lines.push(match &node.kind {
            NodeKind::Player(player) => {
                // Gambit numbers each player's from 1.
                let numbers: &mut HashMap<usize, usize> = &mut sets[*player as usize];
                let next = numbers.len() + 1;
                let number = numbers.entry(node.information_set.map_or(index, |set| set as usize)).or_insert(next);
                let set = quoted(node.information_set.map_or("", |set| &tree.information_sets[set as usize].name));
                format!("p {name} {} {number} {set} {{ {} }} 0", player + 1, actions.collect::<Vec<_>>().join(" "))
            }
            NodeKind::Chance => {
                chance_sets += 1;
                let shares = probabilities(tree, &node.children)?;
                let actions: Vec<String> =
                    actions.zip(shares).map(|(action, share)| format!("{action} {share}")).collect();
                format!("c {name} {chance_sets} \"\" {{ {} }} 0", actions.join(" "))
            }
            NodeKind::Leaf(payoff) => {
                outcomes += 1;
                let payoffs = match payoff {
                    Value::Tuple(payoffs) => payoffs.iter().map(rational).collect::<Fallible<_>>()?,
                    single => vec![rational(single)?, rational(single)?.neg()],
                };
                let payoffs: Vec<String> = payoffs.iter().map(Exact::to_string).collect();
                format!("t {name} {outcomes} \"Outcome {outcomes}\" {{ {} }}", payoffs.join(", "))
            }
        });
    }
    Ok(lines.join("\n") + "\n")
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn rational(number: &Value) -> Fallible<Exact> {
    let exact = if let Value::Float(float) = number { Exact::from_f64(*float).ok() } else { Some(number.to_exact()) };
    exact.filter(|exact| exact.as_rational().is_some()).ok_or_else(|| {
        Diagnostic::runtime(format!("an `.efg` file holds only fractions, and {} is not one", number.brief()))
    })
}

/// Gambit demands a sum of exactly 1, which Floats may miss.
fn probabilities(tree: &Tree, children: &[u32]) -> Fallible<Vec<Exact>> {
    let written = children.iter().flat_map(|&child| &tree.nodes[child as usize].probability);
    let shares = written.map(rational).collect::<Fallible<Vec<_>>>()?;
    let total = shares.iter().try_fold(Exact::ZERO, |sum, share| sum.add(share))?;
    shares.iter().map(|share| share.div(&total)).collect()
}
