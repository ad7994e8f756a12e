//! The ways to advance a board, and which of them a run has used.

use crate::{
    Kernel,
    runtime::{compute::Compute, display::named_enum},
};

named_enum! {
    /// How a board is advanced. No result depends on it.
    #[derive(Default)]
    pub enum Algorithm as "algorithm" {
        /// Whichever is faster, chosen anew as the run goes.
        #[default]
        Auto = "auto",
        /// Every cell of a bounded board is computed, in every generation.
        Dense = "dense",
        /// Only what is near a change is computed.
        Tiles = "tiles",
        /// On the infinite plane, what recurs in space or time is computed once.
        HashLife = "hashlife",
    }
}

/// What the last pass that advanced a board has used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct LastPass {
    /// This is never [`Algorithm::Auto`].
    pub algorithm: Algorithm,
    /// This is never [`Kernel::Auto`].
    pub kernel: Kernel,
    /// The threads that had work, on this rank.
    pub threads: usize,
    /// The generations for one sweep over the board. It is 0 if the board has not been advanced.
    pub depth: u64,
}

impl LastPass {
    /// What is reported before any pass.
    pub(crate) fn none(algorithm: Algorithm, cx: &Compute) -> Self {
        Self { algorithm, kernel: Kernel::of(cx.isa), threads: 1, depth: 0 }
    }
}
