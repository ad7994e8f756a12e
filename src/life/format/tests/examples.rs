//! Files as people have them, each with the board or the message that must come of it.

use super::*;
use crate::{ErrorKind, life::model::topology::Topology};

/// A file, flags, and its [picture](Seen::picture).
pub(super) const CLEAN: &[(&str, &str, &str)] = &[
    ("P1\n# c\n3 2\n010\n# c\n1 0\n1", "", ".o./o.o"),
    ("P2 2 2 # c\n255\n0 255 255\n0\n", "", ".o/o."),
    ("[[0,1,0],[1,0,1]]", "", ".o./o.o"),
    ("[\n  [\n    true,\n    false\n  ]\n]\n", "", "o."),
    ("Input: board = [[1], [0],];\n", "", "o/."),
    ("x = [[0,1,1,0,1,1,0,0,1,\"1\",1.0]]", "", ".oo.oo..ooo"),
    ("[[0. 1.]\n [ True False]]", "", ".o/o."),
    ("[]", "", ""),
    ("// c\n# c\n[[1]]", "", "o"),
    ("### c ###\n#NOTE! c\n#0,0\n0,1 # c\n1,0,# c", "", ".o/o."),
    ("0110110011\n1000000001\n", "", ".oo.oo..oo/o........o"),
    ("# c\n\n0 1 # c\n# c\n  1\t0  \n\n", "", ".o/o."),
    ("0.000e+00 1.000e+00\n-0.0 1\n", "", ".o/.o"),
    ("0,1,\n1, 0,\n,,\n", "", ".o/o."),
    ("0,0;1,0\n1,00;0\n", "", ".o/o."),
    ("\"0\",\"1\"\nTRUE,false\n", "", ".o/o."),
    ("0\t1\n1\t1\n0\t0\n", "", ".o/oo/.."),
    ("0,1,1;\n1,0,0;\n", "", ".oo/o.."),
    ("1\n0\n1", "", "o/./o"),
    ("x = 3, y = 3\nbo$2bo$3o!", "", "0,0 .o./..o/ooo"),
    (
        "#N a\n  x=0,y=0,rule=23/3\n1\n2bo$ o2\no3$\n#C c\nx2y! by 3o$",
        "",
        "0,0 ............o/ooo........../............./............./ooo..........",
    ),
    ("#C c\n#CXRLE Pos=-5,7 Gen=3\nx = 1, y = 1\n2.A$A!", "", "-5,7 ..o/o.."),
    ("x = 6, y = 1, rule = LifeHistory\nABCDE!", "", "0,0 o.o.o"),
    ("x = 1, y = 1, rule = B3/S23:P0,0\no!", "", "0,0 o"),
    ("x = 0, y = 0\n!", "", "0,0 "),
    ("3o!", "", "0,0 ooo"),
    ("\n!Name: a\n.O\n\n*oX\n\n", "", "0,0 .o./.../ooo"),
    ("!a\n\nO\n!b\nO", "", "0,1 o/o"),
    ("ooo\n.o.\n!the end", "", "0,0 ooo/.o."),
    ("#Life 1.05\n#D d\n#N\n#P 1 1\n**\n#P -1 0\n.*\n.\n*\n#P 2 1\n**", "", "-1,0 .o.../..ooo/o...."),
    ("#P\n*.*", "from=life105", "0,0 o.o"),
    ("#Life 1.06\n1 0\n-1 -1\n 0\t0 \n1 0\n", "", "-1,-1 o../.oo"),
    ("#Life 1.06\n", "", "0,0 "),
    ("5,6\n", "from=life106", "5,6 o"),
    ("[M2]\n#G 5\n.*$*$\n4 0 0 0 1\n5 2 0 0 0", "", "-8,-7 .o/o."),
    ("[M2]\n#R LifeHistory\n1 1 2 0 3\n2 0 0 0 1\n3 0 0 0 2\n4 3 0 0 0", "", "-2,-1 o./.o"),
    ("[M2]\n$$$$....*$\n", "", "0,1 o"),
    ("[M2] (golly 3.3)\n#R B3/S23\n", "", "0,0 "),
    // From courses and puzzles.
    ("#.#\n.##\n", "", "o.o/.oo"),
    ("0|1|0\n0|1|0\n0|0|0", "", ".o./.o./..."),
    ("0|0\n0|0", "", "../.."),
    ("!.!\n.!.", "alive=!", "o.o/.o."),
    ("# a glider's tail\n###\n...", "", "ooo/..."),
    ("#\n.\n#", "", "o/./o"),
    ("  - X -\n  X X -\n", "", ".o./oo."),
    ("_@\n@_", "", ".o/o."),
    ("0█0\n█00", "", ".o./o.."),
    ("⬜\u{fe0f}⬛\n⬛⬛", "alive=⬛", ".o/oo"),
    (".$.\n$..", "", ".o./o.."),
    ("..1\n1.1", "", "..o/o.o"),
    ("XO\nOO", "alive=O", ".o/oo"),
    ("bo\nob", "alive=b", "o./.o"),
    ("01\n11", "alive=0", "o./.."),
    ("0.0 1.0", "alive=1", ".o"),
    ("# #\n# #", "alive=#", "oo/oo"),
    ("\t.x\n\tx", "", "0,0 .o/o."),
    (". *\n* *", "", "0,0 .o/oo"),
    ("..\n.O", "edges=torus", "../.o"),
    ("..\n.O", "from=grid", "../.o"),
    ("2 3\n..o\no..", "", "..o/o.."),
    ("3,2\n0 0 1\n1 0 0", "", "..o/o.."),
    ("2\n3\n001\n100", "", "..o/o.."),
    ("2\n10\n01", "", "o./.o"),
    ("1 1\n0", "", "."),
    ("10\n1\n0000000001", "", ".........o"),
    ("10\n11\n01", "", "o./oo/.o"),
    ("x,y\n5,6\n6,6", "from=life106", "5,6 oo"),
    ("\"row\";\"col\"\n5;6\n6;6", "from=life106", "6,5 o/o"),
    ("x = 2, y = 1, rule = B36/23 (a remark)\n2o2!", "", "0,0 oo"),
    ("P1 2 1 01\nThe end.", "", ".o"),
    // Titles, headers and indexes.
    (",0,1,2\n0,0,1,0\n1,1,0,1\n", "", ".o./o.o"),
    (",0,1,2\n7,0,1,0\n3,1,0,1\n", "", ".o./o.o"),
    (",0,1\n0,0,1\n1,1,0\n", "", ".o/o."),
    (",0.0,1.0,2.0\n0.0,1.0,0.0,1.0\n", "", "o.o"),
    (",0\n0,1\n", "", "o"),
    ("\t0\t1\n0\t0\t1\n1\t1\t0\n", "", ".o/o."),
    ("0,1,2\n0,1,0\n1,0,1\n", "", ".o./o.o"),
    ("0,0,1\n1,1,0\n", "", "..o/oo."),
    ("0,0,1\n1,1,0\n2,1,1\n", "", ".o/o./oo"),
    ("   0  1  2\n0  0  1  0\n1  1  0  1\n", "", ".o./o.o"),
    ("\"\",\"V1\",\"V2\"\n\"1\",0,1\n\"2\",1,0\n", "", ".o/o."),
    ("\"V1\" \"V2\"\n\"1\" 0 1\n\"2\" 1 0\n", "", ".o/o."),
    ("name,a,b\nr1,0,1\nr2,1,0\n", "", ".o/o."),
    ("id,c0,c1\n7,0,1\n9,1,0\n", "", ".o/o."),
    ("a,b\n0,1\n1,0\n", "", ".o/o."),
    ("left,right\n0,1\n1,0\n", "", ".o/o."),
    ("alive\n0\n1\n", "", "./o"),
    (",0,1\n,1,0\n", "", ".o/o."),
    ("Generation 1\n0 1 1\n1 0 0\n", "", ".oo/o.."),
    ("Generation 1,,\n,,\n0,1,1\n1,0,0\n", "", ".oo/o.."),
    ("My board, saved 2024-01-01\n\nsep=;\n0;1\n1;0\n", "", ".o/o."),
    ("Glider\n======\n01\n10\n", "", ".o/o."),
    ("Generation 1:\n2 3\n..*\n*..\n", "", "..o/o.."),
    ("Oscillator\n.O.\n.O.\n", "", "1,0 o/o"),
    ("Generation 10\n01100\n", "", ".oo.."),
    ("Glider\n\n.O\nO.\n", "", "0,0 .o/o."),
    ("#\n# A board\n#\n.#\n#.\n", "", ".o/o."),
    ("| a | b |\n|---|:-:|\n| 0 | 1 |\n| 1 | 0 |\n", "", ".o/o."),
    ("```csv\n0,1\n1,0\n```\n", "", ".o/o."),
    ("\n```json\n[[0,1,1,0,1]]\n```", "", ".oo.o"),
    ("```\n#C a `glider`\nx = 3, y = 3\nbo$2bo$3o!\n```", "", "0,0 .o./..o/ooo"),
    // Blank lines and empty values.
    ("01\n\n10\n\n11\n\n", "", ".o/o./oo"),
    ("\n.#\n\n#.\n\n", "", ".o/o."),
    ("3 2\n01\n01\n\n10\n", "", ".o/.o/o."),
    ("5,6\n,\n", "from=life106", "5,6 o"),
    ("0,1,2\n,1.0,\n1.0,,1.0\n", "alive=1", ".o./o.o"),
    ("2024-01-01\n0 1\n1 0\n", "", ".o/o."),
    ("1;;1\n;1;\n", "alive=1", "o.o/.o."),
    ("1,1,\n,,1\n", "alive=1", "oo./..o"),
    ("A glider\n\t1\t\n\t\t1\n1\t1\t1\n\t\t\n", "alive=1", ".o./..o/ooo/..."),
    // Patterns that have lost a mark or their line ends.
    ("x = 3, y = 3\nbo$2bo$3o", "", "0,0 .o./..o/ooo"),
    ("x = 3, y = 2\nbo$o$", "", "0,0 .o/o."),
    ("x = 3, y = 3, rule = B3/S23 bo$2bo$\n3o!", "", "0,0 .o./..o/ooo"),
    ("x = 3, y = 3, rule = B3/S23 bo$2bo$\n3o!", "rule=HighLife", "0,0 .o./..o/ooo"),
    ("x = 3, y = 2 2b o$3o! a remark", "", "0,0 ..o/ooo"),
    ("x = 2, y = 2\nbo$ # a comment\no!", "", "0,0 .o/o."),
    ("#r 23/3\nx = 1, y = 1, rule = Life\no!", "", "0,0 o"),
    ("#P-6,-4\n**\n#P-6 -3\n.*", "", "-6,-4 oo/.o"),
    ("**\n#P 1 1\n*", "", "0,0 oo/.o"),
    ("2\n7 6\n8 7\n", "from=life106", "7,6 o./.o"),
    ("cell_y,cell_x\n6,7\n", "from=life106", "7,6 o"),
    // Placement.
    ("x = 1, y = 1\no!", "size=3x2 at=2,1", ".../..o"),
    ("#Life 1.06\n-1 0\n0 1", "size=3x2 at=1,0", "o../.o."),
    ("[[0,1],[0,1]]", "size=2x3 at=-1,1", "../o./o."),
    ("x = 1, y = 1, rule = B3/S23:T4,2\no!", "", "..../..o."),
    ("x = 2, y = 1, rule = B3/S23:P3\n2o!", "", ".../oo./..."),
    ("x = 0, y = 1\no!", "size=3x2", "o../..."),
    ("x = 4, y = 1\no!", "size=3x2", "o../..."),
    ("#CXRLE Pos=-1,-1\nx = 1, y = 1\no!", "rule=B3/S23:T4,2", ".o../...."),
    ("o2b$!", "size=5x3", "...../.o.../....."),
    ("O.\nO\n\n", "size=4x4", "..../.o../.o../...."),
    ("#Life 1.06\n-2 -1\n1 0", "size=4x2", "o.../...o"),
    ("[M2]\n*$\n4 0 0 0 1", "size=3x3", ".../.../.o."),
    ("x = 1, y = 1, rule = B3/S23:T9,9\no!", "edges=infinite", "0,0 o"),
    ("[[0,0],[0,1]]", "edges=infinite", "1,1 o"),
];

#[test]
fn clean_files_read_the_same_however_they_are_saved() {
    let bench = Bench::new(8 << 20);
    for &(text, words, picture) in CLEAN {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts =
            [text.into(), format!("\u{feff}{text}"), text.replace('\n', " \r\n"), text.replace('\n', "\r")];
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            let seen = bench.read(&bytes, &flags(words)).unwrap_or_else(|error| panic!("{text:?}: {error}"));
            assert_eq!((&*seen.picture(), &*bench.take_warnings()), (picture, ""), "{text:?}");
        }
    }
}

#[test]
fn an_extension_that_lies_does_not_change_the_board() {
    let bench = Bench::new(8 << 20);
    for (&(text, words, picture), extension) in
        CLEAN.iter().flat_map(|one| EXTENSIONS.map(|name| (one, name)))
    {
        if extension == "lif" && text.starts_with("0\t1\n") {
            continue; // A true tie, which the next test has.
        }
        let name = format!("a.{extension}");
        std::fs::write(bench.path(&name), text).unwrap();
        let seen = bench.open_file(&name, &flags(words)).and_then(|(board, _)| bench.see(board));
        assert_eq!(seen.map(|seen| seen.picture()).ok().as_deref(), Some(picture), "{text:?} as {name}");
    }
}

#[test]
fn the_extension_breaks_a_tie() {
    let bench = Bench::new(8 << 20);
    for (name, picture) in [("a.lif", "0,1 oo"), ("a.txt", ".o/oo"), ("a", ".o/oo")] {
        std::fs::write(bench.path(name), "0 1\n1 1\n").unwrap();
        assert_eq!(bench.see(bench.open_file(name, &flags("")).unwrap().0).unwrap().picture(), picture);
    }
}

#[test]
fn comments_may_be_longer_than_the_sample() {
    let bench = Bench::new(8 << 20);
    for (comment, rest) in
        [("#C", "x = 1, y = 1\no!"), ("!", "O"), ("#Life 1.06", "0 0"), ("#Life 1.05", "*")]
    {
        let bytes = [comment.as_bytes(), b" ", &[0xe9; 100_000], b"\n", rest.as_bytes()].concat();
        assert_eq!(bench.read(&bytes, &flags("")).unwrap().picture(), "0,0 o");
    }
}

/// A file, flags, its picture, and a part of its warning.
pub(super) const WARNED: &[(&str, &str, &str, &str)] = &[
    ("01\n01\n\n10\n", "from=grid", ".o/.o/o.", "in:4: a blank line"),
    ("x = 2, y = 2\nbo$o", "", "0,0 .o/o.", "no ! to end the last"),
    ("x = 1, y = 1, rule = B03/S23:P1,1\no!", "", "o", "Golly"),
];

#[test]
fn a_few_files_are_read_with_a_warning() {
    let bench = Bench::new(8 << 20);
    for &(text, words, picture, warning) in WARNED {
        assert_eq!(bench.read(text.as_bytes(), &flags(words)).unwrap().picture(), picture, "{text:?}");
        assert!(bench.take_warnings().contains(warning), "{text:?}");
    }
    let meta = Meta { rule: "B0/S".parse().unwrap(), ..Meta::new(Topology::Walled) };
    for (name, warns) in [("a.rle", true), ("a.mc", true), ("a.pbm", false)] {
        bench.write_rows(name, &meta, Size::new(1, 1), &[0]);
        assert_eq!(bench.take_warnings().contains("B0"), warns);
    }
}

/// A file, flags, and a part of its error.
pub(super) const BAD: &[(&str, &str, &str)] = &[
    (" \n", "", "is empty"),
    ("Dear reader", "", "`from`"),
    ("PK\x03\x04", "", "zip"),
    ("#MCell 2.0\n#L 3A", "", "MCell"),
    ("P6\n1 1\n255\nabc", "", "PPM"),
    ("P1 1 1 1", "from=rle", "format pbm, not rle"),
    ("[[1]]", "from=npy", "not in the format npy"),
    ("P1\n2 2\n0 1\n1 2", "", "in:4: expected 0 or 1"),
    ("P1\n2 2\n011", "", "cut short"),
    ("P1\n1 1\n0 1", "", "nothing after"),
    ("P2\n2 1\n255\n0 1", "", "in:4: expected 0 (dead) or the maximum, 255"),
    ("P5\n2 1\n1\n\0\x02", "", "column 1"),
    ("P5\n2 1\n1\n\0", "", "cut short"),
    ("P5\r\n1 1\r\n10\r\n\0", "", "CRLF"),
    ("P5\n1 1\n0\n\0", "", "maximum"),
    ("[[0,1],\n[1]]", "", "in:2: row 2 has 1 cells"),
    ("[[0,2]]", "", "found \"2\""),
    ("[[0,,1]]", "", "expected a cell"),
    ("[[0,1,0,1,,1]]", "", "expected a cell"),
    ("[[01]]", "", "expected a cell"),
    ("[0,1]", "", "a row in brackets"),
    ("[[[0]]]", "", "expected a cell"),
    ("[[0,1],[1,", "", "cut short"),
    ("[[0 ... 1]]", "", "left out"),
    ("[[0]]\n[[1]]", "", "in:2: expected nothing"),
    ("0 1 0\n0 2 0", "", "in:2: expected 0 or 1 in column 2"),
    ("0 2 0\n0 1 0", "", "in:1: expected 0 or 1 in column 2"),
    ("0,1,x,0\n0,1,1,0", "", "in:1:"),
    ("2,1,0\n0,1,0", "", "in:1: expected 0 or 1 in column 1"),
    ("0,1\n0,1\n2,1", "", "in:3:"),
    ("01x0\n0110", "", "in:1:"),
    ("0,,1\n0,1,1", "", "column 2, found an empty value"),
    (",1,1\n0,1,1", "", "column 1, found an empty value"),
    ("0\t1\t0\n0\t\t1", "", "in:2:"),
    ("0,1,1\n\n0,1", "", "in:3: the rows differ in length: 2 here"),
    (",0,1,2\n0,1,0,\n1,0,1,", "", "in:1: the rows differ in length: 4 here"),
    ("#DIV/0!,1,0\n0,1,1", "", "in:1: expected 0 or 1 in column 1, found \"#DIV/0!\""),
    ("0,1\n#N/A,1\n1,1", "", "in:2:"),
    ("0;1\n####;1", "", "in:2:"),
    ("1\n#REF!\n0", "", "in:2:"),
    ("```json\n[[0,1,1,0,1]]\n", "", "fence is never closed"),
    ("```\n0 1\n```\n1 0", "", "in:1: a Markdown fence is never closed, or has text after its end"),
    ("The board:\n```\n0 1\n```", "", "in:2: a Markdown fence"),
    ("array([[0,1,1,0,1]])", "", "in:1: expected an array"),
    ("0 1 0 <- the first row\n0 1 0", "", "in:1:"),
    ("The first row is 0 1 0\n0 1 0", "", "in:1:"),
    ("x,1\n0,1\n1,0", "", "in:1:"),
    ("x,1,x,0,x,1\n0,1,0,0,0,1", "", "in:1:"),
    ("x1x0x1\n010001", "", "in:1:"),
    ("OzO\n.O.", "", "in:1:"),
    ("Oz.\n.O\nO.", "", "in:1:"),
    ("oz\n.o\n..", "", "in:1:"),
    ("#.junk\n.##\n.#.", "", "in:1:"),
    ("00junk\n011\n000", "", "in:1:"),
    ("0,0,1\n1,1,0\n3,1,1", "", "in:3: expected 0 or 1 in column 1"),
    ("NA,NA,NA\n0,1,0", "", "in:1:"),
    ("===\n010\n", "", "in:1:"),
    (",0,1,2\n0,0,1,0\n1,1,0,1\nTotal,1,1,1", "", "in:4:"),
    ("0,1,2,3\n0,1\n1,0", "", "in:1: the rows differ in length: 4 here"),
    ("0 5\n5 5", "", "coordinates"),
    ("#.x#\n.##.\n", "", "in:1:"),
    ("#.#\n.O.\n", "", "in:2:"),
    (".O.\n#.O.\n.O.\n", "", "in:2:"),
    (".O <- the top\n..O\nOOO", "", "in:1:"),
    ("XO\nOX\nZZZ", "", "in:3:"),
    ("!.!\n.!.", "", "in:2:"),
    (".o.\nooo!", "", "in:2:"),
    (".,,x\n.,x,", "", "not spaced and indented alike"),
    ("#Life 1.05\n *\n**", "", "not spaced and indented alike"),
    ("#Life 1.06 0 1 1 1", "", "lines of their own"),
    ("#Life 1.06\n0 0\n#Life 1.06\n1 1", "", "in:3: a second pattern"),
    ("3\n7 6\n8 7\n", "from=life106", "in:1: a number alone counts the cells, and is 3 here, but 2 follow"),
    ("i,j\n7,6\n", "from=life106", "says which column is x"),
    ("x = 3, y = 9\nb2o$2o$b", "", "cut short: it does not end with !, and has 3 of the 9 rows"),
    ("x = 3, y = 3\nb2o$2o$", "", "cut short"),
    ("x = 3, y = 3\nbo$2bo$o2", "", "cut short"),
    ("x = 0, y = 0\nbo$2bo", "", "cut short"),
    ("bo$2bo$3o", "", "cut short"),
    ("x = 3, y = 3\nbo$2bo#$\n3o!", "", "in:2:"),
    ("x = 3, y = 1\n1 2o!", "", "after a count"),
    ("x = 3, y = 3\nbo$2bo!$3o!", "", "no more cells"),
    ("x = 1, y = 2\no$\n#r 23/36\no!", "", "in:3: expected the rule and the position above"),
    ("x = 1, y = 1, gen = 5\no!", "", "expected a header"),
    ("x = 3, y = 2, rule = B3/S23bo$\n3o!", "rule=Life", "expected a header"),
    ("x = 1, y = 1, rule = B3/S23 on a torus\no!", "", "in brackets"),
    ("#CXRLE Pos=1,2,3\no!", "", "Pos=x,y or Gen=n"),
    ("[M2]\n*$\n**$\n4 0 0 0 1\n", "", "cut short"),
    ("[M2]\n1 1 0 0 0\n1 0 1 0 0\n", "", "cut short"),
    ("   \n###\n   \n", "", "space"),
    ("x,y\n#DIV/0!,2\n", "from=life106", "in:2:"),
    ("c0,c1,note\n0,1,good\n", "from=grid", "in:2: expected 0 or 1 in column 3"),
    ("Dear reader", "from=cells", "in:1:"),
    ("Dear reader", "from=grid", "no rows"),
    ("0\0 \x001\0", "", "UTF-16"),
    ("....\n..\0.", "", "in:2:"),
    ("junk,,\n,1,1\n", "alive=1", "in:1:"),
    ("0;1;0\n0,1,0\n", "", "in:2:"),
    ("a,b,c\n0,1,0\n1,1,0\n2,0,0", "", "in:4: expected 0 or 1 in column 1"),
    ("[M2] *$ 4 0 0 0 1\n", "", "lines of their own"),
    ("0,1\n1,0\nTotal,1", "", "in:3:"),
    ("0,0.5", "from=grid", "\"0.5\""),
    ("0 1\n-1 1", "", "`from` = life106"),
    ("x = 1\no!", "", "in:1: expected a header"),
    ("x = 1, y = 1, rul = B36/S23\no!", "", "expected a header"),
    ("x = 1, y = 1\no$\n2q!", "", "in:3:"),
    ("x = 1, y = 1\n0o!", "", "at least 1"),
    ("x = 1, y = 1\nB!", "", "states"),
    ("x = 1, y = 1\nxA!", "", "states"),
    ("x = 1, y = 1, rule = LifeHistory\nF!", "", "states"),
    ("#r 23/3/5\nB!", "", "in:1: the rule \"23/3/5\" is a Generations"),
    ("x = 1, y = 1, rule = Life:K3*,3*\no!", "size=3x3", "both sides"),
    ("x = 1, y = 1\n99999999999999999999o!", "", "2^62"),
    ("#CXRLE Pos=4611686018427387904,0\nx = 1, y = 1\n2o!", "", "2^62"),
    ("x = 1, y = 1\n4611686018427387905$o!", "", "2^62"),
    ("x = 1, y = 1\n4611686018427387904o!", "", "2^60"),
    ("#CXRLE Gen=-1\no!", "", "Gen=n"),
    ("x = 1, y = 1, rule = Life:T999999999,999999999\no!", "", "2^48"),
    ("x = 1, y = 1, rule = B0/S\no!", "", "B0"),
    ("x = 4, y = 1\n4o!", "size=3x3", "column 3 and row 0"),
    ("x = 1, y = 1\no9$o!", "size=3x3", "column 1 and row 10"),
    ("#Life 1.06\n-2 0", "size=3x3", "column -1 and row 1"),
    ("!a\n.O\n.Z", "", "in:3: expected a dead cell"),
    ("!a\nO O", "", "space"),
    (".O.\n##.\n...", "", "in:2: expected a dead cell"),
    ("XO\nOO", "", "BoardInput::alive"),
    (".0.\n000", "", "BoardInput::alive"),
    ("XO\nOO", "alive=#", "BoardInput::alive"),
    (".#\n#.\n#Z", "", "in:3: expected '.' or '#'"),
    (".#\n#", "", "in:2: the rows differ in length"),
    ("# #\n# #", "", "space"),
    (" *\n**", "", "in:2: the rows are not spaced and indented alike"),
    ("3 3\n..o\no..", "", "in:1: the size is given as 3 by 3, but 2 rows of 3"),
    ("7\n2\n001\n100", "", "in:1: the size is given as 7 by 2"),
    ("0;1\n#ЗНАЧ!;1", "", "in:2:"),
    ("P1 1 1 1\nP1 1 1 0", "", "nothing after"),
    ("[[1,1]]", "size=2x2 at=1,0", "column 2 and row 0"),
    ("#Life 1.05\n#P 1\n*", "", "in:2:"),
    ("#Life 1.06\n1 2\n3", "", "in:3: expected x and y"),
    ("#Life 1.06\n4611686018427387905 0", "", "2^62"),
    ("[M2]\n*********$", "", "in:2: expected a leaf"),
    ("[M2]\n*$\n4 0 0 0 2", "", "in:3: node 2"),
    ("[M2]\n*$\n5 0 0 0 1", "", "level 4"),
    ("[M2]\n65 0 0 0 0", "", "64 levels"),
    ("[M2]\n1 0 2 0 0", "", "state 2"),
    ("[M2]\n#R WireWorld\n1 0 2 0 0", "", "WireWorld"),
];

#[test]
fn bad_files_are_refused_with_their_place_and_cause() {
    let bench = Bench::new(8 << 20);
    for &(text, words, cause) in BAD {
        let error =
            bench.read(text.as_bytes(), &flags(words)).err().unwrap_or_else(|| panic!("{text:?} passes"));
        assert!(error.to_string().contains(cause) && error.kind() != ErrorKind::Options, "{text:?}: {error}");
    }
}

#[test]
fn a_macrocell_file_costs_its_nodes_and_has_limits() {
    let bench = Bench::new(8 << 20);
    let tower = |top: u32, quarters: &str| {
        let nodes =
            (4..=top).map(|level| format!("{level} {}\n", quarters.replace('n', &(level - 3).to_string())));
        let text = format!("[M2]\n*$\n{}", nodes.collect::<String>());
        match bench.open_bytes(text.as_bytes(), &flags(""))?.0.cells {
            Cells::Plane(pattern) => pattern.occupancy(&bench.cx),
            Cells::Bounded(..) => unreachable!("it has no suffix"),
        }
    };
    assert_eq!(tower(21, "n n n n").unwrap().population, 1 << 36);
    assert!(tower(60, "n n n n").unwrap_err().to_string().contains("2^64"));
    assert_eq!(tower(34, "n n n n").unwrap().population, 1 << 62);
    assert_eq!(tower(63, "n 0 0 0").unwrap().bounds().unwrap().x, -1 << 62);
    assert!(tower(64, "n 0 0 0").unwrap_err().to_string().contains("2^62"));
}

#[test]
fn flags_win_over_the_file() {
    let bench = Bench::new(8 << 20);
    let describe = |text: &str, words| match bench.read(text.as_bytes(), &flags(words)) {
        Ok(ReadBoard { meta, size, .. }) => {
            format!("{} {} {}", meta.rule, meta.topology.edges(), size.unwrap_or(Size::new(0, 0)))
        }
        Err(error) => format!("{:?}", error.kind()),
    };
    let (torus, klein) = ("x = 1, y = 1, rule = 23/36:T4,3\no!", "x = 1, y = 1, rule = B2a/S:K4*,3\no!");
    for (text, words, expected) in [
        (torus, "", "B36/S23 torus 4x3"),
        (torus, "rule=Seeds", "B2/S torus 4x3"),
        (torus, "edges=dead", "B36/S23 dead 4x3"),
        (torus, "size=5x5", "B36/S23 torus 5x5"),
        (torus, "rule=Life:P2", "B3/S23 dead 2x2"),
        (torus, "rule=Life:P0,0", "B3/S23 infinite 0x0"),
        (klein, "rule=Life", "B3/S23 klein 4x3"),
        (klein, "edges=sphere", "Options"),
        (klein, "edges=sphere size=3x3", "B2a/S sphere 3x3"),
        (klein, "edges=tube", "Options"),
        (klein, "rule=Life:T0,5", "B3/S23 tube 0x0"),
        ("x = 1, y = 1, rule = Life:P0,1\no!", "edges=strip", "B3/S23 strip 0x0"),
        ("x = 1, y = 2, rule = Life:P0,1\no$o!", "", "Input"),
        (klein, "rule=Life:T6", "B3/S23 torus 6x6"),
        ("#Life 1.05\n#R 23/36\n*", "size=2x2", "B36/S23 dead 2x2"),
        ("#r 23/36\no!", "size=2x2 edges=torus", "B36/S23 torus 2x2"),
        ("[[1]]", "rule=Life:T1", "B3/S23 torus 1x1"),
        ("[[1]]", "size=2x1", "Options"),
        ("[[1]]", "size=2x1 at=1,0 edges=torus", "B3/S23 torus 2x1"),
        ("[[1]]", "at=0,0", "Options"),
        ("[[1]]", "alive=1", "Options"),
        ("o!", "edges=torus", "Options"),
        ("o!", "size=2x2 edges=infinite", "Options"),
        ("o!", "size=2x2 rule=Life:T3", "Options"),
        ("o!", "edges=dead rule=Life:T3", "Options"),
        ("o!", "rule=B0/S", "Options"),
        ("o!", "rule=B2/S34H", "B2/S34H infinite 0x0"),
        ("o!", "rule=B2/S34/3", "Options"),
    ] {
        assert_eq!(describe(text, words), expected, "{text:?} with {words}");
    }
}
