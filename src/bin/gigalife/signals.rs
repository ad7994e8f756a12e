//! SIGINT and SIGTERM: the first asks the job to stop, and the second ends the process at once.

use std::{
    io::{self, Write},
    path::Path,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use signal_hook::{
    consts::{SIGINT, SIGTERM, SIGXFSZ},
    flag,
    iterator::Signals,
    low_level,
};

/// Signals this close together count as one: `timeout` sends its signal to the process, and then to the group.
const ECHO: Duration = Duration::from_millis(100);
/// How long a job that may be blocked on a pipe gets to end by itself.
const PATIENCE: Duration = Duration::from_secs(2);

/// The exit status that the signal calls for, or 0.
static STATUS: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static MAY_BLOCK: AtomicBool = AtomicBool::new(false);

pub fn listen() -> io::Result<()> {
    let next_is_second = Arc::new(AtomicBool::new(false));
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, 128 + signal, next_is_second.clone())?;
        flag::register_usize(signal, STATUS.clone(), 128 + signal as usize)?;
    }
    thread::Builder::new().spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        STATUS.store(128 + signal as usize, SeqCst);
        thread::sleep(ECHO);
        next_is_second.store(true, SeqCst);
        thread::sleep(PATIENCE);
        if MAY_BLOCK.load(SeqCst) {
            let _ =
                writeln!(io::stderr(), "error: interrupted while waiting for a pipe; nothing new was kept");
            low_level::exit(128 + signal);
        }
    })?;
    // With a handler, a write past `ulimit -f` fails like any other instead of killing the process.
    flag::register(SIGXFSZ, Arc::default()).map(drop)
}

/// The exit status for the signal that has arrived, if one has.
pub fn received() -> Option<u8> {
    Some(STATUS.load(SeqCst) as u8).filter(|&status| status != 0)
}

/// A job calls this if it has nothing to save when it is stopped. If one of `paths` is a pipe, the job
/// may be blocked in an open or a write, so it gets a moment to notice a signal and is then ended.
pub fn end_if_blocked_on(paths: impl IntoIterator<Item = impl AsRef<Path>>) {
    let is_pipe =
        |path: &Path| path.as_os_str() == "-" || path.metadata().is_ok_and(|found| !found.is_file());
    MAY_BLOCK.store(paths.into_iter().any(|path| is_pipe(path.as_ref())), SeqCst);
}
