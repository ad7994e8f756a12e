//! A census that runs on a thread of its own, while the page asks how far it has come. There is one at a time.

use std::{
    sync::{
        Arc, Mutex, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use gigalife::{
    Message, Monitor, Progress, Resources,
    life::{BoardInput, Census, ObjectKind, Simulation, ViewedBoard},
};
use serde_json::{Value, json};

use super::session::{fraction_of, locked};
use crate::wording::with_flags;

/// The page lists at most so many kinds, the commonest.
const MOST_KINDS: usize = 5000;
/// Larger objects get no small picture.
const MOST_DRAWN_CELLS: usize = 200;

#[derive(Default)]
pub struct CensusRunner(Mutex<Option<Started>>);

struct Started {
    board: Weak<ViewedBoard>,
    generation: u64,
    reports: Arc<Reports>,
    thread: JoinHandle<()>,
}

#[derive(Default)]
struct Reports {
    progress: Mutex<Option<f64>>,
    warning: Mutex<Option<String>>,
    outcome: Mutex<Option<Result<Census, String>>>,
    is_stopped: AtomicBool,
}

impl CensusRunner {
    /// Starts the census of this board and generation, unless it is the last one started, and reports on it.
    pub fn poll(&self, board: &Arc<ViewedBoard>, generation: u64) -> Result<Value, String> {
        let mut current = locked(&self.0);
        let is_other = |started: &mut Started| {
            started.board.as_ptr() != Arc::as_ptr(board) || started.generation != generation
        };
        if let Some(other) = current.take_if(is_other) {
            other.stop();
        }
        let started = match current.take() {
            Some(started) => started,
            None => Started::new(board, generation)?,
        };
        let Started { reports, thread, .. } = current.insert(started);
        let has_ended = thread.is_finished();
        match &*locked(&reports.outcome) {
            None if has_ended => Err("the census has met a bug in gigalife".into()),
            None => Ok(json!({ "progress": *locked(&reports.progress), "kinds": null })),
            Some(Err(reason)) => Err(reason.clone()),
            Some(Ok(Census { kinds, .. })) => Ok(json!({
                "kinds": kinds.iter().take(MOST_KINDS).map(kind_json).collect::<Value>(),
                "kindCount": kinds.len(),
                "objectCount": kinds.iter().map(|kind| kind.count).sum::<u64>(),
                "warning": *locked(&reports.warning),
            })),
        }
    }

    pub fn stop(&self) {
        if let Some(started) = locked(&self.0).take() {
            started.stop();
        }
    }
}

impl Started {
    fn new(board: &Arc<ViewedBoard>, generation: u64) -> Result<Self, String> {
        let reports = Arc::new(Reports::default());
        let (own_board, own_reports) = (board.clone(), reports.clone());
        let thread = thread::Builder::new().spawn(move || {
            let census = own_board.census(generation, Some(own_reports.clone()));
            *locked(&own_reports.outcome) = Some(census.map_err(|error| with_flags(&error.message())));
        });
        let thread = thread.map_err(|cause| format!("cannot start a thread: {cause}"))?;
        Ok(Self { board: Arc::downgrade(board), generation, reports, thread })
    }

    /// Returns once its memory is free for the next.
    fn stop(self) {
        self.reports.is_stopped.store(true, Ordering::Relaxed);
        _ = self.thread.join();
    }
}

impl Monitor for Reports {
    fn progress(&self, progress: Progress) {
        *locked(&self.progress) = fraction_of(progress);
    }

    fn warning_message(&self, message: &Message) {
        *locked(&self.warning) = Some(with_flags(message));
    }

    fn stop_requested(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }
}

fn kind_json(ObjectKind { apgcode, name, period, count, first_at: (x, y), .. }: &ObjectKind) -> Value {
    let cells = Simulation::open(&BoardInput::pattern(apgcode), &Resources::default())
        .and_then(|mut object| object.live_cells())
        .ok()
        .filter(|cells| cells.len() <= MOST_DRAWN_CELLS);
    json!({
        "apgcode": apgcode,
        "name": name,
        "period": period,
        "count": count,
        "firstAt": [x.to_string(), y.to_string()],
        "cells": cells,
    })
}
