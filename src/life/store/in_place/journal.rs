//! A file that always holds the last record that was written to it whole, whenever the power fails.
//!
//! ```text
//! 0      head of an even record: magic, version, sequence, offset, length, CRC of the body, CRC of the head
//! 4096   head of an odd record
//! 8192   bodies; a new one never overlaps the one before
//! ```

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use crc_fast::{CrcAlgorithm, Digest};

use crate::{
    Error, Result,
    runtime::{
        context::Context,
        io::{self, DiskFile},
        paths,
    },
};

const MAGIC: [u8; 16] = *b"gigalife journal";
const VERSION: u64 = 1;
const HEAD_BYTES: usize = MAGIC.len() + 6 * 8;
const HEAD_OFFSETS: [u64; 2] = [0, 4096];
const FIRST_BODY: u64 = 8192;

pub(super) struct Journal {
    pub path: PathBuf,
    file: Option<DiskFile>,
    /// The sequence number and the place of the last whole record.
    live: Option<(u64, Range<u64>)>,
    /// Bodies up to this size alternate between two fixed places.
    slot_bytes: u64,
    /// Whether the file's name is known to be on disk.
    is_listed: bool,
    cx: Context,
}

/// Where the journal of a run in place on `board` lies.
pub(crate) fn journal_path(board: &Path) -> PathBuf {
    paths::with_suffix(&paths::follow_links(board), ".journal")
}

impl Journal {
    /// Finds the last whole record, if there is a file.
    pub fn open(path: PathBuf, cx: &Context) -> Result<Self> {
        cx.guard.check_not_input(&path)?;
        let file = path.exists().then(|| DiskFile::open(&path, cx)).transpose()?;
        let mut journal = Self { path, file, live: None, slot_bytes: 0, is_listed: false, cx: cx.clone() };
        let mut heads: Vec<_> = HEAD_OFFSETS
            .into_iter()
            .filter_map(|offset| journal.head_at(offset).transpose())
            .collect::<Result<_>>()?;
        heads.sort_by_key(|(sequence, ..)| std::cmp::Reverse(*sequence));
        for (sequence, body, checksum) in heads {
            journal.live = Some((sequence, body.clone()));
            let mut digest = Digest::new(CrcAlgorithm::Crc64Nvme);
            journal.visit(0..body.end - body.start, 1, |_, bytes| {
                digest.update(bytes);
                Ok(())
            })?;
            if digest.finalize() == checksum {
                break;
            }
            journal.live = None;
        }
        Ok(journal)
    }

    /// The sequence number, the place of the body and its CRC, if the head at `offset` is whole.
    fn head_at(&self, offset: u64) -> Result<Option<(u64, Range<u64>, u64)>> {
        let Some(file) = &self.file else { return Ok(None) };
        if file.len()? < offset + HEAD_BYTES as u64 {
            return Ok(None);
        }
        let mut head = [0; HEAD_BYTES];
        file.read_at(offset, &mut head)?;
        let [version, sequence, start, len, body_checksum, checksum] =
            std::array::from_fn(|index| u64::from_le_bytes(head[MAGIC.len()..].as_chunks().0[index]));
        if !head.starts_with(&MAGIC) || checksum != crc_fast::crc64_nvme(&head[..HEAD_BYTES - 8]) {
            return Ok(None);
        } else if version != VERSION {
            let name = file.name();
            return Err(Error::input(format!(
                "{name} has journal version {version}, and this gigalife reads version {VERSION}; use a newer one"
            )));
        }
        let end = start.saturating_add(len);
        Ok((end <= file.len()?).then_some((sequence, start..end, body_checksum)))
    }

    pub fn exists(&self) -> bool {
        self.file.is_some()
    }

    /// The length of the last whole record.
    pub fn record_bytes(&self) -> Option<u64> {
        self.live.as_ref().map(|(_, body)| body.end - body.start)
    }

    /// Calls `visit` on a part of the last record, piece by piece, with each piece's place in the part.
    /// Pieces are multiples of `unit_bytes`.
    pub fn visit(
        &self,
        part: Range<u64>,
        unit_bytes: u64,
        mut visit: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let piece_bytes = (self.cx.memory.buffer_bytes() as u64).next_multiple_of(unit_bytes);
        for start in part.clone().step_by(piece_bytes as usize) {
            self.cx.check()?;
            visit(start - part.start, &self.read(start..part.end.min(start + piece_bytes))?)?;
        }
        Ok(())
    }

    /// A part of the last record.
    pub fn read(&self, part: Range<u64>) -> Result<Vec<u8>> {
        let (file, (_, body)) = self.file.as_ref().zip(self.live.as_ref()).expect("there is a record");
        let mut bytes = vec![0; (part.end - part.start) as usize];
        file.read_at(body.start + part.start, &mut bytes).map(|()| bytes)
    }

    /// The length of a file with space for any series of records of up to `slot_bytes`, after the last whole one.
    fn capacity_for(&self, slot_bytes: u64) -> u64 {
        let is_near_start = |body: &&Range<u64>| body.start < FIRST_BODY + slot_bytes;
        let last_body = self.live.as_ref().map(|(_, body)| body).filter(is_near_start);
        last_body.map_or(0, |body| body.end.next_multiple_of(4096)).max(FIRST_BODY + slot_bytes) + slot_bytes
    }

    fn slot_for(&self, record_bytes: u64) -> u64 {
        record_bytes.next_multiple_of(4096).max(self.slot_bytes)
    }

    /// The disk that [`reserve`](Self::reserve) would take, beyond what the file has.
    pub fn growth_for(&self, record_bytes: u64) -> Result<u64> {
        let present_bytes = self.file.as_ref().map_or(Ok(0), DiskFile::allocated_bytes)?;
        Ok(self.capacity_for(self.slot_for(record_bytes)).saturating_sub(present_bytes))
    }

    /// Creates the file if need be, with the permissions of `like`.
    pub fn create(&mut self, like: &DiskFile) -> Result<()> {
        if self.file.is_none() {
            let file = self.cx.storage.create(&self.path);
            let file = file.map_err(|cause| Error::io("create", self.path.display(), cause))?;
            let _ = like.as_file().metadata().and_then(|found| file.set_permissions(found.permissions()));
            self.file = Some(DiskFile::new(file, self.path.display().to_string(), &self.cx));
        }
        Ok(())
    }

    /// Sets space aside for records of up to `record_bytes`. If that fails, the space that it had is still there.
    pub fn reserve(&mut self, record_bytes: u64) -> Result<()> {
        let slot_bytes = self.slot_for(record_bytes);
        self.file
            .as_ref()
            .expect("the file is created first")
            .reserve_or_fill(self.capacity_for(slot_bytes))?;
        self.slot_bytes = slot_bytes;
        Ok(())
    }

    /// Writes a record made of `parts`. When this returns, it is on disk.
    pub fn write(&mut self, parts: &[&[u8]]) -> Result<()> {
        let file = self.file.as_ref().expect("space is reserved first");
        let len: u64 = parts.iter().map(|part| part.len() as u64).sum();
        let (sequence, start) = match &self.live {
            None => (0, FIRST_BODY),
            Some((sequence, body)) if FIRST_BODY + len <= body.start => (sequence + 1, FIRST_BODY),
            Some((sequence, body)) => {
                (sequence + 1, body.end.next_multiple_of(4096).max(FIRST_BODY + self.slot_bytes))
            }
        };
        let mut digest = Digest::new(CrcAlgorithm::Crc64Nvme);
        let mut end = start;
        // The record goes in pieces, so that the disk starts on the first while the rest are copied.
        for piece in parts.iter().flat_map(|part| part.chunks(4 << 20)) {
            digest.update(piece);
            file.write_at(end, piece)?;
            end += piece.len() as u64;
        }
        let mut head = MAGIC.to_vec();
        head.extend(
            [VERSION, sequence, start, len, digest.finalize()].into_iter().flat_map(u64::to_le_bytes),
        );
        head.extend(crc_fast::crc64_nvme(&head).to_le_bytes());
        file.write_at(HEAD_OFFSETS[sequence as usize % 2], &head)?;
        self.sync()?;
        self.live = Some((sequence, start..end));
        Ok(())
    }

    /// Makes the file and its name last.
    pub fn sync(&mut self) -> Result<()> {
        self.file.as_ref().map_or(Ok(()), DiskFile::sync)?;
        if !self.is_listed {
            io::sync_folder_of(&self.path, &self.cx)?;
            self.is_listed = true;
        }
        Ok(())
    }

    /// Leaves two copies of a small record, and gives the rest of the space back.
    pub fn shrink_to(&mut self, record: &[u8]) -> Result<()> {
        self.slot_bytes = 0;
        while self
            .live
            .as_ref()
            .is_none_or(|(_, body)| body.start != FIRST_BODY || body.end - body.start != record.len() as u64)
        {
            self.write(&[record])?;
        }
        self.write(&[record])?;
        let (file, (_, body)) =
            self.file.as_ref().zip(self.live.as_ref()).expect("a record was just written");
        file.set_len(body.end)
    }

    pub fn remove(&mut self) -> Result<()> {
        if self.file.take().is_some() {
            self.live = None;
            self.is_listed = false;
            io::remove_and_sync(&self.path, &self.cx)?;
        }
        Ok(())
    }
}
