//! The checksum of a pattern, its generation and its rule, by which a checkpoint knows the start of its run.

use crc_fast::{CrcAlgorithm, Digest};

use crate::{
    Result,
    context::Context,
    life::{board::Meta, cells::Pattern, rule::Suffix, runs::pour},
};

pub(super) fn by_runs(meta: Meta, pattern: &dyn Pattern, cx: &Context) -> Result<u64> {
    let mut digest = digest_of(meta);
    pour(&mut *pattern.runs(cx)?, cx, |runs| {
        let numbers = runs.iter().flat_map(|run| [run.y, run.x, run.len as i64]);
        digest.update(&numbers.flat_map(i64::to_le_bytes).collect::<Vec<_>>());
        Ok(())
    })?;
    Ok(digest.finalize())
}

/// For a quadtree, this takes a step for each node.
pub(super) fn by_sum(meta: Meta, pattern: &dyn Pattern, cx: &Context) -> Result<u64> {
    let mut digest = digest_of(meta);
    digest.update(&pattern.cell_sum(cx)?.to_le_bytes());
    Ok(digest.finalize())
}

fn digest_of(meta: Meta) -> Digest {
    let mut digest = Digest::new(CrcAlgorithm::Crc64Nvme);
    let suffix = Suffix { topology: meta.topology, size: None };
    digest.update(format!("{}{suffix} {}\n", meta.rule, meta.generation).as_bytes());
    digest
}
