//! Cuts a stream of text into pieces at the ends of records.
//!
//! A record longer than a piece keeps its head in the buffer, while its list leaves in stretches. A `0` takes
//! each stretch's place, so what remains is always a well-formed record, and is read like any other:
//!
//! ```text
//! {"id":"a","coins":[3,2,2,7,1,      the stretch 3,2,2,7,1 leaves
//! {"id":"a","coins":[0,8,9,4,5,      the stretch 0,8,9,4,5 leaves, and its 0 is skipped
//! {"id":"a","coins":[0,6],"x":1}     the last stretch, with the record's fields
//! ```

use std::io::BufRead;

use super::{
    dialect::Dialect,
    frame::{self, Extent, Frame, Framer},
    list::{self, Split},
};
use crate::{
    Error, Result,
    coins::{
        batch::PieceKind,
        fault::{ArrayFault, unshareable},
        setup::JobSetup,
        sizes::WORKING_FACTOR,
    },
    runtime::{io::Input, memory::Lease},
};

/// Larger buffers would come fresh from the kernel each time, and fault on every page.
const MOST_PIECE_BYTES: usize = 192 << 10;

/// A record that is refused is measured up to this length.
const MOST_MEASURED_BYTES: u64 = 1 << 30;

/// The most that is leased for a record of this length, whose buffer grows by quarters.
pub(super) fn record_memory_bytes(record_bytes: u64) -> u64 {
    WORKING_FACTOR * (record_bytes + record_bytes / 4)
}

pub(super) struct TextPiece {
    pub text: Vec<u8>,
    pub holding: PieceKind,
    pub extent: Extent,
    /// The framer as it is at the start of the text.
    pub framer: Framer,
    /// What splits a long list.
    pub split: Option<Split>,
    /// The number of values that the list starts with which stand for earlier stretches: the `0` above, or none.
    pub stand_ins: usize,
    /// The number of lines in the head of the record that a stretch is from.
    pub head_lines: u64,
    pub stored_bytes: u64,
    _lease: Option<Lease>,
}

/// What comes next out of a stream.
pub(super) enum Cut {
    Piece(TextPiece),
    /// The next record does not fit in memory.
    Refusal(ArrayFault),
}

pub(super) struct Cutter<'a> {
    input: Input,
    dialect: &'a Dialect,
    setup: &'a JobSetup<'a>,
    framer: Framer,
    /// The input is partial if the text goes on after it, for another rank to read.
    extent: Extent,
    buffer: Vec<u8>,
    /// What splits the long list that the buffer starts in, if it does.
    open_list: Option<Split>,
}

impl<'a> Cutter<'a> {
    pub fn new(
        input: Input,
        dialect: &'a Dialect,
        framer: Framer,
        extent: Extent,
        setup: &'a JobSetup<'a>,
    ) -> Self {
        Self { input, dialect, setup, framer, extent, buffer: vec![], open_list: None }
    }

    pub fn next(&mut self) -> Result<Option<Cut>> {
        let mut wanted = self.setup.sizes.piece_bytes.min(MOST_PIECE_BYTES);
        let mut lease = None;
        loop {
            let filled = self.buffer.len();
            wanted = wanted.max(filled + 1);
            self.buffer.resize(wanted, 0);
            let read = self.input.read_full(&mut self.buffer[filled..])?;
            self.buffer.truncate(filled + read);
            let is_drained = self.buffer.len() < wanted;
            let extent = if is_drained { self.extent } else { Extent::Partial };
            if let Some(piece) = self.records(extent).or_else(|| self.stretch()) {
                return Ok(Some(Cut::Piece(TextPiece { _lease: lease, ..piece })));
            }
            if is_drained {
                return self.check_end().map(|()| None);
            }
            wanted += wanted / 4;
            drop(lease.take());
            match self.setup.cx.memory.try_lease(WORKING_FACTOR * wanted as u64) {
                Some(more) => lease = Some(more),
                None => return Ok(Some(Cut::Refusal(self.refusal(wanted as u64)?))),
            }
        }
    }

    /// Fails if the input has ended where no text, or no rank's part of one, may end.
    fn check_end(&self) -> Result<()> {
        let name = self.input.name();
        if self.extent == Extent::Partial && (self.framer.in_outer_list || !self.buffer.is_empty()) {
            Err(unshareable(name, "has arrays that span several lines"))
        } else if self.framer.in_outer_list {
            Err(Error::input(format!("{name} is cut short: its outer list has no closing bracket")))
        } else {
            Ok(())
        }
    }

    /// Refuses the record in the buffer, which could not grow to `wanted` bytes. It first reads on to the end of the
    /// line, so that it can name a size that holds the record.
    fn refusal(&mut self, wanted: u64) -> Result<ArrayFault> {
        let mut record_bytes = self.buffer.len() as u64;
        while record_bytes < MOST_MEASURED_BYTES {
            let bytes = self.input.fill()?;
            let len = memchr::memchr(b'\n', bytes).unwrap_or(bytes.len());
            if len == 0 {
                break;
            }
            self.input.consume(len);
            record_bytes += len as u64;
        }
        let what = &format!(
            "this record has {} or more, or a quote or bracket in it never closes; reading on",
            crate::runtime::display::size(record_bytes)
        );
        let error = self.setup.cx.memory.refusal(record_memory_bytes(record_bytes.max(wanted)), what);
        ArrayFault::refusal(0, error.wanting(Some(WORKING_FACTOR * record_bytes)))
    }

    fn piece(&self, text: Vec<u8>, holding: PieceKind) -> TextPiece {
        // Of a plain file, more has been fetched than used; and the rest of one counts only its position.
        let stored_bytes = match self.input.fetched().0 {
            0 => self.input.position(),
            fetched => fetched.min(self.input.position()),
        };
        TextPiece {
            text,
            holding,
            extent: Extent::WholeRecords,
            framer: self.framer,
            split: self.open_list,
            stand_ins: self.open_list.is_some().into(),
            head_lines: 0,
            stored_bytes,
            _lease: None,
        }
    }

    /// Takes the whole records out of the buffer, if it has any.
    fn records(&mut self, extent: Extent) -> Option<TextPiece> {
        let mut framer = self.framer;
        let mut at = 0;
        let mut cut = None;
        while let Some(Frame::Record(len) | Frame::Gap(len)) = framer.next(&self.buffer[at..], extent) {
            at += len;
            cut = Some((at, framer));
            if self.open_list.is_some() {
                break;
            }
        }
        let (end, framer) = cut?;
        let mut rest = Vec::with_capacity(self.setup.sizes.piece_bytes.min(MOST_PIECE_BYTES));
        rest.extend_from_slice(&self.buffer[end..]);
        self.buffer.truncate(end);
        let end_of_content = self.buffer.trim_ascii_end().len();
        let mut text = std::mem::replace(&mut self.buffer, rest);
        // The bracket of an outer list is known for one only by what follows it, which a worker would not see.
        if framer.in_outer_list
            && let [.., opener @ (b'[' | b'(' | b'{')] = &mut text[..end_of_content]
        {
            *opener = b' ';
        }
        let piece = self
            .piece(text, if self.open_list.is_some() { PieceKind::LastStretch } else { PieceKind::Arrays });
        self.framer = Framer { taken_values: 0, ..framer };
        self.open_list = None;
        let is_last = extent == Extent::ToTheEnd && self.buffer.is_empty();
        Some(if is_last { TextPiece { extent, ..piece } } else { piece })
    }

    /// Takes the whole coins out of the unfinished record in the buffer, if they are the bulk of it.
    fn stretch(&mut self) -> Option<TextPiece> {
        let start = self.dialect.unfinished_items(&self.buffer)?;
        let items = &self.buffer[start..];
        let split = self.open_list.unwrap_or_else(|| Split::of(items, self.dialect.lists.mark));
        let len = split.last_gap(items).filter(|&len| len > self.buffer.len() / 2)?;
        let piece = TextPiece {
            split: Some(split),
            head_lines: frame::count_lines(&self.buffer[..start]),
            ..self.piece(items[..len].to_vec(), PieceKind::Stretch)
        };
        if matches!(self.framer.syntax, frame::RecordEnd::Judge(_)) {
            self.framer.taken_values +=
                list::count_values(&piece.text, self.dialect.lists.mark).saturating_sub(1);
        }
        self.buffer.splice(start..start + len, *b"0");
        self.open_list = Some(split);
        Some(piece)
    }
}
