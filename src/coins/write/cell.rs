//! How a worker encodes a row that is bound for Parquet: as cells, each after its length.

use crate::{
    Error, Result, Setting,
    coins::{OutputFormat, number::Decimal},
    runtime::message::message,
};

pub(super) const DECIMAL_DIGITS: u32 = 38;
/// The length of a null cell.
const NULL: u32 = u32::MAX;

/// Takes the first cell off `row`. A null is `None`.
#[inline]
pub(super) fn take<'a>(row: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (len, rest) = row.split_first_chunk().expect("a row has a cell for each column");
    *row = rest;
    match u32::from_le_bytes(*len) {
        NULL => None,
        len => row.split_off(..len as usize),
    }
}

pub(super) fn put(cell: Option<&[u8]>, out: &mut Vec<u8>) {
    out.extend_from_slice(&cell.map_or(NULL, |cell| cell.len() as u32).to_le_bytes());
    out.extend_from_slice(cell.unwrap_or_default());
}

pub(super) fn check_moves(moves: &[u8]) -> Result<()> {
    if moves.len() > 1 << 30 {
        return Err(Error::limit("more than 2^30 moves do not fit a Parquet cell")
            .and(message!("use ", Setting::To.named(OutputFormat::Csv))));
    }
    Ok(())
}

/// A total is big-endian, in 8 bytes, or with `decimals` in 16.
pub(super) fn put_total(total: Decimal, decimals: Option<u32>, out: &mut Vec<u8>) -> Result<()> {
    let fits = |units: &i128| units.unsigned_abs() < 10u128.pow(DECIMAL_DIGITS);
    match (total.in_places(decimals.unwrap_or(0)).filter(fits), decimals) {
        (Some(units), Some(_)) => put(Some(&units.to_be_bytes()), out),
        (Some(units), None) if i64::try_from(units).is_ok() => put(Some(&units.to_be_bytes()[8..]), out),
        _ => {
            let mut printed = vec![];
            let places = total.reduced().places;
            total.print(&mut printed);
            let column =
                decimals.map_or("int64".into(), |places| format!("decimals of {places} places in 38 digits"));
            let advice = match places {
                0..=DECIMAL_DIGITS => message!("it needs ", Setting::Decimals.with(u64::from(places))),
                _ => message!(
                    "no ",
                    Setting::Decimals,
                    " holds it, but ",
                    Setting::To.named(OutputFormat::Csv),
                    " does"
                ),
            };
            let total = String::from_utf8_lossy(&printed);
            return Err(
                Error::limit(format!("the total {total} does not fit Parquet's {column}")).and(advice)
            );
        }
    }
    Ok(())
}
