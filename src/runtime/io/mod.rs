//! Files and pipes: what boards and coins share, and nothing about either.

mod blocking;
mod compression;
mod file;
mod growing;
mod growing_rows;
mod input;
mod memory_file;
pub(crate) mod npy;
mod output;
mod partial;
mod text;
mod write_back;

use std::path::Path;

pub use blocking::BlockingWriter;
pub(crate) use file::{DiskFile, DiskSpace};
pub(crate) use growing::GrowingFile;
pub(crate) use growing_rows::{GrowingRows, RowEnd};
pub(crate) use input::Input;
pub(crate) use memory_file::MemoryFile;
pub(crate) use output::{Appender, Output};
pub(crate) use partial::{clear_partial, locked_error, partial_path};

use crate::{
    Error, Message, Result, Setting,
    runtime::{context::Context, message::message, paths},
};

/// Whether an output of this name is compressed.
pub(crate) fn is_compressed_name(path: &Path) -> bool {
    compression::Compression::of_name(path).is_some()
}

/// Warns if a level of compression is given, and none of the job's `outputs` is compressed.
pub(crate) fn warn_of_unused_level<'a>(outputs: impl IntoIterator<Item = Option<&'a Path>>, cx: &Context) {
    if cx.compression_level.is_some() && !outputs.into_iter().flatten().any(is_compressed_name) {
        cx.warn(message!(Setting::Level, " changes nothing, since no output's name ends in .gz or .zst"));
    }
}

/// The extension that names a file's format: in lower case, and from under any `.gz` or `.zst`.
pub(crate) fn format_extension(path: &Path) -> Option<String> {
    let name = if is_compressed_name(path) { Path::new(path.file_stem()?) } else { path };
    Some(name.extension()?.to_str()?.to_ascii_lowercase())
}

/// Removes a file, if it is there and is no input.
pub(crate) fn remove(path: &Path, cx: &Context) -> Result<()> {
    cx.guard.check_not_input(path)?;
    match cx.storage.remove(path) {
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
            Err(Error::io("remove", path.display(), cause))
        }
        _ => Ok(()),
    }
}

/// Removes a file, if it is there, so that no power cut brings it back.
pub(crate) fn remove_and_sync(path: &Path, cx: &Context) -> Result<()> {
    if path.exists() {
        remove(path, cx)?;
        sync_folder_of(path, cx)?;
    }
    Ok(())
}

/// Syncs the folder of `path`, so that its creation, renaming or removal survives a power cut.
pub(crate) fn sync_folder_of(path: &Path, cx: &Context) -> Result<()> {
    cx.storage.sync_folder(paths::folder_of(path)).map_err(|cause| Error::io("write", path.display(), cause))
}

/// Warns if the name of a file that `what` writes as CSV promises another format.
pub(crate) fn warn_unless_csv(path: &Path, what: impl Into<Message>, cx: &Context) {
    let is_other_format =
        |kind: &String| ["parquet", "json", "jsonl", "ndjson", "npy", "xlsx"].contains(&&**kind);
    if let Some(kind) = format_extension(path).filter(is_other_format) {
        cx.warn(message!(
            what,
            " always writes CSV, so ",
            path.display(),
            " will not be what .{kind} stands for"
        ));
    }
}
