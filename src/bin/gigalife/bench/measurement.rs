//! One figure of a benchmark.

use std::time::Duration;

use serde::Serialize;

/// The times of a workload's repeats, in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Times {
    median: f64,
    least: f64,
    most: f64,
    count: usize,
    median_cpu: f64,
    is_disturbed: bool,
}

impl Times {
    /// There is at least one repeat. Each has its time by the clock, and its CPU time.
    pub fn of(repeats: Vec<(Duration, Duration)>, is_disturbed: bool) -> Self {
        let (mut times, mut cpu_times): (Vec<_>, Vec<_>) = repeats.into_iter().unzip();
        times.sort();
        cpu_times.sort();
        let count = times.len();
        let median = |sorted: &[Duration]| (sorted[(count - 1) / 2] + sorted[count / 2]).as_secs_f64() / 2.0;
        Self {
            median: median(&times),
            least: times[0].as_secs_f64(),
            most: times[count - 1].as_secs_f64(),
            count,
            median_cpu: median(&cpu_times),
            is_disturbed,
        }
    }
}

/// What bounds a rate, and the rate that it allows.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    pub name: &'static str,
    pub per_second: f64,
    pub is_disturbed: bool,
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
    pub cpu_seconds: f64,
    /// Whether other work has disturbed it, or a figure that its share or its speedup rests on.
    pub disturbed: bool,
    pub speedup: Option<f64>,
    pub efficiency: Option<f64>,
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
            cpu_seconds: times.median_cpu,
            disturbed: times.is_disturbed,
            ..Self::default()
        }
    }

    pub fn against(self, limit: Limit) -> Self {
        Self {
            limit: Some(limit.name),
            limit_per_second: Some(limit.per_second),
            share: Some(self.per_second / limit.per_second),
            disturbed: self.disturbed || limit.is_disturbed,
            ..self
        }
    }
}

/// The rows of one workload on more and more threads, from one on.
pub struct Scaling {
    threads_vary: bool,
    /// The rate of the first row, and whether that was disturbed.
    on_one_thread: Option<(f64, bool)>,
}

impl Scaling {
    pub fn over(threads: &[usize]) -> Self {
        Self { threads_vary: threads.len() > 1, on_one_thread: None }
    }

    /// Gives the next `row` its speedup and its efficiency.
    pub fn add(&mut self, row: Measurement) -> Measurement {
        let (per_second, is_disturbed) = *self.on_one_thread.get_or_insert((row.per_second, row.disturbed));
        let speedup = self.threads_vary.then_some(row.per_second / per_second);
        let efficiency = speedup.map(|speedup| speedup / row.threads as f64);
        Measurement { speedup, efficiency, disturbed: row.disturbed || is_disturbed, ..row }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each repeat has two CPUs busy.
    fn row(seconds: &[u64], threads: usize, is_disturbed: bool) -> Measurement {
        let repeats =
            seconds.iter().map(|&seconds| Duration::from_secs(seconds)).map(|time| (time, 2 * time));
        Measurement { threads, ..Measurement::of(40.0, "arrays", Times::of(repeats.collect(), is_disturbed)) }
    }

    #[test]
    fn a_row_has_the_median_and_the_range_of_its_repeats() {
        assert_eq!([row(&[7], 1, false).seconds, row(&[9, 1, 2], 1, false).seconds], [7.0, 2.0]);
        let limit = Limit { name: "logic", per_second: 20.0, is_disturbed: false };
        let row = row(&[5, 9, 1, 3], 2, false).against(limit);
        assert_eq!((row.seconds, row.spread, row.per_second, row.share), (4.0, 2.0, 10.0, Some(0.5)));
        assert_eq!((row.cpu_seconds, row.disturbed), (8.0, false));
        assert!(row.against(Limit { is_disturbed: true, ..limit }).disturbed);
    }

    #[test]
    fn a_speedup_rests_on_the_row_with_one_thread() {
        for is_disturbed in [false, true] {
            let mut scaling = Scaling::over(&[1, 4]);
            let rows = [row(&[8], 1, is_disturbed), row(&[4], 4, false)].map(|row| scaling.add(row));
            let figures = rows.map(|row| (row.speedup.unwrap(), row.efficiency.unwrap(), row.disturbed));
            assert_eq!(figures, [(1.0, 1.0, is_disturbed), (2.0, 0.5, is_disturbed)]);
        }
        assert_eq!(Scaling::over(&[1]).add(row(&[8], 1, false)).speedup, None);
    }
}
