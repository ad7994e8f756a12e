//! Tells an input's format from its first bytes, by [the principle of all readers](crate::runtime::layout).
//!
//! 1. A signature is certain: magic bytes, `[M2]`, an RLE header, `#Life`, `#P` over a block, or JSON's bracket.
//! 2. Without one, each layout says whether it fits: RLE's letters, a grid of numbers, and a drawing.
//! 3. If none does, the nearest one's reader names the fault.

use super::{
    Format, Overrides, drawing,
    fence::FENCE,
    grid, json, life105, life106, magic, rle,
    text::{self, Line, SAMPLE_BYTES},
};
use crate::{
    Error, Result, Setting,
    runtime::{
        context::Context,
        display,
        io::Input,
        layout::{Reading, only_reading},
        message::message,
    },
};

/// How an input is to be read.
pub(super) enum Layout {
    /// Any format but `grid` and `cells`. Its reader needs to know no more.
    Fixed(Format),
    Numbers(grid::Layout),
    Drawing(drawing::Layout),
}

impl Layout {
    /// The format, as far as the start of the input shows it.
    pub fn format(&self) -> Format {
        match self {
            Self::Fixed(format) => *format,
            Self::Drawing(layout) if layout.kind_with(&layout.alphabet) == drawing::Kind::Pattern => {
                Format::Cells
            }
            Self::Numbers(_) | Self::Drawing(_) => Format::Grid,
        }
    }
}

/// Returns the input, decoded if it is text, and how to read it.
pub(super) fn recognise(input: Input, overrides: &Overrides, cx: &Context) -> Result<(Input, Layout)> {
    let name = input.name().to_owned();
    let by_name = input.extension().and_then(Format::of_extension);
    let (mut input, by_magic) = magic::by_magic(input, &name, cx)?;
    let sample = Sample { text: input.peek(SAMPLE_BYTES)?, name: &name, by_name, overrides };
    let layout = match (overrides.from, by_magic) {
        (Some(from), Some(found)) if from != found => {
            return Err(Error::input(format!("{name} is in the format {found}, not {from}"))
                .and(message!("drop ", Setting::From)));
        }
        (_, Some(format)) => Layout::Fixed(format),
        (Some(from @ (Format::Pbm | Format::Pgm | Format::Npy | Format::Png)), None) => {
            return Err(sample.refusal(&format!("is not in the format {from}")));
        }
        (Some(Format::Grid | Format::Cells), None) => sample.by_rows()?,
        (from, None) => match from.or_else(|| sample.by_signature()) {
            Some(format) => Layout::Fixed(format),
            None => sample.by_rows()?,
        },
    };
    if let (Layout::Fixed(format), Some(_)) = (&layout, overrides.alive) {
        return Err(Error::options(message!(
            Setting::Alive,
            " is for text grids, and {name} is in the format {format}"
        )));
    }
    Ok((input, layout))
}

/// The start of a text.
struct Sample<'a> {
    text: &'a [u8],
    name: &'a str,
    by_name: Option<Format>,
    overrides: &'a Overrides,
}

fn is_comment(line: &Line) -> bool {
    b"#!".contains(&line.text[0]) || line.text.starts_with(b"//")
}

fn is_pair(line: &[u8]) -> bool {
    !line.starts_with(b",")
        && text::split(line).map(|word| text::number::<i128>(word).is_some()).eq([true; 2])
}

impl Sample<'_> {
    /// The lines that are no comments in any format.
    fn body(&self) -> impl Iterator<Item = Line<'_>> {
        text::lines(self.text).filter(|line| !is_comment(line))
    }

    /// All from the first of those on.
    fn after_comments(&self) -> &[u8] {
        self.body().next().map_or(&[], |first| &self.text[first.offset..])
    }

    /// Whether one of the opening comments has one of these starts.
    fn has_comment(&self, starts: &[&str]) -> bool {
        let mut comments = text::lines(self.text).take_while(is_comment);
        comments.any(|line| starts.iter().any(|start| text::strip_start(line.text, start).is_some()))
    }

    fn refusal(&self, cause: &str) -> Error {
        let start = text::lines(self.text).next().map_or(&[][..], |line| line.text);
        Error::input(format!("{} {cause}: it starts with {}", self.name, display::quoted(start)))
    }

    fn by_signature(&self) -> Option<Format> {
        let first = self.body().next().map_or(&[][..], |line| line.text);
        let is_block = !first.is_empty() && drawing::symbols(first).all(|symbol| ".*O".contains(symbol));
        if first.starts_with(b"[M2]") {
            Some(Format::Macrocell)
        } else if json::label_len(self.after_comments()).is_some() || first.starts_with(b"{") {
            Some(Format::Json)
        } else if rle::is_header(first) {
            Some(Format::Rle)
        } else if self.has_comment(&["#Life 1.0"]) {
            // Some programs put either version's name on the other's lines.
            let is_list = !is_block && (is_pair(first) || self.has_comment(&["#Life 1.06"]));
            Some(if is_list { Format::Life106 } else { Format::Life105 })
        } else if is_block && text::lines(self.text).any(|line| life105::is_instruction(line.text)) {
            Some(Format::Life105)
        } else if self.by_name == Some(Format::Life106) && is_pair(first) && !first.contains(&b',') {
            self.body().take(2).all(|line| is_pair(line.text)).then_some(Format::Life106)
        } else {
            None
        }
    }

    /// The layout of a text without a signature, or of one that the user calls `grid` or `cells`.
    fn by_rows(&self) -> Result<Layout> {
        let Overrides { from, alive, .. } = *self.overrides;
        let drawing = drawing::Layout::of(self.text, self.overrides, self.by_name);
        if from == Some(Format::Cells) || alive.is_some_and(|symbol| symbol != '1') {
            return Ok(Layout::Drawing(drawing));
        } else if from.is_none() && drawing.fitting_rows.is_none() && rle::is_bare(self.after_comments()) {
            return Ok(Layout::Fixed(Format::Rle));
        } else if let Some(fence) = self.body().find(|line| line.text.starts_with(FENCE)) {
            return Err(Error::at_line(self.name, fence.number, "a Markdown fence stands in the text")
                .and("keep only the lines between the fences"));
        }
        let numbers = grid::Layout::of(self.text, self.overrides);
        // A `#` among zeros, with no text after it, is no comment.
        let has_live_hash = drawing.alphabet.has('#') && self.body().any(|line| line.text.contains(&b'#'));
        let number_rows = numbers.fitting_rows.filter(|_| !has_live_hash || drawing.fitting_rows.is_none());
        let live = drawing.alphabet.live_symbol().unwrap_or('1');
        let drawn_rows = drawing.fitting_rows.filter(|_| alive.is_none() || number_rows.is_none());
        // The two differ where a line is a comment or a title to one, and a row to the other.
        let readings = [
            number_rows.map(|rows| {
                Reading::new("numbers under a comment or a title", Setting::Alive.with('1'), rows)
            }),
            drawn_rows
                .map(|rows| Reading::new(format!("drawn with {live:?}"), Setting::Alive.with(live), rows)),
        ];
        match only_reading(format_args!("{}: the rows", self.name), readings.into_iter().flatten())? {
            Some(_) if number_rows.is_some() => Ok(Layout::Numbers(numbers)),
            Some(_) => Ok(Layout::Drawing(drawing)),
            None => self.nearest(numbers, drawing),
        }
    }

    /// No layout fits the sample, which has a fault, or row labels, or only comments. The reader that is chosen
    /// here still accounts for every byte.
    fn nearest(&self, numbers: grid::Layout, drawing: drawing::Layout) -> Result<Layout> {
        let from = self.overrides.from;
        let has_brackets = |line: Line| line.text == b"[" || line.text.windows(2).any(|two| two == b"[[");
        let is_drawn = drawing.alphabet.symbols().iter().any(|symbol| !symbol.is_ascii_digit());
        let by_name =
            self.by_name.filter(|format| !matches!(format, Format::Pbm | Format::Pgm | Format::Npy));
        let has_pairs = self.body().take(3).last().is_some_and(|line| is_pair(line.text));
        let is_cells = self.has_comment(&["!"]).then_some(Format::Cells);
        let is_rle = self.has_comment(&["#CXRLE", "#C ", "#N ", "#O ", "#r "]).then_some(Format::Rle);
        match from.or(by_name).or(is_cells).or(is_rle) {
            _ if from.is_none() && self.body().take(4).any(has_brackets) => Ok(Layout::Fixed(Format::Json)),
            Some(Format::Life106) if has_pairs => Ok(Layout::Fixed(Format::Life106)),
            _ if numbers.has_rows => Ok(Layout::Numbers(numbers)),
            _ if has_pairs && from.is_none() => {
                Err(self.refusal("is no grid of cells").and(life106::advice()))
            }
            _ if is_drawn => Ok(Layout::Drawing(drawing)),
            Some(Format::Grid) => Ok(Layout::Numbers(numbers)),
            Some(Format::Cells) => Ok(Layout::Drawing(drawing)),
            Some(format) => Ok(Layout::Fixed(format)),
            None => Err(self.refusal("is in no known board format").and(message!(
                "if it is one of ",
                Format::NAMES.join(", "),
                ", say which with ",
                Setting::From
            ))),
        }
    }
}
