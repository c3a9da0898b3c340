//! The results of `prove` and `solve` for a peg board.

use super::drawing::{Window, peg_text};
use super::notation::glued;
use super::source::{geometric_weight, source};
use super::written::Proof;
use crate::base::{Fallible, counted};
use crate::command::potential::{claim_text, short_title};
use crate::command::{Page, absent};
use crate::engine::pegs::{
    Army, Board, Checked, Conclusion, Finding, Found, Method, MoveKind, Play, Solved, cell_text,
};
use crate::language::value::{Answer, ModelValue, Type, VERDICT, Value};
use crate::subjects::pegs::rules::{Argument, PegProof, PegSolution};

fn method_name(found: &Found) -> String {
    match (&found.method, found.potential.modulus) {
        (Method::Geometric { exponent, .. }, _) => format!("geometric weights ({})", exponent.name),
        (Method::Count, _) => "counting the pegs".to_owned(),
        (Method::Parity, Some(2)) => "parity classes".to_owned(),
        (Method::Parity, modulus) => format!("classes mod {}", modulus.unwrap_or_default()),
        (Method::Pagoda, _) => "a pagoda function".to_owned(),
    }
}

fn certainty(board: &Board, checked: &Checked) -> String {
    match &board.listed {
        Some(cells) => {
            format!("for the {} that fit on the {}", counted(checked.move_cases, "move"), counted(cells.len(), "cell"))
        }
        None => format!("for every move on the whole board, in {}", counted(checked.move_cases, "case")),
    }
}

fn write_found(page: &mut Page, board: &Board, model: &ModelValue, found: &Found) {
    let weights = match &found.method {
        Method::Geometric { exponent, scale, .. } => {
            let is_tight = |kind: &MoveKind| kind.change.is_zero() && kind.taken != kind.given;
            let why = if found.checked.kinds.iter().any(is_tight) {
                " The base makes the first kind of move below break even."
            } else {
                ""
            };
            format!("A cell weighs `{}`.{why}", glued(&geometric_weight(exponent, scale)))
        }
        Method::Count => "Every cell weighs 1.".to_owned(),
        Method::Parity | Method::Pagoda => "Each cell weighs what the drawing shows.".to_owned(),
    };
    Proof::new(board, &found.potential, &found.checked).write(page, &weights);
    page.gap();
    page.say("This potential, as source:");
    page.display(source(found, model, board.dimension));
}

/// What follows the headline, for a board on which a potential was sought.
fn write_finding(page: &mut Page, board: &Board, model: &ModelValue, finding: &Finding) {
    match finding {
        Finding::Proof(found) => {
            page.say(format!("proved by {}, exactly, {}", method_name(found), certainty(board, &found.checked)));
            write_found(page, board, model, found);
        }
        Finding::Contradiction(cell) => {
            page.say(format!("proved: the goal needs the cell {} both full and empty", cell_text(cell)));
        }
        Finding::EndlesslyFar => {
            page.say(
                "proved: the goal differs from the start in infinitely many cells, and a play changes finitely many",
            );
        }
        Finding::AlreadyMet => page.say("the start already meets the goal, so no potential could rule it out"),
        Finding::Nothing { nearest, tried_tables, abandoned } => {
            page.say("nothing was shown either way; `solve` looks for a play");
            let tables = if *tried_tables { ", parity classes and pagoda functions" } else { "" };
            let abandoned = match abandoned {
                0 => String::new(),
                count => format!(
                    "; {} too large to finish",
                    counted(count, "exponent") + if *count == 1 { " was" } else { " were" }
                ),
            };
            page.say(format!("tried: geometric weights by distance and by linear exponents{tables}{abandoned}"));
            if let Some(found) = nearest {
                page.say(format!("nearest: {}, as follows", method_name(found)));
                write_found(page, board, model, found);
            }
        }
    }
}

impl PegProof {
    pub fn verdict(&self) -> &'static str {
        match &self.argument {
            Argument::Unknown(_) => "Unknown",
            Argument::Given { checked, .. } if matches!(checked.conclusion, Conclusion::Broken(..)) => "Invalid",
            Argument::Given { checked, .. } if checked.is_impossible() => "Impossible",
            Argument::Sought(finding) if finding.is_impossible() => "Impossible",
            _ => "Inconclusive",
        }
    }

    fn method(&self) -> String {
        match &self.argument {
            Argument::Given { .. } => "the given potential".to_owned(),
            Argument::Sought(Finding::Proof(found) | Finding::Nothing { nearest: Some(found), .. }) => {
                method_name(found)
            }
            Argument::Sought(Finding::Contradiction(_)) => "a goal that contradicts itself".to_owned(),
            Argument::Sought(Finding::EndlesslyFar) => "a goal that needs infinitely many changes".to_owned(),
            _ => "none".to_owned(),
        }
    }

    fn offending_move(&self) -> Option<String> {
        let Conclusion::Broken(placement, _) = &self.potential()?.1.conclusion else { return None };
        Some(self.board.as_ref()?.placed(placement).ok()?.name)
    }
}

impl Answer for PegProof {
    fn field(&self, name: &str) -> Fallible<Value> {
        match (name, self.potential().map(|(_, checked)| &checked.start)) {
            ("verdict", _) => Ok(VERDICT.value(self.verdict())),
            ("method", _) => Ok(Value::string(self.method())),
            ("start", Some(Some(start))) => Ok(start.value.clone().into()),
            ("start", Some(None)) => absent(name, "the weights of the starting pegs have no sum that can be written"),
            ("start", None) => absent(name, "no potential was added up"),
            _ => match self.offending_move() {
                Some(offending) => Ok(Value::list([Value::string(offending)])),
                None => absent(name, format!("the verdict is {}", self.verdict())),
            },
        }
    }

    fn report(&self) -> String {
        let (verdict, title) = (self.verdict(), &self.title);
        let claim = self.potential().map(|(potential, _)| claim_text(potential.claim, potential.modulus, "potential"));
        let claim = claim.unwrap_or_default();
        let mut page = Page::new(match (verdict, &self.argument) {
            ("Impossible", _) => format!("Impossible: no play of {title} reaches the goal"),
            ("Invalid", _) => {
                format!("Invalid: {} breaks the claim that {claim}", self.offending_move().unwrap_or_default())
            }
            ("Unknown", _) => format!("Unknown: nothing was decided about {title}"),
            (_, Argument::Given { .. }) => {
                format!("Inconclusive: {claim}, but that does not rule out the goal of {title}")
            }
            _ => format!("Inconclusive: no potential was found that rules out the goal of {title}"),
        });
        match (&self.argument, &self.board) {
            (Argument::Unknown(reason), _) => page.say(reason),
            (Argument::Sought(finding), Some(board)) => write_finding(&mut page, board, &self.model, finding),
            (Argument::Given { potential, checked, source }, Some(board)) => {
                page.say(match verdict {
                    "Impossible" => format!("proved exactly, {}", certainty(board, checked)),
                    "Invalid" => "so this potential shows nothing about the goal".to_owned(),
                    _ => format!("nothing was shown either way; the claim is proved {}", certainty(board, checked)),
                });
                Proof::new(board, potential, checked).write(&mut page, &format!("They are given by `{source}`."));
            }
            (_, None) => {}
        }
        page.finish()
    }
}

impl Army {
    fn is_smallest(&self) -> bool {
        self.pegs.len() <= self.at_least
    }
}

impl PegSolution {
    pub fn ty() -> Type {
        Type::answer(
            "peg solution",
            [("solvable", Type::Bool), ("line", Type::list(Type::String)), ("army", Type::Int)],
        )
    }

    fn play_report(&self, Play { moves, army }: &Play) -> Page {
        let length = counted(moves.len(), "move");
        let mut page = Page::new(match army {
            Some(army) => format!("solvable in {length}, by an army of {}", army.pegs.len()),
            None => format!("solvable in {length}"),
        });
        page.say(match army {
            Some(army) if army.is_smallest() => {
                "replayed against the rules; proved: no smaller army can do it".to_owned()
            }
            Some(army) => {
                format!("replayed against the rules; not proved the smallest army, which is at least {}", army.at_least)
            }
            None => "replayed against the rules".to_owned(),
        });
        if let Some((army, last)) = army.as_ref().zip(moves.last().and_then(|last| last.cells().last())) {
            let window = Window::around(last, army.pegs.iter(), [0, 0]);
            if army.pegs.iter().all(|peg| window.shows(peg)) {
                page.display(window.draw(&self.board, |cell| peg_text(&self.board, cell, army.pegs.has(cell))));
            } else {
                page.say("the army:");
                page.moves(army.pegs.iter().map(|peg| cell_text(peg)).collect::<Vec<_>>().iter().map(String::as_str));
            }
        }
        if !moves.is_empty() {
            page.say("the moves:");
            page.moves(moves.iter().map(|placed| placed.name.as_str()));
        }
        page
    }
}

impl Answer for PegSolution {
    fn field(&self, name: &str) -> Fallible<Value> {
        match (name, &self.solved) {
            ("solvable", solved) => Ok(Value::Bool(matches!(solved, Solved::Play(_)))),
            ("line", Solved::Play(play)) => Ok(Value::list(play.moves.iter().map(|it| Value::string(&it.name)))),
            (_, Solved::Play(Play { army: Some(army), .. })) if army.is_smallest() => Ok(Value::count(army.pegs.len())),
            (_, Solved::Play(Play { army: Some(army), .. })) => {
                absent(name, format!("it is only known to lie from {} to {}", army.at_least, army.pegs.len()))
            }
            (_, Solved::Play(_)) => absent(name, "an army is a finite choice from an infinite start"),
            _ => absent(name, "the board cannot be solved"),
        }
    }

    fn report(&self) -> String {
        let mut page = Page::new(format!("not solvable: no play of {} reaches the goal", short_title(&self.model)));
        match &self.solved {
            Solved::Play(play) => page = self.play_report(play),
            Solved::Impossible(finding) => write_finding(&mut page, &self.board, &self.model, finding),
            Solved::Exhausted(states) => {
                page.say(format!("proved by trying every possibility, in {}", counted(states, "state")))
            }
        }
        page.finish()
    }
}
