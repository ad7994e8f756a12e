//! `gigalife convert`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::Rect;

use crate::{
    board::{self, CommonFlags, InputFlags, WriteFlags},
    console::Console,
    help::hiding,
    signals,
};

const EXAMPLES: &str = "Examples:
  gigalife convert board.pbm board.npy
  gigalife convert huge.pbm corner.rle --crop 0,0,2000x2000
  gigalife convert gun.rle gun.pbm --size 1000x1000 --edges torus
  gigalife convert --pattern acorn acorn.rle";

/// Change a board's format, or cut out a part
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_missing_positional = true)]
#[command(mut_args = hiding(&["kernel"]))]
pub struct Flags {
    #[command(flatten)]
    input: InputFlags,

    /// The file to write, or - for stdout
    #[arg(value_name = "OUT")]
    output: PathBuf,

    /// Take only this part
    #[arg(long, value_name = "X,Y,WxH", value_parser = board::rect, allow_hyphen_values = true)]
    crop: Option<Rect>,

    #[command(flatten)]
    write: WriteFlags,

    #[command(flatten)]
    common: CommonFlags,
}

impl Flags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        signals::end_if_blocked_on(self.input.input.iter().chain([&self.output]));
        let mut input = self.input.board();
        input.crop = self.crop;
        self.write.write(input, self.output, self.common, console)
    }
}
