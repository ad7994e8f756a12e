//! The jobs that go from files to files. Each is a struct of options and a function, as its command is.

mod ash;
pub(crate) mod census;
pub(crate) mod diff;
pub(crate) mod identify;
pub(crate) mod paste;
mod pieces;
pub(crate) mod run;
pub(crate) mod search;
pub(crate) mod sweep;
mod workers;
