//! Pipes and the console. Their bytes pass as they are, with no change to the ends of lines.

use std::{
    fs::File,
    io::{self, IsTerminal, Write},
    os::windows::io::{AsHandle, AsRawHandle},
    ptr::null_mut,
    thread,
    time::{Duration, Instant},
};

use windows_sys::Win32::{Foundation::ERROR_PIPE_NOT_CONNECTED, System::Pipes::PeekNamedPipe};

use super::has_code;
use crate::BlockingWriter;

pub(crate) fn stdin() -> io::Result<File> {
    io::stdin().as_handle().try_clone_to_owned().map(File::from)
}

/// A console shows plain bytes in its code page, which has no Braille. The standard library gives it UTF-16.
pub(crate) fn stdout() -> io::Result<Box<dyn Write + Send + Sync>> {
    if io::stdout().is_terminal() {
        return Ok(Box::new(BlockingWriter(io::stdout())));
    }
    Ok(Box::new(BlockingWriter(File::from(io::stdout().as_handle().try_clone_to_owned()?))))
}

impl<F: Write> Write for BlockingWriter<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes).and_then(|written| self.0.flush().map(|()| written));
        // The reader of a named pipe may leave in this way too.
        let has_left = |error: &io::Error| has_code(error, ERROR_PIPE_NOT_CONNECTED);
        written.map_err(|error| if has_left(&error) { io::ErrorKind::BrokenPipe.into() } else { error })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A pipe's size is fixed when it is made.
pub(crate) fn widen_pipe(_file: &File) {}

/// A pipe cannot be waited for, so this looks again and again, ever more rarely.
pub(crate) fn wait_readable(file: &File, timeout: Duration) -> bool {
    // A pipe holds little, and a busy writer has filled it again long before the shortest sleep is over.
    const EAGER_TIME: Duration = Duration::from_micros(500);
    let began = Instant::now();
    loop {
        let mut ready_bytes = 0;
        // SAFETY: the handle is open, and the call fills only that number.
        let looked = unsafe {
            PeekNamedPipe(file.as_raw_handle(), null_mut(), 0, null_mut(), &mut ready_bytes, null_mut())
        };
        // It fails at the pipe's end, and for what is no pipe.
        if looked == 0 || ready_bytes > 0 {
            return true;
        }
        match began.elapsed() {
            waited if waited >= timeout => return false,
            waited if waited >= EAGER_TIME => thread::sleep(waited / 4),
            _ => thread::yield_now(),
        }
    }
}
