//! The library's interface as version 0.1.0 released it. Most of this passes by compiling.
//!
//! Add to it with each release, and never change what is here.

use std::{
    collections::HashSet,
    fmt::{Debug, Display},
    hash::Hash,
    ops::RangeInclusive,
    panic::{RefUnwindSafe, UnwindSafe},
    path::PathBuf,
    str::FromStr,
    sync::Arc,
    time::Duration,
};

use gigalife::{
    Error, ErrorKind, IoMode, Kernel, Monitor, Progress, Resources, Result,
    coins::{self, InputFormat, Method, Outcome, OutputFormat, Random, Solve, Winner},
    life::{
        self, BoardInput, Edges, Every, Format, Goal, Job, Plot, Rect, Render, Rule, Scale, Size, Soup,
        reference,
    },
};

/// Each of the types has the bounds.
macro_rules! implement {
    ([$($bounds:tt)+]: $($name:ty),+) => {{
        fn check<T: $($bounds)+>() {}
        $(check::<$name>();)+
    }};
}

/// The struct has these public fields, of these types.
macro_rules! fields {
    ($name:ty: $($field:ident: $kind:ty),+) => {
        $(let _: fn($name) -> $kind = |value| value.$field;)+
    };
}

/// The enum has these variants, under these names.
macro_rules! names {
    ($name:ident: $($variant:ident $word:literal),+) => {
        implement!([Copy + Eq + Hash + Debug + Send + Sync + FromStr<Err = Error>]: $name);
        $(
            assert_eq!($name::$variant.to_string(), $word);
            assert_eq!($word.parse::<$name>().unwrap(), $name::$variant);
            assert!($name::NAMES.contains(&$word));
        )+
    };
}

#[test]
fn traits() {
    implement!([Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static]:
        Error, ErrorKind, Progress, BoardInput, Every, Goal, Job, Plot, Rect, Render, Rule, Size, Soup,
        life::Summary, Outcome, Random, Solve, Winner, coins::Summary);
    implement!([Clone + Debug + Default + Send + Sync + Unpin]: Resources);
    implement!([std::error::Error + Into<std::io::Error>]: Error);
    implement!([Copy + Eq + Hash]: Rect, Rule, Size, Outcome, Winner);
    implement!([Copy + Eq]: ErrorKind, Every, Goal, coins::Summary);
    implement!([Copy + PartialEq]: Progress, Soup);
    implement!([PartialEq]: life::Summary);
    implement!([Default]: IoMode, Kernel, Every, Goal, Rule, Scale, Method, coins::Summary);
    implement!([Display]: Rect, Rule, Size, Winner);
    implement!([FromStr<Err = Error>]: Rule);
}

#[test]
fn functions() {
    type Cells = HashSet<(i64, i64)>;
    let _: fn(&Error) -> ErrorKind = Error::kind;
    let _: fn(&Job, &Resources) -> Result<life::Summary> = life::run;
    let _: fn(&Plot, &Resources) -> Result<()> = life::plot;
    let _: fn(&Render, &Resources) -> Result<()> = life::render;
    let _: fn(&BoardInput, u16, u16, &Resources) -> Result<String> = life::sketch;
    let _: fn(&mut [Vec<i32>], Rule, Edges) = reference::step_in_place;
    let _: fn(&mut [Vec<bool>], Rule, Edges) = reference::step_rolling;
    let _: fn(&Cells, Rule) -> Cells = reference::step_live_cells;
    let _: fn(Rule, bool, u32) -> bool = Rule::next;
    let _: fn(&[i64]) -> Outcome = coins::play;
    let _: fn(&[i64]) -> bool = coins::first_player_wins;
    let _: fn(&Solve, &Resources) -> Result<coins::Summary> = coins::solve;
    let _: fn(&Random, &Resources) -> Result<coins::Summary> = coins::random;

    let _: (Size, Rect, Rule) =
        const { (Size::new(1u64, 1u64), Rect::new(0i64, 0i64, 1u64, 1u64), Rule::LIFE) };
    let _: Job = Job::new(BoardInput::soup(Soup::new(Size::new(1, 1))));
    let _: Render = Render::new(BoardInput::file("in"), "out");
    let _: Plot = Plot::new("in", "out");
    let _: Solve = Solve::new(["in"], "out");
    let _: Random = Random::new(1u64, "out");
}

#[cfg(feature = "mpi")]
#[test]
fn the_cluster() {
    use gigalife::Cluster;
    implement!([Clone + Send + Sync]: Cluster);
    let _: fn() -> Result<Cluster> = Cluster::join;
    let _: fn(&Cluster) -> usize = Cluster::rank;
    let _: fn(&Cluster, &mut Resources) = Cluster::share;
}

#[test]
fn fields() {
    fields!(Resources: threads: usize, memory_bytes: u64, io: IoMode, kernel: Kernel, scratch: Option<PathBuf>,
        monitor: Option<Arc<dyn Monitor>>);
    fields!(Progress: done: f64, total: Option<f64>, unit: &'static str);
    fields!(Size: width: u64, height: u64);
    fields!(Rect: x: i64, y: i64, width: u64, height: u64);
    fields!(Soup: size: Size, seed: u64, density: f64);
    fields!(BoardInput: from: Option<Format>, rule: Option<String>, edges: Option<Edges>, size: Option<Size>,
        crop: Option<Rect>, ignore_checksum: bool);
    fields!(Job: input: BoardInput, goal: Option<Goal>, output: Option<PathBuf>, to: Option<Format>,
        in_place: bool, depth: Option<u64>, checkpoint_every: Option<Duration>, resume: bool,
        time_limit: Option<Duration>, stats: Option<PathBuf>, stats_every: Every, frames: Option<PathBuf>,
        frames_every: Every, frames_crop: Option<Rect>, max_side: u32, max_period: Option<u64>,
        sketch: Option<(u16, u16)>);
    fields!(life::Summary: generation: u64, population: u64, size: Option<Size>, rule: Rule, edges: Edges,
        bounds: Option<Rect>, seed: Option<u64>, density: Option<f64>, period: Option<u64>,
        stable_from: Option<u64>, cell_updates: f64, sketch: Option<String>);
    fields!(Plot: input: PathBuf, output: PathBuf, scale: Scale);
    fields!(Render: input: BoardInput, output: PathBuf, max_side: u32);
    fields!(Outcome: winner: Winner, first_total: i128, second_total: i128);
    fields!(Solve: inputs: Vec<PathBuf>, output: PathBuf, method: Method, moves: bool, from: Option<InputFormat>,
        to: Option<OutputFormat>, decimals: Option<u32>, header: Option<bool>, column: Option<String>,
        id: Option<String>, keep: Vec<String>, exclude: Vec<String>, keep_going: bool);
    fields!(Random: arrays: u64, length: RangeInclusive<u64>, values: RangeInclusive<i64>, seed: u64,
        output: PathBuf, to: Option<InputFormat>);
    fields!(coins::Summary: arrays: u64, invalid: u64);
}

#[test]
fn variants() {
    names!(IoMode: Auto "auto", Map "map", Stream "stream");
    names!(Kernel: Auto "auto", Portable "portable", Avx2 "avx2", Avx512 "avx512", Neon "neon");
    names!(Edges: Dead "dead", Torus "torus", Infinite "infinite");
    names!(Scale: Auto "auto", Linear "linear", Log "log");
    names!(Format: Pbm "pbm", Pgm "pgm", Npy "npy", Json "json", Grid "grid", Rle "rle", Cells "cells",
        Life105 "life105", Life106 "life106", Macrocell "macrocell");
    names!(Method: Auto "auto", Dp "dp", Table "table", Linear "linear", Parity "parity");
    names!(InputFormat: Lines "lines", Csv "csv", Json "json", Jsonl "jsonl", Judge "judge", Npy "npy",
        Parquet "parquet");
    names!(OutputFormat: Csv "csv", Tsv "tsv", Jsonl "jsonl", Parquet "parquet", Bool "bool");
    let _ = [Goal::Generations(1u64), Goal::Until(1u64)];
    let _ = [Every::Multiple(std::num::NonZeroU64::MIN), Every::Log];
    let _ = [Winner::First, Winner::Second, Winner::Draw];
    let _ = [ErrorKind::Input, ErrorKind::Options, ErrorKind::Io, ErrorKind::Limit];
    let _ = [ErrorKind::Interrupted, ErrorKind::TimeLimit, ErrorKind::OutputClosed];
}

#[test]
fn a_monitor_may_have_any_of_its_methods() {
    struct Deaf;
    impl Monitor for Deaf {}

    struct Attentive;
    impl Monitor for Attentive {
        fn progress(&self, _progress: Progress) {}
        fn warning(&self, _message: &str) {}
        fn bad_record(&self, _error: &Error) {}
        fn stop_requested(&self) -> bool {
            true
        }
    }
    assert!(!Deaf.stop_requested() && Attentive.stop_requested());
}
