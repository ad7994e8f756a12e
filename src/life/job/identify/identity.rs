//! What [`identify`](super::identify) reports.

use serde::Serialize;

use crate::life::engine::pass::greatest_common_divisor;

/// What a pattern is, or turns into.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum PatternKind {
    /// It does not change.
    #[serde(rename = "still life")]
    #[strum(serialize = "still life")]
    StillLife,
    /// It comes back in its place.
    Oscillator,
    /// It comes back moved.
    Spaceship,
    /// Its population grows linearly, as that of a gun, a puffer or a rake does.
    Growing,
    /// It turns into several objects.
    Settles,
    /// No cell is left.
    Dies,
    /// None of these was seen within the limits.
    #[default]
    Unknown,
}

/// The fields are the keys of `gigalife identify --json`. Each is `None` where it does not apply, or is not known.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Identity {
    /// What it is.
    pub kind: PatternKind,
    /// The first generation of the cycle, of the steady growth or of the settled state, or the first without a cell.
    pub from: Option<u64>,
    /// The least period. For several objects it is their common one. For what grows it is that of the engine with its trail,
    /// or without a single such engine that of the population's changes.
    pub period: Option<u64>,
    /// How far it moves to the right in a period.
    pub dx: Option<i64>,
    /// How far it moves down in a period.
    pub dy: Option<i64>,
    /// Such as `c/4 diagonal` or `(2,1)c/6`, if it moves.
    pub speed: Option<String>,
    /// The fewest live cells in a period.
    pub min_population: Option<u64>,
    /// The most live cells in a period.
    pub max_population: Option<u64>,
    /// The mean of births plus deaths in a generation.
    pub heat: Option<f64>,
    /// Of an oscillator: the share of the cells that are ever alive that change.
    pub volatility: Option<f64>,
    /// Of what grows: the cells that it gains in a period.
    pub growth: Option<f64>,
    /// Catagolue's code.
    pub apgcode: Option<String>,
    /// The usual name.
    pub name: Option<&'static str>,
}

impl Identity {
    /// Sets the period, and the x and y that it moves by in one.
    pub(super) fn set_motion(&mut self, period: u64, (dx, dy): (i64, i64)) {
        (self.period, self.dx, self.dy) = (Some(period), Some(dx), Some(dy));
        self.speed = speed(period, dx.unsigned_abs(), dy.unsigned_abs());
    }
}

fn speed(period: u64, across: u64, down: u64) -> Option<String> {
    let divisor = [across, down].into_iter().fold(period, greatest_common_divisor);
    let [far, near, period] = [across.max(down), across.min(down), period].map(|number| number / divisor);
    let fraction = |cells: &str| if period == 1 { format!("{cells}c") } else { format!("{cells}c/{period}") };
    let straight = fraction(&if far == 1 { String::new() } else { far.to_string() });
    match near {
        _ if far == 0 => None,
        0 => Some(format!("{straight} orthogonal")),
        _ if near == far => Some(format!("{straight} diagonal")),
        _ => Some(fraction(&format!("({far},{near})"))),
    }
}

#[test]
fn a_speed_is_in_lowest_terms() {
    let cases = [
        ((4, 1, 1), "c/4 diagonal"),
        ((4, 0, 2), "c/2 orthogonal"),
        ((10, 4, 0), "2c/5 orthogonal"),
        ((6, 1, 2), "(2,1)c/6"),
        ((1, 1, 0), "c orthogonal"),
    ];
    for ((period, across, down), text) in cases {
        assert_eq!(speed(period, across, down).as_deref(), Some(text));
    }
    assert_eq!(speed(3, 0, 0), None);
}
