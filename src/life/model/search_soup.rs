//! The soups of a search. They are apgsearch's, so that a soup has the same name here as on Catagolue.

use sha2::{Digest, Sha256};

use crate::runtime::display::impl_names;

/// The side of the square that the 256 bits of a soup fill.
const SIDE: i64 = 16;

/// How the 256 random bits of a soup are laid out and mirrored. The names are Catagolue's. The digit after the underscore
/// is the number of cells at the centre of the symmetry.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum Symmetry {
    /// 16x16 cells with no symmetry.
    #[default]
    C1,
    /// 8 rows of 32 cells.
    #[strum(serialize = "8x32")]
    Rows8,
    /// 4 rows of 64 cells.
    #[strum(serialize = "4x64")]
    Rows4,
    /// 2 rows of 128 cells.
    #[strum(serialize = "2x128")]
    Rows2,
    /// One row of 256 cells.
    #[strum(serialize = "1x256")]
    Rows1,
    /// A half turn about a cell.
    C2_1,
    /// A half turn about the middle of a cell's side.
    C2_2,
    /// A half turn about a cell's corner.
    C2_4,
    /// Quarter turns about a cell.
    C4_1,
    /// Quarter turns about a cell's corner.
    C4_4,
    /// A mirror along a row.
    #[strum(serialize = "D2_+1")]
    D2Plus1,
    /// A mirror between two rows.
    #[strum(serialize = "D2_+2")]
    D2Plus2,
    /// A diagonal mirror.
    #[strum(serialize = "D2_x")]
    D2X,
    /// Mirrors along a row and a column.
    #[strum(serialize = "D4_+1")]
    D4Plus1,
    /// Mirrors along a row and between two columns.
    #[strum(serialize = "D4_+2")]
    D4Plus2,
    /// Mirrors between two rows and between two columns.
    #[strum(serialize = "D4_+4")]
    D4Plus4,
    /// Two diagonal mirrors that cross in a cell.
    #[strum(serialize = "D4_x1")]
    D4X1,
    /// Two diagonal mirrors that cross at a cell's corner.
    #[strum(serialize = "D4_x4")]
    D4X4,
    /// All eight orientations about a cell.
    D8_1,
    /// All eight orientations about a cell's corner.
    D8_4,
}
impl_names!(Symmetry, "symmetry");

/// An orientation is a sum of these. The swap of x and y comes first.
const AS_IT_IS: u8 = 0;
const MIRROR_X: u8 = 1;
const MIRROR_Y: u8 = 2;
const HALF_TURN: u8 = MIRROR_X | MIRROR_Y;
const SWAP: u8 = 4;

/// How a symmetry makes a soup of the square of random cells.
struct Copies {
    /// The orientations in which the cells with x ≥ y are copied, and those for the cells with x ≤ y.
    upper: &'static [u8],
    lower: &'static [u8],
    /// The x and y of the square in the soup. A mirror image of it lies at 0, and so overlaps it if this is 15.
    corner: (i64, i64),
}

impl Symmetry {
    fn copies(self, root: &str) -> Option<Copies> {
        const OVER: i64 = SIDE - 1;
        const TURNED: &[u8] = &[AS_IT_IS, HALF_TURN];
        const SWAPPED_AND_TURNED: &[u8] = &[SWAP, SWAP | HALF_TURN];
        const QUARTER_TURNS: &[u8] = &[AS_IT_IS, HALF_TURN, SWAP | MIRROR_X, SWAP | MIRROR_Y];
        const MIRRORED: &[u8] = &[AS_IT_IS, MIRROR_Y];
        const MIRRORED_TWICE: &[u8] = &[AS_IT_IS, MIRROR_X, MIRROR_Y, HALF_TURN];
        const ON_ONE_DIAGONAL: &[u8] = &[AS_IT_IS, SWAP, HALF_TURN, SWAP | HALF_TURN];
        const ON_THE_OTHER: &[u8] = &[MIRROR_X, SWAP | MIRROR_X, MIRROR_Y, SWAP | MIRROR_Y];
        const ALL: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7];
        let whole = |orientations, corner| Copies { upper: orientations, lower: orientations, corner };
        let halves = |upper, lower, corner| Copies { upper, lower, corner };
        Some(match self {
            Self::C1 | Self::Rows8 | Self::Rows4 | Self::Rows2 | Self::Rows1 => return None,
            Self::C2_1 => whole(TURNED, (OVER, OVER)),
            // Catagolue keeps an older layout for these roots.
            Self::C2_2 if root.starts_with("l_") => whole(TURNED, (SIDE, OVER)),
            Self::C2_2 => whole(SWAPPED_AND_TURNED, (SIDE, OVER)),
            Self::C2_4 => whole(TURNED, (SIDE, SIDE)),
            Self::C4_1 => whole(QUARTER_TURNS, (OVER, OVER)),
            Self::C4_4 => whole(QUARTER_TURNS, (SIDE, SIDE)),
            Self::D2Plus1 => whole(MIRRORED, (0, OVER)),
            Self::D2Plus2 => whole(MIRRORED, (0, SIDE)),
            Self::D2X => halves(&[AS_IT_IS, SWAP], &[], (0, 0)),
            Self::D4Plus1 => whole(MIRRORED_TWICE, (OVER, OVER)),
            Self::D4Plus2 => whole(MIRRORED_TWICE, (SIDE, OVER)),
            Self::D4Plus4 => whole(MIRRORED_TWICE, (SIDE, SIDE)),
            Self::D4X1 => halves(ON_ONE_DIAGONAL, ON_THE_OTHER, (OVER, OVER)),
            Self::D4X4 => halves(ON_ONE_DIAGONAL, ON_THE_OTHER, (SIDE, SIDE)),
            Self::D8_1 => halves(ALL, &[], (OVER, OVER)),
            Self::D8_4 => halves(ALL, &[], (SIDE, SIDE)),
        })
    }

    /// The cells in a row of the random bits.
    fn row_cells(self) -> i64 {
        match self {
            Self::Rows8 => 32,
            Self::Rows4 => 64,
            Self::Rows2 => 128,
            Self::Rows1 => 256,
            _ => SIDE,
        }
    }

    /// Replaces `cells` with the x and y of the live cells of a soup, in reading order. None is negative.
    pub(crate) fn soup(self, root: &str, number: u64, cells: &mut Vec<(i64, i64)>) {
        let digest = Sha256::new().chain_update(root).chain_update(itoa::Buffer::new().format(number));
        let digest: [u8; 32] = digest.finalize().into();
        let words = digest.as_chunks().0.iter().map(|&bytes| u64::from_be_bytes(bytes));
        list_cells(words, self.row_cells(), cells);
        let Some(Copies { upper, lower, corner }) = self.copies(root) else { return };
        // Copies overlap, so they are joined as bits.
        let mut rows = [0; 2 * SIDE as usize];
        for &(x, y) in &*cells {
            let (upper, lower) = (if x >= y { upper } else { &[] }, if x <= y { lower } else { &[] });
            for orientation in upper.iter().chain(lower) {
                let (x, y) = if orientation & SWAP == 0 { (x, y) } else { (y, x) };
                let x = if orientation & MIRROR_X == 0 { corner.0 + x } else { SIDE - 1 - x };
                let y = if orientation & MIRROR_Y == 0 { corner.1 + y } else { SIDE - 1 - y };
                rows[y as usize] |= 1 << 63 >> x;
            }
        }
        list_cells(rows, 64, cells);
    }
}

/// Replaces `cells` with the set bits of `words`, which fill rows of `row_cells` from their highest bits on. That is a power of two.
fn list_cells(words: impl IntoIterator<Item = u64>, row_cells: i64, cells: &mut Vec<(i64, i64)>) {
    cells.clear();
    for (word, first) in words.into_iter().zip((0..).step_by(64)) {
        let mut bits = word.reverse_bits();
        cells.extend((0..word.count_ones()).map(|_| {
            let place = first + i64::from(bits.trailing_zeros());
            bits &= bits - 1;
            (place & (row_cells - 1), place >> row_cells.trailing_zeros())
        }));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    type Cells = BTreeSet<(i64, i64)>;

    fn at_corner(cells: Cells) -> Cells {
        let left = cells.iter().map(|cell| cell.0).min().unwrap();
        let top = cells.iter().map(|cell| cell.1).min().unwrap();
        cells.into_iter().map(|(x, y)| (x - left, y - top)).collect()
    }

    /// The soup as the manual's table defines it.
    fn defined(name: &str, root: &str, number: u64) -> Cells {
        let digest = Sha256::digest(format!("{root}{number}"));
        let width = name.split_once('x').and_then(|(_, width)| width.parse().ok()).filter(|&width| width > 4);
        let width = width.unwrap_or(16);
        let is_set = |&k: &i64| digest[k as usize / 8] >> (7 - k % 8) & 1 == 1;
        let square: Cells = (0..256).filter(is_set).map(|k| (k % width, k / width)).collect();
        let (a, b) = match (name, name.chars().last()) {
            ("D2_+2", _) | (_, Some('4')) => (-1, -1),
            (_, Some('2')) => (-1, 0),
            _ => (0, 0),
        };
        let t = |cells: &Cells| -> Cells { cells.iter().map(|&(x, y)| (y, x)).collect() };
        let h = |cells: &Cells| -> Cells { cells.iter().map(|&(x, y)| (a - x, y)).collect() };
        let v = |cells: &Cells| -> Cells { cells.iter().map(|&(x, y)| (x, b - y)).collect() };
        let r = |cells: &Cells| h(&v(cells));
        let half = |sign: i64| square.iter().copied().filter(|(x, y)| sign * (x - y) >= 0).collect();
        let [d, e] = [1, -1].map(half).map(|half: Cells| &half | &t(&half));
        let parts = match name {
            "C2_2" if !root.starts_with("l_") => vec![r(&t(&square)), t(&square)],
            "C2_1" | "C2_2" | "C2_4" => vec![r(&square), square],
            "C4_1" | "C4_4" => vec![r(&square), h(&t(&square)), v(&t(&square)), square],
            "D2_+1" | "D2_+2" => vec![v(&square), square],
            "D2_x" => vec![d],
            "D4_+1" | "D4_+2" | "D4_+4" => vec![h(&square), v(&square), r(&square), square],
            "D4_x1" | "D4_x4" => vec![r(&d), h(&e), v(&e), d],
            "D8_1" | "D8_4" => vec![h(&d), v(&d), r(&d), d],
            _ => vec![square],
        };
        parts.into_iter().flatten().collect()
    }

    #[test]
    fn all_symmetries_follow_their_definitions() {
        assert_eq!(Symmetry::NAMES.len(), 20);
        let mut cells = vec![];
        for name in Symmetry::NAMES {
            for (root, number) in [("gigalife", 0), ("l_old", 17), ("", u64::MAX)] {
                name.parse::<Symmetry>().unwrap().soup(root, number, &mut cells);
                assert!(cells.is_sorted_by(|one, other| (one.1, one.0) < (other.1, other.0)));
                assert!(cells.iter().all(|&(x, y)| x >= 0 && y >= 0));
                let found = at_corner(cells.iter().copied().collect());
                assert_eq!(found, at_corner(defined(name, root, number)), "{name} {root}");
            }
        }
    }
}
