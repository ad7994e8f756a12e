//! A PNG picture of two colours, a pixel a cell. The darker colour is alive.

use std::{
    io::{self, BufRead, Read, Seek, SeekFrom},
    sync::Arc,
};

use png::{BitDepth, ColorType, Decoder, DecodingError, InterlaceInfo, Limits, Transformations};

use super::text::Text;
use crate::{
    Error, Result,
    life::model::{cells::RowSource, row_buffer::ROW, size::Size, source::Source},
    runtime::{context::Context, io::Input, memory::Share, spool::Spool},
};

/// The decoder's window and buffers, and what it holds for each pixel of a row: a few rows of up to 8 bytes each.
const DECODER_BYTES: u64 = 512 << 10;
const PIXEL_BYTES: u64 = 48;
const SIGNATURE_BYTES: u64 = 8;
const WHITE: Colour = Colour([u16::MAX; 3]);

pub(super) fn read(mut input: Input, cx: &Context) -> Result<(Size, Source)> {
    let name = input.name().to_owned();
    let failed = |error| failure(&name, error);
    // The width is the first field of the first chunk.
    let width = input.peek(20)?.last_chunk().map_or(0, |&bytes| u32::from_be_bytes(bytes));
    let decoder_bytes = DECODER_BYTES + PIXEL_BYTES * u64::from(width);
    let _lease = cx.memory.lease(decoder_bytes, ROW)?.fixed();
    let chunks = NeededChunks { input: &mut input, bytes_left: SIGNATURE_BYTES };
    let mut decoder = Decoder::new_with_limits(chunks, Limits { bytes: decoder_bytes as usize });
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(failed)?;
    let info = reader.info();
    let size = Size::new(info.width.into(), info.height.into()).checked(&name)?;
    // Where no frame is announced before the still picture, that is no part of the animation.
    if info
        .animation_control
        .is_some_and(|animation| animation.num_frames > 1 || info.frame_control.is_none())
    {
        return Err(Error::input(format!("{name} is an animation, and a board is one picture"))
            .and("save one frame by itself; netpbm's `pngtopam | pnmtopng` keeps the picture that stands for them all"));
    }
    let woven_bytes = if info.interlaced { size.bytes() } else { 0 };
    let _woven_lease = cx.memory.lease(woven_bytes, "an interlaced picture")?.fixed();
    let mut woven = vec![0; woven_bytes as usize];
    let mut palette = Palette::new(reader.output_color_type());
    let mut spool = Spool::new(cx.memory.share(Share::SpooledRows), cx);
    let mut bits = vec![];
    while let Some(row) = reader.next_interlaced_row().map_err(failed)? {
        palette.pack(row.data(), &mut bits).ok_or_else(|| {
            Error::input(format!("{name} has more than two colours"))
                .and("make it black and white first, as netpbm's `pngtopam | pamthreshold -simple | pamtopnm | pnmtopng` does")
        })?;
        match row.interlace() {
            InterlaceInfo::Adam7(pass) => {
                png::expand_interlaced_row(&mut woven, size.row_bytes() as usize, &bits, pass, 1)
            }
            InterlaceInfo::Null(_) => spool.push(&bits)?,
        }
        cx.check()?;
    }
    reader.finish().map_err(failed)?;
    drop(reader);
    spool.push(&woven)?;
    let mut rest = Text { input, line: 1 };
    if rest.skip_while(|byte| byte == 0 || byte.is_ascii_whitespace())?.is_some() {
        return Err(Error::input(format!(
            "{name} has bytes left over after its picture, such as a second one"
        )));
    } else if palette.colours.len() == 1 && palette.has_clear && palette.has_opaque {
        return Err(Error::input(format!(
            "{name} is white on a transparent ground, which counts as white too"
        ))
        .and("to make what is drawn alive, use netpbm's `pngtopam -alpha | pnminvert | pnmtopng`"));
    }
    let is_first_alive = palette.is_first_darker().ok_or_else(|| {
        Error::input(format!("{name} has two colours that are equally dark, so neither is the live one"))
    })?;
    Ok((size, Source::Anywhere(Arc::new(Pixels { spool, size, is_first_alive }))))
}

fn failure(name: &str, error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(cause) if cause.kind() != io::ErrorKind::UnexpectedEof => {
            Error::io("read", name, cause)
        }
        other => {
            Error::input(format!("{name} is cut short, damaged, or no PNG picture that can be read: {other}"))
        }
    }
}

/// Red, green and blue, as they look on a white page.
#[derive(Clone, Copy, PartialEq)]
struct Colour([u16; 3]);

impl Colour {
    fn lightness(self) -> u32 {
        self.0.iter().zip([299, 587, 114]).map(|(&part, weight)| u32::from(part) * weight).sum()
    }
}

/// The colours that have been met, and how a pixel is stored.
struct Palette {
    colours: Vec<Colour>,
    /// The bytes of a pixel of each of those colours.
    known: Vec<Vec<u8>>,
    /// Whether any pixel has been wholly transparent, and whether any has not.
    has_clear: bool,
    has_opaque: bool,
    kind: ColorType,
    sample_bytes: usize,
}

impl Palette {
    fn new((kind, depth): (ColorType, BitDepth)) -> Self {
        Self {
            colours: vec![],
            known: vec![],
            has_clear: false,
            has_opaque: false,
            kind,
            sample_bytes: if depth == BitDepth::Sixteen { 2 } else { 1 },
        }
    }

    /// Also notes whether the pixel is transparent.
    fn colour_of(&mut self, pixel: &[u8]) -> Colour {
        let sample = |index: usize| {
            let bytes = &pixel[index * self.sample_bytes..][..self.sample_bytes];
            u32::from(u16::from_be_bytes([bytes[0], bytes[bytes.len() - 1]]))
        };
        let samples = self.kind.samples();
        let opacity = if samples.is_multiple_of(2) { sample(samples - 1) } else { 0xffff };
        let on_white = |part: u32| (0xffff - (0xffff - part) * opacity / 0xffff) as u16;
        let colour =
            Colour(std::array::from_fn(|index| on_white(sample(if samples < 3 { 0 } else { index }))));
        self.has_clear |= opacity == 0;
        self.has_opaque |= opacity > 0;
        colour
    }

    /// 0 for the first colour that was met, 1 for the second, and `None` for a third.
    #[inline]
    fn index_of(&mut self, pixel: &[u8]) -> Option<u8> {
        if let Some(index) = self.known.iter().position(|known| known.iter().eq(pixel)) {
            return Some(index as u8);
        }
        let colour = self.colour_of(pixel);
        if !self.colours.contains(&colour) && self.colours.len() < 2 {
            self.colours.push(colour);
            self.known.push(pixel.to_vec());
        }
        self.colours.iter().position(|&known| known == colour).map(|index| index as u8)
    }

    /// Makes `bits` the indexes of a row's pixels.
    fn pack(&mut self, pixels: &[u8], bits: &mut Vec<u8>) -> Option<()> {
        let pixel_bytes = self.kind.samples() * self.sample_bytes;
        bits.clear();
        for eight in pixels.chunks(8 * pixel_bytes) {
            let mut byte = 0;
            for (place, pixel) in eight.chunks(pixel_bytes).enumerate() {
                byte |= self.index_of(pixel)? << (7 - place);
            }
            bits.push(byte);
        }
        Some(())
    }

    /// In a picture of one colour, that is alive if it is darker than the middle grey.
    fn is_first_darker(&self) -> Option<bool> {
        let first = self.colours.first()?.lightness();
        match self.colours.get(1) {
            Some(second) => (first != second.lightness()).then(|| first < second.lightness()),
            None => Some(first < WHITE.lightness() / 2),
        }
    }
}

/// Rows in which a set bit is a pixel of the second colour.
struct Pixels {
    spool: Spool,
    size: Size,
    is_first_alive: bool,
}

impl RowSource for Pixels {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        self.spool.read_at(first_row * self.size.row_bytes(), rows)?;
        if self.is_first_alive {
            for byte in &mut *rows {
                *byte = !*byte;
            }
            self.size.clear_pad_bits(rows);
        }
        Ok(())
    }
}

/// The file without the chunks that change no pixel. The decoder would hold some of those in memory, however large.
struct NeededChunks<'a> {
    input: &'a mut Input,
    /// Up to the start of the next chunk.
    bytes_left: u64,
}

impl Read for NeededChunks<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(bytes)?;
        self.consume(read);
        Ok(read)
    }
}

impl BufRead for NeededChunks<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        // A chunk is a length, a name, so many bytes and a checksum. A name in lower case makes it optional.
        while self.bytes_left == 0 {
            let [a, b, c, d, ref name @ ..] = *self.input.peek(8)? else { break };
            let chunk_bytes = u64::from(u32::from_be_bytes([a, b, c, d])) + 12;
            if name.first().is_some_and(u8::is_ascii_lowercase)
                && !matches!(name, b"tRNS" | b"acTL" | b"fcTL")
            {
                io::copy(&mut self.input.take(chunk_bytes), &mut io::sink())?;
            } else {
                self.bytes_left = chunk_bytes;
            }
        }
        let bytes = self.input.fill_buf()?;
        Ok(&bytes[..self.bytes_left.min(bytes.len() as u64) as usize])
    }

    fn consume(&mut self, bytes: usize) {
        self.bytes_left -= bytes as u64;
        self.input.consume(bytes);
    }
}

/// The decoder asks for a reader that can seek, and never does.
impl Seek for NeededChunks<'_> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
