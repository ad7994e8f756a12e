//! The types of number that NumPy and Arrow hold coins in.

use gigalife::coins::Row;
use half::f16;

pub trait Number: Copy + Sync {
    fn add(coins: impl Iterator<Item = Self>, row: &mut Row);

    fn add_slice(coins: &[Self], row: &mut Row) {
        Self::add(coins.iter().copied(), row);
    }
}

macro_rules! integers {
    ($($integer:ty),+) => {$(
        impl Number for $integer {
            fn add(coins: impl Iterator<Item = Self>, row: &mut Row) {
                row.extend(coins);
            }

            fn add_slice(coins: &[Self], row: &mut Row) {
                row.extend_from_slice(coins);
            }
        }
    )+};
}
integers!(i8, i16, i32, i64, u8, u16, u32);

impl Number for u64 {
    fn add(coins: impl Iterator<Item = Self>, row: &mut Row) {
        for coin in coins {
            row.push_decimal(coin.into(), 0);
        }
    }
}

impl Number for f16 {
    fn add(coins: impl Iterator<Item = Self>, row: &mut Row) {
        row.extend_f16(coins.map(Self::to_bits));
    }
}

impl Number for f32 {
    fn add(coins: impl Iterator<Item = Self>, row: &mut Row) {
        row.extend_f32(coins);
    }
}

impl Number for f64 {
    fn add(coins: impl Iterator<Item = Self>, row: &mut Row) {
        row.extend_f64(coins);
    }
}
