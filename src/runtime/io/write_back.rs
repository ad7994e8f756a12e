//! Sends a file to the disk while it is still being written, so that its sync has little left to wait for.

use std::{
    fs::File,
    io,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    thread::{self, JoinHandle},
};

use crate::runtime::platform;

/// Dirty pages start on their way each time this much more has been written. A disk may only cache them, as
/// virtual ones do, so a thread then flushes it too, unless the last one is still at it.
const STEP_BYTES: u64 = 8 << 20;

#[derive(Default)]
pub(super) struct WriteBack {
    unsynced_bytes: AtomicU64,
    flush: Mutex<Option<JoinHandle<io::Result<()>>>>,
}

impl WriteBack {
    /// Fails if an earlier flush did: the system reports that only once.
    pub fn wrote(&self, file: &File, bytes: u64) -> io::Result<()> {
        let before = self.unsynced_bytes.fetch_add(bytes, Ordering::Relaxed);
        if before % STEP_BYTES + bytes < STEP_BYTES {
            return Ok(());
        }
        platform::start_write_back(file);
        if let Ok(mut flush) = self.flush.try_lock()
            && flush.as_ref().is_none_or(JoinHandle::is_finished)
        {
            outcome(flush.take())?;
            // Without a thread or a descriptor to spare, the sync does all the work.
            *flush = platform::open_again(file)
                .and_then(|file| thread::Builder::new().spawn(move || platform::sync_data(&file)))
                .ok();
        }
        Ok(())
    }

    /// Waits for the flush that is under way. A sync counts only if this has succeeded before it.
    pub fn wait(&self) -> io::Result<()> {
        self.unsynced_bytes.store(0, Ordering::Relaxed);
        outcome(self.flush.lock().unwrap_or_else(PoisonError::into_inner).take())
    }
}

fn outcome(flush: Option<JoinHandle<io::Result<()>>>) -> io::Result<()> {
    flush.map_or(Ok(()), |flush| flush.join().expect("a sync does not panic"))
}

/// The thread's descriptor would keep the file locked.
impl Drop for WriteBack {
    fn drop(&mut self) {
        let _ = self.wait();
    }
}

#[test]
#[cfg(unix)]
fn a_failed_flush_is_not_forgotten() {
    // A pipe cannot be synced.
    let pipe = File::from(std::os::fd::OwnedFd::from(io::pipe().unwrap().1));
    for (file, can_sync) in [(tempfile::tempfile().unwrap(), true), (pipe, false)] {
        let write_back = WriteBack::default();
        write_back.wrote(&file, STEP_BYTES).unwrap();
        assert_eq!(write_back.wait().is_ok(), can_sync);
    }
}
