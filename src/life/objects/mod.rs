//! What a board comes to: its period, when it has settled, and the objects that are left.

pub(crate) mod census;
pub(crate) mod settle;
