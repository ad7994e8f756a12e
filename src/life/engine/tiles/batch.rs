//! Moves tiles into the kernel's windows with the cells around them, and takes them out again.

use std::ops::Range;

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use super::{
    index::{NO_TILE, TileId, TileIndex},
    rhythm::Rhythm,
    set::set_bits,
    tile::{Reach, SIDE, Tile, TileShape, first_columns, reach_of},
};
use crate::{
    life::{
        engine::kernel::{BATCH, RIM, WINDOW_SIDE, Window, WindowArea, Windows},
        model::rule::Rule,
    },
    simd::{Isa, Task, Vector, prefetch},
};

/// A torus that is thinner than the rim is repeated to this many cells, which 1, 2 and 3 divide.
const REPEATED_CELLS: usize = 12;

/// The cells that edits flip in the middle of a step: after its first generation, its second and its third.
pub(super) type Flips = [FxHashMap<TileId, Tile>; RIM - 1];

/// All that the next generations of a tile depend on.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    /// The tiles from `first_tile` on.
    pub tiles: &'a [Tile],
    pub first_tile: TileId,
    pub index: &'a TileIndex,
    pub flips: &'a Flips,
}

impl<'a> Scene<'a> {
    #[inline(always)]
    pub fn tile(&self, tile: TileId) -> &'a Tile {
        &self.tiles[(tile - self.first_tile) as usize]
    }

    /// Starts to fetch the cells of a tile's window into the cache.
    #[inline(always)]
    pub fn prefetch_around(&self, tile: TileId) {
        let Some(near) = self.index.usual_neighbours(tile) else { return };
        for column in 0..3 {
            prefetch(bytemuck::cast_slice(&self.tile(near[column]).0[SIDE - RIM..]), 1);
            prefetch(bytemuck::bytes_of(self.tile(near[3 + column])), size_of::<Tile>());
            prefetch(bytemuck::bytes_of(self.tile(near[6 + column])), 1);
        }
    }
}

pub(super) struct Batch {
    windows: Windows,
    /// A bit for each window whose tile has an unusual shape, or an edit near it.
    pub unusual: u32,
    /// Only those of such windows are up to date.
    shapes: [TileShape; BATCH],
    isa: Isa,
}

impl Batch {
    pub fn new(rule: Rule, isa: Isa) -> Box<Self> {
        Box::new(Self {
            windows: Windows::new(rule, isa),
            unusual: 0,
            shapes: [TileShape::USUAL; BATCH],
            isa,
        })
    }

    /// Advances up to [`BATCH`] `tiles` by up to a step, in as many windows.
    pub fn advance(&mut self, tiles: &[TileId], scene: &Scene, generations: usize, counts: bool) {
        self.isa.run(FillWindows { batch: self, tiles, scene });
        if counts {
            self.set_counted_areas(tiles, scene);
        }
        let mut made = 0;
        for (flips, generation) in
            scene.flips.iter().zip(1..=generations).filter(|(flips, _)| !flips.is_empty())
        {
            self.windows.advance(tiles.len(), made..generation, counts);
            self.flip(tiles, scene, flips);
            made = generation;
        }
        if made < generations {
            self.windows.advance(tiles.len(), made..generations, counts);
        }
    }

    /// Takes the first `windows`, which no edit is near, through some later `generations` of their step.
    pub fn advance_further(&mut self, windows: usize, generations: Range<usize>) {
        self.windows.advance(windows, generations, false);
    }

    fn set_counted_areas(&mut self, tiles: &[TileId], scene: &Scene) {
        for (window, &tile) in tiles.iter().enumerate() {
            let around = scene.index.around(tile);
            let columns = first_columns(around.shape.across.cells.into()) >> RIM;
            let [top, bottom] = [around.own_rows.start, around.own_rows.end].map(|row| row + RIM as u8);
            self.windows.counted.set(window, WindowArea { columns, top, bottom });
        }
    }

    fn flip(&mut self, tiles: &[TileId], scene: &Scene, flips: &FxHashMap<TileId, Tile>) {
        for (window, &tile) in tiles.iter().enumerate() {
            let around = scene.index.around(tile);
            let near = around.tiles.map(|tile| flips.get(&tile));
            if near.iter().any(Option::is_some) {
                let mut flipped = Window::zeroed();
                fill_unusual(&mut flipped, near.map(|tile| tile.unwrap_or(&Tile::EMPTY)), around.shape);
                for (row, flipped) in self.windows.cells[window].0.iter_mut().zip(flipped.0) {
                    *row ^= flipped;
                }
            }
            // The kernel knows only what has changed since the last flips.
            self.shapes[window] = around.shape;
            self.unusual |= 1 << window;
        }
    }

    /// The tile of a window, as it has become.
    #[inline(always)]
    pub fn tile(&self, window: usize) -> Tile {
        if self.unusual >> window & 1 == 0 {
            return self.usual_tile(window);
        }
        let (mut tile, shape) = (self.usual_tile(window), self.shapes[window]);
        for (row, y) in tile.0.iter_mut().zip(0..) {
            *row &=
                if y < u32::from(shape.down.cells) { first_columns(shape.across.cells.into()) } else { 0 };
        }
        tile
    }

    #[inline(always)]
    pub fn usual_tile(&self, window: usize) -> Tile {
        let mut tile = Tile::EMPTY;
        for (row, cells) in tile.0.iter_mut().zip(&self.windows.cells[window % BATCH].0[RIM..]) {
            *row = cells << RIM & first_columns(SIDE);
        }
        tile
    }

    /// For each usual window, the tiles that the changes of its own can reach.
    #[inline(always)]
    pub fn reaches(&self) -> [Reach; BATCH] {
        let [top, all, bottom] = self.windows.changed_columns();
        let mut reaches = [0; BATCH];
        for (window, reach) in reaches.iter_mut().enumerate() {
            *reach = reach_of([top[window] << RIM, all[window] << RIM, bottom[window] << RIM], SIDE);
        }
        reaches
    }

    /// The rhythm of a window's tile, after a whole step that counted.
    #[inline(always)]
    pub fn rhythm(&self, window: usize) -> Rhythm {
        Rhythm {
            changes: self.windows.changes(window),
            differs_after_two: !self.windows.repeats_after_two(window),
        }
    }
}

struct FillWindows<'a> {
    batch: &'a mut Batch,
    tiles: &'a [TileId],
    scene: &'a Scene<'a>,
}

impl Task for FillWindows<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { batch, tiles, scene } = self;
        let mut unusual = 0;
        for (number, (window, &tile)) in batch.windows.cells.iter_mut().zip(tiles).enumerate() {
            let Some([a, b, c, d, e, f, g, h, i]) = scene.index.usual_neighbours(tile) else {
                unusual |= 1 << number;
                continue;
            };
            let above = [scene.tile(a), scene.tile(b), scene.tile(c)];
            let beside = [scene.tile(d), scene.tile(e), scene.tile(f)];
            fill(window, [above, beside, [scene.tile(g), scene.tile(h), scene.tile(i)]], TileShape::USUAL);
        }
        batch.unusual = unusual;
        batch.windows.inside.reset();
        for window in set_bits(unusual.into()) {
            let around = scene.index.around(tiles[window]);
            let near = around.tiles.map(|tile| if tile == NO_TILE { &Tile::EMPTY } else { scene.tile(tile) });
            fill_unusual(&mut batch.windows.cells[window], near, around.shape);
            batch.windows.inside.set(window, inside_walls(around.shape));
            batch.shapes[window] = around.shape;
        }
    }
}

/// Fills a window from the nine tiles that it lies on. None of them is thinner than the rim, but at a wall.
#[inline(always)]
fn fill(window: &mut Window, [above, beside, below]: [[&Tile; 3]; 3], shape: TileShape) {
    let rim_above = usize::from(shape.down.cells_before) - RIM;
    fill_rows::<RIM>(&mut window.0, above, rim_above, shape);
    fill_rows::<SIDE>(&mut window.0[RIM..], beside, 0, shape);
    fill_rows::<RIM>(&mut window.0[RIM + usize::from(shape.down.cells)..], below, 0, shape);
}

/// Joins so many rows of three tiles that lie side by side, from their row `first` on.
#[inline(always)]
fn fill_rows<const ROWS: usize>(
    rows: &mut [u32],
    [left, middle, right]: [&Tile; 3],
    first: usize,
    shape: TileShape,
) {
    let left_shift = usize::from(shape.across.cells_before) - RIM;
    let right_shift = usize::from(shape.across.cells) + RIM;
    let (left, middle, right) =
        (&left.0[first..][..ROWS], &middle.0[first..][..ROWS], &right.0[first..][..ROWS]);
    let mut joined = [0; ROWS];
    for (index, row) in joined.iter_mut().enumerate() {
        *row = left[index] << left_shift | middle[index] >> RIM | right[index] >> right_shift;
    }
    rows[..ROWS].copy_from_slice(&joined);
}

/// [`fill`] for a tile of any shape.
#[inline(always)]
fn fill_unusual(window: &mut Window, near: [&Tile; 9], mut shape: TileShape) {
    let repeated;
    let mut near = near;
    if usize::from(shape.across.cells_before.min(shape.down.cells_before)) < RIM {
        repeated = repeat_thin_torus(near, &mut shape);
        near = repeated.each_ref();
    }
    let [a, b, c, d, e, f, g, h, i] = near;
    fill(window, [[a, b, c], [d, e, f], [g, h, i]], shape);
}

#[cold]
fn repeat_thin_torus(near: [&Tile; 9], shape: &mut TileShape) -> [Tile; 9] {
    let mut near = near.map(|tile| *tile);
    if let width @ ..RIM = usize::from(shape.across.cells_before) {
        for row in near.iter_mut().flat_map(|tile| &mut tile.0) {
            *row = (0..REPEATED_CELLS).step_by(width).fold(0, |repeated, column| repeated | *row >> column);
        }
        shape.across.cells = REPEATED_CELLS as u8;
        shape.across.cells_before = REPEATED_CELLS as u8;
    }
    if let height @ ..RIM = usize::from(shape.down.cells_before) {
        for tile in &mut near {
            for row in height..REPEATED_CELLS {
                tile.0[row] = tile.0[row - height];
            }
        }
        shape.down.cells = REPEATED_CELLS as u8;
        shape.down.cells_before = REPEATED_CELLS as u8;
    }
    near
}

/// The part of a tile's window that lies within the board's walls.
#[inline(always)]
fn inside_walls(TileShape { across, down }: TileShape) -> WindowArea {
    let from_left = if across.walls[0] { u32::MAX >> RIM } else { u32::MAX };
    let to_right = if across.walls[1] { first_columns(RIM + usize::from(across.cells)) } else { u32::MAX };
    WindowArea {
        columns: from_left & to_right,
        top: if down.walls[0] { RIM as u8 } else { 0 },
        bottom: if down.walls[1] { RIM as u8 + down.cells } else { WINDOW_SIDE as u8 },
    }
}
