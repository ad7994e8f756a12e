//! The ways in which a pattern can be put on a board.

use crate::runtime::display::named_enum;

named_enum! {
    /// How a pattern's cells join those of the board.
    #[derive(Default)]
    pub enum PasteMode as "mode" {
        /// A cell lives if it does in either.
        #[default]
        Or = "or",
        /// The pattern's live cells flip the board's.
        Xor = "xor",
        /// The pattern's box replaces what was there, dead cells too.
        Copy = "copy",
    }
}
