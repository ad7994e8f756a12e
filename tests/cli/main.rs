//! The program as users run it: shell command lines in an empty folder.

mod algorithms;
mod bench;
mod cluster;
mod coins;
mod defaults;
mod editing;
mod encodings;
mod formats;
mod guest;
mod hashlife;
mod inputs;
mod long_runs;
mod manual;
mod memory;
mod output;
mod pictures;
mod plane;
mod released_api;
mod rules;
mod run;
mod shell;
mod signals;
mod small_calls;
mod sparse;
mod stored;
mod studies;
