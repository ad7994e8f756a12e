//! The calls of the Rust library. On a small input they show what the start of a process hides in a command.

use std::hint::black_box;

use gigalife::{
    Resources, Result, coins,
    life::{self, BoardInput, Edges, Every, Goal, Rect, Simulation, Size, Soup, Viewer, array},
};

use crate::{
    board_commands::CELL_UPDATES_OF_A_SOUP,
    command::Shell,
    floor::{CALL_SECONDS, Floors, Work},
    python::Python,
    scale::{BURNING_GENERATIONS, Scale, bytes_of, cells_of, computed_cells_of},
    timing::{Timing, best_seconds_after},
};

/// The floor of a census: an object shows its period only when it is run, and the default looks for those up to 256.
const CENSUS_GENERATIONS: u64 = 256;

pub struct Call<'a> {
    pub name: String,
    /// Returns the seconds of the call, and what it cannot avoid.
    measure: Box<dyn Fn() -> (f64, Work) + 'a>,
    peer: Option<(&'static str, &'static str)>,
}

impl Call<'_> {
    /// Puts a function of `peers.py` in place of the floor.
    fn beside(self, function: &'static str, input: &'static str) -> Self {
        Self { peer: Some((function, input)), ..self }
    }

    pub fn time(&self, shell: &Shell, floors: &Floors, python: &mut Python) -> Timing {
        let (seconds, work) = (self.measure)();
        let peer = self.peer.map(|(function, input)| python.time_peer(function, &shell.input(input)));
        let floor_seconds = peer.is_none().then(|| CALL_SECONDS + floors.seconds_of(&work, shell.folder));
        Timing { seconds, floor_seconds, peer, peak_kib: None }
    }
}

fn computing(cell_updates: u64) -> Work {
    Work { cell_updates, ..Work::default() }
}

fn copying(copied_bytes: u64) -> Work {
    Work { copied_bytes, ..Work::default() }
}

/// A call on whatever `prepare` makes. The files that it reads are named in `work`, and those that it writes are found.
fn call_on<'a, P, T>(
    name: &str,
    shell: &'a Shell,
    work: Work,
    prepare: impl Fn() -> P + 'a,
    call: impl Fn(&mut P, &Resources) -> Result<T> + 'a,
) -> Call<'a> {
    let measure = move || {
        let resources = Resources::default();
        let mut work = work.clone();
        work.files_read = work.files_read.iter().map(|file| shell.input(file.to_str().unwrap())).collect();
        shell.remove_outputs();
        let seconds =
            best_seconds_after(&prepare, |prepared| _ = black_box(call(prepared, &resources).unwrap()));
        (seconds, Work { files_written: shell.outputs(), ..work })
    };
    Call { name: format!("library {name}"), measure: Box::new(measure), peer: None }
}

pub fn calls<'a>(scale: Scale, shell: &'a Shell) -> Vec<Call<'a>> {
    let groups = [simulation_calls, job_calls, viewer_calls, array_calls, coin_calls];
    groups.iter().flat_map(|group| group(scale, shell)).collect()
}

fn whole(size: Size) -> Rect {
    Rect::new(0, 0, size.width, size.height)
}

fn soup(size: Size) -> BoardInput {
    BoardInput::soup(Soup::new(size))
}

/// A simulation of a soup, with its cells in memory.
fn advanced(size: Size, edges: Edges, generations: u64) -> Simulation {
    let mut input = soup(size);
    input.edges = Some(edges);
    let mut simulation = Simulation::open(&input, &Resources::default()).unwrap();
    simulation.advance(generations).unwrap();
    simulation
}

fn simulation_calls<'a>(scale: Scale, shell: &'a Shell) -> Vec<Call<'a>> {
    let size = scale.middle_board();
    let (cells, computed, bytes) = (cells_of(size), computed_cells_of(size), bytes_of(size));
    let output = |name: &str| shell.folder.join(name);
    let mut calls = vec![];
    for (place, edges) in [("torus", Edges::Torus), ("plane", Edges::Infinite)] {
        let young = move || advanced(size, edges, 31);
        let name = |call: &str| format!("{call} on a {place}");
        let places = move || {
            (0..cells / 97).map(move |i| ((i * 97 % size.width) as i64, (i * 97 / size.width) as i64, true))
        };
        let (board, picture, film) = (output("out.pbm"), output("out.png"), output("out.gif"));
        calls.extend([
            call_on(
                &name("open and advance"),
                shell,
                computing(31 * computed),
                || (),
                move |(), _| Ok(young()),
            ),
            call_on(&name("advance 1, 20 times"), shell, computing(20 * computed), young, |life, _| {
                (0..20).try_for_each(|_| life.advance(1))
            }),
            call_on(&name("advance 203"), shell, computing(203 * computed), young, |life, _| {
                life.advance(203)
            }),
            call_on(&name("record"), shell, computing(203 * computed), young, |life, _| {
                life.record(203, Every::default(), |row| _ = black_box(row))
            }),
            call_on(&name("population"), shell, copying(bytes), young, |life, _| life.population()),
            call_on(&name("bounds"), shell, copying(bytes), young, |life, _| life.bounds()),
            call_on(&name("rows"), shell, copying(bytes), young, move |life, _| life.rows(whole(size))),
            // An eighth of the cells are alive, and the list has 16 bytes for each.
            call_on(&name("live_cells"), shell, copying(2 * cells), young, |life, _| life.live_cells()),
            call_on(&name("set_cells"), shell, copying(24 * cells / 97), young, move |life, _| {
                life.set_cells(places())?;
                life.population()
            }),
            call_on(
                &name("set_rows"),
                shell,
                copying(bytes),
                move || (young(), advanced(size, edges, 5).rows(whole(size)).unwrap()),
                move |(life, rows), _| life.set_rows(whole(size), rows),
            ),
            call_on(&name("try_clone"), shell, copying(bytes), young, |life, _| life.try_clone()),
            call_on(&name("diff"), shell, copying(bytes), move || (young(), young()), |(a, b), _| a.diff(b)),
            call_on(&name("to_bytes and open"), shell, copying(2 * bytes), young, |life, with| {
                Simulation::open(&BoardInput::bytes(life.to_bytes("a.pbm")?), with)
            }),
            call_on(&name("save"), shell, copying(bytes), young, move |life, _| life.save(&board)),
            call_on(&name("render"), shell, Work::default(), young, move |life, _| {
                life.render(&picture, None, 2048)
            })
            .beside("pillow_render", "young.pbm"),
            call_on(&name("animate"), shell, Work::default(), young, move |life, _| {
                life.animate(&life::Animate::new(11, &film))
            })
            .beside("pillow_animate", "young.pbm"),
        ]);
    }
    let young = move || advanced(size, Edges::Dead, 31);
    let ash = move || advanced(size, Edges::Dead, 30_000);
    calls.extend([
        call_on("settle", shell, computing(BURNING_GENERATIONS * computed), young, |life, _| {
            life.settle(None)
        }),
        call_on("census", shell, computing(CENSUS_GENERATIONS * computed), ash, |life, _| life.census()),
    ]);
    calls
}

fn job_calls<'a>(scale: Scale, shell: &'a Shell) -> Vec<Call<'a>> {
    let computed = computed_cells_of(scale.middle_board());
    let output = |name: &str| shell.folder.join(name);
    let file = |name: &str| BoardInput::file(shell.folder.join(name));
    let reading = |files: &[&str], cell_updates: u64| Work {
        files_read: files.iter().map(Into::into).collect(),
        ..computing(cell_updates)
    };
    let run = move || {
        let mut job = life::Job::new(file("young.pbm"));
        job.goal = Some(Goal::Generations(203));
        job
    };
    let soups = scale.amount(11, 5003);
    let sweep = move || {
        let mut job = life::Sweep::new([Size::new(45, 45)], soups);
        job.generations = Some(1009);
        job
    };
    let (young, two) = (|| reading(&["young.pbm"], 0), || reading(&["young.pbm", "ash.pbm"], 0));
    let ash = || reading(&["ash.pbm"], CENSUS_GENERATIONS * computed);
    let paste = move || life::Paste::new(file("ash.pbm"), file("young.pbm"), (0, 0), output("out.pbm"));
    let render = move || life::Render::new(file("young.pbm"), output("out.png"));
    let blocks = move || life::Blocks::new(file("young.pbm"), output("out.npy"), 23);
    let plot = move || life::Plot::new(output("stats.csv"), output("out.svg"));
    let diff = move || life::Diff::new(file("young.pbm"), file("ash.pbm"));
    vec![
        call_on("run", shell, reading(&["young.pbm"], 203 * computed), run, |job, with| life::run(job, with)),
        call_on("info", shell, young(), move || file("young.pbm"), |input, with| life::info(input, with)),
        call_on("diff", shell, two(), diff, |job, with| life::diff(job, with)),
        call_on("paste", shell, two(), paste, |job, with| life::paste(job, with)),
        call_on("render", shell, young(), render, |job, with| life::render(job, with))
            .beside("pillow_render", "young.pbm"),
        call_on("count_blocks", shell, young(), blocks, |job, with| life::count_blocks(job, with)),
        call_on(
            "sketch",
            shell,
            young(),
            move || file("young.pbm"),
            |input, with| life::sketch(input, 80, 24, with),
        ),
        call_on("plot", shell, reading(&["stats.csv"], 0), plot, |job, with| life::plot(job, with))
            .beside("matplotlib_plot", "stats.csv"),
        call_on(
            "census of a file",
            shell,
            ash(),
            move || life::CensusJob::new(file("ash.pbm")),
            |job, with| life::census(job, with),
        ),
        call_on(
            "identify",
            shell,
            ash(),
            move || life::IdentifyJob::new(file("ash.pbm")),
            |job, with| life::identify(job, with),
        ),
        call_on("sweep_each", shell, computing(soups * 45 * 45 * 1009), sweep, |job, with| {
            life::sweep_each(job, with, |run| _ = black_box(run))
        }),
        call_on(
            "search_each",
            shell,
            computing(soups * CELL_UPDATES_OF_A_SOUP),
            move || life::Search::new(soups),
            |job, with| life::search_each(job, with, |find| _ = black_box(find)),
        ),
    ]
}

fn viewer_calls<'a>(scale: Scale, shell: &'a Shell) -> Vec<Call<'a>> {
    let size = scale.middle_board();
    let open = || {
        let viewer = Viewer::new(&Resources::default()).unwrap();
        viewer.open(&BoardInput::file(shell.input("young.pbm"))).unwrap()
    };
    let surveyed = move || {
        let board = open();
        board.survey().unwrap();
        board
    };
    let work = || Work { files_read: vec!["young.pbm".into()], ..copying(cells_of(size) / 16) };
    vec![
        call_on("viewer survey", shell, work(), open, |board, _| board.survey()),
        call_on("viewer picture", shell, work(), surveyed, move |board, _| board.picture(whole(size), 2, 31)),
    ]
}

fn array_calls<'a>(scale: Scale, shell: &'a Shell) -> Vec<Call<'a>> {
    let size = scale.middle_board();
    let buffers = move || (vec![1u8; cells_of(size) as usize], vec![1u8; bytes_of(size) as usize]);
    vec![
        call_on("array::pack", shell, copying(cells_of(size)), buffers, move |(cells, rows), _| {
            rows.clear();
            Ok(array::pack(size, cells, rows))
        }),
        call_on("array::unpack", shell, copying(cells_of(size)), buffers, move |(cells, rows), _| {
            array::unpack(size, rows, cells);
            Ok(())
        }),
    ]
}

fn coin_calls<'a>(scale: Scale, shell: &'a Shell) -> Vec<Call<'a>> {
    const LENGTH: usize = 47;
    let arrays = scale.amount(1, 200_003);
    let work = || copying(arrays * 8 * LENGTH as u64);
    let row = move || -> Vec<i64> {
        let places = 0..arrays * LENGTH as u64;
        places
            .map(|place| (place.wrapping_mul(place).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54) as i64)
            .collect()
    };
    let solve = || coins::Solve::new([shell.input("plain.csv")], shell.folder.join("out.csv"));
    let random = move || coins::Random::new(arrays, shell.folder.join("out.csv"));
    vec![
        call_on("coins::play", shell, work(), row, |row, _| Ok(coins::play(row))),
        call_on("coins::first_player_wins", shell, work(), row, |row, _| Ok(coins::first_player_wins(row))),
        call_on("coins::play_each", shell, work(), row, move |all, with| {
            let read =
                |index: usize, row: &mut coins::Row| row.extend_from_slice(&all[index * LENGTH..][..LENGTH]);
            coins::play_each(&coins::Games::new(arrays as usize), read, |_, games| _ = black_box(games), with)
        }),
        call_on(
            "coins::solve",
            shell,
            Work { files_read: vec!["plain.csv".into()], ..Work::default() },
            solve,
            |job, with| coins::solve(job, with),
        ),
        call_on("coins::random", shell, Work::default(), random, |job, with| coins::random(job, with)),
    ]
}
