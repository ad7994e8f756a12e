//! `OUT.checkpoint`: what a sweep needs beside its rows to go on. It is one JSON object.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{job::Sweep, stats::SavedStats};
use crate::{
    Error, Message, Result, Setting,
    life::objects::census::Count,
    runtime::{
        context::Context,
        io::{self, Input, Output},
        message::message,
        paths,
    },
};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct SweepCheckpoint {
    gigalife_sweep: u32,
    /// What the rows do not show of how they were made.
    edges: String,
    until_settled: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    noise_seed: Option<u64>,
    /// The objects of so many runs, from the first on.
    pub counted_runs: u64,
    pub objects: Vec<(String, Count)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stats: Option<SavedStats>,
}

impl SweepCheckpoint {
    pub fn path_for(output: &Path) -> PathBuf {
        paths::with_suffix(output, ".checkpoint")
    }

    pub fn new(
        sweep: &Sweep,
        counted_runs: u64,
        objects: Vec<(String, Count)>,
        stats: Option<SavedStats>,
    ) -> Self {
        Self {
            gigalife_sweep: VERSION,
            edges: sweep.edges.to_string(),
            until_settled: sweep.until_settled,
            noise_seed: noise_seed_of(sweep),
            counted_runs,
            objects,
            stats,
        }
    }

    /// The checkpoint at `path`, if there is one. It must be of this sweep.
    pub fn load(path: &Path, sweep: &Sweep, cx: &Context) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let mut input = Input::open(path, cx)?;
        let _lease = cx.memory.lease(3 * input.fetched().1.unwrap_or(0), "the checkpoint of a sweep")?;
        let mut bytes = vec![];
        input.read_to_end(&mut bytes).map_err(|cause| input.error(cause))?;
        let is_own = |saved: &Self| {
            saved.gigalife_sweep == VERSION
                && saved.edges == sweep.edges.to_string()
                && saved.until_settled == sweep.until_settled
                && saved.noise_seed == noise_seed_of(sweep)
        };
        let saved = serde_json::from_slice(&bytes).ok().filter(is_own).ok_or_else(|| {
            Error::input(message!(
                path.display(),
                " is damaged, or is of a sweep with other ",
                Message::any_of([Setting::Edges, Setting::UntilSettled, Setting::NoiseSeed])
            ))
        })?;
        Ok(Some(saved))
    }

    pub fn save(&self, path: &Path, cx: &Context) -> Result<()> {
        let mut output = Output::create(path, cx)?;
        serde_json::to_writer(&mut output, self).map_err(|cause| output.error(cause.into()))?;
        output.commit()
    }

    pub fn remove(path: &Path, cx: &Context) -> Result<()> {
        if path.exists() { io::remove(path, cx) } else { Ok(()) }
    }
}

/// A seed that no run uses makes no difference.
fn noise_seed_of(sweep: &Sweep) -> Option<u64> {
    sweep.noise_seed.filter(|_| sweep.has_chance())
}
