//! Arrays longer than a worker's piece. They arrive in stretches, and only what the method needs is kept.

use super::{
    Method,
    array_fields::ArrayFields,
    coin_buffer::{Array, CoinBuffer, Width, hole, scale_all, size_of_all, too_large},
    fault::ArrayFault,
    method::{self, Fusion, Score, Solver},
    number::scale_up,
    setup::JobSetup,
    write::{ArrayCoins, GameResult, ResultRows},
};
use crate::{
    Error, Message, Result, Setting,
    runtime::{memory::Lease, message::message},
};

const COIN_BYTES: u64 = size_of::<i128>() as u64;
/// Beside kept coins there are three rows of the DP; or a residue, its replay and the coins' text.
const KEPT_COPIES: u64 = 4;

/// What is known of some coins without keeping them.
#[derive(Default)]
struct Sums {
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

/// Whether the coins of a long array are needed, and not only its residue.
pub(super) fn keeps_coins(fields: &ArrayFields, setup: &JobSetup) -> bool {
    let JobSetup { job, aim, .. } = setup;
    aim.method.is_quadratic() || job.needs_all_coins() || fields.copies_coins()
}

/// Consecutive coins of a long array, or their residue.
pub(super) struct Stretch {
    coins: Vec<i128>,
    /// Whether the array [keeps its coins](keeps_coins).
    pub keeps_coins: bool,
    /// Coins that are too large to be exact have no sums.
    sums: Option<Sums>,
    pub lease: Lease,
}

impl Stretch {
    /// Empties `coin_buffer`, whose open array but for its first `skipped` coins is the stretch.
    pub fn take(
        coin_buffer: &mut CoinBuffer,
        skipped: usize,
        keeps_coins: bool,
        setup: &JobSetup,
    ) -> Result<Self> {
        let padded = coin_buffer.is_padded();
        let mut fusion = Fusion::default();
        let sums = coin_buffer.close().ok().map(|mut array| {
            array.range.start = array.range.end.min(array.range.start + skipped);
            let mut sums =
                Sums { count: array.range.len() as u64, places: array.places, padded, ..Sums::default() };
            let mut sign = 1;
            coin_buffer.coins(&array).for_each(|coin| {
                (sums.sum, sums.size) = (sums.sum + coin, sums.size + coin.abs());
                sums.alternating_sum += sign * coin;
                sign = -sign;
            });
            // Stretches can be fused apart if the array needs nothing but its residue kept.
            match !setup.job.moves && !keeps_coins {
                true if setup.aim.finds_first_move => fusion.extend_inside(coin_buffer.coins(&array)),
                true if sums.size <= i64::MAX.into() => {
                    let mut narrow = Fusion::default();
                    narrow.extend(coin_buffer.coins(&array).map(|coin| coin as i64));
                    fusion.residue.extend(narrow.residue.iter().map(|&coin| i128::from(coin)));
                }
                true => fusion.extend(coin_buffer.coins(&array)),
                false => fusion.residue.extend(coin_buffer.coins(&array)),
            }
            sums
        });
        coin_buffer.clear();
        let lease =
            setup.cx.memory.lease(COIN_BYTES * fusion.residue.len() as u64, "a stretch of a long array")?;
        Ok(Self { coins: fusion.residue, keeps_coins, sums, lease })
    }
}

fn what_is_kept(keeps_coins: bool, setup: &JobSetup) -> Message {
    match setup.aim.method {
        method if method.is_quadratic() => message!(Setting::Method.named(method), " on this array"),
        _ if keeps_coins => "holding all coins of this array, to copy them or to check its moves".into(),
        _ if setup.job.moves => message!(Setting::Moves, " on this array"),
        _ => "the fusion residue of this array".into(),
    }
}

/// What is kept of the stretches of one array so far.
pub(super) struct LongArray {
    /// The line or row where the array starts.
    place: u64,
    sums: Sums,
    keeps_coins: bool,
    /// Where the array keeps its coins, they stand here in place of the residue.
    fusion: Fusion<i128>,
    /// The residue between the first and the last coin, if fusion is to find the first move.
    inside: Fusion<i128>,
    /// Why the residue was given up. The parity method may yet do without it.
    no_residue: Option<Error>,
    pub fault: Option<ArrayFault>,
    lease: Lease,
}

impl LongArray {
    pub fn new(place: u64, keeps_coins: bool, setup: &JobSetup) -> Self {
        let fusion = if setup.job.moves { Fusion::with_moves() } else { Fusion::default() };
        let lease = setup.cx.memory.empty_lease();
        Self {
            place,
            sums: Sums::default(),
            keeps_coins,
            fusion,
            inside: Fusion::default(),
            no_residue: None,
            fault: None,
            lease,
        }
    }

    /// Adds the next stretch, unless the array has a fault already. The stretch may give it one.
    /// If it is known, `growth` says how many times longer the array can yet become.
    pub fn add(&mut self, mut stretch: Stretch, growth: Option<f64>, setup: &JobSetup) -> Result<()> {
        if self.fault.is_some() {
            return Ok(());
        }
        if self.sums.padded && stretch.sums.as_ref().is_some_and(|sums| sums.count > 0) {
            self.fault = Some(ArrayFault::bad(self.place, hole()));
        } else if self.count_in(&mut stretch).is_none() {
            self.fault = Some(ArrayFault::bad(self.place, too_large()));
        } else if let Err(error) = self.keep(stretch, growth, setup) {
            self.fault = Some(ArrayFault::refusal(self.place, error)?);
        }
        Ok(())
    }

    /// Brings the array and the stretch to the same number of places, and adds their sums.
    fn count_in(&mut self, stretch: &mut Stretch) -> Option<()> {
        let mut more = stretch.sums.take()?;
        let places = self.sums.places.max(more.places);
        if places > self.sums.places {
            scale_all(&mut self.inside.residue, places - self.sums.places)?;
        }
        for (sums, coins) in [(&mut self.sums, &mut self.fusion.residue), (&mut more, &mut stretch.coins)] {
            if let extra @ 1.. = places - std::mem::replace(&mut sums.places, places) {
                scale_all(coins, extra)?;
                for figure in [&mut sums.sum, &mut sums.size, &mut sums.alternating_sum] {
                    *figure = scale_up(*figure, extra)?;
                }
            }
        }
        let sums = &mut self.sums;
        sums.size = size_of_all(&[sums.size, more.size])?;
        sums.sum += more.sum;
        sums.alternating_sum +=
            if sums.count.is_multiple_of(2) { more.alternating_sum } else { -more.alternating_sum };
        sums.count += more.count;
        sums.padded |= more.padded;
        Some(())
    }

    fn keep(&mut self, stretch: Stretch, growth: Option<f64>, setup: &JobSetup) -> Result<()> {
        let method = setup.aim.method;
        let quadratic = method.is_quadratic();
        method::admit(method, self.sums.count as usize, setup.sizes.spare_bytes, setup.cx)?;
        if self.no_residue.is_some() {
            return Ok(());
        }
        // Moves take a length for each fused coin, and two copies of the letters.
        let keeps_coins = self.keeps_coins;
        let copies = if keeps_coins { KEPT_COPIES } else { 1 }
            + if setup.job.moves { 1 + u64::from(keeps_coins) } else { 0 };
        let kept = (self.fusion.residue.len() + stretch.coins.len()) as u64;
        let fuses_inside = setup.aim.finds_first_move && !keeps_coins;
        let kept_inside =
            if fuses_inside { (self.inside.residue.len() + stretch.coins.len()) as u64 } else { 0 };
        let bytes = COIN_BYTES * (copies * kept + kept_inside)
            + if setup.job.moves { 2 * self.sums.count } else { 0 };
        if bytes <= setup.sizes.spare_bytes && self.lease.try_resize(bytes.max(self.lease.bytes())) {
            if fuses_inside {
                self.inside.extend_inside(stretch.coins.iter().copied());
            }
            if keeps_coins {
                self.fusion.residue.extend(stretch.coins);
            } else {
                self.fusion.extend(stretch.coins.into_iter());
            }
            return Ok(());
        }
        self.fusion = Fusion::default();
        self.inside = Fusion::default();
        self.lease = setup.cx.memory.empty_lease();
        // A larger budget also holds more pieces in flight.
        let extent = if growth.is_some() { "if it goes on like this" } else { "as far as it has been read" };
        let all_bytes = (bytes as f64 * 1.25 * growth.unwrap_or(1.0)) as u64;
        let error =
            setup.cx.memory.refusal(all_bytes, message!(what_is_kept(keeps_coins, setup), ", {extent},"));
        let error = error.wanting(Some(bytes));
        match method {
            Method::Parity if !setup.job.moves && !keeps_coins => self.no_residue = Some(error),
            _ if quadratic => return Err(method::or_linear(error)),
            _ => return Err(error),
        }
        Ok(())
    }

    /// Returns the array's row, unless it is refused. Its fault, if it has one, goes to `faults`.
    pub fn finish(
        mut self,
        mut fields: ArrayFields,
        faults: &mut Vec<ArrayFault>,
        setup: &JobSetup,
    ) -> Result<ResultRows> {
        let mut rows = ResultRows::default();
        let written = self.write(&mut fields, &mut rows, setup);
        // The row takes over from all that made it.
        drop((fields, self.fusion, self.inside, self.lease));
        if let Err(error) = written.and_then(|()| rows.lease(0, setup.cx)) {
            faults.push(ArrayFault::refusal(self.place, error)?);
            return Ok(ResultRows::default());
        }
        faults.extend(self.fault);
        Ok(rows)
    }

    fn write(&mut self, fields: &mut ArrayFields, rows: &mut ResultRows, setup: &JobSetup) -> Result<()> {
        if self.fault.is_some() {
            fields.end(None, setup)?;
            return fields.add_row(0, None, setup, rows);
        }
        let (coin_buffer, array) = self.take_coins(setup);
        let coins = ArrayCoins { length: self.sums.count, ..ArrayCoins::of(&coin_buffer, &array) };
        self.fault =
            fields.end(Some(coins), setup)?.map(|cause| ArrayFault::unreadable_label(self.place, cause));
        let score = if self.keeps_coins {
            let mut scores = vec![];
            let mut solver = Solver::new(setup.aim, &setup.large_table, setup.cx);
            solver.solve(
                &coin_buffer,
                std::slice::from_ref(&array),
                &mut fields.claims.sequences,
                &mut scores,
            )?;
            scores[0]
        } else {
            self.score_of_residue(setup)?
        };
        let mut moves = vec![];
        self.fusion.moves(&mut moves);
        fields.add_row(0, Some(GameResult { score, coins, moves: &moves }), setup, rows)
    }

    /// The coins, if the array has kept them. They leave their residue in their place, if moves are wanted.
    fn take_coins(&mut self, setup: &JobSetup) -> (CoinBuffer, Array) {
        let mut coin_buffer = CoinBuffer::default();
        let coins = if self.keeps_coins { std::mem::take(&mut self.fusion.residue) } else { vec![] };
        if setup.job.moves {
            self.fusion.extend(coins.iter().copied());
        }
        let width = if self.sums.size > i64::MAX.into() { Width::Wide } else { Width::Narrow };
        let array = Array { range: 0..coins.len(), width, places: self.sums.places };
        if array.is_wide() {
            coin_buffer.wide = coins;
        } else {
            coin_buffer.narrow = coins.into_iter().map(|coin| coin as i64).collect();
        }
        (coin_buffer, array)
    }

    fn score_of_residue(&mut self, setup: &JobSetup) -> Result<Score> {
        let sum = self.sums.sum;
        let with_margin = |margin| Score { sum, margin, first_move: None };
        if let Some(error) = self.no_residue.take() {
            let first_wins = self.sums.count.is_multiple_of(2) && self.sums.alternating_sum != 0;
            return if first_wins { Ok(with_margin(1)) } else { Err(error) };
        }
        Ok(match setup.aim.finds_first_move {
            true => self.inside.score_by_ends(sum),
            false => with_margin(self.fusion.margin()),
        })
    }
}
