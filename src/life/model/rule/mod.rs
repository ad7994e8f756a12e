//! Rules of two states, and their notation.

mod grid;
mod hensel;
mod notation;
mod suffix;

use std::{fmt, str::FromStr};

pub(crate) use self::{
    notation::{is_history, without_remark},
    suffix::{Suffix, split_suffix},
};
use crate::{Error, Result};

/// The number of blocks of 3x3 cells. A block's cells are its bits, in reading order from 256 down to 1.
pub(crate) const BLOCKS: u16 = 512;
pub(crate) const CENTRE: u16 = 0o020;
/// The neighbours of each kind of grid.
pub(crate) const MOORE: u16 = 0o757;
const HEXAGONAL: u16 = 0o653;
const VON_NEUMANN: u16 = 0o252;

/// A cell's next state for each block of 3x3 cells around it: a Life-like, isotropic, hexagonal, von Neumann or MAP rule.
///
/// ```
/// let rule: gigalife::life::Rule = "B36/S23".parse()?;
/// assert!(rule.next(false, 6) && !rule.next(true, 6));
///
/// let tlife: gigalife::life::Rule = "B3/S2-i34q".parse()?;
/// assert!(tlife.next_of_block(0b010_011_000) && !tlife.next_of_block(0b010_010_010));
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    /// There is a bit for each block.
    table: [u64; 8],
}

impl Rule {
    /// Conway's rule, B3/S23.
    pub const LIFE: Self = Self::from_masks(1 << 3, 1 << 2 | 1 << 3);

    /// A Life-like rule. Bit n of a mask is for n neighbours.
    pub(crate) const fn from_masks(birth: u16, survival: u16) -> Self {
        let (mut table, mut block) = ([0; 8], 0);
        while block < BLOCKS {
            let mask = if block & CENTRE == 0 { birth } else { survival };
            table[block as usize / 64] |= (mask as u64 >> (block & MOORE).count_ones() & 1) << (block % 64);
            block += 1;
        }
        Self { table }
    }

    pub(crate) fn from_fn(mut next_of_block: impl FnMut(u16) -> bool) -> Self {
        let mut table = [0; 8];
        for block in 0..BLOCKS {
            table[usize::from(block) / 64] |= u64::from(next_of_block(block)) << (block % 64);
        }
        Self { table }
    }

    /// Whether a cell with this many live neighbours is alive in the next generation. Under a rule that is not
    /// Life-like, it is whether that holds however the neighbours lie.
    pub fn next(self, alive: bool, neighbours: u32) -> bool {
        let Some(alike) = ALIKE[usize::from(alive)].get(neighbours as usize) else { return false };
        self.table.iter().zip(alike.table).all(|(own, alike)| own & alike == alike)
    }

    /// Whether the middle cell of a block of 3x3 is alive in the next generation. The low nine bits of `block` are its
    /// cells in reading order: 256 is the top-left one, 16 the middle one and 1 the bottom-right one.
    #[inline]
    pub fn next_of_block(self, block: u16) -> bool {
        self.table[usize::from(block % BLOCKS) / 64] >> (block % 64) & 1 == 1
    }

    pub(crate) fn table(self) -> [u64; 8] {
        self.table
    }

    /// Whether empty space comes alive.
    pub(crate) fn has_b0(self) -> bool {
        self.next_of_block(0)
    }

    pub(crate) fn is_life_like(self) -> bool {
        ALIKE.as_flattened().iter().all(|alike| {
            let alive: [u64; 8] = std::array::from_fn(|word| self.table[word] & alike.table[word]);
            alive == alike.table || alive == [0; 8]
        })
    }

    /// The rule for a board with its rows and columns swapped.
    pub(crate) fn transposed(self) -> Self {
        self.turned(4)
    }

    /// The rule for a board with its left and right swapped.
    pub(crate) fn mirrored(self) -> Self {
        self.turned(1)
    }

    /// Those of the eight [orientations](turned_block) that leave the rule as it is, a bit each.
    pub(crate) fn symmetries(self) -> u8 {
        (0..8).map(|orientation| u8::from(self.turned(orientation) == self) << orientation).sum()
    }

    fn turned(self, orientation: u8) -> Self {
        if self.is_life_like() {
            return self;
        }
        Self::from_fn(|block| self.next_of_block(turned_block(block, orientation)))
    }
}

/// For a dead and for a live cell, and for each count of neighbours, the rule that holds just those blocks.
static ALIKE: [[Rule; 9]; 2] = {
    let (mut rules, mut count) = ([[Rule::LIFE; 9]; 2], 0);
    while count <= 8 {
        rules[0][count] = Rule::from_masks(1 << count, 0);
        rules[1][count] = Rule::from_masks(0, 1 << count);
        count += 1;
    }
    rules
};

/// In an `orientation`, 4 swaps rows and columns, then 2 top and bottom, and 1 left and right.
fn turned_block(mut block: u16, orientation: u8) -> u16 {
    if orientation & 4 != 0 {
        block = block & 0o421
            | (block & 0o210) >> 2
            | (block & 0o042) << 2
            | (block & 0o100) >> 4
            | (block & 0o004) << 4;
    }
    if orientation & 2 != 0 {
        block = block & 0o070 | block >> 6 | (block & 0o007) << 6;
    }
    if orientation & 1 != 0 {
        block = block & 0o222 | (block & 0o444) >> 2 | (block & 0o111) << 2;
    }
    block
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

/// In the simplest notation that holds it.
impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&notation::print(*self))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Rule({self})")
    }
}

/// Reads `B3/S23`, `b3s23`, `S23/B3`, `23/3`, `B3/S2-i34q`, `B2/S34H`, `B13/S012V`, `MAP` with its table, or a usual name
/// such as `HighLife`. It takes no suffix.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        notation::parse(text)
    }
}

#[cfg(test)]
impl Rule {
    /// A rule without any symmetry, in which a block comes alive with a chance of about a third. Empty space stays dead.
    pub(crate) fn tangled(seed: u64) -> Self {
        Self::from_fn(|block| {
            block > 0 && crate::runtime::splitmix::split_mix(seed, block.into()).is_multiple_of(3)
        })
    }
}
