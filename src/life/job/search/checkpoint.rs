//! `OUT.checkpoint`: how far a search has come, and its census so far. It is one JSON object.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{job::Search, soups::Position, tally::Tally};
use crate::{
    Error, Result,
    life::model::rule::Rule,
    runtime::{
        context::Context,
        io::{Input, Output},
        paths,
    },
};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct SearchCheckpoint {
    gigalife_search: u32,
    /// Which soups they are. A search of patterns has no root.
    root: Option<String>,
    symmetry: String,
    rule: String,
    first: u64,
    /// The soups before this are counted.
    #[serde(flatten)]
    pub position: Position,
    pub kinds: Tally,
    /// The CRC-64/NVME of this object without spaces, and with 0 here.
    checksum: u64,
}

impl SearchCheckpoint {
    pub fn path_for(output: &Path) -> PathBuf {
        paths::with_suffix(output, ".checkpoint")
    }

    /// That of a search which has counted nothing.
    pub fn new(search: &Search, rule: Rule) -> Self {
        Self {
            gigalife_search: VERSION,
            root: search.patterns.is_none().then(|| search.root.clone()),
            symmetry: search.symmetry.to_string(),
            rule: rule.to_string(),
            first: search.first,
            position: Position { next: search.first, patterns_checksum: None },
            kinds: Tally::default(),
            checksum: 0,
        }
    }

    /// The checkpoint at `path`, which must be of the same soups as this one.
    pub fn load_alike(&self, path: &Path, cx: &Context) -> Result<Self> {
        let mut input = Input::open(path, cx)?;
        let _lease = cx.memory.lease(6 * input.fetched().1.unwrap_or(0), "the checkpoint of a search")?;
        let mut bytes = vec![];
        input.read_to_end(&mut bytes).map_err(|cause| input.error(cause))?;
        let refuse = |cause: &str| Error::input(format!("{} {cause}", path.display()));
        let damaged = || refuse("is damaged, or is no checkpoint of a search that this version can read");
        let mut saved: Self = serde_json::from_slice(&bytes).map_err(|_| damaged())?;
        if saved.gigalife_search != VERSION || std::mem::take(&mut saved.checksum) != saved.sum() {
            return Err(damaged());
        }
        let Self { root, symmetry, rule, first, .. } = &saved;
        if (root, symmetry, rule, first) != (&self.root, &self.symmetry, &self.rule, &self.first) {
            let soups =
                root.as_ref().map_or("patterns".into(), |root| format!("{symmetry} soups of {root:?}"));
            return Err(refuse(&format!(
                "is of another search: the {soups} from number {first} on, under {rule}"
            )));
        }
        Ok(saved)
    }

    pub fn save(&mut self, path: &Path, cx: &Context) -> Result<()> {
        self.checksum = 0;
        self.checksum = self.sum();
        let mut output = Output::create(path, cx)?;
        serde_json::to_writer(&mut output, self).map_err(|cause| output.error(cause.into()))?;
        output.commit()
    }

    fn sum(&self) -> u64 {
        let mut digest = crc_fast::Digest::new(crc_fast::CrcAlgorithm::Crc64Nvme);
        let mut buffer = std::io::BufWriter::new(&mut digest);
        serde_json::to_writer(&mut buffer, self).expect("plain data serialises");
        drop(buffer);
        digest.finalize()
    }
}
