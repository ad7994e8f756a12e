//! The tables of sweeps: the mean of a column over the seeds of each group, with its standard error.
//! Of a sweep's statistics, it is the mean in each group's last generation.
//!
//! Against the size or the noise, an axis is by default logarithmic if it spans a factor of 8.

use std::collections::{HashMap, HashSet};

use super::{
    Against, Plot, Scale,
    axis::{Axis, extremes},
    chart::{Chart, ChartLine, Dot},
    groups::{self, GroupColumns, RunGroup},
    sweep_history::{self, MEAN_DENSITY},
    table::{PlotTable, TableRow},
};
use crate::{
    Error, Result,
    life::model::mean::Mean,
    runtime::{context::Context, display, memory::Lease},
};

/// The name by which a user asks for the population over the soup's area. No table has such a column.
pub(super) const FINAL_DENSITY: &str = "final_density";
/// The memory that a group takes, in the tables here and as SVG.
const GROUP_BYTES: u64 = 2048;

pub(super) struct Means {
    column_name: String,
    files: Vec<String>,
    /// In the order in which they first appear.
    groups: Vec<(RunGroup, Mean)>,
    places: HashMap<RunGroup, usize>,
    lease: Lease,
}

pub(super) fn is_of_a_sweep(table: &PlotTable) -> bool {
    GroupColumns::are_in(table) && table.find("seed").is_some()
}

impl Means {
    pub fn new(column_name: &str, cx: &Context) -> Self {
        let lease = cx.memory.empty_lease();
        Self { column_name: column_name.into(), files: vec![], groups: vec![], places: HashMap::new(), lease }
    }

    /// Reads the rows of a sweep, to be drawn `against` this.
    pub fn read(&mut self, mut table: PlotTable, against: Against, cx: &Context) -> Result<()> {
        let name = table.name().to_owned();
        let is_per_cell =
            self.column_name.eq_ignore_ascii_case(FINAL_DENSITY) && table.find(FINAL_DENSITY).is_none();
        let column = table.need(if is_per_cell { "population" } else { &self.column_name })?;
        if self.column_name.eq_ignore_ascii_case("density") {
            cx.warn(format!(
                "the density in {name} is that of the start; that of the end is {FINAL_DENSITY}"
            ));
        }
        let mut columns = GroupColumns::of(&mut table, self.files.len(), against)?;
        let (mut rows, mut empty_rows) = (0u64, 0u64);
        let add = |row: &TableRow| {
            rows += 1;
            let group = columns.read(row)?;
            match row.number_if_any(column)? {
                Some(value) => {
                    self.mean_of(group)?.add(if is_per_cell { value / group.area() } else { value })
                }
                None => empty_rows += 1,
            }
            Ok(())
        };
        table.each_row(add, cx)?;
        let column_name = &self.column_name;
        if rows == 0 {
            return Err(Error::input(format!("{name} has no rows under its header")));
        } else if empty_rows == rows {
            return Err(Error::input(format!("the column {column_name:?} of {name} is empty")));
        } else if empty_rows > 0 {
            cx.warn(format!(
                "{empty_rows} of the {rows} runs in {name} have no {column_name}; the means leave them out"
            ));
        }
        self.files.push(name);
        Ok(())
    }

    /// The same for the statistics of a sweep.
    pub fn read_last_generations(&mut self, mut table: PlotTable, plot: &Plot, cx: &Context) -> Result<()> {
        let (name, against) = (table.name().to_owned(), plot.x);
        let is_density = sweep_history::column_for(&plot.y).eq_ignore_ascii_case(MEAN_DENSITY);
        if !is_density || !self.column_name.eq_ignore_ascii_case(FINAL_DENSITY) {
            return Err(Error::input(format!(
                "against the {against}, {name} has only its {MEAN_DENSITY} to draw"
            )));
        }
        let mut columns = GroupColumns::of(&mut table, self.files.len(), against)?;
        let (generation, runs) = (table.need("generation")?, table.need("runs")?);
        let (mean, error) = (table.need(MEAN_DENSITY)?, table.need("mean_density_error")?);
        let mut last_generations = HashMap::new();
        let add = |row: &TableRow| {
            let (group, generation) = (columns.read(row)?, row.number(generation)?);
            let last = last_generations.entry(*group).or_insert(generation);
            if generation >= *last {
                *last = generation;
                let error = row.number_if_any(error)?.unwrap_or_default();
                *self.mean_of(group)? = Mean::of(row.number(runs)?.max(1.0) as u64, row.number(mean)?, error);
            }
            Ok(())
        };
        table.each_row(add, cx)?;
        if last_generations.is_empty() {
            return Err(Error::input(format!("{name} has no rows under its header")));
        }
        self.files.push(name);
        Ok(())
    }

    #[inline]
    fn mean_of(&mut self, group: &RunGroup) -> Result<&mut Mean> {
        let place = match self.groups.last() {
            Some((last, _)) if last == group => self.groups.len() - 1,
            _ => *self.places.entry(*group).or_insert(self.groups.len()),
        };
        if place == self.groups.len() {
            self.lease.resize((place as u64 + 1) * GROUP_BYTES, "the points of the plot")?;
            self.groups.push((*group, Mean::default()));
        }
        Ok(&mut self.groups[place].1)
    }

    /// The probability that has the most values, or else the size if that has several.
    fn usual_axis(&self) -> Against {
        let values = |axis: &Against| {
            self.groups.iter().map(|(group, _)| group.along(*axis).to_bits()).collect::<HashSet<_>>().len()
        };
        let has_sizes = self.groups.windows(2).any(|two| two[0].0.size != two[1].0.size);
        // Of equals, the last is taken.
        match [Against::Noise, Against::UpdateRate, Against::Density].into_iter().max_by_key(values) {
            Some(axis) if values(&axis) > 1 || !has_sizes => axis,
            _ => Against::Size,
        }
    }

    pub fn chart(&self, against: Against, scale: Scale) -> Chart {
        let against = if against == Against::Auto { self.usual_axis() } else { against };
        let may_be_log = matches!(against, Against::Size | Against::Noise);
        let lines = self.lines(against);
        let dots = || lines.iter().flat_map(|line| &line.dots);
        let (left, right) = extremes(dots().map(|dot| dot.x));
        let (least, most) = extremes(dots().map(|dot| dot.y));
        let (_, top) = extremes(dots().map(|dot| dot.y + dot.error.unwrap_or(0.0)));
        let scale_for = |least: f64, most: f64| match scale {
            Scale::Auto if may_be_log && least > 0.0 && most >= 8.0 * least => Scale::Log,
            Scale::Auto => Scale::Linear,
            chosen => chosen,
        };
        // A sweep of the noise often starts with none.
        let (least_above_zero, _) = extremes(dots().map(|dot| dot.x).filter(|&x| x > 0.0));
        let x_scale = scale_for(least_above_zero, right);
        let margin = if right > left { (right - left) / 25.0 } else { left.abs() / 10.0 };
        let (start, end) = match x_scale {
            Scale::Log => (left / 1.25, right * 1.25),
            _ => (left - margin, right + margin),
        };
        let x_axis = Axis::for_values(start, end, x_scale, dots().map(|dot| dot.x));
        let y_axis = Axis::upright(least, top, scale_for(least, most), dots().map(|dot| dot.y));
        let are_squares = self.groups.iter().all(|(group, _)| group.size.width == group.size.height);
        let x_name = match against {
            Against::Size if are_squares => "side",
            Against::Size => "side of a square of the same area",
            Against::UpdateRate => "update rate",
            Against::Noise => "noise",
            _ => "starting density",
        };
        let runs: u64 = self.groups.iter().map(|(_, mean)| mean.count()).sum();
        let runs = display::count(runs);
        let caption = format!("Mean {} and its standard error, from {runs} runs", self.column_name);
        Chart {
            caption,
            notes: vec![],
            x: (x_axis, x_name.into()),
            y: (y_axis, self.column_name.clone()),
            lines,
        }
    }

    /// Groups that differ only along the axis share a line, which is named for what sets it apart.
    fn lines(&self, against: Against) -> Vec<ChartLine> {
        let groups: Vec<_> = self.groups.iter().map(|(group, _)| *group).collect();
        let names = groups::names(&groups, &self.files, Some(against));
        let mut lines: Vec<ChartLine> = vec![];
        let mut places = HashMap::new();
        for ((group, mean), name) in self.groups.iter().zip(names) {
            let place = *places.entry((group.file, name.clone())).or_insert(lines.len());
            if place == lines.len() {
                lines.push(ChartLine { name, points: vec![], dots: vec![] });
            }
            let x = group.along(against);
            lines[place].dots.extend(mean.value().map(|y| Dot {
                x,
                y,
                error: mean.standard_error(),
                is_hollow: false,
            }));
        }
        for line in &mut lines {
            line.dots.sort_by(|one, other| one.x.total_cmp(&other.x));
            line.points = line.dots.iter().map(|dot| (dot.x, dot.y)).collect();
        }
        lines
    }
}

#[test]
fn seeds_are_averaged_and_lines_named_for_what_sets_them_apart() {
    let cx = &Context::for_test(1, 1 << 20);
    let text = "width,height,rule,density,seed,generation,population,stable_from,period\n\
        10,10,B3/S23,0.5,0,9,10,,\n10,10,B3/S23,0.5,1,9,30,,\n10,10,B3/S23,0.2,0,9,5,,\n20,20,B3/S23,0.5,0,9,100,,\n";
    let input = crate::runtime::io::Input::from_reader("s.csv".into(), std::io::Cursor::new(text), cx);
    let mut means = Means::new(FINAL_DENSITY, cx);
    means.read(PlotTable::open(input).unwrap(), Against::Auto, cx).unwrap();
    let by_density = means.chart(Against::Auto, Scale::Auto).lines;
    assert_eq!([&by_density[0].name, &by_density[1].name], ["10x10", "20x20"]);
    assert_eq!(by_density[0].points, [(0.2, 0.05), (0.5, 0.2)]);
    assert_eq!(by_density[0].dots[0].error, None);
    assert!((by_density[0].dots[1].error.unwrap() - 0.1).abs() < 1e-12);
    let by_size = means.chart(Against::Size, Scale::Auto).lines;
    assert_eq!((&*by_size[0].name, &by_size[0].points), ("density 0.5", &vec![(10.0, 0.2), (20.0, 0.25)]));
}
