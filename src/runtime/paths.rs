//! What a name stands for: a file, a device, a pipe or a standard stream.

use std::path::{Path, PathBuf};

use crate::runtime::platform;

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
    if platform::is_device_name(&path) {
        return path;
    }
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
    // To replace the file behind a descriptor would cut it off from whoever opened it.
    !platform::is_descriptor_name(path) && !is_stream(path)
}

/// Whether `path` is `-`, or something is there that is no regular file, such as a pipe or a device. A job may have to wait
/// for such an input or output. This call never opens it.
///
/// ```
/// assert!(gigalife::is_stream("-".as_ref()) && !gigalife::is_stream("Cargo.toml".as_ref()));
/// ```
pub fn is_stream(path: &Path) -> bool {
    is_standard(path) || platform::is_device_name(path) || path.metadata().is_ok_and(|found| !found.is_file())
}

/// The size of a regular file, which can be opened more than once.
pub(crate) fn file_bytes(path: &Path) -> Option<u64> {
    if is_standard(path) || platform::is_device_name(path) {
        return None;
    }
    path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len())
}

/// Whether `path` leads to a folder.
pub(crate) fn is_folder(path: &Path) -> bool {
    !is_standard(path) && !platform::is_device_name(path) && path.is_dir()
}

/// The folder that an output lands in, unless it is a pipe or a device.
pub(crate) fn folder_of_file(path: &Path) -> Option<PathBuf> {
    is_file_target(path).then(|| folder_of(&follow_links(path)).to_owned())
}

/// The name under which an input can be found on disk. Standard input may be a file that the shell has opened.
pub(crate) fn of_input(input: &Path) -> &Path {
    if is_standard(input) { Path::new(platform::STDIN) } else { input }
}

/// Whether two paths lead to the same regular file by any kind of link, or would once it is written.
pub(crate) fn same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| platform::file_id_at(path).filter(|_| !is_standard(path));
    same_name(one, other) || identity(one).is_some_and(|one| Some(one) == identity(other))
}

/// Whether two paths lead to the same entry of a folder, so that replacing one replaces the other. Hard links do not.
pub(crate) fn same_name(one: &Path, other: &Path) -> bool {
    let key = |path: &Path| {
        let path = follow_links(path);
        platform::entry_key(&path, folder_of(&path))
    };
    // Keys may ignore letter case where a folder does not.
    let is_one_file = || platform::file_id_at(one) == platform::file_id_at(other);
    !is_stream(one)
        && !is_stream(other)
        && key(one).is_some_and(|one| Some(one) == key(other))
        && is_one_file()
}

/// Fails if more than one of the `inputs` is `-`.
pub(crate) fn check_one_stdin<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> crate::Result<()> {
    match inputs.into_iter().filter(|input| is_standard(input)).count() {
        0 | 1 => Ok(()),
        _ => Err(crate::Error::options("stdin can be read only once, and - is named more often")),
    }
}
