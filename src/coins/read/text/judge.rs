//! Tells whether a text is laid out as online judges have it: a count, and then that many values.

use super::{
    frame::{self, JudgeLayout},
    sample::Sample,
};

/// A text that goes on after the sample must show this many whole cases, or the start of one long one.
const LEAST_CASES: u64 = 3;

/// A way in which a sample is in a judge's layout.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub layout: JudgeLayout,
    /// Where the first case starts, which is 0 unless the number of cases comes before it.
    pub start: usize,
    /// Whether a sample that is not the whole text shows enough to go by.
    pub is_sure: bool,
}

/// What lines are like when they are read as cases.
#[derive(Default)]
struct Cases {
    whole: u64,
    values: u64,
    last_count: u64,
    /// The values that the last case still lacks where the sample ends.
    lacking: u64,
    /// Some case has its values elsewhere than alone on the line after its count.
    is_wrapped: bool,
    has_long_lines: bool,
}

impl Sample<'_> {
    /// The ways in which the sample fits, the likeliest first.
    pub fn judge_fits(self) -> Vec<Fit> {
        let mut fits = Vec::from_iter(self.cases(0).map(|cases| self.fit(&cases, 0, None)));
        let mut lines = self.lines();
        if let (Some(total), Some((start, _)), Some(cases)) = (self.lone_count(), lines.nth(1), self.cases(1))
        {
            let has_closing_zero = cases.last_count == 0 && cases.whole.checked_sub(1) == Some(total);
            if cases.whole == total || has_closing_zero || cases.whole < total && !self.is_whole {
                fits.push(self.fit(&cases, start, Some(total)));
            }
        }
        fits.sort_by_key(|fit| !fit.layout.on_one_line);
        fits
    }

    fn fit(self, cases: &Cases, start: usize, total: Option<u64>) -> Fit {
        let layout = JudgeLayout {
            on_one_line: !cases.is_wrapped && (self.is_whole || cases.whole > 1),
            may_close_with_zero: total.is_none_or(|total| cases.whole > total),
        };
        // Any column of small numbers fits, up to its last few.
        let has_many_cases = cases.whole >= LEAST_CASES && cases.has_long_lines;
        let is_one_long_case = cases.whole == 0 && self.could_hold(cases.last_count, cases.values);
        Fit {
            layout,
            start,
            is_sure: self.is_whole || !cases.is_wrapped || has_many_cases || is_one_long_case,
        }
    }

    /// Whether the file has about the length of `count` values, of which the sample shows `shown`.
    fn could_hold(self, count: u64, shown: u64) -> bool {
        let expected_bytes = count as f64 * self.text.len() as f64 / shown as f64;
        self.file_bytes.is_some_and(|bytes| (0.8..1.25).contains(&(bytes as f64 / expected_bytes)))
    }

    /// The number on the first line, if that has nothing else and it can be a count.
    pub fn lone_count(self) -> Option<u64> {
        let (count, more) = frame::split_count(self.lines().next()?.1)?;
        more.trim_ascii().is_empty().then_some(count)
    }

    /// Whether there are several lines, each of which starts with the number of its other values.
    pub fn has_counts_in_lines(self) -> bool {
        let mut lines = self.lines().filter(|&line| !self.is_cut(line));
        let own_count = |line: &[u8]| {
            frame::split_count(line)
                .filter(|(count, values)| frame::count_values(values) == *count)
                .map(|(count, _)| count)
        };
        lines.clone().nth(1).is_some()
            && lines.clone().all(|(_, line)| own_count(line).is_some())
            && lines.any(|(_, line)| own_count(line) > Some(0))
    }

    /// Reads the lines after the first `skipped` as cases, if they fit and have any values.
    fn cases(self, skipped: usize) -> Option<Cases> {
        let mut cases = Cases::default();
        for placed @ (_, line) in self.lines().skip(skipped) {
            let mut found = frame::count_values(line);
            cases.has_long_lines |= found > 1;
            if cases.lacking == 0 {
                if self.is_cut(placed) {
                    break;
                }
                cases.last_count = frame::split_count(line)?.0;
                cases.lacking = cases.last_count;
                found -= 1;
                cases.is_wrapped |= found > 0;
            } else {
                cases.is_wrapped |= found < cases.lacking && !self.is_cut(placed);
            }
            cases.lacking = cases.lacking.checked_sub(found)?;
            cases.values += found;
            cases.whole += u64::from(cases.lacking == 0);
        }
        (cases.values > 0 && (cases.lacking == 0 || !self.is_whole)).then_some(cases)
    }
}
