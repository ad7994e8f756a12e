//! The jobs that go from files to files. Each is a struct of options and a function, as its command is.

pub(crate) mod census;
pub(crate) mod diff;
pub(crate) mod paste;
pub(crate) mod run;
pub(crate) mod sweep;
