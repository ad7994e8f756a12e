//! `gigalife run`.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use gigalife::{
    life::{self, Algorithm, Every, Goal, Job, Rect, Size},
    units::parse_duration,
};

use crate::{
    BadFlags,
    board::{self, BoardFlags, PatternFlag, SoupFlags, WriteFlags},
    cluster::ClusterFlags,
    console::Console,
    machine::MachineFlags,
    signals,
    summary::{BoardReport, StandardStream},
    values::{self, number, positive},
};

const EXAMPLES: &str = "Examples:
  gigalife run --random 20000x20000 -g 1000 --stats soup.csv
  gigalife run board.pbm -g 1000 -o next.pbm
  gigalife run --pattern acorn --until-settled --census ash.csv
  gigalife run --random 4096 -g 1000 --update-rate 0.9 --noise 1e-4
  gigalife run board.pbm --in-place --until 1e6
  gigalife run board.pbm --until 1e6 -o end.pbm --checkpoint-every 10m --resume
  echo '[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]' | gigalife run - -o -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct RunFlags {
    /// The board, or - for stdin
    #[arg(required_unless_present_any = ["soup", "typed"], conflicts_with_all = ["soup", "seed", "density"])]
    input: Option<PathBuf>,

    #[command(flatten)]
    pattern_flag: PatternFlag,

    /// Start from a soup of this size instead; one number is a square
    #[arg(id = "soup", long = "random", value_name = "WxH", value_parser = board::size, conflicts_with_all = ["typed", "symmetry"])]
    random: Option<Size>,

    #[command(flatten)]
    soup_flags: SoupFlags,

    /// Advance this many generations [default: 1]
    #[arg(short, long, value_name = "N", value_parser = number::<u64>)]
    generations: Option<u64>,

    /// Advance to this generation
    #[arg(long, value_name = "G", value_parser = number::<u64>, conflicts_with = "generations")]
    until: Option<u64>,

    /// Stop early once the whole board repeats; -g or --until is then only a limit
    #[arg(long)]
    until_stable: bool,

    /// The longest period to look for [default: any]
    #[arg(long, value_name = "P", value_parser = positive::<u64>, requires = "until_stable")]
    max_period: Option<u64>,

    /// Stop once the board has settled: with any period, and on the plane with ships that fly off
    #[arg(long, conflicts_with = "until_stable", conflicts_with = "max_period")]
    until_settled: bool,

    /// Write the final board to this file, or - for stdout
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    write: WriteFlags,

    #[command(flatten)]
    board: BoardFlags,

    #[command(flatten)]
    chance: board::ChanceFlags,

    #[command(flatten)]
    watch: WatchFlags,

    #[command(flatten)]
    long_run: LongRunFlags,

    #[command(flatten)]
    machine: MachineFlags,

    /// Compute every cell (dense), only what is near a change (tiles), or on the plane whatever recurs only once
    /// (hashlife); auto changes between them as the run goes
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = values::one_of::<Algorithm>(Algorithm::NAMES))]
    algorithm: Algorithm,

    /// The most generations in a pass over a bounded board [default: chosen from --memory]
    #[arg(long, value_name = "K", value_parser = positive::<u64>)]
    depth: Option<u64>,

    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Watching")]
struct WatchFlags {
    /// Write population, density, births and deaths to this CSV file
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,

    /// A row at every multiple of N generations, or with `log` about 20 a decade [default: 1]
    #[arg(long, value_name = "N", value_parser = every, requires = "stats")]
    stats_every: Option<Every>,

    /// Write frames: boards or PNGs named like frame{:06}.png, one .gif, or - for a stream that `ffmpeg -i -` reads
    #[arg(long, value_name = "PATH")]
    frames: Option<PathBuf>,

    /// A frame at every multiple of N generations, or `log` [default: 1]
    #[arg(long, value_name = "N", value_parser = every, requires = "frames")]
    frames_every: Option<Every>,

    /// The part of the board that frames show
    #[arg(long, value_name = "X,Y,WxH", value_parser = board::rect, allow_hyphen_values = true)]
    crop: Option<Rect>,

    /// The most pixels on a side of a frame [default: 800 for a GIF, else 2048]
    #[arg(long, value_name = "N", value_parser = positive::<u32>, requires = "frames")]
    max_side: Option<u32>,

    /// The frames that an animation shows in a second [default: about 17 for a GIF, 30 for a stream]
    #[arg(long, value_name = "N", requires = "frames")]
    fps: Option<f64>,

    /// Write the census of the final board to this CSV file
    #[arg(long, value_name = "FILE")]
    census: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Long runs")]
struct LongRunFlags {
    /// Update a raw PBM board where it lies; after any stop, the same command finishes the run
    #[arg(long)]
    in_place: bool,

    /// Save the board as OUT.checkpoint about this often (30s, 10m, 2h), and when interrupted
    #[arg(long, value_name = "T", value_parser = parse_duration)]
    checkpoint_every: Option<Duration>,

    /// Go on from OUT.checkpoint if there is one, and save the board there when interrupted
    #[arg(long)]
    resume: bool,

    /// Save the run and exit with status 75 within about this time
    #[arg(long, value_name = "T", value_parser = parse_duration)]
    time_limit: Option<Duration>,
}

pub fn every(text: &str) -> Result<Every, String> {
    if text == "log" {
        return Ok(Every::Log);
    }
    positive::<u64>(text)?.try_into().map(Every::Multiple).map_err(|cause| cause.to_string())
}

impl RunFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        let began = Instant::now();
        let Self { watch, long_run, write, .. } = self;
        if watch.crop.is_some() && watch.frames.is_none() {
            anyhow::bail!(BadFlags(
                "in run, --crop is the part that --frames show; to cut a part out of a board, use \
                 `gigalife convert IN OUT --crop X,Y,WxH`"
            ));
        }
        if watch.frames.as_ref().is_some_and(|path| path.as_os_str() == "-")
            && StandardStream::Stdout.is_terminal()
        {
            anyhow::bail!(BadFlags(
                "--frames - writes video, and stdout is a terminal; add `| ffmpeg -i - movie.mp4`"
            ));
        }
        let mut resources = self.machine.resources(console);
        let shared = self.cluster.join(&mut resources, console)?;
        if !(long_run.in_place
            || long_run.resume
            || long_run.checkpoint_every.or(long_run.time_limit).is_some())
        {
            let paths = [&self.input, &self.output, &watch.stats, &watch.frames, &watch.census];
            signals::end_if_blocked_on(paths.into_iter().flatten());
        }
        let input = match self.random {
            Some(size) => self.soup_flags.soup(size),
            None => self.pattern_flag.or_file(self.input),
        };
        let mut job = Job::new(self.board.apply(input));
        self.chance.apply(&mut job.input);
        job.goal = self.generations.map(Goal::Generations).or(self.until.map(Goal::Until));
        job.output = self.output;
        job.to = write.to;
        job.algorithm = self.algorithm;
        job.depth = self.depth;
        job.in_place = long_run.in_place;
        job.checkpoint_every = long_run.checkpoint_every;
        job.resume = long_run.resume;
        job.time_limit = long_run.time_limit;
        job.stats = watch.stats;
        job.stats_every = watch.stats_every.unwrap_or_default();
        job.frames = watch.frames;
        job.frames_every = watch.frames_every.unwrap_or_default();
        job.frames_crop = watch.crop;
        job.max_side = watch.max_side.unwrap_or(job.usual_max_side());
        job.fps = watch.fps;
        job.census = watch.census;
        job.until_settled = self.until_settled;
        job.max_period = self.until_stable.then_some(self.max_period.unwrap_or(u64::MAX));

        let stream = StandardStream::for_summary(
            job.output.iter().chain(&job.stats).chain(&job.frames).chain(&job.census),
        );
        let is_on_terminal = stream == StandardStream::Stdout && stream.is_terminal();
        if is_on_terminal && job.output.is_none() && !write.summary.json && !shared {
            job.sketch = Some((crate::console::terminal_size().0.min(72), 20));
        }
        let summary = life::run(&job, &resources)?;
        console.clear();
        if !console.is_muted() {
            let report = BoardReport {
                summary: &summary,
                time: Some(began.elapsed()),
                looked_for_period: self.until_stable || self.until_settled,
            };
            write.summary.print(&report, stream)?;
        }
        Ok(())
    }
}
