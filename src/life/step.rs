//! What a run asks of an engine for one pass, and where the board may go.

use std::path::{Path, PathBuf};

use super::{
    Format, Size,
    board::{Counts, Meta, Occupancy},
    cells::{Pattern, Sink},
    format,
};
use crate::{Result, context::Context, io::Output};

/// Counts, each with its generation.
pub(crate) type Samples = Vec<(u64, Counts)>;

pub(crate) struct Step<'a> {
    /// The generations until the board is next needed whole. The engine does some of them, and at least one.
    pub left: u64,
    /// The most that this pass may do.
    pub most: u64,
    /// The generations to count if the pass reaches them, as ascending offsets from 0.
    pub samples: &'a [u64],
    /// Takes the board if this pass does all that is `left`.
    pub finale: Option<&'a mut Outlet>,
    /// Takes the board if it would otherwise go to scratch.
    pub refuge: Option<&'a mut Outlet>,
    /// Hears how far the pass is, as a fraction, with its depth.
    pub on_progress: &'a (dyn Fn(f64, u64) + Sync),
}

impl Step<'_> {
    /// A step that only advances and counts.
    pub fn plain(left: u64, samples: &[u64]) -> Step<'_> {
        Step { left, most: left, samples, finale: None, refuge: None, on_progress: &|_, _| {} }
    }

    /// The samples that a pass of `depth` reaches.
    pub fn samples_within(&self, depth: u64) -> &[u64] {
        &self.samples[..self.samples.partition_point(|&offset| offset <= depth)]
    }
}

/// Takes one board: into an output, or nowhere if only its occupancy is wanted.
pub(crate) struct Outlet {
    state: State,
    format: Format,
    lineage: Option<u64>,
    /// Known once it has the board.
    pub occupancy: Option<Occupancy>,
}

enum State {
    Nowhere,
    /// Not created until a board comes.
    Named(PathBuf),
    Created(Box<Output>),
    Started(Sink),
}

impl Outlet {
    pub fn nowhere() -> Self {
        Self { state: State::Nowhere, format: Format::Pbm, lineage: None, occupancy: None }
    }

    pub fn to(output: Output, format: Format) -> Self {
        Self { state: State::Created(Box::new(output)), format, ..Self::nowhere() }
    }

    pub fn to_checkpoint(path: &Path, format: Format, lineage: u64) -> Self {
        Self { state: State::Named(path.to_owned()), format, lineage: Some(lineage), occupancy: None }
    }

    fn take_output(&mut self, cx: &Context) -> Result<Option<Output>> {
        Ok(match std::mem::replace(&mut self.state, State::Nowhere) {
            State::Named(path) => Some(Output::create_for_team(&path, cx)?),
            State::Created(output) => Some(*output),
            state => {
                self.state = state;
                None
            }
        })
    }

    /// Whether [`Self::sink`] has yet to take its memory.
    pub fn is_unstarted(&self) -> bool {
        matches!(self.state, State::Named(_) | State::Created(_))
    }

    /// Where the rows of a bounded board go. The first call starts the output.
    pub fn sink(&mut self, meta: Meta, size: Size, cx: &Context) -> Result<Option<&mut Sink>> {
        if let Some(output) = self.take_output(cx)? {
            let meta = Meta { lineage: self.lineage, ..meta };
            self.state = State::Started(format::create(output, self.format, &meta, size, cx)?);
        }
        Ok(if let State::Started(sink) = &mut self.state { Some(sink) } else { None })
    }

    /// Writes and commits a pattern of the infinite plane.
    pub fn take_pattern(&mut self, meta: Meta, pattern: &dyn Pattern, cx: &Context) -> Result<()> {
        self.occupancy = Some(pattern.occupancy(cx)?);
        let meta = Meta { lineage: self.lineage, ..meta };
        self.take_output(cx)?
            .map_or(Ok(()), |output| format::write_plane(output, self.format, &meta, pattern, cx))
    }

    /// Makes the output appear, once it has the board.
    pub fn commit(self) -> Result<Occupancy> {
        if let State::Started(sink) = self.state {
            sink.commit()?;
        }
        Ok(self.occupancy.expect("an outlet is committed after it has taken a board"))
    }
}
