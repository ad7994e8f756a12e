//! `gigalife info`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{self, Goal, Job};

use crate::{board::BoardFlags, console::Console, machine::MachineFlags, summary::Report};

/// Verify a board, and print its summary
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gigalife info board.pbm --json")]
pub struct Flags {
    /// The board, or - for stdin
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    board: BoardFlags,

    #[command(flatten)]
    machine: MachineFlags,
}

impl Flags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        crate::signals::end_if_blocked_on([&self.input]);
        let mut job = Job::new(self.board.file(self.input));
        job.goal = Some(Goal::Generations(0));
        let summary = life::run(&job, &self.machine.resources(console))?;
        console.clear();
        Ok(Report { summary: &summary, time: None, looked_for_period: false }.print(self.json, false)?)
    }
}
