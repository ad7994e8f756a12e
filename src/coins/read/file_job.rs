//! A job, together with what the path and the folder of one file add to it.

use std::ops::Deref;

use super::CoinNames;
use crate::coins::{Solve, folder::PathColumn};

#[derive(Clone, Copy)]
pub(in crate::coins) struct FileJob<'a> {
    pub job: &'a Solve,
    pub path_columns: &'a [PathColumn],
    /// The coin columns of the first file of its folder.
    pub folder_names: Option<&'a CoinNames>,
}

impl Deref for FileJob<'_> {
    type Target = Solve;

    fn deref(&self) -> &Solve {
        self.job
    }
}

impl<'a> FileJob<'a> {
    pub fn path_column(self, name: &str) -> Option<&'a PathColumn> {
        self.path_columns.iter().find(|column| column.name.eq_ignore_ascii_case(name))
    }

    /// The id (slot 0), the kept fields and the label that come from the path.
    pub fn path_fields(self) -> impl Iterator<Item = (usize, &'a PathColumn)> {
        let id = self.job.id.as_deref().unwrap_or("id");
        let names = [id].into_iter().chain(self.job.keep.iter().map(String::as_str));
        let label = self.job.label_slot().zip(self.job.check.as_ref().map(|check| &*check.column));
        names.enumerate().chain(label).filter_map(move |(slot, name)| Some((slot, self.path_column(name)?)))
    }
}
