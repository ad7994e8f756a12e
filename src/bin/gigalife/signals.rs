//! SIGINT, SIGTERM and SIGHUP: the first asks the job to stop, and the second ends the process at once.
#![allow(unsafe_code)]

use std::{
    io::{self, Write},
    path::Path,
    sync::{
        Arc, LazyLock, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ},
    flag,
    iterator::{SignalsInfo, exfiltrator::WithRawSiginfo},
    low_level,
};

/// Signals this close together count as one: `timeout` sends its signal to the process, and then to the group.
const DUPLICATE_SIGNAL_TIME: Duration = Duration::from_millis(100);
/// How long a job that may be blocked on a pipe gets to end by itself.
const GRACE_PERIOD: Duration = Duration::from_secs(2);

/// The exit status that the signal calls for, or 0.
static STATUS: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static MAY_BLOCK: AtomicBool = AtomicBool::new(false);
/// Whether the first signal was the terminal's Ctrl-C.
static IS_FROM_TERMINAL: OnceLock<bool> = OnceLock::new();

pub fn listen() -> io::Result<()> {
    let stopping: Vec<_> =
        [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)).collect();
    let next_is_second = Arc::new(AtomicBool::new(false));
    let next_is_second_ctrl_c = Arc::new(AtomicBool::new(false));
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(&stopping)?;
    for signal in stopping {
        if signal == SIGINT {
            flag::register_conditional_default(SIGINT, next_is_second_ctrl_c.clone())?;
        }
        // A dropped connection sends SIGHUP from both the terminal and the shell, and nobody is there to insist.
        if signal != SIGHUP {
            flag::register_conditional_shutdown(signal, 128 + signal, next_is_second.clone())?;
        }
        flag::register_usize(signal, STATUS.clone(), 128 + signal as usize)?;
    }
    thread::Builder::new().spawn(move || {
        let Some(first) = signals.forever().next() else { return };
        let is_ctrl_c = first.si_signo == SIGINT && is_from_kernel(&first);
        IS_FROM_TERMINAL.get_or_init(|| is_ctrl_c);
        STATUS.store(128 + first.si_signo as usize, SeqCst);
        thread::sleep(DUPLICATE_SIGNAL_TIME);
        next_is_second_ctrl_c.store(is_ctrl_c, SeqCst);
        next_is_second.store(true, SeqCst);
        thread::sleep(GRACE_PERIOD);
        if MAY_BLOCK.load(SeqCst) {
            let _ = writeln!(
                io::stderr(),
                "error: interrupted while waiting for a pipe; no board or results were saved"
            );
            die_of_ctrl_c();
            low_level::exit(128 + first.si_signo);
        }
    })?;
    // With a handler, a write past `ulimit -f` fails like any other instead of killing the process.
    flag::register(SIGXFSZ, Arc::default()).map(drop)
}

/// Whether the signal comes from the kernel, and not from a process. On Linux the sender's id cannot tell, since it is 0
/// for a process outside the container too.
fn is_from_kernel(info: &libc::siginfo_t) -> bool {
    #[cfg(target_os = "linux")]
    return info.si_code == libc::SI_KERNEL;
    #[cfg(not(target_os = "linux"))]
    return info.si_pid == 0;
}

/// Whether this process was started with `signal` ignored, as `nohup` does with SIGHUP, and a script's `job &` with SIGINT.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Ends the process by SIGINT, if the terminal has sent that. Only then does a shell leave its loop.
pub fn die_of_ctrl_c() {
    if received().is_some() && *IS_FROM_TERMINAL.wait() {
        let _ = low_level::emulate_default_handler(SIGINT);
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
    let is_pipe =
        |path: &Path| path.as_os_str() == "-" || path.metadata().is_ok_and(|found| !found.is_file());
    MAY_BLOCK.store(paths.into_iter().any(|path| is_pipe(path.as_ref())), SeqCst);
}
