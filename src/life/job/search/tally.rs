//! The objects of some soups, by kind.

use std::{cmp::Reverse, collections::BTreeMap, fmt::Write};

use serde::{Deserialize, Serialize};

use super::job::{RareFind, SearchKind};
use crate::{Result, life::model::apgcode, runtime::io::Output};

/// The numbers of so many soups are kept for each kind.
const SAMPLES: usize = 10;
/// What a kind takes beside its code: here, in a checkpoint as it is written, and in the final list.
const KIND_BYTES: usize = 640;
/// A still life of so many cells is rare, and so is an oscillator of this period.
const RARE_CELLS: u64 = 30;
const RARE_PERIOD: u64 = 4;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tally(pub BTreeMap<String, KindTally>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct KindTally {
    pub period: Option<u64>,
    pub count: u64,
    /// The lowest numbers, in order.
    pub soups: Vec<u64>,
}

impl KindTally {
    #[inline]
    pub fn add_sample(&mut self, soup: u64) {
        if self.soups.get(SAMPLES - 1).is_none_or(|&last| soup < last)
            && let Err(index) = self.soups.binary_search(&soup)
        {
            self.soups.insert(index, soup);
            self.soups.truncate(SAMPLES);
        }
    }
}

impl Tally {
    /// Adds the objects of later soups, and returns the rare kinds that are new, in the order of their soups.
    pub fn add(&mut self, later: Self) -> Vec<RareFind> {
        let mut finds = vec![];
        for (apgcode, more) in later.0 {
            if !self.0.contains_key(&apgcode) && is_rare(&apgcode) {
                let name = apgcode::name_of(&apgcode);
                finds.extend(more.soups.first().map(|&soup| RareFind {
                    apgcode: apgcode.clone(),
                    name,
                    soup,
                }));
            }
            let kind =
                self.0.entry(apgcode).or_insert(KindTally { period: more.period, ..KindTally::default() });
            kind.count = kind.count.saturating_add(more.count);
            more.soups.into_iter().for_each(|soup| kind.add_sample(soup));
        }
        finds.sort_by_key(|find| find.soup);
        finds
    }

    /// What it would take more if it were given the kinds of `later`.
    pub fn bytes_to_add(&self, later: &Self) -> u64 {
        let new_codes = later.0.keys().filter(|&apgcode| !self.0.contains_key(apgcode));
        new_codes.map(|apgcode| (KIND_BYTES + apgcode.len()) as u64).sum()
    }

    /// The kinds, by falling count and then by apgcode.
    pub fn to_kinds(&self) -> Vec<SearchKind> {
        let kind = |(apgcode, KindTally { period, count, soups }): (String, _)| SearchKind {
            name: apgcode::name_of(&apgcode),
            apgcode,
            period,
            count,
            soups,
        };
        let mut kinds: Vec<_> = self.0.clone().into_iter().map(kind).collect();
        kinds.sort_by_key(|kind| Reverse(kind.count));
        kinds
    }
}

/// All is rare but small still lifes, oscillators of short periods, and the ships of period 4 that have a name.
fn is_rare(apgcode: &str) -> bool {
    let prefix = apgcode.split('_').next().unwrap_or_default();
    match prefix.split_at_checked(2).map(|(letters, number)| (letters, number.parse::<u64>())) {
        Some(("xs", Ok(cells))) => cells >= RARE_CELLS,
        Some(("xp", Ok(period))) => period >= RARE_PERIOD,
        Some(("xq", Ok(4))) => apgcode::name_of(apgcode).is_none(),
        _ => true,
    }
}

/// Writes the CSV, and commits.
pub(super) fn write_table(kinds: &[SearchKind], mut output: Output) -> Result<()> {
    output.put(b"apgcode,name,period,count,soups\n")?;
    for SearchKind { apgcode, name, period, count, soups } in kinds {
        let period = period.map(|period| period.to_string()).unwrap_or_default();
        let mut row = format!("{apgcode},{},{period},{count},", name.unwrap_or_default());
        for soup in soups {
            let _ = write!(row, "{soup} ");
        }
        output.put(format!("{}\n", row.trim_end()).as_bytes())?;
    }
    output.commit()
}
