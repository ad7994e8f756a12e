//! `bench`, and the pictures of its reports.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::shell::Folder;

const QUICK: &str = "gigalife bench --each 20ms --scratch .";

fn row<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["results"].as_array().unwrap().iter().find(|row| row["name"] == name).expect(name)
}

#[test]
fn it_measures_every_kind_of_job_and_leaves_nothing() {
    let folder = Folder::new();
    let report = folder.summary(&format!("{QUICK} -j 2 --repeat 1"));
    let rows = report["results"].as_array().unwrap();
    assert!(rows.iter().all(|row| row["per_second"].as_f64().unwrap() > 0.0));
    let has = |job: &str, variant: &str, threads: u64| {
        rows.iter().any(|row| row["job"] == job && row["variant"] == variant && row["threads"] == threads)
    };
    assert!(
        has("kernel", "portable", 1)
            && has("kernel", "portable", 2)
            && has("in memory", "auto", 2)
            && has("out of core", "auto", 2)
    );
    assert!(["auto", "dp", "table", "linear", "parity"].iter().all(|method| has("coins", method, 2)));
    assert_eq!(row(&report, "settling-dense")["algorithm"], "dense");
    assert_eq!(row(&report, "settling-skipping")["workload"], row(&report, "settling-dense")["workload"]);
    assert_eq!(folder.names(), "");
}

#[test]
fn coin_rows_have_only_the_threads_that_memory_left_room_for() {
    let report = Folder::new().summary(&format!("{QUICK} --only coins -j 16 --memory 16M --repeat 1"));
    let threads = row(&report, "coins-auto")["threads"].as_u64().unwrap();
    assert!((1..16).contains(&threads), "{threads}");
}

#[test]
fn a_signal_stops_the_measuring_of_limits_and_leaves_nothing() {
    let folder = Folder::new();
    let running = folder.start("gigalife bench --only coins -j 16 --scratch .");
    folder.wait_until(|folder| !folder.names().is_empty());
    let ended = running.stop(Signal::TERM);
    // The limits would have come before the error, and the table's header on stdout.
    ended.assert_first_error(143, "interrupted");
    assert_eq!((ended.text(), folder.names()), (String::new(), String::new()));
}

#[test]
fn a_report_has_the_machine_what_was_really_used_and_the_share_of_each_limit() {
    let folder = Folder::new();
    folder.run(&format!(
        "{QUICK} --only boards --size 16,300x200 --depth 1,8 -j 1,3 --repeat 2 --json > a.json"
    ));
    let report: Value = serde_json::from_str(&folder.text("a.json")).unwrap();
    assert_eq!(report["machine"]["kernels"][0], "portable");
    assert!(report["machine"]["available_threads"].as_u64() > Some(0));
    let number = |value: &Value| value.as_f64().unwrap();

    // A tiny board has work for one thread, however many it is given.
    let tiny = row(&report, "kernel-portable-j3");
    assert_eq!(
        json!([tiny["width"], tiny["generations"], tiny["threads"], tiny["repeats"]]),
        json!([16, 256, 1, 2])
    );
    assert!((number(&tiny["per_second"]) * number(&tiny["seconds"]) / 65536.0 - 1.0).abs() < 1e-9);
    assert!(number(&tiny["least_seconds"]) <= number(&tiny["seconds"]));

    let deep = row(&report, "depth-on-disk-8");
    let limits = &report["limits"];
    let limit = number(&limits["logic_cell_updates_per_second"])
        .min(64.0 * number(&limits["disk_write_bytes_per_second"]));
    assert!(
        deep["depth"] == 8
            && (number(&deep["share"]) * limit / number(&deep["per_second"]) - 1.0).abs() < 1e-9
    );
    assert!(!folder.text("a.json").contains("coins"));

    let scaling = folder.run("gigalife plot a.json -o -");
    assert!(["threads", "portable, 300x200", "logic ceiling"].iter().all(|words| scaling.contains(words)));
    let roofline = folder.run("gigalife plot a.json --x depth -o -");
    assert!(
        ["generations per pass", "in memory, 16x16", "limit on disk"]
            .iter()
            .all(|words| roofline.contains(words))
    );
    folder.refuses("plot a.json --x size -o -", 2, "--x threads or --x depth");
}

#[test]
fn the_csv_has_the_same_rows_and_can_be_drawn() {
    let folder = Folder::new();
    folder.run(&format!("{QUICK} --only coins --repeat 1 --csv > coins.csv"));
    let table = folder.text("coins.csv");
    assert!(table.starts_with("name,job,variant,workload,") && table.lines().count() == 6, "{table}");
    folder.refuses("plot coins.csv -o -", 1, "no rows for kernels");
    folder.run(&format!("{QUICK} --only boards --size 64 --depth 2 --repeat 1 --csv > boards.csv"));
    assert!(folder.run("gigalife plot boards.csv --x depth -o -").contains("limit in memory"));
}

#[test]
fn two_reports_compare_where_their_workloads_are_the_same() {
    let folder = Folder::new();
    let saved = |rows: &[(&str, &str, [f64; 3])]| {
        let row = |&(name, workload, [least, median, most]): &(&str, &str, [f64; 3])| {
            json!({
                "name": name, "job": "j", "variant": "v", "threads": 1, "workload": workload, "unit": "arrays",
                "per_second": 120.0 / median, "seconds": median, "least_seconds": least, "most_seconds": most,
            })
        };
        json!({ "version": "0.1.0", "results": rows.iter().map(row).collect::<Vec<_>>() }).to_string()
    };
    folder.write(
        "a.json",
        saved(&[("x", "w", [5.0, 6.0, 7.0]), ("y", "w", [2.0, 3.0, 4.0]), ("z", "w", [1.0; 3])]),
    );
    folder.write(
        "b.json",
        "\u{feff}".to_owned()
            + &saved(&[("y", "w", [4.0; 3]), ("x", "w", [2.0; 3]), ("z", "other", [1.0; 3])]),
    );
    assert_eq!(
        folder.run("gigalife bench --compare a.json b.json --csv"),
        "name,workload,unit,a_per_second,b_per_second,ratio,within_spread\n\
         x,w,arrays,20.0,60.0,3.0,false\ny,w,arrays,40.0,30.0,0.75,true\n"
    );
    assert!(folder.run("gigalife bench --compare a.json b.json").contains("only in A: 1; only in B: 1"));
    folder.write("c.json", saved(&[("q", "w", [1.0; 3])]));
    folder.refuses("bench --compare a.json c.json", 1, "no workload in common");
    folder.write("d.json", "job,variant");
    folder.refuses("bench --compare a.json d.json", 1, "d.json is not what `bench --json` prints");
}

#[test]
#[ignore = "needs bgolly"]
fn bgolly_stands_beside_the_engine_for_the_plane() {
    assert!(Folder::new().run(&format!("{QUICK} --repeat 1")).contains("bgolly"));
}
