//! Encoded results that lack only their index, and the putting in of that index.

use crate::{
    Result,
    coins::{counts::GameCounts, number::put_first},
    runtime::{context::Context, io::DiskFile, memory::Lease},
};

/// Numbered rows go out in writes of about this size.
const WRITE_BYTES: usize = 96 << 10;

#[derive(Default)]
pub(in crate::coins) struct ResultRows {
    /// All rows, and then what there is of the next.
    pub(super) bytes: Vec<u8>,
    ends: Vec<usize>,
    /// How the games have ended. A job that writes nothing has only these.
    pub counts: GameCounts,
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

    pub fn remove_first(&mut self, count: usize) {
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
        (self.bytes.len() + size_of_val(&self.ends[..])) as u64
    }

    /// Leases what the rows take now, and `more_bytes` that go with them.
    pub fn lease(&mut self, more_bytes: u64, cx: &Context) -> Result<()> {
        self.lease = None;
        self.lease = Some(cx.memory.lease(self.memory_bytes() + more_bytes, "a batch of results")?);
        Ok(())
    }

    /// Writes the rows at `offset` for [`Self::load`], and says where they end.
    pub fn save(&self, file: &DiskFile, mut offset: u64) -> Result<u64> {
        let sizes = [self.len(), self.bytes().len()];
        for part in [bytemuck::cast_slice(&sizes), bytemuck::cast_slice(&self.ends), self.bytes()] {
            file.write_at(offset, part)?;
            offset += part.len() as u64;
        }
        Ok(offset)
    }

    /// Reads the rows saved at `offset`, and moves that past them.
    pub fn load(file: &DiskFile, offset: &mut u64, cx: &Context) -> Result<Self> {
        let mut read = |part: &mut [u8]| file.read_at(*offset, part).map(|()| *offset += part.len() as u64);
        let mut sizes = [0usize; 2];
        read(bytemuck::cast_slice_mut(&mut sizes))?;
        let mut rows = Self { ends: vec![0; sizes[0]], bytes: vec![0; sizes[1]], ..Self::default() };
        rows.lease(0, cx)?;
        read(bytemuck::cast_slice_mut(&mut rows.ends))?;
        read(&mut rows.bytes)?;
        Ok(rows)
    }
}

/// What goes before the index of a row of text; `None` if rows have no index.
#[derive(Clone, Copy)]
pub(in crate::coins) struct Numbering(pub(super) Option<&'static [u8]>);

impl Numbering {
    /// What numbering adds to `count` rows from `first_index` on.
    pub fn bytes(self, first_index: u64, count: u64) -> u64 {
        let Some(prefix) = self.0 else { return 0 };
        let from = |least: u64| (first_index + count).saturating_sub(least.max(first_index));
        count * (prefix.len() as u64 + 1) + (1..20).map(|power| from(10u64.pow(power))).sum::<u64>()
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
        let (mut tens, mut last_digit) = (first_index / 10, (first_index % 10) as u8);
        let (mut head, mut head_len) = head_of(tens);
        for row in rows.iter() {
            if last_digit == 10 {
                (tens, last_digit) = (tens + 1, 0);
                (head, head_len) = head_of(tens);
            }
            put_first(&head, head_len, &mut text);
            text.push(b'0' + last_digit);
            last_digit += 1;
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
        assert_eq!(Numbering(Some(b"ab")).bytes(first, count), digits as u64);
    }
}
