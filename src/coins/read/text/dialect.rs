//! How the records of one text are read, once its start has shown what it is.

use super::{
    frame::{self, Extent, Frame, Framer, JudgeLayout, RecordEnd, count_lines},
    json::Objects,
    list::{self, ListReader, Split},
    short::{self, ShortLine},
    table::{self, TableReader},
};
use crate::{
    Message, Result, Setting,
    coins::{
        InputFormat,
        batch::Batch,
        coin_buffer::CoinBuffer,
        fault::Flaw,
        number::{self, BadValue, NumberMark},
    },
    runtime::message::message,
};

/// Plain records are read in runs, without framing. After a run shorter than this, the next try waits for ever more
/// records, up to the longest wait.
const LEAST_RUN: usize = 4;
const LONGEST_WAIT: usize = 64;

/// What a record of the text is.
pub(super) enum Shape {
    Lines {
        /// Semicolons, and never commas, split the first lines.
        semicolons: bool,

        /// The first line is no array, so the user may have meant a table.
        starts_with_words: bool,
    },
    Table(TableReader),
    Json(Objects),
    Judge(JudgeLayout),
    Column,
}

impl Shape {
    /// Whether its records are rows of coins and nothing else, so that one of separators alone could be an empty array.
    pub fn has_coins_alone(&self) -> bool {
        match self {
            Self::Table(table) => table.roles.coin_columns.len() == table.roles.of.len(),
            other => matches!(other, Self::Lines { .. }),
        }
    }
}

/// All that a worker must know to read the records of one text.
pub(super) struct Dialect {
    pub shape: Shape,
    pub lists: ListReader,
    /// Rows of separators alone could be empty arrays, and the user has not named the format.
    pub doubts_empty_rows: bool,
}

/// Records that were read in one go.
struct PlainRun {
    end: usize,
    records: usize,
    /// The lines that they take, if those were counted on the way.
    lines: Option<usize>,
}

impl Dialect {
    pub fn framer(&self) -> Framer {
        let syntax = match self.shape {
            Shape::Lines { .. } => RecordEnd::Lines,
            Shape::Table(TableReader { separator, .. }) => RecordEnd::Table { separator },
            Shape::Json(_) => RecordEnd::Json,
            Shape::Judge(layout) => RecordEnd::Judge(layout),
            Shape::Column => RecordEnd::Column,
        };
        Framer { doubts_empty_rows: self.doubts_empty_rows, ..Framer::new(syntax) }
    }

    /// Reads the whole records of `text`, with byte offsets for places, and says where they end and how
    /// many lines they take.
    pub fn read_records(
        &self,
        text: &[u8],
        framer: &mut Framer,
        extent: Extent,
        batch: &mut Batch,
    ) -> Result<(usize, u64)> {
        let mut start = 0;
        let (mut waited, mut wait) = (0, 0);
        let (mut counted_bytes, mut all_lines) = (0, 0);
        loop {
            if waited >= wait {
                let run = self.read_run(text, start, batch)?;
                if let Some(lines) = run.lines.filter(|_| run.records > 0) {
                    all_lines += count_lines(&text[counted_bytes..start]) + lines as u64;
                    counted_bytes = run.end;
                }
                start = run.end;
                waited = 0;
                wait = if run.records < LEAST_RUN { LONGEST_WAIT.min(2 * wait + 1) } else { 0 };
            }
            let Some(frame @ (Frame::Record(len) | Frame::Gap(len))) = framer.next(&text[start..], extent)
            else {
                return Ok((start, all_lines + count_lines(&text[counted_bytes..start])));
            };
            let record = &text[start..start + len];
            if frame == Frame::Record(len) && !self.is_skipped(record) {
                let read = self.read_record(record, self.lists, 0, batch);
                let offset = read.as_ref().err().map_or(0, |flaw| offset_of(flaw, record));
                batch.end((start + offset) as u64, read)?;
            }
            start += len;
            waited += 1;
        }
    }

    /// Reads the records from `start` on for as long as they are so plain that they need no framing.
    fn read_run(&self, text: &[u8], start: usize, batch: &mut Batch) -> Result<PlainRun> {
        let no_run = PlainRun { end: start, records: 0, lines: None };
        let (separator, most_coins) = match &self.shape {
            _ if matches!(self.lists.mark, NumberMark::Thousands(_)) => return Ok(no_run),
            Shape::Lines { semicolons: true, .. } => (b';', None),
            Shape::Lines { .. } if self.lists.has_cells => (b'\t', None),
            Shape::Lines { .. } => (list::first_separator(&text[start..]), None),
            Shape::Table(table) if table.only_coins().is_some() => (table.separator, table.only_coins()),
            Shape::Judge(_) => (b' ', None),
            Shape::Json(objects) => return self.read_like_objects(objects, text, start, batch),
            Shape::Table(_) | Shape::Column => return Ok(no_run),
        };
        let most_lines = batch.free_arrays();
        let most_coins = most_coins.unwrap_or(usize::MAX);
        let coins = &mut batch.coin_buffer.short;
        let earlier_coins = coins.len();
        let mut records = batch.setup.cx.isa.run(short::ShortLines {
            text: &text[start..],
            separator,
            most_lines,
            most_coins,
            coins,
        });
        if let Shape::Table(table @ TableReader { has_header_like_array: true, .. }) = &self.shape {
            let is_array = |line: &&ShortLine| !table.repeats_header(&text[start..][line.bytes.clone()]);
            records.truncate(records.iter().take_while(is_array).count());
        }
        let is_judge = matches!(self.shape, Shape::Judge(_));
        let lines = if is_judge { take_out_counts(&mut records, coins) } else { records.len() };
        coins.truncate(records.last().map_or(earlier_coins, |last| last.coins.end));
        batch.end_short(
            records.iter().map(|record| ((start + record.bytes.start) as u64, record.coins.clone())),
        )?;
        let end = start + records.last().map_or(0, |record| record.bytes.end);
        Ok(PlainRun { end, records: records.len(), lines: Some(lines) })
    }

    fn read_like_objects(
        &self,
        objects: &Objects,
        text: &[u8],
        start: usize,
        batch: &mut Batch,
    ) -> Result<PlainRun> {
        let mut run = PlainRun { end: start, records: 0, lines: None };
        loop {
            let next = run.end + frame::json_gap(&text[run.end..]);
            let Some(len) = objects.read_like_first(&text[next..], self.lists, batch) else { return Ok(run) };
            batch.end(next as u64, Ok(()))?;
            run.end = next + len;
            run.records += 1;
        }
    }

    #[inline]
    fn is_skipped(&self, record: &[u8]) -> bool {
        match &self.shape {
            _ if self.is_empty_row_in_doubt(record) => false,
            Shape::Lines { .. } | Shape::Table(_) if table::is_empty_row(record) => true,
            Shape::Table(table) => {
                table.is_comment(record) || !table.has_header_like_array && table.repeats_header(record)
            }
            _ => false,
        }
    }

    #[inline]
    fn is_empty_row_in_doubt(&self, record: &[u8]) -> bool {
        self.doubts_empty_rows && table::starts_with_separators_alone(record)
    }

    /// Reads one record, out of whose list `taken_values` were taken before.
    #[inline]
    pub fn read_record(
        &self,
        record: &[u8],
        lists: ListReader,
        taken_values: u64,
        batch: &mut Batch,
    ) -> Result<(), Flaw> {
        match &self.shape {
            shape if self.is_empty_row_in_doubt(record) => {
                let format =
                    if matches!(shape, Shape::Table(_)) { InputFormat::Csv } else { InputFormat::Lines };
                let advice = message!(
                    "to skip such rows, pass ",
                    Setting::From.named(format),
                    ", and for an empty array write NaN"
                );
                Err(Flaw::new("a row of separators alone could be a blank line or an empty array")
                    .and(advice))
            }
            &Shape::Lines { semicolons, starts_with_words } => {
                let read = if semicolons && lists.split.is_none() && !record.contains(&b';') {
                    line_without_semicolon(record, lists, &mut batch.coin_buffer)
                } else {
                    lists.read(record, &mut batch.coin_buffer)
                };
                read.map_err(|flaw| {
                    if starts_with_words && flaw.is_no_number { flaw.and(table_advice()) } else { flaw }
                })
            }
            Shape::Column => lists.read(record, &mut batch.coin_buffer),
            Shape::Table(table) if table.has_header_like_array && table.repeats_header(record) => {
                Err(Flaw::of_token(record.trim_ascii(), "could be the header again or an array")
                    .and(message!("take out every header, and pass ", Setting::NoHeader)))
            }
            Shape::Table(table) => table.read(record, lists, batch),
            Shape::Json(objects) => objects.read(record, lists, batch),
            Shape::Judge(_) => {
                let no_count = || Flaw::of_token(record.trim_ascii(), "does not start with a count of coins");
                let (count, values) = frame::split_count(record).ok_or_else(no_count)?;
                lists.read(without_comment_lines(values), &mut batch.coin_buffer)?;
                match taken_values + batch.coin_buffer.open_len() as u64 {
                    found if found == count => Ok(()),
                    found => Err(Flaw::new(format!(
                        "the count is {count}, but the values after it number {found}"
                    ))
                    .and(message!(
                        "if every line is an array, pass ",
                        Setting::From.named(InputFormat::Lines),
                        ", and if all are one, ",
                        Setting::From.named(InputFormat::Column)
                    ))),
                }
            }
        }
    }

    /// Where the coins start in an unfinished `record`, if it ends among them.
    pub fn unfinished_items(&self, record: &[u8]) -> Option<usize> {
        match &self.shape {
            _ if frame::is_blank_or_comment(record.trim_ascii_start()) => None,
            Shape::Lines { .. } => list::unfinished_items(record),
            Shape::Column => items_start(record, record.trim_ascii_start()),
            Shape::Table(table) => table.unfinished_items(record),
            Shape::Json(objects) => objects.unfinished_items(record),
            Shape::Judge(_) => items_start(record, without_comment_lines(frame::split_count(record)?.1)),
        }
    }
}

/// Turns a judge's lines into arrays, for as long as each count has its values beside it or on the next line. Returns
/// how many lines those take.
fn take_out_counts(lines: &mut Vec<ShortLine>, coins: &[i16]) -> usize {
    let (mut arrays, mut next) = (0, 0);
    while let Some(first) = lines.get(next) {
        let count = coins[first.coins.start] as usize;
        let last = next + usize::from(first.coins.len() == 1);
        let values = first.coins.start + 1..first.coins.start + 1 + count;
        let Some(last_line) = lines.get(last).filter(|line| line.coins.end == values.end) else { break };
        lines[arrays] = ShortLine { bytes: first.bytes.start..last_line.bytes.end, coins: values };
        arrays += 1;
        next = last + 1;
    }
    lines.truncate(arrays);
    next
}

/// Where the coins start in an unfinished `record` that ends in `values`, which may take many lines.
fn items_start(record: &[u8], values: &[u8]) -> Option<usize> {
    let inside =
        list::opening(list::without_label(values)).map_or(Some(0), |_| list::unfinished_items(values))?;
    Some(record.len() - values.len() + inside)
}

/// How far into `text` the token is that `flaw` blames; or 0.
pub(super) fn offset_of(flaw: &Flaw, text: &[u8]) -> usize {
    let offset = flaw.token_address.and_then(|address| address.checked_sub(text.as_ptr().addr()));
    offset.filter(|&offset| offset < text.len()).unwrap_or(0)
}

fn without_comment_lines(mut text: &[u8]) -> &[u8] {
    while let [b'#', comment @ ..] = text.trim_ascii_start() {
        text = &comment[memchr::memchr(b'\n', comment).unwrap_or(comment.len())..];
    }
    text.trim_ascii_start()
}

/// Among lines that semicolons split, `1,5` or `1.400` may be a lone coin, and is then read as those are.
fn line_without_semicolon(line: &[u8], lists: ListReader, coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
    let line = list::trim(list::without_comment(list::trim(line)));
    let has_commas_in_numbers = matches!(lists.mark, NumberMark::Comma | NumberMark::Thousands(_));
    match number::parse(line, NumberMark::Either) {
        Ok(_) if line.contains(&b',') && !has_commas_in_numbers => {
            Err(Flaw::of_token(line, "could be one coin or two, among lines split by semicolons; add one"))
        }
        Err(BadValue::Thousands) if lists.mark == NumberMark::Either => lists.read(line, coin_buffer),
        Ok(_) | Err(BadValue::Thousands) => lists.split_by(Some(Split::Semicolons)).read(line, coin_buffer),
        Err(_) => lists.read(line, coin_buffer),
    }
}

/// What would help if a text that is read as an array a line was meant as a table.
fn table_advice() -> Message {
    message!(
        "if the first line is a title, pass ",
        Setting::Header,
        ", and if a column has no coins, give its number from 0 to ",
        Message::any_of([Setting::Id, Setting::Exclude])
    )
}
