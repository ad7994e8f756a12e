//! Bytes kept for later: in memory while they are few, and in scratch beyond that.

use crate::{
    Result,
    runtime::{compute::Compute, memory::Lease, scratch::ScratchSpace},
};

/// A spool is written in sequence, and read anywhere by any thread.
pub(crate) struct Spool {
    /// The file holds the first `spilled_bytes`.
    file: Option<ScratchSpace>,
    spilled_bytes: u64,
    /// The tail holds the rest.
    tail: Vec<u8>,
    most_tail_bytes: u64,
    lease: Lease,
    cx: Compute,
}

impl Spool {
    /// Holds up to `memory_bytes` in memory, for as long as the budget has them.
    pub fn new(memory_bytes: u64, cx: &Compute) -> Self {
        let lease = cx.memory.empty_lease();
        Self {
            file: None,
            spilled_bytes: 0,
            tail: vec![],
            most_tail_bytes: memory_bytes,
            lease,
            cx: cx.clone(),
        }
    }

    pub fn len(&self) -> u64 {
        self.spilled_bytes + self.tail.len() as u64
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        let needed = (self.tail.len() + bytes.len()) as u64;
        let buffer_bytes = self.cx.memory.buffer_bytes() as u64;
        if needed <= buffer_bytes.max(self.lease.bytes())
            || self.file.is_none() && needed <= self.most_tail_bytes && self.lease.try_resize(needed)
        {
            self.tail.extend_from_slice(bytes);
            return Ok(());
        }
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(ScratchSpace::new(&self.cx)?),
        };
        for bytes in [&self.tail, bytes] {
            file.write_at(self.spilled_bytes, bytes)?;
            self.spilled_bytes += bytes.len() as u64;
        }
        self.tail.clear();
        self.tail.shrink_to(buffer_bytes as usize);
        self.lease.shrink_to(0);
        Ok(())
    }

    /// Fills `bytes` from `offset`. They must have been pushed.
    pub fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let from_file = self.spilled_bytes.saturating_sub(offset).min(bytes.len() as u64);
        let (spilled, held) = bytes.split_at_mut(from_file as usize);
        held.copy_from_slice(&self.tail[offset.saturating_sub(self.spilled_bytes) as usize..][..held.len()]);
        self.file.as_ref().filter(|_| from_file > 0).map_or(Ok(()), |file| file.read_at(offset, spilled))
    }
}

#[test]
fn reads_back_the_same_from_memory_and_from_scratch() {
    let bytes: Vec<u8> = (0..500_000u32).map(|n| (n % 251) as u8).collect();
    for (memory_bytes, spills) in [(1 << 20, false), (100_000, true)] {
        let mut spool = Spool::new(memory_bytes, &crate::runtime::context::Context::for_test(1, 1 << 20));
        bytes.chunks(7001).for_each(|piece| spool.push(piece).unwrap());
        let mut read = vec![0; 499_000];
        spool.read_at(1000, &mut read).unwrap();
        assert!(read == bytes[1000..] && spool.len() == 500_000 && spool.file.is_some() == spills);
    }
}
