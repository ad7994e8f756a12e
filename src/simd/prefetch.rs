//! Asks for memory ahead of its use. The processor's own prefetching stops at each page.

/// Starts to fetch the first `len` of `bytes` into the cache, where the processor has a way to.
#[inline(always)]
pub(crate) fn prefetch(bytes: &[u8], len: usize) {
    for byte in bytes[..len.min(bytes.len())].iter().step_by(64) {
        prefetch_one(byte);
    }
}

/// The same for the cache line in which an `_item` starts.
#[inline(always)]
pub(crate) fn prefetch_one<T>(_item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch changes nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
            std::ptr::from_ref(_item).cast(),
        );
    }
}
