//! A refusal's advice, when followed, gives the board that it promises.

use super::*;
use crate::Mention;

/// A file, a part of its error, and the [picture](Seen::picture) that each flag in that error gives.
const AMBIGUOUS: &[(&str, &str, &[&str])] = &[
    ("###\n000\n000", "could be numbers under a comment", &[".../...", "ooo/.../..."]),
    ("000\n#00\n", "could be numbers under a comment", &["...", ".../o.."]),
    ("1,,1\n,1,\n", "could be dead cells or a margin", &["o.o/.o."]),
    ("1,1,\n1,1,\n", "could be dead cells or a margin", &["oo./oo."]),
    (",,,,\n,1,1,1,\n,,,,\n", "could be dead cells or a margin", &["...../.ooo./....."]),
    (",1\n1,\n,\n", "could be dead cells or a margin", &[".o/o./.."]),
    ("x,y\n0,1\n1,1", "in:1: these two columns could be coordinates or cells", &["0,1 oo", ".o/oo"]),
    ("x,y\n5,6\n6,6", "expected 0 or 1", &["5,6 oo"]),
    ("0 1\n-1 1", "in:2: expected 0 or 1", &["-1,1 oo"]),
    ("0 0\n1 0\n2 0", "in:3: expected 0 or 1", &["0,0 ooo"]),
    ("2 2\n0 1\n1 1\n1 0", "in:1: the size is given as 2 by 2", &["0,0 .o./oo./..o"]),
    ("3\n0 1\n1 1\n1 0", "in:1: the size is given as 3 by 3", &["0,0 .o/oo"]),
    ("c1,c0,c2\n0,1,1", "in:1: the columns' names are out of order", &[".oo"]),
    ("C,B,A\n0,1,1", "out of order", &[".oo"]),
    ("c0,c1,label\n0,1,1", "not of their series", &[".oo"]),
    ("label,c0,c1\n0,1,1\n1,0,0", "sets the first column apart", &[".oo/o.."]),
    (",a,b\n1,1,1\n1,0,0", "sets the first column apart", &["ooo/o.."]),
    ("01\n01\n\n10\n10", "in:4: a blank line", &[".o/.o/o./o."]),
    ("0,1\n0,1\n,\n1,0", "in:4: a blank line", &[".o/.o/o."]),
    ("1\n\n1", "in:3: a blank line", &["o/o"]),
    (".#\n.#\n\n#.", "in:4: a blank line", &[".o/.o/o."]),
    (".*\n\n*.", "in:3: the blank line above this row could be a dead row", &["0,0 .o/../o.", ".o/o."]),
    ("# #\n# #", "space", &["oo/oo"]),
    (" # \n # ", "space", &["o/o"]),
];

/// The flags that a message names with a value, as [`flags`] takes them.
fn flags_in(error: &Error) -> Vec<String> {
    let flag = |mention: &Mention| Some(format!("{}={}", mention.setting.name(), mention.value.as_ref()?));
    error.message().mentions().into_iter().filter_map(flag).collect()
}

#[test]
fn each_flag_in_a_refusal_chooses_its_reading() {
    let bench = Bench::new(8 << 20);
    for &(text, cause, pictures) in AMBIGUOUS {
        let error = bench.read(text.as_bytes(), &flags("")).expect_err(text);
        let follow = |flag: &String| bench.read(text.as_bytes(), &flags(flag)).expect(text).picture();
        assert!(error.to_string().contains(cause), "{text:?}: {error}");
        assert_eq!(flags_in(&error).iter().map(follow).collect::<Vec<_>>(), pictures, "{text:?}: {error}");
    }
}

#[test]
fn a_doubt_that_comes_after_the_sample_is_settled_alike() {
    let bench = Bench::new(8 << 20);
    for (dead_row, last, boards) in
        [("000\n", "#00\n", [(20_000, 0), (20_001, 1)]), ("...\n", "\n#..\n", [(20_002, 1), (20_001, 1)])]
    {
        let text = dead_row.repeat(20_000) + last;
        let error = bench.read(text.as_bytes(), &flags("")).unwrap_err();
        let follow = |flag: &String| {
            let seen = bench.read(text.as_bytes(), &flags(&format!("{flag} edges=dead"))).unwrap();
            (seen.size.unwrap().height, seen.runs.len())
        };
        assert_eq!(flags_in(&error).iter().map(follow).collect::<Vec<_>>(), boards, "{error}");
    }
}

#[test]
fn of_two_rules_the_user_chooses() {
    let bench = Bench::new(8 << 20);
    for text in [
        "#r 23/36\nx = 1, y = 1, rule = B3/S23\no!",
        "#R B36S23\nx = 1, y = 1, rule = B3/S23\no!",
        "#Life 1.05\n#R 23/36\n#N\n*",
        "[M2]\n#R HighLife\n#R Life\n*$",
    ] {
        let error = bench.read(text.as_bytes(), &flags("")).expect_err(text);
        let follow = |flag: &String| bench.read(text.as_bytes(), &flags(flag)).unwrap().meta.rule.to_string();
        assert_eq!(flags_in(&error).iter().map(follow).collect::<Vec<_>>(), ["B36/S23", "B3/S23"], "{error}");
    }
}

#[test]
fn advice_in_words_works() {
    let bench = Bench::new(8 << 20);
    for (text, words, advice, mended, mended_words, picture) in [
        ("XO\nOO", "", "name the live symbol with `BoardInput::alive`", "XO\nOO", "alive=X", "o./.."),
        ("░░", "", "name the live symbol with `BoardInput::alive`", "░░", "alive=▓", ".."),
        (" *\n**", "", "write dead cells as dots", ".*\n**", "", "0,0 .o/oo"),
        ("P1 1 1 1", "from=rle", "drop `from`", "P1 1 1 1", "", "o"),
        ("(5,6)\n(6,6)", "", "say which with `from`", "(5,6)\n(6,6)", "from=life106", "5,6 oo"),
        ("i,j\n5,6", "from=life106", "such as x,y or row,col", "row,col\n5,6", "from=life106", "6,5 o"),
        ("Step 1 now\n0 1 0\n0 1 1", "", "start it with #", "# Step 1 now\n0 1 0\n0 1 1", "", ".o./.oo"),
        ("bo$o", "", "put a ! after its cells", "bo$o!", "", "0,0 .o/o."),
        ("#r 23/3 as ever\no!", "", "stands in brackets", "#r 23/3 (as ever)\no!", "", "0,0 o"),
        ("Here:\n```\n0 1\n```", "", "only the lines between the fences", "0 1\n", "", ".o"),
    ] {
        let error = bench.read(text.as_bytes(), &flags(words)).expect_err(text).to_string();
        assert!(error.contains(advice), "{text:?}: {error}");
        assert_eq!(bench.read(mended.as_bytes(), &flags(mended_words)).unwrap().picture(), picture);
    }
}
