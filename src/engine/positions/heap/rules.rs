//! The moves of a take-and-break game, and the octal notation for them.

use std::ops::Range;

use crate::base::{Diagnostic, Fallible};

/// What a move leaves of a heap. `least` is the smallest heap that it may leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Leaves {
    /// The move takes the whole heap, so it applies to one size only.
    Nothing,
    One {
        least: usize,
    },
    Two {
        least: usize,
        unequal: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HeapMove {
    pub take: usize,
    pub leaves: Leaves,
}

impl HeapMove {
    /// The sizes that the smaller part can have when this move breaks `heap` in two.
    #[inline]
    pub fn smaller_parts(&self, heap: usize) -> Range<usize> {
        match (self.leaves, heap.checked_sub(self.take)) {
            (Leaves::Two { least, unequal }, Some(rest)) => least..(rest + 2 - usize::from(unequal)) / 2,
            _ => 0..0,
        }
    }

    /// True when this move can be made in `heap` without breaking it.
    #[inline]
    pub fn shortens(&self, heap: usize) -> bool {
        match self.leaves {
            Leaves::Nothing => heap == self.take,
            Leaves::One { least } => heap >= self.take + least,
            Leaves::Two { .. } => false,
        }
    }
}

/// Every move leaves heaps that are smaller than the one it was made in.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HeapRules {
    /// In ascending order, without repeats.
    moves: Vec<HeapMove>,
    /// Smaller heaps may follow other rules, so their values are given to [`super::Sequence::push`].
    pub regular_from: usize,
}

impl HeapRules {
    /// Nothing if some move would leave a heap as large as it was.
    pub fn new(mut moves: Vec<HeapMove>, regular_from: usize) -> Option<HeapRules> {
        let shrinks = |step: &HeapMove| step.take > 0 || matches!(step.leaves, Leaves::Two { least: 1.., .. });
        moves.sort_unstable();
        moves.dedup();
        moves.iter().all(shrinks).then_some(HeapRules { moves, regular_from })
    }

    /// Reads a code such as `0.77`, `.137` or `4.3`. Digit k says what taking k counters may leave: 1 for nothing,
    /// 2 for one heap and 4 for two, added together.
    pub fn octal(code: &str) -> Fallible<HeapRules> {
        let example = "an octal code looks like \"0.77\", \".137\" or \"4.3\"";
        if let Some(bad) = code.chars().find(|digit| !matches!(digit, '0'..='7' | '.' | '·')) {
            let message = format!("this octal code has the digit `{}`, which is not octal", bad.escape_debug());
            return Err(Diagnostic::runtime(message).help(format!("digits run from 0 to 7; {example}")));
        }
        let (leading, digits) =
            match code.split(['.', '·']).collect::<Vec<_>>()[..] {
                [""] | ["", ""] => return Err(Diagnostic::runtime("this octal code has no digits").help(example)),
                [leading, digits] => (leading, digits),
                // Some tables drop the point along with the 0, but then a first digit of 0 or 4 could be either side of it.
                [digits] if digits.starts_with(['0', '4']) => {
                    return Err(Diagnostic::runtime(format!("the octal code `{digits}` needs its point"))
                        .help(format!("write \"0.{digits}\" or \"{}.{}\"", &digits[..1], &digits[1..])));
                }
                [digits] => ("", digits),
                _ => return Err(Diagnostic::runtime("an octal code has only one point").help(example)),
            };
        if !matches!(leading, "" | "0" | "4") {
            return Err(Diagnostic::runtime(format!("an octal code cannot have `{leading}` before its point"))
                .help("a move that takes nothing can only split the heap, so that digit is 0 or 4"));
        }
        let kinds = [Leaves::Nothing, Leaves::One { least: 1 }, Leaves::Two { least: 1, unequal: false }];
        let first = leading.bytes().next().unwrap_or(b'0');
        let mut moves = Vec::new();
        for (take, digit) in std::iter::once(first).chain(digits.bytes()).enumerate() {
            let allowed = (0..kinds.len()).filter(|bit| (digit - b'0') >> bit & 1 == 1);
            moves.extend(allowed.map(|bit| HeapMove { take, leaves: kinds[bit] }));
        }
        Ok(HeapRules { moves, regular_from: 0 })
    }

    /// The game in which a move takes one of `amounts`.
    pub fn subtraction(amounts: &[i64]) -> Fallible<HeapRules> {
        let take = |&amount: &i64| match usize::try_from(amount) {
            Ok(take @ 1..) => Ok(HeapMove { take, leaves: Leaves::One { least: 0 } }),
            _ => Err(Diagnostic::runtime(format!("a subtraction game cannot take {amount} counters"))
                .help("every amount must be at least 1")),
        };
        let moves = amounts.iter().map(take).collect::<Fallible<_>>()?;
        Ok(HeapRules::new(moves, 0).unwrap_or_default())
    }

    pub fn moves(&self) -> &[HeapMove] {
        &self.moves
    }

    /// The most counters that a move takes.
    pub fn most_taken(&self) -> usize {
        self.moves.last().map_or(0, |step| step.take)
    }

    /// The code of rules that [`HeapRules::octal`] made, written the usual way.
    pub fn octal_code(&self) -> String {
        let mut digits = vec![0; self.most_taken().max(1) + 1];
        for step in &self.moves {
            digits[step.take] += match step.leaves {
                Leaves::Nothing => 1,
                Leaves::One { .. } => 2,
                Leaves::Two { .. } => 4,
            };
        }
        format!("{}.{}", digits[0], digits[1..].iter().map(u8::to_string).collect::<String>())
    }

    /// The moves that leave two heaps.
    pub fn splits(&self) -> impl Iterator<Item = &HeapMove> {
        self.moves.iter().filter(|step| matches!(step.leaves, Leaves::Two { .. }))
    }
}
