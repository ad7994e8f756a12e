//! `gigalife search`.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use gigalife::{
    life::{self, RareFind, Rule, Search, SearchSummary, Symmetry},
    units::parse_duration,
};
use indicatif::HumanCount;
use serde::Serialize;

use crate::{
    cluster::ClusterFlags,
    console::Console,
    help::hide_flags,
    machine::MachineFlags,
    signals,
    summary::{StandardStream, SummaryFlags},
    table,
    values::{self, number, positive},
};

const EXAMPLES: &str = "Examples:
  gigalife search --soups 1e6 -o census.csv
  gigalife search --root mine --symmetry D8_1 --time-limit 8h -o census.csv
  gigalife search --patterns soups.rle --rule HighLife
  gigalife run --soup gigalife:17253 -g 0 -o found.rle

It sends nothing anywhere.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args = hide_flags(&["io"]))]
pub struct SearchFlags {
    /// How many soups to run [default: until --time-limit, or all of --patterns]
    #[arg(long, value_name = "N", value_parser = positive::<u64>)]
    soups: Option<u64>,

    /// The text that each soup is made from, with its number
    #[arg(long, value_name = "TEXT", default_value = "gigalife", conflicts_with = "patterns")]
    root: String,

    /// The number of the first soup
    #[arg(long, value_name = "I", default_value = "0", value_parser = number::<u64>)]
    first: u64,

    /// The symmetry of the soups, by Catagolue's name
    #[arg(long, value_name = "S", default_value = "C1", conflicts_with = "patterns")]
    #[arg(value_parser = values::one_of::<Symmetry>(Symmetry::NAMES))]
    symmetry: Symmetry,

    /// Run these soups instead: RLE patterns one after another, or an apgcode a line; - for stdin
    #[arg(long, value_name = "FILE")]
    patterns: Option<PathBuf>,

    /// Any rule without B0 [default: that of --patterns, else B3/S23]
    #[arg(long)]
    rule: Option<Rule>,

    /// The CSV to write [default: stdout, as a table on a terminal]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    summary: SummaryFlags,

    /// Stop after this time (30s, 10m, 2h) and write the census so far; with --soups, save and exit with status 75
    #[arg(long, value_name = "T", value_parser = parse_duration)]
    time_limit: Option<Duration>,

    /// Save the search as OUT.checkpoint about this often, and when interrupted [default: 10s]
    #[arg(long, value_name = "T", value_parser = parse_duration)]
    checkpoint_every: Option<Duration>,

    /// Go on from OUT.checkpoint if there is one; an unfinished search does so by itself
    #[arg(long)]
    resume: bool,

    #[command(flatten)]
    machine: MachineFlags,

    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Serialize)]
struct SearchJson<'a> {
    soups: u64,
    objects: u64,
    kinds: usize,
    root: Option<&'a str>,
    first: u64,
    symmetry: String,
    rule: String,
    seconds: f64,
    soups_per_second: f64,
}

impl SearchFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        let began = Instant::now();
        let mut resources = self.machine.resources(console);
        let is_shared = self.cluster.join(&mut resources, console)?;
        // A launcher gives its ranks a terminal, wherever its own output goes.
        let shows_table = StandardStream::Stdout.is_terminal() && !is_shared && !self.summary.json;
        let mut job = Search::new(self.soups);
        job.root = self.root;
        job.first = self.first;
        job.symmetry = self.symmetry;
        job.patterns = self.patterns;
        job.rule = self.rule;
        job.output = self.output.or_else(|| (!shows_table).then(|| "-".into()));
        job.time_limit = self.time_limit;
        job.checkpoint_every = self.checkpoint_every;
        job.resume = self.resume;
        signals::end_if_blocked_on(job.patterns.iter().chain(&job.output));
        let summary = life::search_each(&job, &resources, |find| console.say(find_line(find, &job)))?;
        console.clear();
        if console.is_muted() {
            return Ok(());
        }
        if job.output.is_none() {
            StandardStream::Stdout.print(&(as_table(&summary) + "\n"))?;
        }
        let seconds = began.elapsed().as_secs_f64();
        let json = SearchJson {
            soups: summary.soups,
            objects: summary.objects(),
            kinds: summary.kinds.len(),
            root: job.patterns.is_none().then_some(&job.root),
            first: job.first,
            symmetry: job.symmetry.to_string(),
            rule: summary.rule.to_string(),
            seconds,
            soups_per_second: (summary.soups - summary.resumed_soups) as f64 / seconds,
        };
        let text =
            if self.summary.json { serde_json::to_string(&json)? + "\n" } else { as_text(&json, &job) };
        Ok(StandardStream::for_summary(&job.output).print(&text)?)
    }
}

fn find_line(find: &RareFind, job: &Search) -> String {
    let name = find.name.map(|name| format!(" ({name})")).unwrap_or_default();
    let RareFind { apgcode, soup, .. } = find;
    match job.patterns {
        Some(_) => format!("found {apgcode}{name} in pattern {soup}"),
        None => format!("found {apgcode}{name}: {}", recovery(job, &soup.to_string())),
    }
}

/// The command that writes the soup with this `number`.
fn recovery(job: &Search, number: &str) -> String {
    let soup = format!("{}:{number}", job.root);
    let soup = crate::platform::quoted(&soup);
    // A value that starts with a dash would be taken for a flag.
    let mut command =
        format!("gigalife run --soup{}{soup}", if job.root.starts_with('-') { '=' } else { ' ' });
    if job.symmetry != Symmetry::C1 {
        command += &format!(" --symmetry {}", job.symmetry);
    }
    if let Some(rule) = job.rule.filter(|&rule| rule != Rule::LIFE) {
        command += &format!(" --rule {rule}");
    }
    command + " -g 0 -o soup.rle"
}

fn as_text(summary: &SearchJson, job: &Search) -> String {
    let [soups, objects, kinds] = [summary.soups, summary.objects, summary.kinds as u64].map(HumanCount);
    let mut text = format!("soups       {soups}\nobjects     {objects}\nkinds       {kinds}\n");
    let rate = HumanCount(summary.soups_per_second.round() as u64);
    text += &format!("time        {:.2} s, {rate} soups a second\n", summary.seconds);
    if job.patterns.is_none() {
        text += &format!("soup I      {}\n", recovery(job, "I"));
    }
    text
}

fn as_table(summary: &SearchSummary) -> String {
    const SHOWN_SOUPS: usize = 3;
    let mut rows = vec![["apgcode", "name", "period", "count", "first soups"].map(String::from).into()];
    for kind in &summary.kinds {
        let soups: Vec<_> = kind.soups.iter().take(SHOWN_SOUPS).map(u64::to_string).collect();
        let period = kind.period.map(|period| period.to_string()).unwrap_or_default();
        let name = kind.name.unwrap_or_default().into();
        rows.push(vec![
            kind.apgcode.clone(),
            name,
            period,
            HumanCount(kind.count).to_string(),
            soups.join(" "),
        ]);
    }
    table::aligned(&rows, &[0, 1, 4])
}
