//! Tells whether a text is laid out as online judges have it: cases, each of which is a count and that many values.
//!
//! Without a flag, that is so only where the first line is a lone count and the rest fits it exactly.

use super::{
    dialect::Shape,
    frame::{self, JudgeLayout},
    list,
    sample::TextSample,
    sniff::TextLayout,
};
use crate::{
    Result, Setting,
    coins::InputFormat,
    runtime::{
        layout::{Reading, only_reading},
        message::message,
    },
};

/// Lines that fit as cases.
#[derive(Clone, Copy, Default, PartialEq)]
struct Cases {
    start: usize,
    /// The number of cases, if a line above them gives it.
    total: Option<u64>,
    begun: u64,
    ends_with_zero: bool,
    /// Whether values stand on the line of their count, once there have been any.
    has_values_beside: Option<bool>,
    /// Some case has its values on more than one line.
    is_wrapped: bool,
    /// They are not all laid out alike, as a program would write them. Lines of arrays may fit so by chance.
    is_mixed: bool,
}

impl Cases {
    fn has_only(self, number: u64) -> bool {
        self.begun == number || self.ends_with_zero && self.begun - 1 == number
    }
}

impl TextSample<'_> {
    /// The judge's layout, if a lone count on the first line, which the rest fits, makes it certain.
    pub fn certain_judge(self) -> Result<Option<TextLayout>> {
        let is_certain = |cases: &Cases| match cases.total {
            None if cases.has_only(1) => true,
            // Any column of small numbers may fit as several cases.
            _ if self.is_column() => false,
            total => !cases.is_mixed || total.is_some() && self.is_whole,
        };
        self.only_judge(self.judge_fits().filter(|_| self.lone_count().is_some()).filter(is_certain))
    }

    /// Whether a text that is not certain to be a judge's could be one, perhaps with a wrong number of cases.
    pub fn may_be_judge(self) -> bool {
        let are_regular = |cases: Cases| cases.begun > 1 && !cases.is_wrapped && !cases.is_mixed;
        self.count_values(self.first_line()) == 1 && self.judge_fits().next().is_some()
            || self.cases().into_iter().chain(self.cases_under_total()).any(are_regular)
    }

    /// The layout of a text that the user says is a judge's. What does not fit it is told when it is read.
    pub fn stated_judge(self) -> Result<TextLayout> {
        let (Some(true), Some(first)) = (self.header, self.lines().next()) else {
            let unknown = Cases { start: self.start, ..Cases::default() };
            return Ok(self.only_judge(self.judge_fits())?.unwrap_or(self.judge_layout(unknown)));
        };
        let (total, body) = (self.lone_count(), self.below(first));
        if total.is_none() {
            return Self { header: None, ..body }.stated_judge();
        }
        Ok(self.judge_layout(Cases { start: body.start, total, ..body.cases().unwrap_or_default() }))
    }

    /// The layout of the only one of the `fits`, of which mixed ones count only if there are no others.
    fn only_judge(self, fits: impl Iterator<Item = Cases>) -> Result<Option<TextLayout>> {
        let (mixed, alike): (Vec<_>, Vec<_>) = fits.partition(|cases| cases.is_mixed);
        let fits = if alike.is_empty() { mixed } else { alike };
        let option = |header| message!(Setting::From.named(InputFormat::Judge), " ", header);
        let readings = fits.into_iter().map(|cases| match cases.total {
            None => Reading::new("the count of the first array", option(Setting::NoHeader), cases),
            Some(_) => Reading::new("the number of arrays", option(Setting::Header), cases),
        });
        Ok(only_reading(self.subject(), readings)?.map(|cases| self.judge_layout(cases)))
    }

    fn judge_layout(self, cases: Cases) -> TextLayout {
        let has_whole_case = self.is_whole || cases.begun > 1;
        let has_values_below = cases.has_values_beside == Some(false);
        let layout = JudgeLayout {
            on_one_line: has_whole_case && has_values_below && !cases.is_wrapped && !cases.is_mixed,
            may_close_with_zero: cases.total.is_none_or(|total| cases.begun > total),
            total: cases.total,
            mark: self.stated_mark(),
        };
        (Shape::Judge(layout), cases.start)
    }

    /// The ways in which the sample fits: as cases alone, and as cases under their number.
    fn judge_fits(self) -> impl Iterator<Item = Cases> {
        let has_its_total = |cases: &Cases| {
            cases.total.is_some_and(|total| cases.has_only(total) || !self.is_whole && cases.begun < total)
        };
        let under_total = self.cases_under_total().filter(|_| self.job.header != Some(false));
        self.cases().into_iter().chain(under_total.filter(has_its_total))
    }

    pub fn count_values(self, line: &[u8]) -> u64 {
        list::count_values(list::trim(line), self.stated_mark())
    }

    /// The number on the first line, if that has nothing else.
    fn lone_count(self) -> Option<u64> {
        str::from_utf8(list::without_comment(list::trim(self.first_line()))).ok()?.trim_end().parse().ok()
    }

    fn cases_under_total(self) -> Option<Cases> {
        Some(Cases { total: Some(self.lone_count()?), ..self.below(self.lines().next()?).cases()? })
    }

    /// Reads the lines as cases, if they fit as far as the sample goes, and have any values.
    fn cases(self) -> Option<Cases> {
        // A value takes two bytes at least.
        let most_count = self.file_bytes.map_or(u64::MAX, |bytes| bytes / 2);
        let mut cases = Cases { start: self.start, ..Cases::default() };
        let (mut count, mut lacking) = (0, 0);
        for line in self.lines() {
            let mut values = self.count_values(line.text);
            if lacking == 0 && line.is_cut {
                break;
            } else if lacking == 0 {
                count =
                    frame::split_count(list::trim(line.text)).filter(|&(count, _)| count <= most_count)?.0;
                (lacking, values) = (count, values - 1);
                cases.begun += 1;
                cases.ends_with_zero = count == 0;
                cases.is_mixed |=
                    count > 0 && cases.has_values_beside.replace(values > 0) == Some(values == 0);
            } else if lacking < count {
                cases.is_wrapped = true;
                // Lines do not get longer after a first one with a lone value.
                cases.is_mixed |= cases.has_values_beside == Some(true) || count - lacking == 1 && values > 1;
            }
            lacking = lacking.checked_sub(values)?;
        }
        (cases.has_values_beside.is_some() && (lacking == 0 || !self.is_whole)).then_some(cases)
    }
}
