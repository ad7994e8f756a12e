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
    if let Some(format) = binary_format(input.peek(8)?, name)? {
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
    let format = match netpbm_magic(sample) {
        Some(b"P1") => Some(Format::Pbm),
        Some(b"P2") => Some(Format::Pgm),
        _ => None,
    };
    Ok((input, format))
}

/// Fails for a file that people may take for a board, and says what to do about it. Pictures go by way of PNG, in which
/// the darker colour is alive as it is in PBM.
fn binary_format(start: &[u8], name: &str) -> Result<Option<Format>> {
    let by_way_of_png =
        |picture, netpbm| format!("{picture}; turn it into PNG first, as netpbm's `{netpbm}` does");
    let what = match (netpbm_magic(start), Magic::of(start)) {
        (Some(b"P4"), _) => return Ok(Some(Format::Pbm)),
        (Some(b"P5"), _) => return Ok(Some(Format::Pgm)),
        (_, Some(Magic::Png)) => return Ok(Some(Format::Png)),
        (Some(pbm::UNFINISHED_MAGIC), _) => return Err(pbm::unfinished_error(name)),
        (Some(b"P3" | b"P6"), _) => &by_way_of_png("a colour picture (PPM)", "pnmtopng"),
        (_, Some(Magic::Gif)) => &by_way_of_png("a GIF picture", "giftopnm | pnmtopng"),
        (_, Some(Magic::Bmp)) => &by_way_of_png("a BMP picture", "bmptopnm | pnmtopng"),
        (_, Some(Magic::Tiff)) => &by_way_of_png("a TIFF picture", "tifftopnm | pnmtopng"),
        (_, Some(Magic::Netpbm(7))) => &by_way_of_png("a PAM picture", "pamtopnm | pnmtopng"),
        (_, Some(Magic::Jpeg)) => {
            "a JPEG picture; turn it into a PNG of two colours first, as netpbm's \
             `jpegtopnm | pamthreshold -simple | pamtopnm | pnmtopng` does"
        }
        (_, Some(Magic::Zip)) => "a zip archive (or .npz, or a workbook); take the board out of it first",
        (_, Some(Magic::Bzip2)) => {
            "compressed with bzip2; only gzip and zstd are read, so pipe it through bzcat"
        }
        (_, Some(Magic::Xz)) => "compressed with xz; only gzip and zstd are read, so pipe it through xzcat",
        (_, Some(Magic::MCell)) => "in MCell's format, which is not supported; Golly can save it as RLE",
        (_, Some(Magic::Parquet)) => "a Parquet file, which is no board format",
        _ => return Ok(start.starts_with(npy::MAGIC).then_some(Format::Npy)),
    };
    Err(Error::input(format!("{name} is {what}")))
}

/// The first two bytes, if what follows them could be the header of a netpbm picture.
fn netpbm_magic(start: &[u8]) -> Option<&[u8; 2]> {
    let is_header = |byte: &u8| byte.is_ascii_whitespace() || b"0123456789#\x0b".contains(byte);
    start.first_chunk().filter(|_| start.get(2).is_none_or(is_header))
}
