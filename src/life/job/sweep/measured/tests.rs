//! Sweeps with chance or statistics give what their runs give alone.

use crate::{
    Resources,
    life::{
        format::input::BoardInput,
        job::sweep::{
            Sweep,
            tests::{runs_of, survives_crashes_and_is_shared},
        },
        model::{every::Every, mean::Mean, size::Size, topology::Edges},
        simulation::Simulation,
    },
    runtime::context::Context,
    simd::Isa,
};

#[test]
fn rows_and_statistics_are_what_the_runs_give() {
    let all_isas = Isa::available();
    for case in 0..16 {
        let mut cx = Context::for_test(1 + case % 3, 64 << 20);
        cx.isa = all_isas[case / 4 % all_isas.len()];
        let mut job = Sweep::new([Size::new(5 + 9 * case as u64, 40 - case as u64)], 5);
        job.edges = [Edges::Torus, Edges::Dead, Edges::Torus, Edges::Klein, Edges::Torus][case % 5];
        job.densities = vec![0.5, 1.0];
        job.first_seed = 100;
        job.generations = Some(40);
        job.takes_stats = true;
        job.stats_every = [Every::default(), Every::Log, Every::Multiple(7.try_into().unwrap())][case % 3];
        match case % 4 {
            0 => (job.update_rates, job.noises) = (vec![1.0, 0.6], vec![0.0, 0.01, 0.3]),
            1 if case < 8 => (job.noises, job.noise_seed, job.takes_census) = (vec![0.001], Some(3), true),
            1 => job.until_settled = true,
            _ => {}
        }
        let (runs, summary) = runs_of(&job, &cx);
        assert_eq!(runs.len() as u64, job.runs());
        let due: Vec<_> = [0].into_iter().chain(job.stats_every.after(0, 40)).collect();
        for ((runs, group), stats) in runs.chunks(5).zip(summary.groups).zip(summary.stats.unwrap()) {
            let mut means: Vec<_> = due.iter().map(|&generation| (generation, Mean::default())).collect();
            for run in runs {
                assert_eq!((run.update_rate, run.noise), (group.update_rate, group.noise));
                let mut input = BoardInput::soup(run.soup);
                (input.edges, input.noise_seed) = (Some(job.edges), job.noise_seed);
                (input.update_rate, input.noise) = (Some(run.update_rate), Some(run.noise));
                let mut alone = Simulation::open(&input, &Resources::default()).unwrap();
                for (generation, mean) in means.iter_mut().filter(|(at, _)| *at <= run.generation) {
                    alone.advance(*generation - alone.generation()).unwrap();
                    mean.add(alone.population().unwrap() as f64 / run.soup.size.cells() as f64);
                }
                alone.advance(run.generation - alone.generation()).unwrap();
                assert_eq!(run.population, alone.population().unwrap(), "{case}: {run:?}");
            }
            means.retain(|(_, mean)| mean.count() > 0);
            assert_eq!(stats, means, "{case}");
        }
        job.takes_stats = false;
        assert_eq!(runs_of(&job, &cx).0, runs, "{case}");
    }
}

#[test]
fn statistics_and_chance_go_on_after_a_crash_and_are_shared_by_ranks() {
    survives_crashes_and_is_shared(|folder| {
        let mut job = Sweep::new([Size::new(12, 9)], 3);
        (job.update_rates, job.noise_seed, job.generations) = (vec![1.0, 0.9], Some(4), Some(30));
        job.output = Some(folder.join("runs.csv"));
        job.census = Some(folder.join("census.csv"));
        job.stats = Some(folder.join("stats.csv"));
        job
    });
}
