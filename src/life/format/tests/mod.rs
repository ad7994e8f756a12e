//! Tests of all formats together, and what they share.

mod advice;
mod examples;
mod foreign;
mod mutations;
mod people;
mod quick_paths;
mod round_trips;

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use super::*;
use crate::{
    Monitor, Resources,
    life::{
        format::sink::Sink,
        model::{
            board::Occupancy,
            cells::{Pattern, Run},
            runs,
            source::Cells,
        },
    },
    runtime::{io::Output, memory::Budget, splitmix::split_mix},
};

/// The y and x of live cells.
type Live = BTreeSet<(i64, i64)>;

const EXTENSIONS: [&str; 11] =
    ["pbm", "pgm", "npy", "json", "txt", "csv", "tsv", "rle", "cells", "lif", "mc"];

struct Dice(u64, u64);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(seed, 0)
    }

    fn next(&mut self) -> u64 {
        self.1 += 1;
        split_mix(self.0, self.1)
    }

    fn below(&mut self, end: usize) -> usize {
        (self.next() % end as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

#[derive(Default)]
struct Warnings(Mutex<Vec<String>>);

impl Monitor for Warnings {
    fn warning(&self, message: &str) {
        self.0.lock().unwrap().push(message.into());
    }
}

/// A board, read to its end.
#[derive(Debug, Clone, PartialEq)]
struct ReadBoard {
    meta: Meta,
    size: Option<Size>,
    runs: Vec<Run>,
}

impl ReadBoard {
    fn live(&self) -> Live {
        self.runs.iter().flat_map(|run| (0..run.len as i64).map(|at| (run.y, run.x + at))).collect()
    }

    /// A bounded board's rows, or the plane's corner and the rows of its bounding box: `1,-2 .o/o.`.
    fn picture(&self) -> String {
        let live = self.live();
        let bounds = occupancy_of(&self.runs).bounds().unwrap_or(crate::life::Rect::new(0, 0, 0, 0));
        let (x, y, size) = self.size.map_or((bounds.x, bounds.y, bounds.size()), |size| (0, 0, size));
        let row =
            |y| (x..x + size.width as i64).map(|x| if live.contains(&(y, x)) { 'o' } else { '.' }).collect();
        let rows = (y..y + size.height as i64).map(row).collect::<Vec<String>>().join("/");
        if self.size.is_some() { rows } else { format!("{x},{y} {rows}") }
    }
}

fn occupancy_of(runs: &[Run]) -> Occupancy {
    let mut occupancy = Occupancy::default();
    runs.iter()
        .for_each(|run| occupancy.merge(Occupancy::of(run.len, run.x..runs::end_of(run), run.y..run.y + 1)));
    occupancy
}

/// `cells` come in order.
fn runs_of(cells: impl IntoIterator<Item = (i64, i64)>) -> Vec<Run> {
    let mut runs: Vec<Run> = vec![];
    for (y, x) in cells {
        match runs.last_mut() {
            Some(run) if (run.y, runs::end_of(run)) == (y, x) => run.len += 1,
            _ => runs.push(Run { y, x, len: 1 }),
        }
    }
    runs
}

fn runs_in_rows(size: Size, rows: &[u8]) -> Vec<Run> {
    let row_bits = 8 * size.row_bytes() as usize;
    let live = (0..8 * rows.len()).filter(|bit| rows[bit / 8] >> (7 - bit % 8) & 1 == 1);
    runs_of(live.map(|bit| ((bit / row_bits) as i64, (bit % row_bits) as i64)))
}

struct Bench {
    cx: Context,
    warnings: Arc<Warnings>,
    folder: tempfile::TempDir,
}

impl Bench {
    fn new(memory_bytes: u64) -> Self {
        let warnings = Arc::<Warnings>::default();
        let resources = Resources { threads: 2, monitor: Some(warnings.clone()), ..Resources::default() };
        let mut cx = Context::new(&resources, None).unwrap();
        cx.memory = Budget::exactly(memory_bytes);
        Self { cx, warnings, folder: tempfile::tempdir().unwrap() }
    }

    fn take_warnings(&self) -> String {
        std::mem::take(&mut *self.warnings.0.lock().unwrap()).join("\n")
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// As from a pipe.
    fn open_bytes(&self, bytes: &[u8], overrides: &Overrides) -> Result<(Board<'static>, Format)> {
        let input = Input::from_reader("in".into(), std::io::Cursor::new(bytes.to_vec()), &self.cx);
        open(input, overrides, &self.cx)
    }

    fn open_file(&self, name: &str, overrides: &Overrides) -> Result<(Board<'static>, Format)> {
        open(Input::open(&self.path(name), &self.cx)?, overrides, &self.cx)
    }

    fn read(&self, bytes: &[u8], overrides: &Overrides) -> Result<ReadBoard> {
        self.see(self.open_bytes(bytes, overrides)?.0)
    }

    /// Reads a board in uneven blocks, and checks what the traits promise.
    fn see(&self, board: Board) -> Result<ReadBoard> {
        let (size, runs) = match board.cells {
            Cells::Bounded(size, source) => {
                let (mut reader, mut rows) = (source.in_order(size), vec![0x55; size.bytes() as usize]);
                let (first, rest) = rows.split_at_mut((size.height.min(1) * size.row_bytes()) as usize);
                for block in [first].into_iter().chain(rest.chunks_mut(37 * size.row_bytes().max(1) as usize))
                {
                    reader.read(block)?;
                }
                reader.finish()?;
                let runs = runs_in_rows(size, &rows);
                assert!(runs.iter().all(|run| run.x as u64 + run.len <= size.width), "a pad bit is set");
                (Some(size), runs)
            }
            Cells::Plane(pattern) => {
                let mut all = vec![];
                runs::pour(&mut *pattern.runs(&self.cx)?, &self.cx, |runs| {
                    all.extend_from_slice(runs);
                    Ok(())
                })?;
                assert!(all.windows(2).all(|two| (two[0].y, runs::end_of(&two[0])) < (two[1].y, two[1].x)));
                assert!(all.iter().all(|run| run.len > 0));
                assert_eq!(pattern.occupancy(&self.cx)?, occupancy_of(&all));
                (None, all)
            }
        };
        Ok(ReadBoard { meta: board.meta, size, runs })
    }

    fn output(&self, name: &str) -> (Output, Format) {
        (Output::create(&self.path(name), &self.cx).unwrap(), Format::of_name(Path::new(name)).unwrap())
    }

    /// Where the sink allows it, the last rows go first.
    fn write_rows(&self, name: &str, meta: &Meta, size: Size, rows: &[u8]) -> Vec<u8> {
        let (output, format) = self.output(name);
        let mut sink = create(output, format, meta, size, &self.cx).unwrap();
        // As an engine does.
        let _rest = self.cx.memory.lease(self.cx.memory.available(), "the engine").unwrap();
        let blocks = rows.chunks(5 * size.row_bytes().max(1) as usize);
        match &mut sink {
            Sink::Anywhere(sink) => {
                blocks.enumerate().rev().for_each(|(at, rows)| sink.write(5 * at as u64, rows).unwrap())
            }
            Sink::InOrder(writer) => blocks.for_each(|rows| writer.write(rows).unwrap()),
        }
        sink.commit().unwrap();
        std::fs::read(self.path(name)).unwrap()
    }

    fn pattern(&self, runs: &[Run]) -> impl Pattern + use<> {
        let mut store = runs::RunPacker::new(&self.cx).unwrap();
        store.extend(runs).unwrap();
        store.finish("runs").unwrap()
    }

    fn write_runs(&self, name: &str, meta: &Meta, runs: &[Run]) -> Result<Vec<u8>> {
        let (output, format) = self.output(name);
        write_plane(output, format, meta, &self.pattern(runs), &self.cx)?;
        Ok(std::fs::read(self.path(name)).unwrap())
    }
}

/// Overrides from words such as `size=3x3 edges=torus`.
fn flags(words: &str) -> Overrides {
    let mut overrides = Overrides::default();
    for word in words.split_whitespace() {
        match word.split_once('=').unwrap_or((word, "")) {
            ("from", name) => overrides.from = Some(name.parse().unwrap()),
            ("rule", rule) => overrides.rule = Some(rule.into()),
            ("edges", edges) => overrides.edges = Some(edges.parse().unwrap()),
            ("size", size) => {
                let (width, height) = size.split_once('x').unwrap();
                overrides.size = Some(Size::new(width.parse().unwrap(), height.parse().unwrap()));
            }
            ("alive", symbol) => overrides.alive = Some(symbol.parse().unwrap()),
            ("at", place) => {
                let (x, y) = place.split_once(',').unwrap();
                overrides.at = Some((x.parse().unwrap(), y.parse().unwrap()));
            }
            ("ignore-checksum", _) => overrides.checksums = Checksums::Ignored,
            _ => panic!("unknown flag {word}"),
        }
    }
    overrides
}
