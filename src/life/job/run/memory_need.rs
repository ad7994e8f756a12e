//! What a run is known to need in memory, before its first pass.

use super::checked::CheckedJob;
use crate::{
    Result,
    life::{
        engine::{
            algorithm::Algorithm,
            pass::{Ends, Request},
            tiles::TilePlan,
        },
        format::{self, Format},
        model::{
            size::{COORDINATE_LIMIT, Rect, Size},
            topology::Topology,
        },
        objects::census,
        picture::Frames,
        store::StoredBoard,
    },
    runtime::context::Context,
};

/// Compression, the table of a macrocell file and all small buffers take no more than this together.
const MOST_OTHER_BYTES: u64 = 5 << 20;
/// Readers, writers and comparisons hold no more whole rows than this beside a pass.
const MOST_OTHER_ROWS: u64 = 4;

/// Tells the budget the most that a bounded board can need, wherever it comes from and goes to. Refuses a run whose
/// census would be refused at its end.
pub(super) fn foresee_board(
    job: &CheckedJob,
    size: Size,
    topology: Topology,
    frames: Option<&Frames>,
    cx: &Context,
) -> Result<()> {
    // A board that cannot stream states its own need.
    if size.is_empty() || topology.joins_far_rows() {
        return Ok(());
    }
    let ends = Ends { ordered_source: true, ordered_sink: true, least_lead_rows: 1, holds_halos: true };
    let pass_bytes = least_pass_bytes(job, size, topology, ends, 1, cx);
    let census_bytes = job.census.map_or(0, |_| census::least_bytes(size, topology));
    let observer_bytes = census_bytes.max(frames.map_or(0, |frames| frames.least_bytes(size)));
    cx.memory.foresee(observer_bytes);
    cx.memory
        .foresee_all(pass_bytes + observer_bytes + MOST_OTHER_ROWS * size.row_bytes() + MOST_OTHER_BYTES);
    cx.memory.check(census_bytes, "a census")
}

/// Keeps the tiles of the plane from taking the memory that writing or counting them will need, however they grow.
pub(super) fn foresee_plane(job: &CheckedJob, output: Option<Format>, cx: &Context) {
    cx.memory.foresee(output.map_or(0, most_writer_bytes));
    cx.memory
        .foresee(job.census.map_or(0, |_| census::least_bytes(Size::new(1 << 12, 1 << 12), Topology::Plane)));
}

/// Refuses a run of so many `generations` whose output would be refused at its end, and keeps the memory for that free.
pub(super) fn check_writer(
    job: &CheckedJob,
    format: Format,
    board: &mut StoredBoard,
    generations: u64,
    cx: &Context,
) -> Result<()> {
    let topology = board.meta().topology;
    let what = format!("writing this board as {format}");
    let Some(size) = board.size() else {
        // Its cells are taken to reach as far at the end as they do now.
        if cx.memory.try_lease(most_writer_bytes(format)).is_some() {
            return Ok(());
        }
        let frame = board.occupancy(cx)?.bounds().unwrap_or(Rect::new(0, 0, 0, 0));
        return cx.memory.check(format::least_writer_bytes(format, frame), what);
    };
    let mut bytes = format::least_writer_bytes(format, Rect::new(0, 0, size.width, size.height));
    if bytes > 0 && !size.is_empty() && !topology.joins_far_rows() && !board.stays_sparse(generations) {
        // The last pass gives its rows to the writer.
        let ends = Ends { ordered_sink: true, ..Ends::default() };
        bytes += least_pass_bytes(job, size, topology, ends, generations.min(1), cx);
    }
    cx.memory.foresee(bytes);
    cx.memory.check(bytes, what)
}

fn least_pass_bytes(
    job: &CheckedJob,
    size: Size,
    topology: Topology,
    ends: Ends,
    depth: u64,
    cx: &Context,
) -> u64 {
    let lanes = cx.isa.lanes();
    let request = Request { size, topology, ends, on_disk: true, counts: true, lanes, threads: 1 };
    let dense_bytes = request.smallest(depth).memory_bytes();
    match job.tuning.algorithm {
        Algorithm::Tiles if depth > 0 => dense_bytes.max(TilePlan::smallest(request, depth).memory_bytes()),
        _ => dense_bytes,
    }
}

fn most_writer_bytes(format: Format) -> u64 {
    let side = COORDINATE_LIMIT as u64;
    format::least_writer_bytes(format, Rect::new(0, 0, side, side))
}
