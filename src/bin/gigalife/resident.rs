//! Keeps the process's own resident memory small, so that `--memory` holds.
#![allow(unsafe_code)]

use gigalife::Resources;

/// Has large freed blocks go back to the system. By default glibc starts to keep them, up to 32 MiB
/// each, and resident memory would drift past `--memory`.
pub fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` only sets a parameter of the allocator, under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}

/// Lets each thread keep some freed blocks, if its memory is ample. The Parquet library allocates every page anew, and
/// fresh memory from the system costs as much as decompressing into it.
pub fn keep_some_freed_memory(resources: &Resources) {
    const AMPLE_BYTES: u64 = 256 << 20;
    if resources.memory_bytes / resources.threads.max(1) as u64 >= AMPLE_BYTES {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: as above.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
        }
    }
}

/// Unmaps the code and constants that have been used so far, most of them only to parse the flags. Whatever is used
/// again comes back from the page cache, a small piece at a time.
pub fn forget_start_up_code() {
    #[cfg(target_os = "linux")]
    {
        unsafe extern "C" {
            static __executable_start: u8;
            static etext: u8;
        }
        let start = &raw const __executable_start;
        let page_bytes = rustix::param::page_size();
        let len = ((&raw const etext).addr() - start.addr()) / page_bytes * page_bytes;
        let advise = |offset: usize, len: usize, advice: libc::c_int| {
            // SAFETY: the linker puts those two symbols around pages that are mapped from the program's file and never
            // written, so they read the same after either advice.
            unsafe { libc::madvise(start.wrapping_add(offset).cast_mut().cast(), len, advice) };
        };
        // A fault may map a whole folio of the page cache, of up to 2 MiB, but it stops where its mapping ends. So every
        // other piece gets a flag that makes it a mapping of its own. Code is left out of core dumps anyway.
        let piece_bytes = page_bytes.max(32 << 10);
        for offset in (piece_bytes..len).step_by(2 * piece_bytes) {
            advise(offset, piece_bytes.min(len - offset), libc::MADV_DONTDUMP);
        }
        advise(0, len, libc::MADV_DONTNEED);
    }
}
