//! Whole jobs on every topology, under rules in which no symmetry can hide a fault.

use std::collections::HashSet;

pub(super) use crate::life::model::reference::step_on as step;

use super::{
    algorithms::{WAYS, Way, run_one_way},
    *,
};
use crate::{
    ErrorKind,
    life::{
        model::{reference::step_live_cells, topology::Side},
        simulation::Simulation,
    },
};

pub(super) fn rules() -> impl Strategy<Value = Rule> {
    let named = select(&["B3/S23", "tlife", "B2/S34H"][..]).prop_map(|rule| rule.parse().unwrap());
    prop_oneof![named, any::<u64>().prop_map(Rule::tangled)]
}

fn sides() -> impl Strategy<Value = Side> {
    select(&[Side::Width, Side::Height][..])
}

pub(super) fn bounded_topologies() -> impl Strategy<Value = Topology> {
    prop_oneof![
        1 => select(&[Topology::Walled, Topology::Torus][..]),
        2 => select(&[Topology::CrossSurface, Topology::Sphere][..]),
        3 => (sides(), -200..200i64).prop_map(|(side, shift)| Topology::Shifted(side, shift)),
        3 => (sides(), 0..2i64).prop_map(|(side, shift)| Topology::Klein(side, shift)),
    ]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn bounded_boards_give_the_references_files_in_every_way(
        (width, height) in prop_oneof![(1..9u64, 1..9u64), (55..140u64, 1..140u64), (505..520u64, 1..20u64)],
        (generations, seed, rule) in (1..50u64, any::<u64>(), rules()),
        topology in bounded_topologies(),
        (way, isa, threads) in (select(&WAYS[..]), select(Isa::available()), 1..4usize),
        memory_bytes in select(&[1 << 20, 64 << 20][..]),
    ) {
        let size = Size::new(if topology == Topology::Sphere { height } else { width }, height);
        let topology = topology.on_board(size.width, size.height).unwrap();
        let scene = Scene::on(topology, soup_rows(Soup { size, seed, density: 0.35 }), size, rule, generations);
        let way = match way {
            Way::InPlace | Way::Ranks(_) if topology.joins_far_rows() => Way::Files,
            way => way,
        };
        let mut cx = Context::for_test(threads, if let Way::Frames = way { 64 << 20 } else { memory_bytes });
        (cx.isa, cx.algorithm_seed) = (isa, Some(seed));
        let (summary, board) = run_one_way(&scene, scene.job(), way, &cx);
        scene.assert_finished(board, &summary, "");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn tubes_and_strips_follow_the_reference_as_their_cells_spread(
        (side, len, is_tube) in (sides(), 1..12i64, any::<bool>()),
        (seed, rule, isa) in (any::<u64>(), rules(), select(Isa::available())),
    ) {
        let topology = if is_tube { Topology::Tube(side, len as u64) } else { Topology::Strip(side, len as u64) };
        let turned = |(across, along): (i64, i64)| if side == Side::Width { (across, along) } else { (along, across) };
        let inside = -(len / 2)..len - len / 2;
        let is_alive = |&(across, along): &(i64, i64)| crate::runtime::splitmix::split_mix(seed, (99 + 20 * along + across) as u64) & 1 == 1;
        let start = inside.clone().flat_map(|across| (5000..5009).map(move |along| (across, along)));
        let mut live: HashSet<_> = start.filter(is_alive).map(turned).collect();
        let mut input = BoardInput::cells(live.iter().copied());
        input.rule = Some(format!("{rule}{}", Suffix { topology, size: None }));
        let mut cx = Context::for_test(1, 64 << 20);
        cx.isa = isa;
        let mut simulation = Simulation::unverified(&input, &cx).unwrap();
        for generations in [1, 70, 150] {
            for _ in 0..generations {
                let copies = live.iter().flat_map(|&cell| [-len, len].map(|by| turned((turned(cell).0 + by, turned(cell).1))));
                let around: HashSet<_> = live.iter().copied().chain(copies.filter(|_| is_tube)).collect();
                live = step_live_cells(&around, rule);
                live.retain(|&cell| inside.contains(&turned(cell).0));
            }
            simulation.advance(generations).unwrap();
            prop_assert!(simulation.live_cells().unwrap().into_iter().collect::<HashSet<_>>() == live);
        }
        let (x, y) = turned((inside.end, 0));
        prop_assert!(simulation.set_cells([(x, y, true)]).is_err());
    }
}

#[test]
fn a_board_that_cannot_stream_is_shared_by_threads_or_refused_by_name() {
    let mut job = Job::new(BoardInput::soup(Soup::new(Size::new(2001, 2001))));
    (job.input.edges, job.goal) = (Some(Edges::Sphere), Some(Goal::Generations(40)));
    let [alone, shared] = [1, 3].map(|threads| run_in(&job, &Context::for_test(threads, 64 << 20)).unwrap());
    assert!(alone == shared && shared.last_pass.threads == 3);
    for memory_bytes in [400 << 10, 900 << 10] {
        let refusal = run_in(&job, &Context::for_test(1, memory_bytes)).unwrap_err();
        assert!(
            refusal.kind() == ErrorKind::Limit && refusal.to_string().contains("a sphere cannot stream"),
            "{refusal}"
        );
    }
}
