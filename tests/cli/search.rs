//! `search`, and `--soup`.

use crate::shell::{Folder, Signal};

/// The apgcodes and the counts of a census.
fn counts(table: &str) -> Vec<String> {
    let pair = |row: &str| row.split(',').step_by(3).take(2).collect::<Vec<_>>().join(" ");
    table.lines().skip(1).map(pair).collect()
}

#[test]
fn it_finds_the_soups_that_apgsearch_does() {
    let table = Folder::new().run("gigalife search --soups 24");
    assert!(table.starts_with("apgcode,name,period,count,soups\nxs4_33,block,1,"), "{table}");
    for end in [",0 1 2 3 4 5 6 7 8 9\n", ",0 5 9 10 12 14 16 19 23\n", ",pulsar,3,1,14\n"] {
        assert!(table.contains(end), "{end} in {table}");
    }
}

#[test]
fn a_find_is_shown_with_the_command_that_recovers_its_soup() {
    let folder = Folder::new();
    let ended = folder.attempt("gigalife search --symmetry D8_1 --first 756 --soups 1 -o found.csv");
    let command =
        ended.stderr.lines().find_map(|line| line.strip_prefix("found xp8_gk2gb3z11")?.split_once(": "));
    folder.run(&format!("{}; gigalife run soup.rle --until-settled --census ash.csv", command.unwrap().1));
    assert_eq!(counts(&folder.text("found.csv")), counts(&folder.text("ash.csv")));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn the_command_that_recovers_a_soup_quotes_its_root() {
    let folder = Folder::new();
    let summary = folder.run("gigalife search --root=\"-it's: \\$HOME\" --rule B36/S23 --soups 1 -o odd.csv");
    let command = summary.lines().last().unwrap().strip_prefix("soup I").unwrap().replace(":I", ":0");
    folder.run(&format!("{command}; gigalife run soup.rle --until-settled --census ash.csv"));
    assert_eq!(counts(&folder.text("odd.csv")), counts(&folder.text("ash.csv")));
}

#[test]
fn a_soup_is_taken_wherever_a_pattern_is() {
    let folder = Folder::new();
    let soup = "--soup a:b:7 --symmetry C4_1";
    folder.run(&format!(
        "gigalife convert {soup} a.rle; gigalife run {soup} -g 0 -o b.rle; gigalife diff a.rle b.rle"
    ));
    folder.run(&format!(
        "gigalife paste a.rle {soup} --at 0,0 --mode xor -o c.rle; gigalife render {soup} -o a.png"
    ));
    assert_eq!(folder.summary("gigalife info c.rle")["population"], 0);
    assert_eq!(folder.summary(&format!("gigalife info {soup}"))["bounds"]["width"], 31);
    for flags in ["--soup 7", "a.rle --soup a:7", "a.rle --symmetry C1", "--pattern o --soup a:7"] {
        assert_eq!(folder.call(&format!("run {flags}"), b"").status, Some(2), "{flags}");
    }
}

#[test]
fn it_runs_the_patterns_of_a_file() {
    let folder = Folder::new();
    folder.write("a.rle", "#N one!\nx = 3, y = 1\n3o!\n\nxq4_153\r\n#C two\n2o$\n2o! 5o!\no!\n#C the end\n");
    let table =
        "apgcode,name,period,count,soups\nxp2_7,blinker,2,5,0 3\nxq4_153,glider,4,1,1\nxs4_33,block,1,1,2\n";
    assert_eq!(folder.run("gigalife search --patterns a.rle"), table);
    let mut packed = flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
    std::io::Write::write_all(&mut packed, &folder.read("a.rle")).unwrap();
    assert_eq!(folder.call("search --patterns -", &packed.finish().unwrap()).clean(), table.as_bytes());
    let summary = folder.summary("gigalife search --patterns a.rle --first 1 --soups 2 -o a.csv");
    assert!(summary["soups"] == 2 && summary["objects"] == 2 && summary["root"].is_null(), "{summary}");
    assert!(
        folder.attempt("gigalife search --patterns a.rle --soups 9").stderr.contains("has only 5 patterns")
    );

    folder.write("b.rle", "x = 3, y = 1, rule = B36/S23\n3o!\nx = 3, y = 1, rule = B3/S23\n3o!\n");
    assert_eq!(folder.summary("gigalife search --patterns b.rle --soups 1 -o b.csv")["rule"], "B36/S23");
    folder.fails(1, "b.rle:3: this pattern has the rule B3/S23", "gigalife search --patterns b.rle");
    assert_eq!(counts(&folder.run("gigalife search --patterns b.rle --rule B3/S23")), ["xp2_7 2"]);
    let long = "o$".repeat(200_000);
    for (text, words) in [
        ("3o!\n\n3o$\n2o?o!\n", "c.rle:4"),
        ("3o!\nxs5_33\n", "c.rle:2: the apgcode has 4 cells"),
        ("3o!\nx = 3, y = 3\n3o$", "cut short"),
        ("x = 3, y = 1, rule = B3/S23:T9,9\n3o!", "c.rle:1: this pattern lies on"),
        ("#C nothing\n", "c.rle has no patterns"),
        (&long, "256 KiB"),
    ] {
        folder.write("c.rle", text);
        folder.fails(1, words, "gigalife search --patterns c.rle");
    }
    folder.refuses("search --patterns a.rle -o a.rle", 2, "same file as its input");
}

#[test]
fn a_soup_that_lives_long_dies_late_or_ends_large_is_counted_itself() {
    let folder = Folder::new();
    let blocks = format!("{0}${0}4$", "2o3b".repeat(30)).repeat(26);
    // The second is a glider that meets a block after a long flight, and the third one that meets it much later.
    let crash = |far| {
        format!("bo$2bo$3o{}${}2o${}2o!", far + 1, format_args!("{}b", far + 3), format_args!("{}b", far + 3))
    };
    folder.write("a.rle", format!("{blocks}!\n{}\n{}\n", crash(150), crash(6300)));
    let table = folder.run("gigalife search --patterns a.rle");
    for row in
        ["megasized_31h,,,1,0\n", "messless_6h,,,1,1\n", "methuselah_25k,,,1,2\n", "messless_252h,,,1,2\n"]
    {
        assert!(table.contains(row), "{row} in {table}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs script")]
fn a_sweep_on_a_terminal_says_how_to_get_the_soup_of_a_row() {
    let folder = Folder::new();
    let sweep = "gigalife sweep --random 9 --seed 7 --seeds 1 --edges infinite -g 50 -o a.csv";
    let shown = folder.run(&format!("script -qec '{sweep}' /dev/null"));
    let command = shown.lines().find_map(|line| line.strip_prefix("A row's soup: ")).unwrap();
    let row = [("WxH", "9x9"), ("SEED", "7"), ("DENSITY", "0.5"), ("RULE", "B3/S23")];
    folder.run(&row.iter().fold(command.to_owned(), |command, (name, value)| command.replace(name, value)));
    let summary = folder.summary("gigalife run soup.rle -g 50");
    assert!(
        summary["edges"] == "infinite"
            && folder.text("a.csv").ends_with(&format!(",50,{},,\n", summary["population"]))
    );
}

#[test]
fn flags_that_cannot_work_are_refused() {
    let folder = Folder::new();
    folder.refuses("search", 2, "needs --soups, --time-limit or --patterns");
    folder.refuses("search --soups 1 --rule B0/S8", 2, "has B0");
    folder.refuses("search --soups 2 --first 18446744073709551614", 2, "lower --first");
    for flag in ["--resume", "--time-limit 1h", "--checkpoint-every 1s"] {
        folder.refuses(&format!("search --soups 1 {flag}"), 2, "needs -o with a file");
    }
}

#[test]
fn a_time_limit_alone_ends_with_the_census_so_far_and_the_search_can_go_on() {
    let folder = Folder::new();
    let mut soups = 0;
    for _ in 0..2 {
        let before = soups;
        while soups == before {
            soups = folder.summary("gigalife search --time-limit 300ms -o a.csv")["soups"].as_u64().unwrap();
        }
        assert!(soups > before);
    }
    folder.run(&format!("gigalife search --soups {soups} -o b.csv"));
    folder.assert_same("a.csv", "b.csv");
    folder.refuses("search --soups 1 -o a.csv", 1, "more than --soups");
    folder.refuses("search --soups 1e9 --root other -o a.csv", 1, "is of another search");
    folder.fails(
        75,
        "soups are kept in a.csv.checkpoint",
        "gigalife search --soups 1e9 --time-limit 1ms -o a.csv",
    );
    folder
        .write("a.csv.checkpoint", folder.text("a.csv.checkpoint").replacen("\"count\":", "\"count\":1", 1));
    folder.refuses("search --soups 1e9 -o a.csv", 1, "is damaged");
}

#[test]
fn it_can_be_killed_at_any_moment() {
    let folder = Folder::new();
    let search = "gigalife search --symmetry D8_4 -o a.csv";
    let saved = |folder: &Folder| {
        let text = std::fs::read(folder.path("a.csv.checkpoint")).unwrap_or_default();
        serde_json::from_slice::<serde_json::Value>(&text).map_or(0, |saved| saved["next"].as_u64().unwrap())
    };
    for signal in [Signal::KILL, Signal::TERM, Signal::KILL] {
        let before = saved(&folder);
        let running = folder.start(&format!("{search} --soups 1e12 --checkpoint-every 1ms"));
        folder.wait_until(|folder| saved(folder) > before);
        assert!(running.stop(signal).status != Some(0) && !folder.has("a.csv"));
    }
    let soups = saved(&folder) + 5;
    folder.run(&format!(
        "{search} --soups {soups} --resume; gigalife search --symmetry D8_4 --soups {soups} -o b.csv"
    ));
    folder.assert_same("a.csv", "b.csv");
    assert_eq!(folder.names(), "a.csv b.csv");
}
