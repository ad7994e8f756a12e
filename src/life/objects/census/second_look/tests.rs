//! Objects of many parts, of any size, and that grow, in all their phases.

use std::collections::BTreeMap;

use crate::{
    life::{
        format::input::BoardInput,
        model::{
            apgcode::{self, Cell},
            orientation::Orientation,
            size::Size,
            soup::Soup,
            topology::Edges,
        },
        objects::census::tests::{board_of, census_of, counts, open},
        simulation::Simulation,
    },
    runtime::splitmix::split_mix,
};

type Counts = BTreeMap<String, u64>;

fn on_plane(cells: &[Cell]) -> Simulation {
    open(&BoardInput::cells(cells.iter().map(|&(y, x)| (x.into(), y.into()))), 1, 256 << 20)
}

fn cells_of(board: &mut Simulation) -> Vec<Cell> {
    board.live_cells().unwrap().into_iter().map(|(x, y)| (y as i32, x as i32)).collect()
}

/// The cells of a `pattern` after so many `generations`.
fn phase_of(pattern: &str, generations: u64) -> Vec<Cell> {
    let mut board = open(&BoardInput::pattern(pattern), 1, 64 << 20);
    board.advance(generations).unwrap();
    cells_of(&mut board)
}

fn at(cells: Vec<Cell>, (down, across): Cell) -> Vec<Cell> {
    cells.into_iter().map(|(y, x)| (y + down, x + across)).collect()
}

fn counted(board: &mut Simulation) -> Counts {
    counts(&board.census().unwrap()).into_iter().map(|(code, count)| (code.to_owned(), count)).collect()
}

/// The census of a board, which must be the same after each of so many `steps` of `generations`.
#[track_caller]
fn in_every_phase(board: &mut Simulation, steps: u64, generations: u64) -> Counts {
    let first = counted(board);
    for _ in 0..steps {
        board.advance(generations).unwrap();
        assert_eq!(counted(board), first, "generation {}", board.generation());
    }
    first
}

/// The codes up to their underscores, each as often as it counts.
fn prefixes(counts: &Counts) -> Vec<&str> {
    let repeated = counts.iter().flat_map(|(code, &count)| (0..count).map(move |_| code));
    repeated.map(|code| code.split('_').next().unwrap()).collect()
}

#[test]
fn ash_with_planted_objects_counts_the_same_in_any_phase_place_and_orientation() {
    const NAMES: [&str; 10] = [
        "4-engine Cordership",
        "7-engine Cordership",
        "ecologist",
        "Achim's p144",
        "Gabriel's p138",
        "figure eight on pentadecathlon",
        "mold on pentadecathlon",
        "original diuresis",
        "twirling T-tetsons 2",
        "queen bee loop",
    ];
    let size = Size::new(1001, 903);
    for seed in 0..8 {
        let mut draws = (0..).map(|index| split_mix(seed, index));
        let mut pick = |end: u64| draws.next().unwrap() % end;
        let mut soup = BoardInput::soup(Soup { size: Size::new(600, 40), seed, density: 0.4 });
        soup.edges = Some(Edges::Infinite);
        let mut ash = open(&soup, 1, 64 << 20);
        ash.settle(None).unwrap().unwrap();
        // The ships leave this window, and its edges cut no object of these seeds.
        ash.advance(4000).unwrap();
        let mut cells = cells_of(&mut ash);
        cells.retain(|&(y, x)| (-160..200).contains(&y) && (-160..760).contains(&x));
        let mut expected = counted(&mut on_plane(&cells));
        assert!(expected.keys().all(|code| code.starts_with("xs") || code.starts_with("xp")), "{seed}");
        for place in 0..6 {
            let name = NAMES[pick(NAMES.len() as u64) as usize];
            let orientation = Orientation::square().nth(pick(8) as usize).unwrap();
            let planted = orientation.of_cells(&phase_of(name, pick(200)));
            cells.extend(at(planted, (290 + place / 3 * 210, place % 3 * 260)));
            *expected.entry(apgcode::code_of(name).unwrap().to_owned()).or_default() += 1;
        }
        let edges = [Edges::Torus, Edges::Infinite][seed as usize % 2];
        let orientation = Orientation::square().nth(2 * pick(2) as usize).unwrap();
        let (right, down) = (pick(2000) as i64, pick(2000) as i64);
        let placed = orientation
            .of_cells(&cells)
            .into_iter()
            .map(|(y, x)| (right + i64::from(x), down + i64::from(y)));
        let mut board = open(&board_of(placed, edges, size), 1 + seed as usize % 3, 64 << 20);
        assert_eq!(in_every_phase(&mut board, 2, 1 + pick(15)), expected, "{seed}");
    }
}

#[test]
fn a_glider_between_two_reflectors_is_part_of_their_oscillator() {
    let mut relay = on_plane(&phase_of("xp60_vtvy1esy1vtvz757y8757", 0));
    assert_eq!(prefixes(&in_every_phase(&mut relay, 20, 3)), ["xp60"]);
}

#[test]
fn a_gun_and_a_far_eater_are_one_oscillator_and_without_it_the_gun_grows() {
    let gun = phase_of("Gosper glider gun", 0);
    let mut eaten = on_plane(&[gun.clone(), at(phase_of("2o$obo$2bo$2b2o!", 0), (800, 814))].concat());
    eaten.advance(4000).unwrap();
    assert_eq!(prefixes(&in_every_phase(&mut eaten, 4, 7)), ["xp30"]);
    let mut free = on_plane(&[gun, at(phase_of("beacon", 0), (-9, 0))].concat());
    assert_eq!(prefixes(&in_every_phase(&mut free, 4, 997)), ["xp2", "yl30"]);
}

#[test]
fn a_switch_engine_counts_once_with_its_trail() {
    for (pattern, code) in [
        ("3obo$o$3b2o$b2obo$obobo!", "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"),
        ("bobo$o$bo2bo$3b3o$26b2o$26b2o!", "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326"),
    ] {
        let counts = in_every_phase(&mut on_plane(&phase_of(pattern, 6000)), 8, 17);
        assert_eq!((counts.get(code), counts.get("unsettled")), (Some(&1), None), "{counts:?}");
    }
}

#[test]
fn oscillators_are_one_if_their_sparks_ever_meet() {
    // Side by side, two of these give birth to a few cells together, which die again.
    for (distance, expected) in [(34, &["xp138"][..]), (40, &["xp138", "xp138"])] {
        let pair = [0, distance].map(|across| at(phase_of("Gabriel's p138", 0), (0, across)));
        assert_eq!(prefixes(&in_every_phase(&mut on_plane(&pair.concat()), 6, 20)), expected);
    }
}

#[test]
fn oscillators_that_share_a_still_life_are_one() {
    // Each quarter of this one comes back alone, given the two blocks beside it.
    let mut four = on_plane(&phase_of("128P13.1", 0));
    assert_eq!(prefixes(&in_every_phase(&mut four, 12, 1)), ["xp13"]);
    assert_eq!(counted(&mut four)[apgcode::code_of("128P13.1").unwrap()], 1);
}

#[test]
fn an_oscillator_that_swells_around_its_start_is_no_gun() {
    let code = "xp27_wg88rb8oy5ogz6i2t4mkey1g8wgc73xj9e0o4cz011w346x6fpy5ojhrhla23zyl66";
    assert_eq!(in_every_phase(&mut on_plane(&phase_of(code, 0)), 26, 1), Counts::from([(code.into(), 1)]));
}

#[test]
fn a_cluster_of_any_width_is_parted_and_may_go_round_a_torus() {
    let blocks = |count: i32| (0..count).flat_map(|number| at(phase_of("block", 0), (0, 3 * number)));
    let mut row: Vec<_> = blocks(1000).collect();
    row.extend(at(phase_of("pentadecathlon", 0), (0, -16)));
    assert_eq!(in_every_phase(&mut on_plane(&row), 2, 4)["xs4_33"], 1000);
    for count in [5, 100] {
        let ring = blocks(count).map(|(y, x)| (i64::from(x) - 1, i64::from(y)));
        let mut torus = open(&board_of(ring, Edges::Torus, Size::new(3 * count as u64, 9)), 1, 64 << 20);
        assert_eq!(counted(&mut torus), Counts::from([("xs4_33".into(), count as u64)]));
    }
    // Cells that lie from corner to corner make one long barge.
    let barge: Vec<_> = (0..300).flat_map(|step| [(step, step + 1), (step + 1, step)]).collect();
    assert_eq!(prefixes(&counted(&mut on_plane(&barge))), ["xs600"]);
}

#[test]
fn a_cluster_is_parted_into_as_many_groups_as_it_can_be() {
    // It cannot be parted into two still lifes, though each of its five islands is one.
    assert_eq!(counts(&census_of("triple pseudo still life", |_| {})).values().sum::<u64>(), 5);
}

#[test]
fn a_hexagonal_object_has_one_code_in_all_twelve_orientations() {
    let under_rule = |mut input: BoardInput| {
        input.rule = Some("B2/S34H".into());
        open(&input, 1, 64 << 20)
    };
    let mut kinds = 0;
    for seed in 0..6 {
        let mut soup = BoardInput::soup(Soup { size: Size::new(60, 60), seed, density: 0.4 });
        soup.edges = Some(Edges::Infinite);
        let mut ash = under_rule(soup);
        ash.settle(None).unwrap().unwrap();
        let (cells, expected) = (cells_of(&mut ash), counted(&mut ash));
        for orientation in Orientation::hexagonal() {
            let turned = orientation.of_cells(&cells).into_iter().map(|(y, x)| (x.into(), y.into()));
            assert_eq!(counted(&mut under_rule(BoardInput::cells(turned))), expected, "{seed}");
        }
        kinds += expected.len();
    }
    assert!(kinds > 12);
}
