//! The objects that have been found, by kind.

use std::{cmp::Reverse, sync::Arc};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    effort::HASTY_PERIOD,
    evolution::MOST_SIDE,
    kinds::{Census, ObjectKind},
    object::Object,
    scan::ObjectScanner,
    surveyor::{Finder, Location},
    thorough::Searched,
};
use crate::{
    Result, Setting,
    life::model::{apgcode, size::Size, source::Board},
    runtime::{compute::Compute, display, memory::Lease, message::message},
};

const UNSETTLED: &str = "unsettled";
/// What a kind takes beside its code, here and in the final list.
pub(super) const KIND_BYTES: u64 = 256;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Count {
    pub period: Option<u64>,
    pub count: u64,
    /// In a sweep the number and the seed of a run, and then the y and x. The least is the first.
    pub first: (Option<(u64, u64)>, i64, i64),
}

pub(crate) struct KindCounts {
    counts: FxHashMap<Arc<str>, Count>,
    /// The y and x of the first cell in an oversized cluster.
    oversized: Option<(i64, i64)>,
    /// On a bounded board, places wrap around at this size.
    size: Option<Size>,
    was_quick: bool,
    lease: Lease,
}

impl KindCounts {
    pub fn new(size: Option<Size>, cx: &Compute) -> Self {
        Self {
            counts: FxHashMap::default(),
            oversized: None,
            size,
            was_quick: false,
            lease: cx.memory.empty_lease().fixed(),
        }
    }

    /// Counts a board that can be read anywhere.
    pub fn of(board: Board, scanner: &mut ObjectScanner, cx: &Compute) -> Result<Self> {
        let size = board.size();
        let Searched { mut finders, effort, .. } = scanner.search(&board, || Self::new(size, cx), cx)?;
        let mut all = finders.pop().unwrap_or_else(|| Self::new(size, cx));
        all.was_quick = effort.is_hasty();
        all.with_parts(finders)
    }

    /// Adds what the other threads have found on the same board, which completes its count.
    pub(super) fn with_parts(mut self, parts: Vec<Self>) -> Result<Self> {
        for part in parts {
            self.oversized = self.oversized.into_iter().chain(part.oversized).min();
            for (code, count) in &part.counts {
                self.add(code, *count)?;
            }
        }
        if let Some((y, x)) = self.oversized {
            self.unsettled((x, y));
        }
        Ok(self)
    }

    #[inline]
    pub fn add(&mut self, code: &str, more: Count) -> Result<()> {
        if let Some(known) = self.counts.get_mut(code) {
            known.count += more.count;
            known.first = known.first.min(more.first);
            return Ok(());
        }
        self.counts.insert(code.into(), more);
        self.lease.resize(self.lease.bytes() + KIND_BYTES + 2 * code.len() as u64, "the kinds of objects")
    }

    pub fn add_all(&mut self, counts: &[(String, Count)]) -> Result<()> {
        counts.iter().try_for_each(|(code, count)| self.add(code, *count))
    }

    /// The counts, as a checkpoint or another rank takes them.
    pub fn to_vec(&self) -> Vec<(String, Count)> {
        self.iter().map(|(code, count)| (code.to_owned(), count)).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Count)> {
        self.counts.iter().map(|(code, count)| (&**code, *count))
    }

    fn one_at(&self, period: Option<u64>, (x, y): Location) -> Count {
        let inside =
            |at: i64, side: u64| if (0..side as i64).contains(&at) { at } else { at.rem_euclid(side as i64) };
        let (x, y) = self.size.map_or((x, y), |size| (inside(x, size.width), inside(y, size.height)));
        Count { period, count: 1, first: (None, y, x) }
    }

    /// The census, with a warning if it has unsettled clusters.
    pub fn finish(self, max_period: u64, cx: &Compute) -> Census {
        if let Some(Count { count, .. }) = self.counts.get(UNSETTLED) {
            let oversized = match self.oversized {
                Some(_) => format!(
                    "; those of more than {MOST_SIDE} cells a side, or round a torus, count as one together"
                ),
                None => String::new(),
            };
            let (burning, max_period) = match self.was_quick {
                true => ("the board is still burning, so ", max_period.min(HASTY_PERIOD)),
                false => ("", max_period),
            };
            let problem = message!(
                "{burning}clusters that were not seen to repeat within ",
                display::count(max_period),
                " generations are counted as unsettled (",
                display::count(*count),
                "){oversized}"
            );
            cx.warn(match self.was_quick {
                true => problem.and(message!("run on with ", Setting::UntilSettled)),
                false => problem
                    .and(message!("if the board has not settled, run on with ", Setting::UntilSettled))
                    .and(message!("if it has, look for longer periods with ", Setting::CensusMaxPeriod)),
            });
        }
        let kind = |(code, Count { period, count, first: (run, y, x) }): (&str, Count)| ObjectKind {
            apgcode: code.to_owned(),
            name: apgcode::name_of(code),
            period,
            count,
            first_at: (x, y),
            first_seed: run.map(|(_, seed)| seed),
        };
        let mut kinds: Vec<_> = self.iter().map(kind).collect();
        kinds.sort_by(|one, other| {
            (Reverse(one.count), &one.apgcode).cmp(&(Reverse(other.count), &other.apgcode))
        });
        Census { kinds }
    }
}

impl Finder for KindCounts {
    const KNOWS_GROWTH: bool = true;

    #[inline]
    fn object(&mut self, object: &Arc<Object>, (x, y): Location) -> Result<()> {
        let corner = (x + i64::from(object.area.left), y + i64::from(object.area.top));
        self.add(&object.code, self.one_at(object.named_period(), corner))
    }

    fn unsettled(&mut self, place: Location) {
        let one = self.one_at(None, place);
        let known = self.counts.entry(UNSETTLED.into()).or_insert(Count { count: 0, ..one });
        known.count += 1;
        known.first = known.first.min(one.first);
    }

    fn oversized(&mut self, (x, y): Location) {
        self.oversized = Some(self.oversized.map_or((y, x), |first| first.min((y, x))));
    }
}
