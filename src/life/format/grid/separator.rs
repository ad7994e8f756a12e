//! What stands between the values of a grid, and how a value is freed of its quotes.

use crate::life::format::text::{self, PeekedLine, cell, is_blank};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    /// Every digit is a cell.
    None,
    /// Any number of spaces and tabs.
    Blanks,
    Byte(u8),
}

impl Separator {
    /// The separator of a row. A comma beside semicolons or tabs is a decimal comma, and a `;` may end a row.
    pub fn of(line: &PeekedLine) -> Self {
        let inner = line.text.strip_suffix(b";").unwrap_or(line.text);
        let has_spaces = inner.windows(3).any(|three| matches!(three, [b'0'..=b'9', b' ', b'0'..=b'9']));
        let are_tabs_padding = has_spaces || inner.windows(2).any(|two| two == b",\t");
        let separates = |byte: &u8| inner.contains(byte) && !(*byte == b'\t' && are_tabs_padding);
        let digits = Vec::from_iter(line.text.iter().filter(|&&byte| byte != b'"'));
        match b";\t,|".iter().copied().find(separates) {
            Some(byte) => Self::Byte(byte),
            None if inner.iter().any(|&byte| is_blank(byte)) => Self::Blanks,
            None if digits.len() > 1 && digits.iter().all(|digit| b"01".contains(digit)) => Self::None,
            None if inner.len() < line.text.len() => Self::Byte(b';'),
            None if line.padded.contains(&b'\t') => Self::Byte(b'\t'),
            None => Self::Blanks,
        }
    }

    /// Says of each byte of a line, in order, whether it ends a value. Outside quotes, these `others` do so too.
    pub fn value_ends(self, others: &[u8]) -> impl FnMut(&u8) -> bool {
        let mut is_quoted = false;
        move |&byte| {
            is_quoted ^= byte == b'"';
            let separates = if let Self::Byte(own) = self { byte == own } else { is_blank(byte) };
            self == Self::None || !is_quoted && (separates || others.contains(&byte))
        }
    }

    /// The values of a line of the sample, empty ones too.
    pub fn all_values<'a>(self, line: &PeekedLine<'a>) -> Vec<&'a [u8]> {
        let ends = self.value_ends(&[]);
        let mut values: Vec<_> = match self {
            Self::None => line.text.chunks(1).filter(|&digit| digit != b"\"").collect(),
            Self::Blanks => line.text.split(ends).filter(|word| !word.is_empty()).map(bare).collect(),
            Self::Byte(_) => line.padded.split(ends).map(bare).collect(),
        };
        if !line.is_whole {
            values.pop();
        }
        values
    }

    /// The same, without the empty values at the end.
    pub fn values<'a>(self, line: &PeekedLine<'a>) -> Vec<&'a [u8]> {
        let mut values = self.all_values(line);
        values.truncate(values.iter().rposition(|value| !value.is_empty()).map_or(0, |last| last + 1));
        values
    }
}

/// A value without its padding, its quotes, or the `;` that ends its row.
pub(super) fn bare(value: &[u8]) -> &[u8] {
    match text::trim(value) {
        [b'"', inner @ .., b'"'] | [inner @ .., b';'] | inner => text::trim(inner),
    }
}

/// A whole number, also as a float or a cell spells it.
pub(super) fn whole_number(value: &[u8]) -> Option<u64> {
    let as_float = || text::number::<f64>(value).filter(|number| *number >= 0.0 && number.fract() == 0.0);
    cell(value).map(u64::from).or_else(|| as_float().map(|number| number as u64))
}
