//! What the library asks of the system for a small job.

use std::path::Path;

use gigalife::{
    Resources, coins,
    life::{self, BoardInput, Diff, Edges, Job, Paste, Rect, Search, Simulation, Size, Soup, Sweep},
};

use crate::shell::{self, Folder};

fn soup(side: u64, rule: &str, edges: Edges) -> BoardInput {
    let mut input = BoardInput::soup(Soup::new(Size::new(side, side)));
    (input.rule, input.edges) = (Some(rule.into()), Some(edges));
    input
}

fn make_small_calls() {
    for input in [
        soup(64, "B3/S23", Edges::Torus),
        soup(1024, "B36/S23", Edges::Dead),
        soup(100, "tlife", Edges::Klein),
        BoardInput::cells([(0, 0), (1, 0), (2, 0)]),
        BoardInput::pattern("acorn"),
        BoardInput::file("glider.rle"),
    ] {
        let mut simulation = Simulation::open(&input, &Resources::default()).unwrap();
        simulation.advance(10).unwrap();
        simulation.try_clone().unwrap().advance(1).unwrap();
        simulation.set_cells([(3, 3, true)]).unwrap();
        assert!(simulation.population().unwrap() > 0);
        simulation.rows(Rect::new(0, 0, 64, 64)).unwrap();
        simulation.set_rows(Rect::new(0, 0, 64, 64), &[0x35; 512]).unwrap();
        for name in ["board.pbm", "board.rle", "board.npy.gz"] {
            simulation.save(name).unwrap();
            simulation.to_bytes(name).unwrap();
        }
        life::info(&input, &Resources::default()).unwrap();
        life::run(&Job::new(input), &Resources::default()).unwrap();
    }
    let mut ash = Simulation::open(&soup(32, "B3/S23", Edges::Torus), &Resources::default()).unwrap();
    ash.settle(None).unwrap();
    ash.census().unwrap();
    make_small_jobs(&Resources::default());
}

fn make_small_jobs(resources: &Resources) {
    let (board, glider) = (soup(64, "B3/S23", Edges::Torus), BoardInput::file("glider.rle"));
    life::paste(&Paste::new(board.clone(), glider, (3, 3), "pasted.rle"), resources).unwrap();
    let mut diff = Diff::new(board, BoardInput::file("pasted.rle"));
    diff.output = Some("changed.rle".into());
    life::diff(&diff, resources).unwrap();
    let mut sweep = Sweep::new([Size::new(32, 32)], 4);
    (sweep.until_settled, sweep.takes_census) = (true, true);
    life::sweep(&sweep, resources).unwrap();
    life::search(&Search::new(5), resources).unwrap();
    coins::random(&coins::Random::new(10, "coins.txt"), resources).unwrap();
    coins::solve(&coins::Solve::new(["coins.txt"], "results.csv"), resources).unwrap();
}

#[test]
#[ignore = "needs strace"]
fn small_calls_start_no_thread_and_read_no_limits() {
    // To look for a file with one of these names leaves a mark in the trace.
    let marks = ["before-small-calls", "before-a-large-call"];
    if shell::errand().is_some() {
        assert!(!Path::new(marks[0]).exists());
        make_small_calls();
        assert!(!Path::new(marks[1]).exists());
        let mut simulation =
            Simulation::open(&soup(1024, "B3/S23", Edges::Torus), &Resources::default()).unwrap();
        return simulation.advance(100).unwrap();
    }
    let folder = Folder::new();
    folder.write("glider.rle", "bo$2bo$3o!");
    let test = "small_calls::small_calls_start_no_thread_and_read_no_limits";
    folder.in_new_process_under("strace -f -o trace -e trace=%file,%process", test, "call").clean();
    let trace = folder.text("trace");
    let (small, large) = trace.split_once(marks[0]).unwrap().1.split_once(marks[1]).unwrap();
    // The C library's allocator reads this, when a thread such as a test's frees memory.
    let small = small.replace("/proc/sys/vm/overcommit_memory", "");
    for sign in [" clone", "\"/proc/", "\"/sys/"] {
        assert!(!small.contains(sign), "{small}");
    }
    assert!(large.contains(" clone") && large.contains("/proc/self/cgroup"), "{large}");
}
