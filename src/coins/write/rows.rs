//! Encoded results that lack only their index, and the putting in of that index.

use crate::{
    Result,
    coins::{counts::GameCounts, groups::Ungrouped, number::put_first},
    runtime::{context::Context, io::DiskFile, memory::Lease},
};

/// Numbered rows go out in writes of about this size.
const WRITE_BYTES: usize = 96 << 10;

#[derive(Default)]
pub(in crate::coins) struct ResultRows {
    /// All rows, and then what there is of the next.
    pub(super) bytes: Vec<u8>,
    pub(super) ends: Vec<usize>,
    /// Where only some arrays have a row: the number of arrays before each such one.
    pub(super) positions: Vec<usize>,
    /// How the games have ended. A job that writes nothing has only these.
    pub counts: GameCounts,
    pub ungrouped: Ungrouped,
    lease: Option<Lease>,
}

impl ResultRows {
    /// Takes the rows out, and leaves capacity for about as many.
    pub fn take(&mut self) -> Self {
        let capacity = |len: usize| (len + len / 8).min(WRITE_BYTES * 2);
        let bytes = Vec::with_capacity(capacity(self.bytes.len()));
        let ends = Vec::with_capacity(capacity(self.len()));
        std::mem::replace(self, Self { bytes, ends, ..Self::default() })
    }

    #[inline]
    pub(super) fn end_row(&mut self) {
        self.ends.push(self.bytes.len());
    }

    /// Notes that the next row is that of the array which has been counted last.
    pub fn note_position(&mut self) {
        self.positions.push(self.counts.arrays() as usize - 1);
    }

    /// The index of each row, if that of the first array is `first_index`.
    pub(super) fn indexes(&self, first_index: u64) -> impl Iterator<Item = u64> {
        (0..self.len()).map(move |row| first_index + self.positions.get(row).copied().unwrap_or(row) as u64)
    }

    /// Takes out the rows of the first so many `arrays`.
    pub fn remove_first(&mut self, arrays: usize) {
        let count = self.indexes(0).take_while(|&index| index < arrays as u64).count();
        self.positions.drain(..count.min(self.positions.len()));
        for position in &mut self.positions {
            *position -= arrays;
        }
        let Some(removed_bytes) = self.ends.drain(..count).next_back() else { return };
        self.bytes.drain(..removed_bytes);
        for end in &mut self.ends {
            *end -= removed_bytes;
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.ends.last().map_or(0, |&end| end)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.ends.iter().scan(0, |start, &end| Some(&self.bytes[std::mem::replace(start, end)..end]))
    }

    pub fn memory_bytes(&self) -> u64 {
        let own_bytes = self.bytes.len() + size_of_val(&self.ends[..]) + size_of_val(&self.positions[..]);
        own_bytes as u64 + self.ungrouped.memory_bytes()
    }

    /// Leases what the rows take now, and `more_bytes` that go with them.
    pub fn lease(&mut self, more_bytes: u64, cx: &Context) -> Result<()> {
        self.lease = None;
        self.lease = Some(cx.memory.lease(self.memory_bytes() + more_bytes, "a batch of results")?);
        Ok(())
    }
}

/// What goes before the index of a row of text; `None` if rows have no index.
#[derive(Clone, Copy)]
pub(in crate::coins) struct Numbering(pub(super) Option<&'static [u8]>);

impl Numbering {
    /// What numbering adds to so many `rows`, whose arrays start at `first_index` and may have `positions`.
    pub(super) fn bytes(self, first_index: u64, rows: usize, positions: &[usize]) -> u64 {
        let Some(prefix) = self.0 else { return 0 };
        let rows_from = |least_index: u64| match (positions, least_index.saturating_sub(first_index)) {
            ([], skipped) => (rows as u64).saturating_sub(skipped),
            (_, skipped) => (rows - positions.partition_point(|&at| (at as u64) < skipped)) as u64,
        };
        (rows * (prefix.len() + 1)) as u64 + (1..20).map(|power| rows_from(10u64.pow(power))).sum::<u64>()
    }

    pub fn write(
        self,
        rows: &ResultRows,
        first_index: u64,
        mut put: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let Some(prefix) = self.0 else { return put(rows.bytes()) };
        let mut text = Vec::with_capacity(WRITE_BYTES + 1024);
        let mut rest = &rows.bytes[..];
        // All before an index's last digit serves ten rows.
        let head_of = |tens: u64| {
            let (mut head, mut buffer) = ([0; 32], itoa::Buffer::new());
            let digits = if tens == 0 { "" } else { buffer.format(tens) };
            head[..prefix.len()].copy_from_slice(prefix);
            head[prefix.len()..][..digits.len()].copy_from_slice(digits.as_bytes());
            (head, prefix.len() + digits.len())
        };
        let mut decade = first_index / 10 * 10;
        let (mut head, mut head_len) = head_of(decade / 10);
        for (row, index) in rows.iter().zip(rows.indexes(first_index)) {
            if index - decade >= 10 {
                decade = index / 10 * 10;
                (head, head_len) = head_of(decade / 10);
            }
            put_first(&head, head_len, &mut text);
            text.push(b'0' + (index - decade) as u8);
            match rest.first_chunk::<32>() {
                Some(bytes) if row.len() <= bytes.len() => put_first(bytes, row.len(), &mut text),
                _ if row.len() < WRITE_BYTES => text.extend_from_slice(row),
                _ => {
                    put(&text)?;
                    text.clear();
                    put(row)?;
                }
            }
            rest = &rest[row.len()..];
            if text.len() >= WRITE_BYTES {
                put(&text)?;
                text.clear();
            }
        }
        put(&text)
    }

    /// Writes the numbered rows into `file` from `offset`, and says where they end.
    pub fn write_at(
        self,
        rows: &ResultRows,
        first_index: u64,
        file: &DiskFile,
        mut offset: u64,
    ) -> Result<u64> {
        self.write(rows, first_index, |bytes| {
            file.write_at(offset, bytes)?;
            offset += bytes.len() as u64;
            Ok(())
        })?;
        Ok(offset)
    }
}

#[test]
fn the_length_of_indexes_is_known_in_advance() {
    for (first, count) in [(0, 0), (0, 1), (0, 1234), (9, 2), (99_990, 10), (100_000, 7)] {
        let digits: usize = (first..first + count).map(|index: u64| index.to_string().len() + 2).sum();
        assert_eq!(Numbering(Some(b"ab")).bytes(first, count as usize, &[]), digits as u64);
    }
    assert_eq!(Numbering(Some(b"")).bytes(8, 4, &[1, 2, 91, 92]), "9 10 99 100".len() as u64 - 3);
}
