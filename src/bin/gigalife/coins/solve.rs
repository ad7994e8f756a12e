//! `gigalife coins solve`.

use std::{io::IsTerminal, path::PathBuf, sync::Arc};

use gigalife::coins::{
    self, Check, GroupBy, InputFormat, Method, OutputFormat, Solve, Summary, Thousands, Winner,
};

use super::{counts, prepare_signals_and_progress};
use crate::{
    BadFlags,
    cluster::ClusterFlags,
    console::{Console, MOST_BAD_RECORDS},
    machine::MachineFlags,
    platform::END_OF_INPUT_KEYS,
    resident,
    summary::StandardStream,
    values,
};

/// Find the winner and both totals of every array, in input order
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo 3 2 2 | gigalife coins solve --moves
  gigalife coins solve arrays.parquet --summary
  gigalife coins solve predictions.csv --check first_move=guess --summary -o marked.csv
  gigalife coins random --arrays 1e6 | gigalife coins solve --with-coins -o problems.jsonl
  gigalife coins solve answers.jsonl --check winner=guess --check moves=play --summary --by length
  gigalife coins solve arrays.csv --exclude target -o results.parquet
  gigalife coins solve day1.jsonl.gz day2.jsonl.gz --id game --keep-going -o results.csv
  gigalife coins solve one-long-array.npy --memory 64M")]
pub struct SolveFlags {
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

    /// Add the columns length and coins
    #[arg(long)]
    with_coins: bool,

    /// Write only the results with this winner; the index and the summary still count all arrays
    #[arg(long, value_name = "WINNER", value_parser = values::one_of::<Winner>(Winner::NAMES))]
    only: Option<Winner>,

    /// Compare winner, first_total, second_total, first_move or moves with a column of labels, and add a column
    /// "correct"; several checks add correct_winner, correct_moves and so on
    #[arg(long, value_name = "RESULT=COLUMN", value_parser = check)]
    check: Vec<Check>,

    /// In --to bool and --check, a draw counts as true
    #[arg(long)]
    draw_wins: bool,

    /// Print how many games each player wins, and with --check how many labels are right; results go only to -o
    #[arg(long)]
    summary: bool,

    /// Give that summary a row for each length, or for each value of a column
    #[arg(long, value_name = "length|COLUMN", requires = "summary")]
    by: Option<String>,

    /// Print that summary as one JSON object, or with --by as a list of them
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

    /// Give a bad array the winner "invalid", report the first 20, and go on; the exit status is still 1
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

    /// Columns to copy to the end of each result; they hold no coins, unless no other column does
    #[arg(long, value_name = "A,B", value_parser = column_names, help_heading = COLUMNS)]
    keep: Vec<ColumnNames>,

    /// Write integers, floats, booleans and lists from JSON to Parquet as such, not as strings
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
    pub fn run(mut self, console: &Arc<Console>) -> anyhow::Result<()> {
        if self.inputs.is_empty() {
            if std::io::stdin().is_terminal() {
                console
                    .say(format_args!("Type an array a line, such as 3 2 2, and then {END_OF_INPUT_KEYS}."));
            }
            self.inputs.push("-".into());
        }
        if !self.check.is_empty() && self.to == Some(OutputFormat::Bool) && !self.summary {
            anyhow::bail!(BadFlags(
                "--to bool has no room for the column of --check; add --summary to count the right labels"
            ));
        }
        let stream = StandardStream::for_summary(&self.output);
        let summary_only = self.summary && self.output.is_none();
        let mut job = Solve::new(self.inputs, self.output.unwrap_or("-".into()));
        job.summary_only = summary_only;
        job.first_move = self.first_move;
        job.with_coins = self.with_coins;
        job.only = self.only;
        job.checks = self.check;
        job.by =
            self.by.map(|name| if name == counts::LENGTH { GroupBy::Length } else { GroupBy::Column(name) });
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
        resident::keep_some_freed_memory(&job.inputs, &resources);
        let breakdown = coins::solve_and_count(&job, &resources)?;
        if self.summary && !console.is_muted() {
            console.clear();
            counts::print(&breakdown, &job, self.json, stream)?;
        }
        check_none_bad(breakdown.all.summary, &job)
    }
}

fn check_none_bad(Summary { invalid, arrays, .. }: Summary, job: &Solve) -> anyhow::Result<()> {
    let fate = match job.only {
        _ if job.summary_only => "marked invalid in the summary",
        Some(_) => "left out of the results",
        None => "marked invalid in the results",
    };
    let shown = if invalid > MOST_BAD_RECORDS {
        format!("; the first {MOST_BAD_RECORDS} are shown above")
    } else {
        "".into()
    };
    anyhow::ensure!(invalid == 0, "bad arrays: {invalid} of {arrays}, {fate}{shown}");
    Ok(())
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
