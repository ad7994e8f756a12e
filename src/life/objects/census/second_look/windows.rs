//! The rectangles of a board that a second look reads.

use super::SecondLook;
use crate::life::{
    model::{size::Rect, topology::Topology},
    objects::census::doubt::{Cause, Doubt},
};

/// A torus is cut open, and read this far beyond the cut, so that what lies across it is whole on one side.
const OVERLAP: i64 = 16;

pub(super) struct Windows {
    /// On a torus they are moved to lie within `whole`.
    pub doubts: Vec<(Rect, Cause)>,
    whole: Rect,
    margin: i64,
}

impl Windows {
    pub fn new(doubts: &[Doubt], look: &SecondLook) -> Self {
        let mut doubts: Vec<_> = doubts.iter().map(|doubt| (doubt.rect(), doubt.cause)).collect();
        let mut board = look.bounds;
        if look.topology == Topology::Torus {
            let (width, height) = (board.width as i64, board.height as i64);
            board.x = quietest_place(doubts.iter().map(|(rect, _)| (rect.x, rect.width)), width);
            board.y = quietest_place(doubts.iter().map(|(rect, _)| (rect.y, rect.height)), height);
            for (rect, _) in &mut doubts {
                rect.x = board.x + (rect.x - board.x).rem_euclid(width);
                rect.y = board.y + (rect.y - board.y).rem_euclid(height);
            }
            doubts.sort_by_key(|(rect, _)| (rect.y, rect.x));
        }
        let whole = doubts.iter().fold(board, |whole, &(rect, _)| whole.joined(rect)).grown(OVERLAP);
        Self { doubts, whole, margin: look.margin().into() }
    }

    pub fn whole(&self) -> Rect {
        self.whole
    }

    /// They hold every doubt with its margin, and do not overlap.
    pub fn around_all(&self) -> Vec<Rect> {
        let windows = merged(self.doubts.iter().map(|&(rect, _)| self.around(rect)));
        // The whole board costs little more, and nothing can reach beyond it.
        let is_nearly_whole =
            windows.iter().any(|window| window.size().cells() > self.whole.size().cells() / 2);
        if is_nearly_whole { vec![self.whole] } else { windows }
    }

    /// Forgets the doubts in a `window`, but for those that are still `open`.
    pub fn forget_doubts_in(&mut self, window: Rect, open: &[(Rect, Cause)]) {
        self.doubts.retain(|&(doubt, _)| window.joined(doubt) != window);
        self.doubts.extend(open);
    }

    /// Those of up to so many doubts, from all over the board.
    pub fn around_some(&self, count: usize) -> impl Iterator<Item = Rect> {
        let step = self.doubts.len().div_ceil(count);
        self.doubts.iter().skip(step / 2).step_by(step).map(|&(rect, _)| self.around(rect))
    }

    fn around(&self, doubt: Rect) -> Rect {
        doubt.grown(self.margin).shared_with(self.whole).unwrap_or(doubt)
    }
}

/// The middle of the widest gap between `spans` round a circle of this `length`. Each is a start and a length.
fn quietest_place(spans: impl Iterator<Item = (i64, u64)>, length: i64) -> i64 {
    let mut spans: Vec<_> = spans.map(|(start, cells)| (start.rem_euclid(length), cells as i64)).collect();
    spans.sort_unstable();
    let mut covered_to = spans.iter().map(|(start, cells)| start + cells - length).max().unwrap_or(0);
    let (mut widest, mut middle) = (i64::MIN, 0);
    for (start, cells) in spans {
        if start - covered_to > widest {
            widest = start - covered_to;
            middle = start - widest.max(0) / 2;
        }
        covered_to = covered_to.max(start + cells);
    }
    middle
}

/// Joins `rects` that overlap, until none do. The result goes by top rows.
pub(super) fn merged(rects: impl IntoIterator<Item = Rect>) -> Vec<Rect> {
    let mut all: Vec<Rect> = vec![];
    for mut rect in rects {
        while let Some(index) = all.iter().rposition(|other| other.shared_with(rect).is_some()) {
            rect = rect.joined(all.swap_remove(index));
        }
        all.push(rect);
    }
    all.sort_by_key(|rect| (rect.y, rect.x));
    all
}
