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

    /// The fields that come from the path, each with its slot.
    pub fn path_fields(self) -> impl Iterator<Item = (usize, &'a PathColumn)> {
        let unasked_id = self.job.id.is_none().then_some((0, "id"));
        let named = self.job.named_fields().into_iter().map(|field| (field.slot, field.name.as_str()));
        unasked_id
            .into_iter()
            .chain(named)
            .filter_map(move |(slot, name)| Some((slot, self.path_column(name)?)))
    }
}
