//! Sparse boards against a set of live cells: as the plane, in tiles across the edges, and after rows have taken over.

use std::collections::HashSet;

use super::*;
use crate::{
    life::{
        model::{
            cells::Run,
            reference::step_live_cells,
            runs::{Sorter, SparseCells},
            source::{Board, Cells, Source},
            topology::Side,
        },
        simulation::Simulation,
        store::StoredBoard,
    },
    runtime::splitmix::split_mix,
};

type Live = HashSet<(i64, i64)>;

/// A generation of the reference, with the cells that lie just beyond the edges.
fn stepped(live: &Live, size: Size, topology: Topology, rule: Rule) -> Live {
    let (width, height) = (size.width as i64, size.height as i64);
    let ends = (-1..=width).flat_map(|x| [(x, -1), (x, height)]);
    let rim = ends.chain((0..height).flat_map(|y| [(-1, y), (width, y)]));
    let live_rim =
        rim.filter(|&cell| topology.source_of(cell, width, height).is_some_and(|cell| live.contains(&cell)));
    let mut next = step_live_cells(&live.iter().copied().chain(live_rim).collect(), rule);
    next.retain(|&(x, y)| (0..width).contains(&x) && (0..height).contains(&y));
    next
}

/// The board is held as runs whatever its size.
fn sparse_simulation(live: &Live, size: Size, meta: Meta, cx: &Context) -> Simulation {
    let mut sorter = Sorter::new(cx).unwrap();
    live.iter().for_each(|&(x, y)| sorter.push(Run { y, x, len: 1 }).unwrap());
    let source = Source::Sparse(Box::new(SparseCells::new(sorter.finish("the test").unwrap(), cx)));
    Simulation::new(StoredBoard::kept(Board { meta, cells: Cells::Bounded(size, source) }, cx), cx)
}

#[test]
fn a_sparse_board_follows_the_reference_between_edits_and_copies() {
    let mut ended_sparse = 0;
    for seed in 0..24 {
        let mut draws = (0..).map(|index| split_mix(seed, index));
        let mut below = |end: u64| draws.next().unwrap() % end;
        // The last tile is thin, whole or neither. The smaller boards are soon crowded.
        let size =
            Size::new([1, 2][seed as usize / 12] * 240 + [0, 1, 3, 13][below(4) as usize], 480 + below(5));
        let topology = [Topology::Torus, Topology::Walled, Topology::CrossSurface][seed as usize / 3 % 3];
        let rule = ["B3/S23", "B36/S23", "tlife"][seed as usize % 3].parse().unwrap();
        let (left, top) = (size.width - 30 - below(12), [16 + below(5), size.height - 31][below(2) as usize]);
        let mut live: Live = (0..70).map(|_| ((left + below(14)) as i64, (top + below(14)) as i64)).collect();
        let cx = Context::for_test(2, 64 << 20);
        let mut simulation = sparse_simulation(&live, size, Meta { rule, ..Meta::new(topology) }, &cx);
        for round in 0..8 {
            if below(3) == 0 {
                simulation = simulation.try_clone().unwrap();
            }
            if round > 1 && below(2) == 0 {
                let mut near_an_end = |side: u64| ((side - 3 + below(6)) % side) as i64;
                let cells: Vec<_> =
                    (0..20).map(|_| (near_an_end(size.width), near_an_end(size.height))).collect();
                simulation.set_cells(cells.iter().map(|&(x, y)| (x, y, true))).unwrap();
                live.extend(cells);
            }
            let (generations, mut rows) = (1 + below(22), vec![]);
            match below(2) {
                0 => simulation.advance(generations).unwrap(),
                _ => simulation.record(generations, Default::default(), |row| rows.push(row)).unwrap(),
            }
            let mut rows = rows.iter().map(|row| [row.population, row.births, row.deaths]);
            for _ in 0..generations {
                let next = stepped(&live, size, topology, rule);
                let due = [next.len(), next.difference(&live).count(), live.difference(&next).count()];
                assert!(rows.next().is_none_or(|row| row == due.map(|count| count as u64)), "seed {seed}");
                live = next;
            }
            assert_eq!(simulation.population().unwrap(), live.len() as u64, "seed {seed}");
            assert_eq!(simulation.live_cells().unwrap().into_iter().collect::<Live>(), live, "seed {seed}");
        }
        ended_sparse += u32::from(matches!(simulation.stored().unwrap().0, StoredBoard::Sparse(..)));
    }
    assert!((6..24).contains(&ended_sparse), "{ended_sparse}");
}

#[test]
fn a_few_cells_cross_every_twisted_edge_and_corner_without_rows() {
    let size = Size::new(300, 300);
    let twisted = [Side::Width, Side::Height]
        .into_iter()
        .flat_map(|side| [Topology::Shifted(side, 3), Topology::Klein(side, 0), Topology::Klein(side, 1)]);
    for (seed, topology) in (0..).zip(twisted.chain([Topology::CrossSurface, Topology::Sphere])) {
        let mut draws = (0..).map(|index| split_mix(seed, index));
        let mut near_an_end = || ((296 + draws.next().unwrap() % 8) % 300) as i64;
        // The second rule is not the same in a mirror.
        let without_growth = |block: u16| block.count_ones() > 2 && Rule::tangled(seed).next_of_block(block);
        for rule in [Rule::LIFE, Rule::from_fn(without_growth)] {
            let mut live: Live = (0..36).map(|_| (near_an_end(), near_an_end())).collect();
            let meta = Meta { rule, ..Meta::new(topology) };
            let mut simulation = sparse_simulation(&live, size, meta, &Context::for_test(1, 64 << 20));
            for generation in 1..=4 {
                simulation.advance(1).unwrap();
                live = stepped(&live, size, topology, rule);
                let cells: Live = simulation.live_cells().unwrap().into_iter().collect();
                assert_eq!(cells, live, "{topology:?}, generation {generation}");
            }
            assert!(matches!(simulation.stored().unwrap().0, StoredBoard::Sparse(..)), "{topology:?}");
        }
    }
}

#[test]
fn an_oscillator_at_a_twisted_edge_of_a_vast_board_skips_its_periods() {
    let (size, last) = (Size::new(2_000_000, 2_000_000), 1_999_999);
    let meta = Meta::new(Topology::Klein(Side::Height, 0));
    let upright: Live = [(0, 9), (0, 10), (0, 11)].into();
    let mut simulation = sparse_simulation(&upright, size, meta, &Context::for_test(1, 64 << 20));
    simulation.advance(1_000_000_000_001).unwrap();
    assert_eq!(simulation.live_cells().unwrap(), [(0, 10), (1, 10), (last, last - 10)]);
}

#[test]
fn rows_take_over_when_the_tiles_outgrow_the_memory() {
    // A line along an edge lies in two thousand tiles, and reaches as many more.
    let size = Size::new(48_000, 800);
    let live: Live = (0..size.width as i64).map(|x| (x, 0)).collect();
    let meta = Meta { rule: "B2/S".parse().unwrap(), ..Meta::new(Topology::Torus) };
    let [tight, ample] = [2 << 20, 256 << 20].map(|memory_bytes| {
        let mut simulation = sparse_simulation(&live, size, meta, &Context::for_test(1, memory_bytes));
        simulation.set_cells([(5, 1, true), (6, 1, true)]).unwrap();
        simulation.advance(9).unwrap();
        let is_sparse = matches!(simulation.stored().unwrap().0, StoredBoard::Sparse(..));
        let mut cells = vec![];
        simulation.for_each_live_cell(|x, y| cells.push((x, y))).unwrap();
        (is_sparse, cells)
    });
    assert_eq!((tight.0, ample.0), (false, true));
    assert!(tight.1 == ample.1 && !ample.1.is_empty());
}
