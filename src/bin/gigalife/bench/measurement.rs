//! One figure of a benchmark.

use std::time::Duration;

use serde::Serialize;

/// The times of a workload's repeats, in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Times {
    pub median: f64,
    least: f64,
    most: f64,
    count: usize,
}

impl Times {
    /// There is at least one.
    pub fn of(mut times: Vec<Duration>) -> Self {
        times.sort();
        let count = times.len();
        let seconds = |index: usize| times[index].as_secs_f64();
        let median = (seconds((count - 1) / 2) + seconds(count / 2)) / 2.0;
        Self { median, least: seconds(0), most: seconds(count - 1), count }
    }
}

/// What bounds a rate, and the rate that it allows.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    pub name: &'static str,
    pub per_second: f64,
}

impl Limit {
    pub fn min(self, other: Self) -> Self {
        if other.per_second < self.per_second { other } else { self }
    }
}

/// The fields are the keys of the JSON and the columns of the CSV. Those that do not apply are null.
#[derive(Default, Serialize)]
pub struct Measurement {
    /// The name and the workload identify a measurement, so that reports of different machines can be compared.
    pub name: String,
    pub job: &'static str,
    /// The kernel, the method or the other program.
    pub variant: String,
    pub workload: String,
    pub width: Option<u64>,
    pub height: Option<u64>,
    pub generations: Option<u64>,
    pub arrays: Option<u64>,
    pub algorithm: Option<String>,
    pub kernel: Option<String>,
    pub threads: usize,
    pub depth: Option<u64>,
    pub repeats: usize,
    pub seconds: f64,
    pub least_seconds: f64,
    pub most_seconds: f64,
    pub spread: f64,
    pub per_second: f64,
    pub unit: &'static str,
    pub limit: Option<&'static str>,
    pub limit_per_second: Option<f64>,
    pub share: Option<f64>,
}

impl Measurement {
    /// The timing of `work`, which is counted in `unit`. The caller fills in the names.
    pub fn of(work: f64, unit: &'static str, times: Times) -> Self {
        Self {
            repeats: times.count,
            seconds: times.median,
            least_seconds: times.least,
            most_seconds: times.most,
            spread: (times.most - times.least) / times.median,
            per_second: work / times.median,
            unit,
            ..Self::default()
        }
    }

    pub fn against(self, limit: Limit) -> Self {
        Self {
            limit: Some(limit.name),
            limit_per_second: Some(limit.per_second),
            share: Some(self.per_second / limit.per_second),
            ..self
        }
    }
}

#[test]
fn a_row_has_the_median_and_the_range_of_its_repeats() {
    let times = |seconds: &[u64]| Times::of(seconds.iter().copied().map(Duration::from_secs).collect());
    assert_eq!([times(&[7]).median, times(&[9, 1, 2]).median], [7.0, 2.0]);
    let row = Measurement::of(40.0, "arrays", times(&[5, 9, 1, 3]))
        .against(Limit { name: "logic", per_second: 20.0 });
    assert_eq!((row.seconds, row.spread, row.per_second, row.share), (4.0, 2.0, 10.0, Some(0.5)));
}
