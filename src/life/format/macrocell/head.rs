//! The lines before the nodes, with our own for checkpoints.

use crc_fast::{CrcAlgorithm, checksum};

use crate::life::{
    format::checksum::CheckpointMark,
    model::{board::Meta, rule::Suffix},
};

/// A checkpoint needs the [sum](crate::life::model::cell_sum) over its cells.
pub(crate) fn head(meta: &Meta, suffix: Suffix, cell_sum: Option<u64>) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let rule = format!("{}{suffix}", meta.rule);
    let mut head = format!("[M2] (gigalife {version})\n#R {rule}\n#G {}\n", meta.generation);
    if let Some((lineage, cell_sum)) = meta.lineage.zip(cell_sum) {
        let checksum = checksum_of(&rule, meta.generation, lineage, cell_sum);
        head += &format!("{}\n", CheckpointMark { lineage, checksum });
    }
    head
}

/// The checksum of a checkpoint, as `docs/layouts.md` defines it.
pub(super) fn checksum_of(rule: &str, generation: u64, lineage: u64, cell_sum: u64) -> u64 {
    checksum(CrcAlgorithm::Crc64Nvme, format!("{rule} {generation} {lineage:016x}\n{cell_sum}\n").as_bytes())
}
