//! Keeps the process's own resident memory small, so that `--memory` holds.

use std::path::PathBuf;

use gigalife::Resources;

use crate::platform;

/// Has large freed blocks go back to the system. By default glibc starts to keep them, up to 32 MiB
/// each, and resident memory would drift past `--memory`.
pub fn return_freed_memory() {
    platform::tune_allocator(256 << 10, 128 << 10);
}

/// Lets each thread keep some freed blocks, if its memory is ample. The Parquet library allocates every page anew, and
/// fresh memory from the system costs as much as decompressing into it. Tiny `inputs` are done before that is found out.
pub fn keep_some_freed_memory(inputs: &[PathBuf], resources: &Resources) {
    const AMPLE_BYTES: u64 = 256 << 20;
    const TINY_BYTES: u64 = 16 << 10;
    let is_tiny = |path: &PathBuf| {
        !gigalife::is_stream(path) && path.metadata().is_ok_and(|file| file.len() <= TINY_BYTES)
    };
    if inputs.iter().all(is_tiny) {
        return;
    }
    let is_default = resources.memory_bytes == Resources::default().memory_bytes;
    let memory_bytes = if is_default { Resources::detected().memory_bytes } else { resources.memory_bytes };
    if memory_bytes / resources.threads.max(1) as u64 >= AMPLE_BYTES {
        platform::tune_allocator(4 << 20, 8 << 20);
    }
}
