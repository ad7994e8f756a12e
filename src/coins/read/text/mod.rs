//! Text in any of its shapes.
//!
//! A plain file is first read on the guess that records end where lines do: each worker maps a range, and
//! finds its own first and last line, so nothing is read in sequence. From the first record that proves the
//! guess wrong, and for pipes and decoded text, one [`Cutter`] finds the ends of records for all.
//!
//! Under every shape lies one tokeniser for lists of plain numbers ([`plain`]). Runs of records that are all alike skip
//! the framing too: lines of short integers ([`short`]), and JSON objects with the first one's keys ([`skeleton`]).
//! Whatever these decline goes to the general parser, which alone words the errors.

mod cut;
mod dialect;
mod evidence;
mod frame;
mod header;
mod json;
mod json_types;
mod judge;
mod list;
mod padded;
mod plain;
mod sample;
mod section;
mod short;
mod skeleton;
mod sniff;
mod table;
mod words;

use std::{io::BufRead, ops::Range, sync::Arc};

pub(super) use evidence::bracketed;
pub(super) use list::{ListReader, push as push_text_coin};

use self::{
    cut::{Cut, Cutter, TextPiece},
    dialect::{Dialect, Shape, offset_of},
    frame::{Extent, Framer, JudgeLayout, count_lines},
    sample::{SAMPLE_BYTES, TextSample},
    section::Section,
};
use crate::{
    Error, Message, Result,
    coins::{
        batch::{Batch, FinishedPiece, PieceKind},
        collect::Collector,
        fault::{ArrayFault, Flaw, unshareable},
        read::{columns::Roles, file_job::FileJob},
    },
    runtime::{
        context::Context,
        io::{DiskFile, Input},
        memory::Lease,
        pipeline,
        team::Team,
    },
};

pub(super) struct TextFile {
    input: Input,
    dialect: Dialect,
    /// The number of lines before the records.
    lines_before: u64,
    /// Where the records lie, if the text is a plain file.
    section: Option<Section>,
    /// The stored file, and where the text starts in it, if it is UTF-8 that is only checked for bare CRs.
    stored: Option<(Arc<DiskFile>, u64)>,
    is_document: bool,
    _lease: Lease,
}

impl TextFile {
    pub fn open(mut input: Input, job: FileJob, warnings: &mut Vec<Message>, cx: &Context) -> Result<Self> {
        let file = input.name().to_owned();
        let extension = input.extension().map(str::to_owned);
        let text_start = match input.peek(3)? {
            [0xff | 0xfe, ..] => None,
            start => Some(if start == "\u{feff}".as_bytes() { 3 } else { 0 }),
        };
        let stored = input.file().cloned().zip(text_start);
        let file_bytes = stored.as_ref().map(|(file, _)| file.len()).transpose()?;
        let mut input = input.into_text()?;
        let mut len = SAMPLE_BYTES;
        let mut lease = cx.memory.empty_lease().fixed();
        let (dialect, start, lines_before, is_document) = loop {
            let text = input.peek(len + 1)?;
            let is_whole = text.len() <= len;
            let text = &text[..text.len().min(len)];
            let sample = TextSample {
                text,
                start: 0,
                header: job.header,
                is_whole,
                file_bytes,
                file: &file,
                extension: extension.as_deref(),
                job,
            };
            let what = format!("the first row of {file}");
            if sample.is_too_short() {
                len *= 4;
                lease.resize(len as u64, &what)?;
                continue;
            }
            let header_bytes = lease.bytes() + sample.column_bytes();
            // The rows under a wide header are about as long as it is.
            let row_bytes = sample.first_line().len() as u64;
            if lease.resize(header_bytes, &what).is_err() {
                return Err(cx.memory.refusal(header_bytes + cut::record_memory_bytes(row_bytes), &what));
            }
            let (dialect, start) = sample.sniff(cx.isa, warnings)?;
            let is_document = matches!(dialect.shape, Shape::Json(_))
                && frame::opens_outer_list(text[start..].trim_ascii_start());
            break (dialect, start, count_lines(&text[..start]), is_document);
        };
        input.consume(start);
        let section = input.file().map(|file| Section::new(file.clone(), input.position())).transpose()?;
        Ok(Self { input, dialect, lines_before, section, stored, is_document, _lease: lease })
    }

    /// The roles of its columns or keys, if it has any.
    pub fn roles(&self) -> Option<&Roles> {
        match &self.dialect.shape {
            Shape::Table(table) => Some(&table.roles),
            Shape::Json(objects) => Some(&objects.roles),
            _ => None,
        }
    }

    /// Keeps the lines that start in this rank's part of the bytes.
    pub fn keep_share(&mut self, team: &Team) -> Result<()> {
        if self.input.fill()?.is_empty() {
            return Ok(());
        }
        let refuse = |is| Err(unshareable(self.input.name(), is));
        let mut section = match (self.section.take(), &self.stored) {
            _ if self.is_document => return refuse("is one JSON document"),
            _ if matches!(self.dialect.shape, Shape::Judge(_)) => {
                return refuse("has a count before each array");
            }
            _ if matches!(self.dialect.shape, Shape::Column) => return refuse("is one array"),
            (Some(section), _) => section,
            (None, None) => return refuse("is compressed or in UTF-16"),
            // A first line too long for the sample left it open how lines end.
            (None, Some((file, text_start))) => {
                let section = Section::new(file.clone(), text_start + self.input.position())?;
                let first_end =
                    section.after_next(b'\n', *text_start, u64::MAX)?.unwrap_or(section.file_bytes);
                let first_return = section.after_next(b'\r', *text_start, first_end)?;
                if first_return.is_some_and(|at| at + 1 < first_end)
                    || first_end - text_start < SAMPLE_BYTES as u64
                {
                    return refuse("has lines that end in CR");
                }
                section
            }
        };
        let Range { start, end } = section.range;
        let part = team.part(team.rank(), end - start);
        let line_start =
            |offset| Ok::<_, Error>(section.line_start(start + offset, u64::MAX)?.unwrap_or(end));
        section.range = line_start(part.start)?..line_start(part.end)?;
        if !team.is_leader() {
            self.lines_before = 0;
        }
        self.section = Some(section);
        Ok(())
    }

    pub fn read(self, collector: &mut Collector) -> Result<()> {
        let Shape::Judge(JudgeLayout { total: Some(total), .. }) = self.dialect.shape else {
            return self.read_all(collector);
        };
        let earlier_arrays = collector.counts.arrays();
        self.read_all(collector)?;
        let found = collector.counts.arrays() - earlier_arrays;
        if found == total || collector.failure.is_some() {
            return Ok(());
        }
        let name = &collector.origin.name;
        Err(Error::input(format!("{name} starts with the number of its arrays, {total}, but has {found}")))
    }

    fn read_all(self, collector: &mut Collector) -> Result<()> {
        let Self { mut input, dialect, lines_before, section, is_document, .. } = self;
        let setup = collector.setup;
        collector.places = lines_before;
        let mut framer = dialect.framer();
        let mut extent = Extent::ToTheEnd;
        let mut earlier_bytes = 0;
        if let Some(mut section) = section.filter(|_| !is_document && !matches!(dialect.shape, Shape::Column))
        {
            let Some((offset, from)) = section.read_by_lines(&dialect, collector)? else { return Ok(()) };
            framer = from;
            extent = section.extent_up_to(section.range.end);
            earlier_bytes = offset - section.range.start;
            section.range.start = offset;
            input = Input::from_reader(input.name().to_owned(), section, setup.cx);
        }
        let mut cutter = Cutter::new(input, &dialect, framer, extent, setup);
        let new_worker = || {
            let mut batch = Batch::new(setup);
            let dialect = &dialect;
            move |cut| match cut {
                Cut::Piece(piece) => Ok(FinishedPiece {
                    stored_bytes: piece.stored_bytes,
                    ..read_piece(piece, dialect, &mut batch)?
                }),
                Cut::Refusal(fault) => Ok(FinishedPiece { faults: vec![fault], ..batch.finish(0)? }),
            }
        };
        let workers = collector.engage_workers(setup.cx.threads);
        let take = |done: FinishedPiece, chores: &mut _| {
            collector.take(FinishedPiece { stored_bytes: earlier_bytes + done.stored_bytes, ..done }, chores)
        };
        pipeline::run(workers, setup.cx, || cutter.next(), new_worker, take)
    }
}

/// Reads the whole records of `text`, and says where they end.
fn read_arrays(
    text: &[u8],
    dialect: &Dialect,
    framer: &mut Framer,
    extent: Extent,
    batch: &mut Batch,
) -> Result<(FinishedPiece, usize)> {
    let (end, all_lines) = dialect.read_records(text, framer, extent, batch)?;
    let mut done = batch.finish(all_lines)?;
    let (mut counted, mut lines) = (0, 0);
    for fault in &mut done.faults {
        let offset = fault.place as usize;
        lines += count_lines(&text[counted..offset]);
        counted = offset;
        fault.place = lines;
    }
    Ok((done, end))
}

fn read_piece(mut piece: TextPiece, dialect: &Dialect, batch: &mut Batch) -> Result<FinishedPiece> {
    let text = &piece.text[..];
    let lists = dialect.lists.split_by(piece.split);
    let read = match piece.holding {
        PieceKind::Arrays => {
            return Ok(read_arrays(text, dialect, &mut piece.framer, piece.extent, batch)?.0);
        }
        PieceKind::Stretch => lists.items(text, &mut batch.coin_buffer),
        PieceKind::LastStretch => dialect.read_record(text, lists, piece.framer.taken_values, batch),
    };
    let line_of = |flaw: &Flaw| piece.head_lines + count_lines(&text[..offset_of(flaw, text)]);
    let read = read.map_err(|flaw| ArrayFault::bad(line_of(&flaw), flaw));
    Ok(FinishedPiece {
        places: count_lines(text),
        ..batch.finish_stretch(piece.holding, piece.stand_ins, read)?
    })
}
