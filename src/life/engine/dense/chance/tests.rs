//! Passes with chance against the reference, under plans that the planner would never pick too.

use proptest::{prelude::*, sample::select};

use super::{ChanceMethod, ChancePlan};
use crate::{
    life::{
        engine::{
            dense::tests::{after_pass, history_of, seeded, soup_rows},
            pass::{Ends, Pass, PassMethod, Request, Wrapped},
        },
        model::{
            chance::Chance,
            reference::{step_rolling, step_with_chance},
            size::Size,
            soup::Soup,
            topology::Topology,
        },
    },
    runtime::context::Context,
    simd::Isa,
};

/// Probabilities with every number of digits and of hits, on both sides of ½.
pub(crate) fn chances() -> impl Strategy<Value = Chance> {
    let probability = || {
        let special = select(&[0.0, 1.0, 0.5, 0.25, 1e-4, 5e-4, 0.0039, 0.499, 0.906, 0.9996][..]);
        prop_oneof![2 => special, 1 => 0.0..1.0]
    };
    let update_rate = prop_oneof![1 => Just(1.0), 2 => probability()];
    let noise = prop_oneof![1 => Just(0.0), 2 => probability()];
    (update_rate, noise, any::<u64>())
        .prop_filter_map("it needs chance", |(update_rate, noise, noise_seed)| {
            Chance { update_rate, noise, noise_seed }.checked().unwrap()
        })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_plan_gives_the_references_board_and_counts(
        (width, height) in prop_oneof![(1..9u64, 1..9u64), (1..70u64, 1..700u64), (500..530u64, 1..80u64), (16_380..16_500u64, 1..4u64)],
        (chance, generation, seed) in (chances(), prop_oneof![Just(0), 0..u64::MAX - 99], any::<u64>()),
        rule in select(&["B3/S23", "B3/S23", "B0134/S268", "tlife"][..]),
        topology in select(&[Topology::Walled, Topology::Torus][..]),
        (depth, streams, block_rows) in (1..12u64, 1..4usize, prop_oneof![1..9u64, 1..700u64]),
        // With one thread, the first stream takes over the bands of the others.
        (isa, threads) in (select(Isa::available()), select(&[1, 3][..])),
    ) {
        let (soup, rule) = (Soup { size: Size::new(width, height), seed, density: 0.4 }, rule.parse().unwrap());
        let mut cx = Context::for_test(threads, 1 << 30);
        cx.isa = isa;
        let request = Request::for_test(soup.size, topology, isa.lanes(), threads);
        let plan = ChancePlan { streams, block_rows, ..ChancePlan::smallest(request, depth) };
        let mut method = ChanceMethod::new(plan, soup.size, rule, chance, &cx).unwrap();
        method.start_from(generation);
        let samples: Vec<u64> = (0..=depth).filter(|made| seed >> made & 1 == 1).collect();
        let pass = Pass { rule, samples: &samples, takes_occupancy: true, on_rows: &|_| {} };
        let source = Wrapped { source: &soup, size: soup.size, seam: topology.top_and_bottom() };
        let (made, tally) = after_pass(method, &pass, &source, &cx);

        let generation = std::cell::Cell::new(generation);
        let (rows, occupancy, counts) = history_of(&soup_rows(soup), soup.size, depth, |grid| {
            let from = generation.replace(generation.get() + 1);
            step_with_chance(grid, chance, from, |grid| step_rolling(grid, rule, topology.edges()));
        });
        prop_assert!(made == rows);
        prop_assert_eq!(tally.occupancy, occupancy);
        prop_assert_eq!(tally.counts, samples.iter().map(|&made| counts[made as usize]).collect::<Vec<_>>());
    }
}

#[test]
fn plans_fit_their_memory_and_give_many_cores_work() {
    for (width, height) in [(32768, 32768), (470_000, 470_000), (1_000_000, 2000), (1000, 10_000_000)] {
        for ordered in [false, true] {
            let ends = Ends { ordered_source: ordered, ordered_sink: ordered, ..Ends::default() };
            let request =
                Request { ends, ..Request::for_test(Size::new(width, height), Topology::Torus, 256, 64) };
            let [small, large] = [32 << 20, 8 << 30].map(|memory_bytes| {
                let plan = ChancePlan::new(
                    request,
                    ChancePlan::best_depth(request, 10_000, memory_bytes),
                    memory_bytes,
                );
                assert!(plan.memory_bytes() <= memory_bytes, "{plan:?}");
                plan
            });
            assert!(small.depth >= 1 && large.depth >= 4 && large.streams == 64, "{small:?} {large:?}");
        }
    }
}
