//! The flags that all commands on boards share.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{self, BoardInput, Edges, Format, Goal, Job, Rect, Size, Soup, Symmetry};

use crate::{
    console::Console,
    machine::MachineFlags,
    summary::{BoardReport, StandardStream, SummaryFlags},
    values::{self, number},
};

// The last flags of every command that takes a board as it is.
#[derive(clap::Args)]
pub struct CommonFlags {
    #[command(flatten)]
    pub board: BoardFlags,

    #[command(flatten)]
    pub machine: MachineFlags,
}

// The flags of every command that writes a board.
#[derive(clap::Args)]
pub struct WriteFlags {
    /// The output's format [default: by its extension; for stdout, the input's]
    #[arg(long, value_name = "FORMAT", value_parser = values::one_of_but_hiding::<Format>(Format::NAMES, &["png", "life105"]))]
    pub to: Option<Format>,

    #[command(flatten)]
    pub summary: SummaryFlags,
}

impl WriteFlags {
    /// Writes a board as it is. Its summary is printed only as JSON.
    pub fn write(
        self,
        input: BoardInput,
        output: PathBuf,
        common: CommonFlags,
        console: &Arc<Console>,
    ) -> anyhow::Result<()> {
        let stream = StandardStream::for_summary([&output]);
        let mut job = Job::new(common.board.apply(input));
        job.goal = Some(Goal::Generations(0));
        job.output = Some(output);
        job.to = self.to;
        let summary = life::run(&job, &common.machine.resources(console))?;
        console.clear();
        if self.summary.json {
            self.summary.print(&BoardReport::of(&summary), stream)?;
        }
        Ok(())
    }
}

// How a board is read and placed. These flags override what the file records.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Board")]
pub struct BoardFlags {
    #[command(flatten)]
    reading: ReadingFlags,

    /// With --size: the column and row that the input's (0, 0) goes to; a raster or soup may then be smaller
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    at: Option<(i64, i64)>,
}

impl BoardFlags {
    pub fn apply(self, mut input: BoardInput) -> BoardInput {
        input.at = self.at;
        self.reading.apply(input)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Chance")]
pub struct ChanceFlags {
    /// The probability that a cell follows the rule in a generation, and does not stay as it is [default: the file's, else 1]
    #[arg(long, value_name = "A")]
    update_rate: Option<f64>,

    /// The probability that a cell is flipped after that [default: the file's, else 0]
    #[arg(long, value_name = "P")]
    noise: Option<f64>,

    /// Picks the random bits of both [default: the file's, else the soup's seed, else 0]
    #[arg(long, value_name = "S", value_parser = number::<u64>)]
    noise_seed: Option<u64>,
}

impl ChanceFlags {
    pub fn apply(self, input: &mut BoardInput) {
        input.update_rate = self.update_rate;
        input.noise = self.noise;
        input.noise_seed = self.noise_seed;
    }
}

// The board flags without `--at`, which means something else to `paste`.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Board")]
pub struct ReadingFlags {
    /// The input's format [default: recognised by content]
    #[arg(long, value_name = "FORMAT", value_parser = values::one_of::<Format>(Format::NAMES))]
    from: Option<Format>,

    /// B36/S23, HighLife, B3/S2-i34q, B2/S34H, B13/S012V or MAP..., with or without a suffix such as :T100,100 or :K30*,20 [default: the file's, else B3/S23]
    #[arg(long)]
    rule: Option<String>,

    /// What lies beyond the board [default: the file's; else torus for a soup, infinite for a pattern, dead otherwise]
    #[arg(long, value_parser = values::one_of::<Edges>(Edges::NAMES))]
    edges: Option<Edges>,

    /// Put a pattern on a bounded board, placed as Golly does
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<Size>,

    /// The symbol of a live cell in a text grid [default: the one that is not . - _ or 0]
    #[arg(long, value_name = "C", allow_hyphen_values = true)]
    alive: Option<char>,

    /// Accept a board that another program has edited
    #[arg(long)]
    ignore_checksum: bool,
}

impl ReadingFlags {
    pub fn apply(self, mut input: BoardInput) -> BoardInput {
        input.from = self.from;
        input.rule = self.rule;
        input.edges = self.edges;
        input.size = self.size;
        input.alive = self.alive;
        input.ignore_checksum = self.ignore_checksum;
        input
    }
}

// The board of a command that takes one: a file, or a pattern that is typed.
#[derive(clap::Args)]
pub struct InputFlags {
    /// The board, or - for stdin
    #[arg(value_name = "IN", required_unless_present = "typed")]
    pub input: Option<PathBuf>,

    #[command(flatten)]
    pattern_flag: PatternFlag,
}

impl InputFlags {
    pub fn board(self) -> BoardInput {
        self.pattern_flag.or_file(self.input)
    }
}

// A board that is named instead of a file. The group `typed` has the flags that give one.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("typed"))]
pub struct TypedFlags {
    /// Instead of a file: a name (glider, acorn), an apgcode (xq4_153) or RLE ('bo$2bo$3o!')
    #[arg(long, value_name = "TEXT", group = "typed")]
    pattern: Option<String>,

    /// Instead of a file: soup number I of a search with this root
    #[arg(long = "soup", value_name = "ROOT:I", value_parser = root_and_number, group = "typed")]
    search_soup: Option<(String, u64)>,

    /// The symmetry of that soup [default: C1]
    #[arg(long, value_name = "S", value_parser = values::one_of::<Symmetry>(Symmetry::NAMES))]
    #[arg(requires = "search_soup", conflicts_with = "pattern", hide_possible_values = true)]
    symmetry: Option<Symmetry>,
}

impl TypedFlags {
    pub fn board(self) -> Option<BoardInput> {
        let symmetry = self.symmetry.unwrap_or_default();
        let soup = self.search_soup.map(|(root, number)| BoardInput::search_soup(&root, number, symmetry));
        self.pattern.map(BoardInput::pattern).or(soup)
    }
}

// The same for a command whose file is the argument `input`.
#[derive(clap::Args)]
#[command(mut_group("typed", |group| group.conflicts_with("input")))]
#[command(mut_arg("symmetry", |flag| flag.conflicts_with("input")))]
pub struct PatternFlag {
    #[command(flatten)]
    typed_flags: TypedFlags,
}

impl PatternFlag {
    pub fn or_file(self, file: Option<PathBuf>) -> BoardInput {
        self.typed_flags.board().unwrap_or_else(|| BoardInput::file(file.unwrap_or_default()))
    }
}

/// `ROOT:I`. The root may have colons too.
fn root_and_number(text: &str) -> Result<(String, u64), String> {
    let (root, soup) = text
        .rsplit_once(':')
        .ok_or_else(|| format!("expected ROOT:I, such as gigalife:17253, found {text:?}"))?;
    Ok((root.to_owned(), number(soup)?))
}

#[derive(clap::Args)]
pub struct SoupFlags {
    /// Picks the soup [default: 0]
    #[arg(long, value_name = "S", value_parser = number::<u64>, requires = "soup")]
    seed: Option<u64>,

    /// The chance that a cell of the soup is alive [default: 0.5]
    #[arg(long, value_name = "D", requires = "soup")]
    density: Option<f64>,
}

impl SoupFlags {
    pub fn soup(&self, size: Size) -> BoardInput {
        let mut soup = Soup::new(size);
        soup.seed = self.seed.unwrap_or(soup.seed);
        soup.density = self.density.unwrap_or(soup.density);
        BoardInput::soup(soup)
    }
}

/// `WxH`, or one number for a square.
pub fn size(text: &str) -> Result<Size, String> {
    if number::<i128>(text).is_ok() {
        return values::positive(text).map(|side| Size::new(side, side));
    }
    let (width, height) = text
        .split_once(['x', 'X', '×'])
        .ok_or_else(|| format!("expected WxH, such as 1000x1000, found {text:?}"))?;
    Ok(Size::new(values::positive(width)?, values::positive(height)?))
}

/// `X,Y`. A flag that takes it needs `allow_hyphen_values`.
pub fn point(text: &str) -> Result<(i64, i64), String> {
    let (x, y) =
        text.split_once(',').ok_or_else(|| format!("expected X,Y, such as 100,50, found {text:?}"))?;
    Ok((number(x)?, number(y)?))
}

/// `X,Y,WxH`. A flag that takes it needs `allow_hyphen_values`.
pub fn rect(text: &str) -> Result<Rect, String> {
    let [x, y, extent] = text.split(',').collect::<Vec<_>>()[..] else {
        return Err(format!("expected X,Y,WxH, such as 0,0,100x100, found {text:?}"));
    };
    let extent = size(extent)?;
    Ok(Rect::new(number(x)?, number(y)?, extent.width, extent.height))
}
