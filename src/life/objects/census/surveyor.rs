//! What one thread needs to survey core after core, and whom it tells of the objects.

use std::{ops::Range, sync::Arc};

use super::{
    area::Area,
    doubt::{Cause, Doubt, SQUARE_SIDE},
    effort::Effort,
    evolution::MOST_SIDE,
    object::Object,
    region::Region,
    shapes::Shapes,
    slab::{area_of, walls_around},
    survey::{NarrowSurvey, Sighting, survey, survey_narrowly},
    world::World,
};
use crate::{
    Result,
    life::model::{
        apgcode::Cell,
        rule::Rule,
        size::{Rect, Size},
        topology::{Seam, Topology},
    },
    runtime::compute::Compute,
    simd::Isa,
};

/// The margin of a narrow survey. It has room for a pulsar that just reaches the core.
pub(super) const NARROW_MARGIN: Cell = (24, 24);

/// The x and y of a cell of the board. On a torus it may lie a little outside.
pub(crate) type Location = (i64, i64);

/// Hears of all that one thread finds, in no order.
pub(crate) trait Finder: Send {
    /// Whether it hears of [next objects](Self::next_object).
    const LOOKS_AHEAD: bool = false;
    /// Whether it takes what grows linearly as an object. Otherwise the engine of that is unsettled.
    const KNOWS_GROWTH: bool = false;

    /// `origin` is the place of the object's own (0, 0).
    fn object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()>;

    /// The same in the next generation. It is right only in a calm core.
    fn next_object(&mut self, _object: &Arc<Object>, _origin: Location) -> Result<()> {
        Ok(())
    }

    /// A cluster that does not come back, with the top-left of its box.
    fn unsettled(&mut self, place: Location);

    /// A cell of a cluster that passes the limit on size. One cluster may be heard of many times.
    fn oversized(&mut self, place: Location);

    /// It hears of these besides the clusters and ships that they are about.
    fn doubt(&mut self, _doubt: Doubt) {}

    fn has_heard_enough(&self) -> bool {
        false
    }
}

/// The size of a board, or of the box of the plane's live cells, and what lies beyond it.
#[derive(Clone, Copy)]
pub(super) struct BoardExtent {
    pub size: Size,
    pub topology: Topology,
}

impl BoardExtent {
    /// The whole plane, wherever its live cells are.
    pub const PLANE: Self = Self { size: Size { width: 0, height: 0 }, topology: Topology::Plane };

    pub fn bounded_size(self) -> Option<Size> {
        self.topology.is_bounded().then_some(self.size)
    }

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

    /// The pieces of the board that `rect` and so many `cells` around it lie on, each with the x and y by which it
    /// must move to lie there.
    pub fn pieces_around(self, rect: Rect, cells: i32) -> impl Iterator<Item = (Rect, Location)> {
        let pieces_along = move |span: Range<i64>, side: u64, seam: Seam| {
            let (start, end, side) =
                (span.start - i64::from(cells), span.end + i64::from(cells), side as i64);
            let turns = if seam == Seam::Joined {
                start.div_euclid(side)..=(end - 1).div_euclid(side)
            } else {
                0..=0
            };
            let (least, most) = if self.topology.is_bounded() { (0, side) } else { (i64::MIN, i64::MAX) };
            turns.map(move |turn| {
                let (shift, first) = (turn * side, (start - turn * side).max(least));
                (first, (end - shift).min(most).abs_diff(first), shift)
            })
        };
        let [columns, rows] = rect.spans();
        let across = pieces_along(columns, self.size.width, self.topology.left_and_right());
        pieces_along(rows, self.size.height, self.topology.top_and_bottom()).flat_map(
            move |(y, height, down)| {
                across.clone().map(move |(x, width, right)| (Rect::new(x, y, width, height), (right, down)))
            },
        )
    }
}

pub(super) struct Surveyor {
    pub region: Region,
    pub shapes: Shapes,
}

impl Surveyor {
    pub fn new(rule: Rule, isa: Isa, max_period: u64) -> Self {
        let plane = World::plane(rule, isa);
        Self { region: Region::new(plane.clone()), shapes: Shapes::new(plane, max_period) }
    }

    /// Adds to the `surveyors`, of which there is one, until there are `count`. Gets them ready for a census with this
    /// `effort`, in which the shapes that each knows may take `shapes_bytes`.
    pub fn prepare_all(surveyors: &mut Vec<Self>, count: usize, effort: &Effort, shapes_bytes: u64) {
        while surveyors.len() < count {
            let shapes = &surveyors[0].shapes;
            surveyors.push(Self::new(shapes.plane.rule, shapes.plane.isa, shapes.thorough_period));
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
        extent: BoardExtent,
        effort: &Effort,
        finder: &mut impl Finder,
        cx: &Compute,
    ) -> Result<()> {
        self.begin(core, extent, false);
        let mut outcome = Ok(());
        survey(&mut self.region, &mut self.shapes, effort, &mut tell(finder, core, &mut outcome), cx)?;
        outcome
    }

    /// The same with a narrow margin. It tells nothing unless that is enough. On the plane it does not look at what
    /// ships and oscillators may meet later, so the caller must.
    pub fn survey_narrowly<F: Finder>(
        &mut self,
        core: Rect,
        extent: BoardExtent,
        finder: &mut F,
    ) -> Result<NarrowSurvey> {
        self.begin(core, extent, F::LOOKS_AHEAD);
        let mut outcome = Ok(());
        let checks_movers = extent.topology.is_bounded();
        let Self { region, shapes } = self;
        let end = survey_narrowly(region, shapes, checks_movers, &mut tell(finder, core, &mut outcome));
        outcome.map(|()| end)
    }

    fn begin(&mut self, core: Rect, extent: BoardExtent, looks_ahead: bool) {
        let BoardExtent { size, topology } = extent;
        let side = |cells: u64| i32::try_from(cells).unwrap_or(i32::MAX);
        self.region.looks_ahead = looks_ahead;
        self.region.limit = extent.limit();
        self.region.torus = (topology == Topology::Torus).then(|| (side(size.height), side(size.width)));
        self.region.world.walls = (topology == Topology::Walled).then(|| walls_around(core, size));
        let into_square = |place: i64| place.rem_euclid(SQUARE_SIDE.into()) as i32;
        self.region.grid_offset = (into_square(core.y), into_square(core.x));
        self.region.begin(area_of(core));
    }
}

/// Passes the sightings in a `core` on to `finder`, and leaves a failure of that in `outcome`.
fn tell(finder: &mut impl Finder, core: Rect, outcome: &mut Result<()>) -> impl FnMut(Sighting) {
    let place = move |(y, x): Cell| (core.x + i64::from(x), core.y + i64::from(y));
    let doubt = move |area: Area, cause| Doubt::new(area.on_board((core.x, core.y)), cause);
    move |sighting| {
        let heard = match sighting {
            Sighting::Object(object, origin) => finder.object(object, place(origin)),
            Sighting::NextObject(object, origin) => finder.next_object(object, place(origin)),
            Sighting::Unsettled(area) => {
                finder.doubt(doubt(area, Cause::Unsettled));
                return finder.unsettled(place((area.top, area.left)));
            }
            Sighting::Oversized(cell) => return finder.oversized(place(cell)),
            Sighting::Doubt(area, cause) => return finder.doubt(doubt(area, cause)),
        };
        if heard.is_err() {
            *outcome = heard;
        }
    }
}
