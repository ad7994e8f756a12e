//! What arrays have beside their coins, from when it is read until their rows are made: ids, kept fields, labels, and
//! the values to count by.

use super::{
    GroupBy, Verdict, Winner,
    claim::Claims,
    fault::Flaw,
    groups::ValueList,
    method::Score,
    number::NumberMark,
    setup::{FileFields, JobSetup},
    write::{ArrayCoins, Field, GameResult, ResultRows},
};
use crate::{Message, Result, runtime::display};

/// A label or a value to count by, as it was read.
#[derive(Clone)]
struct CountedField {
    slot: usize,
    bytes: Vec<u8>,
    is_text: bool,
    mark: NumberMark,
}

/// The fields of the open array, and those of the arrays that have ended since the last [`Self::clear`].
pub(super) struct ArrayFields {
    file: FileFields,
    /// The open array's id and kept fields, encoded. One that is not set is empty.
    encoded: Vec<Vec<u8>>,
    /// Its label for each check, and then its value to count by.
    counted: Vec<CountedField>,
    /// The ids and kept fields of the ended arrays, and for each where its id starts, and where both end.
    copied: Vec<u8>,
    copied_bounds: Vec<[usize; 3]>,
    pub claims: Claims,
    group_values: ValueList,
    /// Whether the job has checks or groups.
    counts_more: bool,
    /// Whether every array gets a row, with nothing from here in it.
    are_rows_plain: bool,
    /// Those of one array.
    verdicts: Vec<Verdict>,
    /// Only the first unreadable label is put into words, since there may be millions.
    has_named_label: bool,
}

impl ArrayFields {
    pub fn new(setup: &JobSetup) -> Self {
        let job = setup.job;
        let counted = |slot| CountedField { slot, bytes: vec![], is_text: false, mark: NumberMark::Point };
        let counts_more = !job.checks.is_empty() || job.by.is_some();
        Self {
            file: setup.file_fields(),
            encoded: vec![vec![]; setup.encoder.fields()],
            counted: job.counted_slots().into_iter().map(counted).collect(),
            copied: vec![],
            copied_bounds: vec![],
            claims: Claims::new(job.checked_results(), job.draw_wins),
            group_values: ValueList::default(),
            counts_more,
            are_rows_plain: setup.encoder.fields() == 0
                && !counts_more
                && !job.summary_only
                && job.only.is_none(),
            verdicts: vec![],
            has_named_label: false,
        }
    }

    /// Whether the job's arrays have nothing beside their coins, so that [`Self::end`] has nothing to do.
    #[inline]
    pub fn is_unused(&self) -> bool {
        self.encoded.is_empty() && !self.counts_more
    }

    /// Whether the coins themselves go into a kept field.
    pub fn copies_coins(&self) -> bool {
        self.file.coins_slot.is_some() && !self.encoded.is_empty()
    }

    /// Sets a field of the open array, in a file whose numbers have this decimal `mark`.
    #[inline]
    pub fn set(&mut self, slot: usize, field: Field, mark: NumberMark, setup: &JobSetup) -> Result<(), Flaw> {
        for counted in self.counted.iter_mut().filter(|counted| counted.slot == slot) {
            counted.bytes.clear();
            counted.bytes.extend_from_slice(field.bytes().unwrap_or_default());
            counted.is_text = matches!(field, Field::Text(_));
            counted.mark = mark;
        }
        let Some(encoded) = self.encoded.get_mut(slot) else { return Ok(()) };
        encoded.clear();
        setup.encoder.field(slot, field, encoded)
    }

    /// Forgets the fields of the open array.
    pub fn discard_open(&mut self) {
        self.encoded.iter_mut().for_each(Vec::clear);
        self.counted.iter_mut().for_each(|counted| counted.bytes.clear());
    }

    /// Ends the open array, which has `coins` unless it is bad. If it is the first here with a label that cannot be
    /// read, says why.
    #[inline(always)]
    pub fn end(&mut self, coins: Option<ArrayCoins>, setup: &JobSetup) -> Result<Option<Message>> {
        if !self.file.from_path.is_empty() {
            self.set_from_path(setup);
        }
        if !self.encoded.is_empty() {
            if let Some(slot) = self.file.coins_slot
                && let Some(coins) = coins
            {
                setup.encoder.coins_field(slot, coins, &mut self.encoded[slot])?;
            }
            let start = self.copied.len();
            let id_end = setup.encoder.join_fields(&mut self.encoded, &mut self.copied);
            self.copied_bounds.push([start, id_end, self.copied.len()]);
        }
        Ok(if self.counts_more { self.end_counted(coins.map(|coins| coins.length), setup) } else { None })
    }

    #[inline(never)]
    fn set_from_path(&mut self, setup: &JobSetup) {
        let from_path = std::mem::take(&mut self.file.from_path);
        for (slot, text) in &from_path {
            self.set(*slot, Field::Text(text), NumberMark::Point, setup).expect("the setup has tried it");
        }
        self.file.from_path = from_path;
    }

    #[inline(never)]
    fn end_counted(&mut self, length: Option<u64>, setup: &JobSetup) -> Option<Message> {
        let counted = &self.counted;
        let unreadable =
            self.claims.add(length.unwrap_or(0), |check| (&counted[check].bytes, counted[check].mark));
        let cause = unreadable.filter(|_| length.is_some() && !self.has_named_label).map(|(check, why)| {
            let column = display::quoted(setup.job.checks[check].column.as_bytes());
            why.cause(&counted[check].bytes, &format!("in {column}"))
        });
        self.has_named_label |= cause.is_some();
        match (&setup.job.by, length, counted.last()) {
            (Some(GroupBy::Length), Some(length), _) => {
                self.group_values.push(itoa::Buffer::new().format(length).as_bytes(), false);
            }
            (Some(GroupBy::Column(_)), _, Some(value)) => self.group_values.push(&value.bytes, value.is_text),
            (Some(_), ..) => self.group_values.push(b"", false),
            (None, ..) => {}
        }
        self.counted.iter_mut().for_each(|counted| counted.bytes.clear());
        cause
    }

    /// Counts the ended array with this `index`, and adds its row. A bad one has no `result`.
    #[inline(always)]
    pub fn add_row(
        &mut self,
        index: usize,
        result: Option<GameResult>,
        setup: &JobSetup,
        rows: &mut ResultRows,
    ) -> Result<()> {
        let winner = result.as_ref().map(|result| Winner::of_margin(result.score.margin));
        rows.counts.add_array(winner);
        if self.are_rows_plain {
            return setup.encoder.row(result, &[], &[], &[], rows);
        }
        if self.counts_more {
            let scored = result.as_ref().map(|result| (result.score, result.coins.array.places));
            self.count_more(index, scored, setup, rows);
        }
        if setup.job.summary_only {
            return Ok(());
        } else if setup.job.only.is_some() {
            if winner != setup.job.only {
                return Ok(());
            }
            rows.note_position();
        }
        let [start, id_end, end] = self.copied_bounds.get(index).copied().unwrap_or_default();
        setup.encoder.row(
            result,
            &self.copied[start..id_end],
            &self.copied[id_end..end],
            &self.verdicts,
            rows,
        )
    }

    /// A sound array has a score, in units of so many decimal places.
    #[inline(never)]
    fn count_more(
        &mut self,
        index: usize,
        scored: Option<(Score, u32)>,
        setup: &JobSetup,
        rows: &mut ResultRows,
    ) {
        self.verdicts.clear();
        if let Some((score, places)) = scored {
            self.verdicts.extend(self.claims.verdicts(index, score, places));
            rows.counts.add_verdicts(&self.verdicts);
        }
        if setup.job.by.is_some() {
            let winner = scored.map(|(score, _)| Winner::of_margin(score.margin));
            rows.ungrouped.push(self.group_values.get(index), winner, &self.verdicts);
        }
    }

    /// Forgets the ended arrays.
    pub fn clear(&mut self) {
        self.copied.clear();
        self.copied_bounds.clear();
        self.claims.clear();
        self.group_values.clear();
    }
}
