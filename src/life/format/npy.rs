//! NumPy's `.npy`: a two-dimensional array of zeros and ones.

use super::{
    cell_encoding::CellEncoding,
    samples::{Bits, PixelSamples},
    transpose,
};
use crate::{
    Error, Result,
    life::model::{size::Size, source::Source},
    runtime::{
        context::Context,
        io::{
            Input,
            npy::{ArrayHeader, ItemKind, Order, header_bytes},
        },
    },
};

pub(super) fn read(mut input: Input, cx: &Context) -> Result<(Size, Source)> {
    let header = ArrayHeader::read(&mut input)?;
    let name = input.name().to_owned();
    let [height, width] = header.shape[..] else {
        let shape = &header.shape;
        return Err(Error::input(format!(
            "{name} holds an array of shape {shape:?}; a board has two dimensions"
        )));
    };
    let size = Size::new(width, height).checked(&name)?;
    let by_columns = header.fortran_order && !size.is_empty();
    let samples = PixelSamples {
        name,
        size: if by_columns { Size::new(height, width) } else { size },
        by_columns,
        item_bytes: header.item_bytes,
        states: states(&header),
        takes_any_live: header.kind == ItemKind::Bool,
        expected: "0 or 1; save `board != 0` if every other value means alive".into(),
    };
    Ok((size, if by_columns { transpose::read(&samples, input, cx)? } else { samples.open(input, cx)? }))
}

fn states(header: &ArrayHeader) -> [[Bits; 2]; 2] {
    let all_bits = 8 * header.item_bytes as u32;
    let stored = |value: u128| if header.big_endian { value.swap_bytes() >> (128 - all_bits) } else { value };
    // A number of `bits`, in which 1 is `one`. A float's zero may have a sign.
    let layout = |bits: u32, one: u128| {
        let mask = u128::MAX >> (128 - bits);
        let zero_mask = if header.kind == ItemKind::Float { mask >> 1 } else { mask };
        [Bits { mask: stored(zero_mask), value: 0 }, Bits { mask: stored(mask), value: stored(one) }]
    };
    match (header.kind, all_bits) {
        (ItemKind::Float, 16) => [layout(16, 0x3c00); 2],
        (ItemKind::Float, 32) => [layout(32, 1f32.to_bits().into()); 2],
        (ItemKind::Float, 64) => [layout(64, 1f64.to_bits().into()); 2],
        // A long double is x87's 80 bits and any padding, or IEEE's 128. The header does not say which.
        (ItemKind::Float, 96) => [layout(80, 0x3fff_8000 << 48); 2],
        (ItemKind::Float, _) => [layout(80, 0x3fff_8000 << 48), layout(128, 0x3fff << 112)],
        _ => [layout(all_bits, 1); 2],
    }
}

/// A board is written in uint8.
pub(super) fn encoding(size: Size) -> CellEncoding {
    let head = header_bytes("|u1", Order::C, &format!("{}, {}", size.height, size.width));
    CellEncoding { head, cells: [0, 1], ..CellEncoding::default() }
}
