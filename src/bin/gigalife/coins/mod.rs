//! `gigalife coins`: the coins-in-a-line game in bulk.

mod counts;
mod random;
mod solve;

use std::{io::IsTerminal, path::PathBuf, sync::Arc};

use self::{random::RandomCoinsFlags, solve::SolveFlags};
use crate::{console::Console, signals};

#[derive(clap::Args)]
pub struct CoinsFlags {
    #[command(subcommand)]
    command: CoinsCommand,
}

#[derive(clap::Subcommand)]
enum CoinsCommand {
    Solve(Box<SolveFlags>),
    Random(RandomCoinsFlags),
}

impl CoinsFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        match self.command {
            CoinsCommand::Solve(flags) => flags.run(console),
            CoinsCommand::Random(flags) => flags.run(console),
        }
    }
}

fn prepare_signals_and_progress(inputs: &[PathBuf], output: Option<&PathBuf>, console: &Console) {
    signals::end_if_blocked_on(inputs.iter().chain(output));
    // A bar would be drawn over the rows as they scroll by.
    if output.is_some_and(|output| output.as_os_str() == "-") && std::io::stdout().is_terminal() {
        console.hide_progress();
    }
}
