//! The coin columns of a table that lies in memory, found by the rules for files.

use super::{
    columns::{Column, Lists, Roles},
    file_job::FileJob,
    pandas::PandasIndex,
};
use crate::{Result, coins::Solve};

/// What each cell of a [`FrameColumn`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellKind {
    /// A list of numbers.
    List,
    /// A map, which never holds coins.
    Map,
    /// A number, or anything else.
    Other,
}

/// A column of a [`DataFrame`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FrameColumn {
    /// Its name. That of a struct's member is `struct.member`.
    pub name: String,
    /// What its cells are.
    pub cells: CellKind,
    /// Whether it is a member of a struct.
    pub is_member: bool,
}

impl FrameColumn {
    /// A column that is in no struct.
    pub fn new(name: impl Into<String>, cells: CellKind) -> Self {
        Self { name: name.into(), cells, is_member: false }
    }
}

/// Describes a table in memory, to find the columns that [`play_each`](crate::coins::play_each) should be given.
///
/// ```
/// use gigalife::coins::{CellKind, CoinColumns, DataFrame, FrameColumn};
///
/// let frame = DataFrame::new("games", ["id", "c1", "c0"].map(|name| FrameColumn::new(name, CellKind::Other)));
/// assert_eq!(frame.coin_columns()?, CoinColumns::CoinEach(vec![2, 1]));
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DataFrame {
    /// What messages call it.
    pub name: String,
    /// Its columns, from left to right.
    pub columns: Vec<FrameColumn>,
    /// What an Arrow schema has under the key `pandas`, which names the columns of the index.
    pub pandas_metadata: Option<String>,
    /// As [`Solve::column`].
    pub column: Option<String>,
    /// As [`Solve::exclude`].
    pub exclude: Vec<String>,
    /// As [`Solve::all_columns`].
    pub all_columns: bool,
}

/// Where the coins of a [`DataFrame`] are. Columns are counted from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CoinColumns {
    /// This column has all the coins of each game.
    Lists(usize),
    /// These columns have a coin each, in this order.
    CoinEach(Vec<usize>),
}

impl DataFrame {
    /// A table with the default options.
    pub fn new(name: impl Into<String>, columns: impl IntoIterator<Item = FrameColumn>) -> Self {
        Self {
            name: name.into(),
            columns: columns.into_iter().collect(),
            pandas_metadata: None,
            column: None,
            exclude: vec![],
            all_columns: false,
        }
    }

    /// Finds the coins as [`solve`](crate::coins::solve) does in a file, and refuses what that refuses.
    pub fn coin_columns(self) -> Result<CoinColumns> {
        let Self { name, columns, pandas_metadata, column, exclude, all_columns } = self;
        let index = PandasIndex::of(pandas_metadata.as_deref());
        let as_in_file = |FrameColumn { name, cells, is_member }| {
            let lists = if cells == CellKind::List { Lists::Surely } else { Lists::No };
            let has_no_coins = cells == CellKind::Map || index.has_column(&name);
            Column { has_no_coins, is_member, is_blank: false, ..Column::of_text(name, lists) }
        };
        let job = Solve { column, exclude, all_columns, ..Solve::new([&name], "-") };
        let job = FileJob { job: &job, path_columns: &[], folder_names: None };
        // A job of one input has errors in place of warnings.
        let roles = Roles::assign(columns.into_iter().map(as_in_file).collect(), &name, job, &mut vec![])?;
        if !roles.names.is_empty() {
            roles.check_names(&name)?;
        }
        Ok(roles.list_column().map_or(CoinColumns::CoinEach(roles.coin_columns), CoinColumns::Lists))
    }
}
