//! [`life::Simulation`] as a Python object.

use std::{
    num::NonZeroU64,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, TryLockError},
};

use gigalife::life::{self, Animate, Difference, Edges, ObjectKind, Rule, Statistics};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::{exceptions::PyRuntimeError, prelude::*};

use crate::{
    board::{Board, BoardArguments, RectTuple, SizeTuple, every_of, rect_of, rect_tuple},
    call::{BufferedMonitor, OnProgress},
    errors::{parse_optional, preallocated},
    machine::MachineArguments,
    wording::Api,
};

/// `every="log"` gives fewer rows than this.
const MOST_LOG_ROWS: u64 = 400;

/// The apgcode, name, period and count of a kind, and the x and y of the first one.
type KindRow = (String, Option<&'static str>, Option<u64>, u64, i64, i64);

/// The fields are those of [`Animate`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct AnimateArguments {
    generations: u64,
    path: PathBuf,
    every: Option<NonZeroU64>,
    crop: Option<RectTuple>,
    max_side: Option<u32>,
    fps: Option<f64>,
}

#[pyclass(frozen, module = "gigalife._native")]
pub struct Simulation {
    board: Mutex<life::Simulation>,
    monitor: Arc<BufferedMonitor>,
    #[pyo3(get)]
    size: Option<SizeTuple>,
    rule: Rule,
    edges: Edges,
}

impl Simulation {
    fn of(board: life::Simulation, monitor: Arc<BufferedMonitor>) -> Self {
        Self {
            size: board.size().map(|size| (size.width, size.height)),
            rule: board.rule(),
            edges: board.edges(),
            board: Mutex::new(board),
            monitor,
        }
    }

    fn lock(&self) -> PyResult<MutexGuard<'_, life::Simulation>> {
        self.board.try_lock().map_err(|failure| match failure {
            TryLockError::WouldBlock => PyRuntimeError::new_err("this simulation is busy with another call"),
            TryLockError::Poisoned(_) => {
                PyRuntimeError::new_err("a bug in gigalife has broken this simulation")
            }
        })
    }

    /// Runs a `job` that only computes on the board.
    fn call<T: Send>(
        &self,
        py: Python<'_>,
        on_progress: OnProgress,
        job: impl FnOnce(&mut life::Simulation) -> gigalife::Result<T> + Send,
    ) -> PyResult<T> {
        let board = &mut *self.lock()?;
        self.monitor.computing_call(py, on_progress, || job(board))
    }

    /// Runs a `job` that writes a file.
    fn write(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut life::Simulation) -> gigalife::Result<()> + Send,
    ) -> PyResult<()> {
        let board = &mut *self.lock()?;
        self.monitor.long_call(py, None, || job(board))
    }
}

#[pymethods]
impl Simulation {
    /// `for_step` says that the user has called `step`, which has fewer arguments for a message to advise.
    #[new]
    fn open(
        py: Python<'_>,
        board: &Board,
        reading: BoardArguments,
        machine: MachineArguments,
        for_step: bool,
    ) -> PyResult<Self> {
        let input = reading.apply(board)?;
        let api = if for_step { Api::Step } else { Api::Simulation };
        let (resources, monitor) = machine.into_resources(api)?;
        let open = || life::Simulation::open(&input, &resources);
        let opened = match board.is_stream {
            true => monitor.long_call(py, None, open)?,
            false => monitor.computing_call(py, None, open)?,
        };
        Ok(Self::of(opened, monitor))
    }

    #[getter]
    fn rule(&self) -> String {
        self.rule.to_string()
    }

    #[getter]
    fn edges(&self) -> String {
        self.edges.to_string()
    }

    fn generation(&self) -> PyResult<u64> {
        Ok(self.lock()?.generation())
    }

    fn population(&self, py: Python<'_>) -> PyResult<u64> {
        self.call(py, None, life::Simulation::population)
    }

    fn bounds(&self, py: Python<'_>) -> PyResult<Option<RectTuple>> {
        Ok(self.call(py, None, life::Simulation::bounds)?.map(rect_tuple))
    }

    fn advance(&self, py: Python<'_>, generations: u64, on_progress: OnProgress) -> PyResult<()> {
        self.call(py, on_progress, |board| board.advance(generations))
    }

    /// Returns the generation, population, births and deaths of each row, one after another.
    fn record<'py>(
        &self,
        py: Python<'py>,
        generations: u64,
        every: Option<NonZeroU64>,
        on_progress: OnProgress,
    ) -> PyResult<Bound<'py, PyArray1<u64>>> {
        let most_rows = every.map_or(MOST_LOG_ROWS, |every| (generations / every).saturating_add(2));
        let mut rows = preallocated(most_rows, "rows of statistics", "raise every")?;
        let keep = |Statistics { generation, population, births, deaths, .. }| {
            rows.push([generation, population, births, deaths]);
        };
        self.call(py, on_progress, |board| board.record(generations, every_of(every), keep))?;
        Ok(rows.into_flattened().into_pyarray(py))
    }

    /// Returns `stable_from` and the period.
    fn settle(
        &self,
        py: Python<'_>,
        limit: Option<u64>,
        on_progress: OnProgress,
    ) -> PyResult<Option<(u64, u64)>> {
        let repeat = self.call(py, on_progress, |board| board.settle(limit))?;
        Ok(repeat.map(|repeat| (repeat.stable_from, repeat.period)))
    }

    fn census(&self, py: Python<'_>, on_progress: OnProgress) -> PyResult<Vec<(String, u64)>> {
        let census = self.call(py, on_progress, life::Simulation::census)?;
        Ok(census.kinds.into_iter().map(|kind| (kind.apgcode, kind.count)).collect())
    }

    fn objects(&self, py: Python<'_>, max_period: u64, on_progress: OnProgress) -> PyResult<Vec<KindRow>> {
        let census = self.call(py, on_progress, |board| board.census_up_to(max_period))?;
        let row = |ObjectKind { apgcode, name, period, count, first_at: (x, y), .. }| {
            (apgcode, name, period, count, x, y)
        };
        Ok(census.kinds.into_iter().map(row).collect())
    }

    /// Returns the cells that are alive in this one alone, those in the other alone, and the box around both.
    fn diff(&self, py: Python<'_>, other: &Self) -> PyResult<(u64, u64, Option<RectTuple>)> {
        if std::ptr::eq(self, other) {
            return Ok((0, 0, None));
        }
        let other = &mut *other.lock()?;
        let Difference { only_a, only_b, bounds, .. } = self.call(py, None, |board| board.diff(other))?;
        Ok((only_a, only_b, bounds.map(rect_tuple)))
    }

    fn animate(&self, py: Python<'_>, arguments: AnimateArguments, on_progress: OnProgress) -> PyResult<()> {
        let mut animate = Animate::new(arguments.generations, arguments.path);
        animate.every = every_of(arguments.every);
        animate.crop = arguments.crop.map(rect_of);
        animate.max_side = arguments.max_side.unwrap_or(animate.max_side);
        animate.fps = arguments.fps;
        let board = &mut *self.lock()?;
        self.monitor.long_call(py, on_progress, || board.animate(&animate))
    }

    /// The update rate, the noise and their seed, if it has chance.
    fn chance(&self) -> PyResult<Option<(f64, f64, u64)>> {
        Ok(self.lock()?.chance().map(|chance| (chance.update_rate, chance.noise, chance.noise_seed)))
    }

    /// Returns them row by row, and the number of columns and rows.
    fn densities<'py>(
        &self,
        py: Python<'py>,
        side: u64,
        crop: Option<RectTuple>,
    ) -> PyResult<(Bound<'py, PyArray1<f64>>, SizeTuple)> {
        let (densities, size) = self.call(py, None, |board| board.densities(side, crop.map(rect_of)))?;
        Ok((densities.into_pyarray(py), (size.width, size.height)))
    }

    fn rows<'py>(&self, py: Python<'py>, rect: RectTuple) -> PyResult<Bound<'py, PyArray1<u8>>> {
        Ok(self.call(py, None, |board| board.rows(rect_of(rect)))?.into_pyarray(py))
    }

    /// Returns the x and y of each, one after another.
    fn live_cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let mut places =
            preallocated(self.population(py)?, "live cells", "read a part with to_numpy(crop=...)")?;
        self.call(py, None, |board| board.for_each_live_cell(|x, y| places.push([x, y])))?;
        Ok(places.into_flattened().into_pyarray(py))
    }

    fn set_cells(&self, py: Python<'_>, places: PyReadonlyArray2<'_, i64>, alive: bool) -> PyResult<()> {
        let places = places.as_array();
        let cells = (0..places.nrows()).map(|row| (places[[row, 0]], places[[row, 1]], alive));
        self.call(py, None, |board| board.set_cells(cells))
    }

    fn set_rows(&self, py: Python<'_>, rect: RectTuple, rows: PyReadonlyArray1<'_, u8>) -> PyResult<()> {
        let rows = rows.as_slice()?;
        self.call(py, None, |board| board.set_rows(rect_of(rect), rows))
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        let mut board = self.call(py, None, life::Simulation::try_clone)?;
        let monitor = Arc::new(BufferedMonitor::new(Api::Simulation));
        board.set_monitor(Some(monitor.clone()));
        Ok(Self::of(board, monitor))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, to: Option<String>, level: Option<u32>) -> PyResult<()> {
        let format = parse_optional(to)?;
        self.write(py, |board| {
            board.set_compression_level(level);
            match format {
                Some(format) => board.save_as(path, format),
                None => board.save(path),
            }
        })
    }

    fn to_bytes(&self, py: Python<'_>, name: &str) -> PyResult<Vec<u8>> {
        self.call(py, None, |board| {
            board.set_compression_level(None);
            board.to_bytes(name)
        })
    }

    fn render(&self, py: Python<'_>, path: PathBuf, crop: Option<RectTuple>, max_side: u32) -> PyResult<()> {
        self.write(py, |board| board.render(path, crop.map(rect_of), max_side))
    }
}
