//! The program as users run it: shell command lines in an empty folder.

mod bench;
mod cluster;
mod coins;
mod formats;
mod long_runs;
mod manual;
mod output;
mod pictures;
mod plane;
mod run;
mod shell;
mod signals;
mod stored;
