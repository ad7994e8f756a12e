//! How a worker encodes a row that is bound for Parquet: as cells, each after its length.

use super::list_items;
use crate::{
    Error, Result, Setting,
    coins::{
        OutputFormat,
        coin_buffer::{Array, CoinBuffer, Width},
        fault::Flaw,
        number::Decimal,
    },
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

/// Refuses a cell of `len_bytes` that Parquet's pages could not hold. It has an array's `what`.
pub(super) fn check_len(len_bytes: usize, what: &str) -> Result<()> {
    if len_bytes > 1 << 30 {
        return Err(Error::limit(format!("more than 1 GiB of {what} do not fit a Parquet cell"))
            .and(message!("use ", Setting::To.named(OutputFormat::Csv))));
    }
    Ok(())
}

/// Adds a cell of all that `fill` adds.
#[inline]
pub(super) fn put_with(
    out: &mut Vec<u8>,
    what: &str,
    fill: impl FnOnce(&mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    put(None, out);
    let start = out.len();
    fill(out)?;
    let len_bytes = out.len() - start;
    out[start - size_of::<u32>()..start].copy_from_slice(&(len_bytes as u32).to_le_bytes());
    check_len(len_bytes, what)
}

/// A list, which is given in JSON, is a cell of cells.
pub(super) fn put_list(list: &[u8], out: &mut Vec<u8>) -> Result<(), Flaw> {
    let mut items = vec![];
    for item in list_items(list) {
        match item {
            b"null" => put(None, &mut items),
            [b'"', ..] => {
                let text = serde_json::from_slice::<String>(item);
                put(
                    Some(text.map_err(|_| Flaw::of_token(item, "is no Unicode text"))?.as_bytes()),
                    &mut items,
                );
            }
            _ => put(Some(item), &mut items),
        }
    }
    put(Some(&items), out);
    Ok(())
}

/// The coins of an array are a cell of [numbers](put_number).
pub(super) fn put_coins(
    buffer: &CoinBuffer,
    array: &Array,
    decimals: Option<u32>,
    out: &mut Vec<u8>,
) -> Result<()> {
    let Array { range, width, places } = array.clone();
    put_with(out, "coins", |out| {
        match (width, places, decimals) {
            (Width::Short, 0, None) => {
                out.extend(buffer.short[range].iter().flat_map(|&coin| i64::from(coin).to_le_bytes()));
            }
            (Width::Narrow, 0, None) => {
                out.extend(buffer.narrow[range].iter().flat_map(|coin| coin.to_le_bytes()))
            }
            _ => {
                for units in buffer.coins(array) {
                    put_number(Decimal { units, places }, "coin", decimals, out)?;
                }
            }
        }
        Ok(())
    })
}

pub(super) fn put_total(total: Decimal, decimals: Option<u32>, out: &mut Vec<u8>) -> Result<()> {
    put_with(out, "totals", |out| put_number(total, "total", decimals, out))
}

/// A coin or a total is as Parquet stores it: little-endian in 8 bytes, or with `decimals` big-endian in 16.
fn put_number(number: Decimal, what: &str, decimals: Option<u32>, out: &mut Vec<u8>) -> Result<()> {
    let fits = |units: &i128| units.unsigned_abs() < 10u128.pow(DECIMAL_DIGITS);
    match (number.in_places(decimals.unwrap_or(0)).filter(fits), decimals) {
        (Some(units), Some(_)) => out.extend_from_slice(&units.to_be_bytes()),
        (Some(units), None) if i64::try_from(units).is_ok() => {
            out.extend_from_slice(&units.to_le_bytes()[..8])
        }
        _ => {
            let mut printed = vec![];
            let places = number.reduced().places;
            number.print(&mut printed);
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
            let number = String::from_utf8_lossy(&printed);
            return Err(
                Error::limit(format!("the {what} {number} does not fit Parquet's {column}")).and(advice)
            );
        }
    }
    Ok(())
}
