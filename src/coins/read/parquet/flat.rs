//! Lists of any length, as a flat column.
//!
//! The library reads a list whole, however long. So a page's repetition levels, which say where lists start,
//! are taken off and decoded here, and the library gets what looks like a flat column.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use parquet::{
    basic::Encoding,
    column::{
        page::{Page, PageMetadata, PageReader},
        reader::{ColumnReader, get_column_reader},
    },
    errors::{ParquetError, Result},
    schema::types::{ColumnDescPtr, ColumnDescriptor},
};

use super::pages::varint;

/// Flattened pages, on their way to the library's reader.
#[derive(Clone, Default)]
pub(super) struct PageQueue(Arc<Mutex<VecDeque<Page>>>);

impl PageQueue {
    pub fn push(&self, page: Page) {
        self.0.lock().expect("no panic holds it").push_back(page);
    }
}

impl Iterator for PageQueue {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.0.lock().expect("no panic holds it").pop_front().map(Ok)
    }
}

/// The library's reader for the `pages` of a column, as if it had no lists.
pub(super) fn reader(
    column: ColumnDescPtr,
    pages: impl Iterator<Item = Result<Page>> + Send + 'static,
) -> ColumnReader {
    let flat =
        ColumnDescriptor::new(column.self_type_ptr(), column.max_def_level(), 0, column.path().clone());
    get_column_reader(Arc::new(flat), Box::new(FlatPages(pages)))
}

/// Leaves out data pages without values. They are valid, but the library takes one for the end of its column.
struct FlatPages<I>(I);

impl<I: Iterator<Item = Result<Page>>> Iterator for FlatPages<I> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.0.find(|page| !page.as_ref().is_ok_and(|page| page.is_data_page() && page.num_values() == 0))
    }
}

impl<I: Iterator<Item = Result<Page>> + Send> PageReader for FlatPages<I> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.next().transpose()
    }

    /// The library peeks only to tell where a list ends, and these pages have no lists.
    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        Ok(None)
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.get_next_page().map(drop)
    }
}

/// Takes the repetition levels off a `page` of lists. Each list that starts in it adds its number of levels to
/// `lengths`, and what the page has of an earlier list goes to the last length there.
pub(super) fn flatten(page: &mut Page, lengths: &mut VecDeque<u64>, most_lengths: usize) -> Result<()> {
    let count = page.num_values().into();
    let levels = match page {
        Page::DictionaryPage { .. } => return Ok(()),
        _ if count == 0 => return Ok(()),
        Page::DataPage { buf, rep_level_encoding: Encoding::RLE, .. } => {
            let len = buf.first_chunk().map(|&len| 4 + u32::from_le_bytes(len) as usize);
            len.filter(|&len| len <= buf.len()).map(|len| buf.split_to(len).split_off(4))
        }
        Page::DataPage { .. } => return Err(ParquetError::NYI("lists in the BIT_PACKED encoding".into())),
        Page::DataPageV2 { buf, rep_levels_byte_len, .. } => {
            let len = std::mem::take(rep_levels_byte_len) as usize;
            (len <= buf.len()).then(|| buf.split_to(len))
        }
    };
    let decoded = levels.and_then(|levels| list_lengths(&levels, count, lengths, most_lengths));
    decoded.ok_or_else(|| ParquetError::General("a page's repetition levels are broken".into()))
}

/// Decodes `left` levels of one bit, in runs and packed groups of eight. A 0 starts a list.
fn list_lengths(
    mut levels: &[u8],
    mut left: u64,
    lengths: &mut VecDeque<u64>,
    most_lengths: usize,
) -> Option<()> {
    let mut add = |level: u8, run: u64, left: &mut u64| {
        let run = run.min(*left);
        *left -= run;
        match level {
            0 if lengths.len() as u64 + run > most_lengths as u64 => return None,
            0 => lengths.extend((0..run).map(|_| 1)),
            _ => *lengths.back_mut()? += run,
        }
        Some(())
    };
    while left > 0 {
        let header = varint(&mut levels)?;
        if header & 1 == 0 {
            add(*levels.split_off_first()?, header >> 1, &mut left)?;
            continue;
        }
        for &byte in levels.split_off(..levels.len().min((header >> 1) as usize))? {
            let (mut bits, mut bit) = (byte, 0);
            while bit < 8 {
                let run = bits.trailing_ones().max(1);
                add(bits & 1, run.into(), &mut left)?;
                bits = bits.unbounded_shr(run);
                bit += run;
            }
        }
    }
    Some(())
}

#[test]
fn lists_are_measured_across_runs_groups_and_pages() {
    let mut lengths = VecDeque::from([5]);
    // Three 1s in a run; 0 1 1 0 0 1 1 1 packed; two 0s in a run; and 1 0 of a last group.
    assert!(list_lengths(&[6, 1, 3, 0b1110_0110, 4, 0, 3, 0b01], 15, &mut lengths, 9).is_some());
    assert_eq!(lengths, [8, 3, 1, 4, 1, 2, 1]);
    assert!(list_lengths(&[6, 1], 4, &mut lengths, 9).is_none());
    assert!(list_lengths(&[6, 1], 3, &mut VecDeque::new(), 9).is_none());
}
