//! Reads what comes before an RLE pattern's cells: comments and the header.

use super::{Checksum, body::Body};
use crate::{
    Result,
    context::Context,
    life::{
        Size,
        board::is_coordinate,
        format::{
            checksum::CheckpointMark,
            pbm::Checksums,
            place::{CheckedOverrides, Found, RuleText, Runs},
            text::{self, Text},
        },
        runs::RunPacker,
    },
};

#[derive(Default)]
struct Head {
    rule: Option<RuleText>,
    size: Option<Size>,
    position: Option<(i64, i64)>,
    generation: u64,
    checkpoint: Option<CheckpointMark>,
}

pub(crate) fn read(
    mut text: Text,
    checked: &CheckedOverrides,
    checksums: Checksums,
    cx: &Context,
) -> Result<Found> {
    let mut head = Head::default();
    let mut line = vec![];
    let name = text.name().to_owned();
    loop {
        match text.skip_space()? {
            Some(b'#') => {
                text.take_line(&mut line)?;
                head.comment(&line, &text)?;
            }
            Some(_) if head.size.is_none() && is_header(text.input.peek(64)?) => {
                text.take_line(&mut line)?;
                head.header(&line, &text)?;
            }
            None if head.size.is_none() => return Err(text.expected_here("an RLE header or pattern")),
            _ => break,
        }
    }
    // An unsupported rule is a better cause to give than the first of its states.
    checked.rule_and_board(&name, head.rule.as_ref())?;
    let rule = head.rule.as_ref().map_or("", |rule| &rule.text);
    let mark = head.checkpoint.filter(|_| checksums == Checksums::Verified);
    let checksum = mark.map(|mark| (Checksum::new(rule, head.generation, mark.lineage), mark.checksum));
    let mut body = Body::new(text, head.position.unwrap_or((0, 0)), rule, checksum, cx)?;
    let (extent, runs) = match (head.position, head.size) {
        (Some(_), _) => (None, Runs::Stream(Box::new(body))),
        (None, Some(size)) => (Some(size), Runs::Stream(Box::new(body))),
        (None, None) => {
            let stored = RunPacker::all_of(&mut body, &name, cx)?;
            (Some(body.extent()), Runs::Kept(Box::new(stored)))
        }
    };
    let lineage = head.checkpoint.map(|mark| mark.lineage);
    Ok(Found { rule: head.rule, generation: head.generation, lineage, extent, runs })
}

/// In old files a row may start with `x`, but no `=` follows it.
pub(crate) fn is_header(start: &[u8]) -> bool {
    matches!(start, [b'x' | b'X', rest @ ..] if rest.trim_ascii_start().starts_with(b"="))
}

impl Head {
    fn comment(&mut self, line: &[u8], text: &Text) -> Result<()> {
        match text::split(line).take(7).collect::<Vec<_>>()[..] {
            [b"#CXRLE", ..] => self.extension(&line[6..], text)?,
            [b"#C", b"gigalife", b"lineage", _, b"crc64", _] => self.checkpoint = CheckpointMark::parse(line),
            [b"#r", ..] => self.rule = RuleText::new(&line[2..], text.line),
            // `#R` is more often followed by two coordinates, which Golly ignores.
            [b"#R", rule, ..] if rule.contains(&b'/') => self.rule = RuleText::new(&line[2..], text.line),
            _ if line.starts_with(b"#r") && line.get(2).is_some_and(u8::is_ascii_digit) => {
                self.rule = RuleText::new(&line[2..], text.line);
            }
            _ => {}
        }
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
            self.rule =
                RuleText::new(rule.strip_suffix(b",").unwrap_or(rule), text.line).or(self.rule.take());
        }
        let words: Vec<_> = fields.split(|&byte| byte == b'=').flat_map(text::split).collect();
        // Some programs add numbers of their own. Anything else could be cells, or a misspelt rule.
        let (pairs, []) = words.as_chunks::<2>() else { return Err(malformed()) };
        let side =
            |letter: &[u8]| text::number(pairs.iter().find(|[key, _]| key.eq_ignore_ascii_case(letter))?[1]);
        let all_numbers = pairs.iter().all(|[_, value]| text::number::<i128>(value).is_some());
        let (width, height) = side(b"x").zip(side(b"y")).filter(|_| all_numbers).ok_or_else(malformed)?;
        self.size = Some(Size::new(width, height));
        Ok(())
    }
}
