//! Stands between a job's inputs and all that it overwrites, replaces or removes.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{Error, Result, runtime::paths};

/// A guard keeps names, and looks at the files anew each time: the number of a file that is gone may be given to another.
#[derive(Clone, Default)]
pub(crate) struct Guard {
    inputs: Arc<[PathBuf]>,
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
    pub fn letting_replace(self, board: Option<&Path>, output: Option<&Path>) -> Self {
        let is_board =
            |output: &&Path| board.is_some_and(|board| paths::same_file(paths::of_input(board), output));
        Self { replaceable: output.filter(is_board).map(Path::to_owned), ..self }
    }

    /// Refuses if `path`, which is about to be overwritten or removed, leads to an input.
    pub fn spare(&self, path: &Path) -> Result<()> {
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
    pub fn spare_unless_replaceable(&self, path: &Path) -> Result<()> {
        if self.replaceable.as_deref() == Some(path) { Ok(()) } else { self.spare(path) }
    }
}
