//! Nominates the cycles that an object may have.
//!
//! A *landmark* is an island that changes, and is the largest such around. If it belongs to an object, then it is there again
//! after a period, or as far away as the object has moved. That is much quicker to look for than the object.

use std::{cmp::Reverse, collections::BTreeSet};

use super::{WHAT, windows::merged};
use crate::{
    Result,
    life::{
        model::orientation::Cell,
        objects::census::{
            area::{Area, moved},
            evolution::{Cycle, Evolution},
            islands::{Islands, touching},
            patch::list_bits,
            world::World,
        },
    },
    runtime::compute::Compute,
};

/// Landmarks are at least this far apart.
const SPACING: i32 = 8;
/// So many of the largest are looked for in other places too, until each has been seen so often.
const MOST_SOUGHT: usize = 8;
const MOST_SIGHTINGS: usize = 64;
/// In another place, the cells within this distance of a landmark must be the same too. Common shapes turn up everywhere.
const SURROUNDINGS: i32 = 4;
/// The cells of a larger box are not run.
pub(super) const MOST_BOX_CELLS: u64 = 1 << 27;

#[derive(Default)]
pub(super) struct Nominations {
    pub cycles: BTreeSet<Cycle>,
    /// How many of the landmarks that were looked for in all places have been seen again, and how many have not.
    pub seen_again: usize,
    pub lost: usize,
}

pub(super) struct Landmark {
    cells: Vec<Cell>,
    area: Area,
    /// The dead cells that touch it.
    outline: Vec<Cell>,
    /// If it is looked for in other places, the live cells of its surroundings.
    surroundings: Option<Vec<Cell>>,
    sightings: usize,
}

impl Landmark {
    fn new(cells: Vec<Cell>, world: &World) -> Self {
        let neighbours = (0..9).filter(|index| world.neighbourhood >> index & 1 == 1);
        let mut outline: Vec<_> =
            neighbours.flat_map(|index| moved(&cells, (index / 3 - 1, index % 3 - 1))).collect();
        outline.sort_unstable();
        outline.dedup();
        outline.retain(|cell| cells.binary_search(cell).is_err());
        Self { area: Area::around(&cells), cells, outline, surroundings: None, sightings: 0 }
    }

    /// The landmarks among the `open` cells of a scene, which has these `cells`. `near` are those that the open ones
    /// depend on for two generations. One that `is_ship` by itself comes last, and is looked for only in its own place.
    pub fn all(
        cells: &[Cell],
        near: &[Cell],
        is_open: impl Fn(Cell) -> bool,
        is_ship: impl Fn(Cell) -> bool,
        world: &World,
    ) -> Vec<Self> {
        let mut later = Islands::new(near, world);
        later.advance_to(2);
        let is_alive_later = |cell| later.now.binary_search_by_key(&cell, |&(cell, _)| cell).is_ok();
        let mut islands = touching(near, world);
        islands.retain(|island| island.iter().all(|&cell| is_open(cell)));
        islands.sort_by_cached_key(|island| (is_ship(island[0]), Reverse(island.len())));
        let (mut landmarks, mut sought) = (Vec::<Self>::new(), 0);
        for island in islands {
            let room = Area::around(&island).grown(SPACING, SPACING);
            if landmarks.iter().rev().any(|earlier| earlier.area.overlaps(room)) {
                continue;
            }
            let mut landmark = Self::new(island, world);
            if landmark.is_at((0, 0), is_alive_later) {
                continue;
            }
            if sought < MOST_SOUGHT && !is_ship(landmark.cells[0]) {
                let around = landmark.area.grown(SURROUNDINGS, SURROUNDINGS).indices_in(cells);
                landmark.surroundings = Some(around.map(|index| cells[index]).collect());
                sought += 1;
            }
            landmarks.push(landmark);
        }
        landmarks
    }

    fn is_at(&self, (down, across): Cell, is_alive: impl Fn(Cell) -> bool) -> bool {
        let is_alive = |&(y, x): &Cell| is_alive((y + down, x + across));
        self.cells.iter().all(is_alive) && !self.outline.iter().any(is_alive)
    }

    /// Where it is seen after so many `generations`, as rows and columns from its own place.
    fn shifts_in(&self, evolution: &Evolution, generations: u64) -> Vec<Cell> {
        let patch = &evolution.patch;
        let is_alive = |cell| patch.frame.contains(cell) && patch.has(cell);
        let mut shifts = vec![];
        if let Some(surroundings) = self.surroundings.as_ref().filter(|_| self.sightings < MOST_SIGHTINGS) {
            shifts = self.likely_shifts(evolution, generations.min(1 << 20) as i32);
            shifts.retain(|&shift| {
                let has_surroundings = || {
                    let mut found = vec![];
                    patch.list(self.area.grown(SURROUNDINGS, SURROUNDINGS).moved(shift), &mut found);
                    found == moved(surroundings, shift)
                };
                shift != (0, 0) && self.is_at(shift, is_alive) && has_surroundings()
            });
        }
        shifts.extend(self.is_at((0, 0), is_alive).then_some((0, 0)));
        shifts
    }

    /// The shifts of at most `reach` at which a few of its cells are alive. They are tried 64 at a time.
    fn likely_shifts(&self, evolution: &Evolution, reach: i32) -> Vec<Cell> {
        const PROBES: usize = 6;
        let (live, own) = (evolution.live.area, self.area);
        let inside = Area {
            left: live.left - own.left,
            top: live.top - own.top,
            right: live.right - own.right + 1,
            bottom: live.bottom - own.bottom + 1,
        };
        let possible = inside.within(Area::square((0, 0), 1).grown(reach, reach));
        let mut shifts = vec![];
        for left in (possible.left..possible.right).step_by(64) {
            let probes: [_; PROBES] = std::array::from_fn(|number| {
                let (y, x) = self.cells[number * (self.cells.len() - 1) / (PROBES - 1)];
                (y, evolution.patch.window(x + left).expect("it lies among the live cells"))
            });
            let columns = possible.columns_from(left);
            for down in possible.top..possible.bottom {
                let alive = probes.iter().fold(columns, |alive, (y, cells)| alive & cells.row(y + down));
                list_bits(alive, (down, left), &mut shifts);
            }
        }
        shifts
    }
}

/// Runs the `cells` within `margin` of the `landmarks` up to generation `horizon`.
pub(super) fn nominate(
    cells: &[Cell],
    mut landmarks: Vec<Landmark>,
    (horizon, margin): (u64, i32),
    world: &World,
    cx: &Compute,
) -> Result<Nominations> {
    let mut nominations = Nominations::default();
    for rect in merged(landmarks.iter().map(|landmark| landmark.area.grown(margin, margin).on_board((0, 0))))
    {
        if rect.size().cells() > MOST_BOX_CELLS {
            continue;
        }
        let area = Area::of_rect(rect, (0, 0));
        let mut own: Vec<_> = landmarks.extract_if(.., |landmark| area.holds(landmark.area)).collect();
        let start: Vec<_> = area.indices_in(cells).map(|index| cells[index]).collect();
        let mut lease = cx.memory.lease(Evolution::bytes_for(Area::around(&start)), WHAT)?;
        let mut evolution = Evolution::new(&start, world);
        for period in 1..=horizon {
            cx.check()?;
            evolution.step();
            if evolution.live.population == 0 || evolution.live.area.cells() > MOST_BOX_CELLS {
                break;
            }
            lease.resize(Evolution::bytes_for(evolution.live.area), WHAT)?;
            for landmark in &mut own {
                for shift in landmark.shifts_in(&evolution, period) {
                    landmark.sightings += 1;
                    nominations.cycles.insert(Cycle { period, shift });
                }
            }
        }
        let sought = own.iter().filter(|landmark| landmark.surroundings.is_some());
        nominations.seen_again += sought.clone().filter(|landmark| landmark.sightings > 0).count();
        nominations.lost += sought.filter(|landmark| landmark.sightings == 0).count();
    }
    Ok(nominations)
}
