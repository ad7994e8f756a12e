//! A token that is foreign to a text format brings an error wherever it is put, outside comments and titles.

use super::*;

const TOKENS: [&str; 10] = ["?", "z", "junk", "NaN", "n/a", "%", "é", "\0", "<br>", "some more words"];

type Rows = [Vec<bool>];

fn drawn(rows: &Rows, cells: [&str; 2], gap: &str) -> Vec<String> {
    rows.iter()
        .map(|row| Vec::from_iter(row.iter().map(|&alive| cells[usize::from(alive)])).join(gap))
        .collect()
}

/// The board in each text format: what takes any text above it, the rest, and what takes any text below it.
fn texts(rows: &Rows, bench: &Bench) -> Vec<(String, String, &'static str)> {
    let (width, height) = (rows[0].len(), rows.len());
    let lines = |cells, gap| drawn(rows, cells, gap).join("\n") + "\n";
    let digits = ["0", "1"];
    let numbers = Vec::from_iter((0..width).map(|column| column.to_string())).join(",");
    let indexed = drawn(rows, digits, ",").into_iter().enumerate().map(|(y, row)| format!("{y},{row}\n"));
    let live = Vec::from_iter(people::live_of(rows));
    let macrocell = bench.write_runs("a.mc", &Meta::new(Topology::Plane), &runs_of(live.clone())).unwrap();
    let (signature, nodes) = str::from_utf8(&macrocell).unwrap().split_once('\n').unwrap();
    let rle = drawn(rows, ["b", "o"], "").join("$\n");
    [
        ("", lines(digits, " "), ""),
        ("", lines(digits, ""), ""),
        ("", lines(["FALSE", "TRUE"], "\t"), ""),
        ("", lines(["", "1"], ","), ""),
        ("A title\n", lines(["0,0", "1,0"], ";"), ""),
        (&format!(",{numbers}\n"), indexed.collect(), ""),
        (&format!("{height} {width}\n"), lines(digits, " "), ""),
        ("", lines([".", "#"], ""), ""),
        ("Generation 1:\n", lines(["-", "X"], " "), ""),
        ("", lines([".", "O"], ""), ""),
        ("!A comment\n", lines([".", "O"], ""), ""),
        ("", format!("[[{}]]", drawn(rows, digits, ",").join("],\n[")), ""),
        ("", format!("x = {width}, y = {height}, rule = B3/S23:P99,99\n{rle}"), "!"),
        ("", format!("x = {width}, y = {height}, rule = HighLife\n{rle}"), "!"),
        ("", rle.clone(), "!"),
        ("#Life 1.05\n#P ", format!("-3 4\n{}", lines([".", "*"], "")), ""),
        ("#Life 1.06\n", live.iter().map(|(y, x)| format!("{x} {y}\n")).collect(), ""),
        (&format!("{signature}\n#R "), nodes.replace("#R ", "").replace("#G 0\n", ""), ""),
        // Netpbm allows any text after a bitmap's last cell.
        (
            "P1\n",
            format!("{width} {height}\n{}", lines(digits, " ").trim_end().trim_end_matches(['0', '1'])),
            "1",
        ),
        ("", format!("P2\n{width} {height}\n9\n{}", lines(["0", "9"], " ")), ""),
    ]
    .map(|(above, text, below)| (above.into(), text, below))
    .into()
}

#[test]
fn a_foreign_token_is_an_error_wherever_it_stands() {
    let (bench, mut random) = (Bench::new(8 << 20), Dice::new(28));
    for _ in 0..15 {
        let (width, height) = (4 + random.below(9), 3 + random.below(4));
        // Each row has both states, or a token could be the second symbol of a drawing.
        let cell = |random: &mut Dice, x| x == 0 || x == width - 1 || x != 1 && random.below(2) == 0;
        let rows: Vec<Vec<_>> =
            (0..height).map(|_| (0..width).map(|x| cell(&mut random, x)).collect()).collect();
        for (above, text, below) in texts(&rows, &bench) {
            let clean = format!("{above}{text}{below}");
            let overrides = flags(if text.starts_with("1,,") { "alive=1" } else { "" });
            bench.read(clean.as_bytes(), &overrides).expect(&clean);
            for _ in 0..15 {
                let (before, after) = text.split_at(random.below(text.len() + 1));
                let gap = random.pick(&["", "", " ", ","]);
                let spoilt = format!("{above}{before}{gap}{}{gap}{after}{below}", random.pick(&TOKENS));
                assert!(bench.read(spoilt.as_bytes(), &overrides).is_err(), "{spoilt:?}");
            }
        }
    }
}
