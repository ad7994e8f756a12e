//! What a call may use of the machine.

use std::{path::PathBuf, sync::Arc};

use gigalife::Resources;
use pyo3::prelude::*;

use crate::{call::BufferedMonitor, errors::parse_optional, wording::Api};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct MachineArguments {
    threads: Option<usize>,
    memory: Option<u64>,
    io: Option<String>,
    kernel: Option<String>,
    scratch: Option<PathBuf>,
}

impl MachineArguments {
    /// The resources of a job, and the monitor that it reports to.
    pub fn into_resources(self, api: Api) -> PyResult<(Resources, Arc<BufferedMonitor>)> {
        let monitor = Arc::new(BufferedMonitor::new(api));
        let mut resources = Resources::default();
        resources.threads = self.threads.unwrap_or(resources.threads);
        resources.memory_bytes = self.memory.unwrap_or(resources.memory_bytes);
        resources.io = parse_optional(self.io)?.unwrap_or_default();
        resources.kernel = parse_optional(self.kernel)?.unwrap_or_default();
        resources.scratch = self.scratch;
        resources.monitor = Some(monitor.clone());
        Ok((resources, monitor))
    }
}
