//! Where a bounded board lies between passes, and where the next pass puts it.

use std::{mem, ops::Range, sync::Arc};

use super::{ranks, store::Store};
use crate::{
    Result,
    context::Context,
    life::{
        Size,
        cells::{RowReader, RowSource, Source},
    },
};

/// What a pass may do to the board that it reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OldBoard {
    /// A pass that fails leaves the board as it was.
    Kept,
    /// A pass may overwrite the board, to save memory.
    Expendable,
}

pub(super) enum Held {
    Stream(Box<dyn RowReader>),
    /// A file or a soup has the rows.
    Input(Arc<dyn RowSource>),
    Store(Arc<Store>),
    /// The board went to an outlet.
    Gone,
}

/// Where the next pass can put the board.
pub(super) enum Vacancy {
    Store(Store),
    /// A new store fits in memory, once the last pass's buffers are freed.
    Memory,
    /// The board is in this store, which the pass is to overwrite.
    Same(Store),
    Disk,
}

pub(super) struct Place {
    size: Size,
    /// In a shared job each rank holds its own band of rows.
    pub own_rows: Range<u64>,
    pub held: Held,
    /// The store that the pass before last filled, for the next to reuse.
    pub spare: Option<Store>,
    old_board: OldBoard,
    /// The memory that stores must leave, for the passes and the output.
    working_bytes: u64,
}

impl Place {
    pub fn new(size: Size, source: Source, old_board: OldBoard, working_bytes: u64, cx: &Context) -> Self {
        let own_rows = cx.team.part(cx.team.rank(), size.height);
        let mut place = Self { size, own_rows, held: Held::Gone, spare: None, old_board, working_bytes };
        place.hold(source, cx);
        place
    }

    /// The board is now in `source`.
    pub fn hold(&mut self, source: Source, cx: &Context) {
        self.held = match source {
            Source::InOrder(reader) => Held::Stream(reader),
            Source::Anywhere(source) => {
                if cx.team.is_shared() {
                    source.answer_for(self.own_rows.clone());
                }
                Held::Input(source)
            }
        };
    }

    pub fn is_stream(&self) -> bool {
        matches!(self.held, Held::Stream(_))
    }

    /// The rows of a board that is in no stream.
    pub fn rows(&self) -> Arc<dyn RowSource> {
        match &self.held {
            Held::Input(source) => source.clone(),
            Held::Store(store) => store.clone(),
            Held::Stream(_) | Held::Gone => panic!("the board is not where it can be read again"),
        }
    }

    /// Reads the board from the top down. One that was in a stream is then gone.
    pub fn take_reader(&mut self) -> Box<dyn RowReader> {
        match mem::replace(&mut self.held, Held::Gone) {
            Held::Stream(reader) => reader,
            held => {
                self.held = held;
                Source::Anywhere(self.rows()).in_order(self.size)
            }
        }
    }

    /// A second place with the same board, which is in no stream. The two share it until one moves on.
    pub fn share(&mut self) -> Self {
        self.spare = None;
        let held = match &self.held {
            Held::Store(store) => Held::Store(store.clone()),
            _ => Held::Input(self.rows()),
        };
        Self { own_rows: self.own_rows.clone(), held, spare: None, ..*self }
    }

    /// The bytes of the largest band.
    pub fn band_bytes(&self, cx: &Context) -> u64 {
        self.size.row_bytes() * self.size.height.div_ceil(cx.team.ranks() as u64)
    }

    fn is_in_memory(&self) -> bool {
        matches!(&self.held, Held::Store(store) if store.is_in_memory())
    }

    /// The board's rows, if they are in memory and no copy shares them.
    pub fn own_cells(&mut self) -> Option<&mut [u8]> {
        match &mut self.held {
            Held::Store(store) => Arc::get_mut(store)?.cells_mut(),
            Held::Stream(_) | Held::Input(_) | Held::Gone => None,
        }
    }

    /// Whether the board can have [`own_cells`](Self::own_cells), with `free_bytes` of memory.
    pub fn can_own_cells(&mut self, free_bytes: u64, cx: &Context) -> bool {
        self.own_cells().is_some()
            || self.spare.as_ref().is_some_and(Store::is_in_memory)
            || self.copies_fitting(free_bytes, cx) > 0
    }

    pub fn copies_in_memory(&self) -> u64 {
        u64::from(self.is_in_memory()) + u64::from(self.spare.as_ref().is_some_and(Store::is_in_memory))
    }

    /// How many more copies of the board fit in `free_bytes`.
    pub fn copies_fitting(&self, free_bytes: u64, cx: &Context) -> u64 {
        free_bytes.saturating_sub(self.working_bytes) / self.band_bytes(cx).max(1)
    }

    /// How many of `copies`, which are needed at the same time, will be on disk.
    pub fn copies_on_disk(&self, copies: u64, free_bytes: u64, cx: &Context) -> u64 {
        match (self.old_board, self.copies_fitting(free_bytes, cx)) {
            (OldBoard::Expendable, 1..) => 0,
            (_, fitting) => copies.saturating_sub(fitting),
        }
    }

    /// All ranks call this together, and get the same kind.
    pub fn vacancy(&mut self, free_bytes: u64, cx: &Context) -> Result<Vacancy> {
        let fits_in_memory = ranks::least(self.copies_fitting(free_bytes, cx), cx)? > 0;
        if let Some(spare) = self.spare.take() {
            return Ok(Vacancy::Store(spare));
        }
        if fits_in_memory {
            return Ok(Vacancy::Memory);
        }
        if self.is_in_memory() && self.old_board == OldBoard::Expendable {
            return Ok(self.take_store().map_or(Vacancy::Disk, Vacancy::Same));
        }
        Ok(Vacancy::Disk)
    }

    /// Takes the board's store away, unless a copy shares it.
    fn take_store(&mut self) -> Option<Store> {
        match mem::replace(&mut self.held, Held::Gone) {
            Held::Store(store) => match Arc::try_unwrap(store) {
                Ok(store) => return Some(store),
                Err(shared) => self.held = Held::Store(shared),
            },
            other => self.held = other,
        }
        None
    }

    /// The board is now in `held`, and its old store becomes the spare.
    pub fn move_to(&mut self, held: Held) {
        self.spare = self.take_store();
        self.held = held;
    }
}
