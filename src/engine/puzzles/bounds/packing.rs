//! Cells of a few values each, packed into words.

pub struct Packing {
    /// The word, the shift and the mask of each cell.
    fields: Vec<(usize, u32, u64)>,
}

impl Packing {
    /// For cells with so many values.
    pub fn new(sizes: &[usize]) -> Packing {
        let (mut word, mut used) = (0, 0);
        let field = |size: &usize| {
            let bits = size.next_power_of_two().ilog2().max(1);
            (word, used) = if used + bits > u64::BITS { (word + 1, bits) } else { (word, used + bits) };
            (word, used - bits, (1 << bits) - 1)
        };
        Packing { fields: sizes.iter().map(field).collect() }
    }

    pub fn words(&self) -> usize {
        self.fields.last().map_or(0, |field| field.0 + 1)
    }

    #[inline]
    pub fn pack(&self, cells: &[u8], words: &mut [u64]) {
        words.fill(0);
        self.fields.iter().zip(cells).for_each(|(&(word, shift, _), &value)| words[word] |= u64::from(value) << shift);
    }

    #[inline]
    pub fn unpack(&self, words: &[u64], cells: &mut Vec<u8>) {
        cells.clear();
        cells.extend(self.fields.iter().map(|&(word, shift, mask)| (words[word] >> shift & mask) as u8));
    }
}
