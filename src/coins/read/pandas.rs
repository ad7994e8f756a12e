//! The index of a data frame, as pandas describes it in the metadata of Parquet and Arrow.

use serde_json::Value;

/// Each level is the name of a column, or an object that describes a range.
pub(super) struct PandasIndex(Vec<Value>);

/// An index that counts in even steps. It is in the metadata alone.
#[derive(Clone, Copy)]
pub(super) struct RangeIndex {
    start: i64,
    step: i64,
}

impl RangeIndex {
    pub fn at(self, row: u64) -> i128 {
        i128::from(self.start) + i128::from(self.step) * i128::from(row)
    }
}

impl PandasIndex {
    /// `metadata` is the JSON under the key `pandas`.
    pub fn of(metadata: Option<&str>) -> Self {
        let metadata: Value = metadata.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        Self(metadata["index_columns"].as_array().cloned().unwrap_or_default())
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.0.iter().any(|level| level == name)
    }

    /// Its name and its range, if it has both and still covers the table's `rows`.
    pub fn named_range(&self, rows: i64) -> Option<(&str, RangeIndex)> {
        let index = self.0.first()?;
        let range = RangeIndex { start: index["start"].as_i64()?, step: index["step"].as_i64()? };
        let past_stop = range.at(rows.try_into().ok()?) - i128::from(index["stop"].as_i64()?);
        let covers_rows =
            (0..i128::from(range.step).abs()).contains(&(past_stop * i128::from(range.step.signum())));
        Some((index["name"].as_str().filter(|_| covers_rows && index["kind"] == "range")?, range))
    }
}
