//! Where readers put coins. Each array is scaled to integers, and held in 64 bits a coin if it can be.

use std::ops::Range;

use super::{
    fault::Flaw,
    number::{
        Decimal, Parsed,
        float::{self, Float},
        print_each, scale_up,
    },
};
use crate::runtime::display;

/// An array's absolute values sum to less than this, so that its sum plus its margin fits 128 bits.
const SIZE_LIMIT: u128 = 1 << 126;

/// The coins of some finished arrays, and then those of the open one.
#[derive(Default)]
pub(super) struct CoinBuffer {
    /// Arrays of whole numbers that were read in one go. The open one leaves if it gets more.
    pub short: Vec<i16>,
    pub narrow: Vec<i64>,
    pub wide: Vec<i128>,
    open: Array,
    /// The open array has had a missing value, so only more of those may follow.
    padded: bool,
}

/// Where an array lies in a [`CoinBuffer`].
#[derive(Debug, Clone, Default)]
pub(super) struct Array {
    pub range: Range<usize>,
    pub width: Width,
    /// Its coins are in units of `10^-places`.
    pub places: u32,
}

/// Which part of a [`CoinBuffer`] holds an array.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Width {
    Short,
    #[default]
    Narrow,
    Wide,
}

impl Array {
    pub fn is_wide(&self) -> bool {
        self.width == Width::Wide
    }
}

impl CoinBuffer {
    /// The number of coins in all arrays.
    pub fn len(&self) -> usize {
        self.short.len() + self.narrow.len() + self.wide.len()
    }

    /// The number of coins in the open array.
    pub fn open_len(&self) -> usize {
        let end = match self.open.width {
            Width::Short => self.short.len(),
            Width::Narrow => self.narrow.len(),
            Width::Wide => self.wide.len(),
        };
        end - self.open.range.start
    }

    pub fn is_padded(&self) -> bool {
        self.padded
    }

    /// Whether the open array has had no value yet. A reader may then add all its coins to `short` or `narrow` itself.
    #[inline]
    pub fn is_unbegun(&self) -> bool {
        self.takes_narrow() && self.open_len() == 0
    }

    /// The open array is now the short coins from `start` on.
    #[inline]
    pub fn filled_short(&mut self, start: usize) {
        self.open = Array { range: start..0, width: Width::Short, places: 0 };
    }

    /// Makes these the open array, if that has had no value yet and all fit 16 bits. Returns whether it did.
    #[inline(always)]
    pub fn fill_short<T: Copy + Into<i64>>(&mut self, coins: &[T]) -> bool {
        if !self.is_unbegun() || coins.first().is_none_or(|&coin| i16::try_from(coin.into()).is_err()) {
            return false;
        }
        let start = self.short.len();
        self.short.resize(start + coins.len(), 0);
        let all_fit = pack_short(coins, &mut self.short[start..]);
        if all_fit {
            self.filled_short(start);
        } else {
            self.short.truncate(start);
        }
        all_fit
    }

    /// The narrow coins that the open array has got are in units of `10^-places`.
    #[inline]
    pub fn filled_narrow(&mut self, places: u32) {
        self.open.places = places;
    }

    #[inline]
    fn takes_narrow(&self) -> bool {
        self.open.width == Width::Narrow && !self.padded
    }

    /// Adds a missing value.
    pub fn pad(&mut self) {
        self.padded = true;
    }

    #[inline]
    pub fn push(&mut self, coin: Decimal) -> Result<(), Flaw> {
        let units = self.open.places.checked_sub(coin.places).and_then(|more| scale_up(coin.units, more));
        match (units.filter(|_| !self.padded), self.open.width) {
            (Some(units), Width::Wide) => self.wide.push(units),
            (Some(units), Width::Narrow) if i64::try_from(units).is_ok() => self.narrow.push(units as i64),
            _ => return self.push_unlike(coin),
        }
        Ok(())
    }

    /// Adds whole numbers.
    #[inline]
    pub fn extend(&mut self, mut coins: impl Iterator<Item = impl Into<i64>>) -> Result<(), Flaw> {
        if self.open.places > 0 || !self.takes_narrow() {
            return coins.try_for_each(|coin| self.push(Decimal::whole(coin.into())));
        }
        self.narrow.extend(coins.map(Into::into));
        Ok(())
    }

    /// Adds binary floats. Most have no more places than the coins before them, which is quick to confirm.
    #[inline]
    pub fn extend_floats<F: Float>(&mut self, mut floats: impl Iterator<Item = F>) -> Result<(), Flaw> {
        floats.try_for_each(|float| match float.units(self.open.places) {
            Some(units) if self.takes_narrow() => {
                self.narrow.push(units);
                Ok(())
            }
            _ => match float.shortest_if_moderate() {
                Some(coin) => self.push_moderate(coin),
                None => self.push_value(float, float.shortest()),
            },
        })
    }

    /// As [`push`](Self::push), for the decimal of a float. Its units fit 64 bits, so to scale them cannot overflow.
    #[inline(always)]
    fn push_moderate(&mut self, coin: Decimal) -> Result<(), Flaw> {
        const POWERS: [i64; 8] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];
        match POWERS.get(self.open.places.wrapping_sub(coin.places) as usize).filter(|_| !self.padded) {
            Some(&power) => match (i128::from(coin.units as i64) * i128::from(power), self.open.width) {
                (units, Width::Wide) => self.wide.push(units),
                (units, Width::Narrow) if i64::try_from(units).is_ok() => self.narrow.push(units as i64),
                _ => return self.push_unlike(coin),
            },
            None => return self.push(coin.moderate_reduced()),
        }
        Ok(())
    }

    /// Adds a float of 16 bits, which is given as its bits.
    #[inline]
    pub fn push_f16(&mut self, bits: u16) -> Result<(), Flaw> {
        self.push_value(half::f16::from_bits(bits), float::of_f16(bits))
    }

    /// Adds what was made of `token`.
    #[inline]
    pub fn push_token(&mut self, token: &[u8], parsed: Parsed) -> Result<(), Flaw> {
        match parsed {
            Ok(Some(_)) if self.padded => Err(Flaw::of_token(token, AFTER_PADDING)),
            Ok(Some(coin)) => self.push(coin),
            Ok(None) => {
                self.pad();
                Ok(())
            }
            Err(bad) => Err(Flaw::of_value(display::quoted(token), bad).at(token)),
        }
    }

    /// Adds what was made of a binary `value`.
    #[inline]
    pub fn push_value(&mut self, value: impl std::fmt::Debug, parsed: Parsed) -> Result<(), Flaw> {
        match parsed {
            Ok(Some(coin)) => self.push(coin),
            Ok(None) => {
                self.pad();
                Ok(())
            }
            Err(bad) => Err(Flaw::of_value(format_args!("{value:?}"), bad)),
        }
    }

    /// Adds a coin that has more places or more bits than the open array is held in.
    fn push_unlike(&mut self, coin: Decimal) -> Result<(), Flaw> {
        if self.padded {
            return Err(hole());
        }
        if self.open.width == Width::Short {
            let start = std::mem::replace(&mut self.open.range.start, self.narrow.len());
            self.narrow.extend(self.short.drain(start..).map(i64::from));
            self.open.width = Width::Narrow;
        }
        if coin.places > self.open.places {
            self.rescale(coin.places).ok_or_else(too_large)?;
        }
        let units = coin.in_places(self.open.places).ok_or_else(too_large)?;
        match i64::try_from(units) {
            Ok(units) if !self.open.is_wide() => self.narrow.push(units),
            _ => {
                self.widen();
                self.wide.push(units);
            }
        }
        Ok(())
    }

    fn rescale(&mut self, places: u32) -> Option<()> {
        let more = places - std::mem::replace(&mut self.open.places, places);
        let scaled = |coin: i64| i64::try_from(scale_up(coin.into(), more)?).ok();
        if !self.open.is_wide() {
            let coins = &mut self.narrow[self.open.range.start..];
            if coins.iter().all(|&coin| scaled(coin).is_some()) {
                return coins.iter_mut().try_for_each(|coin| scaled(*coin).map(|scaled| *coin = scaled));
            }
            self.widen();
        }
        scale_all(&mut self.wide[self.open.range.start..], more)
    }

    fn widen(&mut self) {
        if std::mem::replace(&mut self.open.width, Width::Wide) != Width::Wide {
            let start = std::mem::replace(&mut self.open.range.start, self.wide.len());
            self.wide.extend(self.narrow.drain(start..).map(i128::from));
        }
    }

    /// Ends the open array, and opens the next.
    #[inline]
    pub fn close(&mut self) -> Result<Array, Flaw> {
        self.open.range.end = self.open.range.start + self.open_len();
        let array = self.open_next();
        if array.is_wide() {
            size_of_all(&self.wide[array.range.clone()]).ok_or_else(too_large)?;
        }
        Ok(array)
    }

    /// Takes the coins out of the open array.
    pub fn discard_open(&mut self) {
        match self.open.width {
            Width::Short => self.short.truncate(self.open.range.start),
            Width::Narrow => self.narrow.truncate(self.open.range.start),
            Width::Wide => self.wide.truncate(self.open.range.start),
        }
        self.open_next();
    }

    /// Returns the array that was open.
    #[inline]
    fn open_next(&mut self) -> Array {
        self.padded = false;
        std::mem::replace(&mut self.open, Array { range: self.narrow.len()..0, ..Array::default() })
    }

    pub fn clear(&mut self) {
        self.short.clear();
        self.narrow.clear();
        self.wide.clear();
        self.open = Array::default();
        self.padded = false;
    }

    #[inline]
    pub fn coin(&self, array: &Array, index: usize) -> i128 {
        let at = array.range.start + index;
        match array.width {
            Width::Short => self.short[at].into(),
            Width::Narrow => self.narrow[at].into(),
            Width::Wide => self.wide[at],
        }
    }

    /// Prints the coins of an array in brackets, with a `gap` between them.
    pub fn print<const GAP: usize>(&self, array: &Array, gap: &[u8; GAP], out: &mut Vec<u8>) {
        let Array { range, width, places } = array.clone();
        out.push(b'[');
        match (width, places) {
            (Width::Short, 0) => print_each(self.short[range].iter().map(|&coin| coin.into()), gap, out),
            (Width::Narrow, 0) => print_each(self.narrow[range].iter().copied(), gap, out),
            _ => self.coins(array).for_each(|units| {
                Decimal { units, places }.print(out);
                out.extend_from_slice(gap);
            }),
        }
        if !array.range.is_empty() {
            out.truncate(out.len() - GAP);
        }
        out.push(b']');
    }

    pub fn coins(&self, array: &Array) -> impl Iterator<Item = i128> + Clone {
        let part = |width| if array.width == width { array.range.clone() } else { 0..0 };
        let short = self.short[part(Width::Short)].iter().map(|&coin| coin.into());
        let narrow = self.narrow[part(Width::Narrow)].iter().map(|&coin| coin.into());
        short.chain(narrow).chain(self.wide[part(Width::Wide)].iter().copied())
    }
}

/// Puts the `coins` into 16 bits each, and returns whether all fit. Without an early exit it becomes vector code.
#[inline(always)]
pub(super) fn pack_short<T: Copy + Into<i64>>(coins: &[T], packed: &mut [i16]) -> bool {
    let mut high_bits = 0;
    for (short, &coin) in packed.iter_mut().zip(coins) {
        *short = coin.into() as i16;
        high_bits |= coin.into().wrapping_sub(i16::MIN.into());
    }
    high_bits >> 16 == 0
}

/// Multiplies by `10^places`, unless that overflows.
pub(super) fn scale_all(coins: &mut [i128], places: u32) -> Option<()> {
    coins.iter_mut().try_for_each(|coin| scale_up(*coin, places).map(|scaled| *coin = scaled))
}

/// The sum of the absolute values, if it is within the limit.
pub(super) fn size_of_all(coins: &[i128]) -> Option<i128> {
    let add = |size: u128, coin: &i128| Some(size + coin.unsigned_abs()).filter(|&size| size < SIZE_LIMIT);
    coins.iter().try_fold(0, add).map(|size| size as i128)
}

const AFTER_PADDING: &str = "follows an empty cell or NaN, which may only pad the end of an array";

pub(super) fn hole() -> Flaw {
    Flaw::new(format!("a coin {AFTER_PADDING}"))
}

pub(super) fn too_large() -> Flaw {
    Flaw::new(
        "the array is too large to be exact: scaled to integers, its absolute values must sum to less than \
         2^126; round the values to fewer digits",
    )
}
