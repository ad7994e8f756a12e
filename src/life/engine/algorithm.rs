//! The ways to advance a board, and which of them a run has used.

use crate::{
    Kernel,
    runtime::{compute::Compute, display::impl_names},
};

/// How a board is advanced. No result depends on it.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum Algorithm {
    /// Whichever is faster, chosen anew as the run goes.
    #[default]
    Auto,
    /// Every cell of a bounded board is computed, in every generation.
    Dense,
    /// Only what is near a change is computed.
    Tiles,
    /// On the infinite plane, what recurs in space or time is computed once.
    #[strum(serialize = "hashlife")]
    HashLife,
}
impl_names!(Algorithm, "algorithm");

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
    /// The generations for one pass over the board. It is 0 if the board has not been advanced.
    pub depth: u64,
}

impl LastPass {
    /// What is reported before any pass.
    pub(crate) fn none(algorithm: Algorithm, cx: &Compute) -> Self {
        Self { algorithm, kernel: Kernel::of(cx.isa), threads: 1, depth: 0 }
    }
}
