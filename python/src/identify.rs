//! [`life::identify`].

use gigalife::life::{self, IdentifyJob};
use pyo3::prelude::*;

use crate::{
    board::{Board, BoardArguments},
    machine::MachineArguments,
    wording::Api,
};

/// The keys are those of `gigalife identify --json`.
#[derive(IntoPyObject)]
pub struct IdentityDict {
    kind: String,
    from: Option<u64>,
    period: Option<u64>,
    dx: Option<i64>,
    dy: Option<i64>,
    speed: Option<String>,
    min_population: Option<u64>,
    max_population: Option<u64>,
    heat: Option<f64>,
    volatility: Option<f64>,
    growth: Option<f64>,
    apgcode: Option<String>,
    name: Option<&'static str>,
}

#[pyfunction]
pub fn identify(
    py: Python<'_>,
    board: &Board,
    reading: BoardArguments,
    max_period: Option<u64>,
    machine: MachineArguments,
) -> PyResult<IdentityDict> {
    let mut job = IdentifyJob::new(reading.apply(board)?);
    job.max_period = max_period.unwrap_or(job.max_period);
    let (resources, monitor) = machine.into_resources(Api::Simulation)?;
    let identify = || life::identify(&job, &resources);
    let identity = match board.is_stream {
        true => monitor.long_call(py, None, identify)?,
        false => monitor.computing_call(py, None, identify)?,
    };
    Ok(IdentityDict {
        kind: identity.kind.to_string(),
        from: identity.from,
        period: identity.period,
        dx: identity.dx,
        dy: identity.dy,
        speed: identity.speed,
        min_population: identity.min_population,
        max_population: identity.max_population,
        heat: identity.heat,
        volatility: identity.volatility,
        growth: identity.growth,
        apgcode: identity.apgcode,
        name: identity.name,
    })
}
