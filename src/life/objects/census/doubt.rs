//! The places where the survey of a region cannot tell what lies there, and a [second look](super::second_look) may.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{
    object::Object,
    surveyor::{Finder, Location},
};
use crate::{Result, life::model::size::Rect};

/// A board with more doubts than this is taken to be burning.
const MOST_DOUBTS: usize = 1 << 13;
/// What a thread takes to note them.
pub(super) const DOUBTS_BYTES: u64 = 2 * (MOST_DOUBTS * size_of::<Doubt>()) as u64;
/// An oversized cluster is a doubt in each square of this side that it has a live cell in. The squares lie on a grid from
/// (0, 0), so they do not depend on the cores.
pub(super) const SQUARE_SIDE: i32 = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// A cluster has not come back, alone or with those that it met.
    Unsettled,
    Oversized,
    /// A ship is on its way to something that stays. The two may be parts of one oscillator.
    Ship,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Doubt {
    y: i64,
    x: i64,
    width: u16,
    height: u16,
    pub cause: Cause,
}

impl Doubt {
    pub fn new(rect: Rect, cause: Cause) -> Self {
        Self { y: rect.y, x: rect.x, width: rect.width as u16, height: rect.height as u16, cause }
    }

    pub fn rect(self) -> Rect {
        Rect::new(self.x, self.y, self.width.into(), self.height.into())
    }
}

/// A finder, and the doubts of its thread.
pub(super) struct WithDoubts<F> {
    finder: F,
    doubts: FxHashSet<Doubt>,
}

impl<F> WithDoubts<F> {
    pub fn new(finder: F) -> Self {
        Self { finder, doubts: FxHashSet::default() }
    }

    /// The finders, and the doubts of all in reading order, unless there are too many.
    pub fn split(parts: Vec<Self>) -> (Vec<F>, Option<Vec<Doubt>>) {
        let mut doubts: Vec<_> = parts.iter().flat_map(|part| &part.doubts).copied().collect();
        doubts.sort_unstable();
        doubts.dedup();
        (parts.into_iter().map(|part| part.finder).collect(), (doubts.len() <= MOST_DOUBTS).then_some(doubts))
    }
}

impl<F: Finder> Finder for WithDoubts<F> {
    #[inline]
    fn object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()> {
        self.finder.object(object, origin)
    }

    fn unsettled(&mut self, place: Location) {
        self.finder.unsettled(place);
    }

    fn oversized(&mut self, place: Location) {
        self.finder.oversized(place);
    }

    fn doubt(&mut self, doubt: Doubt) {
        if self.doubts.len() <= MOST_DOUBTS {
            self.doubts.insert(doubt);
        }
    }

    fn has_heard_enough(&self) -> bool {
        self.doubts.len() > MOST_DOUBTS && self.finder.has_heard_enough()
    }
}
