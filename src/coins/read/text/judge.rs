//! Tells whether a text is laid out as online judges have it: a count, and then that many values.

use super::{
    dialect::Shape,
    frame::{self, JudgeLayout},
    list,
    sample::Sample,
    sniff::Layout,
};
use crate::{
    Result, Setting,
    coins::InputFormat,
    runtime::{
        layout::{Reading, only_reading},
        message::message,
    },
};

/// Lines that fit as cases, each of which is a count and its values.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Cases {
    start: usize,
    /// The number of cases, if a line above them gives it.
    total: Option<u64>,
    begun: u64,
    ends_with_zero: bool,
    has_lone_counts: bool,
    has_counts_beside_values: bool,
    /// Some case has its values on more than one line.
    is_wrapped: bool,
    /// Some case has one value on its first line, and several on the next.
    is_uneven: bool,
}

impl Cases {
    /// Whether all are laid out alike, as a program writes them. Lines of arrays seldom fit so by chance.
    fn are_alike(self) -> bool {
        if self.has_counts_beside_values {
            !self.has_lone_counts && !self.is_wrapped
        } else {
            !self.is_uneven
        }
    }

    fn has_only(self, number: u64) -> bool {
        self.begun == number || self.ends_with_zero && self.begun - 1 == number
    }
}

impl Sample<'_> {
    /// The judge's layout, if a lone count on the first line, which the rest fits, makes it certain.
    pub fn certain_judge(self) -> Result<Option<Layout>> {
        let is_column = self.is_column();
        let is_certain = |cases: &Cases| match cases.total {
            None if cases.has_only(1) => true,
            // Any column of small numbers may fit as several cases.
            _ if is_column => false,
            total => cases.are_alike() || total.is_some() && self.is_whole,
        };
        let fits = self.judge_fits().filter(|_| self.lone_count().is_some()).filter(is_certain);
        Ok(self.only_cases(fits)?.map(|cases| self.judge_layout(cases)))
    }

    /// Whether a text that is not certain to be a judge's could be one.
    pub fn may_be_judge(self) -> bool {
        let starts_with_one_value = self.lines().next().is_some_and(|(_, line)| self.count_values(line) == 1);
        let are_several_lines = |cases: Cases| cases.begun > 1 && !cases.is_wrapped && cases.are_alike();
        starts_with_one_value && self.judge_fits().next().is_some()
            || self.cases().into_iter().chain(self.cases_under_total()).any(are_several_lines)
    }

    /// The layout of a text that the user says is a judge's. What does not fit it is told when it is read.
    pub fn stated_judge(self) -> Result<Layout> {
        if let (Some(true), Some(first)) = (self.header, self.lines().next()) {
            let rest = self.below(first);
            let Some(total) = self.lone_count() else { return Self { header: None, ..rest }.stated_judge() };
            let cases = rest.cases().unwrap_or(Cases { start: rest.start, ..Cases::default() });
            return Ok(self.judge_layout(Cases { total: Some(total), ..cases }));
        }
        let cases = self.only_cases(self.judge_fits())?;
        Ok(self.judge_layout(cases.unwrap_or(Cases { start: self.start, ..Cases::default() })))
    }

    /// The only one of the `fits`, of which those with unlike cases count only if there are no others.
    fn only_cases(self, fits: impl Iterator<Item = Cases>) -> Result<Option<Cases>> {
        let (alike, unlike): (Vec<_>, Vec<_>) = fits.partition(|cases| cases.are_alike());
        let judge = Setting::From.named(InputFormat::Judge);
        let readings =
            if alike.is_empty() { unlike } else { alike }.into_iter().map(|cases| match cases.total {
                None => Reading::new(
                    "the count of the first array",
                    message!(judge.clone(), " ", Setting::NoHeader),
                    cases,
                ),
                Some(_) => {
                    Reading::new("the number of arrays", message!(judge.clone(), " ", Setting::Header), cases)
                }
            });
        only_reading(self.subject(self.start), readings)
    }

    fn judge_layout(self, cases: Cases) -> Layout {
        let layout = JudgeLayout {
            on_one_line: !cases.has_counts_beside_values
                && !cases.is_wrapped
                && cases.begun > u64::from(!self.is_whole),
            may_close_with_zero: cases.total.is_none_or(|total| cases.begun > total),
            total: cases.total,
            mark: self.stated_mark(),
        };
        Layout { shape: Shape::Judge(layout), start: cases.start }
    }

    /// The ways in which the sample fits: as cases alone, and as cases under their number.
    fn judge_fits(self) -> impl Iterator<Item = Cases> {
        let has_its_total = |cases: &Cases| {
            cases.total.is_some_and(|total| cases.has_only(total) || !self.is_whole && cases.begun < total)
        };
        let under_total = self.cases_under_total().filter(|_| self.job.header != Some(false));
        self.cases().into_iter().chain(under_total.filter(has_its_total))
    }

    /// The number on the first line, if that has nothing else.
    fn lone_count(self) -> Option<u64> {
        let line = list::without_comment(list::trim(self.lines().next()?.1));
        str::from_utf8(line).ok()?.trim_end().parse().ok()
    }

    fn cases_under_total(self) -> Option<Cases> {
        Some(Cases { total: Some(self.lone_count()?), ..self.below(self.lines().next()?).cases()? })
    }

    /// Reads the lines as cases, if they fit as far as the sample goes, and have any values.
    fn cases(self) -> Option<Cases> {
        let mut cases = Cases { start: self.start, ..Cases::default() };
        let (mut count, mut lacking) = (0, 0);
        for (offset, line) in self.lines() {
            let is_cut = self.is_cut(offset, line);
            let mut values = self.count_values(line);
            if lacking == 0 && is_cut {
                break;
            } else if lacking == 0 {
                // A value takes two bytes at least.
                let has_room =
                    |&count: &u64| self.file_bytes.is_none_or(|bytes| self.is_whole || count <= bytes / 2);
                count = frame::split_count(list::trim(line)).map(|(count, _)| count).filter(has_room)?;
                (lacking, values) = (count, values - 1);
                cases.begun += 1;
                cases.ends_with_zero = count == 0;
                cases.has_lone_counts |= count > 0 && values == 0;
                cases.has_counts_beside_values |= values > 0;
            }
            cases.is_wrapped |= lacking < count;
            cases.is_uneven |= count - lacking == 1 && values > 1;
            lacking = lacking.checked_sub(values)?;
        }
        let has_values = cases.has_lone_counts || cases.has_counts_beside_values;
        (has_values && (lacking == 0 || !self.is_whole)).then_some(cases)
    }
}
