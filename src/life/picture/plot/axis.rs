//! An axis of counts or fractions, linear or logarithmic, with round ticks.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};

use super::Scale;
use crate::runtime::display;

/// A logarithmic axis has no 0, so 0 is drawn at this fraction of the finest step.
const ZERO_STANDS_AT: f64 = 0.5;
const MOST_TICKS: usize = 8;
/// A label of three digits takes this part of an axis.
const LEAST_TICK_GAP: f64 = 0.04;
/// Values lie within ten to this power, either way.
pub(super) const MOST_POWER: i32 = 100;

#[derive(Debug, Clone)]
pub(super) struct Axis {
    start: f64,
    end: f64,
    logarithmic: bool,
    /// Ticks are at least ten to this power apart.
    finest_power: i32,
    /// If there are any, they take the place of round ones.
    own_ticks: Vec<f64>,
}

impl Axis {
    /// An axis of counts.
    pub fn new(start: f64, end: f64, scale: Scale) -> Self {
        Self::with_finest_power(start, end, scale, 0)
    }

    /// An axis from `start` to `end` on which all of `values` can be told from 0.
    pub fn for_values(start: f64, end: f64, scale: Scale, values: impl Iterator<Item = f64>) -> Self {
        let (mut all_whole, mut least) = (true, f64::INFINITY);
        for value in values.filter(|&value| value != 0.0) {
            all_whole &= value.fract() == 0.0;
            least = least.min(value.abs());
        }
        if end > start {
            least = least.min((end - start) / MOST_TICKS as f64);
        }
        let finest_power = if all_whole { 0 } else { least.log10().floor() as i32 };
        Self::with_finest_power(start, end, scale, finest_power.clamp(-MOST_POWER, 0))
    }

    /// An axis with room above its values, and which starts at 0 unless it is logarithmic.
    pub fn upright(least: f64, most: f64, scale: Scale, values: impl Iterator<Item = f64>) -> Self {
        match scale == Scale::Log && least >= 0.0 {
            true => Self::for_values(least / 1.25, most * 1.25, scale, values),
            false => Self::for_values((least * 1.06).min(0.0), (most * 1.06).max(0.0), Scale::Linear, values),
        }
    }

    fn with_finest_power(start: f64, end: f64, scale: Scale, finest_power: i32) -> Self {
        let end = end.max(start + 10f64.powi(finest_power)).max(start + start.abs() * 1e-12);
        Self { start, end, logarithmic: scale == Scale::Log && start >= 0.0, finest_power, own_ticks: vec![] }
    }

    /// The same axis with its ticks at these `values`, but for those whose label would run into the next one's.
    pub fn with_ticks_at(mut self, values: impl Iterator<Item = f64>) -> Self {
        let mut ticks = Vec::from_iter(values);
        ticks.sort_by(|one, other| other.total_cmp(one));
        ticks.dedup_by(|tick, kept| self.place(*kept) - self.place(*tick) < LEAST_TICK_GAP);
        ticks.reverse();
        self.own_ticks = ticks;
        self
    }

    /// Where a value lies, from 0 at the start to 1 at the end.
    pub fn place(&self, value: f64) -> f64 {
        let zero = ZERO_STANDS_AT * 10f64.powi(self.finest_power);
        let scaled = |value: f64| if self.logarithmic { value.max(zero).ln() } else { value };
        (scaled(value) - scaled(self.start)) / (scaled(self.end) - scaled(self.start))
    }

    pub fn title(&self, name: &str) -> String {
        if self.logarithmic { format!("{name} (log scale)") } else { name.to_owned() }
    }

    fn ticks(&self) -> Vec<f64> {
        if !self.own_ticks.is_empty() {
            return self.own_ticks.clone();
        }
        let round = |leads: &'static [f64]| {
            (self.finest_power..=MOST_POWER)
                .flat_map(move |power| leads.iter().map(move |lead| lead * 10f64.powi(power)))
        };
        if self.logarithmic && self.end >= 10.0 * self.start {
            let within = |leads| -> Vec<f64> {
                let ticks = [0.0].into_iter().chain(round(leads));
                ticks.filter(|tick| (self.start..=self.end).contains(tick)).collect()
            };
            let mut ticks = within(&[1.0, 2.0, 5.0]);
            if ticks.len() > MOST_TICKS {
                ticks = within(&[1.0]);
            }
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

/// The least and the greatest of some values.
pub(super) fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), value| (least.min(value), most.max(value)))
}

/// `81,920` or `0.25`; or `2e12`, where that is exact and the other is long.
pub(super) fn label(value: f64) -> String {
    if value < 0.0 {
        return format!("-{}", label(-value));
    } else if value.fract() != 0.0 || value > u64::MAX as f64 {
        let value = rounded(value, 10);
        return if (1e-5..1e9).contains(&value) { value.to_string() } else { format!("{value:e}") };
    }
    let short = format!("{value:e}");
    if value >= 1e9 && short.len() <= 7 { short } else { display::count(value as u64) }
}

/// A value to so many significant digits.
pub(super) fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

#[test]
fn fractions_get_ticks_of_their_own() {
    let labels = |start, end, scale| {
        let axis = Axis::for_values(start, end, scale, [start, end].into_iter());
        axis.ticks().into_iter().map(label).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(labels(0.05, 0.75, Scale::Linear), "0.1 0.2 0.3 0.4 0.5 0.6 0.7");
    assert_eq!(labels(0.015, 0.6, Scale::Log), "0.02 0.05 0.1 0.2 0.5");
    assert_eq!(labels(-1.5, 1.2, Scale::Log), "-1.5 -1 -0.5 0 0.5 1");
}

#[test]
fn ticks_are_round_and_few() {
    assert_eq!(Axis::new(0.0, 1103.0, Scale::Linear).ticks(), [0.0, 200.0, 400.0, 600.0, 800.0, 1000.0]);
    assert_eq!(Axis::new(0.0, 20_000.0, Scale::Log).ticks(), [0.0, 1.0, 10.0, 100.0, 1000.0, 10_000.0]);
    assert_eq!(Axis::new(4e5, 9e6, Scale::Log).ticks(), [5e5, 1e6, 2e6, 5e6]);
    assert_eq!(Axis::new(7.0, 7.0, Scale::Linear).ticks(), [7.0, 8.0]);
    assert_eq!([5e5, 2.5e12].map(label), ["500,000", "2.5e12"]);
}

#[test]
fn ticks_at_measured_values_keep_apart() {
    let ticks =
        |end, scale, values: &[f64]| Axis::new(1.0, end, scale).with_ticks_at(values.iter().copied()).ticks();
    assert_eq!(ticks(6.0, Scale::Linear, &[3.0, 1.0, 6.0, 3.0]), [1.0, 3.0, 6.0]);
    let doubling = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0];
    assert_eq!(ticks(128.0, Scale::Log, &doubling), doubling);
    assert_eq!(ticks(128.0, Scale::Linear, &doubling), [2.0, 8.0, 16.0, 32.0, 64.0, 128.0]);
}
