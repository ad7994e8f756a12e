//! The kernels of small boards against the plain reference, on every instruction set. Those of the dense engine and of
//! tiles are tested in the same way with their engines.

use super::{AnyRule, Flock, FlockLayout, FlockStepper, Rimmed, StepBand, StepSquare};
use crate::{
    life::model::{
        quadtree::BITMAP_SIDE,
        reference::{step_on, step_rolling},
        rule::Rule,
        size::Size,
        topology::{Edges, Topology},
    },
    runtime::splitmix::split_mix,
    simd::Isa,
};

type Cells2d = Vec<Vec<bool>>;

/// Each instruction set, with B3/S23, a Life-like rule and a rule without any symmetry.
fn isas_and_rules() -> impl Iterator<Item = (Isa, Rule)> {
    let rules = [Rule::LIFE, "B36/S125".parse().unwrap(), Rule::tangled(1)];
    Isa::available().into_iter().flat_map(move |isa| rules.map(|rule| (isa, rule)))
}

fn random_cells(size: Size, seed: u64) -> Cells2d {
    let row = |y| (0..size.width).map(|x| split_mix(seed, y * size.width + x) % 5 < 2).collect();
    (0..size.height).map(row).collect()
}

fn advanced(mut cells: Cells2d, rule: Rule, edges: Edges, generations: u64) -> Cells2d {
    for _ in 0..generations {
        match edges {
            Edges::Dead | Edges::Torus => step_rolling(&mut cells, rule, edges),
            _ => step_on(&mut cells, rule, Topology::of(edges).unwrap()),
        }
    }
    cells
}

fn pbm_rows(cells: &[Vec<bool>]) -> Vec<u8> {
    let byte = |eight: &[bool]| eight.iter().zip(0..).map(|(&alive, x)| u8::from(alive) << (7 - x)).sum();
    cells.iter().flat_map(|row| row.chunks(8).map(byte)).collect()
}

#[test]
fn a_square_follows_the_reference() {
    let part = |cells: &Cells2d, left: usize, top: usize| {
        std::array::from_fn(|y| (0..BITMAP_SIDE).map(|x| u32::from(cells[top + y][left + x]) << x).sum())
    };
    for ((isa, rule), seed) in isas_and_rules().zip(0..) {
        let cells = random_cells(Size::new(64, 64), seed);
        let quarters = [(0, 0), (32, 0), (0, 32), (32, 32)].map(|(left, top)| part(&cells, left, top));
        let mut any_rule = (rule != Rule::LIFE).then(|| AnyRule::of(rule.transposed(), isa));
        for generations in [1, 16] {
            let step = StepSquare { quarters: quarters.each_ref(), generations, any_rule: any_rule.as_mut() };
            let expected = advanced(cells.clone(), rule, Edges::Dead, generations.into());
            assert_eq!(isa.run(step), part(&expected, 16, 16), "{rule} with {isa:?}");
        }
    }
}

#[test]
fn each_board_of_a_flock_follows_the_reference() {
    for (isa, rule) in isas_and_rules() {
        for (size, edges) in [
            (Size::new(1, 3), Edges::Torus),
            (Size::new(37, 5), Edges::Torus),
            (Size::new(64, 1), Edges::Torus),
            (Size::new(129, 4), Edges::Torus),
            (Size::new(9, 7), Edges::Dead),
            (Size::new(72, 2), Edges::Dead),
            (Size::new(1, 1), Edges::Klein),
            (Size::new(65, 6), Edges::Klein),
            (Size::new(64, 5), Edges::CrossSurface),
            (Size::new(9, 2), Edges::CrossSurface),
            (Size::new(17, 17), Edges::Sphere),
        ] {
            for layout in FlockLayout::all(size, isa) {
                let mut flocks = [(); 2].map(|()| Flock::new(layout));
                let cells_at = |place: usize| random_cells(size, place as u64);
                for place in 0..layout.places() {
                    flocks[0].put(place, &pbm_rows(&cells_at(place + 1)));
                    flocks[0].put(place, &pbm_rows(&cells_at(place)));
                }
                let mut stepper = FlockStepper::new(rule, Topology::of(edges).unwrap(), layout);
                assert_eq!(stepper.advance(&mut flocks, &Flock::new(layout), 0, 3).generations, 3);
                for place in 0..layout.places() {
                    let expected = advanced(cells_at(place), rule, edges, 3);
                    assert_eq!(flocks[0].rows(place), pbm_rows(&expected), "{rule} on {size} with {isa:?}");
                    let population = expected.iter().flatten().filter(|&&alive| alive).count();
                    assert_eq!(flocks[0].population(place), population as u64);
                }
            }
        }
    }
}

#[test]
fn a_rimmed_board_follows_the_reference() {
    for (isa, rule) in isas_and_rules() {
        for size in [Size::new(1, 1), Size::new(64, 35), Size::new(577, 6)] {
            let cells = random_cells(size, size.width);
            let [mut board, mut next] = [(); 2].map(|()| Rimmed::new(size));
            board.set_rows(0, &pbm_rows(&cells));
            board.fill_rim(Topology::Torus);
            let circuit = &mut super::BandCircuit::of(rule, isa);
            StepBand { board: &board, first_row: 0, next_rows: next.rows_mut(), circuit, counts: false }
                .run(isa);
            let mut rows = vec![0; size.bytes() as usize];
            next.copy_rows(0, &mut rows);
            assert_eq!(rows, pbm_rows(&advanced(cells, rule, Edges::Torus, 1)), "{rule} with {isa:?}");
        }
    }
}
