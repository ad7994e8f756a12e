//! Counts by length, or by the values of a column. Workers only list each array's value and outcome, so that there is
//! one table of groups however many threads there are.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Group, GroupValue, Solve, Verdict, Winner, counts::GameCounts, folder::natural_key};
use crate::{
    Result, Setting,
    runtime::{context::Context, display, memory::Lease, message::message},
};

/// What a group takes at most: in a table that is doubling, or while it is sorted and handed to the caller.
const GROUP_BYTES: u64 = 512;
/// What it takes beside that for each check, and for each byte of its value, which is in the sort key too.
const CHECK_BYTES: u64 = 16;
const VALUE_FACTOR: u64 = 8;
/// Groups travel between ranks this many at a time.
const GROUPS_AT_ONCE: usize = 256;

/// The values of some arrays, in their order. A missing one is empty.
#[derive(Default)]
pub(super) struct ValueList {
    bytes: Vec<u8>,
    /// Where each ends, and whether it is text.
    ends: Vec<(usize, bool)>,
}

impl ValueList {
    #[inline]
    pub fn push(&mut self, value: &[u8], is_text: bool) {
        self.bytes.extend_from_slice(value);
        self.ends.push((self.bytes.len(), is_text));
    }

    #[inline]
    pub fn get(&self, index: usize) -> (&[u8], bool) {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before].0);
        let (end, is_text) = self.ends[index];
        (&self.bytes[start..end], is_text)
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }
}

/// The arrays of a piece, on their way to their groups.
#[derive(Default)]
pub(super) struct Ungrouped {
    values: ValueList,
    winners: Vec<Option<Winner>>,
    /// Those of the sound arrays.
    verdicts: Vec<Verdict>,
}

impl Ungrouped {
    #[inline]
    pub fn push(&mut self, (value, is_text): (&[u8], bool), winner: Option<Winner>, verdicts: &[Verdict]) {
        self.values.push(value, is_text);
        self.winners.push(winner);
        self.verdicts.extend_from_slice(verdicts);
    }

    pub fn memory_bytes(&self) -> u64 {
        let ValueList { bytes, ends } = &self.values;
        (bytes.len() + size_of_val(&ends[..]) + self.winners.len() + self.verdicts.len()) as u64
    }
}

#[derive(Default, Serialize, Deserialize)]
struct GroupCounts {
    /// Whether any input has the value as text. CSV's `1` and JSON's are one group.
    is_text: bool,
    counts: GameCounts,
}

/// The counts of each value so far.
pub(super) struct Groups {
    by_value: FxHashMap<Vec<u8>, GroupCounts>,
    checks: usize,
    lease: Lease,
}

impl Groups {
    pub fn new(job: &Solve, cx: &Context) -> Self {
        Self { by_value: FxHashMap::default(), checks: job.checks.len(), lease: cx.memory.empty_lease() }
    }

    /// Counts the `arrays`, in at most `most_bytes` for all groups. If it is known, `growth` says how many times more
    /// arrays there can yet be.
    pub fn add(
        &mut self,
        arrays: &Ungrouped,
        most_bytes: u64,
        growth: Option<f64>,
        cx: &Context,
    ) -> Result<()> {
        let mut verdicts = &arrays.verdicts[..];
        for (index, &winner) in arrays.winners.iter().enumerate() {
            let (value, is_text) = arrays.values.get(index);
            let own = winner.and_then(|_| verdicts.split_off(..self.checks));
            let group = match self.by_value.get_mut(value) {
                Some(group) => group,
                None => self.insert(value, most_bytes, growth, cx)?,
            };
            group.is_text |= is_text;
            group.counts.add_array(winner);
            if let Some(verdicts) = own {
                group.counts.add_verdicts(verdicts);
            }
        }
        Ok(())
    }

    fn insert(
        &mut self,
        value: &[u8],
        most_bytes: u64,
        growth: Option<f64>,
        cx: &Context,
    ) -> Result<&mut GroupCounts> {
        let bytes = self.lease.bytes() + self.group_bytes(value);
        if bytes <= most_bytes && self.lease.try_resize(bytes) {
            return Ok(self.by_value.entry(value.to_vec()).or_default());
        }
        let values = display::count(self.by_value.len() as u64 + 1);
        let extent = if growth.is_some() { ", if it goes on like this," } else { "" };
        let what =
            message!("counting ", Setting::By, " a column of {values} or more different values{extent}");
        self.by_value = FxHashMap::default();
        self.lease.shrink_to(0);
        // A larger budget also holds more pieces in flight.
        let all_bytes = (bytes as f64 * 1.25 * growth.unwrap_or(1.0)) as u64;
        Err(cx.memory.refusal(all_bytes, what).wanting(Some(bytes)))
    }

    fn group_bytes(&self, value: &[u8]) -> u64 {
        GROUP_BYTES + CHECK_BYTES * self.checks as u64 + VALUE_FACTOR * value.len() as u64
    }

    /// The groups of all ranks together.
    pub fn of_all_ranks(mut self, job: &Solve, cx: &Context) -> Result<Self> {
        let mut all = Self::new(job, cx);
        let mut mine = std::mem::take(&mut self.by_value).into_iter();
        loop {
            let some: Vec<_> = mine.by_ref().take(GROUPS_AT_ONCE).collect();
            // The table that they leave keeps its size, which is less than half of what they took.
            let sent_bytes: u64 = some.iter().map(|(value, _)| self.group_bytes(value) / 2).sum();
            self.lease.shrink_to(self.lease.bytes() - sent_bytes);
            let of_ranks = cx.team.all_gather(Ok(some))?;
            if of_ranks.iter().all(Vec::is_empty) {
                return Ok(all);
            }
            for (value, more) in of_ranks.into_iter().flatten() {
                let group = match all.by_value.get_mut(&value) {
                    Some(group) => group,
                    None => all.insert(&value, u64::MAX, None, cx)?,
                };
                group.is_text |= more.is_text;
                group.counts += &more.counts;
            }
        }
    }

    pub fn into_sorted(self, job: &Solve) -> Vec<Group> {
        let mut groups: Vec<_> = self.by_value.into_iter().collect();
        groups.sort_by_cached_key(|(value, _)| natural_key(value));
        let mut groups: Vec<_> = groups.into_iter().map(|group| (SortClass::of(&group.0), group)).collect();
        groups.sort_by(|(one, _), (other, _)| one.partial_cmp(other).unwrap_or(Ordering::Equal));
        let finish = |(value, GroupCounts { is_text, counts }): (Vec<u8>, GroupCounts)| {
            let value = match String::from_utf8_lossy(&value).into_owned() {
                text if text.is_empty() => GroupValue::Missing,
                text if is_text => GroupValue::Text(text),
                text => GroupValue::Json(text),
            };
            Group { value, counts: counts.finish(job) }
        };
        groups.into_iter().map(|(_, group)| finish(group)).collect()
    }
}

/// What decides the order of two values, before their texts do.
#[derive(PartialEq, PartialOrd)]
enum SortClass {
    /// It is finite.
    Number(f64),
    Text,
    Missing,
}

impl SortClass {
    fn of(value: &[u8]) -> Self {
        let number = str::from_utf8(value).ok().and_then(|text| text.replace(',', ".").parse::<f64>().ok());
        match number {
            Some(number) if number.is_finite() => Self::Number(number),
            _ if value.is_empty() => Self::Missing,
            _ => Self::Text,
        }
    }
}
