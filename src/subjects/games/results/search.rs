//! What `solve` gives for a game or a tree.

use std::fmt::Write;

use super::{counted, listed};
use crate::base::{Diagnostic, Fallible, Fault, grouped};
use crate::engine::games::{MAX_PLAYOUT_MOVES, MAX_QUIESCENCE_PLIES, Method, Number, Outcome, Payoff, Stop, Turn};
use crate::language::value::{Answer, NodeKind, Search, Tree, Type, Value};
use crate::subjects::games::rules::Rules;

/// How many of the moves that Monte Carlo search tried most are shown.
const SAMPLED_MOVES_SHOWN: usize = 8;
/// A fraction of at most this many characters needs no decimal beside it.
const SHORT_FRACTION: usize = 4;

#[derive(Debug)]
pub struct SearchResult {
    /// The game or the tree.
    pub subject: Value,
    pub rules: Rules,
    /// The search that was asked for, if one was.
    pub search: Option<Search>,
    pub outcome: Outcome,
    pub turn: Turn,
    /// The names of the moves of `outcome.line`.
    pub line: Vec<String>,
    /// The names of the moves of `outcome.samples`.
    pub sampled: Vec<String>,
}

impl SearchResult {
    /// `number` is the type of the game's results.
    pub fn ty(number: Type) -> Type {
        let names = || Type::list(Type::String);
        Type::answer(
            "search result",
            [
                ("value", number.clone()),
                ("values", Type::list(number)),
                ("best", Type::String),
                ("line", names()),
                ("exact", Type::Bool),
                ("error_bound", Type::Float),
                ("method", Type::String),
                ("depth", Type::Int),
                ("nodes", Type::Int),
                ("leaves", Type::Int),
                ("alpha_cutoffs", Type::Int),
                ("beta_cutoffs", Type::Int),
                ("table_hits", Type::Int),
                ("visited", names()),
                ("pruned", names()),
            ],
        )
    }

    fn method(&self) -> &'static str {
        match self.outcome.method {
            Method::Minimax => "minimax",
            Method::AlphaBeta => "alphabeta",
            Method::Tuned => "tuned",
            Method::Retrograde => "retrograde",
            Method::MonteCarlo => "mcts",
        }
    }

    /// The tree, and the nodes that were judged as leaves, in order.
    fn visits(&self, field: &str) -> Fallible<(&Tree, Vec<usize>)> {
        let Value::Tree(tree) = &self.subject else {
            return Err(Diagnostic::runtime(format!("only the search of a tree has `{field}`"))
                .help("a game's leaves have no names; `leaves` counts them, and `trace: true` shows them"));
        };
        match (&self.outcome.visited, self.outcome.method) {
            (Some(visited), _) => Ok((tree, visited.iter().map(|&node| node as usize).collect())),
            (None, Method::Retrograde) => Ok((tree, leaves(tree).collect())),
            (None, _) => Err(Diagnostic::runtime(format!("`{}` does not keep `{field}`", self.method()))),
        }
    }

    fn no_best_move(&self) -> Fault {
        let reason = match self.turn {
            Turn::Over => "the game is over",
            Turn::Chance => "nature is to move",
            Turn::Player(_) => "a search of depth 0 looks at no move",
        };
        Diagnostic::runtime(format!("there is no `best` move: {reason}")).help("`line` is then empty")
    }

    fn answer(&self) -> String {
        let value = &self.outcome.value;
        let about = if self.outcome.method == Method::MonteCarlo { "about " } else { "" };
        let mut text = match value {
            Payoff::One(number) => format!("value {about}{} for {}", with_decimal(number), self.rules.player_name(0)),
            Payoff::Each(numbers) => {
                let share =
                    |(player, number)| format!("{} for {}", with_decimal(number), self.rules.player_name(player));
                format!("values {about}{}", numbers.iter().enumerate().map(share).collect::<Vec<_>>().join(", "))
            }
        };
        match (self.turn, self.line.first()) {
            (Turn::Player(mover), Some(best)) => _ = write!(text, "; {} plays {best}", self.rules.player_name(mover)),
            (Turn::Over, _) => text.push_str("; the game is over"),
            (Turn::Chance, _) => text.push_str("; nature is to move"),
            _ => {}
        }
        text
    }

    fn certainty(&self) -> String {
        let Outcome { exact, depth, depth_limited, error_bound, stop, assumes_key, assumes_bounds, .. } = &self.outcome;
        let promises = match (assumes_key, assumes_bounds) {
            (true, true) => ", if `key` and `bounds` are true",
            (true, false) => ", if `key` is true",
            (false, true) => ", if `bounds` is true",
            (false, false) => "",
        };
        let sureness = match error_bound {
            _ if self.outcome.method == Method::MonteCarlo => "estimated by random play".to_owned(),
            _ if *exact => format!("exact{promises}"),
            Some(bound) => format!("within {bound:.0e}{promises}"),
            None if *depth_limited => format!("not exact: estimated at depth {depth}"),
            None => format!("exact but for rounding{promises}"),
        };
        match stop {
            None => sureness,
            Some(Stop::Time) => format!("{sureness}, when time ran out"),
            Some(Stop::Outside(_)) => format!("{sureness}, when it was stopped"),
        }
    }

    fn work(&self) -> String {
        let Outcome { counts, method, table_bytes, .. } = &self.outcome;
        let mut parts = match method {
            Method::Retrograde => {
                vec![counted(counts.nodes, "state", "states"), counted(counts.leaves, "ending", "endings")]
            }
            Method::MonteCarlo => {
                vec![counted(counts.leaves, "playout", "playouts"), counted(counts.nodes, "node", "nodes")]
            }
            _ => vec![counted(counts.nodes, "node", "nodes"), counted(counts.leaves, "leaf", "leaves")],
        };
        if *method == Method::AlphaBeta {
            parts.push(counted(counts.alpha_cutoffs, "alpha cut", "alpha cuts"));
            parts.push(counted(counts.beta_cutoffs, "beta cut", "beta cuts"));
        }
        parts.extend((counts.table_hits > 0).then(|| counted(counts.table_hits, "table hit", "table hits")));
        parts.extend((*table_bytes >= 1 << 20).then(|| format!("{} MB", grouped(table_bytes >> 20))));
        let name = match &self.search {
            Some(search) if search.name != search.kind.name => format!("{} ({})", search.name, self.method()),
            _ => self.method().to_owned(),
        };
        format!("{name}: {}", parts.join(", "))
    }

    fn samples(&self) -> impl Iterator<Item = String> {
        let mut tried: Vec<_> = self.sampled.iter().zip(&self.outcome.samples).collect();
        tried.sort_by_key(|(_, (playouts, _))| std::cmp::Reverse(*playouts));
        tried.into_iter().take(SAMPLED_MOVES_SHOWN).filter(|(_, (playouts, _))| *playouts > 0).map(
            |(name, (playouts, mean))| {
                format!("{name}: mean {mean:.3} in {}", counted(*playouts, "playout", "playouts"))
            },
        )
    }

    fn cap(&self) -> Option<String> {
        let capped = Some(self.outcome.counts.capped).filter(|&capped| capped > 0)?;
        Some(match self.outcome.method {
            Method::MonteCarlo => {
                format!(
                    "{} hit the cap of {} moves and took the estimate",
                    counted(capped, "playout", "playouts"),
                    grouped(MAX_PLAYOUT_MOVES)
                )
            }
            _ => format!(
                "quiescence search hit its cap of {MAX_QUIESCENCE_PLIES} moves {}",
                counted(capped, "time", "times")
            ),
        })
    }
}

/// A fraction with its decimal beside it, or else the number alone.
fn with_decimal(number: &Number) -> String {
    match number {
        Number::Exact(exact) if !exact.is_integer() && exact.to_string().len() > SHORT_FRACTION => {
            format!("{exact} (≈ {:.4})", exact.to_f64())
        }
        _ => number.to_string(),
    }
}

fn leaves(tree: &Tree) -> impl Iterator<Item = usize> {
    (0..tree.nodes.len()).filter(|&node| matches!(tree.nodes[node].kind, NodeKind::Leaf(_)))
}

/// The leaves that were not visited, and do not lie below a node that was estimated.
fn pruned(tree: &Tree, visited: &[usize]) -> Vec<usize> {
    let mut is_covered = vec![false; tree.nodes.len()];
    visited.iter().for_each(|&node| is_covered[node] = true);
    for (index, node) in tree.nodes.iter().enumerate() {
        is_covered[index] |= node.parent.is_some_and(|parent| is_covered[parent as usize]);
    }
    leaves(tree).filter(|&leaf| !is_covered[leaf]).collect()
}

impl Answer for SearchResult {
    fn field(&self, name: &str) -> Fallible<Value> {
        let Outcome { value, counts, .. } = &self.outcome;
        Ok(match name {
            "value" => self.rules.value_of(value.first())?,
            "values" => match value {
                Payoff::Each(numbers) => {
                    Value::list(numbers.iter().map(|number| self.rules.value_of(number)).collect::<Fallible<Vec<_>>>()?)
                }
                Payoff::One(_) => {
                    return Err(Diagnostic::runtime("only a game with a payoff for each player has `values`")
                        .help("`value` is the first player's result, and the second player's is its negative"));
                }
            },
            "best" => Value::string(self.line.first().ok_or_else(|| self.no_best_move())?),
            "line" => Value::list(self.line.iter().map(Value::string)),
            "exact" => Value::Bool(self.outcome.exact),
            "error_bound" => match self.outcome.error_bound.or(self.outcome.exact.then_some(0.0)) {
                Some(bound) => Value::Float(bound),
                None => {
                    return Err(Diagnostic::runtime("nothing is proved about how far this value is from the truth"));
                }
            },
            "method" => Value::string(self.method()),
            "depth" => Value::count(self.outcome.depth),
            "nodes" => Value::count(counts.nodes),
            "leaves" => Value::count(counts.leaves),
            "alpha_cutoffs" => Value::count(counts.alpha_cutoffs),
            "beta_cutoffs" => Value::count(counts.beta_cutoffs),
            "table_hits" => Value::count(counts.table_hits),
            _ => {
                let (tree, visited) = self.visits(name)?;
                let nodes = if name == "visited" { visited } else { pruned(tree, &visited) };
                Value::list(nodes.into_iter().map(|node| Value::string(tree.name(node))))
            }
        })
    }

    fn assumes(&self) -> Vec<&'static str> {
        self.outcome.assumes()
    }

    fn report(&self) -> String {
        let mut lines = vec![format!("{} ({})", self.answer(), self.certainty())];
        if self.line.len() > 1 {
            lines.push(format!("line: {}", listed(self.line.iter().cloned(), self.line.len())));
        }
        lines.push(self.work());
        if let Ok((tree, visited)) = self.visits("pruned") {
            let pruned = pruned(tree, &visited);
            let names = pruned.iter().map(|&leaf| tree.name(leaf));
            lines.extend((!pruned.is_empty()).then(|| format!("pruned: {}", listed(names, pruned.len()))));
        }
        lines.extend(self.samples());
        lines.extend(self.outcome.cyclic.then(|| "play can repeat a state; endless play is worth 0".to_owned()));
        lines.extend(self.cap());
        lines.join("\n  ")
    }
}
