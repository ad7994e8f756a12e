//! `gigalife bench`: this machine's throughput. A figure is only shown once its result has been verified.
//!
//! The scratch folder `gigalife-bench-*` is left behind only by a kill or a second Ctrl-C.

mod boards;
mod coins;
mod compare;
mod cpu_time;
mod disturbance;
mod hardware;
mod limits;
mod logic;
mod measurement;
mod report;
mod saved;
mod search;
mod workbench;

use std::{collections::BTreeSet, path::PathBuf, sync::Arc, time::Duration};

use gigalife::{life::Size, units};

use self::{
    report::ReportFormat,
    workbench::{Workbench, Workloads},
};
use crate::{BadFlags, board, console::Console, machine::ResourceFlags, values::positive};

const EXAMPLES: &str = "Examples:
  gigalife bench
  gigalife bench --json --scratch /scratch > here.json
  gigalife bench --only boards --size 4096,32768 --depth 1,8,64 --threads 1,2,4 --repeat 5 --csv
  gigalife bench --compare here.json there.json
  gigalife plot here.json --y speedup -o speedup.svg
  gigalife plot here.json --x depth -o roofline.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("scratch", |flag| flag.help("Folder for the files, whose disk is measured [default: the system's]")))]
pub struct BenchFlags {
    /// Print one JSON object instead of a table
    #[arg(long)]
    json: bool,

    /// Print CSV instead of a table
    #[arg(long, conflicts_with = "json")]
    csv: bool,

    /// Measure only these
    #[arg(long, value_name = "PART")]
    only: Option<BenchPart>,

    /// The boards to run with every cell computed; one number is a square [default: 32768x16384]
    #[arg(long, value_name = "WxH[,WxH...]", value_delimiter = ',', value_parser = board::size)]
    size: Vec<Size>,

    /// The generations per pass to try [default: 1,2,4,...,256]
    #[arg(long, value_name = "K[,K...]", value_delimiter = ',', value_parser = positive::<u16>)]
    depth: Vec<u16>,

    /// The numbers of threads to try beside 1; one number is 1,2,4,... up to it [default: up to all cores]
    #[arg(short = 'j', long, value_name = "N[,N...]", value_delimiter = ',', value_parser = positive::<u16>)]
    threads: Vec<u16>,

    /// Time each workload so often, and give the median
    #[arg(long, value_name = "N", default_value = "3", value_parser = positive::<u16>)]
    repeat: u16,

    /// Resize the workloads so that the slowest of each kind takes about this long; they then compare with no others
    #[arg(long, value_name = "T", value_parser = units::parse_duration)]
    each: Option<Duration>,

    /// Measure nothing, and set two saved reports, as JSON or CSV, side by side
    #[arg(
        long,
        num_args = 2,
        value_names = ["A", "B"],
        action = clap::ArgAction::Set,
        conflicts_with_all = ["only", "size", "depth", "threads", "repeat", "each"]
    )]
    compare: Vec<PathBuf>,

    #[command(flatten)]
    resource_flags: ResourceFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum BenchPart {
    Boards,
    Coins,
}

impl BenchFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        let format = match (self.json, self.csv) {
            (true, _) => ReportFormat::Json,
            (_, true) => ReportFormat::Csv,
            _ => ReportFormat::Table,
        };
        if let [a, b] = &self.compare[..] {
            return compare::print(a, b, format);
        }
        if self.only == Some(BenchPart::Coins) && !(self.size.is_empty() && self.depth.is_empty()) {
            return Err(
                BadFlags("--size and --depth are for boards, so they do not go with --only coins").into()
            );
        }
        let mut threads = ascending(self.threads);
        let depths = ascending(self.depth);
        let resources = self.resource_flags.applied_to(
            gigalife::Resources::detected(),
            threads.iter().copied().max(),
            console,
        );
        let shows_progress = console.shows_bar();
        // The jobs' own bars would be part of their times.
        console.hide_progress();
        match threads[..] {
            [] | [_] => threads = doubling_up_to(resources.threads),
            [1, ..] => {}
            _ => threads.insert(0, 1),
        }
        let workloads = Workloads {
            sizes: self.size,
            depths: if depths.is_empty() { doubling_up_to(256) } else { depths },
            threads,
            repeats: self.repeat.into(),
            each: self.each,
        };
        let mut bench = Workbench::new(resources, workloads, format, shows_progress)?;
        if self.only != Some(BenchPart::Coins) {
            boards::measure(&mut bench)?;
            search::measure(&mut bench)?;
        }
        if self.only != Some(BenchPart::Boards) {
            coins::measure(&mut bench)?;
        }
        let (disturbed, all) = bench.report.count_disturbed();
        bench.report.finish()?;
        if disturbed > 0 {
            console.say(format_args!(
                "warning: other work on this machine has disturbed {disturbed} of the {all} rows, which are marked; \
                 measure again when it is idle"
            ));
        }
        Ok(())
    }
}

/// Each count once.
fn ascending(counts: Vec<u16>) -> Vec<usize> {
    BTreeSet::from_iter(counts).into_iter().map(usize::from).collect()
}

/// 1, 2, 4 and so on, and then `most`.
fn doubling_up_to(most: usize) -> Vec<usize> {
    (0..usize::BITS).map(|power| 1 << power).take_while(|&count| count < most).chain([most]).collect()
}
