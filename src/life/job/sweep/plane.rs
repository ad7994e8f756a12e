//! The runs of a sweep of small soups on the plane, many at a time as in a search.
//!
//! A field shows that a soup has settled only some time after it has. So to find where a run would end:
//!
//! 1. Run the soup until it repeats, and count each generation. That gives its objects, its period and `stable_from`.
//! 2. Run it again to one period after that, and check that its cells are already those objects.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{job::Sweep, work::RunEnding};
use crate::{
    Result,
    life::{
        engine::{
            pass::common_period,
            tiles::{EndedSoup, Ending, Point, SoupField, cells_of},
        },
        job::ash::AshCounter,
        model::{cells::RowSource, rule::Rule, size::Size, soup::Soup, topology::Edges},
        objects::{
            census::{Count, KindCounts},
            settle::PLANE_LIMIT,
        },
    },
    runtime::context::Context,
};

/// A larger soup has enough tiles by itself.
const MOST_CELLS: u64 = 96 * 96;
/// No ship leaves the plane within so many generations.
const MOST_GENERATIONS: u64 = 1 << 60;
/// A run ends within so many periods of its `stable_from`, or is made alone.
const MOST_PERIODS: u64 = 4;

pub(super) struct PlaneRuns<'a> {
    sweep: &'a Sweep,
    field: SoupField,
    ash: AshCounter,
    /// For each kind of object, whether an earlier run has shown where one lies.
    is_placed: Vec<bool>,
}

/// What is still to be done for some runs.
#[derive(Default)]
pub(super) struct RunsLeft {
    /// These must be made alone.
    pub unfinished: Vec<u64>,
    /// These are counted, but are the first to have some kind of object, and only a run alone tells its place.
    pub unplaced: Vec<u64>,
}

/// A run between its two passes.
struct SettledRun {
    /// The endings that it may have, each with the cells that it then has, in order. The earliest comes last.
    endings: Vec<(RunEnding, Vec<Point>)>,
    objects: Vec<(usize, u64)>,
}

impl<'a> PlaneRuns<'a> {
    pub fn suits(sweep: &Sweep, size: Size) -> bool {
        let is_short = sweep.generations.is_none_or(|generations| generations <= MOST_GENERATIONS);
        sweep.edges == Edges::Infinite && size.cells() <= MOST_CELLS && is_short
    }

    pub fn new(sweep: &'a Sweep, rule: Rule, cx: &Context) -> Self {
        let field = SoupField::new(rule, sweep.until_settled, cx);
        Self { sweep, field, ash: AshCounter::new(rule, cx), is_placed: vec![] }
    }

    /// Fills in the `endings` of the runs with these `numbers`, and adds to `objects`.
    pub fn run(
        &mut self,
        numbers: Range<u64>,
        endings: &mut [RunEnding],
        objects: &mut KindCounts,
        cx: &Context,
    ) -> Result<RunsLeft> {
        let Self { sweep, field, ash, is_placed } = self;
        ash.limit_kinds();
        is_placed.truncate(ash.kinds.len());
        let (mut waiting, mut left) = (numbers.clone(), RunsLeft::default());
        let mut settled = FxHashMap::<u64, SettledRun>::default();
        // For each kind, its count and the first run that has it.
        let mut by_kind = vec![];
        let start_of = |number| live_cells(sweep.start_of(number).0);
        loop {
            while field.has_room()
                && let Some(number) = waiting.next()
            {
                field.add(number, &start_of(number)?, sweep.generations.unwrap_or(PLANE_LIMIT));
            }
            let Some(mut soup) = field.next_ended(cx)? else { break };
            let number = soup.label;
            let (ending, again) = match (sweep.generations, settled.remove(&number)) {
                (Some(generations), _) if !sweep.until_settled => {
                    (at_generation(&mut soup, generations, sweep.wants_census().then_some(ash), cx)?, None)
                }
                (limit, None) => (None, SettledRun::of(&mut soup, limit.unwrap_or(PLANE_LIMIT), ash, cx)?),
                (_, Some(mut run)) => {
                    let ending = run.endings.pop().filter(|(ending, cells)| {
                        soup.ending != Ending::GivenUp
                            && sorted(soup.cells_at(ending.generation, cx)) == *cells
                    });
                    ash.objects.clone_from(&run.objects);
                    (ending.map(|(ending, _)| ending), Some(run))
                }
            };
            drop(soup);
            if let Some(ending) = ending {
                endings[(number - numbers.start) as usize] = ending;
                by_kind.resize(ash.kinds.len(), (0, u64::MAX));
                for &(kind, count) in ash.objects.iter().filter(|_| sweep.wants_census()) {
                    by_kind[kind] = (by_kind[kind].0 + count, by_kind[kind].1.min(number));
                }
            } else if let Some(run) = again
                && let Some((ending, _)) = run.endings.last()
            {
                field.add(number, &start_of(number)?, ending.generation);
                settled.insert(number, run);
            } else {
                left.unfinished.push(number);
            }
        }
        is_placed.resize(ash.kinds.len(), false);
        for ((kind, is_placed), (count, number)) in ash.kinds.iter().zip(is_placed).zip(by_kind) {
            if count > 0 {
                let first = (Some((number, sweep.start_of(number).0.seed)), i64::MAX, i64::MAX);
                objects.add(&kind.apgcode, Count { period: kind.period, count, first })?;
                left.unplaced.extend((!std::mem::replace(is_placed, true)).then_some(number));
            }
        }
        left.unplaced.sort_unstable();
        left.unplaced.dedup();
        Ok(left)
    }
}

impl SettledRun {
    /// It is `None` unless the soup has settled well within the `limit`.
    fn of(soup: &mut EndedSoup, limit: u64, ash: &mut AshCounter, cx: &Context) -> Result<Option<Self>> {
        if ash.count_ended(soup, cx)?.is_none() {
            return Ok(None);
        }
        let period =
            ash.objects.iter().filter_map(|&(kind, _)| ash.kinds[kind].period).fold(1, common_period);
        if period.saturating_mul(MOST_PERIODS).saturating_add(soup.generation) > limit {
            return Ok(None);
        }
        let is_odd =
            |&generation: &u64| soup.population_at(generation) != soup.population_at(generation + period);
        let stable_from = (0..soup.generation).rfind(is_odd).map_or(0, |odd| odd + 1);
        let ending_after = |periods| {
            let generation = stable_from + periods * period;
            let population = soup.population_at(generation);
            let ending = RunEnding { generation, population, repeat: Some((stable_from, period)) };
            (ending, sorted(soup.cells_at(generation, cx)))
        };
        Ok(Some(Self {
            endings: (1..=MOST_PERIODS).rev().map(ending_after).collect(),
            objects: ash.objects.clone(),
        }))
    }
}

/// The ending of a run of so many `generations`. Its objects go to `ash`, if there is one.
fn at_generation(
    soup: &mut EndedSoup,
    generation: u64,
    ash: Option<&mut AshCounter>,
    cx: &Context,
) -> Result<Option<RunEnding>> {
    if soup.ending == Ending::GivenUp {
        return Ok(None);
    }
    let cells = soup.cells_at(generation, cx);
    if let Some(ash) = ash
        && ash.count_ended(soup, cx)?.is_none()
    {
        ash.count_cells(&cells, cx)?;
    }
    Ok(Some(RunEnding { generation, population: cells.len() as u64, repeat: None }))
}

fn sorted(mut cells: Vec<Point>) -> Vec<Point> {
    cells.sort_unstable();
    cells
}

fn live_cells(soup: Soup) -> Result<Vec<Point>> {
    let mut rows = vec![0; soup.size.bytes() as usize];
    soup.read(0, &mut rows)?;
    let mut cells = Vec::with_capacity(soup.size.cells() as usize);
    for (row, y) in rows.chunks_exact(soup.size.row_bytes() as usize).zip(0..) {
        for (byte, x) in row.iter().zip((0..).step_by(8)) {
            cells.extend(cells_of(&[u64::from(*byte) << 56], (x, y)));
        }
    }
    Ok(cells)
}
