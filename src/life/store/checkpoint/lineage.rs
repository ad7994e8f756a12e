//! The checksum of a board's cells, generation, rule, edges and chance, by which a checkpoint knows the start of its run.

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
            board::Meta,
            cells::Pattern,
            rule::Suffix,
            runs::pour,
            source::{Board, Cells},
        },
        store::{BoardWriter, StoredBoard},
    },
    runtime::context::Context,
};

/// This reads, and so verifies, the whole board. One that still lies in a pipe is used up.
pub(crate) fn of(board: &mut StoredBoard, cx: &Context) -> Result<u64> {
    if let Some(size) = board.size() {
        // It is the checksum that the board has as a native file.
        let header = pbm::Header::new(size, board.meta());
        if let StoredBoard::Sparse(sparse, _) = board {
            return Ok(header.checksum_with(pbm::share_of_cells(size, &sparse.cells(cx)?.runs, cx)?));
        }
        let share = Arc::new(AtomicU64::new(0));
        let sum = share.clone();
        let add = move |first_row, rows: &[u8]| {
            sum.fetch_xor(header.share_of_rows(first_row, rows), Ordering::Relaxed);
            Ok(())
        };
        board.write(&mut BoardWriter::to_function(Box::new(add)), cx)?;
        return Ok(header.checksum_with(cx.team.xor(share.load(Ordering::Relaxed))?));
    }
    let Board { meta, cells: Cells::Plane(pattern) } = board.board(cx)? else { panic!("it has no size") };
    match pattern.tree().filter(|tree| tree.is_repetitive()) {
        Some(tree) => by_sum(meta, tree, cx),
        None => by_runs(meta, &*pattern, cx),
    }
}

/// What checkpoints of version 1 have, where that is another number: they listed the cells of every pattern.
pub(crate) fn in_version_1(board: &mut StoredBoard, cx: &Context) -> Result<Option<u64>> {
    if board.size().is_some() {
        return Ok(None);
    }
    let Board { meta, cells: Cells::Plane(pattern) } = board.board(cx)? else { panic!("it has no size") };
    let tree = pattern.tree().filter(|tree| tree.is_repetitive() && tree.check_listable().is_ok());
    tree.map(|tree| by_runs(meta, tree, cx)).transpose()
}

fn by_runs(meta: Meta, pattern: &dyn Pattern, cx: &Context) -> Result<u64> {
    let mut digest = digest_of(meta);
    pour(&mut *pattern.runs(cx)?, cx, |runs| {
        let numbers = runs.iter().flat_map(|run| [run.y, run.x, run.len as i64]);
        digest.update(&numbers.flat_map(i64::to_le_bytes).collect::<Vec<_>>());
        Ok(())
    })?;
    Ok(digest.finalize())
}

/// For a quadtree, this takes a step for each node.
fn by_sum(meta: Meta, pattern: &dyn Pattern, cx: &Context) -> Result<u64> {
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
