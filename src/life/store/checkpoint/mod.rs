//! `OUT.checkpoint`: an ordinary board file that also records which board its run started from.

pub(crate) mod lineage;

use std::path::{Path, PathBuf};

use super::BoardWriter;
use crate::{
    Error, ErrorKind, Result,
    life::{
        format::{self, Format, Overrides},
        model::{board::Meta, source::Board},
    },
    runtime::{
        context::Context,
        io::{self, Input},
        paths,
    },
};

pub(crate) struct Checkpoints {
    pub path: PathBuf,
    /// The run's starting board: its fields, and the checksum of those and its cells.
    start: Meta,
    lineage: u64,
    /// The generation in the file, if this run has written or resumed it.
    pub saved: Option<u64>,
}

impl Checkpoints {
    pub fn path_for(output: &Path) -> PathBuf {
        paths::with_suffix(output, ".checkpoint")
    }

    pub fn new(output: &Path, start: Meta, lineage: u64) -> Self {
        Self { path: Self::path_for(output), start, lineage, saved: None }
    }

    /// The board in the checkpoint of `output`, if there is one. It may be another run's.
    ///
    /// The answer is made to last: a killed run may have removed a checkpoint that a power cut would bring back.
    pub fn find(output: &Path, cx: &Context) -> Result<Option<Board<'static>>> {
        let path = Self::path_for(output);
        let exists = cx.team.by_leader(|| io::sync_folder_of(&path, cx).map(|()| path.exists()))?;
        exists.then(|| cx.team.end_together(read(&path, cx))).transpose()
    }

    pub fn writer(&self, cx: &Context) -> BoardWriter {
        let format = if self.start.topology.is_bounded() { Format::Pbm } else { Format::Rle };
        BoardWriter::to_checkpoint(self.path.clone(), format, self.lineage, cx)
    }

    /// Opens the file that this run has saved.
    pub fn open(&self, cx: &Context) -> Result<Board<'static>> {
        self.accept(read(&self.path, cx)?, self.lineage)
    }

    /// Makes sure that a board from the file is this run's. Its start has the fingerprint `lineage`.
    pub fn accept(&self, Board { meta, cells }: Board<'static>, lineage: u64) -> Result<Board<'static>> {
        if meta.lineage != Some(lineage)
            || (meta.rule, meta.topology) != (self.start.rule, self.start.topology)
        {
            return Err(Error::input(format!(
                "{} is another run's checkpoint, or is damaged: it did not start from these cells, generation, rule \
                 and edges, or has other chance; repeat that run's command, or remove the file to start afresh",
                self.path.display()
            )));
        }
        Ok(Board { meta: Meta { generation: meta.generation, ..self.start }, cells })
    }

    /// Rewords a failure to read the file. Its advice goes, as no flag makes a damaged checkpoint acceptable.
    pub fn damaged(error: Error) -> Error {
        if error.kind() != ErrorKind::Input {
            return error;
        }
        Error::input(crate::runtime::message::message!("cannot resume: ", error.problem()))
            .and("remove the checkpoint to start afresh")
    }

    /// Removes the file, once the output is written.
    pub fn remove(&self, cx: &Context) -> Result<()> {
        cx.team.by_leader(|| io::remove_and_sync(&self.path, cx))
    }
}

fn read(path: &Path, cx: &Context) -> Result<Board<'static>> {
    let opened = format::open(Input::open(path, cx)?, &Overrides::default(), cx);
    opened.map(|(board, _)| board).map_err(Checkpoints::damaged)
}
