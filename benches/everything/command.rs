//! Jobs that are lines of the shell, timed as whole processes.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::{
    floor::{Floors, Work},
    python::Python,
    scale::Scale,
    timing::{PeerTiming, Timing, best_seconds_after},
};

/// The name of an input file, and the line that makes it.
pub type Recipe = (String, String);

pub fn recipe(file: impl Into<String>, line: impl Into<String>) -> Recipe {
    (file.into(), line.into())
}

/// A folder in which lines run. The inputs that a line names are made when they are first needed. The names of its
/// outputs start with `out`.
pub struct Shell<'a> {
    pub folder: &'a Path,
    recipes: Vec<Recipe>,
}

impl<'a> Shell<'a> {
    pub fn new(folder: &'a Path, recipes: Vec<Recipe>) -> Self {
        Self { folder, recipes }
    }

    pub fn input(&self, file: &str) -> PathBuf {
        let path = self.folder.join(file);
        if !path.exists() {
            let (_, line) = self.recipes.iter().find(|(name, _)| name == file).unwrap();
            for needed in self.inputs_named(line).filter(|needed| *needed != file) {
                self.input(needed);
            }
            self.run(&format!("{line} && sync {file}"));
        }
        path
    }

    fn inputs_named<'b>(&'b self, line: &'b str) -> impl Iterator<Item = &'b str> {
        line.split_whitespace().filter(|word| self.recipes.iter().any(|(name, _)| name == word))
    }

    fn run(&self, line: &str) {
        self.run_under(Command::new("sh"), line);
    }

    fn run_under(&self, mut shell: Command, line: &str) {
        let program = env::var("GIGALIFE_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_gigalife").into());
        let programs = Path::new(&program).parent().unwrap();
        shell.args(["-c", line]).current_dir(self.folder).stdout(Stdio::null());
        shell.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()));
        shell.env("PROJECT", env!("CARGO_MANIFEST_DIR"));
        let ended = shell.output().unwrap();
        assert!(ended.status.success(), "{line}: {}", String::from_utf8_lossy(&ended.stderr));
    }

    fn peak_kib(&self, line: &str) -> u64 {
        let mut gnu_time = Command::new("time");
        gnu_time.args(["-f", "%M", "-o", "peak", "sh"]);
        self.remove_outputs();
        self.run_under(gnu_time, line);
        fs::read_to_string(self.folder.join("peak")).unwrap().trim().parse().unwrap()
    }

    fn seconds(&self, line: &str) -> f64 {
        best_seconds_after(|| self.remove_outputs(), |()| self.run(line))
    }

    pub fn outputs(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.folder).unwrap().map(Result::unwrap);
        let outputs = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("out"));
        outputs.map(|entry| entry.path()).collect()
    }

    pub fn remove_outputs(&self) {
        self.outputs().iter().for_each(|path| fs::remove_file(path).unwrap());
    }
}

enum Peer {
    /// A line of the shell, whose first word names it.
    Program(String),
    /// A function of `peers.py`, which gets the job's first input.
    Python(&'static str),
}

pub struct CommandJob {
    pub name: String,
    line: String,
    /// `None` where only a peer says what the job should cost.
    floor_cell_updates: Option<u64>,
    peer: Option<Peer>,
}

/// A job whose floor is to start, to read its inputs and to write its outputs.
pub fn job(name: impl Into<String>, line: impl Into<String>) -> CommandJob {
    CommandJob { name: name.into(), line: line.into(), floor_cell_updates: Some(0), peer: None }
}

impl CommandJob {
    /// Adds so many cell updates to the floor.
    pub fn computing(self, cell_updates: u64) -> Self {
        Self { floor_cell_updates: Some(cell_updates), ..self }
    }

    /// Makes each cell update of the floor count so many `times`.
    pub fn costlier(self, times: u64) -> Self {
        Self { floor_cell_updates: self.floor_cell_updates.map(|updates| times * updates), ..self }
    }

    /// Puts another program in place of the floor.
    pub fn beside(self, line: impl Into<String>) -> Self {
        Self { floor_cell_updates: None, peer: Some(Peer::Program(line.into())), ..self }
    }

    /// Puts a function of `peers.py` in place of the floor.
    pub fn beside_python(self, function: &'static str) -> Self {
        Self { floor_cell_updates: None, peer: Some(Peer::Python(function)), ..self }
    }

    pub fn time(&self, scale: Scale, shell: &Shell, floors: &Floors, python: &mut Python) -> Timing {
        let inputs: Vec<_> = shell.inputs_named(&self.line).map(|file| shell.input(file)).collect();
        let peak_kib = (scale != Scale::Small).then(|| shell.peak_kib(&self.line));
        let mut timing = Timing { seconds: shell.seconds(&self.line), peak_kib, ..Timing::default() };
        if scale == Scale::Tenth {
            return timing;
        }
        timing.floor_seconds = self.floor_cell_updates.map(|cell_updates| {
            let (files_read, files_written) = (inputs.clone(), shell.outputs());
            let work = Work { cell_updates, files_read, files_written, ..Work::default() };
            floors.start_seconds + floors.seconds_of(&work, shell.folder)
        });
        timing.peer = self.peer.as_ref().map(|peer| match peer {
            Peer::Program(line) => {
                shell.inputs_named(line).for_each(|file| drop(shell.input(file)));
                PeerTiming { name: line.split(' ').next().unwrap().into(), seconds: shell.seconds(line) }
            }
            Peer::Python(function) => {
                let peer = python.time_peer(function, &inputs[0]);
                PeerTiming { seconds: python.start_seconds + peer.seconds, ..peer }
            }
        });
        timing
    }
}
