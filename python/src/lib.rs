//! `gigalife._native`, a thin layer on the library. The package's Python code checks the arguments, and shapes the
//! results. `_native.pyi` describes what it finds here.

mod arrays;
mod board;
mod call;
mod coins;
mod errors;
mod identify;
mod machine;
mod run;
mod search;
mod simulation;
mod sweep;
mod wording;

#[pyo3::pymodule]
mod _native {
    use gigalife::{
        IoMode, Kernel,
        life::{Algorithm, Edges, Format, Symmetry},
        units,
    };
    use pyo3::{exceptions::PyValueError, prelude::*};

    #[pymodule_export]
    use crate::{
        arrays::unpack,
        board::Board,
        coins::{Labels, coin_columns, play_arrow, play_lists, play_matrix, random_coins},
        identify::identify,
        run::run,
        search::search,
        simulation::Simulation,
        sweep::sweep,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }

    /// The names that each argument takes, where it takes one of a few.
    #[pyfunction]
    fn choices() -> [(&'static str, &'static [&'static str]); 7] {
        [
            ("algorithm", Algorithm::NAMES),
            ("edges", Edges::NAMES),
            ("from_", Format::NAMES),
            ("io", IoMode::NAMES),
            ("kernel", Kernel::NAMES),
            ("symmetry", Symmetry::NAMES),
            ("to", Format::NAMES),
        ]
    }

    #[pyfunction]
    fn parse_bytes(text: &str) -> PyResult<u64> {
        units::parse_bytes(text).map_err(|error| PyValueError::new_err(error.to_string()))
    }

    #[pyfunction]
    fn parse_seconds(text: &str) -> PyResult<f64> {
        let time = units::parse_duration(text).map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(time.as_secs_f64())
    }
}
