//! The sizes at which each job runs. None is round, so that no fast path is favoured.

use gigalife::life::Size;

/// The generations for which a soup is mostly awake. A longer run must still compute about this many.
pub const BURNING_GENERATIONS: u64 = 2000;

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scale {
    Small,
    /// A tenth of the large job, to show how time and memory grow.
    Tenth,
    Large,
}

impl Scale {
    pub const ALL: [Self; 3] = [Self::Small, Self::Tenth, Self::Large];

    pub fn amount(self, small: u64, large: u64) -> u64 {
        match self {
            Self::Small => small,
            Self::Tenth => large / 10,
            Self::Large => large,
        }
    }

    /// A board that is `width` by `height` when it is large. Its tenth has the same shape.
    pub fn board(self, width: u64, height: u64) -> Size {
        let shrunk = |side: u64| (side as f64 / 10f64.sqrt()) as u64;
        match self {
            Self::Small => Size::new(67, 53),
            Self::Tenth => Size::new(shrunk(width), shrunk(height)),
            Self::Large => Size::new(width, height),
        }
    }

    /// For jobs that spend a few gates on a cell.
    pub fn big_board(self) -> Size {
        self.board(20_011, 15_013)
    }

    /// For jobs that spend a byte on a cell, or thousands of generations.
    pub fn middle_board(self) -> Size {
        self.board(6007, 4001)
    }
}

pub fn cells_of(size: Size) -> u64 {
    size.width * size.height
}

/// The cells that a generation of one board computes at least, since a row takes whole vectors.
pub fn computed_cells_of(size: Size) -> u64 {
    size.width.next_multiple_of(256) * size.height
}

/// At a bit a cell.
pub fn bytes_of(size: Size) -> u64 {
    size.width.div_ceil(8) * size.height
}
