//! How much memory there is, and pages straight from the system.

use std::{
    io,
    ops::{Deref, DerefMut},
    ptr::{self, NonNull},
};

use windows_sys::Win32::System::{
    JobObjects::{
        JOB_OBJECT_LIMIT_JOB_MEMORY, JOB_OBJECT_LIMIT_PROCESS_MEMORY, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
        JobObjectExtendedLimitInformation, QueryInformationJobObject,
    },
    Memory::{MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_READWRITE, VirtualAlloc, VirtualFree},
    SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX},
};

use super::checked;

/// The machine's memory, or the limit of this process's job object if that is less. Containers set one.
pub(crate) fn memory_bytes() -> Option<u64> {
    machine_memory_bytes().into_iter().chain(job_limit()).min()
}

pub(crate) fn machine_memory_bytes() -> Option<u64> {
    let mut status = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the call fills no more than the length that the structure states.
    checked(unsafe { GlobalMemoryStatusEx(&mut status) }).ok()?;
    Some(status.ullTotalPhys)
}

fn job_limit() -> Option<u64> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    let (class, bytes) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: a null handle stands for this process's job, and the call fills no more than `bytes`.
    checked(unsafe {
        QueryInformationJobObject(ptr::null_mut(), class, (&raw mut limits).cast(), bytes, ptr::null_mut())
    })
    .ok()?;
    let limit = |flag, bytes| (limits.BasicLimitInformation.LimitFlags & flag != 0).then_some(bytes as u64);
    let of_process = limit(JOB_OBJECT_LIMIT_PROCESS_MEMORY, limits.ProcessMemoryLimit);
    of_process.into_iter().chain(limit(JOB_OBJECT_LIMIT_JOB_MEMORY, limits.JobMemoryLimit)).min()
}

/// The heap does that by itself.
pub(crate) fn release_free_pages() {}

/// Private memory. The anonymous maps of memmap2 are shared sections here, which may also be made executable.
pub(crate) struct Pages(NonNull<[u8]>);

// SAFETY: it owns its bytes, as a `Box` does.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

pub(crate) fn zeroed_pages(len_bytes: usize) -> io::Result<Pages> {
    // SAFETY: with no address, the call touches no memory that is in use. It refuses a length of 0.
    let start =
        unsafe { VirtualAlloc(ptr::null(), len_bytes.max(1), MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE) };
    let start = NonNull::new(start.cast()).ok_or_else(io::Error::last_os_error)?;
    Ok(Pages(NonNull::slice_from_raw_parts(start, len_bytes)))
}

impl Deref for Pages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes start as zeros, and are ours until the drop.
        unsafe { self.0.as_ref() }
    }
}

impl DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above.
        unsafe { self.0.as_mut() }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: `VirtualAlloc` returned this address, and nothing borrows the bytes any more.
        unsafe { VirtualFree(self.0.as_ptr().cast(), 0, MEM_RELEASE) };
    }
}
