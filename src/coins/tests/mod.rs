//! Whole jobs: nothing may depend on where pieces are cut, or on how many threads or ranks there are.

mod answers;
mod data_sets;
mod mutations;
mod past_the_sample;
mod quick_paths;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use tempfile::{TempDir, tempdir};

use super::*;
use crate::{
    Error, IoMode, Monitor, Resources,
    runtime::{
        io::npy::{Order, header_bytes},
        splitmix::split_mix,
        team::on_threads,
    },
};

/// All that a user sees of a job.
#[derive(Debug, PartialEq)]
struct Observed {
    result: Result<Summary, String>,
    output: Option<String>,
    reports: Vec<String>,
}

#[derive(Default)]
struct Reports(Mutex<Vec<String>>);

impl Monitor for Reports {
    fn warning(&self, message: &str) {
        self.0.lock().unwrap().push(message.into());
    }

    fn bad_record(&self, error: &Error) {
        self.0.lock().unwrap().push(error.to_string());
    }
}

fn attempt(job: &Solve, resources: Resources) -> (Result<Summary, String>, Vec<String>) {
    let reports = Arc::new(Reports::default());
    let result = solve(job, &Resources { monitor: Some(reports.clone()), ..resources });
    (result.map_err(|error| error.to_string()), std::mem::take(&mut reports.0.lock().unwrap()))
}

fn seen(job: &Solve, (result, reports): (Result<Summary, String>, Vec<String>)) -> Observed {
    let output = fs::read_to_string(&job.output).ok().inspect(|_| fs::remove_file(&job.output).unwrap());
    Observed { result, output, reports }
}

/// Runs `job` with pieces from the smallest to the largest, and returns what all runs agree on.
fn run(job: &Solve) -> Observed {
    let machines = [
        (1 << 30, 1, IoMode::Auto),
        (16 << 20, 1, IoMode::Stream),
        (17 << 20, 3, IoMode::Map),
        (22_000_000, 2, IoMode::Auto),
    ];
    let [first, others @ ..] = machines.map(|(memory_bytes, threads, io)| {
        seen(job, attempt(job, Resources { memory_bytes, threads, io, ..Resources::default() }))
    });
    for other in others {
        assert_eq!((&other.result, &other.reports), (&first.result, &first.reports));
        assert!(other.output == first.output, "the outputs of {:?} differ", job.inputs);
    }
    first
}

fn run_on_ranks(job: &Solve, ranks: usize) -> Observed {
    let resources = Resources { memory_bytes: 32 << 20, threads: 2, ..Resources::default() };
    let mut all = on_threads(ranks, |link| attempt(job, Resources { link: Some(link), ..resources.clone() }));
    assert!(all[1..].iter().all(|(result, reports)| *result == all[0].0 && reports.is_empty()), "{all:?}");
    seen(job, all.swap_remove(0))
}

fn arrays_and_invalid(summary: &Summary) -> (u64, u64) {
    (summary.arrays, summary.invalid)
}

fn job_on(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> Solve {
    fs::write(folder.path().join(name), bytes).unwrap();
    Solve::new([folder.path().join(name)], folder.path().join("out"))
}

/// Mostly short games, and with `long` some that span many pieces.
fn games(long: bool) -> Vec<Vec<i64>> {
    let len = |game: u64| if long && game % 700 == 5 { 12_000 + game } else { 1 + split_mix(7, game) % 20 };
    (0..2000)
        .map(|game| (0..len(game)).map(|place| (split_mix(game, place) % 2000) as i64 - 100).collect())
        .collect()
}

fn joined(game: &[i64], separator: &str) -> String {
    game.iter().map(i64::to_string).collect::<Vec<_>>().join(separator)
}

fn printed_by_r(game: &[i64]) -> String {
    let lines = (1..).step_by(9).zip(game.chunks(9));
    lines.map(|(place, line)| format!("{:>7} {}\n", format!("[{place}]"), joined(line, " "))).collect()
}

fn text(games: &[Vec<i64>], record: impl Fn(usize, &[i64]) -> String) -> String {
    games.iter().enumerate().map(|(index, game)| record(index, game)).collect()
}

/// The expected output, where `id` gives each id as CSV has it.
fn results(games: &[Vec<i64>], id: Option<&dyn Fn(usize) -> String>) -> Option<String> {
    let rows = text(games, |index, game| {
        let Outcome { winner, first_total, second_total } = play(game);
        format!(
            "{index},{}{winner},{first_total},{second_total}\n",
            id.map_or(String::new(), |id| id(index) + ",")
        )
    });
    Some(format!("index,{}winner,first_total,second_total\n{rows}", if id.is_some() { "id," } else { "" }))
}

fn npy(games: &[Vec<i64>], order: Order) -> Vec<u8> {
    let (rows, columns) = (games.len(), games.iter().map(Vec::len).max().unwrap());
    let at = |item: usize| {
        if order == Order::Fortran { (item % rows, item / rows) } else { (item / columns, item % columns) }
    };
    let items = (0..rows * columns)
        .map(at)
        .map(|(row, column)| games[row].get(column).map_or(f32::NAN, |&coin| coin as f32));
    header_bytes(">f4", order, &format!("{rows}, {columns}"))
        .into_iter()
        .chain(items.flat_map(f32::to_be_bytes))
        .collect()
}

#[test]
fn every_shape_of_text_reads_the_same_wherever_it_is_cut() {
    let (folder, games) = (tempdir().unwrap(), games(true));
    let wrapped =
        |game: &[i64]| game.chunks(7).map(|line| joined(line, "  ")).collect::<Vec<_>>().join("\r\n ");
    for (name, text) in [
        ("commas", text(&games, |_, game| joined(game, ",") + ",,\r\n")),
        ("tabs", text(&games, |_, game| format!("# a, \"b\n\n{}\n", joined(game, "\t")))),
        ("returns", text(&games, |_, game| joined(game, ",0;") + "\r")),
        ("wrapped", text(&games, |_, game| format!("[ {}]\r\n", wrapped(game)))),
        ("judge", text(&games, |_, game| format!("{}\n{}\n", game.len(), joined(game, " ")))),
        ("printed by R", text(&games, |_, game| printed_by_r(game))),
        ("document", serde_json::to_string(&games).unwrap()),
        ("indented", serde_json::to_string_pretty(&games).unwrap()),
    ] {
        assert!(run(&job_on(&folder, name, text)).output == results(&games, None), "{name}");
    }
    let mut job =
        job_on(&folder, "spread", text(&games, |_, game| format!("{} {}\n", game.len(), wrapped(game))));
    job.from = Some(InputFormat::Judge);
    assert!(run(&job).output == results(&games, None));
}

#[test]
fn only_the_last_zero_closes_a_judges_text_wherever_it_is_cut() {
    let (folder, mut games) = (tempdir().unwrap(), games(true));
    for game in games.iter_mut().step_by(2) {
        game.clear();
    }
    let text = text(&games, |_, game| format!("{}\n{}\n", game.len(), joined(game, " ")));
    assert!(run(&job_on(&folder, "judge", text + "0\n\n# the end\n")).output == results(&games, None));
}

#[test]
fn a_long_column_is_one_array_by_its_count_or_by_the_flag() {
    let folder = tempdir().unwrap();
    let game: Vec<_> = (0..60_000).map(|place| (split_mix(9, place) % 5000) as i64).collect();
    let (column, expected) = (joined(&game, "\n"), results(std::slice::from_ref(&game), None));
    assert!(run(&job_on(&folder, "counted", format!("60000\n{column}"))).output == expected);
    assert!(run(&job_on(&folder, "assigned", format!("coins = [{column}]"))).output == expected);
    let named = job_on(&folder, "named", format!("coins\n{column}"));
    assert!(run(&Solve { from: Some(InputFormat::Column), ..named }).output == expected);
    let bare = run(&job_on(&folder, "bare", column));
    assert!(bare.result.unwrap_err().contains("`from` = column"));
}

#[test]
fn an_indented_or_labelled_header_above_lines_is_skipped_whole() {
    let folder = tempdir().unwrap();
    for header in ["   day 12", "days = [1, 2]"] {
        let job = job_on(&folder, "headed", format!("{header}\n3 2 2\n"));
        let job = Solve { from: Some(InputFormat::Lines), header: Some(true), ..job };
        assert_eq!(run(&job).output, results(&[vec![3, 2, 2]], None), "{header}");
    }
}

#[test]
fn arrays_in_any_layout_are_never_others_in_silence() {
    let folder = tempdir().unwrap();
    let mut right_cases = 0;
    for case in 0..1500 {
        let pick = |choice: u64, end: u64| split_mix(case, choice) % end;
        let (most_coins, most_value) = ([2, 3, 9][pick(0, 3) as usize], [3, 1000][pick(1, 2) as usize]);
        let layout = pick(2, 9);
        let game = |index: u64| {
            let len = if layout == 7 { most_coins } else { 1 + pick(10 + index, most_coins) };
            (0..len).map(|place| 1 + pick(100 + 10 * index + place, most_value) as i64).collect()
        };
        let games: Vec<Vec<i64>> = (0..1 + pick(3, 4)).map(game).collect();
        let counted = |after_count: &str, gap: &str| {
            text(&games, |_, game| format!("{}{after_count}{}\n", game.len(), joined(game, gap)))
        };
        let names: Vec<_> = (1..=most_coins).map(|column| format!("\"V{column}\"")).collect();
        let content = match layout {
            0 => counted("\n", " "),
            1 => counted("\n", "\n"),
            2 => counted("\n", " ") + "0\n",
            3 => format!("{}\n{}", games.len(), counted("\n", " ")),
            4 => format!("{}\n{}", games.len(), counted(" ", " ")),
            5 => text(&games, |_, game| format!("Input: nums = [{}]\n", joined(game, ","))),
            6 => {
                "Saved today\n".to_owned()
                    + &text(&games, |_, game| format!("{{\"a\":[{}]}}\n", joined(game, ",")))
            }
            7 => {
                names.join(" ")
                    + &text(&games, |row, game| format!("\n\"{}\" {}", row + 1, joined(game, " ")))
            }
            _ => text(&games, |_, game| format!("{}\n", joined(game, " "))),
        };
        let from = (layout < 5 && pick(4, 2) == 0).then_some(InputFormat::Judge);
        let job = Solve { from, ..job_on(&folder, "text", &content) };
        let seen = seen(&job, attempt(&job, Resources { threads: 1, ..Resources::default() }));
        let is_right = seen.output == results(&games, None);
        // Arrays under a lone count that they fit are a judge's by definition.
        let is_counted = layout == 8 && games[0].len() == 1;
        let names_flag = seen.result.as_ref().is_err_and(|error| error.contains("say which with `from`"));
        assert!(is_right || names_flag || is_counted, "{content:?} {from:?}: {seen:?}");
        assert!(is_right || !matches!(layout, 5 | 6), "{content:?} {from:?}: {seen:?}");
        assert_eq!(seen.reports, [""; 0]);
        right_cases += u64::from(is_right);
    }
    assert!(right_cases > 1300);
}

#[test]
fn runs_of_short_lines_mix_with_others_under_every_method() {
    let (folder, mut games) = (tempdir().unwrap(), games(false));
    for (index, game) in games.iter_mut().enumerate().filter(|(index, _)| index % 300 % 41 > 0) {
        game.iter_mut().for_each(|coin| *coin = coin.abs() * (1 + index as i64 / 400));
    }
    let header: Vec<_> = (0..20).map(|column| format!("c{column}")).collect();
    for (head, gap, end) in [
        ("", ",", "\n"),
        ("", ", ", "\r\n"),
        ("", " ", "\n\n"),
        ("", ";", "\n"),
        (&header.join("|"), "|", "\n"),
    ] {
        let mut job =
            job_on(&folder, "short", format!("{head}\n{}", text(&games, |_, game| joined(game, gap) + end)));
        for method in [Method::Auto, Method::Dp, Method::Linear, Method::Table] {
            job.method = method;
            assert!(run(&job).output == results(&games, None), "{gap:?} by {method}");
        }
    }
    let too_wide = job_on(&folder, "wide", format!("c0,c1\n{}1,2,3\n", "1,2\n".repeat(50)));
    assert!(run(&too_wide).result.unwrap_err().contains("wide:52: \"3\" is in column 3"));
}

#[test]
fn ids_stay_with_their_arrays_wherever_a_text_is_cut() {
    let (folder, games) = (tempdir().unwrap(), games(true));
    // The first quoted newline comes late, after ranges of lines have been read side by side.
    let id =
        |index: usize| if index > 900 { format!("\"{index}]\r\n\"\",\n\"") } else { format!("k{index}") };
    let json_id =
        |index: usize| if index > 900 { format!(r#"{index}]\r\n\",\n"#) } else { format!("k{index}") };
    let object = |index, game: &[i64]| {
        format!("{{\"coins\": [{}], \"x\": {{}}, \"id\": \"{}\"}}", joined(game, ", "), json_id(index))
    };
    for (name, text) in [
        (
            "before",
            "id,coins\r\n".to_owned()
                + &text(&games, |index, game| format!("{},\"[{}]\"\r\n", id(index), joined(game, ", "))),
        ),
        (
            "after",
            "coins;id\n".to_owned()
                + &text(&games, |index, game| format!("[{}];{}\n", joined(game, ","), id(index))),
        ),
        ("lines", text(&games, |index, game| object(index, game) + "\n")),
        (
            "records",
            format!("[{}]", text(&games, |index, game| ",".repeat(index.min(1)) + &object(index, game))),
        ),
    ] {
        assert!(run(&job_on(&folder, name, text)).output == results(&games, Some(&id)), "{name}");
    }
}

#[test]
fn npy_reads_the_same_in_both_orders_and_any_shape() {
    let folder = tempdir().unwrap();
    for games in [games(false), games(true)[..9].to_vec(), games(true)[5..6].to_vec()] {
        for order in [Order::C, Order::Fortran] {
            assert!(run(&job_on(&folder, "a.npy", npy(&games, order))).output == results(&games, None));
        }
    }
}

#[test]
fn random_arrays_are_the_same_in_every_format() {
    let folder = tempdir().unwrap();
    for (arrays, length) in
        [(3000, 0..=9), (3, 20_000..=20_000), (0, 4..=4), (1, 30_000..=30_000), (1, 0..=0), (4, 0..=0)]
    {
        let formats = InputFormat::NAMES.iter().map(|name| name.parse().unwrap());
        let outputs = formats
            .filter(|&format| format != InputFormat::Npy || length.start() == length.end())
            .filter(|&format| format != InputFormat::Parquet || cfg!(feature = "parquet"))
            .filter(|&format| format != InputFormat::Column || arrays == 1)
            .map(|format| {
                let (path, to) = (folder.path().join("arrays"), Some(format));
                let job = Random {
                    length: length.clone(),
                    values: i64::MIN..=i64::MAX,
                    to,
                    ..Random::new(arrays, &path)
                };
                random(&job, &Resources::default()).unwrap();
                let seen = run(&Solve { from: to, ..Solve::new([path], folder.path().join("out")) });
                assert_eq!(seen.result.as_ref().map(arrays_and_invalid), Ok((arrays, 0)), "{format}");
                seen.output
            });
        assert_eq!(outputs.collect::<std::collections::HashSet<_>>().len(), 1);
    }
}

#[test]
fn a_long_array_has_the_same_moves_and_totals_by_every_method() {
    let folder = tempdir().unwrap();
    // Ties, and decimal places that first appear far into the array.
    let coins = (0..6001)
        .map(|place| format!("{}{} ", split_mix(3, place) % 3, if place == 5000 { ".25" } else { "" }));
    let mut job = Solve { moves: true, ..job_on(&folder, "long", coins.collect::<String>()) };
    let linear = run(&job).output.unwrap();
    assert!(linear.contains(".25,"));
    job.method = Method::Dp;
    assert_eq!(run(&job).output.unwrap(), linear);
    (job.method, job.moves) = (Method::Linear, false);
    assert!(linear.contains(run(&job).output.unwrap().lines().nth(1).unwrap()));
}

#[test]
fn faults_have_their_lines_wherever_a_text_is_cut() {
    let folder = tempdir().unwrap();
    let (short, long) = ("1,2,3\n".repeat(20_000), "17,\n".repeat(20_000));
    let text = format!(
        "{short}4,x\n[{long}2O,\n{long}]\n[{long}nan,{}1]\n[{}]\n5,inf\n9\n",
        "nan,".repeat(9000),
        "1e34,".repeat(9000)
    );
    let mut job = job_on(&folder, "bad", text);
    let stopped = run(&job);
    assert!(
        stopped.result.unwrap_err().ends_with("bad:20001: \"x\" is not a number") && stopped.output.is_none()
    );
    job.keep_going = true;
    for memory_bytes in [16 << 20, 1 << 30] {
        let seen = seen(&job, attempt(&job, Resources { memory_bytes, ..Resources::default() }));
        assert_eq!(seen.result.as_ref().map(arrays_and_invalid), Ok((20_006, 5)));
        assert!(seen.output.unwrap().ends_with("20004,invalid,,\n20005,first,9,0\n"));
        for (report, expected) in seen.reports.iter().zip([
            ":20001: ",
            ":40002: \"2O\"",
            ":80004: ",
            ":80005: the array is too large",
            ":80006: ",
        ]) {
            assert!(report.contains(expected), "{report}");
        }
    }
}

#[test]
fn a_residue_past_the_budget_is_refused_with_a_size_that_does() {
    let folder = tempdir().unwrap();
    let mut job = job_on(&folder, "sorted", joined(&(100_000..900_000).collect::<Vec<_>>(), " "));
    let with = |job: &Solve, mebibytes: u64| {
        attempt(job, Resources { memory_bytes: mebibytes << 20, ..Resources::default() }).0
    };
    let refusal = with(&job, 18).unwrap_err();
    assert!(refusal.contains("sorted:1: the fusion residue"), "{refusal}");
    let advised = refusal.rsplit("memory_bytes` = ").next().unwrap().split(' ').next().unwrap();
    assert!(with(&job, advised.parse().unwrap()).is_ok());
    job.method = Method::Parity;
    assert_eq!(seen(&job, (with(&job, 18), vec![])).output.unwrap(), "index,winner\n0,first\n");
}

#[test]
fn a_job_that_starts_again_with_one_worker_says_everything_once() {
    let folder = tempdir().unwrap();
    let sorted = joined(&(100_000..520_000).collect::<Vec<_>>(), " ");
    let text = format!("{}{sorted}\nx\n5 5\n", "1 2\ny\n\n3\n".repeat(3000));
    let job = Solve { keep_going: true, ..job_on(&folder, "late", text) };
    let within = |memory_bytes, threads| {
        seen(&job, attempt(&job, Resources { memory_bytes, threads, ..Resources::default() }))
    };
    let roomy = within(1 << 30, 1);
    assert_eq!(roomy.result.as_ref().map(arrays_and_invalid), Ok((9003, 3001)));
    // The residue takes 6.4 MiB, which is all that the least worker leaves.
    assert!(within(21_750_000, 4) == roomy);
}

#[test]
fn a_table_that_only_fits_beside_one_worker_is_solved() {
    let folder = tempdir().unwrap();
    let text = format!("{}{}\n", "3 2\n".repeat(50_000), "7 ".repeat(1380));
    let job = Solve { method: Method::Table, ..job_on(&folder, "late", text) };
    let mut has_run = false;
    for mebibytes in (10..60).step_by(4) {
        let runs_on = |threads| {
            let resources = Resources { memory_bytes: mebibytes << 20, threads, ..Resources::default() };
            attempt(&job, resources).0.is_ok_and(|summary| arrays_and_invalid(&summary) == (50_001, 0))
        };
        let runs = runs_on(1);
        assert!(runs == runs_on(16) && runs >= has_run, "{mebibytes}");
        has_run = runs;
    }
    assert!(has_run);
}

fn assert_ranks_agree(job: &Solve) {
    let alone = seen(job, attempt(job, Resources::default()));
    for ranks in [1, 2, 3, 5] {
        assert!(run_on_ranks(job, ranks) == alone, "{ranks} ranks on {:?}: {:?}", job.inputs, alone.result);
    }
}

#[test]
fn ranks_write_what_one_process_does() {
    let (folder, games) = (tempdir().unwrap(), games(true));
    let lines = |games: &[Vec<i64>]| text(games, |_, game| joined(game, " ") + "\r\n");
    let table =
        "Title\nid,a,b\n".to_owned() + &text(&games, |index, game| format!("=k{index},{},5\n", game[0]));
    let jobs = [
        job_on(&folder, "lines", lines(&games)),
        job_on(&folder, "long first", format!("\u{feff}{}\n1 2", joined(&games[5].repeat(3), ","))),
        job_on(&folder, "one", "3 2 2"),
        job_on(&folder, "empty", ""),
        Solve { to: Some(OutputFormat::Jsonl), moves: true, ..job_on(&folder, "table", table) },
        Solve { to: Some(OutputFormat::Bool), ..job_on(&folder, "rows", npy(&games[6..600], Order::C)) },
        job_on(&folder, "columns", npy(&games[3..6], Order::Fortran)),
    ];
    jobs.iter().for_each(assert_ranks_agree);
    let inputs: Vec<PathBuf> = jobs.iter().flat_map(|job| job.inputs.clone()).collect();
    assert_ranks_agree(&Solve { inputs, ..jobs[0].clone() });
}

#[test]
fn ranks_report_what_one_process_does() {
    let folder = tempdir().unwrap();
    let text = "1 2\n\n".repeat(3000) + &"3 x\n4\n".repeat(1500);
    let holes = header_bytes("<f4", Order::C, "9, 1")
        .into_iter()
        .chain((0..9).flat_map(|row| (1.0 / (7 - row) as f32).to_le_bytes()));
    let (one, rows) = (job_on(&folder, "bad", text), job_on(&folder, "rows", holes.collect::<Vec<_>>()));
    let several =
        Solve { inputs: [&rows, &one, &one].map(|job| job.inputs[0].clone()).into(), ..one.clone() };
    for job in [one, rows, several] {
        assert_ranks_agree(&job);
        assert_ranks_agree(&Solve { keep_going: true, ..job });
    }
}

#[test]
#[cfg(not(feature = "parquet"))]
fn parquet_is_refused_by_a_build_without_it() {
    let folder = tempdir().unwrap();
    let to_parquet = Solve { to: Some(OutputFormat::Parquet), ..job_on(&folder, "a.txt", "1 2") };
    for job in [job_on(&folder, "a.parquet", "PAR1\x15\0"), to_parquet] {
        let Observed { result, output, .. } = run(&job);
        assert!(result.unwrap_err().contains("the feature `parquet`") && output.is_none());
    }
    let refusal =
        random(&Random::new(1, folder.path().join("b.parquet")), &Resources::default()).unwrap_err();
    assert!(refusal.to_string().contains("the feature `parquet`"));
}

#[test]
#[cfg(feature = "parquet")]
fn what_ranks_cannot_share_is_refused_by_name() {
    let folder = tempdir().unwrap();
    let made = |name: &str| {
        random(&Random::new(9, folder.path().join(name)), &Resources::default()).unwrap();
        Solve::new([folder.path().join(name)], folder.path().join("out"))
    };
    for (job, cause) in [
        (made("a.parquet"), "one Parquet file"),
        (made("a.csv.gz"), "compressed"),
        (made("a.json"), "one JSON document"),
        (job_on(&folder, "judge", "2\n1 2\n"), "a count before each array"),
        (job_on(&folder, "returns", "1 2\r3 4\r"), "end in CR"),
        (job_on(&folder, "wrapped", format!("[{}]\n", "1\n".repeat(99))), "span several lines"),
        (Solve { inputs: vec!["-".into()], ..made("a.csv") }, "stdin"),
        (Solve { output: Path::new("-").into(), ..made("a.csv") }, "stdout"),
        (Solve { to: Some(OutputFormat::Parquet), ..made("a.csv") }, "Parquet output"),
    ] {
        let Observed { result, output, .. } = run_on_ranks(&job, 2);
        assert!(
            result.as_ref().is_err_and(|error| error.contains("cannot share") && error.contains(cause)),
            "{result:?}"
        );
        assert_eq!(output, None);
    }
}
