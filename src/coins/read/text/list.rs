//! A list of coins as people type it and programs print it: `3 2 2`, `[3, 2, 2]`, `1,5;2`.

use memchr::memchr;

use super::plain::{self, Marks};
use crate::{
    Setting,
    coins::{
        coin_buffer::CoinBuffer,
        fault::Flaw,
        number::{
            self, BadValue, NumberMark, Parsed,
            thousands::{self, GROUP_BYTES, Gaps},
        },
        setup::JobSetup,
    },
    runtime::message::message,
    simd::Isa,
};

/// How much of a list decides what splits it. The start of a long one must be enough.
const SPLIT_SAMPLE_BYTES: usize = 2 << 10;

/// What stands between the coins of a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Split {
    Blanks,
    Commas,
    /// Commas with a blank after them, which are surely no part of a number; and blanks alone.
    CommasOrBlanks,
    Semicolons,
    Bars,
}

impl Split {
    pub fn of(items: &[u8], mark: NumberMark) -> Self {
        let sample = &items[..items.len().min(SPLIT_SAMPLE_BYTES)];
        let mut commas = memchr::memchr_iter(b',', sample);
        // `1,000,250` alone does not show that commas separate nothing but thousands.
        let has_grouped_numbers = mark == NumberMark::Thousands(b',')
            && (commas.clone().count() == 1 || sample.iter().any(u8::is_ascii_whitespace));
        match commas.find(|&at| !(has_grouped_numbers && thousands::could_be_mark(items, at))) {
            _ if memchr(b';', sample).is_some() => Self::Semicolons,
            _ if memchr(b'|', sample).is_some() => Self::Bars,
            Some(comma) if items.get(comma + 1).is_none_or(u8::is_ascii_whitespace) => Self::CommasOrBlanks,
            Some(_) => Self::Commas,
            None => Self::Blanks,
        }
    }

    fn separator(self) -> Option<u8> {
        match self {
            Self::Blanks => None,
            Self::Commas | Self::CommasOrBlanks => Some(b','),
            Self::Semicolons => Some(b';'),
            Self::Bars => Some(b'|'),
        }
    }

    /// Where a gap near the end of `items` starts: of the last few, the one that is least like a mark of thousands.
    pub fn last_gap(self, items: &[u8]) -> Option<usize> {
        const TRIED_GAPS: usize = 16;
        let is_gap =
            |&at: &usize| self.separator().map_or(items[at].is_ascii_whitespace(), |own| items[at] == own);
        let likeness = |&at: &usize| {
            let could_be_mark = matches!(items[at], b',' | b' ') && thousands::could_be_mark(items, at);
            (could_be_mark, could_be_mark && items[at + 1] == b'0')
        };
        let gaps = (0..items.len().saturating_sub(GROUP_BYTES)).rev().filter(is_gap);
        let gap = gaps.take(TRIED_GAPS).min_by_key(likeness)?;
        Some(if self == Self::Blanks { items[..gap].trim_ascii_end().len() } else { gap })
    }
}

/// Reads lists.
#[derive(Clone, Copy)]
pub(in crate::coins::read) struct ListReader {
    isa: Isa,
    /// What the marks in numbers are. [`Self::mark_between`] says where that holds.
    pub(super) mark: NumberMark,
    /// Tabs or line ends separate the file's coins, so a space may lie inside one: `1 400`.
    pub(super) has_cells: bool,
    /// The split is given for the rest of a long list. Otherwise each list shows its own.
    pub(super) split: Option<Split>,
}

impl ListReader {
    pub(super) fn new(isa: Isa, mark: NumberMark) -> Self {
        Self { isa, mark, has_cells: false, split: None }
    }

    /// A reader for lists in the strings of a binary file, which has no sample to show its decimal mark.
    pub fn of_job(setup: &JobSetup) -> Self {
        Self::new(setup.cx.isa, setup.job.thousands.map_or(NumberMark::Comma, NumberMark::stated))
    }

    /// A reader for lists that are known to have this `split`.
    pub(super) fn split_by(self, split: Option<Split>) -> Self {
        Self { split, ..self }
    }

    /// What the marks are in numbers that have this `separator` between them.
    #[inline]
    pub(super) fn mark_between(self, separator: u8) -> NumberMark {
        match (self.mark, separator) {
            (NumberMark::Unknown, b'\t') | (_, b';') => self.mark,
            (NumberMark::Unknown, b' ') if self.has_cells => self.mark,
            (NumberMark::Comma | NumberMark::Unknown, _) => NumberMark::Point,
            _ => self.mark,
        }
    }

    /// Reads a list, be it a line, a cell or a string: with or without brackets, and perhaps after `name =`.
    #[inline]
    pub fn read(self, text: &[u8], coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
        let text = without_label(trim(text));
        let Some((start, closer)) = opening(text) else { return self.items(text, coin_buffer) };
        if starts_r_vector(text) {
            return self.r_vector(text, coin_buffer);
        }
        let inside = &text[start..];
        let end = memchr::memrchr(closer, inside)
            .ok_or_else(|| Flaw::of_token(text, format_args!("has no closing {}", char::from(closer))))?;
        if self.could_be_matrix(&inside[..end]) {
            return Err(Flaw::of_token(text, MATRIX));
        }
        Self { has_cells: false, ..self }.items(&inside[..end], coin_buffer)?;
        match trim(without_comment(&inside[end + 1..])) {
            b"" | b"," | b";" => Ok(()),
            more if start > 1 && closes_call(more) => Ok(()),
            more => Err(Flaw {
                is_no_number: true,
                ..Flaw::of_token(more, "follows the array's closing bracket")
            }),
        }
    }

    /// Whether these `items` in brackets could be MATLAB's `[6,1;2,30]`, as well as numbers with decimal commas.
    fn could_be_matrix(self, items: &[u8]) -> bool {
        // The rest of a long list starts with a `0` that stands for its earlier stretches.
        let rows = items.split(|&byte| byte == b';').skip(self.split.is_some().into());
        memchr(b';', items).is_some()
            && !matches!(self.mark, NumberMark::Thousands(_))
            && rows.filter(|row| !row.trim_ascii().is_empty()).all(|row| row.contains(&b','))
    }

    /// Reads a vector as R prints it: each line starts with the place of its first value, as in `[1] 6 1 3`.
    fn r_vector(self, text: &[u8], coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
        let mut due = 1;
        for line in text.split(|&byte| byte == b'\n').map(trim) {
            let Some((_, values)) = r_line(line).filter(|&(place, _)| place == due) else {
                return Err(Flaw::of_token(line, format_args!("should go on with R's vector at [{due}]")));
            };
            self.between_blanks(trim(without_comment(values)), coin_buffer)?;
            due += count_values(values, self.mark);
        }
        Ok(())
    }

    /// Reads what stands between the brackets.
    #[inline]
    pub(super) fn items(self, items: &[u8], coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
        let items = items.trim_ascii();
        if self.plain_items(items, coin_buffer) { Ok(()) } else { self.any_items(items, coin_buffer) }
    }

    /// The same if they are plain, and have no blanks around them; or else reads nothing, and returns false.
    #[inline]
    pub(super) fn plain_items(self, items: &[u8], coin_buffer: &mut CoinBuffer) -> bool {
        let separator = match (self.split, first_separator(items)) {
            (None, first) => first,
            (Some(split), first) => split.separator().unwrap_or(if first == b'\t' { first } else { b' ' }),
        };
        let has_doubtful_spaces = self.has_cells && separator == b' ' && memchr(b' ', items).is_some();
        !has_doubtful_spaces && self.plain(items, separator, self.mark_between(separator), coin_buffer)
    }

    /// Reads plain numbers and the empty cells that pad them; or nothing, and returns false.
    #[inline]
    pub(super) fn plain(
        self,
        items: &[u8],
        separator: u8,
        mark: NumberMark,
        coin_buffer: &mut CoinBuffer,
    ) -> bool {
        let point = match mark {
            NumberMark::Point | NumberMark::Either => b'.',
            NumberMark::Comma if separator != b',' => b',',
            NumberMark::Unknown if memchr(b'.', items).is_none() => b'.',
            NumberMark::Comma | NumberMark::Unknown | NumberMark::Thousands(_) => return false,
        };
        let mut filled = items;
        while let Some(before) =
            filled.strip_suffix(&[separator]).or(filled.strip_suffix(&[separator, b'"', b'"']))
        {
            filled = before;
        }
        let is_plain = plain::read(filled, Marks { separator, point }, coin_buffer, self.isa);
        if is_plain && filled.len() < items.len() {
            coin_buffer.pad();
        }
        is_plain
    }

    fn any_items(self, items: &[u8], coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
        if memchr::memchr_iter(b'\r', items).any(|at| items.get(at + 1) != Some(&b'\n')) {
            return Err(Flaw::new("the file mixes CR with other line ends; convert it to one kind"));
        }
        let items = trim(without_comment(items));
        let split = self.split.unwrap_or_else(|| Split::of(items, self.mark));
        let Some(separator) = split.separator() else {
            let has_tabs =
                memchr::memchr_iter(b'\t', items).any(|at| at > 0 && items[at - 1].is_ascii_digit());
            return Self { has_cells: self.has_cells || has_tabs, ..self }.between_blanks(items, coin_buffer);
        };
        let mark = self.mark_between(separator);
        let gaps = if split == Split::CommasOrBlanks { Gaps::Other } else { Gaps::SameAsMark };
        let mut rest = Some(items);
        while let Some(cells) = rest.map(<[u8]>::trim_ascii_start) {
            let (len, parsed) = first_coin(cells, |byte| byte == separator, mark, gaps)?;
            rest = cells.get(len + 1..);
            let cell = trim(&cells[..len]);
            match parsed {
                Err(_) if split == Split::CommasOrBlanks && cell.iter().any(u8::is_ascii_whitespace) => {
                    Self { has_cells: true, ..self }.between_blanks(cell, coin_buffer)?;
                }
                Err(BadValue::NoNumber) if cell.iter().any(u8::is_ascii_whitespace) => {
                    return Err(Flaw { is_no_number: true, ..Flaw::of_token(cell, MIXED) });
                }
                _ => push(cell, parsed, coin_buffer)?,
            }
        }
        Ok(())
    }

    /// Reads coins between blanks. Two tabs in a row enclose an empty cell.
    fn between_blanks(self, mut rest: &[u8], coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
        let mark = self.mark_between(b' ');
        let mut starts_cell = self.has_cells;
        while !rest.is_empty() {
            let spaced = if starts_cell { number_with_spaces(rest, mark) } else { None };
            let (len, mut parsed) = match spaced {
                Some(coin) => coin,
                None => first_coin(rest, |byte| byte.is_ascii_whitespace(), mark, Gaps::SameAsMark)?,
            };
            let (word, after) = rest.split_at(len);
            if word.contains(&b',') && !matches!(mark, NumberMark::Thousands(_)) {
                parsed = Err(BadValue::Other(MIXED));
            }
            push(word, parsed, coin_buffer)?;
            rest = after.trim_ascii_start();
            let gap = &after[..after.len() - rest.len()];
            if gap.len() > 1 && !gap.contains(&b'\n') && gap.iter().filter(|&&byte| byte == b'\t').count() > 1
            {
                coin_buffer.pad();
            }
            starts_cell = self.has_cells && gap.iter().any(|&byte| byte != b' ');
        }
        Ok(())
    }
}

/// The length and the value of the coin that `text` starts with, which ends at a gap.
#[inline]
fn first_coin(
    text: &[u8],
    is_gap: impl Fn(u8) -> bool,
    mark: NumberMark,
    gaps: Gaps,
) -> Result<(usize, Parsed), Flaw> {
    let gap_from = |from: usize| from + text[from..].iter().take_while(|&&byte| !is_gap(byte)).count();
    let short = number::prefix(text).filter(|_| mark.has_decimal_points());
    let lead_len = gap_from(short.map_or(0, |(_, len)| len));
    let len = gap_from(end_of_groups(text, lead_len, mark, gaps)?);
    Ok(match short {
        Some((coin, short_len)) if short_len == len => (len, Ok(Some(coin))),
        _ => (len, number::parse(trim(&text[..len]), mark)),
    })
}

/// As [`thousands::end_of_groups`], with a message for what it refuses.
#[inline]
pub(super) fn end_of_groups(
    text: &[u8],
    lead_len: usize,
    mark: NumberMark,
    gaps: Gaps,
) -> Result<usize, Flaw> {
    thousands::end_of_groups(text, lead_len, mark, gaps).map_err(|bad| {
        let is_in_number = |byte: &&u8| byte.is_ascii_digit() || **byte == text[lead_len];
        let len = lead_len + text[lead_len..].iter().take(3 * GROUP_BYTES).take_while(is_in_number).count();
        flaw_of(trim(&text[..len]), bad)
    })
}

/// The length and the value of the cell that `text` starts with, if that may be one number such as `1 400`.
fn number_with_spaces(text: &[u8], mark: NumberMark) -> Option<(usize, Parsed)> {
    let cell = text[..memchr::memchr2(b'\t', b'\n', text).unwrap_or(text.len())].trim_ascii_end();
    match (thousands::mark_of(cell)?, mark) {
        ((" ", _), NumberMark::Point | NumberMark::Unknown) => {
            Some((cell.len(), Err(BadValue::PerhapsThousands)))
        }
        ((" ", _), NumberMark::Thousands(b' ')) => Some((cell.len(), number::parse(cell, mark))),
        _ => None,
    }
}

/// Adds what was made of a `token` of text.
#[inline]
pub(in crate::coins::read) fn push(
    token: &[u8],
    parsed: Parsed,
    coin_buffer: &mut CoinBuffer,
) -> Result<(), Flaw> {
    match parsed {
        Err(bad) => Err(flaw_of(token, bad)),
        Ok(_) => coin_buffer.push_token(token, parsed),
    }
}

#[cold]
fn flaw_of(token: &[u8], bad: BadValue) -> Flaw {
    let flaw = Flaw::of_value(crate::runtime::display::quoted(token), bad).at(token);
    let values = match bad {
        BadValue::Thousands => "MARK",
        BadValue::PerhapsThousands => "MARK|none",
        BadValue::NoNumber | BadValue::Other(_) => return flaw,
    };
    flaw.and(message!("say which mark separates thousands with ", Setting::Thousands.placeholder(values)))
}

/// What follows the first of some plain numbers: a comma, a semicolon, a tab, or else a space.
#[inline]
pub(super) fn first_separator(items: &[u8]) -> u8 {
    let gap = items.iter().find(|byte| !matches!(byte, b'0'..=b'9' | b'-' | b'.'));
    gap.copied().filter(|gap| matches!(gap, b',' | b';' | b'\t')).unwrap_or(b' ')
}

const MIXED: &str =
    "is not a number; split an array by one kind of separator, and by semicolons if it has decimal commas";
const MATRIX: &str = "could be a matrix whose rows end at semicolons, or have decimal commas; put each array on a line \
    of its own, without brackets";

/// The number of values in some lines of a list, without reading them.
pub(super) fn count_values(text: &[u8], mark: NumberMark) -> u64 {
    let text = without_comment(text.trim_ascii_end());
    let gap = memchr::memchr2(b';', b'|', text).map_or(b',', |at| text[at]);
    let in_value = |byte: u8| (byte > b' ') & (byte != gap) & (byte != b'[') & (byte != b']');
    let starts = text.iter().zip(text.get(1..).unwrap_or_default());
    let later: usize = starts.map(|(&before, &byte)| usize::from(!in_value(before) & in_value(byte))).sum();
    let groups = match mark {
        NumberMark::Thousands(byte) if !in_value(byte) => {
            memchr::memchr_iter(byte, text).filter(|&at| thousands::could_be_mark(text, at)).count()
        }
        _ => 0,
    };
    (later - groups) as u64 + u64::from(text.first().is_some_and(|&first| in_value(first)))
}

/// The place and the values in a line of a vector as R prints it, such as `[18] 6 1 3`.
pub(super) fn r_line(line: &[u8]) -> Option<(u64, &[u8])> {
    let inside = line.strip_prefix(b"[")?;
    let (place, rest) = inside.split_at(inside.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let values = rest.strip_prefix(b"] ")?;
    let has_values = !matches!(values.trim_ascii_start(), [] | [b'#' | b',' | b';', ..]);
    Some((str::from_utf8(place).ok()?.parse().ok()?, values)).filter(|_| has_values)
}

#[inline]
pub(super) fn starts_r_vector(text: &[u8]) -> bool {
    text.starts_with(b"[1] ") && r_line(text).is_some()
}

/// Whether `more` is what follows the list in `array([1, 2], dtype=int8)`.
fn closes_call(more: &[u8]) -> bool {
    const KEYWORDS: [&[u8]; 5] = [b"dtype=", b"shape=", b"device=", b"grad_fn=", b"requires_grad="];
    let is_keyword = |word: &[u8]| {
        KEYWORDS.iter().any(|keyword| word.starts_with(keyword))
            && word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"=_.:'\"<>(".contains(byte))
    };
    let mut words = more.split(|byte| b",)".contains(byte)).map(<[u8]>::trim_ascii);
    matches!(more, [.., b')'] | [.., b')', b',']) && words.all(|word| word.is_empty() || is_keyword(word))
}

/// Cuts off `# words`. Without the blank, the `#` could start a spreadsheet's `#DIV/0!`.
pub(super) fn without_comment(text: &[u8]) -> &[u8] {
    let is_comment =
        |&at: &usize| text.get(at + 1).is_none_or(|&next| next == b' ') && !text[at..].contains(&b'\n');
    &text[..memchr::memrchr(b'#', text).filter(is_comment).unwrap_or(text.len())]
}

/// Takes off blanks, and the no-break spaces of text copied from a page.
#[inline]
pub(super) fn trim(mut text: &[u8]) -> &[u8] {
    loop {
        match text.trim_ascii() {
            [0xc2, 0xa0, rest @ ..] | [rest @ .., 0xc2, 0xa0] => text = rest,
            trimmed => return trimmed,
        }
    }
}

#[inline]
pub(super) fn closer_of(opener: u8) -> Option<u8> {
    match opener {
        b'[' => Some(b']'),
        b'(' => Some(b')'),
        b'{' => Some(b'}'),
        _ => None,
    }
}

/// If `text` opens a list: where its items start, and the bracket that closes them.
#[inline]
pub(super) fn opening(text: &[u8]) -> Option<(usize, u8)> {
    match *text.first()? {
        b'a' | b'n' | b't' => {
            let call = ["array([", "np.array([", "tensor(["]
                .iter()
                .find(|call| text.starts_with(call.as_bytes()))?;
            Some((call.len(), b']'))
        }
        first => Some((1, closer_of(first)?)),
    }
}

/// The list in a line such as `nums = [3, 2]` or `int[] a = {3, 2};`, or else the whole line.
#[inline]
pub(super) fn without_label(line: &[u8]) -> &[u8] {
    const MOST_LABEL_BYTES: usize = 80;
    if !line.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_') {
        return line;
    }
    let in_label = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_ :.[]<>".contains(byte);
    let label_len = line.iter().take(MOST_LABEL_BYTES).take_while(in_label).count();
    let list = line[label_len..].strip_prefix(b"=").map(<[u8]>::trim_ascii_start);
    list.filter(|list| opening(list).is_some()).unwrap_or(line)
}

/// Where the items start of a list that `text` begins and does not close. It may have no brackets.
pub(super) fn unfinished_items(text: &[u8]) -> Option<usize> {
    let list = without_label(text.trim_ascii_start());
    let (start, closer) = opening(list).unwrap_or((0, b'\n'));
    let items = list[start..].trim_ascii_start();
    (memchr(closer, items).is_none() && memchr::memmem::find(items, b"# ").is_none())
        .then(|| text.len() - items.len())
}
