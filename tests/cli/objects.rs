//! `identify`, and the settling of patterns that are large, slow or never done.

use serde_json::{Value, json};

use crate::shell::Folder;

fn json_of(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.gigalife(&format!("{arguments} --json"))).unwrap()
}

fn settling_of(folder: &Folder, pattern: &str) -> Value {
    let end = json_of(folder, &format!("run {pattern} --until-settled"));
    json!([end["stable_from"], end["period"]])
}

#[test]
fn identify_prints_the_keys_that_apply() {
    let folder = Folder::new();
    folder.write("ship.rle", "x = 5, y = 4\nbo2bo$o$o3bo$4o!\n");
    let ship = json_of(&folder, "identify ship.rle");
    let told = ["kind", "period", "dx", "dy", "speed", "apgcode", "volatility"].map(|key| &ship[key]);
    assert_eq!(json!(told), json!(["spaceship", 4, -2, 0, "c/2 orthogonal", "xq4_6frc", null]));
    assert_eq!(
        folder.gigalife("identify --pattern diehard"),
        "kind        dies\nfrom        generation 130\n"
    );
    folder.refuses("identify --pattern glider --max-period 0", 2, "--max-period");
    assert!(folder.gigalife("identify --pattern pulsar --max-period 2").contains("within --max-period"));
    folder.refuses("identify --pattern block-laying-switch-engine", 2, "not its cells");
    folder.refuses("identify lost.rle", 1, "lost.rle");
}

#[test]
fn a_long_row_of_blocks_and_a_fleet_of_gliders_have_settled() {
    let folder = Folder::new();
    let blocks = "2ob".repeat(86);
    assert_eq!(settling_of(&folder, &format!("--pattern {blocks}${blocks}!")), json!([0, 1]));
    let gliders = ["bo8b", "2bo7b", "3o7b"].map(|row| row.repeat(70)).join("$") + "8$";
    folder.write("fleet.rle", format!("x = 700, y = 700\n{}!\n", gliders.repeat(70)));
    assert_eq!(settling_of(&folder, "fleet.rle"), json!([0, 4]));
}

#[test]
fn a_common_period_past_the_limit_is_reported_without_being_run() {
    let folder = Folder::new();
    let mut cells = "#Life 1.06\n".to_owned();
    for (place, name) in
        ["Achim's p144", "Gabriel's p138", "pentadecathlon", "burloaferimeter"].iter().enumerate()
    {
        let arguments = ["run", "--pattern", name, "-g", "0", "-o", "-", "--to", "life106"];
        let listed = String::from_utf8(crate::shell::call_in(".", &arguments, "").clean()).unwrap();
        for (x, y) in listed.lines().skip(1).filter_map(|line| line.split_once(' ')) {
            cells += &format!("{} {y}\n", x.parse::<i64>().unwrap() + 100 * place as i64);
        }
    }
    folder.write("four.lif", cells);
    let end = json_of(&folder, "run four.lif --until-settled");
    assert_eq!(json!([end["stable_from"], end["period"]]), json!([0, 115_920]));
    assert!(end["generation"].as_u64().unwrap() < 1000, "{end}");
}

#[test]
fn what_never_settles_is_told_why() {
    let folder = Folder::new();
    let warning_of = |arguments: &str| {
        let ended = folder.call(arguments, b"");
        assert_eq!(ended.status, Some(0), "{ended:?}");
        ended.stderr
    };
    let engine = warning_of("run --pattern 3obo$o$3b2o$b2obo$obobo! --until-settled -g 20000");
    assert!(engine.contains("yl144_1_16_afb5f3db909e60548f086e22ee3353ac"), "{engine}");
    let explosion = warning_of("run --random 16 --edges infinite --rule B34/S34 --until-settled");
    assert!(explosion.contains("population has passed the limit"), "{explosion}");
    let burning = warning_of("run --random 1000 -g 50 --census c.csv");
    assert!(burning.contains("warning:") && !burning.contains("--max-period"), "{burning}");
}

#[test]
fn a_sweep_under_an_explosive_rule_has_the_row_of_its_run() {
    let folder = Folder::new();
    let soup = "--random 16 --edges infinite --rule B34/S34 --until-settled";
    folder.call(&format!("sweep {soup} --seeds 1 -o runs.csv"), b"");
    let end: Value = serde_json::from_str(&folder.call(&format!("run {soup} --json"), b"").text()).unwrap();
    let row = format!(",{},{},,\n", end["generation"], end["population"]);
    assert!(folder.text("runs.csv").ends_with(&row), "{row}");
}
