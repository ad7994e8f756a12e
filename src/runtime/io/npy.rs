//! The header of a NumPy `.npy` file of plain numbers.

use std::io::BufRead;

pub(crate) use npyz::Order;
use npyz::{DType, Endianness, NpyHeader, TypeChar};

use super::Input;
use crate::{Error, Result, runtime::display};

/// How every `.npy` file starts.
pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy writes about 128 bytes for plain numbers, and by default reads no more than 10,000.
const MOST_HEADER_BYTES: usize = 16 << 10;
/// With no more digits than this in a shape, its product fits 64 bits.
const MOST_SHAPE_DIGITS: usize = 19;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ArrayHeader {
    pub kind: ItemKind,
    /// 1, 2, 4 or 8. A float has at least 2, and a long double 12 or 16.
    pub item_bytes: usize,
    pub big_endian: bool,
    /// Whether the first index varies fastest.
    pub fortran_order: bool,
    pub shape: Vec<u64>,
    /// The length of the header, which is where the items start.
    pub data_offset: u64,
    /// The length of all the items. Its sum with `data_offset` does not overflow.
    pub data_bytes: u64,
}

impl ArrayHeader {
    /// Consumes the header. Text, dates, complex numbers, records and pickled objects are refused.
    pub fn read(input: &mut Input) -> Result<Self> {
        let name = input.name().to_owned();
        let bad = |cause: &str| Error::input(format!("{name} {cause}"));
        let cut_short = || bad("is cut short: it ends inside its .npy header");
        let start = input.peek(12)?;
        let (text_at, text_bytes) = match start.strip_prefix(MAGIC) {
            Some(&[1, 0, a, b, ..]) => (10, usize::from(u16::from_le_bytes([a, b]))),
            Some(&[2 | 3, 0, a, b, c, d]) => (12, u32::from_le_bytes([a, b, c, d]) as usize),
            Some(&[major, minor, _, _, _, _]) => {
                return Err(bad(&format!("is .npy version {major}.{minor}; versions 1 to 3 are supported")));
            }
            Some(_) => return Err(cut_short()),
            None if start.starts_with(b"PK") => {
                return Err(bad(
                    "is a zip archive such as .npz; unzip it, or save one array with numpy.save",
                ));
            }
            None => return Err(bad("is not a .npy file: it does not start with \\x93NUMPY")),
        };
        if text_bytes > MOST_HEADER_BYTES {
            let size = display::size(text_bytes as u64);
            return Err(bad(&format!("has a .npy header of {size}, so it is no plain array of numbers")));
        }
        let data_offset = text_at + text_bytes;
        let bytes = input.peek(data_offset)?;
        let text = bytes.get(text_at..data_offset).ok_or_else(cut_short)?;
        // The parser backtracks through nested brackets, and multiplies the shape unchecked.
        if text.iter().filter(|byte| b"{[(".contains(byte)).count() > 2 {
            return Err(bad("holds records (a structured dtype); save a plain array of numbers"));
        }
        let shape = text.iter().skip_while(|&&byte| byte != b'(').take_while(|&&byte| byte != b')');
        let too_large = || bad("has a damaged .npy header: its shape is too large");
        if shape.filter(|byte| byte.is_ascii_alphanumeric()).count() > MOST_SHAPE_DIGITS {
            return Err(too_large());
        }
        let header = NpyHeader::from_reader(bytes).map_err(|_| {
            bad(&format!("has a damaged .npy header: {}", display::quoted(text.trim_ascii())))
        })?;
        let not_numbers = |dtype: &DType| {
            let contents =
                if dtype.uses_pickled_array() { "pickled Python objects" } else { "no real numbers" };
            bad(&format!("holds {contents} (dtype {}); save an array of integers or floats", dtype.descr()))
        };
        let dtype = header.dtype();
        let DType::Plain(item) = &dtype else { return Err(not_numbers(&dtype)) };
        let kind = match (item.type_char(), item.size_field()) {
            (TypeChar::Bool, 1) => ItemKind::Bool,
            (TypeChar::Int, 1 | 2 | 4 | 8) => ItemKind::Signed,
            (TypeChar::Uint, 1 | 2 | 4 | 8) => ItemKind::Unsigned,
            (TypeChar::Float, 2 | 4 | 8 | 12 | 16) => ItemKind::Float,
            _ => return Err(not_numbers(&dtype)),
        };
        let data_bytes = header.len().checked_mul(item.size_field()).filter(|&bytes| bytes < 1 << 63);
        let header = Self {
            kind,
            item_bytes: item.size_field() as usize,
            big_endian: item.endianness() == Endianness::Big,
            fortran_order: header.order() == Order::Fortran,
            shape: header.shape().to_vec(),
            data_offset: data_offset as u64,
            data_bytes: data_bytes.ok_or_else(too_large)?,
        };
        input.consume(data_offset);
        Ok(header)
    }

    /// The error for a file called `name` that has only `found_bytes` after its header.
    pub fn cut_short(&self, name: &str, found_bytes: u64) -> Error {
        let shape: Vec<_> = self.shape.iter().map(u64::to_string).collect();
        Error::input(format!(
            "{name} is cut short: an array of shape ({}) needs {} bytes after the header, and it has {}",
            shape.join(", "),
            display::count(self.data_bytes),
            display::count(found_bytes)
        ))
    }
}

/// The header of version 1 that NumPy would write, with the items at byte 128. `shape` is what stands between
/// the parentheses.
pub(crate) fn header_bytes(dtype: &str, order: Order, shape: &str) -> Vec<u8> {
    let order = if order == Order::Fortran { "True" } else { "False" };
    let text = format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({shape}), }}");
    [MAGIC, &[1, 0, 118, 0], format!("{text:117}\n").as_bytes()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::context::Context;

    fn read(bytes: &[u8]) -> Result<ArrayHeader> {
        let reader = std::io::Cursor::new(bytes.to_vec());
        ArrayHeader::read(&mut Input::from_reader("a.npy".into(), reader, &Context::for_test(1, 1 << 20)))
    }

    #[test]
    fn reads_type_order_and_shape() {
        let expected = ArrayHeader {
            kind: ItemKind::Signed,
            item_bytes: 4,
            big_endian: true,
            fortran_order: true,
            shape: vec![3, 5],
            data_offset: 128,
            data_bytes: 60,
        };
        assert_eq!(read(&header_bytes(">i4", Order::Fortran, "3, 5")).unwrap(), expected);
        assert_eq!(read(&header_bytes("|b1", Order::C, "7,")).unwrap().shape, [7]);
    }

    #[test]
    fn refusals_name_the_cause() {
        let whole = header_bytes("<f8", Order::C, "2, 2");
        for (bytes, cause) in [
            (whole[..100].to_vec(), "cut short"),
            (whole[..7].to_vec(), "cut short"),
            (b"PK\x03\x04".to_vec(), ".npz"),
            ([MAGIC, &[2, 0, 255, 255, 255, 255]].concat(), "header of 4.00 GiB"),
            (header_bytes("|O", Order::C, "2,"), "pickled"),
            (header_bytes("<c16", Order::C, "2,"), "no real numbers"),
            (header_bytes("<f8", Order::C, "9999999999, 9999999999"), "too large"),
            (header_bytes("<f8", Order::C, "2, -"), "damaged"),
            (header_bytes("<f8", Order::C, &"(".repeat(40)), "records"),
        ] {
            let message = read(&bytes).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
