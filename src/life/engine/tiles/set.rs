//! A set of tiles that all threads can add to.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::grid::TileId;

/// It has a bit for each tile, and above those a bit for each word, so that a sparse set is quick to list.
pub(super) struct TileSet {
    words: Vec<AtomicU64>,
    used_words: Vec<AtomicU64>,
}

impl TileSet {
    /// An empty set for the tiles below `end`.
    pub fn new(end: TileId) -> Self {
        let zeros = |bits: usize| (0..bits.div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        Self { words: zeros(end), used_words: zeros(end.div_ceil(64)) }
    }

    /// Returns whether the tile is new to the set.
    #[inline(always)]
    pub fn insert(&self, tile: TileId) -> bool {
        let index = tile / 64;
        let bit = 1 << (tile % 64);
        // A look is much cheaper than a locked write.
        if self.words[index].load(Relaxed) & bit != 0 {
            return false;
        }
        if self.words[index].fetch_or(bit, Relaxed) == 0 {
            self.used_words[index / 64].fetch_or(1 << (index % 64), Relaxed);
        }
        true
    }

    pub fn is_empty(&self) -> bool {
        self.used_words.iter().all(|used| used.load(Relaxed) == 0)
    }

    pub fn len(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.load(Relaxed).count_ones())).sum()
    }

    pub fn add_all(&mut self, other: &Self) {
        for (group, used) in other.used_words.iter().enumerate() {
            *self.used_words[group].get_mut() |= used.load(Relaxed);
            for index in set_bits(group, used.load(Relaxed)) {
                *self.words[index].get_mut() |= other.words[index].load(Relaxed);
            }
        }
    }

    /// Empties the set, and calls `visit` with each of its tiles in order.
    pub fn drain(&mut self, mut visit: impl FnMut(TileId)) {
        for (group, used) in self.used_words.iter_mut().enumerate() {
            for index in set_bits(group, std::mem::take(used.get_mut())) {
                set_bits(index, std::mem::take(self.words[index].get_mut())).for_each(&mut visit);
            }
        }
    }

    pub fn clear(&mut self) {
        self.drain(|_| {});
    }
}

/// The places of the set bits of `word`, in a bitmap in which it has `index`.
#[inline(always)]
pub(super) fn set_bits(index: usize, mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(64 * index + bit)
    })
}
