//! Finds what a step has changed in a batch of tiles.

use bytemuck::Zeroable;

use crate::{
    life::engine::kernel::{BATCH, BitCount, WindowRow},
    simd::{Task, Vector},
};

/// The slices are as long as each other, with an even number of rows.
pub(super) struct Compare<'a> {
    /// These rows are the tiles before the step, and become the cells that it has flipped.
    pub flipped: &'a mut [WindowRow],
    pub after: &'a mut [WindowRow],
    /// The cells that count towards the population.
    pub counted: &'a mut [WindowRow],
    /// The bits of each window that are its tile's.
    pub columns: WindowRow,
    pub windows: usize,
}

/// Each field has a word for each window.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Differences {
    /// A bit for each row that has changed, from the lowest bit on.
    pub rows: WindowRow,
    /// The union of the flipped cells.
    pub columns: WindowRow,
    pub births: WindowRow,
    pub deaths: WindowRow,
}

impl Task for Compare<'_> {
    type Output = Differences;

    #[inline(always)]
    fn run<V: Vector>(mut self) -> Differences {
        let mut found = Differences::zeroed();
        for part in 0..self.windows.div_ceil(V::LANES / 64) {
            let own: V = *self.columns.vector(part);
            let mut columns = V::zeroed();
            let mut births = BitCount::<V>::new();
            let mut deaths = BitCount::<V>::new();
            let pairs = self.flipped.as_chunks_mut::<2>().0.iter_mut().zip(self.after.as_chunks_mut::<2>().0);
            for ((flipped, after), counted) in pairs.zip(self.counted.as_chunks_mut::<2>().0) {
                let old: [V; 2] = [*flipped[0].vector(part), *flipped[1].vector(part)];
                let new: [V; 2] = [*after[0].vector(part), *after[1].vector(part)];
                let counted: [V; 2] = [*counted[0].vector(part), *counted[1].vector(part)];
                births.add_gained(old, new, counted);
                deaths.add_gained(new, old, counted);
                let changed = [(old[0] ^ new[0]) & own, (old[1] ^ new[1]) & own];
                columns = columns | changed[0] | changed[1];
                *flipped[0].vector(part) = changed[0];
                *flipped[1].vector(part) = changed[1];
            }
            *found.columns.vector(part) = columns;
            *found.births.vector(part) = births.in_words();
            *found.deaths.vector(part) = deaths.in_words();

            // No flipped cell is in the top bit of a word, so this sum carries into it unless the word is 0.
            let low_bits: V = *WindowRow([u64::MAX >> 1; BATCH]).vector(part);
            let mut rows = V::zeroed();
            for flipped in self.flipped.iter_mut().rev() {
                let has_changed = flipped.vector::<V>(part).add_words(low_bits).shift_down(63);
                rows = rows.shift_up(1) | has_changed;
            }
            *found.rows.vector(part) = rows;
        }
        found
    }
}
