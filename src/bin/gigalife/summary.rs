//! Prints a board's summary, for people or as JSON.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use gigalife::{
    BlockingWriter,
    life::{Chance, Edges, LastPass, Rect, Summary},
};
use indicatif::HumanCount;
use serde::Serialize;

use crate::progress::short_number;

pub struct BoardReport<'a> {
    pub summary: &'a Summary,
    /// How long a run took.
    pub time: Option<Duration>,
    pub looked_for_period: bool,
}

#[derive(clap::Args)]
pub struct SummaryFlags {
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

impl SummaryFlags {
    pub fn print(&self, report: &BoardReport, stream: StandardStream) -> io::Result<()> {
        let text = if self.json { serde_json::to_string(&report.json())? + "\n" } else { report.text() };
        stream.print(&text)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum StandardStream {
    Stdout,
    Stderr,
}

impl StandardStream {
    /// A closed stderr is no reason to fail.
    pub fn print(self, text: &str) -> io::Result<()> {
        match self {
            Self::Stdout => BlockingWriter(io::stdout()).write_all(text.as_bytes()),
            Self::Stderr => BlockingWriter(io::stderr()).write_all(text.as_bytes()).or(Ok(())),
        }
    }

    pub fn is_terminal(self) -> bool {
        match self {
            Self::Stdout => io::stdout().is_terminal(),
            Self::Stderr => io::stderr().is_terminal(),
        }
    }

    /// A summary goes to stdout, unless one of the job's `outputs` does.
    pub fn for_summary<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let stdout = ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new);
        if outputs.into_iter().any(|path| stdout.contains(&path.as_path())) {
            Self::Stderr
        } else {
            Self::Stdout
        }
    }
}

#[derive(Serialize)]
struct SummaryJson {
    generation: u64,
    population: u64,
    width: Option<u64>,
    height: Option<u64>,
    rule: String,
    edges: String,
    topology: Option<String>,
    bounds: Option<BoundsJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    update_rate: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    noise: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    noise_seed: Option<u64>,
    /// The keys of these groups are left out where they do not apply.
    #[serde(flatten)]
    speed: Option<SpeedJson>,
    #[serde(flatten)]
    period: Option<PeriodJson>,
    #[serde(flatten)]
    soup: Option<SoupJson>,
}

#[derive(Serialize)]
pub struct BoundsJson {
    x: i64,
    y: i64,
    width: u64,
    height: u64,
}

impl From<Rect> for BoundsJson {
    fn from(Rect { x, y, width, height, .. }: Rect) -> Self {
        Self { x, y, width, height }
    }
}

pub fn bounds_text(bounds: Option<Rect>) -> String {
    bounds.map_or("none".into(), |rect| format!("{}x{} at {},{}", rect.width, rect.height, rect.x, rect.y))
}

#[derive(Serialize)]
struct SpeedJson {
    seconds: f64,
    cell_updates_per_second: f64,
    algorithm: String,
    kernel: String,
    threads: usize,
    depth: u64,
}

#[derive(Serialize)]
struct PeriodJson {
    period: Option<u64>,
    stable_from: Option<u64>,
}

#[derive(Serialize)]
struct SoupJson {
    seed: u64,
    density: Option<f64>,
}

impl<'a> BoardReport<'a> {
    /// The report on a board that has not been advanced.
    pub fn of(summary: &'a Summary) -> Self {
        Self { summary, time: None, looked_for_period: false }
    }

    fn rate(&self, time: Duration) -> f64 {
        self.summary.cell_updates / time.as_secs_f64().max(1e-9)
    }

    fn json(&self) -> SummaryJson {
        let Summary { generation, population, size, bounds, period, stable_from, seed, density, .. } =
            *self.summary;
        let LastPass { algorithm, kernel, threads, depth, .. } = self.summary.last_pass;
        let speed = |time: Duration| SpeedJson {
            seconds: time.as_secs_f64(),
            cell_updates_per_second: self.rate(time).round(),
            algorithm: algorithm.to_string(),
            kernel: kernel.to_string(),
            threads,
            depth,
        };
        let (update_rate, noise, noise_seed) = self.summary.chosen_chance();
        SummaryJson {
            generation,
            population,
            width: size.map(|size| size.width),
            height: size.map(|size| size.height),
            rule: self.summary.rule.to_string(),
            edges: self.summary.edges.to_string(),
            topology: self.summary.topology.clone(),
            bounds: bounds.map(BoundsJson::from),
            fingerprint: self.summary.fingerprint.map(|fingerprint| format!("{fingerprint:016x}")),
            update_rate,
            noise,
            noise_seed,
            speed: self.time.map(speed),
            period: self.looked_for_period.then_some(PeriodJson { period, stable_from }),
            soup: seed.map(|seed| SoupJson { seed, density }),
        }
    }

    fn text(&self) -> String {
        let summary = self.summary;
        let mut text = summary.sketch.clone().unwrap_or_default();
        let mut line = |key: &str, value: String| text += &format!("{key:<11} {value}\n");
        line("generation", HumanCount(summary.generation).to_string());
        line("population", HumanCount(summary.population).to_string());
        // The suffix says more than the edges only where it has a mark, or no size is there.
        let says_more = |suffix: &&String| summary.size.is_none() || suffix.contains(['*', '+', '-']);
        let suffix = summary
            .topology
            .as_ref()
            .filter(says_more)
            .map_or(String::new(), |suffix| format!(" ({suffix})"));
        let board = match (summary.size, summary.edges) {
            (Some(size), edges) => format!("{size}, {edges} edges{suffix}"),
            (None, Edges::Infinite) => "the infinite plane".into(),
            (None, edges) => format!("an endless {edges}{suffix}"),
        };
        line("board", board);
        line("rule", summary.rule.to_string());
        if let Some(Chance { update_rate, noise, noise_seed, .. }) = summary.chance {
            line("chance", format!("update rate {update_rate}, noise {noise}, noise seed {noise_seed}"));
        }
        line("bounds", bounds_text(summary.bounds));
        if let Some((seed, density)) = summary.seed.zip(summary.density) {
            line("soup", format!("seed {seed}, density {density}"));
        }
        if self.looked_for_period {
            let period = summary.period.map_or("2^64 - 1 or more".into(), |period| period.to_string());
            let period =
                summary.stable_from.map(|from| format!("{period}, from generation {}", HumanCount(from)));
            line("period", period.unwrap_or("none found".into()));
        }
        if let Some(time) = self.time {
            line(
                "time",
                format!("{:.3} s, {} cell updates/s", time.as_secs_f64(), short_number(self.rate(time))),
            );
        }
        text
    }
}
