//! Parquet files, with a column of lists or a coin a column.
//!
//! Where several row groups fit in memory, each worker decodes its own. Otherwise one group at a time is
//! decoded in sequence, and the workers solve its slices.

mod arrow_schema;
mod decode;
mod flat;
mod group;
mod need;
mod nested;
mod pages;
mod schema;
mod values;
mod wide_decimal;

use std::ops::ControlFlow;

use parquet::{
    errors::ParquetError,
    file::metadata::{ParquetMetaData, ParquetMetaDataReader},
};

use self::{
    decode::decode,
    group::{GroupDecoder, RowCursor, Slice},
    nested::NestedField,
    pages::PageFile,
    schema::Schema,
    values::{Entries, StoredType},
};
use super::{
    columns::{Lists, Role, Roles},
    pandas::RangeIndex,
    text::bracketed,
};
use crate::{
    Error, Message, Result, Setting,
    coins::{
        batch::{Batch, FinishedPiece},
        collect::Collector,
        number::NumberMark,
        read::file_job::FileJob,
        setup::JobSetup,
        sizes::workers_within,
    },
    runtime::{
        context::Context,
        display,
        io::Input,
        memory::Lease,
        message::message,
        pipeline::{self, Chore, PIECES_PER_WORKER},
        platform,
    },
};

/// The most that a byte of the footer grows to once it is decoded.
const FOOTER_FACTOR: u64 = 12;
/// The library's code is more than the budget allows for the program.
const LIBRARY_BYTES: u64 = 512 << 10;
/// A generous size for a row's result.
const RESULT_BYTES: u64 = 96;

pub(super) struct Parquet {
    page_file: PageFile,
    metadata: ParquetMetaData,
    pub roles: Roles,
    /// The columns that are read. Those of single coins are in the order of the coins.
    leaves: Vec<Leaf>,
    nested_fields: Vec<NestedField>,
    /// The slot of pandas' range index, if that is the id or kept.
    range_index: Option<(usize, RangeIndex)>,
    /// The number of rows before each row group.
    first_rows: Vec<u64>,
    /// What it took to decode the footer.
    open_bytes: u64,
    _lease: Lease,
}

struct Leaf {
    index: usize,
    role: Role,
    /// Where its single values are copied to.
    slot: Option<usize>,
    meaning: StoredType,
    /// The level of an entry that has a value.
    value_level: i16,
    /// In the column with the lists of coins, the level of a null element. An empty list's is one less.
    element_level: Option<i16>,
    /// It is part of a [`NestedField`].
    is_nested: bool,
}

impl Leaf {
    fn is_list(&self) -> bool {
        self.element_level.is_some()
    }
}

impl Parquet {
    pub fn open(input: Input, job: FileJob, warnings: &mut Vec<Message>, cx: &Context) -> Result<Self> {
        let name = input.name().to_owned();
        let (file, start) = input.into_file(cx)?;
        let page_file = PageFile::new(file, start, &name, &cx.memory)?;
        let mut footer_bytes = [0; 4];
        if let Some(offset) = page_file.len_bytes.checked_sub(8) {
            page_file.file.read_at(start + offset, &mut footer_bytes)?;
        }
        let footer_bytes = u64::from(u32::from_le_bytes(footer_bytes));
        // The library refuses a footer that is longer than its file.
        let decoded_bytes = if footer_bytes < page_file.len_bytes { FOOTER_FACTOR * footer_bytes } else { 0 };
        let open_bytes = LIBRARY_BYTES + decoded_bytes;
        let mut lease = cx.memory.empty_lease().fixed();
        if !lease.try_resize(open_bytes) {
            let page_bytes = need::guess_from_footer_start(&page_file, footer_bytes, job).unwrap_or(0);
            cx.memory.foresee(open_bytes.saturating_add(page_bytes));
            return Err(cx.memory.refusal(open_bytes, format!("the footer of {name}")));
        }
        let metadata = decode(&name, || ParquetMetaDataReader::new().parse_and_finish(&page_file))?;
        // The footer is many small allocations, which each take more than their size.
        lease.shrink_to(LIBRARY_BYTES + metadata.memory_size() as u64 * 3 / 2);

        let mut schema = Schema::of(&metadata);
        for leaf in schema.unknown_texts(job) {
            let lists =
                decode(&name, || lists_in_text(&page_file, &metadata, leaf)).inspect_err(|error| {
                    if error.wanted_bytes().is_some() {
                        cx.memory
                            .foresee(need::guess_for_all_columns(&page_file, &metadata, leaf).unwrap_or(0));
                    }
                })?;
            schema.columns[leaf].lists = schema.columns[leaf].lists.max(lists);
        }
        schema.fall_back_on_text(job);
        let Schema { columns, meanings, in_map, in_tensor, range_index } = schema;
        let mut roles = Roles::assign(columns, &name, job, warnings)?;
        if metadata.file_metadata().num_rows() > 0 {
            roles.check_names(&name)?;
        }
        let mut leaves = vec![];
        let schema = metadata.file_metadata().schema_descr();
        let nested_fields = NestedField::all_of(schema.root_schema(), &in_map, &mut roles, job);
        let others = (0..roles.of.len().min(meanings.len())).filter(|&index| roles.of[index] != Role::Coin);
        for index in others.chain(roles.coin_columns.iter().copied()) {
            let (column, role, meaning) = (schema.column(index), roles.of[index], meanings[index]);
            let has_coins = meaning.is_number() || meaning.is_text();
            let refusal = |cause| {
                let column = display::quoted(roles.names[index].as_bytes());
                Error::input(format!("{name}: the column {column} {cause}"))
            };
            let leave_out = || message!("leave it out with ", Setting::Exclude);
            match (role, column.max_rep_level()) {
                (Role::Ignored, _) => continue,
                (Role::Field(_), _) => {}
                _ if in_map[index] => return Err(refusal("is a map, which holds no coins")),
                (Role::List, _) if in_tensor[index] => {
                    return Err(refusal(
                        "holds tensors of several dimensions, and a game is one row of coins",
                    ));
                }
                (Role::Coin, 0) | (Role::List, 0 | 1) if has_coins => {}
                (Role::Coin, _) => return Err(refusal("holds no coins").and(leave_out())),
                _ => return Err(refusal("holds neither numbers nor lists of them")),
            }
            let is_nested = nested_fields.iter().any(|field| field.leaves.contains(&index));
            let is_list = role == Role::List && column.max_rep_level() > 0;
            let element_level = is_list.then(|| column.repeated_ancestor_def_level());
            let slot = match role {
                Role::Field(slot) => Some(slot),
                _ => roles.slot_of_coins(index).filter(|_| !is_list),
            };
            leaves.push(Leaf {
                index,
                role,
                slot,
                meaning,
                value_level: column.max_def_level(),
                element_level,
                is_nested,
            });
        }
        let range_index = match (roles.of.get(meanings.len()), range_index) {
            (Some(&Role::Field(slot)), Some(range)) => Some((slot, range)),
            (Some(Role::List), _) => {
                return Err(Error::input(message!(
                    "{name}: ",
                    Setting::Column,
                    " names the index, which holds no coins"
                )));
            }
            _ => None,
        };
        let mut first_rows = vec![0u64];
        for group in metadata.row_groups() {
            first_rows.push(first_rows[first_rows.len() - 1].saturating_add_signed(group.num_rows()));
        }
        Ok(Self {
            page_file,
            metadata,
            roles,
            leaves,
            nested_fields,
            range_index,
            first_rows,
            open_bytes,
            _lease: lease,
        })
    }

    /// What a worker holds for any one row group, unless a dictionary makes its fields far longer than they are stored.
    fn group_bytes(&self, setup: &JobSetup) -> u64 {
        let needs = self.metadata.row_groups().iter().map(|group| {
            let chunks = self.leaves.iter().filter_map(|leaf| Some((leaf, group.columns().get(leaf.index)?)));
            let (mut pages, mut results) = (0.0, group.num_rows() as f64 * RESULT_BYTES as f64);
            for (leaf, chunk) in chunks {
                pages += 2.0 * chunk.uncompressed_size() as f64 + chunk.compressed_size() as f64;
                pages += pages::reader_bytes(chunk.compression()) as f64;
                results += match leaf.role {
                    Role::Field(_) => chunk.uncompressed_size() as f64 + 32.0 * chunk.num_values() as f64,
                    // The stretches of a long list wait with the results, and may not have shrunk.
                    _ if chunk.num_values() / group.num_rows().max(1) > 1000 => {
                        16.0 * chunk.num_values() as f64
                    }
                    _ if setup.job.with_coins || !self.roles.kept_coins.is_empty() => {
                        9.0 * chunk.num_values() as f64
                    }
                    _ => f64::from(u8::from(setup.job.moves)) * chunk.num_values() as f64,
                };
            }
            (pages + PIECES_PER_WORKER as f64 * results) as u64
        });
        needs.max().unwrap_or(0)
    }

    pub fn read(self, collector: &mut Collector) -> Result<()> {
        let first_left = self.read_side_by_side(collector)?;
        if collector.failure.is_some() { Ok(()) } else { self.read_in_sequence(first_left, collector) }
    }

    /// Has each worker read whole row groups, for as long as several fit in memory. Returns the first that is left.
    fn read_side_by_side(&self, collector: &mut Collector) -> Result<usize> {
        let setup = collector.setup;
        let groups = self.metadata.num_row_groups();
        let free_bytes = setup.cx.memory.available();
        let workers = collector.engage_workers(workers_within(free_bytes, self.group_bytes(setup), groups));
        if workers == 1 {
            return Ok(0);
        }
        let most_result_bytes = free_bytes / (workers * PIECES_PER_WORKER) as u64;
        let new_worker = || {
            let mut batch = Batch::new(setup);
            move |index| self.read_group(index, most_result_bytes, &mut batch)
        };
        let mut taken_groups = 0;
        let take_all = |all: Option<Vec<FinishedPiece>>, chores: &mut _| {
            let Some(all) = all else { return Ok(ControlFlow::Break(())) };
            taken_groups += 1;
            for done in all {
                if self.hand_over(done, collector, chores)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        let mut indexes = 0..groups;
        pipeline::run(workers, setup.cx, || Ok(indexes.next()), new_worker, take_all)?;
        platform::release_free_pages();
        Ok(taken_groups)
    }

    /// The results of a row group, unless they take more than `most_bytes`.
    fn read_group(
        &self,
        index: usize,
        most_bytes: u64,
        batch: &mut Batch,
    ) -> Result<Option<Vec<FinishedPiece>>> {
        let name = &self.page_file.name;
        let setup = batch.setup;
        let mut group = decode(name, || GroupDecoder::open(self, index, setup))?;
        let mut all = vec![];
        let mut held_bytes = 0;
        while let Some(slice) = decode(name, || group.next())? {
            setup.cx.check()?;
            let done = self.read_slice(&slice, batch)?;
            held_bytes += done.memory_bytes();
            if held_bytes > most_bytes {
                return Ok(None);
            }
            all.push(done);
        }
        Ok(Some(all))
    }

    /// Decodes the row groups from `first` on one at a time, and has the workers solve their slices.
    fn read_in_sequence(&self, first: usize, collector: &mut Collector) -> Result<()> {
        let name = &self.page_file.name;
        let setup = collector.setup;
        let mut indexes = first..self.metadata.num_row_groups();
        let mut group: Option<GroupDecoder> = None;
        let next_slice = || loop {
            if let Some(slice) = group.as_mut().map_or(Ok(None), |group| decode(name, || group.next()))? {
                return Ok(Some(slice));
            }
            group = None;
            let Some(index) = indexes.next() else { return Ok(None) };
            group = Some(decode(name, || GroupDecoder::open(self, index, setup))?);
        };
        let new_worker = || {
            let mut batch = Batch::new(setup);
            move |slice| self.read_slice(&slice, &mut batch)
        };
        let workers = collector.engage_workers(setup.cx.threads);
        let take = |done, chores: &mut _| self.hand_over(done, collector, chores);
        pipeline::run(workers, setup.cx, next_slice, new_worker, take)
    }

    fn hand_over(
        &self,
        done: FinishedPiece,
        collector: &mut Collector,
        chores: &mut Vec<Chore>,
    ) -> Result<ControlFlow<()>> {
        let all_rows = self.metadata.file_metadata().num_rows().max(1);
        let share = (collector.places + done.places) as f64 / all_rows as f64;
        let stored_bytes = (share * self.page_file.len_bytes as f64) as u64;
        collector.take(FinishedPiece { stored_bytes, ..done }, chores)
    }

    fn read_slice(&self, slice: &Slice, batch: &mut Batch) -> Result<FinishedPiece> {
        let mut cursor = RowCursor::new(self, slice);
        let read_row = |row: usize, batch: &mut Batch| cursor.read_row(slice.lengths[row] as usize, batch);
        batch.read_rows(slice.holding, slice.lengths.len() as u64, read_row)
    }
}

/// Whether the first values of a leaf of text are lists in brackets.
fn lists_in_text(
    page_file: &PageFile,
    metadata: &ParquetMetaData,
    leaf: usize,
) -> Result<Lists, ParquetError> {
    const TRIED_ROWS: usize = 64;
    let Some(group) = metadata.row_groups().iter().find(|group| group.num_rows() > 0) else {
        return Ok(Lists::No);
    };
    let column = metadata.file_metadata().schema_descr().column(leaf);
    if column.max_rep_level() > 0 {
        return Ok(Lists::No);
    }
    let pages = page_file.pages_of(group, leaf, 1)?;
    let rows = TRIED_ROWS.min(group.num_rows() as usize);
    let entries = Entries::read(&mut flat::reader(column, pages), rows, StoredType::Text, NumberMark::Point)?;
    let has_lists = entries.texts().any(|text| bracketed(text) == Lists::Surely);
    Ok(if has_lists { Lists::Surely } else { Lists::No })
}
