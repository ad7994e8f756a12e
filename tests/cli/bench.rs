//! `bench`, and the pictures of its reports.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use serde_json::{Value, json};

use crate::shell::{Ended, Folder, Signal};

const QUICK: &str = "gigalife bench --each 20ms --scratch .";

/// What a benchmark with these `flags` prints. Other tests run beside it, so it may warn of disturbed rows.
fn measure(folder: &Folder, flags: &str) -> String {
    let ended = folder.attempt(&format!("{QUICK} {flags}"));
    let is_other_warning = |line: &str| line.starts_with("warning:") && !line.contains("has disturbed");
    assert!(ended.status == Some(0) && !ended.stderr.lines().any(is_other_warning), "{ended:?}");
    ended.text()
}

fn report(folder: &Folder, flags: &str) -> Value {
    serde_json::from_str(&measure(folder, &format!("{flags} --json"))).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} in {text}");
}

fn row<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["results"].as_array().unwrap().iter().find(|row| row["name"] == name).expect(name)
}

#[test]
fn it_measures_every_kind_of_job_and_leaves_nothing() {
    let folder = Folder::new();
    let report = report(&folder, "-j 2 --repeat 1");
    let rows = report["results"].as_array().unwrap();
    assert!(rows.iter().all(|row| row["per_second"].as_f64().unwrap() > 0.0));
    let has = |job: &str, variant: &str, threads: u64| {
        rows.iter().any(|row| row["job"] == job && row["variant"] == variant && row["threads"] == threads)
    };
    assert!(
        has("kernel", "portable", 1)
            && has("kernel", "portable", 2)
            && has("in memory", "auto", 2)
            && has("little memory", "auto", 2)
    );
    assert!(["auto", "dp", "table", "linear", "parity"].iter().all(|method| has("coins", method, 2)));
    assert_eq!(row(&report, "settling-dense")["algorithm"], "dense");
    assert_eq!(row(&report, "settling-skipping")["workload"], row(&report, "settling-dense")["workload"]);
    assert_eq!(row(&report, "search")["unit"], "soups");
    assert_eq!(folder.names(), "");

    // Windows counts CPU time in steps that are as long as these rows.
    let has_cpu_time = |row: &Value| number(&row["cpu_seconds"]) > 0.0 || cfg!(windows);
    assert!(rows.iter().all(|row| has_cpu_time(row) && row["disturbed"].is_boolean()));
    assert!(row(&report, "coins-dp")["speedup"].is_null());
    for name in ["kernel-portable", "coins-auto"] {
        let [one, two] = [1, 2].map(|threads| row(&report, &format!("{name}-j{threads}")));
        let speedup = number(&two["per_second"]) / number(&one["per_second"]);
        assert_eq!(json!([one["speedup"], one["efficiency"], one["depth"]]), json!([1.0, 1.0, two["depth"]]));
        assert!((number(&two["speedup"]) / speedup - 1.0).abs() < 1e-9, "{two}");
        assert!((number(&two["efficiency"]) * 2.0 / speedup - 1.0).abs() < 1e-9, "{two}");
    }
    folder.write("a.json", report.to_string());
    let cpu = report["machine"]["cpu"].as_str().unwrap_or("unknown");
    for y in ["speedup", "efficiency"] {
        let svg = folder.run(&format!("gigalife plot a.json --y {y} -o -"));
        assert_has(&svg, &["portable", "coins", "ideal", cpu, "torus, 256 generations", "arrays of 50"]);
    }
    folder.refuses("plot a.json --y births -o -", 2, "--y speedup or --y efficiency");
    folder.refuses("plot a.json --y speedup --x depth -o -", 2, "takes no --y");
}

/// Two busy threads for each CPU leave the benchmark a third of it at most.
fn beside_busy_threads(work: impl FnOnce() -> Ended + Send) -> Ended {
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..2 * thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        let ended = scope.spawn(work).join();
        is_over.store(true, Ordering::Relaxed);
        ended.unwrap()
    })
}

#[test]
#[cfg_attr(windows, ignore = "needs script")]
fn rows_that_other_work_disturbs_are_marked_everywhere() {
    let folder = Folder::new();
    // On a terminal, the table shows the progress of a report that goes to a file.
    let command = format!("script -qec '{QUICK} --only coins --repeat 1 --json > a.json' /dev/null");
    let terminal = beside_busy_threads(|| folder.attempt(&command)).text();
    assert_has(&terminal, &["warning: other work on this machine has disturbed"]);
    let report: Value = serde_json::from_str(&folder.text("a.json")).unwrap();
    // The scheduler may leave a short row in peace, so it is open which rows are marked.
    let marked: Vec<_> =
        report["results"].as_array().unwrap().iter().filter(|row| row["disturbed"] == true).collect();
    let is_marked = |line: &&str| line.starts_with("coins") && line.trim_end().ends_with("disturbed");
    assert!(!marked.is_empty() && terminal.lines().filter(is_marked).count() == marked.len(), "{terminal}");
    let pairs = folder.summary("gigalife bench --compare a.json a.json");
    for disturbed in marked {
        assert!(row(&pairs, disturbed["name"].as_str().unwrap())["ratio"].is_null());
    }
}

#[test]
fn coin_rows_have_only_the_threads_that_memory_left_room_for() {
    let report = report(&Folder::new(), "--only coins -j 16 --memory 18M --repeat 1");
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
    measure(&folder, "--only boards --size 16,300x200 --depth 1,8 -j 1,3 --repeat 2 --json > a.json");
    let report: Value = serde_json::from_str(&folder.text("a.json")).unwrap();
    assert_eq!(report["machine"]["kernels"][0], "portable");
    assert!(report["machine"]["available_threads"].as_u64() > Some(0));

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
    measure(&folder, "--only coins -j 2,3 --repeat 1 --csv > coins.csv");
    let table = folder.text("coins.csv");
    // There are five methods, and one thread is always among the counts.
    assert!(table.starts_with("name,job,variant,workload,") && table.lines().count() == 1 + 5 + 3, "{table}");
    assert_has(&folder.run("gigalife plot coins.csv -o -"), &["M arrays/s", "arrays of 50"]);
    assert_has(&folder.run("gigalife plot coins.csv --y speedup -o -"), &["ideal"]);
    folder.refuses("plot coins.csv --x depth -o -", 1, "no rows for depths");
    measure(&folder, "--only boards --size 64 --depth 2 --repeat 1 --csv > boards.csv");
    assert!(folder.run("gigalife plot boards.csv --x depth -o -").contains("limit in memory"));
}

#[test]
fn a_disturbed_row_is_ringed_in_plots_and_has_no_ratio() {
    let folder = Folder::new();
    let saved = |mark: &str| {
        "name,job,variant,workload,width,height,threads,depth,seconds,spread,per_second,unit,limit_per_second,\
         speedup,disturbed,cpu,version\n\
         k1,kernel,avx2,8x8 torus,8,8,1,4,6.0,0.1,20.0,cell updates,90,1.0,false,Z80,0.1.0\n\
         k7,kernel,avx2,8x8 torus,8,8,7,4,2.0,0.1,60.0,cell updates,90,3.0,MARK,Z80,0.1.0\n"
            .replace("MARK", mark)
    };
    folder.write("idle.csv", saved("false"));
    let plot = |name: &str| folder.run(&format!("gigalife plot {name} --y speedup -o -"));
    assert_has(&plot("idle.csv"), &["CPU: Z80", "Workload: 8x8 torus", "\n7\n"]);
    assert!(!plot("idle.csv").contains("disturbed"));
    folder.write("summed.csv", saved("false") + "Total,,,,16,16,8,8,8.0,0.2,80.0,,180,4.0,,,\n");
    assert_eq!(plot("summed.csv"), plot("idle.csv"));
    for text in [saved("true"), saved("TRUE").replace(',', ";").replace('\n', "\r\n \r\n")] {
        folder.write("busy.csv", text);
        assert_has(&plot("busy.csv"), &["r=\"7\"", "disturbed"]);
        assert_eq!(
            folder.run("gigalife bench --compare idle.csv busy.csv --csv").split_once('\n').unwrap().1,
            "k1,8x8 torus,cell updates,20.0,20.0,1.0,true,false\nk7,8x8 torus,cell updates,60.0,60.0,,,true\n"
        );
        assert_has(&folder.run("gigalife bench --compare busy.csv idle.csv"), &["A  Z80", "disturbed"]);
    }
    folder.write("joined.csv", saved("false").replacen("Z80", "6502", 1));
    folder.refuses("bench --compare idle.csv joined.csv", 1, "several CPUs");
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
        "name,workload,unit,a_per_second,b_per_second,ratio,within_spread,disturbed\n\
         x,w,arrays,20.0,60.0,3.0,false,false\ny,w,arrays,40.0,30.0,0.75,true,false\n"
    );
    assert!(folder.run("gigalife bench --compare a.json b.json").contains("only in A: 1; only in B: 1"));
    folder.write("c.json", saved(&[("q", "w", [1.0; 3])]));
    folder.refuses("bench --compare a.json c.json", 1, "no workload in common");
    folder.write("d.json", "job,variant");
    folder.refuses(
        "bench --compare a.json d.json",
        1,
        "d.json is not what `bench --json` or `bench --csv` prints",
    );
}

#[test]
#[ignore = "needs bgolly"]
fn bgolly_stands_beside_the_engine_for_the_plane() {
    assert!(measure(&Folder::new(), "--repeat 1").contains("bgolly"));
}
