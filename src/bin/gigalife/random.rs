//! `gigalife random`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::Size;

use crate::{
    board::{self, CommonFlags, SoupFlags, WriteFlags},
    console::Console,
    help::hide_flags,
};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gigalife random 32768x32768 --seed 7 -o soup.pbm")]
#[command(mut_args = hide_flags(&["from", "size", "at", "alive", "ignore-checksum", "io", "kernel"]))]
#[command(mut_arg("edges", |flag| flag.help("What lies beyond the board [default: torus]")))]
pub struct RandomFlags {
    /// The size of the soup
    #[arg(value_name = "WxH", value_parser = board::size)]
    soup: Size,

    /// The file to write, or - for stdout
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    #[command(flatten)]
    soup_flags: SoupFlags,

    #[command(flatten)]
    write: WriteFlags,

    #[command(flatten)]
    common: CommonFlags,
}

impl RandomFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        crate::signals::end_if_blocked_on([&self.output]);
        self.write.write(self.soup_flags.soup(self.soup), self.output, self.common, console)
    }
}
