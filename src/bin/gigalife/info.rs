//! `gigalife info`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{BoardInput, Job};

use crate::{
    board::CommonFlags,
    console::Console,
    summary::{Report, Stream, SummaryFlags},
};

/// Verify a board, and print its summary
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gigalife info board.pbm --json")]
pub struct Flags {
    /// The board, or - for stdin
    #[arg(value_name = "IN")]
    input: PathBuf,

    #[command(flatten)]
    summary: SummaryFlags,

    #[command(flatten)]
    common: CommonFlags,
}

impl Flags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        crate::signals::end_if_blocked_on([&self.input]);
        let summary = self.common.pass_through(Job::new(BoardInput::file(self.input)), console)?;
        Ok(self.summary.print(&Report::of(&summary), Stream::Stdout)?)
    }
}
