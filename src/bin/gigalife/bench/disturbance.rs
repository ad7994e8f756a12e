//! Tells whether other work has taken CPU time from a measurement, and then makes it again.
//!
//! A job's own CPU time cannot tell that: it is also low where the job waits for the disk, or has work for few threads.
//! So there are two other signs:
//!
//! - what Linux has counted for other programs and for a virtual machine's host, while the job ran;
//! - how long threads that only spin are kept off their CPUs, just after it. This works on any system, and also shows a
//!   container's quota, and programs whose time is spent in the kernel.

use std::{
    sync::Barrier,
    time::{Duration, Instant},
};

use gigalife::Resources;

use super::cpu_time::{MachineTime, OwnTime};

const ATTEMPTS: usize = 3;
/// Other work may take this part of each thread's CPU.
const ALLOWED_SHARE: f64 = 0.15;
/// It may take so many CPUs in all, since one slow thread holds up the others.
const MOST_ALLOWED_CPUS: f64 = 0.4;
/// Linux gives each CPU's times in steps of this length.
const TICK_SECONDS: f64 = 0.01;
const SPIN: Duration = Duration::from_millis(50);
/// A spinning thread that has not seen the clock for this long was off its CPU.
const LEAST_GAP: Duration = Duration::from_micros(200);

/// Does `work`, which uses up to so many `threads`, until it is undisturbed or all attempts are made. Returns its last
/// result, and whether that was disturbed.
pub fn measure<T, E>(threads: usize, mut work: impl FnMut() -> Result<T, E>) -> Result<(T, bool), E> {
    // Threads beyond the CPUs only wait for each other.
    let threads = threads.min(Resources::default().threads);
    let mut attempt = 1;
    loop {
        let (result, load) = Load::beside(threads, &mut work)?;
        let is_disturbed = load.disturbs();
        if !is_disturbed || attempt == ATTEMPTS {
            return Ok((result, is_disturbed));
        }
        attempt += 1;
    }
}

/// What went on beside one measurement.
#[derive(Debug, Clone, Copy)]
struct Load {
    /// The threads that could run at once.
    threads: usize,
    /// The CPUs that they could run on.
    cpus: usize,
    seconds: f64,
    own_cpu_seconds: f64,
    /// The time in other programs. The kernel's is left out, since it also writes the job's own files.
    others_cpu_seconds: f64,
    stolen_seconds: f64,
    /// The CPUs that the spinning threads lacked, on average.
    lacking_cpus: f64,
}

impl Load {
    fn beside<T, E>(threads: usize, work: impl FnOnce() -> Result<T, E>) -> Result<(T, Self), E> {
        let now = || (Instant::now(), OwnTime::now(), MachineTime::now());
        let (began, own_before, before) = now();
        let result = work()?;
        let (ended, own, after) = now();
        let own_user_seconds = own.user.saturating_sub(own_before.user).as_secs_f64();
        let load = Self {
            threads,
            cpus: after.cpus.max(threads),
            seconds: (ended - began).as_secs_f64(),
            own_cpu_seconds: own.total().saturating_sub(own_before.total()).as_secs_f64(),
            others_cpu_seconds: (after.user_seconds - before.user_seconds - own_user_seconds).max(0.0),
            stolen_seconds: after.stolen_seconds - before.stolen_seconds,
            lacking_cpus: lacking_cpus(threads),
        };
        Ok((result, load))
    }

    fn disturbs(self) -> bool {
        let allowed_cpus = (ALLOWED_SHARE * self.threads as f64).min(MOST_ALLOWED_CPUS);
        let spare_seconds = (self.cpus - self.threads) as f64 * self.seconds;
        let taken_seconds = (self.others_cpu_seconds - spare_seconds).max(0.0);
        // The host steals from whatever runs, and a spare CPU is no help against it.
        let own_share = self.own_cpu_seconds / (self.own_cpu_seconds + self.others_cpu_seconds);
        let lost_seconds = taken_seconds + own_share * self.stolen_seconds;
        let rounding_seconds = 2.0 * TICK_SECONDS * (self.cpus as f64).sqrt();
        lost_seconds > allowed_cpus * self.seconds + rounding_seconds || self.lacking_cpus > allowed_cpus
    }
}

/// Spins on so many `threads` for a moment.
fn lacking_cpus(threads: usize) -> f64 {
    let together = Barrier::new(threads);
    let spin = |_: rayon::BroadcastContext| {
        together.wait();
        let began = Instant::now();
        let (mut last, mut gaps) = (began, Duration::ZERO);
        while last - began < SPIN {
            let now = Instant::now();
            if now - last > LEAST_GAP {
                gaps += now - last;
            }
            last = now;
        }
        gaps.div_duration_f64(last - began)
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_or(0.0, |pool| pool.broadcast(spin).into_iter().sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A second on both CPUs of a quiet machine.
    const QUIET: Load = Load {
        threads: 2,
        cpus: 2,
        seconds: 1.0,
        own_cpu_seconds: 1.95,
        others_cpu_seconds: 0.02,
        stolen_seconds: 0.01,
        lacking_cpus: 0.01,
    };

    #[test]
    fn waiting_for_the_disk_is_no_disturbance() {
        assert!(!QUIET.disturbs());
        assert!(!Load { own_cpu_seconds: 0.1, ..QUIET }.disturbs());
        assert!(!Load { own_cpu_seconds: 0.0, others_cpu_seconds: 0.0, ..QUIET }.disturbs());
    }

    #[test]
    fn a_busy_loop_disturbs_unless_it_has_a_cpu_to_itself() {
        assert!(Load { own_cpu_seconds: 1.33, others_cpu_seconds: 0.67, ..QUIET }.disturbs());
        assert!(!Load { threads: 1, own_cpu_seconds: 1.0, others_cpu_seconds: 1.0, ..QUIET }.disturbs());
        let large = Load { threads: 64, cpus: 64, own_cpu_seconds: 63.0, others_cpu_seconds: 0.9, ..QUIET };
        assert!(large.disturbs());
        assert!(!Load { threads: 32, own_cpu_seconds: 32.0, ..large }.disturbs());
    }

    #[test]
    fn the_host_disturbs_by_what_it_steals_from_the_job() {
        let one_of_many = Load { threads: 1, cpus: 8, own_cpu_seconds: 0.7, stolen_seconds: 0.3, ..QUIET };
        assert!(one_of_many.disturbs());
        assert!(!Load { own_cpu_seconds: 0.95, others_cpu_seconds: 5.0, ..one_of_many }.disturbs());
    }

    #[test]
    fn the_spinning_threads_alone_tell_of_a_short_job() {
        let short = Load { seconds: 0.002, own_cpu_seconds: 0.003, others_cpu_seconds: 0.02, ..QUIET };
        assert!(!short.disturbs());
        assert!(Load { lacking_cpus: 0.67, ..short }.disturbs());
    }
}
