//! The cells in which two boards differ.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use rayon::prelude::*;

use crate::{
    Error, Resources, Result, Setting,
    life::{
        format::{self, Format, Opened, input::BoardInput},
        model::{
            board::{Meta, Occupancy},
            cells::{RowReader, RowSource},
            row_buffer::{ROW, RowBuffer},
            runs::{Kept, RunPacker, combine, occupancy_of},
            size::{Rect, Size},
            source::{Board, Cells, Source, as_pattern},
            survey::Survey,
            topology::Topology,
        },
        simulation::Simulation,
        store::{BoardFile, grow_unless_small},
    },
    runtime::{
        context::Context,
        guard::Guard,
        io,
        memory::{Lease, Share},
        message::message,
        paths,
    },
    simd::Isa,
};

/// What [`diff`] is to compare.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Diff {
    /// The first board.
    pub a: BoardInput,
    /// The second board.
    pub b: BoardInput,
    /// Where a board of the differing cells goes.
    pub output: Option<PathBuf>,
    /// The output's format. By default its extension names it; a pipe or a device gets the first board's.
    pub to: Option<Format>,
}

impl Diff {
    /// A comparison that writes nothing.
    pub fn new(a: BoardInput, b: BoardInput) -> Self {
        Self { a, b, output: None, to: None }
    }
}

/// The cells that are alive in one of two boards alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The number of cells that are alive in the first board alone.
    pub only_a: u64,
    /// The same for the second.
    pub only_b: u64,
    /// The box around all of them, if there are any.
    pub bounds: Option<Rect>,
}

/// Compares the live cells of two boards. Their rules, edges and generations do not count. If only one is bounded, the
/// other is placed on a board of its size, as [`BoardInput::size`] would.
///
/// ```
/// use gigalife::life::{BoardInput, Diff, diff};
///
/// let job = Diff::new(BoardInput::pattern("3o!"), BoardInput::pattern("b3o!"));
/// let difference = diff(&job, &gigalife::Resources::default())?;
/// assert_eq!((difference.only_a, difference.only_b), (1, 1));
/// # Ok::<(), gigalife::Error>(())
/// ```
pub fn diff(job: &Diff, resources: &Resources) -> Result<Difference> {
    let inputs = || job.a.path().into_iter().chain(job.b.path());
    paths::check_one_stdin(inputs())?;
    if job.to.is_some() && job.output.is_none() {
        return Err(Error::options(message!(
            Setting::To,
            " names the format of the output, so it needs ",
            Setting::Output
        )));
    }
    let may_be_small = job.a.is_small() && job.b.is_small();
    let mut cx = Context::alone_and_small_if(may_be_small, resources, job.output.as_deref(), "a comparison")?
        .guarded_by(Guard::of(inputs()));
    io::warn_of_unused_level([job.output.as_deref()], &cx);
    let (a, b) = (job.a.open_fully(&cx)?, job.b.open_fully(&cx)?);
    if job.output.is_some() {
        [&a, &b].into_iter().try_for_each(|opened| grow_unless_small(&opened.board, &mut cx))?;
    }
    let cx = &cx;
    let from = a.format;
    let [a_frame, b_frame] = [&a, &b].map(|opened| (opened.board.size(), opened.board.meta.topology));
    let Board { meta, cells: a } = on_board_of(b_frame, &job.a, a, cx)?;
    let b = on_board_of(a_frame, &job.b, b, cx)?.cells;
    let size = common_size(&a, &b, cx)?;
    let on_board = |size: Size| meta.topology.on_board(size.width, size.height).unwrap_or(Topology::Walled);
    let topology = size.map_or(Topology::Plane, on_board);
    let meta = Meta { topology, soup: None, ..meta };
    let create = |path: &PathBuf| BoardFile::create(path, job.to, from, &meta, cx);
    let destination = job.output.as_ref().map(create).transpose()?;
    compare([a, b], size, meta, destination, cx)
}

impl Simulation {
    /// Compares its live cells with those of `other`, place by place. A bounded board's top-left cell is (0, 0).
    pub fn diff(&mut self, other: &mut Self) -> Result<Difference> {
        let (Board { meta, cells: a }, cx) = self.board()?;
        let b = other.board()?.0.cells;
        let size = common_size(&a, &b, cx)?;
        compare([a, b], size, meta, None, cx)
    }
}

/// The differences go on a board of `size`, or on the plane.
fn compare(
    [a, b]: [Cells; 2],
    size: Option<Size>,
    meta: Meta,
    destination: Option<BoardFile>,
    cx: &Context,
) -> Result<Difference> {
    let found = match (a, b) {
        (Cells::Bounded(size, Source::Anywhere(a)), Cells::Bounded(other, Source::Anywhere(b)))
            if size == other && destination.is_none() =>
        {
            compare_side_by_side([&*a, &*b], size, cx)?
        }
        (Cells::Plane(a), Cells::Plane(b)) if destination.is_none() => match a.rows().zip(b.rows()) {
            Some((a, b)) if a.rect() == b.rect() => {
                let found = compare_side_by_side([&*a.source, &*b.source], a.size, cx)?;
                DifferingCells { all: a.on_plane(found.all), ..found }
            }
            _ => compare_runs([Cells::Plane(a), Cells::Plane(b)], size, meta, None, cx)?,
        },
        (a @ Cells::Bounded(_, Source::Sparse(_)), b @ Cells::Bounded(_, Source::Sparse(_))) => {
            compare_runs([a, b], size, meta, destination, cx)?
        }
        (Cells::Bounded(size, a), Cells::Bounded(other, b)) if size == other => {
            compare_in_order([a, b], size, meta, destination, cx)?
        }
        (a, b) => compare_runs([a, b], size, meta, destination, cx)?,
    };
    Ok(Difference {
        only_a: found.only_a,
        only_b: found.all.population - found.only_a,
        bounds: found.all.bounds(),
    })
}

/// Puts a pattern on the other input's board, if that is bounded, just as a size given with it would.
fn on_board_of(
    (size, topology): (Option<Size>, Topology),
    input: &BoardInput,
    Opened { board, extent, .. }: Opened,
    cx: &Context,
) -> Result<Board<'static>> {
    let (Some(size), Cells::Plane(pattern)) = (size, &board.cells) else { return Ok(board) };
    let name = input.path().map_or("the pattern".into(), Path::to_string_lossy);
    let (left, top) = if input.is_list_of_cells() { (0, 0) } else { format::corner_on(size, extent) };
    // A tube or a strip has centred it one way already.
    let (right, down) = format::offset_on(board.meta.topology, extent);
    let runs = RunPacker::all_of(&mut *pattern.runs(cx)?, &name, cx)?.reader(cx)?;
    let source = Source::of_runs(&name, runs, size, (left + right, top + down), cx)?;
    Ok(Board { meta: Meta { topology, ..board.meta }, cells: Cells::Bounded(size, source) })
}

/// The size of a board that holds both, if they are bounded.
fn common_size(a: &Cells, b: &Cells, cx: &Context) -> Result<Option<Size>> {
    match (a, b) {
        (Cells::Plane(_), _) | (_, Cells::Plane(_)) => Ok(None),
        (Cells::Bounded(a, _), Cells::Bounded(b, _)) => {
            if a != b {
                cx.warn(format!(
                    "the boards are {a} and {b}; their live cells are compared from the top-left"
                ));
            }
            Size::new(a.width.max(b.width), a.height.max(b.height)).checked("both boards").map(Some)
        }
    }
}

#[derive(Default, Clone, Copy)]
struct DifferingCells {
    all: Occupancy,
    only_a: u64,
}

impl DifferingCells {
    fn merged(mut self, other: Self) -> Self {
        self.all.merge(other.all);
        Self { only_a: self.only_a + other.only_a, ..self }
    }

    /// Compares some rows, and turns `a` into their differences.
    fn in_rows(a: &mut [u8], b: &mut [u8], first_row: u64, size: Size, isa: Isa) -> Self {
        if a == b {
            a.fill(0);
            return Self::default();
        }
        for (a, b) in a.iter_mut().zip(&mut *b) {
            (*a, *b) = (*a ^ *b, *a & !*b);
        }
        let [all, only_a] = [&*a, &*b].map(|rows| {
            let mut survey = Survey::new(size.row_bytes() as usize);
            survey.add(isa, first_row, rows);
            survey.occupancy()
        });
        Self { all, only_a: only_a.population }
    }
}

fn compare_side_by_side(sources: [&dyn RowSource; 2], size: Size, cx: &Context) -> Result<DifferingCells> {
    if size.is_empty() {
        return Ok(DifferingCells::default());
    }
    let row_bytes = size.row_bytes();
    let block_rows = (cx.memory.buffer_bytes() as u64 / row_bytes).max(1);
    let part_bytes = (2 * block_rows + 2) * row_bytes;
    let parts = (cx.memory.share(Share::Verifying) / part_bytes)
        .min(size.height.div_ceil(block_rows))
        .clamp(1, cx.threads as u64);
    let _lease = cx.memory.lease(parts * part_bytes, ROW)?;
    let compare_part = |part: u64| {
        let [first, end] = [part, part + 1].map(|part| size.height * part / parts);
        let mut blocks = [vec![], vec![]];
        let mut found = DifferingCells::default();
        for first_row in (first..end).step_by(block_rows as usize) {
            cx.check()?;
            for (source, block) in sources.iter().zip(&mut blocks) {
                block.resize((block_rows.min(end - first_row) * row_bytes) as usize, 0);
                source.read(first_row, block)?;
            }
            let [a, b] = &mut blocks;
            found = found.merged(DifferingCells::in_rows(a, b, first_row, size, cx.isa));
            if part == 0 {
                cx.progress((first_row * parts) as f64, Some(size.height as f64), "rows");
            }
        }
        Ok::<_, Error>(found)
    };
    let all = match parts {
        1 => vec![compare_part(0)?],
        _ => cx.pool.install(|| (0..parts).into_par_iter().map(compare_part).collect::<Result<_>>())?,
    };
    sources.iter().try_for_each(|source| source.finish())?;
    Ok(all.into_iter().fold(DifferingCells::default(), DifferingCells::merged))
}

fn compare_in_order(
    sources: [Source; 2],
    size: Size,
    meta: Meta,
    destination: Option<BoardFile>,
    cx: &Context,
) -> Result<DifferingCells> {
    let found = Arc::new(Mutex::new(DifferingCells::default()));
    let [a, b] = sources.map(|source| source.in_order(size));
    let _lease = cx.memory.lease(2 * size.row_bytes(), ROW)?;
    let mut rows = DifferingRows {
        a,
        b,
        block: RowBuffer::new(size, cx)?,
        size,
        next_row: 0,
        found: found.clone(),
        isa: cx.isa,
        _lease,
    };
    match destination {
        Some(destination) => destination
            .save(Board { meta, cells: Cells::Bounded(size, Source::InOrder(Box::new(rows))) }, cx)?,
        None => {
            RowBuffer::new(size, cx)?.pump(&mut rows, size.height, |_, _| Ok(()))?;
            rows.finish()?;
        }
    }
    Ok(*found.lock().expect("nothing panics under this lock"))
}

struct DifferingRows {
    a: Box<dyn RowReader>,
    b: Box<dyn RowReader>,
    block: RowBuffer,
    size: Size,
    next_row: u64,
    found: Arc<Mutex<DifferingCells>>,
    isa: Isa,
    _lease: Lease,
}

impl RowReader for DifferingRows {
    fn read(&mut self, rows: &mut [u8]) -> Result<()> {
        let row_bytes = self.size.row_bytes().max(1);
        let count = rows.len() as u64 / row_bytes;
        let mut found = self.found.lock().expect("nothing panics under this lock");
        self.block.cover(count, |first, b| {
            let a = &mut rows[(first * row_bytes) as usize..][..b.len()];
            self.a.read(a)?;
            self.b.read(b)?;
            *found = found.merged(DifferingCells::in_rows(a, b, self.next_row + first, self.size, self.isa));
            Ok(())
        })?;
        self.next_row += count;
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.a.finish()?;
        self.b.finish()
    }
}

fn compare_runs(
    [a, b]: [Cells; 2],
    size: Option<Size>,
    meta: Meta,
    destination: Option<BoardFile>,
    cx: &Context,
) -> Result<DifferingCells> {
    let (a, b) = (as_pattern(a, cx)?, as_pattern(b, cx)?);
    let mut found = DifferingCells::default();
    let mut packer = RunPacker::new(cx)?;
    combine(&*a, &*b, (0, 0), cx, |run, [in_a, in_b]| {
        if in_a == in_b {
            return Ok(());
        }
        found.all.merge(occupancy_of(&run));
        found.only_a += if in_a { run.len } else { 0 };
        if destination.is_some() { packer.push(run) } else { Ok(()) }
    })?;
    if let Some(destination) = destination {
        const NAME: &str = "the difference";
        let runs = packer.finish(NAME)?;
        let cells = match size {
            Some(size) => Cells::Bounded(size, Source::of_runs(NAME, runs.reader(cx)?, size, (0, 0), cx)?),
            None => Cells::Plane(Box::new(runs)),
        };
        destination.save(Board { meta, cells }, cx)?;
    }
    Ok(found)
}
