//! Life-like rules, and their notation.

mod notation;

use std::{fmt, str::FromStr};

pub(crate) use notation::{Suffix, is_history, split_suffix, without_remark};

use crate::{Error, Result};

/// One of the 2<sup>18</sup> Life-like rules: the neighbour counts at which a cell is born or survives.
///
/// ```
/// let rule: gigalife::life::Rule = "B36/S23".parse()?;
/// assert!(rule.next(false, 6) && !rule.next(true, 6));
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    /// Bit n is set if n neighbours give a birth.
    birth: u16,
    survival: u16,
}

impl Rule {
    /// Conway's rule, B3/S23.
    pub const LIFE: Self = Self::from_masks(1 << 3, 1 << 2 | 1 << 3);

    pub(crate) const fn from_masks(birth: u16, survival: u16) -> Self {
        Self { birth: birth & 0x1ff, survival: survival & 0x1ff }
    }

    /// Whether a cell with this many live neighbours is alive in the next generation.
    pub fn next(self, alive: bool, neighbours: u32) -> bool {
        neighbours <= 8 && (if alive { self.survival } else { self.birth }) >> neighbours & 1 == 1
    }

    /// Whether empty space comes alive.
    pub(crate) fn has_b0(self) -> bool {
        self.next(false, 0)
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits =
            |alive| (0..=8).filter(|&n| self.next(alive, n)).map(|n| n.to_string()).collect::<String>();
        write!(out, "B{}/S{}", digits(false), digits(true))
    }
}

/// Reads `B3/S23`, `b3s23`, `S23/B3`, `23/3` or a usual name such as `HighLife`, with no suffix.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        notation::parse(text)
    }
}
