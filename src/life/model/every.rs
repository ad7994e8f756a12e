//! The generations at which something is recorded.

use std::num::NonZeroU64;

/// How often a run records something, beside its first generation and its last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Every {
    /// At every multiple of this many generations.
    Multiple(NonZeroU64),
    /// At about 20 generations a decade, evenly spaced on a logarithmic axis.
    Log,
}

impl Default for Every {
    /// Every generation.
    fn default() -> Self {
        Self::Multiple(NonZeroU64::MIN)
    }
}

/// 100 times 10^(k/20), rounded. A table gives the same generations on every machine.
const DECADE: [u128; 20] =
    [100, 112, 126, 141, 158, 178, 200, 224, 251, 282, 316, 355, 398, 447, 501, 562, 631, 708, 794, 891];

impl Every {
    /// The first due generation after `generation`, or `last` if that comes sooner.
    pub(crate) fn next(self, generation: u64, last: u64) -> u64 {
        let due = match self {
            Self::Multiple(every) => (u128::from(generation / every) + 1) * u128::from(every.get()),
            Self::Log => (generation.checked_ilog10().unwrap_or(0)..)
                .flat_map(|power| DECADE.map(|step| (step * 10u128.pow(power) + 50) / 100))
                .find(|&due| due > generation.into())
                .expect("the decades do not end"),
        };
        due.min(last.into()) as u64
    }

    /// The due generations after `generation`, up to and with `last`.
    pub(crate) fn after(self, generation: u64, last: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(generation), move |&at| (at < last).then(|| self.next(at, last))).skip(1)
    }
}

/// The generations that a pass is to count.
pub(crate) struct Wanted {
    pub offsets: Vec<u64>,
    /// The list is complete for this many generations.
    pub reach: u64,
}

impl Wanted {
    /// The most rows of statistics that are held back at a time.
    const MOST: usize = 4096;

    /// Those after generation `from` and up to `stop`, in a run that ends at `goal`.
    pub fn of(every: Every, from: u64, stop: u64, goal: u64) -> Self {
        let due = every.after(from, goal).take_while(|&due| due <= stop).take(Self::MOST);
        let offsets: Vec<_> = due.map(|due| due - from).collect();
        Self { reach: offsets.get(Self::MOST - 1).copied().unwrap_or(stop - from), offsets }
    }
}

#[test]
fn multiples_and_decades() {
    let hundred = Every::Multiple(100.try_into().unwrap());
    assert!(hundred.after(150, 420).eq([200, 300, 400, 420]));
    assert_eq!(hundred.next(u64::MAX - 1, u64::MAX), u64::MAX);
    assert!(Every::Log.after(0, 15).eq([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 14, 15]));
    assert_eq!(Every::Log.after(1000, 10_000).count(), 20);
}
