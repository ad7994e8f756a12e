//! Shares rows among streams. Each starts with an equal band, and one that runs out takes over the far
//! half of the longest that is left, so a slow core holds nobody up.

use std::{
    ops::Range,
    sync::{Mutex, MutexGuard},
};

pub(super) struct Bands {
    /// For each stream, the rows that it has yet to claim.
    left: Mutex<Vec<Range<u64>>>,
    depth: u64,
}

impl Bands {
    pub fn new(rows: u64, streams: usize, depth: u64) -> Self {
        let cut = |stream: usize| rows * stream as u64 / streams as u64;
        Self { left: Mutex::new((0..streams).map(|stream| cut(stream)..cut(stream + 1)).collect()), depth }
    }

    fn left(&self) -> MutexGuard<'_, Vec<Range<u64>>> {
        self.left.lock().expect("nothing panics under this lock")
    }

    /// A band for `stream` to start on, if any is worth the rows that starting costs. Its end may shrink
    /// later, but never into the `depth` rows by which a stream works ahead of its claims.
    pub fn start(&self, stream: usize) -> Option<Range<u64>> {
        let mut left = self.left();
        if left[stream].is_empty() {
            let longest = left.iter_mut().max_by_key(|band| band.end - band.start)?;
            let spare_rows = (longest.end - longest.start)
                .checked_sub(self.depth + 2)
                .filter(|&rows| rows > self.depth / 4 + 64)?;
            let taken = longest.end - spare_rows / 2..longest.end;
            longest.end = taken.start;
            left[stream] = taken;
        }
        Some(left[stream].clone())
    }

    /// The next rows of the stream's band, and where the band ends now.
    pub fn claim(&self, stream: usize, most_rows: u64) -> Option<(Range<u64>, u64)> {
        let band = &mut self.left()[stream];
        let claimed = band.start..band.end.min(band.start + most_rows);
        band.start = claimed.end;
        (!claimed.is_empty()).then_some((claimed, band.end))
    }

    /// After a failure: every stream stops at its next claim.
    pub fn abandon(&self) {
        self.left().fill(0..0);
    }
}

#[test]
fn an_idle_stream_takes_over_rows_that_no_other_has_touched() {
    let bands = Bands::new(2000, 2, 10);
    assert_eq!(bands.claim(0, 100), Some((0..100, 1000)));
    assert_eq!(bands.claim(1, 5000), Some((1000..2000, 2000)));
    assert_eq!(bands.start(1), Some(556..1000));
    assert_eq!(bands.claim(0, 450), Some((100..550, 556)));
    assert_eq!(bands.claim(1, 5000), Some((556..1000, 1000)));
    assert_eq!(bands.start(1), None);
}
