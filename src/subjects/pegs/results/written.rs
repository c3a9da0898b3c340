//! The steps of a proof about a peg board: the weights, the moves, the start, the goal and the conclusion.

use super::drawing::{Window, is_in};
use super::notation::Notation;
use crate::base::counted;
use crate::command::potential::claim_text;
use crate::command::{Page, glued};
use crate::engine::pegs::{Board, Bound, Cell, Checked, Conclusion, MoveKind, Placement, Potential, Side, cell_text};
use crate::number::Exact;

const KINDS_SHOWN: usize = 12;
const RESIDUES_SHOWN: usize = 12;

/// `weights` is a sentence that says what they are.
pub fn write_proof(page: &mut Page, board: &Board, checked: &Checked, weights: &str) {
    let potential = &checked.potential;
    let mut steps = Steps { board, potential, checked, notation: Notation::new(&potential.weight) };
    // The later steps are written first, so that the legend has every letter that they use.
    let mut later = Page::default();
    let drawn = steps.draw_weights();
    if let Conclusion::Broken(placement, change) = &checked.conclusion {
        steps.offence(&mut later, placement, change.as_ref());
    } else {
        steps.moves(&mut later);
        steps.conclude(&mut later);
    }
    let legend = steps.notation.legend().join(" and ");
    let legend = if legend.is_empty() { legend } else { format!(" Below, {legend}.") };
    page.gap();
    page.say(format!("Weights. {weights} The potential of a position is the total weight of its pegs.{legend}"));
    page.display(drawn);
    page.0.append(&mut later.0);
}

struct Steps<'a> {
    board: &'a Board,
    potential: &'a Potential,
    checked: &'a Checked,
    notation: Notation<'a>,
}

impl Steps<'_> {
    fn draw_weights(&mut self) -> Vec<String> {
        let (board, window) = (self.board, Window::of(self.board, &self.checked.focus));
        let mut legend = [
            (&board.start, "● starts full", false),
            (&board.fill, "[ ] must be filled", false),
            (&board.clear, "( ) must be cleared", false),
        ];
        let mut lines = window.draw(board, |cell| {
            let [starts, fills, clears] = legend.each_mut().map(|(region, _, is_seen)| {
                *is_seen |= is_in(region, cell);
                is_in(region, cell)
            });
            let text = format!("{}{}", if starts { "●" } else { "" }, self.notation.weight_at(cell));
            match (fills, clears) {
                (true, _) => format!("[{text}]"),
                (_, true) => format!("({text})"),
                _ => format!("{text} "),
            }
        });
        let keys = legend.iter().filter(|(.., is_seen)| *is_seen).map(|(_, key, _)| *key);
        lines.push(window.caption(keys));
        lines
    }

    fn name(&self, placement: &Placement) -> String {
        self.board.placed(placement).map_or_else(|_| self.board.rewrites[placement.rewrite].name.clone(), |it| it.name)
    }

    fn moves(&mut self, page: &mut Page) {
        page.gap();
        let claim = claim_text(self.potential.claim, self.potential.modulus, "potential");
        let mut kinds: Vec<&MoveKind> = self.checked.kinds.iter().collect();
        if kinds.is_empty() {
            return page.say(format!("Moves. No move fits on the board, so it is true that {claim}."));
        }
        // The tightest come first, since they are the ones that could have broken the claim.
        kinds.sort_by_cached_key(|kind| (kind.change.abs(), kind.taken == kind.given, kind.taken.clone()));
        let which = if kinds.len() == 1 { "the same kind".to_owned() } else { format!("one of {} kinds", kinds.len()) };
        let scale = if self.potential.weight.bases.is_empty() { "" } else { ", once a common power is divided out" };
        page.say(format!("Moves. Wherever it is made, a move is of {which}{scale}:"));
        let change = self.potential.modulus.map_or("change".to_owned(), |modulus| format!("change mod {modulus}"));
        let mut rows = vec![vec!["removes".to_owned(), "adds".to_owned(), change, "for example".to_owned()]];
        for kind in kinds.iter().take(KINDS_SHOWN) {
            let example = self.name(&kind.example) + if kind.is_uniform { "" } else { " †" };
            let rewrite = &self.board.rewrites[kind.example.rewrite];
            let [taken, given] =
                [(&kind.taken, &rewrite.taken), (&kind.given, &rewrite.given)].map(|(weights, cells)| {
                    self.notation.sum(weights) + &" + 0".repeat(cells.len().saturating_sub(weights.len().max(1)))
                });
            rows.push(vec![taken, given, self.notation.number(&kind.change), example]);
        }
        page.table(&rows);
        if kinds.len() > KINDS_SHOWN {
            let more = counted(kinds.len() - KINDS_SHOWN, "more kind");
            page.display([format!("… and {more}, each checked in the same way")]);
        }
        if kinds.iter().take(KINDS_SHOWN).any(|kind| !kind.is_uniform) {
            page.say("† Further out the proportions differ, but the terms that decide the sign shrink no faster than the rest.");
        }
        page.say(format!("So {claim}."));
    }

    fn offence(&mut self, page: &mut Page, placement: &Placement, change: Option<&Exact>) {
        let Ok(placed) = self.board.placed(placement) else { return };
        let mut list = |cells: &[Cell]| match cells {
            [] => "nothing".to_owned(),
            _ => {
                let weighed =
                    |cell: &Cell| glued(&format!("{} of weight {}", cell_text(cell), self.notation.weight_at(cell)));
                cells.iter().map(weighed).collect::<Vec<_>>().join(" and ")
            }
        };
        let (taken, given) = (list(&placed.taken), list(&placed.given));
        let effect = match change.map(|change| (change.signum(), self.notation.number(&change.abs()))) {
            None => "breaks the claim, by an amount too long to write".to_owned(),
            Some((0, _)) => "leaves the potential as it is".to_owned(),
            Some((1, size)) => format!("raises the potential by {size}"),
            Some((_, size)) => format!("lowers the potential by {size}"),
        };
        page.gap();
        page.say(format!("The move. {} empties {taken}, and fills {given}. That {effect}.", glued(&placed.name)));
        let Some(first) = placed.cells().next() else { return };
        let window = Window::around(first, placed.cells(), [1, 1]);
        let mut lines = window.draw(self.board, |cell| {
            let marks = [(&placed.taken, "−"), (&placed.given, "+"), (&placed.kept, "●")];
            let mark = marks.iter().find(|(cells, _)| cells.contains(cell));
            mark.map_or("·".to_owned(), |(_, mark)| format!("{mark}[{}]", self.notation.weight_at(cell)))
        });
        lines.push(window.caption(["− emptied", "+ filled"]));
        if placed.cells().all(|cell| window.shows(cell)) {
            page.display(lines);
        }
    }

    fn conclude(&mut self, page: &mut Page) {
        page.gap();
        let Some(start) = &self.checked.start else {
            return page
                .say("Start. The weights of the starting pegs have no finite sum, so there is nothing to compare.");
        };
        let modulus = self.potential.modulus.map_or(String::new(), |modulus| format!(" mod {modulus}"));
        let is_series = start.closed_form.as_ref().is_some_and(|form| !form.denominator.is_empty());
        let how = if is_series { "Summed as geometric series, the" } else { "The" };
        page.say(format!("Start. {how} starting pegs weigh {}{modulus}.", self.notation.total(start)));
        page.gap();
        let begins = self.notation.number(&start.value);
        let stays = |bound: &Bound| if bound.side == Side::Least { "rises" } else { "falls" };
        let conclusion = match &self.checked.conclusion {
            Conclusion::Diverges | Conclusion::Broken(..) => {
                return page.say("Goal. The weights that the goal allows have no finite sum, so they set no bound.");
            }
            Conclusion::Residues { goal, has_start } => {
                let mut listed: Vec<String> = goal.iter().take(RESIDUES_SHOWN).map(i64::to_string).collect();
                listed.extend((goal.len() > RESIDUES_SHOWN).then(|| "…".to_owned()));
                page.say(format!("Goal. A position that meets the goal weighs {}{modulus}.", listed.join(" or ")));
                let verdict = if *has_start { "which the goal allows." } else { "so no play reaches the goal. ∎" };
                format!("The potential is {begins}{modulus} for ever, {verdict}")
            }
            Conclusion::Beyond(bound) => {
                let (needs, side) = (self.goal(page, bound), if bound.side == Side::Least { "below" } else { "above" });
                let never = stays(bound);
                format!(
                    "The potential starts at {begins}, {side} {needs}, and never {never}. No play reaches the goal. ∎"
                )
            }
            Conclusion::EndlessTie(bound) => {
                let (needs, never) = (self.goal(page, bound), stays(bound));
                format!(
                    "The potential starts at exactly {needs} and never {never}, so a play could end only in a position \
                     that weighs exactly that. Every such position differs from the start in infinitely many cells, \
                     and a finite play changes only finitely many. So the tie is enough: no play reaches the goal. ∎"
                )
            }
            Conclusion::StrictTie(bound) => format!(
                "The potential starts at exactly {}, but the start does not meet the goal, and the first move takes \
                 the potential out of the goal's reach for good. No play reaches the goal. ∎",
                self.goal(page, bound)
            ),
            Conclusion::Within(bounds) => {
                bounds.iter().for_each(|bound| drop(self.goal(page, bound)));
                match bounds.iter().any(|bound| bound.value == start.value) {
                    true => "The start ties with the goal, and a tie proves nothing when finitely many changes could \
                             make the one into the other."
                        .to_owned(),
                    false => format!("A start of {begins} leaves room for the goal."),
                }
            }
        };
        page.gap();
        page.say(format!("Conclusion. {conclusion}"));
    }

    /// Writes the step about the goal, and gives the bound's text.
    fn goal(&mut self, page: &mut Page, bound: &Bound) -> String {
        let (extreme, sign) = if bound.side == Side::Least { ("least", "negative") } else { ("most", "positive") };
        let fill = match bound.fill.value.is_zero() {
            true => "The goal fills nothing of any weight".to_owned(),
            false => format!("The cells that the goal fills weigh {}", self.notation.total(&bound.fill)),
        };
        let free = match &bound.free {
            None => format!("no cell that it leaves open has a {sign} weight"),
            Some(free) => format!("the {sign} weights that it leaves open add up to {}", self.notation.total(free)),
        };
        let value = self.notation.number(&bound.value);
        page.say(format!("Goal. {fill}, and {free}. So a position that meets the goal weighs at {extreme} {value}."));
        value
    }
}
