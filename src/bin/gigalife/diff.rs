//! `gigalife diff`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{self, BoardInput, Diff, Difference};
use indicatif::HumanCount;
use serde::Serialize;

use crate::{
    board::{CommonFlags, WriteFlags},
    console::Console,
    help::hide_flags,
    signals,
    summary::{BoundsJson, StandardStream, bounds_text},
};

const EXAMPLES: &str = "Examples:
  gigalife diff mine.pbm theirs.rle
  gigalife diff plain.pbm disturbed.pbm -o damage.pbm --json

Exit status:
  0 the live cells are the same; 1 they differ; 2 trouble";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args = hide_flags(&["kernel"]))]
pub struct DiffFlags {
    /// The first board, or - for stdin
    a: PathBuf,

    /// The second board
    b: PathBuf,

    /// Write the differing cells as a board
    #[arg(short, long, value_name = "XOR")]
    output: Option<PathBuf>,

    #[command(flatten)]
    write: WriteFlags,

    #[command(flatten)]
    common: CommonFlags,
}

/// No failure, but it ends the command with status 1.
#[derive(Debug, thiserror::Error)]
#[error("the boards differ")]
pub struct BoardsDiffer;

#[derive(Serialize)]
struct DiffJson {
    differences: u64,
    only_a: u64,
    only_b: u64,
    bounds: Option<BoundsJson>,
}

impl DiffFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        signals::end_if_blocked_on([&self.a, &self.b].into_iter().chain(&self.output));
        let [a, b] = [self.a, self.b].map(|path| self.common.board.clone().apply(BoardInput::file(path)));
        let mut job = Diff::new(a, b);
        job.output = self.output;
        job.to = self.write.to;
        let Difference { only_a, only_b, bounds, .. } =
            life::diff(&job, &self.common.machine.resources(console))?;
        console.clear();
        let differences = only_a + only_b;
        let text = if self.write.summary.json {
            serde_json::to_string(&DiffJson {
                differences,
                only_a,
                only_b,
                bounds: bounds.map(BoundsJson::from),
            })? + "\n"
        } else {
            let [all, a, b] = [differences, only_a, only_b].map(HumanCount);
            format!(
                "differences {all}\nonly in A   {a}\nonly in B   {b}\nbounds      {}\n",
                bounds_text(bounds)
            )
        };
        // The status is the answer, even if nobody reads the text.
        let printed = StandardStream::for_summary(&job.output).print(&text);
        anyhow::ensure!(differences == 0, BoardsDiffer);
        Ok(printed?)
    }
}
