//! The viewer's calls that differ between systems.

use std::{env, fs::Metadata, process::Command};

/// The program that hands an address to the desktop's browser. Without a desktop there is none, since `xdg-open` would
/// take over the terminal.
pub fn desktop_opener() -> Option<&'static str> {
    let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
    match env::consts::OS {
        "macos" => Some("open"),
        "windows" => Some("explorer"),
        _ => ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(is_set).then_some("xdg-open"),
    }
}

/// Puts a program in a group of its own, so that it outlives the Ctrl-C that stops this one.
pub fn detach(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
    }
}

/// A number that tells a file from one that has replaced it within a tick of the file system's clock.
#[cfg(unix)]
pub fn file_number(metadata: &Metadata) -> Option<u64> {
    Some(std::os::unix::fs::MetadataExt::ino(metadata))
}

#[cfg(not(unix))]
pub fn file_number(_: &Metadata) -> Option<u64> {
    None
}
