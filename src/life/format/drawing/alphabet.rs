//! The symbols of a drawing, and which of them are alive.

use crate::{Error, Result};

const DEAD: [char; 4] = ['.', '-', '_', '0'];
/// Beside dots, a plaintext pattern may have any of these.
const PLAINTEXT_LIVE: [char; 5] = ['O', 'o', '*', 'X', 'x'];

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

    pub fn all_of(mut bytes: &[u8]) -> impl Iterator<Item = Self> + Clone {
        let marks = std::iter::from_fn(move || {
            let (mark, len) = Self::first_of(bytes)?;
            bytes = &bytes[len..];
            Some(mark)
        });
        marks.filter(|&mark| mark != Self::Modifier)
    }

    pub fn symbol(self) -> Option<char> {
        if let Self::Symbol(symbol) = self { Some(symbol) } else { None }
    }
}

/// The symbols that a drawing has shown so far: at most two, or those of plaintext.
#[derive(Debug, Clone, Default)]
pub(in crate::life::format) struct Alphabet {
    symbols: Vec<char>,
    /// The live symbol, if the user has named it.
    alive: Option<char>,
    takes_only_plaintext: bool,
}

impl Alphabet {
    pub fn new(alive: Option<char>) -> Self {
        Self { alive, ..Self::default() }
    }

    pub fn plaintext() -> Self {
        Self { takes_only_plaintext: true, ..Self::default() }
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

    /// Fails if the drawing has several symbols, and they would all be alive or all be dead.
    pub fn check_dead_symbol(&self, name: &str) -> Result<()> {
        let live = self.symbols.iter().filter(|&&symbol| self.is_alive(symbol)).count();
        match self.symbols[..] {
            [one, other, ..] if live == 0 || live == self.symbols.len() => {
                Err(Error::input(format!("{name} is drawn with {one:?} and {other:?}"))
                    .and("say which of them is alive with --alive"))
            }
            _ => Ok(()),
        }
    }
}
