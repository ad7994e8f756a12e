//! Asks for memory ahead of its use. The processor's own prefetching stops at each page.

/// Starts to fetch the first `len` of `bytes` into the cache, where the processor has a way to.
#[inline(always)]
pub(crate) fn prefetch(bytes: &[u8], len: usize) {
    for _byte in bytes[..len.min(bytes.len())].iter().step_by(64) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 CPU has SSE, and a prefetch changes nothing.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
                std::ptr::from_ref(_byte).cast(),
            );
        }
    }
}
