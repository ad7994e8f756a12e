//! Tells an input's format from its first bytes, by [the principle of all readers](crate::runtime::layout).
//!
//! 1. A signature is certain: magic bytes, `[M2]`, an RLE header, `#Life`, `#P` over a block, or JSON's bracket.
//! 2. Without one, each layout says whether it fits: RLE's letters, a grid of numbers, and a drawing.
//! 3. If none does, the first row chooses a reader, which accounts for every byte or names the fault.

use super::{
    Format, Overrides,
    drawing::{self, DrawingLayout},
    fence,
    grid::NumberLayout,
    json, life105, magic, rle,
    text::{self, PeekedLine, SAMPLE_BYTES, is_pair},
};
use crate::{
    Error, Result, Setting,
    runtime::{context::Context, display, io::Input, layout::ambiguous, message::message},
};

/// How an input is to be read.
pub(super) enum Recognised {
    /// Any format but `grid` and `cells`. Its reader needs to know no more.
    Fixed(Format),
    Numbers(NumberLayout),
    Drawing(DrawingLayout),
}

/// Returns the input, decoded if it is text, and how to read it.
pub(super) fn recognise(input: Input, overrides: &Overrides, cx: &Context) -> Result<(Input, Recognised)> {
    let name = input.name().to_owned();
    let by_name = input.extension().and_then(Format::of_extension);
    let (mut input, by_magic) = magic::by_magic(input, &name, cx)?;
    let start = TextStart { text: input.peek(SAMPLE_BYTES)?, name: &name, by_name, overrides };
    let recognised = match (overrides.from, by_magic) {
        (Some(from), Some(found)) if from != found => {
            return Err(Error::input(format!("{name} is in the format {found}, not {from}"))
                .and(message!("drop ", Setting::From)));
        }
        (Some(from @ (Format::Pbm | Format::Pgm | Format::Npy | Format::Png)), None) => {
            return Err(start.refusal(&format!("is not in the format {from}")));
        }
        (from, _) => match from.or(by_magic).or_else(|| start.by_signature()) {
            None | Some(Format::Grid | Format::Cells) => start.by_layouts()?,
            Some(format) => Recognised::Fixed(format),
        },
    };
    if let (Recognised::Fixed(format), Some(_)) = (&recognised, overrides.alive) {
        let problem = message!(Setting::Alive, " is for text grids, and {name} is in the format {format}");
        return Err(Error::options(problem));
    }
    Ok((input, recognised))
}

/// The start of a text.
struct TextStart<'a> {
    text: &'a [u8],
    name: &'a str,
    by_name: Option<Format>,
    overrides: &'a Overrides,
}

fn is_comment(line: &PeekedLine) -> bool {
    b"#!".contains(&line.text[0]) || line.text.starts_with(b"//")
}

impl TextStart<'_> {
    /// The lines that are no comments in any format.
    fn body(&self) -> impl Iterator<Item = PeekedLine<'_>> {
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
        } else if json::is_array(self.after_comments()) {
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

    /// How to read a text without a signature, or one that the user calls `grid` or `cells`.
    fn by_layouts(&self) -> Result<Recognised> {
        let Overrides { from, alive, .. } = *self.overrides;
        let drawing = DrawingLayout::of(self.text, self.overrides, self.by_name);
        if from == Some(Format::Cells) || alive.is_some_and(|symbol| symbol != '1') {
            return Ok(Recognised::Drawing(drawing));
        } else if from.is_none() && drawing.fitting_rows.is_none() && rle::is_bare(self.after_comments()) {
            return Ok(Recognised::Fixed(Format::Rle));
        } else if let Some(line) = fence::line_of_fence(self.text) {
            return Err(fence::refusal(self.name, line, "stands in the text"));
        }
        let numbers = NumberLayout::of(self.text, self.overrides);
        let live = drawing.alphabet.live_symbol().unwrap_or('1');
        // A `#` among zeros, with no text after it, is no comment.
        let has_live_hash = live == '#' && self.body().any(|line| line.text.contains(&b'#'));
        match (numbers.fitting_rows, drawing.fitting_rows) {
            (None, None) => self.by_first_row(numbers, drawing),
            (rows, Some(_)) if rows.is_none() || has_live_hash => Ok(Recognised::Drawing(drawing)),
            (rows, Some(drawn_rows)) if rows != Some(drawn_rows) && alive.is_none() => {
                let as_numbers = ("numbers under a comment or a title", Setting::Alive.with('1'));
                let as_drawing = (&*format!("drawn with {live:?}"), Setting::Alive.with(live));
                Err(ambiguous(format_args!("{}: the rows", self.name), [as_numbers, as_drawing]))
            }
            _ => Ok(Recognised::Numbers(numbers)),
        }
    }

    /// No layout fits, since the text has a fault, or row labels, or only comments. Without any row, the format is the
    /// one that the user, the extension or a comment names.
    fn by_first_row(&self, numbers: NumberLayout, drawing: DrawingLayout) -> Result<Recognised> {
        let is_cells = self.has_comment(&["!"]).then_some(Format::Cells);
        let is_rle = self.has_comment(&["#CXRLE", "#C ", "#N ", "#O ", "#r "]).then_some(Format::Rle);
        let named = self.overrides.from.or(self.by_name).or(is_cells).or(is_rle);
        let is_drawn = drawing.alphabet.symbols.iter().any(|symbol| !symbol.is_ascii_digit());
        match named {
            Some(Format::Life106) if numbers.has_pairs => Ok(Recognised::Fixed(Format::Life106)),
            _ if numbers.has_rows || numbers.has_pairs => Ok(Recognised::Numbers(numbers)),
            _ if is_drawn || named == Some(Format::Cells) => Ok(Recognised::Drawing(drawing)),
            Some(Format::Grid) => Ok(Recognised::Numbers(numbers)),
            None | Some(Format::Pbm | Format::Pgm | Format::Npy) => {
                let names = Format::NAMES.join(", ");
                let advice = message!("if it is one of {names}, say which with ", Setting::From);
                Err(self.refusal("is in no known board format").and(advice))
            }
            Some(format) => Ok(Recognised::Fixed(format)),
        }
    }
}
