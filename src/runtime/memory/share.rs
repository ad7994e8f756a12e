//! The one table by which a job's memory is shared out.
//!
//! Some parts of a job have a need that the data fixes, such as a row or a zstd window: they lease it. Others
//! work in any amount, and go to scratch or use fewer threads with less: each of those has a share here.
//! What is left after both goes to the engine or the solver, whose planner sizes its buffers to fit.

/// A part of a job that works in whatever memory it is given.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Share {
    /// The windows that all threads map of one file.
    MappedWindows,
    /// The rows of a board whose size is not known until it has been read, or that is being transposed.
    SpooledRows,
    /// The runs of a pattern, or the pieces of a row of tiles.
    SpooledRuns,
    /// Runs that are being sorted or merged.
    Sorting,
    /// The nodes of a macrocell file.
    Quadtree,
    /// The strips in which a quadtree is walked, or what is remembered of its parts.
    QuadtreeWalk,
    /// The strips of nodes in which a macrocell file is written.
    Strips,
    /// The blocks in which threads verify a board.
    Verifying,
    /// The writer of a board, which the boards between passes must leave free.
    Writer,
    /// The blocks of one file that threads compress, decompress, encode or parse.
    QueuedTasks,
    /// The dense engine, which the boards between passes must leave free.
    DenseEngine,
    /// The buffers that an engine keeps for its next pass while its board is read.
    IdleEngine,
    /// The tiles of a bounded board that are saved, to see whether it repeats.
    Watch,
    /// The tiles of the plane that stay in memory, or the rows of a crowded pattern.
    Tiles,
    /// The nodes of HashLife, and the tree in which its cells are read.
    HashLife,
    /// The buffers of one worker on the plane.
    TileWorker,
    /// The buffers of all workers on the plane.
    TileWorkers,
    /// Freed tiles that the allocator has not given back to the system.
    FreedTiles,
    /// The cells that have been set in a simulation, and wait for its next pass.
    Edits,
    /// The rows and regions of a census. The rest is for the kinds of objects that it finds.
    Census,
    /// What a census keeps for the next one.
    KeptCensus,
    /// The runs of a sweep that are under way. The rest is for its means and its census.
    Sweep,
    /// The rows and counts of a picture.
    Picture,
    /// The frames of an animation that wait for its size to be known.
    Animation,
    /// The greys of a whole board, from which a viewer draws its far views.
    Overview,
    /// The board that a viewer plays, and its engine.
    Player,
    /// The workers that solve coins, with their pieces and results. The rest is for long arrays.
    CoinWorkers,
    /// The tile in which a Fortran-order array is turned into rows.
    TransposedCoins,
    /// The results that wait to become a Parquet row group.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    RowGroup,
}

impl Share {
    /// Whether it is still held when the output is written, and so must leave what is foreseen for that.
    pub(super) fn outlasts_passes(self) -> bool {
        matches!(self, Self::Tiles | Self::HashLife)
    }

    /// Its part of `work_bytes`, which is what the bound leaves after the program and its threads.
    pub fn of(self, work_bytes: u64) -> u64 {
        match self {
            Self::Tiles | Self::HashLife | Self::Verifying | Self::Census | Self::Sweep => work_bytes / 5 * 3,
            Self::Sorting | Self::DenseEngine | Self::TileWorkers => work_bytes / 2,
            Self::CoinWorkers | Self::TransposedCoins | Self::Player => work_bytes / 2,
            Self::SpooledRows | Self::Quadtree | Self::Picture => work_bytes / 4,
            Self::SpooledRuns | Self::Writer | Self::RowGroup | Self::KeptCensus => work_bytes / 8,
            Self::QueuedTasks | Self::Overview => work_bytes / 8,
            Self::TileWorker => work_bytes / 12,
            Self::QuadtreeWalk | Self::Strips | Self::Animation | Self::Edits | Self::Watch => {
                work_bytes / 16
            }
            Self::FreedTiles => work_bytes / 20,
            Self::MappedWindows | Self::IdleEngine => work_bytes / 64,
        }
    }
}
