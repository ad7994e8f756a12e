//! Prints a board's summary, for people or as JSON.

use std::{
    fmt::Write as _,
    io::{self, Write},
    path::Path,
    time::Duration,
};

use gigalife::life::Summary;
use indicatif::HumanCount;
use serde_json::{Value, json};

use crate::console::short;

pub struct Report<'a> {
    pub summary: &'a Summary,
    /// How long a run took.
    pub time: Option<Duration>,
    pub looked_for_period: bool,
}

/// Whether writing to `path` writes to standard output.
pub fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

impl Report<'_> {
    pub fn print(&self, as_json: bool, on_stderr: bool) -> io::Result<()> {
        let text = if as_json { self.json() } else { self.text() };
        if on_stderr {
            io::stderr().write_all(text.as_bytes()).or(Ok(()))
        } else {
            io::stdout().write_all(text.as_bytes())
        }
    }

    fn rate(&self, time: Duration) -> f64 {
        self.summary.cell_updates / time.as_secs_f64().max(1e-9)
    }

    fn json(&self) -> String {
        let summary = self.summary;
        let bounds = summary.bounds.map(|rect| {
            format!(r#"{{"x":{},"y":{},"width":{},"height":{}}}"#, rect.x, rect.y, rect.width, rect.height)
        });
        let field = |key: &str, value: Value| format!("\"{key}\":{value}");
        let mut fields = vec![
            field("generation", json!(summary.generation)),
            field("population", json!(summary.population)),
            field("width", json!(summary.size.map(|size| size.width))),
            field("height", json!(summary.size.map(|size| size.height))),
            field("rule", json!(summary.rule.to_string())),
            field("edges", json!(summary.edges.to_string())),
            format!("\"bounds\":{}", bounds.as_deref().unwrap_or("null")),
        ];
        if let Some(time) = self.time {
            fields.extend([
                field("seconds", json!(time.as_secs_f64())),
                field("cell_updates_per_second", json!(self.rate(time).round())),
            ]);
        }
        if self.looked_for_period {
            fields.extend([
                field("period", json!(summary.period)),
                field("stable_from", json!(summary.stable_from)),
            ]);
        }
        if summary.seed.is_some() {
            fields.extend([field("seed", json!(summary.seed)), field("density", json!(summary.density))]);
        }
        format!("{{{}}}\n", fields.join(","))
    }

    fn text(&self) -> String {
        let summary = self.summary;
        let mut text = summary.sketch.clone().unwrap_or_default();
        let mut line = |key: &str, value: String| _ = writeln!(text, "{key:<11} {value}");
        line("generation", HumanCount(summary.generation).to_string());
        line("population", HumanCount(summary.population).to_string());
        line(
            "board",
            summary
                .size
                .map_or("the infinite plane".into(), |size| format!("{size}, {} edges", summary.edges)),
        );
        line("rule", summary.rule.to_string());
        line(
            "bounds",
            summary.bounds.map_or("none".into(), |rect| {
                format!("{}x{} at {},{}", rect.width, rect.height, rect.x, rect.y)
            }),
        );
        if let Some((seed, density)) = summary.seed.zip(summary.density) {
            line("soup", format!("seed {seed}, density {density}"));
        }
        if self.looked_for_period {
            let found = summary.period.zip(summary.stable_from);
            line(
                "period",
                found.map_or("none found".into(), |(period, from)| {
                    format!("{period}, from generation {}", HumanCount(from))
                }),
            );
        }
        if let Some(time) = self.time {
            line("time", format!("{:.3} s, {} cell updates/s", time.as_secs_f64(), short(self.rate(time))));
        }
        text
    }
}
