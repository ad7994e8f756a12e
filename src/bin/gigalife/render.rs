//! `gigalife render`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{self, Blocks, Rect, Render};

use crate::{
    board::{self, CommonFlags, InputFlags},
    console::Console,
    help::hide_flags,
    signals,
    summary::StandardStream,
    values,
};

const EXAMPLES: &str = "Examples:
  gigalife render gun.rle
  gigalife render board.pbm -o board.png
  gigalife render huge.pbm -o detail.png --crop 50000,50000,400x300 --max-side 1200
  gigalife render huge.pbm --block 64 -o counts.npy";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args = hide_flags(&["kernel"]))]
pub struct RenderFlags {
    #[command(flatten)]
    source: InputFlags,

    /// The PNG to write, with --block the .npy file, or - for stdout [default: draw in the terminal]
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,

    /// Show only this part
    #[arg(long, value_name = "X,Y,WxH", value_parser = board::rect, allow_hyphen_values = true)]
    crop: Option<Rect>,

    /// The most pixels a side, or in the terminal characters [default: 2048, or the terminal's size]
    #[arg(long, value_name = "N", value_parser = values::positive::<u32>)]
    max_side: Option<u32>,

    /// Write the live cells in each square of NxN, as a NumPy array
    #[arg(long, value_name = "N", value_parser = values::positive::<u64>, requires = "output", conflicts_with = "max_side")]
    block: Option<u64>,

    #[command(flatten)]
    common: CommonFlags,
}

impl RenderFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        signals::end_if_blocked_on(self.output.iter().chain(&self.source.input));
        let resources = self.common.machine.resources(console);
        let mut input = self.common.board.apply(self.source.board());
        input.crop = self.crop;
        if let Some(output) = self.output {
            if let Some(side) = self.block {
                return Ok(life::count_blocks(&Blocks::new(input, output, side), &resources)?);
            }
            let mut render = Render::new(input, output);
            render.max_side = self.max_side.unwrap_or(render.max_side);
            return Ok(life::render(&render, &resources)?);
        }
        let (columns, lines) = crate::console::terminal_size();
        let most = self.max_side.and_then(|side| side.try_into().ok()).unwrap_or(u16::MAX);
        // The last line is left to the prompt.
        let sketch = life::sketch(&input, columns.min(most), (lines - 1).min(most), &resources)?;
        console.clear();
        Ok(StandardStream::Stdout.print(&sketch)?)
    }
}
