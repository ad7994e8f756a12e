//! What is asked of a method, and what it finds.

use crate::coins::{CheckedResult, FirstMove, Method, Outcome, Solve};

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::coins) struct Aim {
    pub method: Method,
    pub finds_first_move: bool,
}

impl Aim {
    /// The parity method gives way to another where more than the winner must be known.
    pub fn of(job: &Solve) -> Self {
        let finds_first_move = job.first_move || job.checks(CheckedResult::FirstMove);
        let needs_margin = finds_first_move
            || job.checks(CheckedResult::FirstTotal)
            || job.checks(CheckedResult::SecondTotal);
        let method = if job.method == Method::Parity && needs_margin { Method::Auto } else { job.method };
        Self { method, finds_first_move }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::coins) struct Score {
    pub sum: i128,
    /// From [`Method::Parity`], only its sign counts.
    pub margin: i128,
    /// It is there if it was asked for, and the array has coins.
    pub first_move: Option<FirstMove>,
}

impl Score {
    #[inline]
    pub fn outcome(self) -> Outcome {
        Outcome::new(self.sum, self.margin)
    }
}
