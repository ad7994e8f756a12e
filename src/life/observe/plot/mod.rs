//! The statistics of runs and the tables of sweeps, as SVG.

mod axis;
mod chart;
mod curve;
mod history;
mod means;
mod table;

use std::path::PathBuf;

use self::{history::History, means::Means, table::Table};
use crate::{
    Error, Resources, Result,
    context::Context,
    display::named_enum,
    guard::Guard,
    io::{Input, Output},
};

named_enum! {
    /// What the means of a sweep are drawn against.
    #[derive(Default)]
    pub enum Against as "axis" {
        /// The size, if the sweep has several sizes and one density; else the density.
        #[default]
        Auto = "auto",
        /// The density of the soups.
        Density = "density",
        /// The side of the soups, or of a square of their area.
        Size = "size",
    }
}

named_enum! {
    /// How the axes of a plot are divided.
    #[derive(Default)]
    pub enum Scale as "scale" {
        /// Each as suits the curve.
        #[default]
        Auto = "auto",
        /// Both linear.
        Linear = "linear",
        /// Both logarithmic.
        Log = "log",
    }
}

/// What [`plot`] is to draw.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Plot {
    /// The statistics of a run or the table of a sweep, as a CSV file or `-`.
    pub input: PathBuf,
    /// More files of the same kind, each with lines of its own.
    pub more_inputs: Vec<PathBuf>,
    /// The SVG file, or `-`.
    pub output: PathBuf,
    /// How the axes are divided.
    pub scale: Scale,
    /// The column to draw, by default `population`. A sweep also has `final_density`.
    pub y: String,
    /// For a sweep alone. Statistics are drawn against the generation.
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

/// Draws a column of statistics against the generation, or its means over a sweep's seeds with their standard errors.
pub fn plot(plot: &Plot, resources: &Resources) -> Result<()> {
    super::picture::check_extension(&plot.output, "svg")?;
    let paths = || [&plot.input].into_iter().chain(&plot.more_inputs).map(PathBuf::as_path);
    let cx = &Context::new(resources, Some(&plot.output))?.guarded_by(Guard::of(paths()));
    let mut output = Output::create(&plot.output, cx)?;
    let mut histories = vec![];
    let mut means = None;
    for path in paths() {
        let table = Table::open(Input::open(path, cx)?)?;
        match means::is_of_a_sweep(&table) {
            true if histories.is_empty() => {
                means.get_or_insert_with(|| Means::new(&plot.y, cx)).read(table, cx)?
            }
            false if means.is_none() => histories.push(History::read(table, &plot.y, cx)?),
            _ => {
                let name = table.name();
                return Err(Error::input(format!(
                    "a plot is of runs or of sweeps, and {name} is not of the first file's kind"
                )));
            }
        }
    }
    let chart = match means {
        Some(means) => means.chart(plot.x, plot.scale),
        None if plot.x == Against::Auto => history::chart(&mut histories, &plot.y, plot.scale),
        None => {
            return Err(Error::options(
                "--x is for a sweep's table; statistics are drawn against the generation",
            ));
        }
    };
    let svg = chart.svg().map_err(|cause| Error::input(format!("cannot draw the plot: {cause}")))?;
    output.put(svg.as_bytes())?;
    output.commit()
}
