//! What a journal record says: a line of JSON, then the rows that it names. Each record stands alone.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::journal::Journal;
use crate::{
    Error, Result,
    life::{
        engine::pass::Tally,
        format::pbm::Header,
        model::{board::Meta, chance::Chance, rule::Suffix, size::Size},
    },
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Record {
    /// The `-g` of the command, unless that gave `--until`.
    pub generations: Option<u64>,
    /// The generation that the run leads to.
    pub goal: u64,
    /// The board as it was when last whole.
    pub board: Whole,
    /// The pass that is taking it further, if one is.
    pub pass: Option<OpenPass>,
}

/// All that a board's header says, so that a torn one can be written again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Whole {
    width: u64,
    height: u64,
    rule: String,
    edges: String,
    /// The suffix, where the edges do not say all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    topology: Option<String>,
    generation: u64,
    /// The bits of the update rate and of the noise, and their seed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    chance: Option<(u64, u64, u64)>,
    /// The seed, and the bits of the density.
    soup: Option<(u64, u64)>,
    /// Where the cells start.
    header_bytes: u64,
    /// The XOR of the rows' shares of the checksum.
    pub share: u64,
}

/// A pass that has finished the rows up to the end of `slab`. After the JSON come the slab's new rows, then
/// the old rows from `depth` above its end to `lead_rows` below, then on a torus the first `lead_rows` old rows.
/// A pass that was made in memory has one slab, and no old rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct OpenPass {
    pub depth: u64,
    pub lead_rows: u64,
    pub slab: Range<u64>,
    /// The share of the new rows so far.
    pub new_share: u64,
    /// The share of the old rows that are still to be read from the board.
    pub unread_share: u64,
    pub samples: Vec<u64>,
    pub tally: Tally,
}

impl OpenPass {
    /// A pass that has yet to read a row, of a board whose rows have `share`.
    pub fn new(depth: u64, lead_rows: u64, share: u64, samples: &[u64]) -> Self {
        let tally = Tally::new(samples.len());
        Self {
            depth,
            lead_rows,
            slab: 0..0,
            new_share: 0,
            unread_share: share,
            samples: samples.to_vec(),
            tally,
        }
    }
}

impl Whole {
    pub fn new(header: &Header, share: u64) -> Self {
        let Size { width, height } = header.size;
        let Meta { rule, topology, generation, chance, soup, .. } = header.meta;
        let chance = chance.map(|own| (own.update_rate.to_bits(), own.noise.to_bits(), own.noise_seed));
        let soup = soup.map(|(seed, density)| (seed, density.to_bits()));
        Self {
            width,
            height,
            rule: rule.to_string(),
            edges: topology.edges().to_string(),
            topology: Suffix::beyond_edges(topology, header.size).map(|suffix| suffix.to_string()),
            generation,
            chance,
            soup,
            header_bytes: header.len_bytes,
            share,
        }
    }

    pub fn header(&self) -> Result<Header> {
        let soup = self.soup.map(|(seed, density)| (seed, f64::from_bits(density)));
        let size = Size::new(self.width, self.height);
        let suffix =
            self.topology.as_deref().map(|suffix| suffix.trim_start_matches(':').parse()).transpose()?;
        let topology = Suffix::topology_of(self.edges.parse()?, suffix, size).ok_or_else(|| {
            Error::input("a journal is damaged: its topology does not fit its edges or its size")
        })?;
        let chance = self.chance.map(|(update_rate, noise, noise_seed)| Chance {
            update_rate: f64::from_bits(update_rate),
            noise: f64::from_bits(noise),
            noise_seed,
        });
        let meta = Meta {
            rule: self.rule.parse()?,
            generation: self.generation,
            chance,
            soup,
            ..Meta::new(topology)
        };
        Ok(Header { len_bytes: self.header_bytes, ..Header::new(size, meta) })
    }
}

impl Record {
    /// A generous bound on the JSON of a pass with this many samples.
    pub fn most_bytes(samples: usize) -> u64 {
        2048 + 160 * samples as u64
    }

    pub fn to_line(&self) -> Vec<u8> {
        let mut line = serde_json::to_vec(self).expect("plain data serialises");
        line.push(b'\n');
        line
    }

    /// The journal's last record, and where in it the rows start.
    pub fn last_in(journal: &Journal) -> Result<Option<(Self, u64)>> {
        const LONGEST_LINE_BYTES: u64 = 1 << 20;
        let Some(record_bytes) = journal.record_bytes() else { return Ok(None) };
        let start = journal.read(0..record_bytes.min(LONGEST_LINE_BYTES))?;
        let line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let record = serde_json::from_slice(line);
        let record = record.map_err(|cause| {
            Error::input(format!(
                "{} is not a journal that this gigalife reads: {cause}",
                journal.path.display()
            ))
        })?;
        Ok(Some((record, line.len() as u64 + 1)))
    }
}
