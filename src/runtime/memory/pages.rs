//! Zeroed buffers of whole pages. Large ones come straight from the system.

use std::ops::{Deref, DerefMut};

use crate::{
    Error, Result, Setting,
    runtime::{display, message::message, platform},
};

/// Page-aligned bytes, on huge pages where the system has them: fewer faults, and fewer cache conflicts.
pub(crate) struct Pages(Origin);

enum Origin {
    System(platform::Pages),
    Heap { pages: Vec<Page>, len_bytes: usize },
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(4096))]
struct Page([u8; 4096]);

/// To map and unmap pages takes longer than to clear so many bytes.
const MOST_HEAP_BYTES: u64 = 32 << 10;

impl Pages {
    pub fn new(len_bytes: u64) -> Result<Self> {
        if len_bytes <= MOST_HEAP_BYTES {
            let len_bytes = len_bytes as usize;
            let pages = vec![Page([0; 4096]); len_bytes.div_ceil(size_of::<Page>())];
            return Ok(Self(Origin::Heap { pages, len_bytes }));
        }
        let pages = platform::zeroed_pages(usize::try_from(len_bytes).unwrap_or(usize::MAX));
        let pages = pages.map_err(|cause| {
            let message = format!("cannot allocate {}: {cause}", display::size(len_bytes));
            Error::limit(message)
                .and(message!("lower ", Setting::Memory))
                .lacking(std::io::ErrorKind::OutOfMemory)
        })?;
        Ok(Self(Origin::System(pages)))
    }
}

impl Deref for Pages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Origin::System(pages) => pages,
            Origin::Heap { pages, len_bytes } => &bytemuck::cast_slice(pages)[..*len_bytes],
        }
    }
}

impl DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u8] {
        match &mut self.0 {
            Origin::System(pages) => pages,
            Origin::Heap { pages, len_bytes } => &mut bytemuck::cast_slice_mut(pages)[..*len_bytes],
        }
    }
}
