//! `gigalife convert`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{self, BoardInput, Format, Goal, Job, Rect};

use crate::{
    board::{self, BoardFlags},
    console::Console,
    machine::MachineFlags,
    signals,
    summary::{Report, is_stdout},
    values,
};

const EXAMPLES: &str = "Examples:
  gigalife convert board.pbm board.npy
  gigalife convert huge.pbm corner.rle --crop 0,0,2000x2000
  gigalife convert gun.rle gun.pbm --size 1000x1000 --edges torus";

/// Change a board's format, or cut out a part
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// The board, or - for stdin
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// The file to write, or - for stdout
    #[arg(value_name = "OUT")]
    output: PathBuf,

    /// Take only this part
    #[arg(long, value_name = "X,Y,WxH", value_parser = board::rect, allow_hyphen_values = true)]
    crop: Option<Rect>,

    #[command(flatten)]
    write: WriteFlags,
}

/// The flags of a command that writes a board without advancing it.
#[derive(clap::Args)]
pub struct WriteFlags {
    /// The output's format [default: by its extension; for stdout, the input's]
    #[arg(long, value_name = "FORMAT", value_parser = values::one_of::<Format>(Format::NAMES))]
    to: Option<Format>,

    /// Print the board's summary as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    board: BoardFlags,

    #[command(flatten)]
    machine: MachineFlags,
}

impl WriteFlags {
    pub fn write(self, input: BoardInput, output: PathBuf, console: &Arc<Console>) -> anyhow::Result<()> {
        let (stdout_is_taken, mut job) = (is_stdout(&output), Job::new(self.board.apply(input)));
        (job.goal, job.output, job.to) = (Some(Goal::Generations(0)), Some(output), self.to);
        let summary = life::run(&job, &self.machine.resources(console))?;
        console.clear();
        if self.json {
            Report { summary: &summary, time: None, looked_for_period: false }
                .print(true, stdout_is_taken)?;
        }
        Ok(())
    }
}

impl Flags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        signals::end_if_blocked_on([&self.input, &self.output]);
        let mut input = BoardInput::file(self.input);
        input.crop = self.crop;
        self.write.write(input, self.output, console)
    }
}
