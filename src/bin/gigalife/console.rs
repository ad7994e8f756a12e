//! What a job shows on stderr while it runs: progress and warnings.

use std::{
    fmt::Display,
    io::{IsTerminal, Write},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use gigalife::{Monitor, Progress};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::signals;

/// A short job shows no bar at all.
const BAR_DELAY: Duration = Duration::from_millis(400);
const BAR_INTERVAL: Duration = Duration::from_millis(100);
const LINE_INTERVAL: Duration = Duration::from_secs(60);
const BAR_STEPS: u64 = 1000;
/// The columns and lines to draw in where stdout is no terminal.
const USUAL_TERMINAL: (u16, u16) = (80, 24);

pub struct Console {
    terminal: bool,
    hidden: AtomicBool,
    /// All ranks but the first are muted.
    muted: AtomicBool,
    meter: Mutex<Meter>,
    last_warning: Mutex<String>,
}

struct Meter {
    /// When the present stage of the job began, and how far it had come by then.
    stage: Option<(Instant, Progress)>,
    next_report: Instant,
    bar: Option<ProgressBar>,
}

impl Console {
    pub fn new() -> Self {
        let terminal = std::io::stderr().is_terminal();
        let next_report = Instant::now() + if terminal { BAR_DELAY } else { LINE_INTERVAL };
        let meter = Mutex::new(Meter { stage: None, next_report, bar: None });
        Self { terminal, hidden: false.into(), muted: false.into(), meter, last_warning: Mutex::default() }
    }

    pub fn hide_progress(&self) {
        self.hidden.store(true, Ordering::Relaxed);
    }

    /// Takes the bar away, so that a result can be printed.
    pub fn clear(&self) {
        if let Some(bar) = self.meter.lock().ok().and_then(|mut meter| meter.bar.take()) {
            bar.finish_and_clear();
        }
    }

    #[cfg(feature = "mpi")]
    pub fn mute(&self) {
        self.muted.store(true, Ordering::Relaxed);
    }

    /// Whether this process leaves the talking to another.
    pub fn is_muted(&self) -> bool {
        self.muted.load(Ordering::Relaxed)
    }

    /// Prints a line on stderr. A closed stderr is no reason to fail.
    pub fn say(&self, line: impl Display) {
        if !self.is_muted() {
            self.clear();
            let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
        }
    }
}

impl Monitor for Console {
    fn progress(&self, progress: Progress) {
        if self.hidden.load(Ordering::Relaxed) || self.is_muted() {
            return;
        }
        let Ok(mut meter) = self.meter.try_lock() else { return };
        let now = Instant::now();
        let same_stage =
            |(_, first): &(Instant, Progress)| (first.unit, first.total) == (progress.unit, progress.total);
        let (began, first) = meter.stage.filter(same_stage).unwrap_or((now, progress));
        meter.stage = Some((began, first));
        if now < meter.next_report || progress.done <= first.done {
            return;
        }
        let per_second = (progress.done - first.done) / (now - began).as_secs_f64();
        let report = report(progress.done, progress.total, progress.unit, per_second);
        if self.terminal {
            meter.next_report = now + BAR_INTERVAL;
            let bar = meter.bar.get_or_insert_with(|| {
                let style =
                    ProgressStyle::with_template("{bar:24} {wide_msg}").expect("the template is valid");
                ProgressBar::new(BAR_STEPS).with_style(style)
            });
            bar.set_message(report);
            let fraction = progress.total.map_or(0.0, |total| progress.done / total);
            bar.set_position((fraction * BAR_STEPS as f64) as u64);
        } else {
            meter.next_report = now + LINE_INTERVAL;
            let _ = writeln!(std::io::stderr(), "progress: {report}");
        }
    }

    fn warning(&self, message: &str) {
        // Each frame of a run may have the same complaint.
        let Ok(mut last) = self.last_warning.lock() else { return };
        if *last != message {
            *last = message.to_owned();
            self.say(format_args!("warning: {message}"));
        }
    }

    fn bad_record(&self, error: &gigalife::Error) {
        self.say(format_args!("error: {error}"));
    }

    fn stop_requested(&self) -> bool {
        signals::received().is_some()
    }
}

fn report(done: f64, total: Option<f64>, unit: &str, per_second: f64) -> String {
    let rate = format!("{} {unit}/s", short(per_second));
    match total {
        Some(total) => {
            let left = Duration::from_secs_f64(((total - done) / per_second).clamp(0.0, 1e12));
            format!("{:.0}%, {rate}, {} left", (100.0 * done / total).floor(), HumanDuration(left))
        }
        None => format!("{} {unit}, {rate}", short(done)),
    }
}

/// The columns and lines of the terminal on stdout.
pub fn terminal_size() -> (u16, u16) {
    let size = rustix::termios::tcgetwinsize(std::io::stdout()).ok().map(|size| (size.ws_col, size.ws_row));
    size.filter(|&(columns, lines)| columns > 0 && lines > 0).unwrap_or(USUAL_TERMINAL)
}

/// A large number in a few digits: `254.0 G`.
pub fn short(number: f64) -> String {
    let power = (number.max(1.0).log10() / 3.0).min(6.0) as usize;
    let prefix = ["", " k", " M", " G", " T", " P", " E"][power];
    format!("{:.1}{prefix}", number / 1000f64.powi(power as i32))
}

#[test]
fn a_report_has_the_rate_and_the_time_left() {
    assert_eq!(
        report(5e11, Some(2e12), "cell updates", 2.5e10),
        "25%, 25.0 G cell updates/s, 60 seconds left"
    );
    assert_eq!(report(1500.0, None, "bytes", 12.0), "1.5 k bytes, 12.0 bytes/s");
}
