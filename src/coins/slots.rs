//! What an array has beside its coins is kept in numbered *slots*:
//!
//! ```text
//! 0: the id    1, 2, ...: the kept columns    then: the labels, and the column to count by
//! ```
//!
//! A column that is named for several of these has only its first slot.

use super::Solve;
use crate::Setting;

/// A column that a job names for a slot.
#[derive(Clone, Copy)]
pub(super) struct NamedField<'a> {
    pub slot: usize,
    pub name: &'a String,
    /// The first setting that names it.
    pub setting: Setting,
}

impl Solve {
    /// There are no more slots than this.
    pub(super) fn slots(&self) -> usize {
        1 + self.keep.len() + self.counted_columns().count()
    }

    /// The columns whose values go into the counts: the labels, and the column to count by.
    pub(super) fn counted_columns(&self) -> impl Iterator<Item = (Setting, &String)> {
        let labels = self.checks.iter().map(|check| (Setting::Check, &check.column));
        labels.chain(self.by_column().map(|name| (Setting::By, name)))
    }

    pub(super) fn named_fields(&self) -> Vec<NamedField<'_>> {
        let id = self.id.iter().map(|name| NamedField { slot: 0, name, setting: Setting::Id });
        let kept =
            (1..).zip(&self.keep).map(|(slot, name)| NamedField { slot, name, setting: Setting::Keep });
        let mut fields: Vec<_> = id.chain(kept).collect();
        for (slot, (setting, name)) in (1 + self.keep.len()..).zip(self.counted_columns()) {
            if fields.iter().all(|field| field.name != name) {
                fields.push(NamedField { slot, name, setting });
            }
        }
        fields
    }

    /// The slot of each of the [counted columns](Self::counted_columns).
    pub(super) fn counted_slots(&self) -> Vec<usize> {
        let fields = self.named_fields();
        let slot_of = |(_, name)| fields.iter().find(|field| field.name == name).map(|field| field.slot);
        self.counted_columns().filter_map(slot_of).collect()
    }

    /// Whether the value in `slot` is copied to the results.
    pub(super) fn is_copied(&self, slot: usize) -> bool {
        slot <= self.keep.len()
    }
}
