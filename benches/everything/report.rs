//! The tables that the benchmark prints.

use std::collections::BTreeMap;

use crate::{scale::Scale, timing::Timing};

/// Ten times the input may cost this many times the time or the memory. The rest is for caches, which the tenth fits better.
const MOST_GROWTH: f64 = 25.0;

#[derive(Default)]
pub struct Report {
    rows: Vec<(String, Scale, Timing)>,
    tenths: BTreeMap<String, Timing>,
}

impl Report {
    pub fn add(&mut self, name: &str, scale: Scale, timing: Timing) {
        eprintln!("{:>10}  {scale:5}  {name}", duration(timing.seconds));
        match scale {
            Scale::Tenth => drop(self.tenths.insert(name.into(), timing)),
            Scale::Small | Scale::Large => self.rows.push((name.into(), scale, timing)),
        }
    }

    /// Prints the worst first, and returns how many miss a target.
    pub fn print(mut self) -> usize {
        self.rows.sort_by(|(_, _, a), (_, _, b)| b.gap().total_cmp(&a.gap()));
        println!("gap: the time over that of the peer, or over ten times the floor");
        println!("growth: the time and the memory over those of a tenth of the input\n");
        println!("    gap        time  x floor  x peer          memory  growth      size   job");
        let mut misses = 0;
        for (name, scale, timing) in &self.rows {
            let tenth = self.tenths.get(name).filter(|_| *scale == Scale::Large);
            let time_growth = tenth.map(|tenth| timing.seconds / tenth.seconds);
            let memory_growth =
                tenth.and_then(|tenth| Some(timing.peak_kib? as f64 / tenth.peak_kib? as f64));
            let grows_too_fast =
                [time_growth, memory_growth].iter().flatten().any(|&times| times > MOST_GROWTH);
            let is_miss = timing.gap() > 1.0 || grows_too_fast;
            misses += usize::from(is_miss);
            println!(
                "{:7.2}{} {:>10}  {:>7}  {:>6} {:7} {:>7}  {:>5} {:>4}  {scale:5}  {name}",
                timing.gap(),
                if is_miss { '!' } else { ' ' },
                duration(timing.seconds),
                number(timing.times_floor(), 1),
                number(timing.times_peer(), 2),
                timing.peer.as_ref().map_or("", |peer| &peer.name),
                timing.peak_kib.map_or(String::new(), |kib| format!("{} MiB", kib / 1024)),
                number(time_growth, 1),
                number(memory_growth, 1),
            );
        }
        println!("\n{misses} of {} miss a target, and are marked with !", self.rows.len());
        misses
    }
}

fn number(value: Option<f64>, decimals: usize) -> String {
    value.map_or(String::new(), |value| format!("{value:.decimals$}"))
}

fn duration(seconds: f64) -> String {
    if seconds < 1e-3 { format!("{:.1} µs", seconds * 1e6) } else { format!("{:.1} ms", seconds * 1e3) }
}
