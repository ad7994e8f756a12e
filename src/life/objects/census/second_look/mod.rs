//! Finds the objects that the survey of a region is in doubt about: ships and oscillators of many parts, loops of gliders,
//! clusters of any size, and what grows.
//!
//! ```text
//! windows    the rectangles around the doubts, which `read` takes from the board
//! scene      the cells of one window, or of the whole board, and the objects that are found in them
//! landmark   runs a scene, and nominates the periods and moves after which a piece of a doubt is seen again
//! comeback   tells for such a cycle which islands make each other again
//! cover      keeps the largest such groups, as far as they account for whole doubts
//! claimed    the objects so far. The board is then surveyed again without their cells.
//! ```

mod claimed;
mod comeback;
mod cover;
mod landmark;
mod read;
mod scene;
#[cfg(test)]
mod tests;
mod windows;

use std::sync::Arc;

pub(crate) use self::claimed::Claimed;
pub(super) use self::read::{CellReader, FromTiles, reader_of};
use self::{scene::Scene, windows::Windows};
use super::{doubt::Doubt, object::Object, surveyor::Location, world::World};
use crate::{
    Result,
    life::model::{size::Rect, topology::Topology},
    runtime::compute::Compute,
};

const WHAT: &str = "a closer look at the objects of this board";
/// The slower of the two switch engines, which soups leave, has this period.
const GROWTH_PERIOD: u64 = 384;
/// With more doubts than this, a few are tried first, to see whether the board is burning.
const MANY_DOUBTS: usize = 64;
const SAMPLES: usize = 4;

/// Objects, each with the place of its own (0, 0).
type Found = Vec<(Arc<Object>, Location)>;

/// What holds for all scenes of a board.
pub(super) struct SecondLook<'a> {
    pub plane: World,
    pub topology: Topology,
    /// A bounded board, or the box of the plane's live cells.
    pub bounds: Rect,
    pub max_period: u64,
    /// Whether a gun or a puffer counts as an object.
    pub knows_growth: bool,
    pub cx: &'a Compute,
}

impl SecondLook<'_> {
    /// The objects that account for some of the `doubts`, which are in reading order.
    pub fn at(&self, doubts: &[Doubt], reader: &mut dyn CellReader) -> Result<Found> {
        let mut windows = Windows::new(doubts, self);
        if doubts.len() > MANY_DOUBTS && self.is_burning(&windows, reader)? {
            return Ok(vec![]);
        }
        let (mut found, mut needs_whole_board) = (vec![], false);
        for window in windows.around_all() {
            if let Some(scene) = Scene::read(window, &windows, self, reader)? {
                let outcome = scene.resolve()?;
                found.extend(outcome.found);
                needs_whole_board |= outcome.goes_beyond;
                windows.forget_doubts_in(window, &outcome.open_doubts);
            }
        }
        if needs_whole_board && let Some(scene) = Scene::read(windows.whole(), &windows, self, reader)? {
            found.extend(scene.resolve()?.found);
        }
        Ok(found)
    }

    fn is_burning(&self, windows: &Windows, reader: &mut dyn CellReader) -> Result<bool> {
        let (mut seen_again, mut lost) = (0, 0);
        for window in windows.around_some(SAMPLES) {
            if let Some(scene) = Scene::read(window, windows, self, reader)? {
                let nominations = scene.first_nominations()?;
                seen_again += nominations.seen_again;
                lost += nominations.lost;
            }
        }
        Ok(lost > 2 * seen_again)
    }

    /// The generations for which a scene is followed.
    fn horizon(&self) -> u64 {
        if self.knows_growth { self.max_period.max(GROWTH_PERIOD) } else { self.max_period }
    }

    /// The cells around a doubt that are followed with it. Few things travel faster than a cell in two generations.
    fn margin(&self) -> i32 {
        (self.horizon() / 2).min(1 << 12) as i32 + 16
    }
}
