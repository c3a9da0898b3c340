//! The images of a packed state, by tables over its bytes.
//!
//! The tables are learnt by packing one state with each slot changed in turn, so they suit any layout in which slots
//! have bits of their own. A search asks about states that differ in a few bytes, and only those are looked up.

use std::sync::Arc;

use super::candidates::Permutation;
use super::slots::Layout;
use super::symbol::Symbol;

const MAX_TABLE_WORDS: usize = 1 << 22;

pub struct ImageTables {
    /// The length of a state.
    words: usize,
    /// The bits that some symmetry reads or writes.
    moving: Vec<u64>,
    /// The images of the state that is all zeros, one after another.
    start: Vec<u64>,
    /// For each byte of a state, where its rows begin in `changes`.
    offsets: Vec<usize>,
    /// For each value of a byte, a row of what it flips in the images.
    changes: Vec<u64>,
}

fn xor_into(target: &mut [u64], flips: &[u64]) {
    target.iter_mut().zip(flips).for_each(|(word, flips)| *word ^= flips);
}

fn byte(words: &[u64], place: usize) -> usize {
    (words[place / 8] >> (8 * (place % 8))) as usize & 255
}

impl ImageTables {
    /// `base` is the row of any state. `pack` gives `None` for a state that the layout cannot hold.
    pub(super) fn learn(
        layout: &Layout,
        base: &[Symbol],
        group: &[&Permutation],
        pack: &dyn Fn(&[Symbol]) -> Option<Vec<u64>>,
    ) -> Option<ImageTables> {
        let packed = pack(base)?;
        let words = packed.len();
        let is_moving = |slot: &usize| group.iter().any(|it| it.0[*slot].0 != *slot || !it.0[*slot].1.is_empty());
        let slots: Vec<usize> = (0..base.len()).filter(is_moving).collect();

        // What each value of each slot flips in the packed base.
        let mut flips: Vec<Vec<Option<Vec<u64>>>> = vec![Vec::new(); base.len()];
        let (mut row, mut fullest) = (base.to_vec(), base.to_vec());
        let (mut fullest_packed, mut moving) = (packed.clone(), vec![0; words]);
        let mut masks = vec![vec![0; words]; base.len()];
        for &slot in &slots {
            let mut last = None;
            for value in &layout.slots[slot].values {
                row[slot] = Symbol::Known(value.clone());
                let mut changed = pack(&row);
                if let Some(changed) = &mut changed {
                    (changed.len() == words).then_some(())?;
                    xor_into(changed, &packed);
                    masks[slot].iter_mut().zip(&*changed).for_each(|(mask, flips)| *mask |= flips);
                    (fullest[slot], last) = (row[slot].clone(), Some(changed.clone()));
                }
                flips[slot].push(changed);
            }
            row[slot] = base[slot].clone();
            xor_into(&mut fullest_packed, &last?);
            moving.iter().zip(&masks[slot]).all(|(taken, mask)| taken & mask == 0).then_some(())?;
            xor_into(&mut moving, &masks[slot]);
        }
        // A set that does not fit in a word gives itself away here, whether or not it moves.
        (pack(&fullest)? == fullest_packed).then_some(())?;
        for slot in (0..base.len()).filter(|slot| !is_moving(slot)) {
            for value in &layout.slots[slot].values {
                let earlier = std::mem::replace(&mut fullest[slot], Symbol::Known(value.clone()));
                match pack(&fullest) {
                    Some(changed) => (changed.len() == words).then_some(())?,
                    None => fullest[slot] = earlier,
                }
            }
        }

        let width = words * group.len();
        let mut tables = ImageTables { words, start: Vec::new(), offsets: Vec::new(), changes: Vec::new(), moving };
        tables.start = (0..width).map(|word| packed[word % words] & tables.moving[word % words]).collect();
        for place in 0..8 * words {
            tables.offsets.push(tables.changes.len());
            let length = tables.changes.len() + if byte(&tables.moving, place) == 0 { 0 } else { 256 * width };
            (length <= MAX_TABLE_WORDS).then_some(())?;
            tables.changes.resize(length, 0);
        }
        for &slot in &slots {
            let mut ways = Vec::new();
            for (value, own) in layout.slots[slot].values.iter().zip(&flips[slot]) {
                let Some(mut own) = own.clone() else { continue };
                xor_into(&mut own, &packed);
                let mut in_images = Vec::new();
                for permutation in group {
                    let (target, image) = permutation.image(slot, value);
                    in_images.extend(flips[target][layout.slots[target].values.binary_search(&image).ok()?].as_ref()?);
                }
                ways.push((own, in_images));
            }
            tables.add_slot(&masks[slot], &ways)?;
        }
        Some(tables)
    }

    /// Each way is a packed state with one of the slot's values, and what that flips in the images. A value is known by
    /// one byte that no other has, and one that has no such byte is the default.
    fn add_slot(&mut self, mask: &[u64], ways: &[(Vec<u64>, Vec<u64>)]) -> Option<()> {
        let pattern = |state: &[u64], place: usize| byte(state, place) & byte(mask, place);
        let telling = |own: &[u64]| {
            let is_own =
                |place: &usize| ways.iter().filter(|way| pattern(&way.0, *place) == pattern(own, *place)).count() == 1;
            (0..8 * mask.len()).filter(|place| byte(mask, *place) != 0).find(is_own)
        };
        let places: Vec<Option<usize>> = ways.iter().map(|way| telling(&way.0)).collect();
        let mut defaults = ways.iter().zip(&places).filter(|(_, place)| place.is_none());
        let default = defaults.next().map_or(&[][..], |(way, _)| &way.1);
        defaults.next().is_none().then_some(())?;
        xor_into(&mut self.start, default);
        for ((own, flips), place) in ways.iter().zip(places.iter().copied()) {
            let Some(place) = place else { continue };
            let mut flips = flips.clone();
            xor_into(&mut flips, default);
            for value in (0..256).filter(|value| value & byte(mask, place) == pattern(own, place)) {
                xor_into(&mut self.changes[self.offsets[place] + value * flips.len()..], &flips);
                if value == 0 {
                    xor_into(&mut self.start, &flips);
                }
            }
        }
        Some(())
    }
}

/// One thread's way to the least image of a state.
pub struct Images {
    tables: Arc<ImageTables>,
    /// The last state asked about, and its images.
    state: Vec<u64>,
    images: Vec<u64>,
}

impl Images {
    pub fn new(tables: Arc<ImageTables>) -> Images {
        Images { state: vec![0; tables.words], images: tables.start.clone(), tables }
    }

    /// The least of a state and its images, which is the same for all of them.
    #[inline]
    pub fn least(&mut self, state: &[u64]) -> &[u64] {
        let ImageTables { words, moving, offsets, changes, .. } = &*self.tables;
        let width = self.images.len();
        for (place, (old, &new)) in self.state.iter_mut().zip(state).enumerate() {
            let staying = (*old ^ new) & !moving[place];
            self.images.chunks_exact_mut(*words).for_each(|image| image[place] ^= staying);
            let mut changed = (*old ^ new) & moving[place];
            while changed != 0 {
                let shift = changed.trailing_zeros() & !7;
                changed &= !(255 << shift);
                let row = |word: u64| {
                    &changes[offsets[8 * place + shift as usize / 8] + (word >> shift & 255) as usize * width..]
                        [..width]
                };
                for ((image, before), after) in self.images.iter_mut().zip(row(*old)).zip(row(new)) {
                    *image ^= before ^ after;
                }
            }
            *old = new;
        }
        self.images.chunks_exact(*words).fold(&self.state[..], Ord::min)
    }
}
