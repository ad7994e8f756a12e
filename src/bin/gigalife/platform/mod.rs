//! What the command does differently on each system. `unix` and `windows` have the same names, and `unix` says what each
//! is for.
#![allow(unsafe_code)]

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
