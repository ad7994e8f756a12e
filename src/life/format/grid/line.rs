//! Splits one line of a grid into cells, and notes what else stands in it.

use std::io::BufRead;

use crate::{
    Error, Result,
    context::Context,
    display,
    life::format::{
        rows::RowStore,
        text::{self, Text, is_blank},
    },
    spreadsheet,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    /// Every digit is a cell.
    None,
    /// Any number of spaces and tabs.
    Blanks,
    Byte(u8),
}

impl Separator {
    /// The separator of the line that starts so. A comma beside semicolons or tabs is a decimal comma.
    pub fn of(start: &[u8]) -> Self {
        let line = text::trim(start);
        let inner = line.strip_suffix(b";").unwrap_or(line);
        let spaced = inner.windows(3).any(|three| matches!(three, [b'0'..=b'9', b' ', b'0'..=b'9']));
        let digits = line.iter().filter(|byte| b"01\"".contains(byte)).count();
        let found = |&byte: &u8| {
            inner.contains(&byte) && !(byte == b'\t' && (spaced || inner.windows(2).any(|two| two == b",\t")))
        };
        match b";\t,|".iter().copied().find(found) {
            Some(byte) => Self::Byte(byte),
            None if line.iter().any(|&byte| is_blank(byte) || byte == b'.') => Self::Blanks,
            // A stray character among digits makes a bad row, not a title.
            None if digits > 1 && 3 * digits >= 2 * line.len() => Self::None,
            None if inner.len() < line.len() => Self::Byte(b';'),
            None => Self::Blanks,
        }
    }
}

/// The part of a grid that a line is in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    /// No row has come yet, so the line may be a title.
    Head,
    Rows,
}

/// A value that is no cell.
#[derive(Clone)]
pub(super) struct Field {
    pub text: Vec<u8>,
    line: u64,
    /// The column, counted from 1.
    column: u64,
}

impl Field {
    pub fn error(&self, reader: &Reader) -> Error {
        let found = if self.text.is_empty() { "nothing".into() } else { display::quoted(&self.text) };
        let cause = format!("expected 0 or 1 in column {}, found {found}", display::count(self.column));
        let error = Error::at_line(reader.text.name(), self.line, cause);
        let is_pair = reader.rows.cells() == 2 && text::number::<i64>(&self.text).is_some();
        if is_pair { error.and("for a list of coordinates, use --from life106") } else { error }
    }
}

/// What a line holds beside cells.
#[derive(Default)]
pub(super) struct Line {
    pub number: u64,
    /// The first value, if it is no cell.
    pub first: Option<Field>,
    /// The first value as a whole number.
    pub label: Option<u64>,
    /// The first of the other values that is no cell.
    pub fault: Option<Field>,
    /// The members from here on are only reckoned above the first row. Empty fields at the end do not count.
    pub fields: u64,
    cells: u64,
    words: u64,
    /// The second value as a whole number, and whether those after it fail to count on from there.
    second: Option<u64>,
    miscounts: bool,
}

impl Line {
    /// Whether the line numbers the columns from 0 or 1, after a corner that is empty or a name.
    fn numbers_columns_after_corner(&self) -> bool {
        let has_corner = self.first.is_some() && self.label.is_none();
        has_corner && matches!(self.second, Some(0 | 1)) && !self.miscounts
    }

    /// Whether the line numbers the columns from 0 or 1, far enough to be no row.
    fn numbers_columns(&self) -> bool {
        let starts = matches!((self.label, self.second), (Some(0), Some(1)) | (Some(1), Some(2)));
        starts && self.fault.is_some() && !self.miscounts
    }

    pub fn is_title(&self) -> bool {
        // ",0,1" is what pandas writes over two columns.
        let is_pandas =
            self.second == Some(0) && self.first.as_ref().is_some_and(|corner| corner.text.is_empty());
        self.words >= self.cells.max(1)
            || self.numbers_columns()
            || self.numbers_columns_after_corner() && (self.fault.is_some() || is_pandas)
    }

    /// How many values it is sure that each row has, at least.
    pub fn least_width(&self) -> u64 {
        if self.numbers_columns() || self.numbers_columns_after_corner() && self.fault.is_some() {
            self.fields
        } else {
            0
        }
    }

    /// Whether, as the header over rows of `width` values, it shows that the first is an index.
    pub fn announces_index(&self, width: u64) -> bool {
        let is_index_name =
            |name: &[u8]| ["", "index", "Unnamed: 0"].iter().any(|one| one.as_bytes() == name);
        let has_corner = self.numbers_columns_after_corner() && self.fault.is_some()
            || self.first.as_ref().is_some_and(|first| is_index_name(&first.text));
        self.fields == width && has_corner || self.fields + 1 == width && self.numbers_columns()
    }
}

pub(super) struct Reader {
    pub text: Text,
    /// The rows get a cell for every value, dead for one that is no cell.
    pub rows: RowStore,
    pub has_passed_blank_line: bool,
    word: Vec<u8>,
}

impl Reader {
    pub fn new(text: Text, cx: &Context) -> Self {
        Self { text, rows: RowStore::new(cx), has_passed_blank_line: false, word: vec![] }
    }

    /// The error for a row that has not the `width` of the line `other`.
    pub fn ragged(&self, other: &str, width: u64) -> Error {
        let [cells, width] = [self.rows.cells(), width].map(display::count);
        self.text.error(format!("the rows differ in length: {cells} here, and {width} in {other}"))
    }

    /// Passes empty lines and comments, and says if a line is left. A tab may stand after an empty field.
    pub fn find_line(&mut self) -> Result<bool> {
        loop {
            let last_line = self.text.line;
            let next = self.text.skip_while(|byte| byte != b'\t' && is_blank(byte) || byte == b'\n')?;
            self.has_passed_blank_line |= self.text.line > last_line + 1;
            match next {
                Some(b'#') if self.at_comment()? => self.text.take_comment(&mut self.word)?,
                next => return Ok(next.is_some()),
            };
        }
    }

    /// Whether the `#` at the cursor starts a comment, and not what a spreadsheet shows for a broken cell.
    fn at_comment(&mut self) -> Result<bool> {
        let start = self.text.input.peek(32)?;
        Ok(!spreadsheet::starts_with_error(start, |byte| byte == b'#' || byte >= 0x80, b",;\t\r\n"))
    }

    pub fn guess_separator(&mut self) -> Result<Separator> {
        let start = self.text.input.peek(4096)?;
        let line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let line =
            &line[..line.iter().skip(1).position(|&byte| byte == b'#').map_or(line.len(), |at| at + 1)];
        Ok(match Separator::of(line) {
            Separator::Blanks if line.starts_with(b"\t") && !text::trim(line).contains(&b' ') => {
                Separator::Byte(b'\t')
            }
            separator => separator,
        })
    }

    /// Reads up to the line's end.
    pub fn read(&mut self, separator: Separator, part: Part) -> Result<Line> {
        let mut line = Line { number: self.text.line, ..Line::default() };
        let (between, quick) = match separator {
            Separator::None => (None, None),
            Separator::Blanks => (None, Some(b' ')),
            Separator::Byte(byte) => (Some(byte), Some(byte)),
        };
        let is_padding = |byte| Some(byte) != between && (is_blank(byte) || byte == b'"' && quick.is_none());
        let mut empty_fields = 0;
        loop {
            if part == Part::Rows && empty_fields == 0 && self.rows.cells() > 0 {
                let taken = self.rows.push_digits(self.text.input.fill()?, quick)?;
                self.text.input.consume(taken);
            }
            match self.text.skip_while(is_padding)? {
                None | Some(b'\n') => return Ok(line),
                Some(b'#') if self.at_comment()? => {
                    self.text.take_comment(&mut self.word)?;
                    return Ok(line);
                }
                Some(byte) if Some(byte) == between => {
                    self.text.pass(byte);
                    empty_fields += 1;
                    continue;
                }
                Some(_) => {}
            }
            self.word.clear();
            for _ in 0..std::mem::take(&mut empty_fields) {
                self.add(&mut line, part)?;
            }
            self.take_value(separator)?;
            self.add(&mut line, part)?;
            if let Some(byte) = self.text.peek()?.filter(|&byte| Some(byte) == quick) {
                self.text.pass(byte);
            }
        }
    }

    /// Takes the value at the cursor into `word`, without quotes or padding and with a decimal point.
    fn take_value(&mut self, separator: Separator) -> Result<()> {
        let Self { text, word, .. } = self;
        let between = match separator {
            Separator::None => {
                if let Some(byte) = text.peek()? {
                    text.pass(byte);
                    word.push(byte);
                }
                return Ok(());
            }
            Separator::Blanks => None,
            Separator::Byte(byte) => Some(byte),
        };
        let (mut quoted, mut started) = (false, false);
        text.take_word(word, |byte| {
            quoted ^= byte == b'"';
            let ends = between.map_or(is_blank(byte), |between| byte == between);
            let is_comment = started && byte == b'#';
            started = true;
            byte != b'\n' && (quoted || !ends && !is_comment)
        })?;
        if word.len() > 1 {
            let inner = match text::trim(word) {
                [b'"', inner @ .., b'"'] | [inner @ .., b';'] | inner => text::trim(inner),
            };
            let (start, len) = (inner.as_ptr().addr() - word.as_ptr().addr(), inner.len());
            word.copy_within(start..start + len, 0);
            word.truncate(len);
            if let [b'0' | b'1', comma @ b',', b'0', ..] = &mut word[..]
                && between.is_some()
            {
                *comma = b'.';
            }
        }
        Ok(())
    }

    /// Adds the value in `word`.
    fn add(&mut self, line: &mut Line, part: Part) -> Result<()> {
        let cell = text::cell(&self.word);
        let column = self.rows.cells();
        let whole = || {
            cell.map(u64::from).or_else(|| text::number(self.word.strip_suffix(b".0").unwrap_or(&self.word)))
        };
        let field = || Field { text: self.word.clone(), line: line.number, column: column + 1 };
        if column == 0 {
            line.first = cell.is_none().then(field);
            line.label = whole();
        } else if cell.is_none() && line.fault.is_none() {
            line.fault = Some(field());
        }
        if part == Part::Head {
            line.fields += 1;
            line.cells += u64::from(cell.is_some());
            line.words += u64::from(
                cell.is_none() && !self.word.is_empty() && text::number::<f64>(&self.word).is_none(),
            );
            match column {
                0 => {}
                1 => line.second = whole(),
                _ => {
                    line.miscounts |=
                        whole().is_none() || whole() != line.second.and_then(|n| n.checked_add(column - 1))
                }
            }
        }
        self.rows.push(cell.unwrap_or(false).into(), 1)
    }
}
