//! What the columns of a Parquet file are, by its schema and by what pandas and polars add to that.

use parquet::{
    basic::{ConvertedType, Repetition},
    file::{
        metadata::{ParquetMetaData, RowGroupMetaData},
        statistics::Statistics,
    },
    schema::types::Type,
};

use super::{
    arrow_schema::{self, ArrowType},
    values::StoredType,
};
use crate::coins::{
    read::{
        columns::{self, Column, Lists},
        file_job::FileJob,
        list_column,
        pandas::{PandasIndex, RangeIndex},
        series,
        text::bracketed,
    },
    write::{FieldType, ValueType},
};

pub(super) struct Schema {
    pub columns: Vec<Column>,
    /// One for each leaf.
    pub meanings: Vec<StoredType>,
    pub in_map: Vec<bool>,
    pub in_tensor: Vec<bool>,
    /// It follows the leaves as a column.
    pub range_index: Option<RangeIndex>,
}

impl Schema {
    pub fn of(metadata: &ParquetMetaData) -> Self {
        let file = metadata.file_metadata();
        let note =
            |key: &str| file.key_value_metadata()?.iter().find(|pair| pair.key == key)?.value.as_deref();
        let pandas_index = PandasIndex::of(note("pandas"));
        let leaves = file.schema_descr().columns();
        let mut arrow_types = note("ARROW:schema").map(arrow_schema::leaf_types).unwrap_or_default();
        if arrow_types.len() != leaves.len() {
            arrow_types = vec![None; leaves.len()];
        }
        let mut paths = vec![];
        for field in file.schema().get_fields() {
            add_paths(field, &LeafPath { names: vec![field.name()], in_map: false }, &mut paths);
        }
        let in_tensor = arrow_types.iter().map(|&own| own == Some(ArrowType::Tensor)).collect();
        let mut schema =
            Self { columns: vec![], meanings: vec![], in_map: vec![], in_tensor, range_index: None };
        for (index, (leaf, LeafPath { names, in_map })) in leaves.iter().zip(paths).enumerate() {
            let name = names.join(".");
            let meaning = StoredType::of(leaf, arrow_types[index]);
            let lists = match (leaf.max_rep_level(), meaning) {
                (1, _) if meaning.is_number() && !in_map => Lists::Surely,
                // The least text of a column shows whether it has lists such as `[3, 2, 2]`.
                (0, _) if meaning.is_text() => least_text(metadata, index).map_or(Lists::No, bracketed),
                _ => Lists::No,
            };
            let field_type = FieldType::Single(meaning.value_type(leaf.physical_type()));
            let has_no_coins = in_map || pandas_index.has_column(&name);
            let is_member = names.len() > 1;
            schema.columns.push(Column { name, lists, field_type, has_no_coins, is_member, is_blank: false });
            schema.meanings.push(meaning);
            schema.in_map.push(in_map);
        }
        if let Some((name, range)) = pandas_index.named_range(file.num_rows()) {
            let column = Column::of_text(name.to_owned(), Lists::No);
            schema.columns.push(Column {
                field_type: FieldType::Single(ValueType::Integer),
                has_no_coins: true,
                ..column
            });
            schema.range_index = Some(range);
        }
        schema.note_dense_vectors(metadata);
        schema
    }

    /// Spark stores dense vectors as it does sparse ones, but with the `type` 1 and without indices.
    fn note_dense_vectors(&mut self, metadata: &ParquetMetaData) {
        for values in 0..self.meanings.len() {
            let Some(indices) = list_column::sparse_indices(&self.columns, values) else { continue };
            let Some(kind) = list_column::sibling(&self.columns, values, "type") else { continue };
            let is_dense = |group: &RowGroupMetaData| match group
                .columns()
                .get(kind)
                .and_then(|chunk| chunk.statistics())
            {
                Some(Statistics::Int32(kinds)) => kinds.min_opt() == Some(&1),
                Some(Statistics::Int64(kinds)) => kinds.min_opt() == Some(&1),
                _ => false,
            };
            if metadata.row_groups().iter().filter(|group| group.num_rows() > 0).all(is_dense) {
                self.columns[indices].lists = Lists::No;
            }
        }
    }

    /// The leaves of text that nothing shows to be labels or lists, if no column is known to have the lists.
    pub fn unknown_texts(&self, job: FileJob) -> Vec<usize> {
        let is_known =
            job.column.is_some() || self.free(job).any(|leaf| self.columns[leaf].lists == Lists::Surely);
        let is_kept = |&leaf: &usize| job.keep.iter().any(|name| self.columns[leaf].is_called(name));
        let kept = (0..self.meanings.len()).filter(is_kept).filter(|_| self.free(job).count() < 2);
        self.free(job).chain(kept).filter(|&leaf| !is_known && self.meanings[leaf].is_text()).collect()
    }

    /// Where no column has numbers, and no kept one has lists, text is all that can hold the coins: as lists, unless it has a coin a column.
    pub fn fall_back_on_text(&mut self, job: FileJob) {
        let free: Vec<_> = self.free(job).collect();
        let names: Vec<_> = self.columns.iter().map(|column| column.name.clone()).collect();
        let has_coin_each = free.len() > 1 && (job.all_columns || series::longest(&names, &free).len() > 1);
        let is_kept_list = |column: &Column| {
            column.lists == Lists::Surely && job.keep.iter().any(|name| column.is_called(name))
        };
        if has_coin_each
            || self.columns.iter().any(is_kept_list)
            || free.iter().any(|&leaf| self.meanings[leaf].is_number())
        {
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

/// The way to a leaf as its user knows it: `coins.value` for `coins.list.element.value`.
#[derive(Clone)]
struct LeafPath<'a> {
    names: Vec<&'a str>,
    /// All leaves of a map go by the name of the map.
    in_map: bool,
}

/// Adds the paths of the leaves of `field`, whose own is `path`.
fn add_paths<'a>(field: &'a Type, path: &LeafPath<'a>, paths: &mut Vec<LeafPath<'a>>) {
    if field.is_primitive() {
        return paths.push(path.clone());
    } else if let Some(element) = list_element(field) {
        return add_paths(element, path, paths);
    }
    let is_map =
        matches!(field.get_basic_info().converted_type(), ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE);
    for member in field.get_fields() {
        let mut path = LeafPath { in_map: path.in_map || is_map, ..path.clone() };
        if !path.in_map {
            path.names.push(member.name());
        }
        add_paths(member, &path, paths);
    }
}

/// The element of a `group` that is a list. Old writers leave out the level between the two, and the rules by which
/// that is told are those of the format's LogicalTypes.md.
pub(super) fn list_element(group: &Type) -> Option<&Type> {
    let ([repeated], ConvertedType::LIST) = (group.get_fields(), group.get_basic_info().converted_type())
    else {
        return None;
    };
    let has_old_name =
        repeated.name() == "array" || repeated.name().strip_suffix("_tuple") == Some(group.name());
    if repeated.is_primitive() || has_old_name {
        return Some(repeated);
    }
    match repeated.get_fields() {
        [element] if element.get_basic_info().repetition() != Repetition::REPEATED => Some(element),
        _ => Some(repeated),
    }
}
