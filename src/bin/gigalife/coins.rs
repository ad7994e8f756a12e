//! `gigalife coins`: the coins-in-a-line game in bulk.

use std::{io::IsTerminal, ops::RangeInclusive, path::PathBuf, sync::Arc};

use gigalife::coins::{self, Check, InputFormat, Method, OutputFormat, Random, Solve, Summary, Thousands};
use indicatif::HumanCount;
use serde::{Serialize, Serializer};

use crate::{
    BadFlags, cluster::ClusterFlags, console::Console, help::hide_flags, machine::MachineFlags, resident,
    signals, summary::StandardStream, values,
};

/// Solve games of coins in a line, or make random ones
///
/// Two players take turns to take the coin at either end of a row, and the larger total wins.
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

/// Find the winner and both totals of every array, in input order
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo 3 2 2 | gigalife coins solve --moves
  gigalife coins solve arrays.parquet --summary
  gigalife coins solve predictions.csv --check first_move=guess --summary -o marked.csv
  gigalife coins solve arrays.csv --exclude target -o results.parquet
  gigalife coins solve day1.jsonl.gz day2.jsonl.gz --id game --keep-going -o results.csv
  gigalife coins solve one-long-array.npy --memory 64M")]
struct SolveFlags {
    /// Files or folders of arrays, read in turn as one data set; gzip and zstd too [default: stdin]
    #[arg(value_name = "FILE")]
    inputs: Vec<PathBuf>,

    /// Where the results go [default: stdout, or with --summary nowhere]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// How to solve; all give the same results, but parity gives the winner alone
    #[arg(long, default_value = "auto", value_parser = values::one_of::<Method>(Method::NAMES))]
    method: Method,

    /// Add a column with one best line of play: L or R for each coin
    #[arg(long)]
    moves: bool,

    /// Add a column with the ends at which the first player loses nothing: L, R or both
    #[arg(long)]
    first_move: bool,

    /// Compare winner, first_total, second_total or first_move with a column of labels, and add a column "correct"
    #[arg(long, value_name = "RESULT=COLUMN", value_parser = check)]
    check: Option<Check>,

    /// In --to bool and --check, a draw counts as true
    #[arg(long)]
    draw_wins: bool,

    /// Print how many games each player wins, and with --check how many labels are right; results go only to -o
    #[arg(long)]
    summary: bool,

    /// Print that summary as one JSON object
    #[arg(long, requires = "summary")]
    json: bool,

    /// The input's format [default: by content]
    #[arg(long, value_name = "FORMAT", value_parser = values::one_of::<InputFormat>(InputFormat::NAMES))]
    from: Option<InputFormat>,

    /// The mark that separates thousands in a text: . , ' space or none [default: refuse what may be one]
    #[arg(long, value_name = "MARK|none", value_parser = thousands)]
    thousands: Option<Thousands>,

    /// The output's format [default: by extension, else csv]
    #[arg(long, value_name = "FORMAT", value_parser = values::one_of::<OutputFormat>(OutputFormat::NAMES))]
    to: Option<OutputFormat>,

    /// Write Parquet totals as decimals of N places, not as int64
    #[arg(long, value_name = "N", value_parser = values::number::<u32>)]
    decimals: Option<u32>,

    /// Give a bad array the winner "invalid", report it, and go on; the exit status is still 1
    #[arg(long)]
    keep_going: bool,

    /// The first row is a header
    #[arg(long, help_heading = COLUMNS, conflicts_with = "no_header")]
    header: bool,

    /// The first row is an array; columns are then named 0, 1, 2 and so on
    #[arg(long, help_heading = COLUMNS)]
    no_header: bool,

    /// The column or key that holds the arrays, where several could
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    column: Option<String>,

    /// The column or key to copy into the results as "id" [default: one named id]
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    id: Option<String>,

    /// Columns without coins, to copy to the end of each result
    #[arg(long, value_name = "A,B", value_parser = column_names, help_heading = COLUMNS)]
    keep: Vec<ColumnNames>,

    /// Write integers, floats and booleans from JSON to Parquet as such, not as strings
    #[arg(long, help_heading = COLUMNS)]
    keep_types: bool,

    /// Columns without coins, to ignore
    #[arg(long, value_name = "A,B", value_parser = column_names, help_heading = COLUMNS)]
    exclude: Vec<ColumnNames>,

    /// Read columns as coins from left to right, though their names form no series such as c0,c1,c2
    #[arg(long, help_heading = COLUMNS)]
    all_columns: bool,

    #[command(flatten)]
    machine: MachineFlags,

    #[command(flatten)]
    cluster: ClusterFlags,
}

const COLUMNS: &str = "Columns";

impl SolveFlags {
    fn run(mut self, console: &Arc<Console>) -> anyhow::Result<()> {
        if self.inputs.is_empty() {
            if std::io::stdin().is_terminal() {
                console.say("Type an array a line, such as 3 2 2, and then Ctrl-D.");
            }
            self.inputs.push("-".into());
        }
        if self.check.is_some() && self.to == Some(OutputFormat::Bool) && !self.summary {
            anyhow::bail!(BadFlags(
                "--to bool has no room for the column of --check; add --summary to count the right labels"
            ));
        }
        let stream = StandardStream::for_summary(&self.output);
        let summary_only = self.summary && self.output.is_none();
        let mut job = Solve::new(self.inputs, self.output.unwrap_or("-".into()));
        job.summary_only = summary_only;
        job.first_move = self.first_move;
        job.check = self.check;
        job.draw_wins = self.draw_wins;
        job.method = self.method;
        job.moves = self.moves;
        job.keep_going = self.keep_going;
        job.from = self.from;
        job.to = self.to;
        job.decimals = self.decimals;
        job.header = (self.header || self.no_header).then_some(self.header);
        job.column = self.column;
        job.id = self.id;
        job.keep = self.keep.concat();
        job.keep_types = self.keep_types;
        job.exclude = self.exclude.concat();
        job.all_columns = self.all_columns;
        job.thousands = self.thousands;
        prepare_signals_and_progress(&job.inputs, Some(&job.output).filter(|_| !summary_only), console);
        let mut resources = self.machine.resources(console);
        self.cluster.join(&mut resources, console)?;
        resident::keep_some_freed_memory(&resources);
        let summary = coins::solve(&job, &resources)?;
        if self.summary && !console.is_muted() {
            console.clear();
            let text = if self.json {
                serde_json::to_string(&CountsJson(&summary))? + "\n"
            } else {
                summary_text(&summary)
            };
            stream.print(&text)?;
        }
        let Summary { invalid, arrays, .. } = summary;
        let place = if summary_only { "summary" } else { "results" };
        anyhow::ensure!(invalid == 0, "bad arrays: {invalid} of {arrays}, marked invalid in the {place}");
        Ok(())
    }
}

fn check(text: &str) -> Result<Check, String> {
    let malformed = || format!("expected RESULT=COLUMN, such as winner=label, found {text:?}");
    let (result, column) =
        text.split_once('=').filter(|(_, column)| !column.is_empty()).ok_or_else(malformed)?;
    Ok(Check::new(result.parse().map_err(|error: gigalife::Error| error.to_string())?, column))
}

type ColumnNames = Vec<String>;

/// They are a row of CSV, so a name with a comma goes in double quotes.
fn column_names(text: &str) -> csv::Result<ColumnNames> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.deserialize().next().unwrap_or_else(|| Ok(vec![String::new()]))
}

/// A space may be given as itself too.
fn thousands(text: &str) -> Result<Thousands, String> {
    if text.parse().is_ok_and(char::is_whitespace) {
        return Ok(Thousands::Space);
    }
    text.parse().map_err(|_| format!("expected one of {}", Thousands::NAMES.join(" ")))
}

/// The counts of a summary under their names. The first is that of all arrays.
fn named_counts(summary: &Summary) -> impl Iterator<Item = (&str, u64)> {
    let Summary { arrays, first, second, draw, invalid, correct, .. } = *summary;
    let counts =
        [("arrays", arrays), ("first", first), ("second", second), ("draw", draw), ("invalid", invalid)];
    counts.into_iter().chain(correct.map(|correct| ("correct", correct)))
}

struct CountsJson<'a>(&'a Summary);

impl Serialize for CountsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(named_counts(self.0))
    }
}

fn summary_text(summary: &Summary) -> String {
    let width = HumanCount(summary.arrays).to_string().len();
    let mut text = String::new();
    for (index, (name, count)) in named_counts(summary).enumerate() {
        text += &format!("{name:<8} {:>width$}", HumanCount(count).to_string());
        if index > 0 && summary.arrays > 0 {
            text += &format!(" {:>7.2}%", 100.0 * count as f64 / summary.arrays as f64);
        }
        text.push('\n');
    }
    text
}

/// Make a reproducible data set of random arrays
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gigalife coins random --arrays 5 --length 3..6 --values -9..9
  gigalife coins random --arrays 1e6 --length 51 --seed 7 -o arrays.parquet
  gigalife coins random --arrays 1e7 | gigalife coins solve --to bool | grep -c true")]
#[command(mut_args = hide_flags(&["io", "kernel", "scratch"]))]
struct RandomCoinsFlags {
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
    fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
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

fn prepare_signals_and_progress(inputs: &[PathBuf], output: Option<&PathBuf>, console: &Console) {
    signals::end_if_blocked_on(inputs.iter().chain(output));
    // A bar would be drawn over the rows as they scroll by.
    if output.is_some_and(|output| output.as_os_str() == "-") && std::io::stdout().is_terminal() {
        console.hide_progress();
    }
}

/// `MIN..MAX`, or one number for both.
fn range<T: TryFrom<i128>>(text: &str) -> Result<RangeInclusive<T>, String> {
    let (least, most) = text.split_once("..=").or(text.split_once("..")).unwrap_or((text, text));
    Ok(values::number(least)?..=values::number(most)?)
}
