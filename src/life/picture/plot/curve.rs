//! A curve of any number of rows in a fixed amount of memory, and the axes that suit it.

use super::{
    Scale,
    axis::{Axis, extremes},
};

/// With more rows than this, the curve is thinned.
const MOST_ROWS: usize = 32_000;
pub(super) const CURVE_BYTES: u64 = 2 * (MOST_ROWS * size_of::<CurvePoint>()) as u64;
/// While it is not known which axis will be drawn, the curve keeps this many steps of both.
const STEPS: f64 = 2000.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct CurvePoint {
    pub generation: f64,
    pub value: f64,
    pub density: Option<f64>,
}

#[derive(Default)]
pub(super) struct Curve {
    rows: Vec<CurvePoint>,
}

impl Curve {
    pub fn add(&mut self, row: CurvePoint) {
        self.rows.push(row);
        if self.rows.len() >= MOST_ROWS {
            let (first, last) =
                self.sort().map_or((0.0, 0.0), |(first, last)| (first.generation, last.generation));
            let axes = [Scale::Linear, Scale::Log].map(|scale| Axis::new(first, last, scale));
            self.thin(|generation| axes.each_ref().map(|axis| (axis.place(generation) * STEPS) as u32));
        }
    }

    /// Sorts by generation, and gives the first and the last row.
    pub fn sort(&mut self) -> Option<(CurvePoint, CurvePoint)> {
        self.rows.sort_by(|one, other| one.generation.total_cmp(&other.generation));
        Some((*self.rows.first()?, *self.rows.last()?))
    }

    /// Of the rows in one step, keeps the first, the last, the lowest and the highest, so no peak is lost.
    pub fn thin<T: PartialEq>(&mut self, step_of: impl Fn(f64) -> T) {
        let (mut start, mut kept) = (0, 0);
        while let Some(row) = self.rows.get(start) {
            let step = step_of(row.generation);
            let rest = &self.rows[start..];
            let is_in_step = |row: &CurvePoint| step_of(row.generation) == step;
            // Most steps have few rows, so the search for its end starts near.
            let mut reach = 4;
            while rest.get(reach).is_some_and(is_in_step) {
                reach *= 4;
            }
            let end = start + rest[..reach.min(rest.len())].partition_point(is_in_step).max(1);
            let by_value =
                |&one: &usize, &other: &usize| self.rows[one].value.total_cmp(&self.rows[other].value);
            let [lowest, highest] = [(start..end).min_by(by_value), (start..end).max_by(by_value)];
            let mut keep = [start, lowest.unwrap_or(start), highest.unwrap_or(start), end - 1];
            keep.sort_unstable();
            for same in keep.chunk_by(usize::eq) {
                self.rows[kept] = self.rows[same[0]];
                kept += 1;
            }
            start = end;
        }
        self.rows.truncate(kept);
    }

    /// Gives back the memory that more rows would have taken, and says how much is left.
    pub fn shrink(&mut self) -> u64 {
        self.rows.shrink_to_fit();
        self.bytes()
    }

    pub fn bytes(&self) -> u64 {
        (self.rows.capacity() * size_of::<CurvePoint>()) as u64
    }

    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.rows.iter().map(|row| (row.generation, row.value))
    }

    /// The least and the greatest value up to a generation.
    pub fn extremes(&self, until: f64) -> (f64, f64) {
        extremes(self.points().take_while(|point| point.0 <= until).map(|point| point.1))
    }

    /// Whether most of the change comes in the first twentieth of the run, as in a soup's decay, so that a linear axis
    /// would hide it.
    pub fn suits_logarithmic_time(&self, first: f64, last: f64) -> bool {
        let [early, all] = [first + (last - first) / 20.0, last]
            .map(|until| self.extremes(until))
            .map(|(least, most)| most - least);
        last >= 100.0 * first.max(1.0) && early > 0.75 * all
    }
}

#[test]
fn a_long_curve_keeps_its_ends_and_its_peaks() {
    let mut curve = Curve::default();
    for generation in (0..300_000).map(f64::from) {
        let value = if generation == 123_456.0 { 9e6 } else { 1000.0 + generation % 7.0 };
        curve.add(CurvePoint { generation, value, density: None });
    }
    let (first, last) = curve.sort().unwrap();
    assert!(curve.rows.len() < MOST_ROWS && (first.generation, last.generation) == (0.0, 299_999.0));
    assert!(curve.points().any(|point| point == (123_456.0, 9e6)));
    assert_eq!(curve.points().take_while(|point| point.0 < 100.0).count(), 100);
}
