//! `gigalife info`.

use std::sync::Arc;

use gigalife::life;

use crate::{
    board::{CommonFlags, InputFlags},
    console::Console,
    help::hide_flags,
    summary::{BoardReport, StandardStream, SummaryFlags},
};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gigalife info board.pbm --json")]
#[command(mut_args = hide_flags(&["kernel", "level"]))]
pub struct InfoFlags {
    #[command(flatten)]
    source: InputFlags,

    #[command(flatten)]
    summary: SummaryFlags,

    #[command(flatten)]
    common: CommonFlags,
}

impl InfoFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        crate::signals::end_if_blocked_on(&self.source.input);
        let input = self.common.board.apply(self.source.board());
        let summary = life::info(&input, &self.common.machine.resources(console))?;
        console.clear();
        Ok(self.summary.print(&BoardReport::of(&summary), StandardStream::Stdout)?)
    }
}
