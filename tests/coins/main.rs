//! `gigalife coins`, as a user runs it.

mod commands;
mod reading;
mod writing;

use assert_cmd::Command;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/coins/cases");

/// What a run left behind.
#[derive(Debug)]
struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

/// Runs `gigalife coins` with `args`, in the folder of the cases.
fn coins(args: &[&str], stdin: impl Into<Vec<u8>>) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gigalife"));
    let output = command.current_dir(CASES).arg("coins").args(args).write_stdin(stdin).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ran { status: output.status.code().unwrap(), stdout, stderr }
}

/// Runs `gigalife coins solve` with `flags`, which are split at spaces.
fn solve(flags: &str, stdin: impl Into<Vec<u8>>) -> Ran {
    coins(&["solve"].into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>(), stdin)
}

impl Ran {
    /// The output of a run that had nothing to complain of.
    #[track_caller]
    fn clean(self) -> String {
        assert!(self.status == 0 && self.stderr.is_empty(), "{self:?}");
        self.stdout
    }

    #[track_caller]
    fn fails(&self, status: i32, cause: &str) {
        let error = self.stderr.lines().find(|line| line.starts_with("error: "));
        assert!(
            self.status == status && error.is_some_and(|error| error.contains(cause)),
            "{cause}: {self:?}"
        );
    }

    /// The results without header and indexes, with a space between them.
    fn rows(&self) -> String {
        self.stdout.lines().skip(1).map(|row| row.split_once(',').unwrap().1).collect::<Vec<_>>().join(" ")
    }
}
