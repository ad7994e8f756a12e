//! A sweep of small soups on the plane gives what each run gives alone.

use std::collections::BTreeMap;

use super::*;
use crate::{
    life::{BoardInput, Edges, Simulation, Size},
    simd::Isa,
};

#[test]
fn rows_and_objects_are_those_of_the_runs_alone() {
    let cases = [
        (Size::new(16, 16), "B3/S23", 16, None, true),
        (Size::new(5, 4), "B3/S23", 60, None, true),
        (Size::new(9, 7), "B36/S23", 16, Some(150), true),
        (Size::new(41, 3), "tlife", 8, Some(333), false),
        (Size::new(8, 8), "B3/S23", 8, Some(1_000_000_001), false),
    ];
    for ((size, rule, seeds, generations, until_settled), isa) in
        cases.into_iter().zip(Isa::available().into_iter().rev().cycle())
    {
        let mut job = Sweep::new([size], seeds);
        (job.edges, job.rules, job.takes_census) = (Edges::Infinite, vec![rule.parse().unwrap()], true);
        (job.generations, job.until_settled) = (generations, until_settled);
        let (mut cx, mut runs) = (Context::for_test(2, 64 << 20), vec![]);
        cx.isa = isa;
        let census = sweep_in(&job, &mut |run| runs.push(*run), &cx).unwrap().census.unwrap();
        let mut objects = BTreeMap::new();
        for run in runs {
            let mut input = BoardInput::soup(run.soup);
            (input.rule, input.edges) = (Some(rule.into()), Some(Edges::Infinite));
            let mut board = Simulation::open(&input, &Resources::default()).unwrap();
            let repeat = match generations.filter(|_| !until_settled) {
                Some(generations) => board.advance(generations).map(|()| None),
                None => board.settle(generations),
            };
            let repeat = repeat.unwrap().map(|repeat| (repeat.stable_from, repeat.period));
            let due = (board.generation(), board.population().unwrap(), repeat);
            assert_eq!((run.generation, run.population, run.stable_from.zip(run.period)), due, "{run:?}");
            for kind in board.census().unwrap().kinds {
                objects.entry(kind.apgcode).or_insert((0, Some(run.soup.seed), kind.first_at)).0 +=
                    kind.count;
            }
        }
        let kinds =
            census.kinds.into_iter().map(|kind| (kind.apgcode, (kind.count, kind.first_seed, kind.first_at)));
        assert_eq!(kinds.collect::<BTreeMap<_, _>>(), objects, "{size} {rule}");
    }
}
