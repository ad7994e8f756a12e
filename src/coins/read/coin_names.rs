//! The files of a folder are parts of one table, so their columns are matched by name.

use super::columns::{Role, Roles, listed};
use crate::{Error, Result};

/// The columns that hold the coins of one file.
pub(in crate::coins) struct CoinNames {
    file: String,
    /// In the order of the coins.
    pub(super) names: Vec<String>,
    is_list: bool,
    /// Whether its rows would be read in the same way without their header.
    is_plain: bool,
}

impl CoinNames {
    pub(super) fn of(file: &str, roles: &Roles) -> Option<Self> {
        let columns = roles.list_column().into_iter().chain(roles.coin_columns.iter().copied());
        let names: Vec<_> = columns.map(|column| roles.names[column].clone()).collect();
        let is_plain =
            roles.has_list || roles.are_in_order() && roles.of.iter().all(|&role| role == Role::Coin);
        (!names.is_empty()).then(|| Self { file: file.to_owned(), names, is_list: roles.has_list, is_plain })
    }

    /// Refuses another file whose coins are in other columns. Either may lack the last, which are then padding.
    pub(super) fn check_other(&self, other: &Self) -> Result<()> {
        let shared = self.names.iter().zip(&other.names).take_while(|(own, other)| own == other).count();
        if self.is_list != other.is_list || shared == self.names.len().min(other.names.len()) {
            return Ok(());
        }
        let [own, others] = [self, other].map(|file| listed(file.names[shared..].iter()));
        Err(Error::input(format!(
            "{} has coins in {others} where {} has them in {own}, and the columns of a folder are matched by name; \
             to read each file by its own columns, name the files in place of the folder",
            other.file, self.file
        )))
    }

    /// Refuses a text without a header, if only this file's header could tell which of its cells are coins.
    pub(super) fn check_headerless(&self, file: &str) -> Result<()> {
        if self.is_plain {
            return Ok(());
        }
        Err(Error::input(format!(
            "{file} has no header, unlike {}; give it one that names its columns",
            self.file
        )))
    }
}
