//! NumPy and netpbm open our files, and we open theirs.

use crate::shell::Folder;

#[test]
#[ignore = "needs netpbm"]
fn netpbm_agrees() {
    let folder = Folder::new();
    folder.gigalife("random 77x13 --edges dead -o a.pbm");
    folder.gigalife("convert a.pbm a.pgm");
    let expected = folder.gigalife("convert a.pbm - --to grid");
    for line in [
        "pamtopnm a.pbm",
        "pnmtoplainpnm a.pbm",
        "pnmtoplainpnm a.pgm",
        "pamdepth 65535 a.pgm",
        // In a bitmap 1 is black, and in a greymap the maximum is white.
        "pnminvert a.pbm | pamdepth 7",
        "pgmtopbm -threshold a.pgm | pnminvert",
    ] {
        folder.run(&format!("{line} > theirs"));
        assert_eq!(folder.gigalife("convert theirs - --to grid"), expected, "{line}");
    }
}

/// A PNG of two frames: a 77x13 grid, and a white one.
fn animation_of(grid: &str) -> Vec<u8> {
    let pixels: Vec<_> = grid.split_whitespace().map(|cell| if cell == "1" { 0 } else { 255 }).collect();
    let mut bytes = vec![];
    let mut encoder = png::Encoder::new(&mut bytes, 77, 13);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&pixels).unwrap();
    writer.write_image_data(&[255; 77 * 13]).unwrap();
    writer.finish().unwrap();
    bytes
}

#[test]
#[ignore = "needs netpbm"]
fn the_advice_for_pictures_gives_the_board() {
    let folder = Folder::new();
    folder.gigalife("random 77x13 --edges dead -o a.pbm");
    let expected = folder.gigalife("convert a.pbm - --to grid");
    for make in [
        "pamtogif a.pbm",
        "ppmtoppm < a.pbm",
        "pgmtoppm navy-yellow a.pbm",
        "pgmtoppm navy-yellow a.pbm | pamtogif",
        "pamtopam < a.pbm",
        "ppmtobmp a.pbm",
        "pamtotiff a.pbm",
        "ppmtoppm < a.pbm | pnmtojpeg -quality 100",
        "ppmtoppm < a.pbm | pnmtojpeg -quality 100 | jpegtopnm | pnmtopng",
    ] {
        folder.run(&format!("({make}) > picture 2> /dev/null"));
        let refusal = folder.attempt("gigalife info picture").stderr;
        let advice = refusal.split('`').nth(1).unwrap_or_else(|| panic!("{make}: {refusal}"));
        folder.run(&format!("({advice}) < picture > theirs 2> /dev/null"));
        assert_eq!(folder.gigalife("convert theirs - --to grid"), expected, "{make}");
    }
    folder.run("pnminvert a.pbm | pamdepth 255 > alpha.pgm 2> /dev/null; pbmmake -white 77 13 > white.pbm");
    folder.run("pamdepth 255 white.pbm 2> /dev/null | pnmtopng -force -alpha alpha.pgm > clear.png");
    folder.write("moving.png", animation_of(&expected));
    for name in ["clear.png", "moving.png"] {
        let refusal = folder.attempt(&format!("gigalife info {name}")).stderr;
        let advice = refusal.split('`').nth(1).unwrap_or_else(|| panic!("{name}: {refusal}"));
        folder.run(&format!("({advice}) < {name} > theirs 2> /dev/null"));
        assert_eq!(folder.gigalife("convert theirs - --to grid"), expected, "{name}");
    }
    folder.run("pnmtopng -interlace a.pbm > woven.png");
    assert_eq!(folder.gigalife("convert woven.png - --to grid"), expected);
}

#[test]
#[cfg_attr(windows, ignore = "needs gzip and head")]
fn zeros_may_follow_a_gzip_member() {
    let folder = Folder::new();
    folder.run(
        "printf '0 1\\n' | gzip > a.gz; head -c 70000 /dev/zero >> a.gz; printf '1 0\\n' | gzip >> a.gz",
    );
    folder.run("head -c 512 /dev/zero >> a.gz");
    assert_eq!(folder.gigalife("convert a.gz -"), "0 1\n1 0\n");
    folder.run("echo more >> a.gz");
    folder.refuses("info a.gz", 1, "damaged");
}

#[test]
fn a_soup_goes_anywhere_on_a_larger_board() {
    let folder = Folder::new();
    folder.gigalife("run --random 20x10 -g 0 --size 50x40 --at 7,9 -o large.pbm");
    let soup = folder.gigalife("random 20x10 -o - --to grid");
    assert_eq!(folder.gigalife("convert large.pbm - --crop 7,9,20x10 --to grid"), soup);
    let summary = folder.summary("gigalife info large.pbm");
    assert!(summary["population"] == soup.matches('1').count() && summary["edges"] == "torus");
    folder.refuses("run large.pbm --in-place --size 50x40 --at 1,1", 2, "--at");
    folder.refuses("convert large.pbm a.png --to png", 2, "render");
}

#[test]
#[ignore = "needs python3 with numpy"]
fn numpy_agrees() {
    let folder = Folder::new();
    folder.gigalife("random 77x13 --edges dead -o a.npy");
    for extension in ["txt", "csv", "json"] {
        folder.gigalife(&format!("convert a.npy a.{extension}"));
    }
    let script = r#"
import json, numpy as np
a = np.load("a.npy")
assert a.dtype == np.uint8 and a.shape == (13, 77)
for b in np.loadtxt("a.txt"), np.loadtxt("a.csv", delimiter=","), json.load(open("a.json")):
    assert np.array_equal(a, b)
for n, kind in enumerate("? i1 >u2 <i4 >i8 <f2 >f4 <f8 <g >g".split()):
    for order in "CF":
        with open(f"{n}{order}", "wb") as file:
            np.lib.format.write_array(file, a.astype(kind, order=order), (n % 3 + 1, 0))
        print(f"{n}{order}")
np.savetxt("saved", a, header="a board")
open("printed", "w").write(np.array2string(a, threshold=a.size))
print("saved printed")
"#;
    folder.write("script", script);
    let names = folder.run("python3 script");
    assert_eq!(names.split_whitespace().count(), 22);
    for name in names.split_whitespace() {
        assert!(
            folder.call(&format!("convert {name} - --to npy"), b"").clean() == folder.read("a.npy"),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs python3 with numpy"]
fn the_numpy_recipe_in_the_manual_works() {
    let folder = Folder::new();
    let blocks = include_str!("../../../docs/recipes.md")
        .split("```")
        .filter_map(|block| block.strip_prefix("python"))
        .filter(|block| block.contains("subprocess"));
    folder.write("script", blocks.collect::<String>() + "print(board.shape)");
    assert!(folder.run("python3 script").ends_with("(600, 800)\n"));
}
