//! Command lines in `sh`, and real signals.

pub use std::os::unix::fs::symlink;
use std::{
    path::Path,
    process::{Child, Command, ExitStatus, Output, Stdio},
};

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process};

use super::{Ended, Folder, PROGRAM, PROJECT, Running};

pub const NULL_DEVICE: &str = "/dev/null";
const ERRAND: &str = "GIGALIFE_TEST_ERRAND";

fn shell(folder: &Path, line: &str) -> Command {
    let path =
        format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
    // The tests themselves may run with signals ignored, which their commands would inherit.
    let mut command = Command::new("env");
    command.args(["--default-signal=INT,TERM,HUP", "sh", "-ec", line]).current_dir(folder);
    command.env("PATH", path).env("PROJECT", PROJECT);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn command(folder: &Path, command: &str) -> Command {
    shell(folder, &format!("exec {command}"))
}

pub fn run(folder: &Path, line: &str) -> Output {
    shell(folder, line).output().unwrap()
}

pub fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

pub fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code()
}

/// What this process is to do, if [`Folder::in_new_process`] has started it.
pub fn errand() -> Option<String> {
    std::env::var(ERRAND).ok()
}

impl Folder {
    /// Runs the test with the full name `test` in a process of its own, where [`errand`] returns `errand`.
    pub fn in_new_process(&self, test: &str, errand: &str) -> Ended {
        self.in_new_process_under("", test, errand)
    }

    /// The same under a command such as `strace`.
    pub fn in_new_process_under(&self, command: &str, test: &str, errand: &str) -> Ended {
        let line =
            format!("ulimit -c 0; exec {command} \"$TESTS\" --exact {test} --include-ignored --nocapture");
        let mut command = shell(self.0.path(), &line);
        command.env("TESTS", std::env::current_exe().unwrap()).env(ERRAND, errand);
        Running::of(&line, command).wait()
    }
}
