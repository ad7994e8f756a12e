//! What a name stands for: a file, a device, a pipe or a standard stream.

use std::{
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

/// Whether `path` is `-`, which stands for standard input or output.
pub(crate) fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether writing to `path` writes to standard output.
pub(crate) fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

/// `path` with `suffix` after its whole name: `out.pbm.partial`.
pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Where `path` leads once symbolic links are followed, whether or not a file is there yet.
pub(crate) fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = std::fs::read_link(&path) else { break };
        path = folder_of(&path).join(target);
    }
    path
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether writing to `path` makes a regular file, as opposed to feeding a pipe or a device.
pub(crate) fn is_file_target(path: &Path) -> bool {
    // These name a descriptor. To replace the file behind one would cut it off from whoever opened it.
    let descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| path.starts_with(name));
    !descriptor && may_be_file(path)
}

/// Whether a regular file is at `path`, or nothing yet.
fn may_be_file(path: &Path) -> bool {
    !is_standard(path) && path.metadata().map_or(true, |found| found.is_file())
}

/// The folder that an output lands in, unless it is a pipe or a device.
pub(crate) fn folder_of_file(path: &Path) -> Option<PathBuf> {
    is_file_target(path).then(|| folder_of(&follow_links(path)).to_owned())
}

/// The name under which an input can be found on disk. Standard input may be a file that the shell has opened.
pub(crate) fn of_input(input: &Path) -> &Path {
    if is_standard(input) { Path::new("/dev/stdin") } else { input }
}

/// Whether two paths lead to the same regular file by any kind of link, or would once it is written.
pub(crate) fn same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| {
        let found = path.metadata().ok().filter(|found| found.is_file() && !is_standard(path))?;
        Some((found.dev(), found.ino()))
    };
    same_name(one, other) || identity(one).is_some_and(|one| Some(one) == identity(other))
}

/// Whether two paths lead to the same entry of a folder, so that replacing one replaces the other. Hard links do not.
pub(crate) fn same_name(one: &Path, other: &Path) -> bool {
    let whole = |path: &Path| {
        let path = follow_links(path);
        Some(folder_of(&path).canonicalize().ok()?.join(path.file_name()?))
    };
    may_be_file(one) && may_be_file(other) && whole(one).is_some_and(|one| Some(one) == whole(other))
}

/// Fails if more than one of the `inputs` is `-`.
pub(crate) fn check_one_stdin<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> crate::Result<()> {
    match inputs.into_iter().filter(|input| is_standard(input)).count() {
        0 | 1 => Ok(()),
        _ => Err(crate::Error::options("stdin can be read only once, and - is named more often")),
    }
}
