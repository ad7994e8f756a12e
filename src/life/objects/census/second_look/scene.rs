//! The cells of one rectangle of a board, and the objects that account for the doubts in it.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    sync::Arc,
};

use super::{
    CellReader, Found, SecondLook, WHAT,
    comeback::Snapshot,
    cover::{Cover, CycleGroup},
    landmark::{Landmark, MOST_BOX_CELLS, Nominations, nominate},
    windows::Windows,
};
use crate::{
    Result,
    life::{
        model::{orientation::Cell, size::Rect, topology::Topology},
        objects::{
            census::{
                area::{Area, moved},
                doubt::Cause,
                evolution::{Cycle, Evolution},
                islands::{self, Islands, touching},
                object::{Object, objects_of_cycle},
                slab::walls_around,
                world::World,
            },
            growth::LinearGrowth,
        },
    },
    runtime::memory::Lease,
};

/// A rectangle with more live cells, or a longer side, is not looked at.
const MOST_CELLS: usize = 1 << 20;
const MOST_SIDE: u64 = 1 << 29;
/// The islands of a scene are followed for no more than so many live cells times generations.
const MOST_WORK: u64 = 1 << 28;
/// What a live cell takes in a scene, in its `Cover`, and while that is made.
const SCENE_CELL_BYTES: u64 = 32;
/// Still lifes and blinkers have no landmarks.
const CALM: Cycle = Cycle { period: 2, shift: (0, 0) };

/// How each engine grows, by its cells from the corner of its box. A replicator leaves many that are alike.
type KnownEngines = BTreeMap<Vec<Cell>, Option<LinearGrowth>>;

pub(super) struct Scene<'a> {
    look: &'a SecondLook<'a>,
    /// Its top-left cell is (0, 0) of all else here.
    rect: Rect,
    is_whole_board: bool,
    world: World,
    cells: Vec<Cell>,
    doubts: Vec<(Area, Cause)>,
    _lease: Lease,
}

pub(super) struct Outcome {
    pub found: Found,
    pub open_doubts: Vec<(Rect, Cause)>,
    /// Whether an object may reach beyond the rectangle.
    pub goes_beyond: bool,
}

impl<'a> Scene<'a> {
    /// The scene, unless it is too large.
    pub fn read(
        rect: Rect,
        windows: &Windows,
        look: &'a SecondLook,
        reader: &mut dyn CellReader,
    ) -> Result<Option<Self>> {
        if rect.width.max(rect.height) > MOST_SIDE {
            return Ok(None);
        }
        let (mut cells, mut lease) = (vec![], look.cx.memory.empty_lease());
        let mut add = |cell| {
            if cells.len() == cells.capacity() {
                lease.resize(4 * size_of_val(&cells[..]) as u64, WHAT)?;
            }
            cells.push(cell);
            Ok(cells.len() <= MOST_CELLS)
        };
        reader.read(rect, &mut add, look.cx)?;
        if cells.len() > MOST_CELLS {
            return Ok(None);
        }
        cells.shrink_to_fit();
        lease.resize(cells.len() as u64 * SCENE_CELL_BYTES, WHAT)?;
        cells.sort_unstable();
        let walls = (look.topology == Topology::Walled).then(|| walls_around(rect, look.bounds.size()));
        let inside = windows.doubts.iter().filter(|&&(doubt, _)| rect.joined(doubt) == rect);
        let mut scene = Self {
            look,
            rect,
            is_whole_board: rect == windows.whole(),
            world: look.plane.of_any_size(walls),
            cells,
            doubts: inside.map(|&(doubt, cause)| (Area::of_rect(doubt, (rect.x, rect.y)), cause)).collect(),
            _lease: lease,
        };
        scene.drop_what_the_rim_cuts();
        Ok(Some(scene))
    }

    fn area(&self) -> Area {
        Area::of_rect(self.rect, (self.rect.x, self.rect.y))
    }

    /// Half of a still life would burn, and might disturb what is looked for.
    fn drop_what_the_rim_cuts(&mut self) {
        const DEPTH: i32 = 10;
        let (inner, intact) = (self.area().grown(-DEPTH, -DEPTH), self.area().grown(-1, -1));
        let near_rim: Vec<_> = self.cells.iter().copied().filter(|&cell| !inner.contains(cell)).collect();
        let islands = touching(&near_rim, &self.world).into_iter();
        let cut: BTreeSet<_> =
            islands.filter(|island| !intact.holds(Area::around(island))).flatten().collect();
        self.cells.retain(|cell| inner.contains(*cell) || !cut.contains(cell));
    }

    pub fn first_nominations(&self) -> Result<Nominations> {
        self.nominations(&Cover::new(&self.cells, &self.doubts))
    }

    /// The cycles of the landmarks among the doubted cells that no group has yet.
    fn nominations(&self, cover: &Cover) -> Result<Nominations> {
        let around = |&(area, _): &(Area, Cause)| area.grown(4, 4).indices_in(&self.cells);
        let mut is_near = vec![false; self.cells.len()];
        self.doubts.iter().flat_map(around).for_each(|index| is_near[index] = true);
        let near = || self.cells.iter().zip(&is_near).filter(|&(_, &is_near)| is_near).map(|(&cell, _)| cell);
        let lease = self.look.cx.memory.lease(near().count() as u64 * islands::CELL_BYTES, WHAT)?;
        let near: Vec<_> = near().collect();
        let is_open = |cell| self.cells.binary_search(&cell).is_ok_and(|index| cover.is_open(index));
        let is_ship =
            |cell| self.doubts.iter().any(|&(area, cause)| cause == Cause::Ship && area.contains(cell));
        let landmarks = Landmark::all(&self.cells, &near, is_open, is_ship, &self.world);
        drop((near, lease));
        nominate(&self.cells, landmarks, (self.look.horizon(), self.look.margin()), &self.world, self.look.cx)
    }

    pub fn resolve(&self) -> Result<Outcome> {
        let mut cover = Cover::new(&self.cells, &self.doubts);
        let mut goes_beyond = false;
        let mut tried = BTreeSet::new();
        // Once the largest landmarks are accounted for, those beside them get their turn.
        loop {
            let open_before = cover.open_cells();
            let Nominations { mut cycles, seen_again, lost } = self.nominations(&cover)?;
            if lost > 4 + 2 * seen_again {
                break;
            }
            if !cycles.is_empty() || self.doubts.iter().any(|&(_, cause)| cause == Cause::Oversized) {
                cycles.insert(CALM);
            }
            cycles.retain(|&cycle| tried.insert(cycle));
            goes_beyond |= self.confirm(cycles, &mut cover)?;
            if [0, open_before].contains(&cover.open_cells()) {
                break;
            }
        }
        let origin = (self.rect.x, self.rect.y);
        let mut known_engines = KnownEngines::new();
        let objects = cover.take_objects(|group| self.objects_of(group, &mut known_engines))?;
        let found = objects.into_iter().map(|object| (object, origin)).collect();
        let is_open =
            |(area, _): &&(Area, Cause)| area.indices_in(&self.cells).any(|cell| cover.is_open(cell));
        let open_doubts =
            self.doubts.iter().filter(is_open).map(|&(area, cause)| (area.on_board(origin), cause)).collect();
        Ok(Outcome { found, open_doubts, goes_beyond: goes_beyond && !self.is_whole_board })
    }

    /// Gives `cover` the groups that have one of the `cycles`. Returns whether one may go on beyond the rectangle.
    fn confirm(&self, mut cycles: BTreeSet<Cycle>, cover: &mut Cover) -> Result<bool> {
        let SecondLook { max_period, knows_growth, cx, .. } = *self.look;
        if cycles.is_empty() {
            return Ok(false);
        }
        let mut lease = cx.memory.lease(self.cells.len() as u64 * islands::CELL_BYTES, WHAT)?;
        let mut islands = Islands::new(&self.cells, &self.world);
        let (mut goes_beyond, mut work, mut last_check) = (false, 0, 0);
        while let Some(&Cycle { period, .. }) = cycles.first() {
            if cover.open_cells() == 0 && period > last_check {
                break;
            }
            while islands.generation < period {
                cx.check()?;
                work += islands.now.len() as u64;
                if work > MOST_WORK {
                    return Ok(goes_beyond);
                }
                lease.resize(islands.now.len().max(self.cells.len()) as u64 * islands::CELL_BYTES, WHAT)?;
                islands.advance_to(islands.generation + 1);
            }
            let snapshot = Snapshot::of(&mut islands, self.world.rule);
            let later = cycles.split_off(&Cycle { period: period + 1, shift: (i32::MIN, i32::MIN) });
            for cycle in std::mem::replace(&mut cycles, later) {
                cx.check()?;
                let inflow = (period / 2).min(MOST_SIDE) as i32 + 8;
                let out_of_reach = self.area().grown(-inflow, -inflow).moved(cycle.shift);
                let mut on_miss = |cell| goes_beyond |= !out_of_reach.contains(cell);
                for group in snapshot.groups(cover.doubted(), cycle.shift, &mut on_miss) {
                    // Only the whole board tells whether something eats what a group makes.
                    let grows = group.engine.is_some();
                    goes_beyond |= grows;
                    let counts =
                        if grows { knows_growth && self.is_whole_board } else { period <= max_period };
                    // Two oscillators that each come back alone may meet later, and be one. An engine that moves may
                    // come back sooner than its trail does. What has no trail may only be swelling for a while.
                    let may_be_part = match &group.engine {
                        Some(engine) => cycle.moves() || engine.len() == group.cells.len(),
                        None => period > CALM.period,
                    };
                    if counts && cover.add(CycleGroup::new(group, cycle)) && may_be_part {
                        let longest = if grows { self.look.horizon() } else { max_period };
                        cycles.extend(cycle.multiples_up_to(longest));
                        last_check = last_check.max(longest);
                    }
                }
            }
        }
        Ok(goes_beyond)
    }

    fn objects_of(
        &self,
        CycleGroup { group, cycle, shorter_cycles }: &CycleGroup,
        known_engines: &mut KnownEngines,
    ) -> Result<Option<Vec<Arc<Object>>>> {
        let cx = self.look.cx;
        cx.check()?;
        let cells_at =
            |indices: &[u32]| -> Vec<_> { indices.iter().map(|&index| self.cells[index as usize]).collect() };
        let cells = cells_at(&group.cells);
        if let Some(engine) = &group.engine {
            let engine = cells_at(engine);
            let Area { top, left, .. } = Area::around(&engine);
            let growth = match known_engines.entry(moved(&engine, (-top, -left))) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => {
                    new.insert(LinearGrowth::of_engine(&engine, cycle.period, self.world.rule, cx)?).clone()
                }
            };
            return Ok(growth.map(|growth| {
                let fits = |shorter: &&Cycle| shorter.period.is_multiple_of(growth.period);
                let least = *shorter_cycles.iter().filter(fits).min().unwrap_or(cycle);
                vec![Arc::new(Object::growing(cells, least, growth))]
            }));
        }
        let area = Area::around(&cells);
        if area.cells() > MOST_BOX_CELLS {
            return Ok(None);
        }
        let _lease =
            cx.memory.lease(Evolution::bytes_for(area) + cells.len() as u64 * islands::CELL_BYTES, WHAT)?;
        let objects = objects_of_cycle(&cells, &self.world, cycle.period);
        Ok(objects.filter(|objects| objects.iter().all(|object| self.has_room_for(object))))
    }

    /// On a torus an object must not meet itself.
    fn has_room_for(&self, object: &Object) -> bool {
        let Rect { width, height, .. } = self.look.bounds;
        let fits = |cells: i32, shift: i32, side: u64| (cells - shift.abs() + 2) as u64 <= side;
        self.look.topology != Topology::Torus
            || fits(object.reach.width(), object.shift.1, width)
                && fits(object.reach.height(), object.shift.0, height)
    }
}
