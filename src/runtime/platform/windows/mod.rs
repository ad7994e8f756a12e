//! Windows.

mod files;
mod memory;
mod names;
mod streams;

use std::io;

pub(crate) use self::{files::*, memory::*, names::*, streams::*};

pub(crate) fn machine_cores() -> usize {
    super::cores()
}

/// The outcome of a call that returns 0 when it fails.
fn checked(returned: i32) -> io::Result<()> {
    if returned == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn has_code(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code as i32)
}
