//! What a search is asked to do, and what it reports.

use std::{path::PathBuf, time::Duration};

use crate::{
    Error, Result, Setting,
    life::model::{apgcode, rule::Rule, search_soup::Symmetry},
    runtime::{message::message, paths},
};

/// Many soups, each run to its end on the plane, with one census of them all. The fields mirror the flags of
/// `gigalife search`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Search {
    /// The number of soups. Without it, the search ends with its `patterns` or at its `time_limit`.
    pub soups: Option<u64>,
    /// The text that each soup is made from, with its number. By default `gigalife`.
    pub root: String,
    /// The number of the first soup. The others count on from it.
    pub first: u64,
    /// By default none, which is `C1`.
    pub symmetry: Symmetry,
    /// A file of soups to take instead of the root's: RLE patterns one after another, or an apgcode a line.
    pub patterns: Option<PathBuf>,
    /// By default that of the `patterns`, else B3/S23.
    pub rule: Option<Rule>,
    /// A CSV file, or `-`, for the census. Beside a file the search keeps a checkpoint, from which it goes on after any stop.
    pub output: Option<PathBuf>,
    /// The time between checkpoints. By default 10 seconds.
    pub checkpoint_every: Option<Duration>,
    /// Refuses to start without a file to keep a checkpoint for.
    pub resume: bool,
    /// With a number of `soups`, the search is saved after this time, and fails with
    /// [`ErrorKind::TimeLimit`](crate::ErrorKind::TimeLimit). Without, it reports the soups that it has finished.
    pub time_limit: Option<Duration>,
}

/// What all soups of a search come to.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SearchSummary {
    /// The number of soups that are counted.
    pub soups: u64,
    /// Those of them that a checkpoint had counted already.
    pub resumed_soups: u64,
    /// The rule that they ran under.
    pub rule: Rule,
    /// By falling count, and then by apgcode.
    pub kinds: Vec<SearchKind>,
}

/// All objects of a search that have one apgcode.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SearchKind {
    /// The code, as a [census](crate::life::ObjectKind::apgcode) has it. Under B3/S23, `methuselah_`, `messless_` and
    /// `megasized_` count soups that live long, die out late or end large.
    pub apgcode: String,
    /// The usual name, if it has one.
    pub name: Option<&'static str>,
    /// The period of an object.
    pub period: Option<u64>,
    /// How many there are.
    pub count: u64,
    /// The ten lowest numbers of the soups that have one.
    pub soups: Vec<u64>,
}

/// The first soup of a search that has some rare kind of object.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RareFind {
    /// The object's code.
    pub apgcode: String,
    /// Its usual name, if it has one.
    pub name: Option<&'static str>,
    /// The number of the soup.
    pub soup: u64,
}

impl Search {
    /// The first so many `soups` of the root `gigalife`, with no output.
    pub fn new(soups: impl Into<Option<u64>>) -> Self {
        Self {
            soups: soups.into(),
            root: "gigalife".into(),
            first: 0,
            symmetry: Symmetry::C1,
            patterns: None,
            rule: None,
            output: None,
            checkpoint_every: None,
            resume: false,
            time_limit: None,
        }
    }

    /// The number after that of the last soup.
    pub(super) fn end(&self) -> u64 {
        self.soups.map_or(u64::MAX, |soups| self.first.saturating_add(soups))
    }

    /// The output, if it can have a checkpoint.
    pub(super) fn output_file(&self) -> Option<&std::path::Path> {
        self.output.as_deref().filter(|path| paths::is_file_target(path))
    }

    pub(super) fn check(&self) -> Result<()> {
        let saving = [
            (self.resume, Setting::Resume),
            (self.checkpoint_every.is_some(), Setting::CheckpointEvery),
            (self.time_limit.is_some() && self.soups.is_some(), Setting::TimeLimit),
        ];
        let saving = saving.into_iter().find(|&(is_given, _)| is_given);
        let refusal = if self.soups.is_none() && self.patterns.is_none() && self.time_limit.is_none() {
            message!("a search needs ", Setting::Soups, ", ", Setting::TimeLimit, " or ", Setting::Patterns)
        } else if self.soups == Some(0) {
            message!(Setting::Soups, " must be at least 1")
        } else if self.first.checked_add(self.soups.unwrap_or(1)).is_none() {
            message!("the last soup's number would pass 2^64 - 2").and(message!("lower ", Setting::First))
        } else if self.patterns.is_some() && self.symmetry != Symmetry::C1 {
            message!(Setting::Patterns, " takes its soups as they are, so it has no ", Setting::Symmetry)
        } else if let Some((_, setting)) = saving.filter(|_| self.output_file().is_none()) {
            message!(
                setting,
                " keeps a checkpoint beside the census, so it needs ",
                Setting::Output,
                " with a file"
            )
        } else if let Some(rule) = self.rule.filter(|rule| rule.has_b0()) {
            message!("the rule {rule} has B0, which would fill the infinite plane")
        } else {
            return Ok(());
        };
        Err(Error::options(refusal))
    }
}

impl SearchSummary {
    /// The number of objects with this apgcode or name.
    pub fn count(&self, kind: &str) -> u64 {
        let code = apgcode::code_of(kind).unwrap_or(kind);
        self.kinds.iter().find(|kind| kind.apgcode == code).map_or(0, |kind| kind.count)
    }

    /// The number of all objects. What is unsettled is none, and nor is a soup that lives long.
    pub fn objects(&self) -> u64 {
        self.kinds.iter().filter(|kind| kind.apgcode.starts_with(['x', 'y'])).map(|kind| kind.count).sum()
    }
}
