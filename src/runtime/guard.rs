//! Keeps a job from overwriting, replacing or removing its own inputs.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{Error, Result, runtime::paths};

/// The paths of a job's inputs. Each check looks their files up again, since the inode number of a deleted file may be reused.
#[derive(Clone, Default)]
pub(crate) struct Guard {
    inputs: Arc<[PathBuf]>,
    /// The one output that may be an input too.
    replaceable: Option<PathBuf>,
}

impl Guard {
    pub fn of<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        Self {
            inputs: inputs.into_iter().map(|input| paths::of_input(input).to_owned()).collect(),
            replaceable: None,
        }
    }

    /// The same, but a finished board may replace the board file that it came from.
    pub fn allow_replacing(self, board: Option<&Path>, output: Option<&Path>) -> Self {
        let is_board =
            |output: &&Path| board.is_some_and(|board| paths::same_file(paths::of_input(board), output));
        Self { replaceable: output.filter(is_board).map(Path::to_owned), ..self }
    }

    /// Refuses if `path`, which is about to be overwritten or removed, leads to an input.
    pub fn check_not_input(&self, path: &Path) -> Result<()> {
        match self.inputs.iter().find(|input| paths::same_file(input, path)) {
            Some(input) => Err(Error::options(format!(
                "the job would write over {}, which is the same file as its input {}; rename one of them",
                path.display(),
                input.display()
            ))),
            None => Ok(()),
        }
    }

    /// The same for a file that is about to be replaced whole.
    pub fn check_replaceable(&self, path: &Path) -> Result<()> {
        if self.replaceable.as_deref() == Some(path) { Ok(()) } else { self.check_not_input(path) }
    }
}
