//! The coins of one game in memory, as the caller gives them.

use crate::{
    coins::{
        coin_buffer::{Array, CoinBuffer},
        fault::Flaw,
        number::{self, Decimal, NumberMark, TOO_LARGE, scale_up},
    },
    simd::{Isa, Task, Vector},
};

/// Takes the coins of one game for [`play_each`](super::play_each), from left to right. They are read as those of a
/// file are. The first that is no coin ends the job with an error.
pub struct Row {
    pub(super) coin_buffer: CoinBuffer,
    /// One for each check.
    pub(super) labels: Vec<Vec<u8>>,
    flaw: Option<Flaw>,
    isa: Isa,
}

struct FillShort<'a, T>(&'a mut CoinBuffer, &'a [T]);

impl<T: Copy + Into<i64>> Task for FillShort<'_, T> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector>(self) -> bool {
        self.0.fill_short(self.1)
    }
}

impl Row {
    pub(super) fn new(checks: usize, isa: Isa) -> Self {
        Self { coin_buffer: CoinBuffer::default(), labels: vec![vec![]; checks], flaw: None, isa }
    }

    /// Adds whole numbers.
    #[inline]
    pub fn extend(&mut self, coins: impl IntoIterator<Item = impl Into<i64>>) {
        self.add(|buffer| buffer.extend(coins.into_iter()));
    }

    /// The same, and faster for a whole row.
    #[inline]
    pub fn extend_from_slice<T: Copy + Into<i64>>(&mut self, coins: &[T]) {
        if !self.isa.run(FillShort(&mut self.coin_buffer, coins)) {
            self.extend(coins.iter().copied());
        }
    }

    /// Adds floats, each as the shortest decimal that reads back as it. NaN is [missing](Self::push_missing).
    #[inline]
    pub fn extend_f64(&mut self, coins: impl IntoIterator<Item = f64>) {
        self.add(|buffer| buffer.extend_floats(coins.into_iter()));
    }

    /// The same for floats of 32 bits.
    #[inline]
    pub fn extend_f32(&mut self, coins: impl IntoIterator<Item = f32>) {
        self.add(|buffer| buffer.extend_floats(coins.into_iter()));
    }

    /// The same for floats of 16 bits, which are given as their bits.
    pub fn extend_f16(&mut self, coins: impl IntoIterator<Item = u16>) {
        for bits in coins {
            self.add(|buffer| buffer.push_f16(bits));
        }
    }

    /// Adds `units / 10^places`.
    #[inline]
    pub fn push_decimal(&mut self, units: i128, places: i8) {
        let parsed = match u32::try_from(places) {
            Ok(places) => Ok(Decimal { units, places }),
            Err(_) => scale_up(units, places.unsigned_abs().into()).map(Decimal::whole).ok_or(TOO_LARGE),
        };
        self.add(|buffer| buffer.push_value(format_args!("a value"), parsed.map(Some)));
    }

    /// Adds the number that `text` spells.
    pub fn push_text(&mut self, text: &str) {
        let token = text.trim().as_bytes();
        self.add(|buffer| buffer.push_token(token, number::parse(token, NumberMark::Point)));
    }

    /// Adds a missing value. Those may only pad the end of a row.
    pub fn push_missing(&mut self) {
        self.coin_buffer.pad();
    }

    /// Sets the row's label for the check with this index in [`Games::checks`](super::Games::checks). It is read as a
    /// label in a file is. Until it is set, it is missing.
    ///
    /// # Panics
    ///
    /// If there is no such check.
    #[inline]
    pub fn set_label(&mut self, check: usize, label: &str) {
        self.labels[check].clear();
        self.labels[check].extend_from_slice(label.as_bytes());
    }

    #[inline]
    fn add(&mut self, add: impl FnOnce(&mut CoinBuffer) -> Result<(), Flaw>) {
        if self.flaw.is_none() {
            self.flaw = add(&mut self.coin_buffer).err();
        }
    }

    /// Ends this row, and begins the next.
    #[inline]
    pub(super) fn close(&mut self) -> Result<Array, Flaw> {
        let array = self.coin_buffer.close();
        self.flaw.take().map_or(array, Err)
    }
}

impl std::fmt::Debug for Row {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Row").field("coins", &self.coin_buffer.open_len()).finish_non_exhaustive()
    }
}
