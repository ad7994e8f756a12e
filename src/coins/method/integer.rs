//! The widths to compute in.

pub(in crate::coins) trait Integer: Copy + Ord + Default + Into<i128> {
    fn truncated(value: i128) -> Self;
    /// Adds, and wraps on overflow.
    fn plus(self, other: Self) -> Self;
    /// Subtracts, and wraps on overflow.
    fn minus(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($integer:ty),+) => {$(
        impl Integer for $integer {
            #[inline(always)]
            fn truncated(value: i128) -> Self {
                value as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
        }
    )+};
}
integers!(i16, i32, i64, i128);
