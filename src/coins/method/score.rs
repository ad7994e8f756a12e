//! What is asked of a method, and what it finds.

use crate::coins::{CheckedResult, FirstMove, Method, Outcome, Solve};

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::coins) struct Aim {
    pub method: Method,
    pub finds_first_move: bool,
}

impl Aim {
    pub fn of(job: &Solve) -> Self {
        Self::new(job.method, job.first_move, &job.checked_results())
    }

    /// The parity method gives way to another where more than the winner must be known.
    pub fn new(method: Method, first_move: bool, checked: &[CheckedResult]) -> Self {
        let finds_first_move = first_move || checked.contains(&CheckedResult::FirstMove);
        let needs_margin = first_move || checked.iter().any(|&result| result != CheckedResult::Winner);
        let method = if method == Method::Parity && needs_margin { Method::Auto } else { method };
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
