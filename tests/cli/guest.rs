//! The library in a host program: what it does with the host's signals and forks, and what its errors tell.
#![allow(unsafe_code)]

use std::{
    error::Error as _,
    ffi::{c_int, c_void},
    io, mem, ptr,
    sync::{Arc, OnceLock},
    thread,
    time::Duration,
};

use gigalife::{
    IoMode, Monitor, Progress, Resources,
    coins::{self, Solve},
    life::{self, BoardInput, Job, Simulation, Size, Soup},
};

use crate::shell::{self, Folder};

#[test]
fn an_error_has_its_source_and_prints_it_once() {
    let run = |path: &str| life::run(&Job::new(BoardInput::file(path)), &Resources::default()).unwrap_err();
    let absent = run("/absent/a.pbm").clone();
    let source: &io::Error = absent.source().unwrap().downcast_ref().unwrap();
    assert_eq!(absent.io_kind(), Some(io::ErrorKind::NotFound));
    assert_eq!(absent.to_string(), format!("cannot open /absent/a.pbm: {source}"));
    assert_eq!(Folder::new().call("info /absent/a.pbm", b"").stderr, format!("error: {absent}\n"));

    let empty = run("/dev/null");
    assert!(empty.source().is_none() && empty.io_kind().is_none());
}

/// Runs `child` in a fork, which SIGALRM ends if it hangs. Returns its process id.
fn fork(child: impl FnOnce()) -> libc::pid_t {
    // SAFETY: the child only runs the library, which allows that, and leaves without the parent's clean-up.
    unsafe {
        let id = libc::fork();
        if id == 0 {
            libc::alarm(60);
            child();
            libc::_exit(0);
        }
        id
    }
}

fn exit_status_of(child: libc::pid_t) -> c_int {
    let mut status = 0;
    // SAFETY: the call only fills `status`.
    unsafe { libc::waitpid(child, &mut status, 0) };
    status
}

#[test]
fn the_child_of_a_fork_builds_circuits_while_its_parent_did() {
    if shell::errand().is_none() {
        let test = "guest::the_child_of_a_fork_builds_circuits_while_its_parent_did";
        return drop(Folder::new().in_new_process(test, "fork").clean());
    }
    let step_under = |rule: String| {
        let mut input = BoardInput::soup(Soup::new(Size::new(20, 20)));
        input.rule = Some(rule);
        Simulation::open(&input, &Resources::default()).unwrap().advance(1).unwrap();
    };
    step_under("B3/S23".into());
    // It has more rules than the library keeps, so it is nearly always building one.
    thread::spawn(move || {
        for letter in "cekainyqjr".chars().cycle() {
            (3..6).for_each(|count| step_under(format!("B3/S2-i{count}{letter}")));
        }
    });
    for _ in 0..3 {
        thread::sleep(Duration::from_millis(30));
        assert_eq!(exit_status_of(fork(|| step_under("B36/S23".into()))), 0);
    }
}

#[test]
fn a_lock_ends_with_its_run_though_the_process_has_forked() {
    struct Forker(OnceLock<libc::pid_t>);
    impl Monitor for Forker {
        fn progress(&self, _: Progress) {
            self.0.get_or_init(|| fork(|| thread::sleep(Duration::from_secs(50))));
        }
    }
    if shell::errand().is_none() {
        let folder = Folder::new();
        folder.run("gigalife random 64x64 -o a.pbm");
        return drop(
            folder
                .in_new_process("guest::a_lock_ends_with_its_run_though_the_process_has_forked", "fork")
                .clean(),
        );
    }
    let mut job = Job::new(BoardInput::file("a.pbm"));
    job.in_place = true;
    job.stats = Some("s.csv".into());
    let forker = Arc::new(Forker(OnceLock::new()));
    let mut resources = Resources::default();
    resources.monitor = Some(forker.clone());
    let generations = [(); 2].map(|()| life::run(&job, &resources).map(|summary| summary.generation));
    // SAFETY: the call touches no memory, and the process is this test's child.
    unsafe { libc::kill(*forker.0.get().unwrap(), libc::SIGKILL) };
    assert_eq!(generations.map(Result::unwrap), [1, 2]);
}

#[test]
fn a_host_gets_a_sigbus_handler_only_if_it_asks_for_mapping() {
    if shell::errand().is_none() {
        let folder = Folder::new();
        folder.run("gigalife random 4096x2048 -o a.pbm");
        folder.run("gigalife coins random --arrays 4000 --length 100 -o a.csv");
        folder.run("gigalife coins random --arrays 4000 --length 100 -o a.npy");
        let test = "guest::a_host_gets_a_sigbus_handler_only_if_it_asks_for_mapping";
        return drop(folder.in_new_process(test, "host").clean());
    }
    let read_all = |resources: &Resources| {
        life::run(&Job::new(BoardInput::file("a.pbm")), resources).unwrap();
        for input in ["a.csv", "a.npy"] {
            coins::solve(&Solve::new([input], "results.csv"), resources).unwrap();
        }
    };
    let hosts = handler();
    let mut resources = Resources::default();
    resources.threads = 1;
    read_all(&resources);
    assert_eq!(handler(), hosts);
    resources.allow_mapping = true;
    resources.io = IoMode::Stream;
    read_all(&resources);
    assert_eq!(handler(), hosts);
    resources.io = IoMode::Auto;
    read_all(&resources);
    assert_ne!(handler(), hosts);
}

#[test]
fn a_foreign_sigbus_meets_what_the_host_had_set() {
    if let Some(errand) = shell::errand() {
        return play_host(&errand);
    }
    let folder = Folder::new();
    folder.run("gigalife random 64x64 -o a.pbm");
    for (errand, told, status) in [
        ("plain kill kill", "handled survived handled survived", Some(0)),
        ("info kill kill", "informed survived informed survived", Some(0)),
        ("info fault", "informed", Some(7)),
        ("once kill kill", "handled survived", None),
        ("ignore kill kill", "survived survived", Some(0)),
        ("ignore fault", "", None),
        ("default kill", "", None),
        ("default fault", "", None),
        ("leaving kill kill", "handled survived", None),
        ("leaving fault", "handled", None),
        ("rust fault", "", None),
    ] {
        let ended = folder.in_new_process("guest::a_foreign_sigbus_meets_what_the_host_had_set", errand);
        assert_eq!((ended.stderr.trim(), ended.status), (told, status), "{errand}");
    }
}

/// The errand's first word says what the host does on SIGBUS, and each other one how a SIGBUS comes about.
fn play_host(errand: &str) {
    let mut words = errand.split(' ');
    match words.next().unwrap() {
        "plain" => set_action(plain as *const () as usize, 0),
        "once" => set_action(plain as *const () as usize, libc::SA_RESETHAND),
        "leaving" => set_action(leaving as *const () as usize, 0),
        "info" => set_action(informed as *const () as usize, libc::SA_SIGINFO),
        "ignore" => set_action(libc::SIG_IGN, 0),
        "default" => set_action(libc::SIG_DFL, 0),
        _ => {}
    }
    let hosts = handler();
    let mut resources = Resources::default();
    resources.io = IoMode::Map;
    life::run(&Job::new(BoardInput::file("a.pbm")), &resources).unwrap();
    let librarys = handler();
    assert_ne!(librarys, hosts);

    for word in words {
        if word == "kill" {
            // SAFETY: the call touches no memory. Unlike `kill`, it returns only once the handler has run.
            unsafe { libc::raise(libc::SIGBUS) };
        } else {
            let empty = tempfile::tempfile().unwrap();
            // SAFETY: the page is mapped and lies beyond the file's end, so reading it raises SIGBUS.
            unsafe { memmap2::MmapOptions::new().len(1).map(&empty).unwrap().as_ptr().read_volatile() };
        }
        tell("survived ");
        assert_eq!(handler(), librarys);
    }
}

fn set_action(handler: usize, flags: c_int) {
    // SAFETY: all zeros is a valid `sigaction`, and each caller gives the flags that fit its handler.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler;
        action.sa_flags = flags;
        libc::sigaction(libc::SIGBUS, &action, ptr::null_mut());
    }
}

fn handler() -> usize {
    // SAFETY: all zeros is a valid `sigaction`, and the call only fills it.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(libc::SIGBUS, ptr::null(), &mut action);
        action.sa_sigaction
    }
}

/// Writes to stderr without a lock, as a signal handler may.
fn tell(word: &str) {
    // SAFETY: the pointer and the length are those of `word`.
    unsafe { libc::write(2, word.as_ptr().cast(), word.len()) };
}

extern "C" fn plain(_signal: c_int) {
    tell("handled ");
}

extern "C" fn leaving(signal: c_int) {
    plain(signal);
    set_action(libc::SIG_DFL, 0);
}

extern "C" fn informed(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: a handler with SA_SIGINFO gets a valid `siginfo_t`.
    let info = unsafe { *info };
    if info.si_signo == signal && !context.is_null() {
        tell("informed ");
    }
    if info.si_code == libc::BUS_ADRERR {
        // SAFETY: a signal handler may end the process so.
        unsafe { libc::_exit(7) };
    }
}
