//! `gigalife coins random`.

use std::{ops::RangeInclusive, path::PathBuf, sync::Arc};

use gigalife::coins::{self, InputFormat, Random};

use super::prepare_signals_and_progress;
use crate::{console::Console, help::hide_flags, machine::MachineFlags, values};

/// Make a reproducible data set of random arrays
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gigalife coins random --arrays 5 --length 3..6 --values -9..9
  gigalife coins random --arrays 1e6 --length 51 --seed 7 -o arrays.parquet
  gigalife coins random --arrays 1e7 | gigalife coins solve --to bool | grep -c true")]
#[command(mut_args = hide_flags(&["io", "kernel", "scratch"]))]
pub struct RandomCoinsFlags {
    /// How many arrays to make
    #[arg(long, value_name = "N", value_parser = values::number::<u64>)]
    arrays: u64,

    /// Coins in an array: one number, or a range with both ends included
    #[arg(long, value_name = "L|MIN..MAX", default_value = "2..100", value_parser = range::<u64>)]
    length: RangeInclusive<u64>,

    /// The values of coins, both ends included
    #[arg(long, value_name = "MIN..MAX", default_value = "1..1000", allow_hyphen_values = true, value_parser = range::<i64>)]
    values: RangeInclusive<i64>,

    /// The same seed gives the same arrays
    #[arg(long, value_name = "S", default_value = "0", value_parser = values::number::<u64>)]
    seed: u64,

    /// Where the arrays go
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,

    /// The output's format [default: by extension, else comma-separated lines]
    #[arg(long, value_name = "FORMAT", value_parser = values::one_of::<InputFormat>(InputFormat::NAMES))]
    to: Option<InputFormat>,

    #[command(flatten)]
    machine: MachineFlags,
}

impl RandomCoinsFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        let mut job = Random::new(self.arrays, self.output);
        job.length = self.length;
        job.values = self.values;
        job.seed = self.seed;
        job.to = self.to;
        prepare_signals_and_progress(&[], Some(&job.output), console);
        coins::random(&job, &self.machine.resources(console))?;
        Ok(())
    }
}

/// `MIN..MAX`, or one number for both.
fn range<T: TryFrom<i128>>(text: &str) -> Result<RangeInclusive<T>, String> {
    let (least, most) = text.split_once("..=").or(text.split_once("..")).unwrap_or((text, text));
    Ok(values::number(least)?..=values::number(most)?)
}
