//! Tells an input's format from its first bytes. The first of these rules that applies decides:
//!
//! 1. A signature: magic bytes, `[M2]`, an RLE header, `#Life`, or the bracket that opens JSON.
//! 2. Rows that all fit one form, under any comments, titles and size: 0 and 1, two symbols, or RLE's letters.
//! 3. Rows of which only some fit. The reader then names the place of the fault.
//! 4. The style of the comments, and last the extension.
//!
//! Nothing but a comment is skipped without a warning.

use super::{
    Format, Overrides,
    drawing::{Fit, Head, Kind},
    grid, json, pbm, rle,
    size_line::{SizeLine, cells_in},
    text::{self, Line, MOST_TITLE_LINES},
};
use crate::{
    Error, Result, display,
    io::{Input, npy},
    magic::Magic,
};

/// How much of a text is looked at.
const SAMPLE_BYTES: usize = 64 << 10;

/// The reader for an input, and for a grid what that must know beforehand.
pub(super) enum Reading {
    Pbm,
    Pgm,
    Npy,
    Png,
    Json,
    Numbers(Option<SizeLine>),
    Drawing(Head),
    Rle,
    Life105,
    Life106,
    Macrocell,
}

impl Reading {
    /// The format, as far as the start of the input shows it.
    pub fn format(&self) -> Format {
        match self {
            Self::Pbm => Format::Pbm,
            Self::Pgm => Format::Pgm,
            Self::Npy => Format::Npy,
            Self::Png => Format::Png,
            Self::Json => Format::Json,
            Self::Drawing(head) if head.kind_with(&head.alphabet) == Kind::Pattern => Format::Cells,
            Self::Numbers(_) | Self::Drawing(_) => Format::Grid,
            Self::Rle => Format::Rle,
            Self::Life105 => Format::Life105,
            Self::Life106 => Format::Life106,
            Self::Macrocell => Format::Macrocell,
        }
    }
}

/// What a file is that people may take for a board, and what to do about it. Pictures go by way of PNG, in which the
/// darker colour is alive as it is in PBM.
fn foreign(start: &[u8]) -> Option<&'static str> {
    if starts_netpbm(start, b"P3") || starts_netpbm(start, b"P6") {
        return Some("a colour picture (PPM); turn it into PNG first, as netpbm's `pnmtopng` does");
    }
    Some(match Magic::of(start)? {
        Magic::Gif => "a GIF picture; turn it into PNG first, as netpbm's `giftopnm | pnmtopng` does",
        Magic::Bmp => "a BMP picture; turn it into PNG first, as netpbm's `bmptopnm | pnmtopng` does",
        Magic::Tiff => "a TIFF picture; turn it into PNG first, as netpbm's `tifftopnm | pnmtopng` does",
        Magic::Netpbm(7) => "a PAM picture; turn it into PNG first, as netpbm's `pamtopnm | pnmtopng` does",
        Magic::Jpeg => {
            "a JPEG picture; turn it into a PNG of two colours first, as netpbm's \
             `jpegtopnm | pamthreshold -simple | pamtopnm | pnmtopng` does"
        }
        Magic::Zip => "a zip archive (or .npz, or a workbook); take the board out of it first",
        Magic::Bzip2 => "compressed with bzip2; only gzip and zstd are read, so pipe it through bzcat",
        Magic::Xz => "compressed with xz; only gzip and zstd are read, so pipe it through xzcat",
        Magic::MCell => "in MCell's format, which is not supported; Golly can save it as RLE",
        Magic::Parquet => "a Parquet file, which is no board format",
        _ => return None,
    })
}

/// Returns how to read the input, and the input: decoded if it is text.
pub(super) fn recognise(input: Input, overrides: &Overrides) -> Result<(Input, Reading)> {
    let name = input.name().to_owned();
    let (mut input, marked) = by_magic(input, &name)?;
    let by_name = input.extension().and_then(Format::of_extension);
    let sample = input.peek(SAMPLE_BYTES)?;
    let start = display::quoted(text::trim(sample).split(|&byte| byte == b'\n').next().unwrap_or_default());
    let sample = Sample::new(if marked.is_some() { &[] } else { sample }, by_name, overrides.alive);
    let format = match (overrides.from, marked) {
        (Some(from), Some(marked)) if from != marked => {
            return Err(Error::input(format!("{name} is in the format {marked}, not {from}; drop --from")));
        }
        (from, marked) => from.or(marked).or_else(|| sample.format()),
    };
    let reading = match format {
        None => {
            return Err(Error::input(format!("{name} is in no known board format: it starts with {start}"))
                .and(format_args!("if it is one of {}, say which with --from", Format::NAMES.join(", "))));
        }
        Some(format @ (Format::Grid | Format::Cells)) => sample.grid_reading(format, overrides.from),
        Some(format @ (Format::Pbm | Format::Pgm | Format::Npy | Format::Png)) if marked.is_none() => {
            return Err(Error::input(format!(
                "{name} is not in the format {format}: it starts with {start}"
            )));
        }
        Some(format) if overrides.alive.is_some() => {
            return Err(Error::options(format!(
                "--alive is for text grids, and {name} is in the format {format}"
            )));
        }
        Some(Format::Pbm) => Reading::Pbm,
        Some(Format::Pgm) => Reading::Pgm,
        Some(Format::Npy) => Reading::Npy,
        Some(Format::Png) => Reading::Png,
        Some(Format::Json) => Reading::Json,
        Some(Format::Rle) => Reading::Rle,
        Some(Format::Life105) => Reading::Life105,
        Some(Format::Life106) => Reading::Life106,
        Some(Format::Macrocell) => Reading::Macrocell,
    };
    Ok((input, reading))
}

/// The format that the magic bytes show, if any do.
fn by_magic(mut input: Input, name: &str) -> Result<(Input, Option<Format>)> {
    let start = input.peek(8)?;
    if starts_netpbm(start, pbm::UNFINISHED_MAGIC) {
        return Err(pbm::unfinished_error(name));
    } else if let Some(what) = foreign(start) {
        return Err(Error::input(format!("{name} is {what}")));
    }
    let binary = [
        (starts_netpbm(start, b"P4"), Format::Pbm),
        (starts_netpbm(start, b"P5"), Format::Pgm),
        (start.starts_with(npy::MAGIC), Format::Npy),
        (matches!(Magic::of(start), Some(Magic::Png)), Format::Png),
    ];
    if let Some((_, format)) = binary.into_iter().find(|&(found, _)| found) {
        return Ok((input, Some(format)));
    }
    let mut input = input.into_text()?;
    let sample = input.peek(SAMPLE_BYTES)?;
    if sample.len() < SAMPLE_BYTES && text::trim(sample).is_empty() {
        return Err(Error::input(format!("{name} is empty")));
    }
    let plain = [(b"P1", Format::Pbm), (b"P2", Format::Pgm)];
    let format = plain.into_iter().find_map(|(magic, format)| starts_netpbm(sample, magic).then_some(format));
    Ok((input, format))
}

fn starts_netpbm(start: &[u8], magic: &[u8]) -> bool {
    let is_header =
        |byte: &u8| byte.is_ascii_whitespace() || byte.is_ascii_digit() || b"#\x0b".contains(byte);
    start.strip_prefix(magic).is_some_and(|rest| rest.first().is_none_or(is_header))
}

/// The start of a text.
struct Sample<'a> {
    text: &'a [u8],
    /// The comments above the first line that is none.
    comments: Vec<&'a [u8]>,
    /// The first lines that are no comments.
    body: Vec<Line<'a>>,
    /// All from the first of those on.
    from_first: &'a [u8],
    drawing: Head,
    by_name: Option<Format>,
}

impl<'a> Sample<'a> {
    fn new(text: &'a [u8], by_name: Option<Format>, alive: Option<char>) -> Self {
        let is_comment = |line: &Line| b"#!".contains(&line.text[0]) || line.text.starts_with(b"//");
        let comments = text::lines(text).take_while(is_comment).map(|line| line.text).collect();
        let body: Vec<_> = text::lines(text).filter(|line| !is_comment(line)).take(32).collect();
        let from_first = body.first().map_or(&[][..], |first| &text[first.offset..]);
        Self { text, comments, body, from_first, drawing: Head::of(text, alive), by_name }
    }

    fn format(&self) -> Option<Format> {
        self.by_signature().or(self.by_rows()).or(self.by_comments()).or(self.by_name)
    }

    /// The reader for a grid or a plaintext pattern. `from` is what the user says it is.
    fn grid_reading(self, format: Format, from: Option<Format>) -> Reading {
        if format == Format::Grid && !self.is_drawn() && self.drawing.alive.is_none_or(|alive| alive == '1') {
            let titles = self.body.iter().take(MOST_TITLE_LINES).take_while(|line| !grid::is_row(line.text));
            let mut starts = 0..=titles.count();
            return Reading::Numbers(starts.find_map(|start| SizeLine::at_start(&self.body[start..])));
        }
        let mut head = self.drawing;
        head.asked = from.map(|from| if from == Format::Cells { Kind::Pattern } else { Kind::Raster });
        head.is_marked_pattern |= from.or(self.by_name) == Some(Format::Cells);
        Reading::Drawing(head)
    }

    fn first(&self) -> &[u8] {
        self.body.first().map_or(&[], |line| line.text)
    }

    fn has_comment(&self, starts: &[&str]) -> bool {
        let starts_so = |line: &[u8], start: &str| {
            line.get(..start.len()).is_some_and(|line| line.eq_ignore_ascii_case(start.as_bytes()))
        };
        self.comments.iter().any(|line| starts.iter().any(|start| starts_so(line, start)))
    }

    fn starts_with_pair(&self) -> bool {
        text::split(self.first()).map(|word| text::number::<i128>(word).is_some()).eq([true; 2])
    }

    fn by_signature(&self) -> Option<Format> {
        let first = self.first();
        if first.starts_with(b"[M2]") {
            Some(Format::Macrocell)
        } else if json::label_len(self.from_first).is_some() || first.starts_with(b"{") {
            Some(Format::Json)
        } else if rle::is_header(first) {
            Some(Format::Rle)
        } else if self.has_comment(&["#Life 1.0"]) {
            // Some programs put either version's name on the other's lines.
            let is_block = matches!(first, [b'.' | b'*', ..]);
            let is_list = !is_block && (self.starts_with_pair() || self.has_comment(&["#Life 1.06"]));
            Some(if is_list { Format::Life106 } else { Format::Life105 })
        } else {
            None
        }
    }

    fn by_rows(&self) -> Option<Format> {
        let Head { fit, alphabet, size_line, .. } = &self.drawing;
        let has_brackets =
            |line: &Line| line.text == b"[" || line.text.windows(2).take(80).any(|two| two == b"[[");
        // `bo`, `o!` and `o$` are two symbols too, but neither is a usual dead one.
        let is_no_rle = *fit == Fit::AllRows
            && (alphabet.is_named()
                || !alphabet.has('!') && (alphabet.has_usual_dead() || size_line.is_some()));
        if !is_no_rle && is_bare_rle(self.from_first) {
            Some(Format::Rle)
        } else if *fit > Fit::Not && alphabet.is_plaintext() && self.has_comment(&["#P ", "#R "]) {
            Some(Format::Life105)
        } else if self.by_name == Some(Format::Life106) && self.could_be_coordinates() {
            Some(Format::Life106)
        } else if self.body.iter().take(4).any(has_brackets) {
            Some(Format::Json)
        } else if !is_no_rle
            && !alphabet.is_plaintext()
            && !self.has_number_rows()
            && self.by_comments().is_some()
        {
            self.by_comments()
        } else if self.is_drawn() || self.has_number_rows() {
            Some(Format::Grid)
        } else {
            None
        }
    }

    /// Two columns of 0 and 1 could be either these or a grid.
    fn could_be_coordinates(&self) -> bool {
        let are_pairs = self.body.iter().take(2).all(|line| text::split(line.text).count() == 2);
        are_pairs && self.starts_with_pair() && !self.first().contains(&b',')
    }

    fn has_number_rows(&self) -> bool {
        self.body.iter().any(|line| grid::is_row(line.text))
    }

    /// Whether a grid is of symbols rather than numbers. A row of zeros is both.
    fn is_drawn(&self) -> bool {
        let Head { fit, alphabet, first_width, first_row_line, .. } = &self.drawing;
        let mut rows =
            text::lines(self.text).filter(|line| line.number >= *first_row_line).take(32).peekable();
        // Above rows of numbers, a line without any is a header or a banner.
        if rows.clone().nth(1).is_some() {
            rows.next_if(|first| !first.text.iter().any(u8::is_ascii_digit));
        }
        let is_number_row = |line: Line| match alphabet.has('.') {
            // Digits that are packed together have no decimals.
            true => text::split(line.text).all(|word| text::cell(word).is_some()),
            false => !line.text.contains(&b'#') && cells_in(line.text).is_some(),
        };
        let has_only_digits = alphabet.symbols().iter().all(char::is_ascii_digit);
        match fit {
            Fit::Not => false,
            _ if self.drawing.alive.is_some_and(|alive| alive != '1') => true,
            // One or two columns of other digits are more likely coordinates.
            Fit::AllRows if has_only_digits => {
                *first_width > 2 && !alphabet.has('1') && alphabet.symbols() != ['0']
            }
            Fit::AllRows => !rows.all(is_number_row),
            Fit::FirstRow => alphabet.has('.') && alphabet.is_plaintext() || !self.has_number_rows(),
        }
    }

    fn by_comments(&self) -> Option<Format> {
        if self.has_comment(&["!"]) && self.by_name != Some(Format::Rle) {
            Some(Format::Cells)
        } else if self.has_comment(&["#CXRLE", "#C ", "#N ", "#O ", "#r "])
            && self.by_name != Some(Format::Life106)
        {
            Some(Format::Rle)
        } else {
            None
        }
    }
}

/// Whether `body` is RLE without a header: only RLE's letters, and something that no other format has.
fn is_bare_rle(body: &[u8]) -> bool {
    let end =
        body.iter().position(|byte| !byte.is_ascii_whitespace() && !b"0123456789boxy.ABCDE$".contains(byte));
    let (cells, rest) = body.split_at(end.unwrap_or(body.len()));
    let has = |letters: &[u8]| cells.iter().any(|byte| letters.contains(byte));
    // A `!` that starts a line may be a plaintext comment.
    let is_closed = rest.starts_with(b"!") && !cells.ends_with(b"\n");
    has(b"bo.A$") && is_closed
        || (rest.is_empty() || rest[0] == b'!') && (has(b"$") || has(b"o") && has(b"b23456789"))
}
