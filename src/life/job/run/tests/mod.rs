//! Whole jobs against the reference, with budgets small enough to force every way of holding a board.

mod algorithms;
mod chance;
mod checkpoints;
mod crashes;
mod periods;
mod ranks;
mod small;
mod sparse;
mod topologies;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use proptest::{prelude::*, sample::select};
use tempfile::TempDir;

use super::*;
use crate::{
    IoMode,
    life::{
        engine::{
            algorithm::Algorithm,
            dense::tests::{by_reference, history_of, seeded, soup_rows},
            tiles::tests::{FIGURE_EIGHT, GLIDER, PENTADECATHLON, draw, scattered},
        },
        format::{input::BoardInput, pbm::Header},
        model::{
            board::{Counts, Meta, Occupancy},
            every::Every,
            goal::Goal,
            rule::{Rule, Suffix},
            size::Size,
            soup::Soup,
            topology::{Edges, Topology},
        },
    },
    runtime::io,
    simd::Isa,
};

/// A folder with another program's PBM in it, and what the reference makes of that.
struct Scene {
    folder: TempDir,
    size: Size,
    first_rows: Vec<u8>,
    meta: Meta,
    rows: Vec<u8>,
    occupancy: Occupancy,
    counts: Vec<Counts>,
}

impl Scene {
    fn new(soup: Soup, rule: Rule, edges: Edges, generations: u64) -> Self {
        Self::of_rows(soup_rows(soup), soup.size, rule, edges, generations)
    }

    fn of_rows(first_rows: Vec<u8>, size: Size, rule: Rule, edges: Edges, generations: u64) -> Self {
        Self::on(Topology::of(edges).unwrap(), first_rows, size, rule, generations)
    }

    fn on(topology: Topology, first_rows: Vec<u8>, size: Size, rule: Rule, generations: u64) -> Self {
        let (rows, occupancy, counts) = match topology.is_plain() {
            true => by_reference(&first_rows, size, rule, topology.edges(), generations),
            false => {
                history_of(&first_rows, size, generations, |grid| topologies::step(grid, rule, topology))
            }
        };
        let meta = Meta { rule, generation: generations, ..Meta::new(topology) };
        let scene =
            Self { folder: tempfile::tempdir().unwrap(), size, first_rows, meta, rows, occupancy, counts };
        scene.reset();
        scene
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Leaves the starting board alone in the folder.
    fn reset(&self) {
        self.names().iter().for_each(|name| fs::remove_file(self.path(name)).unwrap());
        let header = format!("P4\n{} {}\n", self.size.width, self.size.height);
        fs::write(self.path("in.pbm"), [header.as_bytes(), &self.first_rows].concat()).unwrap();
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.folder.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// From `in.pbm` to `out.pbm`, with every generation in `stats.csv`.
    fn job(&self) -> Job {
        let mut job = Job::new(BoardInput::file(self.path("in.pbm")));
        let suffix = Suffix::beyond_edges(self.meta.topology, self.size);
        job.input.rule =
            Some(format!("{}{}", self.meta.rule, suffix.map_or(String::new(), |suffix| suffix.to_string())));
        job.input.edges = Some(self.meta.topology.edges());
        if let Some(chance) = self.meta.chance {
            job.input.update_rate = Some(chance.update_rate);
            job.input.noise = Some(chance.noise);
            job.input.noise_seed = Some(chance.noise_seed);
        }
        job.goal = Some(Goal::Generations(self.meta.generation));
        (job.output, job.stats) = (Some(self.path("out.pbm")), Some(self.path("stats.csv")));
        job
    }

    /// The native file of the reference's last board.
    fn expected_file(&self, with_checksum: bool) -> Vec<u8> {
        let mut header = Header::new(self.size, self.meta);
        header.checksum = with_checksum.then(|| header.checksum_with(header.share_of_rows(0, &self.rows)));
        [header.to_bytes(), self.rows.clone()].concat()
    }

    fn expected_stats(&self, every: u64) -> String {
        let mut text = "generation,population,density,births,deaths\n".to_owned();
        for (generation, counts) in
            (0..).zip(&self.counts).filter(|&(at, _)| at % every == 0 || at == self.meta.generation)
        {
            let density = counts.population as f64 / self.size.cells() as f64;
            let changes =
                if generation == 0 { ",".to_owned() } else { format!("{},{}", counts.births, counts.deaths) };
            text += &format!("{generation},{},{density},{changes}\n", counts.population);
        }
        text
    }

    /// The run has written `board` and every generation's statistics, and has left nothing else.
    #[track_caller]
    fn assert_finished(&self, board: &str, summary: &Summary, when: &str) {
        assert!(fs::read(self.path(board)).unwrap() == self.expected_file(true), "wrong board {when}");
        assert_eq!(fs::read_to_string(self.path("stats.csv")).unwrap(), self.expected_stats(1), "{when}");
        assert_eq!(
            (summary.population, summary.bounds),
            (self.occupancy.population, self.occupancy.bounds()),
            "{when}"
        );
        assert!(
            self.names().iter().all(|name| ["in.pbm", board, "stats.csv"].contains(&name.as_str())),
            "{:?} {when}",
            self.names()
        );
    }
}

/// What an output that is compressed with gzip holds in memory.
const GZIP_BYTES: u64 = 945 << 10;

fn gzip(path: &Path) {
    let mut encoder = flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
    encoder.write_all(&fs::read(path).unwrap()).unwrap();
    fs::write(path, encoder.finish().unwrap()).unwrap();
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn every_way_in_and_out_gives_the_references_files(
        (width, height) in prop_oneof![(1..70u64, 1..70u64), (2040..2060u64, 1..20u64), (8180..8200u64, 1..8u64), (1..20u64, 1000..2000u64)],
        (seed, generations, every) in (0..100u64, 0..30u64, 1..9u64),
        rule in select(&["B3/S23", "B3/S23", "B36/S23", "B0134/S268"][..]),
        edges in select(&[Edges::Dead, Edges::Torus][..]),
        depth in proptest::option::of(1..40u64),
        (isa, threads) in (select(Isa::available()), 1..5usize),
        io in select(&[IoMode::Map, IoMode::Stream][..]),
        // The least leaves no room for a board between passes.
        memory_bytes in select(&[1 << 20, 64 << 20][..]),
        (streams_in, streams_out) in any::<(bool, bool)>(),
    ) {
        let scene = Scene::new(Soup { size: Size::new(width, height), seed, density: 0.4 }, rule.parse().unwrap(), edges, generations);
        let memory_bytes = memory_bytes + u64::from(streams_out) * GZIP_BYTES;
        let (mut job, mut cx) = (scene.job(), Context::for_test(threads, memory_bytes));
        (cx.isa, cx.io, job.depth, job.stats_every) = (isa, io, depth, Every::Multiple(every.try_into().unwrap()));
        if streams_in {
            gzip(&scene.path("in.pbm"));
        }
        let output = job.output.insert(scene.path(if streams_out { "out.pbm.gz" } else { "out.pbm" })).clone();
        let summary = run_in(&job, &cx).unwrap();

        let mut written = vec![];
        std::io::Read::read_to_end(&mut io::Input::open(&output, &cx).unwrap(), &mut written).unwrap();
        assert!(written == scene.expected_file(!streams_out));
        assert_eq!(fs::read_to_string(scene.path("stats.csv")).unwrap(), scene.expected_stats(every));
        assert_eq!((summary.population, summary.bounds), (scene.occupancy.population, scene.occupancy.bounds()));
        assert_eq!(cx.memory.available(), memory_bytes);
    }
}

#[test]
fn a_board_that_fits_once_is_overwritten_in_memory() {
    for edges in [Edges::Dead, Edges::Torus] {
        let mut job = Job::new(BoardInput::soup(Soup::new(Size::new(8001, 6000))));
        (job.input.edges, job.goal, job.depth) = (Some(edges), Some(Goal::Generations(20)), Some(5));
        let mut cx = Context::for_test(2, 12 << 20);
        cx.scratch = crate::runtime::scratch::Scratch::none();
        assert_eq!(run_in(&job, &cx).unwrap(), run_in(&job, &Context::for_test(2, 1 << 30)).unwrap());
    }
}
