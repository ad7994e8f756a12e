//! The pages of one column, within the memory budget, and with lists of any length.
//!
//! The library reads a list whole, however long. So a page's repetition levels, which say where lists start,
//! are taken off and decoded here, and the library gets what looks like a flat column.

use std::{
    collections::VecDeque,
    io::{self, Read},
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use parquet::{
    basic::{Compression, Encoding},
    column::{
        page::{Page, PageMetadata, PageReader},
        reader::{ColumnReader, get_column_reader},
    },
    errors::{ParquetError, Result},
    file::{
        metadata::RowGroupMetaData,
        reader::{ChunkReader, Length},
        serialized_reader::SerializedPageReader,
    },
    schema::types::{ColumnDescPtr, ColumnDescriptor},
};

use crate::{
    io::DiskFile,
    leb128,
    memory::{Budget, Lease},
};

/// A column reader's own memory, with its decompressor. That of gzip is freed after each page, but the allocator
/// then cuts it up, and cannot use it for the next column.
pub(super) fn reader_bytes(compression: Compression) -> u64 {
    match compression {
        Compression::GZIP(_) => 64 << 10,
        Compression::ZSTD(_) => 32 << 10,
        _ => 16 << 10,
    }
}

pub(super) type Pages = SerializedPageReader<PageFile>;

/// A Parquet file, for the library to read one column of. Its largest page so far is leased.
#[derive(Clone)]
pub(super) struct PageFile {
    pub name: String,
    pub file: Arc<DiskFile>,
    pub start: u64,
    pub len_bytes: u64,
    /// How many columns are read together. A refusal must allow for all of them.
    columns: usize,
    reader_bytes: u64,
    /// The lease, and the part of it that is for the dictionary.
    lease: Arc<Mutex<(Lease, u64)>>,
    memory: Budget,
}

impl PageFile {
    pub fn new(file: Arc<DiskFile>, start: u64, name: &str, memory: &Budget) -> crate::Result<Self> {
        let len_bytes = file.len()? - start;
        let lease = Arc::new(Mutex::new((memory.empty_lease().fixed(), 0)));
        let memory = memory.clone();
        Ok(Self { name: name.to_owned(), file, start, len_bytes, columns: 1, reader_bytes: 0, lease, memory })
    }

    /// The pages of a leaf in a row group, with a lease of their own. So many `columns` are read together.
    pub fn pages_of(&self, group: &RowGroupMetaData, leaf: usize, columns: usize) -> Result<Pages> {
        let chunk = group
            .columns()
            .get(leaf)
            .ok_or_else(|| ParquetError::EOF("a row group lacks a column".into()))?;
        let offset = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
        if chunk.compressed_size() < 0 || offset < 0 {
            return Err(ParquetError::General("a column has a negative offset or size".into()));
        }
        let lease = Arc::new(Mutex::new((self.memory.empty_lease().fixed(), 0)));
        let own = Self { columns, reader_bytes: reader_bytes(chunk.compression()), lease, ..self.clone() };
        SerializedPageReader::new(Arc::new(own), chunk, group.num_rows().try_into()?, None)
    }

    /// Leases for the page that `header` starts. Its first three fields are its type and its two sizes.
    fn lease_page(&self, header: &[u8]) -> crate::Result<()> {
        const NEXT_I32_FIELD: u8 = 0x15;
        const DICTIONARY_PAGE: u64 = 2;
        let mut rest = header;
        let mut field = || {
            rest = rest.strip_prefix(&[NEXT_I32_FIELD])?;
            varint(&mut rest).map(|zigzag| zigzag >> 1)
        };
        let (Some(kind), Some(plain), Some(compressed)) = (field(), field(), field()) else { return Ok(()) };
        let (plain, compressed) = (plain.min(u32::MAX.into()), compressed.min(self.len_bytes));
        let (lease, dictionary) = &mut *self.lease.lock().expect("no panic holds it");
        if kind == DICTIONARY_PAGE {
            *dictionary = 2 * plain;
        }
        // The page before is still there while this one is decompressed.
        let bytes = (*dictionary + 2 * plain + compressed + self.reader_bytes).max(lease.bytes());
        lease.resize(bytes, "").map_err(|_| {
            let all_bytes = bytes.saturating_mul(self.columns as u64);
            let what = format!("a Parquet page for each column read from {}", self.name);
            self.memory.refusal(all_bytes.saturating_add(all_bytes / 4), &what).wanting(Some(bytes))
        })
    }
}

pub(super) fn external(error: crate::Error) -> ParquetError {
    ParquetError::External(Box::new(error))
}

impl Length for PageFile {
    fn len(&self) -> u64 {
        self.len_bytes
    }
}

impl ChunkReader for PageFile {
    type T = io::BufReader<HeaderReader>;

    fn get_read(&self, offset: u64) -> Result<Self::T> {
        Ok(io::BufReader::with_capacity(
            512,
            HeaderReader { page_file: self.clone(), offset, at_start: true },
        ))
    }

    fn get_bytes(&self, offset: u64, len_bytes: usize) -> Result<Bytes> {
        if offset.saturating_add(len_bytes as u64) > self.len_bytes {
            return Err(ParquetError::EOF("it points past its own end".into()));
        }
        let mut bytes = vec![0; len_bytes];
        self.file.read_at(self.start + offset, &mut bytes).map_err(external)?;
        Ok(bytes.into())
    }
}

/// The library reads in sequence only to get a page's header, or the file's last bytes.
pub(super) struct HeaderReader {
    page_file: PageFile,
    offset: u64,
    at_start: bool,
}

impl Read for HeaderReader {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let len = self.page_file.len_bytes.saturating_sub(self.offset).min(bytes.len() as u64) as usize;
        if len > 0 {
            self.page_file.file.read_at(self.page_file.start + self.offset, &mut bytes[..len])?;
        }
        if std::mem::take(&mut self.at_start) {
            self.page_file.lease_page(&bytes[..len])?;
        }
        self.offset += len as u64;
        Ok(len)
    }
}

/// Takes a number of at most 63 bits off `bytes`.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    leb128::take(std::iter::from_fn(|| bytes.split_off_first().copied()).take(9))
}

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
pub(super) fn flat_reader(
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
                (bits, bit) = (bits.unbounded_shr(run), bit + run);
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
