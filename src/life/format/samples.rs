//! Reads binary rasters that have a number for each cell: raw PGM and `.npy`.

use std::{io::BufRead, sync::Arc};

use crate::{
    Error, Result,
    life::model::{
        cells::{RowReader, RowSource},
        size::Size,
        source::Source,
    },
    runtime::{
        context::Context,
        display,
        io::{DiskFile, Input},
        memory::Lease,
    },
};

const BLOCK_BYTES: usize = 64 << 10;

/// The bits that matter in a number, and what they must be. The first byte is the lowest.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    pub mask: u128,
    pub value: u128,
}

/// How a file lays out its numbers.
pub(super) struct PixelSamples {
    pub name: String,
    /// The size as stored: with `by_columns`, a row here is a column of the board.
    pub size: Size,
    pub by_columns: bool,
    /// A number takes 1, 2, 4, 8, 12 or 16 bytes.
    pub item_bytes: usize,
    /// The bits of a dead cell and of a live one. A long double has two layouts; other types repeat their one.
    pub states: [[Bits; 2]; 2],
    /// Whether any number that is not dead is alive, as in NumPy's bools.
    pub takes_any_live: bool,
    /// What a cell must be, for a message.
    pub expected: String,
}

impl PixelSamples {
    /// `input` is at the first number.
    pub fn open(self, input: Input, cx: &Context) -> Result<Source> {
        let start = input.position();
        let Some(file) = input.file().cloned() else {
            return Ok(Source::InOrder(Box::new(StreamRows { samples: self, input, start, next_row: 0 })));
        };
        self.check_len(file.len()?.saturating_sub(start))?;
        let _lease = cx.memory.lease((cx.threads * BLOCK_BYTES) as u64, "reading this board")?;
        Ok(Source::Anywhere(Arc::new(NumberFileRows { samples: self, file, start, cx: cx.clone(), _lease })))
    }

    /// The size of the board.
    pub fn board(&self) -> Size {
        if self.by_columns { Size::new(self.size.height, self.size.width) } else { self.size }
    }

    /// Fails unless `found_bytes` is the length of all the numbers.
    pub fn check_len(&self, found_bytes: u64) -> Result<()> {
        let name = &self.name;
        let size = self.board();
        let needed = u128::from(self.size.cells()) * self.item_bytes as u128;
        let [needed_text, found_text] = [needed, found_bytes.into()].map(display::count);
        match needed.cmp(&found_bytes.into()) {
            std::cmp::Ordering::Equal => Ok(()),
            std::cmp::Ordering::Greater => Err(Error::input(format!(
                "{name} is cut short: a {size} board needs {needed_text} bytes after the header, and it has \
                 {found_text}"
            ))),
            std::cmp::Ordering::Less => Err(Error::input(format!(
                "{name} has bytes left over after the {needed_text} of its {size} board: either a second board, or \
                 a header saved with CRLF line ends"
            ))),
        }
    }

    /// The most cells to take at once: a multiple of 8.
    pub fn block_cells(&self) -> u64 {
        (BLOCK_BYTES / self.item_bytes / 8 * 8) as u64
    }

    /// Packs the next `cells` of `input`, which start at cell number `first`. Its numbers start at `start`.
    pub fn take(&self, input: &mut Input, start: u64, first: u64, cells: u64, bits: &mut [u8]) -> Result<()> {
        let len_bytes = cells as usize * self.item_bytes;
        let taken_bytes = input.position() - start;
        let items = input.peek(len_bytes)?;
        if items.len() < len_bytes {
            return self.check_len(taken_bytes + items.len() as u64);
        }
        self.pack(first, items, bits)?;
        input.consume(len_bytes);
        Ok(())
    }

    /// Fails if `input` goes on after the last number.
    pub fn check_end(&self, input: &mut Input, start: u64) -> Result<()> {
        self.check_len(input.fill()?.len() as u64 + input.position() - start)
    }

    /// Packs `items`, which lie in one row and start at cell number `first`.
    fn pack(&self, first: u64, items: &[u8], bits: &mut [u8]) -> Result<()> {
        let packed = match self.item_bytes {
            1 => self.pack_bytes(items, bits),
            2 => self.pack_as::<2>(items, bits),
            4 => self.pack_as::<4>(items, bits),
            8 => self.pack_as::<8>(items, bits),
            12 => self.pack_as::<12>(items, bits),
            _ => self.pack_as::<16>(items, bits),
        };
        packed.map_err(|index| {
            let cell = first + index as u64;
            let (row, column) = (cell / self.size.width, cell % self.size.width);
            let (row, column) = if self.by_columns { (column, row) } else { (row, column) };
            let Self { name, expected, .. } = self;
            Error::input(format!(
                "{name}: the cell in row {row} and column {column}, counted from 0, is not {expected}"
            ))
        })
    }

    /// Fails with the index of an item that is no cell.
    fn pack_as<const BYTES: usize>(&self, items: &[u8], bits: &mut [u8]) -> Result<(), usize> {
        let layouts = &self.states[..if BYTES > 8 { 2 } else { 1 }];
        for (index, (items, bits)) in items.as_chunks::<BYTES>().0.chunks(8).zip(bits).enumerate() {
            let (mut cells, mut known) = (0, 0u8);
            for (item, at) in items.iter().zip((0..8).rev()) {
                let mut bytes = [0; 16];
                bytes[..BYTES].copy_from_slice(item);
                let is =
                    |state: &Bits| u8::from(u128::from_le_bytes(bytes) & state.mask == state.value) << at;
                for [dead, alive] in layouts {
                    cells |= is(alive);
                    known |= is(alive) | is(dead);
                }
            }
            if self.takes_any_live {
                cells |= !known & 0xff << (8 - items.len());
            } else if (known.leading_ones() as usize) < items.len() {
                return Err(8 * index + known.leading_ones() as usize);
            }
            *bits = cells;
        }
        Ok(())
    }

    /// Does the work of [`Self::pack_as`] for single bytes, eight at a time.
    fn pack_bytes(&self, items: &[u8], bits: &mut [u8]) -> Result<(), usize> {
        let alive = self.states[0][1].value as u64;
        let mut done = 0;
        for (word, bits) in items.as_chunks().0.iter().zip(&mut *bits) {
            let word = u64::from_le_bytes(*word);
            let cells = word >> alive.trailing_zeros() & u64::from_le_bytes([1; 8]);
            if cells * alive != word {
                break;
            }
            *bits = (cells.wrapping_mul(0x8040_2010_0804_0201) >> 56) as u8;
            done += 1;
        }
        self.pack_as::<1>(&items[8 * done..], &mut bits[done..]).map_err(|index| 8 * done + index)
    }

    /// Calls `visit` with the number of a cell, a count of cells from there within its row, and their bits.
    fn pieces(
        &self,
        first_row: u64,
        rows: &mut [u8],
        mut visit: impl FnMut(u64, u64, &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let width = self.size.width;
        let most = self.block_cells();
        for (row, y) in rows.chunks_exact_mut(self.size.row_bytes().max(1) as usize).zip(first_row..) {
            for (bits, x) in row.chunks_mut(most as usize / 8).zip((0..).step_by(most as usize)) {
                visit(y * width + x, most.min(width - x), bits)?;
            }
        }
        Ok(())
    }
}

struct NumberFileRows {
    samples: PixelSamples,
    file: Arc<DiskFile>,
    start: u64,
    cx: Context,
    _lease: Lease,
}

impl RowSource for NumberFileRows {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        let Self { samples, file, start, cx, .. } = self;
        let item_bytes = samples.item_bytes as u64;
        let end = (first_row + rows.len() as u64 / samples.size.row_bytes().max(1)) * samples.size.width;
        // One read serves many narrow rows.
        let (mut block, mut held) = (vec![], 0..0);
        samples.pieces(first_row, rows, |first, cells, bits| {
            if first + cells > held.end {
                cx.check()?;
                held = first..end.min(first + samples.block_cells());
                block.resize(((held.end - first) * item_bytes) as usize, 0);
                file.read_at(start + first * item_bytes, &mut block)?;
            }
            let items =
                &block[((first - held.start) * item_bytes) as usize..][..(cells * item_bytes) as usize];
            samples.pack(first, items, bits)
        })
    }
}

struct StreamRows {
    samples: PixelSamples,
    input: Input,
    start: u64,
    next_row: u64,
}

impl RowReader for StreamRows {
    fn read(&mut self, rows: &mut [u8]) -> Result<()> {
        let Self { samples, input, start, next_row } = self;
        samples
            .pieces(*next_row, rows, |first, cells, bits| samples.take(input, *start, first, cells, bits))?;
        *next_row += rows.len() as u64 / samples.size.row_bytes().max(1);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.samples.check_end(&mut self.input, self.start)
    }
}
