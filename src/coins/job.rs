//! What a caller asks of [`solve`](super::solve).

use std::path::{Path, PathBuf};

use super::Winner;
use crate::runtime::display::impl_names;

/// How games are solved. All methods give the same results.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum Method {
    /// The fastest for each array's length and values.
    #[default]
    Auto,
    /// Dynamic programming in one rolling row, on many arrays at once: n² time, n memory.
    Dp,
    /// The plain reference: n² time and memory.
    Table,
    /// Fusion: linear time, and arrays may be larger than memory.
    Linear,
    /// The winner alone, without totals.
    Parity,
}
impl_names!(Method, "method");

impl Method {
    /// Whether the method takes time n², and needs every coin of an array at once.
    pub(super) fn is_quadratic(self) -> bool {
        matches!(self, Self::Dp | Self::Table)
    }
}

/// The shape of a file of arrays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum InputFormat {
    /// An array a line, split by spaces, tabs, commas or semicolons.
    Lines,
    /// A table with a coin a column, or with a column of lists.
    Csv,
    /// A JSON array of arrays or of objects.
    Json,
    /// A JSON array or object a line.
    Jsonl,
    /// A count, then that many values.
    Judge,
    /// A NumPy array of one dimension, or of two with an array a row.
    Npy,
    /// Parquet with a coin a column, or with a column of lists.
    Parquet,
    /// One array, with a coin a line. It is never recognised by content.
    Column,
}
impl_names!(InputFormat, "input format");

/// The mark that separates thousands in the numbers of a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum Thousands {
    /// `1.400`, where a comma is the decimal mark.
    #[strum(serialize = ".")]
    Point,
    /// `1,400`.
    #[strum(serialize = ",")]
    Comma,
    /// `1 400`, with any kind of space.
    Space,
    /// `1'400`.
    #[strum(serialize = "'")]
    Apostrophe,
    /// No number has one, so `1.400` is a fraction, and `1,000` is two coins.
    None,
}
impl_names!(Thousands, "mark of thousands");

/// How results are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum OutputFormat {
    /// Comma-separated, with a header.
    Csv,
    /// Tab-separated, with a header.
    Tsv,
    /// A JSON object a line.
    Jsonl,
    /// Parquet.
    Parquet,
    /// `true` where the first player wins, else `false`.
    Bool,
}
impl_names!(OutputFormat, "output format");

/// A result that can be compared with a label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum CheckedResult {
    /// The label is `first`, `second` or `draw`; or true/false or 1/0 for a win of the first player.
    Winner,
    /// The label is a number.
    FirstTotal,
    /// The label is a number.
    SecondTotal,
    /// The label is `L`, `R` or `both`, and is right if it is one of the best moves.
    FirstMove,
    /// The label has `L` or `R` for each coin, and is right if each move is a best one for the player who makes it.
    Moves,
}
impl_names!(CheckedResult, "result");

/// Compares one result of each array with the label that the input has for it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// What the labels state.
    pub result: CheckedResult,
    /// The column or key of the labels.
    pub column: String,
}

impl Check {
    /// A check of `result` against the labels in `column`.
    pub fn new(result: CheckedResult, column: impl Into<String>) -> Self {
        Self { result, column: column.into() }
    }
}

/// What [`solve_and_count`](super::solve_and_count) counts the results by.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum GroupBy {
    /// The number of coins in an array.
    Length,
    /// The values of a column or key, which holds no coins.
    Column(String),
}

/// A job for [`solve`](super::solve). The path `-` is standard input or output.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Solve {
    /// The files, which are read in turn as one data set. A folder stands for all files below it, in natural order
    /// (`part.2` before `part.10`), but for those that Spark skips, such as `_SUCCESS` and `.part.crc`.
    pub inputs: Vec<PathBuf>,
    /// Where the results go, one for each array, in input order.
    pub output: PathBuf,
    /// How games are solved.
    pub method: Method,
    /// Whether to add a column with one best line of play.
    pub moves: bool,
    /// Whether to add a column with the ends at which the first player loses nothing.
    pub first_move: bool,
    /// Whether to add the columns `length` and `coins`.
    pub with_coins: bool,
    /// Writes only the results with this winner. Indexes and counts are still those of all arrays.
    pub only: Option<Winner>,
    /// Each adds a column to the end of the results: `correct`, with its [suffix](Self::check_suffixes). A label that
    /// cannot be read is wrong, and one warning quotes the first.
    pub checks: Vec<Check>,
    /// Asks for [`Breakdown::groups`](super::Breakdown::groups).
    pub by: Option<GroupBy>,
    /// Whether a draw counts as true, in [`OutputFormat::Bool`] and against a winner that is given as true or false.
    pub draw_wins: bool,
    /// Whether only the counts are wanted. Nothing is then written to `output`.
    pub summary_only: bool,
    /// The inputs' format. By default it is recognised by content.
    pub from: Option<InputFormat>,
    /// The output's format. By default the one that its extension names, else CSV.
    pub to: Option<OutputFormat>,
    /// Makes Parquet totals decimals of this many places, instead of 64-bit integers.
    pub decimals: Option<u32>,
    /// Whether the first row of a text is a header. By default it is recognised by content.
    pub header: Option<bool>,
    /// The mark of thousands in a text. By default, a mark that may well be one is refused.
    pub thousands: Option<Thousands>,
    /// Whether columns whose names form no series, such as `c0,c1,c2` or `a,b,c`, are coins from left to right.
    /// By default they are refused, since one of them may be a label.
    pub all_columns: bool,
    /// The column or key that holds the arrays, where there is more than one candidate.
    pub column: Option<String>,
    /// The column or key to copy into the output column `id`. By default the one named `id`, if any.
    pub id: Option<String>,
    /// Columns that are copied to the end of each result. They hold no coins, unless no other column does.
    pub keep: Vec<String>,
    /// Whether ids and kept values from JSON go to Parquet as integers, floats, booleans or lists, instead of as strings.
    pub keep_types: bool,
    /// Columns that hold no coins, and are ignored.
    pub exclude: Vec<String>,
    /// Whether a bad array gets the winner `invalid` and goes to
    /// [`Monitor::bad_record`](crate::Monitor::bad_record), instead of ending the job.
    pub keep_going: bool,
}

impl Solve {
    /// A job with the default options.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>, output: impl Into<PathBuf>) -> Self {
        Self {
            inputs: inputs.into_iter().map(Into::into).collect(),
            output: output.into(),
            method: Method::Auto,
            moves: false,
            first_move: false,
            with_coins: false,
            only: None,
            checks: vec![],
            by: None,
            draw_wins: false,
            summary_only: false,
            from: None,
            to: None,
            decimals: None,
            header: None,
            thousands: None,
            all_columns: false,
            column: None,
            id: None,
            keep: vec![],
            keep_types: false,
            exclude: vec![],
            keep_going: false,
        }
    }

    /// What tells the names of each check's column and counts apart. A lone check has no suffix. Of several, each has its
    /// result, as in `correct_winner`, and then its column too if another checks the same result.
    pub fn check_suffixes(&self) -> Vec<String> {
        let suffix = |Check { result, column }: &Check| match self.checks_of(*result) {
            _ if self.checks.len() == 1 => String::new(),
            1 => format!("_{result}"),
            _ => format!("_{result}_{column}"),
        };
        self.checks.iter().map(suffix).collect()
    }

    /// The number of checks of `result`.
    pub(super) fn checks_of(&self, result: CheckedResult) -> usize {
        self.checks.iter().filter(|check| check.result == result).count()
    }

    pub(super) fn checked_results(&self) -> Vec<CheckedResult> {
        self.checks.iter().map(|check| check.result).collect()
    }

    /// Whether its results need the coins themselves, and not only their score.
    pub(super) fn needs_all_coins(&self) -> bool {
        self.with_coins && !self.summary_only || self.checks_of(CheckedResult::Moves) > 0
    }

    /// The column that the results are counted by.
    pub(super) fn by_column(&self) -> Option<&String> {
        match &self.by {
            Some(GroupBy::Column(name)) => Some(name),
            _ => None,
        }
    }

    /// The file of results, if there is one.
    pub(super) fn results_path(&self) -> Option<&Path> {
        (!self.summary_only).then_some(&self.output)
    }
}
