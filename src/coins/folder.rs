//! The files that a job's inputs stand for. A folder is a data set in parts, as Spark and Hive write one.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use percent_encoding::percent_decode_str;
use walkdir::{DirEntry, WalkDir};

use super::{Solve, read::CoinNames};
use crate::{Error, Result, runtime::paths};

/// What Hive writes for a null.
const NULL_PART: &str = "__HIVE_DEFAULT_PARTITION__";
/// The folders in which tables keep the log that says which of their files count. Iceberg's has a common name.
const LOGS: [(&str, &str); 3] = [
    ("_delta_log", "a Delta table"),
    (".hoodie", "a Hudi table"),
    ("_spark_metadata", "the output of a Spark stream"),
];

#[derive(Clone)]
pub(super) struct InputFile {
    pub path: PathBuf,
    /// Only a file that was found in a folder has any.
    pub path_columns: Vec<PathColumn>,
    /// The folder that it was found in.
    pub folder: Option<Arc<Folder>>,
}

/// A part of a path such as `year=2024`: a column that holds no coins, with one value for the whole file.
#[derive(Clone)]
pub(super) struct PathColumn {
    pub name: String,
    pub value: Option<Vec<u8>>,
}

pub(super) struct Folder {
    /// Each is as if it stood alone.
    pub files: Vec<InputFile>,
    /// The coin columns of its first file that is not empty, once that has been opened.
    pub coin_names: OnceLock<Option<CoinNames>>,
}

pub(super) fn files_of(job: &Solve) -> Result<Vec<InputFile>> {
    let mut files = vec![];
    for path in &job.inputs {
        if !paths::is_folder(path) {
            files.push(InputFile { path: path.clone(), path_columns: vec![], folder: None });
            continue;
        }
        let below = files_below(path)?;
        if below.is_empty() {
            let message =
                format!("{} is a folder with no files, but for names that start with _ or .", path.display());
            return Err(Error::input(message));
        } else if below.iter().any(|file| paths::same_name(&file.path, &job.output)) {
            return Err(Error::options(format!(
                "{} is among the files of the input {}; remove it, or write the results outside that folder",
                job.output.display(),
                path.display()
            )));
        }
        let folder = Arc::new(Folder { files: below.clone(), coin_names: OnceLock::new() });
        files.extend(below.into_iter().map(|file| InputFile { folder: Some(folder.clone()), ..file }));
    }
    Ok(files)
}

fn files_below(folder: &Path) -> Result<Vec<InputFile>> {
    // A partition of a table, or its folder of data, holds deleted rows as the whole does.
    let whole_path = folder
        .canonicalize()
        .or_else(|_| std::path::absolute(folder))
        .map_err(|cause| Error::io("read", folder.display(), cause))?;
    let is_inner = |folder: &&Path| partition(folder).is_some() || folder.ends_with("data");
    whole_path.ancestors().take_while(is_inner).filter_map(Path::parent).try_for_each(refuse_logged_table)?;

    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_key(|entry| natural_key(entry.file_name().as_encoded_bytes()));
    let mut files = vec![];
    for entry in walk.into_iter().filter_entry(is_data) {
        let entry = entry.map_err(|cause| Error::io("read", folder.display(), cause.into()))?;
        if entry.file_type().is_dir() {
            refuse_logged_table(entry.path())?;
            continue;
        }
        // The innermost folder comes first, so that it wins over another of the same name.
        let path_columns =
            entry.path().ancestors().take(entry.depth()).skip(1).filter_map(partition).collect();
        files.push(InputFile { path: entry.into_path(), path_columns, folder: None });
    }
    Ok(files)
}

/// This is Spark's rule. Hadoop calls a file `._COPYING_` until it is whole.
fn is_data(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    let is_marker = name.starts_with(b"_") && !name.contains(&b'=');
    entry.depth() == 0 || !(is_marker || name.starts_with(b".") || name.ends_with(b"._COPYING_"))
}

/// A key that sorts `part.2` before `part.10`: each number has its length before it. The name itself breaks ties.
pub(super) fn natural_key(name: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let mut key = vec![];
    for mut run in name.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            run = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            key.push(b'0');
            key.extend(run.len().to_be_bytes());
        }
        key.extend(run);
    }
    (key, name.to_vec())
}

fn partition(folder: &Path) -> Option<PathColumn> {
    let (name, value) = folder.file_name()?.to_str()?.split_once('=')?;
    let value = (value != NULL_PART).then(|| percent_decode_str(value).collect());
    Some(PathColumn { name: percent_decode_str(name).decode_utf8_lossy().into_owned(), value })
}

/// Refuses a folder of whose files only those count that a log lists.
fn refuse_logged_table(folder: &Path) -> Result<()> {
    let mut metadata = folder.join("metadata").read_dir().into_iter().flatten().flatten();
    let is_iceberg = metadata.any(|file| file.file_name().to_string_lossy().contains(".metadata.json"));
    let logged = LOGS.into_iter().find(|(log, _)| folder.join(log).is_dir()).map(|(_, table)| table);
    let Some(table) = logged.or(is_iceberg.then_some("an Iceberg table")) else { return Ok(()) };
    Err(Error::input(format!(
        "{} is {table}, whose files may keep rows that are deleted or were never committed; read it with its own \
         library, and save its rows as plain Parquet",
        folder.display()
    )))
}

#[test]
fn names_sort_by_their_numbers() {
    let names =
        ["0", "00", "1.csv", "a", "day=9", "day=10", "part.02", "part.2", "part.2.x", "part.10", "part.a"];
    assert!(names.is_sorted_by_key(|name| natural_key(name.as_ref())));
}
