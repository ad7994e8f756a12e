//! The lines before the nodes, with our own for checkpoints.

use crc_fast::{CrcAlgorithm, checksum};

use crate::life::{board::Meta, rule::Suffix};

/// A checkpoint needs the [sum](crate::life::cell_sum) over its cells.
pub(crate) fn head(meta: &Meta, suffix: Suffix, cell_sum: Option<u64>) -> String {
    let (version, rule) = (env!("CARGO_PKG_VERSION"), format!("{}{suffix}", meta.rule));
    let mut head = format!("[M2] (gigalife {version})\n#R {rule}\n#G {}\n", meta.generation);
    if let Some((lineage, cell_sum)) = meta.lineage.zip(cell_sum) {
        let checksum = checksum_of(&rule, meta.generation, lineage, cell_sum);
        head += &format!("#C gigalife lineage {lineage:016x} crc64 {checksum:016x}\n");
    }
    head
}

/// `docs/layouts.md` defines it.
pub(super) fn checksum_of(rule: &str, generation: u64, lineage: u64, cell_sum: u64) -> u64 {
    checksum(CrcAlgorithm::Crc64Nvme, format!("{rule} {generation} {lineage:016x}\n{cell_sum}\n").as_bytes())
}
