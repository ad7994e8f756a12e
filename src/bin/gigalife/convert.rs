//! `gigalife convert`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{BoardInput, Rect};

use crate::{
    BadFlags,
    board::{self, CommonFlags, TypedFlags, WriteFlags},
    console::Console,
    help::hide_flags,
    signals,
};

const EXAMPLES: &str = "Examples:
  gigalife convert board.pbm board.npy
  gigalife convert huge.pbm corner.rle --crop 0,0,2000x2000
  gigalife convert gun.rle gun.pbm --size 1000x1000 --edges torus
  gigalife convert --pattern acorn acorn.rle";

const USAGE: &str = "gigalife convert [OPTIONS] <IN> <OUT>
       gigalife convert [OPTIONS] <--pattern <TEXT>|--soup <ROOT:I>> <OUT>";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = USAGE)]
#[command(mut_args = hide_flags(&["kernel"]))]
pub struct ConvertFlags {
    /// The board, or - for stdin; left out with --pattern or --soup
    #[arg(value_name = "IN")]
    first_path: Option<PathBuf>,

    /// The file to write, or - for stdout
    #[arg(value_name = "OUT")]
    second_path: Option<PathBuf>,

    #[command(flatten)]
    typed_flags: TypedFlags,

    /// Take only this part
    #[arg(long, value_name = "X,Y,WxH", value_parser = board::rect, allow_hyphen_values = true)]
    crop: Option<Rect>,

    #[command(flatten)]
    write: WriteFlags,

    #[command(flatten)]
    common: CommonFlags,
}

impl ConvertFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        signals::end_if_blocked_on(self.first_path.iter().chain(&self.second_path));
        // clap can leave out a first path only if no flag stands between the two.
        let (mut input, output) = match (self.typed_flags.board(), self.first_path, self.second_path) {
            (None, Some(input), Some(output)) => (BoardInput::file(input), output),
            (Some(pattern), Some(output), None) => (pattern, output),
            (None, ..) => {
                anyhow::bail!(BadFlags("convert needs two names, IN and OUT; - is stdin or stdout"))
            }
            (Some(_), ..) => anyhow::bail!(BadFlags("with --pattern or --soup, convert needs one name, OUT")),
        };
        input.crop = self.crop;
        self.write.write(input, output, self.common, console)
    }
}
