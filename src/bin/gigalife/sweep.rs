//! `gigalife sweep`.

use std::{path::PathBuf, sync::Arc};

use gigalife::life::{self, Edges, Every, Rule, Size, Sweep, SweepGroup};

use crate::{
    board,
    cluster::ClusterFlags,
    console::Console,
    help::hide_flags,
    machine::MachineFlags,
    signals,
    summary::StandardStream,
    table,
    values::{self, number, positive},
};

const EXAMPLES: &str = "Examples:
  gigalife sweep --random 256 --seeds 20 --density 0.1..0.9:9 -g 10000 -o density.csv
  gigalife sweep --random 16,32,64,128 --seeds 100 --until-settled -o lifetime.csv --resume
  gigalife sweep --random 256 --seeds 20 --update-rate 0.8..1:21 -g 5000 -o rates.csv
  gigalife sweep --random 16 --edges infinite --seeds 1e4 --until-settled -o runs.csv
  gigalife sweep --random 64 --seeds 100 -g 1000 -o runs.csv --stats time.csv --census ash.csv

The soup of a row needs the sweep's edges too:
  gigalife random 16 --seed 54021 --edges infinite -o soup.rle";

/// A range has no more steps than this.
const MOST_STEPS: u32 = 1 << 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
#[command(mut_args = hide_flags(&["io"]))]
pub struct SweepFlags {
    /// The sizes of the soups; one number is a square
    #[arg(long, value_name = "WxH[,WxH...]", required = true, value_delimiter = ',', value_parser = board::size)]
    random: Vec<Size>,

    /// How many seeds to run of each size, rule, density, update rate and noise
    #[arg(long, value_name = "N", value_parser = positive::<u64>)]
    seeds: u64,

    /// The first seed
    #[arg(long, value_name = "FIRST", default_value = "0", value_parser = number::<u64>)]
    seed: u64,

    /// The densities: a list, or so many from A to B, both included
    #[arg(long, value_name = "D[,D...]|A..B:STEPS", default_value = "0.5", value_delimiter = ',', value_parser = densities)]
    density: Vec<Steps>,

    /// The probabilities that a cell follows the rule in a generation, listed in the same way [default: 1]
    #[arg(long, value_name = "A[,A...]|A..B:STEPS", value_delimiter = ',', value_parser = probabilities)]
    update_rate: Vec<Steps>,

    /// The probabilities that a cell is flipped after that, listed in the same way [default: 0]
    #[arg(long, value_name = "P[,P...]|A..B:STEPS", value_delimiter = ',', value_parser = probabilities)]
    noise: Vec<Steps>,

    /// Picks the random bits of both, the same for all runs [default: each soup's seed]
    #[arg(long, value_name = "S", value_parser = number::<u64>)]
    noise_seed: Option<u64>,

    /// A rule; give the flag once for each
    #[arg(long, default_value = "B3/S23")]
    rule: Vec<Rule>,

    /// What lies beyond each soup
    #[arg(long, default_value = "torus", value_parser = values::one_of::<Edges>(Edges::NAMES))]
    edges: Edges,

    /// Advance each soup this many generations; with --until-settled, at most so many
    #[arg(short, long, value_name = "N", value_parser = number::<u64>)]
    generations: Option<u64>,

    /// Advance each soup until it has settled
    #[arg(long)]
    until_settled: bool,

    /// The CSV with a row for each run
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,

    /// Write one census of all final boards to this CSV file
    #[arg(long, value_name = "FILE")]
    census: Option<PathBuf>,

    /// Write each group's mean density against time to this CSV file
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,

    /// A row at every multiple of N generations, or with `log` about 20 a decade [default: 1]
    #[arg(long, value_name = "N", value_parser = crate::run::every, requires = "stats")]
    stats_every: Option<Every>,

    /// Keep the rows that OUT has, and go on after them; an unfinished sweep goes on by itself
    #[arg(long)]
    resume: bool,

    #[command(flatten)]
    machine: MachineFlags,

    #[command(flatten)]
    cluster: ClusterFlags,
}

/// One number of a list, or those of a range.
#[derive(Clone)]
struct Steps(Vec<f64>);

fn densities(text: &str) -> Result<Steps, String> {
    steps_of(text, ["density", "densities"])
}

fn probabilities(text: &str) -> Result<Steps, String> {
    steps_of(text, ["probability", "probabilities"])
}

/// Messages call the numbers by these names.
fn steps_of(text: &str, [one, many]: [&str; 2]) -> Result<Steps, String> {
    let malformed = || format!("expected a {one} such as 0.5, or a range such as 0.1..0.9:9, found {text:?}");
    let value = |text: &str| text.trim().parse::<f64>().map_err(|_| malformed());
    let Some((first, rest)) = text.split_once("..") else { return Ok(Steps(vec![value(text)?])) };
    let (last, steps) = rest.split_once(':').ok_or_else(malformed)?;
    let (first, last, steps) = (value(first)?, value(last)?, number::<u32>(steps));
    let steps = steps.map_err(|cause| format!("after the colon comes the number of {many}: {cause}"))?;
    if !(2..=MOST_STEPS).contains(&steps) {
        return Err(format!("a range has from 2 to {MOST_STEPS} {many}, both ends included, not {steps}"));
    }
    // Without rounding, 0.1..0.9:9 would have 0.30000000000000004.
    let at = |step: u32| rounded(first + (last - first) * f64::from(step) / f64::from(steps - 1), 12);
    // The last is taken as it is, or a range that falls to 0 might end just below that.
    Ok(Steps((0..steps - 1).map(at).chain([rounded(last, 12)]).collect()))
}

fn listed(all: Vec<Steps>) -> Vec<f64> {
    all.into_iter().flat_map(|steps| steps.0).collect()
}

fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

impl SweepFlags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        let mut resources = self.machine.resources(console);
        let is_shared = self.cluster.join(&mut resources, console)?;
        let outputs = || [&self.output].into_iter().chain(&self.census).chain(&self.stats);
        signals::end_if_blocked_on(outputs());
        let stream = StandardStream::for_summary(outputs());
        // A bar would be drawn over the rows as they scroll by.
        if stream == StandardStream::Stderr && StandardStream::Stdout.is_terminal() {
            console.hide_progress();
        }
        let mut job = Sweep::new(self.random, self.seeds);
        job.first_seed = self.seed;
        job.densities = listed(self.density);
        job.update_rates = listed(self.update_rate);
        job.noises = listed(self.noise);
        job.noise_seed = self.noise_seed;
        job.rules = self.rule;
        job.edges = self.edges;
        job.generations = self.generations;
        job.until_settled = self.until_settled;
        job.output = Some(self.output);
        job.census = self.census;
        job.stats = self.stats;
        job.stats_every = self.stats_every.unwrap_or_default();
        job.resume = self.resume;
        let summary = life::sweep(&job, &resources)?;
        console.clear();
        if !console.is_muted() {
            let rows = means(&summary.groups, &job);
            // A launcher gives its ranks a terminal, wherever its own output goes.
            stream.print(&if stream.is_terminal() && !is_shared {
                table::aligned(&rows, &[]) + &recovery(&job)
            } else {
                table::csv(&rows)
            })?;
        }
        Ok(())
    }
}

/// Says how to get the soup of a row, whose columns do not have its edges.
fn recovery(job: &Sweep) -> String {
    let edges = if job.edges == Edges::Torus { String::new() } else { format!(" --edges {}", job.edges) };
    format!(
        "\nA row's soup: gigalife random WxH --seed SEED --density DENSITY --rule RULE{edges} -o soup.rle\n"
    )
}

/// A header, and a row for each group.
fn means(groups: &[SweepGroup], job: &Sweep) -> Vec<Vec<String>> {
    let is_bounded = job.edges != Edges::Infinite;
    let mut header = vec!["width", "height", "rule", "density"];
    header.extend(["update_rate", "noise"].into_iter().filter(|_| job.lists_chance()));
    header.extend(["runs", "population", "population_error"]);
    header.extend(["final_density", "final_density_error"].into_iter().filter(|_| is_bounded));
    header.extend(["settled", "stable_from", "stable_from_error"].into_iter().filter(|_| job.until_settled));
    let mut rows = vec![header.into_iter().map(String::from).collect()];
    for SweepGroup { size, rule, density, update_rate, noise, population, stable_from, .. } in groups {
        let with_error = |mean: &life::Mean, unit: f64| {
            let text = |value: Option<f64>, digits| {
                value.map_or(String::new(), |value| rounded(value / unit, digits).to_string())
            };
            [text(mean.value(), 7), text(mean.standard_error(), 3)]
        };
        let mut row =
            vec![size.width.to_string(), size.height.to_string(), rule.to_string(), density.to_string()];
        row.extend([update_rate, noise].map(f64::to_string).into_iter().filter(|_| job.lists_chance()));
        row.push(population.count().to_string());
        row.extend(with_error(population, 1.0));
        if is_bounded {
            row.extend(with_error(population, size.width as f64 * size.height as f64));
        }
        if job.until_settled {
            row.push(stable_from.count().to_string());
            row.extend(with_error(stable_from, 1.0));
        }
        rows.push(row);
    }
    rows
}
