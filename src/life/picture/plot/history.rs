//! The statistics of runs: a column against the generation, with a line for each file.
//!
//! By default the generations are logarithmic if they span a factor of 100, and three quarters of the values' range
//! falls in the first twentieth of the run. The values are then logarithmic too, if they span a factor of 10.

use super::{
    Scale,
    axis::{Axis, label, rounded},
    chart::{Chart, ChartLine, Dot, SIZE_PIXELS, capitalised},
    curve::{CURVE_BYTES, Curve, CurvePoint},
    table::{self, PlotTable},
};
use crate::{
    Error, Result,
    runtime::{context::Context, display, memory::Lease},
};

/// The memory that a line of a chart takes, as points and as SVG.
pub(super) const LINE_BYTES: u64 = 4 * SIZE_PIXELS.0 as u64 * 48;

pub(super) struct History {
    name: String,
    curve: Curve,
    first: CurvePoint,
    last: CurvePoint,
    _lease: Lease,
}

impl History {
    pub fn read(mut table: PlotTable, column_name: &str, cx: &Context) -> Result<Self> {
        let mut lease = cx.memory.lease(CURVE_BYTES + LINE_BYTES, "the curves")?;
        let name = table.name().to_owned();
        let generation = table.need("generation")?;
        let column = table.need(column_name)?;
        let density = table.find("density").filter(|_| column_name.eq_ignore_ascii_case("population"));
        let mut curve = Curve::default();
        let mut has_rows = false;
        let add = |row: &table::TableRow| {
            has_rows = true;
            let generation = row.number(generation)?;
            if let Some(value) = row.number_if_any(column)? {
                curve.add(CurvePoint {
                    generation,
                    value,
                    density: density.and_then(|column| row.fraction(column)),
                });
            }
            Ok(())
        };
        table.each_row(add, cx)?;
        lease.resize(curve.shrink() + LINE_BYTES, "the curves")?;
        Self::of(name.clone(), curve, lease).ok_or_else(|| match has_rows {
            true => Error::input(format!("the column {column_name:?} of {name} is empty")),
            false => Error::input(format!("{name} has no rows under its header")),
        })
    }

    /// `None` if the curve has no points.
    pub fn of(name: String, mut curve: Curve, lease: Lease) -> Option<Self> {
        let (first, last) = curve.sort()?;
        Some(Self { name, curve, first, last, _lease: lease })
    }
}

pub(super) fn chart(histories: &mut [History], column_name: &str, scale: Scale) -> Chart {
    let (mut first, mut last) = (f64::INFINITY, 0f64);
    let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
    for history in &*histories {
        first = first.min(history.first.generation);
        last = last.max(history.last.generation);
        let extremes = history.curve.extremes(history.last.generation);
        least = least.min(extremes.0);
        most = most.max(extremes.1);
    }
    let suits_log = |history: &History| history.curve.suits_logarithmic_time(first, last);
    let (x_scale, y_scale) = match scale {
        Scale::Auto if !histories.iter().any(suits_log) => (Scale::Linear, Scale::Linear),
        Scale::Auto if least > 0.0 && most >= 10.0 * least => (Scale::Log, Scale::Log),
        Scale::Auto => (Scale::Log, Scale::Linear),
        chosen => (chosen, chosen),
    };
    let x_axis = Axis::new(first, last, x_scale);
    let values = histories.iter().flat_map(|history| history.curve.points().map(|point| point.1));
    let y_axis = Axis::upright(least, most, y_scale, values);
    let caption = match &*histories {
        [History { last, .. }] => {
            let density =
                last.density.map_or(String::new(), |density| format!(" (density {})", rounded(density, 3)));
            let generation = display::count(last.generation as u64);
            let value = match last.value.fract() == 0.0 && (0.0..=u64::MAX as f64).contains(&last.value) {
                true => display::count(last.value as u64),
                false => label(rounded(last.value, 4)),
            };
            format!("{} {value} at generation {generation}{density}", capitalised(column_name))
        }
        _ => format!("{} of {} runs", capitalised(column_name), histories.len()),
    };
    let line_of = |History { name, curve, last, .. }: &mut History| {
        curve.thin(|generation| (x_axis.place(generation) * f64::from(SIZE_PIXELS.0)) as u32);
        let end = Dot { x: last.generation, y: last.value, error: None, is_hollow: false };
        ChartLine { name: name.clone(), points: curve.points().collect(), dots: vec![end] }
    };
    let lines = histories.iter_mut().map(line_of).collect();
    Chart { caption, notes: vec![], x: (x_axis, "generation".into()), y: (y_axis, column_name.into()), lines }
}
