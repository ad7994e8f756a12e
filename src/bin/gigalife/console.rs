//! What a job shows on stderr while it runs: progress and warnings.

use std::{
    fmt::Display,
    io::{IsTerminal, Write},
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use gigalife::{BlockingWriter, Message, Monitor, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{
    progress::{RateMeter, progress_line},
    signals,
    wording::with_flags,
};

/// A short job shows no bar at all.
const BAR_DELAY: Duration = Duration::from_millis(400);
const BAR_INTERVAL: Duration = Duration::from_millis(100);
const LINE_INTERVAL: Duration = Duration::from_secs(60);
/// Bad records can come by the million, so only the first are shown.
pub const MOST_BAD_RECORDS: u64 = 20;
const BAR_STEPS: u64 = 1000;
/// The columns and lines to draw in where stdout is no terminal.
const USUAL_TERMINAL: (u16, u16) = (80, 24);

pub struct Console {
    terminal: bool,
    hidden: AtomicBool,
    /// All ranks but the first are muted.
    muted: AtomicBool,
    meter: Mutex<ProgressDisplay>,
    last_warning: Mutex<Message>,
    bad_records: AtomicU64,
}

struct ProgressDisplay {
    rate: RateMeter,
    next_report: Instant,
    bar: Option<ProgressBar>,
}

impl Console {
    pub fn new() -> Self {
        let terminal = std::io::stderr().is_terminal();
        let next_report = Instant::now() + if terminal { BAR_DELAY } else { LINE_INTERVAL };
        let meter = Mutex::new(ProgressDisplay { rate: RateMeter::default(), next_report, bar: None });
        Self {
            terminal,
            hidden: false.into(),
            muted: false.into(),
            meter,
            last_warning: Mutex::default(),
            bad_records: 0.into(),
        }
    }

    pub fn hide_progress(&self) {
        self.hidden.store(true, Ordering::Relaxed);
    }

    /// Whether progress is drawn on a terminal.
    pub fn shows_bar(&self) -> bool {
        self.terminal && !self.hidden.load(Ordering::Relaxed)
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

    /// Whether this process prints nothing, because another rank does.
    pub fn is_muted(&self) -> bool {
        self.muted.load(Ordering::Relaxed)
    }

    /// Prints a line on stderr. A closed stderr is no reason to fail.
    pub fn say(&self, line: impl Display) {
        if !self.is_muted() {
            self.clear();
            let _ = BlockingWriter(std::io::stderr()).write_all(format!("{line}\n").as_bytes());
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
        let per_second = meter.rate.per_second(now, (progress.unit, progress.total), progress.done);
        let Some(per_second) = per_second.filter(|_| now >= meter.next_report) else {
            return;
        };
        let report = progress_line(progress, per_second);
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
            let _ = writeln!(BlockingWriter(std::io::stderr()), "progress: {report}");
        }
    }

    fn warning_message(&self, message: &Message) {
        // Each frame of a run may have the same complaint.
        let Ok(mut last) = self.last_warning.lock() else { return };
        if *last != *message {
            *last = message.clone();
            self.say(format_args!("warning: {}", with_flags(message)));
        }
    }

    fn bad_record(&self, error: &gigalife::Error) {
        if self.bad_records.fetch_add(1, Ordering::Relaxed) < MOST_BAD_RECORDS {
            self.say(format_args!("error: {}", with_flags(&error.message())));
        }
    }

    fn stop_requested(&self) -> bool {
        signals::received().is_some()
    }
}

/// The columns and lines of the terminal on stdout.
pub fn terminal_size() -> (u16, u16) {
    let size = terminal_size::terminal_size_of(std::io::stdout());
    size.map_or(USUAL_TERMINAL, |(columns, lines)| (columns.0, lines.0))
}
