//! `gigalife plot`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{self, Against, Plot, Scale};

use crate::{console::Console, help::hide_flags, machine::MachineFlags, signals, values};

const EXAMPLES: &str = "Examples:
  gigalife run --random 4096x4096 -g 20000 --stats soup.csv --stats-every log
  gigalife plot soup.csv -o soup.svg
  gigalife plot acorn.csv -o acorn.svg --scale linear
  gigalife plot seed1.csv seed2.csv --y births -o births.svg
  gigalife plot sweep.csv --y final_density -o density.svg
  gigalife plot sweep.csv --x update_rate --y final_density -o transition.svg
  gigalife plot bench.json --y speedup -o speedup.svg
  gigalife plot bench.json --x depth -o roofline.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args = hide_flags(&["threads", "io", "kernel", "scratch", "quiet"]))]
pub struct PlotFlags {
    /// Files that run --stats, sweep -o or sweep --stats has written or is still writing, reports of bench, or - for stdin
    #[arg(value_name = "STATS.csv", required = true)]
    inputs: Vec<PathBuf>,

    /// The SVG to write, or - for stdout
    #[arg(short, long, value_name = "OUT.svg")]
    output: PathBuf,

    /// The column to draw; a sweep also has final_density, and a benchmark speedup and efficiency
    #[arg(long, value_name = "COLUMN", default_value = "population")]
    y: String,

    /// What a sweep's means (density, size, update_rate, noise) or a benchmark's rates (threads, depth) are drawn against
    #[arg(long, default_value = "auto", value_parser = values::one_of::<Against>(Against::NAMES))]
    x: Against,

    /// How the axes are divided
    #[arg(long, default_value = "auto", value_parser = values::one_of::<Scale>(Scale::NAMES))]
    scale: Scale,

    #[command(flatten)]
    machine: MachineFlags,
}

impl PlotFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        signals::end_if_blocked_on(self.inputs.iter().chain([&self.output]));
        let mut plot = Plot::new(&self.inputs[0], self.output);
        plot.more_inputs = self.inputs[1..].to_vec();
        plot.y = self.y;
        plot.x = self.x;
        plot.scale = self.scale;
        Ok(life::plot(&plot, &self.machine.resources(console))?)
    }
}
