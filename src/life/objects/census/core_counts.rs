//! The objects of each small core of a board, kept from one census to the next.
//!
//! Cells that do not move repeat with a period that divides 4. So a core has counts for each of four *phases*, which
//! are the generation modulo 4. One survey of a calm core tells all four.

use std::{collections::hash_map::Entry, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    area::Area,
    counts::{Count, KIND_BYTES, KindCounts},
    object::Object,
    places::{ObjectPlaces, PlacedMover},
    slab::area_near,
    surveyor::{BoardExtent, Finder, Location},
};
use crate::{
    Result,
    life::{
        engine::tiles::STEP,
        model::size::{Rect, Size},
    },
    runtime::{
        compute::Compute,
        memory::{Lease, Share},
    },
};

pub(super) const CORE_SIDE: u64 = 128;
const WHAT: &str = "the counts that a census keeps";
/// What the list of a core's kinds takes beside them.
const LIST_BYTES: usize = 16;

/// What a core takes in a half-full table, before anything is known of it.
const RECORD_BYTES: u64 = 2 * size_of::<(Core, CoreRecord)>() as u64;

/// A core's row and column, counted in cores.
pub(super) type Core = (i64, i64);
/// A set of phases, a bit each.
type PhaseSet = u8;

/// What a survey has found in a core.
pub(super) struct CoreSurvey {
    /// In this generation and in the next.
    pub objects: [KindCounts; 2],
    /// Whether those two take turns. Otherwise only the first is right.
    pub is_calm: bool,
    /// The cells that all this depends on.
    pub used: Area,
    pub generation: u64,
    /// Only the plane has these.
    pub places: Option<ObjectPlaces>,
}

impl Finder for CoreSurvey {
    const LOOKS_AHEAD: bool = true;

    #[inline]
    fn object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()> {
        if let Some(places) = &mut self.places {
            places.add(object, origin, self.generation);
        }
        self.objects[0].object(object, origin)
    }

    #[inline]
    fn next_object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()> {
        if let Some(places) = self.places.as_mut().filter(|_| object.is_calm()) {
            places.add(object, origin, self.generation + 1);
        }
        self.objects[1].object(object, origin)
    }

    fn unsettled(&mut self, place: Location) {
        self.objects[0].unsettled(place);
    }

    fn oversized(&mut self, _: Location) {
        unreachable!("a narrow survey ends at an oversized cluster");
    }
}

#[derive(Clone)]
struct CoreRecord {
    known: PhaseSet,
    /// The cells that its counts depend on.
    used: Area,
    kinds: Vec<KindInCore>,
    places: Option<Box<ObjectPlaces>>,
}

impl CoreRecord {
    const UNKNOWN: Self = Self { known: 0, used: Area::NONE, kinds: vec![], places: None };

    fn bytes(&self) -> u64 {
        let list_bytes = if self.kinds.is_empty() { 0 } else { LIST_BYTES };
        let places_bytes = self.places.as_ref().map_or(0, |places| places.bytes());
        (self.kinds.capacity() * size_of::<KindInCore>() + list_bytes) as u64 + places_bytes
    }
}

#[derive(Clone, Copy)]
struct KindInCore {
    kind: u32,
    /// It has these objects in these phases.
    phases: PhaseSet,
    count: u16,
    /// The y and x of the first.
    first: (i64, i64),
}

pub(crate) struct CoreCounts {
    pub(super) extent: BoardExtent,
    /// It has all cores of a bounded board, and on the plane those that have had a tile.
    records: FxHashMap<Core, CoreRecord>,
    /// The core whose narrow survey was the last to fail.
    pub(super) last_failed: Option<Core>,
    /// The number and the period of each kind, by its code.
    kinds: FxHashMap<Box<str>, (u32, Option<u64>)>,
    /// How far beyond its core any record's cells reach.
    reach: i32,
    lease: Lease,
    bytes: u64,
    #[cfg(test)]
    pub surveys: usize,
}

impl CoreCounts {
    /// What it takes for a bounded board before it knows any core.
    pub(super) fn least_bytes(size: Size) -> u64 {
        let cores = size.width.div_ceil(CORE_SIDE).saturating_mul(size.height.div_ceil(CORE_SIDE));
        cores.saturating_mul(RECORD_BYTES)
    }

    /// It has no cores yet.
    pub(super) fn new(extent: BoardExtent, cx: &Compute) -> Self {
        Self {
            extent,
            records: FxHashMap::default(),
            last_failed: None,
            kinds: FxHashMap::default(),
            reach: 0,
            lease: cx.memory.empty_lease(),
            bytes: 0,
            #[cfg(test)]
            surveys: 0,
        }
    }

    pub(super) fn cores(&self) -> usize {
        self.records.len()
    }

    pub(super) fn rect_of(&self, (row, column): Core) -> Rect {
        let (x, y) = (column * CORE_SIDE as i64, row * CORE_SIDE as i64);
        match self.extent.bounded_size() {
            Some(size) => {
                Rect::new(x, y, CORE_SIDE.min(size.width - x as u64), CORE_SIDE.min(size.height - y as u64))
            }
            None => Rect::new(x, y, CORE_SIDE, CORE_SIDE),
        }
    }

    /// Forgets all counts that depend on the cells of these `rects`, and adds the cores under them that it lacks.
    pub(super) fn forget(&mut self, rects: &[Rect], cx: &Compute) -> Result<()> {
        for &rect in rects {
            for (piece, (right, down)) in self.extent.pieces_around(rect, self.reach) {
                for core in cores_under(piece) {
                    let moved = area_near(self.rect_of(core), rect, (-right, -down));
                    if let Some(record) = self.records.get_mut(&core).filter(|old| old.used.overlaps(moved)) {
                        self.bytes -= std::mem::replace(record, CoreRecord::UNKNOWN).bytes();
                    }
                }
            }
            for core in cores_under(rect) {
                if let Entry::Vacant(absent) = self.records.entry(core) {
                    absent.insert(CoreRecord::UNKNOWN);
                    self.bytes += RECORD_BYTES;
                    self.fit_lease(cx)?;
                }
            }
        }
        Ok(())
    }

    /// The cores whose counts in this `generation` it does not know, in reading order.
    pub(super) fn unknown_cores(&self, generation: u64) -> Vec<Core> {
        let unknown = self.records.iter().filter(|(_, record)| record.known & phase_of(generation) == 0);
        let mut cores: Vec<_> = unknown.map(|(&core, _)| core).collect();
        cores.sort_unstable();
        cores
    }

    /// Keeps the `survey` of a `core`.
    pub(super) fn keep(&mut self, core: Core, survey: &CoreSurvey, cx: &Compute) -> Result<()> {
        #[cfg(test)]
        {
            self.surveys += 1;
        }
        let generation = survey.generation;
        let now = phase_of(generation);
        let phases =
            if survey.is_calm { [0b0101 << (generation % 2), 0b1010 >> (generation % 2)] } else { [now, 0] };
        let own = self.rect_of(core);
        let record = self.records.get_mut(&core).expect("only its own cores are surveyed");
        self.bytes -= record.bytes();
        for (objects, phases) in survey.objects.iter().zip(phases.map(|phases| phases & !record.known)) {
            for (code, Count { period, count, first: (_, y, x) }) in objects.iter().filter(|_| phases != 0) {
                if !self.kinds.contains_key(code) {
                    self.kinds.insert(code.into(), (self.kinds.len() as u32, period));
                    self.bytes += KIND_BYTES + code.len() as u64;
                }
                let (kind, count, first) = (self.kinds[code].0, count as u16, (y, x));
                match record
                    .kinds
                    .iter_mut()
                    .find(|old| (old.kind, old.count, old.first) == (kind, count, first))
                {
                    Some(same) => same.phases |= phases,
                    None => record.kinds.push(KindInCore { kind, phases, count, first }),
                }
            }
        }
        record.kinds.shrink_to_fit();
        if let Some(places) = &survey.places {
            record.places.get_or_insert_with(|| Box::new(ObjectPlaces::new(own))).add_all(places);
        }
        record.known |= phases[0] | phases[1];
        record.used = record.used.joined(survey.used);
        self.bytes += record.bytes();
        let Area { left, top, right, bottom } = survey.used;
        let beyond = [-left, -top, right - own.width as i32, bottom - own.height as i32];
        self.reach = beyond.into_iter().fold(self.reach, i32::max);
        self.fit_lease(cx)
    }

    /// It is refused past its share of the memory.
    fn fit_lease(&mut self, cx: &Compute) -> Result<()> {
        if self.bytes > cx.memory.share_with(Share::KeptCensus, self.lease.bytes()) {
            return Err(cx.memory.refusal(self.bytes, WHAT));
        }
        self.lease.resize(self.bytes, WHAT)
    }

    /// The objects of all cores in this `generation`, but for those that are `left_out`.
    pub(super) fn total(
        &self,
        generation: u64,
        left_out: &FxHashSet<Core>,
        cx: &Compute,
    ) -> Result<KindCounts> {
        let mut sums = vec![(0, (i64::MAX, i64::MAX)); self.kinds.len()];
        for (_, record) in self.records.iter().filter(|(core, _)| !left_out.contains(core)) {
            for own in record.kinds.iter().filter(|own| own.phases & phase_of(generation) != 0) {
                let (count, first) = &mut sums[own.kind as usize];
                (*count, *first) = (*count + u64::from(own.count), own.first.min(*first));
            }
        }
        let mut all = KindCounts::new(self.extent.bounded_size(), cx);
        for (code, &(kind, period)) in &self.kinds {
            let (count, (y, x)) = sums[kind as usize];
            if count > 0 {
                all.add(code, Count { period, count, first: (None, y, x) })?;
            }
        }
        Ok(all)
    }

    /// The objects of all cores in this `generation`.
    pub fn all_objects(&self, generation: u64, cx: &Compute) -> Result<KindCounts> {
        self.total(generation, &FxHashSet::default(), cx)
    }

    /// On the plane, where the objects of each core lie.
    pub fn places(&self) -> impl Iterator<Item = &ObjectPlaces> {
        self.records.values().filter_map(|record| record.places.as_deref())
    }

    /// On the plane, all ships and all oscillators of periods above 2, as they are in this `generation`.
    pub fn movers(&self, generation: u64) -> Vec<&PlacedMover> {
        let all = self.places().flat_map(|places| &places.movers);
        all.filter(|(seen, _)| phase_of(*seen) == phase_of(generation)).map(|(_, mover)| mover).collect()
    }
}

/// The cores that a rectangle of the board lies on.
pub(super) fn cores_under(rect: Rect) -> impl Iterator<Item = Core> {
    let core_of = |cell: i64| cell.div_euclid(CORE_SIDE as i64);
    let [columns, rows] = rect.spans().map(|span| core_of(span.start)..=core_of(span.end - 1));
    rows.flat_map(move |row| columns.clone().map(move |column| (row, column)))
}

fn phase_of(generation: u64) -> PhaseSet {
    const { assert!(STEP == 4, "a calm core's phases are written for four") };
    1 << (generation % STEP)
}
