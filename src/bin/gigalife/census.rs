//! `gigalife census`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{self, Census, CensusJob};
use indicatif::HumanCount;

use crate::{
    board::{CommonFlags, InputFlags},
    console::Console,
    signals,
    summary::StandardStream,
    table, values,
};

const EXAMPLES: &str = "Examples:
  gigalife census ash.pbm
  gigalife census ash.pbm -o census.csv --max-period 1000";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CensusFlags {
    #[command(flatten)]
    source: InputFlags,

    /// The CSV to write [default: stdout, as a table on a terminal]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// A cluster that does not repeat within this many generations is unsettled
    #[arg(long, value_name = "P", default_value = "256", value_parser = values::positive::<u64>)]
    max_period: u64,

    #[command(flatten)]
    common: CommonFlags,
}

impl CensusFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        let output = self.output.or_else(|| (!StandardStream::Stdout.is_terminal()).then(|| "-".into()));
        signals::end_if_blocked_on(self.source.input.iter().chain(&output));
        let mut job = CensusJob::new(self.common.board.apply(self.source.board()));
        job.output = output;
        job.max_period = self.max_period;
        let census = life::census(&job, &self.common.machine.resources(console))?;
        console.clear();
        if job.output.is_none() {
            StandardStream::Stdout.print(&as_table(&census))?;
        }
        Ok(())
    }
}

fn as_table(census: &Census) -> String {
    let total: u64 = census.kinds.iter().map(|kind| kind.count).sum();
    let mut rows = vec![["apgcode", "name", "period", "count", "share", "first at"].map(String::from).into()];
    for kind in &census.kinds {
        rows.push(vec![
            kind.apgcode.clone(),
            kind.name.unwrap_or_default().into(),
            kind.period.map(|period| period.to_string()).unwrap_or_default(),
            HumanCount(kind.count).to_string(),
            format!("{:.2}%", 100.0 * kind.count as f64 / total as f64),
            format!("{},{}", kind.first_at.0, kind.first_at.1),
        ]);
    }
    table::aligned(&rows, &[0, 1])
}
