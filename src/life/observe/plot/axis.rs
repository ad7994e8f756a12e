//! An axis of counts, linear or logarithmic, with round ticks.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};

use super::Scale;
use crate::display;

/// A logarithmic axis has no 0, so generation 0 stands where this would.
const ZERO_STANDS_AT: f64 = 0.5;
const MOST_TICKS: usize = 8;

#[derive(Debug, Clone, Copy)]
pub(super) struct Axis {
    start: f64,
    end: f64,
    logarithmic: bool,
}

impl Axis {
    pub fn new(start: f64, end: f64, scale: Scale) -> Self {
        let end = end.max(start + 1.0).max(start * (1.0 + 1e-12));
        Self { start, end, logarithmic: scale == Scale::Log }
    }

    /// Where a value lies, from 0 at the start to 1 at the end.
    pub fn place(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.logarithmic { value.max(ZERO_STANDS_AT).ln() } else { value };
        (scaled(value) - scaled(self.start)) / (scaled(self.end) - scaled(self.start))
    }

    pub fn title(&self, name: &str) -> String {
        if self.logarithmic { format!("{name} (log scale)") } else { name.to_owned() }
    }

    fn ticks(&self) -> Vec<f64> {
        let round = |leads: &'static [f64]| {
            (0..20).flat_map(move |power| leads.iter().map(move |lead| lead * 10f64.powi(power)))
        };
        if self.logarithmic && self.end >= 10.0 * self.start {
            let within = |leads| -> Vec<f64> {
                let ticks = [0.0].into_iter().chain(round(leads));
                ticks.filter(|tick| (self.start..=self.end).contains(tick)).collect()
            };
            let ticks = Some(within(&[1.0, 2.0, 5.0])).filter(|ticks| ticks.len() <= MOST_TICKS);
            let ticks = ticks.unwrap_or_else(|| within(&[1.0]));
            return ticks.iter().copied().step_by(ticks.len().div_ceil(MOST_TICKS).max(1)).collect();
        }
        // Long labels need more space.
        let most = if self.end < 1e9 { MOST_TICKS } else { MOST_TICKS / 2 };
        let step = round(&[1.0, 2.0, 5.0])
            .find(|step| (self.end - self.start) / step <= most as f64)
            .unwrap_or(self.end);
        let first = (self.start / step).ceil();
        (0..=most).map(|index| (first + index as f64) * step).take_while(|&tick| tick <= self.end).collect()
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.place(*value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { vec![] } else { self.ticks() }
    }

    fn range(&self) -> Range<f64> {
        self.start..self.end
    }
}

/// `81,920`, or `2e12` where that is exact and the other is long.
pub(super) fn label(value: f64) -> String {
    let short = format!("{value:e}");
    if value >= 1e9 && short.len() <= 7 { short } else { display::count(value as u64) }
}

#[test]
fn ticks_are_round_and_few() {
    assert_eq!(Axis::new(0.0, 1103.0, Scale::Linear).ticks(), [0.0, 200.0, 400.0, 600.0, 800.0, 1000.0]);
    assert_eq!(Axis::new(0.0, 20_000.0, Scale::Log).ticks(), [0.0, 1.0, 10.0, 100.0, 1000.0, 10_000.0]);
    assert_eq!(Axis::new(4e5, 9e6, Scale::Log).ticks(), [5e5, 1e6, 2e6, 5e6]);
    assert_eq!(Axis::new(7.0, 7.0, Scale::Linear).ticks(), [7.0, 8.0]);
    assert_eq!([5e5, 2.5e12].map(label), ["500,000", "2.5e12"]);
}
