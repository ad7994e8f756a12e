//! `gigalife identify`.

use std::sync::Arc;

use gigalife::life::{self, IdentifyJob, Identity, PatternKind};
use indicatif::HumanCount;

use crate::{
    board::{CommonFlags, InputFlags},
    console::Console,
    help::hide_flags,
    signals,
    summary::{StandardStream, SummaryFlags},
    values,
};

const EXAMPLES: &str = "Examples:
  gigalife identify found.rle
  gigalife identify --pattern 'bo$2bo$3o!' --json";

const WHY_UNKNOWN: &str = "it was not seen to repeat within --max-period, to settle, or to grow linearly";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = hide_flags(&["level"]))]
pub struct IdentifyFlags {
    #[command(flatten)]
    source: InputFlags,

    /// The longest period of an oscillator or a ship to look for
    #[arg(long, value_name = "P", default_value = "10000", value_parser = values::positive::<u64>)]
    max_period: u64,

    #[command(flatten)]
    summary: SummaryFlags,

    #[command(flatten)]
    common: CommonFlags,
}

impl IdentifyFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        signals::end_if_blocked_on(&self.source.input);
        let mut job = IdentifyJob::new(self.common.board.apply(self.source.board()));
        job.max_period = self.max_period;
        let identity = life::identify(&job, &self.common.machine.resources(console))?;
        console.clear();
        let text =
            if self.summary.json { serde_json::to_string(&identity)? + "\n" } else { as_text(&identity) };
        Ok(StandardStream::Stdout.print(&text)?)
    }
}

fn as_text(identity: &Identity) -> String {
    let count = |number: u64| HumanCount(number).to_string();
    let rounded = |number: f64| ((number * 100.0).round() / 100.0).to_string();
    let range = |(least, most)| {
        if least == most { count(least) } else { format!("{} to {}", count(least), count(most)) }
    };
    let movement = identity.speed.as_ref().zip(identity.dx.zip(identity.dy));
    let lines = [
        ("kind", Some(identity.kind.to_string())),
        ("why", (identity.kind == PatternKind::Unknown).then(|| WHY_UNKNOWN.to_owned())),
        ("name", identity.name.map(String::from)),
        ("from", identity.from.map(|from| format!("generation {}", count(from)))),
        ("period", identity.period.map(count)),
        ("speed", movement.map(|(speed, (dx, dy))| format!("{speed}, by {dx},{dy} in a period"))),
        ("population", identity.min_population.zip(identity.max_population).map(range)),
        ("heat", identity.heat.map(rounded)),
        ("volatility", identity.volatility.map(rounded)),
        ("growth", identity.growth.map(|cells| format!("{} cells in a period", rounded(cells)))),
        ("apgcode", identity.apgcode.clone()),
    ];
    lines.into_iter().filter_map(|(key, value)| Some(format!("{key:<11} {}\n", value?))).collect()
}
