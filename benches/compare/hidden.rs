//! Games with hidden information.

use crate::case::Case;
use crate::contender::Contender;

const POKER: &str = "examples/poker.game";
const DICE: &str = "examples/liars_dice.game";

/// It is told how many iterations it needs, so that it measures its exploitability only once.
const OPEN_SPIEL: &str = "import pyspiel
game = pyspiel.load_game('leduc_poker')
solver = pyspiel.CFRPlusSolver(game)
for _ in range(1790):
    solver.evaluate_and_update_policy()
print(str(pyspiel.exploitability(game, solver.average_policy()) <= 0.0001).lower())";

pub fn cases() -> Vec<Case> {
    let within = |game, target| format!("equilibrium({game}, cfr(target: {target})).exploitability <= {target}");
    vec![
        Case::new("Leduc poker to 0.0001", Contender::eval(within("leduc", "0.0001"), POKER))
            .expect("true")
            .against("OpenSpiel's CFR+", Contender::python_with("open_spiel==2.0.2", OPEN_SPIEL))
            .at_most(0.02),
        Case::new("Leduc poker, exactly", Contender::eval("equilibrium(leduc).value", POKER))
            .expect("-1454920850547486749701863871533/16995463438839962469905132501930"),
        Case::new("Liar's dice to 0.001", Contender::eval(within("liars_dice(6)", "0.001"), DICE))
            .expect("true")
            .memory_under(300),
    ]
}
