//! Linux and macOS.

use std::{
    env,
    fs::{File, Metadata},
    io,
    os::unix::{fs::MetadataExt, process::CommandExt},
    process::{Command, ExitCode},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::SeqCst},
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

use crate::signals::{self, STATUS};

/// Signals this close together count as one: `timeout` sends its signal to the process, and then to the group.
const DUPLICATE_SIGNAL_TIME: Duration = Duration::from_millis(100);

/// The keys that end what is typed into a terminal.
pub const END_OF_INPUT_KEYS: &str = "Ctrl-D";

/// Whether the first signal was the terminal's Ctrl-C.
static IS_FROM_TERMINAL: OnceLock<bool> = OnceLock::new();

/// Calls `main` on a stack of at least 8 MiB.
pub fn with_ample_stack(main: fn() -> ExitCode) -> ExitCode {
    main()
}

/// Has SIGINT, SIGTERM and SIGHUP ask the job to stop.
pub fn listen_for_signals() -> io::Result<()> {
    let stopping: Vec<_> =
        [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)).collect();
    let next_is_second = Arc::new(AtomicBool::new(false));
    let next_is_second_ctrl_c = Arc::new(AtomicBool::new(false));
    let mut arrivals = SignalsInfo::<WithRawSiginfo>::new(&stopping)?;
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
        let Some(first) = arrivals.forever().next() else { return };
        let is_ctrl_c = first.si_signo == SIGINT && is_from_kernel(&first);
        IS_FROM_TERMINAL.get_or_init(|| is_ctrl_c);
        STATUS.store(128 + first.si_signo as usize, SeqCst);
        thread::sleep(DUPLICATE_SIGNAL_TIME);
        next_is_second_ctrl_c.store(is_ctrl_c, SeqCst);
        next_is_second.store(true, SeqCst);
        signals::end_if_still_blocked();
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
    if signals::received().is_some() && *IS_FROM_TERMINAL.wait() {
        let _ = low_level::emulate_default_handler(SIGINT);
    }
}

/// Ends the process without waiting for anything.
pub fn exit_at_once(status: u8) -> ! {
    low_level::exit(status.into())
}

/// `word` as it is typed into the shell.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into()
}

/// The operating system, with its release.
pub fn system_name() -> String {
    let system = rustix::system::uname();
    format!("{} {}", system.sysname().to_string_lossy(), system.release().to_string_lossy())
}

/// The CPU time of this process and of the children that it has waited for: outside the kernel, and in it.
pub fn cpu_times() -> (Duration, Duration) {
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let [own, children] = [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].map(|who| {
        // SAFETY: zeros are a valid `rusage`, and the call writes only to that.
        unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        }
    });
    (
        duration(own.ru_utime) + duration(children.ru_utime),
        duration(own.ru_stime) + duration(children.ru_stime),
    )
}

/// The unit of the times in `/proc/stat`, if the system has any.
pub fn clock_ticks_per_second() -> Option<u64> {
    Some(rustix::param::clock_ticks_per_second())
}

/// Drops the synced pages of `file` from the page cache, and says whether it could.
pub fn leave_page_cache(file: &File) -> bool {
    #[cfg(target_os = "linux")]
    return rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed).is_ok();
    #[cfg(not(target_os = "linux"))]
    {
        let _ = file;
        false
    }
}

/// The program that hands an address to the desktop's browser. Without a desktop there is none, since `xdg-open` would
/// take over the terminal.
pub fn desktop_opener() -> Option<&'static str> {
    if cfg!(target_vendor = "apple") {
        return Some("open");
    }
    let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
    ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(is_set).then_some("xdg-open")
}

/// Puts a program in a group of its own, so that it outlives the Ctrl-C that stops this one.
pub fn detach(command: &mut Command) {
    command.process_group(0);
}

/// A number that tells a file from one that has replaced it within a tick of the file system's clock.
pub fn file_number(metadata: &Metadata) -> Option<u64> {
    Some(metadata.ino())
}

/// Has freed blocks of `least_returned_bytes` or more go back to the system at once, and lets the heap keep `kept_bytes`
/// of the others. Only glibc needs to be told.
#[cfg_attr(not(target_env = "gnu"), expect(unused_variables))]
pub fn tune_allocator(least_returned_bytes: i32, kept_bytes: i32) {
    #[cfg(target_env = "gnu")]
    // SAFETY: `mallopt` only sets a parameter of the allocator, under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, least_returned_bytes);
        libc::mallopt(libc::M_TRIM_THRESHOLD, kept_bytes);
    }
}
