//! Pipes and the console. Their bytes pass as they are, with no change to the ends of lines.

use std::{
    fs::File,
    io::{self, IsTerminal, Write},
    os::windows::io::{AsHandle, AsRawHandle},
    ptr::null_mut,
    thread,
    time::{Duration, Instant},
};

use windows_sys::Win32::{
    Foundation::{
        ERROR_BROKEN_PIPE, ERROR_OPERATION_ABORTED, ERROR_PIPE_NOT_CONNECTED, GetLastError, SetLastError,
    },
    Storage::FileSystem::ReadFile,
    System::Pipes::PeekNamedPipe,
};

use super::{checked, has_code};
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

/// The standard library takes every empty read for the end, and a pipe that its server has disconnected for a failure.
pub(crate) fn read_stream(file: &File, bytes: &mut [u8]) -> io::Result<usize> {
    /// Ctrl-C ends a read at once, and its handler starts later, on a thread of its own.
    const HANDLER_TIME: Duration = Duration::from_millis(100);
    if bytes.is_empty() {
        return Ok(0);
    }
    let (most_bytes, mut read_bytes) = (bytes.len().try_into().unwrap_or(u32::MAX), 0);
    // SAFETY: the handle is open, and the call fills only that number and no more than `most_bytes`.
    let (returned, code) = unsafe {
        SetLastError(0);
        (
            ReadFile(file.as_raw_handle(), bytes.as_mut_ptr(), most_bytes, &mut read_bytes, null_mut()),
            GetLastError(),
        )
    };
    match code {
        _ if read_bytes > 0 => Ok(read_bytes as usize),
        // After Ctrl-C, a console's read succeeds and leaves this code.
        ERROR_OPERATION_ABORTED => {
            thread::sleep(HANDLER_TIME);
            Err(io::ErrorKind::Interrupted.into())
        }
        ERROR_BROKEN_PIPE | ERROR_PIPE_NOT_CONNECTED => Ok(0),
        _ if returned == 0 => Err(io::Error::from_raw_os_error(code as i32)),
        // The writer of a pipe has written no bytes, and is still there.
        _ if ready_bytes(file).is_ok() => Err(io::ErrorKind::Interrupted.into()),
        _ => Ok(0),
    }
}

/// The bytes that wait in a pipe. It fails at the pipe's end, and for what is no pipe.
fn ready_bytes(file: &File) -> io::Result<u32> {
    let mut bytes = 0;
    // SAFETY: the handle is open, and the call fills only that number.
    checked(unsafe {
        PeekNamedPipe(file.as_raw_handle(), null_mut(), 0, null_mut(), &mut bytes, null_mut())
    })?;
    Ok(bytes)
}

/// A pipe cannot be waited for, so this looks again and again, ever more rarely.
pub(crate) fn wait_readable(file: &File, timeout: Duration) -> bool {
    // A pipe holds little, and a busy writer has filled it again long before the shortest sleep is over.
    const EAGER_TIME: Duration = Duration::from_micros(500);
    let began = Instant::now();
    loop {
        if !matches!(ready_bytes(file), Ok(0)) {
            return true;
        }
        match began.elapsed() {
            waited if waited >= timeout => return false,
            waited if waited >= EAGER_TIME => thread::sleep(waited / 4),
            _ => thread::yield_now(),
        }
    }
}

#[test]
fn a_named_pipe_ends_when_its_server_disconnects_and_not_at_an_empty_write() {
    use std::os::windows::io::{HandleOrInvalid, OwnedHandle};

    use windows_sys::Win32::{
        Storage::FileSystem::PIPE_ACCESS_OUTBOUND,
        System::Pipes::{CreateNamedPipeW, DisconnectNamedPipe, PIPE_TYPE_BYTE},
    };

    let name = format!(r"\\.\pipe\gigalife-test-{}", std::process::id());
    let wide_name: Vec<u16> = name.encode_utf16().chain([0]).collect();
    // SAFETY: the name ends in a zero, and nothing else owns the new handle.
    let server = unsafe {
        HandleOrInvalid::from_raw_handle(CreateNamedPipeW(
            wide_name.as_ptr(),
            PIPE_ACCESS_OUTBOUND,
            PIPE_TYPE_BYTE,
            1,
            4096,
            4096,
            0,
            null_mut(),
        ))
    };
    let mut server = File::from(OwnedHandle::try_from(server).unwrap());
    let client = File::open(name).unwrap();
    let read = || loop {
        match read_stream(&client, &mut [0; 9]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => break result.unwrap(),
        }
    };
    assert_eq!(server.write(b"").unwrap(), 0);
    server.write_all(b"3 2 2").unwrap();
    assert_eq!(read(), 5);
    // SAFETY: the handle is open.
    checked(unsafe { DisconnectNamedPipe(server.as_raw_handle()) }).unwrap();
    assert_eq!(read(), 0);
}
