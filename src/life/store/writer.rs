//! Where a board goes when it leaves its store.

use std::{mem, path::PathBuf};

use super::Fingerprint;
use crate::{
    Result,
    life::{
        engine::pass::{Slab, SlabSink},
        format::{self, Format, sink::Sink},
        model::{
            board::{Meta, Occupancy},
            cells::{Pattern, RowSource},
            quadtree::Tree,
            row_buffer::RowBuffer,
            size::Size,
            survey::Survey,
        },
    },
    runtime::{compute::Compute, context::Context, io::Output, team::Team},
};

/// Takes one board: into an output, or nowhere if only its occupancy is wanted. In a shared job each rank has
/// one for the same file, and all call each method together.
pub(crate) struct BoardWriter {
    state: WriterState,
    /// This is known once it has the board.
    pub occupancy: Option<Occupancy>,
}

type RowFunction = dyn Fn(u64, &[u8]) -> Result<()> + Send + Sync;

enum WriterState {
    Nowhere,
    ToFile(Box<WaitingFile>),
    ToFingerprint(Fingerprint),
    ToFunction(Box<RowFunction>),
    Started(Sink, Team),
}

/// A file that has yet to get its header.
struct WaitingFile {
    output: WaitingOutput,
    format: Format,
    lineage: Option<u64>,
    cx: Context,
}

enum WaitingOutput {
    Created(Box<Output>),
    /// A checkpoint is not created until a board comes.
    Named(PathBuf),
}

impl WaitingFile {
    fn into_output(self) -> Result<(Output, Context)> {
        let output = match self.output {
            WaitingOutput::Created(output) => *output,
            WaitingOutput::Named(path) => Output::create_for_team(&path, &self.cx)?,
        };
        Ok((output, self.cx))
    }
}

impl BoardWriter {
    fn new(state: WriterState) -> Self {
        Self { state, occupancy: None }
    }

    pub fn nowhere() -> Self {
        Self::new(WriterState::Nowhere)
    }

    pub fn to(output: Output, format: Format, cx: &Context) -> Self {
        let file = WaitingFile {
            output: WaitingOutput::Created(Box::new(output)),
            format,
            lineage: None,
            cx: cx.clone(),
        };
        Self::new(WriterState::ToFile(Box::new(file)))
    }

    pub fn to_checkpoint(path: PathBuf, format: Format, lineage: u64, cx: &Context) -> Self {
        let file = WaitingFile {
            output: WaitingOutput::Named(path),
            format,
            lineage: Some(lineage),
            cx: cx.clone(),
        };
        Self::new(WriterState::ToFile(Box::new(file)))
    }

    pub fn to_fingerprint(fingerprint: Fingerprint) -> Self {
        Self::new(WriterState::ToFingerprint(fingerprint))
    }

    /// A writer that gives the rows of a bounded board to a function, from any thread.
    pub(super) fn to_function(function: Box<RowFunction>) -> Self {
        Self::new(WriterState::ToFunction(function))
    }

    /// Whether it is a file that has yet to get its header, and to take its memory.
    pub fn is_unstarted(&self) -> bool {
        matches!(self.state, WriterState::ToFile(_))
    }

    /// Whether it only wants the board's occupancy.
    pub(super) fn goes_nowhere(&self) -> bool {
        matches!(self.state, WriterState::Nowhere)
    }

    pub fn has_board(&self) -> bool {
        self.occupancy.is_some()
    }

    /// Makes ready for the rows of a bounded board, unless it has done so. Returns whether they must come in order.
    pub(super) fn start(&mut self, meta: Meta, size: Size) -> Result<bool> {
        self.state = match mem::replace(&mut self.state, WriterState::Nowhere) {
            WriterState::ToFile(file) => {
                let (format, meta) = (file.format, Meta { lineage: file.lineage, ..meta });
                let (output, cx) = file.into_output()?;
                WriterState::Started(format::create(output, format, &meta, size, &cx)?, cx.team.clone())
            }
            WriterState::ToFingerprint(fingerprint) => {
                WriterState::Started(Sink::InOrder(fingerprint.writer(size)), Team::new(None))
            }
            state => state,
        };
        Ok(matches!(self.state, WriterState::Started(Sink::InOrder(_), _)))
    }

    /// Calls `fill` with where the rows go, once it has [started](Self::start).
    pub(super) fn with_sink<T>(&mut self, fill: impl FnOnce(SlabSink) -> T) -> T {
        match &mut self.state {
            WriterState::Started(Sink::Anywhere(sink), _) => {
                fill(SlabSink::Anywhere(&|first_row, rows| sink.write(first_row, rows)))
            }
            WriterState::Started(Sink::InOrder(writer), _) => {
                fill(SlabSink::InOrder(&mut |slab: Slab| writer.write(slab.bytes)))
            }
            WriterState::ToFunction(function) => fill(SlabSink::Anywhere(&**function)),
            _ => fill(SlabSink::Anywhere(&|_, _| Ok(()))),
        }
    }

    /// Takes a small board on this thread, without a pass.
    pub(super) fn take_small(
        &mut self,
        meta: Meta,
        size: Size,
        source: &dyn RowSource,
        cx: &Compute,
    ) -> Result<()> {
        self.start(meta, size)?;
        let mut survey = Survey::new(size.row_bytes() as usize);
        RowBuffer::new(size, cx)?.cover(size.height, |first_row, rows| {
            source.read(first_row, rows)?;
            survey.add(cx.isa, first_row, rows);
            match &mut self.state {
                WriterState::Started(sink, _) => sink.write(first_row, rows),
                WriterState::ToFunction(function) => function(first_row, rows),
                _ => Ok(()),
            }
        })?;
        self.occupancy = Some(survey.occupancy());
        Ok(())
    }

    /// Whether it can do without the rows of a bounded board, and take its live cells.
    pub(super) fn takes_live_cells(&self) -> bool {
        match &self.state {
            WriterState::Nowhere | WriterState::ToFingerprint(_) => true,
            WriterState::ToFile(file) => file.format.lists_cells() || file.lineage.is_some(),
            WriterState::ToFunction(_) | WriterState::Started(..) => false,
        }
    }

    /// Writes and commits the live `cells` of a bounded board, if it [takes them](Self::takes_live_cells).
    pub(super) fn take_sparse(
        &mut self,
        meta: Meta,
        size: Size,
        cells: &dyn Pattern,
        cx: &Compute,
    ) -> Result<()> {
        self.occupancy = Some(cells.occupancy(cx)?);
        match mem::replace(&mut self.state, WriterState::Nowhere) {
            WriterState::ToFingerprint(fingerprint) => fingerprint.take_sparse(size, cells, cx),
            WriterState::ToFile(file) => {
                let format = if file.lineage.is_some() { Format::Rle } else { file.format };
                let meta = Meta { lineage: file.lineage, ..meta };
                let (output, cx) = file.into_output()?;
                format::write_sparse(output, format, &meta, size, cells, &cx)
            }
            WriterState::Nowhere | WriterState::ToFunction(_) | WriterState::Started(..) => Ok(()),
        }
    }

    /// Writes and commits a pattern of the infinite plane.
    pub(super) fn take_pattern(&mut self, meta: Meta, pattern: &dyn Pattern, cx: &Compute) -> Result<()> {
        self.occupancy = Some(pattern.occupancy(cx)?);
        match mem::replace(&mut self.state, WriterState::Nowhere) {
            WriterState::ToFingerprint(fingerprint) => fingerprint.take_pattern(pattern, cx),
            WriterState::ToFile(file) => {
                let is_checkpoint_of_tree =
                    file.lineage.is_some() && pattern.tree().is_some_and(Tree::is_repetitive);
                let format = if is_checkpoint_of_tree { Format::Macrocell } else { file.format };
                let meta = Meta { lineage: file.lineage, ..meta };
                let (output, cx) = file.into_output()?;
                format::write_plane(output, format, &meta, pattern, &cx)
            }
            WriterState::Nowhere | WriterState::ToFunction(_) | WriterState::Started(..) => Ok(()),
        }
    }

    /// Makes the output appear, once it has the board.
    pub fn commit(self) -> Result<Occupancy> {
        match self.state {
            WriterState::Started(Sink::Anywhere(sink), team) => {
                let checksum_share = team.xor(sink.checksum_share())?;
                sink.finish(checksum_share)?.commit()?;
            }
            WriterState::Started(Sink::InOrder(writer), _) => writer.commit()?,
            _ => {}
        }
        Ok(self.occupancy.expect("a writer is committed after it has taken a board"))
    }
}
