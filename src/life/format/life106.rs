//! Life 1.06: the coordinates of a live cell on each line.

use super::{
    place::{Found, RuleText},
    text::{self, Text},
};
use crate::{
    Result,
    context::Context,
    display,
    io::Output,
    life::{
        board::is_coordinate,
        cells::Run,
        runs::{BUFFER_BYTES, RunWriter, Sorter, end_of},
    },
    memory::Lease,
};

/// The shortest line is `0 0`.
pub(super) const LEAST_CELL_BYTES: u64 = 4;

pub(super) fn read(mut text: Text, cx: &Context) -> Result<Found> {
    let mut sorter = Sorter::new(cx)?;
    let mut rule = None;
    let mut line = vec![];
    let mut order = None;
    while let Some(first) = text.skip_space()? {
        text.take_line(&mut line)?;
        if first == b'#' {
            note_rule(&line, &text, &mut rule);
            if line.starts_with(b"#P") && coordinates(&line[2..], &text).is_ok_and(|place| place != (0, 0)) {
                return Err(text.error("#P places a block of Life 1.05, and has no meaning in Life 1.06"));
            }
        } else if order.is_none() && is_header(&line) {
            order = Some(Order::of_header(&line, &text, cx));
        } else {
            let (first, second) = coordinates(&line, &text)?;
            let (x, y) = match order.get_or_insert(Order::XFirst) {
                Order::XFirst => (first, second),
                Order::YFirst => (second, first),
            };
            sorter.push(Run { y, x, len: 1 })?;
        }
    }
    Ok(Found::new(rule, sorter.finish(text.name())?))
}

enum Order {
    XFirst,
    YFirst,
}

impl Order {
    fn of_header(line: &[u8], text: &Text, cx: &Context) -> Self {
        match &fields(line).next().unwrap_or_default().to_ascii_lowercase()[..] {
            b"x" | b"col" | b"column" => Self::XFirst,
            b"y" | b"row" => Self::YFirst,
            _ => {
                let header = display::quoted(text::trim(line));
                cx.warn(format!("{}: the columns under {header} are read as x and then y", text.name()));
                Self::XFirst
            }
        }
    }
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(|&byte| text::is_blank(byte) || b",;\"()".contains(&byte)).filter(|field| !field.is_empty())
}

/// Whether a line is two names, such as `x,y`.
fn is_header(line: &[u8]) -> bool {
    fields(line).map(|name| name[0].is_ascii_alphabetic()).eq([true; 2])
}

/// Heeds `#N`, which means Conway's rule, and `#R 23/3`.
pub(super) fn note_rule(line: &[u8], text: &Text, rule: &mut Option<RuleText>) {
    match text::trim(line) {
        b"#N" => *rule = None,
        [b'#', b'R' | b'r', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_lowercase) => {
            *rule = RuleText::new(rest, text.line);
        }
        _ => {}
    }
}

pub(super) fn coordinates(line: &[u8], text: &Text) -> Result<(i64, i64)> {
    let mut numbers = fields(line).map(|word| text::number(word).filter(is_coordinate));
    match [numbers.next(), numbers.next(), numbers.next()] {
        [Some(Some(x)), Some(Some(y)), None] => Ok((x, y)),
        _ => Err(text.expected("x and y, two whole numbers within the limit of ±2^62", line)),
    }
}

pub(super) struct Writer {
    output: Output,
    block: Vec<u8>,
    cx: Context,
    _lease: Lease,
}

impl Writer {
    pub fn new(output: Output, cx: &Context) -> Result<Self> {
        let _lease = cx.memory.lease(BUFFER_BYTES, "writing a pattern")?;
        Ok(Self { output, block: b"#Life 1.06\n".to_vec(), cx: cx.clone(), _lease })
    }
}

impl RunWriter for Writer {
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
