//! Plays a search's line again by the plain rules, which share no code with the entry points that the search ran.

use super::compiled::Compiled;
use super::{Backing, Rules, number_of};
use crate::base::{Diagnostic, Fallible, Limits};
use crate::engine::games::{Moves, Number, Outcome, Payoff, Turn, false_promise, line_names};
use crate::language::interpreter::Interpreter;
use crate::language::ir::RuleName;
use crate::language::value::ModelValue;

impl Rules {
    /// The names of the moves of `outcome.line`. It is an error unless the rules have those moves and, if they end the
    /// game, give the value that was called exact.
    pub fn replay(&self, outcome: &Outcome, limits: &Limits) -> Fallible<Vec<String>> {
        let game = &mut *self.game(limits);
        let Backing::Compiled(compiled) = &self.backing else { return line_names(game, &self.root, &outcome.line) };
        let mut interpreter = Interpreter::new(&compiled.program, limits);
        let mut state = self.root.clone();
        let mut model = compiled.kernel.decode_state(&state);
        let mut moves = Moves::default();
        let mut names = Vec::new();
        let mut rest = outcome.value.clone();
        for &ordinal in &outcome.line {
            game.expand(&state, &mut moves)?;
            let mut legal = interpreter.legal_moves(&model)?;
            if legal.len() != moves.len() {
                return Err(Diagnostic::internal(format!("a search found other moves than the rules have in {model}")));
            }
            let made = legal.swap_remove(ordinal);
            state = moves.child(ordinal).to_vec();
            model = (**made.result.as_model()).clone();
            if compiled.kernel.decode_state(&state).state != model.state {
                return Err(Diagnostic::internal(format!("a search did not reach {model} by the move {}", made.name)));
            }
            names.push(made.name);
            rest = moves.without_reward(ordinal, rest)?;
        }
        if outcome.exact && game.expand(&state, &mut moves)? == Turn::Over {
            check_ending(compiled, &mut interpreter, &model, &rest, outcome)?;
        }
        Ok(names)
    }
}

/// `rest` is the value without the rewards on the way to the `end`.
fn check_ending(
    compiled: &Compiled,
    interpreter: &mut Interpreter,
    end: &ModelValue,
    rest: &Payoff,
    outcome: &Outcome,
) -> Fallible<()> {
    if !interpreter.legal_moves(end)?.is_empty() {
        return Err(Diagnostic::internal(format!("a search took the game to be over in {end}")));
    }
    for (found, player) in rest.numbers().iter().zip(compiled.players.iter()) {
        let arguments = compiled.types.has_payoffs.then(|| player.clone()).into_iter().collect();
        let result = match compiled.model.clause(RuleName::Utility) {
            Some(utility) => number_of(&interpreter.call(utility.function, arguments, Some(end))?),
            None => Number::from(0),
        };
        if result != *found && outcome.assumes.any() {
            return Err(false_promise(&compiled.traits));
        } else if result != *found {
            return Err(Diagnostic::internal(format!(
                "a search gave {found}, but its line ends in {end}, worth {result}"
            )));
        }
    }
    Ok(())
}
