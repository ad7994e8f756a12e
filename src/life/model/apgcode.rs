//! Catagolue's codes for objects, and the usual names of the common ones.
//!
//! A code is a prefix, such as `xs4_`, and the cells in strips of 5 rows. Each column of a strip is a digit, with its
//! top cell as the lowest bit. `z` ends a strip, and `0`, `w`, `x` and `y` with a digit stand for blank columns.

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP_ROWS: i32 = 5;
/// The blank columns that `y0` and `yz` stand for.
const LEAST_LONG_GAP: usize = 4;
const MOST_LONG_GAP: usize = 39;

const NAMES: [(&str, &str); 38] = [
    ("xs4_33", "block"),
    ("xp2_7", "blinker"),
    ("xs6_696", "beehive"),
    ("xq4_153", "glider"),
    ("xs7_2596", "loaf"),
    ("xs5_253", "boat"),
    ("xs6_356", "ship"),
    ("xs4_252", "tub"),
    ("xs8_6996", "pond"),
    ("xs7_25ac", "long boat"),
    ("xp2_7e", "toad"),
    ("xs12_g8o653z11", "ship-tie"),
    ("xp2_318c", "beacon"),
    ("xs6_25a4", "barge"),
    ("xs14_g88m952z121", "bi-loaf 1"),
    ("xs8_69ic", "mango"),
    ("xs7_178c", "eater 1"),
    ("xq4_6frc", "lightweight spaceship"),
    ("xs8_25ak8", "long barge"),
    ("xs6_39c", "aircraft carrier"),
    ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", "pulsar"),
    ("xs14_69bqic", "paperclip"),
    ("xq4_27dee6", "middleweight spaceship"),
    ("xq4_27deee6", "heavyweight spaceship"),
    ("xp15_4r4z4r4", "pentadecathlon"),
    ("xp8_gk2gb3z11", "figure 8"),
    ("xp2_2a54", "clock"),
    ("xp2_31a08zy0123cko", "quadpole on ship"),
    ("xp2_wbq23z32", "trans-beacon and table"),
    ("xs16_69egmiczx1", "scorpion"),
    ("xp30_w33z8kqrqk8zzzx33", "trans-queen bee shuttle"),
    ("xq16_gcbgzvgg826frc", "coe ship"),
    ("xs6_bd", "snake"),
    ("xs9_31ego", "integral sign"),
    ("xs10_g8o652z01", "boat-tie"),
    ("xs9_4aar", "hat"),
    ("xs8_35ac", "long ship"),
    ("xs8_3pm", "shillelagh"),
];

/// The y and x of a cell, so that cells sort in reading order.
pub(crate) type Cell = (i32, i32);

pub(crate) fn name_of(code: &str) -> Option<&'static str> {
    NAMES.iter().find(|(known, _)| *known == code).map(|&(_, name)| name)
}

/// The code of the object with this name, whatever its case, spaces and hyphens.
pub(crate) fn code_of(name: &str) -> Option<&'static str> {
    NAMES.iter().find(|(_, known)| is_same_name(known, name)).map(|&(code, _)| code)
}

pub(crate) fn is_same_name(one: &str, other: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
    letters(one) == letters(other)
}

/// What follows the prefix: of all `phases` in all these `orientations`, a bit each, the shortest text, and then the first.
pub(crate) fn encode(phases: &[Vec<Cell>], orientations: u8) -> String {
    let orientations = || (0..8).filter(|orientation| orientations >> orientation & 1 == 1);
    let texts = phases
        .iter()
        .flat_map(|cells| orientations().map(move |orientation| strips(&turned(cells, orientation))));
    texts.min_by(|one, other| (one.len(), one).cmp(&(other.len(), other))).unwrap_or_default()
}

/// The cells in one of eight orientations, moved so that their box starts at (0, 0).
pub(crate) fn turned(cells: &[Cell], orientation: u8) -> Vec<Cell> {
    let turn = |&(y, x): &Cell| {
        let (y, x) = if orientation & 4 == 0 { (y, x) } else { (x, y) };
        (if orientation & 2 == 0 { y } else { -y }, if orientation & 1 == 0 { x } else { -x })
    };
    let top = cells.iter().map(|cell| turn(cell).0).min().unwrap_or(0);
    let left = cells.iter().map(|cell| turn(cell).1).min().unwrap_or(0);
    cells.iter().map(turn).map(|(y, x)| (y - top, x - left)).collect()
}

fn strips(cells: &[Cell]) -> String {
    let width = cells.iter().map(|&(_, x)| x + 1).max().unwrap_or(1) as usize;
    let strips = cells.iter().map(|&(y, _)| y / STRIP_ROWS + 1).max().unwrap_or(0) as usize;
    let mut columns = vec![0; width * strips];
    for &(y, x) in cells {
        columns[(y / STRIP_ROWS) as usize * width + x as usize] |= 1 << (y % STRIP_ROWS);
    }
    let mut text = String::new();
    for strip in columns.chunks(width) {
        let mut gap = 0;
        for &column in strip {
            if column == 0 {
                gap += 1;
            } else {
                write_gap(std::mem::take(&mut gap), &mut text);
                text.push(DIGITS[column].into());
            }
        }
        text.push('z');
    }
    text.pop();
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
