//! The columns of the output, and one row of them in each format.

use serde::{Deserialize, Serialize};

use super::{Numbering, Rows, cell};
use crate::{
    Result,
    coins::{
        Method, Outcome, OutputFormat, Solve, Winner,
        fault::Flaw,
        method::Score,
        number::{Decimal, short_digits},
    },
    context::Context,
};

/// An id or a kept value, as it was read.
#[derive(Debug, Clone, Copy)]
pub(in crate::coins) enum Field<'a> {
    Null,
    Text(&'a [u8]),
    /// A number, a truth value or a structure, in JSON on one line.
    Literal(&'a [u8]),
}

/// What every value of an id or kept column is known to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::coins) enum FieldType {
    Text,
    Integer,
    Float,
    Bool,
}

/// An array's id and its kept fields, encoded.
pub(in crate::coins) struct Labels {
    pub id: Vec<u8>,
    pub kept: Vec<u8>,
}

/// The result of a sound array.
pub(in crate::coins) struct Verdict<'a> {
    pub score: Score,
    /// The score is in units of `10^-places`.
    pub places: u32,
    pub moves: &'a [u8],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Index,
    Winner,
    Total,
    Field(FieldType),
}

pub(in crate::coins) struct RowEncoder {
    pub format: OutputFormat,
    pub has_id: bool,
    has_totals: bool,
    has_moves: bool,
    /// The output is CSV with the winner and the totals alone.
    is_bare_csv: bool,
    pub(super) decimals: Option<u32>,
    pub(super) columns: Vec<(String, Content)>,
    /// What goes before the id and each kept field.
    leads: Vec<Vec<u8>>,
}

impl RowEncoder {
    /// `types` has the type of the id, if there is one, and then those of the kept columns.
    pub fn new(job: &Solve, format: OutputFormat, types: &[Option<FieldType>], cx: &Context) -> Self {
        let (has_id, has_totals) = (types[0].is_some(), job.method != Method::Parity);
        let field = |slot: usize| Content::Field(types[slot].unwrap_or(FieldType::Text));
        let own = [
            (true, "index", Content::Index),
            (has_id, "id", field(0)),
            (true, "winner", Content::Winner),
            (has_totals, "first_total", Content::Total),
            (has_totals, "second_total", Content::Total),
            (job.moves, "moves", Content::Field(FieldType::Text)),
        ];
        let mut columns: Vec<_> = own
            .into_iter()
            .filter(|&(wanted, ..)| wanted)
            .map(|(_, name, content)| (name.to_owned(), content))
            .collect();
        let mut leads = vec![lead(format, "id")];
        for (slot, kept) in (1..).zip(&job.keep) {
            let mut name = kept.clone();
            while columns.iter().any(|(taken, _)| *taken == name) {
                name.insert_str(0, "kept_");
            }
            if name != *kept {
                cx.warn(format!("the results have a column {kept:?} already, so the kept one is {name:?}"));
            }
            leads.push(lead(format, &name));
            columns.push((name, field(slot)));
        }
        let is_bare_csv =
            format == OutputFormat::Csv && has_totals && !has_id && !job.moves && job.keep.is_empty();
        let Solve { moves: has_moves, decimals, .. } = *job;
        Self { format, has_id, has_totals, has_moves, is_bare_csv, decimals, columns, leads }
    }

    fn separator(&self) -> u8 {
        if self.format == OutputFormat::Tsv { b'\t' } else { b',' }
    }

    /// What a text starts with.
    pub fn header(&self) -> Vec<u8> {
        let mut header = vec![];
        if matches!(self.format, OutputFormat::Csv | OutputFormat::Tsv) {
            for (name, _) in &self.columns {
                self.text_cell(name.as_bytes(), &mut header);
                header.push(self.separator());
            }
            header.pop();
            header.push(b'\n');
        }
        header
    }

    pub fn numbering(&self) -> Numbering {
        Numbering(match self.format {
            OutputFormat::Csv | OutputFormat::Tsv => Some(b""),
            OutputFormat::Jsonl => Some(b"{\"index\":"),
            OutputFormat::Parquet | OutputFormat::Bool => None,
        })
    }

    /// The number of slots for fields: the id's, and one for each kept column; or none at all.
    pub fn fields(&self) -> usize {
        if self.format == OutputFormat::Bool || !self.has_id && self.leads.len() == 1 {
            0
        } else {
            self.leads.len()
        }
    }

    /// Encodes a field. A null is left empty.
    pub fn field(&self, field: Field, out: &mut Vec<u8>) -> Result<(), Flaw> {
        let (Field::Text(bytes) | Field::Literal(bytes)) = field else { return Ok(()) };
        if matches!(self.format, OutputFormat::Csv | OutputFormat::Tsv) {
            self.text_cell(bytes, out);
            return Ok(());
        }
        let Ok(text) = str::from_utf8(bytes) else {
            let cause = format!("is not UTF-8, as {} must be; save the file as UTF-8", self.format);
            return Err(Flaw::of_token(bytes, cause));
        };
        match field {
            _ if self.format == OutputFormat::Parquet => cell::put(Some(bytes), out),
            Field::Text(_) => serde_json::to_writer(out, text).expect("text serialises into memory"),
            _ => out.extend_from_slice(bytes),
        }
        Ok(())
    }

    /// Adds a cell of CSV or TSV, which no spreadsheet takes for a formula.
    fn text_cell(&self, text: &[u8], out: &mut Vec<u8>) {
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

    /// Moves encoded `fields` to `out`, and says where the id and the kept ones end.
    #[inline]
    pub fn labels(&self, fields: &mut [Vec<u8>], out: &mut Vec<u8>) -> [usize; 2] {
        let mut id_end = out.len();
        for (slot, (field, lead)) in fields.iter_mut().zip(&self.leads).enumerate() {
            if slot > 0 || self.has_id {
                out.extend_from_slice(lead);
                match self.format {
                    OutputFormat::Jsonl if field.is_empty() => out.extend_from_slice(b"null"),
                    OutputFormat::Parquet if field.is_empty() => cell::put(None, out),
                    _ => out.append(field),
                }
            }
            id_end = if slot == 0 { out.len() } else { id_end };
        }
        [id_end, out.len()]
    }

    /// Adds the row of a sound array, or without a verdict that of a bad one.
    #[inline(always)]
    pub fn row(&self, verdict: Option<Verdict>, id: &[u8], kept: &[u8], rows: &mut Rows) -> Result<()> {
        if let Some(Verdict { score, places: 0, .. }) = verdict
            && self.is_bare_csv
            && let Outcome {
                winner,
                first_total: first @ 1..100_000_000,
                second_total: second @ 1..100_000_000,
            } = Outcome::new(score.sum, score.margin)
        {
            // The commonest row is put together in place, without a call or a branch on the winner.
            const STARTS: [([u8; 8], u8); 3] = [(*b",first, ", 7), (*b",second,", 8), (*b",draw,  ", 6)];
            let (start, mut len) = STARTS[winner as usize];
            let row_start = rows.bytes.len();
            rows.bytes.extend_from_slice(&[0; 48]);
            let row = &mut rows.bytes[row_start..][..48];
            row[..8].copy_from_slice(&start);
            for (total, after) in [(first, b','), (second, b'\n')] {
                let (digits, digits_len) = short_digits(total as u64);
                let at = usize::from(len % 32);
                row[at..at + 8].copy_from_slice(&digits);
                row[at + digits_len] = after;
                len += digits_len as u8 + 1;
            }
            rows.bytes.truncate(row_start + usize::from(len));
            rows.end_row();
            return Ok(());
        }
        self.any_row(verdict, id, kept, rows)
    }

    #[inline(never)]
    fn any_row(&self, verdict: Option<Verdict>, id: &[u8], kept: &[u8], rows: &mut Rows) -> Result<()> {
        let outcome = verdict.as_ref().map(|verdict| Outcome::new(verdict.score.sum, verdict.score.margin));
        let winner = outcome.map_or("invalid", |outcome| outcome.winner.name()).as_bytes();
        let places = verdict.as_ref().map_or(0, |verdict| verdict.places);
        let totals =
            [outcome.map(|outcome| outcome.first_total), outcome.map(|outcome| outcome.second_total)];
        let totals = totals.map(|units| Some(Decimal { units: units?, places }));
        let totals = if self.has_totals { &totals[..] } else { &[] };
        let moves = self.has_moves.then_some(verdict.map(|verdict| verdict.moves));
        let out = &mut rows.bytes;
        if !id.is_empty() {
            out.extend_from_slice(id);
        }
        match self.format {
            OutputFormat::Csv | OutputFormat::Tsv => {
                out.push(self.separator());
                out.extend_from_slice(winner);
                for total in totals {
                    out.push(self.separator());
                    total.inspect(|total| total.print(out));
                }
                if let Some(moves) = moves {
                    out.push(self.separator());
                    out.extend_from_slice(moves.unwrap_or_default());
                }
            }
            OutputFormat::Jsonl => {
                let text = |text: Option<&[u8]>, out: &mut Vec<u8>| match text {
                    Some(text) => [b"\"", text, b"\""].iter().for_each(|part| out.extend_from_slice(part)),
                    None => out.extend_from_slice(b"null"),
                };
                out.extend_from_slice(b",\"winner\":");
                text(Some(winner), out);
                for (total, key) in totals.iter().zip([",\"first_total\":", ",\"second_total\":"]) {
                    out.extend_from_slice(key.as_bytes());
                    match total {
                        Some(total) => total.print(out),
                        None => text(None, out),
                    }
                }
                if let Some(moves) = moves {
                    out.extend_from_slice(b",\"moves\":");
                    text(moves, out);
                }
            }
            OutputFormat::Parquet => {
                cell::put(Some(winner), out);
                totals.iter().try_for_each(|&total| cell::put_total(total, self.decimals, out))?;
                moves.map_or(Ok(()), |moves| cell::put_moves(moves, out))?;
            }
            OutputFormat::Bool => out.extend_from_slice(match outcome {
                Some(Outcome { winner: Winner::First, .. }) => b"true",
                Some(_) => b"false",
                None => winner,
            }),
        }
        if !kept.is_empty() {
            out.extend_from_slice(kept);
        }
        match self.format {
            OutputFormat::Jsonl => out.extend_from_slice(b"}\n"),
            OutputFormat::Parquet => {}
            _ => out.push(b'\n'),
        }
        rows.end_row();
        Ok(())
    }
}

/// What goes before the field called `name`.
fn lead(format: OutputFormat, name: &str) -> Vec<u8> {
    match format {
        OutputFormat::Csv => vec![b','],
        OutputFormat::Tsv => vec![b'\t'],
        OutputFormat::Jsonl => format!(",{}:", serde_json::Value::from(name)).into_bytes(),
        OutputFormat::Parquet | OutputFormat::Bool => vec![],
    }
}
