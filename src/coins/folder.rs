//! The files that a job's inputs stand for. A folder is a data set in parts, as Spark and Hive write one.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use walkdir::{DirEntry, WalkDir};

use super::Solve;
use crate::{Error, Result, paths};

/// What Hive writes for a null.
const NULL_PART: &str = "__HIVE_DEFAULT_PARTITION__";

pub(super) struct InputFile {
    pub path: PathBuf,
    /// Only a file that was found in a folder has any.
    pub path_columns: Vec<PathColumn>,
}

/// A part of a path such as `year=2024`: a column that holds no coins, with one value for the whole file.
pub(super) struct PathColumn {
    pub name: String,
    pub value: Option<Vec<u8>>,
}

pub(super) fn files_of(job: &Solve) -> Result<Vec<InputFile>> {
    let mut files = vec![];
    for path in &job.inputs {
        if paths::is_standard(path) || !path.is_dir() {
            files.push(InputFile { path: path.clone(), path_columns: vec![] });
            continue;
        }
        let below = files_below(path)?;
        if below.is_empty() {
            let message =
                format!("{} is a folder with no files, but for names that start with _ or .", path.display());
            return Err(Error::input(message));
        } else if below.iter().any(|file| paths::same_name(file, &job.output)) {
            return Err(Error::options(format!(
                "{} is among the files of the input {}; remove it, or write the results outside that folder",
                job.output.display(),
                path.display()
            )));
        }
        files.extend(below.into_iter().map(|path| InputFile { path_columns: path_columns(&path), path }));
    }
    Ok(files)
}

fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_data = |entry: &DirEntry| {
        entry.depth() == 0 || !matches!(entry.file_name().as_encoded_bytes(), [b'_' | b'.', ..])
    };
    let mut files = vec![];
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_data)
    {
        let entry = entry.map_err(|cause| Error::io("read", folder.display(), cause.into()))?;
        if !entry.file_type().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// The innermost folder comes first, so that it wins over another of the same name.
fn path_columns(file: &Path) -> Vec<PathColumn> {
    let column = |folder: &Path| {
        let (name, value) = folder.file_name()?.to_str()?.split_once('=')?;
        let value = (value != NULL_PART).then(|| percent_decode_str(value).collect());
        Some(PathColumn { name: percent_decode_str(name).decode_utf8_lossy().into_owned(), value })
    };
    file.ancestors().skip(1).filter_map(column).collect()
}
