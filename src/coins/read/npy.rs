//! NumPy arrays: one game in one dimension, or a game a row in two.

use std::{ops::Range, sync::Arc};

use super::columns::Roles;
use crate::{
    Error, Result,
    coins::{
        batch::{Batch, FinishedPiece, PieceKind},
        coin_buffer::CoinBuffer,
        collect::Collector,
        fault::{Flaw, unshareable},
        need::{Estimate, FileNeed},
        number::Decimal,
        read::file_job::FileJob,
    },
    runtime::{
        context::Context,
        display,
        io::{
            DiskFile, Input,
            npy::{ArrayHeader, ItemKind},
        },
        memory::Share,
        pipeline,
        team::Team,
    },
    simd,
};

/// A read costs about as much as copying this many bytes.
const SHORT_READ_BYTES: u64 = 1 << 10;
/// So far ahead items are asked for, which then arrive while earlier rows are solved.
const PREFETCH_BYTES: usize = 4 << 10;
/// The most items that are turned from columns into rows at a time.
const MOST_TILE_BYTES: u64 = 16 << 20;

pub(super) struct Npy {
    input: Input,
    header: ArrayHeader,
    all_rows: u64,
    columns: u64,
    /// The rows that this process reads.
    rows: Range<u64>,
}

/// Some rows, or a stretch of one.
struct NpyPiece {
    rows: Range<u64>,
    columns: Range<u64>,
    /// The items, if they came through a stream.
    items: Option<Vec<u8>>,
    stored_bytes: u64,
}

/// Items in a file.
struct ItemFile {
    file: Arc<DiskFile>,
    /// Where the item of `first_row` and column 0 is.
    offset: u64,
    first_row: u64,
    /// The bytes from one row to the next, and from one column to the next.
    row_stride: u64,
    column_stride: u64,
    item_bytes: u64,
}

impl Npy {
    pub fn open(mut input: Input, job: FileJob) -> Result<Self> {
        let header = ArrayHeader::read(&mut input)?;
        let name = input.name();
        Roles::none(name, job)?;
        let refuse = |cause: &str| Err(Error::input(format!("{name} {cause}")));
        let (all_rows, columns) = match header.shape[..] {
            _ if header.item_bytes > 8 => {
                return refuse("holds long doubles, which differ among machines; save float64");
            }
            _ if header.kind == ItemKind::Bool => {
                return refuse("holds booleans, which are no coins; save integers");
            }
            [columns] => (1, columns),
            [rows, columns] => (rows, columns),
            _ => {
                let count = header.shape.len();
                return refuse(&format!("has {count} dimensions; save 1 (one array) or 2 (an array a row)"));
            }
        };
        if let Some(file) = input.file() {
            check_length(&header, name, file.len()? - header.data_offset)?;
        }
        Ok(Self { input, header, all_rows, columns, rows: 0..all_rows })
    }

    /// Its reader holds only the window of a decompressor. That is all that is leased while a job's need is gathered.
    pub fn need(&self, cx: &Context) -> FileNeed {
        let (open_bytes, coins) = (cx.memory.leased_bytes(), Estimate::exactly(self.columns));
        FileNeed { open_bytes, coins, arrays: self.all_rows, ..FileNeed::default() }
    }

    pub fn keep_share(&mut self, team: &Team) -> Result<()> {
        self.input.file().ok_or_else(|| unshareable(self.input.name(), "is compressed"))?;
        self.rows = team.part(team.rank(), self.all_rows);
        Ok(())
    }

    pub fn read(self, collector: &mut Collector) -> Result<()> {
        let Self { input, header, all_rows, columns, rows } = self;
        let setup = collector.setup;
        let item_bytes = header.item_bytes as u64;
        // An item is a coin, which takes at least two bytes of text.
        let piece_items = setup.sizes.piece_bytes as u64 / item_bytes.max(2);
        let by_columns = header.fortran_order && all_rows > 1 && columns > 1;
        // Each column takes a read, so such a piece has as many whole rows as a worker has room for.
        let is_tall = by_columns && columns <= piece_items;
        let rows_items = if is_tall { setup.sizes.piece_bytes as u64 / 2 } else { piece_items };
        let piece_rows = (rows_items / columns.max(1)).max(1);
        let (mut stream, mut item_file) = (None, None);
        if by_columns || input.file().is_some() {
            let name = input.name().to_owned();
            let (file, offset) = input.into_file(setup.cx)?;
            check_length(&header, &name, file.len()? - offset)?;
            let row_stride = if by_columns { item_bytes } else { columns * item_bytes };
            let column_stride = if by_columns { all_rows * item_bytes } else { item_bytes };
            let found = ItemFile { file, offset, first_row: 0, row_stride, column_stride, item_bytes };
            let has_short_reads =
                by_columns && piece_rows < all_rows && piece_rows * item_bytes < SHORT_READ_BYTES;
            item_file =
                Some(if has_short_reads { found.by_rows(rows.clone(), columns, setup.cx)? } else { found });
        } else {
            stream = Some(input);
        }
        let mut pieces = rows.clone().step_by(piece_rows as usize).flat_map(|row| {
            let stretches = (0..columns.max(1)).step_by(piece_items as usize);
            stretches.map(move |column| {
                (row..rows.end.min(row + piece_rows), column..columns.min(column + piece_items))
            })
        });
        let mut read_bytes = 0;
        let next_piece = || {
            let Some((rows, columns)) = pieces.next() else {
                let Some(input) = &mut stream else { return Ok(None) };
                let more_bytes = input.fill()?.len() as u64;
                return check_length(&header, input.name(), read_bytes + more_bytes).map(|()| None);
            };
            let len = (rows.end - rows.start) * (columns.end - columns.start) * item_bytes;
            read_bytes += len;
            let Some(input) = &mut stream else {
                return Ok(Some(NpyPiece { rows, columns, items: None, stored_bytes: read_bytes }));
            };
            let mut items = vec![0; len as usize];
            if let missing @ 1.. = len - input.read_full(&mut items)? as u64 {
                return Err(header.cut_short(input.name(), read_bytes - missing));
            }
            Ok(Some(NpyPiece { rows, columns, items: Some(items), stored_bytes: input.fetched().0 }))
        };
        let new_worker = || {
            let mut batch = Batch::new(setup);
            let mut buffer = vec![];
            let (header, item_file) = (&header, &item_file);
            move |piece: NpyPiece| {
                let mut read = |items: &[u8]| read_piece(items, &piece, columns, header, &mut batch);
                match (&piece.items, item_file) {
                    (None, Some(item_file)) => {
                        item_file.with_items(&piece.rows, &piece.columns, &mut buffer, read)
                    }
                    (items, _) => read(items.as_deref().unwrap_or_default()),
                }
            }
        };
        let workers = collector.engage_workers(setup.cx.threads);
        pipeline::run(workers, setup.cx, next_piece, new_worker, |done, chores| collector.take(done, chores))
    }
}

fn check_length(header: &ArrayHeader, name: &str, found_bytes: u64) -> Result<()> {
    match found_bytes.checked_sub(header.data_bytes) {
        None => Err(header.cut_short(name, found_bytes)),
        Some(0) => Ok(()),
        Some(_) => Err(Error::input(format!(
            "{name} goes on after its array ends, at byte {}; save each array in a file of its own",
            display::count(header.data_offset + header.data_bytes)
        ))),
    }
}

impl ItemFile {
    /// Calls `visit` on some items, row after row. Where rows are stored whole, it takes whole ones or one.
    fn with_items<T>(
        &self,
        rows: &Range<u64>,
        columns: &Range<u64>,
        buffer: &mut Vec<u8>,
        visit: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let offset = self.offset
            + (rows.start - self.first_row) * self.row_stride
            + columns.start * self.column_stride;
        let [height, width] = [rows, columns].map(|range| (range.end - range.start) as usize);
        let item_bytes = self.item_bytes as usize;
        if self.column_stride == self.item_bytes {
            return self.file.with_bytes(offset, height * width * item_bytes, buffer, visit);
        }
        // Short columns are read many at a time, with what lies between them.
        let stride = self.column_stride as usize;
        let at_once = if self.column_stride < SHORT_READ_BYTES { (64 << 10) / stride } else { 1 };
        let mut read = vec![];
        buffer.resize(height * width * item_bytes, 0);
        for first in (0..width).step_by(at_once) {
            read.resize((at_once.min(width - first) - 1) * stride + height * item_bytes, 0);
            self.file.read_at(offset + (first * stride) as u64, &mut read)?;
            for (column, items) in (first..).zip(read.chunks(stride)) {
                match item_bytes {
                    1 => put_column::<1>(items, buffer, column, width),
                    2 => put_column::<2>(items, buffer, column, width),
                    4 => put_column::<4>(items, buffer, column, width),
                    _ => put_column::<8>(items, buffer, column, width),
                }
            }
        }
        visit(buffer)
    }

    /// Copies `rows` that are stored column after column to scratch, row after row. A tile is square, unless the
    /// rows are shorter than that.
    fn by_rows(self, rows: Range<u64>, columns: u64, cx: &Context) -> Result<Self> {
        let tile_bytes = cx.memory.share(Share::TransposedCoins).min(MOST_TILE_BYTES);
        let _lease = cx.memory.lease(tile_bytes, "turning columns into rows")?;
        let tile_items = (tile_bytes / self.item_bytes).max(1);
        let height = tile_items.isqrt().max(tile_items / columns).min(rows.end - rows.start).max(1);
        let width = tile_items / height;
        let row_bytes = columns * self.item_bytes;
        let copy = DiskFile::scratch(cx)?;
        let mut buffer = vec![];
        for top in rows.clone().step_by(height as usize) {
            for left in (0..columns).step_by(width as usize) {
                cx.check()?;
                let tile_rows = top..rows.end.min(top + height);
                let tile_columns = left..columns.min(left + width);
                self.with_items(&tile_rows, &tile_columns, &mut buffer, |tile| {
                    if width >= columns {
                        return copy.write_at((top - rows.start) * row_bytes, tile);
                    }
                    let parts = tile.chunks(((tile_columns.end - left) * self.item_bytes) as usize);
                    for (part, row) in parts.zip(top - rows.start..) {
                        copy.write_at(row * row_bytes + left * self.item_bytes, part)?;
                    }
                    Ok(())
                })?;
            }
        }
        Ok(Self {
            file: Arc::new(copy),
            offset: 0,
            first_row: rows.start,
            row_stride: row_bytes,
            column_stride: self.item_bytes,
            ..self
        })
    }
}

fn put_column<const BYTES: usize>(items: &[u8], rows: &mut [u8], column: usize, width: usize) {
    for (row, item) in rows.as_chunks_mut::<BYTES>().0.chunks_exact_mut(width).zip(items.as_chunks().0) {
        row[column] = *item;
    }
}

fn read_piece(
    items: &[u8],
    piece: &NpyPiece,
    all_columns: u64,
    header: &ArrayHeader,
    batch: &mut Batch,
) -> Result<FinishedPiece> {
    let holding = match piece.columns {
        Range { end, .. } if end < all_columns => PieceKind::Stretch,
        Range { start: 0, .. } => PieceKind::Arrays,
        _ => PieceKind::LastStretch,
    };
    let row_bytes = (piece.columns.end - piece.columns.start) as usize * header.item_bytes;
    let read_row = |row: usize, batch: &mut Batch| {
        simd::prefetch(items.get(row * row_bytes + PREFETCH_BYTES..).unwrap_or_default(), row_bytes);
        push_items(&items[row * row_bytes..][..row_bytes], header, &mut batch.coin_buffer).map_err(|flaw| {
            let coins = piece.columns.start + batch.coin_buffer.open_len() as u64;
            flaw.then(format!(" (after {coins} coins)"))
        })
    };
    let done = batch.read_rows(holding, piece.rows.end - piece.rows.start, read_row)?;
    Ok(FinishedPiece { stored_bytes: piece.stored_bytes, ..done })
}

fn push_items(items: &[u8], header: &ArrayHeader, coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
    macro_rules! values {
        ($type:ty) => {
            items.as_chunks().0.iter().map(|&bytes| match header.big_endian {
                true => <$type>::from_be_bytes(bytes),
                false => <$type>::from_le_bytes(bytes),
            })
        };
    }
    match (header.kind, header.item_bytes) {
        (ItemKind::Float, 2) => values!(u16).try_for_each(|bits| coin_buffer.push_f16(bits)),
        (ItemKind::Float, 4) => coin_buffer.extend_floats(values!(f32)),
        (ItemKind::Float, _) => coin_buffer.extend_floats(values!(f64)),
        (ItemKind::Signed, 1) => coin_buffer.extend(values!(i8)),
        (ItemKind::Signed, 2) => coin_buffer.extend(values!(i16)),
        (ItemKind::Signed, 4) => coin_buffer.extend(values!(i32)),
        (ItemKind::Signed, _) => coin_buffer.extend(values!(i64)),
        (_, 1) => coin_buffer.extend(values!(u8)),
        (_, 2) => coin_buffer.extend(values!(u16)),
        (_, 4) => coin_buffer.extend(values!(u32)),
        _ => values!(u64).try_for_each(|whole| coin_buffer.push(Decimal::whole(whole))),
    }
}
