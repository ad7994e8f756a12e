//! The commands that compute Life: runs under each rule family and topology, objects, pictures and editing.

use gigalife::life::Size;

use crate::{
    command::{CommandJob, job},
    scale::{BURNING_GENERATIONS, Scale, cells_of},
};

const GENERATIONS: u64 = 203;
/// An update rate of 0.83 takes eight random words of 11 operations for each word of cells, where the rule takes 19.
const UPDATE_RATE_FACTOR: u64 = 1 + 8 * 11 / 19;

pub fn jobs(scale: Scale) -> Vec<CommandJob> {
    let groups = [runs, rules, topologies, plane, objects, sweeps, pictures, editing];
    let mut jobs: Vec<_> = groups.iter().flat_map(|group| group(scale)).collect();
    if scale == Scale::Small {
        let texts = ["--help", "man", "completions bash"];
        jobs.extend(texts.map(|words| job(words, format!("gigalife {words}"))));
    }
    jobs
}

/// A run of a young soup, in which every cell must be computed.
fn young_soup(name: impl Into<String>, size: Size, flags: &str) -> CommandJob {
    job(name, format!("gigalife run --random {size} -g {GENERATIONS} {flags}"))
        .computing(cells_of(size) * GENERATIONS)
}

fn runs(scale: Scale) -> Vec<CommandJob> {
    let (big, middle) = (scale.big_board(), scale.middle_board());
    let from_file = |flags: &str| {
        job(format!("run {flags}"), format!("gigalife run big.pbm -g {GENERATIONS} {flags}"))
            .computing(cells_of(big) * GENERATIONS)
    };
    let to_ash = |flags: &str| {
        job(format!("run {flags}"), format!("gigalife run --random {middle} --edges dead {flags}"))
            .computing(cells_of(middle) * BURNING_GENERATIONS)
    };
    vec![
        from_file("-o out.pbm"),
        from_file("-o out.pbm --memory 18M"),
        from_file("-o out.pbm --checkpoint-every 1s"),
        from_file("--algorithm tiles"),
        from_file("--stats out.csv"),
        from_file("--stats out.csv --stats-every log"),
        from_file("--update-rate 0.83").costlier(UPDATE_RATE_FACTOR),
        from_file("--noise 0.003"),
        job("run one generation", "gigalife run big.pbm -o out.pbm").computing(cells_of(big)),
        job(
            "run in place",
            format!("cp big.pbm out.pbm && gigalife run out.pbm --in-place -g {GENERATIONS}"),
        )
        .computing(cells_of(big) * GENERATIONS),
        job("run in a pipe", format!("cat big.pbm | gigalife run - -g {GENERATIONS} -o - | cat"))
            .computing(cells_of(big) * GENERATIONS),
        young_soup("run a wide board", scale.board(1_000_003, 307), ""),
        young_soup("run a tall board", scale.board(307, 1_000_003), ""),
        young_soup("run a narrow board", scale.board(37, 4_000_037), ""),
        to_ash("-g 30000"),
        to_ash("-g 30000 --stats out.csv"),
        to_ash("--until-stable"),
        to_ash("--until-settled --census out.csv"),
    ]
}

fn rules(scale: Scale) -> Vec<CommandJob> {
    let lopsided =
        "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAQ";
    let families = [
        ("Life-like", "B3678/S34678"),
        ("with B0", "B0123478/S01234678"),
        ("isotropic", "B2-a/S12"),
        ("hexagonal", "B245/S3H"),
        ("von Neumann", "B13/S012V"),
        ("MAP", lopsided),
    ];
    let size = scale.big_board();
    families.map(|(name, rule)| young_soup(format!("rule {name}"), size, &format!("--rule {rule}"))).into()
}

fn topologies(scale: Scale) -> Vec<CommandJob> {
    let size = scale.big_board();
    let (w, h) = (size.width, size.height);
    let suffixes = [
        ("dead edges", format!("P{w},{h}")),
        ("torus", format!("T{w},{h}")),
        ("torus shifted across", format!("T{w}+7,{h}")),
        ("torus shifted down", format!("T{w},{h}+7")),
        ("Klein bottle twisted across", format!("K{w}*,{h}")),
        ("Klein bottle twisted down", format!("K{w},{h}*")),
        ("cross-surface", format!("C{w},{h}")),
        ("tube across", format!("T0,{h}")),
        ("tube down", format!("T{w},0")),
        ("strip across", format!("P0,{h}")),
        ("strip down", format!("P{w},0")),
    ];
    let on =
        |(name, suffix)| young_soup(format!("topology {name}"), size, &format!("--rule 'Life:{suffix}'"));
    let mut jobs = Vec::from(suffixes.map(on));
    jobs.push(young_soup("topology sphere", Size::new(h, h), "--edges sphere"));
    jobs.push(young_soup("topology plane", size, "--edges infinite"));
    jobs
}

fn plane(scale: Scale) -> Vec<CommandJob> {
    let golly = |algorithm: &str, file: &str, generations: u64| {
        job(format!("plane {file}"), format!("gigalife run {file} --until {generations}"))
            .beside(format!("bgolly -q -q -a {algorithm} -m {generations} {file}"))
    };
    vec![
        golly("QuickLife", "patch.rle", 5003),
        golly("QuickLife", "rabbits.rle", scale.amount(101, 17_331)),
        golly("HashLife", "gun.rle", scale.amount(101, 10_000_000_019)),
        golly("HashLife", "breeder.lif", scale.amount(101, 10_000_019)),
    ]
}

/// The floor of a small soup on the plane: the part of it that is awake is about 64 cells a side, for 1,000 generations.
pub const CELL_UPDATES_OF_A_SOUP: u64 = 64 * 64 * 1000;

fn objects(scale: Scale) -> Vec<CommandJob> {
    let search = |flags: &str, soups: u64| {
        job(format!("search {flags}"), format!("gigalife search --soups {soups} --root untuned {flags}"))
            .computing(soups * CELL_UPDATES_OF_A_SOUP)
    };
    let identify = |name: &str, input: &str, cell_updates: u64| {
        job(format!("identify {name}"), format!("gigalife identify {input}")).computing(cell_updates)
    };
    let mut jobs = vec![
        job("census of ash", "gigalife census ash.pbm").beside_python("scipy_label"),
        job("census of a young soup", "gigalife census young.pbm").beside_python("scipy_label"),
        search("--symmetry C1", scale.amount(11, 20_011)),
        search("--symmetry D4_+2", scale.amount(11, 20_011)),
        search("--rule B3/S2-i34q", scale.amount(11, 20_011)),
        search("--rule B36/S23", scale.amount(11, 1009)),
        identify("ash", "ash.pbm", cells_of(scale.middle_board()) * 256),
    ];
    if scale == Scale::Small {
        jobs.push(identify("an oscillator", "--pattern pentadecathlon", 0));
        // Growth is followed for 14,400 generations.
        jobs.push(job("identify a gun", "gigalife identify gun.rle").beside("bgolly -q -q -m 14400 gun.rle"));
    }
    jobs
}

fn sweeps(scale: Scale) -> Vec<CommandJob> {
    let sweep = |side: u64, flags: &str| {
        let seeds = scale.amount(3, 30_000_000 / side.pow(2));
        let line = format!("gigalife sweep --random {side} --seeds {seeds} {flags} -o out.csv");
        job(format!("sweep of {side} {flags}"), line).computing(seeds * side.pow(2) * 1009)
    };
    let soups = scale.amount(3, 5003);
    vec![
        sweep(45, "-g 1009"),
        sweep(45, "-g 1009 --stats out-stats.csv"),
        sweep(45, "-g 1009 --update-rate 0.83").costlier(UPDATE_RATE_FACTOR),
        sweep(45, "-g 1009 --edges klein"),
        sweep(45, "--until-settled"),
        sweep(45, "--until-settled --census out-census.csv"),
        sweep(333, "-g 1009"),
        sweep(333, "-g 1009 --stats out-stats.csv"),
        sweep(333, "--until-settled --edges dead"),
        job(
            "sweep on the plane",
            format!("gigalife sweep --random 17 --edges infinite --seeds {soups} --until-settled -o out.csv"),
        )
        .computing(soups * CELL_UPDATES_OF_A_SOUP),
    ]
}

fn pictures(scale: Scale) -> Vec<CommandJob> {
    let frames = scale.amount(11, 401);
    let film = format!("gigalife run --random 331x211 -g {frames}");
    let stream = format!("{film} --max-side 800 --frames -");
    vec![
        job("render to PNG", "gigalife render big.pbm -o out.png").beside_python("pillow_render"),
        job("render in the terminal", "gigalife render big.pbm"),
        job("render --block", "gigalife render big.pbm --block 23 -o out.npy"),
        job("render a pattern", "gigalife render ash.rle -o out.png").beside("bgolly -q -q -m 0 ash.rle"),
        job("frames to a stream", format!("{stream} > out.y4m")),
        job("frames to a GIF", format!("{film} --frames out.gif"))
            .beside(format!("ffmpeg -v error -i film.y4m -frames {frames} out.gif")),
        job("frames to PNG", format!("{film} --max-side 800 --frames 'out-{{}}.png'")),
        job("frames to boards", format!("{film} --frames 'out-{{}}.pbm'")),
        job("plot statistics", "gigalife plot stats.csv -o out.svg").beside_python("matplotlib_plot"),
        job("plot a sweep", "gigalife plot runs.csv -o out.svg").beside_python("matplotlib_plot"),
    ]
}

fn editing(scale: Scale) -> Vec<CommandJob> {
    let size = scale.big_board();
    let crop = Size::new(size.width - 7, size.height - 5);
    vec![
        job("random", format!("gigalife random {size} -o out.pbm")),
        job("random --density", format!("gigalife random {size} --density 0.37 -o out.pbm")),
        job("convert --crop", format!("gigalife convert big.pbm out.pbm --crop 3,2,{crop}")),
        job("diff of equal boards", "gigalife diff big.pbm big.pbm"),
        job("diff -o", "gigalife diff big.pbm other.pbm -o out.pbm || [ $? = 1 ]"),
        job("paste a pattern", "gigalife paste big.pbm gun.rle --at 5,7 -o out.pbm"),
        job("paste a board", "gigalife paste big.pbm other.pbm --at 5,7 --mode xor -o out.pbm"),
        job("paste --tile", "gigalife paste big.pbm gun.rle --at 0,0 --tile -o out.pbm"),
    ]
}
