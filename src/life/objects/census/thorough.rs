//! A thorough search for objects: the survey of all regions, and a second look at what that is in doubt about.

use rustc_hash::FxHashSet;

use super::{
    doubt::{Doubt, WithDoubts},
    effort::Effort,
    scan::ObjectScanner,
    second_look::{Claimed, SecondLook, reader_of},
    surveyor::Finder,
    world::World,
};
use crate::{
    Result,
    life::model::{
        size::Rect,
        source::{Board, Cells},
        topology::Topology,
    },
    runtime::compute::Compute,
};

/// A board gets no more second looks than this. Each leaves fewer clusters that fail, so the next survey may see more.
const MOST_LOOKS: usize = 4;

/// The finders of a search, and what is needed to tell others of the same objects.
pub(crate) struct Searched<F> {
    pub finders: Vec<F>,
    /// It is quick if the board is burning.
    pub effort: Effort,
    pub claimed: Claimed,
}

impl ObjectScanner {
    /// Tells the finders that `new_finder` makes of every object of a board that can be read anywhere.
    pub fn search<F: Finder>(
        &mut self,
        board: &Board,
        new_finder: impl Fn() -> F,
        cx: &Compute,
    ) -> Result<Searched<F>> {
        let mut claimed = Claimed::nothing(board, cx);
        let (mut looks, mut old_doubts) = (0, FxHashSet::default());
        loop {
            let new_finder = || WithDoubts::new(new_finder());
            let mut effort = Effort::thorough(board, cx)?;
            let mut parts = self.scan(board, &effort, &claimed, new_finder, cx)?;
            if effort.has_given_up() {
                parts.clear();
                effort = Effort::Quick;
                parts = self.scan(board, &effort, &claimed, new_finder, cx)?;
            }
            let (finders, doubts) = WithDoubts::split(parts);
            let mut doubts = doubts.unwrap_or_default();
            doubts.retain(|&doubt| old_doubts.insert(doubt));
            if doubts.is_empty()
                || looks == MOST_LOOKS
                || !self.look_again::<F>(board, &doubts, &mut claimed, cx)?
            {
                return Ok(Searched { finders, effort, claimed });
            }
            looks += 1;
        }
    }

    /// Returns whether it has claimed more.
    fn look_again<F: Finder>(
        &self,
        board: &Board,
        doubts: &[Doubt],
        claimed: &mut Claimed,
        cx: &Compute,
    ) -> Result<bool> {
        let bounds = match &board.cells {
            Cells::Bounded(size, _) => Rect::new(0, 0, size.width, size.height),
            Cells::Plane(pattern) => pattern.occupancy(cx)?.bounds().expect("a doubt has live cells"),
        };
        let look = SecondLook {
            plane: World::plane(board.meta.rule, cx.isa),
            topology: board.meta.topology,
            bounds,
            max_period: self.max_period,
            knows_growth: F::KNOWS_GROWTH && board.meta.topology == Topology::Plane,
            cx,
        };
        let mut has_claimed = false;
        for (object, origin) in look.at(doubts, &mut *reader_of(board, cx))? {
            has_claimed |= claimed.add(object, origin)?;
        }
        Ok(has_claimed)
    }
}
