//! The memory of a field's tiles.

use std::ops::{Deref, DerefMut};

use super::tile::Tile;
use crate::{Result, runtime::memory::Pages};

/// From this size on, a buffer gains by huge pages, and by those that are never touched.
const LEAST_PAGED_BYTES: usize = 2 << 20;

pub(super) enum TileBuffer {
    /// This can grow.
    List(Vec<Tile>),
    Pages(Pages),
}

impl TileBuffer {
    /// So many empty tiles.
    pub fn new(tiles: usize) -> Result<Self> {
        Ok(match tiles * size_of::<Tile>() {
            ..LEAST_PAGED_BYTES => Self::List(vec![Tile::EMPTY; tiles]),
            bytes => Self::Pages(Pages::new(bytes as u64)?),
        })
    }
}

impl Deref for TileBuffer {
    type Target = [Tile];

    fn deref(&self) -> &[Tile] {
        match self {
            Self::List(tiles) => tiles,
            Self::Pages(pages) => bytemuck::cast_slice(pages),
        }
    }
}

impl DerefMut for TileBuffer {
    fn deref_mut(&mut self) -> &mut [Tile] {
        match self {
            Self::List(tiles) => tiles,
            Self::Pages(pages) => bytemuck::cast_slice_mut(pages),
        }
    }
}
