//! Playing a Position: whoever cannot move loses, or in misère play wins.

use crate::base::{Diagnostic, Fallible, within};
use crate::command::Context;
use crate::command::play::{Advice, Playable, Settings, Turn, dialogue};
use crate::compile::kernel::Compiler;
use crate::engine::positions::Side;
use crate::language::value::{Position, Value};
use crate::subjects::positions::results::position::assuming;
use crate::subjects::positions::rules::{Convention, Move, Solver, Store};

pub fn play(context: &mut Context, position: &Value, settings: &Settings) -> Fallible<()> {
    let position = position.as_position().clone();
    let convention = if settings.misere { Convention::Misere } else { Convention::Normal };
    let mut game = Game { names: ["First", "Second"], convention, seconds: settings.seconds };
    if !position.is_impartial() {
        game.names = Side::BOTH.map(Side::name);
    }
    let first = match &settings.first {
        None => 0,
        Some(name) => game.names.iter().position(|side| side.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Diagnostic::runtime(format!("`{name}` is not a player here"))
                .help(format!("`first` is `{}`", game.names.join("` or `")))
        })?,
    };
    dialogue::converse(context, game, (position, Side::BOTH[first]), settings)
}

struct Game {
    /// By [`Side`].
    names: [&'static str; 2],
    convention: Convention,
    seconds: f64,
}

impl Playable for Game {
    type State = (Position, Side);

    fn sides(&self) -> Vec<String> {
        self.names.map(str::to_owned).into()
    }

    fn show(&mut self, context: &mut Context, (position, _): &Self::State) -> Fallible<String> {
        context.with_positions(|solver| solver.shown(position))
    }

    fn turn(&mut self, context: &mut Context, (position, mover): &Self::State) -> Fallible<Turn<Self::State>> {
        let moves = context.with_positions(|solver| solver.moves(position, *mover))?;
        if moves.is_empty() {
            let winner = if self.convention == Convention::Misere { *mover } else { mover.other() };
            let [stuck, winner] = [*mover, winner].map(|side| self.names[side as usize]);
            return Ok(Turn::Over(format!("{stuck} cannot move, so {winner} wins")));
        }
        let named = |made: Move| match position.parts.len() {
            1 => (made.name, (made.to, mover.other())),
            _ => (format!("{} in part {}", made.name, made.part + 1), (made.to, mover.other())),
        };
        Ok(Turn::Choice { side: *mover as usize, moves: moves.into_iter().map(named).collect() })
    }

    fn advise(&mut self, context: &mut Context, (position, mover): &Self::State) -> Fallible<Advice> {
        let moves = context.with_positions(|solver| solver.moves(position, *mover))?;
        let (compiler, threads) = (context.compiler(), context.threads(None));
        let found = within(self.seconds, context.limits, |limits| {
            let mut solver = Solver::new(context.caches.get::<Store>(), Compiler { limits, ..compiler }, threads);
            Ok((solver.winning_moves(position, *mover, self.convention, 1)?.moves.pop(), solver.assumes()))
        })?;
        let (found, assumes) = found.unzip();
        let assumes = assumes.unwrap_or_default();
        let (choice, reason) = match found {
            Some(Some(best)) => {
                let is_best = |made: &Move| made.part == best.part && made.name == best.name && made.to == best.to;
                (moves.iter().position(is_best), if assumes.is_empty() { "it wins, proved" } else { "it wins" })
            }
            Some(None) => (Some(0), "every move loses against best play"),
            None => (Some(0), "a guess, because the position was not solved in time"),
        };
        Ok(Advice { choice, reason: format!("{reason}{}", assuming(&assumes)) })
    }
}
