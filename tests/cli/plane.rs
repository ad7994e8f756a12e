//! `gigalife run` on the infinite plane.

use std::{
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::json;

use crate::shell::Folder;

fn folder_with(name: &str, text: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, text);
    folder
}

fn rle(cells: &str) -> Folder {
    folder_with("in.rle", &format!("x = 0, y = 0\n{cells}\n"))
}

#[test]
fn methuselahs_end_as_they_are_known_to() {
    for (cells, generations, population, width, height) in
        [("b2o$2o$bo!", 1103, 116, 501, 525), ("bo$3bo$2o2b3o!", 5206, 633, 2325, 2497)]
    {
        let found = rle(cells).summary(&format!("gigalife run in.rle -g {generations}"));
        assert_eq!(
            json!([found["population"], found["bounds"]["width"], found["bounds"]["height"]]),
            json!([population, width, height])
        );
    }
    let diehard = rle("6bo$2o$bo3b3o!");
    let [before, after] = [129, 130].map(|end| diehard.summary(&format!("gigalife run in.rle -g {end}")));
    assert_eq!(json!([before["population"], after["population"], after["bounds"]]), json!([2, 0, null]));
}

#[test]
fn a_settled_pattern_skips_ahead() {
    let found = rle("3o!").summary("gigalife run in.rle -g 1000000000001");
    assert_eq!(found["bounds"], json!({"x": 1, "y": -1, "width": 1, "height": 3}));
}

/// Gliders far apart, in no order, moved down and to the right by `steps`.
fn scattered_gliders(steps: i64) -> Vec<(i64, i64)> {
    let place = |index: i64, factor: i64| index * factor % 999_999_999_989 - 500_000_000_000 + steps;
    let glider = |index| {
        [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
            .map(|(x, y)| (x + place(index, 618_033_988_749), y + place(index, 414_213_562_373)))
    };
    (0..120_000).flat_map(glider).collect()
}

#[test]
fn gliders_that_outgrow_the_memory_all_arrive() {
    let mut text = "#Life 1.06\n".to_owned();
    scattered_gliders(0).iter().for_each(|(x, y)| writeln!(text, "{x} {y}").unwrap());
    let folder = folder_with("in.lif", &text);
    folder.summary("gigalife run in.lif -g 16 --memory 19M -o out.lif");
    let text = folder.text("out.lif");
    let cell =
        |line: &str| line.split_once(' ').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).unwrap();
    let mut expected = scattered_gliders(4);
    expected.sort_unstable_by_key(|&(x, y)| (y, x));
    assert!(text.lines().filter(|line| !line.starts_with('#')).map(cell).eq(expected));
}

#[test]
fn what_the_plane_cannot_do_is_refused_with_its_cause() {
    rle("3o!").refuses("run in.rle --rule B03/S23", 2, "B0");
    rle("1000000000000000000o!").refuses("run in.rle", 1, "--scratch");
    let end = 1i64 << 62;
    let folder = folder_with("in.lif", &format!("#Life 1.06\n{end} 0\n{end} 1\n{end} 2\n"));
    folder.refuses("run in.lif -g 2 -o out.lif", 1, "2^62");
    assert!(!folder.has("out.lif"));
    let folder = folder_with("in.lif", "#Life 1.06\n0 0\n900000000 900000000\n");
    folder.refuses("convert in.lif out.pbm", 1, "rle");
    folder.fails(1, "rle", "gigalife run in.lif --rule B3/S0 -o out.pbm");
    assert_eq!(folder.names(), "in.lif out.pbm.1.mc");
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// `None` if bgolly does not take the pattern for one of two states.
fn population_by_bgolly(file: &Path, generation: u64) -> Option<u64> {
    let algorithm = if file.to_string_lossy().contains(".mc") { "HashLife" } else { "QuickLife" };
    let flags = ["-a", algorithm, "-i", "1", "-m", &generation.to_string()];
    let output = Command::new("bgolly").args(flags).arg(file).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout).replace(',', "");
    text.lines().find_map(|line| line.strip_prefix(&format!("{generation}: "))?.trim().parse().ok())
}

#[test]
#[ignore = "needs bgolly"]
fn gollys_own_patterns_get_its_populations() {
    const MOST_CELLS: u64 = 5_000_000;
    let (folder, mut compared) = (Folder::new(), 0);
    for file in files_under("/usr/share/golly/Patterns".into()) {
        let name = file.to_str().unwrap();
        if ![".rle", ".lif", ".mc"].iter().any(|extension| name.contains(extension)) {
            continue;
        }
        let info = folder.call(&format!("info {name} --json"), b"");
        if info.status != Some(0) {
            info.assert_failed(1, name);
            continue;
        }
        // Golly gives B0 rules another meaning.
        let start: serde_json::Value = serde_json::from_slice(&info.stdout).unwrap();
        if start["population"].as_u64().unwrap() > MOST_CELLS
            || start["rule"].as_str().unwrap().starts_with("B0")
        {
            continue;
        }
        let end: serde_json::Value =
            serde_json::from_slice(&folder.call(&format!("run {name} -g 100 --json"), b"").stdout).unwrap();
        if let Some(population) = population_by_bgolly(&file, end["generation"].as_u64().unwrap()) {
            assert_eq!(end["population"], population, "{}", file.display());
            compared += 1;
        }
    }
    assert!(compared >= 120, "only {compared} patterns were compared");
}
