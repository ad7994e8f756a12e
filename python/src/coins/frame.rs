//! Which columns of a data frame hold the coins. The library decides that, as it does for a file.

use gigalife::coins::{CellKind, CoinColumns, DataFrame, FrameColumn};
use pyo3::prelude::*;

use crate::{errors::exception, wording::Api};

/// What the caller says of the columns.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ColumnOptions {
    column: Option<String>,
    exclude: Vec<String>,
    all_columns: bool,
}

impl ColumnOptions {
    pub fn names_columns(&self) -> bool {
        self.column.is_some() || !self.exclude.is_empty()
    }

    pub fn find(
        &self,
        columns: impl IntoIterator<Item = FrameColumn>,
        pandas_metadata: Option<String>,
    ) -> PyResult<CoinColumns> {
        let mut frame = DataFrame::new("arrays", columns);
        frame.pandas_metadata = pandas_metadata;
        frame.column.clone_from(&self.column);
        frame.exclude.clone_from(&self.exclude);
        frame.all_columns = self.all_columns;
        frame.coin_columns().map_err(|error| exception(&error, Api::Coins))
    }
}

/// The place of the column of lists, or those of the single coins in their order: what pandas' `iloc` takes.
#[derive(IntoPyObject)]
pub enum CoinColumnIndices {
    Lists(usize),
    CoinEach(Vec<usize>),
}

/// Each of the `columns` is a name, and whether it has lists of numbers.
#[pyfunction]
pub fn coin_columns(columns: Vec<(String, bool)>, options: ColumnOptions) -> PyResult<CoinColumnIndices> {
    let cells = |has_lists| if has_lists { CellKind::List } else { CellKind::Other };
    let columns = columns.into_iter().map(|(name, has_lists)| FrameColumn::new(name, cells(has_lists)));
    Ok(match options.find(columns, None)? {
        CoinColumns::Lists(place) => CoinColumnIndices::Lists(place),
        CoinColumns::CoinEach(places) => CoinColumnIndices::CoinEach(places),
    })
}
