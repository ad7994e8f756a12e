//! A bounded board: the place where it lies, and the passes that advance it.

use std::sync::Arc;

use super::{
    choice::Tuning,
    passes::Passes,
    place::{Held, OldBoard, Place},
    resident::Resident,
    store::Store,
};
use crate::{
    Result,
    context::Context,
    life::{
        Size,
        board::Meta,
        cells::{RowReader, Source},
    },
    memory::Share,
};

/// No writer takes more than this, whatever its share.
const MOST_WRITER_BYTES: u64 = 64 << 20;
/// The buffers of readers and writers that have no share.
const SMALL_BUFFERS_BYTES: u64 = 1 << 20;

pub(crate) struct Bounded {
    pub(super) meta: Meta,
    pub(super) size: Size,
    pub(super) place: Place,
    pub(super) passes: Passes,
    /// This lasts while only tiles in memory advance the board.
    pub(super) resident: Option<Resident>,
}

impl Bounded {
    pub fn new(
        meta: Meta,
        size: Size,
        source: Source,
        tuning: Tuning,
        old_board: OldBoard,
        cx: &Context,
    ) -> Self {
        let passes = Passes::new(size, &meta, tuning);
        let writer_bytes = cx.memory.share(Share::Writer).min(MOST_WRITER_BYTES);
        let working_bytes =
            (passes.usual_bytes(cx) + writer_bytes).max(cx.memory.later_bytes()) + SMALL_BUFFERS_BYTES;
        Self {
            meta,
            size,
            place: Place::new(size, source, old_board, working_bytes, cx),
            passes,
            resident: None,
        }
    }

    /// A board that is read into memory now.
    pub fn in_memory(
        meta: Meta,
        size: Size,
        reader: &mut dyn RowReader,
        tuning: Tuning,
        cx: &Context,
    ) -> Result<Self> {
        let mut store = Store::in_memory(size, 0..size.height, cx)?;
        reader.read(store.cells_mut().unwrap_or_default())?;
        let store = Arc::new(store);
        let mut board = Self::new(meta, size, Source::Anywhere(store.clone()), tuning, OldBoard::Kept, cx);
        board.place.move_to(Held::Store(store));
        Ok(board)
    }
}
