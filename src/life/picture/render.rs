//! The jobs that draw one board: as a PNG, or for a terminal.

use std::path::{Path, PathBuf};

use super::scene::{self, DEFAULT_MAX_SIDE, Scene};
use crate::{
    Resources, Result,
    life::{format::input::BoardInput, model::size::Rect, simulation::Simulation},
    runtime::{context::Context, guard::Guard, io::Output},
};

/// What [`render`] is to draw.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Render {
    /// The board. On the infinite plane the picture shows its crop, or else the bounds of its live cells.
    pub input: BoardInput,
    /// The PNG file, or `-`.
    pub output: PathBuf,
    /// The most pixels a side.
    pub max_side: u32,
}

impl Render {
    /// A picture of at most 2048 pixels a side.
    pub fn new(input: BoardInput, output: impl Into<PathBuf>) -> Self {
        Self { input, output: output.into(), max_side: DEFAULT_MAX_SIDE }
    }
}

/// Draws a board as a PNG: dark cells on white, shaded by density if it is large and enlarged if it is small.
pub fn render(render: &Render, resources: &Resources) -> Result<()> {
    scene::check_extension(&render.output, "png")?;
    scene::check_options(render.input.crop, render.max_side)?;
    let cx = &Context::small_if(render.input.is_small(), resources, Some(&render.output))?
        .guarded_by(Guard::of(render.input.path()));
    let output = Output::create(&render.output, cx)?;
    let report = |row, rows| cx.progress(row as f64, Some(rows as f64), "rows");
    scene_of(&render.input, cx)?.write_png(output, render.max_side, &report, cx)
}

impl Simulation {
    /// Draws the board, or a `crop` of it, as [`render`] does.
    pub fn render(&mut self, path: impl AsRef<Path>, crop: Option<Rect>, max_side: u32) -> Result<()> {
        scene::check_extension(path.as_ref(), "png")?;
        scene::check_options(crop, max_side)?;
        let (board, cx) = self.board()?;
        let output = Output::create(path.as_ref(), cx)?;
        Scene::of(board, crop, cx)?.write_png(output, max_side, &|_, _| {}, cx)
    }
}

/// Draws a board in characters, within `columns` and `lines` of a terminal.
///
/// ```
/// use gigalife::life::{BoardInput, Size, Soup, sketch};
///
/// let mut soup = Soup::new(Size::new(2, 1));
/// soup.density = 1.0;
/// assert_eq!(sketch(&BoardInput::soup(soup), 80, 24, &Default::default())?, "┌────┐\n│████│\n└────┘\n");
/// # Ok::<(), gigalife::Error>(())
/// ```
pub fn sketch(input: &BoardInput, columns: u16, lines: u16, resources: &Resources) -> Result<String> {
    let cx = &Context::small_if(input.is_small(), resources, None)?;
    scene_of(input, cx)?.sketch(columns.into(), lines.into(), cx)
}

fn scene_of(input: &BoardInput, cx: &Context) -> Result<Scene<'static>> {
    let mut whole = input.clone();
    let crop = whole.crop.take();
    Scene::of(whole.open(cx)?.0, crop, cx)
}
