//! What the labels of an array say about its game, and whether that is right.

use super::{
    CheckedResult, FirstMove, Winner,
    method::{MoveSequences, Score},
    number::{self, Decimal, NumberMark},
};
use crate::{
    Message,
    runtime::{display, message::message},
};

/// What a check makes of one label.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It is right.
    Right,
    /// It states something else.
    Wrong,
    /// It is missing, or states no such result at all. That counts as wrong.
    Unreadable,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Claim {
    Winner(Winner),
    FirstWins(bool),
    FirstTotal(Decimal),
    SecondTotal(Decimal),
    /// A game without coins has no move.
    FirstMove(Option<FirstMove>),
    /// The index of a sequence of moves.
    Moves(usize),
}

const WINNERS: [(&str, Claim); 5] = [
    ("first", Claim::Winner(Winner::First)),
    ("second", Claim::Winner(Winner::Second)),
    ("draw", Claim::Winner(Winner::Draw)),
    ("true", Claim::FirstWins(true)),
    ("false", Claim::FirstWins(false)),
];

const FIRST_MOVES: [(&str, FirstMove); 5] = [
    ("L", FirstMove::Left),
    ("R", FirstMove::Right),
    ("both", FirstMove::Both),
    ("left", FirstMove::Left),
    ("right", FirstMove::Right),
];

/// Why a label cannot be read.
#[derive(Debug, Clone, Copy)]
pub(super) enum Unreadable {
    Missing,
    /// These words follow the label in a message.
    Because(&'static str),
}

impl Unreadable {
    /// `source` says where the `label` is from, as `in "guess"` does.
    #[cold]
    pub fn cause(self, label: &[u8], source: &str) -> Message {
        match self {
            Self::Missing => format!("there is no label {source}").into(),
            Self::Because(cause) => format!("the label {} {source} {cause}", display::quoted(label)).into(),
        }
    }
}

/// The one warning of a job with so many unreadable labels.
pub(super) fn unreadable_warning(count: u64, first: Message) -> Message {
    match count {
        1 => message!("a label cannot be read, and counts as wrong: ", first),
        _ => {
            message!(display::count(count), " labels cannot be read, and count as wrong; the first: ", first)
        }
    }
}

/// The claims of a batch of arrays. Each array has one for each check.
pub(super) struct Claims {
    results: Vec<CheckedResult>,
    draw_wins: bool,
    claims: Vec<Option<Claim>>,
    /// The solver judges these.
    pub sequences: MoveSequences,
}

impl Claims {
    /// `results` has what each check is of.
    pub fn new(results: Vec<CheckedResult>, draw_wins: bool) -> Self {
        let sequences_per_array = results.iter().filter(|&&result| result == CheckedResult::Moves).count();
        Self { results, draw_wins, claims: vec![], sequences: MoveSequences::new(sequences_per_array) }
    }

    /// Adds the label of the next array, which has `length` coins, for each check by its index. Returns the first
    /// check whose label cannot be read.
    #[inline]
    pub fn add<'a>(
        &mut self,
        length: u64,
        label_of: impl Fn(usize) -> (&'a [u8], NumberMark),
    ) -> Option<(usize, Unreadable)> {
        let mut first_unreadable = None;
        for check in 0..self.results.len() {
            let (label, mark) = label_of(check);
            let claim = self.read(self.results[check], label.trim_ascii(), mark, length);
            self.claims.push(claim.ok());
            first_unreadable = first_unreadable.or(claim.err().map(|why| (check, why)));
        }
        first_unreadable
    }

    #[inline]
    fn read(
        &mut self,
        result: CheckedResult,
        label: &[u8],
        mark: NumberMark,
        length: u64,
    ) -> Result<Claim, Unreadable> {
        let named = match result {
            CheckedResult::Winner => look_up(label, &WINNERS),
            CheckedResult::FirstMove => look_up(label, &FIRST_MOVES).map(|end| Claim::FirstMove(Some(end))),
            CheckedResult::Moves => self.sequences.add(label, length).map(Claim::Moves),
            CheckedResult::FirstTotal | CheckedResult::SecondTotal => None,
        };
        if let Some(claim) = named {
            return Ok(claim);
        }
        let cause = match (result, number::parse(label, mark)) {
            (CheckedResult::FirstMove | CheckedResult::Moves, Ok(None)) if length == 0 => {
                return Ok(Claim::FirstMove(None));
            }
            (_, Ok(None)) => return Err(Unreadable::Missing),
            (CheckedResult::FirstTotal, Ok(Some(total))) => return Ok(Claim::FirstTotal(total)),
            (CheckedResult::SecondTotal, Ok(Some(total))) => return Ok(Claim::SecondTotal(total)),
            (CheckedResult::Winner, Ok(Some(Decimal { units: bit @ (0 | 1), places: 0 }))) => {
                return Ok(Claim::FirstWins(bit == 1));
            }
            (CheckedResult::Winner, _) => "is not one of first, second, draw, true, false, 1 or 0",
            (CheckedResult::FirstMove, _) => "is no move: L, R or both",
            (CheckedResult::Moves, _) => "is no sequence of the letters L and R",
            (_, Err(bad)) => bad.cause(),
        };
        Err(Unreadable::Because(cause))
    }

    /// The verdicts on the labels of an array, whose `score` is in units of `10^-places`.
    #[inline(always)]
    pub fn verdicts(&self, array: usize, score: Score, places: u32) -> impl Iterator<Item = Verdict> {
        let outcome = score.outcome();
        let is_right = move |claim| match claim {
            Claim::Winner(winner) => winner == outcome.winner,
            Claim::FirstWins(wins) => wins == outcome.winner.counts_as_true(self.draw_wins),
            Claim::FirstTotal(total) => total.in_places(places) == Some(outcome.first_total),
            Claim::SecondTotal(total) => total.in_places(places) == Some(outcome.second_total),
            Claim::FirstMove(end) => {
                end == score.first_move || end.is_some() && score.first_move == Some(FirstMove::Both)
            }
            Claim::Moves(sequence) => self.sequences.is_best(sequence),
        };
        let checks = self.results.len();
        self.claims[array * checks..][..checks].iter().map(move |claim| match claim.map(is_right) {
            Some(true) => Verdict::Right,
            Some(false) => Verdict::Wrong,
            None => Verdict::Unreadable,
        })
    }

    pub fn clear(&mut self) {
        self.claims.clear();
        self.sequences.clear();
    }
}

#[inline]
fn look_up<T: Copy>(label: &[u8], names: &[(&str, T)]) -> Option<T> {
    names.iter().find(|(name, _)| label.eq_ignore_ascii_case(name.as_bytes())).map(|&(_, value)| value)
}
