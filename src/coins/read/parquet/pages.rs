//! The pages of one column, within the memory budget.

use std::{
    io::{self, Read},
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use parquet::{
    basic::Compression,
    column::page::PageReader,
    errors::{ParquetError, Result},
    file::{
        metadata::RowGroupMetaData,
        reader::{ChunkReader, Length},
        serialized_reader::SerializedPageReader,
    },
};

use crate::runtime::{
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

pub(super) type ChunkPages = SerializedPageReader<PageFile>;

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
    lease: Arc<Mutex<PageLease>>,
    memory: Budget,
}

struct PageLease {
    lease: Lease,
    /// The part of the lease that is for the dictionary.
    dictionary_bytes: u64,
    /// The largest page or dictionary so far, once it is decompressed.
    plain_bytes: u64,
}

/// The most that any page of a column takes or has.
pub(super) struct LargestPage {
    pub leased_bytes: u64,
    pub plain_bytes: u64,
    pub entries: u64,
}

impl PageLease {
    fn empty(memory: &Budget) -> Arc<Mutex<Self>> {
        Arc::new(Mutex::new(Self {
            lease: memory.empty_lease().fixed(),
            dictionary_bytes: 0,
            plain_bytes: 0,
        }))
    }
}

impl PageFile {
    pub fn new(file: Arc<DiskFile>, start: u64, name: &str, memory: &Budget) -> crate::Result<Self> {
        let len_bytes = file.len()? - start;
        let lease = PageLease::empty(memory);
        let memory = memory.clone();
        Ok(Self { name: name.to_owned(), file, start, len_bytes, columns: 1, reader_bytes: 0, lease, memory })
    }

    /// The pages of a leaf in a row group, with a lease of their own. So many `columns` are read together.
    pub fn pages_of(&self, group: &RowGroupMetaData, leaf: usize, columns: usize) -> Result<ChunkPages> {
        Self { columns, lease: PageLease::empty(&self.memory), ..self.clone() }.into_pages(group, leaf)
    }

    /// Goes through the headers of a leaf's pages, and takes no memory for them.
    pub fn largest_page(&self, group: &RowGroupMetaData, leaf: usize) -> Result<LargestPage> {
        let lease = PageLease::empty(&Budget::exactly(u64::MAX));
        let mut pages = Self { lease: lease.clone(), ..self.clone() }.into_pages(group, leaf)?;
        let mut entries = 0;
        while let Some(page) = pages.peek_next_page()? {
            entries = entries.max(page.num_levels.unwrap_or(0) as u64);
            pages.skip_next_page()?;
        }
        let PageLease { lease, plain_bytes, .. } = &*lease.lock().expect("no panic holds it");
        Ok(LargestPage { leased_bytes: lease.bytes(), plain_bytes: *plain_bytes, entries })
    }

    fn into_pages(self, group: &RowGroupMetaData, leaf: usize) -> Result<ChunkPages> {
        let chunk = group
            .columns()
            .get(leaf)
            .ok_or_else(|| ParquetError::EOF("a row group lacks a column".into()))?;
        let offset = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
        if chunk.compressed_size() < 0 || offset < 0 {
            return Err(ParquetError::General("a column has a negative offset or size".into()));
        }
        let own = Self { reader_bytes: reader_bytes(chunk.compression()), ..self };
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
        let PageLease { lease, dictionary_bytes, plain_bytes } =
            &mut *self.lease.lock().expect("no panic holds it");
        *plain_bytes = plain.max(*plain_bytes);
        if kind == DICTIONARY_PAGE {
            *dictionary_bytes = 2 * plain;
        }
        // The page before is still there while this one is decompressed.
        let bytes = (*dictionary_bytes + 2 * plain + compressed + self.reader_bytes).max(lease.bytes());
        if lease.try_resize(bytes) {
            return Ok(());
        }
        let all_bytes = bytes.saturating_mul(self.columns as u64);
        let what = format!("a Parquet page for each column read from {}", self.name);
        Err(self.memory.refusal(all_bytes.saturating_add(all_bytes / 4), &what).wanting(Some(bytes)))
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
pub(super) fn varint(bytes: &mut &[u8]) -> Option<u64> {
    leb128::take(std::iter::from_fn(|| bytes.split_off_first().copied()).take(9))
}
