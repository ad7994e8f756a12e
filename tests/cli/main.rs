//! The program as users run it: shell command lines in an empty folder.

mod algorithms;
mod bench;
mod chance;
#[cfg(unix)]
mod cluster;
mod coins;
mod defaults;
mod editing;
mod encodings;
mod formats;
#[cfg(unix)]
mod guest;
mod hashlife;
mod inputs;
mod long_runs;
mod manual;
#[cfg(unix)]
mod memory;
mod objects;
mod output;
mod pictures;
mod plane;
mod released_api;
mod rules;
mod run;
mod search;
mod shell;
mod signals;
#[cfg(unix)]
mod small_calls;
mod sparse;
mod stored;
mod studies;
mod view;
#[cfg(windows)]
mod windows;
