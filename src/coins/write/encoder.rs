//! The columns of the output, and one row of them in each format.

use serde::{Deserialize, Serialize};

use super::{Numbering, ResultRows, cell};
use crate::{
    Result,
    coins::{
        Method, Outcome, OutputFormat, Solve, Winner,
        fault::Flaw,
        method::Score,
        number::{Decimal, short_digits},
    },
    runtime::context::Context,
};

/// An id or a kept value, as it was read.
#[derive(Debug, Clone, Copy)]
pub(in crate::coins) enum Field<'a> {
    Null,
    Text(&'a [u8]),
    /// A number, a truth value or a structure, in JSON on one line.
    Literal(&'a [u8]),
}

impl<'a> Field<'a> {
    pub fn bytes(self) -> Option<&'a [u8]> {
        match self {
            Self::Null => None,
            Self::Text(bytes) | Self::Literal(bytes) => Some(bytes),
        }
    }
}

/// What every value of an id or kept column is known to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::coins) enum FieldType {
    Text,
    Integer,
    Float,
    Bool,
}

/// The result of a sound array.
pub(in crate::coins) struct GameResult<'a> {
    pub score: Score,
    /// The score is in units of `10^-places`.
    pub places: u32,
    pub moves: &'a [u8],
    /// Whether its label is right, in a job with a check.
    pub is_correct: Option<bool>,
}

/// What a column of the results holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ResultColumn {
    Index,
    Total,
    Field(FieldType),
}

pub(in crate::coins) struct RowEncoder<'a> {
    pub(super) job: &'a Solve,
    pub format: OutputFormat,
    has_id: bool,
    has_totals: bool,
    /// The output is CSV, and nothing follows the totals.
    is_bare_csv: bool,
    pub(super) columns: Vec<(String, ResultColumn)>,
    /// What goes before the id and each kept field.
    leads: Vec<Vec<u8>>,
}

impl<'a> RowEncoder<'a> {
    /// `types` has the type of the id, if there is one, and then those of the kept columns.
    pub fn new(job: &'a Solve, format: OutputFormat, types: &[Option<FieldType>], cx: &Context) -> Self {
        let has_id = types[0].is_some();
        let has_totals = job.method != Method::Parity;
        let field = |slot: usize| ResultColumn::Field(types[slot].unwrap_or(FieldType::Text));
        let own = [
            (true, "index", ResultColumn::Index),
            (has_id, "id", field(0)),
            (true, "winner", ResultColumn::Field(FieldType::Text)),
            (has_totals, "first_total", ResultColumn::Total),
            (has_totals, "second_total", ResultColumn::Total),
            (job.first_move, "first_move", ResultColumn::Field(FieldType::Text)),
            (job.moves, "moves", ResultColumn::Field(FieldType::Text)),
        ];
        let mut columns: Vec<_> = own
            .into_iter()
            .filter(|&(wanted, ..)| wanted)
            .map(|(_, name, content)| (name.to_owned(), content))
            .collect();
        let correct =
            job.check.is_some().then(|| ("correct".to_owned(), ResultColumn::Field(FieldType::Bool)));
        let mut leads = vec![lead(format, "id")];
        for (slot, kept) in (1..).zip(&job.keep) {
            let mut name = kept.clone();
            while columns.iter().chain(&correct).any(|(taken, _)| *taken == name) {
                name.insert_str(0, "kept_");
            }
            if name != *kept {
                cx.warn(format!("the results have a column {kept:?} already, so the kept one is {name:?}"));
            }
            leads.push(lead(format, &name));
            columns.push((name, field(slot)));
        }
        columns.extend(correct);
        let is_bare_csv = format == OutputFormat::Csv
            && has_totals
            && !(job.first_move || job.moves || job.check.is_some())
            && job.keep.is_empty();
        Self { job, format, has_id, has_totals, is_bare_csv, columns, leads }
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

    /// Encodes a field. A null is left empty.
    #[inline]
    pub fn field(&self, field: Field, out: &mut Vec<u8>) -> Result<(), Flaw> {
        let Some(bytes) = field.bytes() else { return Ok(()) };
        match self.format {
            OutputFormat::Csv | OutputFormat::Tsv if bytes.iter().all(u8::is_ascii_alphanumeric) => {
                out.extend_from_slice(bytes)
            }
            OutputFormat::Csv | OutputFormat::Tsv => self.text_cell(bytes, out),
            _ => return self.unicode_field(field, bytes, out),
        }
        Ok(())
    }

    fn unicode_field(&self, field: Field, bytes: &[u8], out: &mut Vec<u8>) -> Result<(), Flaw> {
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
    pub fn join_fields(&self, fields: &mut [Vec<u8>], out: &mut Vec<u8>) -> [usize; 2] {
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
        [id_end, out.len()]
    }

    /// Adds the row of a sound array, or without a result that of a bad one.
    #[inline(always)]
    pub fn row(
        &self,
        result: Option<GameResult>,
        id: &[u8],
        kept: &[u8],
        rows: &mut ResultRows,
    ) -> Result<()> {
        match &result {
            Some(result) => rows.counts.add_game(Winner::of_margin(result.score.margin), result.is_correct),
            None => rows.counts.invalid += 1,
        }
        if self.job.summary_only {
            return Ok(());
        }
        if !id.is_empty() {
            rows.bytes.extend_from_slice(id);
        }
        if let Some(GameResult { score, places: 0, .. }) = result
            && self.is_bare_csv
            && let Outcome {
                winner,
                first_total: first @ 1..100_000_000,
                second_total: second @ 1..100_000_000,
            } = score.outcome()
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
        self.rest_of_row(result, kept, rows)
    }

    /// Adds all of a row that follows its id.
    #[inline(never)]
    fn rest_of_row(&self, result: Option<GameResult>, kept: &[u8], rows: &mut ResultRows) -> Result<()> {
        let out = &mut rows.bytes;
        let result = result.as_ref();
        let outcome = result.map(|result| result.score.outcome());
        let winner = outcome.map_or("invalid", |outcome| outcome.winner.name());
        if self.format == OutputFormat::Bool {
            let line = outcome.map_or(winner, |outcome| truth(outcome.winner.counts_as_true(self.job)));
            out.extend_from_slice(line.as_bytes());
            out.push(b'\n');
            rows.end_row();
            return Ok(());
        }
        self.put("winner", Field::Text(winner.as_bytes()), out);
        if self.has_totals {
            let places = result.map_or(0, |result| result.places);
            let total = |units| Decimal { units, places };
            self.put_total("first_total", outcome.map(|outcome| total(outcome.first_total)), out)?;
            self.put_total("second_total", outcome.map(|outcome| total(outcome.second_total)), out)?;
        }
        if self.job.first_move {
            let end = result.and_then(|result| result.score.first_move);
            self.put("first_move", end.map_or(Field::Null, |end| Field::Text(end.name().as_bytes())), out);
        }
        if self.job.moves {
            let moves = result.map(|result| result.moves);
            if self.format == OutputFormat::Parquet {
                cell::check_moves(moves.unwrap_or_default())?;
            }
            self.put("moves", moves.map_or(Field::Null, Field::Text), out);
        }
        if !kept.is_empty() {
            out.extend_from_slice(kept);
        }
        if self.job.check.is_some() {
            let is_correct = result.and_then(|result| result.is_correct);
            self.put(
                "correct",
                is_correct.map_or(Field::Null, |is| Field::Literal(truth(is).as_bytes())),
                out,
            );
        }
        match self.format {
            OutputFormat::Jsonl => out.extend_from_slice(b"}\n"),
            OutputFormat::Parquet => {}
            _ => out.push(b'\n'),
        }
        rows.end_row();
        Ok(())
    }

    /// Adds the column `name` of a result. Neither that nor the value has anything to escape.
    #[inline(always)]
    fn put(&self, name: &str, value: Field, out: &mut Vec<u8>) {
        if self.format == OutputFormat::Parquet {
            return cell::put(value.bytes(), out);
        }
        self.put_lead(name, out);
        match (self.format, value) {
            (OutputFormat::Jsonl, Field::Null) => out.extend_from_slice(b"null"),
            (OutputFormat::Jsonl, Field::Text(text)) => {
                out.push(b'"');
                out.extend_from_slice(text);
                out.push(b'"');
            }
            _ => out.extend_from_slice(value.bytes().unwrap_or_default()),
        }
    }

    #[inline(always)]
    fn put_total(&self, name: &str, total: Option<Decimal>, out: &mut Vec<u8>) -> Result<()> {
        match total {
            None => self.put(name, Field::Null, out),
            Some(total) if self.format == OutputFormat::Parquet => {
                cell::put_total(total, self.job.decimals, out)?
            }
            Some(total) => {
                self.put_lead(name, out);
                total.print(out);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn put_lead(&self, name: &str, out: &mut Vec<u8>) {
        if self.format == OutputFormat::Jsonl {
            out.extend_from_slice(b",\"");
            out.extend_from_slice(name.as_bytes());
            out.extend_from_slice(b"\":");
        } else {
            out.push(self.separator());
        }
    }
}

fn truth(is_true: bool) -> &'static str {
    if is_true { "true" } else { "false" }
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
