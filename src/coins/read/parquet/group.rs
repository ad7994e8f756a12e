//! One row group, decoded a slice at a time.

use std::collections::VecDeque;

use parquet::{
    column::{
        page::PageReader,
        reader::{ColumnReader, get_column_reader},
    },
    errors::{ParquetError, Result},
};

use super::{
    Leaf, Parquet,
    flat::{self, PageQueue},
    nested::{LeafCursor, NestedField},
    pages::{ChunkPages, external},
    values::Entries,
};
use crate::{
    coins::{
        batch::{Batch, PieceKind},
        coin_buffer::{CoinBuffer, hole},
        fault::Flaw,
        number::NumberMark,
        read::{columns::Role, text::ListReader},
        setup::JobSetup,
        sizes::WORKING_FACTOR,
        write::Field,
    },
    runtime::memory::Lease,
};

/// The size of an entry's level and value.
const ENTRY_BYTES: usize = 10;
/// A slice of lists has no more, so that it stays in the cache.
const MOST_LIST_ENTRIES: usize = 16 << 10;

/// Some rows, or a stretch of one row's list.
pub(super) struct Slice {
    pub holding: PieceKind,
    first_row: u64,
    /// For each row, the number of entries that it has in the column of lists; or 0 without one.
    pub lengths: Vec<u64>,
    /// The entries of each leaf that is read. A stretch before the last has only its list's.
    entries: Vec<Option<Entries>>,
    _lease: Lease,
}

/// Where the lists of a column start.
struct ListStarts {
    pages: ChunkPages,
    queue: PageQueue,
    /// The entries that each list has left. Unless the pages have `ended`, the last may have more.
    lengths: VecDeque<u64>,
    ended: bool,
    /// The number of rows in the group.
    most_lengths: usize,
    /// Whether stretches of the first list are gone.
    is_begun: bool,
    lease: Lease,
}

pub(super) struct GroupDecoder<'a> {
    file: &'a Parquet,
    setup: &'a JobSetup<'a>,
    readers: Vec<ColumnReader>,
    lists: Option<ListStarts>,
    next_row: u64,
    rows_left: u64,
    /// The bytes that a row of the last slice had beside its entries.
    text_bytes_per_row: usize,
}

impl<'a> GroupDecoder<'a> {
    pub fn open(file: &'a Parquet, index: usize, setup: &'a JobSetup<'a>) -> Result<Self> {
        let group = file.metadata.row_group(index);
        let rows_left = u64::try_from(group.num_rows())?;
        let mut readers = vec![];
        let mut lists = None;
        for leaf in file.leaves.iter().filter(|_| rows_left > 0) {
            let pages = file.page_file.pages_of(group, leaf.index, file.leaves.len())?;
            let column = file.metadata.file_metadata().schema_descr().column(leaf.index);
            if leaf.is_nested && column.max_rep_level() > 0 {
                readers.push(get_column_reader(column, Box::new(pages)));
                continue;
            } else if !leaf.is_list() {
                readers.push(flat::reader(column, pages));
                continue;
            }
            let queue = PageQueue::default();
            lists = Some(ListStarts {
                pages,
                queue: queue.clone(),
                lengths: VecDeque::new(),
                most_lengths: rows_left as usize,
                ended: false,
                is_begun: false,
                lease: setup.cx.memory.empty_lease(),
            });
            readers.push(flat::reader(column, queue));
        }
        let has_text = file.leaves.iter().any(|leaf| leaf.meaning.has_any_length() || leaf.is_nested);
        Ok(Self {
            file,
            setup,
            readers,
            lists,
            next_row: file.first_rows[index],
            rows_left,
            // Nothing is known yet of how long a row's text is, so the first slice then has one row.
            text_bytes_per_row: setup.sizes.piece_bytes / if has_text { 1 } else { 16 },
        })
    }

    pub fn next(&mut self) -> Result<Option<Slice>> {
        let piece_bytes = self.setup.sizes.piece_bytes;
        let most_entries = (piece_bytes / ENTRY_BYTES).min(MOST_LIST_ENTRIES);
        let most_rows = piece_bytes / (ENTRY_BYTES * self.readers.len().max(1) + self.text_bytes_per_row);
        let most_rows = (most_rows.max(1) as u64).min(self.rows_left) as usize;
        let (holding, lengths) = match &mut self.lists {
            _ if most_rows == 0 => return Ok(None),
            Some(lists) => lists.next(most_rows, most_entries as u64)?,
            None => (PieceKind::Arrays, vec![0; most_rows]),
        };
        let rows = if holding == PieceKind::Stretch { 0 } else { lengths.len() };
        let first_row = self.next_row;
        self.next_row = first_row.saturating_add(rows as u64);
        self.rows_left -= rows as u64;
        let mark = self.setup.job.thousands.map_or(NumberMark::Point, NumberMark::stated);
        let read = |(leaf, reader): (&Leaf, _)| {
            let count = if leaf.is_list() { lengths.iter().sum::<u64>() as usize } else { rows };
            (count > 0).then(|| Entries::read(reader, count, leaf.meaning, mark)).transpose()
        };
        let entries: Vec<_> =
            self.file.leaves.iter().zip(&mut self.readers).map(read).collect::<Result<_>>()?;
        let text_bytes: u64 = entries.iter().flatten().map(Entries::held_bytes).sum();
        self.text_bytes_per_row = text_bytes as usize / lengths.len();
        // Text beyond a piece's worth may be one list, which a worker then holds whole.
        let piece_bytes = piece_bytes as u64;
        let excess_bytes = if lengths.len() == 1 { text_bytes.saturating_sub(piece_bytes) } else { 0 };
        let bytes = piece_bytes + text_bytes + WORKING_FACTOR * excess_bytes;
        let _lease = self.setup.cx.memory.lease(bytes, "a batch of Parquet rows").map_err(external)?;
        Ok(Some(Slice { holding, first_row, lengths, entries, _lease }))
    }
}

impl ListStarts {
    /// The lengths of the next whole lists, or that of the next stretch of a long one.
    fn next(&mut self, most_rows: usize, most_entries: u64) -> Result<(PieceKind, Vec<u64>)> {
        while !self.ended
            && self.lengths.len() < 2
            && self.lengths.front().is_none_or(|&first| first <= most_entries)
        {
            match self.pages.get_next_page()? {
                Some(mut page) => {
                    flat::flatten(&mut page, &mut self.lengths, self.most_lengths)?;
                    let bytes = (size_of::<u64>() * self.lengths.capacity()) as u64;
                    self.lease.resize(bytes, "a Parquet page").map_err(external)?;
                    self.queue.push(page);
                }
                None => self.ended = true,
            }
        }
        let first =
            self.lengths.front_mut().ok_or_else(|| ParquetError::EOF("a column has too few lists".into()))?;
        if *first > most_entries {
            *first -= most_entries;
            self.is_begun = true;
            return Ok((PieceKind::Stretch, vec![most_entries]));
        }
        let (holding, most_rows) = match std::mem::take(&mut self.is_begun) {
            true => (PieceKind::LastStretch, 1),
            false => (PieceKind::Arrays, most_rows.min(self.lengths.len() - usize::from(!self.ended))),
        };
        let totals = self.lengths.iter().take(most_rows).scan(0, |total, length| {
            *total += length;
            Some(*total)
        });
        let rows = totals.take_while(|&total| total <= most_entries).count();
        Ok((holding, self.lengths.drain(..rows).collect()))
    }
}

/// Goes through the rows of a slice.
pub(super) struct RowCursor<'a> {
    file: &'a Parquet,
    slice: &'a Slice,
    /// For each leaf, the next entry and the next value.
    next: Vec<(usize, usize)>,
    /// Those of the leaves of each nested field.
    nested: Vec<Vec<LeafCursor<'a>>>,
    /// The coins of the rows that are left, if they have a column each and all are whole numbers.
    wholes: Option<WholeRows>,
    /// The leaves that are read entry by entry.
    other_leaves: Vec<usize>,
    row: u64,
    buffer: Vec<u8>,
}

/// Whole coins, row after row.
struct WholeRows {
    coins: Vec<i64>,
    row_len: usize,
    next: usize,
}

impl WholeRows {
    fn of(file: &Parquet, slice: &Slice) -> Option<Self> {
        let columns = || file.leaves.iter().zip(&slice.entries).filter(|(leaf, _)| leaf.role == Role::Coin);
        let row_len = columns().count();
        let mut coins = vec![0; row_len * slice.lengths.len()];
        let mut are_wholes = columns().enumerate().map(|(column, (leaf, entries))| {
            let is_plain = leaf.slot.is_none() && !leaf.is_nested && !leaf.is_list();
            entries
                .as_ref()
                .is_some_and(|entries| is_plain && entries.spread_wholes(&mut coins[column..], row_len))
        });
        (row_len > 0 && are_wholes.all(|is_whole| is_whole)).then_some(Self { coins, row_len, next: 0 })
    }

    fn next_row(&mut self) -> &[i64] {
        self.next += self.row_len;
        &self.coins[self.next - self.row_len..self.next]
    }
}

impl<'a> RowCursor<'a> {
    pub fn new(file: &'a Parquet, slice: &'a Slice) -> Self {
        let cursors = |field: &NestedField| {
            let own =
                file.leaves.iter().zip(&slice.entries).filter(|(leaf, _)| field.leaves.contains(&leaf.index));
            own.filter_map(|(leaf, entries)| Some(LeafCursor::new(entries.as_ref()?, leaf.value_level)))
                .collect()
        };
        let nested = file.nested_fields.iter().map(cursors).collect();
        let wholes = WholeRows::of(file, slice);
        let is_other = |&index: &usize| wholes.is_none() || file.leaves[index].role != Role::Coin;
        Self {
            file,
            slice,
            other_leaves: (0..file.leaves.len()).filter(is_other).collect(),
            wholes,
            next: vec![(0, 0); slice.entries.len()],
            nested,
            row: slice.first_row,
            buffer: vec![],
        }
    }

    /// Reads the next row, whose list has `length` entries, into `batch`. Fields are read even if coins are bad.
    pub fn read_row(&mut self, length: usize, batch: &mut Batch) -> Result<(), Flaw> {
        let mut result = Ok(());
        if let Some((slot, range)) = self.file.range_index {
            result =
                batch.field(slot, Field::Literal(itoa::Buffer::new().format(range.at(self.row)).as_bytes()));
            self.row = self.row.saturating_add(1);
        }
        // A stretch before the last has no fields.
        for (field, cursors) in
            self.file.nested_fields.iter().zip(&mut self.nested).filter(|(_, own)| !own.is_empty())
        {
            self.buffer.clear();
            let written = field.node.write(cursors, &mut self.buffer);
            let value = if self.buffer == b"null" { Field::Null } else { Field::Literal(&self.buffer) };
            let written = written.map_err(|flaw| self.file.roles.blame(field.leaves[0], flaw));
            result = result.and(written.and_then(|()| batch.field(field.slot, value)));
        }
        if let Some(row) = self.wholes.as_mut().map(WholeRows::next_row)
            && !batch.coin_buffer.fill_short(row)
        {
            result = result.and(batch.coin_buffer.extend(row.iter().copied()));
        }
        for &index in &self.other_leaves {
            let (leaf, entries) = (&self.file.leaves[index], &self.slice.entries[index]);
            let (entry, value) = &mut self.next[index];
            let Some(entries) = entries.as_ref().filter(|_| !leaf.is_nested) else { continue };
            let count = if leaf.is_list() { length } else { 1 };
            let levels = entries.levels.get(*entry..*entry + count).unwrap_or_default();
            let first = *value;
            *entry += count;
            *value += count - levels.iter().filter(|&&level| level != leaf.value_level).count();
            if let Some(slot) = leaf.slot.filter(|_| *value > first) {
                let field = entries
                    .field(first, &mut self.buffer)
                    .map_err(|flaw| self.file.roles.blame(leaf.index, flaw));
                result = result.and(field.and_then(|field| batch.field(slot, field)));
            }
            let read = match (leaf.role, leaf.element_level) {
                (Role::Field(_) | Role::Ignored, _) => Ok(()),
                _ if result.is_err() => Ok(()),
                (Role::List, Some(element_level))
                    if levels.first().is_some_and(|&level| level < element_level - 1) =>
                {
                    Err(no_list())
                }
                (Role::List, Some(_)) => {
                    push_list(entries, levels, first..*value, leaf.value_level, &mut batch.coin_buffer)
                }
                (Role::List, None) if *value == first => Err(no_list()),
                (Role::List, None) => match entries.text(first) {
                    Some(text) => ListReader::of_job(batch.setup).read(text, &mut batch.coin_buffer),
                    None => entries.push(first..*value, &mut batch.coin_buffer),
                },
                (Role::Coin, _) if *value == first => {
                    batch.coin_buffer.pad();
                    Ok(())
                }
                (Role::Coin, _) => entries
                    .push(first..*value, &mut batch.coin_buffer)
                    .map_err(|flaw| self.file.roles.blame(leaf.index, flaw)),
            };
            result = result.and(read);
        }
        result
    }
}

fn no_list() -> Flaw {
    Flaw::new("the row's list of coins is null")
}

/// Adds a list, whose nulls may only pad its end.
fn push_list(
    entries: &Entries,
    levels: &[i16],
    values: std::ops::Range<usize>,
    value_level: i16,
    coin_buffer: &mut CoinBuffer,
) -> Result<(), Flaw> {
    let has_nulls = values.len() < levels.len();
    let count = values.len();
    if has_nulls && levels[..count].iter().any(|&level| level != value_level) {
        return Err(hole());
    }
    entries.push(values, coin_buffer)?;
    if has_nulls {
        coin_buffer.pad();
    }
    Ok(())
}
