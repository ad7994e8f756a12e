//! What stands for signals on Windows.
#![allow(unsafe_code)]

use std::{
    ffi::c_void,
    io, mem,
    os::windows::{fs::symlink_file, io::AsRawHandle},
    path::{Path, PathBuf},
    process::{Child, ExitStatus},
    ptr,
};

use windows_sys::{
    Win32::{
        Foundation::{CloseHandle, STATUS_CONTROL_C_EXIT},
        System::{
            Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, CTRL_CLOSE_EVENT},
            LibraryLoader::{GetModuleHandleW, GetProcAddress},
            Threading::{CreateRemoteThread, TerminateProcess},
        },
    },
    s, w,
};

pub use super::script::{command, run};

pub const NULL_DEVICE: &str = "NUL";

/// Windows lets only some users make one, and Wine only pretends to.
pub fn symlink(target: impl AsRef<Path>, link: PathBuf) -> io::Result<()> {
    let is_made = symlink_file(target, &link).is_ok() && link.is_symlink();
    if is_made { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) }
}

/// An event of the console, or none for a kill.
#[derive(Clone, Copy)]
pub struct Signal(Option<u32>);

impl Signal {
    pub const INT: Self = Self(Some(CTRL_C_EVENT));
    pub const TERM: Self = Self(Some(CTRL_BREAK_EVENT));
    pub const HUP: Self = Self(Some(CTRL_CLOSE_EVENT));
    pub const KILL: Self = Self(None);
}

/// A console delivers an event by starting `CtrlRoutine` in each of its processes. This does so for one child, since the
/// console's own call would reach the tests too, and cannot say that it closes. A child that has ended gets nothing.
pub fn signal(child: &Child, Signal(event): Signal) {
    type ThreadStart = unsafe extern "system" fn(*mut c_void) -> u32;
    // SAFETY: the handle is open. The routine has that signature, and the same address in every process.
    unsafe {
        let Some(event) = event else {
            TerminateProcess(child.as_raw_handle(), STATUS_CONTROL_C_EXIT as u32);
            return;
        };
        let routine = GetProcAddress(GetModuleHandleW(w!("kernelbase.dll")), s!("CtrlRoutine")).unwrap();
        let routine = mem::transmute::<unsafe extern "system" fn() -> isize, ThreadStart>(routine);
        let event = ptr::without_provenance(event as usize);
        let thread = CreateRemoteThread(
            child.as_raw_handle(),
            ptr::null(),
            0,
            Some(routine),
            event,
            0,
            ptr::null_mut(),
        );
        if !thread.is_null() {
            CloseHandle(thread);
        }
    }
}

pub fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code().filter(|&code| code != STATUS_CONTROL_C_EXIT)
}
