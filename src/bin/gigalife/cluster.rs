//! `--mpi`.

use std::sync::Arc;

use gigalife::Resources;

use crate::console::Console;

#[derive(clap::Args)]
pub struct ClusterFlags {
    /// Share the job among the ranks that mpirun or srun has started (needs a build with the mpi feature)
    #[arg(long)]
    mpi: bool,
}

#[cfg(feature = "mpi")]
static CLUSTER: std::sync::Mutex<Option<gigalife::Cluster>> = std::sync::Mutex::new(None);

impl ClusterFlags {
    /// Makes the job a shared one if that is asked for, and says whether it is.
    #[cfg(feature = "mpi")]
    pub fn join(&self, resources: &mut Resources, console: &Arc<Console>) -> anyhow::Result<bool> {
        if self.mpi {
            let cluster = gigalife::Cluster::join()?;
            cluster.share(resources);
            if cluster.rank() != 0 {
                console.mute();
            }
            *CLUSTER.lock().expect("nothing panics under this lock") = Some(cluster);
            // Unwinding would wait for the other ranks. Dying at once has the launcher end them.
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                report(panic);
                std::process::abort();
            }));
        }
        Ok(self.mpi)
    }

    #[cfg(not(feature = "mpi"))]
    pub fn join(&self, _resources: &mut Resources, _console: &Arc<Console>) -> anyhow::Result<bool> {
        const ADVICE: &str = "this gigalife was built without MPI, so it cannot use --mpi; install an MPI library \
                              and its headers, then build again with `cargo install --locked --path . --features mpi`";
        if self.mpi { Err(crate::BadFlags(ADVICE).into()) } else { Ok(false) }
    }
}

/// Ends MPI, once all is printed: the launcher kills every rank as soon as one exits with a failure.
pub fn leave() {
    #[cfg(feature = "mpi")]
    drop(CLUSTER.lock().map(|mut cluster| cluster.take()));
}
