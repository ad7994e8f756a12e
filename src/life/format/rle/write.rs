//! Writes RLE, in lines that Golly and older programs take.

use std::mem;

use super::{
    Checksum,
    piece::{MOST_CELL_BYTE_BYTES, MOST_RUN_BYTES, Pen, Piece},
};
use crate::{
    Result,
    life::{
        format::checksum::CheckpointMark,
        model::{
            board::Meta,
            cells::{Pattern, RowWriter, Run},
            rule::Suffix,
            runs::{BUFFER_BYTES, RunWriter, end_of, pour},
            size::{Rect, Size},
        },
    },
    runtime::{
        context::Context,
        io::Output,
        memory::Lease,
        task_queue::{self, TaskQueue},
    },
};

/// No line is longer, except for a header with a long rule.
const LINE_BYTES: usize = 70;
const BLOCK_BYTES: usize = 32 << 10;
/// The least memory for the cells and the text of a piece.
const LEAST_PIECE_BYTES: u64 = 40 << 10;

/// The checksum that a checkpoint of `pattern` records.
pub(crate) fn checksum_of(
    meta: &Meta,
    suffix: Suffix,
    pattern: &dyn Pattern,
    cx: &Context,
) -> Result<Option<u64>> {
    let Some(lineage) = meta.lineage else { return Ok(None) };
    let mut checksum = Checksum::new(&format!("{}{suffix}", meta.rule), meta.generation, lineage);
    pour(&mut *pattern.runs(cx)?, cx, |runs| {
        checksum.add(runs);
        Ok(())
    })?;
    Ok(Some(checksum.value()))
}

/// Takes either runs or the rows of a bounded board. Its bytes do not depend on where it cuts them into pieces.
pub(crate) struct RleWriter {
    frame: Rect,
    /// The place of the next row's first cell, if it takes rows.
    next_y: i64,
    /// The piece that is being filled.
    piece: Piece,
    piece_bytes: usize,
    queue: TaskQueue<Piece>,
    /// The last run so far, which the next piece may lengthen, and the pen that stands before it.
    open_run: Option<Run>,
    pen: Pen,
    lines: Lines,
    _lease: Lease,
}

impl RleWriter {
    /// All runs will lie within `frame`.
    pub fn new(
        mut output: Output,
        meta: &Meta,
        suffix: Suffix,
        frame: Rect,
        checksum: Option<u64>,
        cx: &Context,
    ) -> Result<Self> {
        let Rect { x, y, width, height } = frame;
        let mut place = format!("#CXRLE Pos={x},{y} Gen={}", meta.generation);
        if place.len() > LINE_BYTES {
            place = place.replace(" Gen", "\n#CXRLE Gen");
        }
        if let Some((lineage, checksum)) = meta.lineage.zip(checksum) {
            place += &format!("\n{}", CheckpointMark { lineage, checksum });
        }
        let mut header = format!("x = {width}, y = {height}, rule = {}{suffix}", meta.rule);
        if header.len() > LINE_BYTES {
            header.retain(|letter| letter != ' ');
        }
        output.put(format!("{place}\n{header}\n").as_bytes())?;
        let piece_bytes = match cx.threads {
            1 => LEAST_PIECE_BYTES,
            _ => task_queue::fitting_task_bytes(cx).saturating_sub(BUFFER_BYTES).max(LEAST_PIECE_BYTES),
        };
        let task_bytes = piece_bytes + BUFFER_BYTES;
        Ok(Self {
            _lease: cx.memory.lease(task_bytes + BLOCK_BYTES as u64, "writing a pattern")?,
            frame,
            next_y: y,
            piece: Piece::new(x),
            piece_bytes: piece_bytes as usize,
            queue: TaskQueue::new(task_bytes, cx),
            open_run: None,
            pen: Pen::new(x, y),
            lines: Lines { output, block: vec![], free_bytes: LINE_BYTES },
        })
    }

    /// Sends the piece off, and writes the oldest if that comes back for it.
    fn send_piece(&mut self) -> Result<()> {
        let filled = mem::replace(&mut self.piece, Piece::new(self.frame.x));
        if let Some(done) = self.queue.push(filled) {
            self.join(&done)?;
            self.piece = done;
        }
        Ok(())
    }

    /// Writes a piece after those before it.
    fn join(&mut self, piece: &Piece) -> Result<()> {
        let Some(first) = piece.first else { return Ok(()) };
        match &mut self.open_run {
            Some(open) if (open.y, end_of(open)) == (first.y, first.x) => open.len += first.len,
            _ => {
                self.close_run()?;
                self.open_run = Some(first);
            }
        }
        let Some(last) = piece.last else { return Ok(()) };
        self.close_run()?;
        self.lines.put(piece.pen.text_before_last_run())?;
        self.pen.start_after(&Run { len: 0, ..last });
        self.open_run = Some(last);
        Ok(())
    }

    fn close_run(&mut self) -> Result<()> {
        let Some(run) = self.open_run.take() else { return Ok(()) };
        self.pen.write(&[run]);
        self.lines.put(self.pen.text())?;
        self.pen.start_after(&run);
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.send_piece()?;
        while let Some(done) = self.queue.pop() {
            self.join(&done)?;
        }
        self.close_run()?;
        self.lines.put(b"!")?;
        self.lines.commit()
    }
}

impl RunWriter for RleWriter {
    fn write(&mut self, mut runs: &[Run]) -> Result<()> {
        let most_runs = self.piece_bytes / (size_of::<Run>() + MOST_RUN_BYTES);
        while !runs.is_empty() {
            let fitting;
            (fitting, runs) = runs.split_at(runs.len().min(most_runs - self.piece.runs.len()));
            self.piece.runs.extend_from_slice(fitting);
            if self.piece.runs.len() == most_runs {
                self.send_piece()?;
            }
        }
        Ok(())
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.finish()
    }
}

/// The rows are those of its frame.
impl RowWriter for RleWriter {
    fn write(&mut self, rows: &[u8]) -> Result<()> {
        let row_bytes = self.frame.size().row_bytes().max(1) as usize;
        let most_bytes = self.piece_bytes / (1 + MOST_CELL_BYTE_BYTES);
        // A piece is some whole rows, or a part of one.
        for rows in rows.chunks((most_bytes / row_bytes).max(1) * row_bytes) {
            let height = rows.len() / row_bytes;
            for (part, offset) in rows.chunks(most_bytes).zip((0..).step_by(most_bytes)) {
                // Empty space is not worth copying. A fold has no branch, so it is done in vectors.
                if part.chunks(256).any(|bytes| bytes.iter().fold(0, |all, byte| all | byte) != 0) {
                    self.piece.rows.extend_from_slice(part);
                    self.piece.size = Size::new(8 * (part.len() / height) as u64, height as u64);
                    self.piece.corner = (self.frame.x + 8 * offset, self.next_y);
                    self.send_piece()?;
                }
            }
            self.next_y += height as i64;
        }
        Ok(())
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.finish()
    }
}

/// Fills lines as far as it can without parting a count from its letter.
struct Lines {
    output: Output,
    block: Vec<u8>,
    /// What is left of the present line.
    free_bytes: usize,
}

impl Lines {
    /// `text` ends with a letter.
    fn put(&mut self, mut text: &[u8]) -> Result<()> {
        while text.len() > self.free_bytes {
            let last_letter = text[..self.free_bytes].iter().rposition(|byte| !byte.is_ascii_digit());
            let line;
            (line, text) = text.split_at(last_letter.map_or(0, |last| last + 1));
            self.block.extend_from_slice(line);
            self.block.push(b'\n');
            self.free_bytes = LINE_BYTES;
            if self.block.len() + 2 * LINE_BYTES >= BLOCK_BYTES {
                self.output.put(&self.block)?;
                self.block.clear();
            }
        }
        self.block.extend_from_slice(text);
        self.free_bytes -= text.len();
        Ok(())
    }

    fn commit(mut self) -> Result<()> {
        self.block.push(b'\n');
        self.output.put(&self.block)?;
        self.output.commit()
    }
}
