//! What a board comes to: its period, when it has settled, the objects that are left, and how it grows.

pub(crate) mod census;
pub(crate) mod growth;
pub(crate) mod motion;
pub(crate) mod settle;
