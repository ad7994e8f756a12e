//! A folder to run command lines in, with `gigalife` on the path.
//!
//! On Unix the lines go to `sh`. On Windows `script` runs them, and a test that needs more than that says so.

#[cfg(windows)]
mod script;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Output},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

#[cfg(unix)]
use self::unix as system;
#[cfg(windows)]
use self::windows as system;
pub use system::{NULL_DEVICE, Signal, symlink};
#[cfg(unix)]
pub use unix::errand;
#[cfg(windows)]
pub use windows::signal as send_signal;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_gigalife");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Ended {
    line: String,
    /// `None` after a signal that the process did not handle.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// A command that runs in the background. It is killed if the test ends first.
pub struct Running(Option<Child>, String);

/// Seeded random choices (SplitMix64).
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, end: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits ^ bits >> 31) % end
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize].clone()
    }
}

/// Runs the program itself in `folder`, with no shell.
pub fn call_in(folder: impl AsRef<Path>, arguments: &[&str], stdin: impl Into<Vec<u8>>) -> Ended {
    let mut command = assert_cmd::Command::new(PROGRAM);
    command.args(arguments).current_dir(folder).write_stdin(stdin);
    Ended::of(&arguments.join(" "), command.output().unwrap())
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    #[track_caller]
    pub fn assert_same(&self, one: &str, other: &str) {
        assert!(self.read(one) == self.read(other), "{one} and {other} differ");
    }

    /// The names of its files, sorted, with spaces between.
    pub fn names(&self) -> String {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names.join(" ")
    }

    /// Starts one command, which signals then reach directly.
    pub fn start(&self, command: &str) -> Running {
        Running::of(command, system::command(self.0.path(), command))
    }

    pub fn attempt(&self, line: &str) -> Ended {
        Ended::of(line, system::run(self.0.path(), line))
    }

    /// The standard output of a line, which must succeed without a warning.
    #[track_caller]
    pub fn bytes(&self, line: &str) -> Vec<u8> {
        self.attempt(line).clean()
    }

    /// Runs the program itself, with `arguments` split at spaces and no shell to expand them.
    pub fn call(&self, arguments: &str, stdin: &[u8]) -> Ended {
        call_in(self.0.path(), &arguments.split(' ').collect::<Vec<_>>(), stdin)
    }

    /// The text that a clean [`Self::call`] prints.
    #[track_caller]
    pub fn gigalife(&self, arguments: &str) -> String {
        String::from_utf8(self.call(arguments, b"").clean()).unwrap()
    }

    /// The call must fail with `status` and an error that holds `words`, and leave no file.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, status: i32, words: &str) {
        let before = self.names();
        self.call(arguments, b"").assert_failed(status, words);
        assert_eq!(self.names(), before);
    }

    /// [`Self::bytes`] as text.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        String::from_utf8(self.bytes(line)).unwrap()
    }

    #[track_caller]
    pub fn summary(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// The line must end with `status`, and an error that holds `words`.
    #[track_caller]
    pub fn fails(&self, status: i32, words: &str, line: &str) {
        self.attempt(line).assert_failed(status, words);
    }

    pub fn wait_until(&self, is_ready: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !is_ready(self) {
            assert!(began.elapsed() < Duration::from_secs(120), "waited in vain, with {}", self.names());
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Ended {
    fn of(line: &str, output: Output) -> Self {
        let stderr = String::from_utf8_lossy(&output.stderr).into();
        Self {
            line: line.to_owned(),
            status: system::exit_code(output.status),
            stdout: output.stdout,
            stderr,
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into()
    }

    /// The standard output as text. The command must have succeeded with nothing at all on stderr.
    #[track_caller]
    pub fn silent(self) -> String {
        assert!(self.status == Some(0) && self.stderr.is_empty(), "{self:?}");
        self.text()
    }

    /// The command must have ended with `status`, and its first error must hold `cause`.
    #[track_caller]
    pub fn assert_first_error(&self, status: i32, cause: &str) {
        let error = self.stderr.lines().find(|line| line.starts_with("error: "));
        assert!(
            self.status == Some(status) && error.is_some_and(|error| error.contains(cause)),
            "{cause}: {self:?}"
        );
    }

    /// The standard output. The command must have succeeded without a warning.
    #[track_caller]
    pub fn clean(self) -> Vec<u8> {
        let is_clean = !self.stderr.contains("warning:") && !self.stderr.contains("error:");
        assert!(
            self.status == Some(0) && is_clean,
            "{}: status {:?}: {}",
            self.line,
            self.status,
            self.stderr
        );
        self.stdout
    }

    #[track_caller]
    pub fn assert_failed(&self, status: i32, words: &str) {
        let is_named =
            self.stderr.lines().any(|line| line.starts_with("error: ")) && self.stderr.contains(words);
        assert!(
            self.status == Some(status) && is_named,
            "expected {status} and {words:?}, got {:?}: {}",
            self.status,
            self.stderr
        );
    }
}

impl Running {
    fn of(line: &str, mut command: Command) -> Self {
        Self(Some(command.spawn().unwrap()), line.to_owned())
    }

    #[cfg(unix)]
    pub fn id(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    pub fn signal(&self, signal: Signal) {
        system::signal(self.0.as_ref().unwrap(), signal);
    }

    pub fn wait(mut self) -> Ended {
        Ended::of(&self.1, self.0.take().unwrap().wait_with_output().unwrap())
    }

    pub fn stop(self, signal: Signal) -> Ended {
        self.signal(signal);
        self.wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = (child.kill(), child.wait());
        }
    }
}
