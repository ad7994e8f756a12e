//! Where the objects of a core on the plane lie, so that it can be told whether they will ever meet.

use std::sync::Arc;

use super::{area::Area, object::Object, surveyor::Location};
use crate::life::model::size::Rect;

/// A ship, or an oscillator of a period above 2.
#[derive(Clone)]
pub(crate) struct PlacedMover {
    pub object: Arc<Object>,
    /// The place of its own (0, 0).
    pub origin: Location,
}

#[derive(Clone)]
pub(crate) struct ObjectPlaces {
    /// The top-left of the core. The areas count from there.
    corner: Location,
    /// The reach of each calm object that the core has in any phase, and the box around them.
    calm: Vec<Area>,
    around_calm: Area,
    /// Each has the generation of the survey that found it.
    pub(super) movers: Vec<(u64, PlacedMover)>,
}

impl ObjectPlaces {
    pub(super) fn new(core: Rect) -> Self {
        Self { corner: (core.x, core.y), calm: vec![], around_calm: Area::NONE, movers: vec![] }
    }

    pub(super) fn add(&mut self, object: &Arc<Object>, origin: Location, generation: u64) {
        if object.is_calm() {
            let reach =
                object.reach.moved(((origin.1 - self.corner.1) as i32, (origin.0 - self.corner.0) as i32));
            self.calm.push(reach);
            self.around_calm = self.around_calm.joined(reach);
        } else {
            self.movers.push((generation, PlacedMover { object: object.clone(), origin }));
        }
    }

    /// Adds what another survey of the same core has found.
    pub(super) fn add_all(&mut self, other: &Self) {
        self.calm.extend(&other.calm);
        self.calm.sort_unstable_by_key(|area| (area.top, area.left, area.bottom, area.right));
        self.calm.dedup();
        self.calm.shrink_to_fit();
        self.around_calm = self.around_calm.joined(other.around_calm);
        self.movers.extend_from_slice(&other.movers);
    }

    pub(super) fn bytes(&self) -> u64 {
        let movers_bytes = self.movers.capacity() * size_of::<(u64, PlacedMover)>();
        (size_of::<Self>() + self.calm.capacity() * size_of::<Area>() + movers_bytes) as u64
    }

    /// The box around its calm objects, if it has any.
    pub fn calm_box(&self) -> Option<Rect> {
        (!self.calm.is_empty()).then(|| self.around_calm.on_board(self.corner))
    }

    /// The box of each of them.
    pub fn calm_objects(&self) -> impl Iterator<Item = Rect> {
        self.calm.iter().map(|area| area.on_board(self.corner))
    }
}
