//! Prints the counts of `coins solve --summary`: as lines, as a table with a row for each group, or as JSON.

use std::{fmt::Write, io};

use gigalife::coins::{Breakdown, Counts, Group, GroupBy, GroupValue, Solve, Summary};
use indicatif::HumanCount;
use serde_json::Value;

use crate::summary::StandardStream;

/// What `--by` calls the number of coins.
pub const LENGTH: &str = "length";
/// Groups are printed this many at a time, since there may be millions.
const GROUPS_AT_ONCE: usize = 256;
/// A longer value only moves its own row of the table.
const MOST_VALUE_WIDTH: usize = 32;

pub fn print(breakdown: &Breakdown, job: &Solve, json: bool, stream: StandardStream) -> io::Result<()> {
    let suffixes = job.check_suffixes();
    let all = named_counts(&breakdown.all, &suffixes);
    let mut by = match &job.by {
        None if json => return stream.print(&format!("{{{}}}\n", json_members(&all))),
        None => return stream.print(&lines(&all)),
        Some(GroupBy::Column(name)) => name.clone(),
        Some(_) => LENGTH.into(),
    };
    while all.iter().any(|count| count.name == by) {
        by.insert_str(0, "by_");
    }
    let table = Table::new(&by, &all, &breakdown.groups);
    stream.print(&if json { "[".into() } else { table.header(&by, &all) })?;
    let mut gap = "";
    for groups in breakdown.groups.chunks(GROUPS_AT_ONCE) {
        let mut text = String::new();
        for Group { value, counts, .. } in groups {
            let counts = named_counts(counts, &suffixes);
            text += &if json { json_group(gap, &by, value, &counts) } else { table.row(value, &counts) };
            gap = ",";
        }
        stream.print(&text)?;
    }
    stream.print(if json { "]\n" } else { "" })
}

struct NamedCount {
    name: String,
    count: u64,
    kind: CountKind,
}

#[derive(Clone, Copy, PartialEq)]
enum CountKind {
    /// It is no share of the arrays.
    Total,
    /// The table shows it with its share.
    Correct,
    /// The table has no room for it.
    Detail,
    Other,
}

/// The first is the number of all arrays.
fn named_counts(counts: &Counts, suffixes: &[String]) -> Vec<NamedCount> {
    let Summary { arrays, first, second, draw, invalid, unreadable, .. } = counts.summary;
    let named =
        |name: &str, suffix: &str, count, kind| NamedCount { name: [name, suffix].concat(), count, kind };
    let games = [("first", first), ("second", second), ("draw", draw), ("invalid", invalid)];
    let mut all = vec![named("arrays", "", arrays, CountKind::Total)];
    all.extend(games.map(|(name, count)| named(name, "", count, CountKind::Other)));
    let checks = || counts.checks.iter().zip(suffixes);
    all.extend(checks().map(|(check, suffix)| named("correct", suffix, check.correct, CountKind::Correct)));
    if suffixes.len() == 1 {
        all.push(named("unreadable", "", unreadable, CountKind::Other));
    } else if suffixes.len() > 1 {
        all.push(named("unreadable", "", unreadable, CountKind::Total));
        all.extend(
            checks().map(|(check, suffix)| named("unreadable", suffix, check.unreadable, CountKind::Detail)),
        );
    }
    all
}

fn json_members(counts: &[NamedCount]) -> String {
    let member = |NamedCount { name, count, .. }: &NamedCount| format!("{}:{count}", Value::from(&**name));
    counts.iter().map(member).collect::<Vec<_>>().join(",")
}

fn json_group(gap: &str, by: &str, value: &GroupValue, counts: &[NamedCount]) -> String {
    let value = match value {
        GroupValue::Json(json) => json.clone(),
        GroupValue::Text(text) => Value::from(&**text).to_string(),
        GroupValue::Missing => Value::Null.to_string(),
    };
    format!("{gap}{{{}:{value},{}}}", Value::from(by), json_members(counts))
}

fn percent(count: u64, arrays: u64) -> String {
    format!("{:.2}%", 100.0 * count as f64 / arrays as f64)
}

fn lines(counts: &[NamedCount]) -> String {
    let arrays = counts[0].count;
    let name_width = counts.iter().map(|count| count.name.chars().count()).fold(8, usize::max);
    let width = counts.iter().map(|count| HumanCount(count.count).to_string().len()).max().unwrap_or(0);
    let mut text = String::new();
    for NamedCount { name, count, kind } in counts {
        text += &format!("{name:<name_width$} {:>width$}", HumanCount(*count).to_string());
        if *kind != CountKind::Total && arrays > 0 {
            text += &format!(" {:>8}", percent(*count, arrays));
        }
        text.push('\n');
    }
    text
}

/// The widths of the columns, which the counts of all arrays bound.
struct Table {
    value_width: usize,
    count_widths: Vec<usize>,
}

impl Table {
    fn new(by: &str, all: &[NamedCount], groups: &[Group]) -> Self {
        let widths = groups.iter().map(|group| shown(&group.value).chars().count());
        let value_width =
            widths.filter(|&width| width <= MOST_VALUE_WIDTH).fold(by.chars().count(), usize::max);
        let width = |count: &NamedCount| count.name.chars().count().max(count.count.to_string().len());
        Self { value_width, count_widths: all.iter().map(width).collect() }
    }

    fn header(&self, by: &str, all: &[NamedCount]) -> String {
        self.line(by, all, |count| (count.name.clone(), "accuracy".into()))
    }

    fn row(&self, value: &GroupValue, counts: &[NamedCount]) -> String {
        self.line(&shown(value), counts, |own| (own.count.to_string(), percent(own.count, counts[0].count)))
    }

    /// `cells` gives the cell of a count, and that of its share.
    fn line(
        &self,
        value: &str,
        counts: &[NamedCount],
        cells: impl Fn(&NamedCount) -> (String, String),
    ) -> String {
        let mut line = format!("{value:<0$}", self.value_width);
        for (count, &width) in counts.iter().zip(&self.count_widths) {
            let (cell, share) = cells(count);
            let _ = match count.kind {
                CountKind::Correct => write!(line, "  {cell:>width$} {share:>8}"),
                CountKind::Total | CountKind::Other => write!(line, "  {cell:>width$}"),
                CountKind::Detail => Ok(()),
            };
        }
        line + "\n"
    }
}

/// A text with a line break or an escape in it is quoted, so that it stays in its row.
fn shown(value: &GroupValue) -> String {
    match value {
        GroupValue::Json(text) | GroupValue::Text(text) if text.contains(char::is_control) => {
            format!("{text:?}")
        }
        GroupValue::Json(text) | GroupValue::Text(text) => text.clone(),
        GroupValue::Missing => "(none)".into(),
    }
}
