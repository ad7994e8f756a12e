//! Commands share groups of flags, and each lists only those that apply to it.

use clap::Arg;

/// Keeps the flags with these long names out of the help, the manual page and completions. They are still accepted.
pub fn hide_flags(names: &'static [&'static str]) -> impl FnMut(Arg) -> Arg {
    move |flag| if flag.get_long().is_some_and(|name| names.contains(&name)) { flag.hide(true) } else { flag }
}
