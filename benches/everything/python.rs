//! An interpreter that times the package's calls and the peers, as `benches/timing_server.py` describes.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    floor::{Floors, Work},
    scale::Scale,
    timing::{PeerTiming, Timing, best_seconds},
};

/// A call of Python counts as costing this much, however little it does: about three calls of NumPy.
const CALL_SECONDS: f64 = 5e-6;

pub struct Python {
    process: Child,
    answers: BufReader<ChildStdout>,
    /// What a bare interpreter takes to start. Imports and numba's compilation are not held against a peer.
    pub start_seconds: f64,
}

#[derive(Deserialize)]
struct CallTimes {
    seconds: f64,
    floor: Option<Work>,
    peer: Option<(String, f64)>,
}

impl Python {
    pub fn start() -> Self {
        let start_seconds = best_seconds(|| {
            Command::new("python3").args(["-S", "-c", "pass"]).status().unwrap();
        });
        let mut command = Command::new("python3");
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/timing_server.py"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        Self { process, answers, start_seconds }
    }

    fn ask<T: DeserializeOwned>(&mut self, request: Value) -> T {
        writeln!(self.process.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).expect("Python should answer; docs/benchmark.md lists what it needs")
    }

    pub fn call_names(&mut self) -> Vec<String> {
        self.ask(json!({}))
    }

    pub fn time_call(&mut self, name: &str, scale: Scale, floors: &Floors, folder: &Path) -> Timing {
        let times: CallTimes = self.ask(json!({"call": name, "scale": scale.to_string(), "folder": folder}));
        Timing {
            seconds: times.seconds,
            peak_kib: None,
            floor_seconds: times.floor.map(|work| CALL_SECONDS + floors.seconds_of(&work, folder)),
            peer: times.peer.map(|(name, seconds)| PeerTiming { name, seconds }),
        }
    }

    pub fn time_peer(&mut self, function: &str, input: &Path) -> PeerTiming {
        let seconds: f64 = self.ask(json!({"peer": function, "input": input}));
        let library = function.split('_').next().unwrap();
        PeerTiming { name: library.into(), seconds }
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // This closes its input, at which it ends.
        _ = self.process.wait();
    }
}
