//! Names the object at a place.
//!
//! A census of the surroundings says which kinds are there. Each kind's phases are tried on the live cell at that place.
//! One that fits is the object if, with its cells taken away, the census has one less of that kind. So a line of a pulsar
//! is not taken for a blinker.

use std::{cmp::Reverse, collections::HashSet, sync::Arc};

use super::snapshot::{Snapshot, SnapshotCells};
use crate::{
    Result,
    life::{
        format::input::MemoryRows,
        model::{
            apgcode::{self, Cell},
            board::Meta,
            reference::step_live_cells,
            rule::Rule,
            size::{Rect, Size},
            source::{Board, Cells, Source},
            topology::Topology,
        },
        objects::census::{self, Census, ObjectKind, USUAL_MAX_PERIOD},
        picture::scene::View,
    },
    runtime::context::Context,
};

pub(super) const MOST_REACH: u32 = 32;
/// The surroundings reach so far each way. That holds the largest object of a census, wherever the nearest cell is.
pub(super) const RADIUS: u64 = 256 + MOST_REACH as u64 + 8;
/// Cells that lie no farther apart than this can affect each other.
const LINK: i32 = 2;
/// The lists of cells take at most so much for each cell of the surroundings.
const BYTES_PER_LIVE_CELL: u64 = 32;

/// The object at a place of a [`ViewedBoard`](super::ViewedBoard).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FoundObject {
    /// Its code, as in a census. There is none if the cell is not part of a still life, an oscillator or a ship.
    pub apgcode: Option<String>,
    /// The usual name, if it has one.
    pub name: Option<&'static str>,
    /// Its period, if it has a code.
    pub period: Option<u64>,
    /// The box around its live cells; or, if it has no code, the one cell.
    pub bounds: Rect,
}

pub(super) fn surroundings((x, y): (i64, i64)) -> Rect {
    Rect::new(x - RADIUS as i64, y - RADIUS as i64, 2 * RADIUS + 1, 2 * RADIUS + 1)
}

/// `rect` is the [`surroundings`] of the `place`, as far as the board reaches.
pub(super) fn object_at(
    snapshot: &Snapshot,
    rect: Rect,
    place: (i64, i64),
    reach: u32,
    cx: &Context,
) -> Result<Option<FoundObject>> {
    let mut patch = Patch::of(snapshot, rect, cx)?;
    let _lease =
        cx.memory.lease(patch.live_cells().count() as u64 * BYTES_PER_LIVE_CELL, "naming an object")?;
    let Some(cell) = patch.nearest(((place.1 - rect.y) as i32, (place.0 - rect.x) as i32), reach) else {
        return Ok(None);
    };
    patch.remove_cut_clusters(is_cut(snapshot, rect));
    let rule = snapshot.meta.rule;
    let census = patch.census(rule, cx)?;
    let mut fits: Vec<_> = census.kinds.iter().flat_map(|kind| patch.fits_of(kind, cell, rule)).collect();
    fits.sort_by_key(|(_, cells)| Reverse(cells.len()));
    for (kind, cells) in fits {
        let mut without = patch.clone();
        cells.iter().for_each(|&cell| without.remove(cell));
        if without.census(rule, cx)?.count(&kind.apgcode) + 1 == kind.count {
            let ObjectKind { apgcode, name, period, .. } = kind.clone();
            return Ok(Some(FoundObject {
                apgcode: Some(apgcode),
                name,
                period,
                bounds: bounds_of(&cells, rect),
            }));
        }
    }
    Ok(Some(FoundObject { apgcode: None, name: None, period: None, bounds: bounds_of(&[cell], rect) }))
}

/// Tells whether cells that are not seen may lie just beyond a cell of `rect`.
fn is_cut(snapshot: &Snapshot, rect: Rect) -> impl Fn(Cell) -> bool {
    let size = snapshot.board_size;
    let is_walled = snapshot.meta.topology == Topology::Walled;
    // A pattern is not read across the seams of its board, so they cut it too.
    let has_seams = !is_walled && matches!(snapshot.cells, SnapshotCells::Pattern(_));
    move |(y, x)| {
        let is_near_end = |at: i64, len: u64| at < LINK.into() || at + i64::from(LINK) >= len as i64;
        let is_cut_along = |at: i32, start: i64, len: u64, side: Option<u64>| {
            let is_at_edge = side.is_some_and(|side| is_near_end(start + i64::from(at), side));
            if is_at_edge && (is_walled || has_seams) { has_seams } else { is_near_end(at.into(), len) }
        };
        is_cut_along(x, rect.x, rect.width, size.map(|size| size.width))
            || is_cut_along(y, rect.y, rect.height, size.map(|size| size.height))
    }
}

/// The box around `cells`, which are counted from the corner of `rect`.
fn bounds_of(cells: &[Cell], rect: Rect) -> Rect {
    let span = |along: fn(&Cell) -> i32| {
        let (least, most) = cells.iter().map(along).fold((i32::MAX, 0), |(a, b), at| (a.min(at), b.max(at)));
        (i64::from(least), u64::from(most.abs_diff(least)) + 1)
    };
    let ((x, width), (y, height)) = (span(|cell| cell.1), span(|cell| cell.0));
    Rect::new(rect.x + x, rect.y + y, width, height)
}

fn cells_around((y, x): Cell, distance: i32) -> impl Iterator<Item = Cell> {
    (y - distance..=y + distance).flat_map(move |y| (x - distance..=x + distance).map(move |x| (y, x)))
}

/// The cells of the surroundings, from their top-left corner.
#[derive(Clone)]
struct Patch {
    size: Size,
    rows: Vec<u8>,
}

impl Patch {
    fn of(snapshot: &Snapshot, rect: Rect, cx: &Context) -> Result<Self> {
        let size = rect.size();
        let mut rows = vec![0; size.bytes() as usize];
        let mut keep = |y: usize, counts: &[u64]| {
            for (x, &count) in (0..).zip(counts) {
                size.set_cell(&mut rows, x, y as u64, count != 0);
            }
            Ok(())
        };
        snapshot.count(View::on_grid(rect, 1), &mut keep, cx)?;
        Ok(Self { size, rows })
    }

    fn is_alive(&self, (y, x): Cell) -> bool {
        self.size.holds(Rect::new(x.into(), y.into(), 1, 1))
            && self.rows[y as usize * self.size.row_bytes() as usize + x as usize / 8] << (x % 8) >= 0x80
    }

    fn remove(&mut self, (y, x): Cell) {
        self.size.set_cell(&mut self.rows, x as u64, y as u64, false);
    }

    fn live_cells(&self) -> impl Iterator<Item = Cell> {
        let all = (0..self.size.height as i32).flat_map(|y| (0..self.size.width as i32).map(move |x| (y, x)));
        all.filter(|&cell| self.is_alive(cell))
    }

    fn nearest(&self, place: Cell, reach: u32) -> Option<Cell> {
        let near = cells_around(place, reach as i32).filter(|&cell| self.is_alive(cell));
        near.min_by_key(|&(y, x)| (y - place.0).pow(2) + (x - place.1).pow(2))
    }

    /// Removes the clusters of which only a piece is seen. They would not repeat, and a census would take the board to be burning.
    fn remove_cut_clusters(&mut self, is_cut: impl Fn(Cell) -> bool) {
        let mut removed: Vec<Cell> = self.live_cells().filter(|&cell| is_cut(cell)).collect();
        removed.iter().for_each(|&cell| self.remove(cell));
        while let Some(cell) = removed.pop() {
            for linked in cells_around(cell, LINK) {
                if self.is_alive(linked) {
                    self.remove(linked);
                    removed.push(linked);
                }
            }
        }
    }

    fn census(&self, rule: Rule, cx: &Context) -> Result<Census> {
        let source = Source::Anywhere(Arc::new(MemoryRows::new(self.size, self.rows.clone())));
        let board = Board {
            meta: Meta { rule, ..Meta::new(Topology::Walled) },
            cells: Cells::Bounded(self.size, source),
        };
        census::count(board, USUAL_MAX_PERIOD, cx)
    }

    /// The ways in which some phase of a `kind` lies on live cells, `cell` among them, and touches no others.
    fn fits_of<'a>(&self, kind: &'a ObjectKind, cell: Cell, rule: Rule) -> Vec<(&'a ObjectKind, Vec<Cell>)> {
        let (mut fits, orientations) = (vec![], rule.orientations());
        for phase in phases_of(kind, rule) {
            for shape in orientations.iter().map(|orientation| orientation.of_cells(&phase)) {
                for anchor in &shape {
                    let placed = shape.iter().map(|&(y, x)| (y - anchor.0 + cell.0, x - anchor.1 + cell.1));
                    if placed.clone().all(|cell| self.is_alive(cell)) {
                        let mut cells: Vec<Cell> = placed.collect();
                        cells.sort_unstable();
                        fits.extend(self.stands_apart(&cells).then_some(cells));
                    }
                }
            }
        }
        fits.sort_unstable();
        fits.dedup();
        fits.into_iter().map(|cells| (kind, cells)).collect()
    }

    /// Whether no other live cell touches these, which are sorted.
    fn stands_apart(&self, cells: &[Cell]) -> bool {
        let mut touching = cells.iter().flat_map(|&cell| cells_around(cell, 1));
        touching.all(|cell| !self.is_alive(cell) || cells.binary_search(&cell).is_ok())
    }
}

/// The cells of each phase. A kind that has no code has none.
fn phases_of(kind: &ObjectKind, rule: Rule) -> Vec<Vec<Cell>> {
    let Some((period, first)) = kind.period.zip(apgcode::decode(&kind.apgcode).ok()) else { return vec![] };
    let first: HashSet<(i64, i64)> = first.into_iter().map(|(y, x)| (x.into(), y.into())).collect();
    let phases = std::iter::successors(Some(first), |live| Some(step_live_cells(live, rule)));
    phases
        .take(period as usize)
        .map(|live| live.into_iter().map(|(x, y)| (y as i32, x as i32)).collect())
        .collect()
}
