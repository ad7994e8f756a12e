//! Settles and counts a large pattern on the plane that lies in resident tiles, at the cost of what moves.
//!
//! The tiles step on and count each generation. Now and then a recount surveys the cores in which cells have moved. Once it
//! finds only objects that will never meet, the counts tell from when the population has repeated, and the tiles go back.
//! Whatever is unusual, such as an object of several clusters, is left to the [search](super::PeriodSearch) of the whole pattern.

use super::{escape::kept_objects_may_meet, period::Repeat, populations::Populations};
use crate::{
    Result,
    life::{
        engine::{
            Engine,
            plane::PlaneEngine,
            tiles::{RewindableField, SearchStop, TileField},
        },
        model::board::Meta,
        objects::{
            census::{Census, CoreCounts, Recounter, USUAL_MAX_PERIOD},
            motion::most_population,
        },
    },
    runtime::compute::Compute,
};

/// A pattern with fewer live cells is searched and counted whole.
const LEAST_POPULATION: u64 = if cfg!(test) { 256 } else { 1024 };
/// A search is given up once it has made so many steps for each tile. That of the whole pattern costs about as much.
const MOST_STEPS_PER_TILE: u64 = 1024;
/// It is given up too while more than this part of the tiles is awake.
const BUSY_PART: u64 = 2;
/// The tiles go through a period of no more than this.
const MOST_PERIOD: u64 = 4096;
/// From one probe to the next, the run grows by so many generations and by this part of its length.
const LEAST_STRIDE: u64 = 24;
const STRIDE_PART: u64 = 3;

/// Advances to the end of the first period of a settled pattern, if that comes by generation `goal`. If it returns `None`,
/// the board is as it was.
pub(crate) fn settle(
    plane: &mut PlaneEngine,
    recounter: &mut Recounter,
    goal: u64,
    on_progress: &(dyn Fn(u64) + Sync),
    cx: &Compute,
) -> Result<Option<Repeat>> {
    let start = plane.meta();
    if large_field(plane, cx).is_none() {
        return Ok(None);
    }
    plane.search_in_tiles(on_progress, cx, |tiles| {
        let populations = vec![tiles.field.population(cx)];
        let mut search = ResidentSearch { tiles, recounter, start, populations, cx };
        search.run(goal - start.generation)
    })
}

/// Has tiles take a large pattern that has settled on to generation `end`, so that edits and a census find it asleep in them.
pub(crate) fn lay_out(plane: &mut PlaneEngine, end: u64, cx: &Compute) -> Result<()> {
    let generations = end - plane.meta().generation;
    if generations <= MOST_PERIOD && plane.count_cells(cx)? >= LEAST_POPULATION {
        plane.move_into_tiles(cx)?;
        plane.search_in_tiles(&|_| {}, cx, |tiles| tiles.go_to(generations))?;
    }
    Ok(())
}

/// The census of a pattern that has settled, unless it has to be counted whole.
pub(crate) fn census(
    plane: &mut PlaneEngine,
    recounter: &mut Recounter,
    cx: &Compute,
) -> Result<Option<Census>> {
    let meta = plane.meta();
    let Some(field) = large_field(plane, cx) else { return Ok(None) };
    let Some(counts) = settled_objects(field, meta, recounter, cx)? else { return Ok(None) };
    Ok(Some(counts.all_objects(meta.generation, cx)?.finish(USUAL_MAX_PERIOD, cx)))
}

fn large_field<'a>(plane: &'a mut PlaneEngine, cx: &Compute) -> Option<&'a mut TileField> {
    plane.tiles().and_then(|field| (field.population(cx) >= LEAST_POPULATION).then_some(field))
}

/// The objects, if the pattern has nothing else and they will never meet.
fn settled_objects<'a>(
    field: &mut TileField,
    meta: Meta,
    recounter: &'a mut Recounter,
    cx: &Compute,
) -> Result<Option<&'a CoreCounts>> {
    let Some(counts) = recounter.lone_objects(field, meta, cx)? else { return Ok(None) };
    Ok((!kept_objects_may_meet(counts, meta, cx)?).then_some(counts))
}

/// Its generations count from the `start`.
struct ResidentSearch<'a, 'b> {
    tiles: &'a mut RewindableField<'b>,
    recounter: &'a mut Recounter,
    start: Meta,
    /// There is one for each generation so far.
    populations: Vec<u64>,
    cx: &'a Compute,
}

impl ResidentSearch<'_, '_> {
    fn run(&mut self, limit: u64) -> Result<Repeat, SearchStop> {
        let (settled_at, periodic) = self.step_until_settled(limit)?;
        let misfits = |&at: &u64| self.populations[at as usize] != periodic.before(settled_at - at);
        let stable_from = (0..settled_at).rev().find(misfits).map_or(0, |last_misfit| last_misfit + 1);
        let period = periodic.common_period();
        if period > MOST_PERIOD || stable_from + period > limit {
            return Err(SearchStop::GivenUp);
        }
        self.tiles.go_to(stable_from + period)?;
        // The population can be final before the objects are.
        let (meta, field) = (self.meta(), &mut *self.tiles.field);
        if stable_from + period < settled_at && self.recounter.lone_objects(field, meta, self.cx)?.is_none() {
            return Err(SearchStop::GivenUp);
        }
        Ok(Repeat::new(self.start.generation + stable_from, period))
    }

    /// Returns a generation that has settled, and the populations from then on.
    fn step_until_settled(&mut self, limit: u64) -> Result<(u64, Populations), SearchStop> {
        let tiles = self.tiles.field.tiles();
        let most_population = most_population(self.populations[0]);
        let (mut work, mut next_probe) = (0, LEAST_STRIDE);
        loop {
            self.tiles.step_and_count(&mut self.populations)?;
            let (elapsed, awake_tiles) = (self.tiles.elapsed(), self.tiles.awake_tiles());
            work += awake_tiles + 1;
            let is_too_much = awake_tiles > tiles / BUSY_PART || work / MOST_STEPS_PER_TILE > tiles;
            if is_too_much || elapsed > limit || self.populations[elapsed as usize] > most_population {
                return Err(SearchStop::GivenUp);
            }
            if elapsed >= next_probe {
                if let Some(periodic) = self.probe()? {
                    return Ok((elapsed, periodic));
                }
                next_probe = elapsed + LEAST_STRIDE + elapsed / STRIDE_PART;
            }
        }
    }

    /// The populations to come, if the pattern has settled. It has then made one more step.
    fn probe(&mut self) -> Result<Option<Populations>, SearchStop> {
        let (meta, now) = (self.meta(), self.tiles.elapsed() as usize);
        let Some(counts) = settled_objects(self.tiles.field, meta, self.recounter, self.cx)? else {
            return Ok(None);
        };
        let mut periodic = Populations::default();
        counts.movers(meta.generation).iter().for_each(|mover| periodic.add(&mover.object.populations));
        // The calm objects have all other live cells.
        let objects = counts.all_objects(meta.generation, self.cx)?;
        let calm_period = if objects.iter().any(|(_, kind)| kind.period == Some(2)) { 2 } else { 1 };
        self.tiles.step_and_count(&mut self.populations)?;
        let calm: Vec<_> =
            (0..calm_period).map(|ahead| self.populations[now + ahead] - periodic.after(ahead)).collect();
        periodic.add(&calm);
        Ok(Some(periodic))
    }

    fn meta(&self) -> Meta {
        Meta { generation: self.start.generation + self.tiles.elapsed(), ..self.start }
    }
}
