//! The groups of runs in the tables of sweeps, and the names that tell them apart.

use super::{
    Against,
    table::{PlotTable, TableRow},
};
use crate::{
    Result,
    life::model::{rule::Rule, size::Size},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RunGroup {
    pub file: usize,
    pub size: Size,
    rule: Rule,
    /// Those of the density, the update rate and the noise.
    bits: [u64; 3],
}

impl RunGroup {
    pub fn area(&self) -> f64 {
        self.size.width as f64 * self.size.height as f64
    }

    /// Its place on an axis.
    pub fn along(&self, axis: Against) -> f64 {
        let [density, update_rate, noise] = self.bits.map(f64::from_bits);
        match axis {
            Against::Size => self.area().sqrt(),
            Against::UpdateRate => update_rate,
            Against::Noise => noise,
            _ => density,
        }
    }
}

/// A column, and what a row has in it.
type ColumnField = (usize, Vec<u8>);

/// Where a table has the columns of a group.
pub(super) struct GroupColumns {
    file: usize,
    width: usize,
    height: usize,
    rule: usize,
    density: usize,
    update_rate: Option<usize>,
    noise: Option<usize>,
    /// The fields of the last row that was read, and their group. Most rows have that of the row before.
    last: Option<(Vec<ColumnField>, RunGroup)>,
}

impl GroupColumns {
    pub fn are_in(table: &PlotTable) -> bool {
        ["width", "height", "rule", "density"].into_iter().all(|name| table.find(name).is_some())
    }

    /// Those of the `file` with this number. The columns of chance may be missing, unless they are the `axis`.
    pub fn of(table: &mut PlotTable, file: usize, axis: Against) -> Result<Self> {
        let mut of_chance = |own: Against| {
            let name = own.to_string();
            (own == axis || table.find(&name).is_some()).then(|| table.need(&name)).transpose()
        };
        Ok(Self {
            file,
            last: None,
            update_rate: of_chance(Against::UpdateRate)?,
            noise: of_chance(Against::Noise)?,
            width: table.need("width")?,
            height: table.need("height")?,
            rule: table.need("rule")?,
            density: table.need("density")?,
        })
    }

    #[inline]
    pub fn read(&mut self, row: &TableRow) -> Result<&RunGroup> {
        // A call of `memcmp` would take longer than these few bytes do.
        let is_same = |(column, last): &ColumnField| {
            let field = row.field(*column);
            last.len() == field.len() && last.iter().zip(field).all(|(last, now)| last == now)
        };
        if !self.last.as_ref().is_some_and(|(fields, _)| fields.iter().all(is_same)) {
            let columns = [self.width, self.height, self.rule, self.density].into_iter();
            let columns = columns.chain(self.update_rate).chain(self.noise);
            self.last = Some((
                columns.map(|column| (column, row.field(column).to_vec())).collect(),
                self.parse(row)?,
            ));
        }
        Ok(&self.last.as_ref().expect("a row has been read").1)
    }

    fn parse(&self, row: &TableRow) -> Result<RunGroup> {
        let side = |column| match row.number(column)? as u64 {
            0 => Err(row.error(column, "is not 1 or more")),
            side => Ok(side),
        };
        let number_or =
            |column: Option<usize>, default| column.map_or(Ok(default), |column| row.number(column));
        let numbers =
            [row.number(self.density)?, number_or(self.update_rate, 1.0)?, number_or(self.noise, 0.0)?];
        Ok(RunGroup {
            file: self.file,
            size: Size::new(side(self.width)?, side(self.height)?),
            rule: row.text(self.rule).parse().map_err(|_| row.error(self.rule, "is no rule"))?,
            bits: numbers.map(f64::to_bits),
        })
    }
}

/// For each group, what sets it apart from the others, but for its place on the `axis`.
pub(super) fn names(groups: &[RunGroup], files: &[String], axis: Option<Against>) -> Vec<String> {
    let parts_of = |group: &RunGroup| {
        [
            (None, files[group.file].clone()),
            (Some(Against::Size), format!("{}x{}", group.size.width, group.size.height)),
            (None, group.rule.to_string()),
            (Some(Against::Density), format!("density {}", group.along(Against::Density))),
            (Some(Against::UpdateRate), format!("update rate {}", group.along(Against::UpdateRate))),
            (Some(Against::Noise), format!("noise {}", group.along(Against::Noise))),
        ]
        .map(|(along, part)| Some(part).filter(|_| along.is_none() || along != axis))
    };
    let all: Vec<_> = groups.iter().map(parts_of).collect();
    let mut varies: [bool; 6] = std::array::from_fn(|part| all.iter().any(|own| own[part] != all[0][part]));
    // A file may be given twice.
    varies[0] = groups.iter().any(|group| group.file != groups[0].file);
    let name_of = |parts: &[Option<String>; 6]| {
        let telling =
            parts.iter().zip(varies).filter_map(|(part, varies)| part.as_deref().filter(|_| varies));
        telling.collect::<Vec<_>>().join(", ")
    };
    all.iter().map(name_of).collect()
}
