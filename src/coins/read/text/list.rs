//! A list of coins as people type it and programs print it: `3 2 2`, `[3, 2, 2]`, `1,5;2`.

use memchr::memchr;

use super::plain::{self, Marks};
use crate::{
    coins::{
        coin_buffer::CoinBuffer,
        fault::Flaw,
        number::{self, BadValue, Mark},
    },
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
}

impl Split {
    pub fn of(items: &[u8]) -> Self {
        let sample = &items[..items.len().min(SPLIT_SAMPLE_BYTES)];
        match memchr(b',', sample) {
            _ if memchr(b';', sample).is_some() => Self::Semicolons,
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
        }
    }

    /// Where the last gap between `items` starts.
    pub fn last_gap(self, items: &[u8]) -> Option<usize> {
        match self.separator() {
            Some(separator) => memchr::memrchr(separator, items),
            None => Some(items[..items.iter().rposition(u8::is_ascii_whitespace)?].trim_ascii_end().len()),
        }
    }
}

/// Reads lists.
#[derive(Clone, Copy)]
pub(in crate::coins::read) struct ListReader {
    isa: Isa,
    /// The decimal mark between semicolons.
    pub mark: Mark,
    /// The split is given for the rest of a long list. Otherwise each list shows its own.
    pub(super) split: Option<Split>,
}

impl ListReader {
    pub fn new(isa: Isa, mark: Mark) -> Self {
        Self { isa, mark, split: None }
    }

    /// A reader for lists that are known to have this `split`.
    pub(super) fn split_by(self, split: Option<Split>) -> Self {
        Self { split, ..self }
    }

    /// Reads a list, with or without brackets.
    #[inline]
    pub fn read(self, text: &[u8], coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
        let text = trim(text);
        let Some((start, closer)) = opening(text) else { return self.items(text, coin_buffer) };
        let inside = &text[start..];
        let end = memchr::memrchr(closer, inside)
            .ok_or_else(|| Flaw::of_token(text, format_args!("has no closing {}", char::from(closer))))?;
        self.items(&inside[..end], coin_buffer)?;
        match trim(without_comment(&inside[end + 1..])) {
            b"" | b"," | b";" => Ok(()),
            // What closes `array([1, 2], dtype=int8)`.
            [.., b')'] | [.., b')', b','] if start > 1 => Ok(()),
            more => Err(Flaw::of_token(more, "follows the array's closing bracket")),
        }
    }

    /// Reads what stands between the brackets.
    #[inline]
    pub fn items(self, items: &[u8], coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
        let items = items.trim_ascii();
        if self.plain_items(items, coin_buffer) { Ok(()) } else { self.any_items(items, coin_buffer) }
    }

    /// The same if they are plain, and have no blanks around them; or else reads nothing, and returns false.
    #[inline]
    pub fn plain_items(self, items: &[u8], coin_buffer: &mut CoinBuffer) -> bool {
        let separator = match (self.split, first_separator(items)) {
            (None, first) => first,
            (Some(split), first) => split.separator().unwrap_or(if first == b'\t' { first } else { b' ' }),
        };
        self.plain(items, separator, coin_buffer)
    }

    /// Reads plain numbers and the empty cells that pad them; or nothing, and returns false.
    #[inline]
    pub fn plain(self, items: &[u8], separator: u8, coin_buffer: &mut CoinBuffer) -> bool {
        let mut filled = items;
        while let Some(before) =
            filled.strip_suffix(&[separator]).or(filled.strip_suffix(&[separator, b'"', b'"']))
        {
            filled = before;
        }
        let point = if separator == b';' && self.mark == Mark::Comma { b',' } else { b'.' };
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
        let split = self.split.unwrap_or_else(|| Split::of(items));
        let Some(separator) = split.separator() else { return between_blanks(items, coin_buffer) };
        let mark = if split == Split::Semicolons { self.mark } else { Mark::Point };
        let mut rest = Some(items);
        while let Some(cells) = rest.map(<[u8]>::trim_ascii_start) {
            let short = number::prefix(cells).filter(|&(_, len)| {
                mark != Mark::Comma && cells.get(len).is_none_or(|&next| next == separator)
            });
            let len = short.map_or_else(|| memchr(separator, cells).unwrap_or(cells.len()), |(_, len)| len);
            rest = cells.get(len + 1..);
            if let Some((coin, _)) = short {
                coin_buffer.push_token(&cells[..len], Ok(Some(coin)))?;
                continue;
            }
            let cell = trim(&cells[..len]);
            match number::parse(cell, mark) {
                Err(_) if cell.iter().any(u8::is_ascii_whitespace) => match split {
                    Split::CommasOrBlanks => between_blanks(cell, coin_buffer)?,
                    _ => return Err(Flaw::of_token(cell, MIXED)),
                },
                parsed => coin_buffer.push_token(cell, parsed)?,
            }
        }
        Ok(())
    }
}

/// What follows the first of some plain numbers: a comma, a semicolon, a tab, or else a space.
#[inline]
pub(super) fn first_separator(items: &[u8]) -> u8 {
    let gap = items.iter().find(|byte| !matches!(byte, b'0'..=b'9' | b'-' | b'.'));
    gap.copied().filter(|gap| matches!(gap, b',' | b';' | b'\t')).unwrap_or(b' ')
}

const MIXED: &str =
    "is not a number; split an array by one kind of separator, and by semicolons if it has decimal commas";

/// Reads coins between blanks. Two tabs in a row enclose an empty cell.
fn between_blanks(mut rest: &[u8], coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
    while !rest.is_empty() {
        let short =
            number::prefix(rest).filter(|&(_, len)| rest.get(len).is_none_or(u8::is_ascii_whitespace));
        let word_len = || rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
        let (word, after) = rest.split_at(short.map_or_else(word_len, |(_, len)| len));
        let parsed = match short {
            Some((coin, _)) => Ok(Some(coin)),
            None if word.contains(&b',') => Err(BadValue::Other(MIXED)),
            None => number::parse(word, Mark::Point),
        };
        coin_buffer.push_token(word, parsed)?;
        rest = after.trim_ascii_start();
        let gap = &after[..after.len() - rest.len()];
        if gap.len() > 1 && !gap.contains(&b'\n') && gap.iter().filter(|&&byte| byte == b'\t').count() > 1 {
            coin_buffer.pad();
        }
    }
    Ok(())
}

/// Cuts off `# words`. Without the blank, the `#` could start a spreadsheet's `#DIV/0!`.
fn without_comment(text: &[u8]) -> &[u8] {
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
    let list = text.trim_ascii_start();
    let (start, closer) = opening(list).unwrap_or((0, b'\n'));
    let items = list[start..].trim_ascii_start();
    (memchr(closer, items).is_none() && memchr::memmem::find(items, b"# ").is_none())
        .then(|| text.len() - items.len())
}
