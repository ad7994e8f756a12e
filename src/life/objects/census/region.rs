//! A part of a board with all that lies around it, and its clusters.
//!
//! A cluster here is cells that are alive now or in the next generation, and lie within 2 of each other. So no two
//! clusters affect each other for two generations. One that is then as it was is *calm*, and any other *restless*.

use rustc_hash::FxHashSet;

use super::{
    area::Area,
    doubt::SQUARE_SIDE,
    patch::{CellPatch, WordCells},
    shapes::LiveShape,
    world::World,
};
use crate::life::model::apgcode::Cell;

/// What a region takes for each of its cells: four patches, the labels, and the clusters of a burning board.
pub(super) const CELL_BYTES: f64 = 1.6;
/// All cells in a square of this side belong to one cluster, so they share a label.
const LABEL_SIDE: i32 = 3;
/// Whether a cell is stirred depends on those within this distance.
const STIR_REACH: i32 = 3;
/// So far reach the cells that tell whether it [stays calm](Region::stays_calm). The clusters in three generations depend
/// on changes within 4, and each change stirs a cell beside it.
pub(super) const CALM_REACH: i32 = 5 + STIR_REACH;
/// Nearly all clusters of ash fit in a square of this side.
const SMALL_SIDE: i32 = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ClusterKind {
    Calm,
    Restless,
    /// It passes the limit on a cluster's size. It may go all the way round a torus.
    Oversized,
}

#[derive(Clone, Copy)]
pub(super) struct CellCluster {
    pub area: Area,
    /// Its first cell in reading order, which may be alive only in the next generation.
    pub first: Cell,
    pub nature: ClusterKind,
}

pub(super) struct Region {
    /// The part whose objects are counted here.
    pub core: Area,
    /// The most rows and columns of a cluster.
    pub limit: Cell,
    /// The rows and columns after which the cells repeat, if they are those of a small torus.
    pub torus: Option<Cell>,
    /// Whether a survey tells the objects of the next generation too.
    pub looks_ahead: bool,
    pub world: World,
    pub now: CellPatch,
    /// The cells of all clusters, of those that are not traced yet, and of those that are beside a change.
    all: CellPatch,
    untraced: CellPatch,
    stirred: CellPatch,
    /// The numbers of the traced clusters, by place.
    labels: Vec<u32>,
    pub clusters: Vec<CellCluster>,
    /// The first live cell of the core that is in an oversized cluster.
    pub first_oversized: Option<Cell>,
    /// The top-left of each [square](SQUARE_SIDE) in which the core has such a cell.
    pub oversized_squares: FxHashSet<Cell>,
    /// How many rows and columns the core's top-left lies within its square.
    pub grid_offset: Cell,
    traced: Vec<WordCells>,
    /// The box of the core, of all traced clusters, and of all places where clusters have been looked for.
    searched: Area,
}

impl Region {
    /// A region without cells. One serves core after core, since fresh memory costs as much as the search for clusters.
    pub fn new(world: World) -> Self {
        Self {
            core: Area::NONE,
            limit: (0, 0),
            torus: None,
            looks_ahead: false,
            searched: Area::NONE,
            world,
            now: CellPatch::NONE,
            all: CellPatch::NONE,
            untraced: CellPatch::NONE,
            stirred: CellPatch::NONE,
            labels: vec![],
            clusters: vec![],
            first_oversized: None,
            oversized_squares: FxHashSet::default(),
            grid_offset: (0, 0),
            traced: vec![],
        }
    }

    /// Starts on a core, once `now` has its cells and `world` its walls.
    pub fn begin(&mut self, core: Area) {
        let Self { now, all, untraced, stirred, world, .. } = self;
        let frame = now.frame;
        for patch in [&mut *all, untraced, stirred] {
            patch.reframe(frame);
        }
        let next = world.step(now, frame, all);
        world.step(all, next.area, untraced);
        untraced.combine(now, |later, now| later ^ now);
        untraced.spread_into(stirred);
        all.combine(now, |next, now| next | now);
        stirred.combine(all, |stirred, all| stirred & all);
        untraced.copy_from(all);
        // A label is read only after it is written, so old ones may stay.
        let labels = ((frame.width() / LABEL_SIDE + 1) * (frame.height() / LABEL_SIDE + 1)) as usize;
        if self.labels.len() < labels {
            // The old labels are freed first, so that both are never held at once.
            self.labels = vec![];
            self.labels = vec![0; labels];
        }
        self.core = core;
        self.searched = core;
        self.clusters.clear();
        self.first_oversized = None;
        self.oversized_squares.clear();
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        let patches = [&self.now, &self.all, &self.untraced, &self.stirred].map(CellPatch::bytes);
        let lists = size_of_val(&self.labels[..])
            + self.clusters.capacity() * size_of::<CellCluster>()
            + self.traced.capacity() * size_of::<WordCells>();
        (patches.iter().sum::<usize>() + lists) as u64
    }

    /// The same for all copies of a cell of a torus.
    pub fn on_board(&self, (y, x): Cell) -> Cell {
        self.torus.map_or((y, x), |(height, width)| (y.rem_euclid(height), x.rem_euclid(width)))
    }

    /// The cells within this `distance` of all that has been searched, as far as they lie on the board.
    pub fn around_searched(&self, distance: i32) -> Area {
        let around = self.searched.grown(distance, distance);
        self.world.walls.map_or(around, |walls| around.within(walls))
    }

    /// Whether the region has all cells on which the clusters that it has found depend.
    pub fn has_margin_enough(&self) -> bool {
        self.now.frame.holds(self.around_searched(STIR_REACH))
    }

    /// Whether the next three generations have the same clusters where it has searched, and all of them calm.
    pub fn stays_calm(&self) -> bool {
        self.now.frame.holds(self.around_searched(CALM_REACH))
            && self.stirred.is_dead_in(self.around_searched(CALM_REACH - STIR_REACH))
    }

    pub fn is_too_large(&self, area: Area) -> bool {
        area.height() > self.limit.0 || area.width() > self.limit.1
    }

    #[inline]
    fn label_index(&self, (y, x): Cell) -> usize {
        let frame = self.now.frame;
        ((x - frame.left) / LABEL_SIDE * (frame.height() / LABEL_SIDE + 1) + (y - frame.top) / LABEL_SIDE)
            as usize
    }

    /// The numbers of the restless clusters that have a change in `area`, in order.
    pub fn restless_in(&mut self, area: Area) -> Vec<usize> {
        let area = area.within(self.now.frame);
        let (mut numbers, frame) = (vec![], self.now.frame);
        for left in (frame.left..frame.right).step_by(64) {
            let bits = area.columns_from(left);
            for y in (area.top..area.bottom).filter(|_| bits != 0) {
                let stirred = self.stirred.live_among(WordCells { start: (y, left), bits });
                // Most are of a cluster that is listed already.
                let mut last = None;
                for cell in stirred.cells() {
                    let number = self.cluster_of(cell);
                    if last.replace(number) != Some(number)
                        && self.clusters[number].nature == ClusterKind::Restless
                    {
                        numbers.push(number);
                    }
                }
            }
        }
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// The numbers of the clusters that have a cell in `area`.
    pub fn clusters_in(&mut self, area: Area) -> Vec<usize> {
        self.note_searched(area);
        let mut cells = vec![];
        self.all.list(area, &mut cells);
        self.clusters_of(&cells)
    }

    /// The cells of all clusters in a `frame`. The caller [notes](Self::note_searched) which of them it looks at.
    pub fn cells_in(&self, frame: Area) -> CellPatch {
        self.all.part(frame)
    }

    pub fn note_searched(&mut self, area: Area) {
        self.searched = self.searched.joined(area);
    }

    /// Clears the cells of a cluster in `patch`, all of whose live cells belong to clusters.
    pub fn clear_cluster(&self, number: usize, patch: &mut CellPatch) {
        let mut cells = vec![];
        patch.take(self.clusters[number].area, &mut cells);
        for cell in cells.into_iter().filter(|&cell| !self.is_of_cluster(cell, number)) {
            patch.set(cell);
        }
    }

    /// The cell belongs to some cluster.
    #[inline]
    fn is_of_cluster(&self, cell: Cell, number: usize) -> bool {
        !self.untraced.has(cell) && self.labels[self.label_index(cell)] as usize == number
    }

    /// The numbers of the clusters that these `cells` belong to.
    pub fn clusters_of(&mut self, cells: &[Cell]) -> Vec<usize> {
        let mut numbers: Vec<_> = cells.iter().map(|&cell| self.cluster_of(cell)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    fn cluster_of(&mut self, cell: Cell) -> usize {
        if self.untraced.has(cell) {
            let cluster = self.trace(cell);
            self.note_searched(cluster.area);
            self.clusters.push(cluster);
        }
        self.labels[self.label_index(cell)] as usize
    }

    /// The live cells of a cluster, in reading order.
    pub fn cells_of(&self, number: usize) -> Vec<Cell> {
        let area = self.clusters[number].area;
        let mut cells = Vec::with_capacity(64);
        self.now.for_each_live_word(area, |live| {
            let traced = WordCells { bits: live.bits & !self.untraced.live_among(live).bits, ..live };
            for cell in traced.cells() {
                // Whose a cell is cannot be predicted, so each is added, and taken back if it is another's.
                let is_of_another = self.labels[self.label_index(cell)] as usize != number;
                cells.push(cell);
                cells.truncate(cells.len() - usize::from(is_of_another));
            }
        });
        cells
    }

    /// Takes the cluster of `first` out of the untraced cells, and labels it with the next number.
    #[inline]
    fn trace(&mut self, first: Cell) -> CellCluster {
        const MOST_KEPT_WORDS: usize = 2048;
        let mut cluster = CellCluster { area: Area::NONE, first, nature: ClusterKind::Calm };
        self.traced.clear();
        self.untraced.take_near(self.untraced.word_cell(first), &mut self.traced);
        let mut next = 0;
        while let Some(&word) = self.traced.get(next) {
            next += 1;
            self.untraced.take_near(word, &mut self.traced);
            for cell in word.cells() {
                let label_index = self.label_index(cell);
                self.labels[label_index] = self.clusters.len() as u32;
            }
            cluster.area = cluster.area.with(word.first()).with(word.last());
            cluster.first = cluster.first.min(word.first());
            if self.stirred.live_among(word).bits != 0 {
                cluster.nature = ClusterKind::Restless;
            }
            if next >= MOST_KEPT_WORDS && self.is_too_large(cluster.area) {
                self.take_as_oversized(std::mem::take(&mut next));
            }
        }
        if self.is_too_large(cluster.area) {
            cluster.nature = ClusterKind::Oversized;
            self.take_as_oversized(next);
        }
        cluster
    }

    /// Notes where so many of the words that were traced first lie, and drops them.
    #[cold]
    fn take_as_oversized(&mut self, count: usize) {
        let start_of_square = |place: i32, offset: i32| place - (place + offset) % SQUARE_SIDE;
        let live = self.traced.drain(..count).flat_map(|word| self.now.live_among(word).cells());
        for (y, x) in live.filter(|&cell| self.core.contains(cell)) {
            self.first_oversized = Some(self.first_oversized.unwrap_or((y, x)).min((y, x)));
            self.oversized_squares
                .insert((start_of_square(y, self.grid_offset.0), start_of_square(x, self.grid_offset.1)));
        }
    }

    /// Clears `area` for [`is_in_the_way`](Self::is_in_the_way). No cluster can be looked for afterwards.
    pub fn ignore(&mut self, area: Area) {
        self.all.clear(area);
        self.stirred.clear(area);
    }

    /// Whether something in `area` may meet a cluster. One that is restless may reach out for so many more `cells`.
    pub fn is_in_the_way(&self, area: Area, cells: i32) -> bool {
        !self.all.is_dead_in(area.grown(2, 2)) || !self.stirred.is_dead_in(area.grown(cells, cells))
    }

    /// Forgets the untraced clusters that lie outside the core. All that cross its border have been traced.
    pub fn forget_outside_core(&mut self) {
        self.untraced.keep(self.core);
    }

    /// Calls `visit` with the live cells of all clusters of the core that are not traced yet, unless they are oversized.
    /// These get no numbers, so no cluster can be looked for afterwards.
    pub fn for_each_untraced(&mut self, max_period: u64, mut visit: impl FnMut(LiveShape)) {
        let frame = self.now.frame;
        let (mut rows, mut cells) = (vec![], vec![]);
        for left in (frame.left..frame.right).step_by(64) {
            let mut rest = self.core.within(Area { left, right: left + 64, ..frame });
            if !rest.overlaps(frame) {
                continue;
            }
            while let Some(start) = self.untraced.first_in(rest) {
                rest.top = start.0;
                // A box may hold several calm clusters, which is harmless if all of them come back.
                if max_period >= 2
                    && let Some(origin) = self.take_small(start, &mut rows)
                {
                    visit(LiveShape::Rows(&rows, origin));
                } else if self.trace(start).nature != ClusterKind::Oversized {
                    cells.clear();
                    cells.extend(self.traced.iter().flat_map(|&word| self.now.live_among(word).cells()));
                    visit(LiveShape::Cells(&cells));
                }
            }
        }
    }

    /// Grows a box around `start` until no untraced cell lies within 2 of it. If it stays small, takes its clusters,
    /// leaves their live cells in `rows`, and returns its top-left.
    #[inline(always)]
    fn take_small(&mut self, start: Cell, rows: &mut Vec<u64>) -> Option<Cell> {
        let left = (start.1 - 32).max(self.now.frame.left);
        let (untraced, now) = (self.untraced.window(left)?, self.now.window(left)?);
        let mut area = Area::NONE.with(start);
        loop {
            let around = area.grown(2, 2);
            if area.width().max(area.height()) > SMALL_SIDE || !self.now.frame.holds(around) {
                return None;
            }
            let columns = around.columns_from(left);
            let (mut found, mut all) = (area, 0);
            for y in around.top..around.bottom {
                let row = untraced.row(y) & columns;
                all |= row;
                found.top = if row == 0 { found.top } else { found.top.min(y) };
                found.bottom = if row == 0 { found.bottom } else { y + 1 };
            }
            found.left = left + all.trailing_zeros() as i32;
            found.right = left + 64 - all.leading_zeros() as i32;
            if std::mem::replace(&mut area, found) == found {
                break;
            }
        }
        if self.is_too_large(area) {
            return None;
        }
        let columns = area.columns_from(left);
        rows.clear();
        for y in area.top..area.bottom {
            rows.push((now.row(y) & untraced.row(y) & columns) >> (area.left - left));
        }
        self.untraced.clear(area);
        Some((area.top, area.left))
    }
}
