//! Impartial and partizan games.

use crate::case::Case;
use crate::contender::Contender;

pub fn cases() -> Vec<Case> {
    let nimply = |source: &str| Contender::eval(source, "positions.game");
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let cgt = || Contender::peer("cgt").arguments([5, 5]);
    let bitboard = Contender::eval("value(board(5, 5))", "examples/domineering_bits.game");
    vec![
        Case::new("Officers to 10^6 from hand-written rules", nimply("grundy(officers(1_000_000))").threads(cores))
            .expect("180")
            .against("ogsolve, sparse space", ogsolve("0.6", 1_000_000, "rc"))
            .at_most(0.5)
            .memory_under(100),
        Case::new("octal 0.007 to 10^5", nimply("grundy(octal(\"0.007\")(100_000))").threads(cores))
            .against("ogsolve, plain", ogsolve("0.007", 100_000, "naive"))
            .at_most(1.0 / 3.0),
        Case::new("Domineering 5×5 from sets of cells", nimply("value(domineering(rectangle(5, 5)))"))
            .expect("0")
            .against("the cgt crate", cgt())
            .at_most(1.0),
        Case::new("Domineering 5×5 from a bitboard", bitboard)
            .expect("0")
            .against("the cgt crate", cgt())
            .at_most(0.25),
        Case::new("Wythoff's game to 400×400", nimply("grundy(wythoff(400, 400))"))
            .against("hand-written Rust", Contender::rust(|| wythoff(400).to_string())),
    ]
}

fn ogsolve(code: &str, heap: usize, method: &str) -> Contender {
    let last_value = |output: &str| {
        let line = output.lines().find(|line| line.contains("nimber of")).unwrap_or_default();
        line.split_whitespace().nth(3).unwrap_or_default().to_owned()
    };
    Contender::installed("ogsolve", "0.0.7")
        .arguments([code, "-n", &heap.to_string(), "-m", method])
        .answer_from(last_value)
}

/// The Grundy number of two heaps of `size`, by marking every option in a plain table.
fn wythoff(size: usize) -> usize {
    let mut table = vec![vec![0; size + 1]; size + 1];
    let mut seen = vec![false; 3 * size + 2];
    for a in 0..=size {
        for b in 0..=size {
            seen.fill(false);
            (0..a).for_each(|rest| seen[table[rest][b]] = true);
            (0..b).for_each(|rest| seen[table[a][rest]] = true);
            (1..=a.min(b)).for_each(|taken| seen[table[a - taken][b - taken]] = true);
            table[a][b] = seen.iter().take_while(|seen| **seen).count();
        }
    }
    table[size][size]
}
