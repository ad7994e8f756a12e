//! Where a board goes when it leaves its engine.

use std::{mem, path::PathBuf};

use super::{
    Format, Size,
    board::{Meta, Occupancy},
    cells::{Pattern, Sink},
    fingerprint::Fingerprint,
    format,
    quadtree::Tree,
};
use crate::{Result, context::Context, io::Output};

/// Takes one board: into an output, or nowhere if only its occupancy is wanted. In a shared job each rank has
/// one for the same file, and all call each method together.
pub(crate) struct Outlet {
    state: State,
    format: Format,
    lineage: Option<u64>,
    /// This is known once the outlet has the board.
    pub occupancy: Option<Occupancy>,
}

enum State {
    Nowhere,
    /// The file is not created until a board comes.
    Named(PathBuf),
    Created(Box<Output>),
    /// The board goes into a fingerprint, and no file.
    Summed(Fingerprint),
    Started(Sink),
}

impl Outlet {
    pub fn nowhere() -> Self {
        Self { state: State::Nowhere, format: Format::Pbm, lineage: None, occupancy: None }
    }

    pub fn to(output: Output, format: Format) -> Self {
        Self { state: State::Created(Box::new(output)), format, ..Self::nowhere() }
    }

    pub fn to_fingerprint(fingerprint: Fingerprint) -> Self {
        Self { state: State::Summed(fingerprint), ..Self::nowhere() }
    }

    pub fn to_checkpoint(path: PathBuf, format: Format, lineage: u64) -> Self {
        Self { state: State::Named(path), format, lineage: Some(lineage), occupancy: None }
    }

    fn take_output(&mut self, cx: &Context) -> Result<Option<Output>> {
        Ok(match mem::replace(&mut self.state, State::Nowhere) {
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

    pub fn has_board(&self) -> bool {
        self.occupancy.is_some()
    }

    /// Where the rows of a bounded board go. The first call starts the output.
    pub fn sink(&mut self, meta: Meta, size: Size, cx: &Context) -> Result<Option<&mut Sink>> {
        if let Some(output) = self.take_output(cx)? {
            let meta = Meta { lineage: self.lineage, ..meta };
            self.state = State::Started(format::create(output, self.format, &meta, size, cx)?);
        } else if let State::Summed(fingerprint) = &self.state {
            self.state = State::Started(Sink::InOrder(fingerprint.writer(size)));
        }
        Ok(if let State::Started(sink) = &mut self.state { Some(sink) } else { None })
    }

    /// Writes and commits a pattern of the infinite plane.
    pub fn take_pattern(&mut self, meta: Meta, pattern: &dyn Pattern, cx: &Context) -> Result<()> {
        self.occupancy = Some(pattern.occupancy(cx)?);
        if let State::Summed(fingerprint) = &self.state {
            return fingerprint.take_pattern(pattern, cx);
        }
        let Some(output) = self.take_output(cx)? else { return Ok(()) };
        let is_checkpoint_of_tree = self.lineage.is_some() && pattern.tree().is_some_and(Tree::is_repetitive);
        let format = if is_checkpoint_of_tree { Format::Macrocell } else { self.format };
        format::write_plane(output, format, &Meta { lineage: self.lineage, ..meta }, pattern, cx)
    }

    /// Makes the output appear, once it has the board.
    pub fn commit(self, cx: &Context) -> Result<Occupancy> {
        match self.state {
            State::Started(Sink::Anywhere(sink)) => {
                let checksum_share = cx.team.xor(sink.checksum_share())?;
                sink.finish(checksum_share)?.commit()?;
            }
            State::Started(Sink::InOrder(writer)) => writer.commit()?,
            State::Nowhere | State::Named(_) | State::Created(_) | State::Summed(_) => {}
        }
        Ok(self.occupancy.expect("an outlet is committed after it has taken a board"))
    }
}
