//! Large zeroed buffers, straight from the system.

use std::ops::{Deref, DerefMut};

use crate::{
    Error, Result, Setting,
    runtime::{display, message::message, platform},
};

/// Page-aligned bytes, on huge pages where the system has them: fewer faults, and fewer cache conflicts.
pub(crate) struct Pages(platform::Pages);

impl Pages {
    pub fn new(len_bytes: u64) -> Result<Self> {
        let pages = platform::zeroed_pages(usize::try_from(len_bytes).unwrap_or(usize::MAX));
        let pages = pages.map_err(|cause| {
            let message = format!("cannot allocate {}: {cause}", display::size(len_bytes));
            Error::limit(message)
                .and(message!("lower ", Setting::Memory))
                .lacking(std::io::ErrorKind::OutOfMemory)
        })?;
        Ok(Self(pages))
    }
}

impl Deref for Pages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}
