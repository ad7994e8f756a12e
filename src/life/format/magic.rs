//! The formats that their first bytes show, and the advice for files that are no boards.

use super::{
    Format, fence, pbm,
    text::{self, SAMPLE_BYTES},
};
use crate::{
    Error, Result,
    runtime::{
        context::Context,
        io::{Input, npy},
        magic::Magic,
    },
};

/// The format that the magic bytes show, if any do, and the input: decoded if it is text.
pub(super) fn by_magic(mut input: Input, name: &str, cx: &Context) -> Result<(Input, Option<Format>)> {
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
    let mut input = fence::without_fence(input.into_text()?, cx)?;
    let sample = input.peek(SAMPLE_BYTES)?;
    if sample.len() < SAMPLE_BYTES && text::trim(sample).is_empty() {
        return Err(Error::input(format!("{name} is empty")));
    } else if sample.iter().take(4).any(|&byte| byte == 0) {
        return Err(Error::input(format!(
            "{name} is in no known board format: it is binary, UTF-32, or UTF-16 without its byte order mark"
        )));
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
