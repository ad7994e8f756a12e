//! The current rate of a job, and the line that shows its progress.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use gigalife::Progress;
use indicatif::{HumanCount, HumanDuration};

/// The rate is measured over about this long. A soup speeds up as it settles, and a growing pattern slows down.
const RECENT: Duration = Duration::from_secs(3);
const SAMPLE_INTERVAL: Duration = Duration::from_millis(250);

/// The unit and the total of one stage of a job.
type ProgressStage = (&'static str, Option<f64>);

#[derive(Default)]
pub struct RateMeter {
    stage: ProgressStage,
    /// How much was done at some recent times, the earliest first.
    samples: VecDeque<(Instant, f64)>,
}

impl RateMeter {
    /// Records how much is `done`, and returns the current rate once it can be measured.
    pub fn per_second(&mut self, now: Instant, stage: ProgressStage, done: f64) -> Option<f64> {
        if stage != self.stage || self.samples.front().is_some_and(|&(_, first)| done < first) {
            self.stage = stage;
            self.samples.clear();
        }
        if self.samples.back().is_none_or(|&(time, _)| now - time >= SAMPLE_INTERVAL) {
            self.samples.push_back((now, done));
        }
        while self.samples.get(1).is_some_and(|&(time, _)| now - time >= RECENT) {
            self.samples.pop_front();
        }
        let &(began, first) = self.samples.front()?;
        (done > first).then(|| (done - first) / (now - began).as_secs_f64())
    }
}

/// One line on how far a job is. The parts that matter most come first, as a terminal may cut it short.
pub fn progress_line(progress: Progress, per_second: f64) -> String {
    let Progress { done, total, unit, .. } = progress;
    let mut board = vec![];
    board.extend(progress.generation.map(|reached| generations(reached, progress.saved_generation)));
    board.extend(progress.population.map(|population| format!("{} alive", count(population))));
    board.extend(progress.awake_share.map(|share| format!("{} awake", percent(share))));
    line(done, total, unit, per_second, &board)
}

fn line(done: f64, total: Option<f64>, unit: &str, per_second: f64, board: &[String]) -> String {
    let rate = format!("{} {unit}/s", short_number(per_second));
    let (so_far, left) = match total {
        Some(total) => {
            let left = Duration::from_secs_f64(((total - done) / per_second).clamp(0.0, 1e12));
            (format!("{:.0}%", (100.0 * done / total).floor()), Some(format!("{} left", HumanDuration(left))))
        }
        None => (format!("{} {unit}", short_number(done)), None),
    };
    let parts: Vec<&str> = match (board, &left) {
        ([], _) => [&so_far, &rate].into_iter().chain(&left).map(String::as_str).collect(),
        (_, Some(left)) => {
            [&so_far, left].into_iter().chain(board).chain([&rate]).map(String::as_str).collect()
        }
        (_, None) => board.iter().chain([&rate]).map(String::as_str).collect(),
    };
    parts.join(", ")
}

fn generations(reached: u64, saved: Option<u64>) -> String {
    match saved.filter(|&saved| saved != reached) {
        Some(saved) => format!("generation {} ({} saved if stopped)", HumanCount(reached), HumanCount(saved)),
        None => format!("generation {}", HumanCount(reached)),
    }
}

fn count(number: u64) -> String {
    if number < 1_000_000 { HumanCount(number).to_string() } else { short_number(number as f64) }
}

fn percent(share: f64) -> String {
    match 100.0 * share {
        percent @ 9.95.. => format!("{percent:.0}%"),
        percent @ 0.05.. => format!("{percent:.1}%"),
        _ => "<0.1%".to_owned(),
    }
}

/// A large number in a few digits: `254.0 G`, or `4.7e25` beyond the common prefixes.
pub fn short_number(number: f64) -> String {
    let power = (number.max(1.0).log10() / 3.0) as usize;
    match ["", " k", " M", " G", " T", " P", " E"].get(power) {
        Some(prefix) => format!("{:.1}{prefix}", number / 1000f64.powi(power as i32)),
        None => format!("{number:.1e}"),
    }
}

#[test]
fn a_number_of_any_size_is_short() {
    assert_eq!([0.5, 2.54e11, 9.9e20, 4.66e25].map(short_number), ["0.5", "254.0 G", "990.0 E", "4.7e25"]);
}

#[test]
fn a_report_has_the_rate_and_the_time_left() {
    assert_eq!(
        line(5e11, Some(2e12), "cell updates", 2.5e10, &[]),
        "25%, 25.0 G cell updates/s, 60 seconds left"
    );
    assert_eq!(line(1500.0, None, "bytes", 12.0, &[]), "1.5 k bytes, 12.0 bytes/s");
    let board = [format!("{} alive", count(7_718_757)), format!("{} awake", percent(0.0151))];
    assert_eq!(
        line(1.0, Some(4.0), "cells", 0.1, &board),
        "25%, 30 seconds left, 7.7 M alive, 1.5% awake, 0.1 cells/s"
    );
}

#[test]
fn the_saved_generation_is_shown_where_it_is_another() {
    assert_eq!(generations(1500, Some(1024)), "generation 1,500 (1,024 saved if stopped)");
    assert_eq!([None, Some(7)].map(|saved| generations(7, saved)), ["generation 7"; 2]);
}

#[test]
fn the_rate_is_the_present_one() {
    let began = Instant::now();
    let mut pace = RateMeter::default();
    let mut done = 0.0;
    let mut rates = vec![];
    for second in 0..20 {
        done += if second < 10 { 100.0 } else { 2.0 };
        rates.push(pace.per_second(began + Duration::from_secs(second), ("generations", None), done));
    }
    assert_eq!([rates[0], rates[9], rates[19]], [None, Some(100.0), Some(2.0)]);
}
