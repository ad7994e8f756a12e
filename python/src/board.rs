//! Where a board comes from, and how Python passes sizes, rectangles and intervals.

use std::{num::NonZeroU64, path::PathBuf};

use gigalife::life::{BoardInput, Every, Rect, Size, Soup};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArray};
use pyo3::prelude::*;

use crate::{arrays, errors::parse_optional};

pub type SizeTuple = (u64, u64);
pub type RectTuple = (i64, i64, u64, u64);

pub fn size_of((width, height): SizeTuple) -> Size {
    Size::new(width, height)
}

pub fn rect_of((x, y, width, height): RectTuple) -> Rect {
    Rect::new(x, y, width, height)
}

pub fn rect_tuple(Rect { x, y, width, height, .. }: Rect) -> RectTuple {
    (x, y, width, height)
}

/// `None` stands for "log".
pub fn every_of(generations: Option<NonZeroU64>) -> Every {
    generations.map_or(Every::Log, Every::Multiple)
}

/// The arguments that say how a board is read and placed.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct BoardArguments {
    from_: Option<String>,
    rule: Option<String>,
    edges: Option<String>,
    size: Option<SizeTuple>,
    at: Option<(i64, i64)>,
    alive: Option<char>,
    crop: Option<RectTuple>,
    ignore_checksum: bool,
    update_rate: Option<f64>,
    noise: Option<f64>,
    noise_seed: Option<u64>,
}

impl BoardArguments {
    pub fn apply(self, board: &Board) -> PyResult<BoardInput> {
        let mut input = board.input.clone();
        input.from = parse_optional(self.from_)?;
        input.rule = self.rule;
        input.edges = parse_optional(self.edges)?;
        input.size = self.size.map(size_of);
        input.at = self.at;
        input.alive = self.alive;
        input.crop = self.crop.map(rect_of);
        input.ignore_checksum = self.ignore_checksum;
        input.update_rate = self.update_rate;
        input.noise = self.noise;
        input.noise_seed = self.noise_seed;
        Ok(input)
    }
}

#[pyclass(frozen, module = "gigalife._native")]
pub struct Board {
    input: BoardInput,
    /// Whether it is a pipe or a device, which may keep its reader waiting.
    pub is_stream: bool,
}

impl Board {
    fn in_memory(input: BoardInput) -> Self {
        Self { input, is_stream: false }
    }
}

#[pymethods]
impl Board {
    #[staticmethod]
    fn file(path: PathBuf) -> Self {
        Self { is_stream: !path.is_file(), input: BoardInput::file(path) }
    }

    #[staticmethod]
    fn soup(size: SizeTuple, seed: u64, density: f64) -> Self {
        let mut soup = Soup::new(size_of(size));
        soup.seed = seed;
        soup.density = density;
        Self::in_memory(BoardInput::soup(soup))
    }

    #[staticmethod]
    fn rows(size: SizeTuple, bytes: PyReadonlyArray1<'_, u8>) -> PyResult<Self> {
        Ok(Self::in_memory(BoardInput::rows(size_of(size), bytes.as_slice()?)))
    }

    /// `None` unless the array has two dimensions, a common dtype, and only 0 and 1.
    #[staticmethod]
    fn array(cells: &Bound<'_, PyUntypedArray>) -> PyResult<Option<Self>> {
        Ok(arrays::packed(cells)?.map(|(size, rows)| Self::in_memory(BoardInput::rows(size, rows))))
    }

    #[staticmethod]
    fn cells(places: PyReadonlyArray2<'_, i64>) -> Self {
        Self::in_memory(BoardInput::cells(places.as_array().outer_iter().map(|place| (place[0], place[1]))))
    }

    #[staticmethod]
    fn file_contents(contents: &[u8]) -> Self {
        Self::in_memory(BoardInput::bytes(contents))
    }

    #[staticmethod]
    fn pattern(text: String) -> Self {
        Self::in_memory(BoardInput::pattern(text))
    }

    #[staticmethod]
    fn search_soup(root: &str, number: u64, symmetry: &str) -> PyResult<Self> {
        Ok(Self::in_memory(BoardInput::search_soup(root, number, crate::errors::parse(symmetry)?)))
    }
}
