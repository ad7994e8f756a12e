//! How the sides of a board are joined. Users name it by its [`Edges`], and engines match on its seams.

use std::ops::Range;

use crate::{
    Error, Result, Setting,
    runtime::{display::impl_names, message::message},
};

/// What lies beyond a board.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum Edges {
    /// Cells that stay dead.
    Dead,
    /// The opposite side of the board. A rule's suffix can shift it.
    Torus,
    /// More plane, without end.
    Infinite,
    /// The opposite side, reversed for one pair of sides: the left and the right, unless a rule's suffix says otherwise.
    Klein,
    /// The opposite side, reversed.
    CrossSurface,
    /// On a square board, the top goes on at the left side and the bottom at the right.
    Sphere,
    /// One way there is no end, and the other way lies the opposite side. It takes a rule's suffix.
    Tube,
    /// One way there is no end, and the other way lie dead cells. It takes a rule's suffix.
    Strip,
}
impl_names!(Edges, "kind of edges");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topology {
    Plane,
    Walled,
    Torus,
    /// A torus whose two sides of this length meet so many cells apart.
    Shifted(Side, i64),
    /// The two sides of this length meet reversed, and 0 or 1 cells apart.
    Klein(Side, i64),
    CrossSurface,
    Sphere,
    /// The board is endless but for this side, which has so many cells.
    Tube(Side, u64),
    Strip(Side, u64),
}

/// One of the two numbers of a size. The top and the bottom are the sides of the `Width`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Width,
    Height,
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
    /// What these edges mean where no suffix says more.
    pub fn of(edges: Edges) -> Result<Self> {
        Ok(match edges {
            Edges::Infinite => Self::Plane,
            Edges::Dead => Self::Walled,
            Edges::Torus => Self::Torus,
            Edges::Klein => Self::Klein(Side::Height, 0),
            Edges::CrossSurface => Self::CrossSurface,
            Edges::Sphere => Self::Sphere,
            Edges::Tube | Edges::Strip => {
                let suffix = if edges == Edges::Tube { ":T0,100" } else { ":P0,100" };
                return Err(Error::options(message!(
                    "a {edges} takes its width or height from the rule, as in ",
                    Setting::Rule.named(format_args!("B3/S23{suffix}"))
                )));
            }
        })
    }

    /// What flags and files call it.
    pub fn edges(self) -> Edges {
        match self {
            Self::Plane => Edges::Infinite,
            Self::Walled => Edges::Dead,
            Self::Torus | Self::Shifted(..) => Edges::Torus,
            Self::Klein(..) => Edges::Klein,
            Self::CrossSurface => Edges::CrossSurface,
            Self::Sphere => Edges::Sphere,
            Self::Tube(..) => Edges::Tube,
            Self::Strip(..) => Edges::Strip,
        }
    }

    /// What messages call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plane => "the infinite plane",
            Self::Walled => "a board with dead edges",
            Self::Torus => "a torus",
            Self::Shifted(Side::Width, _) => "a shifted torus",
            Self::Shifted(Side::Height, _) => "a torus that is shifted between left and right",
            Self::Klein(Side::Width, _) => "a Klein bottle",
            Self::Klein(Side::Height, _) => "a Klein bottle that is twisted between left and right",
            Self::CrossSurface => "a cross-surface",
            Self::Sphere => "a sphere",
            Self::Tube(..) => "a tube",
            Self::Strip(..) => "a strip",
        }
    }

    /// The same on a board of this size, with the least shift that does the same; unless there is no such board.
    pub fn on_board(self, width: u64, height: u64) -> Option<Self> {
        let len = |side: Side| i64::try_from([width, height][side as usize].max(1)).unwrap_or(i64::MAX);
        Some(match self {
            Self::Shifted(side, shift) if shift % len(side) == 0 => Self::Torus,
            Self::Shifted(side, shift) => Self::Shifted(side, shift % len(side)),
            Self::Klein(side, shift) => {
                Self::Klein(side, (shift % len(side) != 0 && len(side) % 2 == 0).into())
            }
            Self::Sphere if width != height => return None,
            _ => self,
        })
    }

    /// Whether its [`Edges`] say all about it, and each region of it is like one of the plane.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Plane | Self::Walled | Self::Torus)
    }

    /// Refuses `what`, unless the topology is plain.
    pub fn check_plain(self, what: &str) -> Result<()> {
        if self.is_plain() {
            return Ok(());
        }
        let name = self.name();
        Err(Error::options(format!("{what} is not supported on {name}"))
            .and("it takes dead edges, a plain torus or the infinite plane"))
    }

    pub fn is_bounded(self) -> bool {
        self != Self::Plane && self.finite_side().is_none()
    }

    /// Whether a row has neighbours in rows far from it, so that the board cannot stream.
    pub fn joins_far_rows(self) -> bool {
        matches!(
            self,
            Self::Shifted(Side::Height, _) | Self::Klein(Side::Height, _) | Self::CrossSurface | Self::Sphere
        )
    }

    /// The side of a tube or a strip that has an end, with its length.
    pub fn finite_side(self) -> Option<(Side, u64)> {
        match self {
            Self::Tube(side, len) | Self::Strip(side, len) => Some((side, len)),
            _ => None,
        }
    }

    /// Refuses cells in these columns and rows that lie off a tube or a strip, whose middle is at 0.
    pub fn check_holds(self, name: &str, columns_and_rows: [Range<i64>; 2]) -> Result<()> {
        let Some((side, len)) = self.finite_side() else { return Ok(()) };
        let first = -i128::from(len / 2);
        let last = first + i128::from(len) - 1;
        let own = &columns_and_rows[side as usize];
        if first <= own.start.into() && i128::from(own.end) <= last + 1 {
            return Ok(());
        }
        let axis = ["x", "y"][side as usize];
        let edges = self.edges();
        Err(Error::input(format!(
            "{name} has cells outside the {edges}, on which {axis} is from {first} to {last}"
        )))
    }

    /// The seams are those of the rows as they stream. A shift or a twist comes on top of them.
    pub fn left_and_right(self) -> Seam {
        match self {
            Self::Torus | Self::Shifted(Side::Width, _) | Self::Klein(Side::Width, _) => Seam::Joined,
            _ => Seam::Wall,
        }
    }

    pub fn top_and_bottom(self) -> Seam {
        self.left_and_right()
    }

    /// The places just outside a bounded board.
    #[inline]
    pub fn cells_around(width: i64, height: i64) -> impl Iterator<Item = (i64, i64)> {
        let over_and_under = (-1..=width).flat_map(move |x| [(x, -1), (x, height)]);
        over_and_under.chain((0..height).flat_map(move |y| [(-1, y), (width, y)]))
    }

    /// The cell of a bounded board whose state the place (`x`, `y`) just outside it has, if any.
    #[inline]
    pub fn source_of(self, (x, y): (i64, i64), width: i64, height: i64) -> Option<(i64, i64)> {
        let (is_beside, is_over_or_under) = (!(0..width).contains(&x), !(0..height).contains(&y));
        let nearest = (x.clamp(0, width - 1), y.clamp(0, height - 1));
        let (x, y) = match self {
            Self::Plane | Self::Walled | Self::Tube(..) | Self::Strip(..) => return None,
            Self::Shifted(Side::Width, shift) => (x + shift * y.div_euclid(height), y),
            Self::Shifted(Side::Height, shift) => (x, y + shift * x.div_euclid(width)),
            Self::Klein(Side::Width, shift) if is_over_or_under => (width - 1 - x - shift, y),
            Self::Klein(Side::Height, shift) if is_beside => (x, height - 1 - y - shift),
            Self::Torus | Self::Klein(..) => (x, y),
            Self::CrossSurface | Self::Sphere if is_beside && is_over_or_under => nearest,
            Self::CrossSurface if is_beside => (x, height - 1 - y),
            Self::CrossSurface => (width - 1 - x, y),
            Self::Sphere => (nearest.1, nearest.0),
        };
        let wrapped = |at: i64, len: i64| if (0..len).contains(&at) { at } else { at.rem_euclid(len) };
        Some((wrapped(x, width), wrapped(y, height)))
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
