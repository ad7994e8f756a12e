//! The cores and the memory that the process's cgroups allow.
//!
//! To read those files takes as long as a job on millions of cells does. So jobs in quick succession share one reading.

use std::{
    process,
    sync::Arc,
    time::{Duration, Instant},
};

use arc_swap::ArcSwapOption;

use crate::runtime::platform;

/// A reading is used for so long.
const LIFETIME: Duration = Duration::from_secs(1);

/// The cores that this process may use, or fewer if its cgroups allow it less time.
pub(crate) fn cores() -> usize {
    static CORES: RecentReading<usize> = RecentReading::new();
    CORES.get_or(platform::cores)
}

/// The machine's memory, or less if the process's cgroups allow less.
pub(crate) fn memory_bytes() -> Option<u64> {
    static MEMORY_BYTES: RecentReading<Option<u64>> = RecentReading::new();
    MEMORY_BYTES.get_or(platform::memory_bytes)
}

/// It has no lock, since the child of a fork could find one held for ever.
struct RecentReading<T>(ArcSwapOption<Reading<T>>);

struct Reading<T> {
    value: T,
    time: Instant,
    /// The process and its number of cores. A child of a fork may be moved to other cgroups, and a thread to other cores.
    reader: (u32, usize),
}

impl<T: Copy> RecentReading<T> {
    const fn new() -> Self {
        Self(ArcSwapOption::const_empty())
    }

    fn get_or(&self, read: impl FnOnce() -> T) -> T {
        self.get_at(Instant::now(), (process::id(), platform::machine_cores()), read)
    }

    fn get_at(&self, time: Instant, reader: (u32, usize), read: impl FnOnce() -> T) -> T {
        if let Some(last) = &*self.0.load()
            && last.reader == reader
            && time.saturating_duration_since(last.time) < LIFETIME
        {
            return last.value;
        }
        let value = read();
        self.0.store(Some(Arc::new(Reading { value, time, reader })));
        value
    }
}

#[test]
fn a_reading_is_shared_only_for_a_while_and_by_the_same_reader() {
    let (recent, start) = (RecentReading::new(), Instant::now());
    assert_eq!(recent.get_at(start, (7, 2), || 1), 1);
    assert_eq!(recent.get_at(start + LIFETIME / 2, (7, 2), || 2), 1);
    assert_eq!(recent.get_at(start + LIFETIME, (7, 2), || 3), 3);
    assert_eq!(recent.get_at(start + LIFETIME, (8, 2), || 4), 4);
    assert_eq!(recent.get_at(start + LIFETIME, (8, 1), || 5), 5);
}
