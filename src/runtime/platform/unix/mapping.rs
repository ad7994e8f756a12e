//! Mapped windows that survive a file that shrinks or a disk that fails.
//!
//! Touching such a window raises SIGBUS. Our handler puts zeros in the window's place and marks it, so the
//! reader runs on and its result is thrown away. Any other SIGBUS goes to the handler that was there before.

use std::{
    ffi::{c_int, c_void},
    fs::File,
    io, mem, ptr,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

use once_cell::race::{OnceBool, OnceBox};

use crate::{Error, ErrorKind, IoMode, Setting, runtime::message::message};

/// The addresses of one open window. `start` is 0 while the slot is free.
struct WindowSlot {
    start: AtomicUsize,
    end: AtomicUsize,
    faulted: AtomicBool,
}

static SLOTS: [WindowSlot; 1024] = [const {
    WindowSlot { start: AtomicUsize::new(0), end: AtomicUsize::new(0), faulted: AtomicBool::new(false) }
}; 1024];
static EARLIER_HANDLER: OnceBox<libc::sigaction> = OnceBox::new();
/// Whether the earlier handler has reset SIGBUS to its default action, and so must not be called again.
static EARLIER_IS_RESET: AtomicBool = AtomicBool::new(false);

/// Frees its slot, on a panic too.
struct SlotGuard(&'static WindowSlot);

impl Drop for SlotGuard {
    fn drop(&mut self) {
        self.0.end.store(0, SeqCst);
        self.0.faulted.store(false, SeqCst);
        self.0.start.store(0, SeqCst);
    }
}

/// Calls `visit` on `len_bytes` of `file` from `offset`, mapped for that long only, since mapped pages
/// count as resident. Fails if any of them could not be read.
pub(crate) fn with_mapped<T>(
    file: &File,
    offset: u64,
    len_bytes: usize,
    visit: impl FnOnce(&[u8]) -> T,
) -> io::Result<T> {
    // Threads may race to install it. None waits for another, which a fork could leave waiting for ever.
    static IS_INSTALLED: OnceBool = OnceBool::new();
    IS_INSTALLED.get_or_init(install_handler);
    // SAFETY: the mapping is read-only. Another process could still change its bytes; callers only copy
    // or parse them, and check afterwards that the file is as it was. Faults are handled below.
    let window = unsafe { memmap2::MmapOptions::new().offset(offset).len(len_bytes).populate().map(file)? };
    let address = window.as_ptr() as usize;
    let start = address - address % rustix::param::page_size();
    let free = |slot: &&WindowSlot| slot.start.compare_exchange(0, start, SeqCst, SeqCst).is_ok();
    let slot = SLOTS.iter().find(free);
    let guard = SlotGuard(slot.ok_or_else(too_many_windows)?);
    guard.0.end.store(address + len_bytes, SeqCst);
    let result = visit(&window);
    if guard.0.faulted.load(SeqCst) {
        Err(io::Error::other("a mapped page could not be read"))
    } else {
        Ok(result)
    }
}

fn too_many_windows() -> Error {
    Error::new(ErrorKind::Io, "too many windows of files are mapped at once")
        .and(message!("use ", Setting::Io.named(IoMode::Stream)))
}

fn current_action() -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and the call only fills it.
    unsafe {
        let mut action = mem::zeroed();
        libc::sigaction(libc::SIGBUS, ptr::null(), &mut action);
        action
    }
}

fn install_handler() -> bool {
    // Ours blocks the signals that the earlier handler does, since it may call that one.
    let mut ours = *EARLIER_HANDLER.get_or_init(|| Box::new(current_action()));
    ours.sa_sigaction = on_signal as Handler as usize;
    ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | ours.sa_flags & libc::SA_RESTART;
    // SAFETY: `on_signal` has the signature that SA_SIGINFO asks for.
    unsafe { libc::sigaction(libc::SIGBUS, &ours, ptr::null_mut()) == 0 }
}

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t`.
    let (code, address) = unsafe { ((*info).si_code, (*info).si_addr() as usize) };
    // These are BUS_ADRALN to BUS_MCEERR_AR. A signal that a process has sent has no address.
    let is_fault = (1..=4).contains(&code);
    if is_fault && zero_window_at(address) {
        return;
    }
    let Some(earlier) = EARLIER_HANDLER.get() else { return };
    let ours = current_action();
    // SAFETY: the earlier handler is called with the signature that its flags declare. The other calls are
    // all allowed in a signal handler.
    unsafe {
        match if EARLIER_IS_RESET.load(SeqCst) { libc::SIG_DFL } else { earlier.sa_sigaction } {
            libc::SIG_IGN if !is_fault => return,
            // A fault cannot be ignored. The raised signal ends the process once this handler returns.
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
                return;
            }
            handler if earlier.sa_flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<usize, Handler>(handler)(signal, info, context);
            }
            handler => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
        // A handler may restore the default action, as Rust's own does. That must remove it, and not ours.
        if earlier.sa_flags & libc::SA_RESETHAND != 0 || current_action().sa_sigaction == libc::SIG_DFL {
            EARLIER_IS_RESET.store(true, SeqCst);
            libc::sigaction(signal, &ours, ptr::null_mut());
        }
    }
}

/// Puts zeros in the place of the window that holds `address`, and says whether it could.
fn zero_window_at(address: usize) -> bool {
    for slot in &SLOTS {
        let (start, end) = (slot.start.load(SeqCst), slot.end.load(SeqCst));
        // Reading `start` again rules out a slot that another thread has reused in between.
        if start != 0 && (start..end).contains(&address) && slot.start.load(SeqCst) == start {
            slot.faulted.store(true, SeqCst);
            let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_FIXED;
            // SAFETY: this replaces exactly the window that the faulting code has borrowed, which its owner
            // then unmaps. `mmap` is a bare system call, and takes no lock in this process.
            let zeros =
                unsafe { libc::mmap(start as *mut c_void, end - start, libc::PROT_READ, flags, -1, 0) };
            return zeros != libc::MAP_FAILED;
        }
    }
    false
}
