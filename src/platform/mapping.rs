//! Mapped windows that survive a file that shrinks or a disk that fails.
//!
//! Touching such a window raises SIGBUS. Our handler puts zeros in the window's place and marks it, so the
//! reader runs on and its result is thrown away. Faults elsewhere go to whoever handled them before.

use std::{
    ffi::{c_int, c_void},
    fs::File,
    io, mem, ptr,
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
};

/// The addresses of one open window. `start` is 0 while the slot is free.
struct Slot {
    start: AtomicUsize,
    end: AtomicUsize,
    faulted: AtomicBool,
}

static SLOTS: [Slot; 1024] = [const {
    Slot { start: AtomicUsize::new(0), end: AtomicUsize::new(0), faulted: AtomicBool::new(false) }
}; 1024];
static EARLIER_HANDLER: OnceLock<libc::sigaction> = OnceLock::new();

/// Frees its slot, on a panic too.
struct Claim(&'static Slot);

impl Drop for Claim {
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
    EARLIER_HANDLER.get_or_init(install_handler);
    // SAFETY: the mapping is read-only. Another process could still change its bytes; callers only copy
    // or parse them, and check afterwards that the file is as it was. Faults are handled below.
    let window = unsafe { memmap2::MmapOptions::new().offset(offset).len(len_bytes).populate().map(file)? };
    let address = window.as_ptr() as usize;
    let start = address - address % rustix::param::page_size();
    let free = |slot: &&Slot| slot.start.compare_exchange(0, start, SeqCst, SeqCst).is_ok();
    let claim = Claim(
        SLOTS
            .iter()
            .find(free)
            .ok_or_else(|| io::Error::other("too many mapped windows; use --io stream"))?,
    );
    claim.0.end.store(address + len_bytes, SeqCst);
    let result = visit(&window);
    if claim.0.faulted.load(SeqCst) {
        Err(io::Error::other("a mapped page could not be read"))
    } else {
        Ok(result)
    }
}

fn install_handler() -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and `on_fault` has the signature that SA_SIGINFO asks for.
    unsafe {
        let (mut ours, mut earlier): (libc::sigaction, libc::sigaction) = (mem::zeroed(), mem::zeroed());
        ours.sa_sigaction = on_fault as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &ours, &mut earlier);
        earlier
    }
}

extern "C" fn on_fault(_signal: c_int, info: *mut libc::siginfo_t, _context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t`.
    let address = unsafe { (*info).si_addr() } as usize;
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
            if zeros != libc::MAP_FAILED {
                return;
            }
        }
    }
    // The faulting instruction runs again on return, and then meets the earlier handler.
    if let Some(earlier) = EARLIER_HANDLER.get() {
        // SAFETY: `earlier` is what `sigaction` gave us.
        unsafe { libc::sigaction(libc::SIGBUS, earlier, ptr::null_mut()) };
    }
}
