//! A pattern that is typed instead of read from a file: a name, an apgcode or RLE.

use std::fmt::Write;

use crate::{
    Error, Result,
    life::model::apgcode::{self, Cell},
    runtime::display,
};

/// Well-known patterns that are no objects of a census.
const CLASSICS: [(&str, &str); 5] = [
    ("acorn", include_str!("../../../data/acorn.rle")),
    ("diehard", include_str!("../../../data/diehard.rle")),
    ("Gosper glider gun", include_str!("../../../data/gosper-glider-gun.rle")),
    ("R-pentomino", include_str!("../../../data/r-pentomino.rle")),
    ("rabbits", include_str!("../../../data/rabbits.rle")),
];

const SHORT_NAMES: [(&str, &str); 4] = [
    ("LWSS", "lightweight spaceship"),
    ("MWSS", "middleweight spaceship"),
    ("HWSS", "heavyweight spaceship"),
    ("eater", "eater 1"),
];

pub(crate) fn as_rle(text: &str) -> Result<String> {
    let text = text.trim();
    let refuse =
        |cause: &str| Error::options(format!("the pattern {} {cause}", display::quoted(text.as_bytes())));
    let in_full = SHORT_NAMES.iter().find(|(short, _)| apgcode::is_same_name(short, text));
    let code = apgcode::code_of(in_full.map_or(text, |(_, name)| name)).unwrap_or(text);
    if let Some((_, rle)) = CLASSICS.iter().find(|(name, _)| apgcode::is_same_name(name, text)) {
        Ok(rle.to_string())
    } else if apgcode::has_prefix(code) {
        apgcode::decode(code).map(|cells| rle_of(&cells)).map_err(|cause| refuse(&cause))
    } else if code.starts_with("yl") && code.contains('_') {
        Err(refuse(
            "tells how something grows, and not its cells; start from the soup or the file that has it",
        ))
    } else if text.contains(['!', '$', '='])
        || text.contains('o') && text.bytes().all(|byte| b"0123456789bo".contains(&byte))
    {
        // A header gives the number of rows, which the reader checks.
        if text.contains('!') || text.contains('=') {
            Ok(text.to_owned())
        } else if text.ends_with(|last: char| last.is_ascii_digit()) {
            Err(refuse("is RLE that is cut short"))
        } else {
            Ok(format!("{text}!"))
        }
    } else {
        Err(refuse("is no known name, no apgcode such as xq4_153, and no RLE such as 'bo$2bo$3o!'"))
    }
}

pub(super) fn rle_of(cells: &[Cell]) -> String {
    let mut rle = String::new();
    let (mut row, mut column) = (0, 0);
    for &(y, x) in cells {
        if y > row {
            let _ = write!(rle, "{}$", y - row);
            (row, column) = (y, 0);
        }
        if x > column {
            let _ = write!(rle, "{}b", x - column);
        }
        rle.push('o');
        column = x + 1;
    }
    rle + "!"
}
