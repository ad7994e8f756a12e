//! Windows.

use std::{
    fs::{File, Metadata},
    io,
    os::windows::process::CommandExt,
    panic,
    process::{Command, ExitCode},
    sync::atomic::Ordering::SeqCst,
    thread,
    time::Duration,
};

use windows_sys::Win32::{
    Foundation::FILETIME,
    System::{
        Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler},
        Threading::{CREATE_NEW_PROCESS_GROUP, GetCurrentProcess, GetProcessTimes, TerminateProcess},
    },
};

use crate::signals::{self, STATUS};

pub const END_OF_INPUT_KEYS: &str = "Ctrl-Z and Enter";

/// The first thread has only 1 or 2 MiB.
pub fn with_ample_stack(main: fn() -> ExitCode) -> ExitCode {
    match thread::Builder::new().name("main".into()).stack_size(8 << 20).spawn(main) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)),
        Err(_) => main(),
    }
}

/// Ctrl-C counts as SIGINT, Ctrl-Break as SIGTERM, and a console that closes as SIGHUP.
pub fn listen_for_signals() -> io::Result<()> {
    // SAFETY: the handler has the signature that is asked for.
    match unsafe { SetConsoleCtrlHandler(Some(on_console_event), 1) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Windows calls this on a new thread for each event.
extern "system" fn on_console_event(event: u32) -> i32 {
    const HUNG_UP: u8 = 129;
    let status = match event {
        CTRL_C_EVENT => 130,
        CTRL_BREAK_EVENT => 143,
        _ => HUNG_UP,
    };
    if STATUS.compare_exchange(0, status.into(), SeqCst, SeqCst).is_ok() {
        signals::end_if_still_blocked();
    } else if status != HUNG_UP {
        exit_at_once(status);
    }
    // Once the console has closed, the process is ended when this returns, and after 5 seconds at the latest.
    if status == HUNG_UP {
        thread::sleep(Duration::MAX);
    }
    1
}

/// The shell hears Ctrl-C itself.
pub fn die_of_ctrl_c() {}

pub fn exit_at_once(status: u8) -> ! {
    // SAFETY: the handle stands for this process, and needs no closing.
    unsafe { TerminateProcess(GetCurrentProcess(), status.into()) };
    std::process::abort()
}

/// Both cmd and PowerShell take double quotes, and two of them for one inside.
pub fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "-_.:".contains(letter));
    if is_plain { word.into() } else { format!("\"{}\"", word.replace('"', "\"\"")) }
}

pub fn system_name() -> String {
    "Windows".into()
}

/// Children do not count.
pub fn cpu_times() -> (Duration, Duration) {
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle stands for this process, and the call fills only those four.
    unsafe { GetProcessTimes(GetCurrentProcess(), &mut created, &mut ended, &mut kernel, &mut user) };
    let duration = |time: FILETIME| {
        Duration::from_nanos(100 * (u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)))
    };
    (duration(user), duration(kernel))
}

pub fn clock_ticks_per_second() -> Option<u64> {
    None
}

pub fn leave_page_cache(_file: &File) -> bool {
    false
}

pub fn desktop_opener() -> Option<&'static str> {
    Some("explorer")
}

pub fn detach(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// Only an open file tells its number.
pub fn file_number(_metadata: &Metadata) -> Option<u64> {
    None
}

pub fn tune_allocator(_least_returned_bytes: i32, _kept_bytes: i32) {}
