//! What the columns of a Parquet file are, by its schema and by what pandas and polars add to that.

use parquet::{
    basic::{ConvertedType, Type as Physical},
    file::metadata::ParquetMetaData,
    schema::types::Type,
};
use serde_json::Value;

use super::{arrow_schema, values::Meaning};
use crate::coins::{
    read::{
        columns::{self, Column, Lists},
        file_job::FileJob,
        series,
        text::bracketed,
    },
    write::FieldType,
};

/// An index of pandas that counts in even steps. It is in the metadata alone, and follows the leaves as a column.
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

pub(super) struct Schema {
    pub columns: Vec<Column>,
    /// One for each leaf.
    pub meanings: Vec<Meaning>,
    pub in_map: Vec<bool>,
    pub range_index: Option<RangeIndex>,
}

impl Schema {
    pub fn of(metadata: &ParquetMetaData) -> Self {
        let file = metadata.file_metadata();
        let note =
            |key: &str| file.key_value_metadata()?.iter().find(|pair| pair.key == key)?.value.as_deref();
        let pandas: Value =
            note("pandas").and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let indexes = pandas["index_columns"].as_array().map_or(&[][..], Vec::as_slice);
        let leaves = file.schema_descr().columns();
        let mut signs = note("ARROW:schema").map(arrow_schema::wide_integers).unwrap_or_default();
        if signs.len() != leaves.len() {
            signs = vec![None; leaves.len()];
        }
        let mut schema = Self { columns: vec![], meanings: vec![], in_map: vec![], range_index: None };
        for (index, (leaf, sign)) in leaves.iter().zip(signs).enumerate() {
            // A list's leaf is `coins.list.element`, and goes by the name of the list.
            let parts = leaf.path().parts();
            let name_parts = parts.len().saturating_sub(2 * leaf.max_rep_level() as usize).max(1);
            let name = parts[..name_parts.min(parts.len())].join(".");
            let is_wide = leaf.physical_type() == Physical::FIXED_LEN_BYTE_ARRAY && leaf.type_length() == 16;
            let meaning = sign.filter(|_| is_wide).map_or_else(|| Meaning::of(leaf), Meaning::WideInteger);
            let in_map = has_map(file.schema_descr().get_column_root(index), &parts[1..]);
            let lists = match (leaf.max_rep_level(), meaning) {
                (1, _) if meaning.is_number() && !in_map => Lists::Surely,
                // The least text of a column shows whether it has lists such as `[3, 2, 2]`.
                (0, _) if meaning.is_text() => least_text(metadata, index).map_or(Lists::No, bracketed),
                _ => Lists::No,
            };
            let field_type = meaning.field_type(leaf.physical_type());
            let has_no_coins = in_map || indexes.iter().any(|index| *index == name);
            schema.columns.push(Column { name, lists, field_type, has_no_coins, is_member: parts.len() > 1 });
            schema.meanings.push(meaning);
            schema.in_map.push(in_map);
        }
        if let Some((name, range)) = indexes.first().and_then(|index| named_range(index, file.num_rows())) {
            let column = Column::of_text(name.to_owned(), Lists::No);
            schema.columns.push(Column { field_type: FieldType::Integer, has_no_coins: true, ..column });
            schema.range_index = Some(range);
        }
        schema
    }

    /// The leaves of text that nothing shows to be labels or lists, if no column is known to have the lists.
    pub fn unknown_texts(&self, job: FileJob) -> Vec<usize> {
        let is_known =
            job.column.is_some() || self.free(job).any(|leaf| self.columns[leaf].lists == Lists::Surely);
        self.free(job).filter(|&leaf| !is_known && self.meanings[leaf].is_text()).collect()
    }

    /// Where no column has numbers, text is all that can hold the coins.
    pub fn fall_back_on_text(&mut self, job: FileJob) {
        if self.free(job).any(|leaf| self.meanings[leaf].is_number()) {
            return;
        }
        for (column, meaning) in self.columns.iter_mut().zip(&self.meanings) {
            if meaning.is_text() && !series::is_numbered(&column.name) {
                column.lists = column.lists.max(Lists::Perhaps);
            }
        }
    }

    /// The leaves that may hold coins.
    fn free(&self, job: FileJob) -> impl Iterator<Item = usize> {
        let is_free = move |column: &Column| !column.has_no_coins && !columns::is_label(&column.name, job);
        (0..self.meanings.len()).filter(move |&leaf| is_free(&self.columns[leaf]))
    }
}

fn least_text(metadata: &ParquetMetaData, leaf: usize) -> Option<&[u8]> {
    metadata.row_groups().first()?.columns().get(leaf)?.statistics()?.min_bytes_opt()
}

/// Whether `field`, or a field along `path` below it, is a map.
fn has_map(field: &Type, path: &[String]) -> bool {
    let is_map =
        matches!(field.get_basic_info().converted_type(), ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE);
    let Some((name, rest)) = path.split_first().filter(|_| field.is_group()) else { return is_map };
    is_map || field.get_fields().iter().any(|child| child.name() == name && has_map(child, rest))
}

/// The name and the range of an index, if it is one and still covers the file's `rows`.
fn named_range(index: &Value, rows: i64) -> Option<(&str, RangeIndex)> {
    let range = RangeIndex { start: index["start"].as_i64()?, step: index["step"].as_i64()? };
    let past_stop = range.at(rows.try_into().ok()?) - i128::from(index["stop"].as_i64()?);
    let covers_rows =
        (0..i128::from(range.step).abs()).contains(&(past_stop * i128::from(range.step.signum())));
    Some((index["name"].as_str().filter(|_| covers_rows && index["kind"] == "range")?, range))
}
