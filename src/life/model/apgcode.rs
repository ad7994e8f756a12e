//! Catagolue's codes for objects.
//!
//! A code is a prefix, such as `xs4_`, and the cells in strips of 5 rows. Each column of a strip is a digit, with its
//! top cell as the lowest bit. `z` ends a strip, and `0`, `w`, `x` and `y` with a digit stand for blank columns.

use super::orientation::Orientation;
pub(crate) use super::{
    names::{code_of, is_same_name, name_of},
    orientation::Cell,
};

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP_ROWS: i32 = 5;
/// The blank columns that `y0` and `yz` stand for.
const LEAST_LONG_GAP: usize = 4;
const MOST_LONG_GAP: usize = 39;

/// Works out the code of a pattern from its phases, which it is given one by one.
pub(crate) struct Encoder<'a> {
    orientations: &'a [Orientation],
    /// Of all phases so far in all orientations, the shortest text, and then the first.
    best: String,
    population: usize,
}

impl<'a> Encoder<'a> {
    pub fn new(orientations: &'a [Orientation]) -> Self {
        Self { orientations, best: String::new(), population: 0 }
    }

    pub fn add_phase(&mut self, cells: &[Cell]) {
        self.population = cells.len();
        for orientation in self.orientations {
            let text = strips(&orientation.of_cells(cells));
            if self.best.is_empty() || (text.len(), &text) < (self.best.len(), &self.best) {
                self.best = text;
            }
        }
    }

    pub fn code(&self, period: u64, is_ship: bool) -> String {
        match (is_ship, period) {
            (false, 1) => format!("xs{}_{}", self.population, self.best),
            (false, _) => format!("xp{period}_{}", self.best),
            (true, _) => format!("xq{period}_{}", self.best),
        }
    }
}

/// The box of the `cells` starts at (0, 0).
fn strips(cells: &[Cell]) -> String {
    // These sort by strip and then by column. The lowest three bits are the row within the strip.
    let key = |&(y, x): &Cell| ((y / STRIP_ROWS) as u64) << 35 | (x as u64) << 3 | (y % STRIP_ROWS) as u64;
    let mut keys: Vec<_> = cells.iter().map(key).collect();
    keys.sort_unstable();
    let mut text = String::with_capacity(cells.len() + 8);
    let (mut strip, mut next_x) = (0, 0);
    for column in keys.chunk_by(|one, other| one >> 3 == other >> 3) {
        while strip < column[0] >> 35 {
            text.push('z');
            (strip, next_x) = (strip + 1, 0);
        }
        let x = (column[0] >> 3) as u32 as usize;
        write_gap(x - next_x, &mut text);
        text.push(DIGITS[column.iter().map(|key| 1 << (key & 7)).sum::<usize>()].into());
        next_x = x + 1;
    }
    text
}

fn write_gap(mut columns: usize, text: &mut String) {
    while columns >= LEAST_LONG_GAP {
        let taken = columns.min(MOST_LONG_GAP);
        text.extend(['y', DIGITS[taken - LEAST_LONG_GAP].into()]);
        columns -= taken;
    }
    text.push_str(["", "0", "w", "x"][columns]);
}

/// Whether `text` starts as a code does: `xs4_`, `xp2_` or `xq4_`.
pub(crate) fn has_prefix(text: &str) -> bool {
    let prefix = text.split_once('_').map_or(&b""[..], |(prefix, _)| prefix.as_bytes());
    matches!(prefix, [b'x', b's' | b'p' | b'q', number @ ..] if !number.is_empty() && number.iter().all(u8::is_ascii_digit))
}

/// The cells of a code that [has a prefix](has_prefix), in reading order; or what is wrong with it.
pub(crate) fn decode(code: &str) -> Result<Vec<Cell>, String> {
    let (prefix, text) = code.split_once('_').unwrap_or_default();
    let value = |letter: char| letter.to_digit(36).filter(|_| !letter.is_ascii_uppercase());
    let mut letters = text.chars();
    let (mut top, mut x, mut cells) = (0, 0, vec![]);
    while let Some(letter) = letters.next() {
        match letter {
            'w' => x += 2,
            'x' => x += 3,
            'y' => {
                let more = letters.next().and_then(value).ok_or("has a y with no digit after it")?;
                x += LEAST_LONG_GAP as i32 + more as i32;
            }
            'z' => (top, x) = (top + STRIP_ROWS, 0),
            _ => {
                let column =
                    value(letter).ok_or(format!("has {letter:?}, which is none of 0 to 9 and a to z"))?;
                cells.extend((0..STRIP_ROWS).filter(|row| column >> row & 1 == 1).map(|row| (top + row, x)));
                x += 1;
            }
        }
    }
    cells.sort_unstable();
    match prefix.strip_prefix("xs") {
        Some(population) if population.parse() != Ok(cells.len()) => {
            Err(format!("has {} cells, and its prefix says {population}", cells.len()))
        }
        None if cells.is_empty() => Err("has no cells".into()),
        _ => Ok(cells),
    }
}

#[test]
fn gaps_of_any_length_are_spelled_and_read() {
    for (gap, text) in
        [(1, "303"), (2, "3w3"), (3, "3x3"), (4, "3y03"), (39, "3yz3"), (40, "3yz03"), (82, "3yzyzy03")]
    {
        let cells = vec![(0, 0), (0, gap + 1), (1, 0), (1, gap + 1)];
        assert_eq!(strips(&cells), text);
        assert_eq!(decode(&format!("xs4_{text}")), Ok(cells));
    }
    for code in ["xs5_33", "xp2_7y", "xq4_1A3", "xp2_", "xs4_3é3"] {
        assert!(has_prefix(code) && decode(code).is_err(), "{code}");
    }
}
