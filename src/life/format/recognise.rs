//! Tells an input's format from its first bytes. The extension only breaks ties.

use super::{Format, grid, json, pbm, plaintext, rle, text};
use crate::{
    Error, Result, display,
    io::{Input, npy},
    magic::Magic,
};

/// How much of a text is looked at.
const SAMPLE_BYTES: usize = 64 << 10;

/// What a file is that people may take for a board, and what to do about it.
fn foreign(start: &[u8]) -> Option<&'static str> {
    Some(match Magic::of(start)? {
        Magic::Png => "a PNG picture; turn it into PBM first, as netpbm's pngtopam and pamditherbw do",
        Magic::Gif => "a GIF picture; turn it into PBM first, as netpbm's giftopnm does",
        Magic::Jpeg => "a JPEG picture; turn it into PBM first",
        Magic::Zip => "a zip archive (or .npz, or a workbook); take the board out of it first",
        Magic::Bzip2 => "compressed with bzip2; only gzip and zstd are read, so pipe it through bzcat",
        Magic::Xz => "compressed with xz; only gzip and zstd are read, so pipe it through xzcat",
        Magic::Netpbm(3 | 6) => "a colour picture (PPM); turn it into PGM first, as netpbm's ppmtopgm does",
        Magic::Netpbm(7) => "a PAM picture; turn it into PBM or PGM first, as netpbm's pamtopnm does",
        Magic::MCell => "in MCell's format, which is not supported; Golly can save it as RLE",
        Magic::Parquet => "a Parquet file, which is no board format",
        _ => return None,
    })
}

/// Returns the format, and the input: decoded if that is text. `from` is what the user says it is.
pub(super) fn recognise(mut input: Input, from: Option<Format>) -> Result<(Input, Format)> {
    let name = input.name().to_owned();
    let start = input.peek(8)?;
    let is_raw = |magic: &[u8]| starts_netpbm(start, magic);
    if is_raw(pbm::UNFINISHED_MAGIC) {
        return Err(pbm::unfinished_error(&name));
    } else if let Some(what) = foreign(start) {
        return Err(Error::input(format!("{name} is {what}")));
    }
    let binary = [
        (is_raw(b"P4"), Format::Pbm),
        (is_raw(b"P5"), Format::Pgm),
        (start.starts_with(npy::MAGIC), Format::Npy),
    ];
    let marked = match binary.into_iter().find(|&(found, _)| found) {
        Some((_, format)) => Some(format),
        None => {
            input = input.into_text()?;
            let sample = input.peek(SAMPLE_BYTES)?;
            if sample.len() < SAMPLE_BYTES && text::trim(sample).is_empty() {
                return Err(Error::input(format!("{name} is empty")));
            }
            [(b"P1", Format::Pbm), (b"P2", Format::Pgm)]
                .into_iter()
                .find_map(|(magic, format)| starts_netpbm(sample, magic).then_some(format))
        }
    };
    let by_name = input.extension().and_then(Format::of_extension);
    let sample = input.peek(SAMPLE_BYTES)?;
    let format = match (from, marked) {
        (Some(from), Some(marked)) if from != marked => {
            return Err(Error::input(format!("{name} is in the format {marked}, not {from}; drop --from")));
        }
        (_, Some(marked)) => Some(marked),
        (Some(from), None) => Some(from),
        (None, None) => of_text(sample, by_name).or(by_name),
    };
    let start = display::quoted(text::trim(sample).split(|&byte| byte == b'\n').next().unwrap_or_default());
    match format {
        Some(format @ (Format::Pbm | Format::Pgm | Format::Npy)) if marked.is_none() => {
            Err(Error::input(format!("{name} is not in the format {format}: it starts with {start}")))
        }
        Some(format) => Ok((input, format)),
        None => Err(Error::input(format!("{name} is in no known board format: it starts with {start}"))
            .and(format_args!("if it is one of {}, say which with --from", Format::NAMES.join(", ")))),
    }
}

fn starts_netpbm(start: &[u8], magic: &[u8]) -> bool {
    let is_header =
        |byte: &u8| byte.is_ascii_whitespace() || byte.is_ascii_digit() || b"#\x0b".contains(byte);
    start.strip_prefix(magic).is_some_and(|rest| rest.first().is_none_or(is_header))
}

fn of_text(sample: &[u8], by_name: Option<Format>) -> Option<Format> {
    let lines = || sample.split(|&byte| byte == b'\n').map(text::trim).filter(|line| !line.is_empty());
    let is_comment = |line: &&[u8]| b"#!".contains(&line[0]) || line.starts_with(b"//");
    let has_comment = |starts: &[&str]| {
        let starts_so = |line: &[u8], start: &str| {
            line.get(..start.len()).is_some_and(|line| line.eq_ignore_ascii_case(start.as_bytes()))
        };
        lines().take_while(is_comment).any(|line| starts.iter().any(|start| starts_so(line, start)))
    };
    let body = || lines().filter(|line| !is_comment(line));
    let first = body().next().unwrap_or_default();
    let from_first =
        &sample[first.as_ptr().addr().saturating_sub(sample.as_ptr().addr()).min(sample.len())..];
    let is_picture = |line: &[u8]| line.iter().all(|&byte| byte == b'.' || plaintext::is_alive(byte));
    let is_pair =
        |line: &[u8]| text::split(line).map(text::number::<i128>).map(|n| n.is_some()).eq([true; 2]);

    Some(if first.starts_with(b"[M2]") {
        Format::Macrocell
    } else if !first.is_empty() && (json::label_len(from_first).is_some() || first[0] == b'{') {
        Format::Json
    } else if rle::is_header(first) {
        Format::Rle
    } else if has_comment(&["#Life 1.0"]) {
        // Some programs put either version's name on the other's lines.
        let is_list =
            if first.is_empty() { has_comment(&["#Life 1.06"]) } else { !b".*".contains(&first[0]) };
        if is_list && (is_pair(first) || has_comment(&["#Life 1.06"])) {
            Format::Life106
        } else {
            Format::Life105
        }
    } else if !first.is_empty() && is_bare_rle(from_first) {
        Format::Rle
    } else if !first.is_empty() && is_picture(first) {
        if has_comment(&["#P ", "#R "]) { Format::Life105 } else { Format::Cells }
    } else if by_name == Some(Format::Life106) && is_pair(first) && !first.contains(&b',') {
        // Two columns of 0 and 1 could be either this or a grid.
        Format::Life106
    } else if body().take(4).any(|line| line == b"[" || line.windows(2).take(80).any(|two| two == b"[[")) {
        Format::Json
    } else if body().take(32).any(|line| grid::is_row(&line[..line.len().min(4096)])) {
        Format::Grid
    } else if has_comment(&["!"]) && by_name != Some(Format::Rle) {
        Format::Cells
    } else if has_comment(&["#CXRLE", "#C ", "#N ", "#O ", "#r "]) && by_name != Some(Format::Life106) {
        Format::Rle
    } else {
        return None;
    })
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
