//! A field gives the cells and the populations of the reference, whether its ships are lifted or not.

use std::collections::HashSet;

use super::*;
use crate::{
    life::model::{apgcode, reference::step_live_cells},
    runtime::{memory::Budget, splitmix::split_mix},
    simd::Isa,
};

const GLIDER: &str = "xq4_153";
const LIGHTWEIGHT: &str = "xq4_6frc";
const PULSAR: &str = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401";

/// The cells of an object in one of eight orientations.
fn placed(code: &str, orientation: u64, corner: Point) -> Vec<Point> {
    let turn = |(y, x): (i32, i32)| {
        let (x, y) = if orientation & 4 == 0 { (x, y) } else { (y, x) };
        let (x, y) = (if orientation & 1 == 0 { x } else { -x }, if orientation & 2 == 0 { y } else { -y });
        (corner.0 + i64::from(x), corner.1 + i64::from(y))
    };
    apgcode::decode(code).unwrap().into_iter().map(turn).collect()
}

/// Ships, with some things in their way. Some meet after a long flight, and some just miss each other.
fn scene(seed: u64) -> Vec<Point> {
    const CODES: [&str; 8] = [GLIDER, GLIDER, GLIDER, GLIDER, LIGHTWEIGHT, "xq4_27deee6", "xp2_7", "xs5_2e4"];
    let side = [30, 90, 150][seed as usize % 3];
    let object = |number: u64| {
        let pick = |choice: u64, end: u64| split_mix(seed, 4 * number + choice) % end;
        placed(CODES[pick(0, 8) as usize], pick(1, 8), (pick(2, side) as i64 - 40, pick(3, side) as i64 - 40))
    };
    let mut cells: Vec<_> = (0..3 + seed % 4).flat_map(object).collect();
    cells.sort_unstable();
    cells.dedup();
    cells
}

/// A fast ship that comes from afar, and crosses the path of a glider at about the same time.
fn ambush(lead: i64) -> Vec<Point> {
    let heading = |code, wanted: Point| {
        let moves = |&orientation: &u64| {
            let cells = placed(code, orientation, (0, 0));
            later(&cells, 4, Rule::LIFE).0
                == cells.iter().map(|(x, y)| (x + wanted.0, y + wanted.1)).collect()
        };
        (0..8).find(moves).unwrap()
    };
    let glider = placed(GLIDER, heading(GLIDER, (1, 1)), (0, 0));
    [glider, placed(LIGHTWEIGHT, heading(LIGHTWEIGHT, (2, 0)), (-110 + lead, 110))].concat()
}

/// The cells after so many `generations`, and the populations up to then.
fn later(cells: &[Point], generations: u64, rule: Rule) -> (HashSet<Point>, Vec<u64>) {
    let mut cells: HashSet<_> = cells.iter().copied().collect();
    let mut populations = vec![cells.len() as u64];
    for _ in 0..generations {
        cells = step_live_cells(&cells, rule);
        populations.push(cells.len() as u64);
    }
    (cells, populations)
}

/// Returns how each soup has ended, in the order of their ends.
fn assert_like_the_reference(soups: &[Vec<Point>], generations: u64, rule: Rule, isa: Isa) -> Vec<Ending> {
    let cx = Compute::new(isa, Budget::exactly(64 << 20));
    let mut field = SoupField::new(rule, true, &cx);
    let (mut waiting, mut endings) = (soups.iter().zip(0..), vec![]);
    loop {
        while field.has_room()
            && let Some((cells, label)) = waiting.next()
        {
            field.add(label, cells, generations + label % 4);
        }
        let Some(mut soup) = field.next_ended(&cx).unwrap() else { break };
        let last = generations + soup.label % 4;
        let (cells, populations) = later(&soups[soup.label as usize], last, rule);
        let counted = if soup.ending == Ending::AtLastGeneration { soup.generation } else { last };
        assert!((0..=counted).all(|at| soup.population_at(at) == populations[at as usize]), "{}", soup.label);
        let mut in_clusters = 0;
        let count = |shape: &Shape| in_clusters += cells_of(shape, (0, 0)).count() as u64;
        if let Some(visited) = soup.visit_clusters(count, &cx).filter(|visited| visited.has_all) {
            assert!((1..=visited.most_population).contains(&in_clusters) || cells.is_empty());
            assert!(cells.len() as u64 <= visited.most_population);
        }
        let found = soup.cells_at(last, &cx);
        assert!(found.len() == cells.len() && HashSet::from_iter(found) == cells, "{} {isa:?}", soup.label);
        endings.push(soup.ending);
    }
    assert_eq!((endings.len(), field.map().len()), (soups.len(), 0));
    endings
}

#[test]
fn ships_fly_meet_and_miss_as_in_the_reference() {
    for (isa, first) in Isa::available().into_iter().zip((0..).step_by(20)) {
        let scenes: Vec<_> = (first..first + 20).map(scene).collect();
        let endings = assert_like_the_reference(&scenes, 500, Rule::LIFE, isa);
        assert!(endings.contains(&Ending::AtLastGeneration));
        assert!(endings.contains(&Ending::Repeats { period: STEP }));
    }
}

#[test]
fn a_lifted_ship_lands_before_it_is_hit() {
    let soups: Vec<_> = (-8..8).map(|lead| ambush(3 * lead)).collect();
    let unharmed = |cells: &&Vec<Point>| [14, 17].contains(&later(cells, 600, Rule::LIFE).0.len());
    assert!((1..soups.len() - 2).contains(&soups.iter().filter(unharmed).count()));
    assert_like_the_reference(&soups, 600, Rule::LIFE, Isa::fastest());
}

#[test]
fn soups_follow_any_rule() {
    let random = |seed| {
        let rows: Vec<_> = (0..9).map(|row| split_mix(seed, row) & 0xff << 56).collect();
        cells_of(&rows, (-3, 17)).collect()
    };
    let soups: Vec<Vec<_>> = (0..6).map(random).chain([vec![]]).collect();
    let rules = [("B36/S23", 300), ("tlife", 300), ("B2/S34H", 100), ("B2/S", 24), ("B1/S1V", 24)];
    let rules = rules.map(|(rule, generations)| (rule.parse().unwrap(), generations));
    for ((rule, generations), isa) in
        rules.into_iter().chain([(Rule::tangled(1), 20)]).zip(Isa::available().into_iter().cycle())
    {
        assert_like_the_reference(&soups, generations, rule, isa);
    }
}

#[test]
fn a_period_that_keeps_tiles_awake_is_found() {
    let soups = [[placed(PULSAR, 0, (15, 15)), placed(GLIDER, 0, (60, -30))].concat()];
    let endings = assert_like_the_reference(&soups, 1000, Rule::LIFE, Isa::fastest());
    assert!(matches!(endings[..], [Ending::Repeats { period }] if period.is_multiple_of(12)), "{endings:?}");
}

#[test]
fn a_soup_that_is_too_large_is_given_up_and_leaves_nothing() {
    let cx = Compute::new(Isa::fastest(), Budget::exactly(200 << 10));
    let mut field = SoupField::new("B2/S".parse().unwrap(), false, &cx);
    let scattered: Vec<_> = (0..2000).map(|number| (30 * number, 0)).collect();
    for cells in [&[(0, 0), (1, 0), (0, 1), (2, 3)][..], &[(0, i64::MIN)], &scattered] {
        field.add(0, cells, u64::MAX);
        assert_eq!(field.next_ended(&cx).unwrap().unwrap().ending, Ending::GivenUp);
        assert_eq!(field.map().len(), 0);
    }
}
