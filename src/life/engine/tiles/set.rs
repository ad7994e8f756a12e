//! A set of tiles, which is quick to list in order however few it has.

use super::index::TileId;

/// It has a bit for each tile, and above those a bit for each word that is in use. It grows as it must.
#[derive(Clone, Default)]
pub(super) struct TileSet {
    /// Each group has 64 words, with a bit in its word of `used_words` for each.
    groups: Vec<[u64; 64]>,
    used_words: Vec<u64>,
}

impl TileSet {
    #[cold]
    fn grow(&mut self, groups: usize) {
        self.groups.resize(groups, [0; 64]);
        self.used_words.resize(groups, 0);
    }

    /// Adds the tiles that have a bit in `tiles`, which is the word at `index`.
    #[inline(always)]
    fn add_word(&mut self, index: usize, tiles: u64) {
        if index / 64 >= self.groups.len() {
            self.grow(index / 64 + 1);
        }
        self.groups[index / 64][index % 64] |= tiles;
        self.used_words[index / 64] |= 1 << (index % 64);
    }

    #[inline(always)]
    pub fn insert(&mut self, tile: TileId) {
        self.add_word(tile as usize / 64, 1 << (tile % 64));
    }

    /// Adds those of the three tiles from `first` on that have a bit in `tiles`.
    #[inline(always)]
    pub fn insert_of_three(&mut self, first: TileId, tiles: u32) {
        let (index, bit) = (first as usize / 64, first % 64);
        self.add_word(index, u64::from(tiles) << bit);
        if bit > 61 {
            self.add_word(index + 1, u64::from(tiles) >> (64 - bit));
        }
    }

    pub fn remove(&mut self, tile: TileId) {
        if self.contains(tile) {
            self.groups.as_flattened_mut()[tile as usize / 64] ^= 1 << (tile % 64);
        }
    }

    #[inline(always)]
    pub fn contains(&self, tile: TileId) -> bool {
        self.groups.as_flattened().get(tile as usize / 64).is_some_and(|word| word >> (tile % 64) & 1 == 1)
    }

    /// The words that are in use, each with its index.
    #[inline(always)]
    fn for_each_word(&self, mut visit: impl FnMut(usize, u64)) {
        for (group, (&used, words)) in self.used_words.iter().zip(&self.groups).enumerate() {
            for word in set_bits(used) {
                visit(64 * group + word, words[word % 64]);
            }
        }
    }

    pub fn len(&self) -> u64 {
        let mut len = 0;
        self.for_each_word(|_, word| len += u64::from(word.count_ones()));
        len
    }

    pub fn add_all(&mut self, other: &Self) {
        other.for_each_word(|index, word| self.add_word(index, word));
    }

    /// The same, and returns how many tiles are new to it.
    pub fn add_and_count_new(&mut self, other: &Self) -> u64 {
        let mut new_tiles = 0;
        other.for_each_word(|index, word| {
            let old = self.groups.as_flattened().get(index).copied().unwrap_or(0);
            new_tiles += u64::from((word & !old).count_ones());
            self.add_word(index, word);
        });
        new_tiles
    }

    /// Replaces `list` with its tiles, in order.
    pub fn list_into(&self, list: &mut Vec<TileId>) {
        list.clear();
        self.for_each_word(|index, word| list.extend(set_bits(word).map(|bit| (64 * index + bit) as TileId)));
    }

    pub fn to_list(&self) -> Vec<TileId> {
        let mut list = Vec::with_capacity(self.len() as usize);
        self.list_into(&mut list);
        list
    }

    pub fn clear(&mut self) {
        for (used, words) in self.used_words.iter_mut().zip(&mut self.groups) {
            for word in set_bits(std::mem::take(used)) {
                words[word % 64] = 0;
            }
        }
    }
}

impl Extend<TileId> for TileSet {
    fn extend<I: IntoIterator<Item = TileId>>(&mut self, tiles: I) {
        for tile in tiles {
            self.insert(tile);
        }
    }
}

/// The places of the set bits of `word`, from the lowest on.
#[inline(always)]
pub(super) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}
