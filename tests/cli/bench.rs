//! `bench`.

use crate::shell::Folder;

#[test]
fn it_measures_every_kind_of_job_and_leaves_nothing() {
    let folder = Folder::new();
    let report = folder.summary("gigalife bench --each 20ms --scratch . -j 2");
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
    assert_eq!(folder.names(), "");
}

#[test]
#[ignore = "needs bgolly"]
fn bgolly_stands_beside_the_engine_for_the_plane() {
    assert!(Folder::new().run("gigalife bench --each 20ms").contains("bgolly"));
}
