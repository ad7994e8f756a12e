//! Looks at any part of a board, at any scale and at any later generation. It knows nothing of browsers.
//!
//! | file | job |
//! |---|---|
//! | `overview` | one pass over a bounded board, from which all far views of it are drawn |
//! | `rows` | any rectangle of a bounded board, read without the rest of its rows |
//! | `player` | later generations: of the whole board, or of the part that is looked at |
//! | `snapshot` | the cells of one generation, counted in boxes or written as RLE |
//! | `naming` | the object at a place |

mod naming;
mod overview;
mod player;
mod rows;
mod snapshot;
#[cfg(test)]
mod tests;

use std::{
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Duration,
};

pub use self::naming::FoundObject;
use self::{overview::Overview, player::Player, snapshot::Snapshot};
use super::{
    format::input::BoardInput,
    model::{
        board::Occupancy,
        cells::{Pattern, RowSource},
        chance::Chance,
        rule::Rule,
        size::{COORDINATE_LIMIT, Rect, Size, check_coordinates},
        source::{Board, Cells, Source},
        spooled_rows::SpooledRows,
        topology::Edges,
    },
    objects::census::{self, Census, USUAL_MAX_PERIOD},
    picture::scene::{Shader, View, WHITE},
};
use crate::{
    Error, Monitor, Resources, Result,
    runtime::{
        context::Context,
        display,
        memory::{Lease, Share},
        pool::Pool,
    },
};

/// A picture has at most so many boxes, which is enough for a screen of 4096×2048; and so many along one side.
const MOST_BOXES: u128 = 1 << 23;
const MOST_BOXES_A_SIDE: u128 = 1 << 14;
/// A few boxes of this level cover the plane.
const MOST_LEVEL: u32 = 60;
/// A picture that would read more of the board than this is drawn coarser, from the overview.
const MOST_READ_BYTES: u64 = 1 << 30;
/// How long a picture waits for its generation, before it shows an earlier one.
const PICTURE_PATIENCE: Duration = Duration::from_millis(100);
/// How long any other call waits for it, before it fails.
const EXACT_PATIENCE: Duration = Duration::from_secs(10);

/// Opens boards to be looked at, as `gigalife view` does. They share its [`Resources`], and it writes to none of their files.
///
/// ```
/// use gigalife::life::{BoardInput, Rect, Viewer};
///
/// let board = Viewer::new(&gigalife::Resources::default())?.open(&BoardInput::pattern("3o!"))?;
/// let picture = board.picture(Rect::new(0, -1, 3, 3), 0, 1)?;
/// assert_eq!(picture.greys, [255, 0, 255, 255, 0, 255, 255, 0, 255]);
/// assert_eq!(board.object_at((1, 1), 0, 1)?.and_then(|object| object.name), Some("blinker"));
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Clone)]
pub struct Viewer {
    cx: Context,
    /// An engine takes all the memory that it finds, so it gets a part of its own.
    player_cx: Context,
    player_lease: Arc<Lease>,
}

/// A board that a [`Viewer`] has opened. Any thread may call it.
pub struct ViewedBoard {
    /// This has a lock of its own, so that it never waits for the player.
    facts: Mutex<BoardFacts>,
    /// The rows of a bounded board that is not sparse, and what [`survey`](Self::survey) makes of them.
    rows: Option<(Arc<dyn RowSource>, Overview)>,
    population: OnceLock<u64>,
    player: Mutex<Player>,
    viewer: Viewer,
}

/// What is known of a board without reading all of it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct BoardFacts {
    /// `None` on the infinite plane, a tube or a strip.
    pub size: Option<Size>,
    /// The rule that it runs under.
    pub rule: Rule,
    /// What lies beyond it.
    pub edges: Edges,
    /// What is left to chance in each generation, if anything.
    pub chance: Option<Chance>,
    /// The generation that the input records. No earlier one can be shown.
    pub generation: u64,
    /// All of a bounded board, or else the box around the live cells.
    pub extent: Option<Rect>,
    /// Whether all of it runs. Otherwise it is too large for the memory, and only the part that is asked for does, or
    /// with chance none. On the plane this turns false once a generation has taken too much memory, or over five seconds.
    pub runs_whole: bool,
}

/// A rectangle of a board, with a grey for each square box of cells.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The cells that it shows: the whole boxes around those that were asked for, as far as the board reaches.
    pub rect: Rect,
    /// A box is 2 to this power cells a side.
    pub level: u32,
    /// The boxes in a row.
    pub columns: usize,
    /// The boxes row by row, shaded as by [`render`](super::render): 255 is empty, and 0 is full.
    pub greys: Vec<u8>,
    /// The generation that it shows.
    pub generation: u64,
    /// The live cells of the whole board, if they are known at that generation.
    pub population: Option<u64>,
    /// The live cells in `rect`, unless it is drawn from the overview.
    pub population_in_view: Option<u64>,
    /// As [`BoardFacts::extent`], at that generation.
    pub extent: Option<Rect>,
}

impl Viewer {
    /// Starts its threads.
    pub fn new(resources: &Resources) -> Result<Self> {
        Self::within(Context::alone(resources, None, "a viewer")?)
    }

    fn within(cx: Context) -> Result<Self> {
        let lease = cx.memory.lease(cx.memory.share(Share::Player), "playing a board")?;
        Ok(Self { player_cx: cx.for_part(cx.threads, lease.bytes())?, player_lease: Arc::new(lease), cx })
    }

    /// Opens a board. A soup or a raw PBM file is not read yet. Any other is, into memory or scratch.
    pub fn open(&self, input: &BoardInput) -> Result<ViewedBoard> {
        let cx = &self.cx;
        let (Board { meta, cells }, _) = input.open(cx)?;
        meta.check_chance()?;
        let cells = match cells {
            Cells::Bounded(size, Source::InOrder(mut reader)) => {
                Cells::Bounded(size, Source::Anywhere(Arc::new(SpooledRows::of(&mut *reader, size, cx)?)))
            }
            cells => cells,
        };
        let (rows, occupancy) = match &cells {
            Cells::Bounded(size, Source::Anywhere(source)) => {
                (Some((source.clone(), Overview::new(*size, cx)?)), None)
            }
            Cells::Bounded(_, Source::Sparse(sparse)) => (None, Some(sparse.runs.occupancy(cx)?)),
            Cells::Bounded(_, Source::InOrder(_)) => unreachable!("it has been spooled"),
            Cells::Plane(pattern) => (None, Some(pattern.occupancy(cx)?)),
        };
        let board = Board { meta, cells };
        let size = board.size();
        let player = Player::new(board, self.player_lease.bytes(), &self.player_cx)?;
        let facts = BoardFacts {
            size,
            rule: meta.rule,
            edges: meta.topology.edges(),
            chance: meta.chance,
            generation: meta.generation,
            extent: extent_of(size, occupancy),
            runs_whole: player.runs_whole(),
        };
        let population = occupancy.map_or_else(OnceLock::new, |occupancy| occupancy.population.into());
        Ok(ViewedBoard { facts: facts.into(), rows, population, player: player.into(), viewer: self.clone() })
    }
}

impl ViewedBoard {
    /// Its size, rule and so on.
    pub fn facts(&self) -> BoardFacts {
        *locked(&self.facts)
    }

    /// Its live cells at its first generation. Those of a bounded board may be known only after the survey.
    pub fn population(&self) -> Option<u64> {
        self.population.get().copied()
    }

    /// Reads a bounded board once, to verify it and to make its overview. Call this once. Meanwhile other threads can draw
    /// near views, and far ones fill from the top down.
    pub fn survey(&self) -> Result<()> {
        if let Some((source, overview)) = &self.rows {
            let population = overview.fill(source.clone(), &self.viewer.cx)?;
            self.population.get_or_init(|| population);
        }
        Ok(())
    }

    /// Draws `rect` at `generation`, in boxes of 2 to the power of `level` cells a side, or coarser if that would read over
    /// a gibibyte. If the generation is not reached within about a tenth of a second, it draws the one that is, and the next
    /// call goes on from there.
    pub fn picture(&self, rect: Rect, level: u32, generation: u64) -> Result<Picture> {
        check_picture(rect, level)?;
        let cx = &self.viewer.cx;
        let (rect, size) = (self.within_board(rect), self.facts().size);
        if let Some((_, overview)) = &self.rows
            && generation <= self.facts().generation
            && (level >= overview.first_level() || rect.size().bytes() > MOST_READ_BYTES)
        {
            let level = overview.nearest_level(level);
            let view = self.view_of(rect, level);
            let _lease = lease_picture(view, cx)?;
            return Ok(self.first_picture(view, level, overview.greys(view, level)));
        }
        let view = self.view_of(rect, level);
        let _lease = lease_picture(view, cx)?;
        let mut player = self.player();
        let advanced = player.advance(rect_of(view), generation, PICTURE_PATIENCE);
        locked(&self.facts).runs_whole = player.runs_whole();
        advanced?;
        let occupancy = player.later_occupancy()?;
        let snapshot = player.snapshot()?;
        let generation = snapshot.meta.generation;
        let (greys, population_in_view) = shade(&snapshot, view, cx)?;
        let mut picture = self.first_picture(view, level, greys);
        picture.population_in_view = Some(population_in_view);
        if generation != self.facts().generation {
            picture.generation = generation;
            picture.population = occupancy.map(|occupancy| occupancy.population);
            picture.extent = extent_of(size, occupancy);
        }
        Ok(picture)
    }

    /// The object that has the live cell nearest to `place`, if one lies within `reach` cells. The reach is at most 32.
    pub fn object_at(&self, place: (i64, i64), reach: u32, generation: u64) -> Result<Option<FoundObject>> {
        check_coordinates(place.0, place.1)?;
        if reach > naming::MOST_REACH {
            return Err(Error::options(format!(
                "a click reaches at most {} cells, not {reach}",
                naming::MOST_REACH
            )));
        }
        if self.within_board(Rect::new(place.0, place.1, 1, 1)).size().is_empty() {
            return Ok(None);
        }
        let mut player = self.player();
        let surroundings = player.clipped(naming::surroundings(place));
        // The census of a few hundred cells around is not the user's, so its warnings are dropped.
        let mut cx = self.viewer.cx.clone();
        cx.set_monitor(None);
        naming::object_at(
            &exact_snapshot(&mut player, surroundings, generation)?,
            surroundings,
            place,
            reach,
            &cx,
        )
    }

    /// The live cells in `rect` as RLE, with their place and the rule. More than 2^22 of them are refused.
    pub fn rle(&self, rect: Rect, generation: u64) -> Result<Vec<u8>> {
        check_on_plane(rect)?;
        let rect = self.within_board(rect);
        let mut player = self.player();
        exact_snapshot(&mut player, rect, generation)?.rle(rect, &self.viewer.cx)
    }

    /// Counts the objects of the whole board at `generation`, which must be its first unless it
    /// [runs whole](BoardFacts::runs_whole). Other calls go on meanwhile. The `monitor` hears only of this one, and can stop it.
    pub fn census(&self, generation: u64, monitor: Option<Arc<dyn Monitor>>) -> Result<Census> {
        let mut cx = self.viewer.cx.clone();
        cx.pool = Pool::started(cx.threads)?;
        cx.set_monitor(monitor);
        let mut board = self.player().whole_board_before(generation)?;
        board.advance_to(generation, &cx)?;
        census::count(board.board_in_rows(&cx)?, USUAL_MAX_PERIOD, &cx)
    }

    fn player(&self) -> MutexGuard<'_, Player> {
        locked(&self.player)
    }

    /// The part of `rect` that lies on the board, or within the plane's limits.
    fn within_board(&self, rect: Rect) -> Rect {
        let plane = Rect::new(-COORDINATE_LIMIT, -COORDINATE_LIMIT, (1 << 63) + 1, (1 << 63) + 1);
        rows::overlap(rect, self.facts().size.map_or(plane, rows::rect_of_board))
    }

    /// The boxes that `rect` touches. On the plane they are those of a quadtree, whose grid passes through (0, 1).
    fn view_of(&self, rect: Rect, level: u32) -> View {
        let shrink = 1 << level;
        let [left, top] = [rect.x, rect.y].map(i128::from);
        if rect.size().is_empty() {
            return View { left, top, width: 0, height: 0, shrink };
        }
        let Some(size) = self.facts().size else {
            let view = View::on_grid(Rect { y: rect.y - 1, ..rect }, shrink);
            return View { top: view.top + 1, ..view };
        };
        let View { left, top, width, height, .. } = View::on_grid(rect, shrink);
        let (width, height) =
            (width.min(i128::from(size.width) - left), height.min(i128::from(size.height) - top));
        View { left, top, width, height, shrink }
    }

    /// A picture of the first generation.
    fn first_picture(&self, view: View, level: u32, greys: Vec<u8>) -> Picture {
        Picture {
            rect: rect_of(view),
            level,
            columns: view.columns(),
            greys,
            generation: self.facts().generation,
            population: self.population(),
            population_in_view: None,
            extent: self.facts().extent,
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn extent_of(size: Option<Size>, occupancy: Option<Occupancy>) -> Option<Rect> {
    size.map(rows::rect_of_board).or_else(|| occupancy?.bounds())
}

fn rect_of(view: View) -> Rect {
    Rect::new(view.left as i64, view.top as i64, view.width as u64, view.height as u64)
}

fn check_on_plane(rect: Rect) -> Result<()> {
    let ends =
        [(rect.x, rect.width), (rect.y, rect.height)].map(|(start, len)| start.checked_add_unsigned(len));
    if rect.size().is_empty() || ends.contains(&None) {
        return Err(Error::options(format!(
            "the rectangle {rect} holds no cells, or passes the end of the plane"
        )));
    }
    Ok(())
}

fn check_picture(rect: Rect, level: u32) -> Result<()> {
    check_on_plane(rect)?;
    if level > MOST_LEVEL {
        return Err(Error::options(format!(
            "a box of a picture has at most 2^{MOST_LEVEL} cells a side, not 2^{level}"
        )));
    }
    let [columns, rows] = [rect.width, rect.height].map(|side| u128::from(side.div_ceil(1 << level)));
    if columns.max(rows) > MOST_BOXES_A_SIDE || columns * rows > MOST_BOXES {
        return Err(Error::limit(format!(
            "a picture of {columns}x{rows} pixels is too large; the limits are 2^14 a side and 2^23 in all"
        )));
    }
    Ok(())
}

/// The caller will hold a copy of the greys too, as it sends them on.
fn lease_picture(view: View, cx: &Context) -> Result<Lease> {
    cx.memory.lease(2 * (view.columns() * view.rows()) as u64, "a picture of this window's size")
}

/// The greys of a view, and its live cells.
fn shade(snapshot: &Snapshot, view: View, cx: &Context) -> Result<(Vec<u8>, u64)> {
    let (columns, shader) = (view.columns(), Shader::new(view));
    let mut greys = vec![WHITE; columns * view.rows()];
    let mut population = 0;
    let mut shade_row = |row: usize, counts: &[u64]| {
        population += counts.iter().sum::<u64>();
        shader.shade(row, counts, &mut greys[row * columns..][..columns]);
        Ok(())
    };
    snapshot.count(view, &mut shade_row, cx)?;
    Ok((greys, population))
}

fn exact_snapshot(player: &mut Player, rect: Rect, generation: u64) -> Result<Snapshot<'_>> {
    player.advance(rect, generation, EXACT_PATIENCE)?;
    let snapshot = player.snapshot()?;
    if snapshot.meta.generation != generation {
        let [reached, asked] = [snapshot.meta.generation, generation].map(display::count);
        return Err(Error::limit(format!("the board is at generation {reached}, and not at {asked}")));
    }
    Ok(snapshot)
}
