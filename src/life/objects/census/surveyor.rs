//! What one thread needs to survey core after core, and whom it tells of the objects.

use std::sync::Arc;

use super::{
    effort::Effort,
    evolution::{MOST_SIDE, World},
    object::Object,
    region::Region,
    shapes::Shapes,
    slab::{area_of, walls_around},
    survey::{Sighting, survey, survey_narrowly},
};
use crate::{
    Result,
    life::model::{
        apgcode::Cell,
        size::{Rect, Size},
        topology::{Seam, Topology},
    },
    runtime::compute::Compute,
};

/// The margin of a narrow survey. It has room for a pulsar that just reaches the core.
pub(super) const NARROW_MARGIN: Cell = (24, 24);

/// The x and y of a cell of the board. On a torus it may lie a little outside.
pub(crate) type Location = (i64, i64);

/// Hears of all that one thread finds, in no order.
pub(crate) trait Finder: Send {
    /// `origin` is the place of the object's own (0, 0).
    fn object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()>;

    /// A cluster that does not come back, with the top-left of its box.
    fn unsettled(&mut self, place: Location);

    /// A cell of a cluster that passes the limit on size. One cluster may be heard of many times.
    fn oversized(&mut self, place: Location);

    fn has_heard_enough(&self) -> bool {
        false
    }
}

/// The size of a board, or of the box of the plane's live cells, and what lies beyond it.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub size: Size,
    pub topology: Topology,
}

impl Extent {
    /// The most rows and columns of a cluster.
    pub fn limit(self) -> Cell {
        let limit_along = |seam: Seam, side: u64| match seam {
            Seam::Wall => MOST_SIDE,
            Seam::Joined => side.min(MOST_SIDE as u64) as i32,
        };
        (
            limit_along(self.topology.top_and_bottom(), self.size.height),
            limit_along(self.topology.left_and_right(), self.size.width),
        )
    }

    /// The rows and columns around a core that are enough for any survey. A cluster that reaches the core may belong to a
    /// group that reaches as far again.
    pub fn wide_margin(self) -> Cell {
        let (rows, columns) = self.limit();
        (2 * rows + 16, 2 * columns + 16)
    }
}

pub(super) struct Surveyor {
    pub region: Region,
    pub shapes: Shapes,
}

impl Surveyor {
    pub fn new(plane: &World, max_period: u64) -> Self {
        Self { region: Region::new(plane.clone()), shapes: Shapes::new(plane.clone(), max_period) }
    }

    /// Adds to the `surveyors`, of which there is one, until there are `count`. Gets them ready for a census with this
    /// `effort`, in which the shapes that each knows may take `shapes_bytes`.
    pub fn prepare_all(surveyors: &mut Vec<Self>, count: usize, effort: &Effort, shapes_bytes: u64) {
        while surveyors.len() < count {
            let shapes = &surveyors[0].shapes;
            surveyors.push(Self::new(&shapes.plane, shapes.thorough_period));
        }
        for surveyor in surveyors {
            surveyor.shapes.prepare(effort, shapes_bytes);
        }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        self.region.bytes() + self.shapes.known_bytes
    }

    /// Frees the buffers of its region, if they take more than `most_bytes`.
    pub fn shrink_region_to(&mut self, most_bytes: u64) {
        if self.region.bytes() > most_bytes {
            self.region = Region::new(self.shapes.plane.clone());
        }
    }

    /// Tells `finder` of the objects of a `core`, once the region has its cells with a wide margin.
    pub fn survey(
        &mut self,
        core: Rect,
        extent: Extent,
        effort: &Effort,
        finder: &mut impl Finder,
        cx: &Compute,
    ) -> Result<()> {
        self.begin(core, extent);
        let mut outcome = Ok(());
        survey(&mut self.region, &mut self.shapes, effort, &mut tell(finder, core, &mut outcome), cx)?;
        outcome
    }

    /// The same with a narrow margin. Returns false, and tells nothing, if that is not enough.
    pub fn survey_narrowly(&mut self, core: Rect, extent: Extent, finder: &mut impl Finder) -> Result<bool> {
        self.begin(core, extent);
        let mut outcome = Ok(());
        let is_enough =
            survey_narrowly(&mut self.region, &mut self.shapes, &mut tell(finder, core, &mut outcome));
        outcome.map(|()| is_enough)
    }

    fn begin(&mut self, core: Rect, extent: Extent) {
        let Extent { size, topology } = extent;
        let side = |cells: u64| i32::try_from(cells).unwrap_or(i32::MAX);
        self.region.limit = extent.limit();
        self.region.torus = (topology == Topology::Torus).then(|| (side(size.height), side(size.width)));
        self.region.world.walls = (topology == Topology::Walled).then(|| walls_around(core, size));
        self.region.begin(area_of(core));
    }
}

/// Passes the sightings in a `core` on to `finder`, and leaves a failure of that in `outcome`.
fn tell(finder: &mut impl Finder, core: Rect, outcome: &mut Result<()>) -> impl FnMut(Sighting) {
    let place = move |(y, x): Cell| (core.x + i64::from(x), core.y + i64::from(y));
    move |sighting| match sighting {
        Sighting::Object(object, origin) => {
            if let Err(error) = finder.object(object, place(origin)) {
                *outcome = Err(error);
            }
        }
        Sighting::Unsettled(cell) => finder.unsettled(place(cell)),
        Sighting::Oversized(cell) => finder.oversized(place(cell)),
    }
}
