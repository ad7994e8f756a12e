//! The objects of each small core of a board, kept from one census to the next.
//!
//! Cells that do not move repeat with a period that divides 4. So a core has counts for each of four *phases*, which
//! are the generation modulo 4. One survey of a calm core tells all four.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    area::Area,
    counts::{Count, KIND_BYTES, KindCounts},
    object::Object,
    slab::area_near,
    surveyor::{BoardExtent, Finder, Location},
};
use crate::{
    Result,
    life::{engine::tiles::STEP, model::size::Rect},
    runtime::{
        compute::Compute,
        memory::{Lease, Share},
    },
};

pub(super) const CORE_SIDE: u64 = 128;
const WHAT: &str = "the counts that a census keeps";
/// What the list of a core's kinds takes beside them.
const LIST_BYTES: usize = 16;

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
}

impl Finder for CoreSurvey {
    const LOOKS_AHEAD: bool = true;

    #[inline]
    fn object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()> {
        self.objects[0].object(object, origin)
    }

    #[inline]
    fn next_object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()> {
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
}

impl CoreRecord {
    const UNKNOWN: Self = Self { known: 0, used: Area::NONE, kinds: vec![] };

    fn bytes(&self) -> u64 {
        (self.kinds.capacity() * size_of::<KindInCore>() + if self.kinds.is_empty() { 0 } else { LIST_BYTES })
            as u64
    }
}

#[derive(Clone, Copy)]
struct KindInCore {
    kind: u32,
    /// It has these objects in these phases.
    phases: PhaseSet,
    count: u16,
    /// The y and x of the first.
    first: (u32, u32),
}

/// Cores go by their number in reading order.
pub(super) struct CoreCounts {
    pub extent: BoardExtent,
    records: Vec<CoreRecord>,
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
    /// What it takes before it knows any core, if it suits a board of this `extent` at all.
    pub fn least_bytes(extent: BoardExtent) -> Option<u64> {
        let [across, down] = [extent.size.width, extent.size.height].map(u32::try_from);
        let cores = u64::from(across.ok()?).div_ceil(CORE_SIDE) * u64::from(down.ok()?).div_ceil(CORE_SIDE);
        Some(cores * size_of::<CoreRecord>() as u64)
    }

    pub fn new(extent: BoardExtent, bytes: u64, cx: &Compute) -> Result<Self> {
        let lease = cx.memory.lease(bytes, WHAT)?;
        let records = vec![CoreRecord::UNKNOWN; bytes as usize / size_of::<CoreRecord>()];
        Ok(Self {
            extent,
            records,
            kinds: FxHashMap::default(),
            reach: 0,
            lease,
            bytes,
            #[cfg(test)]
            surveys: 0,
        })
    }

    pub fn cores(&self) -> usize {
        self.records.len()
    }

    pub fn rect_of(&self, core: usize) -> Rect {
        let size = self.extent.size;
        let across = size.width.div_ceil(CORE_SIDE);
        let (x, y) = (core as u64 % across * CORE_SIDE, core as u64 / across * CORE_SIDE);
        Rect::new(x as i64, y as i64, CORE_SIDE.min(size.width - x), CORE_SIDE.min(size.height - y))
    }

    /// The cores that a rectangle of the board lies on.
    pub fn cores_under(&self, rect: Rect) -> impl Iterator<Item = usize> + use<> {
        let across = self.extent.size.width.div_ceil(CORE_SIDE) as usize;
        let [columns, rows] = rect.spans().map(|span| {
            span.start as usize / CORE_SIDE as usize..(span.end as usize).div_ceil(CORE_SIDE as usize)
        });
        rows.flat_map(move |row| columns.clone().map(move |column| row * across + column))
    }

    /// Forgets all counts that depend on the cells of a rectangle.
    pub fn forget(&mut self, rect: Rect) {
        for (piece, (right, down)) in self.extent.pieces_around(rect, self.reach) {
            for core in self.cores_under(piece) {
                if self.records[core].used.overlaps(area_near(self.rect_of(core), rect, (-right, -down))) {
                    self.bytes -= std::mem::replace(&mut self.records[core], CoreRecord::UNKNOWN).bytes();
                }
            }
        }
    }

    /// The cores whose counts in this `generation` it does not know.
    pub fn unknown_cores(&self, generation: u64) -> Vec<usize> {
        (0..self.cores()).filter(|&core| self.records[core].known & phase_of(generation) == 0).collect()
    }

    /// Keeps the `survey` of a `core` in this `generation`. It is refused past the share of the memory.
    pub fn keep(&mut self, core: usize, generation: u64, survey: &CoreSurvey, cx: &Compute) -> Result<()> {
        #[cfg(test)]
        {
            self.surveys += 1;
        }
        let now = phase_of(generation);
        let phases =
            if survey.is_calm { [0b0101 << (generation % 2), 0b1010 >> (generation % 2)] } else { [now, 0] };
        let record = &mut self.records[core];
        self.bytes -= record.bytes();
        for (objects, phases) in survey.objects.iter().zip(phases.map(|phases| phases & !record.known)) {
            for (code, Count { period, count, first: (_, y, x) }) in objects.iter().filter(|_| phases != 0) {
                if !self.kinds.contains_key(code) {
                    self.kinds.insert(code.into(), (self.kinds.len() as u32, period));
                    self.bytes += KIND_BYTES + code.len() as u64;
                }
                let (kind, count, first) = (self.kinds[code].0, count as u16, (y as u32, x as u32));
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
        record.known |= phases[0] | phases[1];
        record.used = record.used.joined(survey.used);
        self.bytes += record.bytes();
        let Area { left, top, right, bottom } = survey.used;
        let own = self.rect_of(core);
        let beyond = [-left, -top, right - own.width as i32, bottom - own.height as i32];
        self.reach = beyond.into_iter().fold(self.reach, i32::max);
        if self.bytes > cx.memory.share_with(Share::KeptCensus, self.lease.bytes()) {
            return Err(cx.memory.refusal(self.bytes, WHAT));
        }
        self.lease.resize(self.bytes, WHAT)
    }

    /// The objects of all cores in this `generation`, but for those that are `left_out`.
    pub fn total(&self, generation: u64, left_out: &[bool], cx: &Compute) -> Result<KindCounts> {
        let mut sums = vec![(0, (u32::MAX, u32::MAX)); self.kinds.len()];
        for (record, _) in self.records.iter().zip(left_out).filter(|&(_, &is_left_out)| !is_left_out) {
            for own in record.kinds.iter().filter(|own| own.phases & phase_of(generation) != 0) {
                let (count, first) = &mut sums[own.kind as usize];
                (*count, *first) = (*count + u64::from(own.count), own.first.min(*first));
            }
        }
        let mut all = KindCounts::new(Some(self.extent.size), cx);
        for (code, &(kind, period)) in &self.kinds {
            let (count, (y, x)) = sums[kind as usize];
            if count > 0 {
                all.add(code, Count { period, count, first: (None, y.into(), x.into()) })?;
            }
        }
        Ok(all)
    }
}

fn phase_of(generation: u64) -> PhaseSet {
    const { assert!(STEP == 4, "a calm core's phases are written for four") };
    1 << (generation % STEP)
}
