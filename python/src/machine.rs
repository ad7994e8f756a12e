//! What a call may use of the machine.

use std::{path::PathBuf, sync::Arc};

use gigalife::Resources;
use pyo3::prelude::*;

use crate::{call::Mailbox, errors::parse_some};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Machine {
    threads: Option<usize>,
    /// Without `threads`, no more are started than this.
    useful_threads: Option<usize>,
    memory: Option<u64>,
    io: Option<String>,
    kernel: Option<String>,
    scratch: Option<PathBuf>,
}

impl Machine {
    /// The resources of a job, and the mailbox that it reports to.
    pub fn lend(self, py: Python<'_>) -> PyResult<(Resources, Arc<Mailbox>)> {
        let mailbox = Arc::new(Mailbox::default());
        let mut resources = Resources::default();
        let usual_threads = resources.threads.min(self.useful_threads.unwrap_or(usize::MAX));
        resources.threads = self.threads.unwrap_or(usual_threads);
        resources.memory_bytes = self.memory.unwrap_or(resources.memory_bytes);
        resources.io = parse_some(py, self.io)?.unwrap_or_default();
        resources.kernel = parse_some(py, self.kernel)?.unwrap_or_default();
        resources.scratch = self.scratch;
        resources.monitor = Some(mailbox.clone());
        Ok((resources, mailbox))
    }
}
