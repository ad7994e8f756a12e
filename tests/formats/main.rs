//! Board formats through the program: by itself, and against Golly, netpbm and NumPy.

mod classics;
mod commands;
mod golly;
mod others;

use std::process::Output;

use assert_cmd::Command;
use serde_json::Value;

/// A folder to run programs in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn spawn<'a>(&self, program: &str, arguments: impl IntoIterator<Item = &'a str>, stdin: &[u8]) -> Output {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path()).write_stdin(stdin);
        command.output().unwrap_or_else(|error| panic!("{program}: {error}"))
    }

    fn attempt(&self, arguments: &str, stdin: &[u8]) -> Output {
        self.spawn(env!("CARGO_BIN_EXE_gigalife"), arguments.split(' '), stdin)
    }

    /// The standard output of a gigalife command, which must succeed without a warning.
    fn pipe(&self, arguments: &str, stdin: &[u8]) -> Vec<u8> {
        let output = self.attempt(arguments, stdin);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !stderr.contains("warning:"), "{arguments}: {stderr}");
        output.stdout
    }

    fn text(&self, arguments: &str) -> String {
        String::from_utf8(self.pipe(arguments, b"")).unwrap()
    }

    fn summary(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    /// The standard output of a shell command, which must succeed.
    fn shell(&self, line: &str) -> String {
        let output = self.spawn("sh", ["-c", line], b"");
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}
