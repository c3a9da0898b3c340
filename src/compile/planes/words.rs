//! Straight-line code on 64-bit words. Equal computations are one [`Word`], so whatever is shared is done once.

use rustc_hash::{FxHashMap, FxHashSet};

/// An expression is given a variable at this depth, so that code never nests deeply.
const MAX_NESTING: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    Constant(u64),
    /// One of a grid's words.
    Read {
        grid: usize,
        word: usize,
    },
    /// The entry for the current move in one of [`Words::tables`].
    Lookup(usize),
    Not(Word),
    And(Word, Word),
    Or(Word, Word),
    /// To the left, or by a negative distance to the right.
    Shift(Word, i64),
    /// 1 or 0.
    IsZero(Word),
    /// Every bit set, for a word that is 1.
    Spread(Word),
}

impl Instruction {
    fn operands(self) -> impl Iterator<Item = Word> {
        use Instruction::*;
        let operands = match self {
            Constant(_) | Read { .. } | Lookup(_) => [None, None],
            Not(only) | Shift(only, _) | IsZero(only) | Spread(only) => [Some(only), None],
            And(left, right) | Or(left, right) => [Some(left), Some(right)],
        };
        operands.into_iter().flatten()
    }
}

struct Entry {
    instruction: Instruction,
    /// The bits that may be set.
    possible: u64,
    uses: u32,
    depth: u32,
}

#[derive(Default)]
pub struct Words {
    entries: Vec<Entry>,
    known: FxHashMap<Instruction, Word>,
    pub tables: Vec<Vec<u64>>,
}

impl Words {
    pub fn instruction(&self, word: Word) -> Instruction {
        self.entries[word.0 as usize].instruction
    }

    fn possible(&self, word: Word) -> u64 {
        self.entries[word.0 as usize].possible
    }

    /// Whether it should be given a variable.
    pub fn is_shared(&self, word: Word) -> bool {
        let Entry { uses, depth, .. } = self.entries[word.0 as usize];
        uses > 1 || depth % MAX_NESTING == 0
    }

    /// How many instructions compute these words.
    pub fn cost(&self, words: impl IntoIterator<Item = Word>) -> usize {
        let (mut pending, mut seen) = (Vec::from_iter(words), FxHashSet::default());
        while let Some(word) = pending.pop() {
            if !matches!(self.instruction(word), Instruction::Constant(_) | Instruction::Read { .. })
                && seen.insert(word)
            {
                pending.extend(self.instruction(word).operands());
            }
        }
        seen.len()
    }

    fn make(&mut self, instruction: Instruction, possible: u64) -> Word {
        let instruction = if possible == 0 { Instruction::Constant(0) } else { instruction };
        if let Some(word) = self.known.get(&instruction) {
            return *word;
        }
        let mut depth = 1;
        for operand in instruction.operands() {
            let operand = &mut self.entries[operand.0 as usize];
            operand.uses += 1;
            depth = depth.max(operand.depth % MAX_NESTING + 1);
        }
        let word = Word(self.entries.len() as u32);
        self.entries.push(Entry { instruction, possible, uses: 0, depth });
        self.known.insert(instruction, word);
        word
    }

    pub fn constant(&mut self, bits: u64) -> Word {
        self.make(Instruction::Constant(bits), bits)
    }

    pub fn as_constant(&self, word: Word) -> Option<u64> {
        if let Instruction::Constant(bits) = self.instruction(word) { Some(bits) } else { None }
    }

    pub fn read(&mut self, grid: usize, word: usize, possible: u64) -> Word {
        self.make(Instruction::Read { grid, word }, possible)
    }

    pub fn lookup(&mut self, table: Vec<u64>) -> Word {
        let possible = table.iter().fold(0, |all, bits| all | bits);
        if table.iter().all(|bits| *bits == possible) {
            return self.constant(possible);
        }
        let place = self.tables.iter().position(|known| *known == table).unwrap_or_else(|| {
            self.tables.push(table);
            self.tables.len() - 1
        });
        self.make(Instruction::Lookup(place), possible)
    }

    pub fn not(&mut self, word: Word) -> Word {
        match self.instruction(word) {
            Instruction::Constant(bits) => self.constant(!bits),
            Instruction::Not(inner) => inner,
            _ => self.make(Instruction::Not(word), u64::MAX),
        }
    }

    pub fn and(&mut self, left: Word, right: Word) -> Word {
        let (ours, theirs) = (self.possible(left), self.possible(right));
        match (self.as_constant(left), self.as_constant(right)) {
            (Some(_), Some(_)) => self.constant(ours & theirs),
            (Some(mask), _) if theirs & !mask == 0 => right,
            (_, Some(mask)) if ours & !mask == 0 => left,
            _ if left == right => left,
            _ => self.make(Instruction::And(left.min(right), left.max(right)), ours & theirs),
        }
    }

    pub fn masked(&mut self, word: Word, mask: u64) -> Word {
        let mask = self.constant(mask);
        self.and(word, mask)
    }

    /// A word that among the bits of `wanted` has only those of `kept`. Its other bits may be anything.
    pub fn masked_within(&mut self, word: Word, kept: u64, wanted: u64) -> Word {
        if self.possible(word) & wanted & !kept == 0 { word } else { self.masked(word, kept) }
    }

    pub fn or(&mut self, left: Word, right: Word) -> Word {
        let (ours, theirs) = (self.possible(left), self.possible(right));
        match (self.as_constant(left), self.as_constant(right)) {
            (Some(_), Some(_)) => self.constant(ours | theirs),
            _ if ours == 0 => right,
            _ if theirs == 0 || left == right => left,
            _ => self.make(Instruction::Or(left.min(right), left.max(right)), ours | theirs),
        }
    }

    pub fn union(&mut self, words: impl IntoIterator<Item = Word>) -> Word {
        let none = self.constant(0);
        words.into_iter().fold(none, |all, word| self.or(all, word))
    }

    pub fn shift(&mut self, word: Word, distance: i64) -> Word {
        let possible = match distance {
            0 => return word,
            1..64 => self.possible(word) << distance,
            -63..0 => self.possible(word) >> -distance,
            _ => 0,
        };
        match self.as_constant(word) {
            Some(_) => self.constant(possible),
            None => self.make(Instruction::Shift(word, distance), possible),
        }
    }

    /// The 64 bits from `start` on of a plane. Only the bits of `wanted` need be right.
    pub fn window(&mut self, plane: &[Word], start: i64, wanted: u64) -> Word {
        let (first, skipped) = (start.div_euclid(64), start.rem_euclid(64));
        let from_first = u64::MAX >> skipped;
        let mut window = self.constant(0);
        for (place, distance, given) in [(first, -skipped, from_first), (first + 1, 64 - skipped, !from_first)] {
            if let Some(word) = usize::try_from(place).ok().and_then(|place| plane.get(place))
                && wanted & given != 0
            {
                let moved = self.shift(*word, distance);
                window = self.or(window, moved);
            }
        }
        window
    }

    pub fn is_zero(&mut self, word: Word) -> Word {
        match self.as_constant(word) {
            Some(bits) => self.constant(u64::from(bits == 0)),
            None => self.make(Instruction::IsZero(word), 1),
        }
    }

    pub fn spread(&mut self, truth: Word) -> Word {
        self.make(Instruction::Spread(truth), u64::MAX)
    }
}
