//! A run's statistics as an SVG: population against generation.

mod axis;
mod curve;
mod table;

use std::path::PathBuf;

use plotters::prelude::*;

use self::{
    axis::{Axis, label},
    curve::{CURVE_BYTES, Curve},
    table::Row,
};
use crate::{
    Error, Resources, Result,
    context::Context,
    display::{self, named_enum},
    guard::Guard,
    io::{Input, Output},
};

const SIZE_PIXELS: (u32, u32) = (880, 500);
const INK: RGBColor = RGBColor(0x1f, 0x5f, 0xa8);
const GRID: RGBColor = RGBColor(0xe2, 0xe2, 0xe2);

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
    /// A CSV file with the columns `generation` and `population`, or `-`.
    pub input: PathBuf,
    /// The SVG file, or `-`.
    pub output: PathBuf,
    /// How the axes are divided.
    pub scale: Scale,
}

impl Plot {
    /// A plot with the axes that suit it.
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self { input: input.into(), output: output.into(), scale: Scale::Auto }
    }
}

/// Draws the population in a file of statistics against the generation.
pub fn plot(plot: &Plot, resources: &Resources) -> Result<()> {
    super::picture::check_extension(&plot.output, "svg")?;
    let cx = &Context::new(resources, Some(&plot.output))?.guarded_by(Guard::of([&*plot.input]));
    let _lease = cx.memory.lease(CURVE_BYTES, "the curve")?;
    let input = Input::open(&plot.input, cx)?;
    let name = input.name().to_owned();
    let mut output = Output::create(&plot.output, cx)?;
    let mut curve = Curve::default();
    table::read(input, |row| curve.add(row), cx)?;
    let (first, last) =
        curve.sort().ok_or_else(|| Error::input(format!("{name} has no rows under its header")))?;
    let svg = draw(curve, first, last, plot.scale);
    output.put(svg.map_err(|cause| Error::input(format!("cannot draw {name}: {cause}")))?.as_bytes())?;
    output.commit()
}

fn draw(mut curve: Curve, first: Row, last: Row, scale: Scale) -> Result<String, Box<dyn std::error::Error>> {
    let (least, most) = curve.extremes(last.generation);
    let (x_scale, y_scale) = match scale {
        Scale::Auto if !curve.suits_logarithmic_time(first.generation, last.generation) => {
            (Scale::Linear, Scale::Linear)
        }
        Scale::Auto if least > 0.0 && most >= 10.0 * least => (Scale::Log, Scale::Log),
        Scale::Auto => (Scale::Log, Scale::Linear),
        chosen => (chosen, chosen),
    };
    let x_axis = Axis::new(first.generation, last.generation, x_scale);
    let (bottom, top) = if y_scale == Scale::Log { (least / 1.25, most * 1.25) } else { (0.0, most * 1.06) };
    let y_axis = Axis::new(bottom, top, y_scale);
    curve.thin(|generation| (x_axis.place(generation) * f64::from(SIZE_PIXELS.0)) as u32);

    let density =
        last.density.map_or(String::new(), |density| format!(" (density {})", significant(density)));
    let [population, generation] =
        [last.population, last.generation].map(|count| display::count(count as u64));
    let caption = format!("Population {population} at generation {generation}{density}");
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, SIZE_PIXELS).into_drawing_area();
        page.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&page)
            .caption(caption, ("sans-serif", 22))
            .margin(16)
            .margin_right(48)
            .x_label_area_size(52)
            .y_label_area_size(if most < 1e7 { 104 } else { 124 })
            .build_cartesian_2d(x_axis, y_axis)?;
        chart
            .configure_mesh()
            .bold_line_style(GRID)
            .label_style(("sans-serif", 16))
            .x_label_formatter(&|&value| label(value))
            .y_label_formatter(&|&value| label(value))
            .x_desc(x_axis.title("generation"))
            .y_desc(y_axis.title("population"))
            .draw()?;
        chart.draw_series(LineSeries::new(curve.points(), INK.stroke_width(2)))?;
        chart.draw_series([Circle::new((last.generation, last.population), 3, INK.filled())])?;
        page.present()?;
    }
    Ok(svg)
}

/// A density to three significant digits.
fn significant(density: f64) -> String {
    format!("{density:.2e}").parse().unwrap_or(density).to_string()
}
