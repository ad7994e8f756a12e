//! A large pattern on the plane that settles and is counted in its tiles, against a fresh one with the same cells.

use crate::{
    Resources,
    life::{BoardInput, Edges, Simulation, Size, Soup},
    runtime::splitmix::split_mix,
};

fn open(input: &BoardInput) -> Simulation {
    Simulation::open(input, &Resources { threads: 2, ..Resources::detected() }).unwrap()
}

/// It has yet to lie in tiles, so it is searched and counted whole.
fn fresh_copy(plane: &mut Simulation) -> Simulation {
    let mut input = BoardInput::cells(plane.live_cells().unwrap());
    input.rule = Some(plane.rule().to_string());
    open(&input)
}

#[test]
fn settling_and_counting_after_edits_give_what_a_fresh_pattern_does() {
    let names = ["block", "glider", "lwss", "pulsar", "pentadecathlon", "r-pentomino", "3o$3o!", "o!", "5o!"];
    let shapes = names.map(|name| open(&BoardInput::pattern(name)).live_cells().unwrap());
    let mut rounds_in_tiles = 0;
    for (seed, rule) in [(1, "B3/S23"), (2, "B3/S23"), (3, "B38/S23")] {
        let mut draws = (0..).map(|index| split_mix(seed, index));
        let mut below = |end: u64| draws.next().unwrap() % end;
        let mut soup = BoardInput::soup(Soup { size: Size::new(270, 250), seed, density: 0.4 });
        (soup.edges, soup.rule) = (Some(Edges::Infinite), Some(rule.into()));
        let mut plane = open(&soup);
        plane.settle(None).unwrap().unwrap();
        for round in 0..20 {
            let what = format!("seed {seed}, round {round}");
            // Cores meet at 0.
            let [x, y] =
                [(); 2].map(|()| [below(400) as i64 - 200, -(below(6) as i64)][below(3) as usize / 2]);
            let shape = &shapes[below(shapes.len() as u64) as usize];
            plane.set_cells(shape.iter().map(|&(right, down)| (x + right, y + down, true))).unwrap();
            if below(4) == 0 {
                plane.advance(below(7)).unwrap();
                assert_eq!(plane.census().unwrap(), fresh_copy(&mut plane).census().unwrap(), "{what}");
            }
            let limit = (below(4) == 0).then(|| below(300));
            let (mut fresh, start, surveyed_before) =
                (fresh_copy(&mut plane), plane.generation(), plane.surveyed_cores());
            let found =
                plane.settle(limit).unwrap().map(|repeat| (repeat.stable_from - start, repeat.period));
            rounds_in_tiles += u32::from(plane.surveyed_cores() > surveyed_before);
            let expected = fresh.settle(limit).unwrap().map(|repeat| (repeat.stable_from, repeat.period));
            assert_eq!((found, plane.generation() - start), (expected, fresh.generation()), "{what}");
            assert_eq!(plane.population().unwrap(), fresh.population().unwrap(), "{what}");
            assert_eq!(plane.live_cells().unwrap(), fresh.live_cells().unwrap(), "{what}");
            assert_eq!(plane.census().unwrap(), fresh_copy(&mut fresh).census().unwrap(), "{what}");
        }
    }
    assert!(rounds_in_tiles > 30, "{rounds_in_tiles}");
}

#[test]
fn only_the_cores_that_have_moved_are_surveyed_again() {
    let blinker = |number: i64| (0..3).map(move |x| (number % 30 * 32 + x - 481, number / 30 * 32 - 480));
    let mut plane = open(&BoardInput::cells((0..900).flat_map(blinker)));
    plane.settle(None).unwrap();
    plane.advance(8).unwrap();
    plane.census().unwrap();
    plane.census().unwrap();
    for (edit, x) in (1..).zip([-208, -16, 112, 240]) {
        let (start, surveyed_before) = (plane.generation(), plane.surveyed_cores());
        assert!(surveyed_before >= 64);
        plane.set_cells([(x, 208, true), (x + 1, 208, true), (x, 209, true)]).unwrap();
        let repeat = plane.settle(None).unwrap().unwrap();
        assert_eq!((repeat.stable_from, repeat.period), (start + 1, 2));
        let census = plane.census().unwrap();
        assert_eq!((census.count("block"), census.count("blinker")), (edit, 900));
        assert!((1..=16).contains(&(plane.surveyed_cores() - surveyed_before)));
    }
}
