//! The symbols of a drawing, and which of them are alive.

use crate::{Error, Result, Setting, life::format::text, runtime::message::message};

const DEAD: [char; 4] = ['.', '-', '_', '0'];
/// Beside dots, a plaintext pattern may have any of these.
const PLAINTEXT_LIVE: [char; 5] = ['O', 'o', '*', 'X', 'x'];
/// Beside those, the symbols that are surely alive in a drawing that has no other.
const USUAL_LIVE: [char; 4] = ['1', '#', '@', '█'];

/// What a character of a row is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Symbol(char),
    /// It stands between two cells.
    Gap,
    /// It only says how the emoji before it looks.
    Modifier,
}

impl Mark {
    /// The first mark of `bytes`, and its length. A byte that is no UTF-8 is a symbol of its own.
    pub fn first_of(bytes: &[u8]) -> Option<(Self, usize)> {
        let chunk = bytes[..bytes.len().min(4)].utf8_chunks().next()?;
        let (letter, len) = match chunk.valid().chars().next() {
            Some(letter) => (letter, letter.len_utf8()),
            None => (char::from(bytes[0]), 1),
        };
        let mark = match letter {
            ',' | ';' | '\x1a' => Self::Gap,
            '\u{fe0e}' | '\u{fe0f}' => Self::Modifier,
            _ if letter.is_whitespace() => Self::Gap,
            _ => Self::Symbol(letter),
        };
        Some((mark, len))
    }

    pub fn symbol(self) -> Option<char> {
        if let Self::Symbol(symbol) = self { Some(symbol) } else { None }
    }
}

/// The marks of a line of a sample. It may end inside a character, which is left out.
pub(super) fn marks(line: &[u8]) -> impl Iterator<Item = Mark> + Clone {
    let mut bytes = match str::from_utf8(line) {
        Err(error) if error.error_len().is_none() && error.valid_up_to() > 0 => &line[..error.valid_up_to()],
        _ => line,
    };
    let marks = std::iter::from_fn(move || {
        let (mark, len) = Mark::first_of(bytes)?;
        bytes = &bytes[len..];
        Some(mark)
    });
    marks.filter(|&mark| mark != Mark::Modifier)
}

pub(in crate::life::format) fn symbols(line: &[u8]) -> impl Iterator<Item = char> + Clone {
    marks(line).filter_map(Mark::symbol)
}

/// The symbols that a drawing has shown so far: at most two, or those of plaintext.
#[derive(Debug, Clone, Default)]
pub(in crate::life::format) struct Alphabet {
    symbols: Vec<char>,
    /// The live symbol, if the user has named it.
    alive: Option<char>,
    pub(super) takes_only_plaintext: bool,
}

impl Alphabet {
    pub fn new(alive: Option<char>) -> Self {
        Self { alive, ..Self::default() }
    }

    pub fn plaintext() -> Self {
        Self { takes_only_plaintext: true, ..Self::default() }
    }

    pub fn digits() -> Self {
        Self { symbols: vec!['0', '1'], ..Self::default() }
    }

    /// The same, before it has shown any symbol.
    pub fn emptied(&self) -> Self {
        Self { symbols: vec![], ..*self }
    }

    pub fn live_symbol(&self) -> Option<char> {
        self.symbols.iter().copied().find(|&symbol| self.is_alive(symbol))
    }

    /// Whether `line` is a comment after a `#`, and no row in which that is a cell or a slip.
    pub fn is_remark(&self, line: &[u8]) -> bool {
        let rest = symbols(line).skip_while(|&symbol| symbol == '#');
        let is_cell = |symbol: &char| self.has(*symbol) || *symbol == '#' || PLAINTEXT_LIVE.contains(symbol);
        let has_words =
            rest.clone().any(|symbol| symbol.is_alphanumeric() && symbol != '0' && !is_cell(&symbol));
        let is_text = match rest.clone().count() {
            0 => self.symbols.len() > 1,
            len => has_words && 2 * rest.filter(is_cell).count() <= len,
        };
        text::starts_comment(line) && !self.has('#') && self.alive != Some('#') && is_text
    }

    pub fn symbols(&self) -> &[char] {
        &self.symbols
    }

    pub fn has(&self, symbol: char) -> bool {
        self.symbols.contains(&symbol)
    }

    pub fn is_alive(&self, symbol: char) -> bool {
        self.alive.map_or(!DEAD.contains(&symbol), |alive| symbol == alive)
    }

    /// Whether the user has named the live symbol.
    pub fn is_named(&self) -> bool {
        self.alive.is_some()
    }

    pub fn has_usual_dead(&self) -> bool {
        DEAD.iter().any(|&dead| self.has(dead))
    }

    pub fn is_plaintext(&self) -> bool {
        let is_usual = |symbol: &char| match self.is_alive(*symbol) {
            true => PLAINTEXT_LIVE.contains(symbol),
            false => *symbol == '.',
        };
        self.symbols.iter().all(is_usual)
    }

    /// Takes `symbol` in, unless the drawing would then have too many. Says whether it has.
    pub fn add(&mut self, symbol: char) -> bool {
        if self.has(symbol) {
            return true;
        } else if symbol.is_control() || symbol == '!' && self.alive != Some('!') {
            // A row that started with `!` would pass for a comment.
            return false;
        }
        self.symbols.push(symbol);
        let fits = self.is_plaintext() || self.symbols.len() <= 2 && !self.takes_only_plaintext;
        if !fits {
            self.symbols.pop();
        }
        fits
    }

    /// What may stand where a symbol that does not fit was found.
    pub fn expected(&self) -> String {
        match self.symbols[..] {
            [one, other] if !self.is_plaintext() => {
                format!("{one:?} or {other:?}, the two symbols of this grid")
            }
            _ => "a dead cell (.) or a live one (O, o, * or X)".into(),
        }
    }

    /// Fails unless it is known which symbols are alive.
    pub fn check_dead_symbol(&self, name: &str) -> Result<()> {
        let live = self.symbols.iter().filter(|&&symbol| self.is_alive(symbol)).count();
        match self.symbols[..] {
            [one, other, ..] if live == 0 || live == self.symbols.len() => {
                Err(Error::input(format!("{name} is drawn with {one:?} and {other:?}"))
                    .and(message!("say which of them is alive with ", Setting::Alive)))
            }
            [only]
                if live == 1 && !self.is_named() && !self.is_plaintext() && !USUAL_LIVE.contains(&only) =>
            {
                Err(Error::input(format!(
                    "{name} is drawn with {only:?} alone, which could be dead or alive"
                ))
                .and(message!("name the live symbol with ", Setting::Alive)))
            }
            _ => Ok(()),
        }
    }
}
