//! Netpbm's greymap, in which 0 is dead and the maximum alive.

use super::{
    cell_encoding::CellEncoding,
    netpbm, plain,
    samples::{Bits, PixelSamples},
    text::Text,
};
use crate::{
    Error, Result,
    life::model::{size::Size, source::Source},
    runtime::{context::Context, io::Input},
};

/// `input` starts with `P5` or `P2`.
pub(super) fn read(mut input: Input, cx: &Context) -> Result<(Size, Source)> {
    let is_plain = input.peek(2)? == b"P2";
    let name = input.name().to_owned();
    let netpbm::NetpbmHeader { numbers: [width, height, maximum], next_line, .. } =
        netpbm::read_header(&mut input, ["width", "height", "maximum"])?;
    let size = Size::new(width, height).checked(&name)?;
    let Ok(maximum @ 1..) = u16::try_from(maximum) else {
        return Err(Error::input(format!("{name}: the maximum in the header is {maximum}, not 1 to 65535")));
    };
    if is_plain {
        return Ok((size, plain::rows(Text { input, line: next_line }, size, Some(maximum))?));
    }
    let (item_bytes, alive) = if maximum < 256 { (1, maximum) } else { (2, maximum.swap_bytes()) };
    let states = [[0, alive].map(|value| Bits { mask: 0xffff, value: value.into() }); 2];
    let expected = format!("0 (dead) or the maximum, {maximum} (alive)");
    let samples =
        PixelSamples { name, size, by_columns: false, item_bytes, states, takes_any_live: false, expected };
    Ok((size, samples.open(input, cx)?))
}

pub(super) fn encoding(size: Size) -> CellEncoding {
    let head = format!("P5\n{} {}\n255\n", size.width, size.height).into_bytes();
    CellEncoding { head, cells: [0, 255], ..CellEncoding::default() }
}
