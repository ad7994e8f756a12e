//! A number that depends on a board's size and live cells alone, whatever its format, rule, edges and generation.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use crc_fast::{CrcAlgorithm, Digest};

use crate::{
    Result,
    life::{
        format::pbm,
        model::{
            cells::{Pattern, RowWriter},
            size::Size,
        },
    },
    runtime::compute::Compute,
};

/// Where a fingerprint is put, once the board has gone by.
#[derive(Clone, Default)]
pub(crate) struct Fingerprint(Arc<AtomicU64>);

impl Fingerprint {
    pub fn value(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    /// What takes the rows of a bounded board.
    pub fn writer(&self, size: Size) -> Box<dyn RowWriter> {
        Box::new(SummedRows { digest: digest_of(&format!("{size}\n")), result: self.clone() })
    }

    /// Takes a bounded board by its live `cells`, with the result that its rows would give.
    pub fn take_sparse(&self, size: Size, cells: &dyn Pattern, cx: &Compute) -> Result<()> {
        let of_size = pbm::share_of(format!("{size}\n").as_bytes(), size.bytes());
        self.0.store(of_size ^ pbm::share_of_cells(size, cells, cx)?, Ordering::Relaxed);
        Ok(())
    }

    pub fn take_pattern(&self, pattern: &dyn Pattern, cx: &Compute) -> Result<()> {
        self.0.store(digest_of(&format!("{}\n", pattern.cell_sum(cx)?)).finalize(), Ordering::Relaxed);
        Ok(())
    }
}

fn digest_of(line: &str) -> Digest {
    let mut digest = Digest::new(CrcAlgorithm::Crc64Nvme);
    digest.update(line.as_bytes());
    digest
}

struct SummedRows {
    digest: Digest,
    result: Fingerprint,
}

impl RowWriter for SummedRows {
    fn write(&mut self, rows: &[u8]) -> Result<()> {
        self.digest.update(rows);
        Ok(())
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.result.0.store(self.digest.finalize(), Ordering::Relaxed);
        Ok(())
    }
}
