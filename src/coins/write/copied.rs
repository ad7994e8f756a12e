//! Encodes what is copied to the results: ids and kept fields.
//!
//! A value is copied exactly, or its array is bad, as with binary that is no UTF-8 text, or a date out of range. An
//! infinity is the text `inf`, a UUID has its dashes, an Arrow duration is its number of ticks, and a map is a list of
//! `key` and `value`.

use super::{ArrayCoins, Field, FieldType, RowEncoder, cell};
use crate::{
    Result,
    coins::{OutputFormat, fault::Flaw},
};

impl RowEncoder<'_> {
    /// Whether an id would be lost, from results that could have had it.
    pub fn lacks_id_column(&self) -> bool {
        !self.has_id && !self.job.summary_only && self.format != OutputFormat::Bool
    }

    /// The number of slots for fields: the id's, and one for each kept column; or none at all.
    pub fn fields(&self) -> usize {
        if self.job.summary_only || self.format == OutputFormat::Bool || !self.has_id && self.leads.len() == 1
        {
            0
        } else {
            self.leads.len()
        }
    }

    /// Encodes the field in a `slot`. A null is left empty.
    #[inline]
    pub fn field(&self, slot: usize, field: Field, out: &mut Vec<u8>) -> Result<(), Flaw> {
        let Some(bytes) = field.bytes() else { return Ok(()) };
        match self.format {
            OutputFormat::Csv | OutputFormat::Tsv if bytes.iter().all(u8::is_ascii_alphanumeric) => {
                out.extend_from_slice(bytes)
            }
            OutputFormat::Csv | OutputFormat::Tsv => self.text_cell(bytes, out),
            _ => return self.unicode_field(self.field_types[slot], field, bytes, out),
        }
        Ok(())
    }

    /// Makes the field in a `slot` the coins. CSV keeps the text that they were read from, if `out` has one.
    #[inline(never)]
    pub fn coins_field(&self, slot: usize, coins: ArrayCoins, out: &mut Vec<u8>) -> Result<()> {
        if matches!(self.format, OutputFormat::Csv | OutputFormat::Tsv) && !out.is_empty() {
            return Ok(());
        }
        out.clear();
        if self.format == OutputFormat::Parquet && self.field_types[slot] != FieldType::Coins {
            // Another input has something else in this column.
            return cell::put_with(out, "coins", |out| {
                coins.buffer.print(coins.array, b", ", out);
                Ok(())
            });
        }
        self.put_coins(coins, out)
    }

    fn unicode_field(
        &self,
        field_type: FieldType,
        field: Field,
        bytes: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<(), Flaw> {
        let Ok(text) = str::from_utf8(bytes) else {
            let cause = format!("is not UTF-8, as {} must be; save the file as UTF-8", self.format);
            return Err(Flaw::of_token(bytes, cause));
        };
        match field {
            _ if self.format == OutputFormat::Parquet => match field_type {
                FieldType::Single(_) => cell::put(Some(bytes), out),
                FieldType::List(_) => cell::put_list(bytes, out)?,
                // Only the coins that are read from the text can go there.
                FieldType::Coins => {}
            },
            Field::Text(_) => serde_json::to_writer(out, text).expect("text serialises into memory"),
            _ => out.extend_from_slice(bytes),
        }
        Ok(())
    }

    /// Adds a cell of CSV or TSV, which no spreadsheet takes for a formula.
    pub(super) fn text_cell(&self, text: &[u8], out: &mut Vec<u8>) {
        let is_number = || {
            !text.last().is_some_and(u8::is_ascii_alphabetic)
                && str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok())
        };
        let guarded = matches!(text, [b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r', ..]) && !is_number();
        let quoted =
            text.iter().any(|&byte| matches!(byte, b'"' | b'\n' | b'\r') || byte == self.separator());
        out.extend(quoted.then_some(b'"'));
        out.extend(guarded.then_some(b'\''));
        for part in text.split_inclusive(|&byte| byte == b'"') {
            out.extend_from_slice(part);
            out.extend(part.ends_with(b"\"").then_some(b'"'));
        }
        out.extend(quoted.then_some(b'"'));
    }

    /// Moves encoded `fields` to `out`, and says where the id ends.
    #[inline(always)]
    pub fn join_fields(&self, fields: &mut [Vec<u8>], out: &mut Vec<u8>) -> usize {
        let mut id_end = out.len();
        for (slot, (field, lead)) in fields.iter_mut().zip(&self.leads).enumerate() {
            if slot > 0 || self.has_id {
                match lead[..] {
                    [separator] => out.push(separator),
                    _ => out.extend_from_slice(lead),
                }
                match self.format {
                    OutputFormat::Jsonl if field.is_empty() => out.extend_from_slice(b"null"),
                    OutputFormat::Parquet if field.is_empty() => cell::put(None, out),
                    _ => out.append(field),
                }
            }
            id_end = if slot == 0 { out.len() } else { id_end };
        }
        id_end
    }
}
