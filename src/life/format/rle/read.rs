//! Reads what comes before an RLE pattern's cells: comments and the header.

use std::io::BufRead;

use super::{Checksum, body::Body};
use crate::{
    Result,
    life::{
        format::{
            checksum::CheckpointMark,
            crowded,
            pbm::Checksums,
            place::{CheckedOverrides, FilePattern, RuleText, Rules, Runs},
            text::{self, Text},
        },
        model::{
            rule::Rule,
            runs::RunPacker,
            size::{Rect, Size, is_coordinate},
        },
    },
    runtime::context::Context,
};

#[derive(Default)]
struct RleHead {
    rules: Rules,
    size: Option<Size>,
    position: Option<(i64, i64)>,
    generation: u64,
    checkpoint: Option<CheckpointMark>,
}

/// A pipe has no `file_bytes`.
pub(crate) fn read(
    mut text: Text,
    file_bytes: Option<u64>,
    checked: &CheckedOverrides,
    checksums: Checksums,
    cx: &Context,
) -> Result<FilePattern> {
    let mut head = RleHead::default();
    let mut line = vec![];
    let name = text.name().to_owned();
    loop {
        match text.skip_space()? {
            Some(b'#') => {
                text.take_line(&mut line)?;
                head.comment(&line, &text)?;
            }
            Some(_) if head.size.is_none() && is_header(text.input.peek(64)?) => {
                match cells_on_header_line(text.peek_line()?) {
                    Some(start) => {
                        line = text.input.peek(start)?.to_vec();
                        text.input.consume(start);
                    }
                    None => text.take_line(&mut line)?,
                }
                head.header(&line, &text)?;
            }
            None if head.size.is_none() => return Err(text.expected_here("an RLE header or pattern")),
            _ => break,
        }
    }
    let own_rule = checked.only_rule(&name, head.rules)?;
    // An unsupported rule is a better cause to give than the first of its states.
    let (_, board) = checked.rule_and_board(&name, own_rule.as_ref())?;
    let (x, y) = head.position.unwrap_or((0, 0));
    let own_box = head.size.map(|size| Rect::new(x, y, size.width, size.height));
    let crowded_box = own_box
        .filter(|&rect| board.size.is_none() && crowded::is_crowded_text(file_bytes.unwrap_or(0), rect));
    let rule = own_rule.as_ref().map_or("", |rule| &rule.text);
    let mark = head.checkpoint.filter(|_| checksums == Checksums::Verified);
    let checksum = mark.map(|mark| (Checksum::new(rule, head.generation, mark.lineage), mark.checksum));
    let mut body = Body::new(text, (x, y), head.size, rule, checksum, cx)?;
    let (extent, runs) = match (head.position, head.size, crowded_box) {
        (position, size, Some(rect)) => {
            (size.filter(|_| position.is_none()), Runs::Kept(crowded::keep_runs(&name, &mut body, rect, cx)?))
        }
        (Some(_), _, None) => (None, Runs::Stream(Box::new(body))),
        (None, Some(size), None) => (Some(size), Runs::Stream(Box::new(body))),
        (None, None, None) => {
            let stored = RunPacker::all_of(&mut body, &name, cx)?;
            (Some(body.extent()), Runs::Kept(Box::new(stored)))
        }
    };
    let lineage = head.checkpoint.map(|mark| mark.lineage);
    Ok(FilePattern { rule: own_rule, generation: head.generation, lineage, extent, runs })
}

/// In old files a row may start with `x`, but no `=` follows it.
pub(crate) fn is_header(start: &[u8]) -> bool {
    matches!(start, [b'x' | b'X', rest @ ..] if rest.trim_ascii_start().starts_with(b"="))
}

/// Whether `text` is RLE without a header: only RLE's letters, and among them something that a drawing lacks.
pub(crate) fn is_bare(text: &[u8]) -> bool {
    let end =
        text.iter().position(|byte| !byte.is_ascii_whitespace() && !b"0123456789boxy.ABCDE$".contains(byte));
    let (cells, rest) = text.split_at(end.unwrap_or(text.len()));
    let has = |letters: &[u8]| cells.iter().any(|byte| letters.contains(byte));
    let is_one_line = rest.starts_with(b"!") && text::lines(text).nth(1).is_none();
    let is_rle = has(b"$") || has(b"oA") && has(b"b23456789") || has(b"boA") && is_one_line;
    is_rle && rest.first().is_none_or(|next| b"!#".contains(next))
}

/// Where the cells start in a header's line, if they do: a pattern that is pasted may lose its line ends.
fn cells_on_header_line(line: &[u8]) -> Option<usize> {
    let remark = line.iter().position(|byte| b"(#".contains(byte)).unwrap_or(line.len());
    let starts_cells = |&at: &usize| {
        let word = line[at..].split(|&byte| text::is_blank(byte)).next().unwrap_or_default();
        let cells = word.split_inclusive(|&byte| byte == b'!').next().unwrap_or_default();
        cells.iter().all(|byte| b"0123456789bo.ABCDE$!".contains(byte))
            && (cells.iter().any(|byte| b"o$!".contains(byte)) || matches!(cells, [b'1'..=b'9', .., b'b']))
            && !text::trim(&line[..at]).ends_with(b"=")
    };
    (1..remark).filter(|&at| text::is_blank(line[at - 1])).find(starts_cells)
}

/// The rule that a comment gives. `#R` is more often followed by two coordinates, which Golly ignores.
pub(super) fn rule_in(comment: &[u8]) -> Option<&[u8]> {
    let is_rule = |word: &[u8]| word.contains(&b'/') || String::from_utf8_lossy(word).parse::<Rule>().is_ok();
    match comment {
        [b'#', b'r', rest @ ..] if rest.first().is_some_and(|next| !next.is_ascii_alphabetic()) => Some(rest),
        [b'#', b'r' | b'R', rest @ ..] => {
            Some(rest).filter(|rest| text::split(rest).next().is_some_and(is_rule))
        }
        _ => None,
    }
}

impl RleHead {
    fn comment(&mut self, line: &[u8], text: &Text) -> Result<()> {
        if let Some(fields) = text::strip_start(line, "#CXRLE") {
            self.extension(fields, text)?;
        }
        self.checkpoint = CheckpointMark::parse(line).or(self.checkpoint);
        self.rules.add(rule_in(line).and_then(|rule| RuleText::new(rule, text.line)));
        Ok(())
    }

    /// Reads `Pos=x,y Gen=n`.
    fn extension(&mut self, fields: &[u8], text: &Text) -> Result<()> {
        let mut words = fields.split(|&byte| byte == b'=').flat_map(text::split);
        while let Some(key) = words.next() {
            if key.eq_ignore_ascii_case(b"Pos") {
                let mut coordinate = || words.next().and_then(text::number).filter(is_coordinate);
                let position = coordinate().zip(coordinate());
                self.position = Some(position.ok_or_else(|| text.expected("Pos=x,y within ±2^62", fields))?);
            } else if key.eq_ignore_ascii_case(b"Gen") {
                let generation = words.next().and_then(text::number);
                self.generation = generation.ok_or_else(|| text.expected("Gen=n below 2^64", fields))?;
            } else {
                return Err(text.expected("Pos=x,y or Gen=n after #CXRLE", fields));
            }
        }
        Ok(())
    }

    /// Reads `x = 3, y = 3, rule = B3/S23`. A rule may hold commas, so it takes the rest of the line.
    fn header(&mut self, line: &[u8], text: &Text) -> Result<()> {
        let malformed = || text.expected("a header such as \"x = 3, y = 3, rule = B3/S23\"", line);
        let rule_at = line.windows(4).position(|word| word.eq_ignore_ascii_case(b"rule"));
        let (fields, rule) = line.split_at(rule_at.unwrap_or(line.len()));
        if let Some(rule) = rule.get(4..) {
            let rule = text::trim(rule).strip_prefix(b"=").ok_or_else(malformed)?;
            let rule = RuleText::new(rule.strip_suffix(b",").unwrap_or(rule), text.line);
            // These are cells, which would be lost with a rule that the user overrides.
            if rule.as_ref().is_some_and(|rule| rule.text.contains(['$', '!'])) {
                return Err(malformed());
            }
            self.rules.add(rule);
        }
        let words: Vec<_> = fields.split(|&byte| byte == b'=').flat_map(text::split).collect();
        let [b"x" | b"X", width, b"y" | b"Y", height] = words[..] else { return Err(malformed()) };
        let (width, height) = text::number(width).zip(text::number(height)).ok_or_else(malformed)?;
        self.size = Some(Size::new(width, height));
        Ok(())
    }
}
