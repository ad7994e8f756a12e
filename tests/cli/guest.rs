//! The library in a host program: what it does with the host's signals, and what its errors tell.
#![allow(unsafe_code)]

use std::{
    error::Error as _,
    ffi::{c_int, c_void},
    io, mem, ptr,
};

use gigalife::{
    IoMode, Resources,
    life::{self, BoardInput, Job},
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
