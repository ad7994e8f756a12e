//! A cache of which objects each shape of cells is, when it stands alone. A few dozen shapes make up nearly all of any ash.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{
    area::{Area, moved},
    effort::{Effort, HASTY_PERIOD},
    evolution::Evolution,
    object::{Object, objects_of, objects_of_cycle},
    patch::list_bits,
    world::World,
};
use crate::life::model::apgcode::Cell;

/// A shape of more cells is not tried as small objects side by side.
const MOST_CELLS_SIDE_BY_SIDE: usize = 64;
/// A quick census does not remember a larger shape that fails. A burning board is full of those, and no two are alike.
const MOST_CELLS_OF_A_COMMON_FAILURE: usize = 12;

/// Some live cells.
#[derive(Clone, Copy)]
pub(super) enum LiveShape<'a> {
    /// The cells are in any order.
    Cells(&'a [Cell]),
    /// A word for each row of a box, and the top-left of that.
    Rows(&'a [u64], Cell),
}

impl LiveShape<'_> {
    pub fn cells(self) -> Vec<Cell> {
        match self {
            Self::Cells(cells) => cells.to_vec(),
            Self::Rows(rows, (top, left)) => {
                let mut cells = Vec::with_capacity(rows.iter().map(|row| row.count_ones() as usize).sum());
                for (&row, y) in rows.iter().zip(top..) {
                    list_bits(row, (y, left), &mut cells);
                }
                cells
            }
        }
    }
}

/// Objects, each with the place of its own (0, 0) in a shape.
pub(super) type PlacedObjects = Vec<(Arc<Object>, Cell)>;

/// What one shape counts as.
pub(super) struct ShapeObjects {
    pub now: PlacedObjects,
    next: OnceLock<PlacedObjects>,
}

pub(super) struct Shapes {
    pub plane: World,
    /// The longest period of a thorough census.
    pub thorough_period: u64,
    /// Whether it answers for a quick census.
    pub is_hasty: bool,
    known: FxHashMap<Box<[u64]>, Option<Arc<ShapeObjects>>>,
    pub known_bytes: u64,
    most_bytes: u64,
}

impl Shapes {
    pub fn new(plane: World, thorough_period: u64) -> Self {
        Self {
            plane,
            thorough_period,
            is_hasty: false,
            known: FxHashMap::default(),
            known_bytes: 0,
            most_bytes: 0,
        }
    }

    /// Gets ready for a census with this `effort`, in which it may take `most_bytes`.
    pub fn prepare(&mut self, effort: &Effort, most_bytes: u64) {
        self.most_bytes = most_bytes;
        let has_other_effort = std::mem::replace(&mut self.is_hasty, effort.is_hasty()) != effort.is_hasty();
        if has_other_effort || self.known_bytes > most_bytes {
            self.forget_some();
        }
    }

    pub fn max_period(&self) -> u64 {
        if self.is_hasty { self.thorough_period.min(HASTY_PERIOD) } else { self.thorough_period }
    }

    /// The objects of a shape, unless it does not come back; and the place of their (0, 0).
    #[inline(always)]
    pub fn look_up(&mut self, shape: LiveShape) -> (Option<Arc<ShapeObjects>>, Cell) {
        match shape {
            LiveShape::Rows(rows, origin) => (self.look_up_rows(rows), origin),
            LiveShape::Cells(cells) => self.look_up_cells(cells),
        }
    }

    /// What a calm shape counts as in the next generation.
    #[inline]
    pub fn next_of<'a>(&mut self, objects: &'a ShapeObjects) -> &'a PlacedObjects {
        if objects.now.iter().all(|(object, _)| object.period != 2) {
            return &objects.now;
        }
        objects.next.get_or_init(|| {
            let cells: Vec<_> =
                objects.now.iter().flat_map(|(object, place)| moved(&object.cells, *place)).collect();
            let mut evolution = Evolution::new(&cells, &self.plane);
            evolution.step();
            let cells = evolution.cells();
            let (next, (down, across)) = self.look_up_cells(&cells);
            self.known_bytes += (200 + 16 * cells.len()) as u64;
            let placed = next.iter().flat_map(|next| &next.now);
            placed.map(|(object, (y, x))| (object.clone(), (y + down, x + across))).collect()
        })
    }

    fn look_up_cells(&mut self, cells: &[Cell]) -> (Option<Arc<ShapeObjects>>, Cell) {
        let area = Area::around(cells);
        let origin = (area.top, area.left);
        if area.width() > 64 {
            let mut cells = moved(cells, (-area.top, -area.left));
            cells.sort_unstable();
            return (self.work_out(&cells), origin);
        }
        let mut rows = vec![0; area.height() as usize];
        for &(y, x) in cells {
            rows[(y - area.top) as usize] |= 1 << (x - area.left);
        }
        (self.look_up_rows(&rows), origin)
    }

    #[inline]
    fn look_up_rows(&mut self, rows: &[u64]) -> Option<Arc<ShapeObjects>> {
        match self.known.get(rows) {
            Some(objects) => objects.clone(),
            None => self.learn(rows),
        }
    }

    #[cold]
    fn learn(&mut self, rows: &[u64]) -> Option<Arc<ShapeObjects>> {
        let cells = LiveShape::Rows(rows, (0, 0)).cells();
        let objects = self.work_out(&cells);
        if self.is_hasty && objects.is_none() && cells.len() > MOST_CELLS_OF_A_COMMON_FAILURE {
            return None;
        }
        // Most objects of a shape that has several are shared with other shapes, but those may be forgotten first.
        let objects_bytes = objects.as_ref().map_or(0, |objects| {
            let phases: usize = objects.now.iter().map(|(object, _)| object.populations.len()).sum();
            240 * objects.now.len() + 16 * cells.len() + 4 * phases
        });
        let bytes = (240 + size_of_val(rows) + objects_bytes) as u64;
        if self.known_bytes + bytes > self.most_bytes {
            self.forget_some();
        }
        self.known_bytes += bytes;
        self.known.insert(rows.into(), objects.clone());
        objects
    }

    /// Keeps single objects if they are few, since they are the commonest shapes and the slowest to work out. It keeps only
    /// what a quick census and a thorough one agree on.
    pub fn forget_some(&mut self) {
        const SINGLE_BYTES: u64 = 1024;
        let is_small_single = |rows: &[u64], objects: &ShapeObjects| {
            objects.now.len() == 1
                && objects.now[0].0.period <= HASTY_PERIOD
                && size_of_val(rows) + 16 * objects.now[0].0.cells.len() + 440 <= SINGLE_BYTES as usize
        };
        self.known
            .retain(|rows, objects| objects.as_ref().is_some_and(|objects| is_small_single(rows, objects)));
        if self.known.len() as u64 * SINGLE_BYTES > self.most_bytes * 3 / 4 {
            self.known.clear();
        }
        self.known.shrink_to_fit();
        self.known_bytes = self.known.len() as u64 * SINGLE_BYTES;
    }

    /// Tells the objects of `cells`, which are in reading order.
    fn work_out(&mut self, cells: &[Cell]) -> Option<Arc<ShapeObjects>> {
        let tell = if self.is_hasty { objects_of_cycle } else { objects_of };
        let now = self.side_by_side(cells).or_else(|| {
            let objects = tell(cells, &self.plane, self.max_period())?;
            Some(objects.into_iter().map(|object| (object, (0, 0))).collect())
        })?;
        Some(Arc::new(ShapeObjects { now, next: OnceLock::new() }))
    }

    /// The objects of a shape whose pieces each have period 1 or 2, and leave each other alone. Most new shapes are such.
    fn side_by_side(&mut self, cells: &[Cell]) -> Option<PlacedObjects> {
        if cells.len() > MOST_CELLS_SIDE_BY_SIDE {
            return None;
        }
        let other_phase = self.plane.other_phase_of(cells)?;
        let pieces = pieces_of(cells);
        if pieces.len() == 1
            || pieces.iter().any(|piece| piece.len() < 3)
            || !self.plane.step_apart(&pieces, other_phase)
        {
            return None;
        }
        let object_of = |piece: &Vec<Cell>| {
            let (objects, origin) = self.look_up_cells(piece);
            let [(object, _)] = &objects?.now[..] else { return None };
            (object.period <= 2 && !object.is_ship()).then(|| (object.clone(), origin))
        };
        pieces.iter().map(object_of).collect()
    }
}

/// The sets of cells that touch.
fn pieces_of(cells: &[Cell]) -> Vec<Vec<Cell>> {
    let mut rest = cells.to_vec();
    let mut pieces = vec![];
    while let Some(first) = rest.pop() {
        let mut piece = vec![first];
        let mut next = 0;
        while let Some(&(y, x)) = piece.get(next) {
            piece.extend(rest.extract_if(.., |other| other.0.abs_diff(y) <= 1 && other.1.abs_diff(x) <= 1));
            next += 1;
        }
        pieces.push(piece);
    }
    pieces
}
