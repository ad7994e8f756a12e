//! `gigalife paste`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{self, BoardInput, Format, Paste, PasteMode};

use crate::{
    board::{self, PatternFlag, ReadingFlags},
    console::Console,
    help::hide_flags,
    machine::MachineFlags,
    signals, values,
};

const EXAMPLES: &str = "Examples:
  gigalife paste ash.pbm gun.rle --at 1000,2000 -o armed.pbm
  gigalife paste soup.pbm --pattern o --at 512,512 --mode xor -o disturbed.pbm
  gigalife paste empty.pbm unit.rle --at 0,0 --tile -o agar.pbm";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args = hide_flags(&["kernel"]))]
pub struct PasteFlags {
    /// The board, or - for stdin; the flags under "Board" are for this one
    board: PathBuf,

    /// The board to put on it
    #[arg(value_name = "PATTERN", required_unless_present = "typed")]
    input: Option<PathBuf>,

    #[command(flatten)]
    pattern_flag: PatternFlag,

    /// The column and row that the pattern's (0, 0) goes to
    #[arg(long, value_name = "X,Y", value_parser = board::point, allow_hyphen_values = true)]
    at: (i64, i64),

    /// Add the pattern's live cells (or), flip the board's with them (xor), or replace its whole box (copy)
    #[arg(long, default_value = "or", value_parser = values::one_of::<PasteMode>(PasteMode::NAMES))]
    mode: PasteMode,

    /// Repeat the pattern rightward and downward, to the edges
    #[arg(long)]
    tile: bool,

    /// Write the result to this file, or - for stdout
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// The output's format [default: by its extension; for stdout, the board's]
    #[arg(long, value_name = "FORMAT", value_parser = values::one_of::<Format>(Format::NAMES))]
    to: Option<Format>,

    #[command(flatten)]
    reading: ReadingFlags,

    #[command(flatten)]
    machine: MachineFlags,
}

impl PasteFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        signals::end_if_blocked_on([&self.board, &self.output].into_iter().chain(&self.input));
        let board = self.reading.apply(BoardInput::file(self.board));
        let mut job = Paste::new(board, self.pattern_flag.or_file(self.input), self.at, self.output);
        job.mode = self.mode;
        job.tile = self.tile;
        job.to = self.to;
        Ok(life::paste(&job, &self.machine.resources(console))?)
    }
}
