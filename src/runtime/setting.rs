//! The options that a [`Message`](crate::Message) can mention, and their values.
//!
//! To add one, add a variant and its name in Rust. The command makes a flag of the variant's name, and Python offers
//! only what its own list has.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::runtime::display;

/// An option of a job, or another job, that an error or a warning can mention.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Setting {
    // Any job
    /// The most threads.
    Threads,
    /// The bound on memory.
    Memory,
    /// How files are read.
    Io,
    /// The instruction set.
    Kernel,
    /// The folder for what does not fit in memory.
    Scratch,
    /// Sharing the job among ranks.
    Mpi,
    /// The output file.
    Output,
    /// The format of the input.
    From,
    /// The format of the output.
    To,
    /// How hard an output is compressed.
    Level,
    /// The seed, or the first of several.
    Seed,

    // Boards
    /// The rule of a board.
    Rule,
    /// What lies beyond a board.
    Edges,
    /// The size of a board.
    Size,
    /// Where the input lies on its board.
    At,
    /// The symbol of a live cell.
    Alive,
    /// The rectangle that is read or drawn.
    Crop,
    /// Accepting a board that has been edited.
    IgnoreChecksum,
    /// A soup as the input.
    Random,
    /// The share of a soup's cells that live.
    Density,
    /// The probability that a cell follows the rule.
    UpdateRate,
    /// The probability that a cell is flipped.
    Noise,
    /// The seed of the update rate and the noise.
    NoiseSeed,
    /// How many generations a board advances by.
    Generations,
    /// The generation that a board advances to.
    Until,
    /// Stopping once the whole board repeats.
    UntilStable,
    /// Stopping once the board has settled.
    UntilSettled,
    /// The longest period that is looked for.
    MaxPeriod,
    /// Updating the input where it lies.
    InPlace,
    /// The time between checkpoints.
    CheckpointEvery,
    /// Going on with an unfinished job.
    Resume,
    /// The time after which a run is saved and stopped.
    TimeLimit,
    /// How a board is advanced.
    Algorithm,
    /// The generations in a pass.
    Depth,
    /// The file of statistics.
    Stats,
    /// The generations that get a row of statistics.
    StatsEvery,
    /// The files of frames.
    Frames,
    /// The longest side of a picture.
    MaxSide,
    /// The frames that an animation shows in a second.
    Fps,
    /// The side of the squares whose cells are counted.
    Block,
    /// The file for the census of the final boards.
    Census,
    /// The number of seeds in a sweep.
    Seeds,
    /// How far a sweep advances each soup.
    SweepGenerations,
    /// The number of soups in a search.
    Soups,
    /// The number of a search's first soup.
    First,
    /// The symmetry of a search's soups.
    Symmetry,
    /// The file of a search's own soups.
    Patterns,
    /// Filling a board with copies of a pattern.
    Tile,
    /// The horizontal axis of a plot.
    X,
    /// The column that is plotted.
    Y,

    // Coins
    /// How coins are solved.
    Method,
    /// Writing a best line of play.
    Moves,
    /// Writing the best first move.
    FirstMove,
    /// Writing the length and the coins of each array.
    WithCoins,
    /// Writing only the results of one winner.
    Only,
    /// The columns that results are checked against.
    Check,
    /// What the results are counted by.
    By,
    /// Counting a draw as a win.
    DrawWins,
    /// Counting the results, and writing none.
    Summary,
    /// The decimal places of Parquet totals.
    Decimals,
    /// Taking the first line as a header.
    Header,
    /// Taking the first line as an array.
    NoHeader,
    /// The mark that separates thousands.
    Thousands,
    /// Reading every column as coins.
    AllColumns,
    /// The column that holds whole arrays.
    Column,
    /// The column of ids.
    Id,
    /// The columns that are copied to the results.
    Keep,
    /// Keeping the types of the copied columns.
    KeepTypes,
    /// The columns that are left out.
    Exclude,
    /// The number of random arrays.
    Arrays,
    /// The lengths of random arrays.
    Length,
    /// The values of random coins.
    Values,

    // Other jobs that a message may point to
    /// The word for what the user has just run, as in "repeat the command" or "repeat the call".
    ThisCall,
    /// The job that advances a board.
    Run,
    /// A run in place. Its value is the name of the board's file.
    RunInPlace,
    /// A run that writes frames.
    RunFrames,
    /// A run that writes statistics.
    RunStats,
    /// A sweep that writes its rows.
    SweepOutput,
    /// Saving a simulation in a format that is named.
    SaveAs,
    /// The job that compares two boards.
    Diff,
    /// The job that puts one board on another.
    Paste,
    /// The job that draws a board.
    Render,
    /// A job that cuts a rectangle out of a board.
    ConvertCrop,
    /// A census that looks for longer periods.
    CensusMaxPeriod,
    /// The benchmark, which only the command has.
    Bench,
    /// The benchmark, with its report as JSON.
    BenchJson,
    /// The benchmark of boards.
    BenchBoards,
}

impl Setting {
    /// Every setting.
    pub const ALL: &'static [Self] = Self::VARIANTS;

    /// The name of the variant in snake case, such as `max_side`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The setting with a value.
    pub(crate) fn with(self, value: impl Into<Value>) -> Mention {
        Mention { setting: self, value: Some(value.into()) }
    }

    /// The setting with a value that is text, such as the name of a format or a rule.
    pub(crate) fn named(self, text: impl Display) -> Mention {
        self.with(Value::Text(text.to_string()))
    }

    /// The setting with what stands for a value of the user's choice, such as `WxH`.
    pub(crate) fn placeholder(self, text: &str) -> Mention {
        self.with(Value::Placeholder(text.into()))
    }

    /// A field that several jobs have goes without the name of a struct.
    fn rust_name(self) -> &'static str {
        match self {
            Self::Threads => "Resources::threads",
            Self::Memory => "Resources::memory_bytes",
            Self::Io => "Resources::io",
            Self::Kernel => "Resources::kernel",
            Self::Scratch => "Resources::scratch",
            Self::Mpi => "Cluster::share",
            Self::Output => "output",
            Self::From => "from",
            Self::To => "to",
            Self::Level => "Resources::compression_level",
            Self::Seed => "seed",
            Self::Rule => "rule",
            Self::Edges => "edges",
            Self::Size => "BoardInput::size",
            Self::At => "BoardInput::at",
            Self::Alive => "BoardInput::alive",
            Self::Crop => "crop",
            Self::IgnoreChecksum => "BoardInput::ignore_checksum",
            Self::Random => "BoardInput::soup",
            Self::Density => "density",
            Self::UpdateRate => "update_rate",
            Self::Noise => "noise",
            Self::NoiseSeed => "noise_seed",
            Self::Generations => "Goal::Generations",
            Self::Until => "Goal::Until",
            Self::UntilStable => "Job::max_period",
            Self::UntilSettled => "until_settled",
            Self::MaxPeriod => "max_period",
            Self::InPlace => "Job::in_place",
            Self::CheckpointEvery => "Job::checkpoint_every",
            Self::Resume => "resume",
            Self::TimeLimit => "Job::time_limit",
            Self::Algorithm => "Job::algorithm",
            Self::Depth => "Job::depth",
            Self::Stats => "stats",
            Self::StatsEvery => "stats_every",
            Self::Frames => "Job::frames",
            Self::MaxSide => "max_side",
            Self::Fps => "fps",
            Self::Block => "Blocks::side",
            Self::Census => "census",
            Self::Seeds => "Sweep::seeds",
            Self::SweepGenerations => "Sweep::generations",
            Self::Soups => "Search::soups",
            Self::First => "Search::first",
            Self::Symmetry => "Search::symmetry",
            Self::Patterns => "Search::patterns",
            Self::Tile => "Paste::tile",
            Self::X => "Plot::x",
            Self::Y => "Plot::y",
            Self::Method => "Solve::method",
            Self::Moves => "Solve::moves",
            Self::FirstMove => "Solve::first_move",
            Self::WithCoins => "Solve::with_coins",
            Self::Only => "Solve::only",
            Self::Check => "Solve::checks",
            Self::By => "Solve::by",
            Self::DrawWins => "Solve::draw_wins",
            Self::Summary => "Solve::summary_only",
            Self::Decimals => "Solve::decimals",
            Self::Header => "Solve::header = Some(true)",
            Self::NoHeader => "Solve::header = Some(false)",
            Self::Thousands => "Solve::thousands",
            Self::AllColumns => "all_columns",
            Self::Column => "column",
            Self::Id => "Solve::id",
            Self::Keep => "Solve::keep",
            Self::KeepTypes => "Solve::keep_types",
            Self::Exclude => "exclude",
            Self::Arrays => "Random::arrays",
            Self::Length => "Random::length",
            Self::Values => "Random::values",
            Self::ThisCall => "call",
            Self::Run => "life::run",
            Self::RunInPlace => "Job::in_place",
            Self::RunFrames => "Job::frames",
            Self::RunStats => "Job::stats",
            Self::SweepOutput => "Sweep::output",
            Self::SaveAs => "Simulation::save_as",
            Self::Diff => "life::diff",
            Self::Paste => "life::paste",
            Self::Render => "life::render",
            Self::ConvertCrop => "BoardInput::crop",
            Self::CensusMaxPeriod => "CensusJob::max_period",
            Self::Bench => "gigalife bench",
            Self::BenchJson => "gigalife bench",
            Self::BenchBoards => "gigalife bench",
        }
    }
}

/// A setting as a message mentions it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mention {
    /// Which one.
    pub setting: Setting,
    /// The value that it has, or should have.
    pub value: Option<Value>,
}

impl Mention {
    pub(crate) fn in_rust(&self) -> String {
        let name = self.setting.rust_name();
        match (self.setting, &self.value) {
            (Setting::ThisCall, _) => name.into(),
            (Setting::RunInPlace, Some(file)) => format!("`{name}` on {file}"),
            (_, None | Some(Value::Placeholder(_))) => format!("`{name}`"),
            (_, Some(Value::Mebibytes(count))) => format!("`{name}` = {count} << 20"),
            (_, Some(Value::Symbol(symbol))) => format!("`{name}` = {symbol:?}"),
            (_, Some(value)) => format!("`{name}` = {value}"),
        }
    }
}

/// The value of a setting. It displays itself as plain text, such as `35M` or `640x480`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// A name, a rule or a path.
    Text(String),
    /// A whole number.
    Number(u64),
    /// A number with a fraction, as it is written.
    Decimal(String),
    /// One character.
    Symbol(char),
    /// An amount of memory, which is shown rounded.
    Bytes(u64),
    /// An amount of memory, which is shown exactly.
    Mebibytes(u64),
    /// A width and a height.
    Size(u64, u64),
    /// The x and y of a rectangle's top-left cell, its width and its height.
    Rect(i64, i64, u64, u64),
    /// What stands for a value of the user's choice, such as `WxH` or `FILE`.
    Placeholder(String),
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) | Self::Decimal(text) | Self::Placeholder(text) => write!(out, "{text}"),
            Self::Number(number) => write!(out, "{number}"),
            Self::Symbol(symbol) => write!(out, "{symbol}"),
            Self::Bytes(bytes) => {
                write!(out, "{}", display::size(*bytes).replace(".00", "").replace(' ', ""))
            }
            Self::Mebibytes(count) => write!(out, "{count}M"),
            Self::Size(width, height) => write!(out, "{width}x{height}"),
            Self::Rect(x, y, width, height) => write!(out, "{x},{y},{width}x{height}"),
        }
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Decimal(number.to_string())
    }
}

impl From<char> for Value {
    fn from(symbol: char) -> Self {
        Self::Symbol(symbol)
    }
}
