//! Counts the objects of many small soups on the plane, for searches and sweeps.
//!
//! The census defines what they are. But ash is made of the same few clusters over and over, so each shape goes through
//! the census once, and is looked up from then on.

use rustc_hash::FxHashMap;

use crate::{
    Result,
    life::{
        engine::tiles::{EndedSoup, Point, Shape, cells_of},
        format::input::BoardInput,
        model::rule::Rule,
        objects::{
            census::{KindCounts, ObjectScanner, USUAL_MAX_PERIOD},
            settle::Repeat,
        },
        simulation::Simulation,
    },
    runtime::{context::Context, memory::Lease},
};

/// What a shape or a kind takes beside its rows, its objects or its code.
const ENTRY_BYTES: usize = 192;
/// The shapes take at most this, and this part of the memory that is free.
const MOST_SHAPES_BYTES: u64 = 16 << 20;
const FREE_PART: u64 = 8;
const MOST_KINDS: usize = if cfg!(test) { 8 } else { 2048 };

/// The index of a kind of object in [`AshCounter::kinds`].
pub(super) type KindId = usize;

pub(super) struct Kind {
    pub apgcode: String,
    pub period: Option<u64>,
}

pub(super) struct AshCounter {
    /// The objects of the soup that was last counted. A kind may come more than once.
    pub objects: Vec<(KindId, u64)>,
    pub kinds: Vec<Kind>,
    kind_ids: FxHashMap<String, KindId>,
    shapes: FxHashMap<Box<Shape>, Box<[(KindId, u64)]>>,
    scanner: ObjectScanner,
    rule: Rule,
    lease: Lease,
}

impl AshCounter {
    pub fn new(rule: Rule, cx: &Context) -> Self {
        Self {
            objects: vec![],
            kinds: vec![],
            kind_ids: FxHashMap::default(),
            shapes: FxHashMap::default(),
            scanner: ObjectScanner::new(USUAL_MAX_PERIOD),
            rule,
            lease: cx.memory.empty_lease(),
        }
    }

    /// Counts a soup that repeats, and returns a bound on its population. There is none if the soup must be run plainly instead.
    pub fn count_ended(&mut self, soup: &mut EndedSoup, cx: &Context) -> Result<Option<u64>> {
        self.objects.clear();
        let mut unknown: Vec<Box<Shape>> = vec![];
        let look_up = |shape: &Shape| match self.shapes.get(shape).map(|objects| &objects[..]) {
            Some(&[object]) => self.objects.push(object),
            Some(objects) => self.objects.extend_from_slice(objects),
            None => unknown.push(shape.into()),
        };
        let Some(visited) = soup.visit_clusters(look_up, cx) else { return Ok(None) };
        if visited.has_all {
            unknown.into_iter().try_for_each(|shape| self.add_unknown(shape, cx))?;
        } else {
            self.count_cells(&soup.cells_at(soup.generation, cx), cx)?;
        }
        let are_all_objects = self.objects.iter().all(|&(kind, _)| self.kinds[kind].period.is_some());
        Ok(are_all_objects.then_some(visited.most_population))
    }

    fn add_unknown(&mut self, shape: Box<Shape>, cx: &Context) -> Result<()> {
        if !self.shapes.contains_key(&shape) {
            let objects = self.census_of(&mut self.open(cells_of(&shape, (0, 0)), cx)?)?;
            let bytes = (ENTRY_BYTES + size_of_val(&*shape) + size_of_val(&*objects)) as u64;
            let all_bytes = self.lease.bytes() + bytes;
            if all_bytes > MOST_SHAPES_BYTES.min(cx.memory.available() / FREE_PART) {
                self.forget_shapes();
            }
            self.lease.resize(self.lease.bytes() + bytes, "the known objects")?;
            self.shapes.insert(shape.clone(), objects.into());
        }
        self.objects.extend_from_slice(&self.shapes[&shape]);
        Ok(())
    }

    /// Counts some cells as they are.
    pub fn count_cells(&mut self, cells: &[Point], cx: &Context) -> Result<()> {
        self.objects = self.census_of(&mut self.open(cells.iter().copied(), cx)?)?;
        Ok(())
    }

    /// Settles some cells and counts them, as a run does. Returns how they repeat, and their last population.
    pub fn settle_and_count(&mut self, cells: &[Point], cx: &Context) -> Result<(Option<Repeat>, u64)> {
        let mut board = self.open(cells.iter().copied(), cx)?;
        let repeat = board.settle_with(None, &mut self.scanner)?;
        self.objects = self.census_of(&mut board)?;
        Ok((repeat, board.population()?))
    }

    fn open(&self, cells: impl Iterator<Item = Point>, cx: &Context) -> Result<Simulation> {
        let mut input = BoardInput::cells(cells);
        input.rule = (self.rule != Rule::LIFE).then(|| self.rule.to_string());
        Simulation::unverified(&input, cx)
    }

    fn census_of(&mut self, board: &mut Simulation) -> Result<Vec<(KindId, u64)>> {
        let (stored, cx) = board.stored()?;
        let counts = KindCounts::of(stored.board_in_rows(cx)?, &mut self.scanner, cx)?;
        Ok(counts.iter().map(|(apgcode, count)| (self.kind_id(apgcode, count.period), count.count)).collect())
    }

    pub fn kind_id(&mut self, apgcode: &str, period: Option<u64>) -> KindId {
        if let Some(&id) = self.kind_ids.get(apgcode) {
            return id;
        }
        self.kind_ids.insert(apgcode.to_owned(), self.kinds.len());
        self.kinds.push(Kind { apgcode: apgcode.to_owned(), period });
        self.kinds.len() - 1
    }

    /// Starts afresh if it knows many kinds, so that its memory stays flat. No earlier [`KindId`] may be used afterwards.
    pub fn limit_kinds(&mut self) {
        if self.kinds.len() > MOST_KINDS {
            self.kinds.clear();
            self.kind_ids.clear();
            self.forget_shapes();
        }
    }

    fn forget_shapes(&mut self) {
        self.shapes = FxHashMap::default();
        self.lease.shrink_to(0);
    }
}
