//! The ways in which a pattern can be put on a board.

use crate::runtime::display::impl_names;

/// How a pattern's cells join those of the board.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum PasteMode {
    /// A cell lives if it does in either.
    #[default]
    Or,
    /// The pattern's live cells flip the board's.
    Xor,
    /// The pattern's box replaces what was there, dead cells too.
    Copy,
}
impl_names!(PasteMode, "mode");
