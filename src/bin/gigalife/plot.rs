//! `gigalife plot`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{self, Plot, Scale};

use crate::{console::Console, machine::MachineFlags, signals, values};

const EXAMPLES: &str = "Examples:
  gigalife run --random 4096x4096 -g 20000 --stats soup.csv --stats-every log
  gigalife plot soup.csv -o soup.svg
  gigalife plot acorn.csv -o acorn.svg --scale linear";

/// Draw a run's population against its generations
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// The file that run --stats has written or is still writing, or - for stdin
    #[arg(value_name = "STATS.csv")]
    input: PathBuf,

    /// The SVG to write, or - for stdout
    #[arg(short, long, value_name = "OUT.svg")]
    output: PathBuf,

    /// How the axes are divided
    #[arg(long, default_value = "auto", value_parser = values::one_of::<Scale>(Scale::NAMES))]
    scale: Scale,

    #[command(flatten)]
    machine: MachineFlags,
}

impl Flags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        signals::end_if_blocked_on([&self.input, &self.output]);
        let mut plot = Plot::new(self.input, self.output);
        plot.scale = self.scale;
        Ok(life::plot(&plot, &self.machine.resources(console))?)
    }
}
