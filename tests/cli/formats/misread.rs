//! Files that are easy to read as another board.

use crate::shell::Folder;

#[test]
fn all_of_a_file_counts() {
    let folder = Folder::new();
    for (text, flags, expected) in [
        (
            "x = 3, y = 3, rule = Maze with Mice\n3o$obo$2o!\n",
            "",
            "x = 3, y = 3, rule = B37/S12345\n3o$obo$2o!\n",
        ),
        ("x = 3, y = 3, rule = B3/S23 bo$2bo$\n3o!\n", "", "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"),
        (
            "#P-6,-4\n**\n**\n#P9,5\n***\n",
            "",
            "Pos=-6,-4 Gen=0\nx = 18, y = 10, rule = B3/S23\n2o$2o8$15b3o!\n",
        ),
        (
            "5\n7 6\n8 7\n6 8\n7 8\n8 8\n",
            " --from life106",
            "Pos=6,6 Gen=0\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
        ),
        (",,,,\n,1,1,1,\n,,,,\n", " --alive 1", "x = 5, y = 3, rule = B3/S23:P5,3\n$b3o!\n"),
    ] {
        let written = folder.call(&format!("convert - - --to rle{flags}"), text.as_bytes()).clean();
        let written = String::from_utf8(written).unwrap();
        assert!(written.ends_with(expected), "{text:?}: {written}");
    }
}

#[test]
fn a_file_that_is_cut_short_or_ambiguous_is_refused() {
    let folder = Folder::new();
    for (text, cause) in [
        ("x = 3, y = 1, rule = B22c/S\n3o!\n", "twice"),
        ("x = 3, y = 9\nb2o$2o$b", "cut short"),
        ("[M2]\n$$$$$$$*$\n$$$$$$$.....*$\n4 0 0 1 0\n4 0 0 2 0\n", "cut short"),
        (",,,,\n,1,1,1,\n,,,,\n", "empty values"),
        ("001\n010\n\n001\n010\n", "blank line"),
    ] {
        folder.call("run -", text.as_bytes()).assert_failed(1, cause);
    }
}

#[test]
fn a_typed_pattern_is_read_as_strictly() {
    let folder = Folder::new();
    assert_eq!(folder.summary("gigalife info --pattern 'x = 3, y = 3 bo$2bo$3o'")["population"], 5);
    folder.fails(1, "cut short", "gigalife info --pattern 'x = 3, y = 3 bo$2bo'");
    folder.fails(1, "no more cells", "gigalife info --pattern 'bo$2bo!3o!'");
}
