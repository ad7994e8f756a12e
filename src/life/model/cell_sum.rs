//! A sum over the live cells of the plane that can be worked out from runs and from a quadtree alike.
//!
//! The cell (x, y) counts as `A^x · B^y`, modulo the prime 2^61 − 1.

const PRIME: u64 = (1 << 61) - 1;
/// The bases for x and for y.
const BASES: [u64; 2] = [0x0f3c_6a91_5d27_b4e9, 0x1a57_c83e_96d1_20bb];

pub(crate) const fn product(one: u64, other: u64) -> u64 {
    let product = one as u128 * other as u128;
    sum(product as u64 & PRIME, (product >> 61) as u64)
}

pub(crate) const fn sum(one: u64, other: u64) -> u64 {
    let sum = one + other;
    if sum >= PRIME { sum - PRIME } else { sum }
}

fn power(mut base: u64, mut exponent: u64) -> u64 {
    let mut power = 1;
    while exponent > 0 {
        if exponent & 1 == 1 {
            power = product(power, base);
        }
        base = product(base, base);
        exponent >>= 1;
    }
    power
}

/// The factor by which a sum grows when its cells move so many columns to the right.
static ACROSS: [u64; 1024] = {
    let (mut powers, mut next) = ([1; _], 1);
    while next < powers.len() {
        powers[next] = product(powers[next - 1], BASES[0]);
        next += 1;
    }
    powers
};

/// What one cell counts as, and so the factor by which a sum grows when its cells move that far.
pub(crate) fn of_cell(x: i128, y: i128) -> u64 {
    let along = |base, distance: i128| power(base, distance.rem_euclid((PRIME - 1).into()) as u64);
    product(along(BASES[0], x), along(BASES[1], y))
}

/// Adds up runs. Each is a geometric series, and the division that they all end in is done once.
///
/// Runs that lie near each other are added up from the first one's place, which takes no multiplication.
pub(crate) struct RunSum {
    /// That place, and what a cell there counts as.
    anchor: (i64, i64),
    at_anchor: u64,
    /// The sum of the runs since, as if the anchor were (0, 0).
    since_anchor: u128,
    before_anchor: u64,
}

impl RunSum {
    pub fn new() -> Self {
        Self { anchor: (0, 0), at_anchor: 1, since_anchor: 0, before_anchor: 0 }
    }

    #[inline]
    pub fn add(&mut self, x: i64, y: i64, len: u64) {
        let start = x.wrapping_sub(self.anchor.0) as u64;
        if y == self.anchor.1 && start.saturating_add(len) < ACROSS.len() as u64 {
            self.since_anchor += u128::from(ACROSS[(start + len) as usize] + PRIME - ACROSS[start as usize]);
        } else {
            self.add_with_new_anchor(x, y, len);
        }
    }

    fn add_with_new_anchor(&mut self, x: i64, y: i64, len: u64) {
        let across = |columns: u64| {
            if columns < ACROSS.len() as u64 { ACROSS[columns as usize] } else { power(BASES[0], columns) }
        };
        let at_anchor = match self.anchor {
            (anchor_x, anchor_y) if anchor_y == y && anchor_x <= x => {
                product(self.at_anchor, across(x.abs_diff(anchor_x)))
            }
            _ => of_cell(x.into(), y.into()),
        };
        let since_anchor = (across(len) + PRIME - 1).into();
        *self = Self { anchor: (x, y), at_anchor, since_anchor, before_anchor: self.undivided() };
    }

    fn undivided(&self) -> u64 {
        sum(self.before_anchor, product(self.at_anchor, (self.since_anchor % u128::from(PRIME)) as u64))
    }

    pub fn total(&self) -> u64 {
        product(self.undivided(), power(BASES[0] - 1, PRIME - 2))
    }
}

#[test]
fn runs_add_up_as_their_cells_do() {
    let runs = [
        (-5, -1 << 62, 3),
        (7, -1 << 62, 1),
        (-2, 9, 70),
        (1018, 9, 3),
        (1022, 9, 1),
        (1090, 9, 2),
        (5000, 9, 1030),
    ];
    let (mut by_runs, mut by_cells) = (RunSum::new(), 0);
    for (x, y, len) in runs {
        by_runs.add(x, y, len);
        by_cells = (x..x + len as i64).fold(by_cells, |total, x| sum(total, of_cell(x.into(), y.into())));
    }
    assert_eq!(by_runs.total(), by_cells);
}
