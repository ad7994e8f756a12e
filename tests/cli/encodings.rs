//! Text in encodings other than plain UTF-8, for every command that reads text.

use crate::shell::Folder;

const SAMPLES: [(&str, &str); 16] = [
    ("info -", "#N Glider\nx = 3, y = 3\nbo$2bo$3o!\n"),
    ("info -", "bo$2bo$3o!"),
    ("info -", "!Glider\n.O.\n..O\nOOO\n"),
    ("info -", "#Life 1.06\n0 0\n1 1\n"),
    ("info -", "P1\n2 1\n0 1\n"),
    ("info -", "[[0,1],[1,0]]"),
    ("info - --from grid", "0 1\n1 0\n"),
    ("info - --from cells", "!Glider\r.O.\r"),
    ("plot - -o -", "generation,population\n0,5\n1,6\n"),
    ("coins solve", "3 2 2"),
    ("coins solve", "3,2,2\n1,20,4\n"),
    ("coins solve", "# Games\r\n3,2,2\r\n"),
    ("coins solve", "id,c0,c1\na,1,2\n"),
    ("coins solve --header", "c0,c1\n1,2\n"),
    ("coins solve", "[[3,2,2]]"),
    ("coins solve", "{\"coins\":[3,2,2]}\n"),
];

fn utf16(text: &str) -> [Vec<u8>; 2] {
    [u16::to_le_bytes, u16::to_be_bytes].map(|order| text.encode_utf16().flat_map(order).collect())
}

fn utf32(text: &str) -> [Vec<u8>; 2] {
    [u32::to_le_bytes, u32::to_be_bytes].map(|order| text.chars().map(u32::from).flat_map(order).collect())
}

#[test]
fn a_byte_order_mark_changes_no_result() {
    let folder = Folder::new();
    for (command, text) in SAMPLES {
        let expected = folder.call(command, text.as_bytes()).clean();
        let marked = format!("\u{feff}{text}");
        for bytes in utf16(&marked).into_iter().chain([marked.into_bytes()]) {
            assert_eq!(folder.call(command, &bytes).clean(), expected, "{text}");
        }
    }
}

#[test]
fn utf32_and_utf16_without_a_mark_are_refused() {
    let folder = Folder::new();
    for (command, text) in SAMPLES {
        for bytes in [utf16(text), utf32(&format!("\u{feff}{text}"))].concat() {
            folder.call(command, &bytes).assert_failed(1, "error: stdin");
        }
    }
}
