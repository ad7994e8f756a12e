//! `gigalife completions`.

use std::io::Write;

use clap::CommandFactory;
use gigalife::BlockingWriter;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gigalife completions bash > ~/.local/share/bash-completion/completions/gigalife"
)]
pub struct CompletionsFlags {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

impl CompletionsFlags {
    pub fn run(self) -> anyhow::Result<()> {
        // The generator panics on a failed write, so it writes to memory.
        let mut script = vec![];
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "gigalife", &mut script);
        Ok(BlockingWriter(std::io::stdout()).write_all(&script)?)
    }
}
