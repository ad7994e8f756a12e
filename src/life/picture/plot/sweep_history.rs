//! The statistics of sweeps: each group's mean density against the generation.

use std::collections::HashMap;

use super::{
    Against, Scale,
    chart::Chart,
    curve::{Curve, CurvePoint},
    groups::{self, GroupColumns, RunGroup},
    history::{self, History, LINE_BYTES},
    means::FINAL_DENSITY,
    table::{PlotTable, TableRow},
};
use crate::{
    Error, Result,
    runtime::{context::Context, memory::Lease},
};

pub(super) const MEAN_DENSITY: &str = "mean_density";

pub(super) fn is_of_sweep_statistics(table: &PlotTable) -> bool {
    GroupColumns::are_in(table) && table.find(MEAN_DENSITY).is_some()
}

/// The column of such a table that is meant by a `name` which may be the default, or one for the rows of a sweep.
pub(super) fn column_for(name: &str) -> &str {
    if ["population", FINAL_DENSITY].iter().any(|own| own.eq_ignore_ascii_case(name)) {
        MEAN_DENSITY
    } else {
        name
    }
}

pub(super) struct SweepHistories {
    column_name: String,
    files: Vec<String>,
    /// In the order in which they first appear.
    groups: Vec<(RunGroup, Curve, Lease)>,
    places: HashMap<RunGroup, usize>,
}

impl SweepHistories {
    pub fn new(column_name: &str) -> Self {
        Self {
            column_name: column_for(column_name).into(),
            files: vec![],
            groups: vec![],
            places: HashMap::new(),
        }
    }

    pub fn read(&mut self, mut table: PlotTable, cx: &Context) -> Result<()> {
        let name = table.name().to_owned();
        let mut columns = GroupColumns::of(&mut table, self.files.len(), Against::Auto)?;
        let (generation, column) = (table.need("generation")?, table.need(&self.column_name)?);
        let earlier_groups = self.groups.len();
        let add = |row: &TableRow| {
            let Some(value) = row.number_if_any(column)? else { return Ok(()) };
            let group = *columns.read(row)?;
            let place = *self.places.entry(group).or_insert(self.groups.len());
            if place == self.groups.len() {
                self.groups.push((group, Curve::default(), cx.memory.empty_lease()));
            }
            let (_, curve, lease) = &mut self.groups[place];
            curve.add(CurvePoint { generation: row.number(generation)?, value, density: None });
            lease.resize(curve.bytes() + LINE_BYTES.min(8 * curve.bytes()), "the curves")
        };
        table.each_row(add, cx)?;
        if self.groups.len() == earlier_groups {
            return Err(Error::input(format!("{name} has no rows with a {}", self.column_name)));
        }
        self.files.push(name);
        Ok(())
    }

    pub fn chart(self, scale: Scale) -> Chart {
        let groups: Vec<_> = self.groups.iter().map(|(group, ..)| *group).collect();
        let named = groups::names(&groups, &self.files, None).into_iter().zip(self.groups);
        let mut histories: Vec<_> =
            named.filter_map(|(name, (_, curve, lease))| History::of(name, curve, lease)).collect();
        let what = if self.column_name == MEAN_DENSITY { "mean density" } else { &self.column_name };
        let mut chart = history::chart(&mut histories, what, scale);
        if histories.len() > 1 {
            chart.caption = format!("The {what} of {} groups of runs", histories.len());
        }
        chart
    }
}
