//! Binary floats as coins. Each stands for the shortest decimal that reads back as it.

use std::hint::select_unpredictable;

use half::f16;

use super::decimal::{BadValue::NoNumber, Decimal, INFINITE, Parsed, TOO_LARGE, scale_up};

/// Reads a float whose whole numbers below `exact_below` are their own shortest decimals.
#[inline]
fn of_float(float: impl zmij::Float + Into<f64> + Copy, exact_below: u64) -> Parsed {
    let wide: f64 = float.into();
    let whole = wide as i64;
    if whole as f64 == wide && whole.unsigned_abs() < exact_below {
        return Ok(Some(Decimal::whole(whole)));
    }
    if !wide.is_finite() {
        return if wide.is_nan() { Ok(None) } else { Err(INFINITE) };
    }
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format(float);
    let (digits, exponent) = shortest.split_once('e').unwrap_or((shortest, "0"));
    let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as u32);
    let size =
        digits.bytes().filter(u8::is_ascii_digit).fold(0, |size, digit| 10 * size + i128::from(digit - b'0'));
    let Decimal { units, places } =
        Decimal { units: if wide < 0.0 { -size } else { size }, places }.reduced();
    match places as i32 - exponent.parse::<i32>().map_err(|_| NoNumber)? {
        places @ 0.. => Ok(Some(Decimal { units, places: places as u32 })),
        places => Ok(Some(Decimal::whole(scale_up(units, places.unsigned_abs()).ok_or(TOO_LARGE)?))),
    }
}

pub(crate) trait Float: Copy + std::fmt::Debug {
    fn shortest(self) -> Parsed;
    /// The same without a detour through text, for all floats but the very large, the very small and powers of two.
    /// It may end in zeros.
    fn shortest_if_moderate(self) -> Option<Decimal>;
    /// That decimal in units of `10^-places`, if it has no more places, and so few digits that no other can
    /// read back the same.
    fn units(self, places: u32) -> Option<i64>;
}

macro_rules! floats {
    ($($float:ident),+) => {$(
        impl Float for $float {
            fn shortest(self) -> Parsed {
                of_float(self, 1 << $float::MANTISSA_DIGITS)
            }

            #[inline(always)]
            fn shortest_if_moderate(self) -> Option<Decimal> {
                const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
                let bits = u64::from(self.abs().to_bits());
                let fraction = Some(bits & ((1 << FRACTION_BITS) - 1)).filter(|&fraction| fraction > 0)?;
                let halvings = $float::MAX_EXP - 1 + FRACTION_BITS as i32 - (bits >> FRACTION_BITS) as i32;
                let size = shortest_of_fraction(fraction | 1 << FRACTION_BITS, halvings)?;
                Some(Decimal { units: if self < 0.0 { -size.units } else { size.units }, ..size })
            }

            #[inline]
            fn units(self, places: u32) -> Option<i64> {
                // These powers and the units are exact, so their quotient is rounded as the decimal would be.
                let power = *[1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8].get(places as usize)?;
                // To add this rounds to a whole number, which is then in the low bits.
                const ROUNDER: $float = (3u64 << ($float::MANTISSA_DIGITS - 2)) as $float;
                let shifted = self * power + ROUNDER;
                let units = shifted - ROUNDER;
                let is_exact = units.abs() < 10u64.pow($float::DIGITS) as $float && units / power == self;
                is_exact.then(|| shifted.to_bits() as i64 - ROUNDER.to_bits() as i64)
            }
        }
    )+};
}
floats!(f32, f64);

/// As [`Float::shortest`], for the bits of a 16-bit float.
pub(crate) fn of_f16(bits: u16) -> Parsed {
    let half = f16::from_bits(bits);
    let float = half.to_f64();
    // Beside a power of two, only the further of the two neighbouring decimals may read back.
    let in_places = |places: i32| {
        let power = 10f64.powi(places.abs());
        let scaled = if places < 0 { float / power } else { float * power };
        let (nearest, unscale) =
            (scaled.round_ties_even(), |n| if places < 0 { n * power } else { n / power });
        [nearest, nearest + (scaled - nearest).signum()]
            .map(unscale)
            .into_iter()
            .find(|&n| f16::from_f64(n) == half)
    };
    (-4..=12).find_map(in_places).unwrap_or(float).shortest()
}

/// The shortest decimal of `significand / 2^halvings`, unless a float of that size is whole or tiny. Its neighbours must
/// be equally far, and the significand less than 2^53.
///
/// In the fewest places that tell it from its neighbours, the interval that reads back as it is 1 to 10 units wide. So a
/// multiple of ten in there is the only shorter decimal, and without one the nearest whole unit is the answer.
#[inline(always)]
fn shortest_of_fraction(significand: u64, halvings: i32) -> Option<Decimal> {
    // With more places, ten units would not fit 64 bits below.
    const POWERS_OF_FIVE: [u64; 27] = {
        let (mut powers, mut next) = ([1; _], 1);
        while next < powers.len() {
            powers[next] = 5 * powers[next - 1];
            next += 1;
        }
        powers
    };
    let halvings = u32::try_from(halvings).ok().filter(|&halvings| halvings > 0)?;
    // The factor is log10(2).
    let places = ((halvings * 315_653) >> 20) + 1;
    // These are exact, in units of `10^-places / 2^shift`.
    let (step, shift) = (*POWERS_OF_FIVE.get(places as usize)?, (halvings - places) % 64);
    let exact = u128::from(significand) * u128::from(step);
    let (units, rest) = ((exact >> shift) as u64, exact as u64 & ((1 << shift) - 1));
    let past_ten = (units % 10) << shift | rest;
    // The step is odd.
    let is_near = |distance: u64| distance <= step / 2;
    let rounds_up = 2 * rest + units % 2 > 1 << shift;
    let is_next_ten_near = is_near((10 << shift) - past_ten);
    let is_shorter = is_near(past_ten) | is_next_ten_near;
    let digits = select_unpredictable(
        is_shorter,
        units / 10 + u64::from(is_next_ten_near),
        units + u64::from(rounds_up),
    );
    Some(Decimal { units: digits.into(), places: places - u32::from(is_shorter) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coins::number::{NumberMark, parse, printed};

    #[test]
    fn a_moderate_float_has_the_decimal_that_it_prints_as() {
        fn confirmed(float: impl Float) -> usize {
            let quick = float.shortest_if_moderate();
            quick
                .inspect(|&quick| {
                    assert_eq!(Ok(Some(quick.moderate_reduced())), float.shortest(), "{float:?}")
                })
                .iter()
                .count()
        }
        let floats = (0..200_000).map(|index| {
            let bits = crate::runtime::splitmix::split_mix(3, index);
            // Few bits make ties, and few digits make short decimals.
            let float = f64::from_bits(
                bits >> (index % 52) << (index % 52) & !(0x7ff << 52) | (980 + bits % 100) << 52,
            );
            if index % 3 == 0 { format!("{float:.*e}", index as usize % 17).parse().unwrap() } else { float }
        });
        assert!(floats.map(|float| confirmed(float) + confirmed(float as f32)).sum::<usize>() > 250_000);
        assert_eq!([f64::NAN, f64::INFINITY, 0.0, 5e-324].map(confirmed), [0; 4]);
    }

    #[test]
    fn the_quick_reading_of_a_float_agrees() {
        fn confirmed(float: impl Float) -> usize {
            let found =
                (0..10).filter_map(|places| Some(Decimal { units: float.units(places)?.into(), places }));
            found.inspect(|quick| assert_eq!(Ok(Some(quick.reduced())), float.shortest())).count()
        }
        let floats = (0..30_000).map(|index| {
            let bits = crate::runtime::splitmix::split_mix(2, index);
            (bits as i64 >> (bits % 64)) as f64 / 10f64.powi(index as i32 % 10)
        });
        assert!(floats.map(|float| confirmed(float) + confirmed(float as f32)).sum::<usize>() > 50_000);
        assert_eq!([f64::NAN, f64::INFINITY].map(confirmed), [0, 0]);
    }

    #[test]
    fn a_float_is_its_shortest_decimal() {
        for index in 0..20_000 {
            let bits = crate::runtime::splitmix::split_mix(1, index);
            let float = f64::from_bits(bits & !(0x7ff << 52) | (900 + bits % 240) << 52);
            let shortest = printed(float.shortest());
            assert_eq!((shortest.parse(), shortest.len()), (Ok(float), float.to_string().len()));
            assert_eq!(printed(parse(format!("{float:.18e}").as_bytes(), NumberMark::Point)), shortest);
        }
        assert_eq!([0.1f32, 123_456_792.0].map(|float| printed(float.shortest())), ["0.1", "123456790"]);
        let halves =
            [0.1, 65504.0, 0.015625, -2047.0, 6e-8].map(|n| printed(of_f16(f16::from_f64(n).to_bits())));
        assert_eq!(halves, ["0.1", "65500", "0.01563", "-2047", "0.00000006"]);
        assert_eq!(
            [f64::NAN, f64::INFINITY, 1e300].map(f64::shortest),
            [Ok(None), Err(INFINITE), Err(TOO_LARGE)]
        );
    }
}
