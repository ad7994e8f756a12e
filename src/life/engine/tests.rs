//! An engine is a plain value: it is made, stepped and read with no context, file or thread.

use std::collections::HashSet;

use super::{
    Engine, Step,
    algorithm::Algorithm,
    bounded::{BoundedEngine, Course, PassWork, Tuning},
    dense::tests::{by_reference, soup_rows},
    pass::{Ends, SharedRows, SlabSink, SlabSource, Wrapped},
    plane::{NewBoundedEngine, PlaneEngine},
    tiles::TileField,
};
use crate::{
    life::model::{
        board::Meta,
        cells::Run,
        reference::step_live_cells,
        rule::Rule,
        runs::{RunPacker, end_of, pour},
        size::{Rect, Size},
        soup::Soup,
        source::Cells,
        topology::{Edges, Topology},
    },
    runtime::{compute::Compute, memory::Budget},
    simd::Isa,
};

fn on_this_thread() -> Compute {
    Compute::new(Isa::available()[0], Budget::exactly(64 << 20))
}

#[test]
fn the_bounded_engine_advances_rows_in_a_vector() {
    let cx = &on_this_thread();
    let soup = Soup::new(Size::new(67, 45));
    let mut engine = BoundedEngine::new(Meta::new(Topology::Torus), soup.size, 1, Tuning::default());
    let step = Step::plain(7, &[]);

    // The dense method reads one vector and writes another.
    let request = engine.request(Ends::default(), cx);
    assert_eq!(engine.prepare(request, Course::Dense(7), 7, cx).unwrap().depth, 7);
    let mut rows = vec![0; soup.size.bytes() as usize];
    let made = SharedRows::new(&mut rows, 0, soup.size.row_bytes() as usize);
    let write = |first_row, new_rows: &[u8]| {
        made.write(first_row, new_rows);
        Ok(())
    };
    let source = Wrapped { source: &soup, size: soup.size, seam: Topology::Torus.top_and_bottom() };
    let work = PassWork::of_rows(0..soup.size.height, &[], step.on_progress);
    engine.make(&work, SlabSource::Anywhere(&source), SlabSink::Anywhere(&write), cx).unwrap();
    drop(made);
    let after =
        |generations| by_reference(&soup_rows(soup), soup.size, Rule::LIFE, Edges::Torus, generations).0;
    assert!(rows == after(7));

    // Tiles hold the board themselves.
    let read = |first_row, block: &mut [u8]| {
        block.copy_from_slice(&rows[(first_row * soup.size.row_bytes()) as usize..][..block.len()]);
        Ok(())
    };
    let mut field = TileField::of_board(engine.grid_shape(cx).unwrap(), Rule::LIFE, &read, cx).unwrap();
    let (generations, _) = engine.advance_resident(&mut field, 7, &step, cx).unwrap();
    let rows = field.rows_in(Rect::new(0, 0, 67, 45));
    assert!(rows == after(7 + generations));
    assert!(!cx.pool.has_started());
}

#[test]
fn the_planes_engine_advances_a_pattern() {
    for algorithm in [Algorithm::Tiles, Algorithm::HashLife] {
        let cx = &on_this_thread();
        let r_pentomino = [(1, 0, 2), (0, 1, 2), (1, 2, 1)].map(|(x, y, len)| Run { x, y, len });
        let mut packer = RunPacker::new(cx).unwrap();
        r_pentomino.iter().for_each(|&run| packer.push(run).unwrap());
        let pattern = Box::new(packer.finish("the pattern").unwrap());
        let tuning = Tuning { algorithm, depth: None };
        let never_crowded: NewBoundedEngine = |_, _, _, _, _, _| panic!("five cells are no crowd");
        let mut engine = PlaneEngine::new(Meta::new(Topology::Plane), pattern, tuning, never_crowded);
        while engine.meta().generation < 100 {
            engine.advance(Step::plain(100 - engine.meta().generation, &[]), cx).unwrap();
        }

        let cells_of = |run: &Run| (run.x..end_of(run)).zip(std::iter::repeat(run.y));
        let Cells::Plane(pattern) = engine.board(cx).unwrap().cells else { panic!("it is on the plane") };
        let mut live = HashSet::new();
        let collect = |runs: &[Run]| {
            live.extend(runs.iter().flat_map(cells_of));
            Ok(())
        };
        pour(&mut *pattern.runs(cx).unwrap(), cx, collect).unwrap();
        let first = r_pentomino.iter().flat_map(cells_of).collect();
        assert_eq!(live, (0..100).fold(first, |live, _| step_live_cells(&live, Rule::LIFE)));
        assert!(!cx.pool.has_started());
    }
}
