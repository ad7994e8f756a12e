//! Each row of a sweep is what a run gives, however the sweep is shared out or stopped.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
};

use super::*;
use crate::{
    life::{
        format::input::BoardInput,
        job::run::{Job, run},
        model::{cells::RowSource, goal::Goal, rule::Rule, size::Size, topology::Edges},
    },
    runtime::{
        splitmix::split_mix,
        storage::faults::{DiskFault, FaultyDisk, fault_places},
        team::on_threads,
    },
    simd::Isa,
};

pub(super) fn runs_of(job: &Sweep, cx: &Context) -> (Vec<SweepRun>, SweepSummary) {
    let mut runs = vec![];
    let summary = sweep_in(job, &mut |run| runs.push(*run), cx).unwrap();
    (runs, summary)
}

#[test]
fn each_row_and_the_census_are_what_the_runs_give() {
    let folder = tempfile::tempdir().unwrap();
    for case in 0..12 {
        let pick = |choice: u64, end: u64| split_mix(case, choice) % end;
        let mut cx = Context::for_test(1 + pick(0, 3) as usize, 64 << 20);
        let all_isas = Isa::available();
        cx.isa = all_isas[case as usize / 3 % all_isas.len()];
        let until_settled = case % 4 == 3;
        let mut job =
            Sweep::new([Size::new(1 + pick(1, 20), 1 + pick(2, 20))], if until_settled { 4 } else { 35 });
        job.edges = match case {
            6 => Edges::Klein,
            _ => [Edges::Torus, Edges::Dead, Edges::Infinite][case as usize % 3],
        };
        job.rules.extend(
            (!until_settled).then(|| Rule::from_masks(pick(3, 512) as u16 & !7, pick(4, 512) as u16)),
        );
        job.rules.extend((!until_settled && case % 2 == 0).then(|| Rule::tangled(case)));
        job.densities = vec![0.5, 0.31];
        job.first_seed = pick(5, 1000);
        job.generations = Some(if until_settled { 900 } else { pick(6, 12) });
        job.until_settled = until_settled;
        job.takes_census = case % 2 == 1;
        let (runs, summary) = runs_of(&job, &cx);
        assert_eq!(runs.len() as u64, job.runs());
        let mut objects = BTreeMap::new();
        for row in runs {
            let mut alone = Job::new(BoardInput::soup(row.soup));
            alone.input.rule = Some(row.rule.to_string());
            alone.input.edges = Some(job.edges);
            alone.goal = job.generations.map(Goal::Generations);
            alone.until_settled = until_settled;
            alone.census = job.takes_census.then(|| folder.path().join("census.csv"));
            let due = run(&alone, &Resources { threads: 1, ..Resources::default() }).unwrap();
            assert_eq!(
                (row.generation, row.population, row.stable_from, row.period),
                (due.generation, due.population, due.stable_from, due.period),
                "{case}: {row:?}"
            );
            for line in
                alone.census.map(|path| fs::read_to_string(path).unwrap()).unwrap_or_default().lines().skip(1)
            {
                let fields: Vec<_> = line.split(',').collect();
                objects.entry(fields[0].to_owned()).or_insert((0, Some(row.soup.seed))).0 +=
                    fields[3].parse::<u64>().unwrap();
            }
        }
        let kinds = summary.census.unwrap_or_default().kinds.into_iter();
        assert_eq!(
            kinds.map(|kind| (kind.apgcode, (kind.count, kind.first_seed))).collect::<BTreeMap<_, _>>(),
            objects
        );
    }
}

/// The generation and the population at which a run ends, and how it repeats, from a list of all its generations.
fn plain_ending(job: &Sweep, run: &SweepRun) -> (u64, u64, Option<(u64, u64)>) {
    let Size { width, height } = run.soup.size;
    let mut rows = vec![0; run.soup.size.bytes() as usize];
    run.soup.read(0, &mut rows).unwrap();
    let row_of = |row: &[u8]| (0..width as usize).map(|x| row[x / 8] << (x % 8) >= 0x80).collect();
    let mut cells: Vec<Vec<bool>> = rows.chunks(rows.len() / height as usize).map(row_of).collect();
    let (mut seen, mut populations) = (HashMap::new(), vec![]);
    let limit = job.generations.unwrap_or(u64::MAX);
    for generation in 0..=limit {
        populations.push(cells.iter().flatten().filter(|&&alive| alive).count() as u64);
        if let Some(first) = seen.insert(cells.clone(), generation) {
            let period = generation - first;
            if job.until_settled {
                return (generation, populations[generation as usize], Some((first, period)));
            }
            return (limit, populations[(first + (limit - first) % period) as usize], None);
        }
        crate::life::reference::step_rolling(&mut cells, run.rule, job.edges);
    }
    (limit, populations[limit as usize], None)
}

fn assert_rows_are_plain(job: &Sweep, cx: &Context) -> Vec<SweepRun> {
    let (runs, _) = runs_of(job, cx);
    assert_eq!(runs.len() as u64, job.runs());
    for run in &runs {
        let found = (run.generation, run.population, run.stable_from.zip(run.period));
        assert_eq!(found, plain_ending(job, run), "{run:?} to {:?} with {:?}", job.generations, cx.isa);
    }
    runs
}

#[test]
fn small_boards_end_as_the_reference_does_under_any_rule_and_limit() {
    let rules = ["B3/S23", "B36/S125", "B0123478/S01234678", "B1357/S1357", "B017/S1", "tlife", "B2/S34H"];
    let mut periods = vec![];
    for case in 0..56 {
        let pick = |choice: u64, end: u64| split_mix(case, choice) % end;
        let mut cx = Context::for_test(1 + pick(0, 2) as usize, 64 << 20);
        let all_isas = Isa::available();
        cx.isa = all_isas[case as usize % all_isas.len()];
        let width = 1 + pick(1, [6, 12, 70][pick(2, 3) as usize]);
        let mut job = Sweep::new([Size::new(width, 1 + pick(3, (70 / width).min(9)))], 1 + pick(4, 20));
        job.edges = [Edges::Torus, Edges::Dead][pick(5, 2) as usize];
        job.rules = vec![rules.get(case as usize % 8).map_or(Rule::tangled(1), |rule| rule.parse().unwrap())];
        job.first_seed = case;
        job.until_settled = pick(6, 4) > 0;
        job.generations = Some(pick(7, [4, 30, 500, 500][pick(8, 4) as usize]));
        periods.extend(assert_rows_are_plain(&job, &cx).iter().map(|run| run.period));
    }
    assert!([None, Some(1), Some(2), Some(4)].iter().all(|period| periods.contains(period)));
}

#[test]
fn a_long_period_is_found_exactly_and_only_within_the_limit() {
    let cx = Context::for_test(1, 64 << 20);
    // Gliders go round the first torus. The last takes long to reach its cycle.
    for (size, rule, seeds) in [((8, 8), "B3/S23", 60), ((5, 5), "B2/S13", 12), ((7, 8), "B2/S13", 3)] {
        let mut job = Sweep::new([Size::new(size.0, size.1)], seeds);
        job.rules = vec![rule.parse().unwrap()];
        job.until_settled = true;
        let runs = assert_rows_are_plain(&job, &cx);
        let longest = runs.iter().max_by_key(|run| run.period).unwrap();
        assert!(longest.period > Some(2), "{longest:?}");
        for run in [longest, &runs[0]] {
            (job.first_seed, job.seeds) = (run.soup.seed, 1);
            for limit in [run.generation - 1, run.generation, run.generation + 1, 1 << 60, u64::MAX] {
                job.generations = Some(limit);
                for until_settled in [false, true] {
                    job.until_settled = until_settled;
                    assert_rows_are_plain(&job, &cx);
                }
            }
        }
    }
}

fn job_in(folder: &Path) -> Sweep {
    let mut job = Sweep::new([Size::new(12, 9), Size::new(8, 8)], 3);
    job.until_settled = true;
    job.output = Some(folder.join("runs.csv"));
    job.census = Some(folder.join("census.csv"));
    job
}

fn files_in(folder: &Path) -> BTreeMap<std::ffi::OsString, String> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read_to_string(entry.path()).unwrap())).collect()
}

#[test]
fn a_sweep_goes_on_after_a_crash_at_any_write_and_ranks_share_it() {
    survives_crashes_and_is_shared(job_in);
}

pub(super) fn survives_crashes_and_is_shared(job_in: fn(&Path) -> Sweep) {
    let cx = Context::for_test(1, 64 << 20);
    let whole = tempfile::tempdir().unwrap();
    let expected = runs_of(&job_in(whole.path()), &cx);
    for (at, round) in fault_places().flat_map(|at| (0..3).map(move |round| (at, round))) {
        let folder = tempfile::tempdir().unwrap();
        let disk = FaultyDisk::new(folder.path());
        disk.arm(Some((at, [DiskFault::Crash, DiskFault::Crash, DiskFault::DiskFull][round])));
        let mut failing = cx.clone();
        failing.set_storage(disk.clone());
        let first = sweep_in(&job_in(folder.path()), &mut |_| {}, &failing);
        if !disk.has_struck() {
            assert!(first.is_ok() && at > 15);
            break;
        } else if round == 0 {
            disk.cut_power(at);
        }
        assert_eq!(runs_of(&job_in(folder.path()), &cx), expected, "change {at}, round {round}");
        assert_eq!(files_in(folder.path()), files_in(whole.path()), "change {at}, round {round}");
    }
    let folder = tempfile::tempdir().unwrap();
    let summaries = on_threads(4, |link| {
        sweep(&job_in(folder.path()), &Resources { link: Some(link), ..Resources::default() })
    });
    assert_eq!(summaries[0].as_ref().unwrap(), &expected.1);
    assert_eq!(files_in(folder.path()), files_in(whole.path()));
}

#[test]
fn twisted_boards_side_by_side_settle_as_they_do_alone() {
    let cx = Context::for_test(2, 64 << 20);
    for (edges, size) in [
        (Edges::Klein, Size::new(13, 10)),
        (Edges::CrossSurface, Size::new(66, 5)),
        (Edges::Sphere, Size::new(11, 11)),
    ] {
        let mut job = Sweep::new([size], 70);
        (job.edges, job.until_settled, job.generations) = (edges, true, Some(700));
        for row in runs_of(&job, &cx).0 {
            let mut alone = Job::new(BoardInput::soup(row.soup));
            (alone.input.edges, alone.until_settled, alone.goal) =
                (Some(edges), true, Some(Goal::Generations(700)));
            let due = run(&alone, &Resources::default()).unwrap();
            assert_eq!(
                (row.generation, row.population, row.stable_from, row.period),
                (due.generation, due.population, due.stable_from, due.period),
                "{row:?} with {edges} edges"
            );
        }
    }
}
