//! Coarse densities: the live cells in each square of a grid over a board.

use std::path::PathBuf;

use super::scene::{self, Scene, View, boxes};
use crate::{
    Error, Resources, Result, Setting,
    life::{
        format::input::BoardInput,
        model::size::{Rect, Size},
        simulation::Simulation,
    },
    runtime::{
        context::Context,
        guard::Guard,
        io::{
            Output,
            npy::{Order, header_bytes},
        },
        message::message,
    },
};

const MOST_SQUARES: u64 = 1 << 40;
/// So many counts are turned into bytes at a time.
const WRITTEN_COUNTS: usize = 4096;

/// What [`count_blocks`] is to count.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Blocks {
    /// The board. On the infinite plane the squares cover its crop, or else the bounds of its live cells.
    pub input: BoardInput,
    /// The `.npy` file, or `-`.
    pub output: PathBuf,
    /// The side of a square, in cells. Those at the right and the bottom may be cut.
    pub side: u64,
}

impl Blocks {
    /// Squares of this `side`.
    pub fn new(input: BoardInput, output: impl Into<PathBuf>, side: u64) -> Self {
        Self { input, output: output.into(), side }
    }
}

/// Writes the live cells in each square as a NumPy array, in the narrowest unsigned type that holds a full square. The
/// board is read once, whatever its size.
pub fn count_blocks(blocks: &Blocks, resources: &Resources) -> Result<()> {
    scene::check_extension(&blocks.output, "npy")?;
    check(blocks.side, blocks.input.crop)?;
    let cx = &Context::small_if(blocks.input.is_small(), resources, Some(&blocks.output))?
        .guarded_by(Guard::of(blocks.input.path()));
    let mut output = Output::create(&blocks.output, cx)?;
    let mut whole = blocks.input.clone();
    let crop = whole.crop.take();
    let scene = Scene::of(whole.open(cx)?.0, crop, cx)?;
    let squares = squares_of(scene.rect, blocks.side)?;
    let item_bytes = match blocks.side {
        ..16 => 1,
        16..256 => 2,
        256..65536 => 4,
        _ => 8,
    };
    let dtype = format!("{}u{item_bytes}", if item_bytes == 1 { '|' } else { '<' });
    output.put(&header_bytes(&dtype, Order::C, &format!("{}, {}", squares.height, squares.width)))?;
    let mut bytes = vec![];
    let mut write_row = |row: usize, counts: &[u64]| {
        cx.check()?;
        cx.progress(row as f64, Some(squares.height as f64), "rows");
        counts.chunks(WRITTEN_COUNTS).try_for_each(|counts| {
            bytes.clear();
            match item_bytes {
                1 => bytes.extend(counts.iter().map(|&count| count as u8)),
                2 => bytes.extend(counts.iter().flat_map(|&count| (count as u16).to_le_bytes())),
                4 => bytes.extend(counts.iter().flat_map(|&count| (count as u32).to_le_bytes())),
                _ => bytes.extend(counts.iter().flat_map(|count| count.to_le_bytes())),
            }
            output.put(&bytes)
        })
    };
    count(scene, blocks.side, &mut write_row, cx)?;
    output.commit()
}

impl Simulation {
    /// The share of the cells that live in each square of this `side`, row by row, and how many squares there are each way.
    /// They cover what [`render`](Self::render) would draw.
    ///
    /// ```
    /// use gigalife::life::{BoardInput, Simulation, Size};
    ///
    /// let input = BoardInput::rows(Size::new(3, 2), [0b1010_0000, 0b0010_0000]);
    /// let mut simulation = Simulation::open(&input, &gigalife::Resources::default())?;
    /// assert_eq!(simulation.densities(2, None)?, (vec![0.25, 1.0], Size::new(2, 1)));
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn densities(&mut self, side: u64, crop: Option<Rect>) -> Result<(Vec<f64>, Size)> {
        check(side, crop)?;
        let (board, cx) = self.board()?;
        let scene = Scene::of(board, crop, cx)?;
        let (rect, squares) = (scene.rect, squares_of(scene.rect, side)?);
        let _lease = cx.memory.lease(8 * squares.cells(), "the array of densities")?;
        let mut densities = Vec::with_capacity(squares.cells() as usize);
        let cut_side = |len: u64, index: usize| side.min(len - index as u64 * side) as f64;
        let mut add_row = |row: usize, counts: &[u64]| {
            let area = |column| cut_side(rect.width, column) * cut_side(rect.height, row);
            densities.extend(counts.iter().enumerate().map(|(column, &count)| count as f64 / area(column)));
            cx.check()
        };
        count(scene, side, &mut add_row, cx)?;
        Ok((densities, squares))
    }
}

fn check(side: u64, crop: Option<Rect>) -> Result<()> {
    if side == 0 {
        return Err(Error::options(message!(Setting::Block, " must be at least 1")));
    }
    scene::check_options(crop, 1)
}

/// The number of squares each way.
fn squares_of(rect: Rect, side: u64) -> Result<Size> {
    let (columns, rows) = (rect.width.div_ceil(side), rect.height.div_ceil(side));
    if columns.saturating_mul(rows) > MOST_SQUARES {
        return Err(Error::limit(format!("{columns}x{rows} squares pass the limit of 2^40"))
            .and(message!("raise ", Setting::Block))
            .and(message!("or take a part with ", Setting::Crop)));
    }
    Ok(Size::new(columns, rows))
}

fn count(scene: Scene, side: u64, visit: boxes::Visit, cx: &Context) -> Result<()> {
    if scene.rect.size().is_empty() {
        return Ok(());
    }
    let one_square = View::fit(scene.rect, 1, 1);
    boxes::count(scene.cells, View { shrink: one_square.shrink.min(side.into()), ..one_square }, visit, cx)
}
