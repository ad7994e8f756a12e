//! The symbols of a drawing, and which of them are alive.

use crate::{Error, Result, Setting, life::format::text, runtime::message::message};

const DEAD: [char; 4] = ['.', '-', '_', '0'];
/// Beside dots, a plaintext pattern may have any of these.
const PLAINTEXT_LIVE: [char; 5] = ['O', 'o', '*', 'X', 'x'];
/// Beside those, the symbols that are surely alive in a drawing that has no other.
const USUAL_LIVE: [char; 4] = ['1', '#', '@', '█'];
/// These only say how the emoji before them looks.
pub(super) const MODIFIERS: [char; 2] = ['\u{fe0e}', '\u{fe0f}'];

/// Whether it stands between two cells.
pub(super) fn is_gap(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';' | '\x1a')
}

/// The first character of `bytes`, and its length. A byte that is no UTF-8 is a character of its own.
pub(super) fn first_character(bytes: &[u8]) -> Option<(char, usize)> {
    let valid = bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next();
    Some(valid.map_or((bytes[0].into(), 1), |character| (character, character.len_utf8())))
}

pub(super) fn characters(mut line: &[u8]) -> impl Iterator<Item = char> + Clone {
    let all = std::iter::from_fn(move || {
        let (character, len) = first_character(line)?;
        line = &line[len..];
        Some(character)
    });
    all.filter(|character| !MODIFIERS.contains(character))
}

pub(in crate::life::format) fn symbols(line: &[u8]) -> impl Iterator<Item = char> + Clone {
    characters(line).filter(|&character| !is_gap(character))
}

/// The symbols that a drawing has shown so far: at most two, or those of plaintext.
#[derive(Default)]
pub(in crate::life::format) struct Alphabet {
    pub symbols: Vec<char>,
    /// The live symbol, if the user has named it.
    pub(super) named_alive: Option<char>,
    pub(super) takes_only_plaintext: bool,
}

impl Alphabet {
    pub fn new(named_alive: Option<char>) -> Self {
        Self { named_alive, ..Self::default() }
    }

    pub fn plaintext() -> Self {
        Self { takes_only_plaintext: true, ..Self::default() }
    }

    pub fn has(&self, symbol: char) -> bool {
        self.symbols.contains(&symbol)
    }

    pub fn is_alive(&self, symbol: char) -> bool {
        self.named_alive.map_or(!DEAD.contains(&symbol), |alive| symbol == alive)
    }

    pub fn live_symbol(&self) -> Option<char> {
        self.symbols.iter().copied().find(|&symbol| self.is_alive(symbol))
    }

    pub fn has_usual_dead(&self) -> bool {
        DEAD.iter().any(|&dead| self.has(dead))
    }

    pub fn is_plaintext(&self) -> bool {
        self.symbols.iter().all(|&symbol| {
            if self.is_alive(symbol) { PLAINTEXT_LIVE.contains(&symbol) } else { symbol == '.' }
        })
    }

    /// Whether `line` is a comment after a `#`, and no row in which that is a cell or a slip.
    pub fn is_comment(&self, line: &[u8]) -> bool {
        let rest = symbols(line).skip_while(|&symbol| symbol == '#');
        let is_cell = |symbol: &char| self.has(*symbol) || *symbol == '#' || PLAINTEXT_LIVE.contains(symbol);
        let is_of_word = |symbol: char| symbol.is_alphanumeric() && symbol != '0' && !is_cell(&symbol);
        let is_text = || match rest.clone().count() {
            0 => self.symbols.len() > 1,
            len => rest.clone().any(is_of_word) && 2 * rest.clone().filter(is_cell).count() <= len,
        };
        text::starts_comment(line) && !self.has('#') && self.named_alive != Some('#') && is_text()
    }

    /// Takes `symbol` in, unless the drawing would then have too many. Says whether it has.
    pub fn add(&mut self, symbol: char) -> bool {
        // A row that started with `!` would pass for a comment.
        let is_allowed = !symbol.is_control() && (symbol != '!' || self.named_alive == Some('!'));
        if is_allowed && !self.has(symbol) {
            self.symbols.push(symbol);
            if !self.is_plaintext() && (self.symbols.len() > 2 || self.takes_only_plaintext) {
                self.symbols.pop();
            }
        }
        self.has(symbol)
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
    pub fn check_live_symbol(&self, name: &str) -> Result<()> {
        let live = self.symbols.iter().filter(|&&symbol| self.is_alive(symbol)).count();
        let is_usual =
            |symbol| self.named_alive.is_some() || self.is_plaintext() || USUAL_LIVE.contains(&symbol);
        let symbols = match self.symbols[..] {
            [one, other, ..] if live == 0 || live == self.symbols.len() => format!("{one:?} and {other:?}"),
            [only] if live == 1 && !is_usual(only) => format!("{only:?} alone, which could be dead or alive"),
            _ => return Ok(()),
        };
        Err(Error::input(format!("{name} is drawn with {symbols}"))
            .and(message!("name the live symbol with ", Setting::Alive)))
    }
}
