//! Records that are read without framing come out as those that the general parser reads, bad ones too.

use super::*;

/// What comes of a text in which bad arrays are let pass.
fn with_slips(folder: &TempDir, head: &str, lines: &[String], job: impl Fn(Solve) -> Solve) -> Observed {
    let job =
        job(Solve { keep_going: true, ..job_on(folder, "text", format!("{head}\n{}", lines.concat())) });
    seen(&job, attempt(&job, Resources { threads: 1, ..Resources::default() }))
}

/// Now and then puts one of `slips` into a line, or takes a byte out.
fn slipped(mut line: String, seed: u64, slips: &[&str]) -> String {
    let place = split_mix(seed, 1) as usize % line.len();
    match split_mix(seed, 0) % 12 {
        0 => line.insert_str(place, slips[split_mix(seed, 2) as usize % slips.len()]),
        1 => _ = line.remove(place),
        _ => {}
    }
    line + "\n"
}

#[test]
fn objects_that_are_like_the_first_read_as_any_other() {
    let (folder, games) = (tempdir().unwrap(), games(false));
    let slips = ["\"", "\\", ",", " ", "]", "[", "}", "-", ".5", "e+02", "null", "0", "x", ":"];
    let with_list = |index: usize, game: &[i64]| {
        format!(r#"{{"id":{index},"coins":[{}],"k":"v{index}","z":1.5}}"#, joined(game, ","))
    };
    let by_keys = |index: usize, game: &[i64]| {
        format!(r#"{{"c0": {}, "k": true, "c1": {index}, "id": "a", "z": "b"}}"#, game[0])
    };
    for record in [&with_list as &dyn Fn(usize, &[i64]) -> String, &by_keys] {
        // The keys are learnt from the start, which therefore has no slips.
        let mut lines = vec![record(0, &[1]) + "\n"; 2000];
        lines.extend(
            (0..).zip(&games).map(|(index, game)| slipped(record(index, game), index as u64, &slips)),
        );
        let job = |job| Solve {
            keep: vec!["k".into()],
            exclude: vec!["z".into()],
            to: Some(OutputFormat::Jsonl),
            ..job
        };
        let first = record(0, &[1]);
        let quick = with_slips(&folder, &first, &lines, job);
        assert!(quick == with_slips(&folder, &first.replace('{', "{  "), &lines, job));
        assert!((100..400).contains(&quick.result.unwrap().invalid));
    }
}

#[test]
fn runs_of_counted_lines_read_as_any_other() {
    let folder = tempdir().unwrap();
    for after_count in [" ", "\n"] {
        let mut lines = vec![format!("2{after_count}1 2\n"); 12_000];
        for (seed, game) in (0..).zip(games(false)) {
            let coins: Vec<_> = game.iter().map(|coin| coin.abs() % 20).skip(1).collect();
            let line = format!("{}{after_count}{}", coins.len(), joined(&coins, " "));
            lines.push(slipped(line, seed, &[" 7", "\n", "0", "-", "x", " "]));
        }
        let job = |job| Solve { from: Some(InputFormat::Judge), ..job };
        let quick = with_slips(&folder, "", &lines, job);
        // A blank at the end of a line ends a run.
        let lines: Vec<_> = lines.iter().map(|line| line.replace('\n', " \n")).collect();
        let general = with_slips(&folder, "", &lines, job);
        assert!(quick.output == general.output && quick.result == general.result);
        assert!(quick.result.unwrap().invalid > 50);
    }
}

#[test]
fn quoted_cells_and_full_floats_read_as_plain_numbers_do() {
    let (folder, games) = (tempdir().unwrap(), games(false));
    let quoted = text(&games, |_, game| format!("\"{}\",\"\",\r\n", joined(game, "\",\"")));
    let in_full = |coin: &i64| format!("{:.18e}", *coin as f64).replace('e', "e+0");
    let savetxt = text(&games, |_, game| Vec::from_iter(game.iter().map(in_full)).join(" ") + "\n");
    for content in [quoted, savetxt] {
        assert!(run(&job_on(&folder, "text", content)).output == results(&games, None));
    }
}
