//! The `&` of one word at four distances, as the test for a run of four on a bitboard is written.
//!
//! ```text
//! x & x >> 7 & x >> 14 & x >> 21      →      let pair = x & x >> 7;  pair & pair >> 14
//! ```

use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode};

use super::{Lowerer, Ssa};

/// The four words and a mask. A longer chain probably has parts that are wanted for their own sake.
const MAX_FACTORS: usize = 5;

impl Lowerer<'_, '_> {
    pub fn bit_and(&mut self, left: Ssa, right: Ssa) -> Ssa {
        self.doubled(left, right).unwrap_or_else(|| self.builder.ins().band(left, right))
    }

    fn doubled(&mut self, left: Ssa, right: Ssa) -> Option<Ssa> {
        let (mut pending, mut factors) = (vec![left, right], Vec::new());
        while let Some(word) = pending.pop() {
            match self.operands_of(word, Opcode::Band) {
                Some(operands) => pending.extend(operands),
                None => factors.push((self.as_shift(word), word)),
            }
            (pending.len() + factors.len() <= MAX_FACTORS).then_some(())?;
        }
        factors.sort_unstable();
        let first = factors.windows(4).position(|run| {
            let [a, b, c, d] = [0, 1, 2, 3].map(|place| run[place].0);
            a.0 == d.0 && b.1 - a.1 == d.1 - c.1
        })?;
        let run: Vec<_> = factors.drain(first..first + 4).collect();
        let pair = self.builder.ins().band(run[0].1, run[1].1);
        let further = self.builder.ins().ushr_imm_u(pair, run[2].0.1 - run[0].0.1);
        let rest = factors.into_iter().map(|factor| factor.1);
        Some(rest.chain([further]).fold(pair, |all, factor| self.builder.ins().band(all, factor)))
    }

    /// The word that this one is made from by a shift to the right, and the distance, which may be 0.
    fn as_shift(&self, word: Ssa) -> (Ssa, i64) {
        match self.operands_of(word, Opcode::Ushr) {
            Some([source, distance]) if let Some(distance @ 0..64) = self.known(distance) => (source, distance),
            _ => (word, 0),
        }
    }

    fn operands_of(&self, word: Ssa, wanted: Opcode) -> Option<[Ssa; 2]> {
        let flow = &self.builder.func.dfg;
        match flow.insts[flow.value_def(flow.resolve_aliases(word)).inst()?] {
            InstructionData::Binary { opcode, args } if opcode == wanted => Some(args),
            _ => None,
        }
    }
}
