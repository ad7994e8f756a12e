//! Arrays longer than a worker's piece. They arrive in stretches, and only what the method needs is kept.

use super::{
    Method,
    fault::Fault,
    method::{self, Fusion, Score, Solver},
    number::scale_up,
    purse::{Array, Purse, Width, hole, scale_all, size_of_all, too_large},
    setup::Plan,
    write::{Labels, Rows, Verdict},
};
use crate::{Error, Result, memory::Lease};

const COIN_BYTES: u64 = size_of::<i128>() as u64;

/// What is known of some coins without keeping them.
#[derive(Default)]
struct Tally {
    count: u64,
    places: u32,
    sum: i128,
    /// The sum of the absolute values.
    size: i128,
    /// The sum at even indexes minus that at odd ones.
    alternating_sum: i128,
    /// Missing values follow the coins.
    padded: bool,
}

/// Consecutive coins of a long array, or their residue.
pub(super) struct Stretch {
    coins: Vec<i128>,
    /// Coins that are too large to be exact have no sums.
    tally: Option<Tally>,
    _lease: Lease,
}

impl Stretch {
    /// Empties `purse`, whose open array but for its first `skipped` coins is the stretch.
    pub fn take(purse: &mut Purse, skipped: usize, plan: &Plan) -> Result<Self> {
        let padded = purse.is_padded();
        let mut fusion = Fusion::default();
        let tally = purse.close().ok().map(|mut array| {
            array.range.start = array.range.end.min(array.range.start + skipped);
            let mut tally =
                Tally { count: array.range.len() as u64, places: array.places, padded, ..Tally::default() };
            let mut sign = 1;
            purse.coins(&array).for_each(|coin| {
                (tally.sum, tally.size) = (tally.sum + coin, tally.size + coin.abs());
                tally.alternating_sum += sign * coin;
                sign = -sign;
            });
            // Stretches can be fused apart if the array needs nothing but its residue kept.
            match !plan.job.moves && !plan.job.method.is_quadratic() {
                true if !array.is_wide() && tally.size <= i64::MAX.into() => {
                    let mut narrow = Fusion::default();
                    let coins = purse.narrow[array.range].iter().copied();
                    fusion.residue.extend(narrow.of(coins).residue.iter().map(|&coin| i128::from(coin)));
                }
                true => fusion.extend(purse.coins(&array)),
                false => fusion.residue.extend(purse.coins(&array)),
            }
            tally
        });
        purse.clear();
        let lease =
            plan.cx.memory.lease(COIN_BYTES * fusion.residue.len() as u64, "a stretch of a long array")?;
        Ok(Self { coins: fusion.residue, tally, _lease: lease })
    }
}

fn what_is_kept(plan: &Plan) -> String {
    match plan.job.method {
        method @ (Method::Dp | Method::Table) => format!("--method {method} on this array"),
        _ if plan.job.moves => "--moves on this array".into(),
        _ => "the fusion residue of this array".into(),
    }
}

/// What is kept of the stretches of one array so far.
pub(super) struct LongArray {
    /// The line or row where the array starts.
    place: u64,
    tally: Tally,
    /// For the quadratic methods, the residue is the coins themselves.
    fusion: Fusion<i128>,
    /// Why the residue was given up. The parity method may yet do without it.
    no_residue: Option<Error>,
    pub fault: Option<Fault>,
    lease: Lease,
}

impl LongArray {
    pub fn new(place: u64, plan: &Plan) -> Self {
        let fusion = if plan.job.moves { Fusion::with_moves() } else { Fusion::default() };
        let lease = plan.cx.memory.empty_lease();
        Self { place, tally: Tally::default(), fusion, no_residue: None, fault: None, lease }
    }

    /// Adds the next stretch, unless the array has a fault already. The stretch may give it one.
    /// If it is known, `growth` says how many times longer the array can yet become.
    pub fn add(&mut self, mut stretch: Stretch, growth: Option<f64>, plan: &Plan) -> Result<()> {
        if self.fault.is_some() {
            return Ok(());
        }
        if self.tally.padded && stretch.tally.as_ref().is_some_and(|tally| tally.count > 0) {
            self.fault = Some(Fault::bad(self.place, hole()));
        } else if self.count_in(&mut stretch).is_none() {
            self.fault = Some(Fault::bad(self.place, too_large()));
        } else if let Err(error) = self.keep(stretch, growth, plan) {
            self.fault = Some(Fault::refusal(self.place, error)?);
        }
        Ok(())
    }

    /// Brings the array and the stretch to the same number of places, and adds their sums.
    fn count_in(&mut self, stretch: &mut Stretch) -> Option<()> {
        let mut more = stretch.tally.take()?;
        let places = self.tally.places.max(more.places);
        for (tally, coins) in [(&mut self.tally, &mut self.fusion.residue), (&mut more, &mut stretch.coins)] {
            if let extra @ 1.. = places - std::mem::replace(&mut tally.places, places) {
                scale_all(coins, extra)?;
                for figure in [&mut tally.sum, &mut tally.size, &mut tally.alternating_sum] {
                    *figure = scale_up(*figure, extra)?;
                }
            }
        }
        let tally = &mut self.tally;
        tally.size = size_of_all(&[tally.size, more.size])?;
        tally.sum += more.sum;
        tally.alternating_sum +=
            if tally.count.is_multiple_of(2) { more.alternating_sum } else { -more.alternating_sum };
        tally.count += more.count;
        tally.padded |= more.padded;
        Some(())
    }

    fn keep(&mut self, stretch: Stretch, growth: Option<f64>, plan: &Plan) -> Result<()> {
        let method = plan.job.method;
        let quadratic = method.is_quadratic();
        method::admit(method, self.tally.count as usize, plan.sizes.spare_bytes, plan.cx)?;
        if self.no_residue.is_some() {
            return Ok(());
        }
        // The DP takes three more rows. Moves take a length for each fused coin, and two copies of the letters.
        let copies =
            if quadratic { 4 } else { 1 } + if plan.job.moves { 1 + u64::from(quadratic) } else { 0 };
        let kept = (self.fusion.residue.len() + stretch.coins.len()) as u64;
        let bytes = copies * COIN_BYTES * kept + if plan.job.moves { 2 * self.tally.count } else { 0 };
        if bytes <= plan.sizes.spare_bytes && self.lease.resize(bytes.max(self.lease.bytes()), "").is_ok() {
            match quadratic {
                true => self.fusion.residue.extend(stretch.coins),
                false => self.fusion.extend(stretch.coins.into_iter()),
            }
            return Ok(());
        }
        self.fusion = Fusion::default();
        self.lease = plan.cx.memory.empty_lease();
        // A larger budget also holds more pieces in flight.
        let bytes = bytes + bytes / 4;
        let (bytes, extent) = match growth {
            Some(growth) => ((bytes as f64 * growth) as u64, "if it goes on like this"),
            None => (bytes, "as far as it has been read"),
        };
        let error = plan.cx.memory.refusal(bytes, &format!("{}, {extent},", what_is_kept(plan)));
        match method {
            Method::Parity if !plan.job.moves => self.no_residue = Some(error),
            _ if quadratic => return Err(method::or_linear(error)),
            _ => return Err(error),
        }
        Ok(())
    }

    /// Returns the array's row, unless it is refused. Its fault, if it has one, goes to `faults`.
    pub fn finish(mut self, labels: &Labels, faults: &mut Vec<Fault>, plan: &Plan) -> Result<Rows> {
        let mut rows = Rows::default();
        if let Err(error) = self.write(labels, &mut rows, plan) {
            faults.push(Fault::refusal(self.place, error)?);
            return Ok(Rows::default());
        }
        faults.extend(self.fault);
        Ok(rows)
    }

    fn write(&mut self, Labels { id, kept }: &Labels, rows: &mut Rows, plan: &Plan) -> Result<()> {
        if self.fault.is_some() {
            return plan.layout.row(None, id, kept, rows);
        }
        let score = Score { sum: self.tally.sum, margin: self.margin(plan)? };
        let mut moves = vec![];
        self.fusion.moves(&mut moves);
        plan.layout.row(Some(Verdict { score, places: self.tally.places, moves: &moves }), id, kept, rows)?;
        // The row takes over from all that made it.
        drop((moves, std::mem::take(&mut self.fusion)));
        self.lease.resize(0, "")?;
        rows.lease(0, plan.cx)
    }

    fn margin(&mut self, plan: &Plan) -> Result<i128> {
        if let Some(error) = self.no_residue.take() {
            let first_wins = self.tally.count.is_multiple_of(2) && self.tally.alternating_sum != 0;
            return if first_wins { Ok(1) } else { Err(error) };
        }
        if !plan.job.method.is_quadratic() {
            return Ok(self.fusion.margin());
        }
        let mut purse = Purse::default();
        let coins = std::mem::take(&mut self.fusion.residue);
        if plan.job.moves {
            self.fusion.extend(coins.iter().copied());
        }
        let width = if self.tally.size > i64::MAX.into() { Width::Wide } else { Width::Narrow };
        let array = Array { range: 0..coins.len(), width, places: 0 };
        match array.is_wide() {
            true => purse.wide = coins,
            false => purse.narrow = coins.into_iter().map(|coin| coin as i64).collect(),
        }
        let mut scores = vec![];
        Solver::new(plan.job.method, &plan.large_table, plan.cx).solve(&purse, &[array], &mut scores)?;
        Ok(scores[0].margin)
    }
}
