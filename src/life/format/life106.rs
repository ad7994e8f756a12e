//! Life 1.06: the coordinates of a live cell on each line.

use std::io::BufRead;

use super::{
    place::{CheckedOverrides, FilePattern, RuleText, Rules},
    text::{self, Text},
};
use crate::{
    Error, Result,
    life::model::{
        cells::Run,
        runs::{BUFFER_BYTES, RunWriter, Sorter, end_of},
        size::is_coordinate,
    },
    runtime::{context::Context, display, io::Output, memory::Lease},
};

/// The shortest line is `0 0`.
pub(super) const LEAST_CELL_BYTES: u64 = 4;

pub(super) fn read(mut text: Text, checked: &CheckedOverrides, cx: &Context) -> Result<FilePattern> {
    let mut sorter = Sorter::new(cx)?;
    let mut comments = Comments::default();
    let mut line = vec![];
    let mut order = None;
    // The number of cells that the file announces, with its line, and the number that it has.
    let (mut announced, mut cells) = (None, 0);
    while let Some(first) = text.skip_space()? {
        text.take_line(&mut line)?;
        if first == b'#' && text::starts_comment(&line) {
            comments.add(text::trim(&line), &text)?;
            if place_in(&line)
                .is_some_and(|place| coordinates(place, &text).is_ok_and(|place| place != (0, 0)))
            {
                return Err(text.error("#P places a block of Life 1.05, and has no meaning in Life 1.06"));
            }
        } else if text::trim(&line).iter().all(|byte| b",;".contains(byte)) {
            // A spreadsheet's empty row.
        } else if order.is_none() && fields(&line).map(|name| name[0].is_ascii_alphabetic()).eq([true; 2]) {
            let unknown =
                || text.expected("a header that says which column is x, such as x,y or row,col", &line);
            order = Some(Order::of_header(&Vec::from_iter(fields(&line))).ok_or_else(unknown)?);
        } else if cells == 0
            && announced.is_none()
            && let Some(count) = text::number::<u64>(text::trim(&line))
        {
            announced = Some((count, text.line));
        } else {
            let (first, second) = coordinates(&line, &text)?;
            let order = *order.get_or_insert(Order::XFirst);
            sorter.push(order.cell(first, second))?;
            cells += 1 + read_plain_lines(&mut text, order, &mut sorter)?;
        }
    }
    if let Some((count, line)) = announced.filter(|&(count, _)| count != cells) {
        let [count, cells] = [count, cells].map(display::count);
        let cause = format!("a number alone counts the cells, and is {count} here, but {cells} follow");
        return Err(Error::at_line(text.name(), line, cause));
    }
    Ok(FilePattern::new(checked.only_rule(text.name(), comments.rules)?, sorter.finish(text.name())?))
}

/// Goes on from the end of a line through those that are at hand and are just two short numbers. Returns how many they are.
fn read_plain_lines(text: &mut Text, order: Order, sorter: &mut Sorter) -> Result<u64> {
    let bytes = text.input.fill()?;
    let (mut rest, mut lines) = (bytes, 0);
    // Most lines end as the one before does: with a gap, the same second number and a line end.
    let (mut ending, mut ending_mask, mut ending_len, mut second) = (1, 0, 0, 0);
    while let [b'\n', line @ ..] = rest
        && let Some((first, after)) = short_number(line)
    {
        let next_bytes = after.first_chunk().map(|&bytes| u64::from_le_bytes(bytes));
        if next_bytes.is_none_or(|bytes| bytes & ending_mask != ending) {
            let [b' ' | b',' | b'\t', digits @ ..] = after else { break };
            let Some((number, end)) = short_number(digits) else { break };
            let end @ [b'\n', ..] = end.strip_prefix(b"\r").unwrap_or(end) else { break };
            (second, ending_len) = (number, after.len() - end.len());
            (ending, ending_mask) = match next_bytes.filter(|_| ending_len < 8) {
                Some(bytes) => {
                    let mask = u64::MAX >> (56 - 8 * ending_len);
                    (bytes & mask, mask)
                }
                None => (1, 0),
            };
        }
        let end = &after[ending_len..];
        sorter.push(order.cell(first, second))?;
        (rest, lines) = (end, lines + 1);
    }
    let read_bytes = bytes.len() - rest.len();
    text.input.consume(read_bytes);
    text.line += lines;
    Ok(lines)
}

/// The number of up to 18 digits that `bytes` start with, and what follows it.
#[inline]
fn short_number(bytes: &[u8]) -> Option<(i64, &[u8])> {
    let (sign, digits) = bytes.strip_prefix(b"-").map_or((1, bytes), |digits| (-1, digits));
    let (mut number, mut len) = (0, 0);
    while let Some(digit @ b'0'..=b'9') = digits.get(len).filter(|_| len < 18) {
        (number, len) = (10 * number + i64::from(digit - b'0'), len + 1);
    }
    (len > 0).then(|| (sign * number, &digits[len..]))
}

#[derive(Clone, Copy)]
pub(super) enum Order {
    XFirst,
    YFirst,
}

impl Order {
    fn cell(self, first: i64, second: i64) -> Run {
        match self {
            Self::XFirst => Run { x: first, y: second, len: 1 },
            Self::YFirst => Run { x: second, y: first, len: 1 },
        }
    }

    /// The order that two names give, such as `x,y`, `row,col` or `cell_x,cell_y`.
    pub fn of_header(names: &[&[u8]]) -> Option<Self> {
        let has_word = |name: &[u8], words: &[&str]| {
            let mut own = name.split(|byte| !byte.is_ascii_alphabetic());
            own.any(|own| words.iter().any(|word| own.eq_ignore_ascii_case(word.as_bytes())))
        };
        let are_x_and_y = |x, y| has_word(x, &["x", "col", "column"]) && has_word(y, &["y", "row"]);
        match *names {
            [first, second] if are_x_and_y(first, second) => Some(Self::XFirst),
            [first, second] if are_x_and_y(second, first) => Some(Self::YFirst),
            _ => None,
        }
    }
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(|&byte| text::is_blank(byte) || b",;\"()".contains(&byte)).filter(|field| !field.is_empty())
}

/// What follows `#P`, unless that starts a word.
pub(super) fn place_in(line: &[u8]) -> Option<&[u8]> {
    let place = text::strip_start(line, "#P")?;
    let is_word = place.first().is_some_and(u8::is_ascii_alphabetic);
    (!is_word).then_some(place)
}

/// What follows `#R`, unless that starts a word.
pub(super) fn rule_in(line: &[u8]) -> Option<&[u8]> {
    text::strip_start(line, "#R").filter(|rule| !rule.first().is_some_and(u8::is_ascii_lowercase))
}

/// What the comments of Life 1.05 and 1.06 have said.
#[derive(Default)]
pub(super) struct Comments {
    pub rules: Rules,
    has_signature: bool,
}

impl Comments {
    /// Heeds `#Life`, `#R 23/3`, and `#N`, which means Conway's rule.
    pub fn add(&mut self, line: &[u8], text: &Text) -> Result<()> {
        if let Some([_version, rest @ ..]) = text::strip_start(line, "#Life 1.0") {
            if std::mem::replace(&mut self.has_signature, true) {
                return Err(text.error("a second pattern starts here, and a file holds one"));
            } else if text::split(rest)
                .any(|word| word.iter().all(|byte| b"0123456789-.*".contains(byte)) && word != b"-")
            {
                return Err(text.expected("the cells on lines of their own", line));
            }
        }
        let rule = if line == b"#N" { Some(&b"B3/S23"[..]) } else { rule_in(line) };
        self.rules.add(rule.and_then(|rule| RuleText::new(rule, text.line)));
        Ok(())
    }
}

pub(super) fn coordinates(line: &[u8], text: &Text) -> Result<(i64, i64)> {
    // Brackets may stand round the pair. Round one number they are a spreadsheet's minus sign.
    let (first, last) = (line.iter().position(u8::is_ascii_digit), line.iter().rposition(u8::is_ascii_digit));
    if first.zip(last).is_some_and(|(first, last)| line[first..last].iter().any(|byte| b"()".contains(byte)))
    {
        return Err(text.expected("a minus sign for a negative number, and no brackets round it", line));
    }
    let mut numbers = fields(line).map(|word| text::number(word).filter(is_coordinate));
    match [numbers.next(), numbers.next(), numbers.next()] {
        [Some(Some(x)), Some(Some(y)), None] => Ok((x, y)),
        _ => Err(text.expected("x and y, two whole numbers within the limit of ±2^62", line)),
    }
}

pub(super) struct Life106Writer {
    output: Output,
    block: Vec<u8>,
    cx: Context,
    _lease: Lease,
}

impl Life106Writer {
    pub fn new(output: Output, cx: &Context) -> Result<Self> {
        let _lease = cx.memory.lease(BUFFER_BYTES, "writing a pattern")?;
        Ok(Self { output, block: b"#Life 1.06\n".to_vec(), cx: cx.clone(), _lease })
    }
}

impl RunWriter for Life106Writer {
    fn write(&mut self, runs: &[Run]) -> Result<()> {
        let (mut x_digits, mut y_digits) = (itoa::Buffer::new(), itoa::Buffer::new());
        for run in runs {
            let y = y_digits.format(run.y).as_bytes();
            for x in run.x..end_of(run) {
                self.block.extend_from_slice(x_digits.format(x).as_bytes());
                self.block.push(b' ');
                self.block.extend_from_slice(y);
                self.block.push(b'\n');
                if self.block.len() as u64 >= BUFFER_BYTES / 2 {
                    self.cx.check()?;
                    self.output.put(&self.block)?;
                    self.block.clear();
                }
            }
        }
        Ok(())
    }

    fn commit(mut self: Box<Self>) -> Result<()> {
        self.output.put(&self.block)?;
        self.output.commit()
    }
}
