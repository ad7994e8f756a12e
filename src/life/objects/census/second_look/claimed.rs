//! The objects that a second look has found, and the cells that are theirs.

use std::{collections::BTreeMap, sync::Arc};

use super::WHAT;
use crate::{
    Result,
    life::{
        model::{
            size::{Rect, Size},
            source::Board,
            topology::Topology,
        },
        objects::census::{
            area::Area,
            object::Object,
            patch::CellPatch,
            surveyor::{BoardExtent, Location},
        },
    },
    runtime::{compute::Compute, memory::Lease},
};

/// What a cell takes here and in its object.
const CELL_BYTES: u64 = 64;

pub(crate) struct Claimed {
    /// By their number. Each has the place of its own (0, 0).
    objects: BTreeMap<usize, (Arc<Object>, Location)>,
    next_number: usize,
    /// The number of the object at each y and x.
    owners: BTreeMap<(i64, i64), usize>,
    torus: Option<Size>,
    lease: Lease,
}

impl Claimed {
    pub fn nothing(board: &Board, cx: &Compute) -> Self {
        let torus = board.size().filter(|_| board.meta.topology == Topology::Torus);
        Self {
            objects: BTreeMap::new(),
            next_number: 0,
            owners: BTreeMap::new(),
            torus,
            lease: cx.memory.empty_lease(),
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = &(Arc<Object>, Location)> {
        self.objects.values()
    }

    /// Adds an object, if it is larger than each that it shares cells with. Those were only parts of it, and are dropped.
    /// Returns whether it has been added.
    pub fn add(&mut self, object: Arc<Object>, origin: Location) -> Result<bool> {
        let places = self.places_of(&object, origin);
        let mut rivals: Vec<_> = places.iter().filter_map(|place| self.owners.get(place).copied()).collect();
        rivals.sort_unstable();
        rivals.dedup();
        if rivals.iter().any(|rival| self.objects[rival].0.cells.len() >= places.len()) {
            return Ok(false);
        }
        self.lease.resize((self.owners.len() + places.len()) as u64 * CELL_BYTES, WHAT)?;
        for (rival, origin) in
            rivals.iter().filter_map(|rival| self.objects.remove(rival)).collect::<Vec<_>>()
        {
            for place in self.places_of(&rival, origin) {
                self.owners.remove(&place);
            }
        }
        self.owners.extend(places.into_iter().map(|place| (place, self.next_number)));
        self.objects.insert(self.next_number, (object, origin));
        self.next_number += 1;
        Ok(true)
    }

    fn places_of(&self, object: &Object, (left, top): Location) -> Vec<(i64, i64)> {
        let on_board = |(y, x): (i64, i64)| {
            self.torus
                .map_or((y, x), |size| (y.rem_euclid(size.height as i64), x.rem_euclid(size.width as i64)))
        };
        object.cells.iter().map(|&(y, x)| on_board((top + i64::from(y), left + i64::from(x)))).collect()
    }

    /// Clears its cells in a `patch` whose (0, 0) is the top-left of `core`.
    pub(in crate::life::objects::census) fn clear_in(&self, patch: &mut CellPatch, core: Rect) {
        if self.owners.is_empty() {
            return;
        }
        let frame = patch.frame.on_board((core.x, core.y));
        let pieces = match self.torus {
            Some(size) => BoardExtent { size, topology: Topology::Torus }.pieces_around(frame, 0).collect(),
            None => vec![(frame, (0, 0))],
        };
        for (piece, (right, down)) in pieces {
            let [columns, rows] = piece.spans();
            let in_rows = self.owners.range((rows.start, i64::MIN)..(rows.end, i64::MIN));
            for (&(y, x), _) in in_rows.filter(|((_, x), _)| columns.contains(x)) {
                patch.clear(Area::square(((y + down - core.y) as i32, (x + right - core.x) as i32), 1));
            }
        }
    }
}
