//! What a census reports, and its table.

use std::{fmt::Write, path::Path};

use crate::{
    Result,
    life::model::apgcode,
    runtime::{
        context::Context,
        io::{self, Output},
    },
};

/// The objects of a board, or of all runs of a sweep.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Census {
    /// By falling count, and then by apgcode.
    pub kinds: Vec<ObjectKind>,
}

/// All objects that have one apgcode.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ObjectKind {
    /// Catagolue's code; or `edge` for objects that lean on a dead edge, or `unsettled` for clusters that do not repeat.
    pub apgcode: String,
    /// The usual name, for a few dozen common objects.
    pub name: Option<&'static str>,
    /// `edge` and `unsettled` have none.
    pub period: Option<u64>,
    /// How many there are.
    pub count: u64,
    /// The x and y of the top-left of the first one's box, in reading order.
    pub first_at: (i64, i64),
    /// In a sweep, the seed of the first run that has one.
    pub first_seed: Option<u64>,
}

impl Census {
    /// The number of objects with this apgcode or name.
    pub fn count(&self, kind: &str) -> u64 {
        let code = apgcode::code_of(kind).unwrap_or(kind);
        self.kinds.iter().find(|kind| kind.apgcode == code).map_or(0, |kind| kind.count)
    }

    /// Writes the CSV, whose last columns are those of `first`, and commits.
    pub(crate) fn write(&self, mut output: Output, first: FirstBy) -> Result<()> {
        let last_columns = if first == FirstBy::Place { "x,y" } else { "seed" };
        output.put(format!("apgcode,name,period,count,{last_columns}\n").as_bytes())?;
        for ObjectKind { apgcode, name, period, count, first_at: (x, y), first_seed } in &self.kinds {
            let period = period.map(|period| period.to_string()).unwrap_or_default();
            let mut row = format!("{apgcode},{},{period},{count},", name.unwrap_or_default());
            let _ = match first_seed {
                Some(seed) => writeln!(row, "{seed}"),
                None => writeln!(row, "{x},{y}"),
            };
            output.put(row.as_bytes())?;
        }
        output.commit()
    }
}

/// How a table says where the first object of a kind is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FirstBy {
    Place,
    Seed,
}

/// Opens the output for a census.
pub(crate) fn create_table(path: &Path, cx: &Context) -> Result<Output> {
    io::warn_unless_csv(path, "a census", cx);
    Output::create(path, cx)
}
