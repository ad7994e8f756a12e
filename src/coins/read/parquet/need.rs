//! The memory that a Parquet file takes to read, by its footer and the headers of its pages.

use parquet::{
    basic::Compression,
    file::metadata::{ParquetMetaData, RowGroupMetaData},
};

use super::{
    Parquet,
    decode::decode,
    pages::{self, PageFile},
    values::NESTED_ENTRY_BYTES,
};
use crate::{
    Result,
    coins::{
        need::{Estimate, FileNeed},
        read::{columns::Role, file_job::FileJob},
        sizes::WORKING_FACTOR,
    },
    runtime::context::Context,
};

/// A long text is held by its worker, and copied among the results that wait.
const TEXT_FACTOR: u64 = WORKING_FACTOR + 8;

impl Parquet {
    pub fn need(&self, cx: &Context) -> Result<FileNeed> {
        let arrays = self.first_rows.last().copied().unwrap_or(0);
        let are_coins_kept = !self.roles.kept_coins.is_empty();
        let mut need =
            FileNeed { open_bytes: self.open_bytes, are_coins_kept, arrays, ..FileNeed::default() };
        for group in self.metadata.row_groups().iter().filter(|group| group.num_rows() > 0) {
            cx.check()?;
            self.add_group(group, &mut need)?;
        }
        Ok(need)
    }

    fn add_group(&self, group: &RowGroupMetaData, need: &mut FileNeed) -> Result<()> {
        let rows = group.num_rows() as u64;
        let (mut page_bytes, mut text_bytes) = (0u64, Estimate::default());
        for leaf in &self.leaves {
            let largest = decode(&self.page_file.name, || self.page_file.largest_page(group, leaf.index))?;
            let chunk = group.column(leaf.index);
            page_bytes += largest.leased_bytes;
            if leaf.is_list() {
                // The lengths of a page's lists wait in a queue, which may have doubled.
                page_bytes += 2 * size_of::<u64>() as u64 * largest.entries.min(rows);
                let entries = chunk.num_values().unsigned_abs();
                let longest = Estimate { likely: entries / rows, most: entries.saturating_sub(rows - 1) };
                need.coins = need.coins.max(longest);
            } else if leaf.is_nested {
                let entries = chunk.num_values().unsigned_abs();
                let likely = (chunk.uncompressed_size().unsigned_abs() + NESTED_ENTRY_BYTES * entries) / rows;
                text_bytes = text_bytes.plus(Estimate { likely, most: likely.saturating_mul(rows) });
            } else if leaf.meaning.has_any_length() && leaf.role != Role::Coin {
                let likely = chunk.uncompressed_size().unsigned_abs() / rows;
                let longest = Estimate { likely: likely.min(largest.plain_bytes), most: largest.plain_bytes };
                text_bytes = text_bytes.plus(longest);
                if leaf.role == Role::List {
                    need.coins = need.coins.max(longest.map(|bytes| bytes / 2));
                }
            }
        }
        let bytes = text_bytes.map(|bytes| bytes * TEXT_FACTOR).plus(Estimate::exactly(page_bytes));
        need.reader_bytes = need.reader_bytes.max(bytes);
        Ok(())
    }
}

/// A guess at what a file takes whose leaf of `text` is too large to look at, so that it is not known which columns are
/// read. It allows for all of them, and for lists in the text.
pub(super) fn guess_for_all_columns(
    page_file: &PageFile,
    metadata: &ParquetMetaData,
    text: usize,
) -> Option<u64> {
    let group = metadata.row_groups().iter().find(|group| group.num_rows() > 0)?;
    let leased_bytes = |leaf| Ok(page_file.largest_page(group, leaf)?.leased_bytes);
    let page_bytes = decode(&page_file.name, || (0..group.num_columns()).map(leased_bytes).sum()).ok()?;
    let cell_bytes = (group.column(text).uncompressed_size() / group.num_rows()).unsigned_abs();
    Some(cell_bytes.saturating_mul(2 * TEXT_FACTOR).saturating_add(page_bytes))
}

/// A guess at the memory for the pages of a file whose footer is too large to decode. The footer's first bytes give the
/// number of columns, and its length that of their chunks.
pub(super) fn guess_from_footer_start(page_file: &PageFile, footer_bytes: u64, job: FileJob) -> Option<u64> {
    const CHUNK_FOOTER_BYTES: u64 = 128;
    /// A chunk is leased several times over, once it is decompressed.
    const CHUNK_FACTOR: u64 = 16;
    /// Most writers end a page, and a dictionary, at 1 MiB.
    const USUAL_PAGE_BYTES: u64 = 6 << 20;
    let mut start = [0; 16];
    page_file
        .file
        .read_at(page_file.start + page_file.len_bytes.checked_sub(8 + footer_bytes)?, &mut start)
        .ok()?;
    // In Thrift's compact form: the version, and then the list of the schema's elements.
    let fields = match start {
        [0x15, _, 0x19, 0xfc, ref length @ ..] => pages::varint(&mut &length[..])?,
        [0x15, _, 0x19, length_and_type, ..] => u64::from(length_and_type >> 4),
        _ => return None,
    };
    let columns = if job.column.is_some() { job.slots() as u64 + 1 } else { fields.min(footer_bytes) };
    let chunk_bytes = page_file.len_bytes / footer_bytes.div_ceil(CHUNK_FOOTER_BYTES).max(1);
    let most_reader_bytes = pages::reader_bytes(Compression::GZIP(Default::default()));
    Some(columns * (most_reader_bytes + chunk_bytes.saturating_mul(CHUNK_FACTOR).min(USUAL_PAGE_BYTES)))
}
