//! The statistics file: a CSV that grows by whole rows, and that a resumed run cuts back and goes on with.

use std::{fmt::Write as _, io::Write, ops::RangeInclusive, path::Path};

use crate::{
    Error, Result, Setting,
    life::model::{board::Counts, every::Every},
    runtime::{
        context::Context,
        io::{self, GrowingFile, GrowingRows, Input, Output, RowEnd},
        message::message,
        paths,
    },
};

const HEADER: &str = "generation,population,density,births,deaths\n";

pub(crate) struct Stats {
    pub every: Every,
    /// The number of cells, if the board is bounded.
    cells: Option<u64>,
    /// The generation and population of the last row.
    last_row: Option<(u64, u64)>,
    /// Where the rows go. Rank 0 alone has a target.
    target: Option<StatsOutput>,
}

enum StatsOutput {
    File(Box<GrowingFile>),
    Stream(Box<Output>),
}

/// What to do with the rows that the file already has.
#[derive(Debug, Clone, Copy)]
pub(crate) enum EarlierRows {
    Replace,
    /// They are this run's: keep them up to this generation.
    KeepThrough(u64),
    /// Keep them if they end with this generation, and this population if it is known.
    KeepIfEndingAt(u64, Option<u64>),
}

impl Stats {
    /// Changes nothing in an existing file yet, so that bad input costs the user no rows.
    pub fn open(
        path: &Path,
        every: Every,
        cells: Option<u64>,
        earlier: EarlierRows,
        cx: &Context,
    ) -> Result<Self> {
        io::warn_unless_csv(path, Setting::Stats, cx);
        let mut target = None;
        let last_row = cx.team.by_leader(|| {
            if !paths::is_file_target(path) {
                target = Some(StatsOutput::Stream(Box::new(Output::create(path, cx)?)));
                return Ok(None);
            }
            let mut file = GrowingFile::open(path, cx)?;
            let last_row = keep_rows(&mut file, earlier)?;
            target = Some(StatsOutput::File(Box::new(file)));
            Ok(last_row)
        })?;
        if let EarlierRows::KeepThrough(generation) = earlier
            && last_row.is_some_and(|(last, _)| every.next(last, u64::MAX) <= generation)
        {
            let problem = format!(
                "{} lacks some rows up to generation {generation}, and the board has moved on",
                path.display()
            );
            return Err(Error::options(problem).and(message!(
                "give the interrupted run's own ",
                Setting::Stats,
                " options, or none"
            )));
        }
        Ok(Self { every, cells, last_row, target })
    }

    /// Whether the file at `path` starts with exactly the rows that a run would write for `generations`.
    pub fn has_rows(
        path: &Path,
        every: Every,
        generations: RangeInclusive<u64>,
        cx: &Context,
    ) -> Result<bool> {
        let mut due = *generations.start();
        let mut are_due = true;
        if paths::is_file_target(path) && path.is_file() {
            visit_rows(Input::open(path, cx)?, *generations.end(), |(generation, _), _| {
                are_due &= generation == due;
                due = every.next(due, u64::MAX);
            })?;
        }
        Ok(are_due && due > *generations.end())
    }

    /// Whether the starting row has yet to be written.
    pub fn is_empty(&self) -> bool {
        self.last_row.is_none()
    }

    /// Whether no row is due between the last one and `generation`.
    pub fn reaches(&self, generation: u64) -> bool {
        self.last_row.is_some_and(|(last, _)| self.every.next(last, u64::MAX) > generation)
    }

    /// Whether the rows go to a file, from which they can be cut again.
    pub fn is_file(&self) -> bool {
        matches!(self.target, Some(StatsOutput::File(_)))
    }

    /// Drops the rows of later generations.
    pub fn cut_after(&mut self, generation: u64) -> Result<()> {
        if let Some(StatsOutput::File(file)) = &mut self.target
            && self.last_row.is_some_and(|(last, _)| last > generation)
        {
            self.last_row = keep_rows(file, EarlierRows::KeepThrough(generation))?;
        }
        Ok(())
    }

    /// Adds those of `rows` that come after the last one written.
    pub fn append(&mut self, rows: &[(u64, Counts)]) -> Result<()> {
        let (mut text, mut density, mut density_of) = (String::new(), String::new(), None);
        for &(generation, Counts { population, births, deaths, .. }) in rows {
            // To print a density takes longer than a generation of a small board, and a settled one keeps its own.
            if let Some(cells) = self.cells.filter(|&cells| cells > 0)
                && density_of.replace(population) != Some(population)
            {
                density = (population as f64 / cells as f64).to_string();
            }
            let _ = match self.last_row {
                Some((last, _)) if generation <= last => continue,
                Some(_) => writeln!(text, "{generation},{population},{density},{births},{deaths}"),
                None => writeln!(text, "{HEADER}{generation},{population},{density},,"),
            };
            self.last_row = Some((generation, population));
        }
        match &mut self.target {
            Some(StatsOutput::File(file)) => file.append(text.as_bytes()),
            Some(StatsOutput::Stream(output)) => {
                output.put(text.as_bytes())?;
                output.flush().map_err(|cause| output.error(cause))
            }
            None => Ok(()),
        }
    }

    /// Makes sure now that so many more rows fit on the disk.
    pub fn reserve(&mut self, rows: usize) -> Result<()> {
        let Some(StatsOutput::File(file)) = &mut self.target else { return Ok(()) };
        // The density has up to 17 digits after its zeros, and those are fewer than the digits of a count.
        let count_digits = self.cells.unwrap_or(u64::MAX).max(1).ilog10() as usize + 1;
        let row_bytes = "18446744073709551615,,0.,,\n".len() + 17 + 4 * count_digits;
        file.reserve((HEADER.len() + rows * row_bytes) as u64)
    }

    /// No more rows will come.
    pub fn finish(&mut self) -> Result<()> {
        if let Some(StatsOutput::File(file)) = &mut self.target { file.release_reserve() } else { Ok(()) }
    }

    /// Makes the rows last. This comes before any board that they describe is saved.
    pub fn sync(&mut self) -> Result<()> {
        let Some(StatsOutput::File(file)) = &mut self.target else { return Ok(()) };
        file.append(&[])?;
        file.sync()
    }
}

/// Decides which rows of `file` stay, and returns the last of them.
fn keep_rows(file: &mut GrowingFile, earlier: EarlierRows) -> Result<Option<(u64, u64)>> {
    let through = match earlier {
        EarlierRows::Replace => return Ok(None),
        EarlierRows::KeepThrough(generation) => generation,
        EarlierRows::KeepIfEndingAt(..) => u64::MAX,
    };
    let (mut last_row, mut len_bytes) = (None, 0);
    visit_rows(file.contents()?, through, |row, end| (last_row, len_bytes) = (Some(row), end))?;
    if let EarlierRows::KeepIfEndingAt(generation, population) = earlier
        && last_row.is_none_or(|last| last != (generation, population.unwrap_or(last.1)))
    {
        return Ok(None);
    }
    file.keep(len_bytes);
    Ok(last_row)
}

/// Calls `visit` with the generation and population of each row up to generation `through`, and with the
/// offset of its end.
fn visit_rows(input: Input, through: u64, mut visit: impl FnMut((u64, u64), u64)) -> Result<()> {
    let mut rows = GrowingRows::new(input, b',');
    if rows.read_row()? != Some(RowEnd::Whole) || rows.text().trim() != HEADER.trim() {
        return Ok(());
    }
    // What follows the last sync may be torn anywhere, so the first line that is no row ends the table.
    while rows.read_row()? == Some(RowEnd::Whole)
        && let Some(row) = parse_row(&rows.fields).filter(|&(generation, _)| generation <= through)
    {
        visit(row, rows.bytes_read());
    }
    Ok(())
}

/// The generation and population of a whole row.
fn parse_row(fields: &csv::ByteRecord) -> Option<(u64, u64)> {
    let number = |column| str::from_utf8(fields.get(column)?).ok()?.parse().ok();
    number(0).zip(number(1)).filter(|_| fields.len() == 5)
}
