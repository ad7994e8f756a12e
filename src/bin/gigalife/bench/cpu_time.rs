//! The CPU time that this program and all others have had.

use std::{fs, time::Duration};

use super::hardware;
use crate::platform;

/// The CPU time of this process and of the children that it has waited for.
#[derive(Clone, Copy, Default)]
pub struct OwnTime {
    pub user: Duration,
    pub system: Duration,
}

impl OwnTime {
    pub fn now() -> Self {
        let (user, system) = platform::cpu_times();
        Self { user, system }
    }

    pub fn total(self) -> Duration {
        self.user + self.system
    }
}

/// What Linux has counted on the CPUs that this process may use. Other systems tell nothing, so all is 0 there.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct MachineTime {
    pub cpus: usize,
    /// The time in all programs, outside the kernel.
    pub user_seconds: f64,
    /// The time that the host of a virtual machine has given to others.
    pub stolen_seconds: f64,
}

impl MachineTime {
    pub fn now() -> Self {
        let Some(ticks_per_second) = platform::clock_ticks_per_second() else { return Self::default() };
        let stat = fs::read_to_string("/proc/stat").unwrap_or_default();
        let allowed = hardware::value_in("/proc/self/status", "Cpus_allowed_list").unwrap_or_default();
        Self::parse(&stat, &allowed, ticks_per_second as f64)
    }

    /// A line of `stat` is `cpu3 user nice system idle iowait irq softirq steal …`, and `allowed` is such as `0-3,8`.
    fn parse(stat: &str, allowed: &str, ticks_per_second: f64) -> Self {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some(first.parse::<u64>().ok()?..=last.parse().ok()?)
        };
        let allowed: Vec<_> = allowed.split(',').filter_map(range).collect();
        let mut time = Self::default();
        for line in stat.lines().filter_map(|line| line.strip_prefix("cpu")) {
            let numbers: Vec<u64> = line.split(' ').map_while(|word| word.parse().ok()).collect();
            if let [cpu, user, nice, _, _, _, _, _, steal, ..] = numbers[..]
                && allowed.iter().any(|range| range.contains(&cpu))
            {
                time.cpus += 1;
                time.user_seconds += (user + nice) as f64 / ticks_per_second;
                time.stolen_seconds += steal as f64 / ticks_per_second;
            }
        }
        time
    }
}

#[test]
fn only_the_allowed_cpus_count() {
    let stat = "cpu  1 1 1 1 1 1 1 1 0 0\ncpu0 100 50 7 7 7 7 7 25 0 0\ncpu1 900 0 7 7 7 7 7 900 0 0\n\
                cpu2 200 0 7 7 7 7 7 0 0 0\ncpu3 0 0 7 7 7 7 7 50 0 0\nintr 0 1 2 3 4 5 6 7 8 9\n";
    let expected = MachineTime { cpus: 3, user_seconds: 3.5, stolen_seconds: 0.75 };
    assert_eq!(MachineTime::parse(stat, "0,2-3", 100.0), expected);
    assert_eq!(MachineTime::parse("", "", 100.0), MachineTime::default());
}
