//! Opens a board for a run in place: verifies it, and finds out where an interrupted run had come to.
//! Nothing is written here until board and journal are known to fit together.

use std::{ops::Range, path::Path, sync::Arc};

use super::{
    BegunPass, InPlace,
    files::{BoardFiles, RawRows},
    journal::{Journal, journal_path},
    record::{Record, Whole},
};
use crate::{
    Error, Message, Result, Setting,
    life::{
        format::{self, Format, input::BoardInput, pbm},
        model::{
            board::{Meta, Occupancy},
            cells::RowSource,
            goal::Goal,
            source::{Cells, Source},
            survey,
            topology::Edges,
        },
    },
    runtime::{
        context::Context,
        io::{self, DiskFile, Input},
        message::message,
        paths,
    },
};

/// The occupancy of some rows, and their share of the checksum.
fn scan(
    source: &dyn RowSource,
    header: &pbm::Header,
    rows: Range<u64>,
    cx: &Context,
) -> Result<(Occupancy, u64)> {
    survey::scan(source, header.size, rows, &|first_row, rows| header.share_of_rows(first_row, rows), cx)
}

fn lock(path: &Path, cx: &Context) -> Result<Arc<DiskFile>> {
    let file = DiskFile::open(path, cx)?;
    if !file.try_lock() || !file.is_at(&paths::follow_links(path)) {
        return Err(io::locked_error(path));
    }
    io::clear_partial(path, cx)?;
    Ok(Arc::new(file))
}

/// `header` with what the flags say of the rule, the edges and chance.
fn overridden(
    header: pbm::Header,
    file: &Arc<DiskFile>,
    input: &BoardInput,
    cx: &Context,
) -> Result<pbm::Header> {
    let unbounded = || {
        Error::options(
            message!(
                Setting::InPlace,
                " needs a bounded board, and ",
                file.name(),
                " would be on the infinite plane, a tube or a strip"
            )
            .and(message!("use ", Setting::Output)),
        )
    };
    if !header.meta.topology.is_bounded() || input.edges == Some(Edges::Infinite) {
        return Err(unbounded());
    }
    let source = Source::Anywhere(Arc::new(RawRows { file: file.clone(), header }));
    let board = format::place_raster(file.name(), header.meta, header.size, source, &input.overrides(), cx)?;
    let Cells::Bounded(..) = board.cells else { return Err(unbounded()) };
    if board.meta.topology.joins_far_rows() {
        let name = board.meta.topology.name();
        return Err(Error::options(
            message!("{name} cannot stream, so it cannot be updated in place")
                .and(message!("use ", Setting::Output)),
        ));
    }
    let chance = input.chance_over(&board.meta)?;
    Ok(pbm::Header { meta: Meta { chance, lineage: None, ..board.meta }, ..header })
}

/// The error for a command that is not the one which has left `record` unfinished.
fn another_command(name: &str, record: &Record) -> Result<Error> {
    let Meta { rule, topology, chance, .. } = record.board.header()?.meta;
    let (edges, goal) = (topology.edges(), record.goal);
    let chance = chance.map_or_else(Message::default, |chance| {
        message!(", under ", chance.mentioned(), " and ", Setting::NoiseSeed.with(chance.noise_seed))
    });
    let problem = message!(
        "{name} is half updated by another command, which runs {rule} with {edges} edges to generation {goal}",
        chance
    );
    Ok(Error::input(problem).and(message!("finish that first, with ", Setting::RunInPlace.named(name))))
}

impl InPlace {
    pub fn open(path: &Path, input: &BoardInput, goal: Option<Goal>, cx: &Context) -> Result<Self> {
        let file = lock(path, cx)?;
        let mut reader = Input::from_file(file.clone(), cx)?;
        let magic = reader.peek(2)?.to_vec();
        let is_marked = magic == pbm::UNFINISHED_MAGIC;
        if magic.is_empty() {
            return Err(Error::input(format!("{} is empty", file.name())));
        } else if !is_marked && magic != b"P4" || input.from.is_some_and(|from| from != Format::Pbm) {
            let name = file.name();
            return Err(Error::input(
                message!(Setting::InPlace, " needs an uncompressed raw PBM board, and {name} is not one")
                    .and(message!("convert it, or use ", Setting::Output)),
            ));
        }
        let mut journal = Journal::open(journal_path(path), cx)?;
        if is_marked {
            return Self::interrupted(file, journal, input, goal, cx);
        }

        let stored = pbm::Header::read(&mut reader)?;
        let header = overridden(stored, &file, input, cx)?;
        let rows = pbm::FileRows::new(file.clone(), stored.held_to(input.overrides().checksums))?;
        let (occupancy, share) = scan(&rows, &header, 0..header.size.height, cx)?;
        rows.finish()?;

        // A killed run may have left the board whole in the page cache alone.
        file.sync()?;

        // The board is whole, so a journal can only say where its run was going.
        let board = Whole::new(&header, share);
        let earlier = Record::last_in(&journal)?.map(|(record, _)| record);
        if let Some(record) = &earlier
            && record.board == Whole::new(&stored, share)
            && record.goal > stored.meta.generation
            && header.meta.chance != stored.meta.chance
        {
            let journal = journal.path.display();
            return Err(another_command(file.name(), record)?.and(format!("or remove {journal}")));
        }
        let moves_goal = matches!(goal, Some(Goal::Until(_)));
        let goes_on = earlier
            .as_ref()
            .is_some_and(|record| record.board == board && (moves_goal || same_command(goal, record)));
        let (generations, goal) = match earlier {
            Some(record) if goes_on && same_command(goal, &record) => (record.generations, record.goal),
            _ => {
                let goal = goal.unwrap_or_default();
                if let Some(record) = earlier.filter(|_| !goes_on) {
                    let journal = journal.path.display();
                    let goal = record.goal;
                    cx.warn(format!("{journal} is from another run, to generation {goal}; this one starts from the board as it is"));
                }
                (goal.as_generations(), goal.generation(header.meta.generation)?)
            }
        };
        if !goes_on {
            journal.remove()?;
        }
        let is_current = stored.is_native
            && stored.meta == header.meta
            && stored.checksum == Some(header.checksum_with(share));
        let record = Record { generations, goal, board, pass: None };
        Ok(Self {
            files: BoardFiles { board: file, journal, is_marked, is_torn: false },
            header,
            record,
            occupancy,
            resumed: None,
            shadow: None,
            is_current,
            goes_on,
        })
    }

    fn interrupted(
        file: Arc<DiskFile>,
        mut journal: Journal,
        input: &BoardInput,
        goal: Option<Goal>,
        cx: &Context,
    ) -> Result<Self> {
        let name = file.name();
        let journal_name = journal.path.display().to_string();
        let lost = |what: &str| {
            Error::input(
                message!("{name} is half updated by a run in place, and its journal {journal_name} {what}")
                    .and(message!(
                        "put back the journal that the run left and repeat the ",
                        Setting::ThisCall,
                        ", or else restore the board from a copy"
                    )),
            )
        };
        let (mut record, rows_at) = Record::last_in(&journal)?
            .ok_or_else(|| lost(if journal.exists() { "is damaged" } else { "is missing" }))?;
        let header = record.board.header()?;
        let reached = header.meta.generation + record.pass.as_ref().map_or(0, |pass| pass.depth);
        let same_board = overridden(header, &file, input, cx)?.meta == header.meta;
        match goal {
            _ if same_board && same_command(goal, &record) => {}
            Some(Goal::Until(goal)) if same_board && goal >= reached => {
                record.goal = goal;
                record.generations = None;
            }
            _ => return Err(another_command(name, &record)?),
        }

        let height = header.size.height;
        let row_bytes = header.size.row_bytes();
        let misfit = || lost("does not fit it: one of the two is damaged or replaced");
        let scan_file = |header: pbm::Header, rows: Range<u64>| {
            if !rows.is_empty() && file.len()? < header.offset_of_row(rows.end) {
                return Err(misfit());
            }
            scan(&RawRows { file: file.clone(), header }, &header, rows, cx)
        };
        let mut occupancy = Occupancy::default();
        let mut resumed = None;
        if let Some(pass) = record.pass.take() {
            let new_header = header.covering(header.len_bytes);
            let slab = rows_at..rows_at + (pass.slab.end - pass.slab.start) * row_bytes;
            let (_, mut new_share) = scan_file(new_header, 0..pass.slab.start)?;
            journal.visit(slab.clone(), row_bytes, |at, rows| {
                new_share ^= header.share_of_rows(pass.slab.start + at / row_bytes, rows);
                Ok(())
            })?;
            let (_, unread_share) = scan_file(header, height.min(pass.slab.end + pass.lead_rows)..height)?;
            if new_share != pass.new_share || unread_share != pass.unread_share {
                return Err(misfit());
            }
            // The record may only be in the page cache, and the board must not get ahead of it.
            journal.sync()?;
            journal.visit(slab.clone(), row_bytes, |at, rows| {
                file.write_at(new_header.offset_of_row(pass.slab.start) + at, rows)
            })?;
            let held = slab.end..journal.record_bytes().unwrap_or(slab.end);
            cx.memory.check(held.end - held.start, "the interrupted pass")?;
            resumed = Some(BegunPass { held_rows: journal.read(held)?, pass });
        } else {
            let share;
            (occupancy, share) = scan_file(header, 0..height)?;
            if share != record.board.share {
                return Err(misfit());
            }
            journal.sync()?;
        }
        file.sync()?;
        Ok(Self {
            files: BoardFiles { board: file, journal, is_marked: true, is_torn: resumed.is_some() },
            header,
            record,
            occupancy,
            resumed,
            shadow: None,
            is_current: false,
            goes_on: true,
        })
    }
}

/// Whether a command with this goal means to finish the run of `record`.
fn same_command(goal: Option<Goal>, record: &Record) -> bool {
    goal.is_none_or(|goal| {
        goal == Goal::Until(record.goal)
            || goal.as_generations().is_some_and(|asked| record.generations == Some(asked))
    })
}
