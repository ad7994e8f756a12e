//! Small boards as a caller gets them, in their own engine and after it has handed them over.

use super::{
    topologies::{bounded_topologies, rules, step},
    *,
};
use crate::{
    Kernel, Resources,
    life::{
        model::{every::Every, rule::Suffix, size::Rect},
        simulation::Simulation,
    },
    runtime::splitmix::split_mix,
};

fn live_cells_of(grid: &[Vec<bool>]) -> Vec<(i64, i64)> {
    let of_row = |(y, row): (i64, &Vec<bool>)| {
        (0..).zip(row.clone()).filter(|&(_, is_alive)| is_alive).map(move |(x, _)| (x, y))
    };
    (0..).zip(grid).flat_map(of_row).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_small_simulation_follows_the_reference_between_edits_and_copies(
        width in prop_oneof![1..9u64, 62..67u64, 127..130u64, 255..258u64, 511..514u64],
        height in prop_oneof![1..9u64, 63..67u64],
        topology in prop_oneof![Just(Topology::Walled), Just(Topology::Torus), bounded_topologies()],
        rule in prop_oneof![rules(), (0..512u16, 0..512u16).prop_map(|(birth, survival)| Rule::from_masks(birth, survival))],
        (seed, isa) in (any::<u64>(), select(Isa::detected())),
    ) {
        let size = Size::new(if topology == Topology::Sphere { height } else { width }, height);
        let topology = topology.on_board(size.width, size.height).unwrap();
        let mut draws = (0..).map(|index| split_mix(seed, index));
        let mut below = |end: u64| draws.next().unwrap() % end;
        let mut grid: Vec<Vec<_>> = (0..height).map(|_| (0..size.width).map(|_| below(3) == 0).collect()).collect();
        let mut input = BoardInput::cells(live_cells_of(&grid));
        input.rule = Some(format!("{rule}{}", Suffix { topology, size: Some(size) }));
        let resources = Resources { kernel: Kernel::of(isa), ..Resources::default() };
        let mut simulation = Simulation::open(&input, &resources).unwrap();
        for _ in 0..5 {
            let mut copy = (below(2) == 0).then(|| (simulation.try_clone().unwrap(), live_cells_of(&grid)));
            if below(2) == 0 {
                let (x, y, is_alive) = (below(size.width), below(height), below(2) == 0);
                simulation.set_cells([(x as i64, y as i64, is_alive)]).unwrap();
                grid[y as usize][x as usize] = is_alive;
            }
            let mut rows = vec![];
            simulation.record(below(3), Every::default(), |row| rows.push(row)).unwrap();
            for row in rows {
                let before = grid.concat();
                step(&mut grid, rule, topology);
                let after = grid.concat();
                let count = |was, is| before.iter().zip(&after).filter(|&pair| pair == (&was, &is)).count() as u64;
                let births = count(false, true);
                assert_eq!((row.population, row.births, row.deaths), (births + count(true, true), births, count(true, false)));
            }
            simulation.advance(1).unwrap();
            step(&mut grid, rule, topology);
            assert_eq!(simulation.live_cells().unwrap(), live_cells_of(&grid));
            if let Some((copy, cells)) = &mut copy {
                assert_eq!(copy.live_cells().unwrap(), *cells);
            }
        }
    }
}

#[test]
fn short_and_long_steps_mix_as_the_context_grows() {
    for (side, edges) in [(70, Edges::Torus), (700, Edges::Dead), (30, Edges::Infinite)] {
        let mut input = BoardInput::soup(Soup::new(Size::new(side, side)));
        input.edges = Some(edges);
        let mut small = Simulation::open(&input, &Resources::default()).unwrap();
        let mut usual = Simulation::unverified(&input, &Context::for_test(2, 64 << 20)).unwrap();
        for generations in [1, 20, 1000, 3] {
            let [ours, theirs] = [&mut small, &mut usual].map(|simulation| {
                simulation.set_cells([(5, 5, true)]).unwrap();
                simulation.advance(generations).unwrap();
                (simulation.population().unwrap(), simulation.rows(Rect::new(0, 0, side, side)).unwrap())
            });
            assert!(ours == theirs, "{side} after {generations}");
        }
    }
}
