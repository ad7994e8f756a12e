//! SIGINT and SIGTERM: the first asks the job to stop, and the second ends the process at once.

use std::{
    io::{self, Write},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use signal_hook::{
    consts::{SIGINT, SIGTERM, SIGXFSZ},
    flag, low_level,
};

/// The exit status that the first signal calls for, or 0.
static STATUS: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

pub fn listen() -> io::Result<()> {
    let signalled = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // Actions run in this order, so the first one only fires on a second signal.
        flag::register_conditional_shutdown(signal, 128 + signal, signalled.clone())?;
        flag::register(signal, signalled.clone())?;
        flag::register_usize(signal, STATUS.clone(), 128 + signal as usize)?;
    }
    // With a handler, a write past `ulimit -f` fails like any other instead of killing the process.
    flag::register(SIGXFSZ, Arc::default()).map(drop)
}

/// The exit status for the signal that has arrived, if one has.
pub fn received() -> Option<u8> {
    Some(STATUS.load(SeqCst) as u8).filter(|&status| status != 0)
}

/// For a job whose `output` is a pipe. It has no file to save or remove, and may be blocked in a write
/// that nobody reads, so it gets a moment to notice a signal and is then ended.
pub fn end_if_blocked_on(output: &std::path::Path) {
    if output.as_os_str() != "-" && output.metadata().map_or(true, |found| found.is_file()) {
        return;
    }
    thread::spawn(|| {
        loop {
            thread::sleep(Duration::from_millis(250));
            if let Some(status) = received() {
                thread::sleep(Duration::from_secs(2));
                let _ = writeln!(io::stderr(), "error: interrupted; the output is incomplete");
                low_level::exit(status.into());
            }
        }
    });
}
