//! The statistics of runs, the tables of sweeps and the reports of benchmarks, as SVG.

mod axis;
mod benchmark;
mod chart;
mod curve;
mod groups;
mod history;
mod means;
mod sweep_history;
mod table;
mod throughput;

use std::path::PathBuf;

use self::{
    benchmark::Benchmark, chart::Chart, history::History, means::Means, sweep_history::SweepHistories,
    table::PlotTable,
};
use crate::{
    Error, Resources, Result, Setting,
    runtime::{
        context::Context,
        display::impl_names,
        guard::Guard,
        io::{Input, Output},
        message::message,
    },
};

/// What the means of a sweep or the rates of a benchmark are drawn against.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum Against {
    /// Whichever of the density, the update rate and the noise has the most values in a sweep, or else the size. For the
    /// statistics of a sweep, the generation; and for a benchmark, the threads.
    #[default]
    Auto,
    /// The density of the soups.
    Density,
    /// The side of the soups, or of a square of their area.
    Size,
    /// The threads of a benchmark's kernels and coins.
    Threads,
    /// The generations in a pass of a benchmark, which gives its roofline.
    Depth,
    /// The probability that a cell follows the rule.
    #[strum(serialize = "update_rate")]
    UpdateRate,
    /// The probability that a cell is flipped.
    Noise,
}
impl_names!(Against, "axis");

/// How the axes of a plot are divided.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum Scale {
    /// Each as suits the curve.
    #[default]
    Auto,
    /// Both linear.
    Linear,
    /// Both logarithmic.
    Log,
}
impl_names!(Scale, "scale");

/// What [`plot`] is to draw.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Plot {
    /// The statistics of a run, the table of a sweep or the report of a benchmark, as a file or `-`.
    pub input: PathBuf,
    /// More files of the same kind, each with lines of its own.
    pub more_inputs: Vec<PathBuf>,
    /// The SVG file, or `-`.
    pub output: PathBuf,
    /// How the axes are divided.
    pub scale: Scale,
    /// The column to draw, by default `population`. A sweep also has `final_density`, and its statistics have
    /// `mean_density` by default. A benchmark has its rates by default, and `speedup` and `efficiency`.
    pub y: String,
    /// For a sweep or a benchmark. The statistics of a run are drawn against the generation.
    pub x: Against,
}

impl Plot {
    /// A plot of the population, with the axes that suit it.
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self {
            input: input.into(),
            more_inputs: vec![],
            output: output.into(),
            scale: Scale::Auto,
            y: "population".into(),
            x: Against::Auto,
        }
    }
}

/// Draws a column of statistics against the generation, its means over a sweep's seeds with their standard errors, or
/// the rates of a benchmark.
pub fn plot(plot: &Plot, resources: &Resources) -> Result<()> {
    super::scene::check_extension(&plot.output, "svg")?;
    let paths = || [&plot.input].into_iter().chain(&plot.more_inputs).map(PathBuf::as_path);
    // It needs no threads, and seldom much memory.
    let cx = &Context::small_if(true, resources, Some(&plot.output))?.guarded_by(Guard::of(paths()));
    let mut output = Output::create(&plot.output, cx)?;
    let mut contents = Contents::default();
    for path in paths() {
        contents.read(Input::open(path, cx)?.into_text()?, plot, cx)?;
    }
    let chart = contents.chart(plot)?;
    let svg = chart.svg().map_err(|cause| Error::input(format!("cannot draw the plot: {cause}")))?;
    output.put(svg.as_bytes())?;
    output.commit()
}

/// What the files hold. Only one kind may be there.
#[derive(Default)]
struct Contents {
    histories: Vec<History>,
    sweep_histories: Option<SweepHistories>,
    means: Option<Means>,
    benchmarks: Vec<Benchmark>,
}

impl Contents {
    fn read(&mut self, mut input: Input, plot: &Plot, cx: &Context) -> Result<()> {
        let column = &plot.y;
        let name = input.name().to_owned();
        if input.peek(64)?.trim_ascii_start().starts_with(b"{") {
            self.benchmarks.push(Benchmark::of_json(input)?);
        } else {
            let table = PlotTable::open(input)?;
            if benchmark::is_of_a_benchmark(&table) {
                self.benchmarks.push(Benchmark::of_table(table, cx)?);
            } else if means::is_of_a_sweep(&table) {
                self.means.get_or_insert_with(|| Means::new(column, cx)).read(table, plot.x, cx)?;
            } else if sweep_history::is_of_sweep_statistics(&table) && plot.x == Against::Auto {
                self.sweep_histories.get_or_insert_with(|| SweepHistories::new(column)).read(table, cx)?;
            } else if sweep_history::is_of_sweep_statistics(&table) {
                let means = self.means.get_or_insert_with(|| Means::new(means::FINAL_DENSITY, cx));
                means.read_last_generations(table, plot, cx)?;
            } else {
                self.histories.push(History::read(table, column, cx)?);
            }
        }
        let kinds = [
            !self.histories.is_empty(),
            self.sweep_histories.is_some(),
            self.means.is_some(),
            !self.benchmarks.is_empty(),
        ];
        if kinds.iter().filter(|&&is_there| is_there).count() > 1 {
            let kinds = "a plot is of benchmarks, of runs or of sweeps";
            return Err(Error::input(format!("{kinds}, and {name} is not of the first file's kind")));
        }
        Ok(())
    }

    fn chart(mut self, plot: &Plot) -> Result<Chart> {
        if !self.benchmarks.is_empty() {
            return throughput::chart(&self.benchmarks, plot);
        }
        if let Some(histories) = self.sweep_histories {
            return Ok(histories.chart(plot.scale));
        }
        match (self.means, plot.x) {
            (_, Against::Threads | Against::Depth) => {
                Err(Error::options(message!(Setting::X.named(plot.x), " is for a benchmark")))
            }
            (Some(means), _) => Ok(means.chart(plot.x, plot.scale)),
            (None, Against::Auto) => Ok(history::chart(&mut self.histories, &plot.y, plot.scale)),
            (None, _) => Err(Error::options(message!(
                Setting::X,
                " is for a sweep's table; statistics are drawn against the generation"
            ))),
        }
    }
}
