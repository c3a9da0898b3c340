//! Move pruning: an automaton that refuses a sequence of moves if an earlier one does the same for no more.
//!
//! Sequences are ordered by length and then by their moves. The first cheapest line in that order holds no refused
//! sequence, or it would not be the first (Burch and Holte's argument). The automaton is Aho and Corasick's.

use rustc_hash::FxHashMap;

use super::board::Board;
use crate::engine::puzzles::bounds::TokenState;

/// How many sequences are compared: within these bounds, enough for all pairs of moves.
const COMPARED: std::ops::RangeInclusive<usize> = 50_000..=200_000;

/// A move that may come next.
#[derive(Clone, Copy, Default)]
pub struct Transition {
    /// Among the moves of its control.
    pub number: u32,
    pub to: u32,
}

/// Its first states are those in which a line begins, one for each control.
pub struct Sequences {
    transitions: Vec<Transition>,
    firsts: Vec<u32>,
}

/// A sequence that is not refused.
struct Sequence {
    first_control: usize,
    /// With the number of the cell that it came from on each cell.
    end: TokenState,
    /// Without surcharges.
    cost: u64,
    has_surcharge: bool,
    /// The sequence without its last move, and without its first.
    parent: usize,
    suffix: usize,
    /// For each move, the longest sequence that it ends, unless it is refused.
    next: Vec<Option<usize>>,
    /// Whether it begins a refused sequence. If not, its suffix does as well as a state.
    matters: bool,
}

impl Sequences {
    pub fn new(board: &Board) -> Sequences {
        let sequences = compare(board);
        let mut states = Vec::new();
        let mut count = 0;
        for sequence in &sequences {
            states.push(if sequence.matters { count } else { states[sequence.suffix] });
            count += u32::from(sequence.matters);
        }
        let mut automaton = Sequences { transitions: Vec::new(), firsts: vec![0] };
        for sequence in sequences.iter().filter(|sequence| sequence.matters) {
            let allowed =
                (0..).zip(&sequence.next).filter_map(|(number, to)| Some(Transition { number, to: states[(*to)?] }));
            automaton.transitions.extend(allowed);
            automaton.firsts.push(automaton.transitions.len() as u32);
        }
        automaton
    }

    #[inline]
    pub fn after(&self, state: u32) -> &[Transition] {
        &self.transitions[self.firsts[state as usize] as usize..self.firsts[state as usize + 1] as usize]
    }
}

fn compare(board: &Board) -> Vec<Sequence> {
    let controls = board.table.moves.len();
    let empty = |control: usize| Sequence {
        first_control: control,
        end: TokenState { control, tokens: (0..board.cell_count() as u8).collect() },
        cost: 0,
        has_surcharge: false,
        parent: control,
        suffix: control,
        next: Vec::new(),
        matters: true,
    };
    let mut sequences: Vec<Sequence> = (0..controls).map(empty).collect();
    let mut cheapest: FxHashMap<_, u64> = sequences.iter().map(|it| ((it.first_control, it.end.clone()), 0)).collect();
    let mut left = (controls * board.stride * (board.stride + 1)).clamp(*COMPARED.start(), *COMPARED.end());
    let mut place = 0;
    while place < sequences.len() && (left > 0 || place < controls) {
        let Sequence { first_control, cost, has_surcharge, suffix, .. } = sequences[place];
        let moves = &board.table.moves[sequences[place].end.control];
        for (number, step) in moves.iter().enumerate() {
            let mut next = if place < controls { Some(step.to) } else { sequences[suffix].next[number] };
            if let Some(suffix) = next.filter(|_| left > 0) {
                left -= 1;
                let (end, cost) = (step.after(&sequences[place].end.tokens), cost + step.cost);
                let least = cheapest.entry((first_control, end.clone())).or_insert(u64::MAX);
                next = (cost < *least).then_some(sequences.len());
                if next.is_some() {
                    let has_surcharge = has_surcharge || step.surcharge.is_some();
                    *least = if has_surcharge { *least } else { cost };
                    let (parent, next) = (place, Vec::new());
                    sequences.push(Sequence {
                        first_control,
                        end,
                        cost,
                        has_surcharge,
                        parent,
                        suffix,
                        next,
                        matters: false,
                    });
                } else {
                    let mut prefix = place;
                    while !std::mem::replace(&mut sequences[prefix].matters, true) {
                        prefix = sequences[prefix].parent;
                    }
                }
            }
            sequences[place].next.push(next);
        }
        place += 1;
    }
    sequences
}
