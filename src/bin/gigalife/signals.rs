//! SIGINT, SIGTERM and SIGHUP: the first asks the job to stop, and the second ends the process at once.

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

use crate::platform;
pub use crate::platform::{die_of_ctrl_c, listen_for_signals as listen};

/// How long a job that may be blocked on a pipe gets to end by itself.
const GRACE_PERIOD: Duration = Duration::from_secs(2);

/// The exit status that the signal calls for, or 0.
pub static STATUS: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static MAY_BLOCK: AtomicBool = AtomicBool::new(false);

/// Gives the job its [`GRACE_PERIOD`] after the first signal, and then ends the process if the job may be blocked.
pub fn end_if_still_blocked() {
    thread::sleep(GRACE_PERIOD);
    if let (true, Some(status)) = (MAY_BLOCK.load(SeqCst), received()) {
        let _ = writeln!(
            io::stderr(),
            "error: interrupted while waiting for a pipe; no board or results were saved"
        );
        die_of_ctrl_c();
        platform::exit_at_once(status);
    }
}

/// The exit status for the signal that has arrived, if one has.
pub fn received() -> Option<u8> {
    Some(STATUS.load(SeqCst) as u8).filter(|&status| status != 0)
}

/// A signal has stopped work that the command does without the library.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// Fails if a signal has arrived.
pub fn check() -> Result<(), Interrupted> {
    if received().is_some() { Err(Interrupted) } else { Ok(()) }
}

/// If one of `paths` is a pipe, a signal will end the process after [`GRACE_PERIOD`], since the job may be blocked in
/// an open or a write and never notice it. Only a job that has nothing to save when it is stopped calls this.
pub fn end_if_blocked_on(paths: impl IntoIterator<Item = impl AsRef<Path>>) {
    MAY_BLOCK.store(paths.into_iter().any(|path| gigalife::is_stream(path.as_ref())), SeqCst);
}
