//! Marks that separate thousands, as in `1,400`, `1.400`, `1 400` and `1'400`.
//!
//! A mark that the user has not named is refused where it may well separate thousands:
//!
//! - `1.400;870`, where semicolons or decimal commas are used, and no point is surely a decimal one (`2.5`);
//! - `1,400;870`, or `1.400` between tabs, beside whole numbers, where no number surely has that decimal mark;
//! - `1,000,2,050` or `1 000 2 050`, where a group starts with 0;
//! - `"1,400"` as a cell, in a table without semicolons or decimal commas;
//! - `1 400` between tabs, between commas with spaces, or in a column.

use super::{BadValue, NumberMark};

/// The ways to write a mark, each with the byte that stands for it. Spreadsheets use spaces that do not break.
const SPELLINGS: [(&str, u8); 8] = [
    (",", b','),
    (".", b'.'),
    (" ", b' '),
    ("\u{a0}", b' '),
    ("\u{2009}", b' '),
    ("\u{202f}", b' '),
    ("'", b'\''),
    ("\u{2019}", b'\''),
];
/// The bytes of a group of three digits, with the mark before it.
pub(in crate::coins) const GROUP_BYTES: usize = 4;

const SEPARATES_BOTH: BadValue = BadValue::Other(
    "could be one coin or two, since the mark of thousands separates coins too; put semicolons between the coins",
);

fn digits_at_start(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// If `token` is a number with marks of thousands: the mark as the token spells it, and the byte that stands for it.
pub(in crate::coins) fn mark_of(token: &[u8]) -> Option<(&'static str, u8)> {
    let (_, unsigned) = super::split_sign(token);
    let (lead, mut rest) = unsigned.split_at(digits_at_start(unsigned));
    if !(1..=3).contains(&lead.len()) || lead == b"0" {
        return None;
    }
    let (spelling, mark) =
        SPELLINGS.into_iter().find(|(spelling, _)| rest.starts_with(spelling.as_bytes()))?;
    while let Some(group) = rest.strip_prefix(spelling.as_bytes()) {
        rest = group.get(3..).filter(|_| digits_at_start(group) == 3)?;
    }
    let is_number = match rest {
        [b'.' | b',', fraction @ ..] => digits_at_start(fraction) == fraction.len(),
        other => other.is_empty(),
    };
    is_number.then_some((spelling, mark))
}

/// Whether the byte at `at` stands between a number of up to three digits and a group of three.
#[inline]
pub(in crate::coins) fn could_be_mark(text: &[u8], at: usize) -> bool {
    let lead = text[..at].iter().rev().take(4).take_while(|byte| byte.is_ascii_digit()).count();
    let group = text.get(at + 1..).unwrap_or_default();
    (1..=3).contains(&lead) && digits_at_start(&group[..group.len().min(4)]) == 3
}

/// Whether the comma or space that may be a mark of thousands is also what separates the coins.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::coins) enum Gaps {
    SameAsMark,
    Other,
}

/// Where the last group ends of a number that starts `text`, and has a comma or a space at `lead_len`. Unless that is
/// the stated `mark`, it ends there: but a group that starts with 0, as in `1,000`, puts that in doubt.
#[inline]
pub(in crate::coins) fn end_of_groups(
    text: &[u8],
    lead_len: usize,
    mark: NumberMark,
    gaps: Gaps,
) -> Result<usize, BadValue> {
    let [gap @ (b',' | b' '), first, ..] = text[lead_len..] else { return Ok(lead_len) };
    let is_stated = mark == NumberMark::Thousands(gap);
    let is_in_doubt =
        first == b'0' && matches!(mark, NumberMark::Point | NumberMark::Comma | NumberMark::Unknown);
    let is_lead = |lead: &[u8]| matches!(lead, [b'1'..=b'9', ..]) && digits_at_start(lead) == lead.len();
    if !(is_stated || is_in_doubt) || !is_lead(super::split_sign(&text[..lead_len]).1) {
        return Ok(lead_len);
    }
    let mut end = lead_len;
    while text.get(end) == Some(&gap) && could_be_mark(text, end) {
        if !is_stated {
            return Err(BadValue::PerhapsThousands);
        } else if gaps == Gaps::SameAsMark && text[end + 1] != b'0' {
            return Err(SEPARATES_BOTH);
        }
        end += GROUP_BYTES;
    }
    Ok(end)
}
