//! Turns eight rows of eight 16-bit numbers into columns.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{_mm_unpackhi_epi16, _mm_unpacklo_epi16};

type Square = [[i16; 8]; 8];

#[inline(always)]
pub(crate) fn transpose(rows: Square) -> Square {
    zip_round(zip_round(zip_round(rows)))
}

#[inline(always)]
fn zip_round(rows: Square) -> Square {
    let mut zipped = [[0; 16]; 4];
    for (index, pair) in zipped.iter_mut().enumerate() {
        *pair = zip([rows[index], rows[index + 4]]);
    }
    bytemuck::cast(zipped)
}

#[inline(always)]
fn zip(rows: [[i16; 8]; 2]) -> [i16; 16] {
    #[cfg(target_arch = "x86_64")]
    {
        let [one, other] = bytemuck::cast::<_, [_; 2]>(rows);
        // SAFETY: every x86-64 CPU has SSE2.
        bytemuck::cast(unsafe { [_mm_unpacklo_epi16(one, other), _mm_unpackhi_epi16(one, other)] })
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::array::from_fn(|place| rows[place % 2][place / 2])
}

#[test]
fn rows_become_columns() {
    let square = |row_step, column_step| -> Square {
        std::array::from_fn(|row| {
            std::array::from_fn(|column| (row * row_step + column * column_step) as i16)
        })
    };
    assert_eq!(transpose(square(1000, 1)), square(1, 1000));
}
