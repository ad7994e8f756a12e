//! The columns of the output, and one row of them in each format.

use super::{Field, FieldType, Numbering, ResultRows, ValueType, cell};
use crate::{
    Result,
    coins::{
        Method, Outcome, OutputFormat, Solve, Verdict,
        coin_buffer::{Array, CoinBuffer},
        method::Score,
        number::{Decimal, short_digits},
    },
    runtime::context::Context,
};

/// The coins of a sound array.
#[derive(Clone, Copy)]
pub(in crate::coins) struct ArrayCoins<'a> {
    pub buffer: &'a CoinBuffer,
    /// A long array has no coins here, unless the job needs them.
    pub array: &'a Array,
    pub length: u64,
}

impl<'a> ArrayCoins<'a> {
    #[inline(always)]
    pub fn of(buffer: &'a CoinBuffer, array: &'a Array) -> Self {
        Self { buffer, array, length: array.range.len() as u64 }
    }
}

/// The result of a sound array.
#[derive(Clone, Copy)]
pub(in crate::coins) struct GameResult<'a> {
    /// It is in the units of the coins.
    pub score: Score,
    pub coins: ArrayCoins<'a>,
    pub moves: &'a [u8],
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
    pub(super) has_id: bool,
    has_totals: bool,
    /// The output is CSV, and nothing follows the totals.
    is_bare_csv: bool,
    pub(super) columns: Vec<(String, ResultColumn)>,
    /// What goes before the id and each kept field.
    pub(super) leads: Vec<Vec<u8>>,
    /// The type of each of those.
    pub(super) field_types: Vec<FieldType>,
    /// What goes before the verdict of each check.
    check_leads: Vec<Vec<u8>>,
}

impl<'a> RowEncoder<'a> {
    /// `types` has the type of the id, if there is one, and then those of the kept columns.
    pub fn new(job: &'a Solve, format: OutputFormat, types: &[Option<FieldType>], cx: &Context) -> Self {
        let has_id = types[0].is_some();
        let has_totals = job.method != Method::Parity;
        let field_types: Vec<_> = types.iter().map(|own| own.unwrap_or(FieldType::TEXT)).collect();
        let field = |slot: usize| ResultColumn::Field(field_types[slot]);
        let single = |value_type| ResultColumn::Field(FieldType::Single(value_type));
        let own = [
            (true, "index", ResultColumn::Index),
            (has_id, "id", field(0)),
            (true, "winner", single(ValueType::Text)),
            (has_totals, "first_total", ResultColumn::Total),
            (has_totals, "second_total", ResultColumn::Total),
            (job.first_move, "first_move", single(ValueType::Text)),
            (job.moves, "moves", single(ValueType::Text)),
            (job.with_coins, "length", single(ValueType::Integer)),
            (job.with_coins, "coins", ResultColumn::Field(FieldType::Coins)),
        ];
        let mut columns: Vec<_> = own
            .into_iter()
            .filter(|&(wanted, ..)| wanted)
            .map(|(_, name, content)| (name.to_owned(), content))
            .collect();
        let verdict = |suffix| (format!("correct{suffix}"), single(ValueType::Bool));
        let correct: Vec<_> = job.check_suffixes().into_iter().map(verdict).collect();
        let check_leads = correct.iter().map(|(name, _)| lead(format, name)).collect();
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
            && columns.last().is_some_and(|&(_, content)| content == ResultColumn::Total);
        Self { job, format, has_id, has_totals, is_bare_csv, columns, leads, field_types, check_leads }
    }

    pub(super) fn separator(&self) -> u8 {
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

    /// Adds the row of a sound array, or without a result that of a bad one.
    #[inline(always)]
    pub fn row(
        &self,
        result: Option<GameResult>,
        id: &[u8],
        kept: &[u8],
        verdicts: &[Verdict],
        rows: &mut ResultRows,
    ) -> Result<()> {
        if !id.is_empty() {
            rows.bytes.extend_from_slice(id);
        }
        if let Some(GameResult { score, coins: ArrayCoins { array: Array { places: 0, .. }, .. }, .. }) =
            result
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
        self.rest_of_row(result, kept, verdicts, rows)
    }

    /// Adds all of a row that follows its id.
    #[inline(never)]
    fn rest_of_row(
        &self,
        result: Option<GameResult>,
        kept: &[u8],
        verdicts: &[Verdict],
        rows: &mut ResultRows,
    ) -> Result<()> {
        let out = &mut rows.bytes;
        let result = result.as_ref();
        let outcome = result.map(|result| result.score.outcome());
        let winner = outcome.map_or("invalid", |outcome| outcome.winner.name());
        if self.format == OutputFormat::Bool {
            let line =
                outcome.map_or(winner, |outcome| truth(outcome.winner.counts_as_true(self.job.draw_wins)));
            out.extend_from_slice(line.as_bytes());
            out.push(b'\n');
            rows.end_row();
            return Ok(());
        }
        self.put("winner", Field::Text(winner.as_bytes()), out);
        if self.has_totals {
            let places = result.map_or(0, |result| result.coins.array.places);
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
                cell::check_len(moves.map_or(0, <[u8]>::len), "moves")?;
            }
            self.put("moves", moves.map_or(Field::Null, Field::Text), out);
        }
        match result.map(|result| result.coins) {
            _ if !self.job.with_coins => {}
            Some(coins) => {
                self.put("length", Field::Literal(itoa::Buffer::new().format(coins.length).as_bytes()), out);
                self.put_lead("coins", out);
                self.put_coins(coins, out)?;
            }
            None => {
                self.put("length", Field::Null, out);
                self.put("coins", Field::Null, out);
            }
        }
        if !kept.is_empty() {
            out.extend_from_slice(kept);
        }
        for (check, lead) in self.check_leads.iter().enumerate() {
            out.extend_from_slice(lead);
            let word = verdicts.get(check).map(|&verdict| truth(verdict == Verdict::Right).as_bytes());
            self.put_value(word.map_or(Field::Null, Field::Literal), out);
        }
        match self.format {
            OutputFormat::Jsonl => out.extend_from_slice(b"}\n"),
            OutputFormat::Parquet => {}
            _ => out.push(b'\n'),
        }
        rows.end_row();
        Ok(())
    }

    pub(super) fn put_coins(
        &self,
        ArrayCoins { buffer, array, length }: ArrayCoins,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        match self.format {
            OutputFormat::Parquet => return cell::put_coins(buffer, array, self.job.decimals, out),
            OutputFormat::Jsonl => buffer.print(array, b",", out),
            _ => {
                let quote = (self.format == OutputFormat::Csv && length > 1).then_some(b'"');
                out.extend(quote);
                buffer.print(array, b", ", out);
                out.extend(quote);
            }
        }
        Ok(())
    }

    /// Adds the column `name` of a result. Neither that nor the value has anything to escape.
    #[inline(always)]
    fn put(&self, name: &str, value: Field, out: &mut Vec<u8>) {
        self.put_lead(name, out);
        self.put_value(value, out);
    }

    #[inline(always)]
    fn put_value(&self, value: Field, out: &mut Vec<u8>) {
        match (self.format, value) {
            (OutputFormat::Parquet, _) => cell::put(value.bytes(), out),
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
        } else if self.format != OutputFormat::Parquet {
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
