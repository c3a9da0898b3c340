//! The conversation between a person and the engine.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use unicode_width::UnicodeWidthStr;

use super::{Advice, Playable, STRENGTHS, Settings, Turn};
use crate::base::{Align, Diagnostic, Fallible, columns, nearest};
use crate::command::Context;
use crate::engine::share_at;

const MENU_WIDTH: usize = 78;
/// A longer list of moves is cut short until the person asks for it.
const MENU_MOVES: usize = 60;
/// Play in which the person never gets a turn is given up after this many moves.
const MAX_UNATTENDED_MOVES: usize = 1000;
const INSTRUCTIONS: &str = "Type a move's number or its name, or `hint`, `undo`, `moves` or `quit`.";

/// Plays from `start` until the game ends or the person leaves.
pub fn converse<P: Playable>(
    context: &mut Context,
    mut model: P,
    start: P::State,
    settings: &Settings,
) -> Fallible<()> {
    let sides = model.sides();
    let person = persons_side(&sides, settings.side.as_deref())?;
    match person {
        Some(side) if sides.len() > 1 => context.print(&format!("You are {}. {INSTRUCTIONS}", sides[side])),
        _ => context.print(INSTRUCTIONS),
    }
    let random = Xoshiro256PlusPlus::seed_from_u64(context.seed(None) as u64);
    Dialogue {
        context,
        model: &mut model,
        sides,
        person,
        strength: settings.strength,
        random,
        earlier: vec![],
        last_sight: None,
    }
    .play(start)
}

/// The side that the person plays, or `None` for all of them.
fn persons_side(sides: &[String], wanted: Option<&str>) -> Fallible<Option<usize>> {
    let Some(wanted) = wanted else { return Ok(Some(0)) };
    let by_name = || sides.iter().position(|side| side.eq_ignore_ascii_case(wanted));
    match sides.iter().position(|side| side == wanted).or_else(by_name).or(numbered(wanted, sides.len())) {
        Some(side) => Ok(Some(side)),
        None if wanted == "all" => Ok(None),
        None => Err(Diagnostic::runtime(format!("`{wanted}` is not a player here"))
            .help(format!("`side` is one of `{}`, or \"all\"", sides.join("`, `")))),
    }
}

/// The place of the item that `text` numbers from 1.
fn numbered(text: &str, count: usize) -> Option<usize> {
    text.parse::<usize>().ok().filter(|number| (1..=count).contains(number)).map(|number| number - 1)
}

struct Dialogue<'a, 'c, P: Playable> {
    context: &'a mut Context<'c>,
    model: &'a mut P,
    sides: Vec<String>,
    person: Option<usize>,
    strength: i64,
    random: Xoshiro256PlusPlus,
    /// The states in which the person has moved.
    earlier: Vec<P::State>,
    /// What the person was last told that they see.
    last_sight: Option<String>,
}

enum Reply<State> {
    Move(usize),
    BackTo(State),
    Quit,
}

impl<P: Playable> Dialogue<'_, '_, P> {
    fn play(&mut self, mut state: P::State) -> Fallible<()> {
        let mut unattended = 0;
        while unattended < MAX_UNATTENDED_MOVES {
            self.context.limits.check()?;
            unattended += 1;
            state = match self.model.turn(self.context, &state)? {
                Turn::Over(result) => {
                    self.show(&state)?;
                    self.context.print(&format!("Game over: {result}."));
                    return Ok(());
                }
                Turn::Stuck => {
                    self.show(&state)?;
                    match self.offer_undo()? {
                        Some(earlier) => earlier,
                        None => return Ok(()),
                    }
                }
                Turn::Chance(mut moves) => {
                    let (name, next, _) = moves.swap_remove(self.roll(&moves));
                    if self.model.keeps_secrets() {
                        self.show(&state)?;
                    }
                    self.announce(&format!("Chance gives {name}."));
                    next
                }
                Turn::Choice { side, mut moves } if self.person.is_none_or(|person| person == side) => {
                    unattended = 0;
                    match self.ask(&state, side, &moves)? {
                        Reply::Move(choice) => {
                            // Said back, since a move's number is easily taken for its parameter.
                            let (name, next) = moves.swap_remove(choice);
                            self.context.print(&format!("You play {name}."));
                            self.earlier.push(state);
                            next
                        }
                        Reply::BackTo(earlier) => {
                            self.last_sight = None;
                            earlier
                        }
                        Reply::Quit => return Ok(()),
                    }
                }
                Turn::Choice { side, mut moves } => {
                    self.show(&state)?;
                    let (name, next) = moves.swap_remove(self.engines_choice(&state, moves.len())?);
                    self.announce(&format!("{} plays {name}.", self.sides[side]));
                    next
                }
            };
        }
        Err(Diagnostic::limit(format!("play went on for {MAX_UNATTENDED_MOVES} moves without a turn for you")))
    }

    fn announce(&self, a_move: &str) {
        if !self.model.keeps_secrets() {
            self.context.print(a_move);
        }
    }

    /// Only a change is told, since even that someone has moved may be a secret.
    fn tell_sight(&mut self, state: &P::State, side: usize) -> Fallible<()> {
        let sight = self.model.sight(self.context, state, side)?;
        if let Some(new) = sight.filter(|sight| self.last_sight.as_ref() != Some(sight)) {
            let separator = if new.contains('\n') { "\n" } else { " " };
            self.context.print(&format!("\n{} sees{separator}{new}", self.sides[side]));
            self.last_sight = Some(new);
        }
        Ok(())
    }

    fn show(&mut self, state: &P::State) -> Fallible<()> {
        if self.model.keeps_secrets() {
            return self.person.map_or(Ok(()), |side| self.tell_sight(state, side));
        }
        let board = self.model.show(self.context, state)?;
        self.context.print(&format!("\n{board}"));
        Ok(())
    }

    fn read(&self, prompt: &str) -> Fallible<Option<String>> {
        let line = self.context.host.ask(prompt);
        self.context.limits.check().map(|()| line)
    }

    /// In a dead end, the state to go back to, unless the person gives up.
    fn offer_undo(&mut self) -> Fallible<Option<P::State>> {
        let Some(earlier) = self.earlier.pop() else {
            self.context.print("Game over: there is no move to make here.");
            return Ok(None);
        };
        self.context.print("There is no move to make here. Type `undo`, or anything else to stop.");
        Ok(self.read("move> ")?.is_some_and(|answer| matches!(answer.trim(), "undo" | "u")).then_some(earlier))
    }

    fn roll(&mut self, moves: &[(String, P::State, f64)]) -> usize {
        let weights = moves.iter().map(|(_, _, weight)| *weight);
        share_at(weights.clone(), self.random.random::<f64>() * weights.sum::<f64>())
    }

    fn engines_choice(&mut self, state: &P::State, count: usize) -> Fallible<usize> {
        let careful = count > 1 && self.random.random_range(0..*STRENGTHS.end()) < self.strength;
        let best = if careful { self.advice(state)?.choice } else { None };
        Ok(best.unwrap_or_else(|| self.random.random_range(0..count)))
    }

    fn advice(&mut self, state: &P::State) -> Fallible<Advice> {
        let advice = self.model.advise(self.context, state);
        self.context.limits.end_progress(|| self.context.host.progress(None));
        advice
    }

    fn ask(&mut self, state: &P::State, side: usize, moves: &[(String, P::State)]) -> Fallible<Reply<P::State>> {
        let names: Vec<&str> = moves.iter().map(|(name, _)| name.as_str()).collect();
        if self.model.keeps_secrets() {
            // Saying a sight again would show that another move came after it. One who plays every side knows that.
            self.last_sight.take_if(|_| self.person.is_none());
            self.tell_sight(state, side)?;
        } else {
            self.show(state)?;
        }
        self.context.print(&menu(&names, MENU_MOVES));
        let prompt = if self.sides.len() > 1 { format!("{}> ", self.sides[side]) } else { "move> ".to_owned() };
        loop {
            let Some(line) = self.read(&prompt)? else { return Ok(Reply::Quit) };
            let typed = line.trim();
            if let Some(choice) = numbered(typed, names.len()).or_else(|| named(typed, &names)) {
                return Ok(Reply::Move(choice));
            }
            let answer = match typed.trim_start_matches(':').to_lowercase().as_str() {
                "quit" | "q" | "exit" => return Ok(Reply::Quit),
                "undo" | "u" => match self.earlier.pop() {
                    Some(earlier) => return Ok(Reply::BackTo(earlier)),
                    None => "There is nothing to undo.".to_owned(),
                },
                "hint" | "h" => match self.advice(state)? {
                    Advice { choice: Some(best), reason } => {
                        format!("Hint: {}) {}: {reason}.", best + 1, names[best])
                    }
                    Advice { choice: None, reason } => format!("No hint: {reason}."),
                },
                "moves" | "m" => menu(&names, usize::MAX),
                "" | "help" | "?" => INSTRUCTIONS.to_owned(),
                _ => match nearest(typed, names.iter().copied().chain(["hint", "undo", "moves", "quit"])) {
                    Some(near) if !typed.contains('(') => {
                        format!("`{typed}` is not a move here. Did you mean `{near}`?")
                    }
                    _ => format!("`{typed}` is not a move here. Type a number from 1 to {}, or `help`.", names.len()),
                },
            };
            self.context.print(&answer);
        }
    }
}

/// The one move with this name, however it is punctuated: `place 4` is `place(4)`.
fn named(typed: &str, names: &[&str]) -> Option<usize> {
    let words = |name: &str| -> Vec<String> {
        name.split([' ', '(', ')', ',']).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let mut alike = (0..names.len()).filter(|place| words(names[*place]) == words(typed));
    names.iter().position(|name| *name == typed).or_else(|| alike.next().filter(|_| alike.next().is_none()))
}

/// The first `most` moves, numbered and set in columns.
fn menu(names: &[&str], most: usize) -> String {
    let shown = &names[..names.len().min(most)];
    let digits = shown.len().to_string().len();
    let entries: Vec<String> =
        shown.iter().zip(1..).map(|(name, number)| format!("  {number:>digits$}) {name}")).collect();
    let width = entries.iter().map(|entry| entry.width()).max().unwrap_or(1);
    let mut rows = columns(&entries.chunks((MENU_WIDTH / width).max(1)).collect::<Vec<_>>(), &[Align::Left], 0);
    if shown.len() < names.len() {
        rows.push(format!("  and {} more, which `moves` lists", names.len() - shown.len()));
    }
    rows.join("\n")
}
