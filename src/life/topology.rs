//! How the sides of a board are joined. Users name it by its [`Edges`], and engines match on its seams.

use crate::display::named_enum;

named_enum! {
    /// What lies beyond a board.
    pub enum Edges as "kind of edges" {
        /// Cells that stay dead.
        Dead = "dead",
        /// The opposite side of the board.
        Torus = "torus",
        /// More plane, without end.
        Infinite = "infinite",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topology {
    Plane,
    Walled,
    Torus,
}

/// What lies beyond two opposite sides of a rectangle of cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Seam {
    /// Dead cells lie there.
    Wall,
    /// Each side goes on at the other.
    Joined,
}

impl Topology {
    pub fn is_bounded(self) -> bool {
        match self {
            Self::Plane => false,
            Self::Walled | Self::Torus => true,
        }
    }

    pub fn left_and_right(self) -> Seam {
        match self {
            Self::Plane | Self::Walled => Seam::Wall,
            Self::Torus => Seam::Joined,
        }
    }

    pub fn top_and_bottom(self) -> Seam {
        match self {
            Self::Plane | Self::Walled => Seam::Wall,
            Self::Torus => Seam::Joined,
        }
    }

    /// What flags and files call it.
    pub fn edges(self) -> Edges {
        match self {
            Self::Plane => Edges::Infinite,
            Self::Walled => Edges::Dead,
            Self::Torus => Edges::Torus,
        }
    }
}

impl From<Edges> for Topology {
    fn from(edges: Edges) -> Self {
        match edges {
            Edges::Infinite => Self::Plane,
            Edges::Dead => Self::Walled,
            Edges::Torus => Self::Torus,
        }
    }
}

impl Seam {
    /// The index that `index` stands for on an axis of `len` cells, unless it lies beyond a wall.
    pub fn resolve(self, index: i64, len: u64) -> Option<u64> {
        match self {
            Self::Wall => u64::try_from(index).ok().filter(|&index| index < len),
            Self::Joined => Some(index.rem_euclid(len as i64) as u64),
        }
    }

    /// How much of a halo must come from the opposite side.
    pub fn wrapped(self, halo: u64) -> u64 {
        match self {
            Self::Wall => 0,
            Self::Joined => halo,
        }
    }
}
